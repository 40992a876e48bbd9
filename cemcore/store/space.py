"""Giving back the disk that a stopped write took.

DuckDB writes a large table into the file before its transaction ends, and shortens the file only at a checkpoint that
has a change to store.
"""

from contextlib import suppress
from pathlib import Path

import duckdb

from cemcore.store.sql import Cursor, scalar

SLACK_BYTES = 2**23  # less than this is not worth a checkpoint


def tidy_after_kill(db: Cursor, path: Path) -> None:
    """Drop what a killed process left past the file's last block, and in its folder of temporary files."""
    for spilled in Path(f"{path}.tmp").glob("duckdb_temp_*"):
        spilled.unlink(missing_ok=True)
    if path.stat().st_size > SLACK_BYTES:
        query = "SELECT total_blocks * block_size FROM pragma_database_size() WHERE database_name = current_database()"
        shrink(db, path, scalar(db, query))


def shrink(db: Cursor, path: Path, needed_bytes: int) -> None:
    """Shorten a file that is much longer than needed. If that fails, the next opening tries again."""
    with suppress(duckdb.Error, OSError):
        if path.stat().st_size > needed_bytes + SLACK_BYTES:
            db.execute("CREATE OR REPLACE TABLE a_change (empty BOOLEAN); DROP TABLE a_change; CHECKPOINT")
