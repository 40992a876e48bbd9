"""Where the cable tension shows that the depth counter ran on while the tool stood still."""

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.signals.depth import SPAN_M, STEADY_M, leading, quantile, resample, rows_in, running_median, sustained

# The one field log that has a tension scatters by 0.6% near its bottom, and by 8% near the surface.
_SLACK_SHARE = 0.02  # the fall that shows the tool's weight going onto the bottom
_OVERPULL_SHARE = 0.2  # the rise or fall that shows it caught anywhere else
_SCATTERS = 5.0  # a fall must also be so many times the tension's scatter, and an overpull twice as many


def slack(case: Case, depth_m: Floats) -> Mask:
    """Mark the depths at which the tool lies on the bottom, or is caught on its way."""
    channel = case.channel("tension")
    if channel is None or channel.width > 1:
        return np.zeros(len(depth_m), dtype=bool)
    tension, rows = channel.values.ravel().astype(float), rows_in(channel.depth_m, STEADY_M)
    usual = running_median(tension, rows)
    fall, scatter = usual - tension, running_median(np.abs(usual - tension), rows)
    caught = np.abs(fall) > np.maximum(_OVERPULL_SHARE * np.abs(usual), 2 * _SCATTERS * scatter)
    stands = sustained(channel.depth_m, caught, SPAN_M)
    low = fall > np.maximum(_SLACK_SHARE * np.abs(usual), _SCATTERS * scatter)
    # A long stand becomes the usual tension itself, so it is judged against the highest in the window above it.
    above = scipy.ndimage.maximum_filter1d(np.nan_to_num(usual), rows, mode="nearest", origin=rows // 2)
    low |= above - tension > np.maximum(_OVERPULL_SHARE * np.abs(above), _SCATTERS * quantile(scatter))
    bottom = slice(len(low) - leading((low | np.isnan(tension))[::-1]), None)
    stands[bottom] |= np.logical_or.accumulate(low[bottom])
    return resample(channel.depth_m, stands, depth_m) > 0
