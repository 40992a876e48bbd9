"""The forms of the Cases page."""

import math
from pathlib import Path
from typing import Any

import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import QUANTITIES, Setting
from cemcore.domain.units import METRES_PER, DepthUnit, format_length
from cemcore.readers.numbers import typed_number
from cemcore.readers.tables.typed_zones import typed_depth_m
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.channels import SETTING_TITLES, channel_table, role_boxes, setting_boxes
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import set_link
from cemcore.ui.shared.provenance import findings_table, list_references, show_remarks
from cemcore.ui.shared.text import SOURCE_TITLES, counted, plain
from cemcore.ui.shared.text_table import text_table

REGRADED = "Saved. The draft is graded anew, and earlier runs are out of date."
_Row = tuple[str, ...]
"""A row of the table of sections: the title of a setting, its value, and its top and bottom as they are shown."""


def _own_settings(workspace: Workspace, case: CaseSummary) -> list[Setting]:
    return [each for each in workspace.header(case.name).settings if each.origin == "user"]


def settings(workspace: Workspace, case: CaseSummary) -> None:
    left, right = st.columns([3, 2], gap="large")
    with right:
        st.subheader("What the grades rest on", anchor=False)
        list_references(workspace.assessment(case.name).references)
        show_remarks(workspace.header(case.name).remarks)
        if not case.sources:
            st.caption("This case has no cement log to grade. If it holds one, give it its role under **Channels**.")
    with left, plain_errors():
        st.subheader("Your values", anchor=False)
        st.caption("They override the header's and the measured values. Leave a box empty if you do not know.")
        button = f"save-values-{case.id}"
        opened, own = as_opened(button, (case, _own_settings(workspace, case)))
        key, listed = f"{case.id}-{opened.revision}", [each for each in own if each.key in SETTING_TITLES]
        typed = setting_boxes([each for each in listed if each.is_for_whole_case], key)
        sections = {_row(each, opened.depth_unit): each for each in listed if not each.is_for_whole_case}
        rows = _section_editor(list(sections), opened.depth_unit, key)
        if st.button("Save values", key=button, type="primary"):
            # A row that was left alone keeps its unrounded depths.
            typed += tuple(sections.get(row) or _setting(row, opened.depth_unit) for row in rows)
            added, removed = [each for each in typed if each not in listed], set(listed) - set(typed)
            workspace.change_settings(case.name, added, removed)
            saved(REGRADED)


def _section_editor(rows: list[_Row], unit: DepthUnit, key: str) -> list[_Row]:
    """Draw the table of the values that hold for a section, and return its rows that are not blank."""
    with st.expander("Other values for a section, such as another casing or slurry", expanded=bool(rows)):
        titles = ("Setting", "Value", f"Top ({unit})", f"Bottom ({unit})")
        edited = text_table(rows, titles, f"sections-{key}", options={"Setting": list(SETTING_TITLES.values())})
    return [row for row in edited if any(row)]


def _row(setting: Setting, unit: DepthUnit) -> _Row:
    ends_m = (setting.top_m, setting.bottom_m)
    ends = (f"{round(end_m / METRES_PER[unit], 4):.10g}" if math.isfinite(end_m) else "" for end_m in ends_m)
    return SETTING_TITLES[setting.key], f"{setting.value:.10g}", *ends


def _setting(row: _Row, unit: DepthUnit) -> Setting:
    """Read a row. A value is never shown with a thousands separator, so a comma in one marks its decimals."""
    title, value, top, bottom = row
    key = next((key for key, each in SETTING_TITLES.items() if each == title), None)
    if key is None or math.isnan(number := typed_number(value, highest=0)):
        raise InputError("Each row needs a setting, and a number as its value.")
    depths = Interval.between(*(typed_depth_m(text, unit) if text else None for text in (top, bottom)))
    return Setting(key, number, "user", depths.top_m, depths.bottom_m)


def channels(workspace: Workspace, case: CaseSummary) -> None:
    left, right = st.columns(2, gap="large")
    right.dataframe(channel_table(case.channels), hide_index=True)
    with left, plain_errors():
        button = f"save-roles-{case.id}"
        opened = as_opened(button, case)
        roles = role_boxes(opened.channels, f"role-{case.id}-{opened.revision}")
        if st.button("Save roles", key=button, type="primary", disabled=not roles):
            workspace.set_roles(case.name, roles)
            saved(REGRADED)


