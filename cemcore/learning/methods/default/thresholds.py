"""A threshold on a noisy measure: where it best parts the labels, and how sure a value is to be over it."""

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask

FALSE_GOOD_COST = 1.5  # of too good a grade, where one that is too poor costs 1. Our choice
INDEX_SCATTER = 0.03  # of a metre's index about its true value, as a logistic scale. From our simulator


def over(values: Floats, thresholds: Floats | float, scatter: Floats | float) -> Floats:
    """Return the probability that noisy values are truly over their thresholds."""
    return 0.5 + 0.5 * np.tanh((values - thresholds) / (2 * scatter))


def over_cuts(labels: Ints, classes: int) -> Mask:
    """Return cuts by metres: whether each label is over each cut between two classes, the worst cut first."""
    return labels > np.arange(1, classes)[:, None]


def best_thresholds(ordered: Floats, is_over: Mask) -> tuple[Floats, Floats]:
    """Return the threshold that best parts the rising values that should be over it from the others, and its cost.

    The values run along the last axis, and the other axes are broadcast. With all on one side, it is infinite.
    """
    edges = np.empty((*ordered.shape[:-1], ordered.shape[-1] + 2))
    edges[..., 0], edges[..., 1:-1], edges[..., -1] = -np.inf, ordered, np.inf
    costs = np.zeros((*is_over.shape[:-1], is_over.shape[-1] + 1), np.float32)
    np.cumsum(is_over * np.float32(1 + FALSE_GOOD_COST) - FALSE_GOOD_COST, axis=-1, out=costs[..., 1:])
    np.copyto(costs, np.inf, where=edges[..., :-1] == edges[..., 1:])  # nothing parts equal values
    best = costs.argmin(axis=-1, keepdims=True) + np.arange(2)
    thresholds = np.take_along_axis(np.broadcast_to(edges, (*costs.shape[:-1], edges.shape[-1])), best, -1).mean(-1)
    return thresholds, costs.min(axis=-1) + FALSE_GOOD_COST * (~is_over).sum(axis=-1)
