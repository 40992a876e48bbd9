"""Collars show as brief disturbances, one joint of casing apart."""

import numpy as np
import scipy

from cemcore.domain.arrays import Floats
from cemcore.signals.depth import (
    BED_M,
    LONGEST_JOINT_M,
    SHORTEST_JOINT_M,
    SPAN_M,
    distance_m,
    loud_level,
    quantile,
    rows_in,
    running_mean,
    running_median,
    step_m,
)
from cemcore.signals.timing import CYCLE_US, EARLY_US

# Set on our simulator, and checked on the collars of three field logs.
_FAINT = 4.0  # a disturbance counts from so many times the scatter around it, and is then worth 1 as evidence
_CLEAR_WORTH = 3.0  # its worth grows with its height up to this
_ODD_GAP_COST = 1.4  # so that only a clear disturbance can stand out of step
_MISSED_COLLAR_COST = 0.3
_MOST_MARKS_BACK = 30  # among which the collar before a mark is sought
_SHORTEST_GAP_M = 0.8 * SHORTEST_JOINT_M  # between two collars of a chain
_LEAST_DIP = 0.15  # of the logarithm of the amplitude
_LEAST_SHARE = 0.25  # of a locator's highest kicks, or of the usual roughness of a map
_FEWEST_PAIRS = 5  # of dips and kicks, to say that a locator is off depth
_FEWEST_JOINTS_SHARE = 1 / 6  # of the gaps between clear marks
_SLACK_M = (0.4, 2.5)  # the least and the most by which a joint may differ from the usual one


def sonic_collars(depth_m: Floats, amplitude: Floats, locator: Floats, transit_us: Floats) -> Floats:
    """Find the dips in amplitude. The collar locator, or else a brief delay, adds those that cement hides."""
    rows, around = rows_in(depth_m, SPAN_M / 2), rows_in(depth_m, 2 * BED_M)
    level = running_mean(np.log(np.maximum(amplitude, loud_level(amplitude) / 100)), rows)
    dips, dip_worth = _disturbances(depth_m, running_median(level, around) - level, _LEAST_DIP)
    if np.isfinite(locator).any():
        kicks = running_mean(np.abs(locator - quantile(locator)), rows)
        located, kick_worth = _disturbances(depth_m, kicks, _LEAST_SHARE * loud_level(kicks))
    else:
        delay = transit_us - running_median(transit_us, around)
        brief = running_mean(np.where(np.abs(delay) < CYCLE_US / 4, delay, 0), rows)  # more is a skipped cycle
        located, kick_worth = _disturbances(depth_m, brief, EARLY_US / 2)

    seen = _in_step(depth_m, dips, dip_worth)
    offsets = distance_m(seen, located)
    pairs = offsets[offsets < LONGEST_JOINT_M / 2]
    # A locator that was run with another tool may be off depth.
    if not len(located) or (len(pairs) >= _FEWEST_PAIRS and quantile(pairs, 0.25) > SPAN_M / 2):
        return seen
    alone, confirmed = distance_m(located, dips) > SPAN_M * 2 / 3, distance_m(dips, located) <= SPAN_M * 2 / 3
    depths = np.append(dips, located[alone])
    worth = np.append(dip_worth + np.where(confirmed, _CLEAR_WORTH, 0), kick_worth[alone] + 1)
    order = depths.argsort()
    return _in_step(depth_m, depths[order], worth[order])


def map_collars(depth_m: Floats, roughness: Floats, usual: Floats) -> Floats:
    """The depths of the rings of noise, from how far each row of a map strays from its neighbours, and usually does."""
    excess = running_mean(roughness - usual, rows_in(depth_m, SPAN_M / 3))
    return _in_step(depth_m, *_disturbances(depth_m, excess, _LEAST_SHARE * quantile(usual)))


def _disturbances(depth_m: Floats, excess: Floats, least: float) -> tuple[Floats, Floats]:
    """The centre of each peak that stands out of the scatter around it, and what it is worth as evidence."""
    scatter = np.fmax(running_median(np.abs(excess), rows_in(depth_m, LONGEST_JOINT_M)), least / (2 * _FAINT)) + 1e-12
    height = np.where(excess > least, excess / scatter, 0)
    rows = np.flatnonzero(
        (height > _FAINT) & (height == scipy.ndimage.maximum_filter1d(height, rows_in(depth_m, 2 * BED_M)))
    )
    rows = rows[np.diff(depth_m[rows], prepend=-np.inf) > BED_M]
    reach = max(1, round(1 / step_m(depth_m)))
    around = (rows[:, None] + np.arange(-reach, reach + 1)).clip(0, len(depth_m) - 1)
    near = np.abs(depth_m[around] - depth_m[rows, None]) < BED_M
    weights = (height[around] - height[rows, None] / 2).clip(0) * near  # the upper half of each peak
    centres_m = (depth_m[around] * weights).sum(axis=1) / weights.sum(axis=1)
    return centres_m, np.minimum(height[rows] / _FAINT, _CLEAR_WORTH)


def _in_step(depth_m: Floats, marks_m: Floats, worth: Floats) -> Floats:
    """The chain of marks that is worth most, where gaps that are not whole joints count against it."""
    clear = marks_m[worth >= min(_CLEAR_WORTH - 0.5, quantile(worth))]
    gaps = np.diff(clear)
    joints = gaps[(gaps >= SHORTEST_JOINT_M) & (gaps <= LONGEST_JOINT_M)]
    if len(joints) < max(1, _FEWEST_JOINTS_SHARE * len(gaps)):
        return marks_m[(worth >= _CLEAR_WORTH - 0.5) & (depth_m[-1] - depth_m[0] < 2 * LONGEST_JOINT_M)]
    joint = np.median(joints)
    slack = np.clip(_FAINT * np.median(np.abs(joints - joint)), *_SLACK_M)

    earlier = (np.arange(len(marks_m))[:, None] - np.arange(_MOST_MARKS_BACK, 0, -1)).clip(0)
    gaps = marks_m[:, None] - marks_m[earlier]
    whole = np.round(gaps / joint).clip(1, _ODD_GAP_COST // _MISSED_COLLAR_COST)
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
