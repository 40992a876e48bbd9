"""Features beyond the physical ones: imported curves, the user's functions of a case, and learned detectors.

A run stores their values, so that it can be inspected without the functions, and after the tags have changed.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Case, CaseSummary, Channel
from cemcore.domain.errors import InputError
from cemcore.domain.roles import measurement
from cemcore.learning.method import Features
from cemcore.learning.patterns.tables import column_quantiles
from cemcore.signals.depth import Metres

CURVE, FUNCTION, TAGGED = "curve.", "own.", "tagged."
"""The prefix of a feature's name says where it comes from, and keeps it apart from the physical features."""

_RING_QUANTILES = {"low": 0.1, "median": 0.5, "high": 0.9}  # a channel a tenth of the ring wide shows at either end

FeatureFunction = Callable[[Case], tuple[Floats, Floats] | Channel | None]
"""A function that returns depths in metres and a value at each, or a curve, or None if the case has no such feature."""

Extras = pl.DataFrame
"""`top_m`, with a row for every metre of a case, and a Float32 column for each extra feature."""


def of_origin(features: Iterable[str], prefix: str) -> list[str]:
    """Return the names of the features that have one prefix, without it."""
    return [name.removeprefix(prefix) for name in features if name.startswith(prefix)]


def map_features(case: Case | CaseSummary) -> dict[str, tuple[str, float]]:
    """Name the features that a case's maps offer, each with its channel and its quantile around the pipe.

    They are named by role, so that they are the same whatever a vendor calls the map.
    """
    return {
        f"{each.role}_{part}": (each.name, share)
        for each in case.channels
        if each.width > 1 and measurement(each.role).offered
        for part, share in _RING_QUANTILES.items()
    }


def curve_feature(case: Case, name: str, tops_m: Ints) -> Floats:
    """Return the mean of a curve in each metre. Letter case is ignored, and a case without the curve has NaN."""
    if mapped := map_features(case).get(name):
        image = next(each for each in case.channels if each.name == mapped[0])
        return Metres(image.depth_m, tops_m).mean(column_quantiles(image.values.T, mapped[1])[0].astype(float))
    curves = [each for each in case.channels if each.width == 1 and each.name.casefold() == name.casefold()]
    if not curves:
        return np.full(len(tops_m), np.nan)
    curve = next((each for each in curves if each.name == name), curves[0])
    return Metres(curve.depth_m, tops_m).mean(curve.values.ravel().astype(float))


def check_functions(functions: Mapping[str, FeatureFunction]) -> None:
    """Refuse anything but functions by plain names."""
    if not isinstance(functions, Mapping) or not all(map(callable, functions.values())):
        raise InputError('Give the features as functions by name, such as {"spread": spread}.')
    for name in functions:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w -]*", name):
            raise InputError(f"A feature's name is made of letters, digits, spaces, - and _, and {name!r} is not.")


def function_feature(case: Case, name: str, function: FeatureFunction, tops_m: Ints) -> Floats:
    """Return the mean in each metre of what a user's function gives."""
    try:
        answer: Any = function(case)
    except Exception as error:
        raise InputError(f"The feature {name} failed on {case.name}: {error!r}.") from error
    if answer is None:
        return np.full(len(tops_m), np.nan)
    expected = f"The feature {name} must return None, or depths in metres and one number for each"
    try:
        pair = (answer.depth_m, answer.values) if isinstance(answer, Channel) else answer
        depth_m, values = (np.asarray(each, float) for each in pair)
    except (TypeError, ValueError):
        raise InputError(f"{expected}. For {case.name} it returned a {type(answer).__name__}.") from None
    if depth_m.ndim != 1 or values.shape != depth_m.shape or not np.isfinite(depth_m).all():
        raise InputError(f"{expected}. For {case.name} the shapes are {depth_m.shape} and {values.shape}.")
    depth_m, rows = np.unique(depth_m, return_index=True)
    return Metres(depth_m, tops_m).mean(values[rows]) if len(rows) else np.full(len(tops_m), np.nan)


def on_metres(own_tops_m: Ints, values: Floats, tops_m: Ints) -> Floats:
    """Return values by the metre on other metres, with NaN where there are none."""
    found = np.full(len(tops_m), np.nan)
    found[np.isin(tops_m, own_tops_m)] = values[np.isin(own_tops_m, tops_m)]
    return found


def extras_table(tops_m: Ints, columns: Mapping[str, Floats]) -> Extras:
    """Put the extra features of a case in a table, with nulls where they are missing."""
    series = (pl.Series(name, values.astype(np.float32), nan_to_null=True) for name, values in columns.items())
    return pl.DataFrame([pl.Series("top_m", tops_m, pl.Int32), *series])


def with_extras(features: Features, extras: Extras | None) -> Features:
    """Add the extra features to those of each source."""
    if extras is None:
        return features
    return {
        source: table.join(extras, on="top_m", how="left", maintain_order="left") for source, table in features.items()
    }
