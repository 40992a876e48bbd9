"""Depth intervals `[top_m, bottom_m)` and the whole-metre segments on which everything is scored."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.errors import InputError


@dataclass(frozen=True)
class Interval:
    """A stretch of measured depth. The top belongs to it, the bottom does not."""

    top_m: float
    bottom_m: float

    def __post_init__(self) -> None:
        if not self.top_m < self.bottom_m:
            raise InputError("The top must be shallower than the bottom.")

    @staticmethod
    def between(top_m: float | None, bottom_m: float | None) -> "Interval":
        """Make an interval that is endless at whichever end is None."""
        return Interval(-math.inf if top_m is None else top_m, math.inf if bottom_m is None else bottom_m)

    @property
    def length_m(self) -> float:
        return self.bottom_m - self.top_m

    def overlap_m(self, other: "Interval") -> float:
        return max(0.0, min(self.bottom_m, other.bottom_m) - max(self.top_m, other.top_m))

    def intersection(self, other: "Interval") -> "Interval":
        """Return the depths that both have. They must overlap."""
        return Interval(max(self.top_m, other.top_m), min(self.bottom_m, other.bottom_m))


class Spanning(Protocol):
    """Any dataclass that has a top and a bottom."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def top_m(self) -> float: ...

    @property
    def bottom_m(self) -> float: ...


EVERYTHING = Interval(-math.inf, math.inf)
AnySpan = TypeVar("AnySpan", bound=Spanning)


def overlapping(ordered: Sequence[Spanning], interval: Spanning) -> slice:
    """Find which of some intervals, given from the top down and with no overlaps, another one overlaps."""
    first = bisect_right(ordered, interval.top_m, key=lambda each: each.bottom_m)
    return slice(first, bisect_left(ordered, interval.bottom_m, key=lambda each: each.top_m))


def paint(strokes: Iterable[AnySpan]) -> list[AnySpan]:
    """What stays visible when each stroke is laid over the ones before it, from the top down."""
    visible: list[AnySpan] = []
    for stroke in strokes:
        rows = overlapping(visible, stroke)
        covered = visible[rows]
        above = [replace(old, bottom_m=stroke.top_m) for old in covered[:1] if old.top_m < stroke.top_m]
        below = [replace(old, top_m=stroke.bottom_m) for old in covered[-1:] if old.bottom_m > stroke.bottom_m]
        visible[rows] = [*above, stroke, *below]
    return visible


def runs(mask: Mask) -> tuple[Ints, Ints]:
    """The start and the exclusive stop of every run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def segments(depth_m: Floats) -> Ints:
    """The top of every whole metre `[k, k + 1)` from the first depth to the last."""
    return np.arange(math.floor(depth_m[0]), math.floor(depth_m[-1]) + 1)


def covered_share(intervals: Iterable[Interval], tops_m: Ints) -> Floats:
    """How much of each segment the intervals cover, from 0 to 1. Where they overlap, it counts once."""
    flat = paint(intervals)
    if not flat:
        return np.zeros(len(tops_m))
    edges = np.array([(each.top_m, each.bottom_m) for each in flat])
    lengths = edges[:, 1] - edges[:, 0]
    covered_above = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()]).ravel()
    return np.interp(tops_m + 1, edges.ravel(), covered_above) - np.interp(tops_m, edges.ravel(), covered_above)
