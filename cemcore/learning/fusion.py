"""The combined grade. The worse source wins, unless physics explains why it reads too low."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.diagnosis.microannulus import microannulus
from cemcore.domain.cases import Source
from cemcore.domain.scales import Scale
from cemcore.learning.feature_table import on_segments
from cemcore.learning.method import GRADES, Features

DISAGREE = "Sources disagree"


def fuse(grades: Mapping[Source, pl.DataFrame], features: Features, scale: Scale) -> pl.DataFrame:
    """GRADES for `combined`, over every segment that either source has."""
    measured = [grades[source] for source in ("sonic", "ultrasonic") if source in grades]
    if len(measured) < 2:
        return measured[0].select(GRADES.names()) if measured else GRADES.to_frame()
    tops = np.union1d(*(table["top_m"].to_numpy() for table in measured))
    sonic, ultrasonic = (on_segments(table.select(GRADES.names()), tops) for table in measured)
    sonic_features, map_features = on_segments(features["sonic"], tops), on_segments(features["ultrasonic"], tops)
    wet, dry = microannulus(tops.astype(float), sonic_features, map_features)
    both = sonic.hstack(ultrasonic.drop("top_m").select(pl.all().name.prefix("map_"))).with_columns(
        fast=sonic_features["fast_formation"].fill_null(0) > 0.25,
        fringes=(map_features["galaxy"] > 0.25) & (map_features["corrected"] >= scale.coverage_cutoffs[-1]),
        wet=wet,
        dry=dry,
    )

    by_sonic, by_map = pl.col("predicted"), pl.col("map_predicted")
    excuses = [
        (pl.col("fast") & (by_map > by_sonic), "fast formation misleads the sonic log, so the map decides"),
        (pl.col("wet") & (by_map > by_sonic), "this fits a liquid micro-annulus, so the map decides"),
        (pl.col("dry") & (by_sonic > by_map), "this fits a dry micro-annulus, so the sonic log decides"),
        (pl.col("fringes") & (by_sonic > by_map), "galaxy troughs are not fluid, so the sonic log decides"),
    ]
    excuse = pl.coalesce(pl.when(applies).then(pl.lit(words)) for applies, words in excuses)
    predicted = (
        pl.when(excuse.is_null())
        .then(pl.min_horizontal(by_sonic, by_map))
        .otherwise(pl.max_horizontal(by_sonic, by_map))
    )
    sure, map_sure = pl.col("confidence"), pl.col("map_confidence")
    evidence = (
        pl.when(by_sonic == by_map)
        .then(pl.concat_str(pl.lit("Sources agree"), "evidence", "map_evidence", separator=". ", ignore_nulls=True))
        .when(by_sonic != by_map)
        .then(
            pl.format(
                DISAGREE + " (sonic {}, ultrasonic {}): {}", by_sonic, by_map, excuse.fill_null("the worse grade wins")
            )
        )
        .when(by_sonic.is_not_null())
        .then(pl.concat_str(pl.lit("Sonic only"), "evidence", separator=". ", ignore_nulls=True))
        .when(by_map.is_not_null())
        .then(pl.concat_str(pl.lit("Ultrasonic only"), "map_evidence", separator=". ", ignore_nulls=True))
    )
    confidence = (
        pl.when(by_sonic == by_map)
        .then(pl.max_horizontal(sure, map_sure))
        .when(by_sonic != by_map)
        .then(
            pl.when(predicted == by_map).then(map_sure).otherwise(sure)
            * pl.when(excuse.is_null()).then(0.6).otherwise(0.9)
        )
        .otherwise(pl.coalesce(sure, map_sure))
    )
    reason = pl.when(pl.col("reason") == "no data").then("map_reason").otherwise("reason")
    return both.select(
        "top_m",
        predicted=predicted,
        confidence=confidence,
        reason=pl.when(predicted.is_null()).then(reason),
        evidence=evidence,
    ).cast(GRADES)
