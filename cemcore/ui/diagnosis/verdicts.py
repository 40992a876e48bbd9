"""The Diagnosis page's answer: each zone's verdict in words."""

from typing import Literal

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import Verdict, ZoneVerdict
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import CALIBRATIONS
from cemcore.domain.units import DepthUnit, format_length
from cemcore.figures.band_chart import band_chart
from cemcore.figures.diagnosis_tracks import UNZONED, VERDICTS, summary_tracks
from cemcore.ui.diagnosis import assumptions, checklist, overruling, report
from cemcore.ui.page import show_chart
from cemcore.ui.shared.links import set_link, window_link
from cemcore.ui.shared.text import counted, plain

BADGES: dict[Verdict, tuple[Literal["blue", "red", "gray"], str]] = {
    "meets_rule": ("blue", ":material/check_circle:"),
    "fails_rule": ("red", ":material/cancel:"),
    "cannot_tell": ("gray", ":material/help:"),
}


def summary(workspace: Workspace, diagnosis: Diagnosis) -> None:
    unit, top = diagnosis.case.depth_unit, diagnosis.top_of_cement
    left, right = st.columns([3, 1], gap="medium")
    with left:
        own = diagnosis.opinion.top
        with st.container(horizontal=True, key="headline"):
            st.metric("Top of cement", format_length(own.depth_m, unit) if own else top.title(unit).capitalize())
            for title, value in _counts(diagnosis).items():
                st.metric(title, value)
        computed = f"Computed top: {top.title(unit)}. " if own else ""
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.caption(plain(f"{computed}{top.note}"), width="stretch")
            overruling.top_button(diagnosis)
        overruling.top_of_cement(workspace, diagnosis)
        report.changes_since_issue(workspace, diagnosis)
        overruling.lapsed(workspace, diagnosis)
        notices = st.container()
        if not diagnosis.is_zoned:
            _places(workspace, diagnosis)
            st.warning(f"{UNZONED} Add zones under **Zones**, or drag them on the **Log**.", icon=":material/warning:")
        if diagnosis.agreement:
            st.markdown(f"**{plain(diagnosis.agreement)}**")
        for mark, each in diagnosis.marked.items():
            _card(workspace, diagnosis, mark, each)
        assumptions.suggested_sections(workspace, diagnosis)
        checklist.answers(workspace, diagnosis)
        with st.expander("What the verdicts rest on"):
            st.markdown(f"{_basis(diagnosis)}\n\n{plain(top.details(unit))} {plain(diagnosis.good_cement)}")
    with right:
        show_chart(band_chart(summary_tracks(diagnosis), diagnosis.case.extent, unit, diagnosis.marks_m), "well")
    with notices:  # last, since the first look after training has to measure the model's reliability
        warn(workspace.side_tracks(diagnosis)[1])
        if not diagnosis.run and any((x.method, x.scale) == ("default", diagnosis.scale) for x in workspace.runs()):
            st.caption("**The trained model has not seen this case as it is now: train again to use it.**")


def _counts(diagnosis: Diagnosis) -> dict[str, str]:
    if not diagnosis.is_zoned:
        return {"Places for a plug": counted(len(diagnosis.qualifying(diagnosis.verdicts[0])), "interval")}
    return {swatch.title: counted(diagnosis.count(verdict), "zone") for verdict, swatch in VERDICTS.items()}


def _places(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """List what a case with no zones has in place of verdicts: the intervals that qualify."""
    (whole,), unit = diagnosis.verdicts, diagnosis.case.depth_unit
    with st.container(border=True, gap="xxsmall"):
        intervals = dict(zip(diagnosis.qualifying_titles(whole), diagnosis.qualifying(whole), strict=True))
        heading = f"Intervals that qualify for {whole.rule.title(unit)}" if intervals else diagnosis.places
        st.markdown(f"**{plain(heading)}**")
        with st.container(horizontal=True):
            for title, interval in intervals.items():
                _show_button(title, interval, f"place {diagnosis.case.id} {title}")
            if not intervals and whole.verdict == "cannot_tell":
                _show_button("Show on the log", whole.look_at, "show-doubt")
        checklist.show(workspace, diagnosis, whole, [])


def _show_button(label: str, interval: Interval, key: str) -> None:
    link = {"view": "log", **window_link(interval)}
    st.button(plain(label), key, on_click=set_link, kwargs=link, type="tertiary", icon=":material/search:")


def _basis(diagnosis: Diagnosis) -> str:
    """Describe the model and references behind the verdicts, so that a mistyped value is seen beside its effect."""
    scale = diagnosis.scale
    sentences = [f"**{plain(diagnosis.case.name)}** is graded by {diagnosis.graded_by}, unless a label says otherwise."]
    sentences += [f"Cement is good from class {plain(scale.title(scale.isolates_from))}.", plain(diagnosis.requirement)]
    for each in diagnosis.references:
        if each.key in CALIBRATIONS:
            origin = "set by the user" if each.origin == "user" else each.origin
            value = plain(f"{each.title} {each.value:.3g} {each.unit} ({origin}).")
            sentences.append(f":orange[**{value}**]" if each.origin == "user" else value)
    return " ".join([*sentences, "Only a pressure test shows a seal."])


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
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"card-heading-{mark}"):
            heading = f"**{mark} · {plain(zone.name)}** :gray[{plain(' · '.join(zone.details(unit)))}]"
            st.markdown(f":{colour}-badge[{icon} **{VERDICTS[standing].title}**] {heading}", width="stretch")
            _show_button("Show on the log", each.look_at, f"show-{mark}")
            overruling.verdict_button(diagnosis, each)
        overruling.verdict(workspace, diagnosis, each)
        if diagnosis.opinion.overruling(each):
            st.markdown(f":gray-badge[Computed: {each.title.lower()}]")
        if each.agrees is False:
            st.markdown(f":red-badge[{each.against_report}]")
        details = [diagnosis.places_in(each), lengths(diagnosis.opinion.standing(each), unit)]
        checklist.show(workspace, diagnosis, each, [*details, each.against_report * (each.agrees is not False)])
