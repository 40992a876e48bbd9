"""The Diagnosis page's answer: each zone's verdict in words."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.field import next_step
from cemcore.diagnosis.findings import ANSWERS, QUESTIONS
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.diagnosis.opinion import Statement
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit, format_length, format_range
from cemcore.domain.zones import Zone
from cemcore.figures.band_chart import band_chart
from cemcore.figures.diagnosis_tracks import UNZONED, VERDICTS, summary_tracks
from cemcore.ui.diagnosis import report, signing
from cemcore.ui.page import save_button, show_chart
from cemcore.ui.shared.identity import signer
from cemcore.ui.shared.links import set_link, window_link
from cemcore.ui.shared.provenance import grounds
from cemcore.ui.shared.text import counted, plain, row, warn

_BADGES = {
    "meets_rule": ":blue-badge[:material/check_circle: **{}**]",
    "fails_rule": ":red-badge[:material/cancel: **{}**]",
    "cannot_tell": ":gray-badge[:material/help: **{}**]",
    "yes": ":blue-badge[:material/check: {}]",
    "no": ":red-badge[:material/close: {}]",
    "not_known": ":orange-badge[:material/question_mark: {}]",
}
_SHORT = dict(
    zip(QUESTIONS, ("Measured", "Scale checked", "Good enough", "Right place", "Nothing disagrees"), strict=True)
)


def summary(workspace: Workspace, diagnosis: Diagnosis) -> None:
    case, scale, unit = diagnosis.case, diagnosis.scale, diagnosis.case.depth_unit
    left, right = st.columns([3, 1], gap="medium")
    with left:
        _headline(workspace, diagnosis)
        report.changes_since_issue(workspace, diagnosis)
        notices = st.container()
        if not diagnosis.is_zoned:
            _places(workspace, diagnosis)
            st.warning(f"{UNZONED} Add zones under **Zones**, or drag them on the **Log**.", icon=":material/warning:")
        if diagnosis.agreement:
            st.markdown(f"**{plain(diagnosis.agreement)}**")
        for mark, each in diagnosis.marked.items():
            _card(workspace, diagnosis, mark, each)
        _offers(workspace, diagnosis)
        with st.expander("What the verdicts rest on"):
            basis = (
                f"{case.name} is graded by {diagnosis.graded_by}, unless a label says otherwise. Cement is good from "
                f"class {scale.title(scale.isolates_from)}. {diagnosis.requirement} Only a pressure test shows a seal."
            )
            st.markdown(plain(basis))
            st.markdown(plain(f"{diagnosis.top_of_cement.details(unit)} {diagnosis.good_cement}"))
            grounds(workspace, case, diagnosis.references)
    with right:
        show_chart(band_chart(summary_tracks(diagnosis), case.extent, unit, diagnosis.marks_m), "well")
    with notices:  # last, since the first look after training has to measure the model's reliability
        warn(*workspace.side_tracks(diagnosis)[1])
        if not diagnosis.run and any((x.method, x.scale) == ("default", scale) for x in workspace.runs()):
            st.caption("**The trained model has not seen this case as it is now: train again to use it.**")


def lengths(each: ZoneVerdict, unit: DepthUnit) -> str:
    longest, total = each.lengths(unit)
    return f"Longest {longest} · Cumulative {total} · Decided by labels {format_length(each.labelled_m, unit)}"


def show_on_the_log(label: str, interval: Interval, key: str) -> None:
    link = {"view": "log", **window_link(interval)}
    st.button(plain(label), key, on_click=set_link, kwargs=link, type="tertiary", icon=":material/search:")


def _headline(workspace: Workspace, diagnosis: Diagnosis) -> None:
    top, own, unit = diagnosis.top_of_cement, diagnosis.opinion.top, diagnosis.case.depth_unit
    with st.container(horizontal=True, key="headline"):
        st.metric("Top of cement", format_length(own.depth_m, unit) if own else top.title(unit).capitalize())
        if not diagnosis.is_zoned:
            st.metric("Places for a plug", counted(len(diagnosis.qualifying(diagnosis.verdicts[0])), "interval"))
        for verdict, swatch in VERDICTS.items() if diagnosis.is_zoned else ():
            st.metric(swatch.title, counted(diagnosis.count(verdict), "zone"))
    with row():
        st.caption(plain(f"Computed top: {top.title(unit)}. {top.note}" if own else top.note), width="stretch")
        signing.opener("Change the top" if own else "Correct the top", f"top {diagnosis.case.id}")
    if own:
        _overruled("Top of cement overruled", own, diagnosis.opinion.top_changed)
    signing.forms(workspace, diagnosis, str(diagnosis.case.id))


def _overruled(what: str, statement: Statement, change: str) -> None:
    st.markdown(f"**{what}** :gray[by {plain(statement.signed)}.] {plain(statement.text)}")
    warn(change and f"{change} Look again, then save the overruling anew or withdraw it.")


def _places(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """List what a case with no zones has in place of verdicts: the intervals that qualify."""
    (whole,), unit = diagnosis.verdicts, diagnosis.case.depth_unit
    with st.container(border=True, gap="xxsmall"):
        intervals = dict(zip(diagnosis.qualifying_titles(whole), diagnosis.qualifying(whole), strict=True))
        heading = f"Intervals that qualify for {whole.rule.title(unit)}" if intervals else diagnosis.places
        st.markdown(f"**{plain(heading)}**")
        with st.container(horizontal=True):
            for title, interval in intervals.items():
                show_on_the_log(title, interval, f"place {diagnosis.case.id} {title}")
            if not intervals and whole.verdict == "cannot_tell":
                show_on_the_log("Show on the log", whole.look_at, "show-doubt")
        _checklist(workspace, diagnosis, whole, [])


def _card(workspace: Workspace, diagnosis: Diagnosis, mark: str, each: ZoneVerdict) -> None:
    zone, unit, opinion = each.zone, diagnosis.case.depth_unit, diagnosis.opinion
    own, standing = opinion.stored(each), opinion.verdict(each)
    with st.container(border=True, gap="xxsmall"):
        with row(key=f"card-heading-{mark}"):
            heading = f"**{mark} · {plain(zone.name)}** :gray[{plain(' · '.join(zone.details(unit)))}]"
            st.markdown(f"{_BADGES[standing].format(VERDICTS[standing].title)} {heading}", width="stretch")
            show_on_the_log("Show on the log", each.look_at, f"show-{mark}")
            label = "Change" if own and not own.follows_top else "Overrule"
            signing.opener(label, f"verdict {diagnosis.case.id} {zone}")
        if own:
            _overruled("Follows the overruled top of cement" if own.follows_top else "Overruled", own, own.warning)
        if opinion.overruling(each):
            st.markdown(f":gray-badge[Computed: {each.title.lower()}]")
        if each.agrees is False:
            st.markdown(f":red-badge[{each.against_report}]")
        details = [diagnosis.places_in(each), lengths(opinion.standing(each), unit)]
        _checklist(workspace, diagnosis, each, [*details, each.against_report * (each.agrees is not False)])


def _checklist(workspace: Workspace, diagnosis: Diagnosis, computed: ZoneVerdict, details: Sequence[str]) -> None:
    """Show a verdict's line, its checklist and its one action. The sentences and the `details` are a click away."""
    each, key = diagnosis.opinion.standing(computed), f"{diagnosis.case.id} {computed.zone}"
    st.markdown(plain(each.reason))
    with row():
        st.markdown(" ".join(_BADGES[x.answer].format(_SHORT[x.question]) for x in each.checklist), width="stretch")
        with st.popover("Why", type="tertiary", key=f"why {key}"):
            for check in each.checklist:
                st.markdown(f"**{QUESTIONS[check.question]}** {ANSWERS[check.answer]}. {plain(check.sentence)}")
            for line in filter(None, details):
                st.caption(plain(line))
        signing.opener("Answer", f"answer {key}")
    if diagnosis.is_zoned or each.waits:
        with row():
            step = next_step(diagnosis, computed)
            if step.gives == "answer" or step.text != f"{step.action}.":  # else its button says it all
                st.markdown(f":small[**Next:** {plain(step.text)}]", width="stretch")
            if step.gives == "context":
                st.button(plain(step.action), f"step {key}", on_click=set_link, kwargs={"view": "well"})
            elif step.gives == "reason":
                signing.opener(step.action, f"reason {key}", is_next_step=True)
            elif step.gives == "confirmation":
                confirm = partial(_signed, workspace.confirm_calibration, diagnosis.case.name)
                save_button(step.action, f"confirm {key}", confirm, "Saved. The amplitude is taken to be in true mV.")
    signing.forms(workspace, diagnosis, key, computed)


