"""Reading a map's legend: which value each of its colours stands for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Mask
from cemcore.readers.prints import ocr
from cemcore.readers.prints.shapes import blobs, grown, opened, runs
from cemcore.readers.prints.words import SURE, Lettering, Phrase

THINNEST_BAR = 5  # pixels
THICKEST_BAR = 45
SHORTEST_BAR = 30
SAME_COLOUR = 12  # levels of 255, within one swatch
WHITE = 250  # the level from which a swatch beyond the last label stands for no data
FEWEST_COLOURS = 5


@dataclass(frozen=True, eq=False)
class Bar:
    """A strip of colours and the phrases along it. `colours` has one for each pixel along it, from `start` on."""

    box: Phrase
    upright: bool
    start: int
    colours: Floats
    is_dithered: bool
    labels: tuple[Phrase, ...]

    @property
    def places(self) -> Floats:
        """Where each label points. One that is set flush with an end of the bar stands for that end."""
        first, last = self.start - 0.5, self.start + len(self.colours) - 0.5
        spans = np.array([(p.top, p.bottom) if self.upright else (p.left, p.right) for p in self.labels]) - 0.5
        places = spans.mean(axis=1)
        if len(places) == 2 or not self.upright:
            reach = 1.5 * self.labels[0].height
            places[0] = first if spans[0, 0] <= first + reach else places[0]
            places[-1] = last if spans[-1, 1] >= last - reach else places[-1]
        return places


@dataclass(frozen=True, eq=False)
class Legend:
    """The value of each colour, which is NaN for one that means no data. `low` and `high` are its ends, as printed."""

    colours: Floats
    values: Floats
    low: float
    high: float
    step: float
    is_dithered: bool


def find_bars(lettering: Lettering) -> list[Bar]:
    """Find the strips whose colour changes along their length and not across it."""
    # An outline joins the palest swatches to the rest.
    painted = lettering.bars | _small_cells(lettering)
    bars = []
    for left, top, width, height, area in blobs(opened(painted, THINNEST_BAR, THINNEST_BAR))[1].tolist():
        upright, (across, along) = height > width, sorted([width, height])
        if along < max(SHORTEST_BAR, 3 * across) or across > THICKEST_BAR or area < 0.8 * width * height:
            continue
        box = Phrase(left, top, left + width, top + height, lettering.pixels[:0, :0, 0])
        labels = _labels_beside(box, lettering) if upright else _labels_along(box, lettering)
        if not upright and labels and not labels[0].is_level_with(box):
            # A bar that fades to white is longer than it seems.
            left = round(labels[0].column) if labels[0].right < box.left else left
            box = replace(box, left=left, right=labels[-1].right if labels[-1].left > box.right else box.right)
        patch = lettering.pixels[box.top : box.bottom, box.left : box.right].astype(float)
        patch = patch if upright else patch.transpose(1, 0, 2)
        inset = patch.shape[1] // 4
        inner = patch[:, inset:-inset]
        is_dithered = bool(np.median(np.abs(np.diff(inner, axis=1)).mean(axis=(1, 2))) > 3)
        colours = inner.mean(axis=1) if is_dithered else np.median(inner, axis=1)
        if len(np.unique(colours // (2 * SAME_COLOUR), axis=0)) >= FEWEST_COLOURS and inner.std(axis=1).mean() < 30:
            bars.append(Bar(box, upright, box.top if upright else box.left, colours, is_dithered, labels))
    return bars


def read_legend(bar: Bar, ends: tuple[float, float] | None = None) -> Legend | None:
    """Give each colour its value, from the labels or from the values that the user gave for the `ends`."""
    if len(bar.labels) > 1:
        places, numbers = bar.places, _evened(bar.places, _numbers(bar.labels))
    else:
        places, numbers = np.array([bar.start - 0.5, bar.start + len(bar.colours) - 0.5]), None
    if ends:
        is_falling = numbers is not None and (numbers[-1] - numbers[0]) * (ends[1] - ends[0]) < 0
        places, numbers = places[[0, -1]], np.array(ends[::-1] if is_falling else ends)
    if numbers is None:
        return None
    swatches = _swatches(bar.colours)
    if swatches is None:
        middles = np.arange(1.0, len(bar.colours) - 1)
        colours = ndimage.median_filter(bar.colours, (5, 1))[1:-1]  # without the lines between blurred swatches
        step = np.ptp(numbers) / min(len(np.unique(colours.round(), axis=0)), 32)
    else:
        middles, colours = swatches
        pitch = np.median(np.diff(middles))
        step = np.ptp(numbers) * pitch / np.ptp(places)
        # Labels stand at the edges of swatches or at their middles, to within a pixel or two.
        lattice = bar.start + np.concatenate([middles, middles - pitch / 2, middles[-1:] + pitch / 2])
        is_edge = np.arange(len(lattice)) >= len(middles)
        nearest = np.abs(places[:, None] - lattice).argmin(axis=1)
        lattice = lattice[is_edge == (is_edge[nearest].mean() >= 0.5)]
        places = lattice[np.abs(places[:, None] - lattice).argmin(axis=1)]
        step = np.ptp(numbers) / max(1, round(np.ptp(places) / pitch))
    values = np.interp(middles + bar.start, places, numbers)
    if swatches is not None:
        values = numbers.min() + np.round((values - numbers.min()) * 2 / step) * step / 2
    is_beyond = (middles + bar.start < places[0] - 1) | (middles + bar.start > places[-1] + 1)
    values[is_beyond & (colours.min(axis=1) >= WHITE)] = np.nan
    return Legend(colours, values, float(numbers[0]), float(numbers[-1]), float(step), bar.is_dithered)


def grey_legend(low: float, high: float) -> Legend:
    """Make the legend that a sector map in greys is often printed without: black is quiet, and white rings."""
    greys = np.arange(0.0, 256)
    return Legend(
        greys[:, None].repeat(3, axis=1), low + greys / 255 * (high - low), low, high, abs(high - low) / 32, True
    )


def _small_cells(lettering: Lettering) -> Mask:
    """Mark the ink around, and the paper within, each small box that holds nothing."""
    numbers, boxes = blobs(~lettering.ink)
    is_cell = (boxes[:, 4] == boxes[:, 2] * boxes[:, 3]) & (boxes[:, 2:4].max(axis=1) < SHORTEST_BAR)
    cells = np.append(False, is_cell & (boxes[:, 2:4].min(axis=1) >= THINNEST_BAR))[numbers]
    return grown(cells, 3, 3)


def _labels_beside(box: Phrase, lettering: Lettering) -> tuple[Phrase, ...]:
    """Find the column of short phrases to the right of an upright bar, or else to its left."""
    short = [p for p in lettering.phrases if p.right - p.left < 8 * p.height]
    beside = [p for p in short if box.top - p.height <= p.row <= box.bottom + p.height]
    right = [p for p in beside if -2 <= p.left - box.right <= 3 * p.height]
    left = [p for p in beside if -2 <= box.left - p.right <= 3 * p.height]
    return tuple(sorted(left if len(left) > len(right) else right, key=lambda p: p.row))


def _labels_along(box: Phrase, lettering: Lettering) -> tuple[Phrase, ...]:
    """Find the nearest row of numbers over, under or at the ends of a level bar, within its own track."""
    reach = 0.4 * (box.right - box.left)
    near = [p for p in lettering.phrases if box.left - reach <= p.column <= box.right + reach]
    near = [p for p in near if max(box.top - p.bottom, p.top - box.bottom) <= 2 * min(p.height, p.right - p.left + 4)]
    for nearest in sorted(near, key=lambda p: abs(p.row - box.row)):
        row = [p for p in near if p.is_level_with(nearest) and (p.number is not None or p.height > p.right - p.left)]
        rules = np.flatnonzero(lettering.rules[round(nearest.row)])
        first = max(rules[rules < box.left + 2], default=0) if not nearest.is_level_with(box) else 0
        last = min(rules[rules > box.right - 3], default=np.inf) if first else np.inf
        if len(row := [p for p in row if first < p.column < last]) > 1:
            return tuple(sorted(row, key=lambda p: p.column))
    return ()


def _numbers(labels: Sequence[Phrase]) -> Floats:
    """Read the labels, which may be turned."""
    readings = [label.digits for label in labels]
    if np.median([label.height / (label.right - label.left) for label in labels]) > 2:
        turned = [[ocr.read_number(np.rot90(label.dark, quarters)) for label in labels] for quarters in (1, 3)]
        readings = max(turned, key=lambda each: sum(reading.sureness for reading in each))
    return _with_points([each.text if each.sureness >= SURE / 2 else "" for each in readings])


def _with_points(texts: Sequence[str]) -> Floats:
    """A decimal point is one pixel, so the numbers that seem to lack it take the others'."""
    decimals = Counter(len(text.partition(".")[2]) for text in texts if "." in text)
    decimals.update(len(text) - 1 for text in texts if text.startswith("0") and text.isdigit() and len(text) > 1)
    places = decimals.most_common(1)[0][0] if decimals else 0
    scales = [10**places if "." not in text and len(text.lstrip("-")) > places else 1 for text in texts]
    return np.array([float(text) / scale if text else np.nan for text, scale in zip(texts, scales, strict=True)])


