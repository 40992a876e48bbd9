"""Bringing logs in. Files are read before the workspace is touched, and stored in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import Case, Role
from cemcore.domain.errors import InputError
from cemcore.readers import Imported, Incoming, LogOptions, names, read_log
from cemcore.readers.assembly import case_names
from cemcore.readers.assembly.planning import Plan
from cemcore.readers.assembly.rebuild import with_chosen_roles, without_file
from cemcore.readers.assembly.wells import KnownCase, in_well_of_its_files
from cemcore.readers.prints import is_print
from cemcore.store.sql import Cursor
from cemcore.workspace.base import AnyPath, clean_name
from cemcore.workspace.reading import read_each

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def import_log(self: "Workspace", path: AnyPath, options: LogOptions | None = None) -> Imported:
    """Read a log file, and store it as `add_case` does.

    Args:
        path: The file to read.
        options: What the file does not say itself, such as the name of the case or the unit of its depths.

    Example:
        >>> from pathlib import Path
        >>> rows = "".join(f"{1000 + n},{50 - n / 4}\\n" for n in range(100))
        >>> _ = Path("bond.csv").write_text("Depth (m),CBL (mV)\\n" + rows)
        >>> workspace.import_log("bond.csv").outcome
        'created'
    """
    options = options or LogOptions()
    case = read_log(path, replace(options, layouts=tuple(self.print_layouts())) if is_print(path) else options)
    return _import_one(self, Incoming(case, named=bool((options.case or "").strip())))


def add_case(self: "Workspace", case: Case) -> Imported:
    """Store a case, and return what became of it and why.

    If there is a case of the same well and job, the new channels or depths are added to it, and its labels stay. A log
    of another job, or one that measures the same thing over the same depths, becomes a new case of that well. To have
    several logs planned together, use `import_logs`.

    Args:
        case: The case, as a reader or the simulator gives it.
    """
    return _import_one(self, _incoming(case))


def plan_import(self: "Workspace", logs: Sequence[AnyPath | Case | Incoming]) -> list[Imported]:
    """Return what `import_logs` would do with each log, and why, without storing anything.

    Args:
        logs: Files, or cases from a reader. Wrap a case in `Incoming` to say which case it goes `into`.
    """
    incoming = _read_all(self, logs)
    if not self.path.exists():
        return Plan(incoming, [], self.case).steps
    with self._lease.snapshot() as db:
        return _plan(db, incoming).steps


def import_logs(
    self: "Workspace",
    logs: Sequence[AnyPath | Case | Incoming],
    expected: Sequence[Imported] | None = None,
    scheduler: str | None = None,
) -> list[Imported]:
    """Plan several logs together, store them in one step, and return what became of each.

    A log that cannot go where it was sent has the outcome `refused`, and does not stop the others.

    Args:
        logs: Files, or cases from a reader. Wrap a case in `Incoming` to say which case it goes `into`.
        expected: A plan from `plan_import`. If the logs would now go elsewhere, nothing is stored.
        scheduler: The address of a Dask scheduler whose workers read the prints. The default is this machine's cores.
    """
    incoming = _read_all(self, logs, scheduler)
    with self._lease.write() as db:
        plan = _plan(db, incoming)
        if expected is not None and _destinations(expected) != _destinations(plan.steps):
            raise InputError("The cases have changed since this plan was made, so nothing was stored. Check it again.")
        created = {step.case for step in plan.steps if step.outcome == "created"}
        for name, case in plan.changed.items():
            if name in created:
                store.cases.add_case(db, case)
            else:
                store.cases.replace_outlined(db, case, _untouched_arrays(db, name, incoming))
    return plan.steps


def remove_file(self: "Workspace", case: str, file: str, channels: Sequence[str] = ()) -> str:
    """Take a file out of a case, build the case again from its other files, and return the case's name.

    Labels, tags, zones and whatever else a person chose stay. A well and a name that came from this file follow the
    other files.

    Args:
        case: The name of the case.
        file: The name of the file as it was imported, or its SHA-256.
        channels: The channels to take out. Only a case that cemcore 0.2 made from several files needs them.
    """
    with self._lease.write() as db:
        spare = store.cases.plain_arrays(db, case)
        before = store.cases.read_outlined(db, case, spare)
        others = [each for each in _known_cases(db) if each.name != before.name]
        after = in_well_of_its_files(before, without_file(before, file, channels), others)
        store.cases.replace_outlined(db, after, spare)
        if after.well == before.well or case_names.stem(before.name) != case_names.stem(before.well):
            return before.name
        name = case_names.unused(case_names.for_passes(after.well), [each.name for each in others])
        self.update_case(before.name, name=name)
        return name


def _import_one(workspace: "Workspace", log: Incoming) -> Imported:
    (imported,) = workspace.import_logs([log])
    if imported.outcome == "refused":
        raise InputError(imported.reason)
    return imported


def _incoming(case: Case) -> Incoming:
    """Take a case's name as chosen, unless it is just what its file calls the well."""
    return Incoming(case, named=not case.files or case.name != case.well)


def _read_all(
    workspace: "Workspace", logs: Sequence[AnyPath | Case | Incoming], scheduler: str | None = None
) -> list[Incoming]:
    incoming = []
    for log in read_each(workspace, logs, LogOptions(), scheduler):
        if isinstance(log, InputError):
            raise log
        log = log if isinstance(log, Incoming) else _incoming(log)
        name, well = clean_name(log.case.name, "A case's name"), clean_name(log.case.well, "A well's name")
        into = log.into and clean_name(log.into, "A case's name")
        incoming.append(Incoming(replace(log.case, name=name, well=well, parts=()), log.named, into))
    return incoming


def _known_cases(db: Cursor) -> list[KnownCase]:
    identities = store.cases.identities(db)
    return [
        KnownCase(each.name, each.well, identities.get(each.id, {}), each.simulated, each.archived)
        for each in sorted(store.cases.summaries(db), key=lambda each: each.id)
    ]


def _plan(db: Cursor, logs: Sequence[Incoming]) -> Plan:
    def load(name: str) -> Case:
        return store.cases.read_outlined(db, name, _untouched_arrays(db, name, logs))

    return Plan(logs, _known_cases(db), load)


def _untouched_arrays(db: Cursor, case: str, logs: Sequence[Incoming]) -> set[str]:
    """Name a case's arrays that have no role and no namesake in these logs. They can be large, and need not be read."""
    arriving = {names.original(channel.name) for log in logs for channel in log.case.channels}
    return {name for name in store.cases.plain_arrays(db, case) if names.original(name) not in arriving}


def _destinations(steps: Sequence[Imported]) -> list[tuple[str, str]]:
    return [(step.case, step.outcome) for step in steps]


def set_roles(self: "Workspace", case: str, roles: Mapping[Role, str | None]) -> None:
    """Say which channel of a case measures what.

    Args:
        case: The name of the case.
        roles: The name of the channel for each role to change, or None for no channel.
    """
    with self._lease.write() as db:
        spare = store.cases.plain_arrays(db, case, besides=roles.values())
        store.cases.replace_outlined(db, with_chosen_roles(store.cases.read_outlined(db, case, spare), roles), spare)
