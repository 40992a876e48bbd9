"""How quickly a log varies with depth, around each metre. Wavelengths are in metres, whatever the log's step."""

import numpy as np
import scipy
from numpy.typing import NDArray

from cemcore.domain.arrays import Floats, Ints
from cemcore.signals.depth import WIDEST_STEP_M, step_m

ROWS_PER_M = 8
WINDOW_M = 4
BANDS = ("steady", "4m", "2m", "1m", "50cm")
"""The bands of wavelength along depth. They overlap, so that a small change of wavelength changes little."""

_ROWS = ROWS_PER_M * WINDOW_M
CYCLES_PER_M = np.fft.fftfreq(_ROWS, 1 / ROWS_PER_M)
_CENTRES = np.array([0, 0.25, 0.5, 1, 2])  # of the bands, in cycles per metre
_TAPER = np.hanning(_ROWS + 2)[1:-1].astype(np.float32)
_BRIDGED_M = 1.3  # a gap as short as a collar's is no gap
_LINE_WIDTH = 3  # the taper spreads one wavelength over fewer than so many steps of the spectrum, either way
_LEAST_LOGGED = 0.5  # of a window


def overlapping_bands(places: Floats | Ints, centres: Floats | Ints) -> Floats:
    """Return places by bands: weights that share each place between the two nearest centres."""
    return np.column_stack([np.interp(places, centres, own) for own in np.eye(len(centres))]).astype(np.float32)


def on_grid(depth_m: Floats, values: Floats, tops_m: Ints) -> Floats:
    """Put rows by columns on `ROWS_PER_M` rows for each metre. Finer rows are averaged, and gaps are NaN."""
    grid_m = tops_m[0] + (np.arange(len(tops_m) * ROWS_PER_M) + 0.5) / ROWS_PER_M
    known, step = np.isfinite(values).all(axis=1), step_m(depth_m)
    depth_m, values = depth_m[known], values[known].astype(np.float32)
    if len(depth_m) < 2:
        return np.full((len(grid_m), values.shape[1]), np.nan, np.float32)
    if (rows := 2 * int(0.5 / ROWS_PER_M / step + 0.25) + 1) > 1:
        values = scipy.ndimage.uniform_filter1d(values, rows, axis=0, mode="nearest")
    below = np.searchsorted(depth_m, grid_m).clip(1, len(depth_m) - 1)
    apart_m = depth_m[below] - depth_m[below - 1]
    share = ((grid_m - depth_m[below - 1]) / apart_m).astype(np.float32)
    grid = values[below - 1] + share.clip(0, 1)[:, None] * (values[below] - values[below - 1])
    grid[(apart_m > min(max(_BRIDGED_M, 1.5 * step), WIDEST_STEP_M)) | (np.abs(share - 0.5) > 1)] = np.nan
    return grid


def spectra(grid: NDArray[np.inexact]) -> Floats:
    """Return metres by columns by `CYCLES_PER_M`: the mean squares in the window around each metre, NaN in gaps.

    A complex column is a wave across a picture. Where its phase turns with depth the picture's stripes slant, and the
    spectrum is lopsided.
    """
    margin = (_ROWS - ROWS_PER_M) // 2
    padded = np.pad(grid, ((margin, margin), (0, 0)), constant_values=np.nan)
    windows, logged = (
        np.lib.stride_tricks.sliding_window_view(each, _ROWS, axis=0)[::ROWS_PER_M]
        for each in (np.nan_to_num(padded), np.isfinite(padded[:, :1]))
    )
    weight = logged @ _TAPER
    tapers = logged * _TAPER / np.where(weight >= _LEAST_LOGGED * _TAPER.sum(), weight, np.nan)[..., None]
    mean = (windows * tapers).sum(axis=2, keepdims=True)  # it is taken out first, or it would leak into the rest
    power = np.abs(scipy.fft.fft((windows - mean) * tapers)) ** 2
    power[..., :1] = np.abs(mean) ** 2
    return power


def by_wavelength(power: Floats, step: float) -> Floats:
    """Sum spectra over each of the `BANDS`. One that is too fine for a log with this step in metres is NaN."""
    bands = overlapping_bands(np.abs(CYCLES_PER_M), _CENTRES)
    return np.where(_CENTRES * step > 0.5, np.nan, power @ bands)


def periodic(power: Floats) -> Floats:
    """Return the power by which one wavelength along depth stands out of the spectrum on both sides of it."""
    half = _ROWS // 2
    folded = power[..., :half] + power[..., -np.arange(half)]
    lines = np.arange(_LINE_WIDTH, half - _LINE_WIDTH)
    beside = np.maximum(folded[..., np.maximum(lines - _LINE_WIDTH, 1)], folded[..., lines + _LINE_WIDTH])
    return (folded[..., lines] - beside).max(axis=-1).clip(0)
