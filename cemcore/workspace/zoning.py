"""Zones, and the rule that they are judged by."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.errors import InputError
from cemcore.domain.zones import MOST_ZONES, Rule, Zone, tidied
from cemcore.readers import zones as zone_files
from cemcore.readers.zones import ZoneTable
from cemcore.workspace.base import AnyPath

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def zones(self: "Workspace", case: str) -> list[Zone]:
    """Return the zones of a case, from the top down. They may overlap.

    Args:
        case: The name of the case.
    """
    with self._lease.read() as db:
        return store.zones.zones(db, store.cases.case_id(db, case))


def change_zones(self: "Workspace", case: str, add: Sequence[Zone] = (), remove: Sequence[Zone] = ()) -> None:
    """Remove some zones and add others, in one step. The rest stay, so that two people can work at once.

    Args:
        case: The name of the case.
        add: The zones to add.
        remove: The zones to remove, as `zones` returns them.
    """
    with self._lease.write() as db:
        kept = [zone for zone in self.zones(case) if zone not in remove]
        merged = list(dict.fromkeys([*kept, *tidied(add, kept)]))
        if len(merged) > MOST_ZONES:
            raise InputError(f"A case can have {MOST_ZONES} zones, and this would make {len(merged):,}.")
        store.zones.replace_zones(db, store.cases.case_id(db, case), merged)


def read_zones(self: "Workspace", path: AnyPath, case: str | None = None) -> ZoneTable:
    """Return what `import_zones` would store, without storing it.

    Args:
        path: The file to read.
        case: The case of the rows, for a file that does not name it.
    """
    with self.held():
        known, case = self.cases(), case and self.summary(case).name
    return zone_files.read_zones(Path(path), known, case)


def import_zones(self: "Workspace", path: AnyPath, case: str | None = None) -> ZoneTable:
    """Store a table of zones, and return it. If any row has a fault, nothing is stored.

    A zone replaces a stored one of its name.

    Args:
        path: The file to read.
        case: The case of the rows, for a file that does not name it.
    """
    table = self.read_zones(path, case)
    with self._lease.write():
        for name, new in table.zones.items():
            stored, named = self.zones(name), {zone.name for zone in new}
            unnamed = {replace(zone, name="") for zone in stored if zone.name not in named}
            fresh = [zone for zone in new if zone not in unnamed]
            self.change_zones(name, fresh, [zone for zone in stored if zone.name in named])
    return table


def rule(self: "Workspace") -> Rule:
    """Return the workspace's isolation rule, which the dashboard, the commands and the report all use."""
    with self._lease.read() as db:
        return store.zones.rule(db)


def set_rule(self: "Workspace", rule: Rule) -> None:
    """Replace the workspace's isolation rule.

    Args:
        rule: The lengths of good cement that a zone needs.
    """
    with self._lease.write() as db:
        store.zones.replace_rule(db, rule)
