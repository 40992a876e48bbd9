"""A case is one logging pass of one well: its channels, each on its own depth axis, and its settings."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import Picture, Traced
from cemcore.domain.roles import ROLES, Tool, measurement
from cemcore.domain.settings import Setting, in_force, values_at
from cemcore.domain.units import DepthUnit

Role = str
"""A key of `ROLES`."""
Source = Literal["sonic", "ultrasonic", "combined"]
SOURCES: tuple[Source, ...] = get_args(Source)
SYNTHESISED = " (synthesised)"  # ends the name of a channel that a model made, so that it is marked wherever it goes
NO_LOG = "(no log)"  # the empty channel that keeps the depths of a case whose files were all taken out
MEASURED_BY: dict[Source, tuple[Role, ...]] = {
    tool: tuple(role for role, each in ROLES.items() if each.graded and each.tool == tool) for tool in get_args(Tool)
}
IDENTITY_TITLES = {
    "COMP": "Operator",
    "FLD": "Field",
    "UWI": "Well ID",
    "LOC": "Location",
    "CNTY": "County",
    "STAT": "State",
    "CTRY": "Country",
    "LMF": "Log measured from",
    "PDAT": "Permanent datum",
    "EKB": "Elevation of the kelly bushing",
    "EDF": "Elevation of the drill floor",
    "EGL": "Elevation of the ground",
    "SRVC": "Logged by",
    "TOOL": "Tool",
    "DATE": "Log date",
    "RUN": "Run",
}
"""What a header says of the well and the job beside the well's name, by LAS mnemonic."""
ELEVATIONS = ("EKB", "EDF", "EGL")


def check_source(source: str) -> None:
    """Refuse a name that is not one of `SOURCES`."""
    if source not in SOURCES:
        raise InputError(f"There is no source {source!r}. The sources are {', '.join(SOURCES)}.")


def sources_of(roles: Iterable[Role | None]) -> tuple[Source, ...]:
    """The measurements that these roles provide."""
    present = set(roles)
    return tuple(source for source, needed in MEASURED_BY.items() if present.intersection(needed))


