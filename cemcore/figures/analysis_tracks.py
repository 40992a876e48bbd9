"""The results of the analyses as tracks."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from cemcore.analysis.bond_checks import BOND_CHECKS
from cemcore.analysis.checks import CHECKS
from cemcore.analysis.reliability import LEVEL_TITLES, UNLIKE
from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval
from cemcore.figures.signal_tracks import BLUE, GREY, ORANGE
from cemcore.figures.tracks import Axis, Curve, Swatch, Track, band_track

VERDICTS = {
    "open": Swatch("Outlier", "To review", ORANGE),
    "confirmed": Swatch("Outlier", "Confirmed", "#882255"),
    "rejected": Swatch("Outlier", "Rejected", "#b4b9c0"),
}
TRUSTED = Swatch("Anomaly", "Trusted", "#7fbf7b")
TYPICAL = Swatch("Anomaly", "Typical, chosen for you", "#c5dfc3")
DEPARTS = Swatch("Anomaly", "Departs from it", ORANGE)
UNEXAMINED = Swatch("Anomaly", "Too few curves to examine", "#b4b9c0")
_CHECK_COLOURS = ("#999999", "#332288", "#ddcc77", ORANGE, "#117733", "#aa4499", "#88ccee", "#882255", "#44aa99")
PROBLEMS = {
    check: Swatch("Check", check, colour) for check, colour in zip((*CHECKS, *BOND_CHECKS), _CHECK_COLOURS, strict=True)
}

# Greys, so that reliability is never mistaken for a class of cement.
RELIABILITY = [
    Swatch("Reliability", LEVEL_TITLES[level], colour, hatched=level == UNLIKE)
    for level, colour in enumerate(("#e9ecef", "#a3abb5", "#495057", "#495057"))
]


def reliability_track(depth_m: Floats, levels: Ints, step_m: float) -> Track:
    """Draw reliability levels as bands. Each row covers the depths within half a step of it."""
    starts = np.flatnonzero((np.diff(levels, prepend=-1) != 0) | (np.diff(depth_m, prepend=-np.inf) > 1.5 * step_m))
    lasts = np.append(starts, len(levels))[1:] - 1
    ends_m = zip((depth_m[starts] - step_m / 2).tolist(), (depth_m[lasts] + step_m / 2).tolist(), strict=True)
    bands = (RELIABILITY[level].band(*ends) for level, ends in zip(levels[starts], ends_m, strict=True))
    return band_track("Reliability", bands, RELIABILITY)


def marks_track(title: str, marks: Iterable[tuple[Interval, Swatch]], legend: Iterable[Swatch]) -> Track:
    return band_track(title, (kind.band(each.top_m, each.bottom_m) for each, kind in marks), legend)


def curve_track(channels: Sequence[Channel], logarithmic: bool = False) -> Track:
    """Draw one or two curves on one scale, which is the first curve's usual range widened to round numbers."""
    drawn = [np.log10(np.where(c.values > 0, c.values, np.nan)) if logarithmic else c.values for c in channels]
    known = drawn[0][np.isfinite(drawn[0])]
    low, high = np.percentile(known, [1, 99]).tolist() if len(known) else (0.0, 1.0)
    margin = (high - low) / 10 or 1
    step = 10.0 ** math.floor(math.log10(5 * margin))
    left = low if 0 <= low <= margin else low - margin  # the margin never takes a positive curve below zero
    ends = step * math.floor(left / step), step * math.ceil((high + margin) / step)
    names = [f"log {each.name}" if logarithmic else each.name for each in channels]
    unit = channels[0].unit.strip("_")
    if len(channels) == 1:  # a narrow track has no room for both the name and the unit on one line
        return Track(names[0], 0.9, [Curve(Axis(unit, "", *ends, BLUE), channels[0].depth_m, drawn[0])])
    pairs = zip(names, (BLUE, ORANGE), channels, drawn, strict=True)
    return Track(
        "", 2, [Curve(Axis(name, unit, *ends, colour), c.depth_m, values) for name, colour, c, values in pairs]
    )


def score_track(title: str, depth_m: Floats, scores: Floats, cutoff: float | None = None) -> Track:
    """Draw anomaly scores, rising to the right. The few highest are clipped, so that the rest can be read."""
    low, high = np.percentile(scores, [1, 99.7]).tolist()
    high = max(high, low + 1e-6) if cutoff is None else cutoff + 3 * abs(cutoff - low) + 1e-6
    curves = [Curve(Axis("Score", "", low, high, ORANGE), depth_m, scores)]
    if cutoff is not None:
        curves.append(Curve(Axis("Cut-off", "", low, high, GREY), depth_m, np.full(len(depth_m), cutoff)))
    return Track(title, 0.9, curves)
