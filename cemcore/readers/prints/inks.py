"""Telling one curve's ink from the paper, the grid and the other inks."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Mask
from cemcore.readers.prints.bodies import WIDEST_LINE
from cemcore.readers.prints.shapes import grown
from cemcore.readers.prints.sheet import Pixels, darkness

Colour = tuple[int, int, int]
BLACK: Colour = (0, 0, 0)
COLOURED = 40  # levels of 255 between a colour's strongest and weakest part
SAME_HUE = 0.85  # the cosine of the angle between two hues, which is 32 degrees
FAINTEST_INK = 25  # levels of 255
FAINTEST_TINT = 9
SHADING = 150  # levels of 255, from which a fill is as dark as a pen
YELLOW = 200  # the mean of red and green above which a colour is too pale for a pen
HIDING = 0.27  # on a line of the grid that lacks less than this share of the ink's darkness, the ink cannot be seen
SEEN = 0.45  # of the ink's usual strength


@dataclass(frozen=True, eq=False)
class Ink:
    """How much of an ink each pixel has, from 0 to 1. It is `hidden` where it is `ruled` in that very colour."""

    strength: Floats
    hidden: Mask
    ruled: Mask

    @property
    def seen(self) -> Mask:
        return self.strength >= SEEN


def is_same_ink(one: Colour | None, other: Colour | None) -> bool:
    """An ink that is not known is taken for black."""
    hues = [_hue(one or BLACK), _hue(other or BLACK)]
    return not any(hue.any() for hue in hues) or float(hues[0] @ hues[1]) > SAME_HUE


def find_ink(pixels: Pixels, colour: Colour | None, with_columns: bool = True) -> Ink:
    """Measure an ink over a track. The grid is what nearly all of a row has, or, `with_columns`, of a column."""
    red, green, blue = (each.astype(np.float32) for each in cv2.split(_unshaded(pixels, colour)))
    lightest, darkest = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    if (hue := _hue(colour or BLACK)).any():
        # In a JPEG or a scan, the colour of a thin line is faint and smeared, while its darkness stays sharp.
        tint = hue[0] * red + hue[1] * green + hue[2] * blue
        chroma = ((red - green) ** 2 + (green - blue) ** 2 + (blue - red) ** 2) / 3
        is_tinted = (tint > FAINTEST_TINT) & (tint**2 > SAME_HUE**2 * chroma)
        amount = columns = np.maximum(255 - darkest - _grid(255 - lightest, 255 - lightest), tint) * is_tinted
    else:
        amount = np.maximum(255 - lightest - (lightest - darkest), 0)
        is_other = (lightest - darkest > COLOURED) & (red + green < 2 * YELLOW)
        columns = np.where(is_other, 255, amount)  # a line runs on under the other pens
    grid = _grid(amount, columns if with_columns else None)
    excess = np.maximum(amount - grid, 0)
    usual = max(float(np.percentile(excess.max(axis=1), 60)), 2 * FAINTEST_INK)
    full = max(usual, float(np.percentile(np.where(grid[::3] < FAINTEST_INK, amount[::3], 0), 99.8)))
    room = np.minimum(usual, full - grid)
    hidden = (room < HIDING * full) & (grid > FAINTEST_INK)
    return Ink(np.where(hidden, 0, np.minimum(excess / np.maximum(room, FAINTEST_INK), 1)), hidden, grid > FAINTEST_INK)


def _unshaded(pixels: Pixels, colour: Colour | None) -> Pixels:
    """Make broad fills as white as the paper, unless they are the curve's own full ink. Lines over them stay."""
    pixels = np.array(pixels)
    fill = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((3, WIDEST_LINE), np.uint8)).astype(np.uint8)
    dark = darkness(fill)
    is_fill = dark > FAINTEST_INK
    over, under = pixels[is_fill].astype(np.float32), fill[is_fill].astype(np.float32)
    chroma, hue = under - under.mean(axis=1, keepdims=True), _hue(colour or BLACK)
    is_alike = (
        chroma @ hue > SAME_HUE * np.linalg.norm(chroma, axis=1) if hue.any() else np.ptp(under, axis=1) < COLOURED
    )
    # A pure colour lacks a channel, in which a line over it is taken to be as dark as in the others.
    shade = (over.sum(axis=1, keepdims=True) + 1) / (under.sum(axis=1, keepdims=True) + 1)
    cleared = np.minimum(255 * (over + FAINTEST_INK * shade) / (under + FAINTEST_INK), 255)
    pixels[is_fill] = np.where((is_alike & (dark[is_fill] > SHADING))[:, None], over, cleared)
    return pixels


