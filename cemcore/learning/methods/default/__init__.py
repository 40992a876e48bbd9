"""The `default` method: the physics as a prior, blended with what the labels teach as far as validation bears it out.

The model is ordinal. For each cut between two classes, three learners give the probability that a metre is over it: the
physics with the scale's cut-offs, cut-offs learned from the labels, and a forest on all the features. All are monotone.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Dataset, Method, Parameters
from cemcore.learning.methods.default import cutoffs, forest, limits, thresholds
from cemcore.learning.methods.default.flicker import grades_by_the_metre, settle
from cemcore.learning.methods.default.metres import filled, labelled_metres
from cemcore.learning.methods.default.weights import blended, median_class, recalibrated, weigh
from cemcore.learning.methods.evidence import corrections, joined
from cemcore.learning.methods.inputs import input_matrix, input_names

# How often a grade matches its label, by the probability that the model gives it. These rates are from our simulator,
# and count as much as so many validated metres.
_PROBABILITIES = np.array([0.4, 0.7, 0.9, 0.98, 1.0])
_USUAL_HITS, _USUAL_HITS_M = np.array([0.42, 0.68, 0.82, 0.9, 0.95]), 40
UNTRAINED: Parameters = {"hits": _USUAL_HITS}


def fit(datasets: Sequence[Dataset], scale: Scale, seed: int) -> Parameters:
    """Learn from the labelled metres of one source. With too few to validate on, the model is the physics."""
    labelled = [each for each in datasets if each.targets.any()]
    if not labelled or not (metres := labelled_metres(labelled)).folds:
        return UNTRAINED
    source = labelled[0].source
    physics = [_by_physics(each[metres.validated], scale, source) for each in metres.plausible_contexts]
    conditions, by_cutoffs = cutoffs.fit(metres, scale.size)
    trees, by_trees = forest.grow(metres, scale.size, seed)
    # What a well's labels teach may be only that its references are off. That holds for it, and for no other well. So
    # for other wells, learning must beat the physics on the best of each well's plausible references.
    answers, against_recalibrated = (
        np.stack([each, by_cutoffs, by_trees], axis=2) for each in (physics[0], recalibrated(physics, metres))
    )
    weights = np.array([weigh(against_recalibrated, metres), weigh(answers, metres)])
    hits = {"hits": _hit_rates(blended(answers, weights[1]), metres.labels[metres.validated])}
    if not weights[..., 1:].any():
        return hits
    return {
        **hits,
        **conditions,
        **trees,
        **limits.fit(metres, conditions, scale),
        "weights": weights,  # for other wells, and for those that it was trained on
        "wells": np.unique([_well_number(each) for each in labelled]),
        "fill": metres.fill,
        "by_the_metre": np.array(float(grades_by_the_metre([each.targets for each in labelled]))),
    }


def probabilities(model: Parameters, dataset: Dataset, scale: Scale) -> Floats:
    """Return metres by cuts: the probability that a metre's class is over each cut, worst cut first."""
    return _probabilities([model], dataset, scale)[0]


def classify(models: Sequence[Parameters], dataset: Dataset, scale: Scale) -> list[Ints]:
    """Return each model's classes, with 0 where there is none."""
    return [
        _grades(model, over, dataset)
        for model, over in zip(models, _probabilities(models, dataset, scale), strict=True)
    ]


def predict(model: Parameters, dataset: Dataset, scale: Scale) -> pl.DataFrame:
    """Return GRADES. The evidence says what the physics reads, and where the labels have moved the grade."""
    over, untrained = _probabilities([model, UNTRAINED], dataset, scale)
    grades, by_physics = _grades(model, over, dataset), _grades(UNTRAINED, untrained, dataset)
    confidence = np.interp(_probability_of(grades.clip(1), over), _PROBABILITIES, model["hits"])
    moved = pl.format("physics alone grades it {}, but the team's labels say otherwise", pl.lit(pl.Series(by_physics)))
    by_index = dataset.source == "ultrasonic" or (dataset.source == "sonic" and not scale.amplitude_cutoffs)
    phrases = [
        pl.lit(dataset.draft["evidence"]),
        *(corrections(dataset.source) if by_index else []),
        pl.when(pl.lit(pl.Series(grades != by_physics))).then(moved),
    ]
    graded = pl.lit(pl.Series(grades > 0))
    return dataset.features.select(
        "top_m",
        predicted=pl.when(graded).then(pl.lit(pl.Series(grades))),
        confidence=pl.when(graded).then(pl.lit(pl.Series(confidence))),
        reason=pl.lit(dataset.draft["reason"]),
        evidence=pl.when(graded).then(joined(phrases)),
    ).cast(GRADES)


DEFAULT = Method(
    "default",
    6,
    fit,
    predict,
    classify,
    folds="blocks",
    pooled=True,
    fit_s=0.02,
    about="Starts from the physics, and learns from all labelled wells together. Takes seconds.",
    needs_labels=False,
    thread_safe=True,
)


def _probabilities(models: Sequence[Parameters], dataset: Dataset, scale: Scale) -> list[Floats]:
    names, matrix = input_names(dataset.features), input_matrix(dataset.features)
    context = np.nan_to_num(matrix[:, names.index("context")])
    physics = _by_physics(context, scale, dataset.source)

    def by_model(model: Parameters) -> Floats:
        is_own = _well_number(dataset) in model.get("wells", ())
        if "weights" not in model or not (weights := model["weights"][int(is_own)])[:, 1:].any():
            return physics
        inputs = filled(matrix, names, model["fill"])
        answers = [physics, cutoffs.apply(model, inputs), forest.apply(model, inputs)]
        learned = blended(np.stack(answers, axis=2), weights)
        return limits.apply(model, learned, physics, inputs, context)

    return [by_model(model) for model in models]


def _well_number(dataset: Dataset) -> float:
    """Name a well by a number, as a model holds nothing else."""
    return float(crc32(dataset.well.encode()))


def _by_physics(context: Floats, scale: Scale, source: str) -> Floats:
    return thresholds.over(context[:, None], np.array(scale.cutoffs(source)), thresholds.INDEX_SCATTER)


def _grades(model: Parameters, over: Floats, dataset: Dataset) -> Ints:
    grades = median_class(over) * dataset.draft["predicted"].is_not_null().to_numpy()
    return grades if model.get("by_the_metre") else settle(grades, over)


def _probability_of(grades: Ints, over: Floats) -> Floats:
    padded, rows = np.pad(over, ((0, 0), (1, 1)), constant_values=((0, 0), (1, 0))), np.arange(len(over))
    return padded[rows, grades - 1] - padded[rows, grades]


def _hit_rates(over: Floats, labels: Ints) -> Floats:
    """Count how often validated grades matched their labels, by their probability. The rates never fall."""
    grades = median_class(over)
    place = np.interp(_probability_of(grades, over), _PROBABILITIES, np.arange(len(_PROBABILITIES)))
    nearness = (1 - np.abs(place[:, None] - np.arange(len(_PROBABILITIES)))).clip(0)
    rates = (_USUAL_HITS * _USUAL_HITS_M + (grades == labels) @ nearness) / (_USUAL_HITS_M + nearness.sum(axis=0))
    return (np.maximum.accumulate(rates) + np.minimum.accumulate(rates[::-1])[::-1]) / 2
