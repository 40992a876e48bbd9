"""Finding the ruled stretches of a print, in which a log is drawn, and straightening them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from cemcore.domain.arrays import Floats, Mask
from cemcore.readers.prints.shapes import closed, grown, opened, runs, thin
from cemcore.readers.prints.sheet import STRIP_ROWS, Pixels, darkness

BLOCK_ROWS = 32  # taller than any type, so that only a ruled line runs through a whole block
SEED_BLOCKS = 4
FEWEST_LINES = 3
GRID_LINES = 10  # with fewer vertical lines than this, they may be only the edges of the tracks
WIDEST_LINE = 9  # pixels
FAINTEST_LINE = 8  # grey levels of 255
LONGEST_JUMP = 4  # pixels that paper may move sideways from one block to the next
LOST_BLOCKS = 3  # a fold or a stamp may hide the lines for this long
SHORTEST_ROWS = 100
HEADER_SHARE = 0.9  # of the print's width: the most that a track header is high
STEEPEST_TILT = 0.03  # rows a column, which is 1.7 degrees
TILT_ROWS = 512
SAMPLED_ROWS = 3000
INKED = 40  # grey levels of 255: more than scan noise, and less than the palest yellow of a map


@dataclass(frozen=True, eq=False)
class Body:
    """The straightened rows of one ruled stretch, and the paper `above` and `below` it, where its header is.

    `top` is its first row on the sheet. `drift` has, for each row, the pixels by which it was moved to the left.
    """

    pixels: Pixels
    above: Pixels
    below: Pixels
    top: int
    drift: Floats

    @property
    def rows(self) -> int:
        return len(self.pixels)

    @property
    def bottom(self) -> int:
        return self.top + self.rows

    @cached_property
    def sample(self) -> Pixels:
        """Rows from all along it. They are drawn by lot, since every n-th row could be every line of the grid."""
        return self.pixels[np.sort(np.random.default_rng(0).permutation(self.rows)[:SAMPLED_ROWS])]

    @cached_property
    def lines(self) -> Floats:
        """The column of each vertical line that runs all along it."""
        return _line_columns(self.sample)

    @cached_property
    def gridded(self) -> Mask:
        """Which columns the horizontal lines of the depth grid cross."""
        dark = darkness(self.sample)
        is_open = np.median(dark, axis=0) < INKED
        by_row = np.minimum(dark[:, is_open], 2 * INKED).sum(axis=1, dtype=float)
        on_lines = dark[by_row >= np.percentile(by_row, [50, 99.85]) @ [0.4, 0.6]]
        is_crossed = np.percentile(on_lines, 35, axis=0) > np.percentile(dark, 55, axis=0) + FAINTEST_LINE
        is_crossed = opened(closed(is_crossed[None], 1, WIDEST_LINE), 1, 3 * WIDEST_LINE)[0]
        gridded = np.zeros_like(is_crossed)
        for left, right in runs(is_crossed):  # the depth labels are level with the lines too, but lie between none
            lines = self.lines[(self.lines > left - WIDEST_LINE) & (self.lines < right + WIDEST_LINE)]
            if len(lines) > 1:
                gridded[round(lines[0]) : round(lines[-1]) + 1] = True
        return gridded

    @cached_property
    def filled(self) -> Mask:
        """Which columns belong to a map or a VDL."""
        share = ndimage.median_filter((darkness(self.sample) > INKED).mean(axis=0), 2 * WIDEST_LINE + 1)
        return (share > 0.6) | ((share > 0.15) & ~self.gridded)

    @cached_property
    def rungs(self) -> Floats:
        """How dark the horizontal line of the depth grid is in each row. It is about zero between the lines."""
        columns = np.flatnonzero(self.gridded & ~self.filled)
        if not len(columns):
            return np.zeros(len(self.pixels))
        dark = darkness(self.pixels.take(columns[:: max(1, len(columns) // 60)], axis=1))
        return thin(np.percentile(dark, 60, axis=1, method="lower")[:, None], WIDEST_LINE, 1)[:, 0].astype(float)

    @cached_property
    def borders(self) -> Floats:
        """The columns at which a grid, a map or blank paper gives way to another, and the outermost lines."""
        kinds = np.where(self.filled, 2, self.gridded)
        changes = [self.on_line(column + 0.5, WIDEST_LINE) for column in np.flatnonzero(np.diff(kinds))]
        return np.unique([*changes, *self.lines[:1], *self.lines[-1:]])

    def on_line(self, column: float, reach: float) -> float:
        """Move a column onto the nearest vertical line, if one is within reach."""
        nearest = min(self.lines, key=lambda line: abs(line - column), default=column)
        return float(nearest if abs(nearest - column) <= reach else column)

    def is_ruled_like(self, other: "Body") -> bool:
        """Tell whether the two have the same vertical lines, wherever the paper has drifted."""
        if not len(self.lines) or not len(other.lines):
            return False
        apart = np.abs(self.lines[:, None] - other.lines) <= 2
        return bool(min(apart.any(axis=0).mean(), apart.any(axis=1).mean()) > 0.7)


def find_bodies(pixels: Pixels) -> list[Body]:
    """Find the stretches through which one set of vertical lines runs, from the top down."""
    blocks = len(pixels) // BLOCK_ROWS
    if blocks < SEED_BLOCKS or pixels.shape[1] < SHORTEST_ROWS:
        return []
    quarter = cv2.resize(pixels[: blocks * BLOCK_ROWS], None, fx=1, fy=0.25, interpolation=cv2.INTER_AREA)
    dark = darkness(np.asarray(quarter, np.uint8))
    narrow = thin(dark, 1, WIDEST_LINE)
    strength = np.sort(cv2.dilate(narrow, np.ones((1, 3))).reshape(blocks, BLOCK_ROWS // 4, -1), axis=1)[:, 1]
    lines = strength > max(FAINTEST_LINE, 2.5 * np.percentile(strength[::7], 35))
    # The stripes of a VDL look like lines, and sway together as paper does. But a line has bare paper beside it.
    lightest = np.sort(dark.reshape(blocks, BLOCK_ROWS // 4, -1), axis=1)[:, 2]
    trust = np.where(_is_bare(lightest), 1, np.float32(0.03))
    profiles = trust * narrow.reshape(blocks, BLOCK_ROWS // 4, -1).mean(axis=1, dtype=np.float32)
    seeds = np.asarray(sliding_window_view(lines, SEED_BLOCKS, axis=0).all(axis=2))
    counts = np.count_nonzero(seeds[:, 1:] & ~seeds[:, :-1], axis=1)
    free, bodies = np.ones(blocks, bool), list[Body]()
    for seed in np.argsort(-counts, kind="stable"):
        if counts[seed] >= FEWEST_LINES and free[seed : seed + SEED_BLOCKS].all():
            pattern = seeds[seed] * trust[seed]
            up = _follow(lines[:seed][::-1], free[:seed][::-1], pattern)
            shifts = np.array([*up[::-1], *_follow(lines[seed:], free[seed:], pattern)], np.float64)
            span = slice(seed - len(up), seed - len(up) + len(shifts))
            free[span] = False
            if len(shifts) >= SEED_BLOCKS:
                bodies += _straightened(pixels, span.start * BLOCK_ROWS, _refined(profiles[span], shifts))
    return _apart(bodies)


def _follow(lines: Mask, free: Mask, pattern: Floats) -> list[int]:
    """Follow a pattern of lines from block to block for as long as most of it is there, and give its shifts."""
    columns = np.flatnonzero(pattern)
    weights, jumps = pattern[columns], np.arange(-LONGEST_JUMP, LONGEST_JUMP + 1)
    shifts, shift, lost = list[int](), 0, 0
    for block, is_free in zip(lines, free, strict=True):
        if not is_free or lost > LOST_BLOCKS:
            break
        seen = block.take(columns + (shift + jumps)[:, None], mode="clip")
        shares = seen @ weights / weights.sum()
        best = np.argmax(shares - 0.03 * np.abs(jumps))
        lost = 0 if shares[best] > 0.5 else lost + 1
        if not lost:
            shift += jumps[best]
            weights += 0.1 * (seen[best] * pattern[columns] - weights)  # a curve looks like a line only for a while
        shifts.append(shift)
    return shifts[: len(shifts) - lost]


def _refined(profiles: Floats, shifts: Floats) -> Floats:
    """Bring each block's shift to a fraction of a pixel, by matching it with the lines that all the blocks share."""
    columns, blocks = np.arange(profiles.shape[1]), np.arange(len(profiles))
    for _ in range(2):
        whole = shifts.round().astype(int)
        aligned = profiles[blocks[:, None], np.clip(columns + whole[:, None], 0, columns[-1])]
        shared = np.percentile(aligned[:: max(1, len(blocks) // 100)], 30, axis=0)
        fits = np.stack([aligned @ np.roll(shared, step) for step in range(-3, 4)], axis=1)
        best = fits[:, 1:-1].argmax(axis=1) + 1
        before, peak, after = (fits[blocks, best + step] for step in (-1, 0, 1))
        fraction = np.clip((after - before) / np.maximum(2 * (2 * peak - before - after), 1e-6), -0.5, 0.5)
        shifts = ndimage.median_filter(whole + best - 3 + fraction, 5, mode="nearest")
    is_straight = np.mean(np.abs(shifts - np.median(shifts)) < 0.3) > 0.9
    return np.zeros(len(shifts)) if is_straight else ndimage.uniform_filter1d(shifts, 3, mode="nearest")


def _straightened(pixels: Pixels, top: int, shifts: Floats) -> Iterator[Body]:
    margin = round(HEADER_SHARE * pixels.shape[1])
    bottom = top + len(shifts) * BLOCK_ROWS
    first, last = max(0, top - margin - BLOCK_ROWS), min(len(pixels), bottom + margin + BLOCK_ROWS)
    rows, region, drift = np.arange(first, last), pixels[first:last], np.zeros(last - first)
    if shifts.any() or _tilts(pixels, top, min(bottom, top + TILT_ROWS))[1].any():
        middles = top + BLOCK_ROWS * (np.arange(len(shifts)) + 0.5)
        tilt = np.interp(rows, *_tilts(pixels, top, bottom))
        # Beyond the lines, the paper is taken to be turned as a whole.
        drift = np.interp(rows, middles, shifts - shifts[0]) - tilt * (rows - rows.clip(middles[0], middles[-1]))
        region = _warped(region, drift, tilt)
    for start, end in _ruled_rows(region, top - first, bottom - first):
        above, below = region[max(0, start - margin) : start], region[end : end + margin]
        yield Body(region[start:end], above, below, first + start, drift[start:end])


def _tilts(pixels: Pixels, top: int, bottom: int) -> tuple[Floats, Floats]:
    """Give rows, and at each the slope at which the horizontal lines come out sharpest."""
    bands, width = 24, pixels.shape[1]
    offsets = (np.arange(bands) + 0.5) * width / bands - width / 2
    slopes = np.array(sorted(np.arange(-30, 31) / 30 * STEEPEST_TILT, key=abs))
    edges, found = np.linspace(top, bottom, max(2, (bottom - top) // TILT_ROWS)).astype(int), []
    for start, end in pairwise(edges):
        narrow = thin(darkness(pixels[start:end]), WIDEST_LINE, 1).astype(np.float32)
        profiles = cv2.resize(narrow, (bands, end - start), interpolation=cv2.INTER_AREA)
        rows = np.arange(end - start)[:, None] + (slopes[:, None, None] * offsets).round().astype(int)
        sharpness = profiles[rows % (end - start), np.arange(bands)].sum(axis=2).var(axis=1)
        found.append(slopes[sharpness.argmax()] * (sharpness.max() > 1.1 * sharpness[0]))
    return (edges[:-1] + edges[1:]) / 2, ndimage.median_filter(found, 3, mode="nearest")


def _warped(region: Pixels, drift: Floats, tilt: Floats) -> Pixels:
    straight, columns = np.empty_like(region), np.arange(region.shape[1], dtype=np.float32)
    reach = round(STEEPEST_TILT * len(columns))
    for top in range(0, len(region), STRIP_ROWS):  # OpenCV warps no more than 32,767 rows at once
        rows, first = np.arange(top, min(top + STRIP_ROWS, len(region))), max(0, top - reach)
        from_x = columns + drift[rows, None].astype(np.float32)
        from_y = ((rows - first)[:, None] + tilt[rows, None] * (columns - len(columns) / 2)).astype(np.float32)
        source = region[first : rows[-1] + reach]
        straight[rows] = cv2.remap(source, from_x, from_y, cv2.INTER_CUBIC, borderValue=(255, 255, 255))
    return straight


def _line_columns(pixels: Pixels) -> Floats:
    """Find the lines among these rows. On a map or a VDL, a streak is no line unless it is dark."""
    dark, grey = darkness(pixels), 256.0 - cv2.cvtColor(pixels[::7], cv2.COLOR_RGB2GRAY)
    faintest = np.where(_is_bare(np.median(dark, axis=0)), FAINTEST_LINE, 2 * INKED)
    for percentile in (20, 70):  # the second finds a dotted grid
        narrow = thin(np.percentile(dark, percentile, axis=0).astype(np.float32)[None], 1, WIDEST_LINE)[0]
        spans = runs((narrow > faintest) & (narrow > 0.3 * ndimage.maximum_filter1d(narrow, 5)))
        if len(spans) >= GRID_LINES:
            break
    # Only the darkest part places a line, or the shading under a quiet amplitude would move the zero of its scale.
    shades = np.percentile(grey, percentile, axis=0)
    return np.array([np.average(range(a, b), weights=(shades[a:b] - shades[a:b].max() / 2).clip(0)) for a, b in spans])


def _is_bare(dark: Floats | Pixels) -> Mask:
    """Tell which columns have mostly bare paper around them."""
    return ndimage.uniform_filter1d((dark < INKED).astype(np.float32), 3 * WIDEST_LINE) > 0.6


def _ruled_rows(region: Pixels, top: int, bottom: int) -> list[tuple[int, int]]:
    """Find to the row where the lines start and end. A header has the edges of the tracks, but not their grids."""
    sample = region[top : bottom : max(1, (bottom - top) // SAMPLED_ROWS) | 1]
    dark, columns = darkness(sample), _line_columns(sample).round().astype(int)
    if len(on_paper := columns[_is_bare(np.median(dark, axis=0))[columns]]) >= GRID_LINES:
        columns = on_paper
    elif len(columns) < GRID_LINES:
        columns = np.union1d(columns, np.flatnonzero(np.percentile(dark, 25, axis=0) > INKED))
    if len(columns) < FEWEST_LINES:
        return []
    beside = [darkness(region.take(columns + step, axis=1, mode="clip")) for step in (-1, 0, 1)]
    along = np.maximum.reduce(beside)
    inked = along > np.minimum(INKED, 0.5 * np.percentile(along[top:bottom:7], 70, axis=0))
    inked = np.where(inked[top:bottom].mean(axis=0) < 0.8, closed(inked, 5, 1), inked)
    is_ruled = opened(inked, 15, 1).mean(axis=1) > 0.6
    is_long = opened(is_ruled[:, None], BLOCK_ROWS * 2, 1)
    spans = runs(closed(is_long, BLOCK_ROWS / 2, 1)[:, 0] & grown(is_long, BLOCK_ROWS, 1)[:, 0])
    return [(int(a), int(b)) for a, b in spans if min(b, bottom) - max(a, top) >= SHORTEST_ROWS]


def _apart(bodies: list[Body]) -> list[Body]:
    """Of two bodies that share rows, keep the one that was found first, which has more lines, unless it is a scrap."""
    kept: list[Body] = []
    for body in bodies:
        shared = [each for each in kept if min(body.bottom, each.bottom) - max(body.top, each.top) > BLOCK_ROWS / 2]
        if 3 * sum(len(each.pixels) for each in shared) < body.rows - len(body.above):
            kept = [each for each in kept if each not in shared] + [body]
        elif not shared:
            kept.append(body)
    return sorted(kept, key=lambda body: body.top)
