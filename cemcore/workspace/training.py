"""Running the study, and reading its results."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING

import polars as pl

from cemcore.domain.cases import SOURCES, CaseSummary, Source
from cemcore.domain.errors import InputError
from cemcore.domain.labels import settled, standing
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.learning import physics
from cemcore.learning.method import GRADES, Assessment
from cemcore.store import cases, edits, runs
from cemcore.workspace.base import Progress, quiet
from cemcore.workspace.cache import cached
from cemcore.workspace.labelling import Labelling

if TYPE_CHECKING:
    from cemcore.learning.study.cross_case import Study
    from cemcore.learning.study.datasets import StudyCase

FEATURES_SHARE = 0.2  # of the progress bar


@dataclass(frozen=True, eq=False)
class Reading:
    """A method's grades of one case, per source. `run` is None when they are the `rules` draft."""

    run: Run | None
    scale: Scale
    grades: dict[Source, pl.DataFrame]

    @property
    def method(self) -> str:
        return self.run.method if self.run else "rules"


def _trainable(summaries: Sequence[CaseSummary]) -> list[CaseSummary]:
    """Simulated cases never train a model beside real ones."""
    measured = [case for case in summaries if case.sources]
    return [case for case in measured if not case.simulated] or measured


def _notes(everything: Sequence[CaseSummary], used: Sequence["StudyCase"]) -> Iterator[str]:
    names = {case.name for case in used}
    for summary in everything:
        if summary.name not in names:
            yield f"{summary.name} is left out: " + ("it is simulated." if summary.sources else "it has no cement log.")
    for case in used:
        if accepted := sum(label.length_m for found in case.labels.values() for label in found if label.assisted):
            yield f"{case.name}: {accepted:,.0f} m of its labels are accepted drafts, which flatter a model."


