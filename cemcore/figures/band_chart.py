"""Tracks of bands over a whole well, as one small chart."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise

from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit, format_range
from cemcore.figures.charts import chart, literal, name_axis
from cemcore.figures.diagnosis_tracks import MARK
from cemcore.figures.log import Spec
from cemcore.figures.tracks import Band, Swatch, Track, edges

MARK_COLOURS = (MARK, "#6b7280")
"""Of the top of cement that stands, and of the computed one where that is overruled."""
HEIGHT_PX = 590
_GAP = 0.02  # between two tracks, of the chart's width
_WEDGE = 0.01  # the least height of a shoe or a perforation, of the chart's
ON_HATCHING = {"color": "black", "weight": 700, "shadow": "auto"}  # a white outline parts the letters from the lines


def bar_marker(swatch: Swatch) -> Spec:
    """Return how Plotly is to fill a bar of this colour."""
    pattern = {"shape": "/", "fgcolor": "white", "bgcolor": swatch.colour, "size": 5, "solidity": 0.2}
    return {"color": swatch.colour, "line": {"width": 0}, "pattern": pattern if swatch.hatched else {}}


def _bars(bands: Sequence[Band], swatch: Swatch, sides: tuple[float, float], window: Interval, unit: DepthUnit) -> Spec:
    """Draw the bands of one colour between the sides of their track."""
    (left, right), metres = sides, METRES_PER[unit]
    inner = right - left - _GAP
    return {
        "type": "bar",
        "name": literal(swatch.title),
        "legendgroup": swatch.group,
        "legendgrouptitle": {"text": swatch.group},
        "x": [left + _GAP / 2 + inner * (band.left + band.right) / 2 for band in bands],
        "width": [inner * (band.right - band.left) for band in bands],
        "base": [band.top_m / metres for band in bands],
        "y": [max(band.length_m, _WEDGE * window.length_m * bool(band.wedge)) / metres for band in bands],
        "text": [band.text if band.length_m > window.length_m / 30 else "" for band in bands],
        "insidetextfont": ON_HATCHING if swatch.hatched else {},
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": -90 if bands[0].upright else 0,
        "hovertext": [literal(f"{format_range(band.top_m, band.bottom_m, unit)}: {band.about}") for band in bands],
        "hoverinfo": "text",
        "marker": bar_marker(swatch),
    }


def band_chart(tracks: Sequence[Track], window: Interval, unit: DepthUnit, marks_m: Mapping[str, float]) -> Spec:
    """Draw the tracks with a legend of the colours in use, and a named line at each depth in `marks_m`."""
    metres, bars, listed = METRES_PER[unit], [], set()
    sides = list(pairwise(edges(tracks)))
    for track, (left, right) in zip(tracks, sides, strict=True):
        alike: dict[str, list[Band]] = defaultdict(list)
        for band in track.bands:
            alike[band.colour].append(band)
        for swatch in track.legend or [Swatch("", "", colour, bands[0].hatched) for colour, bands in alike.items()]:
            if bands := alike.pop(swatch.colour, None):
                shown = {"showlegend": bool(swatch.title) and swatch not in listed}
                bars.append(_bars(bands, swatch, (left, right), window, unit) | shown)
                listed.add(swatch)
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "showlegend": True}
    lines = [
        line | {"name": name, "y0": at_m / metres, "y1": at_m / metres, "line": {"color": colour, "dash": "dot"}}
        for (name, at_m), colour in zip(marks_m.items(), cycle(MARK_COLOURS))
    ]
    depths = [window.bottom_m / metres, window.top_m / metres]
    return chart(
        bars,
        HEIGHT_PX,
        barmode="overlay",
        font={"size": 12},
        legend={"itemclick": False, "itemdoubleclick": False, "tracegroupgap": 2, "font": {"size": 11}},
        shapes=lines,
        xaxis=name_axis(
            [track.title for track in tracks],
            side="top",
            tickangle=-90,
            tickvals=[sum(side) / 2 for side in sides],
            range=[0, 1],
        ),
        yaxis={"range": depths, "title": {"text": f"Depth ({unit})"}, "tickformat": ",~f", "zeroline": False},
    )
