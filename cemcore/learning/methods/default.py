"""The `default` method: the physics, corrected for the scenarios, with cut-offs and clues that labels can adjust."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Dataset, Method, Parameters
from cemcore.learning.methods.evidence import corrections, joined
from cemcore.learning.methods.flicker import settle
from cemcore.learning.methods.ordinal import Sample, fit_ordinal
from cemcore.learning.methods.rules import OFF_CENTRE_SHARE, worst_good

_CLUES = {
    "sonic": ("formation arrivals", "the likeness of the sectors", "experience of fast formation"),
    "ultrasonic": ("the shape of the fluid", "the texture of light cement", "the share of gas"),
}
_MOST_HELP = 0.12  # of the index: labels can make the model as strict as they like, but only this much more lenient
_PHYSICS_WELLS = 2  # the physics weighs as much as this many labelled wells
_CLEARANCES = np.array([0.0, 1.0, 2.0, 4.0, 8.0])
_USUAL_HITS = np.array([0.5, 0.7, 0.82, 0.9, 0.95])
_USUAL_HITS_M = 60


@dataclass(frozen=True, eq=False)
class _Inputs:
    index: Floats
    clues: Floats
    spread: Floats  # how far off the index may be
    ceiling: Ints  # the best class that the metre may get; 0 where it gets none


def fit(datasets: Sequence[Dataset], scale: Scale, seed: int) -> Parameters:
    """Nothing in it is random, so the seed is not used."""
    physics = {"shifts": np.zeros(scale.size - 1), "weights": np.zeros(3), "hits": _USUAL_HITS}
    labelled = [each for each in datasets if each.targets.any()]
    if not labelled:
        return physics
    cutoffs = np.array(scale.cutoffs(labelled[0].source))
    taught = []
    for dataset in labelled:
        inputs = _inputs(dataset, scale)
        rows = (dataset.targets > 0) & (inputs.ceiling > 0)
        taught.append((_Inputs(*(values[rows] for values in vars(inputs).values())), dataset.targets[rows]))

    shifts, weights = fit_ordinal([Sample(each.index, each.clues, labels) for each, labels in taught], cutoffs)
    wells = len({each.well for each in labelled})
    trust = wells / (wells + _PHYSICS_WELLS)
    moved = np.maximum.accumulate(cutoffs + trust * shifts.clip(-0.25, 0.25))
    learned = physics | {"shifts": moved - cutoffs, "weights": trust * weights}

    before, after = (np.array([_mistakes(each, *well, cutoffs) for well in taught]) for each in (physics, learned))
    helps = after.sum() < 0.95 * before.sum() and (after < before).sum() >= 2 * (after > before).sum()
    model = learned if helps else physics
    return model | {"hits": _hits(model, taught, cutoffs)}


def predict(parameters: Parameters, dataset: Dataset, scale: Scale) -> pl.DataFrame:
    inputs = _inputs(dataset, scale)
    margins = _margins(parameters, inputs, np.array(scale.cutoffs(dataset.source)))
    grades = _settled(margins, inputs)
    confidence = np.interp(_clearance(margins, grades, inputs), _CLEARANCES, parameters["hits"])

    pulls = inputs.clues * parameters["weights"]
    strongest = pulls[np.arange(len(pulls)), np.abs(pulls).argmax(axis=1)]
    phrases = [f"{way} by {clue}" for clue in _CLUES[dataset.source] for way in ("lowered", "raised")]
    learned = np.where(np.abs(strongest) > 0.03, 2 * np.abs(pulls).argmax(axis=1) + (strongest > 0), len(phrases))
    pull = pl.Series([*(f"; {phrase}" for phrase in phrases), ""]).gather(learned)
    ungraded = np.flatnonzero(grades == 0)
    return pl.DataFrame(
        {
            "top_m": dataset.features["top_m"],
            "predicted": pl.Series(grades).scatter(ungraded, None),
            "confidence": pl.Series(confidence).scatter(ungraded, None),
            "reason": dataset.draft["reason"],
            "evidence": (_evidence(dataset) + pull).scatter(ungraded, None),
        },
        GRADES,
    )


def classify(models: Sequence[Parameters], dataset: Dataset, scale: Scale) -> list[Ints]:
    inputs, cutoffs = _inputs(dataset, scale), np.array(scale.cutoffs(dataset.source))
    return [_settled(_margins(model, inputs, cutoffs), inputs) for model in models]


DEFAULT = Method(
    "default",
    4,
    fit,
    predict,
    classify,
    folds="blocks",
    pooled=True,
    fit_s=0.002,
    about="Physical features, trained on all labelled wells together. Takes seconds.",
)


@lru_cache(maxsize=1)  # the models of a case's folds ask one after the other
def _evidence(dataset: Dataset) -> pl.Series:
    words = [pl.lit(dataset.draft["evidence"]), *corrections(dataset.source)]
    return dataset.features.select(joined(words)).to_series()


@lru_cache(maxsize=1)
def _inputs(dataset: Dataset, scale: Scale) -> _Inputs:
    def column(name: str) -> Floats:
        return dataset.features[name].to_numpy()

    index, spread = column("context"), 0.035 + column("doubt") / 3
    ceiling = np.where(dataset.draft["predicted"].is_null().to_numpy(), 0, scale.size)
    if dataset.source == "sonic":
        fast, off_centre = column("fast_formation"), column("eccentering")
        coupling = (column("formation").clip(0, 1.5) - index) * (1 - index) * (1 - fast)
        clues = [coupling, -column("sector_spread"), fast * (1 - index)]
        spread = spread + 0.1 * fast + 0.05 * off_centre
        ceiling = np.where(off_centre > OFF_CENTRE_SHARE, np.minimum(ceiling, worst_good(scale) - 1), ceiling)
    else:
        clues = [column("widest_gap") * index, column("light_cement"), column("gas") * index]
    return _Inputs(np.nan_to_num(index), np.nan_to_num(np.column_stack(clues)), np.nan_to_num(spread, nan=1), ceiling)


def _margins(parameters: Parameters, inputs: _Inputs, cutoffs: Floats) -> Floats:
    """How far each metre is over each cut-off."""
    help_ = (inputs.clues @ parameters["weights"])[:, None] - parameters["shifts"]
    return inputs.index[:, None] - cutoffs + np.minimum(help_, _MOST_HELP)


def _grades(margins: Floats, inputs: _Inputs) -> Ints:
    return np.minimum(1 + (margins >= 0).sum(axis=1), inputs.ceiling)


def _settled(margins: Floats, inputs: _Inputs) -> Ints:
    return np.minimum(settle(_grades(margins, inputs), margins), inputs.ceiling)


def _mistakes(parameters: Parameters, inputs: _Inputs, labels: Ints, cutoffs: Floats) -> float:
    """The mean error in classes, where too good a grade counts half as much again."""
    errors = _grades(_margins(parameters, inputs, cutoffs), inputs) - labels
    return float(np.maximum(1.5 * errors, -errors).sum() / max(1, len(errors)))


def _clearance(margins: Floats, grades: Ints, inputs: _Inputs) -> Floats:
    """How far each metre lies inside its class, in units of its spread."""
    over = np.arange(1, margins.shape[1] + 1) < grades[:, None]
    return np.where(over, margins, -margins).min(axis=1) / inputs.spread


def _hits(parameters: Parameters, taught: list[tuple[_Inputs, Ints]], cutoffs: Floats) -> Floats:
    """How often the grade matched the label at each clearance. It is the confidence."""
    hits, seen = _USUAL_HITS * _USUAL_HITS_M, np.full(len(_CLEARANCES), float(_USUAL_HITS_M))
    for inputs, labels in taught:
        margins = _margins(parameters, inputs, cutoffs)
        grades = _grades(margins, inputs)
        place = np.interp(_clearance(margins, grades, inputs), _CLEARANCES, np.arange(len(_CLEARANCES)))
        nearness = (1 - np.abs(place[:, None] - np.arange(len(_CLEARANCES)))).clip(0)
        hits, seen = hits + (grades == labels) @ nearness, seen + nearness.sum(axis=0)
    rates = hits / seen
    return (np.maximum.accumulate(rates) + np.minimum.accumulate(rates[::-1])[::-1]) / 2
