"""The Diagnosis page's tables: the exports, made only when asked for, and tags coming in."""

from collections.abc import Callable, Sized
from functools import partial

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import CaseSummary
from cemcore.domain.units import METRES_PER
from cemcore.exports.tables import file_stem
from cemcore.readers.tables.tags import read_tags
from cemcore.ui.import_data.pairing import pair_wells
from cemcore.ui.page import link_to, plain_errors
from cemcore.ui.shared.boxes import encoding_box
from cemcore.ui.shared.files import TABLE_SUFFIXES, choose_files, forget_files
from cemcore.ui.shared.identity import signer
from cemcore.ui.shared.provenance import findings_table
from cemcore.ui.shared.seen import download, has_changed
from cemcore.ui.shared.text import counted, plain
from cemcore.workspace import Table, kinds_of

TABLES: dict[Table, str] = {
    "verdicts": "Verdicts, by zone",
    "interpretation": "Interpretation",
    "intervals": "Final grades, by interval",
    "segments": "Predictions, by the metre",
    "log": "The log with its grades",
    "labels": "Labels of every author",
    "zones": "Zones",
    "tags": "Tags",
}
KIND_TITLES = {"parquet": "Parquet", "las": "LAS 2.0"}


def files(workspace: Workspace, diagnosis: Diagnosis) -> None:
    case, scale = diagnosis.case, diagnosis.scale.name
    stopped = has_changed(f"files {case.id} {scale}", workspace.basis(diagnosis))
    left, right = st.columns([1.7, 1], gap="large")
    with left:
        st.subheader("Tables", anchor=False)
        table = st.radio("Table", list(TABLES), format_func=TABLES.__getitem__, label_visibility="collapsed")
        stored: dict[str, Callable[[str], Sized]]
        stored = {"labels": partial(workspace.layers, scale=scale), "zones": workspace.zones, "tags": workspace.tags}
        about = f"This case has no {table} yet." if table in stored and not stored[table](case.name) else ""
        unit = st.segmented_control("Depths in", list(METRES_PER), default=case.depth_unit, required=True)
        with st.container(horizontal=True, gap="xsmall"):
            for kind in kinds_of(table):
                make = partial(workspace.export_bytes, case.name, kind, unit, table=table, scale=scale)
                label, name = KIND_TITLES.get(kind, kind.upper()), f"{file_stem(case.name)}_{table}.{kind}"
                download(label, name, make, f"table.{kind}", stopped or bool(about), about)
        st.caption("The verdicts rest on the final grades: a prediction can be good in a channel, or against a label.")
    with right:
        _import_tags(workspace, case)
        link_to("import_data", "Import labels")


def _import_tags(workspace: Workspace, case: CaseSummary) -> None:
    unit = case.depth_unit
    st.subheader("Import tags", anchor=False)
    hint = f"Columns: Top ({unit}), Bottom ({unit}), Cause, and any of Note, Author and Time."
    if paths := choose_files(hint, TABLE_SUFFIXES, "tags"):
        encoding = encoding_box(st.container(), "tags")
        read = partial(read_tags, causes=workspace.causes(), cases=workspace.cases(), case=case.name, encoding=encoding)
        wells = {path: pair_wells(partial(read, path), [case], path) for path in paths}
        if st.button(f"Import {counted(len(paths), 'table')}", "import-tags", type="primary"):
            with plain_errors():
                st.session_state["tags-imported"] = [
                    (path.name, workspace.import_tags(path, case.name, signer(), None, encoding, wells[path]))
                    for path in paths
                ]
                forget_files("tags")
                st.rerun()
    for name, table in st.session_state.pop("tags-imported", []):
        st.success(plain(f"Imported {counted(len(table.tags), 'new tag')} from {name}."), icon=":material/check:")
        if table.findings:
            findings_table(table.findings)
