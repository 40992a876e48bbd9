"""Stretches in which the first sonic arrival is early. Fast formation and an off-centre tool both cause them."""

from dataclasses import dataclass

import numpy as np

from cemcore.detectors.detector import LEAST_CONFIDENCE, USUAL_CONFIDENCE
from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.amplitude import LOUDER
from cemcore.signals.depth import BED_M, SHORTEST_JOINT_M, SPAN_M, quantile, rows_in, running_median, stretches
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US, STEADY_US
from cemcore.signals.waveform import RINGING_PIPE

# Set on our simulator.
_SCATTERS = 6  # on a noisy log, an arrival is early only by this many times its median jitter
_BEYOND_ECCENTERING_US = 22  # no tool gets this much nearer to the wall
_LONGEST_EVEN_BED_M = 60
_CLEAR_STEP = np.log(LOUDER)


@dataclass(frozen=True)
class EarlyStretch:
    rows: slice
    lead_us: float
    rise: float  # the logarithm of the amplitude just inside over that just outside; NaN with no outside
    is_fast: bool  # or else the tool is off centre

    @property
    def amplitude_agrees(self) -> bool:
        """Whether the amplitude rises as in fast rock, or falls as off centre."""
        return bool(self.rise > _CLEAR_STEP if self.is_fast else self.rise < -_CLEAR_STEP / 2)

    @property
    def confidence(self) -> float:
        """The lead and the amplitude each add up to half of what there is to add."""
        evidence = (min(self.lead_us / _BEYOND_ECCENTERING_US, 1) + self.amplitude_agrees) / 2
        return LEAST_CONFIDENCE + (USUAL_CONFIDENCE - LEAST_CONFIDENCE) * evidence


def early_stretches(log: SonicLog, valid: Mask) -> list[EarlyStretch]:
    depth, lead = log.depth_m, np.where(valid, log.lead_us, np.nan)
    jitter_us = quantile(np.abs(lead - running_median(lead, rows_in(depth, SHORTEST_JOINT_M))))
    limit = max(EARLY_US, _SCATTERS * jitter_us)
    level, found = np.where(valid, np.log(log.bridged), np.nan), []
    for rows in stretches(depth, lead > limit, gap_m=BED_M):
        if (lead[rows] > limit).sum() >= rows_in(depth, BED_M):
            rises = _rises(level, lead > limit, rows, rows_in(depth, BED_M + SPAN_M))
            found.append(EarlyStretch(rows, quantile(lead[rows], 0.75), quantile(rises), _is_fast(log, rows, rises)))
    return found


def _is_fast(log: SonicLog, rows: slice, rises: Floats) -> bool:
    """Fast rock is louder too, or earlier than an off-centre tool can be.

    One speed that lasts long, or that dips at a collar, is that of a smaller casing instead.
    """
    lead_us = quantile(log.lead_us[rows], 0.75)
    is_even = lead_us - quantile(log.lead_us[rows], 0.25) < STEADY_US
    edge = rows_in(log.depth_m, BED_M)
    dips = (log.amplitude * LOUDER < log.bridged)[rows][edge:-edge]
    is_pipe = is_even and (np.ptp(log.depth_m[rows]) > _LONGEST_EVEN_BED_M or dips.any())
    if is_pipe or quantile(log.ringing[rows]) > RINGING_PIPE:
        return False
    if lead_us > _BEYOND_ECCENTERING_US:
        return not quantile(rises) < -_CLEAR_STEP
    return quantile(rises) > _CLEAR_STEP and quantile(rises, 0) > -_CLEAR_STEP


def _rises(level: Floats, early: Mask, rows: slice, reach: int) -> Floats:
    """The step in level into the stretch at its top, and at its bottom."""
    inside = level[rows][early[rows]]
    above, below = level[max(0, rows.start - reach) : rows.start], level[rows.stop : rows.stop + reach]
    return np.array([quantile(inside[: 2 * reach]) - quantile(above), quantile(inside[-2 * reach :]) - quantile(below)])
