"""Numbered columns, such as `VDL[0]..VDL[511]` or `AMPS1..AMPS16`, gathered into one array."""

import re
from collections import defaultdict

import numpy as np

from cemcore.domain.cases import Finding
from cemcore.readers import names
from cemcore.readers.logs.raw import RawChannel, Timing
from cemcore.readers.logs.roles import role_by_name

_NUMBERED = re.compile(r"(.*?)(\d+(?:[.,]\d+)?)(\D*)")
# A tool may have several curves of one kind, such as TT1 to TT4, so it takes this many to make an unknown array.
UNKNOWN_WIDTH = 8
KNOWN_WIDTH = 3
_ROUNDED_STEP = 0.1  # of a step: how far rounding may move the number in a column's name
_MOST_WIDTH_PER_COLUMN = 1.25  # a fifth of an array's columns may be missing; more, and the numbers mean something else


def gather_arrays(channels: list[RawChannel], findings: list[Finding]) -> list[RawChannel]:
    """Replace each family of numbered columns by one array, which takes the place of its first column."""
    families: dict[tuple[str, str, int], dict[float, RawChannel]] = defaultdict(dict)
    copies: dict[tuple[str, str, float], int] = defaultdict(int)
    for channel in channels:
        if channel.width == 1 and (match := _NUMBERED.fullmatch(channel.name)):
            before, number, after = match[1], float(match[2].replace(",", ".")), match[3]
            copies[before, after, number] += 1
            families[before, after, copies[before, after, number]][number] = channel
    arrays: dict[RawChannel, RawChannel] = {}
    taken = {channel.name for channel in channels}
    for (before, after, _), columns in families.items():
        if array := _array(before, after, dict(sorted(columns.items())), taken, findings):
            arrays |= dict.fromkeys(columns.values(), array)
    return list(dict.fromkeys(arrays.get(channel, channel) for channel in channels))


def _are_enough(members: list[RawChannel], name: str, is_indexed: bool) -> bool:
    """Tell whether so many numbered columns are an array. The less their names say so, the more it takes."""
    if is_indexed or role_by_name(name, len(members)):
        return len(members) >= (2 if is_indexed else KNOWN_WIDTH)
    are_curves = len({member.unit for member in members}) > 1 or any(role_by_name(member.name, 1) for member in members)
    return not are_curves and len(members) >= UNKNOWN_WIDTH


def _array(
    before: str, after: str, columns: dict[float, RawChannel], taken: set[str], findings: list[Finding]
) -> RawChannel | None:
    numbers, members = np.array(list(columns)), list(columns.values())
    in_microseconds = names.key(after) in ("us", "μs") or names.key(members[0].unit) in ("us", "μs")
    name = before.rstrip("[(_-.: ") + ("" if in_microseconds else after.strip("])"))
    if not _are_enough(members, name, is_indexed=before.endswith(("[", "("))):
        return None
    step = float(np.median(np.diff(numbers)[: len(numbers) - 1 - len(numbers) % 2]))
    places = (numbers - numbers[0]) / step
    width = round(places[-1]) + 1
    if (
        not np.allclose(places, places.round(), atol=_ROUNDED_STEP, rtol=0)
        or width > _MOST_WIDTH_PER_COLUMN * len(members) + 1
    ):
        return None
    span = f"{members[0].name}..{members[-1].name}"
    if not name:
        # Bare numbers are times if they go on past a full circle; short of that they may be azimuths.
        name = "WAVEFORM" if numbers[-1] > 360 or in_microseconds else "ARRAY"
    name = span if name in taken and not role_by_name(name, len(members)) else name
    findings.append(Finding(span, f"{len(members)} numbered columns", f"Read as one array, {name}"))
    if width > len(members):
        findings.append(Finding(span, f"Columns missing from the sequence: {width - len(members)}", "Left as null"))
    parts = [np.full(members[0].rows, np.nan, np.float32)] * width
    for place, member in zip(places.round().astype(int), members, strict=True):
        parts[place] = member.parts[0]
    # Numbers that count in ones are positions, not times.
    timing = Timing(step, float(numbers[0])) if step != 1 or in_microseconds else members[0].timing
    return RawChannel(name, "" if in_microseconds else members[0].unit, tuple(parts), timing)
