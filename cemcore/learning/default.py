"""The `default` method."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Dataset, Method, Parameters


def fit(datasets: Sequence[Dataset], scale: Scale, seed: int) -> Parameters:
    return {"shifts": np.zeros(scale.size - 1)}


def predict(parameters: Parameters, dataset: Dataset, scale: Scale) -> pl.DataFrame:
    score = np.nan_to_num(dataset.features["context"].to_numpy())
    cutoffs = np.array(scale.cutoffs(dataset.source)) + parameters["shifts"]
    grade = np.digitize(score, cutoffs) + 1
    above = np.pad(1 / (1 + np.exp(-25 * (score[:, None] - cutoffs))), ((0, 0), (1, 1)), constant_values=(1, 0))
    confidence = -np.diff(above, axis=1)[np.arange(len(grade)), grade - 1]
    told = pl.col("predicted").is_not_null()
    return dataset.draft.with_columns(
        predicted=pl.when(told).then(pl.Series(grade)), confidence=pl.when(told).then(pl.Series(confidence))
    ).cast(GRADES)


DEFAULT = Method("default", 1, fit, predict, folds="blocks", pooled=True)
