"""Where a quiet sonic log means that the tool heard nothing, not that the cement is good."""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import leading, quantile, rows_in, running_median, sustained
from cemcore.signals.sonic import SonicLog

_LONGEST_SKIP_US = 130
_QUIET_SHARE = 0.15  # of free pipe
_DEAD_SHARE = 0.04
_RINGING_SHARE = 0.8
_NEAR_SURFACE_M = 100


def silent(log: SonicLog, free: Floats) -> Mask:
    """Rows with nothing on the waveform, or with less amplitude than any cement leaves.

    Behind double casing, good cement is nearly as quiet, but the casing arrival can still be timed.
    """
    depth = log.depth_m
    share = running_median(log.bridged / free, rows_in(depth, 0.5))
    loudness = running_median(log.loudness, rows_in(depth, 0.5)) / (quantile(log.loudness, 0.9) or np.nan)
    timely = np.abs(log.transit_us - log.due_us) < _LONGEST_SKIP_US
    dead = ~timely & ((loudness < 0.02) | ((loudness < 0.06) & np.isnan(log.lead_us))) & ~(share > _QUIET_SHARE)
    lost = ~timely & np.isfinite(log.transit_us).any()
    flat = ~(loudness > 0.06) & (share < np.where(lost, 0.01, 0.003))
    return sustained(depth, dead | flat, 0.5, gap_m=0.5)


def above_fluid(log: SonicLog, free: Floats) -> Mask:
    """The top of the log, down to where the tool is properly in the fluid."""
    logged = np.flatnonzero(np.isfinite(log.amplitude))
    dry = np.zeros(len(log.depth_m), dtype=bool)
    if len(logged):
        dry[logged[0] : logged[0] + _dry_rows(log, free, logged[0])] = True
    return dry


def _dry_rows(log: SonicLog, free: Floats, first: int) -> int:
    depth = log.depth_m[first:]
    rows = rows_in(log.depth_m, 3)
    share, loudness, transit = (
        running_median(values[first:], rows) for values in (log.bridged / free, log.loudness, log.transit_us)
    )
    late = transit - log.due_us[first:]
    top = slice(0, rows)
    if quantile(share[top]) > _QUIET_SHARE:
        return 0
    rings = share > _RINGING_SHARE
    timed = np.isfinite(log.transit_us).any()
    untimely = ~(np.abs(late) < _LONGEST_SKIP_US)

    if np.isfinite(loudness[top]).any():
        # The later the transit time, the louder the waveform has to be to show that the tool is wet.
        least = np.nan_to_num(
            np.interp(quantile(np.abs(late[top])), [15, 30, 130, 200], [0.02, 0.15, 0.15, 0.3]), nan=0.15
        )
        if quantile(loudness[top]) > least * quantile(loudness, 0.8):
            return 0
        unsettled = (loudness < least * quantile(loudness, 0.8)) | (loudness < 0.8 * _further(depth, loudness, 8))
        if timed and untimely[top].mean() > 0.5:
            unsettled |= late - _further(depth, late, 12) > 4
    elif timed:
        falling = late - _further(depth, late, 12) > 4
        stuck = sustained(depth, (np.diff(transit, append=np.nan) == 0) & (np.ptp(log.transit_us[first:][top]) == 0), 2)
        stuck &= late > 15
        # A log that starts in the last of the drift has a late time that falls all the way to ringing pipe.
        drifting = falling[: rows_in(depth, 10)].all() and rings[: leading(falling) + rows_in(depth, 10)].any()
        if not ((untimely | stuck)[top].mean() > 0.5 or drifting):
            return 0
        unsettled = untimely | stuck | falling
    else:
        # With the amplitude alone, the signs are a quiet top that gives way to ringing pipe, or a dead one at surface.
        quiet = leading(~(share > _QUIET_SHARE))
        if rings[quiet : quiet + rows_in(depth, 30)].any():
            unsettled = ~rings
        elif depth[0] < _NEAR_SURFACE_M and quantile(share[top]) < _DEAD_SHARE:
            unsettled = (share < 1.3 * _DEAD_SHARE) | (share < 0.8 * _further(depth, share, 8))
        else:
            return 0
    return leading(~(sustained(depth, ~unsettled, 5) | rings))


def _further(depth_m: Floats, values: Floats, by_m: float) -> Floats:
    return np.interp(depth_m + by_m, depth_m, values)
