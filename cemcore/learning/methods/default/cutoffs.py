"""At each cut between two classes, a cut-off on the measure that parts the labels best, with a proviso if need be.

It learns from very few labels, and it finds a standard that is written in mV or per cent of free pipe exactly. A
proviso is a second condition that must hold too, as in "full cover, provided that the cement is strong".
"""

from collections.abc import Iterable

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.learning.method import Parameters
from cemcore.learning.methods.amplitude_scale import USUAL_DAMPING
from cemcore.learning.methods.default.metres import Metres
from cemcore.learning.methods.default.thresholds import INDEX_SCATTER, best_thresholds, over, over_cuts
from cemcore.learning.methods.inputs import measure_of

_AMPLITUDE_SCATTER = INDEX_SCATTER * float(np.log(USUAL_DAMPING))  # an amplitude is an input as its logarithm
_SCATTER = {
    "context": INDEX_SCATTER,
    "index": INDEX_SCATTER,
    "free_pipe_share": _AMPLITUDE_SCATTER,
    "amplitude": _AMPLITUDE_SCATTER,
    "floor_index": INDEX_SCATTER,
    "likely_cover": INDEX_SCATTER,
    "own_cover": INDEX_SCATTER,
}
"""The measures in which teams state a standard. The first carry over best between wells, so they win a close call."""
_CLOSE_M = 2
# A proviso may ask for strong cement. The forest is free to read these either way, as a full ring may be a light one.
_STRENGTHS = ("solid_impedance", "strongest_arc_mrayl", "slurry_mrayl", "expected_mrayl")

# These were chosen on simulated wells.
_MENDED_SHARE, _MENDED_M = 0.3, 5  # of the cost of a cut-off alone, and how much more, a proviso must mend
_LOOSE = 0.1  # a proviso is sought where the index is as good as in all but this share of the better metres
_MOST_SEARCHED_M = 2000  # of those, evenly spread. All metres then decide whether it is kept
_PROVISO_SCATTER = 0.1  # of the standard deviation of its input


def fit(metres: Metres, classes: int) -> tuple[Parameters, Floats]:
    """Return the conditions, and the answers for each fold of those that were found without it."""
    search = _Search(metres, classes)
    whole = search.conditions(np.ones(len(metres.labels), bool), range(classes - 1))
    with_proviso = np.flatnonzero(np.isfinite(whole["cutoff_values"][1])).tolist()
    validated = [apply(search.conditions(~unseen, with_proviso), metres.inputs[unseen]) for unseen in metres.folds]
    return whole, np.concatenate(validated)


def apply(cutoffs: Parameters, inputs: Floats) -> Floats:
    """Return metres by cuts: the probability that the class is over the cut."""
    columns, values, scatters = (cutoffs[f"cutoff_{each}"] for each in ("inputs", "values", "scatters"))
    return np.minimum(*(over(inputs[:, columns[row].astype(int)], values[row], scatters[row]) for row in (0, 1)))


class _Search:
    """The labelled metres, with every input turned so that more of it is better, and sorted once by each measure."""

    def __init__(self, metres: Metres, classes: int) -> None:
        self.signs = np.where([measure_of(name) in _STRENGTHS for name in metres.names], 1, metres.directions)
        self.context = metres.column("context")
        self.rising = np.ascontiguousarray(metres.inputs.T) * self.signs[:, None].astype(np.float32)
        self.is_over = over_cuts(metres.labels, classes)
        self.measures = np.array([metres.names.index(name) for name in _SCATTER if name in metres.names])
        self.scatters = np.array([_SCATTER.get(name, np.nan) for name in metres.names])
        self.orders = self.rising[self.measures].argsort(axis=1)

    def conditions(self, seen: Mask, cuts_for_provisos: Iterable[int]) -> Parameters:
        """Return arrays with a row of cut-offs and a row of provisos. A cut with none gets one that always holds."""
        columns, values, costs = self._cutoffs(seen, self.is_over)
        columns, values = np.array([columns, columns]), np.array([values, np.full_like(values, -np.inf)])
        scatters = self.scatters[columns]
        for cut in cuts_for_provisos:
            if found := self._with_proviso(seen, self.is_over[cut], (1 - _MENDED_SHARE) * costs[cut] - _MENDED_M):
                columns[:, cut], values[:, cut] = found
                measure, other = columns[:, cut]
                scatters[:, cut] = self.scatters[measure], _PROVISO_SCATTER * self.rising[other].std()
        signs = self.signs[columns]
        return {
            "cutoff_inputs": columns.astype(float),
            "cutoff_values": values * signs,
            "cutoff_scatters": scatters * signs,
        }

    def _cutoffs(self, seen: Mask, is_over: Mask) -> tuple[Ints, Floats, Floats]:
        """Return the column, the threshold and the cost of the best measure at each of these cuts."""
        rows = self.orders[seen[self.orders]].reshape(len(self.measures), -1)
        thresholds, costs = best_thresholds(self.rising[self.measures[:, None], rows], is_over.take(rows, axis=1))
        cuts, chosen = np.arange(len(is_over)), (costs + _CLOSE_M * np.arange(len(self.measures))).argmin(axis=1)
        return self.measures[chosen], thresholds[cuts, chosen], costs[cuts, chosen]

    def _with_proviso(self, seen: Mask, is_over: Mask, most_cost: float) -> tuple[list[int], list[float]] | None:
        """Return the columns and thresholds of a cut-off and its proviso, if together they cost less than so much.

        The proviso is found first, since a cut-off that is fitted without it is too strict.
        """
        if most_cost <= 0:
            return None
        rows = np.flatnonzero(seen & (self.context >= np.quantile(self.context[seen & is_over], _LOOSE)))
        rows, directed = rows[:: 1 + len(rows) // _MOST_SEARCHED_M], np.flatnonzero(self.signs)
        values = self.rising[directed[:, None], rows]
        limits, costs = best_thresholds(np.sort(values, axis=1), is_over[rows][values.argsort(axis=1)])
        other, limit = directed[costs.argmin()], limits[costs.argmin()]
        if not np.isfinite(limit):
            return None
        holds = self.rising[other] > limit
        (measure,), (cutoff,), (cost,) = self._cutoffs(seen & holds, is_over[None])
        cost += np.count_nonzero(seen & is_over & ~holds)
        return ([measure, other], [cutoff, limit]) if cost < most_cost else None
