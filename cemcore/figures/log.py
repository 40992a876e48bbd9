"""Tracks as one Plotly figure. All share a single pair of axes, which is what lets the viewer scroll it smoothly."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from itertools import pairwise
from typing import Any

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.figures.tracks import Curve, Track, edges
from cemcore.signals.reduce import envelope

Spec = dict[str, Any]
"""A figure as plotly.js takes it. Plotly's classes would spend longer checking it than the viewer has to answer."""

GRID = "rgba(128,128,128,0.25)"


def outline(curve: Curve, window: Interval, pixel_m: float) -> tuple[Floats, Floats]:
    """Return the points of a curve as depths and fractions of the track's width.

    A filled curve returns to the track's edge at every gap.
    """
    first, last = np.searchsorted(curve.depth_m, [window.top_m, window.bottom_m])
    near = slice(max(first - 1, 0), last + 1)
    depth_m, values = envelope(curve.depth_m[near], curve.values[near], pixel_m)
    shares = curve.shares(values)
    if curve.fill and len(depth_m):
        return np.pad(depth_m, 1, mode="edge"), np.pad(np.nan_to_num(shares), 1)
    return depth_m, shares


def image_uri(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{b64encode(image).decode()}"


def log_figure(tracks: Sequence[Track], window: Interval, pixel_m: float, unit: DepthUnit) -> Spec:
    """Draw the curves and pictures within a window. The viewer adds the bands and the headers."""
    metres = METRES_PER[unit]
    traces, images = [], []
    quarters: list[float] = []
    for track, (left, right) in zip(tracks, pairwise(edges(tracks)), strict=True):
        quarters += np.linspace(left, right, 5)[1:-1].tolist() if track.curves else []
        for curve in track.back_to_front:
            depth_m, shares = outline(curve, window, pixel_m)
            style = {"fill": "toself", "fillcolor": curve.axis.colour} if curve.fill else {}
            line = {"color": curve.axis.colour, "width": 0 if curve.fill else 1.3}
            x, y = _packed(left + shares * (right - left)), _packed(depth_m / metres)
            traces.append({"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, **style})
        for span, image in track.images:
            place = {"x": left, "y": span.top_m / metres, "sizex": right - left, "sizey": span.length_m / metres}
            style = {"xref": "x", "yref": "y", "sizing": "stretch", "layer": "below" if track.curves else "above"}
            images.append({"source": image_uri(image), **place, **style})
    return {
        "data": traces,
        "layout": {
            "images": images,
            "showlegend": False,
            "xaxis": {
                "range": [0, 1],
                "tickvals": quarters,
                "showticklabels": False,
                "zeroline": False,
                "gridcolor": GRID,
            },
            "yaxis": {"gridcolor": GRID, "zeroline": False, "tickformat": ",~f"},
        },
    }


def still_log(tracks: Sequence[Track], window: Interval, unit: DepthUnit, height: int) -> Spec:
    """Draw a log as a static chart, with a title over each track."""
    figure = log_figure(tracks, window, window.length_m / height, unit)
    layout, sides = figure["layout"], list(pairwise(edges(tracks)))

    def heading(track: Track) -> str:
        named = {axis.name: axis.colour or "gray" for axis in reversed(track.axes)}
        return "<br>".join(f'<span style="color:{colour}">{escape(name)}</span>' for name, colour in named.items())

    font = {"size": 12, "color": "gray"}  # the theme's colour is translucent, which would fade every name
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, "font": font}
    layout["annotations"] = [
        {"x": sum(side) / 2, "text": heading(track), **above} for track, side in zip(tracks, sides, strict=True)
    ]
    layout["xaxis"]["tickvals"] = edges(tracks)
    depths = [window.bottom_m / METRES_PER[unit], window.top_m / METRES_PER[unit]]
    layout["yaxis"] |= {"range": depths, "title": {"text": f"Depth ({unit})"}}
    layout |= {"height": height, "margin": {"l": 0, "r": 0, "t": 52, "b": 4}, "dragmode": False, "hovermode": False}
    return figure | {"data": figure["data"] or [{"type": "scatter", "x": [], "y": []}]}


def _packed(values: Floats) -> dict[str, str]:
    return {"dtype": "f4", "bdata": b64encode(values.astype("<f4").tobytes()).decode()}
