"""The error against the amount that is labelled, which says whether more labels would help."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from cemcore.domain.arrays import Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset
from cemcore.learning.methods.default import DEFAULT

_FOLDS = 5
_SHARES = (0, 1 / 16, 1 / 4, 1 / 2, 1)  # of the labels that a fold may train on
_BLOCK_M = 20  # labels are left out in stretches of this length, as people make them


def learning_curve(datasets: Sequence[Dataset], scale: Scale, seed: int) -> pl.DataFrame:
    """Return `err_normalized` by `labelled_m`, the mean of what the folds trained on.

    The folds are whole wells or, if there is one well, ranges of its depth.
    """
    rng, folds = np.random.default_rng(seed), _folds(datasets)
    blocks = (np.unique(each.features["top_m"].to_numpy() // _BLOCK_M, return_inverse=True)[1] for each in datasets)
    draws = [rng.random(block.max() + 1)[block] for block in blocks]  # a block is in every share above its draw
    used = np.unique(np.concatenate([fold[each.targets > 0] for each, fold in zip(datasets, folds, strict=True)]))
    labelled_m, steps = np.zeros((2, len(_SHARES)))
    for unseen in used:
        models = []
        for place, share in enumerate(_SHARES):
            training = [
                replace(each, targets=each.targets * ((fold != unseen) & (draw < share)))
                for each, fold, draw in zip(datasets, folds, draws, strict=True)
            ]
            labelled_m[place] += sum(np.count_nonzero(each.targets) for each in training)
            models.append(DEFAULT.fit(training, scale, seed))
        for each, fold in zip(datasets, folds, strict=True):
            if (tested := (fold == unseen) & (each.targets > 0)).any():
                steps += np.abs(np.array(DEFAULT.classify(models, each, scale)) - each.targets)[:, tested].sum(axis=1)
    worst = sum(np.count_nonzero(each.targets) for each in datasets) * (scale.size - 1)
    curve = pl.DataFrame({"labelled_m": (labelled_m / len(used)).round().astype(int), "err_normalized": steps / worst})
    return curve.unique("labelled_m", keep="first", maintain_order=True)


def _folds(datasets: Sequence[Dataset]) -> list[Ints]:
    """Give every metre of every dataset its fold."""
    wells = sorted({each.well for each in datasets})
    if len(wells) > 1:
        return [np.full(len(each.targets), wells.index(each.well) % _FOLDS) for each in datasets]
    tops_m = [each.features["top_m"].to_numpy() for each in datasets]
    labelled = np.concatenate([own[each.targets > 0] for each, own in zip(datasets, tops_m, strict=True)])
    edges_m = np.quantile(labelled, np.arange(1, _FOLDS) / _FOLDS)
    return [np.digitize(own, edges_m) for own in tops_m]
