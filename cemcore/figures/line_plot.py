"""A small plot of lines as SVG, for a page and for the minutes, which hold no scripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.figures.charts import round_ticks
from cemcore.figures.log import GRID

_WIDTH, _HEIGHT = 330, 230
_LEFT, _RIGHT, _TOP, _BOTTOM = 55, _WIDTH - 15, 28, _HEIGHT - 42  # of the plotted area, in pixels
_MOST_TICKS = 5


@dataclass(frozen=True)
class Line:
    """One line of a plot. With no `name`, it is left out of the legend."""

    name: str
    colour: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class LinePlot:
    """Some lines on one pair of axes. The caller draws the title and the subtitle."""

    title: str
    subtitle: str
    x_title: str
    y_title: str
    lines: Sequence[Line]
    y_range: tuple[float, float]

    def svg(self) -> str:
        every_x = np.concatenate([line.x for line in self.lines])
        x_range = every_x.min(), every_x.max() if np.ptp(every_x) else every_x.max() + 1

        def across(values: Floats | Sequence[float]) -> Floats:
            return np.interp(values, x_range, (_LEFT, _RIGHT)).round(1)

        def down(values: Floats | Sequence[float]) -> Floats:
            return np.interp(values, self.y_range, (_BOTTOM, _TOP)).round(1)

        def text(x: float, y: float, words: str, more: str = "") -> str:
            return f'<text x="{x}" y="{y}" {more}>{escape(words)}</text>'

        x_ticks, y_ticks = (round_ticks(low, high, (high - low) / _MOST_TICKS) for low, high in (x_range, self.y_range))
        middle = (_TOP + _BOTTOM) / 2
        parts = [f'<path d="M{_LEFT},{y}H{_RIGHT}" stroke="{GRID}"/>' for y in down(y_ticks)]
        parts += [text(x, _BOTTOM + 16, f"{tick:,g}") for x, tick in zip(across(x_ticks), x_ticks, strict=True)]
        parts += [text(_LEFT - 18, y + 4, f"{tick:g}") for y, tick in zip(down(y_ticks), y_ticks, strict=True)]
        parts += [text((_LEFT + _RIGHT) / 2, _HEIGHT - 6, self.x_title)]
        parts += [text(12, middle, self.y_title, f'transform="rotate(-90 12 {middle})"')]
        for place, line in enumerate(self.lines):
            points = list(zip(across(line.x), down(line.y), strict=True))
            path = " ".join(f"{x},{y}" for x, y in points)
            parts += [f'<polyline points="{path}" fill="none" stroke="{line.colour}" stroke-width="2"/>']
            parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{line.colour}"/>' for x, y in points]
            if line.name:
                parts += [text(_LEFT + 30 + 90 * place, 16, f"● {line.name}", f'fill="{line.colour}"')]
        style = f'viewBox="0 0 {_WIDTH} {_HEIGHT}" fill="currentColor" font-size="12" text-anchor="middle" role="img"'
        return f"<svg {style}><title>{escape(self.title)}</title>{''.join(parts)}</svg>"
