"""The table of features that both sources fill in."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.signals.depth import Metres, quantile
from cemcore.signals.faults import NO_DATA

# Set on our simulator.
_CONTEXT_M = 6
_NOISE_STEPS, _USUAL_STEP, _LEAST_ALIKE = 4, 0.6, 0.01  # alike is within so many of this quantile of the steps
_ALIKE = 0.1  # neighbours further off than this belong to another bed, however noisy the log is

AFFECTED_SHARE = 0.25  # a metre counts as affected by a scenario, such as fast formation, that covers more of it


def feature_table(
    tops_m: Ints, metres: Metres, valid: Mask, faults: Mapping[str, Mask], columns: Mapping[str, Floats]
) -> pl.DataFrame:
    """Tabulate the features by the metre. One that is less than half valid has null features, and a reason."""
    graded = metres.share(valid) >= 0.5
    shares = np.array([metres.share(rows) for rows in faults.values()])
    reasons = pl.Series([*faults, NO_DATA, None])
    which = np.where(graded, len(faults) + 1, np.where(shares.max(axis=0) > 0, shares.argmax(axis=0), len(faults)))
    values = {name: np.where(graded, column, np.nan) for name, column in columns.items()}
    values["context"] = among_alike(values["corrected"])
    return pl.DataFrame(
        [
            pl.Series("top_m", tops_m, pl.Int32),
            reasons.gather(which).alias("reason"),
            *(pl.Series(name, column.astype(np.float32), nan_to_null=True) for name, column in values.items()),
        ]
    )


def on_segments(table: pl.DataFrame, tops_m: Ints) -> pl.DataFrame:
    """Return the table with exactly these segments. Those that it lacks have no data."""
    if np.array_equal(table["top_m"].to_numpy(), tops_m):
        return table
    frame = pl.DataFrame({"top_m": tops_m}, {"top_m": pl.Int32})
    joined = frame.join(table.with_columns(logged=True), on="top_m", how="left", maintain_order="left")
    return joined.with_columns(reason=pl.when("logged").then("reason").otherwise(pl.lit(NO_DATA))).drop("logged")


def among_alike(values: Floats) -> Floats:
    """Average each metre with the neighbours that read alike, which removes noise but not boundaries or thin beds."""
    lags = np.arange(-_CONTEXT_M, _CONTEXT_M + 1)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(values, _CONTEXT_M, constant_values=np.nan), len(lags))
    steps = np.abs(np.diff(values))
    alike = np.clip(np.nan_to_num(_NOISE_STEPS * quantile(steps[steps > 0], _USUAL_STEP)), _LEAST_ALIKE, _ALIKE)
    centre = values
    for _ in range(2):
        weights = np.nan_to_num(np.exp(-0.5 * ((around - centre[:, None]) / alike) ** 2 - 2 * (lags / _CONTEXT_M) ** 2))
        centre = np.nansum(weights * around, axis=1) / np.where(np.isnan(values), np.nan, weights.sum(axis=1))
    return np.minimum(centre, values + _ALIKE)
