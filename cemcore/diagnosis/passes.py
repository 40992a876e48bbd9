"""Two passes of one well, metre by metre."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from cemcore.domain.cases import MEASURED_BY, Source

MEASURES: dict[Source, str] = {"sonic": "bond index", "ultrasonic": "solid coverage"}
REPEATS_WITHIN = 0.1  # a smaller difference is taken for the scatter between passes


@dataclass(frozen=True, eq=False)
class PassDifference:
    """For each source that both have: `top_m`, the `first` and `second` readings, and their `difference`.

    The difference is the second less the first, and null where either is invalid. `warnings` say what else than the
    cement may have made it.
    """

    metres: Mapping[Source, pl.DataFrame]
    warnings: tuple[str, ...]

    def lengths_m(self, source: Source) -> dict[str, int]:
        """How much reads better in the second pass, the same, and worse."""
        change = self.metres[source]["difference"].drop_nulls()
        better, worse = int((change > REPEATS_WITHIN).sum()), int((change < -REPEATS_WITHIN).sum())
        return {"better": better, "the same": len(change) - better - worse, "worse": worse}


def differences(
    first: Mapping[Source, pl.DataFrame], second: Mapping[Source, pl.DataFrame]
) -> dict[Source, pl.DataFrame]:
    """From the features of the two passes."""
    return {
        source: first[source]
        .select("top_m", first="index")
        .join(second[source].select("top_m", second="index"), on="top_m", how="full", coalesce=True)
        .with_columns(difference=pl.col("second") - pl.col("first"))
        .sort("top_m")
        for source in MEASURED_BY
        if source in first and source in second
    }
