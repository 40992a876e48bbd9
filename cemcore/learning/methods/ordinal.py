"""An adjacent-categories ordinal regression that starts from known cut-offs and moves them only on evidence.

Each pair of neighbouring classes is a logistic regression on the distance from their cut-off. All pairs share one slope
and one set of weights. A well teaches a cut-off only if it has labels on both sides of it, and the two sides count
alike, so the class shares of the training wells are not learned.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Ints

_SLOPE = 25.0  # log odds per unit of the index, before any labels
_PRIOR_MARGINS = np.array([-0.15, -0.06, -0.02, 0.02, 0.06, 0.15])
_PRIOR_M = 10  # the known cut-offs weigh as much as this many labelled metres
_ENOUGH_M = 25  # of a class; neighbouring metres are too alike for more to add much
_MOST_ROWS = 120  # of one class of one well
_CLUE_SCALE = 5.0


@dataclass(frozen=True, eq=False)
class Sample:
    """The labelled metres of one well."""

    index: Floats
    clues: Floats  # a column for each, zero where it has nothing to say
    labels: Ints


def fit_ordinal(samples: Sequence[Sample], cutoffs: Floats) -> tuple[Floats, Floats]:
    """How far to move each cut-off, and the weight of each clue, both in units of the index."""
    clues = samples[0].clues.shape[1]
    sides = [side for sample in samples for cut in range(len(cutoffs)) for side in _sides(sample, cutoffs, cut)]
    if not sides:
        return np.zeros(len(cutoffs)), np.zeros(clues)
    table = np.vstack([*sides, *(_prior(cut, clues) for cut in range(len(cutoffs)))])
    cut, upper, weight, margin = table[:, :4].T
    design = np.column_stack([_SLOPE * margin, np.eye(len(cutoffs))[cut.astype(int)], _CLUE_SCALE * table[:, 4:]])

    import sklearn
    from sklearn.linear_model import LogisticRegression

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-3).fit(design, upper, weight)
    learned = model.coef_[0] / (_SLOPE * max(model.coef_[0, 0], 0.3))
    return -learned[1 : len(cutoffs) + 1], _CLUE_SCALE * learned[len(cutoffs) + 1 :]


def _sides(sample: Sample, cutoffs: Floats, cut: int) -> list[Floats]:
    """Rows of cut-off, side, weight, margin and clues, for the classes under and over one cut-off."""
    classes = [np.flatnonzero(sample.labels == label) for label in (cut + 1, cut + 2)]
    fewer = min(len(rows) for rows in classes)
    if not fewer:
        return []
    sides = []
    for upper, labelled in enumerate(classes):
        rows = labelled[:: -(-len(labelled) // _MOST_ROWS)]
        # A label far on the wrong side is a slip or a scenario, and must not drag the cut-off after it.
        margin = (sample.index[rows] - cutoffs[cut]).clip(-0.2, 0.2)
        head = np.broadcast_to([cut, upper, min(fewer, _ENOUGH_M) / len(rows)], (len(rows), 3))
        sides.append(np.column_stack([head, margin, sample.clues[rows]]))
    return sides


def _prior(cut: int, clues: int) -> Floats:
    """Made-up rows that say what physics does."""
    margin, upper = np.tile(_PRIOR_MARGINS, 2), np.repeat([0, 1], len(_PRIOR_MARGINS))
    weight = _PRIOR_M / len(_PRIOR_MARGINS) / (1 + np.exp(-_SLOPE * margin * (2 * upper - 1)))
    return np.column_stack([np.full(len(margin), cut), upper, weight, margin, np.zeros((len(margin), clues))])
