"""All that a report rests on, as one value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from cemcore.analysis.checks import Check
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.domain.cases import Case
from cemcore.domain.causes import Cause, Tag
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.reports import Revision, Scope
from cemcore.figures.signal_tracks import Excerpt
from cemcore.figures.tracks import Track
from cemcore.learning.method import Assessment


@dataclass(frozen=True, eq=False)
class Dossier:
    """The report is the last of the `revisions`, or a draft if there are none.

    `log` has the header and the curves. The tracks `beside` the measurements are the well, its cement and its zones.
    `scores` are the model's on wells that it had not learned from. A continuous report is the log alone.
    """

    diagnosis: Diagnosis
    scope: Scope
    log: Case
    assessment: Assessment
    checks: Sequence[Check]
    labels: Sequence[Label]
    tags: Sequence[Tag]
    causes: Mapping[str, Cause]
    repeats: Sequence[tuple[Case, Case]]  # this pass and another of the well, where both were logged
    scores: pl.DataFrame | None
    warnings: Sequence[str]
    sheets: Sequence[tuple[str, str, Interval, float, Excerpt]]  # what `sheets.layout` gives, with the signals
    beside: Sequence[Track]
    logo: bytes
    is_continuous: bool
    revisions: Sequence[Revision] = ()

    @property
    def zones(self) -> dict[str, ZoneVerdict]:
        """The verdicts of the zones that reach into the depths that were asked for, by their marks."""
        return {mark: each for mark, each in self.diagnosis.marked.items() if each.zone.overlap_m(self.scope.asked())}
