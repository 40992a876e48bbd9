"""The cross-case study: train on each case, test on every other, and give each case one honest answer."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from cemcore.domain.cases import MEASURED_BY, SOURCES, Source
from cemcore.domain.errors import InputError
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, PREDICTIONS, Dataset, Kind, Method, Parameters
from cemcore.learning.methods.default import DEFAULT, UNTRAINED
from cemcore.learning.methods.fusion import fuse
from cemcore.learning.study.datasets import StudyCase, datasets_of, has_physics
from cemcore.learning.study.fitting import Fits, HashedDataset, inputs_digest
from cemcore.learning.study.grading import grade, score_pairs, uniform, withhold
from cemcore.learning.study.metrics import SCORES, SERIES, score_table
from cemcore.learning.study.ranking import rank_bases
from cemcore.learning.study.trials import Trial, plan_trials
from cemcore.learning.study.workers import LOCAL, Workers

__all__ = ["Study", "StudyCase", "run_study"]

KEYED_SCORES = pl.Schema({**SCORES, "key": pl.Int64()})  # the trial's; null for baselines and fused series
INPUTS = pl.Schema(dict.fromkeys(("case", "source", "digest", "model"), pl.String()))

_FITTING_SHARE = 0.7  # of the progress bar
_CLOSEST_TO_THE_LABELS: tuple[Kind, ...] = ("within", "cross", "held_out", "untrained")


@dataclass(frozen=True, eq=False)
class Study:
    """Pairs grow as the square of the cases, so a `cross` series has scores but no predictions, unless it is main.

    `inputs` and `models` are enough to grade any pair again.
    """

    predictions: pl.DataFrame = field(default_factory=PREDICTIONS.to_frame)  # the label is null where there is none
    scores: pl.DataFrame = field(default_factory=KEYED_SCORES.to_frame)
    inputs: pl.DataFrame = field(default_factory=INPUTS.to_frame)  # the model is the key of the case's own, if any
    models: Mapping[str, Parameters] = field(default_factory=dict)  # of single, whole cases, by key
    notes: Sequence[str] = ()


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
    earlier: Study | None = None,
    workers: Workers = LOCAL,
    progress: Callable[[float, str], None] = lambda share, doing: None,
) -> Study:
    """Fit, grade and score all that differs from the `earlier` study. Raise from `progress` to cancel."""
    progress(0.0, "Preparing the cases")
    cases, earlier, fits = sorted(cases, key=lambda case: case.name), earlier or Study(), Fits(method, scale, seed)
    prepared = [datasets_of(case, scale) for case in cases]
    datasets = [dataset for of_case, _ in prepared for dataset in of_case]
    trials, remarks = _plan(datasets, fits)
    notes = [*(note for _, of_case in prepared for note in of_case), *remarks]

    models = _fitted(trials, earlier, fits, workers, progress)
    series, tested = _test(trials, earlier, models, fits, progress)
    if method.pooled:
        main = _pooled_answers(series, trials, models, fits)
    else:
        main = _base_answers(series, trials, models, fits, tested)
    learned = {each.test: each for each in main if each.test.source == "combined"}
    fused = list(_fused(cases, datasets, [each for each in main if each.test not in learned], scale))
    combined = [_explained(learned[each.test], each) if each.test in learned else each for each in fused]
    baselines = list(_baselines(cases, datasets, scale))
    measured = [each for each in dict.fromkeys([*series, *main]) if each.test.source in MEASURED_BY]
    predictions = _table([*measured, *combined, *baselines], main={*main, *combined})
    unscored = [*(each for each in combined if each.test not in learned), *baselines]
    scores = pl.concat([tested, score_table(_table(unscored), scale, seed)], how="diagonal")
    progress(1.0, "Done")
    return Study(predictions, scores, *_to_grade_again(trials, models), notes)


def _fitted(
    trials: Sequence[Trial], earlier: Study, fits: Fits, workers: Workers, progress: Callable[[float, str], None]
) -> dict[str, Parameters]:
    """Return the earlier study's models, with those that the new trials need."""
    known, models = set(earlier.scores["key"]), dict(earlier.models)
    needed = (key for trial in trials if trial.key not in known for key in trial.models)
    missing = dict.fromkeys(key for key in needed if key and key not in models)
    for done, (key, model) in enumerate(fits.run(missing, workers), start=1):
        models[key] = model
        progress(_FITTING_SHARE * done / len(missing), f"Fitted {done} of {len(missing)} models")
    return models


