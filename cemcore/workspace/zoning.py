"""Zones, and the rule that they are judged by."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from cemcore.domain.errors import InputError
from cemcore.domain.zones import MOST_ZONES, Rule, Zone
from cemcore.readers.zones import ZoneTable, read_zones
from cemcore.store import cases, zones
from cemcore.workspace.base import AnyPath
from cemcore.workspace.cases import Cases


def tidied(new: Sequence[Zone], beside: Sequence[Zone] = ()) -> list[Zone]:
    """With no stray spaces, depths to the micrometre, and a name such as `Zone 3` for each that has none."""
    taken = {zone.name for zone in (*new, *beside)}
    unused = (name for number in count(1) if (name := f"Zone {number}") not in taken)

    def tidy(zone: Zone) -> Zone:
        name, purpose, criticality = (" ".join(text.split()) for text in (zone.name, zone.purpose, zone.criticality))
        depths = (round(float(depth_m), 6) for depth_m in (zone.top_m, zone.bottom_m))
        return Zone(next(depths), next(depths), name or next(unused), purpose, criticality, zone.reported)

    return [tidy(zone) for zone in new]


class Zoning(Cases):
    def zones(self, case: str) -> list[Zone]:
        """From the top down. They may overlap."""
        with self._lease.read() as db:
            return zones.zones(db, cases.case_id(db, case))

    def change_zones(self, case: str, add: Sequence[Zone] = (), remove: Sequence[Zone] = ()) -> None:
        """Remove some zones and add others, in one step. The rest stay, so that two people can work at once."""
        with self._lease.write() as db:
            kept = [zone for zone in self.zones(case) if zone not in remove]
            merged = list(dict.fromkeys([*kept, *tidied(add, kept)]))
            if len(merged) > MOST_ZONES:
                raise InputError(f"A case can have {MOST_ZONES} zones, and this would make {len(merged):,}.")
            zones.replace_zones(db, cases.case_id(db, case), merged)

    def read_zones(self, path: AnyPath, case: str | None = None) -> ZoneTable:
        """What `import_zones` would store."""
        with self.held():
            known, case = self.cases(), case and self.summary(case).name
        return read_zones(Path(path), known, case)

    def import_zones(self, path: AnyPath, case: str | None = None) -> ZoneTable:
        """Store a table of zones: all of it or, on any fault, none. A zone replaces a stored one of its name."""
        table = self.read_zones(path, case)
        with self._lease.write():
            for name, new in table.zones.items():
                stored, named = self.zones(name), {zone.name for zone in new}
                unnamed = {replace(zone, name="") for zone in stored if zone.name not in named}
                fresh = [zone for zone in new if zone not in unnamed]
                self.change_zones(name, fresh, [zone for zone in stored if zone.name in named])
        return table

    def rule(self) -> Rule:
        """The one rule of this workspace, which the page, the commands and the report all use."""
        with self._lease.read() as db:
            return zones.rule(db)

    def set_rule(self, rule: Rule) -> None:
        with self._lease.write() as db:
            zones.replace_rule(db, rule)
