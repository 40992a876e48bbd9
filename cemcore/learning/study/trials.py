"""The design of a study: which model answers for which metres, so that none is tested on a label it has seen."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cemcore.domain.arrays import Ints
from cemcore.domain.labels import UNLABELLED
from cemcore.learning.method import Dataset, Kind
from cemcore.learning.study.fitting import Fits, HashedDataset

FOLDS = {"shuffled": 10, "blocks": 5}
WELL_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Trial:
    """One series of predictions to make. Row `i` is answered by `models[model_of_row[i]]`."""

    test_set: HashedDataset  # the dataset that is tested, with all its labels
    kind: Kind
    train: str | None
    models: Sequence[str | None]  # keys; None where there was nothing to train on
    model_of_row: Ints | None = None  # None if there is one model

    @property
    def test(self) -> Dataset:
        return self.test_set.dataset

    @cached_property
    def key(self) -> int:
        """Trials with one key have the same grades and scores, whichever study they belong to."""
        digest = hashlib.blake2b(self.test_set.digest + repr((self.kind, self.models)).encode(), digest_size=8)
        return int.from_bytes(digest.digest(), signed=True)


def plan_trials(datasets: Sequence[HashedDataset], fits: Fits, pairs: bool = True) -> tuple[list[Trial], list[str]]:
    """Return every trial of one source, and notes for the user. The models that they need are added to `fits`.

    Without `pairs`, only the trials that give each case its main answer are planned.
    """
    gradable = [each for each in datasets if each.dataset.features["reason"].null_count()]
    training = {each: each.with_labels(each.dataset.targets) for each in gradable if each.dataset.targets.any()}
    trials, notes = [], []
    for own in training if pairs or len({each.dataset.well for each in training}) == 1 else ():
        train, whole = own.dataset, fits.want([training[own]])
        within = _within(own, whole, fits)
        trials.append(within)
        trials += [Trial(each, "cross", train.case, [whole]) for each in gradable if pairs and each is not own]
        if (folds := len(within.models) - 1) < FOLDS[fits.method.folds]:
            notes.append(f"{train.case}, {train.source}: the folds are reduced to {folds}, one per labelled metre.")
    if fits.method.pooled:
        trials += _held_out(gradable, list(training.values()), fits)
    # A log that no model can grade still has its one answer: "cannot tell".
    tested = {trial.test_set for trial in trials}
    trials += [Trial(each, "held_out", None, [None]) for each in datasets if pairs and each not in tested]
    return trials, notes


def _within(test_set: HashedDataset, whole: str | None, fits: Fits) -> Trial:
    dataset = test_set.dataset
    rows = np.flatnonzero(dataset.targets)
    if fits.method.folds == "shuffled":
        rows = np.random.RandomState(fits.seed).permutation(rows)  # the same folds as scikit-learn's KFold
    model_of_row = np.zeros(len(dataset.targets), dtype=int)
    models = [whole]
    for number, fold in enumerate(np.array_split(rows, min(FOLDS[fits.method.folds], len(rows))), start=1):
        model_of_row[fold] = number
        models.append(fits.want([test_set.with_labels(np.where(model_of_row == number, UNLABELLED, dataset.targets))]))
    return Trial(test_set, "within", dataset.case, models, model_of_row)


def _held_out(test_sets: Sequence[HashedDataset], training_sets: Sequence[HashedDataset], fits: Fits) -> list[Trial]:
    wells = sorted({training_set.dataset.well for training_set in training_sets})
    fold_of = {well: index % WELL_FOLDS for index, well in enumerate(wells)}
    trials, models = [], {}
    for test_set in test_sets:
        test = test_set.dataset
        if wells == [test.well] and test.labels.any():
            continue  # holding out the only labelled well leaves nothing to learn from
        # A pass with no labels has no score to flatter, so it may use the only labelled well, even if that is its own.
        fold = None if wells == [test.well] else fold_of.get(test.well)
        if fold not in models:
            models[fold] = fits.want(
                training_set for training_set in training_sets if fold_of[training_set.dataset.well] != fold
            )
        trials.append(Trial(test_set, "held_out", None, [models[fold]]))
    return trials
