"""The Diagnosis page's log, on which a grade or a reference is corrected while the verdicts follow."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.domain.intervals import Interval
from cemcore.domain.zones import Zone
from cemcore.figures.diagnosis_tracks import CEMENT, VERDICTS, ZONES, top_title
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Track
from cemcore.ui.diagnosis import references
from cemcore.ui.diagnosis.verdicts import lengths
from cemcore.ui.shared.identity import signer
from cemcore.ui.shared.links import switch
from cemcore.ui.shared.text import warn
from cemcore.ui.shared.tracks_menu import tracks_form
from cemcore.ui.streamlit_internals import Container
from cemcore.ui.viewer import Action, Item, Scene, Tool, log_viewer
from cemcore.ui.viewer.scene import class_actions, erasing

ADD_ZONE = Action("Enter", "Add as a zone", {"op": "page", "name": "zone"})
SET_TOP = Action(
    "c",
    "Top of cement",
    {"op": "page", "name": "top"},
    about="Put the top of cement at the top of these depths. Type a reason first",
)
MARK_SECTION = Action(
    "s", "Own references", {"op": "page", "name": "section"}, about="Set references for these depths alone"
)


def show(workspace: Workspace, stored: Diagnosis, controls: Container) -> None:
    case, trial = stored.case, references.trial_of(workspace, stored.case)
    has_sonic = "sonic" in case.sources
    with controls:
        beside = has_sonic and switch("References", "references")
        with st.popover("Tracks", help="Add a curve to the log, or change its scale", key="tracks-menu"):
            tracks_form(workspace, case)
            in_detail = switch("Show what the grades rest on", "detail", "Detections, tags, reliability and classes")
    with st.container():  # the viewer and the histogram keep their place as warnings come and go
        warn(*workspace.side_tracks(stored)[1])
    with st.container(horizontal=True, wrap=False, gap="small"):
        log = st.container()
        if beside:
            shown = references.tried(workspace, stored, trial)
            with st.container(width=230, gap="xsmall"):
                references.panel(workspace, stored, shown, trial)
    settings = list(trial.settings) if beside else []

    def signals(window: Interval, pixel_m: float) -> Sequence[Track]:
        excerpt = replace(workspace.read_excerpt(case.name, window, pixel_m), scale=stored.scale)
        if settings:
            excerpt = replace(excerpt, assessment=workspace.trial_assessment(case.name, settings))
        return standard_tracks(excerpt)

    def scene() -> Scene:
        now = workspace.diagnose(case.name, scale=stored.scale.name)
        preview = workspace.diagnose(case.name, scale=stored.scale.name, settings=settings) if settings else None
        actions = [ADD_ZONE, *_grading(workspace, now), SET_TOP, *([MARK_SECTION] if has_sonic else [])]
        tool = _tool(now, preview, actions)
        tracks = workspace.side_tracks(preview or now, in_detail)[0]
        return Scene(tracks, [CEMENT, ZONES], tool, (preview or now).marks_m)

    def act(name: str, interval: Interval, note: str) -> None:
        if name == "section":
            references.mark_section(trial, interval)
        elif name == "top":
            workspace.overrule_top_of_cement(stored, interval.top_m, note, signer())
        else:
            workspace.change_zones(case.name, [Zone(interval.top_m, interval.bottom_m, note)])

    with log:
        log_viewer(workspace, case, scene, key="diagnosis", signals=signals, on_action=act)


def _grading(workspace: Workspace, diagnosis: Diagnosis) -> list[Action]:
    """Return the actions that correct a grade. They label the source that has the last word on it."""
    case, scale = diagnosis.case, diagnosis.scale
    overruled = any(each.source == "combined" for each in workspace.layers(case.name, scale.name))
    classes = class_actions(scale, "combined" if overruled or len(case.sources) > 1 else case.sources[0], CEMENT)
    return [*classes, erasing(classes[0])]


def _tool(stored: Diagnosis, preview: Diagnosis | None, actions: Sequence[Action]) -> Tool:
    shown, unit = preview or stored, stored.case.depth_unit
    hint = f"{'Preview. ' if preview else ''}Top of cement: {top_title(shown)}. "
    if not shown.is_zoned:
        hint += f"The longest good cement is {shown.opinion.standing(shown.verdicts[0]).lengths(unit)[0]}. "
    hint += "Drag a range to add it as a zone, or to correct a grade or the top."
    pairs = zip(shown.marked.items(), stored.verdicts, strict=False)
    items = [_item(shown, mark, each, before) for (mark, each), before in pairs]
    title = "Zones in preview" if preview else "Zones"
    return Tool(hint, actions, items, title, counts_done=False, note="Name for the new zone, or reason (T)")


def _item(diagnosis: Diagnosis, mark: str, each: ZoneVerdict, stored: ZoneVerdict) -> Item:
    zone, opinion, unit = each.zone, diagnosis.opinion, diagnosis.case.depth_unit
    shown = opinion.standing(each)
    lines = [shown.reason, *(check.line for check in shown.checklist), lengths(shown, unit), each.against_report]
    if own := opinion.overruling(each):
        lines = [f"{own.signed}: {own.text}", own.changed, *lines]
    title = f"{mark} {zone.name}, {opinion.words(each)}"
    if each.verdict != stored.verdict:
        title += f" (stored: {stored.title.lower()})"
    return Item(
        zone.top_m, zone.bottom_m, title, VERDICTS[opinion.verdict(each)].colour, [line for line in lines if line]
    )
