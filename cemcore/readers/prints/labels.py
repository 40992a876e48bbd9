"""Finding the depth labels of a body, and reading a sample of them."""

import re
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Ints, Mask
from cemcore.readers.prints import ocr
from cemcore.readers.prints.bodies import Body
from cemcore.readers.prints.shapes import blobs, closed, grown, opened, runs
from cemcore.readers.prints.sheet import Pixels, darkness
from cemcore.readers.prints.words import LARGEST_TYPE, SHORTEST_LINE, SURE, TYPE_INK

NARROWEST_COLUMN = 14  # pixels
SMALLEST_LABEL = 5  # pixels high
TRIED_KINDS = 8  # of marks that could be the labels
TRIED_LABELS = 6  # of each kind
FIRST_READ = 16
MOST_READ = 70  # labels. The grid carries the depth between them


@dataclass(frozen=True)
class Label:
    """A number, the row of its middle, and the rows that it takes up. A `crossed` one has a line through it."""

    row: float
    depth: float
    height: int
    crossed: bool = False


@dataclass(frozen=True, eq=False)
class _Marks:
    """Marks of about one size, one above the other in a strip of the print. Labels may be `turned` by quarters."""

    dark: Pixels
    rules: Mask
    boxes: Ints
    alike: Mask
    turned: bool
    promise: float

    def read(self, box: Ints, quarters: int) -> Label | None:
        left, top, width, height, _ = box.tolist()
        reading = ocr.read_number(np.rot90(self.dark[top : top + height, left : left + width], quarters))
        crossed = bool(self.rules[max(0, left - 1) : left + width].any())
        text = re.sub(r"^\.|(?<=\d)\.(?=\d{3}$)", "", reading.text)  # a speck, or the comma of 10,500
        text = text.lstrip("-") if crossed else text
        if reading.sureness < SURE or float(text) % 5 or (crossed and text.startswith("0") and float(text)):
            return None
        return Label(top + (height - 1) / 2, float(text), height, crossed)


def read_labels(body: Body, most: int = MOST_READ) -> list[Label]:
    """Try the likeliest kinds of mark until one reads as round numbers that grow downward, and read that kind."""
    strips = [_strip(body, columns) for columns in depth_columns(body)]
    kinds = [kind for strip in strips for turned in (False, True) for kind in _kinds(*strip, turned)]
    for kind in sorted(kinds, key=lambda kind: -kind.promise)[:TRIED_KINDS]:
        sample = kind.boxes[kind.alike] if kind.alike.sum() >= TRIED_LABELS else _in_line(kind)
        for quarters in (1, 3) if kind.turned else (0,):
            tried = [kind.read(box, quarters) for box in _spread(sample, TRIED_LABELS)]
            depths = [label.depth for label in tried if label]
            if len(set(depths)) > 1 and np.mean(np.diff(depths) > 0) >= 0.5:
                return _enough_of(kind, quarters, _spread(_in_line(kind), most))
    return []


def _enough_of(kind: _Marks, quarters: int, boxes: Ints) -> list[Label]:
    """Read a few labels from end to end, and the rest unless those all lie on one even scale, as off a plotter."""
    for chosen in (_spread(boxes, FIRST_READ), boxes):
        labels = [label for box in chosen if (label := kind.read(box, quarters))]
        rows, depths = [label.row for label in labels], [label.depth for label in labels]
        if len(set(depths)) >= 0.8 * FIRST_READ and np.ptp(np.polyval(np.polyfit(depths, rows, 1), depths) - rows) < 3:
            break
    return labels


def depth_columns(body: Body) -> list[slice]:
    """Give the columns between the rules that no grid or map covers, or else the grids."""
    spans = [span for span in runs(~body.gridded & ~body.filled) if span[1] - span[0] >= NARROWEST_COLUMN]
    spans = spans or [span for span in runs(~body.filled) if span[1] - span[0] >= NARROWEST_COLUMN]
    return [slice(round(body.on_line(left, 4)) + 1, round(body.on_line(right, 4))) for left, right in spans]


def _strip(body: Body, columns: slice) -> tuple[Pixels, Mask]:
    """Give these columns without their rules and the ticks on those, and which columns the rules had."""
    dark = darkness(body.pixels[:, columns])
    ink = dark > TYPE_INK
    is_rule = (darkness(body.sample[:, columns]) > TYPE_INK).mean(axis=0) > 0.6
    rest = ink & ~is_rule & ~opened(ink, 1, SHORTEST_LINE + 10)
    # A rule that runs through a label stays where the label's ink is on both sides of it.
    dark[ink & ~rest & ~closed(rest, 1, 5)] = 0
    numbers, boxes = blobs(dark > TYPE_INK)
    beside = grown(np.pad(is_rule, 1, constant_values=True)[None], 1, 3)[0, 1:-1]
    is_tick = (boxes[:, 3] < SMALLEST_LABEL - 1) & (beside[boxes[:, 0]] | beside[boxes[:, 0] + boxes[:, 2] - 1])
    dark[np.append(False, is_tick & (boxes[:, 2] > 2))[numbers]] = 0
    return dark, is_rule


def _kinds(dark: Pixels, rules: Mask, turned: bool) -> list[_Marks]:
    ink = dark > TYPE_INK
    numbers, boxes = blobs(closed(ink, 7, 1) if turned else closed(ink, 1, 7))
    strokes = ink & ~np.roll(ink, 1, axis=0 if turned else 1)
    across, along = (boxes[:, 2], boxes[:, 3]) if turned else (boxes[:, 3], boxes[:, 2])
    # A line through a number meets several strokes, and one through the kick of a curve meets one.
    crossings = np.bincount(numbers[strokes], minlength=len(boxes) + 1)[1:] / across
    is_label = (across >= SMALLEST_LABEL) & (across <= LARGEST_TYPE) & (along > across) & (along < 8 * across)
    is_label &= crossings > 1.8
    boxes, crossings = boxes[is_label], crossings[is_label]
    shapes, clean, kinds = boxes[:, [0, 2, 3]], np.where(grown(ink, 3, 3), dark, 0), list[_Marks]()
    remaining = np.ones(len(boxes), bool)
    while remaining.any() and len(kinds) < TRIED_KINDS:
        tried = _spread(shapes[remaining], 200)
        likeness = (np.abs(tried[:, None] - shapes) <= 1 + shapes[:, 1:].min(axis=1, keepdims=True) // 4).all(axis=2)
        alike = max(likeness & remaining, key=lambda each: (crossings[each] - 1.5).sum())
        remaining &= ~alike
        promise = np.sqrt(alike.sum()) * (np.median(crossings[alike]) - 1.5) ** 2
        kinds.append(_Marks(clean, rules, boxes, alike, turned, float(promise)))
    return kinds


def _in_line(kind: _Marks) -> Ints:
    """Give all the marks in the same place and of the same type size, whatever their number of digits."""
    left, _, width, height, _ = np.median(kind.boxes[kind.alike], axis=0)
    size, usual = (kind.boxes[:, 2], width) if kind.turned else (kind.boxes[:, 3], height)
    shared = np.minimum(kind.boxes[:, 0] + kind.boxes[:, 2], left + width) - np.maximum(kind.boxes[:, 0], left)
    boxes = kind.boxes[(np.abs(size - usual) <= 1 + usual // 4) & (shared > width / 2)]
    return boxes[np.argsort(boxes[:, 1])]


def _spread(items: Ints, most: int) -> Ints:
    return items[np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]
