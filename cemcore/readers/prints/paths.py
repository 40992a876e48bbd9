"""Following a curve down a track: the cheapest path through its ink, and where on that path it is really seen."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.readers.prints.inks import Ink
from cemcore.readers.prints.shapes import opened, runs

PIECE_ROWS = 400  # pieces of the track are solved side by side, which NumPy does much faster than one long loop
OVERLAP_ROWS = 60
# A row without ink costs 1.
OVER_PAPER = 0.08  # the cost of moving sideways by a pixel
OVER_INK = 0.01
WRAPPING = 1  # the cost of leaving the track on one side and coming in on the other
HIDDEN_WORTH = 0.3  # what a pixel under a line of the grid counts as, against 1 for ink
LONGEST_GAP = 7  # rows between two dashes, or under a heavy line
LONGEST_HIDDEN = 200  # rows for which a curve is taken to stay under a vertical line
TOUCHING = 3  # pixels
NEIGHBOURS = 31  # rows, of which a share must have ink for any of them to count
LEAST_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Path:
    """For each row, the first and the last column of the curve's ink, and its middle. They are NaN where it is lost."""

    first: Floats
    last: Floats
    middle: Floats

    @property
    def seen(self) -> Mask:
        return np.isfinite(self.middle)

    def covers(self, columns: int) -> Mask:
        """Mark its pixels, and those beside them."""
        each = np.arange(columns)
        return (each >= self.first[:, None] - 1) & (each <= self.last[:, None] + 1)


def follow(ink: Ink, is_dashed: bool = False, favour: Floats | None = None) -> Path:
    """Find a curve. `favour` adds to the worth of each pixel what else speaks for the curve being there."""
    worth = ndimage.maximum_filter1d(ink.strength, 5, axis=0) * 0.6 + ink.strength * 0.4 if is_dashed else ink.strength
    reward = np.where(ink.hidden, np.float32(HIDDEN_WORTH), worth)
    columns = _cheapest(
        reward if favour is None else reward * (1 + favour), OVER_PAPER - (OVER_PAPER - OVER_INK) * worth
    )
    return _measured(ink, columns)


def bridged(columns: Floats, hidden: Mask) -> Floats:
    """Join the dashes of a curve, and carry it on under a vertical line that it is seen to enter and to leave."""
    columns, is_seen = columns.copy(), np.isfinite(columns)
    for start, end in runs(np.isnan(columns)).tolist():
        if start and end < len(columns):
            before, after = columns[start - 1], columns[end]
            if end - start <= LONGEST_GAP and abs(after - before) < hidden.shape[1] / 2:
                columns[start:end] = np.linspace(before, after, end - start + 2)[1:-1]
            elif (
                abs(after - before) <= 2 * TOUCHING and end - start <= LONGEST_HIDDEN and _is_held(is_seen, start, end)
            ):
                near = np.arange(round((before + after) / 2) - TOUCHING, round((before + after) / 2) + TOUCHING + 1)
                near = near[(near >= 0) & (near < hidden.shape[1])]
                line = near[hidden[start:end, near].mean(axis=0) > 0.9]
                columns[start:end] = line.mean() if len(line) else np.nan
    return columns


def _is_held(is_seen: Mask, start: int, end: int) -> bool:
    """Tell whether a gap has a curve at both ends, and not just two specks."""
    return bool(
        min(is_seen[max(0, start - NEIGHBOURS) : start].mean(), is_seen[end : end + NEIGHBOURS].mean()) > LEAST_SHARE
    )


def _cheapest(reward: Floats, toll: Floats) -> Ints:
    """Find the column in each row that gathers the most reward, less the toll of the pixels that it moves across."""
    rows, width = reward.shape
    starts = np.arange(0, rows, PIECE_ROWS) - OVERLAP_ROWS
    steps = (starts + np.arange(PIECE_ROWS + 2 * OVERLAP_ROWS)[:, None]).clip(0, rows - 1)
    tolls = np.cumsum(toll, axis=1, dtype=np.float32)
    costs = np.zeros((len(steps) + 1, len(starts), width), np.float32)
    for step, at in enumerate(steps):
        here, before = tolls[at], costs[step]
        from_left = np.minimum.accumulate(before - here, axis=1) + here
        from_right = np.minimum.accumulate((before + here)[:, ::-1], axis=1)[:, ::-1] - here
        around = np.minimum(from_left[:, -1:] + here, from_right[:, :1] + here[:, -1:] - here) + WRAPPING
        costs[step + 1] = np.minimum(np.minimum(from_left, from_right), around) - reward[at]
    path, pieces = np.empty(steps.shape, int), np.arange(len(starts))
    path[-1] = costs[-1].argmin(axis=1)
    for step in range(len(steps) - 1, 0, -1):
        here = tolls[steps[step]]
        across = np.abs(here - here[pieces, path[step], None])
        path[step - 1] = (costs[step] + np.minimum(across, here[:, -1:] - across + WRAPPING)).argmin(axis=1)
    return path[OVERLAP_ROWS:-OVERLAP_ROWS].T.ravel()[:rows]


def _measured(ink: Ink, columns: Ints) -> Path:
    """Find the run of ink that the path passes through in each row. A line of the grid does not break a run."""
    seen, rows = ink.seen, np.arange(len(columns))
    each = np.arange(seen.shape[1], dtype=np.int16)
    is_line = ink.hidden & ~opened(ink.hidden, 1, 15)
    is_paper = ~(seen | is_line)
    first = np.where(is_paper & (each < columns[:, None]), each, -1).max(axis=1) + 1
    last = np.where(is_paper & (each > columns[:, None]), each, len(each)).min(axis=1) - 1
    inside = (each >= first[:, None]) & (each <= last[:, None]) & ~is_paper[rows, columns, None]
    is_seen = (inside & seen).any(axis=1)
    is_seen &= ndimage.uniform_filter1d(is_seen.astype(float), NEIGHBOURS) >= LEAST_SHARE
    # A curve that touches a line may lie partly under it.
    weights = np.where(is_line, np.float32(0.5), ink.strength) * inside
    middle = (weights @ each.astype(np.float32)) / np.maximum(weights.sum(axis=1), 1e-6)
    return Path(*(np.where(is_seen, values, np.nan) for values in (first, last, middle)))
