"""The interpreter's overrulings in exported grades, each with the computed answer beside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_length, format_range


@dataclass(frozen=True)
class Overruled(Interval):
    """An overruling in words, over the depths that it bears on."""

    text: str


def overrulings(diagnosis: Diagnosis) -> list[Overruled]:
    """List the overrulings. That of the top bears on all depths down to the deeper top, and on the log's first."""
    opinion, computed, unit = diagnosis.opinion, diagnosis.top_of_cement, diagnosis.case.depth_unit
    found = []
    if top := opinion.top:
        deepest_m = max(top.depth_m, computed.depth_m or -math.inf, diagnosis.case.top_m + 1)
        tops = f"{format_length(top.depth_m, unit)} (overruled; computed: {computed.title(unit)})"
        found.append(Overruled(-math.inf, deepest_m, f"Top of cement: {tops}. {top.signed}: {top.text}"))
    for each in diagnosis.verdicts:
        if own := opinion.overruling(each):
            zone = each.zone
            verdicts = f"{zone.name}, {format_range(zone.top_m, zone.bottom_m, unit)}: {opinion.words(each)}"
            found.append(Overruled(zone.top_m, zone.bottom_m, f"Zone {verdicts}. {own.signed}: {own.text}"))
    return found


def with_overruled(table: pl.DataFrame, overruled: Sequence[Overruled]) -> pl.DataFrame:
    """Add the column `overruled`, which on each row has the overrulings that bear on its depths."""
    texts = [
        pl.when(pl.col("top_m") < each.bottom_m, pl.col("bottom_m") > each.top_m).then(pl.lit(each.text))
        for each in overruled
    ]
    joined = pl.concat_str(pl.lit(None, pl.String), *texts, separator=" | ", ignore_nulls=True)
    return table.with_columns(overruled=joined.replace("", None))
