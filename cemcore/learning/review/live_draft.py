"""A draft that follows one person's labels of a log as they are made, and asks for the most instructive next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.domain.arrays import Ints, Mask
from cemcore.domain.intervals import Interval, covered_share, runs
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.default.thresholds import over_cuts
from cemcore.learning.review.stretches import stretches
from cemcore.learning.review.suggestions import suggest
from cemcore.learning.study.grading import grade

_STRETCH_M = 10  # metres this close are right or wrong together, and count as one piece of evidence
_SIGNIFICANT = 2.0  # standard errors, which takes about five stretches


@dataclass(frozen=True, eq=False)
class LiveDraft:
    """The draft of one log, as one person's labels have left it."""

    grades: pl.DataFrame  # GRADES for every metre, the labelled ones too
    left: Mask  # the metres that the person has not labelled
    suggested: Sequence[Interval]  # what to label next, the most instructive first. Each has one grade
    regraded_m: int  # how many of the metres that are left have a new grade because of their labels
    differing: int  # the separate stretches in which their labels differ from these grades


def follow(start: pl.DataFrame, own: Dataset, covered: Sequence[Interval], scale: Scale) -> LiveDraft:
    """Let the GRADES in `start` follow the labels of `own`. `covered` has their depths, and those of unsure ones."""
    tops_m, grades = start["top_m"].to_numpy(), _followed(start, own, scale)
    classes, left = _classes(grades), covered_share(covered, tops_m) < 0.5
    differs = (own.targets > 0) & (own.targets != classes)
    return LiveDraft(
        grades,
        left,
        suggest(own, classes, left, scale),
        regraded_m=int(np.count_nonzero(left & (classes != _classes(start)))),
        differing=len(runs(differs)[0]),
    )


def draft_intervals(draft: LiveDraft) -> pl.DataFrame:
    """Merge what is left to label into intervals: the `suggested` ones in their order, then from the most uncertain."""
    tops_m, place = draft.grades["top_m"].to_numpy(), np.full(draft.grades.height, np.inf)
    for number, each in enumerate(draft.suggested):
        place[(each.top_m <= tops_m) & (tops_m < each.bottom_m)] = number
    metres = draft.grades.with_columns(place=place).filter(draft.left).drop_nulls("predicted")
    merged = stretches(metres, "predicted", "place", confidence=pl.col("confidence").mean())
    ordered = merged.sort("place", "confidence", "top_m", nulls_last=True)
    return ordered.with_columns(suggested=pl.col("place").is_finite()).drop("place")


def _followed(start: pl.DataFrame, own: Dataset, scale: Scale) -> pl.DataFrame:
    """Take each cut between two classes from a model of this log alone, if that matches its labels clearly better.

    Pooled with all the other wells' labels, a few corrections would count for nothing.
    """
    if not own.targets.any():
        return start
    local = grade(DEFAULT, [DEFAULT.fit([own], scale, 0)], own, scale)
    by_start, by_local, labels = (
        over_cuts(each, scale.size).T for each in (_classes(start), _classes(local), own.targets)
    )
    gains = ((by_start != labels).astype(int) - (by_local != labels)) * (own.targets > 0)[:, None]
    stretch = np.unique(start["top_m"].to_numpy() // _STRETCH_M, return_inverse=True)[1]
    by_stretch = np.bincount(stretch, gains.sum(axis=1))
    if by_stretch.sum() < _SIGNIFICANT * np.sqrt(1 + (by_stretch**2).sum()):
        return start
    classes = pl.Series(1 + np.where(gains.sum(axis=0) > 0, by_local, by_start).sum(axis=1), dtype=pl.Int8)
    agrees = local["predicted"] == classes
    return start.with_columns(
        *(pl.when(agrees).then(local[name]).otherwise(name).alias(name) for name in ("confidence", "evidence")),
        predicted=pl.when(pl.col("predicted").is_not_null()).then(classes),
    )


def _classes(grades: pl.DataFrame) -> Ints:
    return grades["predicted"].fill_null(0).to_numpy()
