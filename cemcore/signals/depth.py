"""Operations along depth. Lengths are in metres, so that the step of a log changes nothing."""

import math

import numpy as np
import scipy  # it loads `ndimage` on first use, which a command that reads stored features never reaches

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.intervals import runs

# The lengths that every window is made of.
SPAN_M = 1.0  # a sonic tool averages over 3 ft, and a collar disturbs about as much
BED_M = 2.0  # the thinnest bed that such a tool reads in full
SHORTEST_JOINT_M = 8.0  # joints of casing are 9 to 15 m long
LONGEST_JOINT_M = 15.5
SUSTAINED_M = 15.0  # what cement sustains is its median over this length, which no collar or thin bed moves
STEADY_M = 100.0  # within this the fluid, the tension and the tool's offset change little. A rule of thumb

WIDEST_STEP_M = 2.001  # between rows further apart than 2 m, a break in the cement could go unseen
_LONE_REACH_M = 0.1  # how far a row speaks into such a gap: less than a tool averages over
_REACH_STEPS = 0.75  # how far a row speaks otherwise, which allows for uneven steps
_LOUD = 0.98  # the quantile that stands for the loud readings of a curve
_SAMPLED_STEPS = 200
_LEAST_KNOWN_SHARE = 0.01  # of a metre, for it to have a mean


def step_m(depth_m: Floats) -> float:
    """The usual step, from a sample of the rows."""
    every = 1 + len(depth_m) // _SAMPLED_STEPS
    return quantile(depth_m[1::every] - depth_m[:-1:every]) if len(depth_m) > 1 else 1.0


