"""Collars show as brief disturbances, one joint of casing apart."""

import numpy as np
import scipy

from cemcore.domain.arrays import Floats
from cemcore.signals.depth import distance_m, quantile, rows_in, running_mean, running_median, step_m

SHORTEST_JOINT_M, LONGEST_JOINT_M = 8.0, 15.5
_FAINT, _CLEAR = 4.0, 12.0  # heights of a disturbance, in units of the scatter around it
_ODD_GAP_COST = 1.4  # a clear disturbance is worth 3 and a faint one 1, so only a clear one can stand out of step


def sonic_collars(depth_m: Floats, amplitude: Floats, locator: Floats) -> Floats:
    """The depths of the dips in amplitude. The collar locator adds those that cement hides."""
    level = running_mean(np.log(amplitude), rows_in(depth_m, 0.5))
    dips, dip_worth = _disturbances(depth_m, running_median(level, rows_in(depth_m, 4)) - level, 0.15)
    kicks = running_mean(np.abs(locator - quantile(locator)), rows_in(depth_m, 0.5))
    located, kick_worth = _disturbances(depth_m, kicks, 0.2 * quantile(kicks, 0.995))

    seen = _in_step(depth_m, dips, dip_worth)
    offsets = distance_m(seen, located)
    # A locator that was run with another tool may be off depth.
    if not len(located) or ((offsets < 6).sum() >= 5 and quantile(offsets[offsets < 6], 0.3) > 0.5):
        return seen
    alone = distance_m(located, dips) > 0.6
    depths = np.append(dips, located[alone])
    worth = np.append(dip_worth + 3 * (distance_m(dips, located) <= 0.6), kick_worth[alone] + 1)
    order = depths.argsort()
    return _in_step(depth_m, depths[order], worth[order])


def map_collars(depth_m: Floats, unrest: Floats, usual: Floats) -> Floats:
    """The depths of the rings of noise, from how far each row of a map strays from its neighbours, and usually does."""
    excess = running_mean(unrest - usual, rows_in(depth_m, 0.35))
    return _in_step(depth_m, *_disturbances(depth_m, excess, max(0.05, 0.25 * quantile(usual))))


def _disturbances(depth_m: Floats, excess: Floats, least: float) -> tuple[Floats, Floats]:
    """The centre of each peak that stands out of the scatter around it, and what it is worth as evidence."""
    scatter = np.fmax(running_median(np.abs(excess), rows_in(depth_m, 12)), least / 8) + 1e-12
    height = np.where(excess > least, excess / scatter, 0)
    rows = np.flatnonzero((height > _FAINT) & (height == scipy.ndimage.maximum_filter1d(height, rows_in(depth_m, 3))))
    rows = rows[np.diff(depth_m[rows], prepend=-np.inf) > 1.5]
    reach = max(1, round(1 / step_m(depth_m)))
    around = (rows[:, None] + np.arange(-reach, reach + 1)).clip(0, len(depth_m) - 1)
    weights = (height[around] - 0.4 * height[rows, None]).clip(0) * (
        np.abs(depth_m[around] - depth_m[rows, None]) < 1.3
    )
    return (depth_m[around] * weights).sum(axis=1) / weights.sum(axis=1), np.interp(
        height[rows], [_FAINT, _CLEAR], [1, 3]
    )


def _in_step(depth_m: Floats, marks_m: Floats, worth: Floats) -> Floats:
    """The chain of marks that is worth most, where gaps that are not whole joints count against it."""
    clear = marks_m[worth >= min(2.5, quantile(worth))]
    gaps = np.diff(clear)
    joints = gaps[(gaps >= SHORTEST_JOINT_M) & (gaps <= LONGEST_JOINT_M)]
    if len(joints) < max(1, len(gaps) / 6):
        return marks_m[(worth >= 2.5) & (depth_m[-1] - depth_m[0] < 2 * LONGEST_JOINT_M)]
    joint = np.median(joints)
    slack = np.clip(4 * np.median(np.abs(joints - joint)), 0.4, 2.5)

    earlier = (np.arange(len(marks_m))[:, None] - np.arange(30, 0, -1)).clip(0)
    gaps = marks_m[:, None] - marks_m[earlier]
    whole = np.round(gaps / joint).clip(1, 4)
    cost = np.minimum(((gaps - whole * joint) / slack) ** 2 / whole + 0.3 * (whole - 1), _ODD_GAP_COST)
    gain = np.where(gaps > 0.8 * SHORTEST_JOINT_M, worth[:, None] - cost, -np.inf)
    best, before = worth - _ODD_GAP_COST, np.full(len(marks_m), -1)
    for mark in range(1, len(marks_m)):
        totals = best[earlier[mark]] + gain[mark]
        if totals[pick := totals.argmax()] > best[mark]:
            best[mark], before[mark] = totals[pick], earlier[mark, pick]
    chain = [int(best.argmax())]
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return marks_m[chain[::-1]]
