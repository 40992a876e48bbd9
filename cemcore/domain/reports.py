"""What a report covers, and a report that has been issued."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from cemcore.domain.cases import CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit, format_range

SHORTEST_RANGE_M = 1.0  # grades are by the metre


@dataclass(frozen=True)
class Scope:
    """The depths that a report covers, whether it is the `full` one, and the scale of its log. None is the default."""

    top_m: float | None = None
    bottom_m: float | None = None
    full: bool = False
    depth_scale: int | None = None

    def __post_init__(self) -> None:
        if any(each is not None and not math.isfinite(each) for each in (self.top_m, self.bottom_m)):
            raise InputError("The top and the bottom of a report must be numbers.")
        if self.top_m is not None and self.bottom_m is not None and self.top_m >= self.bottom_m:
            raise InputError("The top of a report must be shallower than its bottom.")
        if self.depth_scale is not None and self.depth_scale < 1:
            raise InputError("A depth scale is a number such as 500, for 1:500.")

    @property
    def is_ranged(self) -> bool:
        return self.top_m is not None or self.bottom_m is not None

    def asked(self) -> Interval:
        """Return the depths that were asked for, which are endless where no limit was given."""
        return Interval.between(self.top_m, self.bottom_m)

    def window(self, case: CaseSummary) -> Interval:
        """Return the logged depths among those that were asked for."""
        asked, logged = self.asked(), Interval(case.top_m, case.bottom_m)
        if asked.overlap_m(logged) < min(SHORTEST_RANGE_M, logged.length_m):
            raise InputError(
                f"The depth range must hold at least a metre of the log, which covers "
                f"{format_range(case.top_m, case.bottom_m, case.depth_unit)}."
            )
        return asked.intersection(logged)


@dataclass(frozen=True)
class Basis:
    """What a report rested on: its `answers` in words, and a digest of each of its `sources`, by name.

    The `digest` of all its inputs holds only for one version of cemcore, so an issued report has none.
    """

    answers: Mapping[str, str]
    sources: Mapping[str, str]
    digest: str = ""

    def changes(self, now: "Basis") -> list[str]:
        """List how things are now different, the answers first. What only one of the two knows of is no change."""
        named = [
            *(
                f"{what} was {then} and is now {now.answers[what]}"
                for what, then in self.answers.items()
                if now.answers.get(what, then) != then
            ),
            *(f"{what} changed" for what, then in self.sources.items() if now.sources.get(what, then) != then),
        ]
        return named or (["something that it rests on changed"] if self.digest and self.digest != now.digest else [])


@dataclass(frozen=True)
class Revision:
    """An issued report of a case. They are numbered from 1, and never change.

    `top_m` and `bottom_m` are the logged depths that it covers, and `sha256` is that of its PDF.
    """

    number: int
    author: str
    time: datetime
    note: str
    top_m: float
    bottom_m: float
    is_full: bool
    scale: str
    basis: Basis = field(repr=False)
    sha256: str = ""

    @property
    def issued(self) -> str:
        """For example `02 Jan 2027 09:30 UTC`. It is in UTC, so that it reads the same wherever it is shown."""
        return f"{self.time:%d %b %Y %H:%M} UTC"

    def covers(self, unit: DepthUnit) -> str:
        """For example `Short, 1,000–1,200 m`."""
        return f"{'Full' if self.is_full else 'Short'}, {format_range(self.top_m, self.bottom_m, unit)}"
