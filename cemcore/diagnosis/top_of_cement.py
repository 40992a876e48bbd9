"""The top of cement: the first sustained departure from free pipe. It does not mean good cement."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.domain.intervals import runs
from cemcore.domain.scales import Scale
from cemcore.domain.units import METRES_PER, DepthUnit

_FREE_PIPE = 0.1  # of bond index or solid coverage
_SHORTEST_FREE_M = 3.0
_SUSTAINED_M, _SUSTAINED_SHARE = 12.0, 0.8


@dataclass(frozen=True)
class TopOfCement:
    """`note` says what lies above it or, with no depth, why there is none."""

    depth_m: float | None
    note: str

    def title(self, unit: DepthUnit) -> str:
        """To the whole metre or foot, since it is found by the metre."""
        return "not on the log" if self.depth_m is None else f"{self.depth_m / METRES_PER[unit]:,.0f} {unit}"


def top_of_cement(ledger: pl.DataFrame, scale: Scale) -> TopOfCement:
    """Invalid depth is skipped, and collars are bridged already. An expert's label counts on a scale with free pipe."""
    labelled = (pl.col("basis") == "label") & (scale.bond_cutoffs[0] <= _FREE_PIPE)
    valid = ledger.filter(pl.col("index").is_not_nan()).select(
        "top_m",
        length_m=pl.col("bottom_m") - pl.col("top_m"),
        free=pl.when(labelled).then(pl.col("grade") == 1).otherwise(pl.col("index") < _FREE_PIPE),
    )
    if valid.is_empty():
        return TopOfCement(None, "No depth has valid data.")
    tops_m, lengths_m, free = (column.to_numpy() for column in valid)
    seen_m, cement_m = (np.r_[0, each.cumsum()] for each in (lengths_m, lengths_m * ~free))

    # A void that is shorter than the cement above it is no top of cement.
    starts, stops = runs(free)
    long = seen_m[stops] - seen_m[starts] >= np.maximum(_SHORTEST_FREE_M, cement_m[starts])
    if not long.any():
        return TopOfCement(None, "There is no free pipe above the cement.")
    for stop in stops[(stops >= stops[long][0]) & (stops < len(free))]:
        reach_m = min(_SUSTAINED_M, max(seen_m[-1] - seen_m[stop], _SHORTEST_FREE_M))
        if np.interp(seen_m[stop] + reach_m, seen_m, cement_m) - cement_m[stop] >= _SUSTAINED_SHARE * reach_m:
            return TopOfCement(float(tops_m[stop]), "Free pipe ends here. It does not mean good cement.")
    return TopOfCement(None, "The pipe is free to the bottom of the valid log.")
