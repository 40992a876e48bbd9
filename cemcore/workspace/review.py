"""Going through a run's errors, and what their causes explain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.runs import Run
from cemcore.learning.method import MODEL_NAME, Dataset, Method, Parameters
from cemcore.learning.review import errors as error_review
from cemcore.learning.study.datasets import datasets_of
from cemcore.learning.study.fitting import inputs_digest
from cemcore.learning.study.grading import grade, score_pairs
from cemcore.learning.study.metrics import SERIES, score_table, without_lone_held_out
from cemcore.learning.versions import method_of, upgrades_since
from cemcore.workspace.cache import cached
from cemcore.workspace.features import unlabelled_cases
from cemcore.workspace.results import run_scores

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def series(self: "Workspace", case: str, source: Source, run: int | None = None, model: str = "main") -> pl.DataFrame:
    """Return the predictions of one model of a run for one source of a case, with the labels that it scored.

    Those of another case's model are not stored, so they are made again, which needs a run that is up to date.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        run: The number of a run. The default is the latest `default` run, else the latest.
        model: `main`, `on <case>`, `held_out`, `untrained`, `rules` or `constant`.
    """
    with self.held():
        used = self.run(run)
        stored = self.predictions(used.id, case, main_only=model == "main").filter(source=source)
        found = stored if model == "main" else stored.filter(model == MODEL_NAME)
        if found.height or not stored.height:
            return found
        if run_scores(self, used).filter(model == MODEL_NAME, source=source, test=stored["case"][0]).is_empty():
            return found
        train, rules = model.removeprefix("on "), stored.filter(kind="rules")
        (method, dataset), parameters = _as_graded(self, used, rules), _models(self, used)[source][train]
    grades = grade(method, [parameters], dataset, used.scale)
    return rules.with_columns(*grades, kind=pl.lit("cross"), train=pl.lit(train))


def errors(self: "Workspace", case: str | None = None, run: int | None = None) -> pl.DataFrame:
    """Return the intervals where a run differs from the labels that it was scored on, the gravest first.

    Args:
        case: The name of a case. The default is every case.
        run: The number of a run. The default is the latest `default` run, else the latest.

    Example:
        >>> worst = workspace.errors().row(0, named=True)
        >>> worst["label"] != worst["predicted"]
        True
    """
    with self.held():
        used = self.run(run)
        if case:
            return error_review.error_intervals(self.predictions(used.id, case), used.scale, self.tags(case))
        return _errors_and_explained(self, used, self.tags())[0].clone()


def explained(self: "Workspace", run: int | None = None) -> pl.DataFrame:
    """Return how much of a run's error each cause explains, by case and source.

    Args:
        run: The number of a run. The default is the latest `default` run, else the latest.
    """
    with self.held():
        return _errors_and_explained(self, self.run(run), self.tags())[1].clone()


def scores_without_tags(self: "Workspace", run: int | None = None) -> pl.DataFrame:
    """Return `scores` with the tagged intervals left out. A tagged case must be as the run saw it.

    Args:
        run: The number of a run. The default is the latest `default` run, else the latest.
    """
    with self.held():
        return _scores_without_tags(self, self.run(run), self.tags(), self.all_summaries()).clone()


def shown_scores(self: "Workspace", run: int, untagged: bool = False) -> pl.DataFrame:
    """Return the scores of a run that a page or a document may show, with or without the tagged intervals.

    Args:
        run: The number of a run.
        untagged: Whether to leave out the tagged intervals.
    """
    with self.held():
        scores = self.scores_without_tags(run) if untagged else self.scores(run)
        return without_lone_held_out(scores, {case.name: case.well for case in self.all_summaries()})


def detector_agreement(self: "Workspace") -> pl.DataFrame:
    """Return how well the detectors agree with the experts' tags, by cause."""
    tags = self.tags()
    return error_review.detector_agreement(tags, {case: self.detections(case) for case in {tag.case for tag in tags}})


@cached()
def _errors_and_explained(workspace: "Workspace", run: Run, tags: Sequence[Tag]) -> tuple[pl.DataFrame, pl.DataFrame]:
    wrong = _wrong_metres(workspace, run)
    return error_review.error_intervals(wrong, run.scale, tags), error_review.explained(wrong, tags)


@cached()
def _wrong_metres(workspace: "Workspace", run: Run) -> pl.DataFrame:
    with workspace._lease.read() as db:
        return store.runs.predictions(db, run.id, None, "wrong")


@cached(most=2)
def _scores_without_tags(
    workspace: "Workspace", run: Run, tags: Sequence[Tag], cases: Sequence[CaseSummary]
) -> pl.DataFrame:
    scores, tagged = run_scores(workspace, run), {tag.case for tag in tags} & set(run.cases)
    columns = [
        _rescored(workspace, run, case, [tag for tag in tags if tag.case == case.name])
        for case in cases
        if case.name in tagged
    ]
    changed = pl.concat([scores.filter(~pl.col("test").is_in(list(tagged))), *columns])
    return scores.select(SERIES).join(changed, on=SERIES, nulls_equal=True, maintain_order="left")


@cached(most=500)
def _rescored(workspace: "Workspace", run: Run, case: CaseSummary, tags: Sequence[Tag]) -> pl.DataFrame:
    """Score every model on one case again, without its tagged metres."""
    stored = error_review.with_causes(workspace.predictions(run.id, case.name, main_only=False), tags)
    stored = stored.with_columns(label=pl.when(pl.col("cause").is_null()).then("label")).drop("cause")
    tables = [score_table(stored, run.scale, run.seed)]
    pairs = run_scores(workspace, run).filter(test=case.name).join(tables[0], on=SERIES, how="anti", nulls_equal=True)
    for (source,), column in pairs.group_by("source"):
        method, dataset = _as_graded(workspace, run, stored.filter(source=source, kind="rules"))
        models = _models(workspace, run)
        others = {train: models[source][train] for train in column["train"]}
        tables.append(score_pairs(method, others, dataset, run.scale, run.seed))
    return pl.concat(tables)


@cached(most=2)
def _models(workspace: "Workspace", run: Run) -> dict[str, dict[str, Parameters]]:
    """Return a run's models by source, and then by the case that each was trained on."""
    with workspace._lease.read() as db:
        inputs, models = store.runs.inputs(db, run.id).drop_nulls("model"), store.runs.models(db, run.id)
    return {
        source: {case: models[key] for case, key in rows.select("case", "model").iter_rows()}
        for (source,), rows in inputs.group_by("source")
    }


def _as_graded(workspace: "Workspace", run: Run, rules: pl.DataFrame) -> tuple[Method, Dataset]:
    """Return a run's method, and rebuild the dataset that it graded, with the labels of its `rules` series."""
    case, source = rules["case"][0], rules["source"][0]
    with workspace._lease.read() as db:
        digest = store.runs.inputs(db, run.id).filter(case=case, source=source)["digest"].item()
    if (method := method_of(run)) and not upgrades_since(run):
        (unlabelled,) = unlabelled_cases(workspace, [workspace.summary(case)], method, run)
        for dataset in datasets_of(unlabelled, run.scale)[0]:
            if dataset.source == source and inputs_digest(method, dataset) == digest:
                return method, replace(dataset, labels=rules["label"].fill_null(UNLABELLED).to_numpy())
    raise InputError(
        f"The {source} log of {case}, its settings or cemcore itself has changed since run {run.id}, so the "
        "grades that other cases' models gave it then cannot be made again. Train again."
    )
