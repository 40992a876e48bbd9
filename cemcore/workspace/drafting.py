"""The draft to label from. It starts from what all other labels teach, and follows one person's, with no study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.domain.cases import MEASURED_BY, CaseSummary, Source
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.fusion import fuse
from cemcore.learning.review.live_draft import LiveDraft, follow
from cemcore.learning.study.datasets import StudyCase, datasets_of, has_physics
from cemcore.learning.study.grading import grade, withhold
from cemcore.learning.study.selection import trainable
from cemcore.workspace.cache import cached

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

MOST_CASES = 20  # that a draft starts from, the latest labelled first, so that a field opens as quickly as a few wells


@dataclass(frozen=True)
class _Labelled:
    """A case with the labels to learn from. It names all that its datasets depend on, so it serves as their key."""

    case: CaseSummary
    scale: Scale
    events: pl.DataFrame
    bad_data: Sequence[Tag]


def live_draft(self: "Workspace", case: str, source: Source, author: str, scale: str | None = None) -> LiveDraft:
    """Return the draft of one source of a case, as an author's labels have left it.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        author: The person whose labels the draft follows.
        scale: The name of a scale. The default is the team's.
    """
    is_own = (pl.col("author").str.to_lowercase() == author.lower()) & (pl.col("source") == source)
    with self._lease.read() as db:
        summary, used = self.summary(case), self.scale(scale)
        if not summary.sources or source not in (*summary.sources, "combined"):
            raise InputError(f"{summary.name} has no {source} log to label.")
        events = store.edits.label_events(db, scale=used.name)
        bad_data = [tag for tag in self.tags() if tag.cause == "bad_data"]
        others = [each for each in trainable(self.cases()) if (each.id, used.name) in events and each.id != summary.id]
        features = self.assessment(summary.name).features

    def labelled(case: CaseSummary, rows: pl.DataFrame) -> _Labelled:
        return _Labelled(case, used, rows, [tag for tag in bad_data if tag.case == case.name])

    # With one log, the combined grade is that log's.
    graded = summary.sources[0] if len(summary.sources) == 1 else source
    rows = events[summary.id, used.name]
    own, theirs = store.edits.layers(rows.filter(is_own)), labelled(summary, rows.filter(~is_own))
    latest = sorted(others, key=lambda each: events[each.id, used.name]["edit"][-1])[-MOST_CASES:]
    start = _start(self, theirs, [labelled(each, events[each.id, used.name]) for each in latest], graded)
    alone = StudyCase.unlabelled(summary, features).labelled([replace(each, source=graded) for each in own], bad_data)
    return follow(start, next(each for each in datasets_of(alone, used)[0] if each.source == graded), own, used)


@cached(most=2 * MOST_CASES)
def _datasets(workspace: "Workspace", labelled: _Labelled) -> dict[Source, Dataset]:
    features = workspace.assessment(labelled.case.name).features
    layers = store.edits.layers(labelled.events)
    study_case = StudyCase.unlabelled(labelled.case, features).labelled(layers, labelled.bad_data)
    return {each.source: each for each in datasets_of(study_case, labelled.scale)[0]}


@cached()
def _start(workspace: "Workspace", case: _Labelled, others: Sequence[_Labelled], source: Source) -> pl.DataFrame:
    """Return the GRADES of a case by a model of the other cases' labels, and of colleagues' labels of this one."""
    found = (_datasets(workspace, each).get(source) for each in (case, *others))
    training = [each for each in found if each and has_physics(each.features) and each.targets.any()]
    dataset = _datasets(workspace, case)[source]
    if source == "combined" and not training:
        parts = {each: _start(workspace, case, others, each) for each in MEASURED_BY}
        return withhold(fuse(parts, workspace.assessment(case.case.name).features, case.scale), dataset)
    return grade(DEFAULT, [DEFAULT.fit(training, case.scale, 0)], dataset, case.scale)
