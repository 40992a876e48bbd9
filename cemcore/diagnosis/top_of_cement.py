"""The top of cement: the base of the deepest long stretch of free pipe that has no more than patches of bond above it.

It does not mean good cement. Too shallow a top is the dangerous error, so doubt moves it down. Once the cement has
begun, a poor stretch further down is a gap in it, and moves nothing.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.scales import Scale
from cemcore.domain.units import METRES_PER, DepthUnit

# Of the bond index, or of the cemented share of the ring.
_FREE = 0.1  # the usual end of the free-pipe class
_BONDED = 0.22  # real free pipe can sag by a third, to 0.14, and the poorest cement of the field logs reads 0.3
_CEMENTED = 0.4  # the usual end of the bad class, where a transition is over at the latest
_SURE = 0.1  # a reading this far from a level counts in full for its side

# Our rules of thumb, checked on the field logs and on our simulator.
LONG_FREE_M = 12.0  # about a joint
_BOND_WEIGHT = 0.6  # bond is only a patch if the free pipe below it is at least this share of its length
_LONGEST_PATCH_M = 200.0  # more bond than this is the cement, however much free pipe lies below it
_BEGUN_M = 50.0  # and so much is enough where the pipe below it is poorly bonded, but not free
_SETTLED_M = 100.0  # a transition also ends near what so much cement below it reads
_SETTLED_SHARE = 0.75
_SHORTEST_GAP_M = 20.0
_GRADUAL_M = 10.0  # a shorter transition is one depth
_SHORTEST_M = 3.0  # of a patch, of good cement, and of the cement at the bottom of a log
_PATCH_GAP_M = 5.0
_MOST_NAMED = 4


@dataclass(frozen=True)
class TopOfCement:
    """Where the cement starts. `depth_m` is None if that is not on the log, and `note` then says why.

    `transition` is the depth over which free pipe fades into cement, where that is gradual. `patches` are bonded
    stretches in the free pipe above, and `gaps` are long bad ones in the cement below. `good_m` is the top of the
    first good, channel-free cement.
    """

    depth_m: float | None
    note: str
    transition: Interval | None = None
    patches: tuple[Interval, ...] = ()
    good_m: float | None = None
    gaps: tuple[Interval, ...] = ()

    def title(self, unit: DepthUnit) -> str:
        """Give the depth to the whole metre or foot, since it is found by the metre."""
        return whole_depth(self.depth_m, unit)

    def good_title(self, unit: DepthUnit) -> str:
        """Give the top of good cement likewise."""
        return whole_depth(self.good_m, unit)

    def details(self, unit: DepthUnit) -> str:
        """Give the note, the transition and the longest patches and gaps, in sentences."""
        sentences = [self.note]
        if self.transition:
            sentences.append(f"The change from free pipe is gradual, over {_range(self.transition, unit)}.")
        for title, found in (("Patches of bond in the free pipe", self.patches), ("Gaps in the cement", self.gaps)):
            longest = sorted(found, key=lambda each: -each.length_m)[:_MOST_NAMED]
            named = [_range(each, unit) for each in found if each in longest]
            if others := len(found) - len(named):
                named.append(f"and {others} shorter")
            if named:
                sentences.append(f"{title}: {'; '.join(named)}.")
        return " ".join(sentences)


def whole_depth(depth_m: float | None, unit: DepthUnit) -> str:
    """Write a depth to the whole metre or foot, or say that there is none."""
    return "not on the log" if depth_m is None else f"{depth_m / METRES_PER[unit]:,.0f} {unit}"


def _range(interval: Interval, unit: DepthUnit) -> str:
    return f"{interval.top_m / METRES_PER[unit]:,.0f}–{whole_depth(interval.bottom_m, unit)}"


def top_of_cement(ledger: pl.DataFrame, scale: Scale) -> TopOfCement:
    """Find the top of cement in a case's ledger. Invalid depth is skipped, and collars are bridged already."""
    valid = ledger.filter(pl.col("index").is_not_nan())
    if valid.is_empty():
        return TopOfCement(None, "No depth has valid data.")
    tops_m, bottoms_m = valid["top_m"].to_numpy(), valid["bottom_m"].to_numpy()
    index, lengths_m = valid.select(_as_labelled(scale)).to_series().to_numpy(), bottoms_m - tops_m

    top = _last_under(_FREE, index, lengths_m, _LONGEST_PATCH_M)
    top += _last_under(_BONDED, index[top:], lengths_m[top:], _BEGUN_M)
    if lengths_m[:top][index[:top] < _FREE].sum() < LONG_FREE_M:
        note = "There is no long stretch of free pipe above the cement."
        return TopOfCement(None, note, good_m=_good_m(ledger, scale, -np.inf))
    if lengths_m[top:].sum() < _SHORTEST_M:
        patches = _stretches(tops_m, bottoms_m, index >= _FREE, _PATCH_GAP_M)
        return TopOfCement(None, "The pipe is free to the bottom of the valid log.", patches=patches)

    if top + 1 < len(index) and index[top] < index[top + 1] / 2:
        top += 1  # this metre is mostly free pipe still
    depth_m = float(tops_m[top])
    settled = _SETTLED_SHARE * float(np.median(index[top:][tops_m[top:] < depth_m + _SETTLED_M]))
    first = _last_under(_FREE, index[:top], lengths_m[:top], np.inf) or top
    last = top + _last_under(min(settled, _CEMENTED), index[top:-1], lengths_m[top:-1], _SHORTEST_GAP_M)
    gradual = tops_m[last] - bottoms_m[first - 1] >= _GRADUAL_M
    cement = np.logical_or.accumulate(index[last:] >= _CEMENTED)
    bad = _stretches(tops_m[last:], bottoms_m[last:], cement & (index[last:] < _CEMENTED), _PATCH_GAP_M)
    return TopOfCement(
        depth_m,
        "Cement begins here. That does not mean good cement.",
        Interval(float(bottoms_m[first - 1]), float(tops_m[last])) if gradual else None,
        _stretches(tops_m[:first], bottoms_m[:first], index[:first] >= _FREE, _PATCH_GAP_M),
        _good_m(ledger, scale, depth_m),
        tuple(each for each in bad if each.length_m >= _SHORTEST_GAP_M),
    )


