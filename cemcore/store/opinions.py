"""The interpreter's statements. The latest on a subject holds, and an empty text withdraws it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from datetime import UTC
from typing import Any, Literal, TypeVar

from cemcore.diagnosis.opinion import (
    Answered,
    Explained,
    OverruledTop,
    OverruledVerdict,
    OwnInterval,
    Statement,
    Statements,
)
from cemcore.store.sql import OF_CASES, Cursor, as_frame, by_case, insert

Subject = Literal["conclusions", "recommendations", "top_of_cement", "verdict", "answer", "reference"]
AnyStatement = TypeVar("AnyStatement", bound=Statement)


def add(db: Cursor, case_id: int, subject: Subject, statement: Statement) -> None:
    row = asdict(statement) | {"time": statement.time.replace(tzinfo=None), "case_id": case_id, "subject": subject}
    row.pop("lapsed", None)  # it is worked out anew each time
    db.execute(
        f"""INSERT INTO statements (id, {", ".join(row)})
            SELECT coalesce(max(id), 0) + 1, {", ".join("?" for _ in row)} FROM statements""",
        list(row.values()),
    )


def statements(db: Cursor, case_id: int) -> Statements:
    return statements_by_case(db, [case_id])[case_id]


def statements_by_case(db: Cursor, keys: Sequence[int]) -> dict[int, Statements]:
    latest = f"""FROM statements WHERE {OF_CASES}
                 QUALIFY id = max(id) OVER (PARTITION BY case_id, subject, zone, top_m, bottom_m, question, key, value)
                     AND text != ''
                 ORDER BY id"""
    rows = by_case(db, lambda time, **rest: rest | {"time": time.replace(tzinfo=UTC)}, latest, keys)
    intervals = by_case(db, OwnInterval, f"FROM own_intervals WHERE {OF_CASES} ORDER BY top_m", keys)
    return {key: _statements(rows[key], intervals[key]) for key in keys}


def replace_intervals(db: Cursor, case_id: int, new: Sequence[OwnInterval]) -> None:
    db.execute("DELETE FROM own_intervals WHERE case_id = ?", [case_id])
    insert(db, "own_intervals", as_frame(new), case_id=case_id)


def _statements(rows: Sequence[Mapping[str, Any]], intervals: Sequence[OwnInterval]) -> Statements:
    def on(subject: Subject, kind: type[AnyStatement]) -> list[AnyStatement]:
        names = [each.name for each in fields(kind) if each.name != "lapsed"]
        return [kind(**{name: row[name] for name in names}) for row in rows if row["subject"] == subject]

    return Statements(
        next(iter(on("conclusions", Statement)), None),
        next(iter(on("recommendations", Statement)), None),
        next(iter(on("top_of_cement", OverruledTop)), None),
        tuple(on("verdict", OverruledVerdict)),
        tuple(on("answer", Answered)),
        tuple(on("reference", Explained)),
        tuple(intervals),
    )
