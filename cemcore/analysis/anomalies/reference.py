"""The reference of a search: the rows that stand in when none are trusted, and whether it represents the log."""

import numpy as np

from cemcore.analysis.curves import marked_spans
from cemcore.domain.arrays import Floats
from cemcore.domain.intervals import Interval

LEAST_RECORDS = 10
LEAST_SPREAD = 0.01  # of the whole log's; a curve may be level all through the reference
_BLOCKS, _ONE_IN = 100, 5
_FENCE = 1.5  # Tukey's, in ranges between the quartiles
# An anomaly is the exception. Beyond the distance that holds 80% of the reference, there should be 20% of the log. At
# 40%, a quarter of the log is of another kind. On simulated logs with no anomaly, 1% of the searches get there.
_USUAL_SHARE, _MOST_BEYOND = 0.8, 0.4


def typical_ranges(depth_m: Floats, scaled: Floats) -> list[Interval]:
    """Choose a fifth of the rows, in blocks from all over the log, that is as varied as its ordinary part.

    The blocks are ranked by their distance from the median. The outlying ones are left out, and every fifth is taken.
    """
    distances = np.sqrt(np.nanmean(scaled**2, axis=1))
    blocks = np.arange(len(scaled)) * min(_BLOCKS, len(scaled)) // len(scaled)
    means = np.bincount(blocks, distances) / np.bincount(blocks)
    low, high = np.percentile(means, [25, 75])
    ordinary = np.argsort(means)[: np.count_nonzero(means <= high + _FENCE * (high - low))]
    every = int(np.clip(len(scaled) // (2 * LEAST_RECORDS), 2, _ONE_IN))
    return marked_spans(depth_m, np.isin(blocks, ordinary[::-every]))


def deviations(values: Floats, reference: Floats) -> Floats:
    """Express scaled values in standard deviations from the mean of the reference."""
    return (values - np.nanmean(reference, axis=0)) / np.maximum(np.nanstd(reference, axis=0), LEAST_SPREAD)


def unrepresented_curve(log: Floats, reference: Floats) -> int | None:
    """Return the column that differs most if too much of the log is unlike the reference, and otherwise None."""
    if not len(log):
        return None
    squares, usual = (deviations(each, reference) ** 2 for each in (log, reference))
    beyond = np.nanmean(squares, axis=1) > np.quantile(np.nanmean(usual, axis=1), _USUAL_SHARE)
    if beyond.mean() <= _MOST_BEYOND:
        return None
    return int(np.bincount(np.nanargmax(squares[beyond], axis=1)).argmax())
