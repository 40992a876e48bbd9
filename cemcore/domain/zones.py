"""Zones that must be isolated, and the rule by which they are judged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Literal

from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit, format_length, format_range

Reported = Literal["good", "bad"]
LONGEST_TEXT = 300
MOST_ZONES = 200
DEMANDS = {"all_round": "coverage all round", "to_rock": "bond to the rock"}
ROUNDING_M = 1e-3  # lengths this close are equal, so that converting from feet cannot fail 100 ft


@dataclass(frozen=True)
class Rule:
    """The good, channel-free cement that a zone needs in one piece, and in all. A length of 0 asks for nothing.

    With `all_round`, cement counts only where a map or sectors show the whole ring. With `to_rock`, it counts only
    where a VDL shows bond to the rock.
    """

    continuous_m: float = 0.0
    cumulative_m: float = 0.0
    all_round: bool = False
    to_rock: bool = False

    def __post_init__(self) -> None:
        lengths = (self.continuous_m, self.cumulative_m)
        if not (all(0 <= length < math.inf for length in lengths) and max(lengths) >= 0.1):
            raise InputError("A rule needs a continuous or a cumulative length of at least 0.1 m, and neither below 0.")

    def is_met(self, longest_m: float, cumulative_m: float) -> bool:
        """Tell whether these lengths meet the rule."""
        return longest_m > self.continuous_m - ROUNDING_M and cumulative_m > self.cumulative_m - ROUNDING_M

    def title(self, unit: DepthUnit) -> str:
        """For example `30 m continuous`."""
        asked = {"continuous": self.continuous_m, "cumulative": self.cumulative_m}
        lengths = (f"{length_as_set(length_m, unit)} {kind}" for kind, length_m in asked.items() if length_m)
        return " and ".join([*lengths, *self.demands])

    def text(self, unit: DepthUnit, decimals: int) -> str:
        """Write the rule for the cell of a table, exactly enough for it to be imported again."""
        asked = {"continuous": self.continuous_m, "cumulative": self.cumulative_m}
        numbers = {kind: round(length_m / METRES_PER[unit], decimals) for kind, length_m in asked.items() if length_m}
        return " and ".join([*(f"{number:.12g} {unit} {kind}" for kind, number in numbers.items()), *self.demands])

    @property
    def demands(self) -> list[str]:
        """What it asks of the evidence, in words."""
        return [words for name, words in DEMANDS.items() if getattr(self, name)]


def length_as_set(length_m: float, unit: DepthUnit) -> str:
    """Write a rule's length in the unit in which it is whole, so that 30 m does not become 98.4 ft."""
    whole = (each for each in (unit, *METRES_PER) if abs(math.remainder(length_m, METRES_PER[each])) < ROUNDING_M)
    return format_length(length_m, next(whole, unit))


DEFAULT_RULE = Rule(continuous_m=30.0)
PRESETS = {
    "One barrier, metric": DEFAULT_RULE,
    "Two barriers in one, metric": Rule(continuous_m=60.0),
    "One barrier in pieces, metric": Rule(cumulative_m=30.0),
    "One barrier, imperial": Rule(continuous_m=100 * METRES_PER["ft"]),
    "Two barriers in one, imperial": Rule(continuous_m=200 * METRES_PER["ft"]),
    "One barrier in pieces, imperial": Rule(cumulative_m=100 * METRES_PER["ft"]),
    **{
        f"Between zones, casing {size}": Rule(continuous_m=length_ft * METRES_PER["ft"])
        for size, length_ft in (("up to 5½ in", 5), ("of 7 in", 10), ("of 9⅝ in", 15), ("of 10¾ in", 18))
    },
}
"""The presets that a workspace starts with. They are rules of thumb, and not the text of any regulation."""


@dataclass(frozen=True)
class Zone(Interval):
    """A depth interval that must be isolated. With no `rule` of its own, it is judged by the workspace's.

    `reported` is the good or bad of an earlier report. It is compared with the verdict, and never moves it.
    """

    name: str = ""
    purpose: str = ""
    criticality: str = ""
    reported: Reported | None = None
    rule: Rule | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.length_m):
            raise InputError("A zone needs a top and a bottom.")
        super().__post_init__()
        if max(map(len, (self.name, self.purpose, self.criticality))) > LONGEST_TEXT:
            raise InputError(f"A zone's name, purpose and criticality can have {LONGEST_TEXT} characters each.")
        if self.reported not in ("good", "bad", None):
            raise InputError(f"A zone is reported as good or bad, not as {self.reported!r}.")

    def details(self, unit: DepthUnit) -> list[str]:
        """Its depths, and its purpose, criticality and rule where it has them."""
        criticality = self.criticality and f"Criticality: {self.criticality}"
        rule = self.rule and f"Own rule: {self.rule.title(unit)}"
        texts = (format_range(self.top_m, self.bottom_m, unit), self.purpose, criticality, rule)
        return [text for text in texts if text]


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


def tidied(new: Sequence[Zone], beside: Sequence[Zone] = ()) -> list[Zone]:
    """Return zones with no stray spaces, depths to the micrometre, and a name like `Zone 3` where one is missing."""
    taken = {zone.name for zone in (*new, *beside)}
    unused = (name for number in count(1) if (name := f"Zone {number}") not in taken)

    def tidy(zone: Zone) -> Zone:
        name, purpose, criticality = (" ".join(text.split()) for text in (zone.name, zone.purpose, zone.criticality))
        top_m, bottom_m = (round(float(depth_m), 6) for depth_m in (zone.top_m, zone.bottom_m))
        rule = zone.rule and replace(
            zone.rule,
            continuous_m=round(float(zone.rule.continuous_m), 6),
            cumulative_m=round(float(zone.rule.cumulative_m), 6),
        )
        return Zone(top_m, bottom_m, name or next(unused), purpose, criticality, zone.reported, rule)

    return [tidy(zone) for zone in new]


def _corrects(new: Zone, old: Zone) -> bool:
    return new.name == old.name and 2 * new.overlap_m(old) > min(new.length_m, old.length_m)


def _stored_rule(new: Zone, stored: Sequence[Zone]) -> Rule | None:
    """Return the rule of the stored zone that this one repeats or corrects, if there is one."""
    (tidy,) = tidied([new])
    same = (old for old in stored if replace(old, name=old.name if new.name.strip() else tidy.name, rule=None) == tidy)
    corrected = (old for old in stored if new.name.strip() and _corrects(tidy, old))
    return next((old.rule for old in chain(same, corrected)), None)


def import_change(stored: Sequence[Zone], new: Sequence[Zone]) -> ZoneChange:
    """Return what importing zones does to the stored ones.

    A name may recur, as formations do. So a new zone replaces a stored one only as its correction: they have one name,
    and share more than half of the shorter one. A zone with no name is not added again where it is stored under any.
    A zone that comes with no rule keeps the one that it has been given here.
    """
    new = [zone if zone.rule else replace(zone, rule=_stored_rule(zone, stored)) for zone in new]
    named = tidied([zone for zone in new if zone.name.strip()])
    removed = [
        old for old in stored if old not in named and any(zone not in stored and _corrects(zone, old) for zone in named)
    ]
    kept = [zone for zone in stored if zone not in removed]
    nameless = {replace(zone, name="") for zone in kept}
    fresh = tidied([zone for zone in dict.fromkeys(new) if zone not in nameless], kept)
    return ZoneChange(tuple(zone for zone in dict.fromkeys(fresh) if zone not in kept), tuple(removed))
