"""The features of a metre, in an interpreter's words."""

import polars as pl

from cemcore.domain.cases import Source
from cemcore.learning.physics.feature_table import AFFECTED_SHARE

# These decide only what is worth a mention, and never a grade.
_LEAST_CORRECTION, _LEAST_SMOOTHING = 0.03, 0.04  # of the index: by the physics, and by the metres around
_LEAST_CHANNEL, _LEAST_MATERIAL = 0.01, 0.05  # shares of the ring
_LEAST_LIGHT_CEMENT, _LEAST_PATCHY_GAS = 0.1, 0.5


def describe(source: Source) -> pl.Expr:
    """Put into words what was measured, and what disturbs it."""
    return joined(_sonic() if source == "sonic" else _ultrasonic())


def corrections(source: Source) -> list[pl.Expr]:
    """Put into words how the default model departs from the measured index. They are null where it does not."""
    moved = (pl.col("corrected") - pl.col("index")).abs() > _LEAST_CORRECTION
    beside = (pl.col("context") - pl.col("corrected")).abs() > _LEAST_SMOOTHING
    if source == "sonic":
        return [
            pl.when(moved & (pl.col("fast_formation") > 0))
            .then(pl.format("the cement above and below suggests {}", _decimal("corrected")))
            .when(moved)
            .then(pl.format("{} if centred", _decimal("corrected"))),
            pl.when(beside).then(pl.format("{} with the metres around", _decimal("context"))),
        ]
    return [
        pl.when(pl.col("patchy_gas") > _LEAST_PATCHY_GAS)
        .then(pl.lit("the gas is patchy, and may be only a dry micro-annulus"))
        .when(moved)
        .then(pl.format("{}% without its fringes", _whole("corrected", 100))),
        pl.when(beside).then(pl.format("{}% with the metres around", _whole("context", 100))),
    ]


def _sonic() -> list[pl.Expr]:
    return [
        pl.format("Bond index {}", _decimal("index")),
        _if(pl.col("fast_formation") > AFFECTED_SHARE, "fast formation raises the amplitude"),
        _if(pl.col("eccentering") > AFFECTED_SHARE, "the tool is off centre, which lowers the amplitude"),
        _if(pl.col("channel") > _LEAST_CHANNEL, "some sectors ring, as at a channel"),
        _if(pl.col("collar") > AFFECTED_SHARE, "collar bridged"),
    ]


def _ultrasonic() -> list[pl.Expr]:
    return [
        pl.format("{}% solid", _whole("solid", 100)),
        pl.when(pl.col("solid") - pl.col("index") >= _LEAST_MATERIAL).then(
            pl.format("weak in part, so it counts as {}%", _whole("index", 100))
        ),
        pl.when(pl.col("gas") >= _LEAST_MATERIAL).then(pl.format("{}% gas", _whole("gas", 100))),
        pl.when(pl.col("channel") > _LEAST_CHANNEL).then(pl.format("channel {}° wide", _whole("channel", 360))),
        _if(pl.col("light_cement") > _LEAST_LIGHT_CEMENT, "light cement"),
        _if(pl.col("galaxy") > AFFECTED_SHARE, "galaxy pattern"),
        _if(pl.col("collar") > AFFECTED_SHARE, "collar bridged"),
    ]


def joined(phrases: list[pl.Expr]) -> pl.Expr:
    """Join the phrases that are not null into one text."""
    return pl.concat_str(phrases, separator="; ", ignore_nulls=True)


def _if(condition: pl.Expr, phrase: str) -> pl.Expr:
    return pl.when(condition).then(pl.lit(phrase))


def _decimal(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Decimal(4, 2))


def _whole(column: str, factor: int) -> pl.Expr:
    return (pl.col(column) * factor).round().cast(pl.Int16)
