"""Giving each row its depth: the labels vote on where the depths are, and the grid carries them in between."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress, pairwise

import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats
from cemcore.domain.prints import Anchor
from cemcore.readers.prints.labels import Label
from cemcore.readers.prints.shapes import runs

STRETCH = 0.025  # the share by which paper may stretch between two labels
SLACK_ROWS = 3
FEWEST_LABELS = 3
FEWEST_CROSSED = 5  # labels with a line through them. On the real prints, a stray misreading is made up to twice
# What a digit may be when a line hides its left side, by what it is read as. A 1 can be hidden altogether.
HALF_HIDDEN: dict[float, tuple[int, ...]] = {0: (0, 1), 3: (3, 5, 6, 8, 9), 5: (5, 6)}
SHORTEST_PERIOD = 4  # rows from one line of the grid to the next
LONGEST_PERIOD = 130
GRID_PERIODS = 10  # over which the phase of the grid is averaged
BREAK_PERIODS = 5  # without a line, after which the depth is no longer carried


@dataclass(frozen=True, eq=False)
class Registered:
    """The depth of each row of a body from the row `top` on, and the anchors that it rests on."""

    top: int
    depths: Floats
    anchors: tuple[Anchor, ...]

    @property
    def bottom(self) -> int:
        return self.top + len(self.depths)

    @property
    def step(self) -> float:
        """The depth that one row spans."""
        return float(self.depths[-1] - self.depths[0]) / (len(self.depths) - 1)


class Grid:
    """The horizontal lines of a body. `paper` is each row's place on the paper before that stretched, in rows."""

    def __init__(self, rungs: Floats) -> None:
        self.rungs = rungs
        rows = np.arange(len(rungs), dtype=float)
        self.paper, self.breaks = rows, np.empty((0, 2), int)
        is_line = rungs > 0.3 * np.percentile(rungs, 99.8)
        spacings = np.diff(runs(is_line).mean(axis=1))
        period = float(np.median(spacings)) if len(spacings) > GRID_PERIODS else 0
        is_regular = np.abs(spacings - period) <= max(1, 0.2 * period)
        if SHORTEST_PERIOD <= period <= LONGEST_PERIOD and is_regular.mean() > 0.7:
            gaps, period = runs(~is_line), spacings[is_regular].mean()
            self.breaks = gaps[gaps[:, 1] - gaps[:, 0] > BREAK_PERIODS * period]
            wave = np.minimum(rungs, np.median(rungs[is_line])) * np.exp(-2j * np.pi * rows / period)
            for _ in range(2):
                wave = ndimage.uniform_filter1d(wave, round(GRID_PERIODS * period), mode="constant")
            self.paper = rows + np.unwrap(np.angle(wave)) * period / (2 * np.pi)

    def snapped(self, labels: Sequence[Label]) -> list[Anchor]:
        """Move labels onto their lines. They stand on, over or under the heaviest line near them, all alike."""
        reach = round(np.median([label.height for label in labels]))
        offsets, rows = np.arange(-reach, reach + 1), np.array([label.row for label in labels])
        heavy = ndimage.uniform_filter1d(self.rungs, 3) + 0.1 * self.rungs
        weights = heavy.take(rows.round().astype(int)[:, None] + offsets, mode="clip")
        usual = ndimage.maximum_filter1d(weights, 3, axis=1).mean(axis=0) * (1 - 0.2 * np.abs(offsets) / reach)
        if usual.max() <= 0.2 * heavy.max():
            return [Anchor(label.row, label.depth) for label in labels]
        anchors, offset = [], offsets[usual.argmax()]
        for label in labels:
            near = (round(label.row) + offset + np.arange(-SLACK_ROWS, SLACK_ROWS + 1)).clip(0, len(heavy) - 1)
            line = self.rungs[near] * (self.rungs[near] >= 0.5 * self.rungs[near].max())
            row = np.average(near, weights=line) if line.any() else label.row + offset
            anchors.append(Anchor(float(row), label.depth))
        return anchors

    def registered(self, anchors: Sequence[Anchor], top: int, bottom: int) -> Registered:
        """Give depths to the rows from `top` to `bottom`, which may reach beyond the anchors."""
        rows, depths = np.array([[each.row, each.depth] for each in anchors]).T
        wanted = np.arange(top, bottom)
        line = np.polyfit(rows, depths, 1)
        if len(anchors) > FEWEST_LABELS and np.abs(np.polyval(line, rows) - depths).max() <= 1.2 * line[0]:
            return Registered(top, np.polyval(line, wanted), tuple(anchors))  # it never was on paper
        places = np.interp(rows, np.arange(len(self.paper)), self.paper)
        line = np.polyfit(places, depths, 1)
        bend = np.interp(self.paper[wanted], places, depths - np.polyval(line, places))
        return Registered(top, np.polyval(line, self.paper[wanted]) + bend, tuple(anchors))


