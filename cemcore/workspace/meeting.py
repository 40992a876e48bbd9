"""What a review has learned: the causes of the error, what retraining changed, and the minutes that record both."""

from typing import TYPE_CHECKING

import polars as pl

from cemcore.domain.cases import SOURCES
from cemcore.domain.runs import Run
from cemcore.learning.review.errors import changes
from cemcore.workspace.learning import why_not_learned

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def previous_run(self: "Workspace", run: Run) -> Run | None:
    """Return the run before this one that has the same method and classes, if there is one.

    Args:
        run: The run, as `run` returns it.
    """
    alike = (run.method, run.scale.name, run.scale.classes)
    return next((r for r in self.runs() if r.id < run.id and (r.method, r.scale.name, r.scale.classes) == alike), None)


def run_changes(self: "Workspace", before: int, after: int) -> pl.DataFrame:
    """Return, by case and source, the error in two runs and the metres regraded, relabelled, fixed or broken.

    Args:
        before: The number of the earlier run.
        after: The number of the later run.
    """
    with self.held():
        return changes(self.predictions(before), self.predictions(after), self.run(after).scale)


def minutes(self: "Workspace", run: int | None = None) -> str:
    """Return the minutes of a review meeting, as one self-contained HTML page.

    Args:
        run: The number of a run. The default is the latest `default` run, else the latest.
    """
    from cemcore.exports.minutes import minutes_html

    number, obstacle = self.run(run).id, why_not_learned(self.run(run))
    # These may have to store features or detections first, which a snapshot cannot do.
    self.detector_agreement()
    graded = self.scores(number)["source"]
    learned = [self.learned(source, number) for source in SOURCES if source in graded and not obstacle]
    with self._lease.snapshot():
        used = self.run(number)
        before = self.previous_run(used)
        return minutes_html(
            run=used,
            stale=self.changes_since(used),
            cases=self.all_summaries(),
            causes=self.causes(),
            scores=self.shown_scores(used.id),
            explained=self.explained(used.id),
            errors=self.errors(run=used.id),
            tags=self.tags(),
            agreement=self.detector_agreement(),
            changes=self.run_changes(before.id, used.id) if before else None,
            learned=learned,
            why_not_learned=obstacle,
        )
