"""The team's own scales and causes. One with the name of a built-in one stands in for it."""

from typing import Any

from cemcore.domain.causes import BUILT_IN_CAUSES, Cause
from cemcore.domain.scales import BUILT_IN_SCALES, Scale
from cemcore.store.sql import Cursor, as_frame, insert, records, scalar


def scale_from(**fields: Any) -> Scale:
    """Build a scale from stored fields, whose tuples came back as lists."""
    frozen: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    return Scale(**frozen)


def scales(db: Cursor) -> dict[str, Scale]:
    return {scale.name: scale for scale in (*BUILT_IN_SCALES, *records(db, scale_from, "FROM scales"))}


def causes(db: Cursor) -> dict[str, Cause]:
    return {cause.name: cause for cause in (*BUILT_IN_CAUSES, *records(db, Cause, "FROM causes"))}


def team_scale(db: Cursor) -> str | None:
    return scalar(db, "SELECT name FROM team_scale")


def set_team_scale(db: Cursor, name: str) -> None:
    db.execute("DELETE FROM team_scale")
    db.execute("INSERT INTO team_scale VALUES (?)", [name])


def save(db: Cursor, item: Scale | Cause) -> None:
    table = "scales" if isinstance(item, Scale) else "causes"
    db.execute(f"DELETE FROM {table} WHERE name = ?", [item.name])
    insert(db, table, as_frame([item]))
