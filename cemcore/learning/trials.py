"""The design of a study: which model answers for which metres, so that none is tested on a label it has seen."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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

    exam: Lesson  # the dataset that is tested, with all its labels
    kind: Kind
    train: str | None
    models: Sequence[str | None]  # keys; None where there was nothing to train on
    model_of_row: Ints | None = None  # None if there is one model

    @property
    def test(self) -> Dataset:
        return self.exam.dataset

    @cached_property
    def key(self) -> int:
        """Trials with one key have the same grades and scores, whichever study they belong to."""
        digest = hashlib.blake2b(self.exam.digest + repr((self.kind, self.models)).encode(), digest_size=8)
        return int.from_bytes(digest.digest(), signed=True)


def plan_trials(exams: Sequence[Lesson], fits: Fits) -> tuple[list[Trial], list[str]]:
    """Every trial of one source, and notes for the user. The models that they need are added to `fits`."""
    gradable = [exam for exam in exams if exam.dataset.features["reason"].null_count()]
    lessons = {exam: exam.showing(exam.dataset.targets) for exam in gradable if exam.dataset.targets.any()}
    trials, notes = [], []
    for own, lesson in lessons.items():
        train, whole = own.dataset, fits.want([lesson])
        within = _within(own, whole, fits)
        trials.append(within)
        trials += [Trial(exam, "cross", train.case, [whole]) for exam in gradable if exam is not own]
        if (folds := len(within.models) - 1) < FOLDS[fits.method.folds]:
            notes.append(f"{train.case}, {train.source}: the folds are reduced to {folds}, one per labelled metre.")
    if fits.method.pooled:
        trials += _held_out(gradable, list(lessons.values()), fits)
    # A case that no model can grade still has its one answer: "cannot tell".
    tested = {trial.exam for trial in trials}
    trials += [Trial(exam, "held_out", None, [None]) for exam in exams if exam not in tested]
    return trials, notes


def _within(exam: Lesson, whole: str | None, fits: Fits) -> Trial:
    dataset = exam.dataset
    rows = np.flatnonzero(dataset.targets)
    if fits.method.folds == "shuffled":
        rows = np.random.RandomState(fits.seed).permutation(rows)  # the same folds as scikit-learn's KFold
    model_of_row = np.zeros(len(dataset.targets), dtype=int)
    models = [whole]
    for number, fold in enumerate(np.array_split(rows, min(FOLDS[fits.method.folds], len(rows))), start=1):
        model_of_row[fold] = number
        models.append(fits.want([exam.showing(np.where(model_of_row == number, UNLABELLED, dataset.targets))]))
    return Trial(exam, "within", dataset.case, models, model_of_row)


def _held_out(exams: Sequence[Lesson], lessons: Sequence[Lesson], fits: Fits) -> list[Trial]:
    wells = sorted({lesson.dataset.well for lesson in lessons})
    fold_of = {well: index % WELL_FOLDS for index, well in enumerate(wells)}
    trials, models = [], {}
    for exam in exams:
        test = exam.dataset
        # A pass with no labels has no score to flatter, so it may use the only labelled well, even if that is its own.
        fold = None if wells == [test.well] and not test.labels.any() else fold_of.get(test.well)
        if fold not in models:
            models[fold] = fits.want(lesson for lesson in lessons if fold_of[lesson.dataset.well] != fold)
        trials.append(Trial(exam, "held_out", None, [models[fold]]))
    return trials
