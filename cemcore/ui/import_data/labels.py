"""Importing a table of labels, with a preview and a way to say which column is which."""

from pathlib import Path
from typing import Any

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary
from cemcore.domain.scales import Scale
from cemcore.domain.units import format_range
from cemcore.exports.tables import in_unit, table_bytes
from cemcore.readers import LabelTable, UnknownClasses
from cemcore.readers.tables.interval_depths import INCLUSIVE
from cemcore.ui.import_data.pairing import pair_wells
from cemcore.ui.page import leave_demo, link_to, plain_errors
from cemcore.ui.shared import identity
from cemcore.ui.shared.boxes import column_boxes, encoding_box, select
from cemcore.ui.shared.files import TABLE_SUFFIXES, choose_files, forget_files
from cemcore.ui.shared.provenance import findings_table
from cemcore.ui.shared.text import SOURCE_TITLES, counted, plain

FIELDS = {"case": "Case", "source": "Source", "top": "Top", "bottom": "Bottom", "label": "Class", "author": "Author"}
AS_IT_SAYS = {None: "As the table says"}
MOST_WORDS = 30  # a column with more words than this is not one of classes
READ_AS_INCLUSIVE = "The bottoms are inclusive: read 150–177, 178–187 as 150–178, 178–188"


def import_labels(workspace: Workspace) -> None:
    cases = [case for case in workspace.cases() if case.sources]
    if not cases:
        st.info("Labels belong to a log. Import a cement log first.", icon=":material/info:")
        return
    paths = choose_files("Drop a table with a row for each labelled interval: CSV or XLSX", TABLE_SUFFIXES, "labels")
    scales = workspace.scales()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scale = scales[
            select("Scale", {name: name for name in scales}, workspace.scale().name, key="labels-scale", width=160)
        ]
        case = select("Case", AS_IT_SAYS | {each.name: each.name for each in cases}, key="labels-case", width=230)
        source = select("Source", AS_IT_SAYS | SOURCE_TITLES, width=190)
        template = table_bytes(_template(next(c for c in cases if case in (None, c.name)), scale), "csv")
        st.download_button("Template", template, "labels.csv", "text/csv", icon=":material/download:")
    if not paths and (stored := st.session_state.get("labels-imported")):
        st.success(plain(stored), icon=":material/check:")
        link_to("cross_case", "Train on them")

    ready: dict[Path, dict[str, Any]] = {}
    action = st.container()
    for path in paths:
        box = st.container(border=True)
        box.markdown(f"**{plain(path.name)}**")
        with box.container(), plain_errors(), box.container():  # a refusal comes above the boxes that answer it
            ready[path] = _review(workspace, path, scale, {"case": case, "source": source, "scale": scale.name})
    if ready and action.button(
        f"Import {counted(len(ready), 'table')}",
        key=f"import {case} {scale.name}",
        type="primary",
        disabled=not identity.author(),
    ):
        _import_all(workspace, ready)
    if ready and not identity.author():
        action.caption("Type your name at the top of the page first. It signs the labels that name no author.")


def _import_all(workspace: Workspace, ready: dict[Path, dict[str, Any]]) -> None:
    tables = [workspace.import_labels(path, author=identity.author(), **ready[path]) for path in ready]
    count = sum(len(labels) for table in tables for labels in table.labels.values())
    st.session_state["labels-imported"] = f"Imported {counted(count, 'label')} from {', '.join(p.name for p in ready)}."
    forget_files("labels")
    leave_demo()
    st.rerun()


def _review(workspace: Workspace, path: Path, scale: Scale, chosen: dict[str, Any]) -> dict[str, Any]:
    """Preview one table, and return the options to import it with."""
    encoding = encoding_box(st.container(), str(path))
    options: dict[str, Any] = chosen | {"columns": column_boxes(path, encoding, FIELDS), "encoding": encoding}
    cases = [case for case in workspace.cases() if case.sources and chosen["case"] in (None, case.name)]
    options["wells"] = pair_wells(lambda: workspace.read_labels(path, **options), cases, path)
    options["classes"] = _translations(workspace, path, options, scale)
    table = workspace.read_labels(path, **options)
    if INCLUSIVE in table.findings and not st.checkbox(READ_AS_INCLUSIVE, True, key=f"inclusive-{path}"):
        options["exact_bottoms"] = True
        table = workspace.read_labels(path, **options)
    _preview(table, scale, workspace.cases())
    return options


def _template(case: CaseSummary, scale: Scale) -> pl.DataFrame:
    """Return a label table to fill in. Its classes are blank, so importing it unchanged stores no labels."""
    rows = [{"case": case.name, "source": source, **vars(case.extent), "label": None} for source in case.sources]
    classes = ", ".join(map(scale.title, scale.numbers))
    return in_unit(pl.DataFrame(rows), case.depth_unit).with_columns(
        comment=pl.lit(f"A row for each interval. Classes: {classes}")
    )


def _translations(workspace: Workspace, path: Path, options: dict[str, Any], scale: Scale) -> dict[str, str]:
    """Show a box for each word of the table that is no class of the scale, and return the classes chosen."""
    try:
        workspace.read_labels(path, **options)
    except UnknownClasses as error:
        row, titles = st.container(horizontal=True), [scale.title(number) for number in scale.numbers]
        chosen = {
            word: row.selectbox(
                f"“{plain(word[:40])}” means", titles, None, key=f"class-{word}-{scale.name}-{path}", width=190
            )
            for word in error.words[:MOST_WORDS]
        }
        return {word: title for word, title in chosen.items() if title}
    return {}


def _preview(table: LabelTable, scale: Scale, cases: list[CaseSummary]) -> None:
    units = {case.name: case.depth_unit for case in cases}
    read = (f"{FIELDS.get(f, f).lower().replace('_', ' ')} from “{plain(h)}”" for f, h in table.columns.items())
    st.caption(f"Read {', '.join(read)}.")
    rows = [
        {
            "Case": name,
            "Source": SOURCE_TITLES[label.source],
            "Depths": format_range(label.top_m, label.bottom_m, units[name]),
            "Class": scale.title(label.label),
            "Author": label.author or identity.author(),
        }
        for name, labels in table.labels.items()
        for label in labels[:1000]
    ]
    left, right = st.columns(2)
    left.dataframe(pl.DataFrame(rows), hide_index=True, height=260)
    with right:
        findings_table(table.findings)
