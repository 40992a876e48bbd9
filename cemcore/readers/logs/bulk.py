"""Large arrays that play no role, such as raw echoes. They are left out unless the user asks for them."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers import limits, names
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import RawFrame
from cemcore.readers.logs.roles import role_by_name

_VALUE_BYTES = 4


def places_to_leave_out(channels: Sequence[tuple[str, int]], rows: int, options: LogOptions) -> set[int]:
    """Choose among a frame's channels, each given as its name and width.

    The narrowest arrays stay for as long as they fit in the limit together. Those of one width stay or go as one.
    """
    spare = {
        place: width
        for place, (name, width) in enumerate(channels)
        if width > 1 and not role_by_name(name, width) and not _is_asked_for(name, options)
    }
    most_values = limits.ARRAYS_WITHOUT_ROLE_BYTES / _VALUE_BYTES
    too_wide = {
        width for width in set(spare.values()) if rows * sum(w for w in spare.values() if w <= width) > most_values
    }
    return {place for place, width in spare.items() if width in too_wide}


def without_bulk(frame: RawFrame, options: LogOptions, findings: list[Finding]) -> RawFrame:
    """Leave the large arrays out of a frame, and say how to get them."""
    bulky = places_to_leave_out([(each.name, each.width) for each in frame.channels], frame.rows, options)
    left_out = (*frame.left_out, *(frame.channels[place].name for place in sorted(bulky)))
    channels = [channel for place, channel in enumerate(frame.channels) if place not in bulky]
    if left_out and not channels:
        raise InputError(f"It has only large arrays with no role: {names.listing(left_out)}. Keep one (--keep).")
    if left_out:
        advice = "To get one, import the file again and keep it (--keep NAME, or --keep '*' for all)"
        findings.append(
            Finding(names.listing(left_out), f"Large arrays with no role: {len(left_out):,}", "Left out", advice)
        )
    return replace(frame, channels=channels, left_out=left_out)


def _is_asked_for(name: str, options: LogOptions) -> bool:
    wanted = [names.original(each.strip()).casefold() for each in (*options.keep, *options.roles.values()) if each]
    return any(name.casefold() == each or fnmatchcase(name.casefold(), each) for each in wanted)
