"""Samples and scaling that the analyses share."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Ints

_QUARTILES_IN_TAILS = 3.45  # for a normal curve, the 1% to 99% range over the range between the quartiles
FARTHEST_SCALED = 1e3  # scaled values are clipped here, so that one wild reading cannot overflow a sum of squares


def sample(rows: Ints, most: int) -> Ints:
    """At most so many of the rows, in order, and the same ones every time."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


@dataclass(frozen=True)
class Scaling:
    """Each column less its median, over the range between its quartiles."""

    centres: list[float]
    spreads: list[float]

    @classmethod
    def of(cls, values: Floats) -> "Scaling":
        lowest, low, median, high, highest = np.nanpercentile(values, [1, 25, 50, 75, 99], axis=0)
        # A curve that rests at one value for most of the log has no range between its quartiles.
        spreads = np.maximum(high - low, (highest - lowest) / _QUARTILES_IN_TAILS / 2)
        spreads = np.where(spreads > 0, spreads, np.nanstd(values, axis=0))
        return cls(median.tolist(), np.where(spreads > 1e-9, spreads, 1).tolist())

    def __call__(self, values: Floats) -> Floats:
        return (values - np.array(self.centres)) / np.array(self.spreads)


def correlation(first: Floats, second: Floats) -> float | None:
    """Return Pearson's correlation, or None where either is constant."""
    if len(first) < 3 or min(np.ptp(first), np.ptp(second)) < 1e-9:
        return None
    return float(np.corrcoef(first, second)[0, 1])
