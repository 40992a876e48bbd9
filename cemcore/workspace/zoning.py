"""Zones, and the rule that they are judged by."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.errors import InputError
from cemcore.domain.zones import MOST_ZONES, Rule, Zone, ZoneChange, import_change, tidied
from cemcore.readers.tables import zones as zone_files
from cemcore.readers.tables.zones import ZoneTable
from cemcore.workspace.base import AnyPath, clean_name
from cemcore.workspace.steps import turn_change

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def zones(self: "Workspace", case: str) -> list[Zone]:
    """Return the zones of a case, from the top down. They may overlap.

    Args:
        case: The name of the case.
    """
    with self._lease.read() as db:
        key = store.cases.case_id(db, case)
        return store.zones.zones(db, [key])[key]


def change_zones(self: "Workspace", case: str, add: Sequence[Zone] = (), remove: Sequence[Zone] = ()) -> ZoneChange:
    """Remove some zones and add others, in one step, and return what changed.

    The rest stay, so that two people can work at once.

    Args:
        case: The name of the case.
        add: The zones to add.
        remove: The zones to remove, as `zones` returns them.
    """
    with self._lease.write() as db:
        stored = self.zones(case)
        kept = [zone for zone in stored if zone not in remove]
        merged = list(dict.fromkeys([*kept, *tidied(add, kept)]))
        if len(merged) > MOST_ZONES:
            raise InputError(f"A case can have {MOST_ZONES} zones, and this would make {len(merged):,}.")
        change = ZoneChange(
            tuple(zone for zone in merged if zone not in stored), tuple(zone for zone in stored if zone not in merged)
        )
        store.zones.replace_zones(db, store.cases.case_id(db, case), merged)
        store.changes.add(db, "zones", {store.cases.case_id(db, case): (change.added, change.removed)})
    return change


def last_zone_change(self: "Workspace", case: str) -> ZoneChange:
    """Return the change that `undo_zones` would take back. It is empty if there is none.

    Args:
        case: The name of the case.
    """
    with self._lease.snapshot() as db:
        last = store.changes.last(db, "zones", [store.cases.case_id(db, case)])
    return ZoneChange(last[0].added, last[0].removed) if last else ZoneChange()


def undo_zones(self: "Workspace", case: str) -> ZoneChange:
    """Take back the last import or edit of a case's zones, and return it. Each call goes one step further back.

    Args:
        case: The name of the case.
    """
    with self._lease.write() as db:
        if not (change := self.last_zone_change(case)):
            raise InputError(f"There is no change to the zones of {case} to undo.")
        turn_change(self, store.changes.last(db, "zones", [store.cases.case_id(db, case)])[0])
    return change


def read_zones(
    self: "Workspace",
    path: AnyPath,
    case: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    wells: Mapping[str, str] | None = None,
) -> ZoneTable:
    """Return what `import_zones` would store, without storing it.

    Args:
        path: The file to read.
        case: The case of the rows, for a file that does not name it.
        columns: The file's column for each field that is not recognised, such as `{"top": "Techo"}`.
        encoding: The code page of a text file that is neither Unicode nor Western European, such as `gbk`.
        wells: A case for each well that the file calls otherwise, such as `{"NO 15/9-F-9": "F-9"}`.
    """
    with self.held():
        known, case, presets = self.cases(), case and self.summary(case).name, self.rule_presets()
    table = zone_files.read_zones(path, known, presets, case=case, columns=columns, encoding=encoding, wells=wells)
    return _with_changes(self, table)


def import_zones(
    self: "Workspace",
    path: AnyPath,
    case: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    wells: Mapping[str, str] | None = None,
) -> ZoneTable:
    """Store a table of zones, and return it. If any row has a fault, nothing is stored.

    A zone replaces a stored one only if that has its name and lies over much the same depths.

    Args:
        path: The file to read.
        case: The case of the rows, for a file that does not name it.
        columns: The file's column for each field that is not recognised, such as `{"top": "Techo"}`.
        encoding: The code page of a text file that is neither Unicode nor Western European, such as `gbk`.
        wells: A case for each well that the file calls otherwise, such as `{"NO 15/9-F-9": "F-9"}`.
    """
    table = self.read_zones(path, case, columns, encoding, wells)
    with self._lease.write():
        table = _with_changes(self, table)  # someone may have changed the zones meanwhile
        for name, change in table.changes.items():
            self.change_zones(name, change.added, change.removed)
    return table


def _with_changes(workspace: "Workspace", table: ZoneTable) -> ZoneTable:
    with workspace.held():
        changes = {name: import_change(workspace.zones(name), new) for name, new in table.zones.items()}
    return replace(table, changes=changes)


def rule(self: "Workspace") -> Rule:
    """Return the workspace's isolation rule, by which every zone with no rule of its own is judged."""
    with self._lease.read() as db:
        return store.zones.rule(db)


def set_rule(self: "Workspace", rule: Rule) -> None:
    """Replace the workspace's isolation rule.

    Args:
        rule: The lengths of good cement that a zone needs.
    """
    with self._lease.write() as db:
        store.zones.replace_rule(db, rule)


def rule_presets(self: "Workspace") -> dict[str, Rule]:
    """Return the team's presets by name. A rule is copied from one, so editing a preset changes no verdict."""
    with self._lease.read() as db:
        return store.zones.presets(db)


def save_rule_preset(self: "Workspace", name: str, rule: Rule) -> None:
    """Add a preset, or change the one that has this name in any letter case.

    Args:
        name: The name of the preset, by which a table of zones can ask for it.
        rule: Its lengths.
    """
    name = clean_name(name, "A preset's name")
    with self._lease.write() as db:
        presets = self.rule_presets()
        stored = next((each for each in presets if each.casefold() == name.casefold()), name)
        store.zones.replace_presets(db, presets | {stored: rule})


def remove_rule_preset(self: "Workspace", name: str) -> None:
    """Remove a preset. The last one has to stay.

    Args:
        name: The name of the preset.
    """
    with self._lease.write() as db:
        presets = self.rule_presets()
        if not presets.pop(name, None):
            raise InputError(f"There is no preset {name!r}. The presets are: {'; '.join(presets)}.")
        if not presets:
            raise InputError("This is the last preset. Save another before you remove it.")
        store.zones.replace_presets(db, presets)
