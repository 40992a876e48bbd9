"""Where a curve is stuck at one value, as opposed to holding it because it was rounded or clipped."""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import runs
from cemcore.signals.amplitude import UNRESOLVED_MV, BondCurve
from cemcore.signals.depth import LONGEST_JOINT_M, SHORTEST_JOINT_M, SPAN_M, resample, rows_in, running_mean
from cemcore.signals.repeats import repeated

# Set on the field logs, rounded and clipped in several ways.
_HOLD_M_PER_DIGIT_SHARE = 400.0  # where the last digit is 1% of a reading, they hold it for up to 4 m
_MOVING_SHARE = 0.15  # of its rows: a live transit time changes in more
JUMP = 2.5  # a curve jumps if it changes so many times as much as in the rows that follow, and as its last digit


def stuck(curve: BondCurve, depth_m: Floats, time_held: Mask, alive: Mask) -> Mask:
    """Mark where the curve holds one value, unless rounding or clipping explains that.

    Such a curve reaches and leaves the value without a jump, and within a joint. It can stay for longer at the top of
    its range, where it is saturated. So it can at the foot, or on a print, while the tool is seen to be `alive`.
    """
    values = np.where(np.isfinite(curve.amplitude), curve.logged, np.nan)
    held = repeated(curve.depth_m, values)
    if not held.any():
        return np.zeros(len(depth_m), dtype=bool)
    digit = curve.digit
    under_two_digits = (np.round(values / digit) < 2) & (curve.gauge.kind != "attenuation")
    at_foot = under_two_digits | (curve.amplitude == np.nanmin(curve.amplitude))
    at_top = curve.amplitude == np.nanmax(curve.amplitude)
    rounded_m = np.fmin(LONGEST_JOINT_M, _HOLD_M_PER_DIGIT_SHARE * digit / np.fmax(np.abs(values), digit))
    reach = max(4, rows_in(curve.depth_m, SPAN_M / 2))
    brief, smooth = np.zeros((2, len(values)), dtype=bool)
    for first, last in zip(*runs(held[1:] & (np.diff(values) == 0)), strict=True):
        sides = [side for side in (values[first::-1], values[last:]) if np.isfinite(side[1:2]).any()]
        smooth[first : last + 1] = bool(sides) and not any(_jumps(side[:reach], digit[first]) for side in sides)
        longest_m = LONGEST_JOINT_M if at_foot[first] else rounded_m[first]
        brief[first : last + 1] = len(sides) == 2 and curve.depth_m[last] - curve.depth_m[first] < longest_m
    blind = (smooth & (at_foot | curve.is_traced)) | ((curve.amplitude <= UNRESOLVED_MV) & curve.gauge.is_absolute)

    held, explained, blind = (
        resample(curve.depth_m, each, depth_m) > 0 for each in (held, smooth & (brief | at_top), blind)
    )
    saturated = resample(curve.depth_m, at_top, depth_m) > 0
    return held & ~(explained & (saturated | ~time_held)) & ~(blind & alive)


def moving(depth_m: Floats, values: Floats) -> Mask:
    """Mark the rows around which a curve keeps changing."""
    changes = np.abs(np.diff(values, prepend=np.nan)) > 0
    return np.isfinite(values) & (running_mean(changes, rows_in(depth_m, SHORTEST_JOINT_M / 2)) > _MOVING_SHARE)


def _jumps(values: Floats, digit: float) -> bool:
    """Tell whether a curve leaves its first value far faster than it goes on."""
    changes = np.abs(np.diff(values))
    return bool(changes[0] > JUMP * np.nanmax(changes[1:], initial=digit))
