"""Finding more like an example, and the detectors that the team's tags teach."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from cemcore.analysis.curves import measured, resolve
from cemcore.domain.cases import CaseSummary, Source, check_source
from cemcore.domain.causes import Detection, Tag
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.learning.patterns.detector import LearnedDetector, learn_detectors, tags_digest, teaching_tags
from cemcore.learning.patterns.search import Match, most_alike
from cemcore.learning.patterns.tables import Texture
from cemcore.learning.patterns.texture import TEXTURE, curve_key
from cemcore.learning.study.selection import trainable
from cemcore.workspace.assessing import BATCH_CASES, stored_features
from cemcore.workspace.cache import cached

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

LEARNED_DETECTORS = pl.Schema(
    {
        "cause": pl.String,
        "tags": pl.Int32,
        "wells": pl.Int32,
        "log": pl.String,
        "found": pl.Int32,
        "marked": pl.Float64,
        "on_unseen_wells": pl.Boolean,
        "suggests": pl.Boolean,
    }
)

MOST_BATCHES = 50  # of textures in memory, since reading them takes longer than searching them


def similar(
    self: "Workspace",
    case: str,
    top_m: float,
    bottom_m: float,
    source: Source = "combined",
    most: int = 20,
    curve: str | None = None,
) -> list[Match]:
    """Return the intervals of all cases that look most like an example, the most alike first, without the example.

    Each has a `case`, `top_m`, `bottom_m` and `score`, which is 1 for a twin and 0 for ordinary depth.

    Args:
        case: The name of the example's case.
        top_m: The top of the example, in metres.
        bottom_m: The bottom of the example, in metres.
        source: `sonic` or `ultrasonic` to compare only that tool's logs. `combined` compares all logs and curves.
        most: How many to return at most.
        curve: The name of one of the case's curves, to compare only that.

    Example:
        >>> matches = workspace.similar("Simulated A", 2500, 2508, most=3)
        >>> len(matches), matches[0].score >= matches[1].score
        (3, True)
    """
    check_source(source)
    if most < 1:
        raise InputError(f"Ask for 1 match or more, not {most}.")
    with self.held():
        example, summary, cases = Interval(top_m, bottom_m), self.summary(case), self.cases()
    if not example.overlap_m(summary.extent):
        extent = summary.extent
        raise InputError(f"{summary.name} runs from {extent.top_m:g} to {extent.bottom_m:g} m. Choose a range in it.")
    example = example.intersection(summary.extent)
    curves = {each.name: each for each in measured(summary)}
    key = curve_key(curves[resolve([curve], list(curves), summary.name)[0]]) if curve else None
    return most_alike(textures(self, [summary])[0], example, textures(self, cases), most, source, key)


def learned_detectors(self: "Workspace") -> pl.DataFrame:
    """Return a row for each cause with enough tags to have a learned detector, with how well that does.

    `found` counts the `tags` that it finds without having seen them, and `marked` is the share of the other depths on
    which it fires. `on_unseen_wells` says whether no well had to be judged by its own tags.
    """
    rows = [
        (each.cause, each.tags, each.wells, each.log, each.found, each.marked, not each.own_wells, each.suggests)
        for each in detectors(self)
    ]
    return pl.DataFrame(rows, LEARNED_DETECTORS, orient="row")


def suggestions(self: "Workspace", case: str) -> list[Detection]:
    """Return the `detections` of a case and what the learned detectors find besides, from the top down.

    Args:
        case: The name of the case.
    """
    known = self.detections(case)
    learned = [
        found
        for detector in detectors(self)
        if detector.suggests
        for found in detector.detections(textures(self, [self.summary(case)])[0])
        if sum(found.overlap_m(each) for each in known if each.cause == found.cause) < found.length_m / 2
    ]
    return sorted([*known, *learned], key=lambda detection: detection.top_m)


def textures(workspace: "Workspace", cases: Sequence[CaseSummary]) -> list[Texture]:
    """Return the texture of each case. It is computed on first use, and then stored."""
    batches = (cases[start : start + BATCH_CASES] for start in range(0, len(cases), BATCH_CASES))
    return [each for batch in batches for each in _textures(workspace, batch)]


@cached(MOST_BATCHES)
def _textures(workspace: "Workspace", cases: Sequence[CaseSummary]) -> list[Texture]:
    stored = stored_features(workspace, [case.name for case in cases], TEXTURE)
    return [Texture.of(case.name, case.well, found.features) for case, found in zip(cases, stored, strict=True)]


def training_tags(workspace: "Workspace") -> list[Tag]:
    """Return the tags that may teach: those of the cases that a study takes."""
    with workspace.held():
        names = {case.name for case in trainable(workspace.cases())}
        return [tag for tag in workspace.tags() if tag.case in names]


def detectors(workspace: "Workspace", tags: Sequence[Tag] | None = None) -> list[LearnedDetector]:
    """Return the detectors that some tags teach. By default they are the `training_tags`."""
    tags = training_tags(workspace) if tags is None else tags
    if not tags_digest(tags):
        return []
    taught = tuple(tag for own in teaching_tags(tags).values() for tag in own)
    names = {tag.case for tag in taught}
    return _detectors(workspace, taught, [case for case in workspace.cases() if case.name in names])


@cached(most=2)
def _detectors(workspace: "Workspace", tags: Sequence[Tag], cases: Sequence[CaseSummary]) -> list[LearnedDetector]:
    return learn_detectors(tags, textures(workspace, cases))
