"""Collars show as brief disturbances, one joint of casing apart."""

import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats
from cemcore.signals.depth import distance_m, quantile, rows_in, running_mean, running_median, step_m

SHORTEST_JOINT_M, LONGEST_JOINT_M = 8.0, 15.5


def sonic_collars(depth_m: Floats, amplitude: Floats, locator: Floats) -> Floats:
    """The depths of the dips in amplitude. The collar locator adds those that cement hides."""
    level = running_mean(np.log(amplitude), rows_in(depth_m, 0.5))
    dips = _regular(depth_m, _standing_out(depth_m, running_median(level, rows_in(depth_m, 4)) - level, 0.15))
    kicks = running_mean(np.abs(locator - quantile(locator)), rows_in(depth_m, 0.5))
    located = _regular(depth_m, _standing_out(depth_m, kicks, 0.2 * quantile(kicks, 0.995)))
    # A locator that was run with another tool may be off depth.
    near = distance_m(located, dips)
    if (near < 4).sum() >= 5 and quantile(near[near < 4]) > 0.5:
        return dips
    return np.sort(np.append(dips, located[near > 4]))


def map_collars(depth_m: Floats, unrest: Floats) -> Floats:
    """The depths of the rings of noise, from how far each row of a map strays from its neighbours."""
    usual = running_median(unrest, rows_in(depth_m, 4))
    excess = running_mean(unrest - usual, rows_in(depth_m, 0.35))
    return _regular(depth_m, _standing_out(depth_m, excess, max(0.05, 0.25 * quantile(usual))))


def _standing_out(depth_m: Floats, excess: Floats, least: float) -> Floats:
    """The excess where it is well above the scatter around it, else zero."""
    scatter = running_median(np.abs(excess), rows_in(depth_m, 12))
    return np.where((excess > least) & (excess > 4.5 * scatter), excess, 0)


def _regular(depth_m: Floats, strength: Floats) -> Floats:
    """The centres of the peaks that have another one a joint or two away."""
    highest = ndimage.maximum_filter1d(strength, rows_in(depth_m, SHORTEST_JOINT_M))
    rows = np.flatnonzero((strength > 0) & (strength == highest))
    rows = rows[np.diff(depth_m[rows], prepend=-np.inf) > SHORTEST_JOINT_M / 2]
    reach = max(1, round(0.7 / step_m(depth_m)))
    around = (rows[:, None] + np.arange(-reach, reach + 1)).clip(0, len(depth_m) - 1)
    weights = strength[around] * (np.abs(depth_m[around] - depth_m[rows, None]) < 1)
    peaks = (depth_m[around] * weights).sum(axis=1) / weights.sum(axis=1)
    if depth_m[-1] - depth_m[0] < 2 * LONGEST_JOINT_M:
        return peaks
    gaps = np.diff(peaks)
    joint = quantile(gaps[(gaps >= SHORTEST_JOINT_M) & (gaps <= LONGEST_JOINT_M)])
    if np.isnan(joint):
        return peaks[:0]
    next_door = [distance_m(peaks + joints * joint, peaks) < 0.25 * joint for joints in (-1, 1)]
    next_but_one = [distance_m(peaks + joints * joint, peaks) < 0.1 * joint for joints in (-2, 2)]
    return peaks[np.any(next_door + next_but_one, axis=0)]
