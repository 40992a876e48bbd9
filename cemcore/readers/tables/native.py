"""Workbooks and Parquet files as frames. Their parsers are native code, so these functions run in a child process."""

import zipfile
from pathlib import Path

import polars as pl
import polars.selectors as cs

from cemcore.domain.errors import InputError
from cemcore.readers import limits
from cemcore.readers.files import head

_SMALL = 0.01  # under this, nine decimals lose some of the seven digits that single precision keeps


def read_parquet(path: Path, most_rows: int) -> pl.DataFrame:
    """Read a Parquet file, after its footer has shown that it is within the limits."""
    try:
        scan = pl.scan_parquet(path.absolute(), glob=False)
        rows = scan.select(pl.len()).collect().item()
        limits.check(rows, most_rows, "rows")
        first = scan.head(1).collect().iter_columns()
        width = sum(len(each.explode()) if each.dtype in (pl.List, pl.Array) else 1 for each in first)
        limits.check(rows * width, limits.CELLS, "values")
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError("It is not a Parquet file, or it is cut short. Copy or export it again.") from error


def parquet_texts(path: Path, most_rows: int) -> pl.DataFrame:
    """Read the columns of a Parquet file that can be written as text."""
    return read_parquet(path, most_rows).drop(cs.nested() | cs.binary() | cs.duration()).cast(pl.String)


def workbook_texts(path: Path) -> dict[str, pl.DataFrame]:
    """Read the cells of each visible sheet as text."""
    import fastexcel

    sheets = {}
    try:
        if head(path).startswith(b"PK"):
            _check_archive(path)
        workbook = fastexcel.read_excel(path.read_bytes())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible":
                numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
                sheets[name] = _with_small_numbers(sheet.to_polars(), numbers)
    except InputError:
        raise
    except Exception as error:  # zipfile alone has half a dozen ways to say that an archive is damaged
        raise InputError(
            "It is not a workbook, or it is damaged or has a password. Unpack it if it is an archive, or save it again."
        ) from error
    return sheets


def _check_archive(path: Path) -> None:
    """fastexcel does not compare the checksums, and would read a changed byte as a changed value."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(unpacked, limits.WORKBOOK_BYTES, "bytes when unpacked")
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(damaged)


def _with_small_numbers(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """fastexcel writes a number as text with nine decimals, which would make a permeability in m² zero."""
    return pl.DataFrame(
        number.cast(pl.String).zip_with(number.abs().is_between(0, _SMALL, closed="none").fill_null(False), text)
        for text, number in zip(texts, numbers, strict=True)
    )
