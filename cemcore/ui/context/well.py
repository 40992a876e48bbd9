"""The Diagnosis page's view of the well: its context in tables to type in, beside the schematic that they make."""

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import CaseSummary
from cemcore.domain.context import SHAPES, Kind, WellContext, field_title
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit
from cemcore.figures.band_chart import band_chart
from cemcore.figures.diagnosis_tracks import state_track
from cemcore.figures.schematic import schematic_tracks
from cemcore.readers.typed_context import Row, item_row, shown_unit, typed_items
from cemcore.ui.context.field_zones import field_zones
from cemcore.ui.context.importing import import_context
from cemcore.ui.page import plain_errors, saved, show_chart
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import tabs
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
        "A slurry's full bond and solid threshold calibrate its depths. The casing size names its string.",
    ),
    "perforation": ("Perforations", ""),
    "planned_top": ("Planned top of cement", ""),
}
BOXES: dict[Kind, dict[str, str]] = {
    "datum": {"name": "Depth datum, such as RKB", "elevation_m": "Its elevation"},
    "fluid": {"name": "Borehole fluid in this pass", "density_sg": "Its density"},
    "pressure": {"pressure_bar": "Pressure in this pass"},
}


def well_view(workspace: Workspace, diagnosis: Diagnosis) -> None:
    views = {
        "This well": lambda: _this_well(workspace, diagnosis),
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


def _schematic(diagnosis: Diagnosis) -> None:
    log, unit = diagnosis.case.extent, diagnosis.case.depth_unit
    depths_m = [d for each in diagnosis.context.items for d in (each.top_m, each.bottom_m) if d is not None]
    window = Interval(min([log.top_m, *depths_m]), max([log.bottom_m, *depths_m]))
    if tracks := schematic_tracks(diagnosis.context, diagnosis.cased, window, unit):
        show_chart(band_chart([*tracks, state_track(diagnosis)], window, unit, diagnosis.marks_m), "schematic")
    else:
        st.info("The schematic is drawn here once formations, casing, slurries or perforations are saved.")


@st.fragment
def _form(workspace: Workspace, case: CaseSummary) -> None:
    button = f"save-context-{case.id}"
    heading, refusals = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with refusals, plain_errors():
        opened, unit = as_opened(button, (workspace.context(case.name), case.depth_unit))
    key = f"{case.id}-{unit}-{hash(opened)}"
    rows = {kind: _table(kind, opened, unit, key) for kind in TABLES}
    st.markdown("**Datum and logging**")
    with st.container(horizontal=True):
        rows |= {kind: [_boxes(kind, opened, unit, key)] for kind in BOXES}
    st.caption("Depths are measured depths from the log's own datum. They are kept as typed, and never converted.")

    with heading:
        saves = st.button("Save context", key=button, type="primary")
        if {(kind, row) for kind in rows for row in rows[kind] if any(row)} != {
            (each.kind, item_row(each, unit)) for each in opened.items
        }:
            st.markdown(":orange-badge[Not saved yet]", width="content")
        st.markdown(f"Type or paste what is known of **{plain(case.well)}**. It holds for every pass of the well.")
    if saves:
        with refusals, plain_errors():
            typed = [item for kind in rows for item in typed_items(kind, rows[kind], opened.all(kind), unit)]
            added, removed = ([x for x in a if x not in b] for a, b in ((typed, opened.items), (opened.items, typed)))
            change = workspace.change_context(case.name, added, removed)
            regraded = workspace.summary(case.name).revision != case.revision
            outcome = " The draft is graded anew, and earlier runs are out of date." if regraded else ""
            saved(f"Saved: {change.title}.{outcome}" if change else "There was nothing new to save.")


def _titled(title: str, field: str, unit: DepthUnit) -> str:
    return title if field == "name" else f"{title} ({shown_unit(field, unit)})"


def _table(kind: Kind, opened: WellContext, unit: DepthUnit, key: str) -> list[Row]:
    title, hint = TABLES[kind]
    st.markdown(f"**{title}** :gray[:small[{hint}]]" if hint else f"**{title}**")
    titles = [_titled(field_title(kind, field), field, unit) for field in SHAPES[kind].fields]
    return text_table([item_row(each, unit) for each in opened.all(kind)], titles, f"context-{kind}-{key}")


def _boxes(kind: Kind, opened: WellContext, unit: DepthUnit, key: str) -> Row:
    fields = SHAPES[kind].fields
    shown = next((item_row(each, unit) for each in opened.all(kind)), ("",) * len(fields))
    return tuple(
        st.text_input(_titled(BOXES[kind][field], field, unit), text, key=f"context-{kind}-{field}-{key}").strip()
        for field, text in zip(fields, shown, strict=True)
    )
