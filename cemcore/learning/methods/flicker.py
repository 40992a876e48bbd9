"""Turns grades by the metre into intervals, without hiding a thin bad streak."""

import numpy as np

from cemcore.domain.arrays import Floats, Ints

SHORTEST_M = 3
_NEARLY = 0.04


def settle(grades: Ints, margins: Floats) -> Ints:
    """Short runs join a neighbour: a worse one readily, a better one only if they all but reach its class.

    `grades` is 0 where there is none. `margins` is how far each metre is over each cut-off.
    """
    settled = np.pad(grades, 1)
    edges = np.flatnonzero(np.diff(settled)) + 1
    short = np.diff(edges) < SHORTEST_M
    for start, stop in zip(edges[:-1][short].tolist(), edges[1:][short].tolist(), strict=True):
        above, own, below = settled[[start - 1, start, stop]].tolist()
        if not own or own in (above, below):
            continue
        if own + 1 in (above, below) and margins[start - 1 : stop - 1, own - 1].min() > -_NEARLY:
            settled[start:stop] = own + 1
        elif own > 1 and own - 1 in (above, below):
            settled[start:stop] = own - 1
        elif 0 < min(above, below) < own < max(above, below):
            settled[start:stop] = min(above, below)
    return settled[1:-1]
