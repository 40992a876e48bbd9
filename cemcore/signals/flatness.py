"""Stands that nothing but the readings show: anywhere in a log, of any length, and varying only by noise."""

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.signals.amplitude import known_mean
from cemcore.signals.calibration import shows_collars
from cemcore.signals.depth import quantile, rows_in, running_mean, running_median, stretches
from cemcore.signals.sonic import SonicLog

# Of the logarithm of the amplitude. In the cement of the field logs it scatters by 0.012 or more about its trend over
# 5 m, and its 1 m means span 0.12 or more over 16 m, which is longer than a joint.
_STILL_M, _STILL_ROWS, _STILL_SCATTER = 5.0, 21, 0.003
_JOINT_M, _SMOOTHED_M, _EVEN_SPAN = 16.0, 1.0, 0.08
_CEMENT_SHARE = 0.5  # of free pipe, which is itself nearly flat from collar to collar
_CALM_SHARE = 0.4  # of what is usual on the same log
_APART_M, _APART_ROWS = 2.0, 3
_BEDS_OVER_NOISE = 1.5  # between rows so far apart, the field logs change 3 to 6 times as much as between neighbours

# Between rings 2 m apart the field maps change by 0.3 MRayl or more, and by 0.7 or more of their change round the pipe.
_STILL_MRAYL, _GRAIN_SHARE = 0.25, 0.55
_MOST_COUNTED_MRAYL = 1.0  # of any one difference, so that neither a failed fit nor the edge of a channel decides
_SAMPLED_AZIMUTHS = 18


def flat_cement(case: Case, log: SonicLog, share: Floats) -> Mask:
    """Mark where an amplitude that reads as cement varies only by noise. `share` is that of free pipe, or NaN.

    A stand is either far stiller than even the free pipe, or goes a whole joint with no collar and no bed, on a log
    whose other cement shows them.
    """
    depth, level = log.depth_m, np.log(share)
    # A reading that repeats exactly is judged by `stuck`, which knows when a curve cannot show a change.
    changes = running_median(np.abs(np.diff(level, prepend=np.nan)), rows_in(depth, _STILL_M)) > 0
    cement = (share < _CEMENT_SHARE) & changes

    rows = max(_STILL_ROWS, rows_in(depth, _STILL_M))
    scatter = _scatter_about_trend(depth, level, rows)
    most = np.fmin(_STILL_SCATTER, _CALM_SHARE * quantile(scatter[share >= _CEMENT_SHARE]))
    flat = _calm(scatter, most, rows, cement)

    even = _even(log, level, cement, _JOINT_M)
    beside = cement & ~even
    has_beds = _shows_beds(depth[beside], level[beside, None])
    if has_beds or shows_collars(log, beside):
        flat |= even
    if has_beds:  # a tool most often stands at an end, so there a shorter stretch of bare noise is enough
        ends_m = depth[np.isfinite(level)][[0, -1]]
        for stretch in stretches(depth, _even(log, level, cement, _STILL_M)):
            at_end = np.abs(depth[stretch][[0, -1]] - ends_m).min() < _APART_M
            flat[stretch] |= at_end and not _shows_beds(depth[stretch], level[stretch, None])

    if waveform := case.channel("waveform"):  # good bond can leave nothing but noise, while the formation still wanders
        for stretch in stretches(depth, flat):
            traces = slice(*np.searchsorted(waveform.depth_m, depth[stretch][[0, -1]]))
            flat[stretch] = not _shows_beds(waveform.depth_m[traces], waveform.values[traces])
    return flat


def frozen_rings(depth_m: Floats, impedance: Floats, measured: Mask) -> Mask:
    """Mark where a map shows one ring again and again, with nothing but noise between the readings."""
    columns = np.arange(0, impedance.shape[1], max(1, impedance.shape[1] // _SAMPLED_AZIMUTHS))
    rings, rows = np.where(measured[:, None], impedance[:, columns], np.nan), rows_in(depth_m, _STILL_M)
    reach = max(1, rows_in(depth_m, _APART_M) // 2)
    above, below = (rings[(np.arange(len(rings)) + lag).clip(0, len(rings) - 1)] for lag in (-reach, reach))
    along, around = (
        running_mean(known_mean(np.abs(each).clip(max=_MOST_COUNTED_MRAYL)), rows)
        for each in (above - below, rings - impedance[:, columns - 1])
    )
    # A smooth fluid is as calm, but then all round the pipe too, whereas a frozen ring keeps its grain.
    return _calm(along, np.fmin(_STILL_MRAYL, _GRAIN_SHARE * around), rows, measured)


def _even(log: SonicLog, level: Floats, cement: Mask, length_m: float) -> Mask:
    """Mark the cement that keeps one level for this length, with no collar."""
    rows = rows_in(log.depth_m, length_m)
    smoothed = np.nan_to_num(running_mean(level, rows_in(log.depth_m, _SMOOTHED_M)))
    span = scipy.ndimage.maximum_filter1d(smoothed, rows) - scipy.ndimage.minimum_filter1d(smoothed, rows)
    return _calm(np.where(cement, span, np.nan), _EVEN_SPAN, rows, cement & ~log.in_collar)


def _scatter_about_trend(depth_m: Floats, level: Floats, rows: int) -> Floats:
    """Return the scatter about the straight line through each window, as a line drawn across a gap has none."""
    depth = np.where(np.isfinite(level), depth_m, np.nan)

    def covariance(first: Floats, second: Floats) -> Floats:
        return running_mean(first * second, rows) - running_mean(first, rows) * running_mean(second, rows)

    spread = covariance(depth, depth)
    explained = covariance(level, depth) ** 2 / np.where(spread > 0, spread, np.nan)
    return np.sqrt((covariance(level, level) - explained).clip(0))


def _calm(unrest: Floats, most: float | Floats, rows: int, among: Mask) -> Mask:
    """Mark the whole of each window of rows that lies `among` these, and is calm both outright and for its log.

    `unrest` is that of the window around each row.
    """
    calm = unrest < most
    usual = quantile(unrest[~scipy.ndimage.maximum_filter1d(calm, 2 * rows + 1)])
    calm &= (unrest < _CALM_SHARE * usual) & scipy.ndimage.minimum_filter1d(among, rows, mode="constant")
    marked: Mask = scipy.ndimage.maximum_filter1d(calm, rows)
    return marked


def _shows_beds(depth_m: Floats, table: Floats) -> bool:
    """Tell whether the rows of a table differ more over a few metres than from one to the next, as noise does not."""
    lags = (1, _APART_ROWS, max(_APART_ROWS, rows_in(depth_m, _APART_M)))  # thin beds show at the shorter lag
    near, *far = (quantile(known_mean(np.abs(table[lag:] - table[:-lag]))) for lag in lags)
    return max(far) > _BEDS_OVER_NOISE * near
