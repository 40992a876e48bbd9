"""Which single case makes the best base classifier for new wells."""

import polars as pl

from cemcore.domain.scales import Scale


def rank_bases(scores: pl.DataFrame, source: str, scale: Scale) -> pl.DataFrame:
    """Rank the cases trained on: the most classes seen first, then the lowest worst error on another case.

    The columns are `case`, `classes_seen`, `worst_err_normalized`, `worst_case`, `rank` and `why`. The worst are null
    where no other case has labels.
    """
    bases = scores.filter(source=source, kind="within")
    if "classes_seen" not in bases:  # the published scores have it, for want of confusions
        labelled = bases["confusion"].list.to_array(scale.size**2).to_numpy().reshape(-1, scale.size, scale.size)
        bases = bases.with_columns(classes_seen=labelled.any(axis=2).sum(axis=1))
    bases = bases.select(case="train", classes_seen="classes_seen")
    worst = (
        scores.lazy()
        .filter(source=source, kind="cross")
        .filter(pl.col("err_normalized") == pl.col("err_normalized").max().over("train"))
        .group_by(case="train")
        .agg(worst_err_normalized=pl.col("err_normalized").first(), worst_case=pl.col("test").min())
        .collect()
    )
    ranked = bases.join(worst, on="case", how="left").sort(
        "classes_seen", "worst_err_normalized", "case", descending=[True, False, False], nulls_last=True
    )
    return ranked.with_columns(
        rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int32),
        why=pl.Series([_why(scale, *row) for row in ranked.rows()], dtype=pl.String),
    )


def _why(scale: Scale, case: str, classes: int | None, worst: float | None, worst_case: str | None) -> str:
    seen = f"all {scale.size}" if classes == scale.size else f"{classes or 'an unknown number'} of the {scale.size}"
    if worst is None:
        return f"{case} has seen {seen} classes; no other case has labels to test it on."
    return f"{case} has seen {seen} classes; its worst err_normalized on another case is {worst:.2f}, on {worst_case}."
