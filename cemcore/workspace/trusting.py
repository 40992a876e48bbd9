"""Where a run's grades can be trusted."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.errors import InputError
from cemcore.domain.runs import Run
from cemcore.figures.tracks import Track
from cemcore.learning import physics
from cemcore.store import analyses
from cemcore.workspace.training import Training

if TYPE_CHECKING:
    from cemcore.learning.review.trust import RunReliability


@dataclass(frozen=True, eq=False)
class CaseReliability:
    """`metres` has a `level` for each graded metre: 0 good, 1 intermediate, 2 bad, 3 unlike the training wells."""

    metres: pl.DataFrame
    track: Track
    warning: str


class Trusting(Training):
    def reliability(self, run: int | None = None) -> dict[Source, "RunReliability"]:
        """Five clusterers and the model's confidence, compared as flags of a run's error. It is kept with the run."""
        used = self.run(run)
        studies = {source: study for source in MEASURED_BY if (study := self._reliability(used, source, "main"))}
        if not studies:
            raise InputError(
                "Reliability is measured on unseen wells, so it needs labels in two wells or more that have not "
                f"changed since run {used.id}. Label another well, and train again."
            )
        return studies

    def stored_reliability(self, run: int | None = None) -> dict[Source, "RunReliability"]:
        """What `reliability` has answered before, which may be nothing."""
        used = self.run(run)
        return {source: study for source in MEASURED_BY if (study := self._stored_reliability(used, source, "main"))}

    def reliability_of(self, case: str, run: int | None = None) -> CaseReliability | None:
        """The reliability of the grades that `reading` gives: at each metre, that of the less reliable source.

        A case that the run did not see is graded by the rules, and so is flagged by the errors of the rules. None with
        no run or too few labelled wells. The first call after training measures the run; later ones read that.
        """
        if not self.runs():
            return None
        from cemcore.analysis.reliability import UNLIKE
        from cemcore.analysis.reliability.likeness import WARNING_SHARE
        from cemcore.figures.analysis_tracks import reliability_track
        from cemcore.learning.review import trust

        with self.held():
            summary, reading, features = self.summary(case), self.reading(case, run), self.assessment(case).features
            used = reading.run or next((each for each in self.runs() if each.scale == reading.scale), None)
        if used is None:
            return None
        tables, warnings = [], []
        for source in summary.sources:
            study = self._reliability(used, source, "main" if reading.run else "rules")
            if study is None or source not in reading.grades:
                continue
            graded = trust.Graded(summary.well, features[source], reading.grades[source])
            table, feature = trust.flag(study, graded, source, reading.scale)
            tables.append(table)
            if (share := (table["level"] == UNLIKE).sum() / max(table.height, 1)) >= WARNING_SHARE:
                warnings.append(f"{share:.0%} of its {source} log, most of all in the {feature}")
        if not tables:
            return None
        metres = pl.concat(tables).group_by("top_m").agg(pl.col("level").max()).sort("top_m")
        warning = (
            f"This well is unlike every training well over {', and '.join(warnings)}. "
            "The errors measured on those wells may not hold here, so check its grades against the log."
        )
        track = reliability_track(metres["top_m"].to_numpy() + 0.5, metres["level"].to_numpy(), step_m=1)
        return CaseReliability(metres, track, warning if warnings else "")

    def _stored_reliability(self, run: Run, source: Source, grades: str) -> "RunReliability | None":
        from cemcore.learning.review import trust

        with self._lease.read() as db:
            return analyses.read_reliability(db, run.id, source, grades, physics.VERSION, trust.RunReliability)

    def _reliability(self, run: Run, source: Source, grades: str) -> "RunReliability | None":
        """`grades` is `main` for the run's own answers, or `rules`."""
        from cemcore.learning.review import trust

        if stored := self._stored_reliability(run, source, grades):
            return stored
        # A model's errors on the well that it learned from say nothing about a new well.
        wanted = pl.col("main") & (pl.col("kind") != "within") if grades == "main" else pl.col("kind") == "rules"
        with self.held():
            rows = (
                self.predictions(run.id, main_only=grades == "main").filter(wanted, source=source).drop_nulls("label")
            )
            seen = [each for each in self.cases() if run.cases.get(each.name) == each.revision]
        cases = [
            trust.Graded(each.well, assessment.features[source], labelled)
            for each, assessment in zip(seen, self._assessments([each.name for each in seen]), strict=True)
            if (labelled := rows.filter(case=each.name).select("top_m", "label", "predicted", "confidence")).height
            and source in each.sources
        ]
        if study := trust.measure(cases, source, run.scale):
            with self._lease.write() as db:
                analyses.write_reliability(db, run.id, source, grades, physics.VERSION, study)
        return study
