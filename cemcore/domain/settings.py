"""Numbers that a case needs beside its logs. Each may hold for the whole case or for one section."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval, paint
from cemcore.domain.units import DepthUnit, format_range

Origin = Literal["user", "header", "field", "measured", "expected", "assumed"]
ORIGINS: dict[Origin, str] = {
    "field": "From the field's job",
    "header": "From the file",
    "assumed": "Assumed",
    "expected": "Expected of the job",
    "measured": "Measured",
    "user": "Set by the user",
}
"""Where a value can come from. Of two settings, the one whose origin is listed later holds."""


@dataclass(frozen=True)
class Quantity:
    """What a setting means, and the values that are believable for it."""

    title: str
    unit: str
    lowest: float
    highest: float


SOLID_MRAYL, GAS_MRAYL = 2.6, 0.3  # the usual thresholds, where nothing better is known
QUANTITIES = {
    "casing_od_in": Quantity("Casing outer diameter", "in", 1, 40),
    "casing_weight_lb_ft": Quantity("Casing weight", "lb/ft", 1, 500),
    "casing_wall_in": Quantity("Casing wall", "in", 0.05, 2.5),
    "free_pipe_mv": Quantity("Free-pipe amplitude", "mV", 0.01, 100_000),
    "full_bond_mv": Quantity("Full-bond amplitude", "mV", 0.001, 100_000),
    "free_pipe_db_ft": Quantity("Attenuation of free pipe", "dB/ft", 0.01, 10),
    "full_bond_db_ft": Quantity("Attenuation at full bond", "dB/ft", 1, 30),
    "run_number": Quantity("Run, where its gain is its own", "", 1, 99),
    "solid_mrayl": Quantity("Solid above", "MRayl", 0.5, 8),
    "gas_mrayl": Quantity("Gas below", "MRayl", 0, 1.5),
    "mud_mrayl": Quantity("Mud impedance", "MRayl", 0.1, 6),
    "fluid_density_sg": Quantity("Fluid density", "sg", 0.3, 3),
    "slurry_density_sg": Quantity("Slurry density", "sg", 0.3, 3),
    "slurry_strength_mpa": Quantity("Cement strength", "MPa", 0.3, 100),
    "sample_us": Quantity("Waveform sample interval", "µs", 0.1, 100),
    "delay_us": Quantity("Waveform delay", "µs", -1000, 5000),
    "sonic_shift_m": Quantity("Sonic depth shift", "m", -100, 100),
    "ultrasonic_shift_m": Quantity("Ultrasonic depth shift", "m", -100, 100),
}
CALIBRATIONS = ("free_pipe_mv", "full_bond_mv", "free_pipe_db_ft", "full_bond_db_ft", "solid_mrayl", "cement_mrayl")
"""The keys of the references that can turn a verdict."""
REFERENCE_TITLES = {key: each.title for key, each in QUANTITIES.items()} | {
    "cement_mrayl": "Cement above",
    "slurry_mrayl": "Impedance of the slurry",
    "casing_time": "Casing transit time",
    "casing_gate": "Casing gate",
}
"""Every setting can be a reference. The others can only be measured."""


@dataclass(frozen=True)
class Setting:
    """One value, where it came from, and the depths over which it holds."""

    key: str
    value: float
    origin: Origin = "user"
    top_m: float = -math.inf
    bottom_m: float = math.inf

    def __post_init__(self) -> None:
        if self.key not in QUANTITIES:
            raise InputError(f"There is no setting {self.key!r}. The settings are {', '.join(QUANTITIES)}.")
        quantity = QUANTITIES[self.key]
        if not quantity.lowest <= self.value <= quantity.highest:
            raise InputError(
                f"“{quantity.title}” must be from {quantity.lowest:g} to {quantity.highest:g} {quantity.unit}, "
                f"not {self.value:g}."
            )

    @property
    def is_for_whole_case(self) -> bool:
        return (self.top_m, self.bottom_m) == (-math.inf, math.inf)

    @property
    def precedence(self) -> tuple[float, ...]:
        """Where settings overlap, the highest holds: a user's over a header's, then the shorter, then the deeper."""
        return list(ORIGINS).index(self.origin), self.top_m - self.bottom_m, self.top_m, -self.bottom_m


def in_force(settings: Iterable[Setting], key: str) -> list[Setting]:
    """Cut the settings of one key to the depths at which each holds, and list them from the top down.

    Their order matters only if two have the same origin and depths: then the later one corrects the earlier.
    """
    own = (each for each in settings if each.key == key and each.top_m < each.bottom_m)
    return paint(sorted(own, key=lambda each: each.precedence))


@dataclass(frozen=True)
class Reference:
    """A value that a grade rests on, and how it was arrived at, for the interpreter to check.

    Code tells references apart by their `key`, one of `REFERENCE_TITLES`. The `title` is only for display.
    One that is not known has a plausible range from `low` to `high`, across which verdicts are tried. In an assessment,
    no two references of one key overlap. `wanted` names the one missing fact that would narrow the range. A value that
    somebody typed has no range, but keeps the one that it would have had, from `expected_low` to `expected_high`.
    """

    key: str
    value: float
    unit: str
    origin: Origin
    note: str = ""
    low: float | None = None
    high: float | None = None
    top_m: float = -math.inf
    bottom_m: float = math.inf
    wanted: str = ""
    expected_low: float | None = None
    expected_high: float | None = None

    @property
    def title(self) -> str:
        return REFERENCE_TITLES[self.key]

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest plausible value. Both are the value itself if that is known."""
        return self.value if self.low is None else self.low, self.value if self.high is None else self.high

    @property
    def plausible(self) -> str:
        """The range in words, such as `2.4–6 mV`. It is empty for a value that is known."""
        return "" if self.low is None else f"{self.low:.3g}–{self.high:.3g} {self.unit}".strip()

    @property
    def explained(self) -> str:
        """The note, followed by the range if there is one."""
        return f"{self.note} The verdicts allow for {self.plausible}.".strip() if self.plausible else self.note

    def widened(self, value: float) -> "Reference":
        """Return the reference with a range that takes in this value."""
        ends = (*self.range, self.value, value)
        return replace(self, low=min(ends), high=max(ends))


