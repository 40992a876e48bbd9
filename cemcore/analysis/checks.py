"""Quick checks of each curve, to show which logs need attention. They change nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cemcore.analysis.curves import marked_spans
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.kinds import kind_of, usual_limits
from cemcore.domain.units import DepthUnit, format_length
from cemcore.readers.names import listing
from cemcore.signals.depth import step_m

Outcome = Literal["passed", "failed", "not_made"]
OUTCOME_TITLES: dict[Outcome, str] = {"passed": "Passes", "failed": "Fails", "not_made": "Not checked"}
CHECKS = ("Gaps", "Flat or stuck", "Clipping", "Out of range")
_LACKS = {"Flat or stuck": "too few values", "Clipping": "too few values", "Out of range": "no usual limits"}
_GAP_STEPS = 3
STUCK_ROWS, _CLIPPED_ROWS = 20, 5
_CLIPPED_TIMES = 3  # as common as the usual value
_STUCK_BY_CHANCE = 1e-3  # the chance that a sound curve has a run long enough to be called stuck
_REPEAT_SHARES = (1e-9, 0.9)  # the limits of the share of rows that repeat by chance, which keep that length finite
_STEPPED_VALUES = 20  # a curve with no more values than this, such as bit size or lithology, is meant to stay level
_POSITION = re.compile(r"depth|tvd|^[xyz]_?loc", re.IGNORECASE)  # where the tool was, and no measurement


@dataclass(frozen=True)
class Check:
    """One check of a case. `finding` says what was found, or why the check was not made, and `brief` says it in short.

    `places` are the depths to look at, if it failed.
    """

    name: str
    outcome: Outcome
    brief: str
    finding: str
    places: tuple[Interval, ...] = ()

    @property
    def title(self) -> str:
        return OUTCOME_TITLES[self.outcome]


@dataclass(frozen=True)
class Problem:
    """One check that one curve fails: over how much depth in all, and the longest stretch."""

    curve: str
    check: str
    length_m: float
    longest: Interval


def check_curves(channels: Sequence[Channel], extent: Interval, unit: DepthUnit) -> list[Check]:
    """Make each of `CHECKS` on all the curves that it applies to. With no such curve, it is not made."""
    found = {each.name: _examine(each) for each in channels if not _POSITION.search(each.name)}
    checks = []
    for name in CHECKS:
        made = {curve: results[name] for curve, results in found.items() if name in results}
        problems = [_problem(curve, name, where) for curve, where in made.items() if where]
        problems.sort(key=lambda each: -each.length_m)
        others = [curve for curve in found if curve not in made]
        unmade = f" Not checked, with {_LACKS[name]}: {listing(others)}." if others else ""
        if problems:
            shares = [f"{each.curve} {_share(each.length_m / extent.length_m)}" for each in problems]
            lengths = listing([f"{each.curve} over {format_length(each.length_m, unit)}" for each in problems])
            places = tuple(each.longest for each in problems)
            checks.append(Check(name, "failed", listing(shares, 2), f"Found in {lengths}.{unmade}", places))
        elif made:
            brief = f"{len(made)} of {len(found)} curves" if others else ""
            checks.append(Check(name, "passed", brief, f"Not found in {listing(list(made))}.{unmade}"))
        elif found:
            checks.append(Check(name, "not_made", _LACKS[name], unmade.strip()))
        else:
            checks.append(Check(name, "not_made", "no curves", "The case has no measured curves."))
    return checks


def check_channel(channel: Channel) -> list[Problem]:
    """List the checks that a curve fails."""
    found = {} if _POSITION.search(channel.name) else _examine(channel)
    return [_problem(channel.name, check, where) for check, where in found.items() if where]


def _problem(curve: str, check: str, where: Sequence[Interval]) -> Problem:
    return Problem(curve, check, sum(each.length_m for each in where), max(where, key=lambda each: each.length_m))


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "<1%"


def _examine(channel: Channel) -> dict[str, list[Interval]]:
    """Find the stretches that fail each check, leaving out the checks that cannot be made on this curve.

    Nulls above the first reading and below the last are where the tool did not run, and are no gap.
    """
    known = np.isfinite(channel.values)
    if known.sum() < 2:
        return {"Gaps": marked_spans(channel.depth_m, ~known)[:1]}
    depth_m, values, step = channel.depth_m[known], channel.values[known], step_m(channel.depth_m)
    jumps = np.flatnonzero(np.diff(depth_m) > (_GAP_STEPS + 0.5) * step)
    gaps = [Interval(float(depth_m[row] + step / 2), float(depth_m[row + 1] - step / 2)) for row in jumps]

    low, high = usual_limits(channel)
    levels, flat = len(np.unique(values)), values.min() == values.max()
    measured = not flat and channel.role not in ("flags", "collars") and levels > _STEPPED_VALUES
    clipped = np.zeros(len(known), bool)
    for end in (values.min(), values.max()) if measured else ():
        at_end = channel.values == end
        # A coarsely rounded curve repeats every value, so an end counts only if it is far commoner than the usual one.
        clipped |= at_end & (at_end.sum() >= max(_CLIPPED_ROWS, _CLIPPED_TIMES * len(values) / levels))
    stuck = known & bool(flat and kind_of(channel))
    if measured:
        repeats = np.diff(channel.values) == 0
        # Rounding makes a quiet curve repeat itself by chance, and the more so the more often it does.
        by_chance = np.log(_STUCK_BY_CHANCE / len(values)) / np.log(np.clip(repeats.mean(), *_REPEAT_SHARES))
        starts, stops = runs(repeats)
        long = stops - starts + 1 >= max(STUCK_ROWS, by_chance)
        for start, stop in zip(starts[long], stops[long], strict=True):
            stuck[start : stop + 1] = True
    masks = (stuck & ~clipped, clipped, (channel.values < low) | (channel.values > high))
    found = (gaps, *(marked_spans(channel.depth_m, mask) for mask in masks))
    applies = (True, measured or stuck.any(), measured, np.isfinite([low, high]).any())
    return {check: where for check, where, made in zip(CHECKS, found, applies, strict=True) if made}
