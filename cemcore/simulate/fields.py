"""Smooth random fields, along the pipe and round it."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import Interval


def smooth(values: Floats, depth_m: Floats, sigma_m: float) -> Floats:
    """A Gaussian average along the pipe."""
    return gaussian_filter1d(values, sigma_m / (depth_m[1] - depth_m[0]), axis=0, mode="nearest")


def wander(rng: Generator, depth_m: Floats, sigma_m: float) -> Floats:
    """A curve of mean 0 and variance 1 that changes over about `sigma_m`, whatever the depth step."""
    knots_m = np.arange(depth_m[0] - 4 * sigma_m, depth_m[-1] + 4 * sigma_m, sigma_m / 4)
    knots = gaussian_filter1d(rng.standard_normal(len(knots_m)), 4)
    return np.interp(depth_m, knots_m, knots) * np.sqrt(8 * np.sqrt(np.pi))


def blotches(rng: Generator, depth_m: Floats, azimuths: int, sigma_m: float, sigma_deg: float) -> Floats:
    """A map of mean 0 and variance 1, seamless round the pipe."""
    white = rng.standard_normal((len(depth_m), azimuths), dtype=np.float32)
    sigmas = (sigma_m / (depth_m[1] - depth_m[0]), sigma_deg * azimuths / 360)
    field = gaussian_filter(white, sigmas, mode="wrap", truncate=3)
    return field / field.std()


def inside(interval: Interval, depth_m: Floats) -> Mask:
    return (depth_m >= interval.top_m) & (depth_m < interval.bottom_m)


def plateau(interval: Interval, depth_m: Floats, edge_m: float) -> Floats:
    """1 inside the interval and 0 outside, with ramps of `edge_m` centred on its ends."""
    return np.clip(np.minimum(depth_m - interval.top_m, interval.bottom_m - depth_m) / edge_m + 0.5, 0, 1)


def degrees_from(bearing_deg: Floats, azimuths: int) -> Floats:
    """How far each azimuth lies from each row's bearing, from 0 to 180."""
    azimuth_deg = np.arange(azimuths, dtype=np.float32) * (360 / azimuths)
    return 180 - np.abs(np.abs(azimuth_deg - (bearing_deg % 360).astype(np.float32)[:, None]) - 180)
