"""The Diagnosis page's interpretation: the well in a few intervals, to split, merge and reword."""

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.interpretation import Described, interpretation
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER, format_range
from cemcore.domain.zones import LONGEST_TEXT
from cemcore.figures.diagnosis_tracks import STATES
from cemcore.ui.diagnosis.verdicts import show_on_the_log
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.identity import signer
from cemcore.ui.shared.text import counted, plain

_TABLE_PX = 460


def show(workspace: Workspace, diagnosis: Diagnosis) -> None:
    case, scale, intervals = diagnosis.case, diagnosis.scale, interpretation(diagnosis)
    unit, per_unit = case.depth_unit, METRES_PER[case.depth_unit]
    rows = [
        (x.top_m / per_unit, x.bottom_m / per_unit, x.grade and scale.title(x.grade), STATES[x.state].title, x.comment)
        for x in intervals
    ]
    titles = [f"Top ({unit})", f"Bottom ({unit})", "Class", "As a barrier", "Comment"]
    depths = st.column_config.NumberColumn(format="%,.1f" if unit == "m" else "%,.0f", width=90)
    tools = st.container()
    # The key holds the depths, so that a choice never passes to another interval.
    chosen = st.dataframe(
        pl.DataFrame(rows, titles, orient="row", infer_schema_length=None),
        key=f"interpretation {case.id} {[row[0] for row in rows]}",
        on_select="rerun",
        hide_index=True,
        placeholder="",
        height=_TABLE_PX if len(rows) > 12 else "content",
        column_config={**dict.fromkeys(titles[:2], depths), "Comment": st.column_config.Column(width=720)},
    ).selection.rows
    with tools, st.container(horizontal=True, vertical_alignment="bottom", height=72, border=False), plain_errors():
        if len(chosen) == 1:
            _one(workspace, diagnosis, intervals[chosen[0]])
        elif chosen:
            top_m, bottom_m = intervals[min(chosen)].top_m, intervals[max(chosen)].bottom_m
            if st.button(f"Merge {format_range(top_m, bottom_m, unit)}", type="primary"):
                workspace.merge_intervals(diagnosis, top_m, bottom_m)
                saved("Merged. It counts as good only if all of it is sure cement.")
        else:
            hint = "Tick one to reword or split it, or several to merge them. The report carries this table."
            st.markdown(f"**{plain(case.name)} in {counted(len(rows), 'interval')}.** {hint}", width="stretch")
            if diagnosis.opinion.intervals and st.button("Start again", help="Remove all splits, merges and comments"):
                workspace.reset_interpretation(case.name)
                saved("The interpretation is the computed one again.")


def _one(workspace: Workspace, diagnosis: Diagnosis, interval: Described) -> None:
    unit, key = diagnosis.case.depth_unit, f"{diagnosis.case.id} {interval}"
    comment = st.text_input("Comment", interval.comment, LONGEST_TEXT, f"comment {key}", width=620)
    rewords = st.button("Save", f"reword {key}", type="primary")
    depth = st.number_input(f"Split at ({unit})", value=None, step=1.0, format="%g", key=f"depth {key}", width=130)
    splits = st.button("Split", f"split {key}")
    show_on_the_log("Show on the log", interval, "show-interval")
    if rewords:
        workspace.reword_interval(diagnosis, interval.top_m, comment, signer())
        saved("Saved.")
    if splits:
        if depth is None or not interval.top_m < depth * METRES_PER[unit] < interval.bottom_m:
            raise InputError(f"Type a depth within {format_range(interval.top_m, interval.bottom_m, unit)}.")
        workspace.split_interval(diagnosis, depth * METRES_PER[unit])
        saved("The interval is split.")
