"""Each case's zones, and the workspace's one rule."""

from collections.abc import Sequence

from cemcore.domain.zones import DEFAULT_RULE, Rule, Zone
from cemcore.store.sql import Cursor, as_frame, insert, records


def zones(db: Cursor, case_id: int) -> list[Zone]:
    return records(db, Zone, "SELECT * EXCLUDE (case_id) FROM zones WHERE case_id = ? ORDER BY ALL", case_id)


def replace_zones(db: Cursor, case_id: int, new: Sequence[Zone]) -> None:
    db.execute("DELETE FROM zones WHERE case_id = ?", [case_id])
    insert(db, "zones", as_frame(new), case_id=case_id)


def rule(db: Cursor) -> Rule:
    return next(iter(records(db, Rule, "FROM isolation_rule")), DEFAULT_RULE)


def replace_rule(db: Cursor, new: Rule) -> None:
    db.execute("DELETE FROM isolation_rule")
    insert(db, "isolation_rule", as_frame([new]))