def middle_m(depth_m: Floats) -> float:
    """The depth of the middle row, or 0 if there are no rows."""
    return float(depth_m[len(depth_m) // 2]) if len(depth_m) else 0.0


def rows_in(depth_m: Floats, length_m: float) -> int:
    """The odd number of rows that comes nearest to this length."""
    return 2 * int(length_m / step_m(depth_m) / 2 + 1e-3) + 1


def running_median(values: Floats, rows: int) -> Floats:
    """The median of a centred window, skipping NaN. It is NaN where the window holds nothing else."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return np.full(len(values), np.nan)
    medians = scipy.ndimage.median_filter(values[known].astype(float), min(rows, (len(known) - 1) | 1), mode="mirror")
    if len(known) == len(values):
        return medians
    missing, spread = np.flatnonzero(~np.isfinite(values)), np.empty(len(values))
    closest = nearest(known.astype(float), missing.astype(float))
    spread[known] = medians
    spread[missing] = np.where(np.abs(known[closest] - missing) <= rows // 2, medians[closest], np.nan)
    return spread


def running_mean(values: Floats | Mask, rows: int) -> Floats:
    """The mean of a centred window, skipping NaN."""
    known = np.isfinite(values)
    total, share = scipy.ndimage.uniform_filter1d(
        np.array([np.where(known, values, 0), known], float), rows, mode="constant"
    )
    return total / np.where(share > 0.5 / rows, share, np.nan)


def quantile(values: Floats, share: float = 0.5) -> float:
    """A quantile of the finite values, by default their median. It is NaN if there are none."""
    ordered = np.sort(values[np.isfinite(values)])
    if not len(ordered):
        return np.nan
    place = share * (len(ordered) - 1)
    below, above = float(ordered[math.floor(place)]), float(ordered[math.ceil(place)])
    return below + place % 1 * (above - below)


def loud_level(values: Floats) -> float:
    """What the loud readings of a curve come to, spikes aside."""
    return quantile(values, _LOUD)


def nearest(depth_m: Floats, to_m: Floats) -> Ints:
    """The row of `depth_m` nearest to each of `to_m`; the upper one on a tie."""
    return np.searchsorted((depth_m[1:] + depth_m[:-1]) / 2 + 1e-6, to_m)


def distance_m(depth_m: Floats, marks_m: Floats) -> Floats:
    """The distance from each depth to the nearest mark."""
    return np.abs(depth_m - marks_m[nearest(marks_m, depth_m)]) if len(marks_m) else np.full(len(depth_m), np.inf)


def resample(depth_m: Floats, values: Floats | Mask, to_m: Floats) -> Floats:
    """The nearest value at each of `to_m`; NaN in gaps and past the ends."""
    rows = nearest(depth_m, to_m)
    step = step_m(depth_m)
    reach_m = _REACH_STEPS * step if step <= WIDEST_STEP_M else _LONE_REACH_M
    return np.where(np.abs(depth_m[rows] - to_m) <= reach_m, values[rows], np.nan).astype(float)


def bridge(depth_m: Floats, values: Floats, across: Mask) -> Floats:
    """Replace the marked rows by a line between their neighbours. What is NaN stays NaN."""
    known = np.isfinite(values) & ~across
    if not known.any():
        return values
    return np.where(across & np.isfinite(values), np.interp(depth_m, depth_m[known], values[known]), values)


def stretches(depth_m: Floats, mask: Mask, shortest_m: float = 0, gap_m: float = 0) -> list[slice]:
    """The runs of marked rows, joined over short gaps, without the short ones. None crosses unlogged depth."""
    rows = np.flatnonzero(mask)
    if not len(rows):
        return []
    step = min(step_m(depth_m), WIDEST_STEP_M)
    unlogged_m = max(gap_m, SPAN_M) + 2 * _REACH_STEPS * step
    apart = np.diff(depth_m[rows]) > np.where(np.diff(rows) == 1, unlogged_m, gap_m + step)
    firsts, lasts = rows[np.r_[True, apart]], rows[np.r_[apart, True]]
    long = depth_m[lasts] - depth_m[firsts] + step >= shortest_m
    return [slice(first, last + 1) for first, last in zip(firsts[long], lasts[long], strict=True)]


def sustained(depth_m: Floats, mask: Mask, shortest_m: float, gap_m: float = 0) -> Mask:
    """Mark the rows that lie in `stretches` of the mask."""
    kept = np.zeros(len(mask), dtype=bool)
    for rows in stretches(depth_m, mask, shortest_m, gap_m):
        kept[rows] = True
    return kept


def leading(mask: Mask) -> int:
    """How many rows are marked before the first that is not."""
    starts, stops = runs(mask)
    return int(stops[0]) if len(starts) and starts[0] == 0 else 0


class Metres:
    """Averages the rows of a log over whole metres.

    A row stands for the depths within half a step of it, but not for those between rows over `WIDEST_STEP_M` apart.
    """

    def __init__(self, depth_m: Floats, tops_m: Ints) -> None:
        step, gaps = step_m(depth_m), np.diff(depth_m)
        reach = np.where(
            gaps > WIDEST_STEP_M, min(_REACH_STEPS * step, _LONE_REACH_M), np.minimum(gaps / 2, _REACH_STEPS * step)
        )
        end = step / 2 if step <= WIDEST_STEP_M else _LONE_REACH_M
        tops, self._lengths = depth_m - np.r_[end, reach], np.r_[end, reach] + np.r_[reach, end]
        self._depth, self._edges = depth_m, np.append(tops_m, tops_m[-1] + 1)
        self._rows = (np.searchsorted(tops, self._edges, "right") - 1).clip(0)  # the row in which each edge lies
        self._beyond = (tops[self._rows] + self._lengths[self._rows] - self._edges).clip(0, self._lengths[self._rows])

    def share(self, values: Floats | Mask) -> Floats:
        """The integral over each metre, in which NaN and unlogged depth count as zero."""
        known = np.where(np.isfinite(values), values, 0.0)
        return np.diff((known * self._lengths).cumsum()[self._rows] - known[self._rows] * self._beyond).round(7)

    def mean(self, values: Floats) -> Floats:
        """The mean of what is not NaN in each metre."""
        known = self.share(np.isfinite(values))
        return self.share(values) / np.where(known > _LEAST_KNOWN_SHARE, known, np.nan)

    def mean_of_rows(self, values: Floats) -> Floats:
        """The plain mean of the rows that lie in each metre, as a spreadsheet would give it; `mean` if none does."""
        known = np.isfinite(values)
        counts, totals = (
            np.histogram(self._depth[known], self._edges, weights=each)[0] for each in (None, values[known])
        )
        return np.where(counts > 0, totals / counts.clip(1), self.mean(values))
