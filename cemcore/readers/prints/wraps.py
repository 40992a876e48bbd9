"""A curve that leaves its track on one side comes in again on the other. There, 105 mV looks just like 5 mV."""

import numpy as np

from cemcore.domain.arrays import Floats

# Costs are in widths of the track, as is the gap between the ink of two rows.
SMALLEST_JUMP = 0.2
AT_AN_END = 0.3  # for a log that starts or ends beyond its track
FAR_ROW = 0.02  # for each row that would lie most of a whole scale beyond it
CLOSE_CALL = 0.1  # if another reading costs only this much more, the rows are null
LOST_ROWS = 30  # across a longer gap in the ink, a curve may really have jumped
SIDES = np.array([0, 1, -1])  # on the track, beyond its right edge, and beyond its left


def turns(first: Floats, last: Floats, costs: Floats) -> Floats:
    """Give for each row how many scales its value lies to the right of its ink, or NaN where that is in doubt.

    `first` and `last` bound the ink of each row, as shares of the track. `costs` has, for each row, what speaks against
    each of `SIDES`. The answer is the one in which the curve has the fewest and shortest jumps.
    """
    # Some programs draw a line right across where the curve wraps.
    rows = np.flatnonzero(last - first < 0.85)
    found = np.zeros(len(first))
    if len(rows) < 2:
        return found
    first, last = first[rows], last[rows]
    moves = (SIDES - SIDES[:, None])[..., None]
    gaps = np.maximum(0, np.maximum(first[1:] + moves - last[:-1], first[:-1] - moves - last[1:]))
    jumps = np.flatnonzero(gaps[0, 0] > SMALLEST_JUMP)
    tolls = (gaps * np.where(np.diff(rows) > LOST_ROWS, 0.3, 1))[..., jumps].transpose(2, 0, 1)
    is_far = np.column_stack([np.zeros(len(rows)), first > 0.7, last < 0.3])
    starts = np.append(0, jumps + 1)
    own = np.add.reduceat(costs[rows] + FAR_ROW * is_far, starts)
    totals = _before(own, tolls) + own + _before(own[::-1], tolls[::-1].transpose(0, 2, 1))[::-1]
    best, second = np.sort(totals, axis=1).T[:2]
    by_piece = np.where(second - best < CLOSE_CALL, np.nan, SIDES[totals.argmin(axis=1)])
    if (by_piece != 0).all():  # a curve that is never seen on its track may as well be never off it
        by_piece[:] = np.nan
    pieces = np.searchsorted(rows[starts], np.arange(len(found)), side="right") - 1
    return by_piece[pieces.clip(0)]


def _before(own: Floats, tolls: Floats) -> Floats:
    """Give the least that the pieces before each one can cost, for each side that it may be on."""
    costs = [AT_AN_END * np.abs(SIDES)]
    for piece, toll in zip(own, tolls, strict=False):
        costs.append(((costs[-1] + piece)[:, None] + toll).min(axis=0))
    return np.array(costs)
