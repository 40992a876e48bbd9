"""Logs in Parquet or in a Polars frame. A column of lists is an array."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers import names
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import RawChannel, RawFrame, RawLog
from cemcore.readers.numbers import Block, read_columns
from cemcore.readers.tables.native import read_parquet


def read(path: Path, options: LogOptions) -> list[RawLog]:
    """Read the file as one log."""
    return [from_frame(read_parquet(path, options.most_rows))]


def from_frame(frame: pl.DataFrame) -> RawLog:
    """Make a channel of each column. A column of well names gives the well."""
    channels: list[RawChannel] = []
    findings: list[Finding] = []
    well = ""
    for column in frame.iter_columns():
        name, unit = names.split_unit(column.name.strip())
        can_be_text = not column.dtype.is_nested() and column.dtype not in (pl.Binary, pl.Duration)
        if can_be_text and names.key(name) in names.WELL_NAMES:
            well = _only_well(column)
        elif column.dtype == pl.String:
            channels += read_columns([(name, unit)], [Block(range(1, len(column) + 1), column)], findings)
        else:
            channels.append(RawChannel(name, unit, (_values(column),)))
    return RawLog([RawFrame(channels)], well=well, findings=findings)


def _only_well(column: pl.Series) -> str:
    wells = column.drop_nulls().unique(maintain_order=True).cast(pl.String).to_list()
    if len(wells) > 1:
        raise InputError(f"It holds several wells: {names.listing(wells)}. Import one at a time.")
    return "".join(wells)


def _values(column: pl.Series) -> NDArray[Any]:
    values = _numeric(column).to_numpy()
    return values if values.dtype.kind in "fiub" else np.zeros(len(values), "S1")  # which is skipped as text


def _numeric(column: pl.Series) -> pl.Series:
    """Cast a column so that NumPy can hold it as numbers, if it has numbers at all."""
    if isinstance(column.dtype, pl.List) and column.dtype.inner.is_numeric():
        widths = set(column.list.len().drop_nulls().unique()) - {0}
        if len(widths) > 1:
            raise InputError(f"The rows of {column.name} have from {min(widths)} to {max(widths)} values. Pad them.")
        filled = pl.when(pl.first().list.len() > 0).then(pl.first())
        return column.to_frame().select(filled).to_series().cast(pl.Array(pl.Float32, max(widths, default=1)))
    return (
        column.cast(pl.Float64) if column.dtype in (pl.Decimal, pl.Int128, pl.UInt128, pl.Boolean, pl.Null) else column
    )
