"""A stretch of log as one SVG drawing, in millimetres, from the same tracks that the viewer draws."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise
from textwrap import shorten

import msgspec
import numpy as np

from cemcore.domain.intervals import Interval, runs
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.exports.document import FONTS
from cemcore.figures.band_chart import MARK_COLOURS
from cemcore.figures.charts import round_ticks, text_colour
from cemcore.figures.log import image_uri, outline
from cemcore.figures.tracks import Axis, Band, Curve, Swatch, Track, edges

WIDTH_MM, BODY_MM, DOT_MM = 180.0, 215.0, 0.15
LINE_MM = 3.4  # of text
_HEAD_MM, _DEPTHS_MM = 16.0, 13.0
_AXES_MM, _LEAST_AXIS_MM = 12.5, 2.5  # the room for a track's axes under its title, and the least for each
_FAMILIES = ", ".join(FONTS)
_FONT_MM, _LETTER_MM = 2.3, 1.3
_LEAST_TICK_GAP_MM = 14
_WEDGE_MM = 2.0
_BESIDE_CALLOUTS_MM = 108.0  # where the tracks end if there are callouts
_UPRIGHT_MM = 11.0  # the title of a narrower track is turned
_INK, _GRID = "#1f2933", "#d5d9de"
_HATCH = (
    '<defs><pattern id="hatch" width="1.1" height="1.1" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">'
    '<rect width="0.3" height="1.1" fill="#fff" fill-opacity="0.8"/></pattern></defs>'
)


def log_sheet(
    tracks: Sequence[Track],
    window: Interval,
    unit: DepthUnit,
    marks_m: Mapping[str, float],
    body_mm: float = BODY_MM,
    callouts: Sequence[tuple[float, str]] = (),
) -> str:
    """Draw a window of the log so that it fills `body_mm`.

    Each of `marks_m` is a named line across it. Each of the `callouts` is a depth and the words to write beside it.
    """
    sheet = _Sheet(window, unit, body_mm, _BESIDE_CALLOUTS_MM if callouts else WIDTH_MM - 0.2)
    sides = list(pairwise(_DEPTHS_MM + (sheet.right_mm - _DEPTHS_MM) * np.array(edges(tracks))))
    placed = list(zip(tracks, sides, strict=True))
    body = [*sheet.grid(), *(part for track, side in placed for part in sheet.track(track, *side))]
    body += [part for number, mark in enumerate(marks_m.items()) for part in sheet.mark(number, *mark)]
    above = max(0.0, *(_LEAST_AXIS_MM * len(track.axes) - _AXES_MM for track in tracks))  # for a crowded heading
    parts = [
        _text(_DEPTHS_MM - 1.5, _HEAD_MM - 2.5, f"MD ({unit})", "end"),
        *(part for track, side in placed for part in _heading(track, *side)),
        f'<svg y="{_HEAD_MM}" width="{WIDTH_MM}" height="{body_mm}">{"".join(body)}</svg>',
        *(_frame(left, right, body_mm) for left, right in sides),
        *sheet.depths(),
        *sheet.callouts(sorted(callouts)),
    ]
    return _drawing(parts, 0 - above, _HEAD_MM + body_mm + 1.5)


class _Sheet:
    def __init__(self, window: Interval, unit: DepthUnit, body_mm: float, right_mm: float) -> None:
        self.body_mm, self.right_mm = body_mm, right_mm
        self.window, self.metres, self.mm_per_m = window, METRES_PER[unit], body_mm / window.length_m
        least_step = _LEAST_TICK_GAP_MM / self.mm_per_m / self.metres
        self.ticks = round_ticks(window.top_m / self.metres, window.bottom_m / self.metres, least_step)

    def y(self, depth_m: float) -> float:
        return (depth_m - self.window.top_m) * self.mm_per_m

    def depths(self) -> Iterator[str]:
        for tick in self.ticks:
            yield _text(_DEPTHS_MM - 1.5, _HEAD_MM + self.y(tick * self.metres) + 0.8, f"{tick:,g}", "end")

    def grid(self) -> Iterator[str]:
        for tick in self.ticks:
            yield _line(f"M{_DEPTHS_MM - 1} {self.y(tick * self.metres):.2f}H{self.right_mm}", _GRID)

    def callouts(self, callouts: Sequence[tuple[float, str]]) -> Iterator[str]:
        """Write each callout as near its depth as the others allow, with a line to that depth."""
        stacked = LINE_MM * np.arange(len(callouts))
        wanted = np.array([self.y(depth_m) for depth_m, _ in callouts])
        placed = np.maximum.accumulate(wanted - stacked).clip(max=self.body_mm - LINE_MM * len(callouts)) + stacked
        for (_, text), at, y in zip(callouts, _HEAD_MM + wanted, _HEAD_MM + placed, strict=True):
            yield _line(f"M{self.right_mm} {at:.2f}h2L{self.right_mm + 7} {y:.2f}h1", _INK)
            yield _text(self.right_mm + 9, y + 0.8, text, "start")

    def mark(self, number: int, name: str, depth_m: float) -> Iterator[str]:
        if self.window.top_m <= depth_m < self.window.bottom_m:
            y, colour = self.y(depth_m), MARK_COLOURS[number % len(MARK_COLOURS)]
            left = _DEPTHS_MM + 20 * number  # side by side, as two marks may be at much the same depth
            top = y - 3.4 if y > 4 else y + 0.2
            yield _line(f"M{_DEPTHS_MM} {y:.2f}H{self.right_mm}", colour, 0.35, 'stroke-dasharray="1.5 0.8"')
            yield _box(left + 0.3, top, _LETTER_MM * len(name), 3.2, "#ffffff")
            yield _text(left + 0.8, top + 2.4, name, "start", colour)

    def track(self, track: Track, left: float, right: float) -> Iterator[str]:
        for span, image in track.images:
            yield (
                f'<image x="{left:.2f}" y="{self.y(span.top_m):.2f}" width="{right - left:.2f}" '
                f'height="{span.length_m * self.mm_per_m:.2f}" preserveAspectRatio="none" '
                f'href="{image_uri(image)}"/>'
            )
        if track.curves:
            yield _line("".join(f"M{x:.2f} 0V{self.body_mm}" for x in np.linspace(left, right, 5)[1:-1]), _GRID)
        for curve in track.back_to_front:
            yield self._curve(curve, left, right)
        for band in track.bands:
            yield from self._band(band, left, right)

    def _curve(self, curve: Curve, left: float, right: float) -> str:
        depth_m, shares = outline(curve, self.window, DOT_MM / self.mm_per_m)
        points = np.column_stack([left + shares * (right - left), (depth_m - self.window.top_m) * self.mm_per_m])
        path = "".join(  # the numbers of a JSON list are those of a path too, and are written ten times as fast
            "M" + msgspec.json.encode(points[start:stop].round(2).ravel().tolist()).decode()[1:-1]
            for start, stop in zip(*runs(np.isfinite(shares)), strict=True)
        )
        return f'<path d="{path}" fill="{curve.axis.colour}"/>' if curve.fill else _line(path, curve.axis.colour, 0.22)

    def _band(self, band: Band, left: float, right: float) -> Iterator[str]:
        top, bottom = max(self.y(band.top_m), 0), min(self.y(band.bottom_m), self.body_mm)
        left, right = (left + share * (right - left) for share in (band.left, band.right))
        middle, centre = (top + bottom) / 2, (left + right) / 2
        if band.wedge:
            base, tip = (right, left) if band.wedge == "left" else (left, right)
            feet = np.arange(bottom, top - 1e-9, -_WEDGE_MM)
            path = "".join(f"M{base:.2f} {y - _WEDGE_MM:.2f}V{y:.2f}H{tip:.2f}z" for y in feet)
            yield f'<path d="{path}" fill="{band.colour}"/>'
            return
        yield _box(left, top, right - left, max(bottom - top, DOT_MM * band.upright), band.colour, band.hatched)
        if band.upright:
            letters = int((bottom - top) / _LETTER_MM)
            turned = f'transform="rotate(-90 {centre + 0.8:.2f} {middle:.2f})"'
            yield _text(
                centre + 0.8, middle, shorten(band.text, max(letters, 1), placeholder=""), "middle", extra=turned
            )
        elif band.text and bottom - top > 1.2 * _FONT_MM:
            if band.hatched:
                yield _box(left + 0.5, middle - 1.4, right - left - 1, 2.8, band.colour)
            yield _text(centre, middle + 0.8, band.text, "middle", text_colour(band.colour))
            yield _line(f"M{left:.2f} {top:.2f}H{right:.2f}", "#ffffff")


def _heading(track: Track, left: float, right: float) -> Iterator[str]:
    centre, foot = (left + right) / 2, _HEAD_MM - 1
    if right - left < _UPRIGHT_MM:
        scales = [f"{each.left:.4g} to {each.right:.4g} {each.unit}" for each in track.axes[:1]]
        lines = [track.title or track.axes[0].name, *(scales if right - left > 2 * _FONT_MM else [])]
        for number, line in enumerate(lines):
            x = centre + 0.8 + _FONT_MM * (number - (len(lines) - 1) / 2)
            style = 'font-size="2"' if number else 'font-weight="600"'
            yield _text(x, foot, line, "start", extra=f'transform="rotate(-90 {x:.2f} {foot})" {style}')
        return
    line_mm = min(max(_AXES_MM / max(len(track.axes), 1), _LEAST_AXIS_MM), LINE_MM)
    title = track.title if _LETTER_MM * len(track.title) < right - left + 4 else track.title.partition(",")[0]
    yield _text(centre, foot - line_mm * len(track.axes) - 0.4, title, "middle", extra='font-weight="600"')
    for row, axis in enumerate(reversed(track.axes)):
        yield from _axis(axis, left + 0.6, right - 0.6, foot - line_mm * row)


def _axis(axis: Axis, left: float, right: float, y: float) -> Iterator[str]:
    """Draw the two end values of an axis, and between them as much of its name as fits."""
    small, letter_mm = 'font-size="2"', 1.1
    ends = [f"{value:.4g}" if abs(value) < 1e4 else f"{value:.0f}" for value in (axis.left, axis.right)]
    room = int((right - left) / letter_mm) - sum(map(len, ends)) - 1
    names = (f"{axis.name} {axis.unit}".strip(), axis.name, axis.unit or axis.name[: max(room - 1, 3)] + "…")
    name = next((each for each in names if len(each) <= room), "")
    middle = (left + right) / 2 + letter_mm / 2 * (len(ends[0]) - len(ends[1]))
    yield _text(left, y - 0.5, ends[0], "start", extra=small)
    yield _text(middle, y - 0.5, name, "middle", extra=small)
    yield _text(right, y - 0.5, ends[1], "end", extra=small)
    yield _line(f"M{left:.2f} {y + 0.2:.2f}H{right:.2f}", axis.colour or _GRID, 0.4)


def legend(tracks: Sequence[Track]) -> str:
    """Draw the legend of a sheet. It is a drawing of its own, so that a long one cannot push the sheet off its page."""
    swatches = list(dict.fromkeys(swatch for track in tracks for swatch in _in_use(track)))
    parts, x, y = [], _DEPTHS_MM, LINE_MM
    for group in dict.fromkeys(swatch.group for swatch in swatches):
        widths = {each: 6 + _LETTER_MM * len(each.title) for each in swatches if each.group == group}
        name_mm = 2 + _LETTER_MM * len(group)
        if x > _DEPTHS_MM and x + name_mm + sum(widths.values()) > WIDTH_MM:
            x, y = _DEPTHS_MM, y + LINE_MM
        parts.append(_text(x, y, group, "start", extra='font-weight="600"'))
        x += name_mm
        for swatch, width in widths.items():
            if x + width > WIDTH_MM:
                x, y = _DEPTHS_MM + name_mm, y + LINE_MM
            parts += [
                _box(x, y - 2.1, 2.5, 2.5, swatch.colour, swatch.hatched),
                _text(x + 3.3, y, swatch.title, "start"),
            ]
            x += width
    return _drawing(parts, 0, y + 1)


def _in_use(track: Track) -> Sequence[Swatch]:
    """Return a track's legend, without the colours of bands that it does not have."""
    if track.picture or track.curves:
        return track.legend
    colours = {band.colour for band in track.bands}
    return [swatch for swatch in track.legend if swatch.colour in colours]


