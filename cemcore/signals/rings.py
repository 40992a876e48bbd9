"""What the impedance map says about the sonic references: where the pipe is free, and where its ring is full.

The amplitude alone cannot tell light cement from a partial ring of neat cement, nor poor cement from free pipe.
"""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import quantile, rows_in

# Rules of thumb.
LIGHT_MRAYL = 4.6  # light cement reaches 4.5 MRayl, and neat cement starts at 5
FULL_BOND_SHARE = 0.05  # what neat cement leaves of the free-pipe amplitude
LOUDEST_FULL_BOND_SHARE = 0.25  # and the most that any cement does
_HEAVY_MRAYL = 7.0  # a cement this heavy leaves no more than the usual share

# Set on our simulator.
FULL_COVER = 0.9
_LEAST_M = 10
_TYPICAL_FULL_RING = 0.4  # a quantile under the median, as a micro-annulus makes some full rings loud
_ALIKE_COVER = 0.05
_LEAST_GAINED_COVER = 0.35  # a line through the rings must run this far, from at least as far under a full ring
_LEAST_LOSS_PER_COVER = 1.2  # of the logarithm of the amplitude; the loudest full bond gives 1.4


@dataclass(frozen=True, eq=False)
class Rings:
    """One value for each sonic depth; NaN where there is no map."""

    depth_m: Floats
    cover: Floats  # NaN in gas too, which may be a dry micro-annulus
    cement_mrayl: Floats  # of the solid hereabouts

    def show_cement(self) -> bool:
        """Tell whether the map has full rings anywhere. One that has none may be blind to a foamed cement."""
        return bool((self.cover >= FULL_COVER).sum() >= rows_in(self.depth_m, _LEAST_M))

    def full_bond_share(self, shares: Floats, among: Mask) -> float:
        """What the full rings among these rows read, as a share of free pipe; NaN if too few are quiet enough."""
        full = among & (self.cover >= FULL_COVER) & (shares < self.loudest_full_bond())
        if full.sum() < rows_in(self.depth_m, _LEAST_M):
            return np.nan
        return quantile(shares[full] ** (1 / self.cover[full]), _TYPICAL_FULL_RING)

    def loudest_full_bond(self) -> Floats:
        """The most that full bond can read, as a share of free pipe. Its decibels grow with the cement's impedance."""
        return np.minimum(FULL_BOND_SHARE ** (self.cement_mrayl / _HEAVY_MRAYL), LOUDEST_FULL_BOND_SHARE)

    def free_pipe(self, amplitude: Floats) -> float:
        """The amplitude at no cover, on the line through the poorest and the best rings; NaN if they are too alike."""
        known = np.isfinite(amplitude) & np.isfinite(self.cover)
        cover, level, rows = self.cover[known], np.log(amplitude[known]), rows_in(self.depth_m, _LEAST_M)
        if len(cover) < 2 * rows:
            return np.nan
        ordered = np.sort(cover)
        poor, best = cover <= ordered[rows] + _ALIKE_COVER, cover >= ordered[-rows] - _ALIKE_COVER
        least, gained = quantile(cover[poor]), quantile(cover[best]) - quantile(cover[poor])
        loudest, lost = quantile(level[poor]), quantile(level[poor]) - quantile(level[best])
        if min(gained, FULL_COVER - least) < _LEAST_GAINED_COVER or lost < _LEAST_LOSS_PER_COVER * gained:
            return np.nan
        return float(np.exp(loudest + lost * least / gained))
