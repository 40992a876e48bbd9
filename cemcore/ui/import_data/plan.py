"""The plan for a batch of logs: the case that each file goes to, why, and a way to choose another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.cases import Case
from cemcore.readers import Imported, Incoming, LogOptions, jobs, names
from cemcore.readers.assembly.spill import spilled
from cemcore.ui.import_data.reading import more_passes
from cemcore.ui.shared.text import plain, refusal

BADGES = {
    "created": ":green-badge[New case]",
    "extended": ":blue-badge[Added to]",
    "unchanged": ":gray-badge[Already in]",
    "refused": ":red-badge[Not imported]",
}
ROWS_SHOWN, PLAN_PX = 4, 300  # more rows than this scroll in a box of this height


@dataclass
class Batch:
    """The files on the page, what has been chosen for them, and their plan. It lives in the session."""

    options: dict[Path, LogOptions] = field(default_factory=dict)
    names: dict[Path, str] = field(default_factory=dict)
    logs: dict[Path, Case] = field(default_factory=dict)
    faults: dict[Path, str] = field(default_factory=dict)
    steps: dict[Path, Imported] = field(default_factory=dict)
    _read_as: dict[Path, tuple[Path, int, LogOptions]] = field(default_factory=dict)
    _choices: object = None
    _cases: object = None

    def read(self, paths: Sequence[Path], read_log: Callable[[Path, int, LogOptions], Case]) -> None:
        """Read the files that are new, or whose options have changed, and forget those that are gone."""
        reading, logs, faults = {}, {}, {}
        for path in paths:
            stamp, options = path.stat().st_mtime_ns, self.options.get(path, LogOptions())
            reading[path] = path, stamp, options
            for number in more_passes(path):  # it is listed as a file of its own, and its channels may be others
                other = replace(options, pass_number=number, roles={}, units={})
                reading[path.with_name(f"{path.name}, pass {number}")] = path, stamp, other
        for path in reading:
            if reading[path] == self._read_as.get(path) and path in self.logs:
                logs[path] = self.logs[path]
            elif reading[path] == self._read_as.get(path):
                faults[path] = self.faults[path]
            else:
                try:
                    case = read_log(*reading[path])
                    logs[path] = spilled(case) if len(paths) > 1 else case
                except InputError as error:
                    faults[path] = str(error)
        self.logs, self.faults, self._read_as = logs, faults, reading

    def own_name(self, path: Path) -> str:
        return self.logs[path].well if _names_its_well(self.logs[path]) else path.stem

    def name_of(self, path: Path) -> str:
        """Return the name that was typed for a file, or else for a file that it goes with."""
        leaders = [path, *(other for other in self.logs if _goes_with(self.logs, path, other))]
        return next((self.names[each] for each in leaders if each in self.names), "")

    def rename(self, path: Path, name: str) -> None:
        """Give a name to a file and the others that name its well. An empty one gives them their own names back."""
        self.names[path] = name
        for other, case in self.logs.items():
            if _names_its_well(case) and _goes_with(self.logs, other, path):
                self.names[other] = name

    def plan(self, workspace: Workspace, as_shown: bool) -> None:
        """Make the plan again if a choice has changed or, unless it is wanted `as_shown`, if the cases have."""
        choices = (self._read_as, [(self.name_of(path), _into(path)) for path in self.logs])
        cases = (workspace.cases(), workspace.cases(archived=True))
        if choices != self._choices or (cases != self._cases and not as_shown):
            self.steps = dict(zip(self.logs, workspace.plan_import(self.incoming()), strict=True))
            self._choices, self._cases = choices, cases

    def incoming(self) -> list[Incoming]:
        logs = []
        for path, case in self.logs.items():
            name = self.name_of(path) or self.own_name(path)
            case = replace(case, name=name, well=case.well if _names_its_well(case) else name)
            logs.append(Incoming(case, named=bool(self.name_of(path)), into=_into(path)))
        return logs


def show_plan(workspace: Workspace, batch: Batch) -> None:
    choices = sorted({*(case.name for case in workspace.cases()), *(step.case for step in batch.steps.values())})
    rows = len(batch.steps) + len(batch.faults)
    with st.container(border=True, height=PLAN_PX if rows > ROWS_SHOWN else "content", gap="xsmall"):
        for fault in batch.faults.values():
            st.markdown(f"{BADGES['refused']} {refusal(fault)}")
        for path, step in batch.steps.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                heading = f"{plain(path.name)} {BADGES[step.outcome]} **{plain(step.case)}**"
                st.markdown(f"{heading}  \n:small[{refusal(step.reason)}]", width="stretch")
                st.selectbox(
                    f"Case for {plain(path.name)}",
                    list(dict.fromkeys([*choices, *filter(None, [_into(path)])])),
                    None,
                    key=f"into-{path}",
                    placeholder="Choose or type another case",
                    accept_new_options=True,
                    label_visibility="collapsed",
                    width=270,
                )


def _into(path: Path) -> str | None:
    return (st.session_state.get(f"into-{path}") or "").strip() or None


def _names_its_well(case: Case) -> bool:
    return any(file.well for file in case.files)


def _goes_with(logs: Mapping[Path, Case], path: Path, other: Path) -> bool:
    """Tell whether a file takes the name that was typed for another.

    One that names its well follows only the files of that well. One that names none follows the other of a pair, and
    else a log of another kind, if it is the only one of its own.
    """
    ours, theirs = logs[path], logs[other]
    if jobs.other_well(ours.identity, theirs.identity):
        return False
    if jobs.same_well_id(ours.identity, theirs.identity):
        return True
    if _names_its_well(ours):
        return _names_its_well(theirs) and names.folded(ours.well) == names.folded(theirs.well)
    return len(logs) == 2 or [case.sources for case in logs.values()].count(ours.sources) == 1
