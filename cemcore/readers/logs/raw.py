"""A log as its file has it. Each format fills these in, and leaves units, order, nulls and roles to shared code."""

import math
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from cemcore.domain.cases import Finding
from cemcore.domain.prints import Picture, Traced


@dataclass(frozen=True)
class Timing:
    """When a waveform's first sample was taken, and how far apart the samples are."""

    sample_us: float
    delay_us: float | None = None


@dataclass(frozen=True, eq=False)
class RawChannel:
    """`parts` are laid side by side: one curve or array, or the columns of an array. They are never written to."""

    name: str
    unit: str
    parts: tuple[NDArray[Any], ...]
    timing: Timing | None = None
    traced: Traced | None = None

    @property
    def rows(self) -> int:
        return len(self.parts[0])

    @property
    def width(self) -> int:
        return sum(math.prod(part.shape[1:]) for part in self.parts)


@dataclass(frozen=True, eq=False)
class RawFrame:
    """Channels that were sampled together. If `indexed`, the first one is their index, be it depth or time."""

    channels: list[RawChannel]
    name: str = ""
    indexed: bool = False
    null: float | None = None
    left_out: tuple[str, ...] = ()  # the names of large arrays that were not kept

    @property
    def rows(self) -> int:
        return self.channels[0].rows if self.channels else 0


@dataclass(frozen=True)
class Parameter:
    """An item of the header, and the depths for which it holds."""

    name: str
    value: str
    unit: str = ""
    top_m: float = -math.inf
    bottom_m: float = math.inf


@dataclass(frozen=True, eq=False)
class RawLog:
    """A logical file, a data section or a sheet. It may turn out to hold several passes."""

    frames: list[RawFrame]
    description: str = ""
    well: str = ""
    parameters: list[Parameter] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    picture: Picture | None = None
