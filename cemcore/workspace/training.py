"""Running the study, and reading its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

import polars as pl

from cemcore.domain.cases import SOURCES, CaseSummary, Source
from cemcore.domain.errors import InputError
from cemcore.domain.labels import settled, standing
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Assessment, Features, Parameters
from cemcore.store import cases, edits, runs
from cemcore.workspace.base import Progress, quiet
from cemcore.workspace.labelling import Labelling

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


class Training(Labelling):
    def train(
        self,
        method: str = "default",
        scale: str | None = None,
        seed: int = 0,
        blind_only: bool = False,
        progress: Progress = quiet,
    ) -> Run:
        """Run the cross-case study, and predict every case. Models whose training data has not changed are reused."""
        from cemcore.learning.methods import METHODS
        from cemcore.learning.study import StudyCase, run_study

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

        notes = [
            f"{case.name} is left out: " + ("it is simulated." if case.sources else "it has no cement log.")
            for case in everything
            if case not in summaries
        ]
        study_cases = []
        for number, case in enumerate(summaries):
            progress(FEATURES_SHARE * number / len(summaries), f"Measuring {case.name}")
            layers, physics = standing(events.get(case.name, [])), self.assessment(case.name).features
            labels = {source: found for source in SOURCES if (found := settled(layers, source, blind_only))}
            if accepted := sum(label.length_m for found in labels.values() for label in found if label.assisted):
                notes.append(
                    f"{case.name}: {accepted:,.0f} m of its labels are accepted drafts, which flatter a model."
                )
            features = self._paper_features(case.name) if method == "paper" else physics
            excluded = [tag for tag in tags if tag.case == case.name and tag.cause == "bad_data"]
            study_cases.append(StudyCase(case.name, case.well, features, physics, labels, excluded))

        study = run_study(
            METHODS[method],
            study_cases,
            used,
            seed=seed,
            known=self._models,
            progress=lambda done, doing: progress(FEATURES_SHARE + (1 - FEATURES_SHARE) * done, doing),
        )
        revisions = {case.name: case.revision for case in summaries}
        run = Run(0, datetime.now(UTC), method, used, seed, blind_only, revision, revisions, (*notes, *study.notes))
        versions = {name: version(name) for name in ("cemcore", "numpy", "scikit-learn")}
        with self._lease.write() as db:
            stored = runs.models(db, list(study.models))  # by someone who trained at the same time
            runs.add_models(db, {key: model for key, model in study.models.items() if key not in stored})
            return runs.add_run(db, run, ids, versions, study.predictions, study.scores)

    def runs(self) -> list[Run]:
        """Newest first."""
        with self._lease.read() as db:
            return runs.runs(db)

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
        return [
            *(["the labels have changed"] if relabelled else []),
            *(["the scale has changed"] if rescaled else []),
            *(f"{name} was added" for name in now if name not in run.cases),
            *(f"{name} has changed" for name in now if run.cases.get(name, now[name]) != now[name]),
            *(f"{name} is no longer in use" for name in run.cases if name not in now),
        ]

    def scores(self, run: int | None = None) -> pl.DataFrame:
        """One row for each source, kind, training case and tested case, the `rules` and `constant` baselines too."""
        with self._lease.read() as db:
            return runs.scores(db, self.run(run).id)

    def predictions(self, run: int | None = None, case: str | None = None, main_only: bool = True) -> pl.DataFrame:
        """Per metre, the run's answer for each case and source or, without `main_only`, every model's."""
        with self._lease.read() as db:
            return runs.predictions(db, self.run(run).id, cases.case_id(db, case) if case else None, main_only)

    def reading(self, case: str, run: int | None = None, scale: str | None = None) -> Reading:
        """The grades on which decisions rest: the latest `default` run's, unless the case has changed, else `rules`."""
        with self.held():
            summary, used = self.summary(case), self.scale(scale)
            candidates = (
                [self.run(run)] if run else [r for r in self.runs() if (r.method, r.scale) == ("default", used)]
            )
            if candidates and candidates[0].cases.get(summary.name) == summary.revision:
                series = self.predictions(candidates[0].id, case)
                grades = {source: series.filter(source=source).select(GRADES.names()) for source in SOURCES}
                return Reading(candidates[0], candidates[0].scale, {s: g for s, g in grades.items() if g.height})
        if run:
            raise InputError(f"Run {run} did not see {summary.name} as it is now. Train again.")
        return Reading(None, used, self.draft(case, used.name))

    def draft(self, case: str, scale: str | None = None) -> dict[Source, pl.DataFrame]:
        """The grades of the `rules` method, which needs no labels and no training."""
        from cemcore.learning import rules

        features = self.assessment(case).features
        return rules.draft(features, self.scale(scale)) if features else {}

    def _paper_features(self, case: str) -> Features:
        from cemcore.learning.paper_features import VERSION, paper_features

        return self._computed(case, "paper", VERSION, lambda signals: Assessment(paper_features(signals))).features

    def _models(self, keys: Sequence[str]) -> dict[str, Parameters]:
        with self._lease.read() as db:
            return runs.models(db, keys)
