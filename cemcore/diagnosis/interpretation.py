"""The well in a few intervals, as an interpreter would write it up.

An interval's class, and what it counts as, always come from the depths in it. So however intervals are merged, one
counts as good only if all of it is sure cement.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import Lengths, length_rounded_down
from cemcore.diagnosis.ledger import State
from cemcore.domain.arrays import Floats
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_length

MOST_INTERVALS = 40
_MOST_COMPUTED = 34  # which leaves the interpreter room to split some
_MOST_BARRIERS = 12  # each takes two edges, and the rest of the well needs some too
_SLIVER_M = 10.0  # an interval that is thinner, and within a class of its neighbour, is not worth a row
_STATE_WEIGHT = 2.0  # a change of what cement counts as weighs as much as so many classes
_SAME_DEPTH_M = 0.01
_USUAL = (0.1, 0.9)  # the quantiles between which an interval's classes are said to range


@dataclass(frozen=True)
class Described(Interval):
    """One interval. `grade` is None where most of it has none, and `author` is whoever wrote the comment."""

    grade: int | None
    state: State
    comment: str
    author: str = ""


def interpretation(diagnosis: Diagnosis) -> list[Described]:
    """Divide a log into at most `MOST_INTERVALS`. The interpreter's own intervals lie over the computed ones."""
    depths, own = _Depths(diagnosis), diagnosis.opinion.intervals
    top_m, bottom_m = depths.edges_m[[0, -1]]
    key_m = [*_edges(_barriers(diagnosis, depths)), diagnosis.standing_top_m or top_m]
    edges_m = depths.simplified(np.union1d(depths.edges_m, np.clip(key_m, top_m, bottom_m)), key_m, [], _MOST_COMPUTED)
    for each in own:
        edges_m = edges_m[(edges_m < each.top_m - _SAME_DEPTH_M) | (edges_m > each.bottom_m + _SAME_DEPTH_M)]
    edges_m = np.unique(np.r_[edges_m, _edges(own), top_m, bottom_m].clip(top_m, bottom_m))
    if len(edges_m) - 1 > MOST_INTERVALS:
        edges_m = depths.simplified(edges_m, key_m, _edges(own), MOST_INTERVALS)
    found = []
    for span in (Interval(*pair) for pair in pairwise(edges_m.tolist())):
        grade, state, comment = depths.described(span)
        worded = next((each for each in own if each.comment and each.overlap_m(span)), None)
        words = (worded.comment, worded.author) if worded else (comment, "")
        found.append(Described(span.top_m, span.bottom_m, grade, state, *words))
    return found


def _edges(intervals: Iterable[Interval]) -> list[float]:
    return [depth_m for each in intervals for depth_m in (each.top_m, each.bottom_m)]


def _barriers(diagnosis: Diagnosis, depths: "_Depths") -> list[Interval]:
    """Choose the stretches of sure cement that keep a row of their own: first those that pass a zone."""
    places = [place for each in diagnosis.marked.values() for place in diagnosis.qualifying(each)]
    sure = Lengths.of(depths.edges_m, depths.state == "good")
    long_enough = sure.qualifying(diagnosis.rule)
    wanted = (x for x in sure.stretches if x in long_enough or any(map(x.overlap_m, places)))
    return sorted(wanted, key=lambda x: (not any(map(x.overlap_m, places)), -x.length_m))[:_MOST_BARRIERS]


