"""One threshold for each cut between two classes, on the one measure that separates the labels best.

It learns from very few labels, and it finds a standard that is written in mV or per cent of free pipe exactly.
"""

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.learning.method import Parameters
from cemcore.learning.methods.amplitude_scale import USUAL_DAMPING
from cemcore.learning.methods.default.metres import Metres

FALSE_GOOD_COST = 1.5  # of too good a grade, where one that is too poor costs 1. Our choice

INDEX_SCATTER = 0.03  # of a metre's index about its true value, as a logistic scale. From our simulator
_DAMPING = float(np.log(USUAL_DAMPING))  # an amplitude is an input as its logarithm, which spans this much
_SCATTER = {
    "context": INDEX_SCATTER,
    "index": INDEX_SCATTER,
    "free_pipe_share": INDEX_SCATTER * _DAMPING,
    "amplitude": INDEX_SCATTER * _DAMPING,
    "floor_index": INDEX_SCATTER,
    "likely_cover": INDEX_SCATTER,
}
"""The measures in which teams state a standard. The first carry over best between wells, so they win a close call."""
_CLOSE_M = 2


def over(values: Floats, thresholds: Floats | float, scatter: Floats | float) -> Floats:
    """Return the probability that noisy values are truly over their thresholds."""
    return 0.5 + 0.5 * np.tanh((values - thresholds) / (2 * scatter))


def best_thresholds(ordered: Floats, labels: Ints, classes: int) -> tuple[Floats, Floats]:
    """Return for each cut the threshold that best separates these rising values, and its cost.

    Where the labels are all on one side, the threshold is infinite.
    """
    is_over = labels > np.arange(1, classes)[:, None]
    costs = np.zeros((classes - 1, len(labels) + 1))
    np.cumsum(is_over * (1 + FALSE_GOOD_COST) - FALSE_GOOD_COST, axis=1, out=costs[:, 1:])
    edges = np.concatenate([[-np.inf], ordered, [np.inf]])
    costs[:, edges[:-1] == edges[1:]] = np.inf  # nothing separates equal values
    best = costs.argmin(axis=1)
    return (edges[best] + edges[best + 1]) / 2, costs.min(axis=1) + FALSE_GOOD_COST * (~is_over).sum(axis=1)


def fit(metres: Metres, classes: int) -> tuple[Parameters, Floats]:
    """Return the thresholds, and the answers for each fold of those that were found without it."""
    columns = [metres.names.index(name) for name in _SCATTER if name in metres.names]
    scatters = np.array([_SCATTER[metres.names[column]] for column in columns])
    signs = metres.directions[columns]
    values = metres.inputs[:, columns] * signs
    orders = values.argsort(axis=0).T

    def fitted(seen: Mask) -> Parameters:
        rows = [order[seen[order]] for order in orders]
        found = [best_thresholds(values[each, at], metres.labels[each], classes) for at, each in enumerate(rows)]
        thresholds, costs = np.swapaxes(found, 0, 1)
        chosen = (costs + _CLOSE_M * np.arange(len(columns))[:, None]).argmin(axis=0)
        return {
            "cutoff_inputs": np.array(columns, float)[chosen],
            "cutoff_values": thresholds[chosen, np.arange(classes - 1)] * signs[chosen],
            "cutoff_scatters": (scatters * signs)[chosen],
        }

    validated = np.concatenate([apply(fitted(~unseen), metres.inputs[unseen]) for unseen in metres.folds])
    return fitted(np.ones(len(values), bool)), validated


def apply(cutoffs: Parameters, inputs: Floats) -> Floats:
    """Return metres by cuts: the probability that the class is over the cut."""
    return over(inputs[:, cutoffs["cutoff_inputs"].astype(int)], cutoffs["cutoff_values"], cutoffs["cutoff_scatters"])
