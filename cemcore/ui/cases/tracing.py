"""A traced curve over its print, where a stretch that was traced wrongly is redrawn."""

from collections.abc import Sequence

import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import PrintTrack, Redrawn
from cemcore.figures.print_tracks import ON_THE_PRINT, TRACED, over_the_print
from cemcore.figures.tracks import BAND_WIDTH, Band, Track
from cemcore.ui.shared.links import choose
from cemcore.ui.viewer import Action, Item, Scene, Tool, log_viewer

REDRAWN = "Redrawn"
FIRST_VIEW_M = 40


def traces(workspace: Workspace, case: CaseSummary) -> None:
    widths, extent = {each.name: each.width for each in case.channels}, case.extent
    prints = workspace.read_excerpt(case.name, Interval(extent.top_m, extent.top_m + 1), 1).prints
    options = {
        f"{number} {track.role}": (number, track)
        for number, picture in enumerate(prints)
        for track in picture.tracks
        if track.name in widths
    }
    if not options:
        st.info("Nothing in this case was traced from a print.", icon=":material/info:")
        return
    usual = next((name for name in options if name.endswith("amplitude")), None)
    number, shown = choose("Trace", "trace", options, lambda each: _title(each[1]), default=usual, width=300)
    is_curve = widths[shown.name] == 1 and shown.low != shown.high

    def signals(window: Interval, pixel_m: float) -> Sequence[Track]:
        return over_the_print(workspace.read_excerpt(case.name, window, pixel_m, also=[shown.name]), number, shown)

    def scene() -> Scene:
        stretches = [each for each in workspace.redrawn(case.name) if each.channel == shown.name]
        bands = [Band(each.top_m, each.bottom_m, TRACED, about=_who(each)) for each in stretches]
        items = [Item(each.top_m, each.bottom_m, _who(each), TRACED) for each in stretches]
        hint = "Click or drag along the curve's ink on the print, and press Enter. " if is_curve else ""
        hint += "To blank a stretch, drag its range beside the print."
        actions = _actions(shown.name)[0 if is_curve else 1 :]
        tool = Tool(hint, actions, items, REDRAWN, counts_done=False, pen=ON_THE_PRINT if is_curve else "")
        return Scene([Track(REDRAWN, BAND_WIDTH, bands=bands)], [REDRAWN], tool)

    start = Interval(extent.top_m, extent.top_m + FIRST_VIEW_M).intersection(extent)
    log_viewer(workspace, case, scene, key=f"trace {number} {shown.role}", signals=signals, start=start)


def _actions(channel: str) -> list[Action]:
    edit = {"op": "redraw", "channel": channel}
    return [
        Action("Enter", "Use what I drew", edit | {"drawn": True}, TRACED, REDRAWN),
        Action("Delete", "Blank it", edit | {"points": []}, TRACED, REDRAWN),
        Action("r", "Back to the trace", edit | {"points": None}, track=REDRAWN, about="Remove what was redrawn here"),
    ]


def _title(track: PrintTrack) -> str:
    scale = f", {track.low:g} to {track.high:g} {track.unit}" if track.low != track.high else ""
    return track.role.replace("_", " ").capitalize() + scale


def _who(stretch: Redrawn) -> str:
    return f"{'Redrawn' if stretch.points else 'Blanked'} by {stretch.author}"
