"""Where the labels give no support, so that what they taught must not be stretched that far."""

import numpy as np

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import Parameters
from cemcore.learning.methods.default.thresholds import INDEX_SCATTER, over

_REACH = 0.1  # of the index: how far beyond the labelled metres their standard is taken to hold. Our choice
_STRAYS = 0.05  # the share of a class that lies at the edges of its labels, and reads like its neighbours. Our choice


def fit(context: Floats, labels: Ints, scale: Scale) -> Parameters:
    """Return the range of the index that was labelled, and at each cut the least index that can be over it.

    There is such a floor under a labelled class of good cement if nobody has labelled the class below it. Nothing then
    shows how far down the class goes, so it is given only to cement that reads as well as its examples.
    """
    floors, used = np.full(scale.size - 1, -np.inf), np.unique(labels)
    for label in used[used >= scale.first_good]:
        if label - 1 not in used:
            floors[label - 2] = np.quantile(context[labels == label], _STRAYS) - INDEX_SCATTER
    return {"range": np.array([context.min() - _REACH, context.max() + _REACH], float), "floors": floors}


def apply(limits: Parameters, learned: Floats, physics: Floats, context: Floats) -> Floats:
    """Keep to the floors, and let the physics stand for cement that reads worse or better than any labelled."""
    floors, edges = (over(context[:, None], limits[name], INDEX_SCATTER) for name in ("floors", "range"))
    learned = np.minimum(learned, np.minimum.accumulate(floors, axis=1))
    return learned.clip(np.minimum(physics, edges[:, 1:]), np.maximum(physics, edges[:, :1]))