def _signed(store: Callable[..., object], *arguments: object) -> None:
    store(*arguments, author=signer())


def _offers(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """List the overrulings that have lost their zone, the suggested sections, and people's answers and reasons."""
    case, unit, lines = diagnosis.case, diagnosis.case.depth_unit, diagnosis.answers_and_reasons

    def offer(text: str, label: str, done: str, store: Callable[..., object], *arguments: object) -> None:
        with row(border=True):
            st.markdown(text, width="stretch")
            save_button(label, f"{case.id} {arguments}", partial(_signed, store, case.name, *arguments), done)

    for each in diagnosis.opinion.lapsed:
        text, zone = f":orange[{plain(each.lapse(unit))}]", Zone(each.top_m, each.bottom_m, each.zone)
        offer(text, "Withdraw it", "The overruling is withdrawn.", workspace.withdraw_overruling, zone)
    for evidence in dict.fromkeys(each.evidence for each in diagnosis.sections):  # these are accepted together
        sections = [each for each in diagnosis.sections if each.evidence == evidence]
        found = (f"**{x.title}?** {plain(f'{format_range(x.top_m, x.bottom_m, unit)}: {x.offer}.')}" for x in sections)
        done = "Saved. The sections are graded on their own references, which you can change under Cases."
        offer("  \n".join([*found, plain(evidence)]), "Accept", done, workspace.accept_sections, sections)
    for given, line in zip(diagnosis.opinion.answers, lines, strict=False):
        done = "The log's own answer stands again."
        offer(plain(line), "Take it back", done, workspace.withdraw_answer, given.question, given.span)
    for line in lines[len(diagnosis.opinion.answers) :]:
        st.markdown(f":small[:orange[{plain(line)}]]")
