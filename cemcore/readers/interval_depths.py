"""From the depths that people write to intervals `[top_m, bottom_m)`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit, format_range
from cemcore.readers import limits, names


@dataclass(frozen=True)
class IntervalRow(Interval):
    """`cells` has the text of each field that the table has a column for."""

    line: int
    case: str
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Entry:
    """A row in the file's own numbers. `scale` takes them to metres, and is None if the file has no unit."""

    line: int
    case: CaseSummary
    top: float
    bottom: float
    scale: float | None
    cells: dict[str, str]


def from_samples(series: list[list[Entry]], findings: list[Finding]) -> list[Entry]:
    """Each depth holds down to the next one, or for one step before a gap and at the end."""
    entries = []
    for samples in series:
        tops = np.unique([sample.top for sample in samples])
        steps = np.diff(tops)
        step = float(np.quantile(steps, 0.5, method="lower")) if len(steps) else 1.0
        bottoms = np.append(np.where(steps <= 1.5 * step, tops[1:], tops[:-1] + step), tops[-1] + step)
        bottom_of = dict(zip(tops.tolist(), bottoms.tolist(), strict=True))
        entries += [replace(sample, bottom=bottom_of[sample.top]) for sample in samples]
    findings.append(Finding("Depths", "One row for each depth", "Each holds down to the next; gaps stay"))
    return entries


def from_intervals(series: list[list[Entry]], findings: list[Finding]) -> list[Entry]:
    """Where most intervals end one whole unit above the next, as in 150-177, 178-187, bottoms are inclusive."""
    if upside_down := [entry.line for entries in series for entry in entries if entry.top > entry.bottom]:
        raise InputError(f"{names.on_rows(upside_down)}: the top is deeper than the bottom. Correct or swap them.")
    votes = [
        sum((b.top - a.bottom == 1 and a.bottom.is_integer()) - (b.top == a.bottom) for a, b in pairwise(entries))
        * (entries[0].cells.get("bounds") != "exact")
        for entries in series
    ]
    result = []
    for entries, vote in zip(series, votes, strict=True):
        inclusive = sum(votes) > 0 and vote >= 0
        tops = np.array([*(entry.top for entry in entries), np.inf])
        for entry in entries:
            if inclusive and entry.bottom.is_integer():
                next_top = tops[np.searchsorted(tops, entry.bottom, "right" if entry.top == entry.bottom else "left")]
                entry = replace(entry, bottom=min(entry.bottom + 1, float(next_top)))
            result.append(entry)
    if sum(votes) > 0:
        what = "Each ends one short of the next top, so they are inclusive"
        findings.append(Finding("Bottoms", what, "Moved down by one, to close the false gaps"))
    return result


def in_metres(entries: list[Entry], findings: list[Finding], anywhere: bool) -> list[IntervalRow]:
    by_case: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_case[entry.case.name].append(entry)
    rows, outside = [], []
    for of_case in by_case.values():
        case = of_case[0].case
        _check_unstated_unit(case, [entry for entry in of_case if entry.scale is None], findings)
        for entry in of_case:
            top_m, bottom_m = (
                round(d * (entry.scale or METRES_PER[case.depth_unit]), 6) for d in (entry.top, entry.bottom)
            )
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
        return np.diff(edges_m.clip(case.top_m - 1, case.bottom_m + 1)).sum() >= 0.9 * np.diff(edges_m).sum()

    shown = case.depth_unit
    other: DepthUnit = "ft" if shown == "m" else "m"
    if not fits(shown) and fits(other):
        raise InputError(
            f"Its depths have no unit. They fit {case.name} ({format_range(case.top_m, case.bottom_m, shown)}) only if "
            f"they are in {other}. Put the unit in the headers, as in Top ({other})."
        )
    findings.append(Finding(case.name, "The depths have no unit", f"Read in {shown}, as the case is shown"))
