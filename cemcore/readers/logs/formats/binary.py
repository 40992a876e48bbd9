"""What DLIS and LIS share: dlisio's settings and its errors. Both are read in a child process."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dlisio import common

from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers.files import BLOCK_BYTES, WESTERN, head, western_text_finding

DLISIO_ERRORS = (RuntimeError, EOFError, OSError, ValueError, LookupError, TypeError, AttributeError)


@contextmanager
def using_dlisio(format_name: str, encoding: str | None) -> Iterator[None]:
    """Set the code page of text that is not UTF-8, and turn dlisio's errors into one plain message."""
    common.set_encodings([encoding or WESTERN, "latin_1"])
    try:
        yield
    except DLISIO_ERRORS as error:
        raise InputError(
            f"It is cut short, damaged or not a {format_name} file ({problem(error)}). Copy or export it again."
        ) from error


def code_page_findings(path: Path, well: str, encoding: str | None) -> list[Finding]:
    """Say that the code page was assumed, if the well's name needed one."""
    is_unicode = well.isascii() or well.encode() in head(path, BLOCK_BYTES)
    return [] if encoding or is_unicode else [western_text_finding()]


def problem(error: Exception) -> str:
    """Pick the one line of dlisio's report that says what is wrong."""
    stated = re.search(r"Problem:\s*(.+)", str(error))
    return " ".join((stated[1] if stated else str(error)).split())[:160]


def text(value: object) -> str:
    """Take the padding off a name or a unit, which may be absent."""
    return "" if value is None else str(value).strip(" \0")
