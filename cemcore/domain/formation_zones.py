"""Zones that are named by formation, once for the whole field."""

from collections.abc import Sequence
from dataclasses import dataclass

from cemcore.domain.context import WellContext, tidy_name
from cemcore.domain.errors import InputError
from cemcore.domain.zones import LONGEST_TEXT, Rule, Zone

# The least that the deepest formation is taken to be thick, so that a log which ends just inside it cannot fail it.
LEAST_OPEN_M = 100.0
NO_BASE = "No base is given"


@dataclass(frozen=True)
class FormationZone:
    """A formation that must be isolated in every well that has its top. With no `rule`, the workspace's holds."""

    formation: str
    purpose: str = ""
    criticality: str = ""
    rule: Rule | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "formation", tidy_name(self.formation))
        if not self.formation:
            raise InputError("A zone for the field needs the name of a formation.")
        if max(map(len, (self.formation, self.purpose, self.criticality))) > LONGEST_TEXT:
            raise InputError(f"A zone's formation, purpose and criticality can have {LONGEST_TEXT} characters each.")


def with_formation_zones(
    own: Sequence[Zone], named: Sequence[FormationZone], context: WellContext, log_bottom_m: float
) -> list[Zone]:
    """Add to a case's own zones those of its formations. An own zone with a formation's name takes its place."""
    taken = {zone.name.casefold() for zone in own}
    wanted = {each.formation.casefold(): each for each in named if each.formation.casefold() not in taken}
    zones = list(own)
    for formation in context.formations:
        if each := wanted.get(formation.name.casefold()):
            bottom_m, purpose = formation.bottom_m, each.purpose
            if bottom_m == float("inf"):
                bottom_m = max(log_bottom_m, formation.top_m + LEAST_OPEN_M)
                purpose = f"{NO_BASE}. {purpose}".strip()[:LONGEST_TEXT]
            zones.append(Zone(formation.top_m, bottom_m, each.formation, purpose, each.criticality, rule=each.rule))
    return sorted(zones, key=lambda zone: (zone.top_m, zone.bottom_m))
