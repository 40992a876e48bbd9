"""Beside the Label page's log: the pinned free pipe, the agreement between experts, and the history."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl
import streamlit as st

from cemcore.domain.cases import Source
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Setting
from cemcore.domain.units import format_range
from cemcore.figures.free_pipe import pinned_track, typical_amplitude
from cemcore.figures.signal_tracks import Excerpt, standard_tracks
from cemcore.figures.tracks import Track
from cemcore.ui.label.scenes import LabelTask
from cemcore.ui.page import plain_errors
from cemcore.ui.shared.text import plain
from cemcore.ui.viewer.view import Signals

LONGEST_PIN_M = 100


def pin(task: LabelTask, interval: Interval) -> None:
    pinned = Interval(interval.top_m, min(interval.bottom_m, interval.top_m + LONGEST_PIN_M))
    st.session_state.setdefault("pins", {})[task.workspace.path, task.case.id] = pinned


def signals_with_pin(task: LabelTask, sources: Sequence[Source], blind: bool) -> Signals:
    """Draw the menu for pinning free pipe, and return the sources' tracks with any pinned pipe beside them.

    Blind, they hold only what was logged. A label made beside the bond index copies the rule that it should test.
    """

    def excerpt(window: Interval, pixel_m: float, shown: Sequence[Source]) -> Excerpt:
        found = workspace.read_excerpt(case.name, window, pixel_m, shown)
        return replace(found, assessment=replace(found.assessment, features={})) if blind else found

    workspace, case, pins = task.workspace, task.case, st.session_state.get("pins", {})
    interval = pins.get((workspace.path, case.id)) if task.pinning else None
    pinned = interval and excerpt(interval, 0, ["sonic"])
    if interval and pinned:
        with st.popover("", icon=":material/push_pin:", help="The pinned free pipe"), plain_errors():
            st.markdown(f"Free pipe is pinned from {format_range(interval.top_m, interval.bottom_m, case.depth_unit)}.")
            amplitude = typical_amplitude(pinned)
            if amplitude and st.button(f"Grade this case against its {amplitude:.1f} mV"):
                workspace.change_settings(case.name, [Setting("free_pipe_mv", round(amplitude, 2))])
                st.rerun()
            st.button("Unpin", on_click=pins.pop, args=((workspace.path, case.id),))

    def signals(window: Interval, pixel_m: float) -> list[Track]:
        tracks = standard_tracks(excerpt(window, pixel_m, sources))
        return [*tracks, pinned_track(pinned, window)] if pinned else tracks

    return signals


@st.dialog("Agreement", width="large")
def agreement_dialog(task: LabelTask) -> None:
    table = task.workspace.agreement(task.case.name, task.source, task.scale.name)
    titles = {"first": "One", "second": "The other", "n": "Metres", "kappa": "Weighted kappa"}
    for kind, heading, lacking in (
        ("experts", "Expert against expert", "No two people have labelled the same depths."),
        ("model", "Model against expert", "Nobody has labelled this source."),
    ):
        st.subheader(heading, anchor=False)
        rows = table.filter(kind=kind).drop("kind").with_columns(pl.col(pl.Float64).round(3)).rename(titles)
        if rows.height:
            st.dataframe(rows, hide_index=True, placeholder="–")
        else:
            st.caption(lacking)
    st.caption(
        "The experts' disagreement is the floor for a model's error. Unsure labels and accepted drafts are left out."
    )


@st.dialog("History", width="large")
@plain_errors()
def history_dialog(task: LabelTask, blind: bool) -> None:
    workspace = task.workspace
    task = replace(task, case=workspace.summary_by_id(task.case.id))  # it may be renamed while the dialog is open
    edits = workspace.history(task.case.name, (task.source, task.author) if blind else None)
    if blind:
        st.caption("Blind, you see only changes to your own layer. Choose **Compare experts** to see and restore all.")
    if not edits:
        st.caption("Nothing has been changed yet.")
        return
    rows = [
        {
            "Change": e.id,
            "When": f"{e.time.astimezone():%d %b %Y %H:%M:%S}",
            "Who": e.author,
            "What": e.summary,
            "Scale": e.scale or "",
            "Undone": e.undone,
        }
        for e in edits
    ]
    st.dataframe(pl.DataFrame(rows), hide_index=True, height=280)
    titles = {
        e.id: f"Change {e.id}, {row['When']}, {e.author}: {e.summary}"
        for e, row in zip(edits, rows, strict=True)
        if e.scale == task.scale.name
    }
    if blind or not titles:
        return
    chosen = st.selectbox("Go back to just after", list(titles), format_func=titles.__getitem__, key="restore-to")
    restored = f"everybody's labels of {task.case.name} on the scale {task.scale.name}"
    st.caption(f"This restores {plain(restored)}, so only changes on that scale are offered. Nothing is lost.")
    if st.button("Restore", type="primary", disabled=not task.author):
        workspace.restore(task.case.name, chosen, task.scale.name, task.author)
        st.rerun()
