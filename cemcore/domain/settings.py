"""Numbers that a case needs beside its logs. Each may hold for the whole case or for one section."""

import math
from dataclasses import dataclass
from typing import Literal

from cemcore.domain.errors import InputError

Origin = Literal["user", "header", "measured", "assumed"]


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
    "solid_mrayl": Quantity("Solid above", "MRayl", 0.5, 8),
    "gas_mrayl": Quantity("Gas below", "MRayl", 0, 1.5),
    "mud_mrayl": Quantity("Mud impedance", "MRayl", 0.1, 6),
    "sample_us": Quantity("Waveform sample interval", "µs", 0.1, 100),
    "delay_us": Quantity("Waveform delay", "µs", -1000, 5000),
    "sonic_shift_m": Quantity("Sonic depth shift", "m", -100, 100),
    "ultrasonic_shift_m": Quantity("Ultrasonic depth shift", "m", -100, 100),
}
CALIBRATIONS = ("free_pipe_mv", "full_bond_mv", "solid_mrayl")
"""The keys of the references that can turn a verdict."""
REFERENCE_TITLES = {key: each.title for key, each in QUANTITIES.items()} | {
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
                f"{self.key} must be from {quantity.lowest:g} to {quantity.highest:g} {quantity.unit}, "
                f"not {self.value:g}."
            )

    @property
    def is_for_whole_case(self) -> bool:
        return (self.top_m, self.bottom_m) == (-math.inf, math.inf)


@dataclass(frozen=True)
class Reference:
    """A value that a grade rests on, and how it was arrived at, for the interpreter to check.

    Code tells references apart by their `key`, one of `REFERENCE_TITLES`. The `title` is only for display.
    """

    key: str
    value: float
    unit: str
    origin: Origin
    note: str = ""

    @property
    def title(self) -> str:
        return REFERENCE_TITLES[self.key]
