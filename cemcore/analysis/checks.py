"""Quick checks of each curve, to show which logs need attention. They change nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cemcore.analysis.curves import marked_spans
from cemcore.domain.arrays import Mask
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.kinds import kind_of, usual_limits
from cemcore.domain.roles import measurement
from cemcore.domain.units import DepthUnit, format_length
from cemcore.readers.names import listing
from cemcore.signals.depth import step_m

Outcome = Literal["failed", "doubtful", "not_made", "passed"]
OUTCOME_TITLES: dict[Outcome, str] = {
    "failed": "Fails",
    "doubtful": "Worth a look",
    "not_made": "Not checked",
    "passed": "Passes",
}
"""From the gravest down."""
CHECKS = ("Gaps", "Flat or stuck", "Clipping", "Out of range")
_LACKS = {"Flat or stuck": "too few values", "Clipping": "too few values", "Out of range": "no usual limits"}
_LEAST_SHARE = 0.01  # of the log. Nearly every real curve has a fault that is shorter
_LEAST_OF_CEMENT_M = 3.0  # a fault in a cement curve matters from this length, a tenth of the usual barrier
_SKIPPED_US = 25.0  # half a cycle of the casing arrival
_GAP_STEPS = 3
STUCK_ROWS, _CLIPPED_ROWS = 20, 5
_CLIPPED_TIMES = 3  # as common as the usual value
_STUCK_BY_CHANCE = 1e-3  # the chance that a sound curve has a run long enough to be called stuck
_REPEAT_SHARES = (1e-9, 0.9)  # the limits of the share of rows that repeat by chance, which keep that length finite
_STEPPED_VALUES = 20  # a curve with no more values than this, such as bit size or lithology, is meant to stay level
_TRANSIT_TIME = re.compile(r"tt(\d|$)", re.IGNORECASE)  # of any receiver
_POSITION = re.compile(r"depth|tvd|^[xyz]_?loc", re.IGNORECASE)  # where the tool was, and no measurement

Faults = dict[str, list[Interval]]
"""The stretches of one curve that fail each check that can be made on it."""


@dataclass(frozen=True)
class Problem:
    """One check that one curve fails: over how much depth in all, and the longest stretch."""

    curve: str
    check: str
    length_m: float
    longest: Interval


@dataclass(frozen=True)
class Check:
    """One check of a case. `finding` says what was found, or why the check was not made, and `brief` says it in short.

    `places` are the depths to look at, if it failed or is doubtful. A check of curves has a problem for each.
    """

    name: str
    outcome: Outcome
    brief: str
    finding: str
    places: tuple[Interval, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def title(self) -> str:
        return OUTCOME_TITLES[self.outcome]

    @property
    def rank(self) -> int:
        """The place of its outcome in `OUTCOME_TITLES`, so that the gravest check sorts first."""
        return list(OUTCOME_TITLES).index(self.outcome)

    @property
    def needs_attention(self) -> bool:
        return self.outcome in ("failed", "doubtful")


def check_curves(channels: Sequence[Channel], extent: Interval, unit: DepthUnit) -> list[Check]:
    """Make each of `CHECKS` on all the curves that it applies to. With no such curve, it is not made.

    On a cement log, only a fault in the cement tool's own curves fails. One in another curve is worth a look, as is
    one in a curve that was traced from a print, since that may be the tracing's and not the tool's.
    """
    found = {each.name: _examine(each) for each in channels if not _POSITION.search(each.name)}
    of_cement = {each.name for each in channels if measurement(each.role).tool}
    failing = (of_cement or set(found)) - {each.name for each in channels if each.traced}
    return [_of_curves(name, found, of_cement, failing, extent, unit) for name in CHECKS]


def _of_curves(
    name: str, found: Mapping[str, Faults], of_cement: set[str], failing: set[str], extent: Interval, unit: DepthUnit
) -> Check:
    if not found:
        return Check(name, "not_made", "no curves", "The case has no measured curves.")
    made = {curve: results[name] for curve, results in found.items() if name in results}
    others = [curve for curve in found if curve not in made]
    unmade = f" Not checked, with {_LACKS[name]}: {listing(others)}." if others else ""
    if not made:
        return Check(name, "not_made", _LACKS[name], unmade.strip())
    problems = [_problem(curve, name, where) for curve, where in made.items() if where]
    problems.sort(key=lambda each: (each.curve not in of_cement, -each.length_m))
    lengths = listing([f"{each.curve} over {format_length(each.length_m, unit)}" for each in problems])
    if grave := [each for each in problems if _matters(each, each.curve in of_cement, extent)]:
        outcome: Outcome = "failed" if any(each.curve in failing for each in grave) else "doubtful"
        briefs = [f"{each.curve} {_share(each.length_m / extent.length_m)}" for each in grave]
        places = tuple(each.longest for each in grave)
        return Check(name, outcome, listing(briefs, 2), f"Found in {lengths}.{unmade}", places, tuple(grave))
    finding = f"Too short to matter: {lengths}." if problems else f"Not found in {listing(list(made))}."
    return Check(name, "passed", f"{len(made)} of {len(found)} curves" if others else "", finding + unmade)


def _matters(problem: Problem, is_of_cement: bool, extent: Interval) -> bool:
    is_long = is_of_cement and problem.longest.length_m >= _LEAST_OF_CEMENT_M
    return is_long or problem.length_m >= _LEAST_SHARE * extent.length_m


def check_channel(channel: Channel) -> list[Problem]:
    """List the checks that a curve fails."""
    found = {} if _POSITION.search(channel.name) else _examine(channel)
    return [_problem(channel.name, check, where) for check, where in found.items() if where]


def _problem(curve: str, check: str, where: Sequence[Interval]) -> Problem:
    return Problem(curve, check, sum(each.length_m for each in where), max(where, key=lambda each: each.length_m))


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "<1%"


def _skipped(channel: Channel) -> Mask:
    """Find the cycle skips of a transit time. They pile up at the end of the gate, and are normal in good cement."""
    if channel.role != "transit_time" and not _TRANSIT_TIME.match(channel.name):
        return np.zeros(len(channel.values), bool)
    return channel.values > np.nanpercentile(channel.values, 25) + _SKIPPED_US


def _examine(channel: Channel) -> Faults:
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
    # A trace holds one value for as long as it stays in one column of pixels, and ends at the edge of its track.
    measured = not channel.traced and channel.role not in ("flags", "collars") and levels > _STEPPED_VALUES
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
    found = (gaps, *(marked_spans(channel.depth_m, mask & ~_skipped(channel)) for mask in masks))
    applies = (True, measured or stuck.any(), measured, np.isfinite([low, high]).any())
    return {check: where for check, where, made in zip(CHECKS, found, applies, strict=True) if made}
