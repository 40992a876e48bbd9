"""Tables as files, in metres or feet."""

import io
import re
from collections.abc import Callable
from typing import Any

import polars as pl
import polars.selectors as cs

from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER, DepthUnit

_FORMULA = r"^('*[=+\-@\t\r])"  # text that looks guarded already is guarded too, since reading takes one apostrophe off


def file_stem(name: str) -> str:
    """Turn the name of a case or a curve into a safe part of a file's name."""
    stem = re.sub(r"[^\w.-]+", "_", name).strip("._") or "unnamed"
    return re.sub(r"(?i)^(con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?=\.|$)", r"\1_", stem)  # on Windows these are devices


def in_unit(table: pl.DataFrame, unit: DepthUnit) -> pl.DataFrame:
    """Convert every `..._m` column to this unit, and rename it to match."""
    lengths = [name for name in table.columns if name.endswith("_m")]
    converted = table.with_columns((pl.col(lengths) / METRES_PER[unit]).round(6))
    return converted.rename({name: f"{name.removesuffix('_m')}_{unit}" for name in lengths})


def _csv(table: pl.DataFrame, file: io.BytesIO) -> None:
    # A spreadsheet would run text that starts like a formula. The BOM tells Excel that the file is UTF-8.
    guarded = table.with_columns(cs.string().str.replace(_FORMULA, "'$1"))
    guarded = guarded.rename(lambda name: re.sub(_FORMULA, r"'\1", name))
    guarded.write_csv(file, include_bom=not guarded.write_csv().isascii())


def _xlsx(table: pl.DataFrame, file: io.BytesIO) -> None:
    from xlsxwriter import Workbook

    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "remove_timezone": True,
        "nan_inf_to_errors": True,
    }
    lengths = cs.float() & cs.ends_with("_m", "_ft")  # shown to a hundredth, and stored in full
    with Workbook(file, options) as workbook:
        formats: Any = {cs.numeric() - lengths: "General", lengths: "0.00"}
        table.write_excel(workbook, autofit=True, column_formats=formats, freeze_panes=(1, 0))


WRITERS: dict[str, Callable[[pl.DataFrame, io.BytesIO], object]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "parquet": pl.DataFrame.write_parquet,
}


def check_table_kind(kind: str) -> None:
    """Refuse a file ending that no table can be saved with."""
    if kind not in WRITERS:
        raise InputError(f"A table can be saved as {', '.join(WRITERS)}, and not as {kind!r}.")


def table_bytes(table: pl.DataFrame, kind: str) -> bytes:
    check_table_kind(kind)
    file = io.BytesIO()
    WRITERS[kind](table, file)
    return file.getvalue()
