"""From the colours of a map to its values, and from the greys of a VDL to a waveform."""

import math

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.prints import Traced
from cemcore.readers.prints.curves import Trace
from cemcore.readers.prints.header import Entry
from cemcore.readers.prints.legends import WHITE, Legend
from cemcore.readers.prints.shapes import grown
from cemcore.readers.prints.sheet import Pixels, packed

FARTHEST_COLOUR = 45  # levels of 255 from the nearest colour of the legend, beyond which a pixel is null
EXACT_COLOUR = 3
LEAST_READ = 0.7  # the share of a map's pixels that must have a colour of its legend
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
    values, distances = _looked_up(inside, legend)
    is_exact = bool(np.mean(distances <= EXACT_COLOUR) > 0.9)
    is_known = distances <= (EXACT_COLOUR if is_exact else FARTHEST_COLOUR)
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


def _looked_up(pixels: Pixels, legend: Legend) -> tuple[Floats, Floats]:
    """Give the value of each pixel's nearest colour, and how far that is. Each colour is looked up once."""
    codes, is_used = packed(pixels), np.zeros(2**24, bool)
    is_used[codes] = True
    used = np.flatnonzero(is_used)
    colours, owners = np.unique(legend.colours.round(), axis=0, return_inverse=True)
    # A colour that the legend has in several places stands for their middle, or for nothing if they are far apart.
    shared = [legend.values[owners.ravel() == place] for place in range(len(colours))]
    known = [each[np.isfinite(each)] for each in shared]
    values = [
        each.mean() if len(each) and np.ptp(each) < abs(legend.high - legend.low) / 4 else np.nan for each in known
    ]
    distances, nearest = KDTree(colours).query(used[:, None] >> np.array([0, 8, 16]) & 255)
    places = np.searchsorted(used, codes)
    return np.array(values, np.float32)[nearest][places], distances.astype(np.float32)[places]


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
