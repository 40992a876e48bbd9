"""The grades of several cases side by side, by measured depth or hung on one formation top."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit, format_range
from cemcore.figures.band_chart import bar_marker
from cemcore.figures.band_tracks import CANNOT_TELL, class_legend
from cemcore.figures.charts import chart, literal, name_axis
from cemcore.figures.diagnosis_tracks import MARK, STATES, VERDICTS
from cemcore.figures.log import Spec
from cemcore.figures.tracks import Swatch

HEIGHT_PX = 515
_GRADES, _ZONES = (-0.42, 0.56), (0.18, 0.2)  # the left edge and the width, as shares of a case's column
_FEWEST_COLUMNS = 4  # so that a single case is still a strip


class _Bar(NamedTuple):
    column: int
    depths: Interval
    about: str


def field_strips(
    diagnoses: Sequence[Diagnosis], unit: DepthUnit, datum: str = "", datums_m: Mapping[str, float] | None = None
) -> Spec:
    """Draw each case's grades, with its zones' verdicts to their right. A bar's `customdata` is its case and depths.

    `datums_m` gives for each case, by its name, the measured depth of the formation top `datum`, which is drawn as 0.
    """
    zeros_m = [datums_m[each.case.name] if datums_m else 0.0 for each in diagnoses]
    grades, zones = _bars(diagnoses)

    def drawn(column: int, depth_m: float) -> float:
        return round((depth_m - zeros_m[column]) / METRES_PER[unit], 2)

    def trace(swatch: Swatch, bars: Sequence[_Bar], place: tuple[float, float]) -> Spec:
        names = [diagnoses[bar.column].case.name for bar in bars]
        return {
            "type": "bar",
            "name": literal(swatch.title + (" (zone)" if place == _ZONES else "")),
            "x": [bar.column for bar in bars],
            "offset": place[0],
            "width": place[1],
            "base": [drawn(bar.column, bar.depths.top_m) for bar in bars],
            "y": [round(bar.depths.length_m / METRES_PER[unit], 2) for bar in bars],
            "customdata": [[diagnoses[bar.column].case.id, bar.depths.top_m, bar.depths.bottom_m] for bar in bars],
            "hovertext": [
                f"{literal(name)}<br>{format_range(bar.depths.top_m, bar.depths.bottom_m, unit)}: {literal(bar.about)}"
                for name, bar in zip(names, bars, strict=True)
            ],
            "hoverinfo": "text",
            "marker": bar_marker(swatch),
        }

    # Where zones overlap, the one that is drawn last shows. That must not be a pass.
    verdicts = (VERDICTS[each] for each in ("meets_rule", "cannot_tell", "fails_rule"))
    traces = [trace(swatch, bars, _GRADES) for swatch, bars in grades.items() if bars]
    traces += [trace(swatch, zones[swatch], _ZONES) for swatch in verdicts if swatch in zones]
    tops = {at: drawn(at, each.standing_top_m) for at, each in enumerate(diagnoses) if each.standing_top_m is not None}
    traces.append(_tops(tops))
    title = f"Below the top of {literal(datum)} ({unit})" if datums_m else f"Measured depth ({unit})"
    edges = [drawn(column, m) for column, each in enumerate(diagnoses) for m in (each.case.top_m, each.case.bottom_m)]
    edges += [0] if datums_m else []
    margin = 0.02 * (max(edges) - min(edges))
    return chart(
        traces,
        HEIGHT_PX,
        barmode="overlay",
        font={"size": 12},
        showlegend=True,
        legend={"orientation": "h", "y": 0, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
        xaxis=name_axis(
            [_short(each.case.name) for each in diagnoses],
            side="top",
            range=[-0.5, max(len(diagnoses), _FEWEST_COLUMNS) - 0.5],
        ),
        yaxis={
            "range": [max(edges) + margin, min(edges) - margin],
            "title": {"text": title},
            "tickformat": ",~f",
            "zeroline": bool(datums_m),
            "zerolinewidth": 2,
            "zerolinecolor": "grey",
        },
    )


def _bars(diagnoses: Sequence[Diagnosis]) -> tuple[dict[Swatch, list[_Bar]], dict[Swatch, list[_Bar]]]:
    """Return the bars of the grades and those of the zones, by their colour."""
    grades: dict[Swatch, list[_Bar]] = {swatch: [] for each in diagnoses for swatch in class_legend(each.scale)}
    zones: dict[Swatch, list[_Bar]] = defaultdict(list)
    for column, diagnosis in enumerate(diagnoses):
        for swatch, depths in _stretches(diagnosis):
            grades.setdefault(swatch, []).append(_Bar(column, depths, swatch.title))
        for each in diagnosis.marked.values():
            swatch = VERDICTS[diagnosis.opinion.verdict(each)]
            zones[swatch].append(_Bar(column, each.zone, f"{each.zone.name}, {swatch.title.lower()}"))
    return grades, zones


def _tops(depths: Mapping[int, float]) -> Spec:
    """Rule a line across each column that has a top of cement. None breaks the line between two."""
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "Top of cement",
        "x": [x for column in depths for x in (column - 0.5, column + 0.5, None)],
        "y": [y for depth in depths.values() for y in (depth, depth, None)],
        "line": {"color": MARK, "width": 2},
        "hoverinfo": "skip",
    }


def _short(name: str) -> str:
    """Keep both ends of a long name, since the wells of a field differ in their last characters."""
    return name if len(name) <= 20 else f"{name[:8]}…{name[-11:]}"


def _stretches(diagnosis: Diagnosis) -> Iterator[tuple[Swatch, Interval]]:
    """Yield the stretches of one grade. A channel shows as such, whatever the grade that it runs through."""
    classes = class_legend(diagnosis.scale)

    def swatch(row: tuple[float, float, int | None, str]) -> Swatch:
        *_, grade, state = row
        if state == "channel":
            return STATES["channel"]
        return classes[grade - 1] if grade else CANNOT_TELL

    columns = (diagnosis.intervals[name].to_list() for name in ("top_m", "bottom_m", "grade", "state"))
    for shown, group in groupby(zip(*columns, strict=True), swatch):
        rows = list(group)
        yield shown, Interval(rows[0][0], rows[-1][1])
