"""Lines up a case's features, rules draft and labels, metre by metre, and says what is odd about them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cemcore.domain.cases import MEASURED_BY, SOURCES, CaseSummary, Source
from cemcore.domain.causes import Tag
from cemcore.domain.intervals import Interval, covered_share
from cemcore.domain.labels import UNLABELLED, Label, segment_labels, settled, teaching
from cemcore.domain.scales import Scale
from cemcore.domain.units import DepthUnit, format_length
from cemcore.learning.method import Dataset, Features
from cemcore.learning.methods.amplitude_scale import on_scale
from cemcore.learning.methods.fusion import fused_features
from cemcore.learning.methods.inputs import with_context
from cemcore.learning.methods.rules import draft as draft_by_rules
from cemcore.signals.faults import NO_DATA

FEW_LABELS_M = 30


@dataclass(frozen=True, eq=False)
class StudyCase:
    """All that a study needs of one case."""

    name: str
    well: str
    features: Features  # the method's
    physics: Features  # the assessment's, for the rules draft and the fusion
    labels: Mapping[Source, Sequence[Label]]  # not overlapping
    excluded: Sequence[Interval] = ()  # bad data: left out of training, still scored
    depth_unit: DepthUnit = "m"  # for the notes

    @classmethod
    def unlabelled(cls, case: CaseSummary, physics: Features, features: Features | None = None) -> "StudyCase":
        """Make a case with no labels yet. A method learns from the physical features unless it has its own."""
        return cls(case.name, case.well, physics if features is None else features, physics, {}, (), case.depth_unit)

    def labelled(self, layers: Sequence[Label], tags: Iterable[Tag], blind_only: bool = False) -> "StudyCase":
        """Give the case the labels that count, and leave what is tagged as its bad data out of training."""
        labels = {each: teaching(layers, each, blind_only) for each in SOURCES if settled(layers, each, blind_only)}
        bad_data = [tag for tag in tags if tag.case == self.name and tag.cause == "bad_data"]
        return replace(self, labels=labels, excluded=bad_data)


def datasets_of(case: StudyCase, scale: Scale) -> tuple[list[Dataset], list[str]]:
    """Return a dataset for each source that the rules can draft, `combined` included, and notes for the user.

    The `reason` of its features is set wherever either the rules or the method cannot tell.
    """
    drafts = draft_by_rules(case.physics, scale)
    tables = {
        source: with_context(on_scale(table, source, scale)) if has_physics(table) else table
        for source, table in case.features.items()
    }
    if len(tables) == len(MEASURED_BY) and all(map(has_physics, tables.values())):
        tables["combined"] = fused_features(tables, scale).with_columns(reason=pl.lit(None, pl.String))
    datasets = [_dataset(case, source, tables.get(source), draft) for source, draft in drafts.items()]
    notes = [f"{case.name} has no {source} log." for source in MEASURED_BY if source not in drafts]
    for dataset in datasets:
        if dataset.source in MEASURED_BY:
            notes += [f"{case.name}, {dataset.source}: {note}" for note in _notes(case, dataset, scale)]
    return datasets, notes


def has_physics(features: pl.DataFrame) -> bool:
    """Say whether these are the physical features, from which the untrained model can grade."""
    return "context" in features


def _dataset(case: StudyCase, source: Source, table: pl.DataFrame | None, draft: pl.DataFrame) -> Dataset:
    tops_m = draft["top_m"].to_numpy()
    features = draft.select("top_m", reason=pl.when(pl.col("predicted").is_null()).then("reason"))
    if source in MEASURED_BY or table is not None:
        own = (features.clear() if table is None else table).rename({"reason": "own_reason"})
        absent = pl.when(~pl.col("top_m").is_in(own["top_m"].implode())).then(pl.lit(_lacking(source)))
        features = (
            features.join(own, on="top_m", how="left", maintain_order="left")
            .with_columns(reason=pl.coalesce("reason", "own_reason", absent))
            .drop("own_reason")
        )
    labels = segment_labels(case.labels.get(source) or case.labels.get("combined", ()), tops_m)
    usable = features["reason"].is_null().to_numpy() & (covered_share(case.excluded, tops_m).round(6) == 0)
    return Dataset(case.name, case.well, source, features, labels, np.where(usable, labels, UNLABELLED), draft)


def _lacking(source: Source) -> str:
    image = "waveform" if source == "sonic" else "impedance"
    return f"no {image}, which this method needs" if source in MEASURED_BY else NO_DATA


def _notes(case: StudyCase, dataset: Dataset, scale: Scale) -> list[str]:
    if dataset.source not in case.features:
        return [f"it has {_lacking(dataset.source)}, so it is neither trained on nor graded."]
    if not dataset.labels.any():
        return ["it has no labels, so it is graded but not scored or trained on."]
    classes = np.unique(dataset.targets[dataset.targets != UNLABELLED])
    if not len(classes):
        return ["every labelled metre is invalid or tagged as bad data, so it is not trained on."]
    notes = []
    if not case.labels.get(dataset.source):
        notes.append("it has no labels of its own, so it is trained on its combined labels.")
    if (metres := np.count_nonzero(dataset.targets)) < FEW_LABELS_M:
        length = format_length(int(metres), case.depth_unit)
        notes.append(f"it has few labels ({length}), so its model and its scores are uncertain.")
    if len(classes) == 1:
        notes.append(f"its labels hold one class ({scale.title(classes[0])}), so it cannot teach the difference.")
    return notes
