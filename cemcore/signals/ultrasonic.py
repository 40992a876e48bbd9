"""An impedance map with its failed fits masked and its collars found."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case
from cemcore.signals import faults
from cemcore.signals.depth import BED_M, SPAN_M, distance_m, nearest, rows_in, running_median, step_m
from cemcore.signals.frozen_rings import frozen_rings
from cemcore.signals.joints import map_collars
from cemcore.signals.repeats import isolated, repeated
from cemcore.signals.tension import slack

# No material lies outside the first range, and real files mark failed fits by repeating a value outside the second.
_POSSIBLE_MRAYL = (-2.0, 14.0)
_USUAL_MRAYL = (0.0, 10.0)
_RING_M = 0.16  # the usual step of 6 in; finer rows are averaged to it, as nothing thinner bears on a grade
_BLOCK_PIXELS = 50_000  # few enough to stay in the cache, which makes smoothing several times faster

# Set on our simulator.
_VALUES_BESIDE = 7  # a value is a mark if it comes up far more often than these, which rounding repeats too
_MARK_TIMES = 5
_LEAST_KNOWN = 0.6  # of a ring
COLLAR_REACH_M = 0.3  # half the length of a coupling, and the beam's width
_DISTURBED = 1.3  # times the roughness of the rings around


@dataclass(frozen=True, eq=False)
class ImpedanceMap:
    """Rows by azimuths, in MRayl."""

    depth_m: Floats
    bridged: Floats  # without NaN: collars and failed fits are filled from the nearest sound reading
    read_at: Ints  # the row that each ring of `bridged` was read at: its own, unless it is bridged
    unseen: Floats  # the share of each ring with no sound reading within a metre
    valid: Mask  # rows with enough sound readings, or in a collar
    faults: Mapping[str, Mask]  # the other rows, by the reason
    collars_m: Floats
    in_collar: Mask


def read_map(case: Case) -> ImpedanceMap:
    """Read the impedance map of a case that has one."""
    depth, raw, failed_share, unmeasured = _rings(case)
    measured = ~np.any(list(unmeasured.values()), axis=0)
    unmeasured[faults.STANDING] |= frozen_rings(depth, raw, measured)
    measured &= ~unmeasured[faults.STANDING]
    sound = measured & (failed_share <= 1 - _LEAST_KNOWN)

    filled, unseen = _filled(depth, raw, np.isnan(raw) | ~sound[:, None])
    roughness = np.where(measured, _roughness(depth, filled), np.nan)
    usual = running_median(roughness, rows_in(depth, 2 * BED_M))
    collars = map_collars(depth, roughness, usual)
    in_collar = distance_m(depth, collars) <= COLLAR_REACH_M + step_m(depth) / 2
    # Every ring that is bridged is a guess, so those that a collar leaves calm are kept.
    clear = sound & ~(in_collar & (roughness > _DISTURBED * usual))
    read_at = np.flatnonzero(clear)[nearest(depth[clear], depth)] if clear.any() else np.arange(len(depth))
    valid = sound | (in_collar & (distance_m(depth, depth[clear]) < SPAN_M))
    reasons = {reason: rows & ~valid for reason, rows in {**unmeasured, faults.FAILED_FITS: measured}.items()}
    return ImpedanceMap(depth, filled[read_at], read_at, unseen, valid, reasons, collars, in_collar)


def _rings(case: Case) -> tuple[Floats, Floats, Floats, dict[str, Mask]]:
    """The map at a step of about `_RING_M`, or its own if that is coarser.

    Returns the depths, the mean of the sound readings at each pixel or NaN, the share of failed fits in each ring, and
    the rings that are no measurement, by the reason.
    """
    channel = case.channel("impedance")
    assert channel is not None
    depth, raw = channel.depth_m.astype(float), channel.values.reshape(len(channel.values), -1)
    failed = failed_fits(raw)
    failed |= _flagged(case, depth, raw.shape[1])

    step = step_m(depth)
    together = int(_RING_M / step)
    ring = (depth - depth[0] + step / 2) // (together * step) if together > 1 else np.arange(len(depth))
    starts = np.flatnonzero(np.diff(ring, prepend=-1))
    sizes = np.diff(starts, append=len(depth))
    total, count = np.zeros((2, len(starts), raw.shape[1]), np.float32)
    for offset in range(sizes.max()):
        rows = (starts + offset).clip(max=len(depth) - 1)
        sound = ~failed[rows] & (offset < sizes)[:, None]
        np.add(total, raw[rows], out=total, where=sound)
        count += sound

    def mean(values: Floats | Mask) -> Floats:
        return np.add.reduceat(values, starts, dtype=float) / sizes

    null = np.isnan(np.fmax.reduce(raw, axis=1))
    unmeasured = {
        faults.NO_DATA: mean(null) == 1,
        faults.REPEATED: mean(repeated(depth, raw) & ~failed.all(axis=1)) > 0,
        faults.STANDING: mean(slack(case, depth) & ~null) > 0,
        faults.SPARSE: mean(isolated(depth) & ~null) > 0,
    }
    failed_share = 1 - count.mean(axis=1) / (sizes * mean(~null)).clip(1)
    count[count == 0] = np.nan
    return mean(depth), total / count, failed_share, unmeasured


def failed_fits(impedance: Floats) -> Mask:
    """Nulls, impossible values, and the extremes that a fit returns again and again when it fails."""
    failed = impedance >= _USUAL_MRAYL[0]
    failed &= impedance <= _USUAL_MRAYL[1]
    np.logical_not(failed, out=failed)  # in place, as a long map is large
    odd = impedance[failed]
    possible = (odd > _POSSIBLE_MRAYL[0]) & (odd < _POSSIBLE_MRAYL[1])
    values, which, counts = np.unique(odd[possible], return_inverse=True, return_counts=True)
    if len(values):
        beside = scipy.ndimage.median_filter(counts, _VALUES_BESIDE, mode="constant", cval=1)
        possible[possible] = (counts < _MARK_TIMES * (beside + 1))[which]
        failed[failed] = ~possible
    failed[~impedance.any(axis=1)] = True
    return failed


def columns_in(image: Floats | Mask, width_deg: float) -> int:
    """The odd number of azimuths that comes nearest to this width."""
    return 2 * round(width_deg / 360 * int(image.shape[1]) / 2) + 1


def smoothed(image: Floats | Mask, depth_m: Floats, length_m: float, width_deg: float = 0) -> Floats:
    """The mean over a window that wraps around the pipe."""
    rows, columns = rows_in(depth_m, length_m), columns_in(image, width_deg)
    length, azimuths = image.shape
    mirrored = np.pad(np.arange(length), (rows // 2, rows // 2 + 1), "symmetric")
    width = azimuths + columns - 1
    means, block_rows = np.empty(image.shape, np.float32), max(rows, _BLOCK_PIXELS // width)
    for top in range(0, length, block_rows):
        block, out = image[mirrored[top : top + block_rows + rows]], means[top : top + block_rows]
        wrapped = np.hstack([block[:, azimuths - columns // 2 :], block, block[:, : columns // 2]], dtype=np.float32)
        sums = _window_sums(_window_sums(wrapped.ravel(), rows, width), columns, 1)
        np.divide(sums[: len(out) * width].reshape(-1, width)[:, :azimuths], rows * columns, out=out)
    return means


def _window_sums(values: Floats, size: int, stride: int) -> Floats:
    """Of `size` values, `stride` apart, by doubling. Unlike a running sum, it rounds alike however a map is rotated."""
    length, start, span = len(values) - (size - 1) * stride, stride, 1
    total = values[:length]
    while 2 * span <= size:
        values, span = values[: -span * stride] + values[span * stride :], 2 * span
        if size & span:
            total, start = total + values[start : start + length], start + span * stride
    return total


def bearing_deg(pixels: Mask) -> int:
    """The mean direction of the marked pixels, from the map's first azimuth."""
    directions = np.exp(2j * np.pi * np.arange(pixels.shape[1]) / pixels.shape[1])
    return round(np.angle(pixels.sum(axis=0) @ directions, deg=True)) % 360


