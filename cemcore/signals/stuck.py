"""Where a curve is stuck at one value, as opposed to holding it because it was rounded or clipped."""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import runs
from cemcore.signals.amplitude import BondCurve
from cemcore.signals.depth import quantile, resample, rows_in, running_mean
from cemcore.signals.joints import LONGEST_JOINT_M
from cemcore.signals.repeats import last_digit, repeated

# From the field logs. Rounded to 0.5, 1 or 2 mV, they hold a value for up to 4, 11 and 12 m, which is within a joint.
_HOLD_M_PER_DIGIT_SHARE, _LOUD = 1000.0, 0.99  # the last digit is taken as a share of this quantile of the curve
_UNRESOLVED = {"millivolts": 0.1, "per cent": 0.25}  # the well-bonded one sits at a value under this for metres
_MOVING_WINDOW_M, _MOVING_SHARE = 3.0, 0.15  # a live transit time changes in over half of its rows
_FINE_US = 0.25  # a live transit time with a smaller last digit does not repeat for a metre
_BESIDE_ROWS, _JUMP = 4, 2.5  # a jump is so many times the changes between the rows beside it
_JUMP_DIGITS = 1.5  # and more than the one digit by which a rounded curve creeps


def stuck(curve: BondCurve, depth_m: Floats, transit_us: Floats, loudness: Floats) -> Mask:
    """Mark where the curve holds one value, unless rounding or clipping explains that.

    Such a curve reaches and leaves the value without a jump, and within a joint. Only at the foot of its scale can
    it stay for longer, and then the transit time or the waveform has to show that the tool is alive.
    """
    values = np.where(np.isfinite(curve.amplitude), curve.logged, np.nan)
    held = repeated(curve.depth_m, values)
    if not held.any():
        return np.zeros(len(depth_m), dtype=bool)
    digit = last_digit(values)
    rounded_m = np.fmin(LONGEST_JOINT_M, _HOLD_M_PER_DIGIT_SHARE * digit / quantile(np.abs(values), _LOUD))
    under_two_digits = (np.round(values / digit) < 2) & (curve.gauge.kind != "attenuation")
    faintest = under_two_digits | (curve.amplitude == np.nanmin(curve.amplitude))
    clipped = faintest | (curve.amplitude == np.nanmax(curve.amplitude))
    rounded = np.zeros(len(values), dtype=bool)
    blind = values <= _UNRESOLVED.get(curve.gauge.kind, -np.inf)
    for first, last in zip(*runs(held[1:] & (np.diff(values) == 0)), strict=True):
        sides = [side for side in (values[first::-1], values[last:]) if np.isfinite(side[1:2]).any()]
        if not sides or any(_jumps(side, digit) for side in sides):
            continue
        longest_m = LONGEST_JOINT_M if clipped[first] else rounded_m
        rounded[first : last + 1] = len(sides) == 2 and curve.depth_m[last] - curve.depth_m[first] < longest_m
        blind[first : last + 1] |= faintest[first]

    held, rounded, blind = (resample(curve.depth_m, each, depth_m) > 0 for each in (held, rounded, blind))
    alive = moving(depth_m, transit_us) | moving(depth_m, loudness)
    return held & ~(rounded & ~frozen(depth_m, transit_us)) & ~(blind & alive)


def frozen(depth_m: Floats, transit_us: Floats) -> Mask:
    """Mark where a transit time holds one value, though it is stored finely enough to show its jitter."""
    return repeated(depth_m, transit_us) & (last_digit(transit_us) < _FINE_US)


def moving(depth_m: Floats, values: Floats) -> Mask:
    """Mark the rows around which a curve keeps changing."""
    changes = np.abs(np.diff(values, prepend=np.nan)) > 0
    return np.isfinite(values) & (running_mean(changes, rows_in(depth_m, _MOVING_WINDOW_M)) > _MOVING_SHARE)


def _jumps(values: Floats, digit: float) -> bool:
    """Tell whether a curve leaves its first value far faster than it goes on."""
    changes = np.abs(np.diff(values[: _BESIDE_ROWS + 1]))
    return bool(changes[0] > max(_JUMP_DIGITS * digit, _JUMP * np.nanmax(changes[1:], initial=0)))