@dataclass(frozen=True, eq=False)
class Channel:
    """A curve `(rows,)` or an array `(rows, width)` in float32, NaN where null, on strictly increasing depths.

    With a role, it is in that role's unit. A waveform's timing is in the case's settings. A channel
    that was read from a print is `traced`.
    """

    name: str
    unit: str
    depth_m: Floats
    values: Floats
    role: Role | None = None
    traced: Traced | None = None

    def __post_init__(self) -> None:
        if len(self.depth_m) != len(self.values):
            raise InputError(f"{self.name} has {len(self.values)} rows for {len(self.depth_m)} depths.")
        if self.role and self.name.endswith(SYNTHESISED):
            raise InputError(f"{self.name} was not measured, so it cannot play a role in grading.")

    @property
    def width(self) -> int:
        return 1 if self.values.ndim == 1 else self.values.shape[1]

    @property
    def ends_m(self) -> tuple[float, float]:
        return float(self.depth_m[0]), float(self.depth_m[-1])

    def in_unit_of(self, role: Role | None) -> "Channel":
        """Convert the channel to a role's unit. It comes back as it is if its own unit is not known for that role."""
        for unit, factors in measurement(role).in_units.items():
            if unit != self.unit and (scale := units.factor(self.unit, factors)):
                values = self.values if scale == 1 else self.values * np.float32(scale)
                return replace(self, unit=unit, values=values, traced=self.traced and self.traced.scaled(scale))
        return self

    def summary(self) -> "ChannelSummary":
        sample = self.values[:: max(1, self.values.size // 100_000)]
        sample = sample[np.isfinite(sample)]
        low, high = np.percentile(sample, [1, 99]).tolist() if sample.size else (0.0, 0.0)
        nulls = int(np.count_nonzero(np.isnan(self.values)))
        return ChannelSummary(
            self.name, self.role, self.unit, len(self.depth_m), self.width, nulls, low, high, self.traced
        )


@dataclass(frozen=True)
class Finding:
    """Something noticed or repaired on import: where, what, what was done, and what the user can do about it."""

    where: str
    what: str
    action: str
    advice: str = ""  # for the screen and the terminal. A report leaves it out


@dataclass(frozen=True)
class SourceFile:
    """A file that a case was read from, with the well that its header names, if any, and what it holds."""

    name: str
    sha256: str
    well: str = field(default="", compare=False)
    channels: tuple[str, ...] = field(default=(), compare=False)
    top_m: float = field(default=0.0, compare=False)
    bottom_m: float = field(default=0.0, compare=False)
    picture: Picture | None = field(default=None, compare=False, repr=False)  # of a print, until it is stored


@dataclass(frozen=True, eq=False)
class Part:
    """The log that one import gave a case, and the case's channel in which each of its channels was `placed`."""

    log: "Case"
    placed: Mapping[str, str]
    forced: bool = False  # a person sent it to this case, so it is spliced on however far it overlaps


@dataclass(frozen=True, eq=False)
class Case:
    """No two channels share a name or a role. Settings are read only by depth, as any of them may vary with it."""

    name: str
    well: str
    channels: tuple[Channel, ...]
    depth_unit: DepthUnit = "m"
    settings: tuple[Setting, ...] = ()
    findings: tuple[Finding, ...] = ()
    files: tuple[SourceFile, ...] = ()
    simulated: bool = False
    identity: Mapping[str, str] = field(default_factory=dict)  # by the keys of IDENTITY_TITLES
    remarks: tuple[str, ...] = ()  # what the logging crew wrote in the files' headers
    parts: tuple[Part, ...] = ()  # of a merged case; a stored one is read with them only to change its files

    @property
    def sources(self) -> tuple[Source, ...]:
        return sources_of(channel.role for channel in self.channels)

    def summary(self) -> "CaseSummary":
        top_m = min(float(channel.depth_m[0]) for channel in self.channels)
        bottom_m = max(float(channel.depth_m[-1]) for channel in self.channels)
        channels = tuple(channel.summary() for channel in self.channels)
        return CaseSummary(self.name, self.well, top_m, bottom_m, self.depth_unit, channels, self.simulated)

    def channel(self, role: Role) -> Channel | None:
        """Find the channel that plays a role, in that role's unit even if it was built or stored in another."""
        return next((channel.in_unit_of(role) for channel in self.channels if channel.role == role), None)

    def holding(self, key: str, depth_m: float) -> Setting | None:
        """Find the setting of a key that holds at a depth."""
        there = (each for each in reversed(self.settings) if each.key == key and each.top_m <= depth_m < each.bottom_m)
        return max(there, key=lambda each: each.precedence, default=None)

    def setting_at(self, key: str, depth_m: Floats, default: float | Floats = np.nan) -> Floats:
        """The value of a setting at each depth."""
        return values_at(in_force(self.settings, key), key, depth_m, default)

    def sample_times_us(self, samples: Floats, depth_m: float) -> Floats | None:
        """When the waveform's samples were taken at a depth, or None if no sample interval is known there."""
        step, delay = self.holding("sample_us", depth_m), self.holding("delay_us", depth_m)
        return samples * step.value + (delay.value if delay else 0) if step else None


@dataclass(frozen=True)
class ChannelSummary:
    """A channel without its values. A curve has width 1. 98% of the values lie from `low` to `high`."""

    name: str
    role: Role | None
    unit: str
    rows: int
    width: int
    nulls: int
    low: float = 0.0
    high: float = 0.0
    traced: Traced | None = None


@dataclass(frozen=True)
class CaseSummary:
    """A stored case without its signals. `revision` rises whenever the signals or the settings change."""

    name: str
    well: str
    top_m: float
    bottom_m: float
    depth_unit: DepthUnit = "m"
    channels: tuple[ChannelSummary, ...] = ()
    simulated: bool = False
    revision: int = 0
    archived: bool = False
    id: int = 0  # stays when the case is renamed, and is never given to another
    stamp: str = field(default="", compare=False, repr=False)  # unique to this revision, so that it can key a cache
    well_id: str = ""  # the UWI or API number in its headers

    @property
    def extent(self) -> Interval:
        """The whole metres that the case touches."""
        return Interval(math.floor(self.top_m), math.floor(self.bottom_m) + 1)

    @property
    def is_printed(self) -> bool:
        """Whether any of what is graded was read from a print."""
        return any(each.traced and each.role for each in self.channels)

    @property
    def tops_m(self) -> Ints:
        return np.arange(int(self.extent.top_m), int(self.extent.bottom_m))

    @property
    def sources(self) -> tuple[Source, ...]:
        return sources_of(channel.role for channel in self.channels)
