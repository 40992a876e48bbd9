"""Running the study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.errors import InputError, WorkspaceError
from cemcore.domain.runs import Run
from cemcore.learning.extra_features import FeatureFunction, check_functions, with_extras
from cemcore.learning.methods import chosen_method
from cemcore.learning.methods.estimator import Classifier, failure_notes, names_code
from cemcore.learning.patterns.detector import tags_digest
from cemcore.learning.study.cross_case import Study, run_study
from cemcore.learning.study.selection import selection_notes, trainable
from cemcore.learning.study.workers import workers_at
from cemcore.learning.versions import answer_versions
from cemcore.workspace.base import Progress, no_progress
from cemcore.workspace.features import chosen_curves, extras_notes, extras_of, unlabelled_cases
from cemcore.workspace.patterns import detectors, training_tags

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


FEATURES_SHARE = 0.2  # of the progress bar


def train(
    self: "Workspace",
    method: str | Classifier = "default",
    scale: str | None = None,
    seed: int = 0,
    blind_only: bool = False,
    progress: Progress = no_progress,
    scheduler: str | None = None,
    curves: Sequence[str] = (),
    features: Mapping[str, FeatureFunction] | None = None,
) -> Run:
    """Run the cross-case study, predict every case, and return the new run.

    What has not changed since the last run is reused. Each cause with enough tags adds its detector as a feature.

    Args:
        method: `default`, `paper`, a scikit-learn classifier, or the name of one as `module:name`.
        scale: The name of a scale. The default is the team's.
        seed: The seed of all that is random.
        blind_only: Whether to use only the labels that were made blind.
        progress: A function that is told the share of the work that is done, and what is being done.
        scheduler: The address of a Dask scheduler whose workers fit the models. The default is this machine's cores.
        curves: The names of imported curves to learn from as well.
        features: More features, by name. Each is a function of a case that returns depths in metres and values.

    Example:
        >>> run = workspace.train()
        >>> run.method, workspace.changes_since(run)
        ('default', [])
    """
    chosen, functions = chosen_method(method), features or {}
    check_functions(functions)
    if chosen.features and (curves or functions):
        raise InputError(f"The {chosen.name} method has its own features, and takes no others.")
    with self._lease.write(incidental=True) as db:
        used, everything = self.scale(scale), self.cases()
        summaries = trainable(everything)
        ids = {case.name: case.id for case in summaries}
        events, tags = store.edits.label_events(db, scale=used.name), store.edits.tags(db)
        revision = store.edits.label_revision(db, used.name)
        if not summaries:
            raise InputError("There is no cement log to train on. Import one first.")
        curves = chosen_curves(curves, summaries)
        teaching = [] if chosen.features else training_tags(self)
        mark = store.run_marks.leave(db)
    revisions = {case.name: case.revision for case in summaries}
    versions = {name: version(name) for name in ("cemcore", "numpy", "scikit-learn")} | answer_versions(chosen)
    run = Run(0, datetime.now(UTC), chosen.name, used, seed, blind_only, revision, revisions, (), versions)

    with workers_at(scheduler) as workers:
        study_cases, extras = [], {}
        progress(0.0, "Measuring the logs")
        learned = detectors(self, teaching)
        for number, case in enumerate(unlabelled_cases(self, summaries, chosen)):
            if curves or functions or learned:
                extras[summaries[number]] = own = extras_of(self, summaries[number], curves, functions, learned)
                case = replace(case, features=with_extras(case.features, own))
                run = replace(run, features=tuple(own.drop("top_m").columns))
            progress(FEATURES_SHARE * (number + 1) / len(summaries), f"Measured {case.name}")
            layers = store.edits.layers(events[ids[case.name], used.name])
            study_cases.append(case.labelled(layers, tags, blind_only))
        study = run_study(
            chosen,
            study_cases,
            used,
            seed=seed,
            earlier=_earlier_study(self, run),
            workers=workers,
            progress=lambda done, doing: progress(FEATURES_SHARE + (1 - FEATURES_SHARE) * done, doing),
        )
    notes = [*selection_notes(everything, study_cases), *extras_notes(self, summaries, curves, learned), *study.notes]
    if names_code(chosen.name):
        notes += [f"The classifier is {chosen.about}.", *failure_notes(chosen, study.predictions)]
    run = replace(run, time=datetime.now(UTC), notes=tuple(notes), tags_digest=tags_digest(teaching))
    with self._lease.write() as db:
        if not store.run_marks.take(db, mark):
            raise WorkspaceError(f"{self.path} was replaced during the training, so no run was stored. Train again.")
        run, unchanged = store.runs.add_run(db, run, ids, study), {(case.id, case.revision) for case in self.cases()}
        for summary, own in extras.items():
            if (summary.id, summary.revision) in unchanged:
                store.features.write_extras(db, summary.id, run.id, own)
    return run


def _earlier_study(workspace: "Workspace", run: Run) -> Study | None:
    with workspace._lease.snapshot() as db:
        if (number := store.runs.latest_like(db, run)) is None:
            return None
        predictions = store.runs.predictions(db, number, None, "trials")
        scores = store.runs.scores(db, number, keyed=True)
        return Study(predictions, scores, store.runs.inputs(db, number), store.runs.models(db, number))