def _grid(amount: Floats, columns: Floats | None) -> Floats:
    """Give the darkness of the horizontal lines in `amount`, and of the vertical ones in `columns`."""
    rows = _as_lines(np.percentile(amount[:, ::4], 20, axis=1, method="lower"))[:, None]
    return np.maximum(rows, np.zeros_like(amount[:1]) if columns is None else _as_lines(_column_lines(columns)))


def _as_lines(profile: Floats) -> Floats:
    """Keep the lines of a profile. A broad band of full ink is shading, and belongs to the curve."""
    return np.where(ndimage.grey_opening(profile, WIDEST_LINE + 2) > SHADING, 0, profile)


def _column_lines(amount: Floats) -> Floats:
    """Give the darkness of the vertical lines. On a scan they wander by a pixel, and fade in places."""
    sample = amount[:: max(1, len(amount) // 2000) | 1]
    # A curve may stay on one line for most of the log, so a line is what its column has on nearly every row.
    rarely, often, mostly = np.percentile(sample, [8, 40, 92], axis=0)
    always = np.percentile(ndimage.maximum_filter1d(sample, 3, axis=1), 8, axis=0)
    is_crisp = np.median((often - rarely)[often >= often.max() / 3]) < 3
    # Where lines vary, they are as dark as they mostly are. But one that is darker than the others has a curve on it.
    usual = np.median(ndimage.maximum_filter1d(mostly, 5)[always >= always.max() / 4])
    if is_crisp:  # a pen that is lighter than the grid makes a line lighter where it crosses it
        return np.where(rarely > FAINTEST_INK, np.maximum(rarely, np.minimum(often, usual)), rarely)
    return np.clip(np.minimum(mostly, 3 * always), 0, np.maximum(usual, 1.2 * always))


def _hue(colour: Colour) -> Floats:
    """Give the direction in which a colour differs from grey. It is zero for black and the greys."""
    chroma = np.array(colour, np.float32) - np.float32(np.mean(colour))
    return chroma / np.linalg.norm(chroma) if np.ptp(colour) >= COLOURED else np.zeros(3, np.float32)


def inks_in(pixels: Pixels) -> list[Colour]:
    """Name the inks that are drawn on most rows of a track."""
    sample = pixels[:: max(1, len(pixels) // 1500) | 1]
    coloured = sample[(np.ptp(sample, axis=2) >= COLOURED) & (sample[..., :2].mean(axis=2) < YELLOW)]
    inks = [BLACK]
    while len(coloured) > len(sample) / 4:
        tried = [(r, g, b) for r, g, b in coloured[:: len(coloured) // 20 + 1].tolist()]
        chroma = coloured - coloured.mean(axis=1, keepdims=True)
        hues = chroma / np.linalg.norm(chroma, axis=1, keepdims=True)
        alike = max((hues @ _hue(each) > SAME_HUE for each in tried), key=np.sum)
        inks.append(colour_of(coloured[alike]))
        coloured = coloured[~alike]
    seen = {each: find_ink(sample, each).seen for each in inks}
    for each in set(inks) - {BLACK}:  # in a JPEG, a coloured line has grey stretches and edges
        seen[BLACK] &= ~grown(seen[each], 1, WIDEST_LINE)
    return [each for each, where in seen.items() if where.any(axis=1).mean() > 0.4]


def colour_of(pixels: Pixels) -> Colour:
    """Give the colour of the ink among these pixels. Greys count as black."""
    dark = 255 - pixels.min(axis=1)
    red, green, blue = np.median(pixels[dark >= 0.7 * dark.max()], axis=0).astype(int).tolist()
    return (red, green, blue) if np.ptp([red, green, blue]) >= COLOURED else BLACK
