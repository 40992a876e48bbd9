"""Where a map shows one ring again and again, with nothing but noise between the readings."""

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.amplitude import known_mean
from cemcore.signals.depth import BED_M, quantile, rows_in, running_mean
from cemcore.signals.stretches import CALM

# Between rings 2 m apart the field maps change by 0.3 MRayl or more, and by 0.7 or more of their change round the pipe.
_STILL_MRAYL = 0.25
_GRAIN_SHARE = 0.55
_STILL_M = 5.0  # the shortest stand that can be told from even cement
_MOST_COUNTED_MRAYL = 1.0  # of any one difference, so that neither a failed fit nor the edge of a channel decides
_SAMPLED_AZIMUTHS = 18


def frozen_rings(depth_m: Floats, impedance: Floats, measured: Mask) -> Mask:
    """Mark the whole of each window of measured rings that is calm, both outright and for its map."""
    columns = np.arange(0, impedance.shape[1], max(1, impedance.shape[1] // _SAMPLED_AZIMUTHS))
    rings, rows = np.where(measured[:, None], impedance[:, columns], np.nan), rows_in(depth_m, _STILL_M)
    reach = max(1, rows_in(depth_m, BED_M) // 2)
    above, below = (rings[(np.arange(len(rings)) + lag).clip(0, len(rings) - 1)] for lag in (-reach, reach))
    along, around = (
        running_mean(known_mean(np.abs(each).clip(max=_MOST_COUNTED_MRAYL)), rows)
        for each in (above - below, rings - impedance[:, columns - 1])
    )
    # A smooth fluid is as calm, but then all round the pipe too, whereas a frozen ring keeps its grain.
    calm = along < np.fmin(_STILL_MRAYL, _GRAIN_SHARE * around)
    usual = quantile(along[~scipy.ndimage.maximum_filter1d(calm, 2 * rows + 1)])
    calm &= (along < CALM * usual) & scipy.ndimage.minimum_filter1d(measured, rows, mode="constant")
    marked: Mask = scipy.ndimage.maximum_filter1d(calm, rows)
    return marked