def _as_labelled(scale: Scale) -> pl.Expr:
    """Correct the index by the experts' labels.

    Any class above the worst means cement. The worst means free pipe, unless it is wide enough to hold poor bond too.
    """
    labelled, index = pl.col("basis") == "label", pl.col("index")
    return (
        pl.when(labelled & (pl.col("grade") > 1))
        .then(index.clip(_CEMENTED))
        .when(labelled & (scale.bond_cutoffs[0] <= _BONDED))
        .then(0.0)
        .otherwise(index)
    )


def _last_under(level: float, index: Floats, lengths_m: Floats, most_over_m: float) -> int:
    """How many pieces lie above the depth that best parts readings under the level from those over it.

    The search ends where those over it have outweighed the others for `most_over_m`.
    """
    votes = ((level - index) / _SURE).clip(-1, 1) * np.where(index > level, _BOND_WEIGHT, 1)
    totals = np.r_[0, (votes * lengths_m).cumsum()]
    ended = np.logical_or.accumulate(np.maximum.accumulate(totals) - totals > _BOND_WEIGHT * most_over_m)
    return int(totals[~ended].argmax())


def _good_m(ledger: pl.DataFrame, scale: Scale, from_m: float) -> float | None:
    below = ledger.filter(pl.col("top_m") >= from_m)
    good = below["state"].is_in(["good", "doubtful"]) & (below["grade"].fill_null(0) >= scale.isolates_from)
    found = _stretches(below["top_m"].to_numpy(), below["bottom_m"].to_numpy(), good.to_numpy(), gap_m=0)
    return found[0].top_m if found else None


def _stretches(tops_m: Floats, bottoms_m: Floats, marked: Mask, gap_m: float) -> tuple[Interval, ...]:
    """The runs of marked pieces that are long enough, joined over gaps up to the given length."""
    found: list[Interval] = []
    for start, stop in zip(*runs(marked), strict=True):
        top_m, bottom_m = float(tops_m[start]), float(bottoms_m[stop - 1])
        if bottom_m - top_m >= _SHORTEST_M:
            joins = found and top_m - found[-1].bottom_m <= gap_m
            found.append(Interval(found.pop().top_m if joins else top_m, bottom_m))
    return tuple(found)
