"""The reliability of a run's grades: its errors on wells that it did not train on, as the analysis takes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.analysis.reliability import UNLIKE, Errors, Reliability, study_reliability, window_numbers
from cemcore.analysis.reliability.likeness import WARNING_SHARE, Likeness
from cemcore.domain.cases import Source
from cemcore.domain.scales import Scale

LEAST_WELLS, LEAST_METRES = 2, 30
_AROUND_M = 15
_CLEAR = 0.15  # an index further than this from every cut-off is as clear as any

# What a well is compared on, with the least difference that matters. The bond is not among them, since a well that
# is better or worse cemented than the others is not thereby unlike them.
_WELL_FEATURES = {
    "sonic": {"doubt": 0.3, "lead_us": 40, "waveform": 1, "fast_formation": 1, "eccentering": 1},
    "ultrasonic": {"doubt": 0.4, "impedance": 6, "light_cement": 1, "patchy_gas": 1, "gas": 1},
}
FEATURE_TITLES = {
    "margin": "distance from a class boundary",
    "variation": "variation over 15 m",
    "index": "index as read",
    "corrected": "corrected index",
    "context": "index with the metres around",
    "doubt": "doubt of the calibration",
    "lead_us": "lead of the first arrival",
    "formation": "formation arrivals",
    "ringing": "casing ringing",
    "waveform": "presence of a waveform",
}


@dataclass(frozen=True, eq=False)
class Graded:
    """One source of one case: its physical features, and its grades with their labels, if it has any."""

    well: str
    features: pl.DataFrame
    grades: pl.DataFrame


@dataclass(frozen=True)
class RunReliability:
    """How reliable one source's grades are. `wells` are those that it was measured on, and `inputs` all it may use."""

    wells: list[str]
    metres: int
    inputs: list[str]
    reliability: Reliability
    likeness: Likeness


def feature_title(name: str) -> str:
    return FEATURE_TITLES.get(name, name.replace("_", " "))


def measure(cases: Sequence[Graded], source: Source, scale: Scale) -> RunReliability | None:
    """Measure the reliability of one source's grades. The answer is None if no labelled well can be held out."""
    tables = [_table(case, source, scale).drop_nulls("label") for case in cases]
    kept = [(case, table) for case, table in zip(cases, tables, strict=True) if table.height >= LEAST_METRES]
    wells = sorted({case.well for case, _ in kept})
    if len(wells) < LEAST_WELLS:
        return None
    rows = pl.concat(
        table.with_columns(case=number, part=wells.index(case.well)) for number, (case, table) in enumerate(kept)
    )
    inputs = [*kept[0][0].features.drop("top_m", "reason").columns, "margin", "variation"]
    parts, confidence = rows["part"].to_numpy(), rows["confidence"]
    errors = Errors(
        [feature_title(name) for name in inputs],
        rows.select(inputs).to_numpy(),
        (rows["label"] - rows["predicted"]).abs().to_numpy() / (scale.size - 1),
        parts,
        window_numbers(rows["top_m"].to_numpy(), rows["case"].to_numpy()),
        None if confidence.has_nulls() else confidence.to_numpy(),
    )
    likeness = Likeness.of(_well_features(rows, source).to_numpy(), parts, least_range=1)
    return RunReliability(wells, rows.height, inputs, study_reliability(errors), likeness)


def flag(study: RunReliability, case: Graded, source: Source, scale: Scale) -> tuple[pl.DataFrame, str]:
    """Return the `level` of each graded metre, and the feature in which the well differs most from the others."""
    rows = _table(case, source, scale)
    levels = study.reliability.levels(rows.select(study.inputs).to_numpy(), rows["confidence"].to_numpy())
    own = study.wells.index(case.well) if case.well in study.wells else None
    character = _well_features(rows, source)
    unlike, feature = study.likeness.unlike(character.to_numpy(), without=own)
    table = rows.select("top_m", level=pl.Series(np.where(unlike, UNLIKE, levels), dtype=pl.Int8))
    return table, feature_title(character.columns[feature])


def _well_features(rows: pl.DataFrame, source: Source) -> pl.DataFrame:
    return rows.select(pl.col(name) / size for name, size in _WELL_FEATURES[source].items())


def _table(case: Graded, source: Source, scale: Scale) -> pl.DataFrame:
    """Return the graded metres, with some more features that the grades depend on."""
    margin = pl.min_horizontal(_CLEAR, *((pl.col("context") - cutoff).abs() for cutoff in scale.cutoffs(source)))
    variation = pl.col("corrected").rolling_std(_AROUND_M, min_samples=2, center=True)
    features = case.features.drop("reason").with_columns(margin=margin, variation=variation)
    if source == "sonic":
        features = features.with_columns(waveform=pl.col("ringing").is_not_null().any())
    return features.fill_null(0).join(case.grades.drop_nulls("predicted"), on="top_m", maintain_order="left")


def combine_flags(flags: Mapping[Source, tuple[pl.DataFrame, str]]) -> tuple[pl.DataFrame, str]:
    """From each source's `flag`, return the worse level at each metre, and a warning if the well is unlike the rest."""
    metres = pl.concat(table for table, _ in flags.values()).group_by("top_m").agg(pl.col("level").max()).sort("top_m")
    unlike = [
        f"{share:.0%} of its {source} log, most of all in the {feature}"
        for source, (table, feature) in flags.items()
        if (share := (table["level"] == UNLIKE).sum() / max(table.height, 1)) >= WARNING_SHARE
    ]
    warning = (
        f"This well is unlike every training well over {', and '.join(unlike)}. "
        "The errors measured on those wells may not hold here."
    )
    return metres, warning if unlike else ""
