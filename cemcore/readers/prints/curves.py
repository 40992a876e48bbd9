"""From the ink in a track to the values of its curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.prints import Traced
from cemcore.readers.prints.header import Entry
from cemcore.readers.prints.inks import Ink, find_ink, is_same_ink
from cemcore.readers.prints.paths import LONGEST_GAP, TOUCHING, Path, bridged, follow
from cemcore.readers.prints.shapes import grown, opened, runs
from cemcore.readers.prints.sheet import Pixels
from cemcore.readers.prints.wraps import SIDES, turns

MARGIN = 3  # pixels beyond the edges of a track, into which a thick pen reaches
OUTSIDE = -0.6  # the share of its worth that ink loses there
WIDEST_PEN = 7  # pixels
WRAPPED_ROW = 0.001  # the cost of each row of a curve, other than the amplitude, that lies beyond its track
STRAY_ROWS = 20  # calibration marks may stand this near to the ends of a log
AGREEING_PIXELS = 1.5  # of the main curve, within which its amplified copy must lie
FEWEST_COMPARED = 100  # rows
RIVAL_ROWS = 61  # a second stroke that runs for this long is a curve, and no label
USUAL_GAIN = 5  # of an amplified copy that the header does not list


@dataclass(frozen=True, eq=False)
class Trace:
    """A value for each row. `trouble` says why they cannot be trusted, if they cannot."""

    values: Floats
    traced: Traced
    trouble: str = ""


@dataclass(frozen=True, eq=False)
class _Pen:
    """One curve's ink over its track, which starts at the column `start`."""

    entry: Entry
    start: int
    ink: Ink

    @classmethod
    def of(cls, pixels: Pixels, entry: Entry) -> "_Pen":
        start, end = max(0, math.floor(entry.left) - MARGIN), math.ceil(entry.right) + MARGIN + 1
        first = max(0, start - MARGIN)
        wide = find_ink(pixels[:, first : end + MARGIN], entry.ink)
        # Ink that goes on beyond the margin is the next track's, such as a black map.
        for side in (wide.strength[:, : round(entry.left) - first + 2], wide.strength[:, : -2 * MARGIN - 3 : -1]):
            side[ndimage.maximum_filter1d(side[:, 0], 3) > 0.2] = 0
        columns = slice(start - first, end - first)
        return cls(entry, start, Ink(*(each[:, columns] for each in vars(wide).values())))

    @property
    def width(self) -> int:
        return self.ink.strength.shape[1]

    @property
    def pixel(self) -> float:
        return abs(self.entry.span) / self.entry.width

    def value(self, columns: Floats) -> Floats:
        entry = self.entry
        return entry.low + entry.span * (columns + self.start - entry.left) / entry.width

    def column(self, values: Floats) -> Floats:
        entry = self.entry
        return entry.left - self.start + (values - entry.low) / entry.span * entry.width

    def path(self, favour: Floats | None = None) -> Path:
        """Follow the curve. Ink beyond the edges may be the next track's curve, so any inside them comes first."""
        beyond = np.abs(np.arange(self.width) + self.start - self.entry.left - self.entry.width / 2)
        outside = np.where(beyond > self.entry.width / 2 + 0.5, np.float32(OUTSIDE), np.float32(0))
        return follow(self.ink, self.entry.is_dashed, outside if favour is None else outside + favour)

    def without(self, path: Path) -> "_Pen":
        return replace(self, ink=replace(self.ink, strength=self.ink.strength * ~path.covers(self.width)))

    def values_on(self, path: Path, is_vouched: Mask | bool = False) -> Floats:
        """Give the curve's values. Rows that are vouched for are known not to have wrapped."""
        entry, costs = self.entry, np.zeros((len(path.middle), len(SIDES)))
        if entry.role == "amplitude":  # free pipe may stay beyond the track for miles, but no amplitude is negative
            costs[:, 2 if entry.span > 0 else 1] = 1
        else:
            costs[:, 1:] = WRAPPED_ROW
        costs[:, 1:] += 10 * WRAPPED_ROW * np.reshape(is_vouched, (-1, 1))
        width, columns = entry.width, _off_shading(self, path)
        first, last = ((each + self.start - entry.left) / width for each in (path.first, path.last))
        # A stroke that runs out at the left edge while there is ink at the right has wrapped, and dips back in there.
        at_right = grown(self.ink.seen[:, -self.width // 8 :].max(axis=1, keepdims=True), 9, 1)[:, 0]
        is_stroke = ((first < 0.03) & (last > 0.08) & (last < 0.7))[:, None]
        costs[(is_stroke & ~opened(is_stroke, LONGEST_GAP, 1))[:, 0] & at_right, 0] += 0.1  # a thicker one is shading
        first[:STRAY_ROWS] = first[-STRAY_ROWS:] = np.nan
        turned = columns + width * turns(first, last, costs)
        values = self.value(bridged(turned, self.ink.hidden))
        # A curve that is lost from where it runs out at the top of its scale until it comes back there lies beyond it.
        reach = last if entry.span > 0 else 1 - first
        is_out = ndimage.maximum_filter1d(reach > 1 - (MARGIN + 1) / width, LONGEST_GAP)
        for start, end in runs(np.isnan(values)):
            if (ends := [row for row in (start - 1, end) if 0 <= row < len(values)]) and is_out[ends].all():
                values[start:end] = max(entry.low, entry.high)
        return np.where(np.isnan(turned) & path.seen, np.nan, values)


def trace_curve(pixels: Pixels, entry: Entry, others: Sequence[Entry]) -> Trace:
    """Trace a curve among the `others` of its header."""
    pen = _Pen.of(pixels, entry)
    rivals = _rivals(entry, others)
    if len(rivals) > 1 or any(each.is_dashed == entry.is_dashed for each in rivals):
        return Trace(np.full(len(pixels), np.nan), Traced(pen.pixel), "another curve in its track has the same pen")
    if rivals and entry.is_dashed:
        pen = pen.without(follow(pen.ink))
    return _checked(pen, pen.values_on(pen.path()))


def trace_amplitude(pixels: Pixels, entry: Entry, others: Sequence[Entry]) -> Trace:
    """Trace the amplitude, and take its low values from the amplified copy wherever the two agree."""
    listed = next((each for each in others if each.role == "amplified" and each.shares_track(entry)), None)
    rivals = [each for each in _rivals(entry, others) if each is not listed]
    if not all(each.is_dashed > entry.is_dashed for each in rivals):
        return trace_curve(pixels, entry, others)
    pen, is_listed = _Pen.of(pixels, entry), bool(listed and listed.is_read)
    copied = replace(entry, high=entry.low + entry.span / USUAL_GAIN)
    if listed and is_listed:
        copied = replace(listed, left=entry.left, right=entry.right)
    is_shared = is_same_ink(entry.ink, copied.ink)
    copy = replace(pen, entry=copied) if is_shared else _Pen.of(pixels, copied)
    path = pen.path(_backing(pen, copy, is_listed) if is_shared else None)
    expected = copy.column(pen.value(bridged(_off_shading(pen, path), pen.ink.hidden)))
    apart = np.abs(np.arange(pen.width) - expected[:, None]) * copy.pixel / pen.pixel  # in pixels of the main curve
    near, copy = apart <= 1 + AGREEING_PIXELS, copy.without(path) if is_shared else copy
    values = pen.values_on(path, (near & copy.ink.seen).max(axis=1))
    if not rivals:
        values[_has_rival(pen.without(path), (apart <= 2 * WIDEST_PEN) & is_shared, path)] = np.nan
    return _refined(_checked(pen, values), pen, path, copy, near) if is_listed else _checked(pen, values)


def _refined(trace: Trace, pen: _Pen, path: Path, copy: _Pen, near: Mask) -> Trace:
    """Trace the amplified copy `near` where the main curve puts it. It is also the check of both scales."""
    found = follow(copy.ink, copy.entry.is_dashed, near.astype(np.float32))
    fine, values = copy.value(bridged(found.middle, copy.ink.hidden)), trace.values
    top = max(copy.entry.low, copy.entry.high) - 2 * pen.pixel
    is_own_stroke = (copy.column(fine) - pen.column(values) > WIDEST_PEN) | (
        not is_same_ink(pen.entry.ink, copy.entry.ink)
    )
    is_compared = (values < top) & np.isfinite(fine) & is_own_stroke
    stroke = np.nan_to_num(path.last - path.first) / 2  # of a thick pen, or of a steep stretch
    agrees = is_compared & (np.abs(fine - values) <= (AGREEING_PIXELS + stroke) * pen.pixel)
    if is_compared.sum() > max(FEWEST_COMPARED, 0.3 * (values < top).sum(), 2 * agrees.sum()):
        return replace(trace, trouble="its amplified copy disagrees with it, so one of the two scales was misread")
    if agrees.sum() > 0.8 * (values < top).sum():  # the finer resolution is claimed only where it is the rule
        trace = replace(trace, traced=replace(trace.traced, amplified_below=top, amplified_resolution=copy.pixel))
    return replace(trace, values=np.where(agrees, np.maximum(fine, 0), values))


def trace_collars(pixels: Pixels, entry: Entry) -> Trace:
    """A collar locator rests on one column and kicks to both sides. Each row gives the tip of its longer kick."""
    reach = round(entry.width / 4)
    start = max(0, round(entry.left) - reach)
    ink = find_ink(pixels[:, start : round(entry.right) + reach], entry.ink, with_columns=False)
    seen, each = ink.strength > 0.6, np.arange(ink.strength.shape[1])
    kicks = (opened(seen, 1, WIDEST_PEN + 2) & ~opened(seen, 1, 4 * reach)).mean(axis=0)
    is_inside = (each + start > entry.left - MARGIN) & (each + start < entry.right - MARGIN / 2)
    rests = (grown(seen, 1, 3).mean(axis=0) > 0.6) & is_inside
    pen = _Pen(entry, start, ink)
    if not rests.any():
        return trace_curve(pixels, entry, ())
    rest = int(np.argmax(ndimage.uniform_filter1d(seen.mean(axis=0), 3) * rests * (kicks + 1e-3)))
    is_paper = ~seen & (np.abs(each - rest) > 1)
    left = rest - 1 - np.where(is_paper & (each < rest), each, -1).max(axis=1)
    right = np.where(is_paper & (each > rest), each, len(each)).min(axis=1) - 1 - rest
    left, right = left - np.median(left), right - np.median(right)
    columns = rest + np.where(right >= left, right, -left).clip(-4 * reach, 4 * reach)
    columns[ink.hidden[:, rest] | (left + right > 3.6 * reach)] = np.nan
    return Trace(pen.value(bridged(columns, np.zeros_like(seen))), Traced(pen.pixel))


def _rivals(entry: Entry, others: Sequence[Entry]) -> list[Entry]:
    """Give the other curves of a track that have the same ink. A collar locator keeps to its own column."""
    beside = (each for each in others if each is not entry and each.shape == "curve" and each.shares_track(entry))
    return [each for each in beside if is_same_ink(each.ink, entry.ink) and each.role != "collars"]


def _checked(pen: _Pen, values: Floats) -> Trace:
    """A curve that stays on an edge of its track may lie anywhere beyond it."""
    low, high = sorted([pen.entry.low, pen.entry.high])
    if low >= 0:  # under its scale, a curve was more likely unwrapped wrongly than really so low
        values = np.where(values < low - 2 * MARGIN * pen.pixel, np.nan, np.maximum(values, low))
    is_wrapped = bool((values > high + MARGIN * pen.pixel).any())
    traced = Traced(pen.pixel, None if low == 0 else low + pen.pixel, None if is_wrapped else high - pen.pixel)
    # Free pipe may be beyond the scale for miles. Any other curve that seems so was more likely lost.
    share = np.mean(values <= (np.inf if pen.entry.role == "amplitude" else high + MARGIN * pen.pixel))
    return Trace(values, traced, "" if share >= 0.4 else f"its ink was found on only {share:.0%} of the rows")


def _backing(pen: _Pen, copy: _Pen, is_listed: bool) -> Floats:
    """Where a curve and its amplified copy have one ink, the curve is the stroke that has the copy at its place."""
    columns = copy.column(pen.value(np.arange(pen.width, dtype=float))).round().astype(int)
    reach = round(2 * pen.pixel / copy.pixel) | 1
    is_near = grown(copy.ink.seen & ~copy.ink.ruled, LONGEST_GAP, reach).take(columns, axis=1, mode="clip")
    is_apart = np.abs(columns - np.arange(pen.width)) > reach
    favour = np.where(is_near, np.float32(0.7), np.float32(-0.55 if is_listed else -0.1))
    return favour * ((columns < pen.width - reach) & is_apart)


def _has_rival(rest: _Pen, expected: Mask, path: Path) -> Mask:
    """Tell where a second solid curve of the same ink runs that nothing accounts for. Either could be the amplitude."""
    is_explained = expected | grown(path.covers(rest.width), 5, 2 * TOUCHING) | grown(rest.ink.ruled, 1, 3)
    other = follow(Ink(rest.ink.strength * ~is_explained, np.zeros_like(expected), rest.ink.ruled))
    # Passing over a stroke to the left, which would read as better cement, is the safe choice.
    is_there = (other.seen & ~(other.middle < path.middle)) | rest.ink.ruled.all(axis=1)
    is_long = ndimage.uniform_filter1d(is_there.astype(float), RIVAL_ROWS) > 0.8
    found = np.zeros_like(is_long)
    for start, end in runs(is_long):
        # A stroke that keeps to one column is a cut-off line, or a heavy line of the grid.
        is_straight = np.ptp(np.nanpercentile(other.middle[max(0, start - 9) : end + 9], [10, 90])) < TOUCHING
        found[max(0, start - RIVAL_ROWS // 2) : end + RIVAL_ROWS // 2] |= not is_straight
    return found


def _off_shading(pen: _Pen, path: Path) -> Floats:
    """Where the track is shaded from an edge up to the curve, in the curve's own ink, the curve is the free side."""
    left, right = pen.entry.left - pen.start, pen.entry.right - pen.start
    for near, far, free in (
        (path.first - left, path.last - left, path.last),
        (right - path.last, right - path.first, path.first),
    ):
        touches = near <= MARGIN
        for is_wide in (far > WIDEST_PEN, (far > 1.5 * WIDEST_PEN) & (far < 4 * WIDEST_PEN)):
            if (is_wide & touches).sum() > max(FEWEST_COMPARED, is_wide.sum() / 2):
                return np.where(touches, free, path.middle)
    if pen.ink.hidden.mean(axis=1).max() < 0.5:
        return path.middle
    # What is left of a line of the grid stands out from the curve like a whisker.
    usual = ndimage.median_filter(np.nan_to_num(path.middle), LONGEST_GAP)
    is_whisker = (path.last - path.first > 2 * WIDEST_PEN) & (path.first <= usual) & (usual <= path.last) & (usual > 0)
    return np.where(is_whisker, usual, path.middle)