class Training(Labelling):
    def train(
        self,
        method: str = "default",
        scale: str | None = None,
        seed: int = 0,
        blind_only: bool = False,
        progress: Progress = quiet,
        scheduler: str | None = None,
        spare: Executor | None = None,
    ) -> Run:
        """Run the cross-case study, and predict every case. What has not changed since the last run is reused.

        The models are fitted on this machine's cores or, with the address of a Dask `scheduler`, on its workers. A
        `spare` process that has loaded scikit-learn saves this one from loading it for a small study.
        """
        from cemcore.learning.methods import METHODS
        from cemcore.learning.study.cross_case import run_study
        from cemcore.learning.study.workers import workers_at

        if method not in METHODS:
            raise InputError(f"There is no method {method!r}. The methods are: {', '.join(METHODS)}.")
        with self._lease.snapshot() as db:
            used, everything = self.scale(scale), self.cases()
            summaries = _trainable(everything)
            ids = {case.name: cases.case_id(db, case.name) for case in summaries}
            events, tags = edits.label_events(db, used.name), edits.tags(db)
            revision = edits.label_revision(db, used.name)
        if not summaries:
            raise InputError("There is no cement log to train on. Import one first.")
        revisions = {case.name: case.revision for case in summaries}
        run = Run(0, datetime.now(UTC), method, used, seed, blind_only, revision, revisions, ())
        versions = {name: version(name) for name in ("cemcore", "numpy", "scikit-learn")}
        versions["physics"] = str(physics.VERSION)

        with workers_at(scheduler, spare) as workers:
            study_cases = []
            progress(0.0, "Measuring the logs")
            for number, case in enumerate(self._study_cases(summaries, method), start=1):
                progress(FEATURES_SHARE * number / len(summaries), f"Measured {case.name}")
                layers = standing(events.get(case.name, []))
                labels = {source: found for source in SOURCES if (found := settled(layers, source, blind_only))}
                excluded = [tag for tag in tags if tag.case == case.name and tag.cause == "bad_data"]
                study_cases.append(replace(case, labels=labels, excluded=excluded))
            study = run_study(
                METHODS[method],
                study_cases,
                used,
                seed=seed,
                earlier=self._earlier(run, versions),
                workers=workers,
                progress=lambda done, doing: progress(FEATURES_SHARE + (1 - FEATURES_SHARE) * done, doing),
            )
        run = replace(run, time=datetime.now(UTC), notes=(*_notes(everything, study_cases), *study.notes))
        with self._lease.write() as db:
            return runs.add_run(db, run, ids, versions, study)

    def runs(self) -> list[Run]:
        """Newest first."""
        return list(self._runs())

    def run(self, number: int | None = None) -> Run:
        """A run by its number or, with none, the latest `default` run, else the latest."""
        found = [run for run in self.runs() if number in (None, run.id)]
        if not found:
            raise InputError(f"There is no run {number}." if number else "Nothing has been trained yet. Train first.")
        return max(found, key=lambda run: (run.method == "default", run.id))

    def changes_since(self, run: Run) -> list[str]:
        """What has changed since a run was made. If nothing has, the run is up to date."""
        with self._lease.read() as db:
            now = {case.name: case.revision for case in _trainable(self.cases())}
            relabelled = edits.label_revision(db, run.scale.name) != run.label_revision
            rescaled = self.scale(run.scale.name) != run.scale
            upgraded = self._has_old_physics(run)
        return [
            *(["a newer cemcore reads the logs differently"] if upgraded else []),
            *(["the labels have changed"] if relabelled else []),
            *(["the scale has changed"] if rescaled else []),
            *(f"{name} was added" for name in now if name not in run.cases),
            *(f"{name} has changed" for name in now if run.cases.get(name, now[name]) != now[name]),
            *(f"{name} is no longer in use" for name in run.cases if name not in now),
        ]

    def scores(self, run: int | None = None) -> pl.DataFrame:
        """One row for each source, kind, training case and tested case, the `rules` and `constant` baselines too."""
        with self.held():
            return self._scores(self.run(run).id).clone()

    def predictions(self, run: int | None = None, case: str | None = None, main_only: bool = True) -> pl.DataFrame:
        """Per metre, the run's answer for each case and source or, without `main_only`, every series that it keeps.

        Those of one case's model on another case are not kept. `series` gives them.
        """
        with self._lease.read() as db:
            case_id = cases.case_id(db, case) if case else None
            return runs.predictions(db, self.run(run).id, case_id, "main" if main_only else "all")

    def reading(self, case: str, run: int | None = None, scale: str | None = None) -> Reading:
        """The grades on which decisions rest: the latest `default` run's, else `rules`.

        A run is passed over once the case has changed, or once cemcore reads the logs differently.
        """
        with self.held():
            summary, used = self.summary(case), self.scale(scale)
            candidates = (
                [self.run(run)] if run else [r for r in self.runs() if (r.method, r.scale) == ("default", used)]
            )
            usable = candidates and (run or not self._has_old_physics(candidates[0]))
            if usable and candidates[0].cases.get(summary.name) == summary.revision:
                series = self.predictions(candidates[0].id, case)
                grades = {source: series.filter(source=source).select(GRADES.names()) for source in SOURCES}
                return Reading(candidates[0], candidates[0].scale, {s: g for s, g in grades.items() if g.height})
        if run:
            raise InputError(f"Run {run} did not see {summary.name} as it is now. Train again.")
        return Reading(None, used, self.draft(case, used.name))

    def draft(self, case: str, scale: str | None = None) -> dict[Source, pl.DataFrame]:
        """The grades of the `rules` method, which needs no labels and no training."""
        from cemcore.learning.methods import rules

        features = self.assessment(case).features
        return rules.draft(features, self.scale(scale)) if features else {}

    def _has_old_physics(self, run: Run) -> bool:
        with self._lease.read() as db:
            return runs.versions(db, run.id).get("physics") != str(physics.VERSION)

    @cached("runs", "cases")
    def _runs(self) -> list[Run]:
        with self._lease.read() as db:
            return runs.runs(db)

    @cached("runs", "cases")
    def _scores(self, run: int) -> pl.DataFrame:
        with self._lease.read() as db:
            return runs.scores(db, run).rechunk()

    def _study_cases(self, summaries: Sequence[CaseSummary], method: str) -> Iterator["StudyCase"]:
        """With no labels."""
        from cemcore.learning.methods.paper_features import VERSION, paper_features
        from cemcore.learning.study.datasets import StudyCase

        names = [case.name for case in summaries]
        published = self._computed(names, "paper", VERSION, lambda signals: Assessment(paper_features(signals)))
        for case, assessment in zip(summaries, self._assessments(names), strict=True):
            own = next(published) if method == "paper" else assessment
            yield StudyCase(case.name, case.well, own.features, assessment.features, {})

    def _earlier(self, run: Run, versions: Mapping[str, str]) -> "Study | None":
        from cemcore.learning.study.cross_case import Study

        with self._lease.snapshot() as db:
            if (number := runs.latest_like(db, run, versions)) is None:
                return None
            predictions, scores = runs.predictions(db, number, None, "trials"), runs.scores(db, number, keyed=True)
            return Study(predictions, scores, runs.inputs(db, number), runs.models(db, number))
