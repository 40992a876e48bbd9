"""Where the labels give no support, so that what they taught must not be stretched that far."""

import numpy as np

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import Parameters
from cemcore.learning.methods.default.metres import Metres
from cemcore.learning.methods.default.thresholds import INDEX_SCATTER, over

_REACH = 0.1  # of the index: how far beyond the labelled metres their standard is taken to hold. Our choice
_STRAYS = 0.05  # the share of a class that lies at the edges of its labels, and reads like its neighbours. Our choice


def fit(metres: Metres, cutoffs: Parameters, scale: Scale) -> Parameters:
    """Return the range of the index that was labelled, and a floor under each of the best classes.

    Labels may leave a gap below such a class, and nothing then shows how far down it goes. So it is given only to
    cement that reads as well as its examples, on the measure of its cut-off.
    """
    columns, scatters = _measures(cutoffs)
    floors, used = np.full(scale.size - 1, -np.inf), np.unique(metres.labels)
    for cut in used[used >= min(scale.first_good + 1, scale.size)] - 2:
        floors[cut] = np.quantile(metres.inputs[metres.labels > cut + 1, columns[cut]] / scatters[cut], _STRAYS) - 1
    context = metres.column("context")
    return {"range": np.array([context.min() - _REACH, context.max() + _REACH], float), "floors": floors * scatters}


def apply(model: Parameters, learned: Floats, physics: Floats, inputs: Floats, context: Floats) -> Floats:
    """Keep to the floors, and let the physics stand for cement that reads worse or better than any labelled."""
    columns, scatters = _measures(model)
    learned = np.minimum(learned, np.minimum.accumulate(over(inputs[:, columns], model["floors"], scatters), axis=1))
    edges = over(context[:, None], model["range"], INDEX_SCATTER)
    return learned.clip(np.minimum(physics, edges[:, 1:]), np.maximum(physics, edges[:, :1]))


def _measures(cutoffs: Parameters) -> tuple[Ints, Floats]:
    """Return the input of each cut-off and its scatter, which is negative if less of the input is better."""
    return cutoffs["cutoff_inputs"][0].astype(int), cutoffs["cutoff_scatters"][0]
