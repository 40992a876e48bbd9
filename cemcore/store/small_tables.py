"""The small tables whose changes are undone by comparing their rows before and after a step.

Rows that share a key are one subject, such as one scale, or all that was said of one zone's verdict.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass

from cemcore.store.sql import Cursor, quoted

TABLES = {
    "rule": ("isolation_rule", "0", "NULL"),
    "presets": ("rule_presets", "0", "name"),
    "scales": ("scales", "0", "name"),
    "team's scale": ("team_scale", "0", "NULL"),
    "causes": ("causes", "0", "name"),
    "tracks": ("track_layout", "0", "curve"),
    "scale": ("case_scales", "case_id", "NULL"),
    "opinion": ("statements", "case_id", "(subject, zone, top_m, bottom_m, question, key, value)"),
}
"""By the word for each: its table, the case that a row belongs to (0 for the whole team), and the key of a row."""


@dataclass(frozen=True)
class Subject:
    """The rows of one key, as a JSON list."""

    key: str
    rows: str


def subjects(db: Cursor) -> dict[tuple[str, int], set[Subject]]:
    """Return what each table holds, by the word for it and the id of a case."""
    selects = (
        f"SELECT ?, {case}, concat({key}), to_json(list(own ORDER BY own)) FROM {table} AS own GROUP BY 2, 3"
        for table, case, key in TABLES.values()
    )
    found: dict[tuple[str, int], set[Subject]] = {}
    for kind, case_id, key, rows in db.execute(" UNION ALL ".join(selects), list(TABLES)).fetchall():
        found.setdefault((kind, case_id), set()).add(Subject(key, rows))
    return found


def change(db: Cursor, kind: str, case_id: int, added: Collection[Subject], removed: Collection[Subject]) -> None:
    table, case, key = TABLES[kind]
    for each in removed:
        db.execute(f"DELETE FROM {table} WHERE {case} = ? AND concat({key}) = ?", [case_id, each.key])
    for row in (row for each in added for row in json.loads(each.rows)):
        columns, marks = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        db.execute(f"INSERT INTO {table} ({columns}) VALUES ({marks})", list(row.values()))
