"""Cuts a series into stretches that each keep one level, and summarises values over such stretches."""

import numpy as np

from cemcore.domain.arrays import Floats, Ints


def change_points(table: Floats, penalty: float) -> Ints:
    """Find the first row of each stretch of a table, by binary segmentation.

    A stretch is cut where that most lowers the squared error about its means, as long as it falls by over `penalty`.
    All stretches are tried at once, so the passes grow only with the depth of the cuts.
    """
    rows, starts = np.arange(len(table)), np.zeros(1, dtype=int)
    sums = np.vstack([np.zeros(table.shape[1]), table.cumsum(axis=0)])
    while True:
        stops = np.append(starts[1:], len(table))
        first, stop = np.repeat(starts, stops - starts), np.repeat(stops, stops - starts)
        above, length = rows - first, stop - first
        excess = sums[rows] - sums[first] - (sums[stop] - sums[first]) * (above / length)[:, None]
        gain = np.einsum("ij,ij->i", excess, excess) * length / (above * (length - above)).clip(1)
        best = np.repeat(np.maximum.reduceat(gain, starts), stops - starts)
        cuts = np.flatnonzero((gain == best) & (gain > penalty))
        if not len(cuts):
            return starts
        starts = np.union1d(starts, cuts)


def medians(groups: Ints, values: Floats) -> Floats:
    """The median of the values in each group, NaN aside. The groups are numbered from 0, in order."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    ordered, known = values[np.lexsort((values, groups))], np.add.reduceat(~np.isnan(values), starts, dtype=int)
    return (ordered[starts + (known - 1).clip(0) // 2] + ordered[starts + known // 2]) / 2


def means(groups: Ints, values: Floats) -> Floats:
    """The mean of the values in each group, NaN aside."""
    known = np.isfinite(values)
    counts = np.bincount(groups, known)
    return np.bincount(groups, np.where(known, values, 0)) / np.where(counts, counts, np.nan)


def weighted_quantile(values: Floats, weights: Floats, share: float = 0.5) -> float:
    """The value under which this share of the weight lies. It is NaN if no finite value has any weight."""
    known = np.flatnonzero(np.isfinite(values) & (weights > 0))
    order = known[values[known].argsort()]
    totals = weights[order].cumsum()
    return float(values[order][np.searchsorted(totals, share * totals[-1])]) if len(order) else np.nan
