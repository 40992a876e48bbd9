"""Zones that must be isolated, and the rule by which they are judged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit, format_length, format_range

Reported = Literal["good", "bad"]
LONGEST_TEXT = 300
MOST_ZONES = 200


@dataclass(frozen=True)
class Zone(Interval):
    """`reported` is the good or bad of an earlier report. It is compared with the verdict, and never moves it."""

    name: str = ""
    purpose: str = ""
    criticality: str = ""
    reported: Reported | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.length_m):
            raise InputError("A zone needs a top and a bottom.")
        super().__post_init__()
        if max(map(len, (self.name, self.purpose, self.criticality))) > LONGEST_TEXT:
            raise InputError(f"A zone's name, purpose and criticality can have {LONGEST_TEXT} characters each.")
        if self.reported not in ("good", "bad", None):
            raise InputError(f"A zone is reported as good or bad, not as {self.reported!r}.")

    def details(self, unit: DepthUnit) -> list[str]:
        """Its depths, and its purpose and criticality where it has them."""
        criticality = self.criticality and f"Criticality: {self.criticality}"
        return [text for text in (format_range(self.top_m, self.bottom_m, unit), self.purpose, criticality) if text]


@dataclass(frozen=True)
class ZoneChange:
    """One step in the editing of a case's zones, which is undone as a whole. It is false if it changes nothing."""

    added: tuple[Zone, ...] = ()
    removed: tuple[Zone, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    @property
    def title(self) -> str:
        """For example `2 zones added, 1 zone removed`."""
        counts = {"added": len(self.added), "removed": len(self.removed)}
        return ", ".join(f"{n} {'zone' if n == 1 else 'zones'} {verb}" for verb, n in counts.items() if n)


@dataclass(frozen=True)
class Rule:
    """The good, channel-free cement that a zone needs in one piece, and in all. A length of 0 asks for nothing."""

    continuous_m: float = 0.0
    cumulative_m: float = 0.0

    def __post_init__(self) -> None:
        lengths = (self.continuous_m, self.cumulative_m)
        if not (all(0 <= length < math.inf for length in lengths) and max(lengths) >= 0.1):
            raise InputError("A rule needs a continuous or a cumulative length of at least 0.1 m, and neither below 0.")

    def is_met(self, longest_m: float, cumulative_m: float) -> bool:
        """To within a millimetre, so that 100 ft meets a rule of 100 ft whatever the rounding."""
        return longest_m > self.continuous_m - 1e-3 and cumulative_m > self.cumulative_m - 1e-3

    def title(self, unit: DepthUnit) -> str:
        """For example `30 m continuous`."""
        asked = {"continuous": self.continuous_m, "cumulative": self.cumulative_m}
        return " and ".join(f"{format_length(length_m, unit)} {kind}" for kind, length_m in asked.items() if length_m)


DEFAULT_RULE = Rule(continuous_m=30.0)
# Rules of thumb, not the text of any regulation.
PRESETS = {
    "30 m continuous": DEFAULT_RULE,
    "30 m cumulative": Rule(cumulative_m=30.0),
    "100 ft continuous": Rule(continuous_m=100 * METRES_PER["ft"]),
    "100 ft cumulative": Rule(cumulative_m=100 * METRES_PER["ft"]),
    "5 ft continuous, for 4½ in casing": Rule(continuous_m=5 * METRES_PER["ft"]),
    "18 ft continuous, for 10¾ in casing": Rule(continuous_m=18 * METRES_PER["ft"]),
}


def tidied(new: Sequence[Zone], beside: Sequence[Zone] = ()) -> list[Zone]:
    """Return zones with no stray spaces, depths to the micrometre, and a name like `Zone 3` where one is missing."""
    taken = {zone.name for zone in (*new, *beside)}
    unused = (name for number in count(1) if (name := f"Zone {number}") not in taken)

    def tidy(zone: Zone) -> Zone:
        name, purpose, criticality = (" ".join(text.split()) for text in (zone.name, zone.purpose, zone.criticality))
        depths = (round(float(depth_m), 6) for depth_m in (zone.top_m, zone.bottom_m))
        return Zone(next(depths), next(depths), name or next(unused), purpose, criticality, zone.reported)

    return [tidy(zone) for zone in new]


def import_change(stored: Sequence[Zone], new: Sequence[Zone]) -> ZoneChange:
    """Return what importing zones does to the stored ones.

    A name may recur, as formations do. So a new zone replaces a stored one only as its correction: they have one name,
    and share more than half of the shorter one. A zone with no name is not added again where it is stored under any.
    """
    named = tidied([zone for zone in new if zone.name.strip()])
    removed = [
        old
        for old in stored
        if old not in named
        and any(
            zone.name == old.name and zone not in stored and 2 * zone.overlap_m(old) > min(zone.length_m, old.length_m)
            for zone in named
        )
    ]
    kept = [zone for zone in stored if zone not in removed]
    nameless = {replace(zone, name="") for zone in kept}
    fresh = tidied([zone for zone in dict.fromkeys(new) if zone not in nameless], kept)
    return ZoneChange(tuple(zone for zone in dict.fromkeys(fresh) if zone not in kept), tuple(removed))
