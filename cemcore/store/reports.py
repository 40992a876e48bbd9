"""Issued reports with their files, which never change, and the logo for new ones."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC

from cemcore.domain.reports import Basis, Revision
from cemcore.store.sql import Cursor, records, scalar


def add(db: Cursor, case_id: int, revision: Revision, files: Mapping[str, bytes]) -> None:
    row = asdict(revision) | {"time": revision.time.replace(tzinfo=None), "basis": json.dumps(asdict(revision.basis))}
    db.execute(f"INSERT INTO report_revisions VALUES (?, {', '.join('?' for _ in row)})", [case_id, *row.values()])
    for kind, content in files.items():
        db.execute("INSERT INTO report_files VALUES (?, ?, ?, ?)", [case_id, revision.number, kind, content])


def revisions(db: Cursor, case_id: int) -> list[Revision]:
    return records(
        db,
        lambda time, basis, **rest: Revision(time=time.replace(tzinfo=UTC), basis=Basis(**json.loads(basis)), **rest),
        "SELECT * EXCLUDE (case_id) FROM report_revisions WHERE case_id = ? ORDER BY number",
        case_id,
    )


def content(db: Cursor, case_id: int, number: int, kind: str) -> bytes:
    query = "SELECT content FROM report_files WHERE case_id = ? AND number = ? AND kind = ?"
    return bytes(scalar(db, query, case_id, number, kind))


def logo(db: Cursor) -> bytes:
    return bytes(scalar(db, "FROM logo") or b"")


def set_logo(db: Cursor, png: bytes) -> None:
    db.execute("DELETE FROM logo")
    db.execute("INSERT INTO logo VALUES (?)", [png])
