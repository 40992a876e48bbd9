"""What the charts outside the log viewer share."""

import math
from html import escape
from typing import Any, cast

from PIL import ImageColor

from cemcore.figures.log import Spec

_MID_GREY = 118  # of 255, on which black and white have the same contrast


def literal(text: str) -> str:
    """Escape a user's text for Plotly, which would otherwise interpret HTML tags and `%{...}` in it."""
    return escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def chart(data: list[Spec], height: int, **layout: Any) -> Spec:
    defaults = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "dragmode": False,
        "font": {"size": 14},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal", "itemclick": False},
    }
    return {"data": data, "layout": defaults | layout}


def round_ticks(low: float, high: float, least_step: float) -> list[float]:
    """Return the round numbers in a range, in steps of 1, 2 or 5 times a power of ten."""
    decade = 10 ** math.floor(math.log10(least_step))
    step = next(each * decade for each in (1, 2, 5, 10) if each * decade >= least_step)
    return [step * each for each in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


def name_axis(names: list[str], **options: Any) -> Spec:
    """Return an axis with a name at each of 0, 1, ..., so that Plotly never reads names as numbers or dates."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [literal(name) for name in names]}
    # By default Plotly drops a name that would overflow before it is slanted, which loses that of the last column.
    return {**ticks, "showgrid": False, "zeroline": False, "automargin": True, "ticklabeloverflow": "allow", **options}


def text_colour(background: str) -> str:
    """Choose black or white. Plotly's own choice is a grey that is hard to read on a mid tone."""
    return "black" if cast(int, ImageColor.getcolor(background, "L")) > _MID_GREY else "white"


def share_bars(rows: list[str], parts: list[tuple[str, str, list[float]]], axis_title: str) -> Spec:
    """Draw a stacked bar for each row. Each part is a title, a colour and its share in each row."""
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": literal(title),
            "x": shares,
            "y": list(range(len(rows))),
            "marker": {"color": colour},
            "text": [f"{share:.0%}" if share >= 0.04 else "" for share in shares],
            "insidetextfont": {"color": text_colour(colour)},
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertemplate": "%{x:.1%}",
        }
        for title, colour, shares in parts
    ]
    xaxis = {"tickformat": ".0%", "range": [0, 1], "title": {"text": axis_title}}
    yaxis = name_axis(rows, range=[len(rows) - 0.5, -0.5])
    return chart(bars, max(110 + 32 * len(rows), 200), barmode="stack", showlegend=True, xaxis=xaxis, yaxis=yaxis)
