"""The tool's own record of how far it is off centre, whatever unit that was logged in."""

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case, Channel
from cemcore.signals.depth import resample

# Our rules of thumb: even a centred tool reads a hundredth of an inch, and none runs a whole log two inches off centre.
_LEAST_USUAL_IN = 0.01
_MOST_USUAL_IN = 2.0


def offset_unit(channel: Channel) -> str:
    """Choose the unit to read an eccentering curve in.

    A curve with no unit is in inches, as tools log it, if its values fit. Where the unit is not known, it is the
    largest that the values allow: an offset that is read too small would let an off-centre tool pass for good bond.
    """
    if units.factor(channel.unit, units.INCHES):
        return channel.unit
    readings = np.abs(channel.values[np.isfinite(channel.values)])
    centred, usual = np.quantile(readings, [0.1, 0.5]) if readings.size else (0.0, 0.0)
    if not units.is_stated(channel.unit) and centred >= _LEAST_USUAL_IN and usual <= _MOST_USUAL_IN:
        return "in"
    return next((unit for unit in ("m", "ft", "in", "cm") if usual * units.INCHES[unit] <= _MOST_USUAL_IN), "mm")


def eccentering_in(case: Case, depth_m: Floats) -> Floats:
    """Read how far the tool is off centre at these depths. It is NaN where that was not logged."""
    channel = case.channel("eccentering")
    if channel is None or channel.width > 1:
        return np.full(len(depth_m), np.nan)
    offset = np.abs(resample(channel.depth_m, channel.values, depth_m))
    return np.where(np.isfinite(offset), offset, np.nan) * units.INCHES[offset_unit(channel)]
