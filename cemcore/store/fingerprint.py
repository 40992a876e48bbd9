"""Telling cheaply whether some tables have changed."""

from collections.abc import Sequence

from cemcore.store.sql import Cursor, scalar


def fingerprint(db: Cursor, tables: Sequence[str]) -> object:
    """Return a value that differs whenever the rows of these tables or views do.

    It is taken from the rows, and not from a counter, so it also differs after the file is replaced by a backup.
    """
    return scalar(db, f"SELECT [{', '.join(f'(SELECT sum(hash(each)) FROM {table} AS each)' for table in tables)}]")
