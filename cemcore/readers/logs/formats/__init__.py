"""The formats of logs. A new one is a module with `read(path, options) -> list[RawLog]`, and a line in `FORMATS`."""

import re
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

from cemcore.domain.errors import InputError
from cemcore.readers.child import parse_in_child
from cemcore.readers.files import check_encoding, head
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import RawLog
from cemcore.readers.prints import PRINT_SIGNATURE, PRINT_SUFFIXES
from cemcore.readers.tables.sheets import PARQUET_SIGNATURE, WORKBOOK_SIGNATURE


@dataclass(frozen=True)
class Format:
    """The module is named, not imported, so that its library loads only when such a file is read.

    A format whose parser is `native` code is read in a child process.
    """

    module: str
    suffixes: tuple[str, ...]
    signature: bytes | None = None
    native: bool = False


FORMATS = (
    Format("...prints", PRINT_SUFFIXES, PRINT_SIGNATURE),  # it calls the child itself, with limits of its own
    Format(".parquet", (".parquet", ".pq"), PARQUET_SIGNATURE, native=True),
    Format(".sheet", (".xlsx", ".xlsm", ".xls", ".ods"), WORKBOOK_SIGNATURE),
    Format(".dlis", (".dlis", ".dls"), rb"(?s)\A.{0,200}V1\.\d\dRECORD", native=True),
    Format(".las", (".las",), rb"(?is)~\x00?V.{0,900}V\x00?E\x00?R\x00?S"),
    Format(".lis", (".lis", ".lti", ".tap"), native=True),
    Format(".sheet", (".csv", ".tsv", ".txt", ".asc", ".dat", ".prn", ".tab")),
)
LOG_SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)


def read_raw(path: Path, options: LogOptions) -> list[RawLog]:
    """Read a file as it is. The first bytes decide the format, and the suffix only if they do not."""
    start = head(path)
    if not start.strip(b"\0"):
        raise InputError("It starts with nothing but zero bytes, so it is damaged. Copy it again.")
    by_content = [each for each in FORMATS if each.signature and re.search(each.signature, start)]
    by_name = [each for each in FORMATS if path.suffix.lower() in each.suffixes]
    if not by_content + by_name:
        raise InputError(
            "This kind of file cannot be read. Logs can be DLIS, LIS, LAS, CSV, XLSX or Parquet, "
            "and prints TIFF, PNG, JPEG or PDF."
        )
    if options.encoding:
        check_encoding(options.encoding)
    found = (by_content + by_name)[0]
    module = resolve_name(found.module, __name__)
    if found.native:
        return parse_in_child(f"{module}:read", path, replace(options, roles=dict(options.roles), units={}))
    return import_module(module).read(path, options)
