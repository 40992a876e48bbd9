"""The history of each case's zones, context, settings and traces, by which a change to them is undone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import msgspec
import polars as pl

from cemcore.diagnosis.opinion import OwnInterval
from cemcore.domain.context import Item
from cemcore.domain.prints import Redrawn
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Zone
from cemcore.store.small_tables import TABLES, Subject
from cemcore.store.sql import OF_CASES, Cursor, insert, records, scalar

_SHAPES: dict[str, Any] = {
    **dict.fromkeys(TABLES, tuple[Subject, ...]),
    "zones": tuple[Zone, ...],
    "context": tuple[Item, ...],
    "settings": tuple[Setting, ...],
    "traces": tuple[Redrawn, ...],
    "interpretation": tuple[OwnInterval, ...],
}


@dataclass(frozen=True)
class Change:
    """What was added to one case and removed from it. The changes of one import share their `number`."""

    number: int
    kind: str
    case_id: int
    added: tuple[Any, ...]
    removed: tuple[Any, ...]
    undone: bool


def latest(db: Cursor) -> int:
    return scalar(db, "SELECT coalesce(max(number), 0) FROM changes")


def since(db: Cursor, number: int) -> list[int]:
    return [each for (each,) in db.execute("SELECT DISTINCT number FROM changes WHERE number > ?", [number]).fetchall()]


def add(db: Cursor, kind: str, made: Mapping[int, tuple[Sequence[Any], Sequence[Any]]]) -> None:
    """Record what was added and what was removed, by the id of each case."""
    rows = [(key, _json(added), _json(removed)) for key, (added, removed) in made.items() if added or removed]
    frame = pl.DataFrame(rows, ["case_id", "added", "removed"], orient="row")
    insert(db, "changes", frame, number=scalar(db, "SELECT nextval('change_numbers')"), kind=kind, undone=False)


def numbered(db: Cursor, numbers: Sequence[int]) -> list[Change]:
    return records(db, _change, "FROM changes WHERE number IN $1::INTEGER[] ORDER BY number, case_id", numbers)


def last(db: Cursor, kind: str, keys: Sequence[int] | None) -> list[Change]:
    """Return the latest edit or import that is not undone, as far as it touched these cases. None is all cases."""
    query = f"""FROM changes WHERE {OF_CASES} AND kind = $2 AND NOT undone
                QUALIFY number = max(number) OVER () ORDER BY case_id"""
    return records(db, _change, query, keys, kind)


def mark(db: Cursor, change: Change, undone: bool, before: int) -> None:
    """Mark a change as undone or redone, and forget the changes after the number `before`, by which that was done."""
    db.execute("DELETE FROM changes WHERE number > ?", [before])
    db.execute(
        "UPDATE changes SET undone = ? WHERE number = ? AND case_id = ?", [undone, change.number, change.case_id]
    )


def _json(items: Sequence[Any]) -> str:
    """Write with `json`, which unlike msgspec keeps a setting's infinite depths."""
    return json.dumps([asdict(each) for each in items], default=float)


def _change(kind: str, added: str, removed: str, **rest: Any) -> Change:
    new, old = (msgspec.convert(json.loads(each), _SHAPES[kind]) for each in (added, removed))
    return Change(kind=kind, added=new, removed=old, **rest)
