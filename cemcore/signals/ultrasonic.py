"""An impedance map with its failed fits masked and its collars found."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case
from cemcore.signals.depth import distance_m, nearest, rows_in, step_m
from cemcore.signals.joints import map_collars

_POSSIBLE_MRAYL = (-2.0, 14.0)
_USUAL_MRAYL = (0.0, 10.0)
_LEAST_KNOWN = 0.6  # of a ring


@dataclass(frozen=True, eq=False)
class ImpedanceMap:
    """Rows by azimuths, in MRayl."""

    depth_m: Floats
    bridged: Floats  # without NaN: collars and failed fits are filled from the nearest sound reading
    unseen: Floats  # the share of each ring with no sound reading within a metre
    logged: Mask  # rows that hold any number
    valid: Mask  # rows with enough sound readings, or in a collar
    collars_m: Floats
    in_collar: Mask


def read_map(case: Case) -> ImpedanceMap:
    """The case must have an ultrasonic source."""
    channel = case.channel("impedance")
    assert channel is not None
    depth, raw = channel.depth_m.astype(float), channel.values.reshape(len(channel.values), -1)
    failed = failed_fits(raw) | _flagged(case, depth, raw.shape[1])
    sound = 1 - failed.mean(axis=1) >= _LEAST_KNOWN
    logged: Mask = np.isfinite(raw).sum(axis=1) > 0

    filled, unseen = _filled(depth, raw, failed | ~sound[:, None])
    collars = map_collars(depth, np.where(logged, _unrest(depth, filled, failed), np.nan))
    in_collar = distance_m(depth, collars) <= 0.3 + step_m(depth) / 2
    clear = sound & ~in_collar
    if clear.any():
        filled = filled[np.flatnonzero(clear)[nearest(depth[clear], depth)]]
    valid = sound | (in_collar & (distance_m(depth, depth[clear]) < 1))
    return ImpedanceMap(depth, filled, unseen, logged, valid, collars, in_collar)


def failed_fits(impedance: Floats) -> Mask:
    """Nulls, impossible values, and the extremes that a fit returns again and again when it fails."""
    failed = ~((impedance > _POSSIBLE_MRAYL[0]) & (impedance < _POSSIBLE_MRAYL[1]))
    odd = ~failed & ((impedance < _USUAL_MRAYL[0]) | (impedance > _USUAL_MRAYL[1]))
    values, which, counts = np.unique(impedance[odd], return_inverse=True, return_counts=True)
    if len(values):
        # Rounded data repeats every value, so a count is judged against those of the values beside it.
        beside = ndimage.median_filter(counts, 7, mode="constant", cval=1)
        failed[odd] = (counts >= 5 * beside + 3)[which]
    return failed | (impedance == 0).all(axis=1, keepdims=True)


def window_shape(image: Floats | Mask, depth_m: Floats, length_m: float, width_deg: float) -> tuple[int, int]:
    """Odd numbers of rows and azimuths."""
    return rows_in(depth_m, length_m), 2 * round(width_deg / 360 * image.shape[1] / 2) + 1


def smoothed(image: Floats | Mask, depth_m: Floats, length_m: float, width_deg: float = 0) -> Floats:
    """The mean over a window that wraps around the pipe."""
    rows, columns = window_shape(image, depth_m, length_m, width_deg)
    along = _window_sums(np.pad(image.astype(np.float32, copy=False), ((rows // 2,) * 2, (0, 0)), "symmetric"), rows)
    if columns > 1:
        along = _window_sums(np.pad(along, ((0, 0), (columns // 2,) * 2), "wrap").T, columns).T
    return along / np.float32(rows * columns)


def _window_sums(image: Floats, size: int) -> Floats:
    """Down the first axis, by doubling. Unlike a running sum, it rounds alike however the map is rotated."""
    length, start, span = len(image) - size + 1, 1, 1
    total = image[:length]
    while 2 * span <= size:
        image, span = image[:-span] + image[span:], 2 * span
        if size & span:
            total, start = total + image[start : start + length], start + span
    return total


def bearing_deg(pixels: Mask) -> int:
    """The mean direction of the marked pixels, from the map's first azimuth."""
    directions = np.exp(2j * np.pi * np.arange(pixels.shape[1]) / pixels.shape[1])
    return round(np.angle(pixels.sum(axis=0) @ directions, deg=True)) % 360


def bodies_of(pixels: Mask) -> Ints:
    """Numbers the connected bodies, with 0 outside them. The first azimuth touches the last."""
    labels, count = ndimage.label(np.column_stack([pixels, pixels[:, 0]]), np.ones((3, 3)))
    left, right = labels[pixels[:, 0], 0], labels[pixels[:, 0], -1]
    root = np.arange(count + 1, dtype=labels.dtype)
    while (root[left] != root[right]).any():
        lower = np.minimum(root[left], root[right])
        np.minimum.at(root, left, lower)
        np.minimum.at(root, right, lower)
        root = root[root]
    return root[labels[:, :-1]]


def _flagged(case: Case, depth_m: Floats, azimuths: int) -> Mask:
    """Readings that the tool itself marked as bad."""
    flags = case.channel("flags")
    if flags is None or flags.width != azimuths or flags.values.ndim == 1:
        return np.zeros((len(depth_m), 1), dtype=bool)
    logged = distance_m(depth_m, flags.depth_m) <= step_m(flags.depth_m)
    return (flags.values > 0)[nearest(flags.depth_m, depth_m)] & logged[:, None]


def _filled(depth_m: Floats, image: Floats, missing: Mask) -> tuple[Floats, Floats]:
    """Fills from within a metre along the pipe, else from beside it in the ring. The latter's share is returned too."""
    filled, unseen = image.astype(np.float32), missing.copy()
    for azimuth in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        known, gaps = np.flatnonzero(~missing[:, azimuth]), np.flatnonzero(missing[:, azimuth])
        source = known[nearest(depth_m[known], depth_m[gaps])]
        filled[gaps, azimuth] = image[source, azimuth]
        unseen[gaps, azimuth] = np.abs(depth_m[source] - depth_m[gaps]) > 1
    share = unseen.mean(axis=1)
    for row in np.flatnonzero((share > 0) & (share < 1)):
        known, gaps = np.flatnonzero(~unseen[row]), np.flatnonzero(unseen[row])
        filled[row, gaps] = filled[row, known[np.searchsorted(known, gaps) - 1]]
    filled[share == 1] = 0
    return filled, share


def _unrest(depth_m: Floats, image: Floats, failed: Mask) -> Floats:
    """How noisy a row is, and how far it lies from the rows both above and below. A boundary differs from only one."""
    reach, rows = max(1, round(0.6 / step_m(depth_m))), np.arange(len(image))
    above, below = (np.abs(image - image[(rows + lag).clip(0, len(rows) - 1)]).mean(axis=1) for lag in (-reach, reach))
    around = np.abs(np.diff(image, axis=1, append=image[:, :1])).mean(axis=1)
    return np.minimum(above, below) / 2 + around + 3 * failed.mean(axis=1)
