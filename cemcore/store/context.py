"""The context of each well, and the zones that are named by formation for the whole field."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from cemcore.domain.context import OF_THE_PASS, Item, WellContext
from cemcore.domain.formation_zones import FormationZone
from cemcore.domain.zones import Rule
from cemcore.store.sql import OF_CASES, Cursor, as_frame, by_case, insert, records, scalar


def contexts(db: Cursor, keys: Sequence[int] | None = None) -> dict[int, WellContext]:
    """Return the context of each case that has any, by its id."""
    query = f"""FROM (SELECT id AS case_id, well_context.* EXCLUDE (well) FROM well_context JOIN cases USING (well)
                      UNION ALL BY NAME SELECT id AS case_id, field_context.* FROM field_context, cases
                      UNION ALL BY NAME FROM pass_context)
                WHERE {OF_CASES}"""
    return {key: WellContext.of(items) for key, items in by_case(db, Item, query, keys).items()}


def context(db: Cursor, case_id: int) -> WellContext:
    return contexts(db, [case_id]).get(case_id, WellContext())


def pressures_bar(db: Cursor) -> dict[int, float]:
    """Return the logging pressure of each case that states one, by its id."""
    return dict(db.execute("SELECT case_id, pressure_bar FROM pass_context WHERE kind = 'pressure'").fetchall())


def replace_context(db: Cursor, case_id: int, new: WellContext) -> None:
    well = scalar(db, "SELECT well FROM cases WHERE id = ?", case_id)
    db.execute("DELETE FROM well_context WHERE well = ?", [well])
    db.execute("DELETE FROM pass_context WHERE case_id = ?", [case_id])
    db.execute("DELETE FROM field_context")
    insert(db, "field_context", _frame(new.all("job")))
    insert(db, "well_context", _frame(each for each in new.items if each.kind not in (*OF_THE_PASS, "job")), well=well)
    insert(db, "pass_context", _frame(each for each in new.items if each.kind in OF_THE_PASS), case_id=case_id)


def _frame(items: Iterable[Item]) -> pl.DataFrame:
    """Leave out the columns that are empty, since each table has only those that its kinds use."""
    rows = as_frame(items)
    return rows.select(name for name, dtype in rows.schema.items() if dtype != pl.Null)


def cases_of_well(db: Cursor, well: str) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM cases WHERE well = ?", [well]).fetchall()]


def follow_rename(db: Cursor, case_id: int, old: str, new: str) -> None:
    """Give a well's context to its new name, if no case bears the old one and the new one names a single case.

    A case that joins another well takes that well's context, and leaves its own behind. Changes that were made
    through it can then no longer be undone.
    """
    moved = scalar(
        db,
        """UPDATE well_context SET well = $2 WHERE well = $1
           AND NOT EXISTS (FROM cases WHERE well = $1) AND NOT EXISTS (FROM well_context WHERE well = $2)
           AND (SELECT count(*) FROM cases WHERE well = $2) = 1""",
        old,
        new,
    )
    if not moved:
        forget_changes(db, case_id)


def forget_changes(db: Cursor, case_id: int) -> None:
    """Forget the changes that were made through a case, so that undoing one cannot touch the well that it joins."""
    db.execute("DELETE FROM changes WHERE kind = 'context' AND case_id = ?", [case_id])


def formation_zones(db: Cursor) -> list[FormationZone]:
    def build(rule: dict[str, Any] | None, **rest: str) -> FormationZone:
        return FormationZone(rule=Rule(**rule) if rule else None, **rest)

    return records(db, build, "FROM formation_zones ORDER BY lower(formation)")


def replace_formation_zones(db: Cursor, new: Iterable[FormationZone]) -> None:
    db.execute("DELETE FROM formation_zones")
    insert(db, "formation_zones", as_frame(new))