def bodies_of(pixels: Mask) -> Ints:
    """Numbers the connected bodies, with 0 outside them. The first azimuth touches the last."""
    labels, count = scipy.ndimage.label(np.column_stack([pixels, pixels[:, 0]]), np.ones((3, 3)))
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
    flagged: Mask = (flags.values > 0)[nearest(flags.depth_m, depth_m)]
    flagged[~logged] = False
    return flagged


def _filled(depth_m: Floats, image: Floats, missing: Mask) -> tuple[Floats, Floats]:
    """Fills from within a metre along the pipe, else from beside it in the ring. The latter's share is returned too."""
    filled, unseen = image.astype(np.float32), missing.copy()
    for azimuth in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        known, gaps = np.flatnonzero(~missing[:, azimuth]), np.flatnonzero(missing[:, azimuth])
        source = known[nearest(depth_m[known], depth_m[gaps])]
        filled[gaps, azimuth] = image[source, azimuth]
        unseen[gaps, azimuth] = np.abs(depth_m[source] - depth_m[gaps]) > SPAN_M
    share = unseen.mean(axis=1)
    for row in np.flatnonzero((share > 0) & (share < 1)):
        known, gaps = np.flatnonzero(~unseen[row]), np.flatnonzero(unseen[row])
        filled[row, gaps] = filled[row, known[np.searchsorted(known, gaps) - 1]]
    filled[share == 1] = 0
    return filled, share


def _roughness(depth_m: Floats, image: Floats) -> Floats:
    """How noisy a row is, and how far it lies from the rows past a collar on both sides. A boundary differs on one."""
    reach, rows = max(1, round(2 * COLLAR_REACH_M / step_m(depth_m))), np.arange(len(image))
    above, below = (np.abs(image - image[(rows + lag).clip(0, len(rows) - 1)]).mean(axis=1) for lag in (-reach, reach))
    around = np.abs(np.diff(image, axis=1, append=image[:, :1])).mean(axis=1)
    return np.minimum(above, below) / 2 + around
