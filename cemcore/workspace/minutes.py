"""What a review has learned: the causes of the error, what retraining changed, and the minutes that record both."""

import polars as pl

from cemcore.domain.runs import Run
from cemcore.learning.review.errors import changes
from cemcore.workspace.review import Review


class Minutes(Review):
    def previous_run(self, run: Run) -> Run | None:
        """The run before this one with the same method and classes."""
        alike = (run.method, run.scale.name, run.scale.classes)
        return next(
            (r for r in self.runs() if r.id < run.id and (r.method, r.scale.name, r.scale.classes) == alike), None
        )

    def run_changes(self, before: int, after: int) -> pl.DataFrame:
        """Per case and source: the error in both runs, and the metres regraded, relabelled, fixed or broken."""
        with self.held():
            return changes(self.predictions(before), self.predictions(after), self.run(after).scale)

    def minutes(self, run: int | None = None) -> str:
        """The minutes of a review meeting, as one self-contained HTML page."""
        from cemcore.exports.minutes import minutes_html

        agreement = self.detector_agreement()
        with self.held():
            used = self.run(run)
            before = self.previous_run(used)
            return minutes_html(
                run=used,
                stale=self.changes_since(used),
                cases=[*self.cases(), *self.cases(archived=True)],
                causes=self.causes(),
                scores=self.scores(used.id),
                explained=self.explained(used.id),
                errors=self.errors(run=used.id),
                tags=self.tags(),
                agreement=agreement,
                changes=self.run_changes(before.id, used.id) if before else None,
            )
