"""All that is known of a case, and the pieces into which it cuts the log."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import NO_LOG, ChannelSummary, Source
from cemcore.domain.causes import Detection, Tag
from cemcore.domain.context import WellContext
from cemcore.domain.intervals import Interval, paint, runs, segments
from cemcore.domain.labels import Label
from cemcore.domain.prints import Traced
from cemcore.domain.scales import Scale
from cemcore.domain.settings import Reference, Section, Setting, in_force, values_at
from cemcore.domain.strings import Cased

NOT_LOGGED = "not logged"


@dataclass(frozen=True)
class Unread(Interval):
    """A stretch of a measurement that the case holds but that cannot be graded, and what to enter so that it can."""

    source: Source
    remedy: str


@dataclass(frozen=True, eq=False)
class OtherPass:
    """A pass of the same well at another pressure, with the `grades` of its sonic log where its scale is checked."""

    name: str
    is_higher: bool
    grades: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known of a case. `grades` and `features` have a row for each metre, and `labels` are all layers.

    The `context` of the features is on the axis of the scale's cut-offs. `reasons` say why a reference was typed,
    by its key and value. `channels` tell what was read from a print.
    """

    logged: Interval
    scale: Scale
    grades: Mapping[Source, pl.DataFrame]
    features: Mapping[Source, pl.DataFrame]
    references: Sequence[Reference] = ()
    detections: Sequence[Detection] = ()
    labels: Sequence[Label] = ()
    tags: Sequence[Tag] = ()
    poor_on_other_scales: Sequence[Interval] = ()
    sections: Sequence[Section] = ()
    well: WellContext = field(default_factory=WellContext)
    cased: Sequence[Cased] = ()
    unread: Sequence[Unread] = ()
    other_passes: Sequence[OtherPass] = ()
    reasons: Mapping[tuple[str, float], str] = field(default_factory=dict)
    channels: Sequence[ChannelSummary] = ()
    settings: Sequence[Setting] = ()

    @property
    def traced_amplitude(self) -> Traced | None:
        return next((each.traced for each in self.channels if each.role == "amplitude"), None)

    @property
    def is_picture(self) -> bool:
        """Whether the log is a print that could not be traced, and so can only be graded by eye."""
        return any(each.name == NO_LOG and each.role for each in self.channels)

    @property
    def inside_outer_casing(self) -> list[Cased]:
        return [each for each in self.cased if each.outer]

    @property
    def perforated(self) -> list[Interval]:
        return [each.span for each in self.well.all("perforation")]

    @property
    def own_labels(self) -> list[Label]:
        """The experts' own word, which an accepted draft is not."""
        return [each for each in self.labels if not each.assisted]


def cover(intervals: Iterable[Interval | Reference], depths_m: Floats) -> Floats:
    """Count the intervals that cover each depth."""
    edges = np.sort(np.array([(each.top_m, each.bottom_m) for each in intervals]).reshape(-1, 2), axis=0)
    return np.subtract(*(np.searchsorted(column, depths_m) for column in edges.T))


