"""Where the depth counter ran on while the tool stood still."""

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.signals.depth import leading, quantile, resample, rows_in, running_median, sustained

# Tension. The one field log that has it scatters by 0.6% near its bottom, and by 8% near the surface.
_TENSION_WINDOW_M = 100.0  # so long that the median is that of a moving tool, unless it stands for tens of metres
_SLACK_SHARE, _SLACK_SCATTERS = 0.02, 5.0  # the fall that shows the tool's weight going onto the bottom
_OVERPULL_SHARE, _OVERPULL_SCATTERS = 0.2, 10.0  # the rise or fall that shows it caught anywhere else
_SHORTEST_STAND_M = 1.0

# A flat end. A moving tool's amplitude changes by 1 to 10% from row to row on the field logs.
_LONGEST_STAND_M = 30.0
_FEWEST_ROWS = 5
_FLAT_RANGE = 0.08  # of the logarithm of the amplitude, over the whole stand
_FLAT_CHANGE = 0.15  # its change from row to row, over that of the moving tool beside it
_BESIDE_M = 5.0


def slack(case: Case, depth_m: Floats) -> Mask:
    """Mark the depths at which the cable tension shows the tool lying on the bottom, or caught on its way."""
    channel = case.channel("tension")
    if channel is None or channel.width > 1:
        return np.zeros(len(depth_m), dtype=bool)
    tension, rows = channel.values.ravel().astype(float), rows_in(channel.depth_m, _TENSION_WINDOW_M)
    usual = running_median(tension, rows)
    fall, scatter = usual - tension, running_median(np.abs(usual - tension), rows)
    caught = np.abs(fall) > np.maximum(_OVERPULL_SHARE * np.abs(usual), _OVERPULL_SCATTERS * scatter)
    stands = sustained(channel.depth_m, caught, _SHORTEST_STAND_M)
    low = fall > np.maximum(_SLACK_SHARE * np.abs(usual), _SLACK_SCATTERS * scatter)
    # A long stand becomes the usual tension itself, so it is judged against the highest in the window above it.
    above = scipy.ndimage.maximum_filter1d(np.nan_to_num(usual), rows, mode="nearest", origin=rows // 2)
    low |= above - tension > np.maximum(_OVERPULL_SHARE * np.abs(above), _SLACK_SCATTERS * quantile(scatter))
    bottom = slice(len(low) - leading((low | np.isnan(tension))[::-1]), None)
    stands[bottom] |= np.logical_or.accumulate(low[bottom])
    return resample(channel.depth_m, stands, depth_m) > 0


def flat_ends(depth_m: Floats, amplitude: Floats) -> Mask:
    """Mark the rows at either end of a log in which the amplitude is far calmer than a moving tool leaves it."""
    logged, flat = np.flatnonzero(np.isfinite(amplitude)), np.zeros(len(depth_m), dtype=bool)
    for rows in (logged, logged[::-1]):
        flat[rows[: _flat_rows(depth_m, np.log(amplitude[rows]))]] = True
    return flat


def _flat_rows(depth_m: Floats, level: Floats) -> int:
    """Count the flat rows at the start of `level`."""
    most, beside = rows_in(depth_m, _LONGEST_STAND_M), max(_FEWEST_ROWS, rows_in(depth_m, _BESIDE_M))
    start = level[:most]
    within = leading(np.maximum.accumulate(start) - np.minimum.accumulate(start) < _FLAT_RANGE)
    changes = np.abs(np.diff(level[: most + beside]))
    for count in range(within, max(_FEWEST_ROWS, rows_in(depth_m, _SHORTEST_STAND_M)) - 1, -1):
        # A reading that repeats exactly is judged by `stuck`, which knows when a curve cannot show a change.
        inside, moving_tool = changes[: count - 1], changes[count : count + beside]
        if np.median(inside) > 0 and inside.mean() < _FLAT_CHANGE * quantile(moving_tool):
            return count
    return 0
