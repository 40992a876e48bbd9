"""From the colours of a map to its values, and from the greys of a VDL to a waveform."""

import math
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.prints import Traced
from cemcore.readers.prints.curves import Trace
from cemcore.readers.prints.header import Entry
from cemcore.readers.prints.legends import WHITE, Legend, grey_legend
from cemcore.readers.prints.shapes import grown
from cemcore.readers.prints.sheet import Pixels, packed

FARTHEST_COLOUR = 45  # levels of 255 from the nearest colour of the legend, beyond which a pixel is null
EXACT_COLOUR = 3
BLURRED_COLOUR = 12  # by which noise may move a colour
LEAST_FIT = 0.97  # the correlation at which a map's greys are taken to show the sectors' mean
LEAST_READ = 0.7  # the share of a map's pixels that must have a colour of its legend
MOST_UNCLEAR = 0.02  # the share that may have a colour which stands for more than one value
DARKER = 30  # levels of 255 by which a line over a map is darker than what lies on both sides of it
FRAME_ROWS = 2
SECTORS = 8  # a sector map is drawn smooth, but a radial tool has no more than this
VDL_CYCLES = 8  # a VDL shows about 20 cycles; what varies more slowly than in this share of it is only its shading
MOST_COLUMNS = 180


def read_map(pixels: Pixels, entry: Entry, rungs: Floats) -> Trace:
    """Give each pixel the value of the nearest colour in the legend. Lines that are drawn over the map are null."""
    legend = entry.legend
    assert legend
    inside = _inside(pixels, entry)
    if legend.is_dithered:
        inside = np.asarray(cv2.blur(inside, (3, 3)), np.uint8)
    nearest, distances = _looked_up(inside, legend)
    is_exact = bool(np.mean(distances <= EXACT_COLOUR) > 0.9)
    meanings, is_clear = _meanings(legend, EXACT_COLOUR if is_exact else BLURRED_COLOUR)
    values, is_known = meanings[nearest], distances <= (EXACT_COLOUR if is_exact else FARTHEST_COLOUR)
    if np.mean(~is_clear[nearest]) > MOST_UNCLEAR:  # to blank only those would leave the others to speak for the ring
        return Trace(values, Traced(legend.step), "its legend has one colour for different values, as in a grey copy")
    is_known &= is_clear[nearest]
    share = float(is_known.mean())
    grey = cv2.cvtColor(inside, cv2.COLOR_RGB2GRAY).astype(np.int16)
    is_blank = np.percentile(inside.min(axis=2), 10, axis=1) >= WHITE
    values[~is_known | is_blank[:, None] | _ruled_rows(grey, rungs, is_exact)[:, None]] = np.nan
    values[:, _ruled_columns(grey)] = values[:FRAME_ROWS] = values[-FRAME_ROWS:] = np.nan
    if entry.role == "sectors" or values.shape[1] > MOST_COLUMNS:
        count = SECTORS if entry.role == "sectors" else MOST_COLUMNS
        values = values[:, ((np.arange(count) + 0.5) * values.shape[1] / count).astype(int)]
    lowest, highest = float(np.nanmin(legend.values)), float(np.nanmax(legend.values))
    # Noise moves a colour to the next swatch.
    traced = Traced(legend.step * (1 if is_exact else 2), lowest, highest)
    return Trace(values, traced, "" if share >= LEAST_READ else f"only {share:.0%} of it has its legend's colours")


def read_sectors_by_mean(pixels: Pixels, entry: Entry, rungs: Floats, means: Floats) -> Trace:
    """Read a sector map in greys that has no legend. The curve of the sectors' mean shows what each grey stands for."""
    greys = read_map(pixels, replace(entry, legend=grey_legend(0, 1)), rungs)
    rows = np.isfinite(means) & ((greys.values > 0.02) & (greys.values < 0.98)).all(axis=1)
    shades, means = greys.values[rows].mean(axis=1), means[rows]
    if greys.trouble or rows.mean() < 0.3 or not np.ptp(shades) or abs(np.corrcoef(shades, means)[0, 1]) < LEAST_FIT:
        return replace(greys, trouble="its legend could not be read")
    line = np.polyfit(shades, means, 1)
    step = max(2 * float(np.std(means - np.polyval(line, shades))), greys.traced.scaled(abs(line[0])).resolution)
    ends = sorted(np.polyval(line, [0, 1]).tolist())
    return Trace(np.polyval(line, greys.values).clip(0), Traced(step, *ends))


