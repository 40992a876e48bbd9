"""Prints: logs that exist only as TIFF, PNG, JPEG or PDF pictures. `read_log` reads one like any other file.

The steps, in order: `sheet` decodes, `bodies` finds and straightens the ruled stretches, `header` and `legends` read
the tracks, `labels` and `depths` register them, `curves` and `maps` give the values, and `reading` makes logs of them.
They all run in the child process, so this module imports none of them.
"""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from cemcore.domain.errors import InputError
from cemcore.domain.prints import Anchor, Heading, Layout, PrintTrack, Survey
from cemcore.readers import limits
from cemcore.readers.child import parse_in_child
from cemcore.readers.files import AnyPath, head, naming_errors
from cemcore.readers.logs.options import DEFAULTS, LogOptions
from cemcore.readers.logs.raw import Parameter, RawLog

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
    """Read each pass of a print, or raise `PrintUnclear` if anything about the main one is in doubt."""
    found, logs = _traced(path, options)
    if doubts := found.sections[found.main].doubts:
        error = PrintUnclear(doubts)
        error.survey = found
        raise error
    return [_confirmed(log, options.heading) if options.heading else log for log in logs]


def _confirmed(log: RawLog, heading: Heading) -> RawLog:
    parameters = [Parameter(key, value) for key, value in heading.identity.items()]
    findings = [each for each in log.findings if each.where != "Heading"]
    return replace(log, well=heading.well, parameters=parameters, findings=findings)


def survey_print(path: AnyPath, options: LogOptions = DEFAULTS) -> Survey:
    """Say what is on a print, and what about it is in doubt."""
    with naming_errors(path) as path:
        return _traced(path, options)[0]


def _traced(path: Path, options: LogOptions) -> tuple[Survey, list[RawLog]]:
    stamp = path.stat().st_mtime_ns
    given = tuple(options.depth_at), tuple(options.tracks), tuple(options.layouts)
    return _last_traced(path.resolve(), stamp, *given, options.depth_unit)


@lru_cache(maxsize=1)
def _last_traced(
    path: Path,
    stamp: int,
    depth_at: tuple[Anchor, ...],
    tracks: tuple[PrintTrack, ...],
    layouts: tuple[Layout, ...],
    depth_unit: str | None,
) -> tuple[Survey, list[RawLog]]:
    """Keep the last answer, so that surveying a print, listing its passes and reading one take one reading."""
    return _in_child("read", path, LogOptions(depth_at=depth_at, tracks=tracks, layouts=layouts, depth_unit=depth_unit))


def whole_print(path: AnyPath, quarters: int) -> tuple[tuple[bytes, ...], int]:
    """Give a turned print as PNG strips from the top down, and how many of its pixels one of theirs is wide."""
    with naming_errors(path) as path:
        return _in_child("whole", path, quarters)


def _in_child(function: str, path: Path, *arguments: object) -> Any:
    return parse_in_child(f"{__name__}.reading:{function}", path, *arguments, least=limits.PRINT_READER)
