"""Logs in delimited text or in a workbook: a column for each curve, a log for each sheet."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers import names
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import Parameter, RawFrame, RawLog
from cemcore.readers.numbers import Row, blocks, ragged, read_columns
from cemcore.readers.tables.owners import WELL_FIELDS
from cemcore.readers.tables.sheets import Table, is_number, read_tables

_QUANTITY = re.compile(r"\s*['(]?[-+−]?[\d.,'’\s]{0,60}\d\.?(?:[eE][-+]?\d+)?[-)]?\s*((?:[^\W\d]|%)[^\s\d]{0,7})?\s*")


def read(path: Path, options: LogOptions) -> list[RawLog]:
    """Read a log from each sheet that has rows of numbers."""
    tables = read_tables(path, options.most_rows, options.encoding, options.depth_names)
    if tables and not options.counts_rows and all(_holds_labels(table, options) for table in tables):
        raise InputError("It is a table of labels, and no log. Import it under Labels, or with import-labels.")
    logs = [log for table in tables for log in _logs(table, len(tables) > 1, options)]
    if not logs:
        raise InputError("It has no rows of numbers under its header. Export it again with its data.")
    return logs


def _holds_labels(table: Table, options: LogOptions) -> bool:
    """Tell whether a table has tops and classes, and no depth that would make it a log."""
    keys = set(map(names.header_key, table.headers))
    has_depth = options.depth_column or keys.intersection(names.DEPTH_NAMES)
    return not (has_depth or keys.isdisjoint(names.TOP_NAMES) or keys.isdisjoint(names.LABEL_NAMES))


def _logs(table: Table, name_sheet: bool, options: LogOptions) -> Iterator[RawLog]:
    findings = list(table.findings)
    rows = _data_rows(table, findings)
    first = list(islice(rows, 1))
    if not first:
        return
    if all(map(is_number, filter(None, table.headers))):
        raise InputError("Its columns have no names. Add a header row, such as DEPTH (m), CBL (mV).")
    well_column = next((i for i, each in enumerate(table.headers) if names.header_key(each) in names.WELL_NAMES), None)
    headers, typed = _names_and_units(table, first[0][1], well_column)
    parameters = [parameter for cells in table.preamble if (parameter := _parameter(cells))]
    well = next((each.value for each in parameters if names.key(each.name) in names.WELL_NAMES), "")
    rows = _without_units(chain(first, rows), typed)
    if well_column is not None:
        well = table.text_of(first[0][1][well_column]) or well
        rows = _of_one_well(rows, well_column, well, table.text_of)
    for column in (i for i, (name, _) in enumerate(headers) if names.key(name) in WELL_FIELDS["well_id"]):
        rows = _of_one_well(rows, column, table.text_of(first[0][1][column]), table.text_of)
    unnamed = {name for (name, _), header in zip(headers, table.headers, strict=True) if not header}
    channels = [
        channel
        for channel in read_columns(headers, blocks(rows), findings, options.depth_names)
        if channel.name not in unnamed or np.isfinite(channel.parts[0]).any()
    ]
    yield RawLog([RawFrame(channels)], f"Sheet {table.sheet}" if name_sheet else "", well, parameters, findings)


def _names_and_units(
    table: Table, first_row: list[str], well_column: int | None
) -> tuple[list[tuple[str, str]], dict[int, str]]:
    """Return each column's name and unit, and the units that are typed after the numbers themselves."""
    headers = [
        (name or f"Column {column + 1}", unit or table.units[column])
        for column, (name, unit) in enumerate(map(names.split_unit, table.headers))
    ]
    typed = {column: unit for column, unit in _typed_units(first_row, headers).items() if column != well_column}
    return [(name, unit or typed.get(column, "")) for column, (name, unit) in enumerate(headers)], typed


def _data_rows(table: Table, findings: list[Finding]) -> Iterator[Row]:
    """Yield rows as wide as the header. Empty cells at the end of a row or of the header do not count."""
    width = len(table.headers)
    named = max(column for column, header in enumerate(table.headers, 1) if header)
    skipped = []
    for line, cells in table.rows:
        if cells[:named] == table.headers[:named] or not any(map(_QUANTITY.fullmatch, cells)):
            skipped.append(str(line))
        elif len(cells) < named or any(map(str.strip, cells[width:])):
            raise ragged(line, named, len(cells))
        else:
            yield line, cells[:width] + [""] * (width - len(cells))
    if skipped:
        findings.append(Finding(f"Line {names.listing(skipped)}", "A note or a header among the data", "Skipped"))


def _typed_units(cells: list[str], headers: list[tuple[str, str]]) -> dict[int, str]:
    """Find the columns whose numbers have a unit after them, as in `1500 m`, unless the header says another."""
    typed = {column: match[1] for column, cell in enumerate(cells) if (match := _QUANTITY.fullmatch(cell)) and match[1]}
    return {column: unit for column, unit in typed.items() if headers[column][1].casefold() in ("", unit.casefold())}


def _without_units(rows: Iterator[Row], typed: dict[int, str]) -> Iterator[Row]:
    for line, cells in rows:
        for column, unit in typed.items():
            cells[column] = cells[column].strip().removesuffix(unit)
        yield line, cells


def _of_one_well(rows: Iterator[Row], column: int, well: str, text_of: Callable[[str], str]) -> Iterator[Row]:
    for line, cells in rows:
        other = text_of(cells[column])
        if other and other != well and names.folded(other) != names.folded(well):
            raise InputError(f"It holds several wells: {well}, then {other} from line {line}. Save a file for each.")
        yield line, cells


def _parameter(cells: list[str]) -> Parameter | None:
    """Read a line above the header, such as `Well: F-9` or the cells `CSIZ`, `7`, `in`."""
    filled = [cell for cell in cells if cell]
    if len(filled) == 1:
        filled = re.split(r"\s*[:=]\s*", filled[0], maxsplit=1)
    return Parameter(filled[0].strip("#:= "), filled[1], "".join(filled[2:3])) if len(filled) > 1 else None
