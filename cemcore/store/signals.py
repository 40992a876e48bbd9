"""The samples of a case: one table for each depth axis, and coarser copies of its arrays for zoomed-out views."""

from collections.abc import Collection, Mapping
from itertools import count

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval
from cemcore.signals.reduce import block_means
from cemcore.store.sql import Cursor, execute_on, frame, quoted

OVERVIEW_FACTOR = 8
OVERVIEW_ROWS = 2000  # fewer rows than this are quick to read whole


def overview_strides(rows: int) -> list[int]:
    """Return how many logged rows make one row of each overview that an array of this length has."""
    return [OVERVIEW_FACTOR ** (level + 1) for level in range(6) if rows / OVERVIEW_FACTOR**level > OVERVIEW_ROWS]


def write_channels(
    db: Cursor, prefix: str, channels: Mapping[int, Channel], taken: Collection[str] = ()
) -> dict[int, str]:
    """Store channels by their position, in a numbered table for each depth axis, and return each position's table."""
    axes: dict[bytes, list[int]] = {}
    for position, channel in channels.items():
        axes.setdefault(channel.depth_m.tobytes(), []).append(position)
    free_tables = (table for number in count() if (table := f"{prefix}axis{number}") not in taken)
    tables: dict[int, str] = {}
    for table, positions in zip(free_tables, axes.values(), strict=False):
        write_axis(db, table, channels[positions[0]].depth_m, {each: channels[each].values for each in positions})
        tables |= dict.fromkeys(positions, table)
    return tables


def write_axis(db: Cursor, table: str, depth_m: Floats, columns: Mapping[int, Floats]) -> None:
    """Store the channels of one depth axis, keyed by their position in the case."""
    _create(db, table, depth_m, columns)
    arrays = {position: values for position, values in columns.items() if values.ndim == 2}
    for stride in overview_strides(len(depth_m)) if arrays else ():
        starts = np.arange(0, len(depth_m), OVERVIEW_FACTOR)
        # The middle row's depth, since a mean depth could land inside a gap.
        depth_m = depth_m[np.minimum(starts + OVERVIEW_FACTOR // 2, len(depth_m) - 1)]
        arrays = {position: block_means(values, starts) for position, values in arrays.items()}
        _create(db, f"{table}_by{stride}", depth_m, arrays)


def read_axis(
    db: Cursor, table: str, positions: list[int], window: Interval, stride: int = 1
) -> tuple[Floats, dict[int, Floats]]:
    """Read the depths within the window, and the values there of the channels at these positions."""
    rows = frame(
        db,
        f"SELECT depth_m, {', '.join(f'c{position:d}' for position in positions)} "
        f"FROM {_in_schema(table if stride == 1 else f'{table}_by{stride}')} WHERE depth_m BETWEEN ? AND ?",
        window.top_m,
        window.bottom_m,
    )
    return rows["depth_m"].to_numpy(), {position: rows[f"c{position}"].to_numpy() for position in positions}


def drop_signals(db: Cursor, prefix: str, keeping: Collection[int] = ()) -> None:
    """Drop the tables whose names start so, but for the channels at these positions."""
    query = """SELECT table_name, list(column_name) FROM duckdb_columns()
               WHERE schema_name = 'signals' AND starts_with(table_name, ?) AND column_name != 'depth_m' GROUP BY ALL"""
    kept = {f"c{position}" for position in keeping}
    for table, columns in db.execute(query, [prefix]).fetchall():
        if kept.isdisjoint(columns):
            db.execute(f"DROP TABLE {_in_schema(table)}")
            continue
        for column in set(columns) - kept:
            db.execute(f"ALTER TABLE {_in_schema(table)} DROP COLUMN {quoted(column)}")


def _create(db: Cursor, table: str, depth_m: Floats, columns: Mapping[int, Floats]) -> None:
    series = {f"c{position}": np.ascontiguousarray(values, dtype=np.float32) for position, values in columns.items()}
    execute_on(db, pl.DataFrame({"depth_m": depth_m, **series}), f"CREATE TABLE {_in_schema(table)} AS FROM incoming")


def _in_schema(table: str) -> str:
    return f"signals.{quoted(table)}"
