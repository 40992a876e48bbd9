"""What a learner sees of each metre: every feature, and the main ones again over longer stretches. Never the depth."""

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import MEASURED_BY
from cemcore.learning.methods.amplitude_scale import QUIETEST

CONTEXT_M = (5, 15)  # interpreters grade stretches of about these lengths, and seldom single metres
_WITH_CONTEXT = (
    *("corrected", "amplitude", "free_pipe_share", "formation"),
    *("median_mrayl", "weakest_arc_mrayl", "over_2_6", "over_3_5"),
)
_RISES_WITH_CEMENT = (
    *("index", "index_low", "index_high", "corrected", "context", "bond_index", "formation", "solid"),
    *("impedance", "median_mrayl", "weakest_arc_mrayl", "over_2_6", "over_3_5"),
    *("floor_index", "likely_cover", "own_cover"),
)
_FALLS_WITH_CEMENT = (
    *("amplitude", "free_pipe_share", "ringing", "sector_spread"),
    *("channel", "liquid", "gas", "widest_gap"),
)
_FOR_VERDICTS = ("scale_check", "in_fluid", "unaided")  # they say what a reading is worth, and no more of the cement
_LOGARITHMIC = ("amplitude", "free_pipe_share")  # cement damps the casing by a factor, not by an amount


def with_context(features: pl.DataFrame) -> pl.DataFrame:
    """Add the running medians of the main features, named like `amplitude@5m`."""
    return features.with_columns(
        pl.col(name).rolling_median(length_m, center=True, min_samples=1).alias(f"{name}@{length_m}m")
        for name in _WITH_CONTEXT
        if name in features
        for length_m in CONTEXT_M
    )


def input_names(features: pl.DataFrame) -> list[str]:
    """List the columns that a learner may use."""
    return [name for name in features.columns if measure_of(name) not in ("top_m", "reason", *_FOR_VERDICTS)]


def measure_of(name: str) -> str:
    """Strip an input's source and length: `sonic.amplitude@5m` is a measure of `amplitude`."""
    for source in MEASURED_BY:
        name = name.removeprefix(f"{source}.")
    return name.partition("@")[0]


def directions(names: list[str]) -> Ints:
    """Give 1 where more of an input never means worse cement, -1 where it never means better, and otherwise 0."""
    return np.array([(each in _RISES_WITH_CEMENT) - (each in _FALLS_WITH_CEMENT) for each in map(measure_of, names)])


def input_matrix(features: pl.DataFrame) -> Floats:
    """Return metres by inputs, with amplitudes as their logarithms, and NaN where an input is missing."""
    names = input_names(features)
    matrix = np.stack([features[name].to_numpy() for name in names], axis=1, dtype=np.float32)
    logarithmic = [measure_of(name) in _LOGARITHMIC for name in names]
    matrix[:, logarithmic] = np.log(matrix[:, logarithmic].clip(QUIETEST))
    matrix[np.isinf(matrix)] = np.nan
    return matrix
