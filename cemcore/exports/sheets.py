"""Which depths of the log a report draws, at what scale, and on how many sheets."""

import math
from collections.abc import Callable, Iterator, Sequence
from textwrap import shorten

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.reports import Scope
from cemcore.domain.units import METRES_PER, DepthUnit, format_range
from cemcore.exports.document import Block
from cemcore.exports.log_sheet import BODY_MM, DOT_MM, legend, log_sheet
from cemcore.figures.tracks import Track

DEPTH_SCALES: dict[DepthUnit, tuple[int, ...]] = {
    "m": (200, 500, 1000, 2000, 5000, 10_000),
    "ft": (240, 600, 1200, 2400, 6000, 12_000),
}
"""The usual scales of a printed log. The first is only used when it is asked for."""
MOST_SHEETS = 200
MOST_SHORT_SHEETS = 4  # our choice, so that a short report has under ten pages
_ROUND_DEPTH = 10  # in metres or in feet
_AROUND_THE_TOP_M = 15.0  # enough free pipe and enough cement to see the change

Tracks = Callable[[Interval, float], Sequence[Track]]
"""The tracks within a window, at so many metres a dot."""


def log_sheets(diagnosis: Diagnosis, tracks: Tracks, scope: Scope) -> Iterator[Block]:
    """Draw the report's depths on one page, unless one sheet holds them all, and then the sheets to scale."""
    covered, unit = scope.window(diagnosis.case), diagnosis.case.depth_unit
    depth_scale, windows = plan(diagnosis, scope)
    is_all = sum(each.overlap_m(covered) for each in windows) > covered.length_m - 1e-3

    def sheet(window: Interval, heading: str, text: str) -> Block:
        drawn, m_per_mm = window.intersection(scope.asked()), window.length_m / BODY_MM
        shown = tracks(drawn, DOT_MM * m_per_mm)
        svg = log_sheet(shown, drawn, unit, diagnosis.marks_m, drawn.length_m / m_per_mm)
        return Block(heading, text, svgs=[svg, legend(shown, drawn)], new_page=True)

    if len(windows) > 1 or not is_all:
        heading = format_range(covered.top_m, covered.bottom_m, unit) if scope.is_ranged else ""
        rest = "" if is_all else " The depths that decide follow to scale, and the full report has all of them."
        yield sheet(covered, f"The log, {heading}" if heading else "The whole log", f"Fitted to the page.{rest}")
    for number, window in enumerate(windows, 1):
        zones = [f"{mark} {each.zone.name}" for mark, each in diagnosis.marked.items() if each.zone.overlap_m(window)]
        listed = shorten(f"Zones: {'; '.join(zones)}", 70, placeholder=" …") if zones else ""
        text = f"Sheet {number} of {len(windows)}, at 1:{depth_scale} when printed at full size. {listed}"
        yield sheet(window, heading=("The log to scale" if number == 1 else ""), text=text)


def plan(diagnosis: Diagnosis, scope: Scope) -> tuple[int, list[Interval]]:
    """Return the scale and the depths of each sheet.

    A full report draws all its depths, and so does a short one if they take only a few sheets or were chosen. Any other
    draws the depths that decide. Unless a scale was chosen, it is the first at which the sheets are few enough.
    """
    covered, unit = scope.window(diagnosis.case), diagnosis.case.depth_unit
    scales = [scope.depth_scale] if scope.depth_scale else DEPTH_SCALES[unit][1:]
    is_whole = scope.full or scope.is_ranged or covered.length_m <= MOST_SHORT_SHEETS * _sheet_m(DEPTH_SCALES[unit][1])
    wanted = [covered] if is_whole else _deciding(diagnosis, covered)
    for depth_scale in scales:
        windows = _windows(wanted, _sheet_m(depth_scale), unit)
        if len(windows) <= (MOST_SHEETS if scope.full else MOST_SHORT_SHEETS):
            break
    if len(windows) > MOST_SHEETS:
        raise InputError(
            f"At 1:{depth_scale} the log does not fit on {MOST_SHEETS} pages. "
            "Choose a larger number, or a shorter depth range."
        )
    return depth_scale, windows if is_whole else _centred(windows, wanted, covered, unit)


def _sheet_m(depth_scale: int) -> float:
    return BODY_MM * depth_scale / 1000


def _deciding(diagnosis: Diagnosis, covered: Interval) -> list[Interval]:
    """Return the depths around each top of cement and the zones or, with none, the cement that comes nearest to one."""
    wanted = [Interval(top_m - _AROUND_THE_TOP_M, top_m + _AROUND_THE_TOP_M) for top_m in diagnosis.marks_m.values()]
    whole = diagnosis.verdicts[0]
    if transition := diagnosis.top_of_cement.transition:
        wanted.append(transition)
    if diagnosis.is_zoned:
        wanted += [each.zone for each in diagnosis.verdicts]
    elif whole.verdict == "cannot_tell" and whole.look_at.length_m < whole.zone.length_m:
        wanted.append(whole.look_at)
    elif longest := diagnosis.sure(whole).longest or whole.good.longest:
        wanted.append(longest)
    return [each.intersection(covered) for each in wanted if each.overlap_m(covered)]


def _windows(wanted: Sequence[Interval], sheet_m: float, unit: DepthUnit) -> list[Interval]:
    """Cover the wanted depths with sheets that do not overlap, giving up soon after `MOST_SHEETS`.

    A sheet that does not go on from the one before starts at a round depth.
    """
    round_m = _ROUND_DEPTH * METRES_PER[unit]
    windows: list[Interval] = []
    reached_m = -math.inf
    for each in sorted(wanted, key=lambda each: each.top_m):
        top_m = max(reached_m, math.floor(each.top_m / round_m + 1e-9) * round_m)
        while top_m < each.bottom_m - 1e-6 and len(windows) <= MOST_SHEETS:
            windows.append(Interval(top_m, top_m + sheet_m))
            reached_m = top_m = top_m + sheet_m
    return windows


def _centred(
    windows: Sequence[Interval], wanted: Sequence[Interval], covered: Interval, unit: DepthUnit
) -> list[Interval]:
    """Move each sheet up by about half of the room that it has to spare, so that what is wanted is not at its edge."""
    round_m = _ROUND_DEPTH * METRES_PER[unit]
    centred: list[Interval] = []
    for window in windows:
        spare_m = window.bottom_m - max(each.bottom_m for each in wanted if each.top_m < window.bottom_m)
        room_m = window.top_m - (centred[-1].bottom_m if centred else covered.top_m)
        up_m = max(min(spare_m / 2, room_m), 0) // round_m * round_m
        centred.append(Interval(window.top_m - up_m, window.bottom_m - up_m))
    return centred
