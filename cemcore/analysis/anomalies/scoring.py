"""Scores every depth on the curves that it has, by classifiers that never saw its block."""

from collections.abc import Iterator

import numpy as np

from cemcore.analysis.anomalies.bootstrap import block_rows
from cemcore.analysis.anomalies.one_class import CLASSIFIERS, classify
from cemcore.analysis.anomalies.reference import LEAST_RECORDS
from cemcore.analysis.sampling import sample
from cemcore.domain.arrays import Floats, Ints, Mask

FITTED_ROWS = 1000  # sparsity is quadratic
_FOLDS = 10
_MOST_CURVE_SETS = 12  # each takes a search of its own


def score_rows(
    values: Floats, trusted: Mask, signs: Ints, false_rate: float
) -> tuple[dict[str, Floats], dict[str, float]]:
    """Return each classifier's scores and its cut-off. A row that cannot be set against the trusted ones gets NaN.

    Each set of curves has its own classifiers. Their scores are shifted so that one cut-off serves them all.
    """
    scores = {name: np.full(len(values), np.nan) for name in CLASSIFIERS}
    cutoffs: dict[str, float] = {}
    unscored = np.ones(len(values), bool)
    for columns in _curve_sets(np.isfinite(values), trusted):
        rows = np.isfinite(values[:, columns]).all(axis=1) & (trusted | unscored)
        if not (rows & ~trusted).any():
            continue
        # A curve is often missing over a formation of its own, so trusted rows that lack it too set the cut-off.
        peers = trusted & rows & unscored
        peers = peers if peers.sum() >= max(LEAST_RECORDS, 1 / false_rate) else trusted
        for name, found in _cross_fitted(values[rows][:, columns], trusted[rows], signs[columns]).items():
            # A new regular record is as likely to rank anywhere among the trusted ones, hence the quantile at (n + 1).
            cutoff = float(np.quantile(found[peers[rows]], 1 - false_rate, method="weibull"))
            scores[name][rows & unscored] = (found + (cutoffs.setdefault(name, cutoff) - cutoff))[unscored[rows]]
        unscored &= ~rows
    return scores, cutoffs


def _curve_sets(logged: Mask, trusted: Mask) -> Iterator[Mask]:
    """Yield the commonest sets of curves that the examined rows have and enough trusted rows share, fullest first."""
    sets, counts = np.unique(logged[~trusted], axis=0, return_counts=True)
    shared = [each for each in sets[np.argsort(-counts)] if logged[trusted][:, each].all(axis=1).sum() >= LEAST_RECORDS]
    yield from sorted(shared[:_MOST_CURVE_SETS], key=lambda each: -each.sum())


def _cross_fitted(values: Floats, trusted: Mask, signs: Ints) -> dict[str, Floats]:
    """Score each block by classifiers that never saw it. A record alone is too like its neighbours."""
    folds = np.where(trusted, trusted.cumsum() - 1, (~trusted).cumsum() - 1) // block_rows(values[trusted]) % _FOLDS
    scores: dict[str, Floats] = {name: np.zeros(len(values)) for name in CLASSIFIERS}
    for fold in np.unique(folds):
        unknown = ~trusted & (folds != fold)
        if not unknown.any():  # all that is examined is shorter than a block
            unknown = ~trusted
        sets = (sample(np.flatnonzero(rows), FITTED_ROWS) for rows in (trusted & (folds != fold), unknown))
        training, others = (values[None, rows] for rows in sets)
        for name, part in classify(training, others, values[None, folds == fold], signs).items():
            scores[name][folds == fold] = part[0]
    return scores
