"""The Diagnosis page's view of the well: its context in tables to type in, beside the schematic that they make."""

from collections.abc import Sequence

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import CaseSummary
from cemcore.domain.context import SHAPES, Item, Kind, WellContext, field_title
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit
from cemcore.figures.band_chart import band_chart
from cemcore.figures.diagnosis_tracks import state_track
from cemcore.figures.schematic import schematic_tracks
from cemcore.readers.tables.typed_context import Row, item_row, shown_unit, typed_items
from cemcore.ui.context.field_zones import field_zones
from cemcore.ui.context.importing import import_context
from cemcore.ui.page import plain_errors, saved, show_chart
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import tabs
from cemcore.ui.shared.provenance import list_references
from cemcore.ui.shared.text import plain
from cemcore.ui.shared.text_table import text_table

TABLES: dict[Kind, tuple[str, str]] = {
    "formation": ("Formation tops", "With no bottom, a formation reaches down to the next top."),
    "casing": (
        "Casing strings",
        "Leave the top empty unless it is a liner. Cement inside an outer casing never counts towards a pass.",
    ),
    "slurry": (
        "Slurries",
        "Its density or strength says what it should read, unless you give that. The OD names its casing.",
    ),
    "perforation": ("Perforations", "No barrier runs through them."),
    "planned_top": ("Planned top of cement", "Give the OD if there is one for each casing."),
}
JOB = (
    "Slurries that every well pumps",
    "They fill in what a well leaves out. A well's own slurry with no density takes that of the same name here.",
)
BOXES: dict[Kind, dict[str, str]] = {
    "datum": {"name": "Depth datum, such as RKB", "elevation_m": "Its elevation"},
    "fluid": {"name": "Borehole fluid in this pass", "density_sg": "Its density"},
    "pressure": {"pressure_bar": "Pressure in this pass"},
}


def well_view(workspace: Workspace, diagnosis: Diagnosis) -> None:
    views = {
        "This well": lambda: _this_well(workspace, diagnosis),
        "The field's job": lambda: _field_job(workspace, diagnosis),
        "Zones by formation": lambda: field_zones(workspace, diagnosis.case.depth_unit),
        "Import for many wells": lambda: import_context(workspace, diagnosis.case),
    }
    tabs("context", views)


def _this_well(workspace: Workspace, diagnosis: Diagnosis) -> None:
    case = diagnosis.case
    left, right = st.columns([2.3, 1], gap="medium")
    with right:
        _schematic(diagnosis)
    with left:
        _form(workspace, case)


def job_form(workspace: Workspace, case: CaseSummary) -> None:
    """Draw the job that every well shares. It is read and saved through any one case."""
    button = "save-job"
    opened, unit = as_opened(button, (workspace.context(case.name).all("job"), case.depth_unit))
    rows = _table("job", opened, unit, f"{unit}-{hash(tuple(opened))}", *JOB)
    with plain_errors():
        if st.button("Save for every well", key=button, type="primary"):
            _save(workspace, case, opened, typed_items("job", rows, opened, unit))


def _field_job(workspace: Workspace, diagnosis: Diagnosis) -> None:
    job_form(workspace, diagnosis.case)
    st.markdown(f"**What {plain(diagnosis.case.name)} should read**")
    if expected := [each for each in diagnosis.references if each.origin == "expected"]:
        list_references(expected)
    else:
        st.info("Enter a slurry's density or strength, here or under This well.")


def _schematic(diagnosis: Diagnosis) -> None:
    log, unit = diagnosis.case.extent, diagnosis.case.depth_unit
    depths_m = [
        d
        for each in diagnosis.context.items
        if each.kind != "job"
        for d in (each.top_m, each.bottom_m)
        if d is not None
    ]
    window = Interval(min([log.top_m, *depths_m]), max([log.bottom_m, *depths_m]))
    if tracks := schematic_tracks(diagnosis.context, diagnosis.cased, window, unit):
        show_chart(band_chart([*tracks, state_track(diagnosis)], window, unit, diagnosis.marks_m), "schematic")
    else:
        st.info("The schematic is drawn here once formations, casing, slurries or perforations are saved.")


@st.fragment
@plain_errors()
def _form(workspace: Workspace, case: CaseSummary) -> None:
    """Draw the tables between two buttons that save them all, since they are taller than the screen."""
    button, above = f"save-context-{case.id}", st.container()
    opened, unit = as_opened(button, (workspace.context(case.name), case.depth_unit))
    key = f"{case.id}-{unit}-{hash(opened)}"
    rows = {kind: _table(kind, opened.all(kind), unit, key, *TABLES[kind]) for kind in TABLES}
    st.markdown("**Datum and logging** :gray[:small[Depths are kept as typed, and never converted between datums.]]")
    with st.container(horizontal=True):
        rows |= {kind: [_boxes(kind, opened, unit, key)] for kind in BOXES}
    own = [each for each in opened.items if each.kind in rows]
    shown = {(each.kind, item_row(each, unit)) for each in own}
    is_changed = {(kind, row) for kind in rows for row in rows[kind] if any(row)} != shown

    for place, name in ((above, button), (st.container(), f"{button}-below")):
        with place, plain_errors():
            with st.container(horizontal=True, vertical_alignment="center"):
                saves = st.button("Save context", key=name, type="primary")
                if is_changed:
                    st.markdown(":orange-badge[Not saved yet]", width="content")
                st.markdown(f"What is known of **{plain(case.well)}** holds for every pass of the well.")
            if saves:
                typed = [item for kind in rows for item in typed_items(kind, rows[kind], opened.all(kind), unit)]
                _save(workspace, case, own, typed)


def _save(workspace: Workspace, case: CaseSummary, opened: Sequence[Item], typed: Sequence[Item]) -> None:
    added, removed = [each for each in typed if each not in opened], [each for each in opened if each not in typed]
    change = workspace.change_context(case.name, added, removed)
    is_regraded = workspace.summary(case.name).revision != case.revision
    outcome = " The draft is graded anew, and earlier runs are out of date." if is_regraded else ""
    saved(f"Saved: {change.title}.{outcome}" if change else "There was nothing new to save.")


def _titled(title: str, field: str, unit: DepthUnit) -> str:
    return title if field == "name" else f"{title} ({shown_unit(field, unit)})"


def _table(kind: Kind, items: Sequence[Item], unit: DepthUnit, key: str, title: str, hint: str) -> list[Row]:
    st.markdown(f"**{title}** :gray[:small[{hint}]]")
    titles = [_titled(field_title(kind, field), field, unit) for field in SHAPES[kind].fields]
    return text_table([item_row(each, unit) for each in items], titles, f"context-{kind}-{key}")


def _boxes(kind: Kind, opened: WellContext, unit: DepthUnit, key: str) -> Row:
    fields = SHAPES[kind].fields
    shown = next((item_row(each, unit) for each in opened.all(kind)), ("",) * len(fields))
    return tuple(
        st.text_input(_titled(BOXES[kind][field], field, unit), text, key=f"context-{kind}-{field}-{key}").strip()
        for field, text in zip(fields, shown, strict=True)
    )
