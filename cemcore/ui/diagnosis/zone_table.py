"""The table in which a case's zones are typed, and the import of zones with its preview."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from uuid import uuid4

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import CaseSummary
from cemcore.domain.units import DepthUnit, format_range
from cemcore.domain.zones import Zone
from cemcore.readers.tables.typed_zones import ZoneRow, typed_zones, zone_row
from cemcore.ui.import_data.pairing import pair_wells
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.boxes import encoding_box
from cemcore.ui.shared.files import TABLE_SUFFIXES, choose_files, forget_files
from cemcore.ui.shared.provenance import findings_table
from cemcore.ui.shared.text import counted, plain, warn
from cemcore.ui.shared.text_table import text_table

HELPS = {
    "Reported": "An earlier report's word on the zone, to compare with the verdict: good or bad, yes or no.",
    "Rule": "Such as 5 m, 100 ft cumulative or the name of a preset. Leave it empty for the default rule.",
}


@dataclass
class _Draft:
    """A table being edited. It lives in the session, so it outlasts an import, another view and a colleague's change.

    The editor starts from the rows `opened`, which must not change while it is on the screen.
    """

    stored: list[Zone]
    unit: DepthUnit
    opened: list[ZoneRow]
    rows: list[ZoneRow]
    key: str = field(default_factory=lambda: f"zones-{uuid4().hex}")

    @classmethod
    def of(cls, stored: list[Zone], unit: DepthUnit) -> "_Draft":
        rows = [zone_row(zone, unit) for zone in stored]
        return cls(stored, unit, rows, rows)

    @property
    def typed(self) -> list[ZoneRow]:
        shown = [zone_row(zone, self.unit) for zone in self.stored]
        return [row for row in self.rows if any(row) and row not in shown]

    @property
    def removed(self) -> list[Zone]:
        return [zone for zone in self.stored if zone_row(zone, self.unit) not in self.rows]

    def over(self, stored: list[Zone], unit: DepthUnit) -> "_Draft":
        """Return a new draft that makes the same unsaved changes to these zones."""
        typed, removed = self.typed, self.removed
        if not (typed or removed):
            return _Draft.of(stored, unit)
        rows = [zone_row(zone, self.unit) for zone in stored if zone not in removed] + typed
        return _Draft(stored, self.unit, rows, rows)


def zone_editor(workspace: Workspace, diagnosis: Diagnosis) -> None:
    st.markdown("Type a row for each interval that must be isolated, or paste rows from a spreadsheet.")
    _table(workspace, diagnosis.case)
    if named := [plain(each.formation) for each in workspace.formation_zones()]:
        st.caption(f"Also judged wherever the well has their tops: {', '.join(named)}. They are named under **Well**.")
    _import(workspace, diagnosis.case)


@st.fragment
def _table(workspace: Workspace, case: CaseSummary) -> None:
    drafts: dict[tuple[Path, int], _Draft] = st.session_state.setdefault("zone-drafts", {})
    stored, place = [], (workspace.path, case.id)
    with plain_errors():
        stored = workspace.zones(case.name)
        draft = drafts.get(place) or _Draft.of(stored, case.depth_unit)
        if draft.key not in st.session_state:  # Streamlit forgets an editor once it is off the screen
            draft = draft.over(stored, case.depth_unit)
        drafts[place] = draft
        draft.rows = [ZoneRow(*row) for row in text_table(draft.opened, _titles(draft.unit), draft.key, HELPS)]
        is_changed = bool(draft.typed or draft.removed)
        with st.container(horizontal=True, vertical_alignment="center"):
            saves = st.button("Save zones", key="save-zones", type="primary")
            if is_changed:
                st.markdown(":orange-badge[Not saved yet]", width="content")
                if st.button("Discard changes"):
                    del drafts[place]
                    st.rerun()
        if saves:
            new = typed_zones(draft.rows, draft.stored, draft.unit, workspace.rule_presets())
            change = workspace.change_zones(
                case.name, [zone for zone in new if zone not in draft.stored], draft.removed
            )
            del drafts[place]
            saved(f"Saved: {change.title}." if change else "There was nothing new to save.")
        if draft.stored != stored:
            drafts[place] = draft.over(stored, case.depth_unit)
            st.rerun()
    if outside := ", ".join(zone.name for zone in stored if not zone.overlap_m(case.extent)):
        warn(f"Outside the log, which covers {format_range(case.top_m, case.bottom_m, case.depth_unit)}: {outside}.")


def _titles(unit: DepthUnit) -> list[str]:
    return [name.title() + (f" ({unit})" if name in ("top", "bottom") else "") for name in ZoneRow._fields]


def _import(workspace: Workspace, case: CaseSummary) -> None:
    unit = case.depth_unit
    st.subheader("Import zones", anchor=False)
    hint = f"Columns: Name, Top ({unit}), Bottom ({unit}), and any of Purpose, Criticality, Reported and Rule."
    paths = choose_files(hint, TABLE_SUFFIXES, "zones")
    for path in paths:
        with st.container(border=True), plain_errors():
            row = st.container(horizontal=True, vertical_alignment="bottom")
            read = partial(workspace.read_zones, path, case.name, encoding=encoding_box(row, str(path)))
            table = read(wells=pair_wells(read, [case], path))
            change = table.changes[case.name]
            if not change:
                st.markdown(f"**{plain(path.name)}** has nothing new: the case has all its zones.")
                continue
            with row:
                label = f"Import {counted(len(change.added), 'zone')}"
                imports = st.button(label, key=f"import-zones {path} {hash(change)}", type="primary")
                st.markdown(f"from **{plain(path.name)}**. The other zones stay.")
            rows = [("Added", *zone_row(zone, unit)) for zone in change.added]
            rows += [("Replaced", *zone_row(zone, unit)) for zone in change.removed]
            st.dataframe(pl.DataFrame(rows, ["Change", *_titles(unit)], orient="row"), hide_index=True)
            if table.findings:
                findings_table(table.findings)
            if imports:
                workspace.change_zones(case.name, change.added, change.removed)
                if len(paths) == 1:
                    forget_files("zones")
                saved(f"Imported {counted(len(change.added), 'zone')} from {path.name}.")