def _drawing(parts: Sequence[str], top_mm: float, bottom_mm: float) -> str:
    height = bottom_mm - top_mm
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH_MM}mm" height="{height}mm" '
        f'viewBox="0 {top_mm} {WIDTH_MM} {height}" font-family="{_FAMILIES}, sans-serif" font-size="{_FONT_MM}">'
        f"{_HATCH}{''.join(parts)}</svg>"
    )


def _frame(left: float, right: float, body_mm: float) -> str:
    return _line(f"M{left:.2f} {_HEAD_MM}H{right:.2f}v{body_mm}H{left:.2f}z", "#7b8794", 0.15)


def _text(x: float, y: float, text: str, anchor: str, colour: str = _INK, extra: str = "") -> str:
    printable = escape("".join(letter for letter in text if letter.isprintable()))
    return f'<text x="{x:.2f}" y="{y:.2f}" text-anchor="{anchor}" fill="{colour}" {extra}>{printable}</text>'


def _line(path: str, colour: str, width: float = 0.12, extra: str = "") -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round" {extra}/>'


def _box(x: float, y: float, width: float, height: float, colour: str, hatched: bool = False) -> str:
    place = f'x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}"'
    return f'<rect {place} fill="{colour}"/>' + (f'<rect {place} fill="url(#hatch)"/>' if hatched else "")
