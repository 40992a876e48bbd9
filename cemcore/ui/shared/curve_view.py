"""What the Log quality and Curve fit pages share: chosen curves in the log viewer, and running an analysis."""

from collections.abc import Callable, Sequence

import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary, Channel
from cemcore.domain.intervals import Interval
from cemcore.domain.kinds import is_logarithmic
from cemcore.domain.roles import measurement
from cemcore.figures.analysis_tracks import curve_track
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Track
from cemcore.ui.page import plain_errors
from cemcore.ui.shared.links import choose
from cemcore.ui.shared.text import plain
from cemcore.ui.viewer.view import Signals

MOST_DRAWN, MOST_LISTED = 8, 200


def curve_signals(workspace: Workspace, case: CaseSummary, names: Sequence[str]) -> Signals:
    """Return a track for each curve, followed by the case's VDL and map to judge an odd value against."""
    channels = workspace.curves(case.name, names[:MOST_DRAWN])
    tracks = [curve_track([each], is_logarithmic(each)) for each in channels]
    images = [each.name for each in case.channels if each.width > 1 and measurement(each.role).graded]

    def signals(window: Interval, pixel_m: float) -> list[Track]:
        drawn = standard_tracks(workspace.read_excerpt(case.name, window, pixel_m, channels=images)) if images else []
        return [*tracks, *(track for track in drawn if track.picture)]

    return signals


def titled(channel: Channel, logarithmic: bool = False) -> str:
    """Return a channel's name and unit as the title of an axis."""
    name = f"{channel.name}, {channel.unit}" if channel.unit.strip("_") else channel.name
    return f"log10({name})" if logarithmic else name


def choose_part(*titles: str) -> str:
    """Draw buttons for the parts of a result, and return the chosen part."""
    return choose("Show", "part", {title.lower().replace(" ", "_"): title for title in titles}, buttons=True)


def attempt(doing: str, work: Callable[[], object]) -> bool:
    """Run `work` under a spinner, and return whether it succeeded. An error is shown and the page goes on."""
    with plain_errors(), st.spinner(doing):
        work()
        return True
    return False


def notes_badge(notes: Sequence[str]) -> None:
    if notes:
        with st.popover("Notes", icon=":material/info:", type="tertiary"):
            st.markdown("\n".join(f"- {plain(note)}" for note in notes))