def resolved(references: Sequence[Reference]) -> list[Reference]:
    """Cut references to the depths at which each holds. Where two of one key overlap, the one listed first does."""
    pieces: list[Reference] = []
    for key in dict.fromkeys(each.key for each in references):
        for piece in paint(each for each in reversed(references) if each.key == key):
            if pieces and pieces[-1] == replace(piece, top_m=pieces[-1].top_m, bottom_m=piece.top_m):
                piece = replace(piece, top_m=pieces.pop().top_m)
            pieces.append(piece)
    return pieces


def references_over(references: Iterable[Reference], where: Interval) -> list[Reference]:
    """Keep the references that hold somewhere in an interval."""
    return [each for each in references if each.top_m < where.bottom_m and each.bottom_m > where.top_m]


def reference_at(references: Iterable[Reference], key: str, depth_m: float) -> Reference | None:
    """Find the reference of a key that holds at a depth."""
    return next((each for each in references if each.key == key and each.top_m <= depth_m < each.bottom_m), None)


def values_at(
    pieces: Iterable[Setting | Reference], key: str, depth_m: Floats, default: float | Floats = np.nan
) -> Floats:
    """Give the value of a key at each depth, from settings or references that do not overlap."""
    values = np.full(len(depth_m), default, dtype=float)
    for each in pieces:
        if each.key == key:
            values[(depth_m >= each.top_m) & (depth_m < each.bottom_m)] = each.value
    return values


@dataclass(frozen=True)
class Section:
    """A stretch that seems to need a reference of its own, such as a liner or a lead slurry. It is a suggestion."""

    top_m: float
    bottom_m: float
    title: str
    evidence: str
    key: str
    value: float

    @property
    def offer(self) -> str:
        """The setting in words, such as `Full-bond amplitude 4.2 mV`."""
        return f"{QUANTITIES[self.key].title} {self.value:g} {QUANTITIES[self.key].unit}"

    def line(self, unit: DepthUnit) -> str:
        """The whole suggestion in words."""
        return f"{self.title} at {format_range(self.top_m, self.bottom_m, unit)}: {self.offer}. {self.evidence}"

    def setting(self, origin: Origin = "user") -> Setting:
        """Return the setting that accepts the suggestion."""
        return Setting(self.key, self.value, origin, self.top_m, self.bottom_m)
