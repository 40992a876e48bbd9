"""Tracks of bands over a whole well, as one small chart."""

from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise

import numpy as np

from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.figures.charts import chart, literal, name_axis, text_colour
from cemcore.figures.diagnosis_tracks import MARK
from cemcore.figures.log import Spec
from cemcore.figures.tracks import LINE_M, Band, Swatch, Track, edges

MARK_COLOURS = (MARK, "#6b7280")
"""Of the top of cement that stands, and of the computed one where that is overruled."""
HEIGHT_PX = 590
_GAP = 0.01  # between two tracks, of the chart's width
_WEDGE = 0.01  # the least height of a shoe or a perforation, of the chart's
_LINE = 0.004  # the height of a line, likewise
ON_HATCHING = {"color": "black", "weight": 700, "shadow": "auto"}  # a white outline parts the letters from the lines


def band_chart(tracks: Sequence[Track], window: Interval, unit: DepthUnit, marks_m: Mapping[str, float]) -> Spec:
    """Draw the tracks with a legend of the colours in use, and a named line at each depth in `marks_m`.

    A bar's `customdata` is the number of its track, and its depths.
    """
    metres, sides = METRES_PER[unit], list(pairwise(edges(tracks)))
    by_swatch: dict[Swatch, list[tuple[int, Band]]] = {swatch: [] for track in tracks for swatch in track.legend}
    for number, track in enumerate(tracks):
        named = {swatch.colour: swatch for swatch in track.legend}
        for band in track.bands:
            swatch = named.get(band.colour) or Swatch("", "", band.colour, band.hatched)
            by_swatch.setdefault(swatch, []).append((number, band))
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "showlegend": True}
    lines = [
        line | {"name": name, "y0": at_m / metres, "y1": at_m / metres, "line": {"color": colour, "dash": "dot"}}
        for (name, at_m), colour in zip(marks_m.items(), cycle(MARK_COLOURS))
    ]
    depths, middles = [window.bottom_m / metres, window.top_m / metres], [sum(side) / 2 for side in sides]
    return chart(
        [_bars(swatch, bands, sides, window, metres) for swatch, bands in by_swatch.items() if bands],
        HEIGHT_PX,
        barmode="overlay",
        font={"size": 12},
        legend={"itemclick": False, "itemdoubleclick": False, "tracegroupgap": 2, "font": {"size": 11}},
        shapes=lines,
        xaxis=name_axis([track.title for track in tracks], side="top", tickvals=middles, range=[0, 1]),
        yaxis={"range": depths, "title": {"text": f"Depth ({unit})"}, "tickformat": ",~f", "zeroline": False},
    )


def _bars(
    swatch: Swatch,
    placed: Sequence[tuple[int, Band]],
    sides: Sequence[tuple[float, float]],
    window: Interval,
    metres: float,
) -> Spec:
    """Draw the bands of one colour, each between the sides of the track of its number."""
    bands = [band for _, band in placed]
    left, right = (np.array([sides[number] for number, _ in placed]) + np.array([_GAP, -_GAP]) / 2).T
    least_m = [window.length_m * (_WEDGE if band.wedge else _LINE * (band.length_m < 2 * LINE_M)) for band in bands]
    pattern = {"shape": "/", "fgcolor": "white", "bgcolor": swatch.colour, "size": 5, "solidity": 0.2}
    return {
        "type": "bar",
        "name": literal(swatch.title),
        "showlegend": bool(swatch.title),
        "legendgroup": swatch.group,
        "legendgrouptitle": {"text": swatch.group},
        "x": (left + (right - left) * [(band.left + band.right) / 2 for band in bands]).round(4).tolist(),
        "width": ((right - left) * [band.right - band.left for band in bands]).round(4).tolist(),
        "base": [round(band.top_m / metres, 2) for band in bands],
        "y": (np.maximum([band.length_m for band in bands], least_m) / metres).round(2).tolist(),
        "customdata": [[number, band.top_m, band.bottom_m] for number, band in placed],
        "text": [band.text if band.length_m > window.length_m / 30 else "" for band in bands],
        "insidetextfont": ON_HATCHING if swatch.hatched else {"color": text_colour(swatch.colour)},
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": -90 if bands[0].upright else 0,
        "hovertext": [literal(band.about).replace("\n", "<br>") for band in bands],
        "hovertemplate": "%{base:,.0f}: %{hovertext}<extra></extra>",
        "marker": {"color": swatch.colour, "line": {"width": 0}, "pattern": pattern if swatch.hatched else {}},
    }
