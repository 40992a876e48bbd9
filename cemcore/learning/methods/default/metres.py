"""The labelled metres that the model is trained on, and their split into folds for validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.learning.method import Dataset
from cemcore.learning.methods.inputs import directions, input_matrix, input_names

_FOLDS = 5
_NEARLY_ALL = 0.75  # of the labelled metres: the other wells are then too few to stand in for it
_RECALIBRATIONS = ("index_low", "index_high", "floor_index")
_BLOCK_M = 20  # longer than the longest context, so that a fold's metres are mostly new to the other folds
_STRETCH_M = 10  # metres this close are right or wrong together, and count as one piece of evidence


@dataclass(frozen=True, eq=False)
class Metres:
    """The arrays have a row for each labelled metre, in the order of the cases and their depths."""

    names: list[str]
    inputs: Floats  # with nothing missing
    labels: Ints
    folds: list[Mask]  # the metres that each fold leaves out. A metre is in one fold of each kind
    well: Ints  # numbered from 0
    stretch: Ints  # numbered from 0
    fill: Floats  # as `filled` takes it

    @cached_property
    def directions(self) -> Ints:
        return directions(self.names)

    @property
    def across_wells(self) -> bool:
        """Whether the folds by depth are followed by folds of whole wells."""
        return len(self.validated) > len(self.labels)

    def column(self, name: str) -> Floats:
        return self.inputs[:, self.names.index(name)]

    @property
    def plausible_contexts(self) -> list[Floats]:
        """The physical index as it is, and then part and all of the way to its other plausible references."""
        context = self.column("context")
        ends = [self.column(end) - self.column("corrected") for end in _RECALIBRATIONS if end in self.names]
        return [context, *(context + way * end for end in ends for way in (0.5, 1))]

    @cached_property
    def validated(self) -> Ints:
        """The rows of the folds, one fold after the other. Validated answers come in this order."""
        return np.concatenate([np.flatnonzero(fold) for fold in self.folds])


def labelled_metres(datasets: Sequence[Dataset]) -> Metres:
    """Gather the training metres, and fold them by depth blocks and, if no well has nearly all of them, by wells.

    Wells show what carries over. Blocks give credit to what only one well can teach, such as its light cement.
    """
    names, rows = input_names(datasets[0].features), [np.flatnonzero(each.targets) for each in datasets]
    inputs = np.concatenate([input_matrix(each.features)[own] for each, own in zip(datasets, rows, strict=True)])
    labels = np.concatenate([each.targets[own] for each, own in zip(datasets, rows, strict=True)])
    tops_m = np.concatenate([each.features["top_m"].to_numpy()[own] for each, own in zip(datasets, rows, strict=True)])
    well = np.unique([each.well for each in datasets], return_inverse=True)[1].repeat([len(own) for own in rows])

    def numbered(length_m: int) -> Ints:
        return np.unique((well << 32) + tops_m // length_m, return_inverse=True)[1]

    across_wells = bool(np.bincount(well).max() <= _NEARLY_ALL * len(well))
    groups = [numbered(_BLOCK_M), well] if across_wells else [numbered(_BLOCK_M)]
    folds = [group % _FOLDS == fold for group in groups if group.any() for fold in np.unique(group % _FOLDS)]
    fill = _fill_lines(inputs, names)
    return Metres(names, filled(inputs, names, fill), labels, folds, well, numbered(_STRETCH_M), fill)


def filled(inputs: Floats, names: list[str], fill: Floats) -> Floats:
    """Give a missing input the value that is usual at the metre's physical grade, so that its absence says nothing."""
    context = np.nan_to_num(inputs[:, [names.index("context")]])
    return np.where(np.isnan(inputs), fill[0] + fill[1] * context, inputs).astype(np.float32)


def _fill_lines(inputs: Floats, names: list[str]) -> Floats:
    """Fit each input as a straight line in `context`, and return the intercepts and the slopes."""
    known, context = ~np.isnan(inputs), np.nan_to_num(inputs[:, names.index("context")]).astype(float)
    values, count = np.where(known, inputs, 0), known.sum(axis=0).clip(1)
    mean_context, mean = context @ known / count, values.sum(axis=0, dtype=float) / count
    variance = context**2 @ known / count - mean_context**2
    slope = (context @ values / count - mean_context * mean) / variance.clip(1e-3)
    slope[slope * directions(names) < 0] = 0
    return np.array([mean - slope * mean_context, slope])
