"""Quick checks of each curve, to show which logs need attention. They change nothing."""

import re
from dataclasses import dataclass

import numpy as np

from cemcore.analysis.curves import spans
from cemcore.domain.arrays import Mask
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.kinds import kind_of, usual_limits
from cemcore.signals.depth import step_m

CHECKS = ("Gaps", "Flat or stuck", "Clipping", "Out of range")
_GAP_STEPS = 3
_STUCK_ROWS, _CLIPPED_ROWS = 20, 5
_STEPPED_VALUES = 20  # a curve with no more values than this, such as bit size or lithology, is meant to stay level
_POSITION = re.compile(r"depth|tvd|^[xyz]_?loc", re.IGNORECASE)  # where the tool was, and no measurement


@dataclass(frozen=True)
class Problem:
    """One check that one curve fails: over how much depth in all, and the longest stretch."""

    curve: str
    check: str
    length_m: float
    longest: Interval


def check_channel(channel: Channel) -> list[Problem]:
    """Nulls above the first reading and below the last are where the tool did not run, and are no gap."""
    if _POSITION.search(channel.name):
        return []
    known = np.isfinite(channel.values)
    if known.sum() < 2:
        return [Problem(channel.name, "Gaps", each.length_m, each) for each in _stretches(channel, ~known)[:1]]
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
        clipped |= at_end & (at_end.sum() >= max(_CLIPPED_ROWS, 3 * len(values) / levels))
    stuck = known & bool(flat and kind_of(channel))
    if measured:
        repeats = np.diff(channel.values) == 0
        # Rounding makes a quiet curve repeat itself by chance, and the more so the more often it does.
        by_chance = np.log(1e-3 / len(values)) / np.log(np.clip(repeats.mean(), 1e-9, 0.9))
        starts, stops = runs(repeats)
        long = stops - starts + 1 >= max(_STUCK_ROWS, by_chance)
        for start, stop in zip(starts[long], stops[long], strict=True):
            stuck[start : stop + 1] = True
    masks = (stuck & ~clipped, clipped, (channel.values < low) | (channel.values > high))
    found = (gaps, *(_stretches(channel, mask) for mask in masks))
    return [
        Problem(channel.name, check, sum(each.length_m for each in where), max(where, key=lambda each: each.length_m))
        for check, where in zip(CHECKS, found, strict=True)
        if where
    ]


def _stretches(channel: Channel, mask: Mask) -> list[Interval]:
    return spans(channel.depth_m, map(slice, *runs(mask)))