def usual_step(bodies: Sequence[Sequence[Label | Anchor]], fewest: int = 2) -> float | None:
    """Give the depth of one row on which the most neighbouring labels agree, if at least the `fewest` pairs do."""
    steps = np.array([_step(pair) for labels in bodies for pair in pairwise(labels) if pair[1].row > pair[0].row])
    agreeing = max((steps[np.abs(steps / each - 1) < STRETCH] for each in steps[steps > 0]), key=len, default=steps[:0])
    return float(np.median(agreeing)) if len(agreeing) >= fewest else None


def register(grid: Grid, labels: Sequence[Label], step: float | None = None) -> list[Registered]:
    """Find the stretches of a body in which the depth runs on, from the top down.

    Two labels are enough if they give the `step` of a row that is usual on the print.
    """
    labels = _counted(labels)
    anchors = grid.snapped(labels) if labels else []
    chains, left = list[list[Anchor]](), anchors
    while chain := _longest_chain(left, step):
        inside = [each for each in left if chain[0].row <= each.row <= chain[-1].row]
        if 2 * len(chain) <= len(inside):
            break
        left = [each for each in left if each not in inside]
        if not any(_is_misread(chain, other) or chain[0].row < other[0].row < chain[-1].row for other in chains):
            chains.append(chain)
    chains.sort(key=lambda chain: chain[0].row)
    found = []
    for place, chain in enumerate(chains):
        before = chains[place - 1][-1].row if place else None
        after = chains[place + 1][0].row if place + 1 < len(chains) else None
        strays = [each.row for each in left if not _is_on_lattice(each, chain)]
        top = _reach(grid, chain[0].row, before, -1, strays)
        stretch = grid.registered(chain, top, _reach(grid, chain[-1].row, after, 1, strays))
        votes = sum(stretch.top <= each.row < stretch.bottom for each in anchors)
        if 2 * len(chain) > votes and sum(not labels[anchors.index(each)].crossed for each in chain) > 1:
            found.append(stretch)
    return found


def _counted(labels: Sequence[Label]) -> Sequence[Label]:
    """Settle the thousands of labels that have a line through them, if only one way of counting fits what was read."""
    if not (step := usual_step([labels])):
        return labels
    meant = [meaning for each in labels for meaning in _meanings(each)]
    rows, starts = np.array([(each.row, each.depth - step * each.row) for each in meant]).T
    agree = np.abs(starts[:, None] - starts) <= step * (SLACK_ROWS + 0.2 * STRETCH * np.abs(rows[:, None] - rows))
    votes = agree.sum(axis=1)
    best = agree[votes.argmax()]
    if votes.max() < max(FEWEST_CROSSED, votes[np.abs(starts - starts[votes.argmax()]) > 500].max(initial=0) + 2):
        return labels
    settled = {each.row: each for each in compress(meant, best)}
    return [settled.get(each.row, each) for each in labels]


def _meanings(label: Label) -> list[Label]:
    """Give each label that this one may be, if a line hides a part of its thousands."""
    read = label.depth // 1000 % 10
    digits = HALF_HIDDEN.get(read, (read,)) if label.crossed else (read,)
    return [replace(label, depth=label.depth + 1000 * (digit - read), crossed=False) for digit in digits]


