"""Changing the team's layout of the log: any curve, on any track, at any scale."""

import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary
from cemcore.domain.intervals import Interval
from cemcore.domain.layout import Placement, placement_of
from cemcore.figures.layout import usual_axis
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.text import plain


def tracks_form(workspace: Workspace, case: CaseSummary) -> None:
    curves = {each.name: each for each in case.channels if each.width == 1}
    if not curves:
        st.caption("This case has no curves to add, only images.")
        return
    excerpt = workspace.read_excerpt(case.name, Interval(case.top_m, case.top_m + 1))
    tracks = [track for track in standard_tracks(excerpt) if not track.axis]
    drawn = {axis.name: (track.title, axis) for track in reversed(tracks) for axis in reversed(track.axes)}
    ordered = sorted(curves, key=lambda name: name in drawn)
    st.caption("The layout is the team's. It holds for every case that has the curve, and in the report.")
    chosen = st.selectbox("Curve", ordered, key=f"tracks-curve-{case.id}")
    curve = curves[chosen]
    title, axis = drawn.get(chosen, (chosen, usual_axis(curve, "")))
    titles = list(dict.fromkeys([*(track.title for track in tracks), chosen]))
    known, placed = {track.title for track in tracks}, placement_of(curve, excerpt.layout)

    with st.form("tracks", border=False), plain_errors():
        state = f"{case.id} {title} {axis}"
        track = st.selectbox(
            "Track",
            titles,
            titles.index(title),
            lambda each: each if each in known else "A new track",
            key=f"track {state}",
        )
        left, right = (
            column.number_input(
                plain(f"{side} ({axis.unit})" if axis.unit else side),
                value=float(f"{value:.3g}") if chosen not in drawn else float(value),
                step=1.0,
                format="%g",
                key=f"{side} {state}",
            )
            for column, side, value in zip(st.columns(2), ("Left", "Right"), (axis.left, axis.right), strict=True)
        )
        row = st.container(horizontal=True)
        if row.form_submit_button("Change it" if chosen in drawn else "Add it", type="primary"):
            workspace.place_curve(Placement(curve.role or chosen, track, left, right, axis.unit))
            saved(f"Saved. {chosen} is drawn on the track {track}.")
        if placed and row.form_submit_button("Back to the standard", help="Take this curve out of the team's layout"):
            workspace.reset_curve(placed.curve)
            saved(f"Saved. {chosen} is as in the standard display.")
