"""When the casing arrival is due, so that an early one can be recognised."""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import (
    BED_M,
    LONGEST_JOINT_M,
    SPAN_M,
    STEADY_M,
    quantile,
    rows_in,
    running_mean,
    running_median,
    stretches,
    sustained,
)

EARLY_US = 4.0  # the usual limit for a centred tool
CYCLE_US = 50.0  # casing rings near 20 kHz
LONGEST_SKIP_US = 2.6 * CYCLE_US  # two cycles and a stretch. A later arrival is the rock's, or none
STEADY_US = 1.5  # the casing's time scatters by under 1 µs on the field logs, and the rock's by more
BELIEVABLE_US = (150, 600)  # from under 3 ft of steel alone, to over the widest casing with a skipped cycle
STRETCH_US = CYCLE_US / 4  # a weak peak crosses the detector's level up to this much later than a strong one
_NEAR_US = 2 * STEADY_US  # times this near are one time

# Set on our simulator, and checked on the two full-length field logs.
_FITS = 4  # the line is fitted so many times to the times near it
_VOUCHED_FACTOR = 2.5  # pipe that is on time vouches for the time of pipe up to so much louder
_LONE_SHARE = 0.01  # of the log: a shorter lone streak may be a tool on the bottom, which is loud and early too


def is_a_cycle(late_us: float | Floats) -> Mask:
    """Tell where a delay is that of one skipped cycle."""
    return np.less(np.abs(late_us - CYCLE_US), CYCLE_US / 3)


def casing_time_us(depth_m: Floats, time_us: Floats, strength: Floats) -> Floats:
    """The time that the log keeps returning to, with its slow drift; NaN if there are no times.

    A log with no free pipe may skip a cycle nearly everywhere. Its loud streaks then keep one earlier time, wherever
    they lie, and that time is the casing's. Beds of fast formation would each have their own. One streak is enough if
    it keeps a time that is a whole cycle earlier.
    """
    due = _kept_time_us(depth_m, time_us, strength)
    early = sustained(depth_m, (due - time_us > CYCLE_US / 2 - _NEAR_US) & (strength > 0), SPAN_M)
    one_cycle = is_a_cycle(quantile((due - time_us)[early])) and early.mean() > _LONE_SHARE
    if len(stretches(depth_m, early, gap_m=LONGEST_JOINT_M)) < 2 and not one_cycle:
        return due
    earlier = _kept_time_us(depth_m, np.where(early, time_us, np.nan), strength)
    settled = np.abs(np.diff(time_us, prepend=np.nan)) < _NEAR_US  # a logged curve takes a few rows to skip
    kept = quantile(np.abs(time_us - earlier)[early & settled], 0.75) < _NEAR_US
    # Only a weak arrival skips, so pipe that is on time and as loud as the streaks rules a skip out.
    on_time = np.sort(strength[(np.abs(time_us - due) < _NEAR_US) & (strength > 0)])
    loudest = on_time[-rows_in(depth_m, LONGEST_JOINT_M) :].min(initial=np.inf)
    return earlier if kept and loudest < quantile(strength[early]) else due


def _kept_time_us(depth_m: Floats, time_us: Floats, strength: Floats) -> Floats:
    """Skipped cycles are weak and fast formation wanders, so strong and steady rows count for most."""
    usable = np.isfinite(time_us) & (strength > 0)
    if not usable.any():
        return np.full(len(depth_m), np.nan)
    time = running_median(time_us, rows_in(depth_m, BED_M + SPAN_M))
    span = rows_in(depth_m, LONGEST_JOINT_M)
    wander = running_mean(np.abs(time - running_median(time, span)), span)
    weights = (strength / (STEADY_US / 5 + wander) ** 2)[usable]
    depth, time = depth_m[usable] - depth_m[usable].mean(), time[usable]

    bins = np.round(time - time.min()).astype(int)
    votes = np.convolve(np.bincount(bins, weights), [1, 2, 1])[1:-1]
    level, slope = time.min() + votes.argmax(), 0.0
    for _ in range(_FITS):
        near = np.abs(time - level - slope * depth) <= _NEAR_US
        if not near.any():
            break
        centre = np.average(depth[near], weights=weights[near])
        offsets, level = depth[near] - centre, np.average(time[near], weights=weights[near])
        slope = (weights[near] * offsets) @ (time[near] - level) / (weights[near] @ (offsets**2 + STEADY_M**2))
        level -= slope * centre
    return level + slope * (depth_m - depth_m[usable].mean())


def vouched_lead_us(depth_m: Floats, lead_us: Floats, amplitude: Floats, wave_lead_us: Floats) -> Floats:
    """The lead of the transit time, less the stretches that may be early only because the rest of the log is late.

    In good cement the time stretches or skips a cycle. If nothing louder sets the casing's time, a streak of bad cement
    looks early and loud, just like fast formation, and would be excused.
    """
    on_time = np.sort(amplitude[(np.abs(lead_us) < EARLY_US) & np.isfinite(amplitude)])
    vouched = on_time[-rows_in(depth_m, BED_M + SPAN_M) :].min(initial=np.inf)
    kept, has_waveform = lead_us.copy(), np.isfinite(wave_lead_us).any()
    for rows in stretches(depth_m, lead_us > EARLY_US / 2, gap_m=BED_M):
        lower, middle, upper = (quantile(lead_us[rows], share) for share in (0.25, 0.5, 0.75))
        like_casing = upper - lower < STEADY_US or middle < STRETCH_US or is_a_cycle(middle)
        # Rock that is a little early at 3 ft is earlier still at 5 ft, so there the waveform would not be on time.
        denied = middle < STRETCH_US and abs(quantile(wave_lead_us[rows])) < EARLY_US / 2
        usual = quantile(on_time) if denied else _VOUCHED_FACTOR * vouched
        if quantile(amplitude[rows]) > usual and (like_casing or has_waveform):
            kept[rows] = np.nan
    return kept
