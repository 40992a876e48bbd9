"""Collars show as brief disturbances, one joint of casing apart."""

import numpy as np
import scipy

from cemcore.domain.arrays import Floats
from cemcore.signals.depth import distance_m, quantile, rows_in, running_mean, running_median, step_m

SHORTEST_JOINT_M, LONGEST_JOINT_M = 8.0, 15.5  # a little beyond the usual 9 to 15 m

# Set on our simulator, and checked on the collars of three field logs.
_FAINT, _CLEAR = 4.0, 12.0  # heights of a disturbance, in units of the scatter around it
_FAINT_WORTH, _CLEAR_WORTH, _NEARLY_CLEAR_WORTH = 1.0, 3.0, 2.5  # as evidence of a collar
_ODD_GAP_COST = 1.4  # so that only a clear disturbance can stand out of step
_MISSED_COLLAR_COST, _MOST_JOINTS, _MOST_MARKS_BACK = 0.3, 4, 30  # between two marks of a chain
_LOUDEST = 0.995  # the quantile that stands for a curve's highest readings
_FAINTEST_SHARE = 0.01  # of those: under it, noise makes dips of its own
_COLLAR_M, _RING_M, _AROUND_M, _SCATTER_M = 0.5, 0.35, 4.0, 12.0  # the lengths of running means and medians
_LEAST_DIP, _LEAST_KICK_SHARE = 0.15, 0.2  # of the logarithm of the amplitude; of the locator's highest
_DELAY_US = (2.0, 13.0)  # a collar delays the arrival by this much; more is a skipped cycle
_LEAST_UNREST_MRAYL, _LEAST_UNREST_SHARE = 0.05, 0.25
_SAME_COLLAR_M, _APART_M, _PEAK_REACH_M = 0.6, 1.5, 1.3
_PEAK_CAP = 0.4  # a peak's centre is that of its part above this share of its height
_OFF_DEPTH_M, _FEWEST_PAIRS, _CLOSE_PAIRS = 0.5, 5, 0.3  # a locator is off depth if even this quantile of its pairs is
_FEWEST_JOINTS_SHARE = 1 / 6  # of the gaps between clear marks
_SLACK_M, _SLACK_DEVIATIONS = (0.4, 2.5), 4  # how much a joint may differ from the usual one
_SHORTEST_GAP_M = 0.8 * SHORTEST_JOINT_M


def sonic_collars(depth_m: Floats, amplitude: Floats, locator: Floats, transit_us: Floats) -> Floats:
    """Find the dips in amplitude. The collar locator, or else a brief delay, adds those that cement hides."""
    rows, around = rows_in(depth_m, _COLLAR_M), rows_in(depth_m, _AROUND_M)
    level = running_mean(np.log(np.maximum(amplitude, _FAINTEST_SHARE * quantile(amplitude, _LOUDEST))), rows)
    dips, dip_worth = _disturbances(depth_m, running_median(level, around) - level, _LEAST_DIP)
    if np.isfinite(locator).any():
        kicks = running_mean(np.abs(locator - quantile(locator)), rows)
        located, kick_worth = _disturbances(depth_m, kicks, _LEAST_KICK_SHARE * quantile(kicks, _LOUDEST))
    else:
        delay = transit_us - running_median(transit_us, around)
        brief = running_mean(np.where(np.abs(delay) < _DELAY_US[1], delay, 0), rows)
        located, kick_worth = _disturbances(depth_m, brief, _DELAY_US[0])

    seen = _in_step(depth_m, dips, dip_worth)
    offsets = distance_m(seen, located)
    pairs = offsets[offsets < LONGEST_JOINT_M / 2]
    # A locator that was run with another tool may be off depth.
    if not len(located) or (len(pairs) >= _FEWEST_PAIRS and quantile(pairs, _CLOSE_PAIRS) > _OFF_DEPTH_M):
        return seen
    alone, confirmed = distance_m(located, dips) > _SAME_COLLAR_M, distance_m(dips, located) <= _SAME_COLLAR_M
    depths = np.append(dips, located[alone])
    worth = np.append(dip_worth + np.where(confirmed, _CLEAR_WORTH, 0), kick_worth[alone] + _FAINT_WORTH)
    order = depths.argsort()
    return _in_step(depth_m, depths[order], worth[order])


