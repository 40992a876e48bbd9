"""The team's own scales and causes. One with the name of a built-in one stands in for it."""

from typing import Any

from cemcore.detectors import built_in_causes
from cemcore.domain.causes import Cause
from cemcore.domain.scales import BUILT_IN_SCALES, Scale
from cemcore.store.sql import Cursor, as_frame, insert, records, scalar


def scale_from(**fields: Any) -> Scale:
    """Build a scale from stored fields, whose tuples came back as lists."""
    frozen: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    return Scale(**frozen)


def scales(db: Cursor) -> dict[str, Scale]:
    return {scale.name: scale for scale in (*BUILT_IN_SCALES, *records(db, scale_from, "FROM scales"))}


def causes(db: Cursor) -> dict[str, Cause]:
    return built_in_causes() | {cause.name: cause for cause in records(db, Cause, "FROM causes")}


def team_scale(db: Cursor) -> str | None:
    return scalar(db, "SELECT name FROM team_scale")


def set_team_scale(db: Cursor, name: str) -> None:
    db.execute("DELETE FROM team_scale")
    db.execute("INSERT INTO team_scale VALUES (?)", [name])


def case_scales(db: Cursor) -> dict[int, str]:
    """Return the name of each scale that a case has as its own, by the id of the case."""
    return dict(db.execute("SELECT case_id, scale FROM case_scales").fetchall())


def set_case_scale(db: Cursor, case_id: int, name: str | None) -> None:
    db.execute("DELETE FROM case_scales WHERE case_id = ?", [case_id])
    if name:
        db.execute("INSERT INTO case_scales VALUES (?, ?)", [case_id, name])


def save(db: Cursor, item: Scale | Cause) -> None:
    remove(db, item)
    insert(db, _table(item), as_frame([item]))


def remove(db: Cursor, item: Scale | Cause) -> None:
    """Remove the stored scale or cause of this name. A built-in one is then as it was at first."""
    db.execute(f"DELETE FROM {_table(item)} WHERE name = ?", [item.name])


def cases_tagged(db: Cursor, cause: str) -> list[str]:
    """Return the names of the cases that have a tag of this cause, even one that a later tag covers."""
    query = "SELECT DISTINCT name FROM tags JOIN cases ON id = case_id WHERE cause = ? ORDER BY name"
    return [name for (name,) in db.execute(query, [cause]).fetchall()]


def _table(item: Scale | Cause) -> str:
    return "scales" if isinstance(item, Scale) else "causes"