def shift(workspace: Workspace, case: CaseSummary) -> None:
    st.caption("A shift moves a source, and its labels with it. Positive is deeper. The logged depths are kept.")
    if not case.sources:
        st.info("This case has no cement log to shift.")
    elif len(case.sources) > 1 and workspace.tags(case.name):
        st.warning("A tag belongs to both sources, so it stays where it is. Check those of bad data after a shift.")
    shifts_m = workspace.shifts(case.name)
    for source in case.sources:
        now_m, button = shifts_m.get(source, 0.0), f"shift-{source}-{case.id}"
        unit, opened_m = as_opened(button, (case.depth_unit, now_m))
        metres = METRES_PER[unit]
        with st.container(horizontal=True, vertical_alignment="bottom"), plain_errors():
            title, box = f"{SOURCE_TITLES[source]} shift ({unit})", f"{button}-{unit}-{opened_m}"
            most = math.floor(10 * QUANTITIES[f"{source}_shift_m"].highest / metres) / 10
            shown = min(max(round(opened_m / metres, 3), -most), most)
            typed_m = st.number_input(title, -most, most, shown, 0.1, key=box, width=200) * metres
            wanted_m = typed_m if st.button("Shift", key=button) else None
            more_m = _suggested(workspace, workspace.path, case, source) if len(case.sources) > 1 else None
            if more_m is None:
                st.caption("No shift can be suggested: that takes the same collars in both sources.")
            elif abs(more_m) < 0.1:
                st.caption("The collars of the two sources meet.")
            elif st.button(f"Shift to {(now_m + more_m) / metres:+.2f} {unit}, to meet the other source's collars"):
                wanted_m = now_m + more_m
            if wanted_m is not None:
                workspace.change_settings(case.name, [Setting(f"{source}_shift_m", round(wanted_m, 4))])
                saved("Shifted. Runs made before are out of date.")


@st.cache_data(max_entries=20, show_spinner="Comparing the collars")
def _suggested(_workspace: Workspace, path: Path, case: CaseSummary, source: Source) -> float | None:
    return _workspace.suggested_shift(case.name, source)


def findings(workspace: Workspace, case: CaseSummary) -> None:
    findings_table(workspace.header(case.name).findings)


def details(workspace: Workspace, case: CaseSummary) -> None:
    button = f"save-details-{case.id}"
    opened = as_opened(button, case)
    before = {"name": opened.name, "well": opened.well, "depth_unit": opened.depth_unit}
    with st.form(f"details-{case.id}-{before}", width=560), plain_errors():
        about, units = "Cases of one well are held out together when a model is scored.", list(METRES_PER)
        typed: dict[str, Any] = {
            "name": st.text_input("Name", opened.name),
            "well": st.text_input("Well", opened.well, help=about),
            "depth_unit": st.radio("Show depths in", units, units.index(opened.depth_unit), horizontal=True),
        }
        if st.form_submit_button("Save", key=button, type="primary"):
            workspace.update_case(case.name, **{field: new for field, new in typed.items() if new != before[field]})
            set_link(case=workspace.summary_by_id(case.id).name)
            saved("Saved.")
    with st.container(horizontal=True):
        action = "Restore" if case.archived else "Archive"
        about = "An archived case is kept, but not shown or trained on."
        # The key says what the button does, and to which case. One that a colleague has overtaken does nothing.
        if st.button(action, key=f"{action}-{case.id}", help=about):
            workspace.update_case(case.name, archived=not case.archived)
            saved(f"Restored {case.name}." if case.archived else f"Archived {case.name}. You can restore it here.")
        if st.button("Delete…", key=f"delete-{case.id}", icon=":material/delete:"):
            _confirm_delete(workspace, case.id)


@st.dialog("Delete this case for good?")
@plain_errors()
def _confirm_delete(workspace: Workspace, case_id: int) -> None:
    case = workspace.summary_by_id(case_id)
    lost: dict[str, list[float]] = {}
    for scale in workspace.scales_in_use():
        for label in workspace.layers(case.name, scale):
            lost.setdefault(f"{label.source}, by {label.author}, on the scale {scale}", []).append(label.length_m)
    lines = [
        f"- {counted(len(lengths), 'label')} over {format_length(sum(lengths), case.depth_unit)}: {plain(what)}"
        for what, lengths in lost.items()
    ]
    tags = counted(len(workspace.tags(case.name)), "tag")
    issued = counted(len(workspace.report_revisions(case.name)), "issued report")
    lines = [*(lines or ["- no labels"]), f"- {tags}", f"- its conclusions, its overrulings and **{issued}**"]
    st.markdown("\n".join([f"**{plain(case.name)}** would go, with its logs, its zones and:", *lines]))
    st.caption("This cannot be undone. Archiving keeps everything.")
    if st.button("Delete it", type="primary"):
        workspace.delete_case(case.name)
        set_link(case=None)
        saved(f"Deleted {case.name}.")