def map_collars(depth_m: Floats, unrest: Floats, usual: Floats) -> Floats:
    """The depths of the rings of noise, from how far each row of a map strays from its neighbours, and usually does."""
    excess = running_mean(unrest - usual, rows_in(depth_m, _RING_M))
    return _in_step(
        depth_m, *_disturbances(depth_m, excess, max(_LEAST_UNREST_MRAYL, _LEAST_UNREST_SHARE * quantile(usual)))
    )


def _disturbances(depth_m: Floats, excess: Floats, least: float) -> tuple[Floats, Floats]:
    """The centre of each peak that stands out of the scatter around it, and what it is worth as evidence."""
    scatter = np.fmax(running_median(np.abs(excess), rows_in(depth_m, _SCATTER_M)), least / (2 * _FAINT)) + 1e-12
    height = np.where(excess > least, excess / scatter, 0)
    rows = np.flatnonzero(
        (height > _FAINT) & (height == scipy.ndimage.maximum_filter1d(height, rows_in(depth_m, 2 * _APART_M)))
    )
    rows = rows[np.diff(depth_m[rows], prepend=-np.inf) > _APART_M]
    reach = max(1, round(1 / step_m(depth_m)))
    around = (rows[:, None] + np.arange(-reach, reach + 1)).clip(0, len(depth_m) - 1)
    near = np.abs(depth_m[around] - depth_m[rows, None]) < _PEAK_REACH_M
    weights = (height[around] - _PEAK_CAP * height[rows, None]).clip(0) * near
    centres_m = (depth_m[around] * weights).sum(axis=1) / weights.sum(axis=1)
    return centres_m, np.interp(height[rows], [_FAINT, _CLEAR], [_FAINT_WORTH, _CLEAR_WORTH])


def _in_step(depth_m: Floats, marks_m: Floats, worth: Floats) -> Floats:
    """The chain of marks that is worth most, where gaps that are not whole joints count against it."""
    clear = marks_m[worth >= min(_NEARLY_CLEAR_WORTH, quantile(worth))]
    gaps = np.diff(clear)
    joints = gaps[(gaps >= SHORTEST_JOINT_M) & (gaps <= LONGEST_JOINT_M)]
    if len(joints) < max(1, _FEWEST_JOINTS_SHARE * len(gaps)):
        return marks_m[(worth >= _NEARLY_CLEAR_WORTH) & (depth_m[-1] - depth_m[0] < 2 * LONGEST_JOINT_M)]
    joint = np.median(joints)
    slack = np.clip(_SLACK_DEVIATIONS * np.median(np.abs(joints - joint)), *_SLACK_M)

    earlier = (np.arange(len(marks_m))[:, None] - np.arange(_MOST_MARKS_BACK, 0, -1)).clip(0)
    gaps = marks_m[:, None] - marks_m[earlier]
    whole = np.round(gaps / joint).clip(1, _MOST_JOINTS)
    cost = np.minimum(((gaps - whole * joint) / slack) ** 2 / whole + _MISSED_COLLAR_COST * (whole - 1), _ODD_GAP_COST)
    gain = np.where(gaps > _SHORTEST_GAP_M, worth[:, None] - cost, -np.inf)
    best, before = worth - _ODD_GAP_COST, np.full(len(marks_m), -1)
    for mark in range(1, len(marks_m)):
        totals = best[earlier[mark]] + gain[mark]
        if totals[pick := totals.argmax()] > best[mark]:
            best[mark], before[mark] = totals[pick], earlier[mark, pick]
    chain = [int(best.argmax())]
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return marks_m[chain[::-1]]
