"""Where can a model be trusted? Clusters of its inputs, ordered by its held-out error, flag each depth.

After Misra, Li and He, Machine Learning for Subsurface Characterization, chapter 5.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy
from threadpoolctl import threadpool_limits

from cemcore.analysis.sampling import Scaling, correlation, sample
from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.units import METRES_PER

LEVELS = ("good", "intermediate", "bad")  # the book's names, which programs get
LEVEL_TITLES = ("Reliable", "Intermediate", "Unreliable", "Unlike the training data")  # people must not read a grade
UNLIKE = len(LEVELS)  # the level of a depth that is unlike all the training data, where no error was measured
CONFIDENCE = "The model's confidence"
BOOK_CORRELATION = 0.76
WINDOW_M = 50 * METRES_PER["ft"]  # the book's
FITTED_ROWS = 600  # hierarchical clustering is quadratic
MOST_FOLDS = 5
_FEATURES = 3
_SCALED_ROWS, _ORDERED_ROWS = 20 * FITTED_ROWS, 5 * FITTED_ROWS  # samples, to scale by and to order the clusters by
_FARTHEST = 5  # scaled values are clipped here, or one wild reading would be a cluster of its own


@dataclass(frozen=True, eq=False)
class Errors:
    """A row for each depth with a held-out error. Rows of one `part` (a well or a depth block) stay together."""

    names: Sequence[str]
    features: Floats
    errors: Floats
    parts: Ints
    windows: Ints  # rows with one number are averaged before they are correlated
    confidence: Floats | None = None


@dataclass(frozen=True)
class Flag:
    """A fitted flag: a depth takes the level of the nearest prototype, in the space of the chosen columns."""

    columns: list[int]
    scaling: Scaling
    prototypes: list[list[float]]
    levels: list[int]

    def __call__(self, features: Floats) -> Ints:
        return np.array(self.levels)[
            scipy.spatial.KDTree(self.prototypes).query(_points(self.scaling, features[:, self.columns]))[1]
        ]


@dataclass(frozen=True)
class Candidate:
    """One method, scored on parts that it was not fitted to. `shares` and `errors` have an entry for each level."""

    method: str
    correlation: float | None
    shares: list[float]
    errors: list[float | None]


@dataclass(frozen=True)
class Reliability:
    """The candidates, the best first, and its flag, fitted to everything. `windows` are its mean level and error."""

    candidates: list[Candidate]
    features: list[str]
    flag: Flag
    windows: list[tuple[float, float]]

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    def levels(self, features: Floats, confidence: Floats | None = None) -> Ints:
        return self.flag(_with_confidence(features, confidence))


def level_name(names: Sequence[str] = (*LEVELS, "unlike")) -> pl.Expr:
    """Turn the column `level` into words."""
    return pl.col("level").cast(pl.Int8).replace_strict(dict(enumerate(names)), return_dtype=pl.String)


def window_numbers(depth_m: Floats, cases: Ints) -> Ints:
    """A number for each 50 ft of each case. The rows must be in order of case, then depth."""
    return np.r_[0, ((np.diff(depth_m // WINDOW_M) != 0) | (np.diff(cases) != 0)).cumsum()]


def study_reliability(known: Errors) -> Reliability:
    """Compare the flags by cross-validation over the parts, and fit the best one to all rows.

    Each fold repeats every step, the choice of features and the order of the clusters too.
    """
    from cemcore.analysis.reliability.clusterers import CLUSTERERS

    methods = [*CLUSTERERS, *([CONFIDENCE] if known.confidence is not None else [])]
    table = _with_confidence(known.features, known.confidence)
    folds = np.unique(known.parts, return_inverse=True)[1] % MOST_FOLDS
    levels = {method: np.zeros(len(table), int) for method in methods}
    with threadpool_limits(1):
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds != fold)
            columns = _most_related(known, rows)
            for method in methods:
                levels[method][folds == fold] = _fit(method, table, known.errors, rows, columns)(table[folds == fold])
        candidates = [_score(method, levels[method], known) for method in methods]
        candidates.sort(key=lambda each: np.inf if each.correlation is None else -each.correlation)
        best, rows = candidates[0].method, np.arange(len(table))
        columns = _most_related(known, rows)
        flag = _fit(best, table, known.errors, rows, columns)
    averaged = np.column_stack([_averaged(each, known.windows) for each in (levels[best] + 1, known.errors)])
    shown = averaged[sample(np.arange(len(averaged)), FITTED_ROWS)].tolist()
    return Reliability(candidates, [known.names[column] for column in columns], flag, [(x, y) for x, y in shown])


def _with_confidence(features: Floats, confidence: Floats | None) -> Floats:
    return features if confidence is None else np.column_stack([features, confidence])


def _points(scaling: Scaling, values: Floats) -> Floats:
    return np.nan_to_num(scaling(values)).clip(-_FARTHEST, _FARTHEST)


def _averaged(values: Floats | Ints, windows: Ints) -> Floats:
    counts = np.bincount(windows)
    return np.bincount(windows, values)[counts > 0] / counts[counts > 0]


def _most_related(known: Errors, rows: Ints) -> list[int]:
    """The three features that correlate most with the error, each averaged over 50 ft."""
    windows, features = known.windows[rows], known.features[rows]
    errors, points = _averaged(known.errors[rows], windows), _points(Scaling.of(features), features)
    strengths = [abs(correlation(_averaged(column, windows), errors) or 0) for column in points.T]
    return np.argsort(np.negative(strengths), kind="stable")[:_FEATURES].tolist()


def _fit(method: str, table: Floats, errors: Floats, rows: Ints, columns: list[int]) -> Flag:
    from cemcore.analysis.reliability.clusterers import CLUSTERERS, k_means

    clusterer, columns = (k_means, [table.shape[1] - 1]) if method == CONFIDENCE else (CLUSTERERS[method], columns)
    scaling = Scaling.of(table[sample(rows, _SCALED_ROWS)][:, columns])
    prototypes, clusters = clusterer(_points(scaling, table[sample(rows, FITTED_ROWS)][:, columns]))
    rows = sample(rows, _ORDERED_ROWS)
    joined = Flag(columns, scaling, prototypes.tolist(), clusters.tolist())(table[rows])
    order = sorted(np.unique(joined), key=lambda cluster: errors[rows][joined == cluster].mean())
    # With fewer than three clusters, or one that nothing joined, the doubt goes against the model.
    levels = np.full(clusters.max() + 1, len(LEVELS) - 1)
    levels[order] = {1: [1], 2: [0, 2], 3: [0, 1, 2]}[len(order)]
    return Flag(columns, scaling, prototypes.tolist(), levels[clusters].tolist())


def _score(method: str, levels: Ints, known: Errors) -> Candidate:
    at = [levels == level for level in range(len(LEVELS))]
    return Candidate(
        method,
        correlation(_averaged(levels, known.windows), _averaged(known.errors, known.windows)),
        [float(rows.mean()) for rows in at],
        [float(known.errors[rows].mean()) if rows.any() else None for rows in at],
    )
