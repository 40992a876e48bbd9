"""Each case's zones, and the workspace's one rule."""

from collections.abc import Sequence

from cemcore.domain.zones import DEFAULT_RULE, Rule, Zone, ZoneChange
from cemcore.store.sql import Cursor, as_frame, insert, records, scalar


def zones(db: Cursor, case_id: int) -> list[Zone]:
    return records(db, Zone, "SELECT * EXCLUDE (case_id) FROM zones WHERE case_id = ? ORDER BY ALL", case_id)


def replace_zones(db: Cursor, case_id: int, new: Sequence[Zone]) -> None:
    db.execute("DELETE FROM zones WHERE case_id = ?", [case_id])
    insert(db, "zones", as_frame(new), case_id=case_id)


def record_change(db: Cursor, case_id: int, change: ZoneChange) -> None:
    step = _last_step(db, case_id) + 1
    insert(db, "zone_changes", as_frame(change.added), case_id=case_id, step=step, added=True)
    insert(db, "zone_changes", as_frame(change.removed), case_id=case_id, step=step, added=False)


def last_change(db: Cursor, case_id: int) -> ZoneChange:
    query = """SELECT * EXCLUDE (case_id, step, added) FROM zone_changes
               WHERE case_id = ? AND step = ? AND added = ? ORDER BY ALL"""
    step = _last_step(db, case_id)
    return ZoneChange(*(tuple(records(db, Zone, query, case_id, step, added)) for added in (True, False)))


def forget_last_change(db: Cursor, case_id: int) -> None:
    db.execute("DELETE FROM zone_changes WHERE case_id = ? AND step = ?", [case_id, _last_step(db, case_id)])


def _last_step(db: Cursor, case_id: int) -> int:
    return int(scalar(db, "SELECT coalesce(max(step), 0) FROM zone_changes WHERE case_id = ?", case_id))


def rule(db: Cursor) -> Rule:
    return next(iter(records(db, Rule, "FROM isolation_rule")), DEFAULT_RULE)


def replace_rule(db: Cursor, new: Rule) -> None:
    db.execute("DELETE FROM isolation_rule")
    insert(db, "isolation_rule", as_frame([new]))
