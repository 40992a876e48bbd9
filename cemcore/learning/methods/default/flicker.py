"""Turns grades by the metre into intervals, without hiding a thin bad streak."""

from collections.abc import Sequence

import numpy as np

from cemcore.domain.arrays import Floats, Ints

SHORTEST_M = 3
_NEARLY = 0.2  # the probability of the better class from which a short run is taken for noise. From our simulator
_BY_THE_METRE = 0.03  # of the labelled metres. Strokes by hand leave under 1% in short runs on the Volve well


def grades_by_the_metre(labels: Sequence[Ints]) -> bool:
    """Say whether a team's own labels flicker, as those from fixed thresholds do. Its model should then not smooth."""
    series = np.concatenate([np.pad(each, 1) for each in labels])
    starts = np.flatnonzero(np.diff(series, prepend=-1))
    classes, lengths_m = series[starts], np.diff(starts, append=len(series))
    between_labels = (classes[:-2] > 0) & (classes[1:-1] > 0) & (classes[2:] > 0)
    short_m = lengths_m[1:-1][between_labels & (lengths_m[1:-1] < SHORTEST_M)].sum()
    return bool(short_m > _BY_THE_METRE * np.count_nonzero(series))


def settle(grades: Ints, over: Floats) -> Ints:
    """Join short runs to a neighbour: to a worse one readily, and to a better one only if they all but reach it.

    `grades` is 0 where there is none. `over` is the probability that each metre is over each cut.
    """
    settled = np.pad(grades, 1)
    edges = np.flatnonzero(np.diff(settled)) + 1
    short = np.diff(edges) < SHORTEST_M
    for start, stop in zip(edges[:-1][short].tolist(), edges[1:][short].tolist(), strict=True):
        above, own, below = settled[[start - 1, start, stop]].tolist()
        if not own or own in (above, below):
            continue
        better = min((each for each in (above, below) if each > own), default=0)
        worse = max((each for each in (above, below) if 0 < each < own), default=0)
        if better and over[start - 1 : stop - 1, better - 2].min() > _NEARLY:
            settled[start:stop] = better
        elif worse:
            settled[start:stop] = worse
    return settled[1:-1]
