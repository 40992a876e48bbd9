"""Delimited text, workbooks and Parquet as rows of text under a header, wherever in the sheet the header is."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import polars as pl
import polars.selectors as cs

from cemcore.domain import units
from cemcore.domain.errors import InputError
from cemcore.readers import limits, names
from cemcore.readers.files import AnyPath, check_lines, head, naming_errors, text_lines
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


def read_tables(path: Path) -> list[Table]:
    """One table for each sheet with a column of depths or, if there is none, for each sheet that is not empty."""
    start = head(path)
    sheets: Iterable[tuple[str, Iterator[Row]]]
    if re.match(WORKBOOK_SIGNATURE, start):
        sheets = _workbook(path)
    elif re.match(PARQUET_SIGNATURE, start):
        frame = read_parquet(path).drop(cs.nested() | cs.binary() | cs.duration())
        sheets = [("", chain([(1, frame.columns)], _frame_rows(frame, first_line=2)))]
    else:
        sheets = [("", _delimited(path))]
    tables = [table for sheet, rows in sheets if (table := _table(sheet, rows))]
    if not tables:
        raise InputError("It holds no table. Export it again.")
    return [table for table in tables if _names_a_depth(table.headers)] or tables


def table_headers(path: AnyPath) -> list[str]:
    """The headers of a table of labels or zones, for choosing its columns by hand."""
    with naming_errors(path) as path:
        return [header for header in read_tables(path)[0].headers if header]


def read_parquet(path: Path) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(path.absolute(), glob=False)
        rows = scan.select(pl.len()).collect().item()
        limits.check(rows, limits.ROWS, "rows")
        first = scan.head(1).collect().iter_columns()
        width = sum(len(each.explode()) if each.dtype in (pl.List, pl.Array) else 1 for each in first)
        limits.check(rows * width, limits.CELLS, "values")
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError("It is not a Parquet file, or it is cut short. Copy or export it again.") from error


def split_lines(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Each row with the number of its line. A space as the delimiter stands for any run of blanks."""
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
    return bool(_NUMBER.fullmatch(cell.strip()))


def _delimited(path: Path) -> Iterator[Row]:
    check_lines(path)
    lines = text_lines(path)
    sample = list(islice(lines, PREAMBLE_ROWS))
    delimiter = max("\t;|, ", key=lambda delimiter: _even_rows(sample, delimiter))
    return split_lines(chain(sample, lines), delimiter)


def _even_rows(sample: list[str], delimiter: str) -> int:
    """How many lines this delimiter cuts into the same number of cells. `csv.Sniffer` fails on titles and on 1,5."""
    if delimiter == " ":
        sample = [line.lstrip("#") for line in sample if not re.search(r"[;|]|(?<!\d),|,(?!\d)", line)]
    try:
        widths = Counter(len(cells) for _, cells in split_lines(sample, delimiter) if len(cells) > 1)
    except InputError:
        return 0
    return max(widths.values(), default=0)


def _workbook(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    import fastexcel

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            limits.check(unpacked, limits.WORKBOOK_BYTES, "bytes when unpacked")
        workbook = fastexcel.read_excel(path.read_bytes())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible":
                numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
                yield name, _frame_rows(_with_small_numbers(sheet.to_polars(), numbers), first_line=1)
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(
            "It is not a workbook, or it is damaged or has a password. Unpack it if it is an archive, or save it again."
        ) from error


def _with_small_numbers(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """fastexcel writes a number as text with nine decimals, which would make a permeability in m² zero."""
    return pl.DataFrame(
        number.cast(pl.String).zip_with(number.abs().is_between(0, 0.01, closed="none").fill_null(False), text)
        for text, number in zip(texts, numbers, strict=True)
    )


def _frame_rows(frame: pl.DataFrame, first_line: int) -> Iterator[Row]:
    return enumerate(map(list, frame.cast(pl.String).fill_null("").iter_rows()), first_line)


def _table(sheet: str, all_rows: Iterator[Row]) -> Table | None:
    rows = (row for row in all_rows if any(map(str.strip, row[1])))
    first = list(islice(rows, PREAMBLE_ROWS))
    if not first:
        return None
    tidy = [[" ".join(unguarded(cell).split()) for cell in cells] for _, cells in first]
    at = _header_row(tidy)
    headers = tidy[at]
    if headers[0] == "#" and len(headers) > len(tidy[-1]):
        del headers[0]
    headers[0] = headers[0].removeprefix("#").strip() or headers[0]
    has_units = at + 1 < len(tidy) and _is_units_row(tidy[at + 1], headers)
    below = [cell.strip("()[]-") for cell in tidy[at + 1]] if has_units else []
    stated = (below + [""] * len(headers))[: len(headers)]
    data = (row for row in chain(first[at + 1 + has_units :], rows) if not _is_comment(row[1]))
    return Table(sheet, tidy[:at], headers, stated, _without_total(data))


def _without_total(rows: Iterator[Row]) -> Iterator[Row]:
    """Spreadsheets often end in a row of sums. Where the row above starts with the same word, it is a name."""
    if not (last := next(rows, None)):
        return
    above = last
    for row in rows:
        yield last
        above, last = last, row
    if last[1][0] == above[1][0] or names.key(last[1][0]) not in _TOTALS:
        yield last


def _header_row(rows: list[list[str]]) -> int:
    """The fullest row that names a depth, else the first that is as full as most are. Titles are neither."""
    filled = [sum(map(bool, cells)) for cells in rows]
    if named := [i for i, cells in enumerate(rows) if _names_a_depth(cells)]:
        return max(named, key=lambda i: (filled[i], not _is_comment(rows[i])))
    usual = Counter(filled).most_common(1)[0][0]
    return next(i for i, count in enumerate(filled) if count >= usual)


def _names_a_depth(cells: list[str]) -> bool:
    words = (cell for cell in cells if not is_number(cell))
    return any(names.key(names.split_unit(cell)[0]) in names.DEPTH_NAMES + names.TOP_NAMES for cell in words)


def _is_units_row(cells: list[str], headers: list[str]) -> bool:
    if any(units.factor(cell, units.METRES) for cell in cells):
        depths = [cell for cell, name in zip(cells, headers, strict=False) if _names_a_depth([name])]
        return not any(map(is_number, depths or cells))
    return not any(cell[:1].isdigit() or is_number(cell) for cell in cells)


def _is_comment(cells: list[str]) -> bool:
    """`# note` and `#note` are comments. `#N/A`, `#REF!` and well `#12` are cells."""
    return bool(re.match(r"\s*(#(?!N/A|\d|[A-Z/0]+[!?])|//)", cells[0]))


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return re.sub(r"^'(?=[=+\-@\t\r])", "", cell.strip()).strip()
