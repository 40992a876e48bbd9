"""The Diagnosis page's answer: each zone's verdict in words."""

from typing import Literal

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import Verdict, ZoneVerdict
from cemcore.domain.settings import CALIBRATIONS
from cemcore.domain.units import DepthUnit, format_length
from cemcore.figures.band_chart import band_chart
from cemcore.figures.diagnosis_tracks import UNZONED, VERDICTS, diagnosis_tracks, is_unzoned
from cemcore.ui.diagnosis import assumptions, overruling, report
from cemcore.ui.page import show_chart
from cemcore.ui.shared.links import set_link, window_link
from cemcore.ui.shared.text import counted, plain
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
        own = diagnosis.opinion.top
        first.metric("Top of cement", format_length(own.depth_m, unit) if own else top.title(unit).capitalize())
        for place, (verdict, swatch) in zip(others, VERDICTS.items(), strict=True):
            place.metric(swatch.title, counted(diagnosis.count(verdict), "zone"))
        overruling.top_of_cement(workspace, diagnosis)
        computed = f"Computed top: {top.title(unit)}. " if own else ""
        st.caption(plain(f"{computed}{top.details(unit)} Top of good cement: {top.good_title(unit)}."))
        st.caption(_basis(workspace, diagnosis))
        report.moved_on(workspace, diagnosis)
        overruling.lapsed(workspace, diagnosis)
        notices = st.container()
        if is_unzoned(diagnosis):
            st.warning(f"{UNZONED} Add zones under **Zones**, or drag them on the **Log**.", icon=":material/warning:")
        assumptions.suggested_sections(workspace, diagnosis)
        assumptions.calibration(workspace, diagnosis)
        if diagnosis.agreement:
            st.markdown(f"**{plain(diagnosis.agreement)}**")
        for mark, each in diagnosis.marked.items():
            _card(workspace, diagnosis, mark, each)
    with right:
        show_chart(band_chart(diagnosis_tracks(diagnosis), diagnosis.case.extent, unit, diagnosis.marks_m), "well")
    with notices:  # last, since the first look after training has to measure the model's reliability
        warn(interpretation(workspace, diagnosis)[1])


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


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        st.warning(plain(warning), icon=":material/warning:")


def lengths(each: ZoneVerdict, unit: DepthUnit) -> str:
    longest, total = each.lengths(unit)
    return f"Longest {longest} · Cumulative {total} · Decided by labels {format_length(each.labelled_m, unit)}"


def _card(workspace: Workspace, diagnosis: Diagnosis, mark: str, each: ZoneVerdict) -> None:
    zone, unit, standing = each.zone, diagnosis.case.depth_unit, diagnosis.opinion.verdict(each)
    colour, icon = BADGES[standing]
    with st.container(border=True, gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            heading = f"**{mark} · {plain(zone.name)}** :gray[{plain(' · '.join(zone.details(unit)))}]"
            st.markdown(f":{colour}-badge[{icon} **{VERDICTS[standing].title}**] {heading}", width="stretch")
            link = {"view": "log", **window_link(each.look_at)}
            st.button(
                "Show on the log",
                f"show-{mark}",
                on_click=set_link,
                kwargs=link,
                type="tertiary",
                icon=":material/search:",
            )
            if not is_unzoned(diagnosis):
                overruling.verdict_button(diagnosis, each)
        overruling.verdict(workspace, diagnosis, each)
        computed = f":gray-badge[Computed: {each.title.lower()}] " if diagnosis.opinion.overruling(each) else ""
        st.markdown(computed + plain(diagnosis.opinion.reason(each, unit)))
        reported = f":{'red' if each.agrees is False else 'gray'}-badge[{each.against_report}]" if zone.reported else ""
        st.markdown(f":small[{plain(lengths(each, unit))}] {reported}")