def read_vdl(pixels: Pixels, entry: Entry) -> tuple[Trace, float]:
    """Give a waveform in which dark is positive, and the column of its first sample."""
    first = math.floor(entry.left) + 2
    inside = pixels[:, first : math.ceil(entry.right) - 1].astype(np.float32)
    sample = inside[:: max(1, len(inside) // 500)].reshape(-1, 3)
    # A VDL in two colours varies along the line between them, as a grey one does from black to white.
    direction = np.linalg.eigh(np.cov(sample.T))[1][:, -1].astype(np.float32)
    shade = inside @ (direction if direction.sum() < 0 else -direction) / (255 * math.sqrt(3))
    shade = ndimage.convolve1d(
        ndimage.uniform_filter1d(shade, 4, axis=0), [0.25, 0.5, 0.25], axis=1
    )  # undoes dithering
    wave = shade - ndimage.uniform_filter1d(shade, shade.shape[1] // VDL_CYCLES | 1, axis=1)
    wave[inside.min(axis=(1, 2)) > 255 - DARKER] = np.nan  # blank paper
    return Trace(wave, Traced(1.0)), first


def _inside(pixels: Pixels, entry: Entry) -> Pixels:
    """Give the columns of a map without its frame, which is black like the best cement."""
    inside = pixels[:, math.ceil(entry.left - 0.5) : math.floor(entry.right + 0.5) + 1]
    grey = np.percentile(inside[:: max(1, len(inside) // 1000)].max(axis=2), 90, axis=0)
    is_map = grey > 0.9 * np.median(grey) - 5
    is_map[[0, -1]] = False
    first, last = np.flatnonzero(is_map)[[0, -1]]
    return np.ascontiguousarray(inside[:, min(first, 4) : max(last, len(grey) - 5) + 1])


def _looked_up(pixels: Pixels, legend: Legend) -> tuple[Ints, Floats]:
    """Give the place in the legend of each pixel's nearest colour, and how far that is. Each is looked up once."""
    codes, places = packed(pixels), np.zeros(2**24, np.int32)
    places[codes] = 1
    used = np.flatnonzero(places)
    places[used] = np.arange(len(used))
    colours = (used[:, None] >> np.array([0, 8, 16]) & 255).astype(np.float32)
    distances, nearest = cv2.batchDistance(colours, legend.colours.round().astype(np.float32), cv2.CV_32F, K=1)
    return nearest.ravel()[places[codes]].astype(np.int16), distances.ravel()[places[codes]].astype(np.float32)


def _meanings(legend: Legend, blur: float) -> tuple[Floats, Mask]:
    """Give the value of each colour of a legend, and whether the colours within `blur` of it have much the same one.

    A colour that the legend has in several places stands for their middle.
    """
    apart = np.linalg.norm(legend.colours.round()[:, None] - legend.colours.round(), axis=2)
    is_same = (apart == 0) & np.isfinite(legend.values)
    with np.errstate(invalid="ignore"):
        values = is_same @ np.nan_to_num(legend.values) / is_same.sum(axis=1)
    is_far = np.abs(legend.values[:, None] - legend.values) > abs(legend.high - legend.low) / 4
    return values.astype(np.float32), ~(is_far & (apart <= blur)).any(axis=1)


def _ruled_rows(grey: np.ndarray, rungs: Floats, is_exact: bool) -> Mask:
    """Tell in which rows the depth grid is drawn across the map. It may be all of its lines, or the heavy ones."""
    rows = grey.mean(axis=1)
    is_darker = ndimage.grey_closing(rows, 7) - rows > DARKER / 3
    ruled = np.zeros(len(rows), bool)
    weights = ndimage.uniform_filter1d(rungs, 3) * (rungs > 0.3 * rungs.max())
    for lines in (weights > 0, weights > 0.8 * weights.max()):
        if lines.any() and is_darker[lines].mean() > 0.5:
            ruled |= lines
    return ruled if is_exact else grown(ruled[:, None], 3, 1)[:, 0] & (ruled | is_darker)


def _ruled_columns(grey: np.ndarray) -> Mask:
    sample = grey[:: max(1, len(grey) // 1000)]
    return (ndimage.grey_closing(sample, (1, 5)) - sample > DARKER).mean(axis=0) > 0.6
