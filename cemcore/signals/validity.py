"""Where a quiet sonic log means that the tool heard nothing, not that the cement is good."""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import (
    distance_m,
    leading,
    quantile,
    rows_in,
    running_mean,
    running_median,
    stretches,
    sustained,
)
from cemcore.signals.sonic import SonicLog
from cemcore.signals.stuck import frozen, moving

# Rules of thumb, checked on the dry tops of the two full-length field logs. Shares are of free pipe.
_LONGEST_SKIP_US = 130  # two cycles and a stretch
_QUIET_SHARE, _DEAD_SHARE, _RINGING_SHARE = 0.15, 0.04, 0.8  # those dry tops read 0.03
_NEAR_SURFACE_M, _HANDLED_M = 100, 10
_WILD_US = 25  # the usual change from row to row of a time that is picked on noise: half a cycle
_WILD_ROWS = 21  # more than skipped cycles take in a row on a coarse log
_TOP_M, _SETTLED_M = 3.0, 5.0  # what stands for the top of a log; how long it must stay settled
_FALL_US, _FALL_M = 4, 12  # a transit time that falls so much within so far is still settling
_RISE_SHARE, _RISE_M = 0.8, 8  # and so is a signal that is under this share of itself so much deeper
_DRIFT_M, _RAMP_M = 10, 30  # how far the time drifts, and the amplitude ramps, before the pipe rings
_STUCK_LATE_US, _STUCK_M = 15, 2
_STILL_DEAD = 1.3  # times the dead share
_UNTIMED_M = 8.0  # their cement loses its transit time for 6 m at most
_DROP = 2.5  # a factor from one row to the next, which no bed reaches through a 3 ft spacing
_SMOOTHED_M, _DEAD_SCATTER = 1.0, 0.07  # such means stray by 0.05 from their median in the dry tops, 0.09 in good bond
_NOISE_LEFT = 0.5  # of its change from row to row, which is twice what noise leaves in such means

# Set on our simulator. Loudness is against that of the log's loud traces.
_WINDOW_M = 0.5
_LOUD, _FAIRLY_LOUD = 0.9, 0.8  # quantiles
_DEAD_LOUDNESS, _FAINT_LOUDNESS = 0.02, 0.06
_UNHEARD_SHARE, _UNTIMED_SHARE = 0.003, 0.01  # an amplitude that needs a witness; more if the transit time is lost
_WET_LOUDNESS_BY_LATE_US = {15: 0.02, 30: 0.15, 130: 0.15, 200: 0.3}
_WET_LOUDNESS = 0.15  # with no transit time


def silent(log: SonicLog, free: Floats) -> Mask:
    """Mark the rows with nothing on the waveform, or with next to no amplitude and no sign that the tool is alive.

    Good cement can be as quiet, but then the casing arrival is still timed, or the waveform holds other arrivals.
    """
    depth, rows = log.depth_m, rows_in(log.depth_m, _WINDOW_M)
    share = running_median(log.bridged / free, rows)
    loudness = running_median(log.loudness, rows) / (quantile(log.loudness, _LOUD) or np.nan)
    timely = np.abs(log.transit_us - log.due_us) < _LONGEST_SKIP_US
    faint = (loudness < _DEAD_LOUDNESS) | ((loudness < _FAINT_LOUDNESS) & np.isnan(log.lead_us))
    dead = ~timely & faint & ~(share > _QUIET_SHARE)
    alive = (timely & moving(depth, log.transit_us)) | (loudness > _FAINT_LOUDNESS)
    lost = ~timely & np.isfinite(log.transit_us).any()
    unheard = ~alive & (share < np.where(lost, _UNTIMED_SHARE, _UNHEARD_SHARE))
    # A time that is picked on noise can fall anywhere, so it is judged over many rows.
    changes_us = np.abs(np.diff(log.transit_us, prepend=np.nan))
    jitter = running_median(changes_us, max(_WILD_ROWS, rows_in(depth, _TOP_M)))
    untimed = (lost | frozen(depth, log.transit_us) | (jitter > _WILD_US)) & np.isnan(loudness) & (share < _QUIET_SHARE)
    for stretch in stretches(depth, untimed, _UNTIMED_M, gap_m=_WINDOW_M):
        dead[stretch] |= not _follows_cement(log, stretch)
    return sustained(depth, dead | unheard, _WINDOW_M, gap_m=_WINDOW_M)


