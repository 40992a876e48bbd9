"""The histogram whose lines can be dragged. The browser's half is `web/histogram.js`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import streamlit as st

from cemcore.figures.histogram import Histogram
from cemcore.ui.viewer.modules import web_component


@dataclass(frozen=True)
class Line:
    """A reference on the histogram. `range` is shaded, and the line cannot be dragged beyond `limits`."""

    key: str
    title: str
    value: float | None
    range: tuple[float, float] | None
    limits: tuple[float, float]


def show_histogram(chart: Histogram, lines: Sequence[Line], key: str, on_move: Callable[[str, float], None]) -> None:
    """Draw a histogram with full bond and free pipe, in that order. `on_move` gets a line's key and its new value."""

    def moved() -> None:
        if move := st.session_state[key].get("moved"):
            on_move(move["key"], move["value"])

    data = asdict(chart) | {"lines": [asdict(line) for line in lines]}
    web_component("histogram", "histogram")(key=key, data=data, on_moved_change=moved)
