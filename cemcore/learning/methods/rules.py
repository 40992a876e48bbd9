"""The `rules` method: the bond index and the solid coverage against the scale's cut-offs. It needs no labels."""

import numpy as np
import polars as pl

from cemcore.domain.cases import Source
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Features
from cemcore.learning.methods.amplitude_scale import index_shift
from cemcore.learning.methods.evidence import describe
from cemcore.learning.methods.fusion import fuse

OFF_CENTRE = "the tool is off centre"
OFF_CENTRE_SHARE = 0.25  # of a metre


def draft(features: Features, scale: Scale) -> dict[Source, pl.DataFrame]:
    """Return GRADES for each measured source and for `combined`, or nothing for a case with no cement log."""
    grades = {source: _grade(table, source, scale) for source, table in features.items()}
    return {**grades, "combined": fuse(grades, features, scale)} if grades else {}


def worst_good(scale: Scale) -> int:
    """Return the first class that is on the good side of the scale or isolates."""
    return min(scale.first_good, scale.isolates_from)


def _grade(features: pl.DataFrame, source: Source, scale: Scale) -> pl.DataFrame:
    index = features["index"].to_numpy() + index_shift(features, source, scale)
    grade = pl.Series(scale.grade(np.nan_to_num(index), source))
    reason = pl.col("reason")
    if source == "sonic":
        # An off-centre tool can only flatter the cement, so a poor reading stands and a good one does not.
        flattered = (pl.col("eccentering") > OFF_CENTRE_SHARE) & (pl.lit(grade) >= worst_good(scale))
        reason = reason.fill_null(pl.when(flattered).then(pl.lit(OFF_CENTRE)))
    return features.select(
        "top_m",
        predicted=pl.when(reason.is_null()).then(grade),
        confidence=None,
        reason=reason,
        evidence=pl.when(reason.is_null()).then(describe(source)),
    ).cast(GRADES)
