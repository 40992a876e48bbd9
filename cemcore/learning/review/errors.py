"""Where a run was wrong: errors merged into ranked intervals, and how much of them the tags explain."""

from collections.abc import Sequence

import polars as pl

from cemcore.domain.causes import Detection, Tag
from cemcore.domain.intervals import Interval, covered_share, paint
from cemcore.domain.scales import Scale
from cemcore.learning.review.stretches import stretches
from cemcore.learning.study.metrics import BLOCK_M

UNEXPLAINED = "unexplained"
HAS_CAUSE = ~pl.col("cause").is_in([UNEXPLAINED, "unknown"])
"""Of the rows of `explained`. An error that was looked at, and of which no cause was found, is not explained."""
STEPS = (pl.col("predicted") - pl.col("label")).cast(pl.Int32)
INVISIBLE_TO = {"galaxy": "sonic", "fast_formation": "ultrasonic"}
_BEYOND_CHANCE = 1.96  # standard errors, for a two-sided test at 5%
_LEAST_COVER = 1 / 3  # of an interval, for a detection to count as being of it


def with_causes(predictions: pl.DataFrame, tags: Sequence[Tag]) -> pl.DataFrame:
    """Add `cause`: that of the tag which covers most of the metre, the latest where tags overlap, else null."""
    tagged = []
    for (case,), rows in predictions.select("case", "top_m").unique().partition_by("case", as_dict=True).items():
        visible = paint(tag for tag in tags if tag.case == case)
        for cause in sorted({tag.cause for tag in visible}):
            share = covered_share((tag for tag in visible if tag.cause == cause), rows["top_m"].to_numpy())
            tagged.append(rows.with_columns(cause=pl.lit(cause), share=share.round(6)).filter(pl.col("share") >= 0.5))
    if not tagged:
        return predictions.with_columns(cause=pl.lit(None, pl.String))
    causes = pl.concat(tagged).unique(["case", "top_m"], keep="first").drop("share")
    return predictions.join(causes, on=["case", "top_m"], how="left", maintain_order="left")


def error_intervals(predictions: pl.DataFrame, scale: Scale, tags: Sequence[Tag]) -> pl.DataFrame:
    """Merge metres that are wrong in one direction, gravest first. It takes one series per case and source.

    Bad cement called good is kept apart from the other errors, and comes first. After that the order is by `weight`:
    thickness times mean `severity`, the number of classes between label and prediction. `cause` is set once tags cover
    half of the interval.
    """
    wrong = with_causes(predictions.filter(STEPS != 0), tags).sort("case", "source", "top_m")
    false_good = scale.false_good[wrong["label"].to_numpy() - 1, wrong["predicted"].to_numpy() - 1]
    return (
        stretches(
            wrong.with_columns(direction=STEPS.sign(), false_good=false_good),
            "case",
            "source",
            "direction",
            "false_good",
            label=pl.col("label").sort_by(STEPS.abs(), maintain_order=True).last(),
            predicted=pl.col("predicted").sort_by(STEPS.abs(), maintain_order=True).last(),
            severity=STEPS.abs().mean(),
            weight=STEPS.abs().sum(),
            confidence=pl.col("confidence").mean(),
            cause=pl.when(pl.col("cause").is_not_null().mean() >= 0.5).then(pl.col("cause").drop_nulls().mode().min()),
        )
        .drop("direction")
        .sort("false_good", "weight", "case", "source", "top_m", descending=[True, True, False, False, False])
        .with_row_index("rank", offset=1)
    )


def explained(predictions: pl.DataFrame, tags: Sequence[Tag]) -> pl.DataFrame:
    """Count, by case, source and cause, the wrong `metres`, their class `steps`, and their `share` of the error."""
    return (
        with_causes(predictions.filter(STEPS != 0), tags)
        .group_by("case", "source", pl.col("cause").fill_null(UNEXPLAINED))
        .agg(metres=pl.len(), steps=STEPS.abs().sum())
        .with_columns(share=pl.col("steps") / pl.col("steps").sum().over("case", "source"))
        .sort("case", "source", "cause")
    )


def likely_cause(interval: Interval, source: str, detections: Sequence[Detection]) -> Detection | None:
    """Return the detection that best explains an interval. It must cover a third, and be visible to the source."""
    candidates = [
        each
        for each in detections
        if each.overlap_m(interval) >= _LEAST_COVER * interval.length_m and INVISIBLE_TO.get(each.cause) != source
    ]
    return max(candidates, key=lambda each: each.overlap_m(interval) * each.confidence, default=None)


def detector_agreement(tags: Sequence[Tag], detections: dict[str, Sequence[Detection]]) -> pl.DataFrame:
    """Count, by cause, the experts' `tags`, those where detectors `agreed`, and those that `overruled` them.

    Only tagged intervals count, since nobody has looked at the rest.
    """
    rows = []
    for tag in tags:
        found = {each.cause for each in detections[tag.case] if each.overlap_m(tag) >= _LEAST_COVER * tag.length_m}
        rows += [(tag.cause, 1, int(tag.cause in found), 0)]
        rows += [(cause, 0, 0, 1) for cause in found if tag.cause not in found]
    schema = pl.Schema({"cause": pl.String, "tags": pl.Int32, "agreed": pl.Int32, "overruled": pl.Int32})
    return pl.DataFrame(rows, schema, orient="row").group_by("cause").sum().sort("cause")


def changes(before: pl.DataFrame, after: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """Return what differs between two runs' main predictions, by case and source. Counts are in metres.

    `beyond_chance` says whether the error moved further than it would if each block of depth were as likely to get
    better as worse. Only the metres that both runs scored count for that.
    """
    keys = ["case", "source", "top_m"]
    old, new = (table.select(*keys, "label", "predicted", steps=STEPS.abs()) for table in (before, after))
    moved = pl.col("steps") - pl.col("steps_before")
    by_block = moved.sum().over("case", "source", pl.col("top_m") // BLOCK_M)
    return (
        new.join(old, on=keys, how="left", suffix="_before")
        .with_columns(square=moved * by_block)  # a block's rows add up to the square of its sum
        .group_by("case", "source")
        .agg(
            before=pl.col("steps_before").mean() / (scale.size - 1),
            after=pl.col("steps").mean() / (scale.size - 1),
            regraded=pl.col("predicted").ne_missing(pl.col("predicted_before")).sum(),
            relabelled=pl.col("label").ne_missing(pl.col("label_before")).sum(),
            fixed=((pl.col("steps_before") > 0) & (pl.col("steps") == 0)).sum(),
            broken=((pl.col("steps_before") == 0) & (pl.col("steps") > 0)).sum(),
            beyond_chance=moved.sum().abs() > _BEYOND_CHANCE * pl.col("square").sum().sqrt(),
        )
        .sort("case", "source")
    )
