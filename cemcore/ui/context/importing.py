"""The import of well context, with a preview of what it would change."""

from functools import partial
from pathlib import Path

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary
from cemcore.domain.context import SHAPES
from cemcore.ui.import_data.pairing import pair_wells
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.boxes import column_boxes, encoding_box, select
from cemcore.ui.shared.files import TABLE_SUFFIXES, choose_files, forget_files
from cemcore.ui.shared.provenance import findings_table
from cemcore.ui.shared.text import counted, plain

KINDS = {"": "As the file says"} | {
    kind: shape.title for kind, shape in SHAPES.items() if "top_m" in shape.fields and shape.needed
}
FIELDS = {"well": "Well", "name": "Name", "top": "Top", "bottom": "Bottom or shoe", "od": "OD", "kind": "Kind"}
COLUMNS = """
| For | Columns, beside **Well** |
|---|---|
| Formation tops | Formation, Top (m) |
| Casing strings | OD (in), Shoe (m); and any of Name, Top (m), Weight (lb/ft), Planned TOC (m) |
| Slurries | Slurry, Top (m), Bottom (m); and any of OD (in), Density (sg), Full bond (mV), Solid above (MRayl) |
| Perforations | Perf top (m), Perf bottom (m) |
| The well and the pass | Any of Datum, Elevation (m), Planned TOC (m), Fluid, Fluid density (sg), Pressure (bar) |
"""


def import_context(workspace: Workspace, case: CaseSummary | None = None) -> None:
    """Draw the import. With a `case`, a file can be read for its well alone."""
    paths = choose_files("A table of context, or a workbook with a sheet for each kind", TABLE_SUFFIXES, "context")
    for path in paths:
        with st.container(border=True), plain_errors():
            _file(workspace, path, case, is_last=len(paths) == 1)
    if not paths:
        st.markdown(COLUMNS)
        st.caption("Feet, ppg and psi are understood too. One table can hold every kind if it has a column Kind.")


def _file(workspace: Workspace, path: Path, case: CaseSummary | None, is_last: bool) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    wells = {"": "The wells that it names"} | {each.name: each.name for each in ([case] if case else workspace.cases())}
    with row:
        kind = select("Its rows are", KINDS, key=f"kind-{path}", width=210)
        chosen = select("For", wells, key=f"well-{path}", width=230)
    encoding = encoding_box(row, str(path))
    read = partial(
        workspace.read_context, path, chosen or None, kind or None, column_boxes(path, encoding, FIELDS), encoding
    )
    of_well = {each.well: each for each in workspace.cases() if chosen in ("", each.name)}
    table = read(pair_wells(read, list(of_well.values()), path))
    added = sum(len(change.added) for change in table.changes.values())
    if any(table.changes.values()):
        key = f"import-context {path} {hash(tuple(table.changes.items()))}"
        if row.button(f"Import {counted(added, 'item')}", key=key, type="primary"):
            workspace.store_context(table)
            if is_last:
                forget_files("context")
            saved(f"Imported {counted(added, 'item')} from {path.name}.")
        st.markdown(f"**{plain(path.name)}** would make these changes. All other context stays.")
        st.dataframe(pl.DataFrame(workspace.change_rows(table.changes)).rename(str.capitalize), hide_index=True)
    else:
        st.markdown(f"**{plain(path.name)}** has nothing new.")
    if table.findings:
        findings_table(table.findings)
