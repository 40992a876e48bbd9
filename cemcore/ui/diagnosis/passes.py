"""Two passes of a well side by side, with their difference."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.diagnosis.passes import MEASURES, REPEATS_WITHIN
from cemcore.domain.cases import MEASURED_BY
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_length
from cemcore.figures.diagnosis_tracks import VERDICTS, difference_tracks, state_track
from cemcore.figures.signal_tracks import BOND, standard_tracks
from cemcore.figures.tracks import Track
from cemcore.ui.page import empty_state
from cemcore.ui.shared.links import choose, choose_source, switch
from cemcore.ui.shared.text import plain, warn
from cemcore.ui.viewer import Item, Scene, Tool, log_viewer


def compare_passes(workspace: Workspace, first: Diagnosis) -> None:
    case = first.case
    others = {each.name: each for each in workspace.other_passes(case.name)}
    if not others:
        empty_state(
            f"The well {plain(case.well)} has only this pass. Import a repeat, pressured or post-squeeze log of it to "
            "see the two side by side. If it is here already, give both cases the same well on the Cases page.",
            "import_data",
            "Import another pass",
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        other = choose("Second pass", "pass", others, lambda each: f"Compare with {each.name}", width=360)
        about = f"Read each pass against its own references, instead of both against those of {plain(case.name)}."
        own = switch("Own references", "own", about)
        difference = workspace.compare_passes(case.name, other.name, own)
        sources = list(difference.metres) or list(case.sources[:1])
        source = choose_source(sources)
        if difference.metres:
            lengths = (
                f"**{format_length(m, case.depth_unit)}** {way}" for way, m in difference.lengths_m(source).items()
            )
            st.markdown(
                f"Against {plain(case.name)}, **{plain(other.name)}** reads {', '.join(lengths)}, "
                f"to within {REPEATS_WITHIN:g} of {MEASURES[source]}."
            )
        else:
            st.markdown("The passes share no measurement, so there is no difference to draw.")
    with st.container():  # the viewer keeps its place
        warn(" ".join(difference.warnings))

    if not first.is_zoned and (zones := workspace.zones(other.name)):
        first = workspace.diagnose(case.name, zones, scale=first.scale.name)
    second = workspace.diagnose(other.name, [each.zone for each in first.verdicts], scale=first.scale.name)
    changes = difference_tracks(difference, source) if difference.metres else []

    def signals(window: Interval, pixel_m: float) -> Sequence[Track]:
        sides = []
        for number, each in enumerate((case, other), 1):
            roles = MEASURED_BY[source if source in each.sources else each.sources[0]]
            names = [channel.name for channel in each.channels if channel.role in roles]
            tracks = standard_tracks(workspace.read_excerpt(each.name, window, pixel_m, channels=names))
            sides += [replace(track, title=f"{number}: {track.title}") for track in tracks if track.title != BOND]
        return [*sides, *changes[:-1]]

    bands = [*changes[-1:], state_track(first, "1: Cement"), state_track(second, "2: Cement")]
    items = [
        _item((first, second), *pair) for pair in zip(first.verdicts, second.verdicts, strict=True) if first.is_zoned
    ]
    hint = f"Log 1 is {case.name}, and log 2 is {other.name}. "
    hint += "Choose a zone to see its verdict in both." if items else "Add zones to see their verdicts in both."
    scene = Scene(bands, [bands[0].title], Tool(hint, items=items, items_title="Zones", counts_done=False))
    shared = case.extent.intersection(other.extent) if case.extent.overlap_m(other.extent) else None
    log_viewer(workspace, case, lambda: scene, key=f"passes {other.name} {source} {own}", signals=signals, start=shared)


def _item(passes: Sequence[Diagnosis], before: ZoneVerdict, after: ZoneVerdict) -> Item:
    zone = before.zone
    lines = [
        f"Log {number}: {diagnosis.opinion.words(each).capitalize()}. {diagnosis.opinion.standing(each).reason}"
        for number, (diagnosis, each) in enumerate(zip(passes, (before, after), strict=True), 1)
    ]
    was, now = (diagnosis.opinion.verdict(each) for diagnosis, each in zip(passes, (before, after), strict=True))
    change = " → ".join(dict.fromkeys(VERDICTS[each].title for each in (was, now)))
    title = f"{zone.name}, {change.lower()}"
    return Item(zone.top_m, zone.bottom_m, title, VERDICTS[now].colour, lines)