def _follows_cement(log: SonicLog, stretch: slice) -> bool:
    """Tell whether an amplitude with no transit time is a measurement, as good bond can lose the time too.

    It then fades into the stretch and out of it, and shows beds. A dead tool drops to one level of noise.
    """
    depth, level = log.depth_m, np.log(log.amplitude)
    changes = np.abs(np.diff(level, prepend=np.nan))
    if (changes[distance_m(depth, depth[stretch][[0, -1]]) < _TOP_M] > np.log(_DROP)).any():
        return False
    smoothed = running_mean(level[stretch], rows_in(depth, _SMOOTHED_M))
    of_noise = _NOISE_LEFT * np.nan_to_num(changes[stretch]).mean()
    return bool(quantile(np.abs(smoothed - quantile(smoothed))) > max(_DEAD_SCATTER, of_noise))


def above_fluid(log: SonicLog, free: Floats) -> Mask:
    """The top of the log, down to where the tool is properly in the fluid."""
    logged = np.flatnonzero(np.isfinite(log.amplitude))
    dry = np.zeros(len(log.depth_m), dtype=bool)
    # The first metres of a log may hold anything, from handling the tool.
    for first in logged[: rows_in(log.depth_m, _HANDLED_M) : rows_in(log.depth_m, _TOP_M)]:
        if (count := _dry_rows(log, free, first)) > 2 * (first - logged[0]):
            dry[logged[0] : first + count] = True
            break
    return dry


def _dry_rows(log: SonicLog, free: Floats, first: int) -> int:
    depth = log.depth_m[first:]
    rows = rows_in(log.depth_m, _TOP_M)
    top = slice(0, rows)
    if quantile((log.bridged / free)[first:][top]) > _QUIET_SHARE:
        return 0
    share, loudness, transit = (
        running_median(values[first:], rows) for values in (log.bridged / free, log.loudness, log.transit_us)
    )
    late = transit - log.due_us[first:]
    top_us = log.transit_us[first:][top]
    rings = share > _RINGING_SHARE
    timed = np.isfinite(log.transit_us).any()
    untimely = ~(np.abs(late) < _LONGEST_SKIP_US)
    falling = late - _further(depth, late, _FALL_M) > _FALL_US
    held = (np.diff(transit, append=np.nan) == 0) & (np.ptp(top_us) == 0)
    stuck = sustained(depth, held, _STUCK_M) & (late > _STUCK_LATE_US)
    # A log that starts in the last of the drift has a late time that falls all the way to ringing pipe.
    drift = rows_in(depth, _DRIFT_M)
    drifting = falling[:drift].all() and rings[: leading(falling) + drift].any()

    if np.isfinite(loudness[top]).any():
        # The later the transit time, the louder the waveform has to be to show that the tool is wet.
        wet = np.interp(quantile(np.abs(late[top])), [*_WET_LOUDNESS_BY_LATE_US], [*_WET_LOUDNESS_BY_LATE_US.values()])
        least = np.nan_to_num(wet, nan=_WET_LOUDNESS) * quantile(loudness, _FAIRLY_LOUD)
        if quantile(loudness[top]) > least:
            return 0
        unsettled = (loudness < least) | _rising(depth, loudness)
        if timed and untimely[top].mean() > 0.5:
            unsettled |= falling
    elif timed and ((untimely | stuck)[top].mean() > 0.5 or drifting):
        unsettled = untimely | stuck | falling
    elif timed and np.ptp(top_us) != 0 and quantile(np.abs(np.diff(top_us))) < _WILD_US:
        return 0  # a time that is neither held nor wild shows that the tool is wet
    else:
        # With the amplitude alone, the signs are a quiet top that gives way to ringing pipe, or a dead one at surface.
        quiet = leading(~(share > _QUIET_SHARE))
        if rings[quiet : quiet + rows_in(depth, _RAMP_M)].any():
            unsettled = ~rings
        elif depth[0] < _NEAR_SURFACE_M and quantile(share[top]) < _DEAD_SHARE:
            unsettled = (share < _STILL_DEAD * _DEAD_SHARE) | _rising(depth, share)
        else:
            return 0
    return leading(~(sustained(depth, ~unsettled, _SETTLED_M) | rings))


def _rising(depth_m: Floats, signal: Floats) -> Mask:
    return signal < _RISE_SHARE * _further(depth_m, signal, _RISE_M)


def _further(depth_m: Floats, values: Floats, by_m: float) -> Floats:
    return np.interp(depth_m + by_m, depth_m, values)
