"""Runs with their scores and predictions, and the grades that decisions rest on."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.domain.cases import SOURCES, CaseSummary, Source
from cemcore.domain.errors import InputError
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, CaseGrades
from cemcore.learning.methods import rules
from cemcore.learning.patterns.detector import tags_digest
from cemcore.learning.study.selection import trainable
from cemcore.learning.versions import method_of, upgrades_since
from cemcore.workspace.cache import cached
from cemcore.workspace.patterns import training_tags

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def runs(self: "Workspace") -> list[Run]:
    """Return every run, newest first."""
    with self._lease.read() as db:
        return store.runs.runs(db)


def run(self: "Workspace", number: int | None = None) -> Run:
    """Return one run.

    Args:
        number: The number of a run. The default is the latest `default` run, else the latest.
    """
    found = [run for run in self.runs() if number in (None, run.id)]
    if not found:
        raise InputError(f"There is no run {number}." if number else "Nothing has been trained yet. Train first.")
    return max(found, key=lambda run: (run.method == "default", run.id))


def changes_since(self: "Workspace", run: Run) -> list[str]:
    """Return what has changed since a run was made, in words. If nothing has, the run is up to date.

    Args:
        run: The run, as `run` or `train` returns it.
    """
    with self._lease.read() as db:
        now = {case.name: case.revision for case in trainable(self.cases())}
        relabelled = store.edits.label_revision(db, run.scale.name) != run.label_revision
        rescaled = self.scale(run.scale.name) != run.scale
        takes_tags = (method := method_of(run)) is not None and not method.features
        retagged = takes_tags and tags_digest(training_tags(self)) != run.tags_digest
    return [
        *upgrades_since(run),
        *(["the labels have changed"] if relabelled else []),
        *(["the tags that teach detectors have changed"] if retagged else []),
        *(["the scale has changed"] if rescaled else []),
        *(f"{name} was added" for name in now if name not in run.cases),
        *(f"{name} has changed" for name in now if run.cases.get(name, now[name]) != now[name]),
        *(f"{name} is no longer in use" for name in run.cases if name not in now),
    ]


def scores(self: "Workspace", run: int | None = None) -> pl.DataFrame:
    """Return a row for each source, kind, training case and tested case, the baselines included.

    Args:
        run: The number of a run. The default is the latest `default` run, else the latest.

    Example:
        >>> sorted(workspace.scores()["kind"].unique())
        ['constant', 'cross', 'held_out', 'rules', 'untrained', 'within']
    """
    with self.held():
        return run_scores(self, self.run(run)).clone()


def predictions(
    self: "Workspace", run: int | None = None, case: str | None = None, main_only: bool = True
) -> pl.DataFrame:
    """Return a run's predictions, with a row for each case, source and metre.

    Those of one case's model on another case are not stored. `series` gives them.

    Args:
        run: The number of a run. The default is the latest `default` run, else the latest.
        case: The name of a case. The default is every case.
        main_only: Whether to give only the run's one answer for each metre, or every series that it stores.
    """
    with self._lease.read() as db:
        case_id = store.cases.case_id(db, case) if case else None
        return store.runs.predictions(db, self.run(run).id, case_id, "main" if main_only else "all")


def reading(self: "Workspace", case: str, run: int | None = None, scale: str | None = None) -> CaseGrades:
    """Return the grades on which decisions rest, with the run and the scale that they come from.

    A run that is not named is passed over once the case has changed, or once a newer cemcore would grade differently.

    Args:
        case: The name of the case.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
        scale: The name of a scale. The default is the team's.
    """
    with self.held():
        summary, used = self.summary(case), self.scale(scale)
        grading = self.run(run) if run else next(grading_runs(self.runs(), summary, [used]), None)
        if grading:
            return run_grades(self, summary, grading)
    return CaseGrades(None, used, self.draft(case, used.name))


def grading_runs(runs: Sequence[Run], case: CaseSummary, scales: Sequence[Scale]) -> Iterator[Run]:
    """Yield for each scale its latest `default` run, if that saw the case as it is now and this cemcore agrees."""
    for scale in scales:
        latest = next((each for each in runs if (each.method, each.scale) == ("default", scale)), None)
        if latest and latest.cases.get(case.name) == case.revision and not upgrades_since(latest):
            yield latest


def run_grades(workspace: "Workspace", case: CaseSummary, run: Run) -> CaseGrades:
    """Return a run's grades of a case, which it must have seen as it is now."""
    if run.cases.get(case.name) != case.revision:
        raise InputError(f"Run {run.id} did not see {case.name} as it is now. Train again.")
    with workspace._lease.read() as db:
        series = store.runs.predictions(db, run.id, case.id, "main")
    grades = {source: series.filter(source=source).select(GRADES.names()) for source in SOURCES}
    return CaseGrades(run, run.scale, {source: rows for source, rows in grades.items() if rows.height})


def draft(self: "Workspace", case: str, scale: str | None = None) -> dict[Source, pl.DataFrame]:
    """Return each source's grades by the `rules` method, which needs no labels and no training.

    Args:
        case: The name of the case.
        scale: The name of a scale. The default is the team's.
    """
    features = self.assessment(case).features
    return rules.draft(features, self.scale(scale)) if features else {}


@cached()
def run_scores(workspace: "Workspace", run: Run) -> pl.DataFrame:
    """Return a run's scores from the cache. The caller must not change them."""
    with workspace._lease.read() as db:
        return store.runs.scores(db, run.id).rechunk()