class _Depths:
    """The intervals of a diagnosis that stand, as arrays."""

    def __init__(self, diagnosis: Diagnosis) -> None:
        rows = diagnosis.standing_intervals
        self.diagnosis, self.edges_m = diagnosis, np.r_[rows["top_m"][0], rows["bottom_m"].to_numpy()]
        self.state, self.reason = rows["state"].to_numpy(), rows["reason"].to_numpy()
        self.grade = rows["grade"].cast(pl.Float64).to_numpy()

    def simplified(self, edges_m: Floats, key_m: Sequence[float], own_m: Sequence[float], most: int) -> Floats:
        """Drop the edge between the most alike neighbours again and again, as Ward's clustering does.

        The edges in `key_m` go only when no others are left to go, and those of the interpreter's `own_m` go last.
        """
        states = [_STATE_WEIGHT * (self.state == each) for each in ("good", "channel", "unknown")]
        values = np.column_stack([np.nan_to_num(self.grade), *states]) * np.diff(self.edges_m)[:, None]
        sums = np.column_stack([np.interp(edges_m, self.edges_m, np.r_[0, each.cumsum()]) for each in values.T])
        rank = np.select([np.isin(edges_m, own_m), np.isin(edges_m, key_m)], [2, 1], 0)
        while len(lengths_m := np.diff(edges_m)) > 1:
            steps = (np.diff(np.diff(sums, axis=0) / lengths_m[:, None], axis=0) ** 2).sum(axis=1)
            costs = steps / (1 / lengths_m[:-1] + 1 / lengths_m[1:])
            cheapest = np.where(rank[1:-1] == rank[1:-1].min(), costs, np.inf).argmin()
            if len(lengths_m) <= most and (own_m or rank[cheapest + 1] or costs[cheapest] >= _SLIVER_M):
                break
            kept = np.arange(len(edges_m)) != cheapest + 1
            edges_m, sums, rank = edges_m[kept], sums[kept], rank[kept]
        return edges_m

    def described(self, span: Interval) -> tuple[int | None, State, str]:
        """Give an interval's class, what it counts as, and a comment."""
        edges_m = self.edges_m.clip(span.top_m, span.bottom_m)
        lengths_m, scale = np.diff(edges_m), self.diagnosis.scale
        states: tuple[State, ...] = ("poor", "channel", "unknown", "doubtful", "good")
        total_m = {each: lengths_m[self.state == each].sum() for each in states}
        state = max(states[:2], key=total_m.__getitem__)
        if total_m["unknown"] > span.length_m / 2:
            return None, "unknown", f"Not graded: {self._main_reason('unknown', lengths_m)}."
        if not total_m[state]:
            state = "doubtful" if total_m["doubtful"] or total_m["unknown"] else "good"
        graded = np.isfinite(self.grade) & (lengths_m > 0)
        if not graded.any():
            return None, state, f"{self._main_reason(state, lengths_m).capitalize()}."
        low, grade, high = np.quantile(
            self.grade[graded], [_USUAL[0], 0.5, _USUAL[1]], weights=lengths_m[graded], method="inverted_cdf"
        ).astype(int)
        comment = " ".join(self._sentences(span, state, (low, high), edges_m))
        # Good cement with a bad streak in it does not have the class of a barrier.
        return int(min(grade, scale.isolates_from - 1) if state in states[:2] else grade), state, comment

    def _sentences(self, span: Interval, state: State, classes: tuple[int, int], edges_m: Floats) -> Iterator[str]:
        diagnosis, unit, lengths_m = self.diagnosis, self.diagnosis.case.depth_unit, np.diff(edges_m)
        if state == "good":
            is_enough = diagnosis.rule.is_met(span.length_m, span.length_m)
            yield f"Sure cement, {'long enough for' if is_enough else 'shorter than'} the rule."
            return
        reads_good = Lengths.of(edges_m, np.isin(self.state, ["good", "doubtful"]))
        if state == "doubtful":
            yield f"Reads good. In doubt: {self._main_reason('doubtful', lengths_m) or 'a gap in the log'}."
        elif span.bottom_m <= (diagnosis.standing_top_m or -np.inf):
            yield "No cement." if classes[1] == 1 else "Some bond, above the top of cement."
        elif reads_good.cumulative_m > span.length_m / 2:
            yield "Mostly good, but broken by streaks."
        else:
            yield f"Varies from class {classes[0]} to {classes[1]}." if classes[0] < classes[1] else "Reads evenly."
        if state != "doubtful" and reads_good.longest:
            yield f"Good cement runs for {length_rounded_down(reads_good.longest_m, unit)} at most."
        for other, words in (("channel", "A channel runs through {}."), ("unknown", "{} cannot be graded.")):
            if length_m := lengths_m[self.state == other].sum():
                yield words.format(format_length(length_m, unit))

    def _main_reason(self, state: State, lengths_m: Floats) -> str:
        here = (self.state == state) & (lengths_m > 0)
        reasons = dict.fromkeys(self.reason[here])
        return str(max(reasons, key=lambda each: lengths_m[here & (self.reason == each)].sum(), default=""))
