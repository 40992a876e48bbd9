"""The design of a study: which model answers for which metres, so that none is tested on a label it has seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Ints
from cemcore.domain.labels import UNLABELLED
from cemcore.learning.fitting import Fits, Lesson
from cemcore.learning.method import Dataset, Kind

FOLDS = {"shuffled": 10, "blocks": 5}
WELL_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Trial:
    """One series of predictions to make. Row `i` is answered by `models[model_of_row[i]]`."""

    test: Dataset
    kind: Kind
    train: str | None
    models: Sequence[str | None]  # keys; None where there was nothing to train on
    model_of_row: Ints | None = None  # None if there is one model


def plan_trials(datasets: Sequence[Dataset], fits: Fits) -> tuple[list[Trial], list[str]]:
    """Every trial of one source, and notes for the user. The models that they need are added to `fits`."""
    gradable = [dataset for dataset in datasets if dataset.features["reason"].null_count()]
    lessons = {dataset: Lesson.of(dataset) for dataset in gradable if dataset.targets.any()}
    trials, notes = [], []
    for train, lesson in lessons.items():
        whole = fits.want([lesson])
        within = _within(train, lesson, whole, fits)
        trials.append(within)
        trials += [Trial(test, "cross", train.case, [whole]) for test in gradable if test is not train]
        if (folds := len(within.models) - 1) < FOLDS[fits.method.folds]:
            notes.append(f"{train.case}, {train.source}: the folds are reduced to {folds}, one per labelled metre.")
    if fits.method.pooled:
        trials += _held_out(gradable, lessons, fits)
    # A case that no model can grade still has its one answer: "cannot tell".
    tested = {trial.test for trial in trials}
    trials += [Trial(dataset, "held_out", None, [None]) for dataset in datasets if dataset not in tested]
    return trials, notes


def _within(dataset: Dataset, lesson: Lesson, whole: str | None, fits: Fits) -> Trial:
    rows = np.flatnonzero(dataset.targets)
    if fits.method.folds == "shuffled":
        rows = np.random.RandomState(fits.seed).permutation(rows)  # the same folds as scikit-learn's KFold
    model_of_row = np.zeros(len(dataset.targets), dtype=int)
    models = [whole]
    for number, fold in enumerate(np.array_split(rows, min(FOLDS[fits.method.folds], len(rows))), start=1):
        model_of_row[fold] = number
        models.append(fits.want([lesson.showing(np.where(model_of_row == number, UNLABELLED, dataset.targets))]))
    return Trial(dataset, "within", dataset.case, models, model_of_row)


def _held_out(datasets: Sequence[Dataset], lessons: Mapping[Dataset, Lesson], fits: Fits) -> list[Trial]:
    wells = sorted({dataset.well for dataset in lessons})
    fold_of = {well: index % WELL_FOLDS for index, well in enumerate(wells)}
    trials = []
    for test in datasets:
        # A pass with no labels has no score to flatter, so it may use the only labelled well, even if that is its own.
        fold = None if wells == [test.well] and not test.labels.any() else fold_of.get(test.well)
        model = fits.want(lesson for train, lesson in lessons.items() if fold_of[train.well] != fold)
        trials.append(Trial(test, "held_out", None, [model]))
    return trials
