"""Extremely randomised trees on the rank of the class. scikit-learn grows them, and they are kept as plain arrays.

Each tree is grown without one fold, so the forest is validated by the same trees that it predicts with.

The trees are made monotone as they are applied: a metre is put to both sides of every split, and where the side with
more cement gives the worse answer, both get their weighted mean. scikit-learn's own constraint refuses any split whose
sides leave the bounds of those above it, so it cannot learn a rule with two conditions, such as "full and strong".
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cemcore.domain.arrays import Floats, Ints
from cemcore.learning.method import Parameters
from cemcore.learning.methods.default.metres import Metres
from cemcore.learning.methods.default.thresholds import FALSE_GOOD_COST

# These were chosen on simulated wells. Trees of 80 leaves scored worse there, and more trees or metres no better.
_TREES_PER_FOLD, _MOST_LEAVES = 3, 32
_USUAL_LEAF_M, _LEAST_LEAF_M = 20, 2
_SHARE_OF_INPUTS = 1.0  # tried at each split
_FEWEST_M, _SHARE_OF_METRES, _MOST_M = 250, 0.3, 3000  # that a tree is grown on
_CHUNK_ANSWERS = 1_000_000  # nodes times metres that are answered at once, which keeps them in the processor's cache


def grow(metres: Metres, classes: int, seed: int) -> tuple[Parameters, Floats]:
    """Return the forest, and the answers for each fold of the trees that did not see it."""
    import sklearn
    from sklearn.tree import ExtraTreeRegressor

    # Ranks leave no room between the classes for one that the team does not use.
    used, ranks = np.unique(metres.labels, return_inverse=True)
    below_cut = np.searchsorted(used, np.arange(1, classes), side="right")
    random, directions = np.random.RandomState(seed), metres.directions
    size = int(np.clip(_SHARE_OF_METRES * len(ranks), _FEWEST_M, _MOST_M))
    leaves = min(size // _USUAL_LEAF_M, _MOST_LEAVES)
    learner = ExtraTreeRegressor(
        max_features=_SHARE_OF_INPUTS, min_samples_leaf=_LEAST_LEAF_M, max_leaf_nodes=leaves, random_state=random
    )

    def tree(seen: Ints) -> Any:
        rows = random.choice(seen, min(size, len(seen)), replace=False)
        return learner.fit(metres.inputs[rows], ranks[rows], check_input=False).tree_

    trees, validated = [], []
    for unseen in metres.folds:
        seen = np.flatnonzero(~unseen)
        with sklearn.config_context(skip_parameter_validation=True):
            own = [tree(seen) for _ in range(_TREES_PER_FOLD)]
        validated.append(apply(_as_arrays(own, directions, below_cut), metres.inputs[unseen]))
        trees += own
    return _as_arrays(trees, directions, below_cut), np.concatenate(validated)


def apply(forest: Parameters, inputs: Floats) -> Floats:
    """Return metres by cuts: the probability that the class is over the cut."""
    chunks = np.array_split(inputs, 1 + len(inputs) * forest["tree_nodes"].shape[1] // _CHUNK_ANSWERS)
    ranks = np.hstack([_ranks(forest, np.ascontiguousarray(chunk.T)) for chunk in chunks])
    # A mean rank of 1.3 is read as 30% for rank 2 and 70% for rank 1.
    below = forest["classes_below_cut"].astype(np.float32)[:, None, None]
    over = (ranks - (below - 1)).clip(0, 1).mean(axis=1, dtype=float).T
    # The odds are lowered so that one half is where too good a grade costs as much as one that is too poor.
    return over / (over + FALSE_GOOD_COST * (1 - over))


def _ranks(forest: Parameters, inputs: Floats) -> Floats:
    """Return trees by metres, from inputs by metres. The nodes are answered from the deepest up."""
    depth, left, right, column = forest["tree_nodes"].astype(np.intp)
    value, threshold, direction, right_share = forest["tree_values"].astype(np.float32)[..., None]
    answers = value.repeat(inputs.shape[1], axis=1)
    split_depth = depth * (left >= 0)
    for level in range(split_depth.max(), 0, -1):
        (nodes,) = (split_depth == level).nonzero()
        lower = answers[left[nodes]]
        rise = answers[right[nodes]] - lower
        goes_right = inputs[column[nodes]] > threshold[nodes]
        answers[nodes] = lower + rise * np.where(rise * direction[nodes] < 0, right_share[nodes], goes_right)
    return answers[depth == 1]


def _as_arrays(trees: Sequence[Any], directions: Ints, below_cut: Ints) -> Parameters:
    """Number the nodes of scikit-learn's trees in one series. A leaf's children are negative."""

    def joined(name: str) -> Ints:
        return np.concatenate([getattr(tree, name) for tree in trees])

    counts = np.array([tree.node_count for tree in trees])
    children = np.array([joined("children_left"), joined("children_right")])
    left, right = np.where(children < 0, -1, children + (counts.cumsum() - counts).repeat(counts))
    depth = np.concatenate([tree.compute_node_depths() for tree in trees])
    column, metres = joined("feature").clip(0), joined("n_node_samples")
    return {
        "tree_nodes": np.array([depth, left, right, column], float),
        "tree_values": np.array(
            [joined("value").ravel(), joined("threshold"), directions[column], metres[right] / metres]
        ),
        "classes_below_cut": below_cut.astype(float),
    }
