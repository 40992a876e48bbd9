"""Labels: a person's grade of one source over an interval."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cemcore.domain.arrays import Ints
from cemcore.domain.cases import Source
from cemcore.domain.intervals import Interval, covered_share, paint

UNLABELLED = 0
SETTLED = "(settled)"
"""The layer for labels that decide a dispute. The experts' own layers, and so their agreement, stay as they were."""


@dataclass(frozen=True)
class Label(Interval):
    """`label` is a class number of some scale. Painting `UNLABELLED` erases the author's own labels."""

    source: Source
    label: int
    author: str = ""
    blind: bool = False  # made with no sight of the other source, of predictions or of other people's labels
    unsure: bool = False
    assisted: bool = False  # a model's draft, accepted as it was
    mapped_from: str = field(default="", compare=False, repr=False)  # the scale of the label that this one copies
    order: int = field(default=0, compare=False, repr=False)  # among the events of its case

    def is_by(self, author: str) -> bool:
        """Tell whether a person made this label. A name is one person in any letter case."""
        return self.author.lower() == author.lower()


def standing(events: Sequence[Label]) -> list[Label]:
    """Return what is left of the events, given oldest first. Each covers its author's earlier ones on its source."""
    layers: dict[tuple[str, str], list[Label]] = {}
    for order, event in enumerate(events):
        layers.setdefault((event.author, event.source), []).append(replace(event, order=order))
    visible = [label for layer in layers.values() for label in paint(layer) if label.label != UNLABELLED]
    return sorted(visible, key=lambda label: label.order)


def settled(labels: Sequence[Label], source: Source, blind_only: bool = False) -> list[Label]:
    """Choose the standing labels that train and score a model: at each depth, the latest that is not unsure.

    An accepted draft counts only where nobody has chosen a class.
    """
    sure = (each for each in labels if each.source == source and not each.unsure and (each.blind or not blind_only))
    return paint(sorted(sure, key=lambda each: not each.assisted))


def teaching(labels: Sequence[Label], source: Source, blind_only: bool = False) -> list[Label]:
    """Choose the labels that a source learns from: its own if somebody has chosen any, else the combined ones too."""
    own = settled(labels, source, blind_only)
    if not all(each.assisted for each in own):
        return own
    return paint(sorted([*settled(labels, "combined", blind_only), *own], key=lambda each: not each.assisted))


def segment_labels(labels: Sequence[Label], tops_m: Ints) -> Ints:
    """Give each segment the class that covers most of it, the worse on a tie, or `UNLABELLED` if under half is."""
    classes = np.array(sorted({label.label for label in labels} - {UNLABELLED}), dtype=int)
    if not len(classes):
        return np.full(len(tops_m), UNLABELLED)
    shares = np.array([covered_share((each for each in labels if each.label == c), tops_m) for c in classes]).round(6)
    return np.where(shares.sum(axis=0) >= 0.5, classes[shares.argmax(axis=0)], UNLABELLED)
