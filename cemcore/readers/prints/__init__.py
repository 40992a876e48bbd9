"""Prints: logs that exist only as TIFF, PNG, JPEG or PDF pictures. `read_log` reads one like any other file.

The steps, in order: `sheet` decodes, `bodies` finds and straightens the ruled stretches, `header` and `legends` read
the tracks, `labels` and `depths` register them, `curves` and `maps` give the values, and `reading` makes logs of them.
They all run in the child process, so this module imports none of them.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from cemcore.domain.errors import InputError
from cemcore.domain.prints import Survey
from cemcore.readers import limits
from cemcore.readers.child import parse_in_child
from cemcore.readers.files import AnyPath, head, naming_errors
from cemcore.readers.logs.options import DEFAULTS, LogOptions
from cemcore.readers.logs.raw import RawLog

PRINT_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".pdf")
PRINT_SIGNATURE = rb"\A(II[*+]\x00|MM\x00[*+]|\x89PNG|\xff\xd8\xff|%PDF-)"


class PrintUnclear(InputError):
    """Something on a print is in doubt. `survey` has what was found, and the same import with options can succeed."""

    survey: Survey


def is_print(path: AnyPath) -> bool:
    """Tell whether a file starts as a picture does."""
    try:
        return Path(path).is_file() and bool(re.match(PRINT_SIGNATURE, head(Path(path))))
    except OSError:
        return False  # reading it will say why it cannot be opened


def read(path: Path, options: LogOptions) -> list[RawLog]:
    return _in_child("read", path, replace(options, roles={}, units={}))


def survey_print(path: AnyPath, options: LogOptions = DEFAULTS) -> Survey:
    """Say what is on a print, and what about it is in doubt."""
    with naming_errors(path) as path:
        return _in_child("survey", path, replace(options, roles={}, units={}))


def whole_print(path: AnyPath) -> tuple[tuple[bytes, ...], int]:
    """Give a print as PNG strips from the top down, and how many of its pixels one of theirs is wide."""
    with naming_errors(path) as path:
        return _in_child("whole", path)


def _in_child(function: str, path: Path, *arguments: object) -> Any:
    return parse_in_child(f"{__name__}.reading:{function}", path, *arguments, least=limits.PRINT_READER)
