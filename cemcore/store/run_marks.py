"""The mark that a run leaves when it starts, by which it knows its workspace again when it ends."""

from uuid import uuid4

from cemcore.store.sql import Cursor, scalar


def leave(db: Cursor) -> str:
    """Leave a new mark, and return it. No other workspace has it, nor any earlier backup of this one."""
    token = uuid4().hex
    db.execute("INSERT INTO started_runs VALUES (?)", [token])
    return token


def take(db: Cursor, token: str) -> bool:
    """Remove a mark, and return whether it was there."""
    return bool(scalar(db, "DELETE FROM started_runs WHERE token = ?", token))
