"""Running the study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import SOURCES, CaseSummary
from cemcore.domain.errors import InputError, WorkspaceError
from cemcore.domain.labels import settled, standing
from cemcore.domain.runs import Run
from cemcore.learning.method import Method
from cemcore.learning.methods import method_named
from cemcore.learning.study.cross_case import Study, run_study
from cemcore.learning.study.datasets import StudyCase
from cemcore.learning.study.selection import selection_notes, trainable
from cemcore.learning.study.workers import workers_at
from cemcore.learning.versions import answer_versions
from cemcore.workspace.assessing import assessments, stored_features
from cemcore.workspace.base import Progress, no_progress

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


FEATURES_SHARE = 0.2  # of the progress bar


def train(
    self: "Workspace",
    method: str = "default",
    scale: str | None = None,
    seed: int = 0,
    blind_only: bool = False,
    progress: Progress = no_progress,
    scheduler: str | None = None,
) -> Run:
    """Run the cross-case study, predict every case, and return the new run.

    What has not changed since the last run is reused.

    Args:
        method: The name of a method, such as `default` or `paper`.
        scale: The name of a scale. The default is the team's.
        seed: The seed of all that is random.
        blind_only: Whether to use only the labels that were made blind.
        progress: A function that is told the share of the work that is done, and what is being done.
        scheduler: The address of a Dask scheduler whose workers fit the models. The default is this machine's cores.

    Example:
        >>> run = workspace.train()
        >>> run.id, run.method, workspace.changes_since(run)
        (2, 'default', [])
    """
    chosen = method_named(method)
    with self._lease.write() as db:
        used, everything = self.scale(scale), self.cases()
        summaries = trainable(everything)
        ids = {case.name: store.cases.case_id(db, case.name) for case in summaries}
        events, tags = store.edits.label_events(db, used.name), store.edits.tags(db)
        revision = store.edits.label_revision(db, used.name)
        if not summaries:
            raise InputError("There is no cement log to train on. Import one first.")
        mark = store.run_marks.leave(db)
    revisions = {case.name: case.revision for case in summaries}
    versions = {name: version(name) for name in ("cemcore", "numpy", "scikit-learn")} | answer_versions(chosen)
    run = Run(0, datetime.now(UTC), method, used, seed, blind_only, revision, revisions, (), versions)

    with workers_at(scheduler) as workers:
        study_cases = []
        progress(0.0, "Measuring the logs")
        for number, case in enumerate(unlabelled_cases(self, summaries, chosen), start=1):
            progress(FEATURES_SHARE * number / len(summaries), f"Measured {case.name}")
            layers = standing(events.get(case.name, []))
            labels = {source: found for source in SOURCES if (found := settled(layers, source, blind_only))}
            excluded = [tag for tag in tags if tag.case == case.name and tag.cause == "bad_data"]
            study_cases.append(replace(case, labels=labels, excluded=excluded))
        study = run_study(
            chosen,
            study_cases,
            used,
            seed=seed,
            earlier=_earlier_study(self, run),
            workers=workers,
            progress=lambda done, doing: progress(FEATURES_SHARE + (1 - FEATURES_SHARE) * done, doing),
        )
    run = replace(run, time=datetime.now(UTC), notes=(*selection_notes(everything, study_cases), *study.notes))
    with self._lease.write() as db:
        if not store.run_marks.take(db, mark):
            raise WorkspaceError(f"{self.path} was replaced during the training, so no run was stored. Train again.")
        return store.runs.add_run(db, run, ids, study)


def unlabelled_cases(workspace: "Workspace", summaries: Sequence[CaseSummary], method: Method) -> Iterator[StudyCase]:
    """Yield each case with the features that a method learns from, and with no labels yet."""
    names = [case.name for case in summaries]
    special = stored_features(workspace, names, method.features) if method.features else None
    for case, assessment in zip(summaries, assessments(workspace, names), strict=True):
        own = next(special) if special else assessment
        yield StudyCase(case.name, case.well, own.features, assessment.features, {})


def _earlier_study(workspace: "Workspace", run: Run) -> Study | None:
    with workspace._lease.snapshot() as db:
        if (number := store.runs.latest_like(db, run)) is None:
            return None
        predictions, scores = (
            store.runs.predictions(db, number, None, "trials"),
            store.runs.scores(db, number, keyed=True),
        )
        return Study(predictions, scores, store.runs.inputs(db, number), store.runs.models(db, number))
