"""The charts of the four analyses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cemcore.analysis.anomalies.bootstrap import FALSE_RATES, Roc
from cemcore.analysis.anomalies.one_class import CLASSIFIERS
from cemcore.analysis.fitting.descent import Descent
from cemcore.analysis.outliers import Limits
from cemcore.analysis.reliability import BOOK_CORRELATION, Reliability
from cemcore.analysis.sampling import sample
from cemcore.domain.arrays import Floats, Mask
from cemcore.figures.charts import chart, literal, name_axis
from cemcore.figures.log import Spec
from cemcore.figures.signal_tracks import BLUE, GREEN, GREY, ORANGE, PURPLE

HEIGHT = 380
_POINTS = 2500
_COLOURS = dict(zip(CLASSIFIERS, (PURPLE, BLUE, ORANGE, GREEN), strict=True))
_CAMERA = {"eye": {"x": 1.6, "y": 1.6, "z": 0.9}, "center": {"z": -0.15}}
_DASHED = {"color": GREY, "dash": "dash", "width": 1.5}


def _axis(title: str, **options: Any) -> Spec:
    return {"title": {"text": literal(title)}, "automargin": True, **options}


def _line(x: Sequence[float], y: Sequence[float], name: str, style: Spec, **options: Any) -> Spec:
    return {"type": "scatter", "mode": "lines", "x": list(x), "y": list(y), "name": name, "line": style, **options}


def _dots(x: Floats, y: Floats) -> Spec:
    some, marker = sample(np.arange(len(x)), _POINTS), {"color": BLUE, "size": 5, "opacity": 0.45}
    return {"type": "scatter", "mode": "markers", "x": x[some].tolist(), "y": y[some].tolist(), "marker": marker}


def spread_chart(title: str, values: Floats, limits: Limits) -> Spec:
    """Draw a histogram under a box plot. Counts are on a logarithmic scale, so that a few stray values show."""
    values = values[np.isfinite(values)]
    lowest, low, median, high, highest = np.percentile(values, [0.1, 25, 50, 75, 99.9]).tolist()
    # The end bins collect all values beyond them, so that one extreme value cannot squeeze the rest into one bin.
    counts, edges = np.histogram(values.clip(lowest, highest), 50)
    whisker = 1.5 * (high - low)  # Tukey's rule
    fences = {"lowerfence": [max(lowest, low - whisker)], "upperfence": [min(highest, high + whisker)]}
    box = {"type": "box", "orientation": "h", "y": [0], "q1": [low], "median": [median], "q3": [high], **fences}
    bars = {"type": "bar", "x": ((edges[1:] + edges[:-1]) / 2).tolist(), "y": counts.tolist()}
    shapes = [
        {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": ORANGE, "width": 2}}
        for x in limits
        if x is not None and 2 * lowest - highest < x < 2 * highest - lowest
    ]
    return chart(
        [bars | {"marker": {"color": BLUE}, "name": ""}, box | {"yaxis": "y2", "marker": {"color": BLUE}, "name": ""}],
        215,
        showlegend=False,
        bargap=0,
        shapes=shapes,
        margin={"l": 10, "r": 10, "t": 5, "b": 10},
        xaxis=_axis(title),
        yaxis=_axis("Rows", type="log", dtick=1, range=[-0.3, float(np.log10(2 * counts.max()))], domain=[0, 0.8]),
        yaxis2={"domain": [0.82, 1], "visible": False},
    )


def triple_chart(titles: Sequence[str], values: Floats, added: Mask, earlier: Mask) -> Spec:
    """Draw up to three curves as a scatter plot, marking the outliers that this pass of DBSCAN adds."""
    groups = (
        ("Not flagged so far", GREY, ~added & ~earlier),
        ("Found before", BLUE, earlier),
        ("Added", ORANGE, added),
    )
    in_space, traces = len(titles) == 3, []
    for name, colour, rows in groups:
        points = values[sample(np.flatnonzero(rows & np.isfinite(values).all(axis=1)), _POINTS)]
        marker = {"color": colour, "size": 2 if colour == GREY else 4, "opacity": 0.5 if colour == GREY else 1}
        places = dict(zip("xyz", points.T.tolist(), strict=False))
        kind = "scatter3d" if in_space else "scatter"
        traces.append({"type": kind, "mode": "markers", "name": name, "marker": marker, **places})
    axes = {f"{letter}axis": {"title": {"text": literal(title)}} for letter, title in zip("xyz", titles, strict=False)}
    layout = {"scene": axes | {"aspectmode": "cube", "camera": _CAMERA}, "dragmode": "turntable"} if in_space else axes
    return chart(traces, 500, showlegend=True, **layout)


def _banded(
    x: Sequence[float], low: Sequence[float], median: Sequence[float], high: Sequence[float], of: str
) -> list[Spec]:
    colour = _COLOURS[of]
    band = {"fill": "toself", "fillcolor": colour, "opacity": 0.13, "showlegend": False, "hoverinfo": "skip"}
    return [
        _line([*x, *reversed(x)], [*low, *reversed(high)], "", {"width": 0}, **band),
        _line(x, median, CLASSIFIERS[of], {"color": colour, "width": 2.5}),
    ]


def roc_chart(bands: Sequence[Roc]) -> Spec:
    traces = [
        trace
        for each in bands
        for trace in _banded(FALSE_RATES.tolist(), each.found[0], each.found[1], each.found[2], each.classifier)
    ]
    share = {"tickformat": ".0%", "range": [0, 1.01]}
    axes = {"xaxis": _axis("Trusted rows flagged", **share), "yaxis": _axis("Tagged rows found", **share)}
    return chart([*traces, _line([0, 1], [0, 1], "Chance", _DASHED)], HEIGHT, **axes)


def auc_chart(bands: Sequence[Roc]) -> Spec:
    traces, sizes = [], sorted({each.size for each in bands})
    for name in CLASSIFIERS:
        low, median, high = zip(*(each.auc for each in bands if each.classifier == name), strict=True)
        traces += _banded(sizes, low, median, high, name)
    xaxis = _axis("Training rows", type="log", tickvals=sizes)
    return chart(traces, HEIGHT, xaxis=xaxis, yaxis=_axis("Area under the ROC curve"))


def correlation_chart(reliability: Reliability) -> Spec:
    methods = [*(each.method for each in reliability.candidates), "Published, other data"]
    values = [*(each.correlation for each in reliability.candidates), BOOK_CORRELATION]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [value or 0 for value in values],
        "y": list(range(len(values))),
        "text": ["one level only" if value is None else f"{value:.2f}" for value in values],
        "textposition": "outside",
        "hoverinfo": "skip",
        "marker": {"color": [ORANGE, *[BLUE] * (len(values) - 2), GREY]},
    }
    xaxis = _axis("Correlation with the error, over 50 ft", range=[1.5 * min(0, *(each or 0 for each in values)), 1.1])
    return chart([bars], 300, xaxis=xaxis, yaxis=name_axis(methods, range=[len(methods) - 0.5, -0.5]))


def windows_chart(reliability: Reliability, error_title: str) -> Spec:
    levels, errors = np.array(reliability.windows).T
    xaxis = _axis(
        "Reliability, averaged over 50 ft", tickvals=[1, 2, 3], ticktext=["Reliable", "Intermediate", "Unreliable"]
    )
    return chart([_dots(levels, errors)], 300, xaxis=xaxis, yaxis=_axis(error_title))


def cost_chart(descent: Descent) -> Spec:
    numbers, costs = [step.number for step in descent.steps], [step.cost for step in descent.steps]
    traces = [_line(numbers, costs, "Gradient descent", {"color": BLUE, "width": 2.5})]
    if descent.least_cost > 1e-6 * costs[-1]:  # an exact fit is off a logarithmic scale
        traces.append(_line([0, numbers[-1]], [descent.least_cost] * 2, "Least squares", _DASHED))
    return chart(traces, 320, showlegend=True, xaxis=_axis("Step"), yaxis=_axis("Cost J", type="log"))


def cross_plot(x: Floats, y: Floats, titles: tuple[str, str], weight: float = 1, intercept: float = 0) -> Spec:
    """Draw a scatter plot with the line `y = weight * x + intercept`."""
    ends = np.array([x.min(), x.max()])
    line = _line(ends.tolist(), (weight * ends + intercept).tolist(), "", {"color": ORANGE, "width": 2})
    return chart([_dots(x, y), line], 320, showlegend=False, xaxis=_axis(titles[0]), yaxis=_axis(titles[1]))
