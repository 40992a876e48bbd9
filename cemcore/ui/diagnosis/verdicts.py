"""The Diagnosis page's answer: each zone's verdict in words, and the same on the log."""

from typing import Literal

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import Verdict, ZoneVerdict
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import CALIBRATIONS
from cemcore.domain.units import DepthUnit, format_length
from cemcore.domain.zones import Zone
from cemcore.figures.band_chart import band_chart
from cemcore.figures.diagnosis_tracks import COUNTS_AS, UNZONED, VERDICTS, ZONES, diagnosis_tracks, is_unzoned
from cemcore.ui.diagnosis import assumptions
from cemcore.ui.page import show_chart
from cemcore.ui.shared.links import set_link, window_link
from cemcore.ui.shared.text import counted, plain
from cemcore.ui.viewer import Action, Item, Scene, Tool, log_viewer
from cemcore.workspace.reporting import interpretation

BADGES: dict[Verdict, tuple[Literal["blue", "red", "gray"], str]] = {
    "meets_rule": ("blue", ":material/check_circle:"),
    "fails_rule": ("red", ":material/cancel:"),
    "cannot_tell": ("gray", ":material/help:"),
}


def summary(workspace: Workspace, diagnosis: Diagnosis) -> None:
    unit, top = diagnosis.case.depth_unit, diagnosis.top_of_cement
    left, right = st.columns([2.6, 1], gap="medium")
    with left:
        first, *others = st.columns([1.4, 1, 1, 1])
        first.metric("Top of cement", top.title(unit).capitalize())
        for place, (verdict, swatch) in zip(others, VERDICTS.items(), strict=True):
            place.metric(swatch.title, counted(diagnosis.count(verdict), "zone"))
        st.caption(plain(f"{top.details(unit)} Top of good cement: {top.good_title(unit)}."))
        st.caption(_basis(workspace, diagnosis))
        notices = st.container()
        if is_unzoned(diagnosis):
            st.warning(f"{UNZONED} Add zones under **Zones**, or drag them on the **Log**.", icon=":material/warning:")
        assumptions.suggested_sections(workspace, diagnosis)
        assumptions.calibration(workspace, diagnosis)
        if diagnosis.agreement:
            st.markdown(f"**{plain(diagnosis.agreement)}**")
        for mark, each in diagnosis.marked.items():
            _card(mark, each, unit)
    with right:
        show_chart(band_chart(diagnosis_tracks(diagnosis), diagnosis.case.extent, unit, diagnosis.marks_m), "well")
    with notices:  # last, since the first look after training has to measure the model's reliability
        _warn(interpretation(workspace, diagnosis)[1])


def log(workspace: Workspace, diagnosis: Diagnosis) -> None:
    case = diagnosis.case
    _warn(interpretation(workspace, diagnosis)[1])

    def scene() -> Scene:
        now = workspace.diagnose(case.name, scale=diagnosis.scale.name)
        add = Action("Enter", "Add as a zone", {"op": "page", "name": "zone"})
        items = [] if is_unzoned(now) else [_item(mark, each, case.depth_unit) for mark, each in now.marked.items()]
        hint = f"Top of cement: {now.top_of_cement.title(case.depth_unit)}. "
        hint += "Choose a zone below, or drag a new one." if items else "Drag a zone that must be isolated."
        tool = Tool(hint, [add], items, "Zones", counts_done=False, note="Name for the new zone (T)")
        return Scene(interpretation(workspace, now)[0], [COUNTS_AS, ZONES], tool)

    def add_zone(_: str, interval: Interval, name: str) -> None:
        workspace.change_zones(case.name, [Zone(interval.top_m, interval.bottom_m, name)])

    log_viewer(workspace, case, scene, key="diagnosis", on_action=add_zone)


def _basis(workspace: Workspace, diagnosis: Diagnosis) -> str:
    """Describe the model and references behind the verdicts, so that a mistyped value is seen beside its effect."""
    scale = diagnosis.scale
    passed_over = not diagnosis.run and any((run.method, run.scale) == ("default", scale) for run in workspace.runs())
    references = []
    for each in diagnosis.references:
        if each.key in CALIBRATIONS:
            origin = "set by the user" if each.origin == "user" else each.origin
            value = plain(f"{each.title} {each.value:.3g} {each.unit} ({origin}).")
            references.append(f":orange[**{value}**]" if each.origin == "user" else value)
    return " ".join(
        [
            f"**{plain(diagnosis.case.name)}** is graded by {diagnosis.graded_by}, unless a label says otherwise.",
            *(
                ["**The trained model has not seen this case as it is now: train again to use it.**"]
                if passed_over
                else []
            ),
            f"Cement is good from class {plain(scale.title(scale.isolates_from))}.",
            plain(diagnosis.requirement),
            *references,
            "Only a pressure test shows a seal.",
        ]
    )


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        st.warning(plain(warning), icon=":material/warning:")


def _lengths(each: ZoneVerdict, unit: DepthUnit) -> str:
    longest, total = each.lengths(unit)
    return f"Longest {longest} · Cumulative {total} · Decided by labels {format_length(each.labelled_m, unit)}"


def _card(mark: str, each: ZoneVerdict, unit: DepthUnit) -> None:
    zone, (colour, icon) = each.zone, BADGES[each.verdict]
    with st.container(border=True, gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            heading = f"**{mark} · {plain(zone.name)}** :gray[{plain(' · '.join(zone.details(unit)))}]"
            st.markdown(f":{colour}-badge[{icon} **{each.title}**] {heading}", width="stretch")
            link = {"view": "log", **window_link(each.look_at)}
            st.button(
                "Show on the log",
                f"show-{mark}",
                on_click=set_link,
                kwargs=link,
                type="tertiary",
                icon=":material/search:",
            )
        st.markdown(plain(each.reason))
        reported = f":{'red' if each.agrees is False else 'gray'}-badge[{each.against_report}]" if zone.reported else ""
        st.markdown(f":small[{plain(_lengths(each, unit))}] {reported}")


def _item(mark: str, each: ZoneVerdict, unit: DepthUnit) -> Item:
    zone, lines = each.zone, [each.reason, _lengths(each, unit), each.against_report]
    title = f"{mark} {zone.name}, {each.title.lower()}"
    return Item(zone.top_m, zone.bottom_m, title, VERDICTS[each.verdict].colour, [line for line in lines if line])
