"""From metres to intervals."""

import polars as pl


def stretches(table: pl.DataFrame, *columns: str, **aggregates: pl.Expr) -> pl.DataFrame:
    """Merge rows of one metre into intervals over which the columns stay the same."""
    stretch = pl.struct(*columns, pl.col("top_m") - pl.int_range(pl.len())).rle_id().alias("stretch")
    return (
        table.group_by(stretch, *columns, maintain_order=True)
        .agg(top_m=pl.col("top_m").min(), bottom_m=pl.col("top_m").max() + 1, **aggregates)
        .drop("stretch")
    )