def _pooled_answers(
    series: Sequence[_Series], trials: Sequence[Trial], models: Mapping[str, Parameters], fits: Fits
) -> list[_Series]:
    """Give each dataset its held-out series. It has none only if its well is the only labelled one."""
    answers = {each.test: each for each in series} | {each.test: each for each in series if each.kind == "held_out"}
    for trial in trials:
        if trial.test not in answers:  # none of its own labels can train, so another pass's model answers
            answers[trial.test] = _graded(trial, models, fits)
    return list(answers.values())


def _base_answers(
    series: Sequence[_Series],
    trials: Sequence[Trial],
    models: Mapping[str, Parameters],
    fits: Fits,
    scores: pl.DataFrame,
) -> list[_Series]:
    """Give each dataset the series of the one case whose model carries over best."""
    bases = {source: rank_bases(scores, source, fits.scale)["case"].first() for source in MEASURED_BY}
    by_base = (trial for trial in trials if trial.kind == "cross" and trial.train == bases[trial.test.source])
    own = [each for each in series if each.train in (None, bases[each.test.source])]
    return own + [_graded(trial, models, fits) for trial in by_base]


def _to_grade_again(
    trials: Sequence[Trial], models: Mapping[str, Parameters]
) -> tuple[pl.DataFrame, dict[str, Parameters]]:
    """Return the INPUTS of each dataset, and the models of single, whole cases."""
    own = {trial.test_set: trial.models[0] for trial in trials if trial.kind == "within"}
    test_sets = dict.fromkeys(trial.test_set for trial in trials)
    inputs = [(each.dataset.case, each.dataset.source, each.inputs, own.get(each)) for each in test_sets]
    return pl.DataFrame(inputs, INPUTS, orient="row"), {key: models[key] for key in own.values() if key}


def _plan(datasets: Sequence[Dataset], fits: Fits) -> tuple[list[Trial], list[str]]:
    method, trials, notes = fits.method, [], []
    for source in MEASURED_BY:
        of_source = [dataset for dataset in datasets if dataset.source == source]
        planned, remarks = plan_trials([HashedDataset(each, inputs_digest(method, each)) for each in of_source], fits)
        trials += planned
        notes += remarks + _source_notes(method, source, of_source)
    if method.pooled and (both := _to_learn_combined(datasets)):
        hashed = [HashedDataset(each, inputs_digest(method, each)) for each in both]
        trials += plan_trials(hashed, fits, pairs=False)[0]
    if method.needs_labels and not fits.wanted:
        raise InputError(
            f"The {method.name} method learns only from labels, and no case has any that it can use on the "
            f"{fits.scale.name} scale. Label a case or import labels, or train the default method, which needs none."
        )
    return trials, notes


