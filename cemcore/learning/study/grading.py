"""Applying fitted models to a dataset. A method never sees the labels that it is scored on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from cemcore.domain.arrays import Ints
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Dataset, Method, Parameters
from cemcore.learning.study.metrics import SCORES, score


def grade(
    method: Method, models: Sequence[Parameters | None], test: Dataset, scale: Scale, model_of_row: Ints | None = None
) -> pl.DataFrame:
    """Return GRADES by one model or, with `model_of_row`, row `i` by `models[model_of_row[i]]`."""
    blind = _blind(test)
    grades = pl.concat(
        uniform(test, reason="too few labels to learn from") if model is None else method.predict(model, blind, scale)
        for model in models
    )
    if model_of_row is not None:
        grades = grades[model_of_row * len(model_of_row) + np.arange(len(model_of_row))]
    return withhold(grades, test)


def score_pairs(
    method: Method, models: Mapping[str, Parameters], test: Dataset, scale: Scale, seed: int
) -> pl.DataFrame:
    """Return the `cross` SCORES of one dataset under the models of other cases, which come by their names."""
    tops_m = test.features["top_m"].to_numpy()
    scorable = (test.labels != UNLABELLED) & test.features["reason"].is_null().to_numpy()
    answers = method.classify(list(models.values()), _blind(test), scale)
    rows, scored = [], {}
    for train, classes in zip(models, answers, strict=True):
        if (answer := classes[scorable].tobytes()) not in scored:  # many models agree on every metre
            told = scorable & (classes > 0)
            scored[answer] = score(tops_m[told], test.labels[told], classes[told], scale, seed)
        rows.append({"source": test.source, "kind": "cross", "train": train, "test": test.case, **scored[answer]})
    return pl.DataFrame(rows, SCORES)


def uniform(dataset: Dataset, predicted: int | None = None, reason: str | None = None) -> pl.DataFrame:
    """Return GRADES with the same answer for every metre."""
    answer = {"predicted": predicted, "confidence": None, "reason": reason, "evidence": None}
    return dataset.draft.select("top_m", *(pl.lit(value, GRADES[name]).alias(name) for name, value in answer.items()))


def withhold(grades: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
    """Turn the rows for which the dataset has a reason into "cannot tell"."""
    reasons = dataset.features["reason"]
    return grades.with_columns(
        pl.when(reasons.is_null()).then(pl.col("predicted", "confidence", "evidence")),
        reason=pl.lit(reasons).fill_null(pl.col("reason")),
    )


def _blind(dataset: Dataset) -> Dataset:
    nothing = np.full_like(dataset.labels, UNLABELLED)
    return replace(dataset, labels=nothing, targets=nothing)
