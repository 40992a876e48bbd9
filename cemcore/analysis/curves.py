"""Curves and features of a case, side by side on one depth axis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import SYNTHESISED, CaseSummary, Channel, ChannelSummary
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval, paint, runs
from cemcore.domain.kinds import KINDS, is_logarithmic, kind_of, of_kind
from cemcore.signals.depth import resample, step_m, stretches

MOST_CURVES = 16
_USUAL_CURVES = 8
_LEAST_COVERED = 1 / 3  # the share of its rows in which a curve must have readings to be chosen unasked
_JOINED_ROWS = 3  # flagged rows this close are one stretch


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` has a row for each depth and a column for each channel. It is NaN where nothing was logged."""

    case: str
    channels: Sequence[Channel]
    depth_m: Floats
    values: Floats

    @classmethod
    def of(cls, case: str, channels: Sequence[Channel], depth_m: Floats | None = None) -> "Curves":
        """Put channels on the depths given, else on those of the channel with the most rows."""
        depth_m = max((each.depth_m for each in channels), key=len) if depth_m is None else depth_m
        columns = [
            each.values if np.array_equal(each.depth_m, depth_m) else resample(each.depth_m, each.values, depth_m)
            for each in channels
        ]
        values = np.column_stack(columns).astype(float)
        return cls(case, channels, depth_m, np.where(np.isfinite(values), values, np.nan))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.channels]

    @property
    def logarithmic(self) -> list[str]:
        return [each.name for each in self.channels if is_logarithmic(each)]

    def prepared(self, logged: Iterable[str]) -> Floats:
        """The values, with the base-10 logarithm of these curves. A value with no logarithm becomes NaN."""
        values, columns = self.values.copy(), np.isin(self.names, list(logged))
        values[:, columns] = np.log10(np.where(values[:, columns] > 0, values[:, columns], np.nan))
        return values


def complete_rows(values: Floats) -> Mask:
    return np.isnan(values).sum(axis=1) == 0


def within(depth_m: Floats, intervals: Iterable[Interval]) -> Mask:
    edges = [edge for each in paint(intervals) for edge in (each.top_m, each.bottom_m)]
    return np.searchsorted(edges, depth_m, side="right") % 2 == 1


def _spans(depth_m: Floats, parts: Iterable[slice]) -> list[Interval]:
    """The depths that each stretch of rows stands for."""
    half_m = step_m(depth_m) / 2
    return [Interval(float(depth_m[rows.start] - half_m), float(depth_m[rows.stop - 1] + half_m)) for rows in parts]


def marked_spans(depth_m: Floats, mask: Mask) -> list[Interval]:
    """The depths that each run of marked rows stands for."""
    return _spans(depth_m, map(slice, *runs(mask)))


def flagged_stretches(depth_m: Floats, flagged: Mask) -> list[tuple[Interval, Ints]]:
    """Join the flagged rows that lie close together. Each stretch comes as its depths and its flagged rows."""
    parts = stretches(depth_m, flagged, gap_m=_JOINED_ROWS * step_m(depth_m))
    return list(
        zip(_spans(depth_m, parts), (part.start + np.flatnonzero(flagged[part]) for part in parts), strict=True)
    )


def resolve(wanted: Iterable[str], available: Sequence[str], case: str) -> list[str]:
    """The names as the case spells them, each once. Letter case matters only where it tells two curves apart."""
    spellings = {name.casefold(): name for name in reversed(available)} | {name: name for name in available}
    found = []
    for name in (each.strip() for each in wanted):
        if (spelled := spellings.get(name) or spellings.get(name.casefold())) is None:
            raise InputError(f"{case} has no curve {name!r}. Its curves are: {', '.join(available) or 'none'}.")
        found.append(spelled)
    if len(found := list(dict.fromkeys(found))) > MOST_CURVES:
        raise InputError(f"An analysis takes up to {MOST_CURVES} curves, and {len(found)} were chosen.")
    return found


def measured(case: CaseSummary) -> list[ChannelSummary]:
    """Return the curves of a case that a tool logged, leaving out arrays and synthesised curves."""
    return [each for each in case.channels if each.width == 1 and not each.name.endswith(SYNTHESISED)]


def rock_curves(case: CaseSummary) -> list[str]:
    """The usual curves, without those that describe the hole and its mud, and so differ from well to well."""
    kinds = {each.name: kind_of(each) for each in case.channels}
    return [name for name in usual_curves(case) if kinds[name] not in ("caliper", "correction", "photoelectric")]


def usual_curves(case: CaseSummary) -> list[str]:
    """A well-covered measured curve of each kind or, where few names are known, the first curves that vary."""
    curves = [each for each in measured(case) if each.high > each.low and each.role != "collars"]
    covered = [each for each in curves if (each.rows - each.nulls) / each.rows >= _LEAST_COVERED] or curves
    known = [each.name for kind in KINDS for each in of_kind(covered, kind)[:1]]
    return (known if len(known) >= 2 else [each.name for each in covered])[:_USUAL_CURVES]
