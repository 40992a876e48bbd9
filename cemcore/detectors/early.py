"""Stretches in which the first sonic arrival is early. Fast formation and an off-centre tool both cause them."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import quantile, rows_in, stretches
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US, scatter_us


@dataclass(frozen=True)
class EarlyStretch:
    rows: slice
    lead_us: float
    wander_us: float  # how much the lead varies within it
    rise: float  # the logarithm of the amplitude just inside over that just outside; NaN with no outside
    least_rise: float  # `rise` is the mean of the two ends, and this the smaller
    ringing: float  # NaN with no waveform


def early_stretches(log: SonicLog, valid: Mask) -> list[EarlyStretch]:
    depth, lead = log.depth_m, np.where(valid, log.lead_us, np.nan)
    limit = max(EARLY_US, 4 * scatter_us(depth, lead))
    level = np.where(valid, np.log(log.bridged), np.nan)
    return [
        EarlyStretch(
            rows,
            quantile(lead[rows], 0.75),
            quantile(lead[rows], 0.75) - quantile(lead[rows], 0.25),
            *_rises(level, lead > limit, rows, rows_in(depth, 3)),
            quantile(log.ringing[rows]),
        )
        for rows in stretches(depth, lead > 0.6 * limit, 1.5, gap_m=2)
        if (lead[rows] > limit).sum() >= rows_in(depth, 1)
    ]


def _rises(level: Floats, early: Mask, rows: slice, reach: int) -> tuple[float, float]:
    inside = level[rows][early[rows]]
    above, below = level[max(0, rows.start - reach) : rows.start], level[rows.stop : rows.stop + reach]
    steps = [quantile(inside[: 2 * reach]) - quantile(above), quantile(inside[-2 * reach :]) - quantile(below)]
    return quantile(np.array(steps)), quantile(np.array(steps), 0)
