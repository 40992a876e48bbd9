"""What a team's labels have taught the default model, and what standard they follow."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from cemcore.domain.cases import Source
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset
from cemcore.learning.review.errors import STEPS
from cemcore.learning.review.learned.effects import Effect, effects
from cemcore.learning.review.learned.learning_curve import learning_curve
from cemcore.learning.review.learned.standard import Standard, describe_standard

__all__ = ["Learned", "learned", "regraded"]


@dataclass(frozen=True, eq=False)
class Learned:
    """What a run has learned about one source. With no model of its labels, only `regraded` is filled in."""

    source: Source
    regraded: pl.DataFrame
    """By case: the metres `graded` and `labelled`, and those `raised`, `lowered`, `fixed` or `broken` by training."""
    wells: int = 0
    """How many wells the rest comes from."""
    curve: pl.DataFrame | None = None
    """`err_normalized` by `labelled_m`: on unseen wells or, if there is one well, on its other depths."""
    effects: Sequence[Effect] = ()
    standard: Standard | None = None


def learned(source: Source, changes: pl.DataFrame, datasets: Sequence[Dataset], scale: Scale, seed: int) -> Learned:
    """Gather what the labels in these datasets teach. `changes` is what `regraded` returns."""
    if not (labelled := [each for each in datasets if each.targets.any()]):
        return Learned(source, changes)
    return Learned(
        source,
        changes,
        len({each.well for each in labelled}),
        learning_curve(labelled, scale, seed),
        effects(labelled, scale, seed),
        describe_standard(labelled, scale),
    )


def regraded(predictions: pl.DataFrame) -> pl.DataFrame:
    """Set a run's answers against those of the untrained model, by case. It takes the PREDICTIONS of one source."""
    untrained = predictions.filter(kind="untrained").select("case", "top_m", before="predicted")
    both = predictions.filter("main").join(untrained, on=["case", "top_m"]).drop_nulls(["predicted", "before"])
    was_right = pl.col("before") == pl.col("label")
    return (
        both.group_by("case")
        .agg(
            graded=pl.len(),
            labelled=pl.col("label").count(),
            raised=(pl.col("predicted") > pl.col("before")).sum(),
            lowered=(pl.col("predicted") < pl.col("before")).sum(),
            fixed=(~was_right & (STEPS == 0)).sum(),
            broken=(was_right & (STEPS != 0)).sum(),
        )
        .sort("case")
    )
