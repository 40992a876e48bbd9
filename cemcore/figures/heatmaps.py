"""The cross-case error matrix, and the confusion matrix behind one of its cells."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats
from cemcore.domain.scales import Scale
from cemcore.figures.band_tracks import FALSE_GOOD
from cemcore.figures.charts import chart, literal, name_axis
from cemcore.figures.log import Spec
from cemcore.learning.method import MODEL_NAME

SUMMARY_ROWS = {
    "held_out": "All other wells",
    "untrained": "Untrained",
    "rules": "Rules",
    "constant": "Constant answer",
}
# The same in every run, so that a colour always means the same error.
WORST = {"err": 1.0, "err_normalized": 0.5}
PURPLES = [[0, "#f7f4fb"], [0.35, "#bfa5d9"], [0.7, "#7b4fb0"], [1, "#35155d"]]
SIDE_BY_SIDE = 7  # the most cases for which both metrics fit on the screen
MOST_LETTERED = 14  # the most cases for which each cell has room for its number
_COLOUR_BAR = {"thickness": 8, "outlinewidth": 0, "xpad": 2, "ypad": 0, "tickfont": {"size": 11}}
_CHOSEN = "#f08c00"


def matrix_rows(scores: pl.DataFrame, cases: Sequence[str]) -> list[str]:
    """Return the names of the models that have scores, starting with those trained on a single case."""
    with_scores = scores.drop_nulls("err_normalized")
    scored = set((with_scores if with_scores.height else scores).select(MODEL_NAME.unique())["model"])
    return [model for model in (*(f"on {case}" for case in cases), *SUMMARY_ROWS) if model in scored]


def row_title(model: str) -> str:
    return SUMMARY_ROWS.get(model) or model.removeprefix("on ")


def model_title(model: str) -> str:
    special = {"main": "The run's answer", "held_out": "Trained on other wells", "untrained": "Untrained model"}
    return special.get(model) or SUMMARY_ROWS.get(model) or f"Trained {model}"


def error_heatmap(
    scores: pl.DataFrame, metric: str, rows: Sequence[str], tests: Sequence[str], chosen: tuple[int, int] | None = None
) -> Spec:
    """Draw the error matrix for up to `MOST_LETTERED` cases.

    Plotly reports no clicks on a heatmap, so each cell has an invisible point at (column, row).
    """
    shown = scores.select("kind", "train", "test", metric).filter(pl.col("test").is_in(tests))
    found = {(model, test): value for model, test, value in shown.select(MODEL_NAME, "test", metric).iter_rows()}
    z = [[found.get((row, test)) for test in tests] for row in rows]
    cells = [(x, y, z[y][x]) for y in range(len(rows)) for x in range(len(tests))]

    few = len(tests) <= SIDE_BY_SIDE

    def words(x: int, y: int, value: float | None) -> str:
        if value is None:
            return "no<br>labels" if (rows[y], tests[x]) in found else "–"
        return f"{value:.2f}"

    def ink(value: float | None) -> str:
        if value is None:
            return "#888"
        return "#fff" if value > 0.5 * WORST[metric] else "#111"

    points = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [x for x, _, _ in cells],
        "y": [y for _, y, _ in cells],
        "text": [words(*cell) for cell in cells],
        "hovertext": [f"{literal(row_title(rows[y]))} on {literal(tests[x])}: {words(x, y, v)}" for x, y, v in cells],
        "hoverinfo": "text",
        "textfont": {
            "color": [ink(value) for _, _, value in cells],
            "size": [11 if value is None or not few else 15 for _, _, value in cells],
        },
        "marker": {"symbol": "square", "size": min(40, 300 / len(tests)), "color": "rgba(0,0,0,0)"},
        "unselected": {"textfont": {}, "marker": {"opacity": 1}},
    }
    heat = {**_heat(metric), "z": z, "xgap": 2, "ygap": 2}
    return chart(
        [heat, points],
        110 + 36 * len(rows) if few else 60 + 31 * len(rows),
        showlegend=False,
        shapes=_marks(rows, tests, chosen),
        margin={"l": 10, "r": 10, "t": 4, "b": 10},
        xaxis=name_axis(
            list(tests),
            title={"text": "Tested on", "standoff": 4},
            range=[-0.5, len(tests) - 0.5],
            side="bottom" if few else "top",  # a tall matrix ends below the screen
        ),
        yaxis=name_axis([row_title(row) for row in rows], title={"text": "Trained on"}, range=[len(rows) - 0.5, -0.5]),
    )


def _marks(rows: Sequence[str], tests: Sequence[str], chosen: tuple[int, int] | None) -> list[Spec]:
    """Rule off the summary rows, and frame the chosen cell and those that test a case on itself."""
    diagonal = [(x, rows.index(f"on {test}")) for x, test in enumerate(tests) if f"on {test}" in rows]
    shapes = [_box(x, y, "#868e96", "dot") for x, y in diagonal]
    if chosen:
        shapes.append(_box(*chosen, _CHOSEN, "solid", 4))
    if 0 < (trained := sum(row not in SUMMARY_ROWS for row in rows)) < len(rows):
        rule = {"type": "line", "x0": -0.5, "x1": len(tests) - 0.5, "y0": trained - 0.5, "y1": trained - 0.5}
        shapes.insert(0, {**rule, "line": {"color": "#868e96", "width": 3}})
    return shapes


def field_heatmap(matrix: Floats, metric: str, block: int, chosen: tuple[int, int], height: int) -> Spec:
    """Draw the error matrix of many cases, without names. Each square `block` has an invisible point to click."""
    rows, columns = matrix.shape
    middles = [(x, y) for y in range(0, rows, block) for x in range(0, columns, block)]
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": [(x + min(x + block, columns) - 1) / 2 + 1 for x, _ in middles],
        "y": [(y + min(y + block, rows) - 1) / 2 + 1 for _, y in middles],
        "hovertemplate": "Click to see these pairs by name<extra></extra>",
        "marker": {"symbol": "square", "color": "rgba(0,0,0,0)"},
    }
    x, y = (place // block * block + 0.5 for place in chosen)
    frame = {"x0": x, "x1": min(x + block, columns + 0.5), "y0": y, "y1": min(y + block, rows + 0.5)}
    axis = {"showgrid": False, "zeroline": False, "automargin": True}
    return chart(
        [{**_heat(metric), "z": matrix.astype(np.float32), "x0": 1, "y0": 1, "showscale": False}, points],
        height,
        showlegend=False,
        hoverdistance=-1,
        shapes=[{"type": "rect", **frame, "line": {"color": _CHOSEN, "width": 3}}],
        margin={"l": 10, "r": 10, "t": 4, "b": 10},
        xaxis={**axis, "title": {"text": "Tested on (place in the order)"}, "range": [0.5, columns + 0.5]},
        yaxis={**axis, "title": {"text": "Trained on (place in the order)"}, "range": [rows + 0.5, 0.5]},
    )


def confusion_heatmap(confusion: Sequence[int], scale: Scale) -> Spec:
    """Draw metres by label and prediction, shaded by their share of the label, and outline bad called good."""
    counts = np.reshape(confusion, (scale.size, scale.size))
    heat = {
        "type": "heatmap",
        "z": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).tolist(),
        "text": [[f"{count:,}" if count else "" for count in row] for row in counts],
        "texttemplate": "%{text}",
        "textfont": {"size": 14},
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#f1f3f5"], [1, "#0b5563"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{z:.0%} of this label<extra></extra>",
    }
    # The outline runs down the left edge of the marked cells, which form a staircase in the upper right corner.
    lefts = [int(row.argmax()) - 0.5 for row in scale.false_good if row.any()]
    stairs = "".join(f"L{left},{y - 0.5}L{left},{y + 0.5}" for y, left in enumerate(lefts))
    outline = f"M{scale.size - 0.5},-0.5{stairs}L{scale.size - 0.5},{len(lefts) - 0.5}Z"
    legend = {"name": FALSE_GOOD.title, "showlegend": True}
    return chart(
        [heat],
        90 + 28 * max(scale.size, 4),
        showlegend=True,
        shapes=[{"type": "path", "path": outline, **legend, "line": {"color": FALSE_GOOD.colour, "width": 2}}],
        xaxis=name_axis(
            [str(number) for number in scale.numbers], title={"text": "Predicted class (metres)", "standoff": 4}
        ),
        yaxis=name_axis(
            [scale.title(number) for number in scale.numbers], title={"text": "Label"}, autorange="reversed"
        ),
    )


def _heat(metric: str) -> Spec:
    colours = {"zmin": 0, "zmax": WORST[metric], "colorscale": PURPLES, "colorbar": _COLOUR_BAR}
    return {"type": "heatmap", "hoverinfo": "skip", **colours}


def _box(x: int, y: int, colour: str, dash: str, width: int = 2) -> Spec:
    place = {"x0": x - 0.46, "x1": x + 0.46, "y0": y - 0.45, "y1": y + 0.45}
    return {"type": "rect", **place, "line": {"color": colour, "dash": dash, "width": width}}
