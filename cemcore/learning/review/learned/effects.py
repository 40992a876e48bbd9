"""Which features the model relies on, and how the grade goes with each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset, Parameters
from cemcore.learning.methods.default import DEFAULT, UNTRAINED, probabilities
from cemcore.learning.methods.inputs import input_names
from cemcore.learning.review.learned.measures import INDEX, Measure, as_measured, family, graded_by, measure, pooled

MAIN_FEATURES = 3
_MOST_M = 3000  # that are graded for each feature. A share of these is good to a point or so
_BINS, _FEWEST_M = 12, 5  # of a plot, and in one of its bins


@dataclass(frozen=True, eq=False)
class Effect:
    """What one feature does."""

    feature: str
    measure: Measure
    reliance: float
    """The share of the labelled metres whose grade changes when this feature is shuffled among them."""
    classes: pl.DataFrame
    """The mean class by `labels`, the `trained` and the `untrained` model, over the `metres` that read near `value`."""


def effects(datasets: Sequence[Dataset], scale: Scale, seed: int) -> list[Effect]:
    """Fit a model on all the labels, and describe the features on which it relies most.

    The plots show metres as they were logged. Features move together, so one moved alone would make a log that none is.
    """
    source, model, rng = datasets[0].source, DEFAULT.fit(datasets, scale, seed), np.random.default_rng(seed)
    features, labels = pooled(datasets), np.concatenate([each.targets[each.targets > 0] for each in datasets])

    def classes(by: Parameters, table: pl.DataFrame) -> Ints:
        return 1 + (probabilities(by, replace(datasets[0], features=table), scale) >= 0.5).sum(axis=1)

    graded = pl.DataFrame(
        {"labels": labels, "trained": classes(model, features), "untrained": classes(UNTRAINED, features)}
    )
    rows = rng.permutation(features.height)[:_MOST_M]
    sample, shuffled, names = features[rows], features[rng.permutation(rows)], input_names(features)
    families = {name: family(name) for name in names} | {INDEX: graded_by(features, source, scale)[0]}
    reliance, measured = {}, as_measured(features, source, scale)
    for feature in dict.fromkeys(families.values()):
        if feature in features and features[feature].drop_nulls().n_unique() > 1:
            scrambled = sample.with_columns(shuffled[name] for name in names if families[name] == feature)
            reliance[feature] = float(np.mean(classes(model, scrambled) != graded["trained"].to_numpy()[rows]))

    def effect(feature: str) -> Effect:
        named = measure(feature, source)
        return Effect(feature, named, reliance[feature], _binned(measured[feature].to_numpy() * named.factor, graded))

    main = sorted(reliance, key=lambda feature: -reliance[feature])[:MAIN_FEATURES]
    return [effect(feature) for feature in main if reliance[feature]]


def _binned(values: Floats, graded: pl.DataFrame) -> pl.DataFrame:
    """Average the classes in bins that are narrow where many metres lie, and never wide."""
    known = np.isfinite(values)
    quantiles = np.quantile(values[known], np.linspace(0.01, 0.99, _BINS))
    edges = (quantiles + np.linspace(quantiles[0], quantiles[-1], _BINS)) / 2
    return (
        graded.with_columns(value=values, bin=np.digitize(values, edges))
        .filter(known)
        .group_by("bin")
        .agg(pl.col("value", "labels", "trained", "untrained").mean(), metres=pl.len())
        .filter(pl.col("metres") >= _FEWEST_M)
        .sort("bin")
        .drop("bin")
    )
