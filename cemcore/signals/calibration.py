"""The two references between which the bond index runs, each with the range that is plausible for it."""

from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Origin, Reference, in_force
from cemcore.signals.amplitude import Gauge
from cemcore.signals.depth import BED_M, quantile, rows_in, running_median
from cemcore.signals.sections import as_reference, stated
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US

HEADER_SPREAD = 1.1  # a header's value is a chart's or a shop calibration's, and the well may differ by this factor


@dataclass(frozen=True, eq=False)
class Level:
    """A reference amplitude at each depth, with its lowest and highest plausible value; NaN where none can be had."""

    values: Floats
    low: Floats
    high: Floats
    assumed: Mask  # neither stated nor seen on the log
    references: tuple[Reference, ...] = ()

    def described(self, gauge: Gauge, key: str, origin: Origin, note: str) -> "Level":
        """Give the level one reference, which holds its typical value and its whole range."""
        if np.isnan(typical := quantile(self.values)):
            return self
        low, high = sorted(gauge.shown(each) for each in (quantile(self.low, 0), quantile(self.high, 1)))
        reference = Reference(key, gauge.shown(typical), gauge.unit, origin, note)
        return replace(self, references=(replace(reference, low=low, high=high) if low < high else reference,))

    def under(self, other: "Level", holds: Mask) -> "Level":
        """Lay another level over this one, at the depths where it holds."""
        return Level(
            np.where(holds, other.values, self.values),
            np.where(holds, other.low, self.low),
            np.where(holds, other.high, self.high),
            np.where(holds, other.assumed, self.assumed),
            other.references + (() if holds[np.isfinite(self.values)].all() else self.references),
        )


def bond_index(amplitude: Floats, free: Floats, full: Floats) -> Floats:
    """Compute the logarithmic bond index, which is 0 in free pipe and 1 at full bond. It is not clipped."""
    return np.log(free / amplitude) / np.log(np.where(free > full, free / full, np.nan))


def casing_level(log: SonicLog, valid: Mask) -> Floats:
    """The smoothed amplitude wherever it is that of the casing, read by a centred tool."""
    level = np.where(valid & ~(log.lead_us > EARLY_US), log.bridged, np.nan)
    return held_level(log.depth_m, level, BED_M)


def held_level(depth_m: Floats, level: Floats, length_m: float) -> Floats:
    """The running median over this length, in the rows that have a level."""
    return np.where(np.isfinite(level), running_median(level, rows_in(depth_m, length_m)), np.nan)


def with_settings(level: Level, case: Case, log: SonicLog, key: str, origin: Origin) -> Level:
    """Lay the settings of one key and origin over a level. A user's value is taken as exact."""
    only = stated(case, key, origin)
    given, spread = only.setting_at(key, log.depth_m), HEADER_SPREAD if origin == "header" else 1
    holding = [each for each in in_force(only.settings, key) if each.value in given]
    if not holding:
        return level
    values, references = log.gauge.amplitude(given), [as_reference(each, log.gauge.unit) for each in holding]
    low = values / spread
    if origin == "header" and key == log.gauge.full_key:
        low = np.fmin(low, level.high)  # nobody answers for a header, so no pass rests on more than could be expected
    if origin == "header":
        lowest = (quantile(low[given == each.value], 0) for each in references)
        references = [replace(x, low=end, high=x.value * spread) for x, end in zip(references, lowest, strict=True)]
    else:
        references = [_with_expected(each, level, log) for each in references]
    other = Level(values, low, values * spread, np.zeros(len(given), dtype=bool), tuple(references))
    return level.under(other, np.isfinite(given))


def _with_expected(typed: Reference, unaided: Level, log: SonicLog) -> Reference:
    """Note on a typed value the range that the log and the job give over its depths, if they give one."""
    there = (log.depth_m >= typed.top_m) & (log.depth_m < typed.bottom_m)
    ends = quantile(np.fmin(unaided.low, unaided.values)[there], 0), quantile(unaided.high[there], 1)
    if np.isnan(ends).any():
        return typed
    if typed.key == log.gauge.free_key and not unaided.assumed[there].any():  # an eye picks free pipe less finely
        ends = ends[0] / HEADER_SPREAD, ends[1] * HEADER_SPREAD
    low, high = sorted(log.gauge.shown(each) for each in ends)
    return replace(typed, expected_low=low, expected_high=high)
