"""Labels: a person's grade of one source over an interval."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cemcore.domain.arrays import Ints
from cemcore.domain.cases import Source
from cemcore.domain.intervals import Interval, covered_share, paint

UNLABELLED = 0


@dataclass(frozen=True)
class Label(Interval):
    """`label` is a class number of some scale. Painting `UNLABELLED` erases the author's own labels."""

    source: Source
    label: int
    author: str = ""
    blind: bool = False  # made with no sight of the other source, of predictions or of other people's labels
    unsure: bool = False
    assisted: bool = False  # a model's draft, accepted as it was
    edit: int = field(default=0, compare=False)  # the stored edit that made it; later edits have higher numbers


def layers(events: Sequence[Label]) -> dict[str, list[Label]]:
    """Each author's labels as they now stand, from the events of one source in the order they were made."""
    return {
        author: [each for each in paint(e for e in events if e.author == author) if each.label != UNLABELLED]
        for author in dict.fromkeys(event.author for event in events)
    }


def settled(events: Sequence[Label], blind_only: bool = False) -> list[Label]:
    """The labels that train and score a model: at each depth, the latest one that is not marked unsure."""
    standing = [label for layer in layers(events).values() for label in layer]
    usable = [label for label in standing if not label.unsure and (label.blind or not blind_only)]
    return paint(sorted(usable, key=lambda label: label.edit))


def segment_labels(labels: Sequence[Label], tops_m: Ints) -> Ints:
    """The class that covers most of each segment, the worse on a tie; `UNLABELLED` if under half is labelled."""
    classes = np.array(sorted({label.label for label in labels} - {UNLABELLED}), dtype=int)
    if not len(classes):
        return np.full(len(tops_m), UNLABELLED)
    shares = np.array([covered_share((each for each in labels if each.label == c), tops_m) for c in classes]).round(6)
    return np.where(shares.sum(axis=0) >= 0.5, classes[shares.argmax(axis=0)], UNLABELLED)
