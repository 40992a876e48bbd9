"""Delimited text, workbooks and Parquet as rows of text under a header, wherever in the sheet the header is."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import polars as pl

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers import limits, names
from cemcore.readers.child import parse_in_child
from cemcore.readers.files import AnyPath, check_rows, head, naming_errors, text_lines
from cemcore.readers.numbers import Row

WORKBOOK_SIGNATURE = rb"\A(PK\x03\x04|\xd0\xcf\x11\xe0)"
PARQUET_SIGNATURE = rb"\APAR1"
PREAMBLE_ROWS = 200
_BEFORE_A_UNIT = re.compile(r"\b (?=[(\[][^\W\d])")
_TOTALS = ("total", "totals", "sum", "average", "mean")
_NUMBER = re.compile(r"[-+−]?[\d.,\s]{0,60}\d\.?([eE][-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class Table:
    """`rows` can be read once. They are not blank, but may be shorter or longer than the header."""

    sheet: str
    preamble: list[list[str]]
    headers: list[str]
    units: list[str]
    rows: Iterator[Row]
    lines_before: int  # the lines above the data that are not blank
    findings: list[Finding]
    text_of: Callable[[str], str]  # gives a cell as it was typed

    @property
    def columns_found(self) -> str:
        return f"Its columns are {names.listing([header for header in self.headers if header])}."


def read_tables(
    path: Path, most_rows: int, encoding: str | None = None, depth_names: Collection[str] = ()
) -> list[Table]:
    """Read a table from each sheet with a column of depths or, if there is none, from each that is not empty.

    `depth_names` are the keys of headers that the user has named as depths.
    """
    start, findings = head(path), list[Finding]()
    is_text = not re.match(WORKBOOK_SIGNATURE, start) and not re.match(PARQUET_SIGNATURE, start)
    sheets = {"": _delimited(path, encoding, findings)} if is_text else _native_sheets(path, most_rows)
    text_of = _unguarded if is_text else str.strip
    depths = {*depth_names, *names.DEPTH_NAMES, *names.TOP_NAMES} - {""}
    tables = [table for sheet, rows in sheets.items() if (table := _table(sheet, rows, depths, findings, text_of))]
    if not tables:
        raise InputError("It holds no table. Export it again.")
    if is_text:
        check_rows(path, tables[0].lines_before, most_rows)
    return [table for table in tables if _names_a_depth(table.headers, depths)] or tables


def table_headers(path: AnyPath, encoding: str | None = None) -> list[str]:
    """List the headers of a file's tables, for choosing their columns by hand."""
    with naming_errors(path) as path:
        tables = read_tables(path, limits.INTERVAL_ROWS, encoding)
    return list(dict.fromkeys(header for table in tables for header in table.headers if header))


