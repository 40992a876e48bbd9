"""The drawings of a report: which depths of the log it draws, at what scale, and on how many sheets."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from textwrap import shorten

import numpy as np

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.diagnosis.top_of_cement import whole_depth
from cemcore.domain.context import SHAPES, Item, WellContext
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.reports import Scope
from cemcore.domain.strings import Cased
from cemcore.domain.units import DepthUnit, format_range
from cemcore.exports.document import Block, Cell, Column
from cemcore.exports.dossier import Dossier
from cemcore.exports.log_sheet import BODY_MM, LINE_MM, legend, log_sheet
from cemcore.figures.diagnosis_tracks import state_track, zone_tracks
from cemcore.figures.schematic import schematic_tracks
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Track

DEPTH_SCALES: dict[DepthUnit, tuple[int, ...]] = {
    "m": (200, 500, 1000, 2000, 5000, 10_000),
    "ft": (200, 240, 600, 1200, 2400, 6000, 12_000),
}
"""The usual scales of a printed log."""
MOST_SHEETS = 200
USUAL_SHEETS = 30  # with no scale chosen, a report that would have more is drawn smaller
LONGEST_SHEET_MM = 4850.0  # a PDF's page ends at 5,080 mm, and needs room for its heading
_PRINT_WIDER = 1.5  # than on the screen, where it can be enlarged
_SHEETS_A_BARRIER = 3
_MOST_PLACES = 3  # that are drawn of a well with no zones
_DRAWN = ("formation", "casing", "slurry", "perforation", "planned_top")
_SCHEMATIC_MM = 105.0
_WHOLE_LOG_MM = 180.0  # which leaves its page room for the end of a table


def plan(diagnosis: Diagnosis, scope: Scope) -> tuple[int, list[Interval]]:
    """Return the scale and the depths of each sheet. Unless all depths are asked for, they are those that decide."""
    covered = scope.window(diagnosis.case)
    for depth_scale in [scope.depth_scale] if scope.depth_scale else DEPTH_SCALES[diagnosis.case.depth_unit]:
        sheet_m = BODY_MM * depth_scale / 1000
        stretches = [covered] if scope.full or scope.is_ranged else _deciding(diagnosis, covered, sheet_m)
        counts = [math.ceil(each.length_m / sheet_m - 1e-6) for each in stretches]
        if sum(counts) <= USUAL_SHEETS:
            break
    if sum(counts) > MOST_SHEETS:
        raise InputError(
            f"At 1:{depth_scale} the log does not fit on {MOST_SHEETS} pages. "
            "Choose a larger number, or a shorter depth range."
        )
    cuts_m = (np.linspace(x.top_m, x.bottom_m, count + 1).tolist() for x, count in zip(stretches, counts, strict=True))
    return depth_scale, [Interval(*pair) for each in cuts_m for pair in pairwise(each)]


def _deciding(diagnosis: Diagnosis, covered: Interval, sheet_m: float) -> list[Interval]:
    """Centre whole sheets on each top of cement and each barrier, and join those that overlap."""
    wanted = [Interval(top_m - 1, top_m + 1) for top_m in diagnosis.marks_m.values()]
    wanted += [span for each in diagnosis.verdicts for span in _barriers(diagnosis, each, _SHEETS_A_BARRIER * sheet_m)]
    padded = []
    for each in (each.intersection(covered) for each in wanted if each.overlap_m(covered)):
        length_m = min(sheet_m * min(math.ceil(each.length_m / sheet_m), _SHEETS_A_BARRIER), covered.length_m)
        top_m = min(max((each.top_m + each.bottom_m - length_m) / 2, covered.top_m), covered.bottom_m - length_m)
        padded.append(Interval(top_m, top_m + length_m))
    joined: list[Interval] = []
    for each in sorted(padded, key=lambda each: each.top_m):
        last = joined.pop() if joined and joined[-1].bottom_m >= each.top_m else each
        joined.append(Interval(last.top_m, max(last.bottom_m, each.bottom_m)))
    return joined


def _barriers(diagnosis: Diagnosis, verdict: ZoneVerdict, most_m: float) -> list[Interval]:
    """Return a zone if it is short. Else return its longest barriers, or the cement that comes nearest to one."""
    if verdict.zone.length_m <= most_m:
        return [verdict.zone]
    standing = diagnosis.opinion.standing(verdict)
    nearest = standing.look_at if standing.look_at.length_m < verdict.zone.length_m else standing.good.longest
    places = sorted(diagnosis.qualifying(verdict), key=lambda each: -each.length_m)[:_MOST_PLACES]
    return places or ([nearest] if nearest else [verdict.zone] * diagnosis.is_zoned)


def layout(diagnosis: Diagnosis, scope: Scope, is_continuous: bool) -> Iterator[tuple[str, str, Interval, float]]:
    """Yield the heading, the caption, the depths and the length in mm of each drawing of the log.

    A continuous sheet has the largest usual scale at which one page holds it.
    """
    covered, unit = scope.window(diagnosis.case), diagnosis.case.depth_unit
    if is_continuous:
        least = math.ceil(1000 * covered.length_m / LONGEST_SHEET_MM)
        if (depth_scale := scope.depth_scale or next((x for x in DEPTH_SCALES[unit] if x >= least), least)) < least:
            raise InputError(f"At 1:{depth_scale} the log is too long for one sheet. Choose {least} or more.")
        yield f"The log at 1:{depth_scale}", "", covered, 1000 * covered.length_m / depth_scale
        return
    depth_scale, windows = plan(diagnosis, scope)
    if len(windows) != 1 or windows[0].length_m < covered.length_m - 1e-3:
        depths = format_range(covered.top_m, covered.bottom_m, unit)
        yield "The whole log", f"{depths}, fitted to the page.", covered, _WHOLE_LOG_MM
    whole = diagnosis.verdicts[0]
    places = diagnosis.qualifying(whole)
    for number, window in enumerate(windows, 1):
        shown = [name for name, depth_m in diagnosis.marks_m.items() if window.top_m <= depth_m < window.bottom_m]
        shown += [f"{mark} {each.zone.name}" for mark, each in diagnosis.marked.items() if each.zone.overlap_m(window)]
        if not diagnosis.is_zoned and any(map(window.overlap_m, places or _barriers(diagnosis, whole, 0))):
            shown.append("Place for a plug" if places else "Nearest to a barrier")
        heading = shorten(f"The log at 1:{depth_scale}{': ' * bool(shown)}{'; '.join(shown)}", 80, placeholder=" …")
        caption = f"Sheet {number} of {len(windows)}. To scale when printed at full size."
        yield heading, caption, window, 1000 * window.length_m / depth_scale


def log_sheets(dossier: Dossier) -> Iterator[Block]:
    diagnosis, marks_m = dossier.diagnosis, dossier.diagnosis.marks_m
    for heading, caption, window, body_mm, excerpt in dossier.sheets:
        tracks = [replace(x, width=_PRINT_WIDER * x.width) if x.tiles else x for x in standard_tracks(excerpt)]
        tracks += (_within(each, window) for each in dossier.beside)
        svgs = [log_sheet(tracks, window, diagnosis.case.depth_unit, marks_m, body_mm), legend(tracks)]
        yield Block(heading, caption, svgs=svgs[::-1] if dossier.is_continuous else svgs)


def _within(track: Track, window: Interval) -> Track:
    return replace(track, bands=[x for x in track.bands if x.top_m < window.bottom_m and x.bottom_m > window.top_m])


def schematic(dossier: Dossier) -> Iterator[Block]:
    """Draw the well beside its cement and zones, and list what is known of it. With no slurry, the log's top serves."""
    diagnosis, case, unit = dossier.diagnosis, dossier.diagnosis.case, dossier.log.depth_unit
    items, top_m = [x for x in diagnosis.context.items if x.kind in _DRAWN], diagnosis.standing_top_m
    ends_m = [end for each in items for end in (each.top_m, each.bottom_m) if end is not None]
    window = Interval(min([case.top_m, *ends_m]), max([case.bottom_m, *ends_m]))
    logged = []
    if top_m is not None and top_m < case.bottom_m and not diagnosis.context.all("slurry"):
        logged = [Item("slurry", "Cement, by the log", top_m, case.bottom_m)]
    cased = diagnosis.cased or [Cased(window.top_m, window.bottom_m, None, ())]
    for well in schematic_tracks(WellContext.of([*items, *logged]), cased, window, unit):
        beside = (_within(each, window) for each in (state_track(diagnosis), *zone_tracks(diagnosis)))
        tracks, callouts = [replace(well, width=2), *beside], _callouts(diagnosis, items, window)
        svgs = [log_sheet(tracks, window, unit, diagnosis.marks_m, _SCHEMATIC_MM, callouts), legend(tracks)]
        columns = [Column("What", 3.6), Column("Name", 4.6), Column("Depths", 3.6), Column("Details", 6.2)]
        yield Block("The well", svgs=svgs, columns=columns, rows=[[*map(Cell, x.cells(unit).values())] for x in items])


def _callouts(diagnosis: Diagnosis, items: list[Item], window: Interval) -> list[tuple[float, str]]:
    """Name as many depths as there is room for: first the tops of cement and the zones, and last the formations."""
    named = [(depth_m, name) for name, depth_m in diagnosis.marks_m.items()]
    named += [(each.zone.top_m, f"{mark} {each.zone.name}") for mark, each in diagnosis.marked.items()]
    named += [(each.span.bottom_m, f"{each.od_in:g} in shoe") for each in items if each.kind == "casing"]
    named += [(x.span.top_m, x.name or SHAPES[x.kind].title) for x in reversed(items) if x.kind != "casing"]
    return [
        (depth_m, f"{whole_depth(depth_m, diagnosis.case.depth_unit)}: {name[:40]}")
        for depth_m, name in named[: int(_SCHEMATIC_MM / LINE_MM)]
        if window.top_m <= depth_m <= window.bottom_m
    ]
