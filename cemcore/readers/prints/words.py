"""Taking a header apart into its rules, its sample lines and its phrases. A phrase is read when it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cemcore.domain.arrays import Mask
from cemcore.readers.prints import ocr
from cemcore.readers.prints.shapes import blobs, closed, grown, opened, thin
from cemcore.readers.prints.sheet import Pixels, darkness

TYPE_INK = 100  # grey levels of 255
PALEST_PATCH = 24
USUAL_WIDTH = 850  # pixels, at which the sizes below hold
SHORTEST_LINE = 29  # pixels: longer than the tops of five digits that touch
SHORTEST_RULE = 19  # pixels: taller than a bracket
SMALLEST_TYPE = 4  # pixels
LARGEST_TYPE = 26
SURE = 0.7  # the least sureness at which a number counts as read


@dataclass(frozen=True, eq=False)
class Phrase:
    """Words that stand close together on one line. `right` and `bottom` lie just outside them."""

    left: int
    top: int
    right: int
    bottom: int
    dark: Pixels

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def row(self) -> float:
        return (self.top + self.bottom - 1) / 2

    @property
    def column(self) -> float:
        return (self.left + self.right - 1) / 2

    @cached_property
    def text(self) -> str:
        return ocr.read_text(self.dark).text

    @cached_property
    def digits(self) -> ocr.Reading:
        """How it reads as a number."""
        return ocr.read_number(self.dark) if self.right - self.left < 8 * self.height else ocr.Reading()

    @property
    def number(self) -> float | None:
        return float(self.digits.text) if self.digits.sureness >= SURE else None

    def is_level_with(self, other: "Phrase") -> bool:
        return abs(self.row - other.row) <= 0.45 * max(self.height, other.height)


@dataclass(frozen=True, eq=False)
class Lettering:
    """`lines` are horizontal, be they solid or dashed, and `rules` are vertical. `bars` are solid patches."""

    pixels: Pixels
    ink: Mask
    lines: Mask
    rules: Mask
    bars: Mask
    phrases: list[Phrase]


def joined(phrases: Sequence[Phrase]) -> str:
    return " ".join(phrase.text for phrase in phrases)


def find_lettering(pixels: Pixels) -> Lettering:
    """Find what is drawn and written on a part of a print."""
    size = max(1, min(pixels.shape[1] / USUAL_WIDTH, 1.6))
    dark = darkness(pixels)
    ink = dark > TYPE_INK
    bars = opened(cv2.medianBlur(dark, 3) > PALEST_PATCH, 7, 7)
    solid = opened(ink, 7, 7)
    rules = opened(ink, SHORTEST_RULE * size, 1)
    lines = opened(ink, 1, SHORTEST_LINE * size)
    rest = ink & ~rules & ~lines
    numbers, boxes = blobs(rest)
    is_flat = np.append(False, boxes[:, 3] <= 3 * size)[numbers]
    dashed = opened(closed(is_flat, 1, 9 * size), 1, 1.3 * SHORTEST_LINE * size)
    # The last dashes of a line, and the frayed edges of a scanned one, would join the numbers beside them.
    is_narrow = np.append(False, boxes[:, 2] <= 1)[numbers] & grown(rules, 1, 3)
    stray = np.unique(numbers[is_narrow | (is_flat & (grown(dashed, 3, 25) | grown(lines, 3, 1)))])
    is_type = np.append(False, (boxes[:, 3] <= LARGEST_TYPE * size) & ((boxes[:, 2] > 1) | (boxes[:, 3] < 14 * size)))
    is_type[stray] = False
    glyphs = is_type[numbers] & ~solid
    heights = boxes[is_type[1:] & (boxes[:, 3] >= SMALLEST_TYPE), 3]
    space = np.median(heights) + 1 if len(heights) else 1
    phrases = _phrases(np.where(grown(glyphs, 3, 3) & ~(ink & ~glyphs), dark, 0), glyphs, rules, space)
    # The rule beside a coloured patch shows only in how much darker it is.
    narrow = thin(255 - cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), 1, 9) > TYPE_INK / 2
    rules = opened(narrow | (ink & ~solid), SHORTEST_RULE * size, 1)
    return Lettering(pixels, ink, lines | dashed, rules, bars, phrases)


def _phrases(dark: Pixels, glyphs: Mask, rules: Mask, space: float) -> list[Phrase]:
    numbers, boxes = blobs(closed(glyphs, 1, space) & ~rules)
    filled = np.zeros(glyphs.shape, bool)
    for left, top, width, height, _ in boxes:  # a minus sign or a decimal point joins by the box of its neighbour
        inset = height // 4
        filled[top + inset : top + height - inset // 2, left : left + width] = True
    numbers, boxes = blobs((closed(filled, 1, space) & ~rules) | (numbers > 0))
    return [
        Phrase(left, top, left + width, top + height, dark[top : top + height, left : left + width])
        for left, top, width, height, _ in boxes.tolist()
        if SMALLEST_TYPE <= height <= 2 * LARGEST_TYPE and width >= 2
    ]
