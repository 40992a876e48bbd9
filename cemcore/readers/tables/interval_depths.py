"""From the depths that people write to intervals `[top_m, bottom_m)`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit, format_range
from cemcore.readers import limits, names

WIDEST_SAMPLING = 2.0  # in the file's unit: grades are sampled every half foot to every two metres
EVEN_SHARE = 0.35  # rounding a half-foot step to one decimal of a metre makes it vary by a third or so
GAP_STEPS = 1.5  # a longer step than this many has skipped a sample
_INSIDE_SHARE = 0.9  # of the intervals' length: a unit fits if it puts this much within the log
INCLUSIVE = Finding(
    "Bottoms",
    "Each ends one short of the next top, so they are inclusive",
    "Moved down by one, to close the false gaps",
)


@dataclass(frozen=True)
class IntervalRow(Interval):
    """`cells` has the text of each field that the table has a column for."""

    line: int
    case: str
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Entry:
    """A row in the file's own numbers. `scale` takes them to metres, and is None if the file has no unit.

    An entry that `is_open` holds to the bottom of the log, if that is deeper than its own bottom.
    """

    line: int
    case: CaseSummary
    top: float
    bottom: float
    scale: float | None
    cells: dict[str, str]
    is_open: bool = False


def from_depths(series: list[list[Entry]], findings: list[Finding]) -> list[Entry]:
    """Turn rows of one depth each into intervals. Each depth holds down to the next.

    Samples at an even step hold for only one step before a gap and at the end. In a list of tops there are no gaps, and
    the last top holds to the bottom of the log.
    """
    entries = []
    for rows in series:
        tops = np.unique([row.top for row in rows])
        step = _sample_step(tops, rows)
        if step:
            bottoms = np.append(
                np.where(np.diff(tops) <= GAP_STEPS * step, tops[1:], tops[:-1] + step), tops[-1] + step
            )
            finding = Finding("Depths", "One row for each depth", "Each holds down to the next; gaps stay")
        else:
            bottoms = np.append(tops[1:], tops[-1] + 1)
            action = "Each holds down to the next, and the last to the bottom of the log"
            finding = Finding("Depths", "Only tops are given", action)
        bottom_of = dict(zip(tops.tolist(), bottoms.tolist(), strict=True))
        entries += [replace(row, bottom=bottom_of[row.top], is_open=not step and row.top == tops[-1]) for row in rows]
        if finding not in findings:
            findings.append(finding)
    return entries


def _sample_step(tops: Floats, rows: list[Entry]) -> float | None:
    """Return the step of rows that sample the log evenly, or None if they are the tops of intervals.

    It takes two of three signs: the step is even, the step is small, and most rows repeat the row above, which a list
    of tops does not.
    """
    steps = np.diff(tops)
    if not len(steps):
        return 1.0
    step = float(np.quantile(steps, 0.5, method="lower"))
    is_even = np.mean(np.isclose(steps, step, rtol=EVEN_SHARE)) > 0.5
    repeats = np.mean([{**a.cells, "depth": ""} == {**b.cells, "depth": ""} for a, b in pairwise(rows)]) >= 0.5
    is_close = step <= WIDEST_SAMPLING
    return step if sum(map(bool, (is_even, repeats, is_close))) >= 2 else None


def closing_gaps(series: list[list[Entry]], findings: list[Finding]) -> list[Entry]:
    """Read bottoms as inclusive where most intervals end one whole unit above the next, as in 150-177, 178-187."""
    votes = [_inclusive_vote(entries) for entries in series]
    closed = []
    for entries, vote in zip(series, votes, strict=True):
        inclusive = sum(votes) > 0 and vote >= 0
        tops = np.array([*(entry.top for entry in entries), np.inf])
        for entry in entries:
            if inclusive and entry.bottom.is_integer() and entry.top <= entry.bottom:
                next_top = tops[np.searchsorted(tops, entry.bottom, "right" if entry.top == entry.bottom else "left")]
                entry = replace(entry, bottom=min(entry.bottom + 1, float(next_top)))
            closed.append(entry)
    if sum(votes) > 0:
        findings.append(INCLUSIVE)
    return closed


def _inclusive_vote(entries: list[Entry]) -> int:
    """Count the bottoms that end one whole unit above the next top, less those that meet it."""
    if entries[0].cells.get("bounds") == "exact":
        return 0
    one_short = sum(below.top - above.bottom == 1 and above.bottom.is_integer() for above, below in pairwise(entries))
    return one_short - sum(below.top == above.bottom for above, below in pairwise(entries))


def in_metres(entries: list[Entry], findings: list[Finding], anywhere: bool) -> list[IntervalRow]:
    """Convert the entries' depths to metres, and check them against their case's log."""
    by_case: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_case[entry.case.name].append(entry)
    rows, outside = [], []
    for of_case in by_case.values():
        case = of_case[0].case
        _check_unstated_unit(case, [entry for entry in of_case if entry.scale is None], findings)
        for entry in of_case:
            scale = entry.scale or METRES_PER[case.depth_unit]
            top_m, bottom_m = round(entry.top * scale, 6), round(entry.bottom * scale, 6)
            if entry.is_open:
                bottom_m = max(bottom_m, round(case.bottom_m, 6))
            if top_m == bottom_m:
                raise InputError(f"Row {entry.line}: the top and the bottom are the same. Give it a thickness.")
            if top_m < limits.SHALLOWEST_M or bottom_m > max(limits.DEEPEST_M, case.bottom_m + 1):
                raise InputError(
                    f"Row {entry.line}: {entry.top:g} to {entry.bottom:g} is outside any well. Correct it."
                )
            rows.append(IntervalRow(top_m, bottom_m, entry.line, case.name, entry.cells))
            if bottom_m <= case.top_m or top_m > case.bottom_m:
                outside.append(entry.line)
    if len(outside) == len(rows) and not anywhere:
        logged = format_range(case.top_m, case.bottom_m, case.depth_unit)
        raise InputError(
            f"None of its intervals lies in the log: {case.name} covers {logged}. Check the case and unit."
        )
    if outside:
        findings.append(Finding(names.on_rows(outside), "Outside the logged depths", "Kept"))
    return sorted(rows, key=lambda row: row.line)


def _check_unstated_unit(case: CaseSummary, entries: list[Entry], findings: list[Finding]) -> None:
    if not entries:
        return
    edges = np.array([(entry.top, entry.bottom) for entry in entries])

    def fits(unit: DepthUnit) -> bool:
        edges_m = edges * METRES_PER[unit]
        return np.diff(edges_m.clip(case.top_m - 1, case.bottom_m + 1)).sum() >= _INSIDE_SHARE * np.diff(edges_m).sum()

    shown = case.depth_unit
    other: DepthUnit = "ft" if shown == "m" else "m"
    if not fits(shown) and fits(other):
        raise InputError(
            f"Its depths have no unit. They fit {case.name} ({format_range(case.top_m, case.bottom_m, shown)}) only if "
            f"they are in {other}. Put the unit in the headers, as in Top ({other})."
        )
    findings.append(Finding(case.name, "The depths have no unit", f"Read in {shown}, as the case is shown"))
