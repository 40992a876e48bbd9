"""The context of wells: formations, casing, slurries, perforations, the datum, and the conditions of logging."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import CaseSummary
from cemcore.domain.checks import check_settings
from cemcore.domain.context import OF_THE_PASS, ContextChange, Item, WellContext, import_change, tidy_name
from cemcore.domain.errors import InputError
from cemcore.domain.formation_zones import FormationZone
from cemcore.domain.zones import MOST_ZONES
from cemcore.readers.tables import context as context_files
from cemcore.readers.tables.context import ContextTable
from cemcore.workspace.base import AnyPath
from cemcore.workspace.steps import turn_change

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def context(self: "Workspace", case: str) -> WellContext:
    """Return the context of a case's well, with the field's job, and the borehole fluid and the pressure of that case.

    Args:
        case: The name of the case.
    """
    with self._lease.read() as db:
        return store.context.context(db, store.cases.case_id(db, case))


def contexts(self: "Workspace") -> dict[str, WellContext]:
    """Return the context of every case in use, by the name of the case."""
    with self._lease.snapshot() as db:
        found = store.context.contexts(db)
        return {case.name: found.get(case.id, WellContext()) for case in self.cases()}


def change_context(
    self: "Workspace", case: str, add: Sequence[Item] = (), remove: Sequence[Item] = ()
) -> ContextChange:
    """Remove some items of context and add others, in one step, and return what changed. The rest stay.

    Where strings, slurries, a fluid or a job change the calibration of a case, it is graded anew and earlier runs are
    out of date, as after a change to its settings.

    Args:
        case: The name of any case of the well. The fluid and the pressure are stored for this case alone, and a
            job for every well of the field.
        add: The items to add.
        remove: The items to remove, as `context` returns them.

    Example:
        >>> from cemcore.domain.context import Item
        >>> workspace.change_context("Simulated A", [Item("formation", "Upper shale", 2425)]).title
        '1 added'
        >>> workspace.context("Simulated A").top_of("upper shale")
        2425.0
    """
    with self._lease.write() as db:
        summary = self.summary(case)
        change = _change(self, summary, add, remove)
        store.changes.add(db, "context", {summary.id: (change.added, change.removed)})
    return change


def _change(workspace: "Workspace", case: CaseSummary, add: Sequence[Item], remove: Sequence[Item]) -> ContextChange:
    """Make a change without recording it for undo."""
    with workspace._lease.write() as db:
        stored = workspace.context(case.name)
        new = WellContext.of([*(each for each in stored.items if each not in remove), *add])
        new.check(case.depth_unit)
        change = ContextChange(
            tuple(each for each in new.items if each not in stored.items),
            tuple(each for each in stored.items if each not in new.items),
        )
        kinds = {each.kind for each in (*change.added, *change.removed)}
        passes = store.context.cases_of_well(db, case.well) if kinds & {"casing", "slurry", "fluid"} else []
        if "job" in kinds:
            passes = [each.name for each in workspace.all_summaries()]
        before = [store.cases.read_case(db, name, ()) for name in passes]
        if change:
            store.context.replace_context(db, case.id, new)
        for old in before:
            settings = store.cases.read_case(db, old.name, ()).settings
            if settings != old.settings:
                check_settings(replace(old, settings=settings))
                store.cases.revise(db, store.cases.case_id(db, old.name))
    return change


def last_context_change(self: "Workspace", case: str | None = None) -> dict[str, ContextChange]:
    """Return what `undo_context` would take back, by the name of the case through which each change was made.

    Args:
        case: Any case of one well. The default is all wells.
    """
    with self._lease.snapshot() as db:
        last = store.changes.last(db, "context", _passes(self, case))
        step = {each.case_id: ContextChange(each.added, each.removed) for each in last}
        return {each.name: step[each.id] for each in self.all_summaries() if each.id in step}


def undo_context(self: "Workspace", case: str | None = None) -> dict[str, ContextChange]:
    """Take back the last import or edit of context, and return it. Each call goes one step further back.

    Args:
        case: Any case of one well, to take back that well's last change alone. The default is the last change of all,
            in every well that it touched.
    """
    with self._lease.write() as db:
        if not (changes := self.last_context_change(case)):
            raise InputError(f"There is no change to the context of {case or 'any well'} to undo.")
        for change in store.changes.last(db, "context", _passes(self, case)):
            turn_change(self, change)
    return changes


def _passes(workspace: "Workspace", case: str | None) -> list[int] | None:
    if case is None:
        return None
    well = workspace.summary(case).well
    return [each.id for each in workspace.all_summaries() if each.well == well]


def read_context(
    self: "Workspace",
    path: AnyPath,
    case: str | None = None,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    wells: Mapping[str, str] | None = None,
) -> ContextTable:
    """Return what `import_context` would store, without storing it.

    Args:
        path: The file to read.
        case: A case of the well, for a file that names no well. Rows of other wells are left out.
        kind: What the rows are, such as `formation`, for a file that does not show it.
        columns: The file's column for each field that is not recognised, such as `{"top": "Techo"}`.
        encoding: The code page of a text file that is neither Unicode nor Western European, such as `gbk`.
        wells: A case for each well that the file calls otherwise, such as `{"NO 15/9-F-9": "F-9"}`.
    """
    with self.held():
        known, case = self.cases(), case and self.summary(case).name
    table = context_files.read_context(path, known, kind, case=case, columns=columns, encoding=encoding, wells=wells)
    return _with_changes(self, table)


def import_context(
    self: "Workspace",
    path: AnyPath,
    case: str | None = None,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    wells: Mapping[str, str] | None = None,
) -> ContextTable:
    """Store a table of context for any number of wells, and return it. A row that cannot be used is skipped.

    An item replaces the stored one that it corrects, such as the top of the same formation. The rest stay.

    Args:
        path: The file to read.
        case: A case of the well, for a file that names no well. Rows of other wells are left out.
        kind: What the rows are, such as `formation`, for a file that does not show it.
        columns: The file's column for each field that is not recognised, such as `{"top": "Techo"}`.
        encoding: The code page of a text file that is neither Unicode nor Western European, such as `gbk`.
        wells: A case for each well that the file calls otherwise, such as `{"NO 15/9-F-9": "F-9"}`.
    """
    return self.store_context(self.read_context(path, case, kind, columns, encoding, wells))


def store_context(self: "Workspace", table: ContextTable) -> ContextTable:
    """Store a table that has been read, all or nothing, and return it with the changes that it made.

    Args:
        table: The table, as `read_context` returns it.
    """
    with self._lease.write() as db:
        table = _with_changes(self, table)  # someone may have changed the context meanwhile
        cases = [(self.summary(name), change) for name, change in table.changes.items() if change]
        made = {case.id: _change(self, case, change.added, change.removed) for case, change in cases}
        store.changes.add(db, "context", {key: (each.added, each.removed) for key, each in made.items()})
    return table


def change_rows(self: "Workspace", changes: Mapping[str, ContextChange], undone: bool = False) -> list[dict[str, str]]:
    """List what an import changes or, if it is `undone`, what that does. Depths are in the unit of each case.

    Args:
        changes: The changes to the context, by the name of their case.
        undone: Whether they are being taken back.
    """
    verbs = ("Removed", "Restored") if undone else ("Added", "Replaced")
    cases = {case.name: case for case in self.all_summaries()}
    return [
        {"for": "Every well" if item.kind == "job" else name if item.kind in OF_THE_PASS else cases[name].well}
        | {"change": what}
        | item.cells(cases[name].depth_unit)
        for name, change in changes.items()
        for what, items in zip(verbs, (change.added, change.removed), strict=True)
        for item in items
    ]


def _with_changes(workspace: "Workspace", table: ContextTable) -> ContextTable:
    with workspace._lease.read() as db:
        stored, cases = store.context.contexts(db), {case.name: case for case in workspace.all_summaries()}
    changes = {
        name: import_change(stored.get((cases.get(name) or workspace.summary(name)).id, WellContext()), new)
        for name, new in table.items.items()
    }
    return replace(table, changes=changes)


def formation_zones(self: "Workspace") -> list[FormationZone]:
    """Return the zones that are named by formation. Each is judged in every well that has that formation's top."""
    with self._lease.read() as db:
        return store.context.formation_zones(db)


def change_formation_zones(self: "Workspace", add: Sequence[FormationZone] = (), remove: Sequence[str] = ()) -> None:
    """Name zones by formation for the whole field, or take some away. The rest stay.

    Args:
        add: The zones to add. Each replaces any that names the same formation.
        remove: The names of the formations that are no longer zones.
    """
    with self._lease.write() as db:
        zones = {each.formation.casefold(): each for each in self.formation_zones()}
        for name in remove:
            zones.pop(tidy_name(name).casefold(), None)
        zones |= {each.formation.casefold(): each for each in add}
        if len(zones) > MOST_ZONES:
            raise InputError(f"A field can have {MOST_ZONES} zones by formation, and this would make {len(zones):,}.")
        store.context.replace_formation_zones(db, zones.values())


def wells_without(self: "Workspace", zones: Sequence[FormationZone]) -> dict[str, list[str]]:
    """List for each zone's formation the wells in which it is not judged, since they have no top for it.

    Args:
        zones: The zones that are named by formation.
    """
    with self._lease.snapshot():
        known = self.contexts()
        wells = {case.well: known[case.name] for case in self.cases() if case.sources}
    return {
        zone.formation: [well for well, context in wells.items() if context.top_of(zone.formation) is None]
        for zone in zones
    }
