"""The inputs of the learners as a table, with the labels."""

from collections.abc import Sequence

import polars as pl

from cemcore.domain.cases import MEASURED_BY
from cemcore.domain.labels import UNLABELLED
from cemcore.learning.method import Dataset
from cemcore.learning.methods.inputs import input_names


def feature_table(datasets: Sequence[Dataset]) -> pl.DataFrame:
    """Return a row for each metre of one case: first the labels of every source, and then their inputs."""
    table = pl.concat(each.features.select("top_m") for each in datasets).unique().sort("top_m")
    table = table.with_columns(bottom_m=pl.col("top_m") + 1)
    for part in (*map(_labels, datasets), *map(_inputs, datasets)):
        table = table.join(part, on="top_m", how="left", maintain_order="left")
    return table


def _labels(dataset: Dataset) -> pl.DataFrame:
    return dataset.features.select(
        "top_m",
        pl.Series(f"{dataset.source}_label", dataset.labels, pl.Int8).replace(UNLABELLED, None),
        pl.Series(f"{dataset.source}_trains", dataset.targets != UNLABELLED),
        pl.col("reason").alias(f"{dataset.source}_reason"),
    )


def _inputs(dataset: Dataset) -> pl.DataFrame:
    """The combined grade is learned from the inputs of both sources, which are not repeated, and from its own."""
    own = [name for name in input_names(dataset.features) if name.partition(".")[0] not in MEASURED_BY]
    return dataset.features.select("top_m", *(pl.col(name).alias(f"{dataset.source}.{name}") for name in own))