def _to_learn_combined(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Return the combined datasets that have both sources, if they have enough labels to learn from.

    With under half the labelled metres of a source, the fusion of the two sources' models knows the team better.
    """
    both = [each for each in datasets if each.source == "combined" and has_physics(each.features)]
    labelled_m = dict.fromkeys(SOURCES, 0)
    for each in datasets:
        if each.source in MEASURED_BY or each in both:
            labelled_m[each.source] += int(np.count_nonzero(each.targets))
    return both if 0 < 2 * labelled_m["combined"] >= max(labelled_m.values()) else []


def _test(
    trials: Sequence[Trial],
    earlier: Study,
    models: Mapping[str, Parameters],
    fits: Fits,
    progress: Callable[[float, str], None],
) -> tuple[list[_Series], pl.DataFrame]:
    """Return the series of all trials but the pairs, and the KEYED_SCORES of all, reusing what `earlier` has."""
    plan = pl.DataFrame(
        [(trial.test.source, trial.kind, trial.train, trial.test.case, trial.key) for trial in trials],
        {name: KEYED_SCORES[name] for name in (*SERIES, "key")},
        orient="row",
    )
    reused = earlier.scores.join(plan, on="key", how="semi")
    known, stored = set(reused["key"]), earlier.predictions.partition_by("case", "source", "kind", as_dict=True)
    columns: dict[Dataset, list[Trial]] = {}
    for trial in trials:
        columns.setdefault(trial.test, []).append(trial)

    series, fresh, tables = [], [], [reused.drop("key")]
    for done, (test, column) in enumerate(columns.items()):
        progress(_FITTING_SHARE + (1 - _FITTING_SHARE) * done / len(columns), f"Testing the models on {test.case}")
        pairs = {}
        for trial in column:
            if trial.kind == "cross":
                if trial.key not in known:
                    pairs[str(trial.train)] = models[str(trial.models[0])]
            elif trial.key in known:
                grades = stored[test.case, test.source, trial.kind].select(GRADES.names())
                series.append(_Series(test, trial.kind, trial.train, grades))
            else:
                fresh.append(_graded(trial, models, fits))
                series.append(fresh[-1])
        if pairs:
            tables.append(score_pairs(fits.method, pairs, test, fits.scale, fits.seed))
    scores = pl.concat([*tables, score_table(_table(fresh), fits.scale, fits.seed)])
    return series, plan.join(scores, on=SERIES, nulls_equal=True, maintain_order="left").select(KEYED_SCORES.names())


def _source_notes(method: Method, source: Source, datasets: Sequence[Dataset]) -> list[str]:
    wells = [dataset.well for dataset in datasets if dataset.targets.any()]
    if datasets and not wells:
        outcome = "this method cannot grade that log" if method.needs_labels else "the grades rest on physics alone"
        return [f"No case has {source} labels to learn from, so {outcome}."]
    notes = [
        f"{well} has several passes with {source} labels. Scores between them say nothing about a new well."
        for well in dict.fromkeys(wells)
        if wells.count(well) > 1
    ]
    if len(set(wells)) == 1:
        notes.append(f"Only {wells[0]} has {source} labels. Label a second well to learn how the model carries over.")
    return notes


def _graded(trial: Trial, models: Mapping[str, Parameters], fits: Fits) -> _Series:
    used = [models[key] if key else None for key in trial.models]
    grades = grade(fits.method, used, trial.test, fits.scale, trial.model_of_row)
    return _Series(trial.test, trial.kind, trial.train, grades)


def _fused(
    cases: Sequence[StudyCase], datasets: Sequence[Dataset], main: Sequence[_Series], scale: Scale
) -> Iterator[_Series]:
    """Yield the combined series that the sources' series give each case."""
    physics = {case.name: case.physics for case in cases}
    for dataset in datasets:
        if dataset.source == "combined":
            parts = [each for each in main if each.test.case == dataset.case]
            grades = fuse({each.test.source: each.grades for each in parts}, physics[dataset.case], scale)
            # Where the parts differ in kind, claim only the weaker test.
            origin = min(parts, key=lambda each: _CLOSEST_TO_THE_LABELS.index(each.kind))
            yield _Series(dataset, origin.kind, origin.train, withhold(grades, dataset))


def _explained(learned: _Series, fused: _Series) -> _Series:
    """Give a learned combined series the evidence of the two sources, and say where it departs from their fusion."""
    departs = pl.col("predicted") != fused.grades["predicted"]
    remark = pl.when(departs).then(pl.format("From both logs together, the team would say {}", "predicted"))
    evidence = pl.concat_str(pl.lit(fused.grades["evidence"]), remark, separator=". ", ignore_nulls=True)
    grades = learned.grades.with_columns(evidence=pl.when(pl.col("predicted").is_not_null()).then(evidence))
    return replace(learned, grades=grades)


def _baselines(cases: Sequence[StudyCase], datasets: Sequence[Dataset], scale: Scale) -> Iterator[_Series]:
    """Yield what a model has to beat: itself with no labels, the rules, and the other wells' best single class."""
    untrained = [
        _Series(each, "untrained", None, grade(DEFAULT, [UNTRAINED], each, scale))
        for each in datasets
        if each.source in MEASURED_BY and has_physics(each.features)
    ]
    graded = {each.test.case for each in untrained}
    yield from untrained
    yield from _fused(cases, [each for each in datasets if each.case in graded], untrained, scale)
    counts = {each: np.bincount(each.targets, minlength=scale.size + 1)[1:] for each in datasets}
    for test in datasets:
        yield _Series(test, "rules", None, test.draft)
        others = [count for each, count in counts.items() if each.source == test.source and each.well != test.well]
        if np.any(others):
            # The median minimises the mean distance. On a tie it is the worse class, which is the safer answer.
            cumulative = np.sum(others, axis=0).cumsum()
            median = int(np.searchsorted(cumulative, cumulative[-1] / 2)) + 1
            yield _Series(test, "constant", None, withhold(uniform(test, median), test))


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
