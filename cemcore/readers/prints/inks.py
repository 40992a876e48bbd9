"""Telling one curve's ink from the paper, the grid and the other inks."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Mask
from cemcore.readers.prints.header import COLOURED, Colour
from cemcore.readers.prints.sheet import Pixels

SAME_HUE = 0.85  # the cosine of the angle between two hues, which is 32 degrees
FAINTEST_INK = 25  # levels of 255
HIDING = 70  # levels of 255: on a line of the grid that is nearer to black than this, black cannot be seen
SEEN = 0.45  # of the ink's usual strength


@dataclass(frozen=True, eq=False)
class Ink:
    """How much of an ink each pixel has, from 0 to 1. Where it is `hidden`, the grid has that very colour."""

    strength: Floats
    hidden: Mask

    @property
    def seen(self) -> Mask:
        return self.strength >= SEEN


def is_same_ink(one: Colour, other: Colour) -> bool:
    hues = [_hue(one), _hue(other)]
    return not any(hue.any() for hue in hues) or float(hues[0] @ hues[1]) > SAME_HUE


def find_ink(pixels: Pixels, colour: Colour, with_columns: bool = True) -> Ink:
    """Measure an ink over a track. The grid is what nearly all of a row has, or, `with_columns`, of a column."""
    red, green, blue = (each.astype(np.float32) for each in cv2.split(np.ascontiguousarray(pixels)))
    if (hue := _hue(colour)).any():
        # Thin lines lose much of their colour in a JPEG or a scan, but they keep its hue.
        amount = hue[0] * red + hue[1] * green + hue[2] * blue
        chroma = ((red - green) ** 2 + (green - blue) ** 2 + (blue - red) ** 2) / 3
        amount[amount * np.abs(amount) < SAME_HUE**2 * chroma] = 0
        full = float(np.linalg.norm(np.array(colour) - np.mean(colour)))
    else:
        lightest = np.maximum(np.maximum(red, green), blue)
        amount = np.maximum(255 - lightest - (lightest - np.minimum(np.minimum(red, green), blue)), 0)
        full = 255.0
    grid = np.percentile(amount[:, ::2], 20, axis=1, method="lower")[:, None] + np.zeros_like(amount[:1])
    if with_columns:
        grid = np.maximum(grid, _column_lines(amount))
    excess = np.maximum(amount - grid, 0)
    usual = max(float(np.percentile(excess.max(axis=1), 70)), 2 * FAINTEST_INK)
    darkest = min(full, max(usual, float(np.percentile(amount[grid < FAINTEST_INK][::3], 99.8)) if usual else 0))
    room = np.minimum(usual, darkest - grid)
    hidden = (room < HIDING * darkest / 255) & (grid > FAINTEST_INK)
    return Ink(np.where(hidden, 0, np.minimum(excess / np.maximum(room, FAINTEST_INK), 1)), hidden)


def _column_lines(amount: Floats) -> Floats:
    """Give the darkness of the vertical lines. On a scan they wander by a pixel, and fade in places."""
    sample = amount[:: max(1, len(amount) // 2000) | 1]
    always = np.percentile(ndimage.maximum_filter1d(sample, 3, axis=1), 8, axis=0)
    # A curve may stay on one line for most of the log, so no line is taken for darker than it is a tenth of the time.
    is_crisp = np.median(np.ptp(np.percentile(sample[:, always >= always.max() / 3], [8, 40], axis=0), axis=0)) < 5
    return np.percentile(sample, 8, axis=0) if is_crisp else np.minimum(np.percentile(sample, 80, axis=0), 1.5 * always)


def _hue(colour: Colour) -> Floats:
    """Give the direction in which a colour differs from grey. It is zero for black and the greys."""
    chroma = np.array(colour, np.float32) - np.float32(np.mean(colour))
    return chroma / np.linalg.norm(chroma) if np.ptp(colour) >= COLOURED else np.zeros(3, np.float32)
