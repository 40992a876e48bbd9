"""The draft to label from. It starts from what all other labels teach, and follows one person's, with no study."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.domain.cases import MEASURED_BY, CaseSummary, Source
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.labels import Label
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
    layers: tuple[Label, ...]
    bad_data: tuple[Tag, ...]


def live_draft(self: "Workspace", case: str, source: Source, author: str, scale: str | None = None) -> LiveDraft:
    """Return the draft of one source of a case, as an author's labels have left it.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        author: The person whose labels the draft follows.
        scale: The name of a scale. The default is the team's.
    """

    def is_own(label: Label) -> bool:
        return label.is_by(author) and label.source == source

    with self.held():
        summary, used = self.summary(case), self.scale(scale)
        if not summary.sources or source not in (*summary.sources, "combined"):
            raise InputError(f"{summary.name} has no {source} log to label.")
        # With one log, the combined grade is that log's.
        graded = summary.sources[0] if len(summary.sources) == 1 else source
        whole = _labelled(self, summary, used)
        own = list(filter(is_own, whole.layers))
        theirs = replace(whole, layers=tuple(each for each in whole.layers if not is_own(each)))
        start = _start(self, theirs, _others(self, summary, used), graded)
        features = self.assessment(summary.name).features
    as_graded = [replace(each, source=graded) for each in own]
    alone = StudyCase.unlabelled(summary, features).labelled(as_graded, whole.bad_data)
    return follow(start, next(each for each in datasets_of(alone, used)[0] if each.source == graded), own, used)


def _labelled(workspace: "Workspace", case: CaseSummary, scale: Scale) -> _Labelled:
    bad_data = tuple(tag for tag in workspace.tags(case.name) if tag.cause == "bad_data")
    return _Labelled(case, scale, tuple(workspace.layers(case.name, scale.name)), bad_data)


def _others(workspace: "Workspace", case: CaseSummary, scale: Scale) -> tuple[_Labelled, ...]:
    with workspace._lease.read() as db:
        changed = store.edits.last_label_changes(db, scale.name)
    bad_data = [tag for tag in workspace.tags() if tag.cause == "bad_data"]
    others = [each for each in trainable(workspace.cases()) if each.name in changed and each.id != case.id]
    return tuple(
        _Labelled(
            each,
            scale,
            _layers(workspace, each, scale.name, changed[each.name]),
            tuple(tag for tag in bad_data if tag.case == each.name),
        )
        for each in sorted(others, key=lambda each: changed[each.name])[-MOST_CASES:]
    )


@cached(most=2 * MOST_CASES)
def _layers(workspace: "Workspace", case: CaseSummary, scale: str, last_change: object) -> tuple[Label, ...]:
    return tuple(workspace.layers(case.name, scale))


@cached(most=2 * MOST_CASES)
def _datasets(workspace: "Workspace", labelled: _Labelled) -> dict[Source, Dataset]:
    features = workspace.assessment(labelled.case.name).features
    study_case = StudyCase.unlabelled(labelled.case, features).labelled(labelled.layers, labelled.bad_data)
    return {each.source: each for each in datasets_of(study_case, labelled.scale)[0]}


@cached()
def _start(workspace: "Workspace", case: _Labelled, others: tuple[_Labelled, ...], source: Source) -> pl.DataFrame:
    """Return the GRADES of a case by a model of the other cases' labels, and of colleagues' labels of this one."""
    found = (_datasets(workspace, each).get(source) for each in (case, *others))
    training = [each for each in found if each and has_physics(each.features) and each.targets.any()]
    dataset = _datasets(workspace, case)[source]
    if source == "combined" and not training:
        parts = {each: _start(workspace, case, others, each) for each in MEASURED_BY}
        return withhold(fuse(parts, workspace.assessment(case.case.name).features, case.scale), dataset)
    return grade(DEFAULT, [DEFAULT.fit(training, case.scale, 0)], dataset, case.scale)
