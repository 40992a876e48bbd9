"""The cross-case study: train on each case, test on every other, and give each case one honest answer."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import polars as pl

from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.errors import InputError
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.scales import Scale
from cemcore.learning.datasets import StudyCase, datasets_of
from cemcore.learning.fitting import Fits
from cemcore.learning.fusion import fuse
from cemcore.learning.method import GRADES, PREDICTIONS, Dataset, Kind, Method, Parameters
from cemcore.learning.metrics import score_table
from cemcore.learning.ranking import rank_bases
from cemcore.learning.trials import Trial, plan_trials

__all__ = ["Study", "StudyCase", "run_study"]

MOST_CASES_WITH_PAIRS = 20
"""Pairs grow as the square of the cases, so past this many their grades are scored and dropped, unless they are main.

A study of just the two cases gives them again, from the same stored models.
"""

_FITTING_SHARE = 0.85  # of the progress bar
_CLOSEST_TO_THE_LABELS: tuple[Kind, ...] = ("within", "cross", "held_out")


@dataclass(frozen=True, eq=False)
class Study:
    predictions: pl.DataFrame  # PREDICTIONS; the label is null where there is none
    scores: pl.DataFrame  # SCORES
    models: dict[str, Parameters]  # those newly fitted, by key
    notes: list[str]


@dataclass(frozen=True, eq=False)
class _Series:
    test: Dataset
    kind: Kind
    train: str | None
    grades: pl.DataFrame


def run_study(
    method: Method,
    cases: Sequence[StudyCase],
    scale: Scale,
    *,
    seed: int = 0,
    known: Callable[[Sequence[str]], Mapping[str, Parameters]] = lambda keys: {},
    progress: Callable[[float, str], None] = lambda share, doing: None,
) -> Study:
    """Fits what `known` does not hold, then grades and scores every case. Raise from `progress` to cancel."""
    progress(0.0, "Preparing the cases")
    cases = sorted(cases, key=lambda case: case.name)
    prepared = [datasets_of(case, scale) for case in cases]
    datasets = [dataset for of_case, _ in prepared for dataset in of_case]
    notes = [note for _, of_case in prepared for note in of_case]

    fits, trials = Fits(method, scale, seed), []
    for source in MEASURED_BY:
        of_source = [dataset for dataset in datasets if dataset.source == source]
        planned, remarks = plan_trials(of_source, fits)
        trials += planned
        notes += remarks + _source_notes(method, source, of_source)
    if not method.pooled and not fits.wanted:
        raise InputError(
            f"The {method.name} method learns only from labels, and no case has any that it can use on the "
            f"{scale.name} scale. Label a case or import labels, or train the default method, which needs none."
        )

    stored = known(list(fits.wanted))
    missing, fitted = fits.missing(stored), {}
    for key, model in fits.run(missing):
        fitted[key] = model
        progress(_FITTING_SHARE * len(fitted) / len(missing), f"Fitted {len(fitted)} of {len(missing)} models")

    models = {**stored, **fitted}
    left_out = {trial for trial in trials if trial.kind == "cross" and len(cases) > MOST_CASES_WITH_PAIRS}
    series, tables = [], []
    rows = [list(row) for _, row in groupby(trials, key=lambda trial: (trial.test.source, trial.train))]
    for done, row in enumerate(rows):
        progress(_FITTING_SHARE + (1 - _FITTING_SHARE) * done / len(rows), "Testing the models")
        graded = {trial: _grade(trial, method, models, scale) for trial in row}
        tables.append(score_table(_table(list(graded.values())), scale, seed))
        series += [each for trial, each in graded.items() if trial not in left_out]
    if left_out:
        notes.append(f"With over {MOST_CASES_WITH_PAIRS} cases, a pair of cases keeps its scores but not its grades.")

    if method.pooled:
        main = _main_pooled(series)
    else:
        bases = {source: rank_bases(pl.concat(tables), source, scale)["case"].first() for source in MEASURED_BY}
        regraded = (trial for trial in trials if trial in left_out and trial.train == bases[trial.test.source])
        series += [_grade(trial, method, models, scale) for trial in regraded]
        main = [each for each in series if each.train in (None, bases[each.test.source])]
    combined = list(_combine(cases, datasets, main, scale))
    derived = [*combined, *_baselines(datasets, scale)]
    predictions = _table([*series, *derived], main={*main, *combined})
    scores = pl.concat([*tables, score_table(_table(derived), scale, seed)])
    progress(1.0, "Done")
    return Study(predictions, scores, fitted, notes)


def _source_notes(method: Method, source: Source, datasets: Sequence[Dataset]) -> list[str]:
    wells = [dataset.well for dataset in datasets if dataset.targets.any()]
    if datasets and not wells:
        outcome = "the grades rest on physics alone" if method.pooled else "this method cannot grade that log"
        return [f"No case has {source} labels to learn from, so {outcome}."]
    notes = [
        f"{well} has several passes with {source} labels. Scores between them say nothing about a new well."
        for well in dict.fromkeys(wells)
        if wells.count(well) > 1
    ]
    if len(set(wells)) == 1:
        notes.append(f"Only {wells[0]} has {source} labels. Label a second well to learn how the model carries over.")
    return notes


def _grade(trial: Trial, method: Method, models: Mapping[str, Parameters], scale: Scale) -> _Series:
    nothing = np.full_like(trial.test.labels, UNLABELLED)
    blind = replace(trial.test, labels=nothing, targets=nothing)
    answers = [
        _uniform(blind, reason="too few labels to learn from")
        if key is None
        else method.predict(models[key], blind, scale)
        for key in trial.models
    ]
    grades = pl.concat(answers)
    if trial.model_of_row is not None:
        grades = grades[trial.model_of_row * len(nothing) + np.arange(len(nothing))]
    return _Series(trial.test, trial.kind, trial.train, _withhold(grades, blind.features["reason"]))


def _uniform(dataset: Dataset, predicted: int | None = None, reason: str | None = None) -> pl.DataFrame:
    """GRADES with the same answer for every metre."""
    answer = {"predicted": predicted, "confidence": None, "reason": reason, "evidence": None}
    return dataset.draft.select("top_m", *(pl.lit(value, GRADES[name]).alias(name) for name, value in answer.items()))


def _withhold(grades: pl.DataFrame, reasons: pl.Series) -> pl.DataFrame:
    """Turns the rows that have a reason into "cannot tell"."""
    return grades.with_columns(
        pl.when(reasons.is_null()).then(pl.col("predicted", "confidence", "evidence")),
        reason=pl.lit(reasons).fill_null(pl.col("reason")),
    )


def _main_pooled(series: Sequence[_Series]) -> list[_Series]:
    """The held-out series, except for the labelled cases of the only labelled well."""
    within = [each for each in series if each.kind == "within"]
    main = {each.test: each for each in series if each.kind == "held_out"}
    for source in MEASURED_BY:
        of_source = {each.test: each for each in within if each.test.source == source}
        if len({dataset.well for dataset in of_source}) == 1:
            main |= of_source
    return list(main.values())


def _combine(
    cases: Sequence[StudyCase], datasets: Sequence[Dataset], main: Sequence[_Series], scale: Scale
) -> Iterator[_Series]:
    physics = {case.name: case.physics for case in cases}
    for dataset in datasets:
        if dataset.source == "combined":
            parts = [each for each in main if each.test.case == dataset.case]
            grades = fuse({each.test.source: each.grades for each in parts}, physics[dataset.case], scale)
            # Where the parts differ in kind, claim only the weaker test.
            origin = min(parts, key=lambda each: _CLOSEST_TO_THE_LABELS.index(each.kind))
            yield _Series(dataset, origin.kind, origin.train, _withhold(grades, dataset.features["reason"]))


def _baselines(datasets: Sequence[Dataset], scale: Scale) -> Iterator[_Series]:
    """What a model has to beat: the rules, and the best single class for the other wells, if they have labels."""
    counts = {each: np.bincount(each.targets, minlength=scale.size + 1)[1:] for each in datasets}
    for test in datasets:
        yield _Series(test, "rules", None, test.draft)
        others = [count for each, count in counts.items() if each.source == test.source and each.well != test.well]
        if np.any(others):
            # The median minimises the mean distance. On a tie it is the worse class, which is the safer answer.
            cumulative = np.sum(others, axis=0).cumsum()
            median = int(np.searchsorted(cumulative, cumulative[-1] / 2)) + 1
            yield _Series(test, "constant", None, _withhold(_uniform(test, median), test.features["reason"]))


def _table(series: Sequence[_Series], main: Container[_Series] = ()) -> pl.DataFrame:
    if not series:
        return PREDICTIONS.to_frame()
    heads = pl.DataFrame(
        [(each.test.case, each.test.source, each.kind, each.train, each in main) for each in series],
        schema={name: PREDICTIONS[name] for name in ("case", "source", "kind", "train", "main")},
        orient="row",
    )
    rows = np.repeat(np.arange(len(series)), [each.grades.height for each in series])
    labels = pl.Series("label", np.concatenate([each.test.labels for each in series]), pl.Int8)
    grades = pl.concat([each.grades for each in series], rechunk=True)
    return heads[rows].with_columns(labels.replace(UNLABELLED, None)).hstack(grades)
