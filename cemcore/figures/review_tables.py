"""The tables of a review, worded for people. The Causes page and the minutes show the same ones."""

from collections.abc import Mapping, Sequence

import polars as pl

from cemcore import detectors
from cemcore.domain.cases import CaseSummary
from cemcore.domain.causes import Cause, Tag, with_earlier
from cemcore.domain.scales import Scale
from cemcore.domain.units import format_range
from cemcore.figures.band_tracks import error_kind
from cemcore.learning.review.errors import UNEXPLAINED
from cemcore.learning.study.metrics import overall
from cemcore.readers.names import unique

METRIC_TITLES = {
    "err": "err",
    "err_normalized": "err_normalized",
    "exact": "Exact",
    "within_one": "Within one class",
    "balanced": "Balanced accuracy",
    "false_good": "Bad called good",
}
TRAINED_ON = {
    "held_out": "All other wells",
    "cross": "One other case",
    "within": "The case itself",
    "untrained": "Nothing (untrained model)",
    "rules": "Nothing (rules)",
    "constant": "Nothing (constant answer)",
}
SOURCE = pl.col("source").str.to_titlecase().alias("Source")


def cause_titles(causes: Mapping[str, Cause]) -> dict[str, str]:
    return {name: cause.title for name, cause in causes.items()} | {UNEXPLAINED: "Not tagged"}


def pooled_scores(scores: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    order = pl.col("kind").replace_strict(list(TRAINED_ON), range(len(TRAINED_ON)))
    return (
        overall(scores, scale)
        .filter(pl.col("n") > 0)
        .sort("source", order)
        .select(
            SOURCE,
            pl.col("kind").replace(TRAINED_ON).alias("Trained on"),
            pl.col("n").alias("Metres"),
            *(pl.col(metric).round(3).alias(title) for metric, title in METRIC_TITLES.items()),
        )
    )


def explained_table(explained: pl.DataFrame, causes: Mapping[str, Cause]) -> pl.DataFrame:
    """Return a row for each case and source, with each cause's share of the error in a column."""
    titles: dict[str, str] = {}
    for name, title in cause_titles(causes).items():
        if name in explained["cause"]:
            titles[name] = unique(title, ("Case", "Source", "Wrong metres", *titles.values()))
    shares = (
        pl.format("{}%", (100 * pl.col("share").filter(cause=name).sum()).round().cast(int)).alias(title)
        for name, title in titles.items()
    )
    grouped = explained.group_by(pl.col("case").alias("Case"), SOURCE, maintain_order=True)
    return grouped.agg(pl.col("metres").sum().alias("Wrong metres"), *shares)


def error_table(errors: pl.DataFrame, scale: Scale, cases: Sequence[CaseSummary]) -> pl.DataFrame:
    units = {case.name: case.depth_unit for case in cases}
    return pl.DataFrame(
        {
            "Case": error["case"],
            "Source": error["source"].title(),
            "Depths": format_range(error["top_m"], error["bottom_m"], units.get(error["case"], "m")),
            "Error": error_kind(error).title,
            "Label": scale.title(error["label"]),
            "Predicted": scale.title(error["predicted"]),
        }
        for error in errors.iter_rows(named=True)
    )


def tag_table(tags: Sequence[Tag], causes: Mapping[str, Cause], cases: Sequence[CaseSummary]) -> pl.DataFrame:
    units = {case.name: case.depth_unit for case in cases}
    return pl.DataFrame(
        {
            "Cause": causes[tag.cause].title,
            "Case": tag.case,
            "Depths": format_range(tag.top_m, tag.bottom_m, units[tag.case]),
            "Note": tag.note,
            "By": tag.author,
            "On": f"{tag.time.astimezone():%d %b %Y}",
        }
        for tag in sorted(with_earlier(tags), key=lambda tag: (tag.cause, tag.case, tag.top_m))
    )


def agreement_table(agreement: pl.DataFrame, causes: Mapping[str, Cause]) -> pl.DataFrame:
    return agreement.filter(pl.col("cause").is_in([each.cause for each in detectors.DETECTORS])).select(
        pl.col("cause").replace(cause_titles(causes)).alias("Cause"),
        pl.col("tags").alias("Tags"),
        pl.col("agreed").alias("Detected too"),
        (pl.col("tags") - pl.col("agreed")).alias("Missed"),
        pl.col("overruled").alias("Detected, but tagged otherwise"),
    )


def changes_table(changes: pl.DataFrame) -> pl.DataFrame:
    """Return the table of changes, leaving out the rows in which nothing changed."""
    return changes.filter(pl.col("regraded") + pl.col("relabelled") > 0).select(
        pl.col("case").alias("Case"),
        SOURCE,
        pl.col("before").round(3).alias("err_normalized before"),
        pl.col("after").round(3).alias("err_normalized after"),
        pl.when("beyond_chance").then(pl.lit("Beyond chance")).otherwise(pl.lit("Within chance")).alias("Change"),
        *(pl.col(name).alias(f"{name.title()} (m)") for name in ("relabelled", "regraded", "fixed", "broken")),
    )
