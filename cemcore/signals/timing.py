"""When the casing arrival is due, so that an early one can be recognised."""

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.signals.depth import quantile, rows_in, running_mean, running_median, stretches

EARLY_US = 4.0  # the usual limit for a centred tool
_STRETCH_US, _SKIP_US = 13, (35, 65)


def casing_time_us(depth_m: Floats, time_us: Floats, strength: Floats) -> Floats:
    """The time that the log keeps returning to, with its slow drift; NaN if there are no times.

    Skipped cycles are weak and fast formation wanders, so strong and steady rows count for most.
    """
    usable = np.isfinite(time_us) & (strength > 0)
    if not usable.any():
        return np.full(len(depth_m), np.nan)
    time = running_median(time_us, rows_in(depth_m, 2.5))
    span = rows_in(depth_m, 15)
    wander = running_mean(np.abs(time - running_median(time, span)), span)
    weights = (strength / (0.3 + wander) ** 2)[usable]
    depth, time = depth_m[usable] - depth_m[usable].mean(), time[usable]

    bins = np.round(2 * (time - time.min())).astype(int)
    votes = np.convolve(np.bincount(bins, weights), [1, 2, 3, 4, 3, 2, 1])[3:-3]
    level, slope = time.min() + votes.argmax() / 2, 0.0
    for _ in range(4):
        near = np.abs(time - level - slope * depth) <= 0.7 * EARLY_US
        if not near.any():
            break
        centre = np.average(depth[near], weights=weights[near])
        offsets, level = depth[near] - centre, np.average(time[near], weights=weights[near])
        # The added spread keeps a short stretch from tilting the line for the whole well.
        slope = (weights[near] * offsets) @ (time[near] - level) / (weights[near] @ (offsets**2 + 100**2))
        level -= slope * centre
    return level + slope * (depth_m - depth_m[usable].mean())


def vouched_lead_us(depth_m: Floats, lead_us: Floats, amplitude: Floats, wave_lead_us: Floats) -> Floats:
    """The lead of the transit time, less the stretches that may be early only because the rest of the log is late.

    In good cement the time stretches or skips a cycle. If nothing louder sets the casing's time, a streak of bad cement
    looks early and loud, just like fast formation, and would be excused.
    """
    on_time = np.sort(amplitude[(np.abs(lead_us) < EARLY_US) & np.isfinite(amplitude)])
    vouched = on_time[-rows_in(depth_m, 3) :].min(initial=np.inf)
    kept, has_waveform = lead_us.copy(), np.isfinite(wave_lead_us).any()
    for rows in stretches(depth_m, lead_us > EARLY_US / 2, gap_m=2):
        lower, middle, upper = (quantile(lead_us[rows], share) for share in (0.25, 0.5, 0.75))
        like_casing = upper - lower < 1.5 or middle < _STRETCH_US or _SKIP_US[0] < middle < _SKIP_US[1]
        # Rock that is a little early at 3 ft is earlier still at 5 ft, so there the waveform would not be on time.
        denied = middle < _STRETCH_US and abs(quantile(wave_lead_us[rows])) < EARLY_US / 2
        usual = quantile(on_time) if denied else 2.5 * vouched
        if quantile(amplitude[rows]) > usual and (like_casing or has_waveform):
            kept[rows] = np.nan
    return kept


def scatter_us(depth_m: Floats, lead_us: Floats) -> float:
    """How much the smoothed time of a centred tool jitters."""
    return 1.5 * quantile(np.abs(lead_us - running_median(lead_us, rows_in(depth_m, 10))))
