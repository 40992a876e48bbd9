"""The forms of the Cases page."""

import math
from pathlib import Path

import polars as pl
import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Setting
from cemcore.domain.units import METRES_PER, format_length
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.channels import SETTING_TITLES, channel_table, role_boxes, setting_boxes
from cemcore.ui.shared.links import set_link
from cemcore.ui.shared.provenance import findings_table, list_references, show_remarks
from cemcore.ui.shared.text import SOURCE_TITLES, counted, plain

REGRADED = "Saved. The draft is graded anew, and earlier runs are out of date."


def _own_settings(workspace: Workspace, case: CaseSummary) -> list[Setting]:
    return [each for each in workspace.header(case.name).settings if each.origin == "user"]


def settings(workspace: Workspace, case: CaseSummary) -> None:
    unit, metres, own = case.depth_unit, METRES_PER[case.depth_unit], _own_settings(workspace, case)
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
        key, listed = f"{case.name}-{case.revision}", [each for each in own if each.key in SETTING_TITLES]
        whole = [each for each in listed if each.is_for_whole_case]
        typed = setting_boxes(whole, key)
        rows = [
            (
                SETTING_TITLES[s.key],
                s.value,
                *(round(d / metres, 4) if math.isfinite(d) else None for d in (s.top_m, s.bottom_m)),
            )
            for s in listed
            if s not in whole
        ]
        with st.expander("Other values for a section, such as another casing or slurry", expanded=bool(rows)):
            numbers = dict.fromkeys(("Value", f"Top ({unit})", f"Bottom ({unit})"), pl.Float64())
            edited = st.data_editor(
                pl.DataFrame(rows or [(None,) * 4], {"Setting": pl.String(), **numbers}, orient="row"),
                key=f"sections-{key}",
                num_rows="dynamic",
                hide_index=True,
                column_config={"Setting": st.column_config.SelectboxColumn(options=list(SETTING_TITLES.values()))},
            )
        if st.button("Save values", type="primary"):
            sections = [_setting(metres, *row) for row in edited.iter_rows() if any(cell is not None for cell in row)]
            workspace.set_settings(case.name, [*(each for each in own if each not in listed), *typed, *sections])
            saved(REGRADED)


def _setting(metres: float, title: str | None, value: float | None, top: float | None, bottom: float | None) -> Setting:
    if title is None or value is None:
        raise InputError("Each row needs a setting and a value.")
    depths = Interval(-math.inf if top is None else top * metres, math.inf if bottom is None else bottom * metres)
    key = next(key for key, each in SETTING_TITLES.items() if each == title)
    return Setting(key, value, "user", depths.top_m, depths.bottom_m)


def channels(workspace: Workspace, case: CaseSummary) -> None:
    left, right = st.columns(2, gap="large")
    right.dataframe(channel_table(case.channels), hide_index=True)
    with left, plain_errors():
        roles = role_boxes(case.channels, f"role-{case.name}-{case.revision}")
        if st.button("Save roles", type="primary", disabled=not roles):
            workspace.set_roles(case.name, roles)
            saved(REGRADED)


def shift(workspace: Workspace, case: CaseSummary) -> None:
    unit, metres, own = case.depth_unit, METRES_PER[case.depth_unit], _own_settings(workspace, case)
    st.caption("A shift moves a source, and its labels with it. Positive is deeper. The logged depths are kept.")
    if not case.sources:
        st.info("This case has no cement log to shift.")
    for source in case.sources:
        key = f"{source}_shift_m"
        now_m = next((each.value for each in own if each.key == key), 0.0)
        with st.container(horizontal=True, vertical_alignment="bottom"), plain_errors():
            title, box = f"{SOURCE_TITLES[source]} shift ({unit})", f"{key}-{case.name}-{case.revision}"
            typed_m = st.number_input(title, value=round(now_m / metres, 3), step=0.1, key=box, width=200) * metres
            wanted_m = typed_m if st.button("Shift", key=f"shift-{source}") else None
            more_m = _suggested(workspace, workspace.path, case, source) if len(case.sources) > 1 else None
            if more_m is None:
                st.caption("No shift can be suggested: that takes the same collars in both sources.")
            elif abs(more_m) < 0.1:
                st.caption("The collars of the two sources meet.")
            elif st.button(f"Shift by {(now_m + more_m) / metres:+.2f} {unit}, to meet the other source's collars"):
                wanted_m = now_m + more_m
            if wanted_m is not None:
                workspace.set_settings(case.name, [*(s for s in own if s.key != key), Setting(key, round(wanted_m, 4))])
                saved("Shifted. Runs made before are out of date.")


@st.cache_data(max_entries=20, show_spinner="Comparing the collars")
def _suggested(_workspace: Workspace, path: Path, case: CaseSummary, source: Source) -> float | None:
    return _workspace.suggested_shift(case.name, source)


def findings(workspace: Workspace, case: CaseSummary) -> None:
    header = workspace.header(case.name)
    findings_table(header.findings)
    if header.files:
        st.dataframe(
            pl.DataFrame({"Read from": file.name, "SHA-256": file.sha256} for file in header.files), hide_index=True
        )


def details(workspace: Workspace, case: CaseSummary) -> None:
    with st.form(f"details-{case.name}", width=560), plain_errors():
        name = st.text_input("Name", case.name)
        well = st.text_input("Well", case.well, help="Cases of one well are held out together when a model is scored.")
        unit = st.radio("Show depths in", list(METRES_PER), list(METRES_PER).index(case.depth_unit), horizontal=True)
        if st.form_submit_button("Save", type="primary"):
            workspace.update_case(case.name, name=name, well=well, depth_unit=unit)
            set_link(case=workspace.summary(" ".join(name.split())).name)
            saved("Saved.")
    with st.container(horizontal=True):
        if st.button(
            "Restore" if case.archived else "Archive", help="An archived case is kept, but is not shown or trained on."
        ):
            workspace.update_case(case.name, archived=not case.archived)
            saved("Restored." if case.archived else "Archived. You can restore it here.")
        if st.button("Delete…", icon=":material/delete:"):
            _confirm_delete(workspace, case)


@st.dialog("Delete this case for good?")
def _confirm_delete(workspace: Workspace, case: CaseSummary) -> None:
    lost: dict[str, list[float]] = {}
    for scale in workspace.scales_in_use():
        for label in workspace.layers(case.name, scale):
            lost.setdefault(f"{label.source}, by {label.author}, on the scale {scale}", []).append(label.length_m)
    lines = [
        f"- {counted(len(lengths), 'label')} over {format_length(sum(lengths), case.depth_unit)}: {plain(what)}"
        for what, lengths in lost.items()
    ]
    tags = counted(len(workspace.tags(case.name)), "tag")
    st.markdown(
        "\n".join(
            [
                f"**{plain(case.name)}** would go, with its logs, its zones and:",
                *(lines or ["- no labels"]),
                f"- {tags}",
            ]
        )
    )
    st.caption("This cannot be undone. Archiving keeps everything.")
    if st.button("Delete it", type="primary"):
        workspace.delete_case(case.name)
        saved(f"Deleted {case.name}.")