def _evened(places: Floats, numbers: Floats) -> Floats | None:
    """Let the labels vote on one even scale. A first label such as -500 only says that its swatch is open-ended."""
    read = np.flatnonzero(np.isfinite(numbers))
    is_regular = np.ptp(np.diff(places)) <= 0.3 * np.median(np.diff(places))
    along = np.arange(len(places), dtype=float) if is_regular else places
    best, votes = numbers, np.zeros(len(numbers), bool)
    for one, other in combinations(read, 2):
        line = numbers[one] + (along - along[one]) * (numbers[other] - numbers[one]) / (along[other] - along[one])
        agree = np.abs(line - numbers) < np.ptp(line) / len(line) * (0.02 if is_regular else 0.2)
        if agree.sum() > votes.sum():
            best, votes = line, agree
    agreeing = np.flatnonzero(votes)
    reaches_ends = len(agreeing) and agreeing[0] <= len(votes) // 6 and agreeing[-1] >= len(votes) * 5 // 6 - 1
    if reaches_ends and len(agreeing) >= max(min(3, len(votes)), len(votes) / 2):
        return best.round(6)
    return None


def _swatches(colours: Floats) -> tuple[Floats, Floats] | None:
    """Give the middle and the colour of each swatch of a stepped legend, or None if its colour changes smoothly."""
    changes = np.abs(np.diff(colours, axis=0)).max(axis=1)
    spans = runs(changes <= min(SAME_COLOUR, 1 + 3 * np.median(changes)))
    spans = spans[spans[:, 1] - spans[:, 0] >= 2]
    lengths = spans[:, 1] - spans[:, 0]
    if len(spans) < FEWEST_COLOURS or lengths.sum() < 0.4 * len(colours) or np.median(changes) > 2:
        return None
    middles = spans.mean(axis=1)
    pitch = np.median(np.diff(middles))
    # A black swatch runs into its outline, and two that are alike run into each other.
    for _ in range(2):
        fit = np.polyfit(np.cumsum(np.append(0, np.round(np.diff(middles) / pitch).clip(1))), middles, 1)
        pitch = fit[0]
    places = np.arange(fit[1] % pitch, len(colours) - 1, pitch)
    places = places[(places > pitch / 3) & (places < len(colours) - 1 - pitch / 3)]
    if np.median(np.abs(middles[:, None] - places).min(axis=1)) > 0.2 * pitch:
        return None
    return places, np.array([np.median(colours[max(0, round(each) - 1) : round(each) + 2], axis=0) for each in places])
