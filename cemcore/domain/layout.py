"""The team's changes to the standard log display."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cemcore.domain.cases import Channel, ChannelSummary
from cemcore.domain.errors import InputError
from cemcore.domain.roles import ROLES


@dataclass(frozen=True)
class Placement:
    """Where a curve is drawn, in every case that has it.

    `curve` is a role, such as `tension`, or else a name in any letter case. `track` is the title of a standard track,
    or of a new one. The scale runs from `left_edge` to `right_edge`. Without them, or for a curve that is not in the
    `unit` given, the curve keeps its usual scale.
    """

    curve: str
    track: str
    left_edge: float | None = None
    right_edge: float | None = None
    unit: str = ""

    def __post_init__(self) -> None:
        edges = [each for each in (self.left_edge, self.right_edge) if each is not None]
        if not self.curve.strip() or not self.track.strip():
            raise InputError("A placement needs the name of a curve and the title of a track.")
        if edges and (len(set(edges)) < 2 or not all(map(math.isfinite, edges))):
            raise InputError("A scale needs two different numbers, one for each edge of the track.")


def placement_of(channel: Channel | ChannelSummary, layout: Sequence[Placement]) -> Placement | None:
    """Find the last placement that names a curve or its role. Arrays have none."""

    def names_it(placement: Placement) -> bool:
        if placement.curve in ROLES:
            return placement.curve == channel.role
        return placement.curve.casefold() == channel.name.casefold()

    return next(filter(names_it, reversed(layout)), None) if channel.width == 1 else None
