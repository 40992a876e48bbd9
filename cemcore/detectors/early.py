"""Stretches in which the first sonic arrival is early. Fast formation and an off-centre tool both cause them."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import quantile, rows_in, stretches
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US, scatter_us

# Set on our simulator.
_SCATTERS = 4  # on a noisy log, an arrival is early only by this many times its jitter
_EDGE_SHARE = 0.6  # of that limit: a stretch runs on while the lead is over it
_SHORTEST_M, _GAP_M, _EARLY_M = 1.5, 2.0, 1.0  # a stretch; a break within it; how much of it is over the limit
_BESIDE_M = 3.0  # how much pipe stands for the amplitude outside a stretch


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
    limit = max(EARLY_US, _SCATTERS * scatter_us(depth, lead))
    level = np.where(valid, np.log(log.bridged), np.nan)
    return [
        EarlyStretch(
            rows,
            quantile(lead[rows], 0.75),
            quantile(lead[rows], 0.75) - quantile(lead[rows], 0.25),
            *_rises(level, lead > limit, rows, rows_in(depth, _BESIDE_M)),
            quantile(log.ringing[rows]),
        )
        for rows in stretches(depth, lead > _EDGE_SHARE * limit, _SHORTEST_M, _GAP_M)
        if (lead[rows] > limit).sum() >= rows_in(depth, _EARLY_M)
    ]


def _rises(level: Floats, early: Mask, rows: slice, reach: int) -> tuple[float, float]:
    inside = level[rows][early[rows]]
    above, below = level[max(0, rows.start - reach) : rows.start], level[rows.stop : rows.stop + reach]
    steps = [quantile(inside[: 2 * reach]) - quantile(above), quantile(inside[-2 * reach :]) - quantile(below)]
    return quantile(np.array(steps)), quantile(np.array(steps), 0)
