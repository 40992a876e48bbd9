"""Where a run's grades can be trusted."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.digests import answer_digest
from cemcore.domain.errors import InputError
from cemcore.domain.runs import Run
from cemcore.figures.analysis_tracks import reliability_track
from cemcore.figures.tracks import Track
from cemcore.learning.review import trust
from cemcore.learning.review.trust import RunReliability
from cemcore.learning.versions import upgrades_since
from cemcore.workspace.assessing import assessments

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


@dataclass(frozen=True, eq=False)
class CaseReliability:
    """Each graded metre's `level`, in `metres`: 0 good, 1 intermediate, 2 bad, 3 unlike the training wells."""

    metres: pl.DataFrame
    track: Track
    warning: str


def reliability(self: "Workspace", run: int | None = None) -> dict[Source, RunReliability]:
    """Compare five clusterers and the model's confidence as flags of a run's error, for each source.

    The result is stored with the run.

    Args:
        run: The number of a run. The default is the latest `default` run, else the latest.
    """
    used = self.run(run)
    studies = {source: study for source in MEASURED_BY if (study := _reliability(self, used, source, "main"))}
    if not studies:
        raise InputError(
            "Reliability is measured on unseen wells, so it needs labels in two wells or more that have not "
            f"changed since run {used.id}. Label another well, and train again."
        )
    return studies


def stored_reliability(self: "Workspace", run: int | None = None) -> dict[Source, RunReliability]:
    """Return what `Workspace.reliability` has stored for a run, which may be nothing.

    Args:
        run: The number of a run. The default is the latest `default` run, else the latest.
    """
    used = self.run(run)
    return {source: study for source in MEASURED_BY if (study := _read_reliability(self, used, source, "main"))}


def reliability_of(self: "Workspace", case: str, run: int | None = None) -> CaseReliability | None:
    """Return the reliability of the grades that `reading` gives: at each metre, that of the less reliable source.

    A case that the run did not see is graded by the rules, and so is flagged by the errors of the rules. The answer is
    None if there is no run, or too few wells are labelled. The first call after training measures the run.

    Args:
        case: The name of the case.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
    """
    if not self.runs():
        return None
    with self.held():
        summary, case_grades, features = self.summary(case), self.reading(case, run), self.assessment(case).features
        used = case_grades.run or next(
            (r for r in self.runs() if r.scale == case_grades.scale and not upgrades_since(r)), None
        )
    if used is None:
        return None
    flags = {}
    for source in summary.sources:
        study = _reliability(self, used, source, "main" if case_grades.run else "rules")
        if study is not None and source in case_grades.grades:
            graded = trust.Graded(summary.well, features[source], case_grades.grades[source])
            flags[source] = trust.flag(study, graded, source, case_grades.scale)
    if not flags:
        return None
    metres, warning = trust.combine_flags(flags)
    track = reliability_track(metres["top_m"].to_numpy() + 0.5, metres["level"].to_numpy(), step_m=1)
    return CaseReliability(metres, track, warning)


def _read_reliability(workspace: "Workspace", run: Run, source: Source, grades: str) -> RunReliability | None:
    with workspace._lease.read() as db:
        return store.analyses.read_reliability(db, answer_digest(run.id, source, grades), RunReliability)


def _reliability(workspace: "Workspace", run: Run, source: Source, grades: str) -> RunReliability | None:
    """Read or else measure the reliability of `main`, the run's own answers, or of `rules`."""
    if stored := _read_reliability(workspace, run, source, grades):
        return stored
    # A model's errors on the well that it learned from say nothing about a new well.
    wanted = pl.col("main") & (pl.col("kind") != "within") if grades == "main" else pl.col("kind") == "rules"
    with workspace.held():
        rows = (
            workspace.predictions(run.id, main_only=grades == "main").filter(wanted, source=source).drop_nulls("label")
        )
        seen = [each for each in workspace.cases() if run.cases.get(each.name) == each.revision]
    cases = []
    for case, assessment in zip(seen, assessments(workspace, [each.name for each in seen]), strict=True):
        labelled = rows.filter(case=case.name).select("top_m", "label", "predicted", "confidence")
        if labelled.height and source in case.sources:
            cases.append(trust.Graded(case.well, assessment.features[source], labelled))
    if study := trust.measure(cases, source, run.scale):
        with workspace._lease.write(incidental=True) as db:
            store.analyses.write_reliability(db, run.id, source, grades, answer_digest(run.id, source, grades), study)
    return study