class Pieces:
    """Looks the evidence up for each piece. A number that does not exist is NaN, which fails every comparison."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, logged = evidence, evidence.logged
        breaks = [each for each in evidence.detections if each.cause in ("channel", "bad_data")]
        marked = [logged, *breaks, *evidence.labels, *evidence.tags, *evidence.poor_on_other_scales]
        edges = [edge for each in marked for edge in (each.top_m, each.bottom_m)]
        metres = segments(np.array([logged.top_m, logged.bottom_m]))
        self.edges_m = np.unique(np.r_[edges, metres].clip(logged.top_m, logged.bottom_m).round(6))
        self._middles_m = (self.edges_m[:-1] + self.edges_m[1:]) / 2
        self._metres = pl.DataFrame({"top_m": np.floor(self._middles_m).astype(np.int32)})
        self._nothing = np.full(len(self._middles_m), np.nan)
        self._features = {source: self.at(table) for source, table in evidence.features.items()}
        self._grades = {source: self.at(table) for source, table in evidence.grades.items()}

    def at(self, table: pl.DataFrame) -> pl.DataFrame:
        joined = self._metres.join(table.with_columns(logged=True), on="top_m", how="left", maintain_order="left")
        return joined.with_columns(reason=pl.when("logged").then("reason").otherwise(pl.lit(NOT_LOGGED)))

    def feature(self, source: Source, name: str) -> Floats:
        return self._column(self._features.get(source), name)

    def grade(self, source: Source, name: str = "predicted") -> Floats:
        return self._column(self._grades.get(source), name)

    def valid(self, source: Source) -> Mask:
        return np.isfinite(self.feature(source, "index"))

    def other_grade(self, other: OtherPass) -> Floats:
        return self._column(self.at(other.grades), "predicted")

    def count(self, intervals: Iterable[Interval | Reference]) -> Floats:
        return cover(intervals, self._middles_m)

    def size_in(self) -> Floats:
        """The outer diameter of the casing that was logged, as the well's strings or else the settings give it."""
        size_in = values_at(in_force(self.evidence.settings, "casing_od_in"), "casing_od_in", self._middles_m)
        for each in self.evidence.cased:
            if each.logged and each.logged.od_in:
                size_in[self.count([each]) > 0] = each.logged.od_in
        return size_in

    def reference(self, key: str) -> Floats:
        return values_at(self.evidence.references, key, self._middles_m)

    def references(self, *keys: str) -> list[Reference]:
        """List the references whose keys start with one of these, in that order."""
        return [each for key in keys for each in self.evidence.references if each.key.startswith(key)]

    def sustained(self, mask: Mask, shortest_m: float) -> Mask:
        """Keep the runs of marked pieces that are at least this long."""
        marked = map(Interval, *(self.edges_m[each].tolist() for each in runs(mask)))
        return self.count(each for each in marked if each.length_m >= shortest_m) > 0

    def tagged(self, *causes: str) -> Mask:
        return self.count(each for each in self.evidence.tags if each.cause in causes) > 0

    def detected(self, cause: str) -> Floats:
        return self.count(each for each in self.evidence.detections if each.cause == cause)

    def unread(self, source: Source) -> dict[str, Mask]:
        """Mark the pieces on which only an unread measurement has this source, by what to enter for it."""
        own = [each for each in self.evidence.unread if each.source == source]
        return {
            remedy: (self.count(each for each in own if each.remedy == remedy) > 0) & ~self.valid(source)
            for remedy in dict.fromkeys(each.remedy for each in own)
        }

    def labelled(self, labels: Sequence[Label]) -> tuple[Floats, np.ndarray]:
        """The class and the author of the last label on each piece."""
        flat = paint(labels)
        which = np.searchsorted([each.bottom_m for each in flat], self._middles_m)
        which[self.count(flat) == 0] = len(flat)
        classes, authors = [each.label for each in flat], [each.author or "unnamed" for each in flat]
        return np.array([*classes, np.nan])[which], np.array([*authors, ""], dtype=object)[which]

    def plausible_shares(self, key: str) -> tuple[Floats, Floats]:
        """The lowest and the highest plausible value of a reference, as shares of its value; 1 if it is known."""
        lowest, highest = np.ones((2, len(self._middles_m)))
        for each in reversed(self.evidence.references):
            if each.key == key:
                holds = (self._middles_m >= each.top_m) & (self._middles_m < each.bottom_m)
                lowest[holds], highest[holds] = ((limit or each.value) / each.value for limit in (each.low, each.high))
        return lowest, highest

    def _column(self, table: pl.DataFrame | None, name: str) -> Floats:
        if table is None or name not in table.columns:
            return self._nothing
        return table[name].cast(pl.Float64).to_numpy(writable=True)
