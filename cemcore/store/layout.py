"""The workspace's one layout of the log display."""

from collections.abc import Sequence

from cemcore.domain.layout import Placement
from cemcore.store.sql import Cursor, as_frame, insert, records


def layout(db: Cursor) -> list[Placement]:
    return records(db, Placement, "FROM track_layout ORDER BY rowid")


def replace_layout(db: Cursor, placements: Sequence[Placement]) -> None:
    db.execute("DELETE FROM track_layout")
    insert(db, "track_layout", as_frame(placements))
