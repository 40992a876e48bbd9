"""Which stretches of a log to label next: those that stand for the most metres whose draft may be wrong.

The doubt comes from not knowing where a person's classes part. At first that is near the scale's cut-offs, and each
label narrows it. Where the labels go against the draft, more like them are asked for, until the draft follows.
"""

import math

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset
from cemcore.learning.methods.default.thresholds import over

SUGGESTED_SHARE = 0.15  # of a log. That teaches about as much as a random half: see docs/accuracy.md
_LEVELS = np.linspace(0, 1, 101)[:, None]  # of the index

# These were chosen on simulated wells. Those without a unit are in that of the index.
_SHORTEST_M, _LONGEST_M = 3, 4  # of a suggestion
_APART_M, _BESIDE_A_LABEL = 10, 0.3  # a stretch this close to a label is worth only this share of a separate one
_STANDARDS_DIFFER = 0.12  # the standard deviation of a team's cut-off about the scale's
_SCATTER = 0.02  # of labels about their cut-off
_ALIKE = 0.04  # a label speaks for the metres that read this close to it
_SLIPS = 0.1  # the share of the labels that are on the wrong side of a cut, however the log reads
_EVIDENCE_M = 3  # so many labelled metres count as one observation


def suggest(own: Dataset, classes: Ints, left: Mask, scale: Scale) -> list[Interval]:
    """Choose among the metres that are `left`, the best first, until `SUGGESTED_SHARE` of the log would be labelled.

    `own` has the labels so far, and `classes` is the draft, with 0 where it cannot tell.
    """
    tops_m, index = own.features["top_m"].to_numpy(), np.nan_to_num(own.features["context"].to_numpy())
    pieces = [
        piece
        for number in scale.numbers
        for start, stop in zip(*runs(left & (classes == number)), strict=True)
        if stop - start >= _SHORTEST_M
        for piece in np.array_split(np.arange(start, stop), math.ceil((stop - start) / _LONGEST_M))
    ]
    level, centre_m = (np.array([values[piece].mean() for piece in pieces]) for values in (index, tops_m))

    def alike_m(weights: Floats | Mask, reach: float) -> Floats:
        return np.interp(level, _LEVELS[:, 0], _nearness(_LEVELS - index, reach) @ weights)

    even = _nearness(np.array([index[piece].std() for piece in pieces]), _ALIKE)
    worth = even * alike_m(_doubt(index, own, classes, scale) * left, _ALIKE)
    seen = alike_m(own.targets > 0, _SCATTER) / _LONGEST_M
    beside = np.abs(centre_m[:, None] - tops_m[own.targets > 0]).min(axis=1, initial=_APART_M) < _APART_M
    wanted_m = SUGGESTED_SHARE * np.count_nonzero(classes) - np.count_nonzero(classes[~left])
    chosen: list[Interval] = []
    while wanted_m > 0 and len(chosen) < len(pieces):
        best = int((worth * np.where(beside, _BESIDE_A_LABEL, 1) / (1 + seen)).argmax())
        chosen.append(Interval(int(tops_m[pieces[best][0]]), int(tops_m[pieces[best][-1]]) + 1))
        wanted_m -= len(pieces[best])
        seen += _nearness(level - level[best], _SCATTER)
        beside |= np.abs(centre_m - centre_m[best]) < _APART_M
        worth[best] = -1
    return chosen


def _doubt(index: Floats, own: Dataset, classes: Ints, scale: Scale) -> Floats:
    """Return by how many classes each metre's draft is expected to differ from the label that it would get."""
    says_over, doubt = over(index, _LEVELS, _SCATTER), np.zeros(len(index))
    labelled = own.targets > 0
    for cut, cutoff in enumerate(scale.cutoffs(own.source), start=1):
        agrees = np.where(own.targets[labelled] > cut, says_over[:, labelled], 1 - says_over[:, labelled])
        log_odds = np.log(_SLIPS + (1 - 2 * _SLIPS) * agrees).sum(axis=1) / _EVIDENCE_M
        posterior = np.exp(log_odds - log_odds.max()) * _nearness(_LEVELS[:, 0] - cutoff, _STANDARDS_DIFFER)
        doubt += np.abs(posterior @ says_over / posterior.sum() - (classes > cut))
    return doubt * (classes > 0)


def _nearness(distance: Floats, scale: float) -> Floats:
    return np.exp(-0.5 * (distance / scale) ** 2)
