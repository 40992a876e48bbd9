"""Outliers in logs: limits on single curves, DBSCAN on triples of curves, and four detectors on all of them.

After Misra, Li and He, Machine Learning for Subsurface Characterization, chapter 1.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import polars as pl
import scipy
from threadpoolctl import threadpool_limits

from cemcore.analysis.curves import Curves, complete_rows
from cemcore.analysis.sampling import FARTHEST_SCALED, Scaling, sample
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Channel
from cemcore.domain.errors import InputError
from cemcore.domain.kinds import usual_limits
from cemcore.signals.depth import running_median

DETECTORS = {"svm": "One-class SVM", "forest": "Isolation forest", "lof": "Local outlier factor", "dbscan": "DBSCAN"}
FITTED_ROWS = 2000  # the SVM and the local outlier factor are quadratic
TRIPLE_ROWS = 10_000
LEAST_ROWS = 30
MOST_TRIPLES = 4
BY_LIMIT, BY_DETECTOR = 0, MOST_TRIPLES + 1  # `found_by` of a row; between them are the triples, from 1
_AROUND_ROWS, _SHARPNESS = 41, 1.5  # a spike departs from the median of so many rows, and that has this weight
_ALIKE_ROWS = 5  # an outlier is set against so many ordinary rows
_LOG_OF_ZERO = -6  # a resistivity of zero has no logarithm, but it is a reading, and a strange one

Limits = tuple[float | None, float | None]


@dataclass(frozen=True)
class OutlierSettings:
    """With no `curves`, one of each kind. `limits` replace the usual ones. The detector flags its strangest `share`."""

    curves: Sequence[str] = ()
    limits: Mapping[str, Limits] = field(default_factory=dict)
    detector: str = "svm"
    share: float = 0.01
    eps: float = 0.5
    neighbours: int = 5

    def __post_init__(self) -> None:
        if self.detector not in DETECTORS:
            raise InputError(f"There is no detector {self.detector!r}. The detectors are: {', '.join(DETECTORS)}.")
        if not 0 <= self.share <= 0.5:
            raise InputError(f"The share to flag must be from 0 to 0.5, not {self.share:g}.")
        if not (0 < self.eps < math.inf and 2 <= self.neighbours <= 50):
            raise InputError("DBSCAN needs an eps above 0, and from 2 to 50 neighbours.")
        for name, (low, high) in self.limits.items():
            if not (-math.inf if low is None else low) < (math.inf if high is None else high):
                raise InputError(f"The lower limit of {name} must be below its upper limit.")


@dataclass(frozen=True)
class Triple:
    """DBSCAN on three curves: how many rows it calls noise, and how many of those no earlier pass had found."""

    curves: list[str]
    found: int
    added: int


@dataclass(frozen=True, eq=False)
class Outliers:
    """`rows` has `depth_m`, a score for each detector, and for a flagged row `found_by` and the `oddest` curve."""

    settings: OutlierSettings
    triples: list[Triple]
    notes: list[str]
    rows: pl.DataFrame

    @property
    def scores(self) -> pl.DataFrame:
        return self.rows.select("depth_m", score=self.settings.detector, flagged=pl.col("found_by").is_not_null())

    @property
    def headline(self) -> str:
        flagged, count = self.rows["found_by"].count(), self.rows.height
        return f"{flagged:,} of {count:,} rows ({flagged / count:.1%}) look odd in {', '.join(self.settings.curves)}."


def find_outliers(curves: Curves, settings: OutlierSettings) -> Outliers:
    """Score every row that has a reading, and flag the outliers. Nothing is dropped or changed."""
    from cemcore.analysis.outliers import detectors

    logged = np.isfinite(curves.values).any(axis=1)
    curves = replace(curves, depth_m=curves.depth_m[logged], values=curves.values[logged])
    limits = {each.name: settings.limits.get(each.name) or _usual(each) for each in curves.channels}
    lows, highs = np.array(list(limits.values()), float).T
    outside = (curves.values < lows) | (curves.values > highs)
    points, complete = _points(curves)
    scaled = points[:, : len(limits)]

    fitted = sample(np.arange(len(points)), FITTED_ROWS)
    with threadpool_limits(1):
        scores = detectors.scores(points, fitted, settings.neighbours)
    found_by = np.where(outside.any(axis=1), BY_LIMIT, np.nan)
    triples, fitted = [], sample(np.arange(len(points)), TRIPLE_ROWS)
    for number, columns in enumerate(_triples(scaled[complete]), 1):
        noise = detectors.dbscan(scaled[:, columns], fitted, settings.neighbours) > settings.eps
        added = noise & np.isnan(found_by)
        found_by[added] = number
        triples.append(Triple([curves.names[column] for column in columns], int(noise.sum()), int(added.sum())))
    found_by[strangest(scores[settings.detector], settings.share) & np.isnan(found_by)] = BY_DETECTOR

    suspects = np.where(outside.any(axis=1, keepdims=True), outside, np.isfinite(curves.values))
    oddest = _oddest(points, np.isfinite(found_by), suspects)
    rows = pl.DataFrame({"depth_m": curves.depth_m, **scores, "found_by": found_by, "oddest": oddest}, nan_to_null=True)
    notes = [
        f"{what} fitted on a sample of {most:,} of the {len(points):,} rows, and then applied to all."
        for what, most in (("The four detectors were", FITTED_ROWS), ("DBSCAN on triples was", TRIPLE_ROWS))
        if len(points) > most
    ]
    if not complete.all():
        notes.append(f"{(~complete).sum():,} rows lack some of the curves, and are judged on those that they have.")
    return Outliers(replace(settings, curves=curves.names, limits=limits), triples, notes, rows)


def strangest(scores: Floats, share: float) -> Mask:
    return scores > np.quantile(scores, 1 - share)


def _oddest(points: Floats, flagged: Mask, suspects: Mask) -> Floats:
    """Find the suspect curve in which each flagged row differs most from the ordinary rows that are most like it.

    A curve that is far from its median is not to blame if whole beds read like that.
    """
    ordinary = points[sample(np.flatnonzero(~flagged), FITTED_ROWS)]
    if len(ordinary) < _ALIKE_ROWS:
        ordinary = np.zeros((_ALIKE_ROWS, points.shape[1]))  # the medians
    # By the sum of the differences, one wild curve cannot draw the match towards another kind of rock.
    alike = ordinary[scipy.spatial.KDTree(ordinary).query(points[flagged], _ALIKE_ROWS, p=1)[1]]
    apart = np.abs(points[flagged] - np.median(alike, axis=1)).reshape(-1, 2, suspects.shape[1]).sum(axis=1)
    oddest = np.full(len(points), np.nan)
    oddest[flagged] = np.where(suspects[flagged], apart, -1).argmax(axis=1)
    return oddest


def _usual(channel: Channel) -> Limits:
    low, high = (limit if math.isfinite(limit) else None for limit in usual_limits(channel))
    return low, high


def _points(curves: Curves) -> tuple[Floats, Mask]:
    """The scaled curves, then how far each departs from the depths around, by which a spike differs from a bed."""
    values = curves.prepared(curves.logarithmic)
    complete = complete_rows(curves.values)
    if complete.sum() < LEAST_ROWS:
        raise InputError(
            f"The search needs {LEAST_ROWS} rows with all of {', '.join(curves.names)}, and {curves.case} has "
            f"{complete.sum()}. Choose curves that were logged over the same depths."
        )
    values[np.isnan(values) & np.isfinite(curves.values)] = _LOG_OF_ZERO
    scaled = Scaling.of(values)(values).clip(-FARTHEST_SCALED, FARTHEST_SCALED)
    sharp = np.nan_to_num(scaled - np.column_stack([running_median(each, _AROUND_ROWS) for each in scaled.T]))
    if not np.ptp(scaled[complete], axis=0).any():
        raise InputError(f"{', '.join(curves.names)} never change in {curves.case}. Choose curves that vary.")
    return np.column_stack([_filled(scaled, complete), _SHARPNESS * sharp]), complete


def _filled(scaled: Floats, complete: Mask) -> Floats:
    """Fill each missing value from the most similar complete row, so that a null is never an outlier."""
    donors, filled = scaled[sample(np.flatnonzero(complete), FITTED_ROWS)], scaled.copy()
    patterns = np.isnan(scaled) @ (1 << np.arange(scaled.shape[1]))
    for pattern in np.unique(patterns[~complete]):
        rows = np.flatnonzero(patterns == pattern)
        missing = np.isnan(scaled[rows[0]])
        nearest = scipy.spatial.KDTree(donors[:, ~missing]).query(scaled[rows][:, ~missing])[1]
        filled[np.ix_(rows, missing)] = donors[nearest][:, missing]
    return filled


def _triples(scaled: Floats) -> Sequence[list[int]]:
    """Triples that between them take in as many curves as they can, related curves together."""
    count = scaled.shape[1]
    if count <= 3:
        return [list(range(count))]
    ranks = scaled[sample(np.arange(len(scaled)), FITTED_ROWS)].argsort(axis=0).argsort(axis=0)
    related, uses = np.abs(np.corrcoef(ranks.T)), np.zeros(count)
    left, chosen = [list(each) for each in combinations(range(count), 3)], []
    for _ in range(MOST_TRIPLES):
        best = min(left, key=lambda columns: (uses[columns].sum(), -related[np.ix_(columns, columns)].sum()))
        left.remove(best)
        chosen.append(best)
        uses[best] += 1
    return chosen
