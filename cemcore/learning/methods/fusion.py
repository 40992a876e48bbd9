"""The combined grade. The worse source wins, unless physics explains why it reads too low."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.detectors.microannulus import expected_bond, microannulus
from cemcore.domain.arrays import Ints, Mask
from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Features
from cemcore.learning.physics.feature_table import AFFECTED_SHARE, on_segments
from cemcore.signals.faults import NO_DATA

_TRUST_EXPLAINED, _TRUST_UNEXPLAINED = 0.95, 0.6  # what is left of the deciding source's confidence
# Cement is light if a full ring of it should give under this bond index. The sonic log may fall this far short of that.
_LIGHT_BOND, _LIGHT_SHORTFALL = 0.95, 0.2


def fuse(grades: Mapping[Source, pl.DataFrame], features: Features, scale: Scale) -> pl.DataFrame:
    """Return the GRADES of `combined`, over every segment that either source has."""
    measured = [grades[source].select(GRADES.names()) for source in MEASURED_BY if source in grades]
    if len(measured) < 2:
        return measured[0] if measured else GRADES.to_frame()
    tops = np.union1d(*(table["top_m"].to_numpy() for table in measured))
    sonic, ultrasonic = (on_segments(table, tops) for table in measured)
    both = sonic.hstack(ultrasonic.drop("top_m").select(pl.all().name.prefix("map_")))

    by_sonic, by_map = pl.col("predicted"), pl.col("map_predicted")
    sure, map_sure = pl.col("confidence"), pl.col("map_confidence")
    better = {"the map": by_map > by_sonic, "the sonic log": by_sonic > by_map}
    explanation = pl.coalesce(
        pl.when(better[decider] & pl.lit(pl.Series(applies))).then(pl.lit(f"{why}, so {decider} decides"))
        for applies, why, decider in _explanations(features, tops, scale)
    )
    both = both.with_columns(explanation=explanation)
    explained = pl.col("explanation").is_not_null()
    predicted = (
        pl.when(explained).then(pl.max_horizontal(by_sonic, by_map)).otherwise(pl.min_horizontal(by_sonic, by_map))
    )
    trust = pl.when(explained).then(_TRUST_EXPLAINED).otherwise(_TRUST_UNEXPLAINED)
    settled = pl.col("explanation").fill_null("nothing explains it, so the worse grade wins")
    return both.select(
        "top_m",
        predicted=predicted,
        confidence=pl.when(by_sonic != by_map)
        .then(trust * pl.when(predicted == by_map).then(map_sure).otherwise(sure))
        .otherwise(pl.max_horizontal(sure, map_sure)),
        reason=pl.when(predicted.is_null()).then(
            pl.when(pl.col("reason") == NO_DATA).then("map_reason").otherwise("reason")
        ),
        evidence=pl.when(by_sonic != by_map)
        .then(pl.format("Sources disagree (sonic {}, ultrasonic {}): {}", by_sonic, by_map, settled))
        .when(by_sonic == by_map)
        .then(_headed("Sources agree", "evidence", "map_evidence"))
        .when(by_sonic.is_not_null())
        .then(_headed("Sonic only", "evidence"))
        .when(by_map.is_not_null())
        .then(_headed("Ultrasonic only", "map_evidence")),
    ).cast(GRADES)


def fused_features(features: Features, scale: Scale) -> pl.DataFrame:
    """Set the features of both sources side by side, named like `sonic.index`, for learning the combined grade.

    `context` is the index of the source that `fuse` would follow, on the scale's cut-offs for solid coverage.
    """
    tops = np.union1d(*(features[source]["top_m"].to_numpy() for source in MEASURED_BY))
    tables = {source: on_segments(features[source], tops) for source in MEASURED_BY}
    bond, cover = (table["context"].to_numpy() for table in tables.values())
    bond = np.interp(bond, (0, *scale.bond_cutoffs, 1), (0, *scale.coverage_cutoffs, 1))
    better = {"the map": cover > bond, "the sonic log": bond > cover}
    explained = np.any(
        [applies & better[decider] for applies, _, decider in _explanations(features, tops, scale)], axis=0
    )
    context = pl.Series("context", np.where(explained, np.fmax(bond, cover), np.fmin(bond, cover)), pl.Float32)
    columns = [
        column.alias(f"{source}.{column.name}")
        for source, table in tables.items()
        for column in table.drop("top_m", "reason")
    ]
    return tables["sonic"].select("top_m").with_columns(context.fill_nan(None), *columns)


def _explanations(features: Features, tops_m: Ints, scale: Scale) -> list[tuple[Mask, str, str]]:
    """Say where one source is known to read too low, why, and which source decides there."""
    sonic, ultrasonic = (on_segments(features[source], tops_m) for source in MEASURED_BY)
    wet, dry = microannulus(tops_m.astype(float), sonic, ultrasonic)
    bond, fast = sonic["context"].to_numpy(), sonic["fast_formation"].to_numpy()
    cover, impedance, galaxy = (ultrasonic[name].to_numpy() for name in ("context", "impedance", "galaxy"))
    solid = cover >= scale.coverage_cutoffs[-1]
    expected = expected_bond(impedance)
    light = solid & (expected < _LIGHT_BOND) & (bond >= cover * expected - _LIGHT_SHORTFALL)
    return [
        (_with_edges(fast > AFFECTED_SHARE), "fast formation misleads the sonic log", "the map"),
        (_with_edges(wet), "this fits a liquid micro-annulus", "the map"),
        (light, "light cement damps the casing less", "the map"),
        (_with_edges(dry), "this fits a dry micro-annulus", "the sonic log"),
        (solid & (galaxy > AFFECTED_SHARE), "galaxy troughs are not fluid", "the sonic log"),
    ]


def _with_edges(metres: Mask) -> Mask:
    """Widen a scenario by a metre. It seldom ends on a whole metre, so the next one is misread in part."""
    padded = np.pad(metres, 1)
    return padded[:-2] | metres | padded[2:]


def _headed(head: str, *columns: str) -> pl.Expr:
    return pl.concat_str(pl.lit(head), *columns, separator=". ", ignore_nulls=True)
