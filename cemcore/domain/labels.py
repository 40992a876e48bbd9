"""Labels: a person's grade of one source over an interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Ints
from cemcore.domain.cases import Source
from cemcore.domain.intervals import Interval, covered_share

UNLABELLED = 0


@dataclass(frozen=True)
class Label(Interval):
    """`label` is a class number of some scale. Painting `UNLABELLED` erases."""

    source: Source
    label: int
    author: str = ""
    blind: bool = False


def segment_labels(labels: Sequence[Label], tops_m: Ints) -> Ints:
    """The class that covers most of each segment, the worse on a tie; `UNLABELLED` if under half is labelled."""
    classes = np.array(sorted({label.label for label in labels} - {UNLABELLED}), dtype=int)
    if not len(classes):
        return np.full(len(tops_m), UNLABELLED)
    shares = np.array([covered_share((each for each in labels if each.label == c), tops_m) for c in classes]).round(6)
    return np.where(shares.sum(axis=0) >= 0.5, classes[shares.argmax(axis=0)], UNLABELLED)
