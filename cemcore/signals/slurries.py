"""A lead and a tail slurry: two steady, quiet plateaus of amplitude, the louder one above.

The amplitude cannot tell them from a partial ring above a full one, so they are only suggested.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cemcore.domain.arrays import Floats
from cemcore.domain.settings import Section
from cemcore.signals.calibration import held_level
from cemcore.signals.depth import quantile, rows_in, stretches
from cemcore.signals.sonic import SonicLog

# Rules of thumb. A plateau is as long as the usual rule asks of a barrier.
_BLOCK_M = 5.0
_PLATEAU_BLOCKS = 6
_CONTACT_BLOCKS = 2  # between the plateaus, which also go on across a poorer streak this long
_LEAST_STEP = np.log(1.5)  # between the plateaus; each also stays within as much
_LOUDEST_LEAD_SHARE = 0.2  # of free pipe: the most that one company calls good. A tail reads half of that at the most


def find_slurries(log: SonicLog, shares: Floats, free: Floats, least_share: float) -> list[Section]:
    """Suggest the two slurries, or none. `shares` is the amplitude over `free`, and NaN where it is not to be used."""
    depth, rows = log.depth_m, rows_in(log.depth_m, _BLOCK_M)
    # Far under the least full bond lies only noise, whose logarithm is never steady.
    level = np.log(held_level(depth, shares, _BLOCK_M).clip(least_share / 2))
    blocks, apart = level[::rows], _PLATEAU_BLOCKS + _CONTACT_BLOCKS
    if len(blocks) < apart + _PLATEAU_BLOCKS:
        return []
    windows = sliding_window_view(blocks, _PLATEAU_BLOCKS)
    held = np.where(np.ptp(windows, axis=1) < _LEAST_STEP, np.median(windows, axis=1), np.nan)
    above, below = held[:-apart], held[apart:]
    fits = (above - below >= _LEAST_STEP) & (below < np.log(_LOUDEST_LEAD_SHARE / 2))
    fits &= (above > np.log(least_share)) & (above < np.log(_LOUDEST_LEAD_SHARE))
    # The lead is pumped first, so no cement as quiet as the tail lies above it.
    fits &= ~(np.fmin.accumulate(np.median(windows, axis=1))[:-apart] < below + _LEAST_STEP / 2)
    if not fits.any():
        return []
    best = int(np.where(fits, above - below, 0).argmax())
    reach = min(_LEAST_STEP, (above[best] - below[best]) / 2)

    sections: list[Section] = []
    for title, first in (("Lead slurry", best), ("Tail slurry", best + apart)):
        middle = (first + _PLATEAU_BLOCKS // 2) * rows
        plateaus = stretches(depth, np.abs(level - held[first]) < reach, gap_m=_CONTACT_BLOCKS * _BLOCK_M)
        plateau = min(plateaus, key=lambda each: max(each.start - middle, middle - each.stop))
        share = float(np.exp(quantile(level[plateau])))
        value = float(f"{log.gauge.shown(max(share, least_share) * quantile(free[plateau])):.3g}")
        top_m = max([float(np.floor(depth[plateau.start])), *(each.bottom_m for each in sections)])
        bottom_m = float(np.floor(depth[plateau.stop - 1]) + 1)
        if bottom_m <= top_m:
            return []
        evidence = "One of two steady plateaus, the louder above the quieter. Both may be fully bonded."
        sections.append(Section(top_m, bottom_m, title, evidence, log.gauge.full_key, value))
    return sections
