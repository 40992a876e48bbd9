"""The histogram of a sonic log's readings, on which its two references are set.

Its axis is the logarithm of the amplitude, on which the bond index is linear. So is an attenuation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.arrays import Floats
from cemcore.domain.intervals import Interval
from cemcore.figures.band_tracks import CANNOT_TELL
from cemcore.signals.amplitude import Gauge
from cemcore.signals.depth import quantile, step_m

BARS = 48
_TAILS = 0.002  # the share of the readings that may lie beyond each end. They are counted in the outer bars
_WIDEST, _MARGIN = 300.0, 1.5  # factors: from the loudest reading to the quietest that is told apart; around them
_ATTENUATION_TICK_DB_FT = 4


@dataclass(frozen=True, eq=False)
class Readings:
    """What a sonic log is graded on, as an amplitude at each depth that has one."""

    gauge: Gauge
    depth_m: Floats
    amplitude: Floats

    def within(self, section: Interval) -> "Readings":
        rows = (self.depth_m >= section.top_m) & (self.depth_m < section.bottom_m)
        return Readings(self.gauge, self.depth_m[rows], self.amplitude[rows])


@dataclass(frozen=True)
class Histogram:
    """The axis and its ticks are in the log's unit. `lengths_m` has a row for each colour, and `BARS` columns."""

    left: float
    right: float
    logarithmic: bool
    ticks: list[float]
    colours: list[str]
    lengths_m: list[list[float]]


def histogram(
    readings: Readings, diagnosis: Diagnosis, around: Sequence[float], reaching: Sequence[float]
) -> Histogram:
    """Add up the length of log at each amplitude, by the grade that it has.

    The axis has room around the values in `around`, and just reaches those in `reaching`, so that it stays still while
    one of these is dragged along it.
    """
    gauge, amplitude, intervals = readings.gauge, readings.amplitude, diagnosis.intervals
    loudest = quantile(amplitude, 1 - _TAILS)
    roomy = np.r_[loudest, max(quantile(amplitude, _TAILS), loudest / _WIDEST), gauge.amplitude(np.array(around))]
    ends = np.r_[roomy.min() / _MARGIN, roomy.max() * _MARGIN, gauge.amplitude(np.array(reaching))]
    low, high = float(ends.min()), float(ends.max())

    rows = np.searchsorted(intervals["bottom_m"].to_numpy(), readings.depth_m, "right").clip(max=intervals.height - 1)
    grades = intervals["grade"].fill_null(0).to_numpy()[rows]
    colours = [CANNOT_TELL.colour, *diagnosis.scale.colours]
    edges = (np.arange(len(colours) + 1), np.geomspace(low, high, BARS + 1))
    lengths_m = np.histogram2d(grades, amplitude.astype(float).clip(low, high), edges)[0] * step_m(readings.depth_m)

    left, right, logarithmic = gauge.shown(low), gauge.shown(high), gauge.kind != "attenuation"
    if logarithmic:
        decades = range(int(np.floor(np.log10(left))), int(np.log10(right)) + 1)
        ticks = [float(f"{first}e{decade}") for decade in decades for first in (1, 3)]
    else:
        ticks = np.arange(0.0, left, _ATTENUATION_TICK_DB_FT).tolist()
    inside = [each for each in ticks if min(left, right) <= each <= max(left, right)]
    return Histogram(left, right, logarithmic, inside, colours, lengths_m.tolist())