def split_lines(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Yield each row with the number of its line. A space as the delimiter stands for any run of blanks."""
    if delimiter == " ":
        lines = (_BEFORE_A_UNIT.sub("", line.replace("\t", " ").strip()) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be split into cells. Look for a quote that is not closed.") from error


def is_number(cell: str) -> bool:
    """Tell whether a cell looks like a number, with either decimal mark."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def _delimited(path: Path, encoding: str | None, findings: list[Finding]) -> Iterator[Row]:
    lines = text_lines(path, encoding, findings)
    sample = list(islice(lines, PREAMBLE_ROWS))
    if (stripped := [line.strip() for line in sample]).count("END HEADER") and "BEGIN HEADER" in stripped:
        return _petrel_rows(stripped, lines)
    delimiter = max("\t;|, ", key=lambda delimiter: _even_rows(sample, delimiter))
    return split_lines(chain(sample, lines), delimiter)


def _petrel_rows(start: list[str], rest: Iterator[str]) -> Iterator[Row]:
    """Read Petrel's own text format, which gives each header a line, and the unit of depth in a comment."""
    first, last = start.index("BEGIN HEADER"), start.index("END HEADER")
    unit = re.search(r"(?i)unit in depth: *(\w+)", "\n".join(start[:first]))
    headers = [line.rpartition(",")[2] for line in start[first + 1 : last]]  # a type may come first, as in FLOAT,Dip
    yield last + 1, [f"MD ({unit[1]})" if header == "MD" and unit else header for header in headers]
    yield from split_lines(chain([""] * (last + 1), start[last + 1 :], rest), " ")


def _even_rows(sample: list[str], delimiter: str) -> int:
    """Count the lines that this delimiter cuts into equally many cells. `csv.Sniffer` fails on titles and on 1,5."""
    if delimiter == " ":
        sample = [line.lstrip("#") for line in sample if not re.search(r"[;|]|(?<!\d),|,(?!\d)", line)]
    try:
        widths = Counter(len(cells) for _, cells in split_lines(sample, delimiter) if len(cells) > 1)
    except InputError:
        return 0
    return max(widths.values(), default=0)


def _native_sheets(path: Path, most_rows: int) -> dict[str, Iterator[Row]]:
    if re.match(PARQUET_SIGNATURE, head(path)):
        frame = parse_in_child("cemcore.readers.tables.native:parquet_texts", path, most_rows)
        return {"": chain([(1, frame.columns)], _frame_rows(frame, first_line=2))}
    advice = "Look for a stray cell far from the table (Ctrl+End goes to it), or save the sheet as CSV."
    frames = parse_in_child("cemcore.readers.tables.native:workbook_texts", path, advice=advice)
    return {name: _frame_rows(frame, first_line=1) for name, frame in frames.items()}


def _frame_rows(frame: pl.DataFrame, first_line: int) -> Iterator[Row]:
    return enumerate(map(list, frame.cast(pl.String).fill_null("").iter_rows()), first_line)


def _table(
    sheet: str, all_rows: Iterator[Row], depths: Collection[str], findings: list[Finding], text_of: Callable[[str], str]
) -> Table | None:
    rows = (row for row in all_rows if any(map(str.strip, row[1])))
    first = list(islice(rows, PREAMBLE_ROWS))
    if not first:
        return None
    tidy = [[" ".join(text_of(cell).split()) for cell in cells] for _, cells in first]
    at = _header_row(tidy, depths)
    headers = tidy[at]
    if headers[0] == "#" and len(headers) > len(tidy[-1]):
        del headers[0]
    headers[0] = headers[0].removeprefix("#").strip() or headers[0]
    has_units = at + 1 < len(tidy) and _is_units_row(tidy[at + 1], headers, depths)
    below = [cell.strip("()[]-") for cell in tidy[at + 1]] if has_units else []
    stated = (below + [""] * len(headers))[: len(headers)]
    data = (row for row in chain(first[at + 1 + has_units :], rows) if not _is_comment(row[1]))
    return Table(sheet, tidy[:at], headers, stated, _without_total(data), at + 1 + has_units, findings, text_of)


def _without_total(rows: Iterator[Row]) -> Iterator[Row]:
    """Drop a last row of sums. If the row above starts with the same word, such as "Total", that word is a name."""
    if not (last := next(rows, None)):
        return
    above = last
    for row in rows:
        yield last
        above, last = last, row
    if last[1][0] == above[1][0] or names.key(last[1][0]) not in _TOTALS:
        yield last


def _header_row(rows: list[list[str]], depths: Collection[str]) -> int:
    """Find the fullest row that names a depth, or else the first that is as full as most. A title is neither."""
    filled = [sum(map(bool, cells)) for cells in rows]
    if named := [i for i, cells in enumerate(rows) if _names_a_depth(cells, depths)]:
        return max(named, key=lambda i: (filled[i], not _is_comment(rows[i])))
    usual = Counter(filled).most_common(1)[0][0]
    return next(i for i, count in enumerate(filled) if count >= usual)


def _names_a_depth(cells: list[str], depths: Collection[str]) -> bool:
    words = (cell for cell in cells if not is_number(cell))
    return any(names.header_key(cell) in depths for cell in words)


def _is_units_row(cells: list[str], headers: list[str], depths: Collection[str]) -> bool:
    if any(units.factor(cell, units.METRES) for cell in cells):
        below = [cell for cell, name in zip(cells, headers, strict=False) if _names_a_depth([name], depths)]
        return not any(map(is_number, below or cells))
    return not any(cell[:1].isdigit() or is_number(cell) for cell in cells)


def _is_comment(cells: list[str]) -> bool:
    """`# note` and `#note` are comments. `#N/A`, `#REF!` and well `#12` are cells."""
    return bool(re.match(r"\s*(#(?!N/A|\d|[A-Z/0]+[!?])|//)", cells[0]))


def _unguarded(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from taking a cell of a text file for a formula."""
    return re.sub(r"^'(?='*[=+\-@\t\r])", "", cell.strip()).strip()
