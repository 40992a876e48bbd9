"""The scores of one source as a matrix, and the filters and orders that make a large one readable."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import scipy

from cemcore.domain.arrays import Floats
from cemcore.learning.method import MODEL_NAME

ORDERS = {"name": "By name", "error": "Hardest first", "likeness": "Alike together"}
FILTERS = {
    "all": ("All cases", pl.lit(True)),
    "labelled": ("With labels", pl.col("unseen").is_not_null()),
    "false_good": ("Bad called good", pl.col("false_good") > 0),
    "worse": ("Worse than the rules", pl.col("unseen") > pl.col("rules")),
}


def error_matrix(scores: pl.DataFrame, metric: str, rows: Sequence[str], tests: Sequence[str]) -> Floats:
    """Return a matrix with a row for each model and a column for each tested case, NaN where there is no score."""
    places = scores.select(
        MODEL_NAME.cast(pl.Enum(rows), strict=False).to_physical(),
        pl.col("test").cast(pl.Enum(tests), strict=False).to_physical(),
        metric,
    ).drop_nulls()
    matrix = np.full((len(rows), len(tests)), np.nan)
    matrix[places["model"].to_numpy(), places["test"].to_numpy()] = places[metric].to_numpy()
    return matrix


def arrange(scores: pl.DataFrame, cases: Sequence[str], order: str, only: str, names: str) -> list[str]:
    """List the cases that pass one of FILTERS and match any of the comma-separated `names`, in one of ORDERS."""
    words = [word for part in names.casefold().split(",") if (word := part.strip())] or [""]
    named = [case for case in cases if any(word in case.casefold() for word in words)]
    table = pl.DataFrame({"test": named}, {"test": pl.String}).join(_by_case(scores), on="test", maintain_order="left")
    table = table.filter(FILTERS[only][1])
    if order == "error":
        table = table.sort("unseen", descending=True, nulls_last=True, maintain_order=True)
    chosen = table["test"].to_list()
    return _clustered_order(scores, chosen) if order == "likeness" and len(chosen) > 2 else chosen


def _by_case(scores: pl.DataFrame) -> pl.DataFrame:
    """Score each case as an unseen well: under the model of all other wells if there is one, else on average."""
    kind = "held_out" if "held_out" in scores.filter(pl.col("n") > 0, pl.col("kind") != "cross")["kind"] else "cross"
    return scores.group_by("test").agg(
        unseen=pl.col("err_normalized").filter(kind=kind).mean(),
        false_good=pl.col("false_good").filter(kind=kind).max(),
        rules=pl.col("err_normalized").filter(kind="rules").mean(),
    )


def _clustered_order(scores: pl.DataFrame, cases: Sequence[str]) -> list[str]:
    """Order cases by Ward's clustering of the errors that each gets from every model and that its own makes."""
    matrix = error_matrix(scores, "err_normalized", [f"on {case}" for case in cases], cases)
    profiles = np.nan_to_num(np.hstack([matrix, matrix.T]), nan=-1)  # cases with no labels gather on their own
    return [
        cases[leaf] for leaf in scipy.cluster.hierarchy.leaves_list(scipy.cluster.hierarchy.linkage(profiles, "ward"))
    ]
