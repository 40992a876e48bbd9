"""Fewer rows for the screen, with no moire and no lost spikes."""

import numpy as np

from cemcore.domain.arrays import Floats, Ints

_GAP_STEPS, _LEAST_GAP_M = 3, 0.5  # a gap is drawn where rows are further apart than both


def block_means(values: Floats, starts: Ints) -> Floats:
    """The mean of each block of rows, nulls aside. Averaging filters what would otherwise alias."""
    means = np.empty((len(starts), *values.shape[1:]), dtype=np.float32)
    # A loop over blocks beats `np.add.reduceat`, which walks down each column, and it copies no large array.
    for row, (start, stop) in enumerate(zip(starts, [*starts[1:], len(values)], strict=True)):
        block = values[start:stop]
        total, count = block.sum(axis=0), np.full(values.shape[1:], len(block))
        if np.isnan(total).any():
            total, count = np.nansum(block, axis=0), np.isfinite(block).sum(axis=0)
        means[row] = total / np.where(count, count, np.nan)
    return means


def pixel_starts(depth_m: Floats, pixel_m: float) -> Ints:
    """The first row of each pixel that holds any. Pixels are counted from depth 0, so scrolling does not shimmer."""
    return np.flatnonzero(np.diff(np.floor(depth_m / pixel_m), prepend=-np.inf))


def gap_m(depth_m: Floats) -> float:
    """Rows further apart than this have a gap in the data between them."""
    return max(_GAP_STEPS * float(np.median(np.diff(depth_m))), _LEAST_GAP_M) if len(depth_m) > 1 else _LEAST_GAP_M


def envelope(depth_m: Floats, values: Floats, pixel_m: float) -> tuple[Floats, Floats]:
    """A curve with its lowest and highest value in each pixel, and a NaN in each gap."""
    widest_m = max(gap_m(depth_m), 2 * pixel_m)
    starts = pixel_starts(depth_m, pixel_m)
    if 2 * len(starts) < len(depth_m):
        extremes = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
        depth_m, values = np.repeat(depth_m[starts], 2), np.column_stack(extremes).ravel()
    gaps = np.flatnonzero(np.diff(depth_m) > widest_m) + 1
    return np.insert(depth_m, gaps, depth_m[gaps]), np.insert(values, gaps, np.nan)


def raster(depth_m: Floats, values: Floats, pixel_m: float) -> tuple[float, float, Floats]:
    """An array on evenly spaced rows, NaN in the gaps, with the depths of its top and bottom edges."""
    step_m = float(np.median(np.diff(depth_m))) if len(depth_m) > 1 else pixel_m
    reach_m = gap_m(depth_m) / 2
    if pixel_m > 1.5 * step_m:
        starts = pixel_starts(depth_m, pixel_m)
        depth_m, values = (np.floor(depth_m[starts] / pixel_m) + 0.5) * pixel_m, block_means(values, starts)
        step_m, reach_m = pixel_m, pixel_m / 2
    centres = np.linspace(depth_m[0], depth_m[-1], round((depth_m[-1] - depth_m[0]) / step_m) + 1)
    nearest = np.searchsorted((depth_m[:-1] + depth_m[1:]) / 2, centres)
    image = values[nearest]
    image[np.abs(depth_m[nearest] - centres) > reach_m] = np.nan
    return float(depth_m[0] - step_m / 2), float(depth_m[-1] + step_m / 2), image
