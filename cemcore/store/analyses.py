"""The latest result of each analysis of a case, the outliers that were rejected, and each run's reliability."""

import json
from dataclasses import replace
from typing import Any, TypeVar

import msgspec
import polars as pl

from cemcore.domain.causes import REJECTED
from cemcore.domain.intervals import Interval
from cemcore.store.sql import Cursor, frame, insert, records, scalar

Result = TypeVar("Result")
OF_KIND = "WHERE case_id = ? AND kind = ?"


def write(db: Cursor, case_id: int, kind: str, digest: str, result: Any) -> None:
    """Store a result, a dataclass whose `rows` hold numbers by depth. Its other fields are stored as JSON."""
    for table in ("analyses", "analysis_curves"):
        db.execute(f"DELETE FROM {table} {OF_KIND}", [case_id, kind])
    db.execute("INSERT INTO analyses VALUES (?, ?, ?, ?)", [case_id, kind, _json(replace(result, rows=None)), digest])
    curves = result.rows.select(pl.all().cast(pl.Float64).implode()).unpivot(variable_name="name", value_name="numbers")
    insert(db, "analysis_curves", curves, case_id=case_id, kind=kind)


def read(db: Cursor, case_id: int, kind: str, shape: type[Result]) -> Result | None:
    """Return the stored result, however old it is."""
    if (facts := scalar(db, f"SELECT facts FROM analyses {OF_KIND}", case_id, kind)) is None:
        return None
    curves = frame(db, f"SELECT name, numbers FROM analysis_curves {OF_KIND} ORDER BY rowid", case_id, kind)
    rows = pl.DataFrame(dict(zip(curves["name"], curves["numbers"], strict=True)))
    return msgspec.convert(json.loads(facts) | {"rows": rows}, shape)


def digest(db: Cursor, case_id: int, kind: str) -> str | None:
    """Return the digest of what the stored result was computed from."""
    return scalar(db, f"SELECT digest FROM analyses {OF_KIND}", case_id, kind)


def settings(db: Cursor, case_id: int, kind: str, shape: type[Result]) -> Result | None:
    """Return the settings of the stored result, however old it is."""
    facts = scalar(db, f"SELECT facts FROM analyses {OF_KIND}", case_id, kind)
    return None if facts is None else msgspec.convert(json.loads(facts)["settings"], shape)


def rename_case(db: Cursor, old: str, new: str) -> None:
    """Make the results that name another case, as their held-out well, reference or origin, follow its new name."""

    def renamed(fields: dict[str, Any]) -> dict[str, Any]:
        named = {key: new for key in ("held_out", "fitted_on") if fields.get(key) == old}
        wells = {"wells": [new if each == old else each for each in fields["wells"]]} if "wells" in fields else {}
        return fields | named | wells

    query = "SELECT case_id, kind, facts FROM analyses WHERE contains(facts, ?)"
    for case_id, kind, facts in db.execute(query, [_json(old)]).fetchall():
        changed = _json(json.loads(facts, object_hook=renamed))
        db.execute(f"UPDATE analyses SET facts = ? {OF_KIND}", [changed, case_id, kind])


def rejected(db: Cursor, case_id: int) -> list[Interval]:
    """Return the outliers that somebody found to be real."""
    return records(db, Interval, "SELECT top_m, bottom_m FROM tags WHERE case_id = ? AND cause = ?", case_id, REJECTED)


def write_reliability(db: Cursor, run: int, source: str, grades: str, digest: str, study: object) -> None:
    db.execute("DELETE FROM reliability WHERE run = ? AND source = ? AND grades = ?", [run, source, grades])
    db.execute("INSERT INTO reliability VALUES (?, ?, ?, ?, ?)", [run, source, grades, _json(study), digest])


def read_reliability(db: Cursor, digest: str, shape: type[Result]) -> Result | None:
    facts = scalar(db, "SELECT facts FROM reliability WHERE digest = ?", digest)
    return None if facts is None else msgspec.json.decode(facts, type=shape)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
