"""Frames and dataclasses in and out of DuckDB. Values always travel as parameters or as frames, never as SQL text."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any, TypeAlias, TypeVar

import duckdb
import polars as pl

Cursor: TypeAlias = duckdb.DuckDBPyConnection
Record = TypeVar("Record")

OF_CASES = "($1::INTEGER[] IS NULL OR case_id IN $1)"
"""The condition for rows of the cases whose ids are the first parameter, or of all cases if that is None.

A query for twenty cases takes hardly longer than one for a single case. DuckDB may run it as a join, which
keeps no order, so a query whose order matters says so.
"""


def scalar(db: Cursor, query: str, *params: object) -> Any:
    rows = db.execute(query, params).fetchall()  # an unfinished result would block the cursor
    return rows[0][0] if rows else None


def frame(db: Cursor, query: str, *params: object) -> pl.DataFrame:
    return db.sql(query, params=params).pl()


def records(db: Cursor, build: Callable[..., Record], query: str, *params: object) -> list[Record]:
    """Run a query, and return `build(**row)` for each row."""
    result = db.execute(query, params)
    names = [column[0] for column in result.description]
    return [build(**dict(zip(names, row, strict=True))) for row in result.fetchall()]


def by_case(db: Cursor, build: Callable[..., Record], query: str, *params: object) -> defaultdict[int, list[Record]]:
    """Return the `records` of a query by their `case_id`, which `build` is not given."""
    found = defaultdict(list)
    for key, record in records(db, lambda case_id, **rest: (case_id, build(**rest)), query, *params):
        found[key].append(record)
    return found


def execute_on(db: Cursor, rows: pl.DataFrame, statement: str) -> None:
    """Run a statement in which `incoming` is the frame."""
    db.register("incoming", rows)
    db.execute(statement)
    db.unregister("incoming")


def insert(db: Cursor, table: str, rows: pl.DataFrame, **constants: object) -> None:
    """Append a frame by column name, with the same `constants` on every row."""
    if rows.height:
        rows = rows.with_columns(**{name: pl.lit(value) for name, value in constants.items()})
        execute_on(db, rows, f"INSERT INTO {table} BY NAME FROM incoming")


def quoted(name: str) -> str:
    """Quote a table's name that was read from the file, so that it is safe in a statement."""
    return '"' + name.replace('"', '""') + '"'


def as_frame(items: Iterable[Any]) -> pl.DataFrame:
    """Return a frame with a row for each dataclass."""
    return pl.DataFrame([asdict(item) for item in items], infer_schema_length=None)
