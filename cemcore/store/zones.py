"""Each case's zones, the workspace's default rule, and its presets."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from cemcore.domain.zones import DEFAULT_RULE, PRESETS, Rule, Zone
from cemcore.store.sql import OF_CASES, Cursor, as_frame, by_case, insert, records


def zones(db: Cursor, keys: Sequence[int]) -> Mapping[int, list[Zone]]:
    """Return the zones of each of these cases, from the top down."""
    return by_case(db, _zone, f"FROM zones WHERE {OF_CASES} ORDER BY ALL", keys)


def _zone(rule: dict[str, Any] | None, **rest: Any) -> Zone:
    return Zone(rule=Rule(**rule) if rule else None, **rest)


def replace_zones(db: Cursor, case_id: int, new: Sequence[Zone]) -> None:
    db.execute("DELETE FROM zones WHERE case_id = ?", [case_id])
    insert(db, "zones", as_frame(new), case_id=case_id)


def rule(db: Cursor) -> Rule:
    return next(iter(records(db, Rule, "FROM isolation_rule")), DEFAULT_RULE)


def replace_rule(db: Cursor, new: Rule) -> None:
    db.execute("DELETE FROM isolation_rule")
    insert(db, "isolation_rule", as_frame([new]))


def presets(db: Cursor) -> dict[str, Rule]:
    """Return the stored presets, or the built-in ones until somebody edits them."""
    rows = db.execute("FROM rule_presets ORDER BY rowid").fetchall()
    return {name: Rule(*fields) for name, *fields in rows} or dict(PRESETS)


def replace_presets(db: Cursor, new: Mapping[str, Rule]) -> None:
    db.execute("DELETE FROM rule_presets")
    insert(db, "rule_presets", as_frame(new.values()).with_columns(name=pl.Series(list(new))))