def register_by_hand(grid: Grid, given: Sequence[Anchor], found: Sequence[Registered]) -> Registered:
    """Register the stretch that holds the user's rows. Labels that agree with them pin the depths in between."""
    for each in found:
        rows = np.arange(each.top, each.bottom)
        apart = [abs(np.interp(a.row, rows, each.depths) - a.depth) / each.step for a in given]
        if max(apart) <= 2 * SLACK_ROWS:
            between = [a for a in each.anchors if min(abs(a.row - other.row) for other in given) > 10 * SLACK_ROWS]
            return grid.registered(sorted([*given, *between], key=lambda a: a.row), each.top, each.bottom)
    top, bottom = _reach(grid, given[0].row, None, -1, []), _reach(grid, given[-1].row, None, 1, [])
    for each in found:  # another pass may follow with no break in the grid
        top = max(top, each.bottom) if each.bottom < given[0].row else top
        bottom = min(bottom, each.top) if each.top > given[-1].row else bottom
    return grid.registered(given, top, bottom)


def _longest_chain(anchors: Sequence[Anchor], known_step: float | None) -> list[Anchor]:
    """Find the most labels that one scale joins, each to the next."""
    if not (step := usual_step([anchors], fewest=1)):
        return []
    interval = Counter(b.depth - a.depth for a, b in pairwise(anchors) if b.depth > a.depth).most_common(1)[0][0]
    chains = [[each] for each in anchors]
    for earlier, later in combinations(range(len(anchors)), 2):
        rows, depth = anchors[later].row - anchors[earlier].row, anchors[later].depth - anchors[earlier].depth
        allowed = SLACK_ROWS + min(STRETCH * rows, 0.15 * interval / step)
        if depth > 0 and abs(rows - depth / step) <= allowed and len(chains[earlier]) >= len(chains[later]):
            chains[later] = [*chains[earlier], anchors[later]]
    chain = max(chains, key=len)
    is_known = known_step and abs(step / known_step - 1) < STRETCH
    return chain if len(chain) >= (2 if is_known else FEWEST_LABELS) else []


def _step(chain: Sequence[Label | Anchor]) -> float:
    return (chain[-1].depth - chain[0].depth) / (chain[-1].row - chain[0].row)


def _off_by(anchor: Anchor, chain: Sequence[Anchor]) -> tuple[float, float]:
    """Give by how much a label differs from the depth to which a chain leads, and how much is only stretch."""
    nearest, step = min(chain, key=lambda each: abs(each.row - anchor.row)), _step(chain)
    rows = anchor.row - nearest.row
    return anchor.depth - nearest.depth - rows * step, step * (SLACK_ROWS + 0.2 * STRETCH * abs(rows))


def _is_on_lattice(anchor: Anchor, chain: Sequence[Anchor]) -> bool:
    """Tell whether a label stands where the chain would have one, whatever it reads as."""
    interval = np.gcd.reduce([round(each.depth) for each in chain])
    off, allowed = _off_by(anchor, chain)
    return bool(abs((anchor.depth - off + interval / 2) % interval - interval / 2) <= allowed)


def _is_misread(chain: Sequence[Anchor], other: Sequence[Anchor]) -> bool:
    """A 6 that is read as 8 in the thousands is read so ten times in a row, and makes a chain of its own."""
    off, allowed = _off_by(min(chain, key=lambda each: abs(each.row - other[0].row)), other)
    return abs(off - round(off, -3)) <= allowed


def _reach(grid: Grid, row: float, neighbour: float | None, direction: int, strays: Sequence[float]) -> int:
    """Give the row up to which the depth runs on beyond the outermost label of a chain.

    That is a break in the grid, or the end of the body. If labels that do not fit come first, the depth jumps
    somewhere before them, so none of those rows is trusted.
    """
    ends = [*grid.breaks[:, int(direction < 0)], 0 if direction < 0 else len(grid.paper)]
    end = min((each for each in ends if (each - row) * direction >= 0), key=lambda each: abs(each - row), default=row)
    between = [each for each in strays if min(row, end) < each < max(row, end)]
    if len(between) > 1 or (neighbour is not None and min(row, end) < neighbour < max(row, end)):
        end = row + direction
    return int(np.clip(round(end), 0, len(grid.paper)))
