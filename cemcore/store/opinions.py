"""The interpreter's statements. The latest on a subject holds, and an empty text withdraws it."""

from dataclasses import asdict, fields
from datetime import UTC
from typing import Literal, TypeVar

from cemcore.diagnosis.opinion import OverruledTop, OverruledVerdict, Statement, Statements
from cemcore.store.sql import Cursor, records

Subject = Literal["conclusions", "recommendations", "top_of_cement", "verdict"]
AnyStatement = TypeVar("AnyStatement", bound=Statement)


def add(db: Cursor, case_id: int, subject: Subject, statement: Statement) -> None:
    row = asdict(statement) | {"time": statement.time.replace(tzinfo=None), "case_id": case_id, "subject": subject}
    db.execute(
        f"""INSERT INTO statements (id, {", ".join(row)})
            SELECT coalesce(max(id), 0) + 1, {", ".join("?" for _ in row)} FROM statements""",
        list(row.values()),
    )


def statements(db: Cursor, case_id: int) -> Statements:
    latest = """FROM statements WHERE case_id = ?
                QUALIFY id = max(id) OVER (PARTITION BY subject, zone, top_m, bottom_m) AND text != '' ORDER BY id"""
    rows = records(db, lambda time, **rest: rest | {"time": time.replace(tzinfo=UTC)}, latest, case_id)

    def on(subject: Subject, kind: type[AnyStatement]) -> list[AnyStatement]:
        names = [each.name for each in fields(kind)]
        return [kind(**{name: row[name] for name in names}) for row in rows if row["subject"] == subject]

    return Statements(
        next(iter(on("conclusions", Statement)), None),
        next(iter(on("recommendations", Statement)), None),
        next(iter(on("top_of_cement", OverruledTop)), None),
        tuple(on("verdict", OverruledVerdict)),
    )
