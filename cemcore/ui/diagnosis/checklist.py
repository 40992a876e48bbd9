"""A verdict on the page: its line, its checklist, its one action, and the forms in which a person answers."""

from collections.abc import Sequence

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.field import next_step
from cemcore.diagnosis.findings import ANSWERS, QUESTIONS, Answer, Question, Step
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.domain.errors import InputError
from cemcore.ui.diagnosis.overruling import form_buttons, is_open, open_form, opener, signer
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.links import set_link
from cemcore.ui.shared.text import plain
from cemcore.workspace import LONGEST_REASON

_SHORT: dict[Question, str] = {
    "measured": "Measured",
    "scale": "Scale checked",
    "good": "Good enough",
    "place": "Right place",
    "agreed": "Nothing disagrees",
}
_MARKS: dict[Answer, tuple[str, str]] = {
    "yes": ("blue", ":material/check:"),
    "no": ("red", ":material/close:"),
    "not_known": ("orange", ":material/question_mark:"),
}


def show(workspace: Workspace, diagnosis: Diagnosis, computed: ZoneVerdict, details: Sequence[str]) -> None:
    """Show a verdict. The checklist's sentences and the other `details` are a click away."""
    each, key = diagnosis.opinion.standing(computed), f"{diagnosis.case.id} {computed.zone}"
    st.markdown(plain(each.reason))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        marks = (":{}-badge[{} {}]".format(*_MARKS[x.answer], _SHORT[x.question]) for x in each.checklist)
        st.markdown(" ".join(marks), width="stretch")
        with st.popover("Why", type="tertiary", key=f"why {key}"):
            for check in each.checklist:
                st.markdown(f"**{QUESTIONS[check.question]}** {ANSWERS[check.answer]}. {plain(check.sentence)}")
            for line in filter(None, details):
                st.caption(plain(line))
        opener("Answer", f"answer {key}")
    if diagnosis.is_zoned or each.waits:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            step = next_step(diagnosis, computed)
            if step.gives == "answer" or step.text != f"{step.action}.":  # else its button says it all
                st.markdown(f":small[**Next:** {plain(step.text)}]", width="stretch")
            _action(workspace, diagnosis, step, key)
    if is_open(f"answer {key}"):
        _answer_form(workspace, diagnosis, each, f"answer {key}")
    if is_open(f"reason {key}"):
        _reason_form(workspace, diagnosis, f"reason {key}")


def answers(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """List people's answers, each of which can be taken back, and the references typed outside their range."""
    case, given, lines = diagnosis.case, diagnosis.opinion.answers, diagnosis.answers_and_reasons
    for each, line in zip(given, lines, strict=False):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False), plain_errors():
            st.markdown(f":small[{plain(line)}]", width="stretch")
            if st.button("Take it back", f"withdraw {case.id} {each.question} {each.span}", type="tertiary"):
                workspace.withdraw_answer(case.name, each.question, each.span, signer())
                saved("The log's own answer stands again.")
    for line in lines[len(given) :]:
        st.markdown(f":small[:orange[{plain(line)}]]")


def _action(workspace: Workspace, diagnosis: Diagnosis, step: Step, key: str) -> None:
    """Draw the button that gives the missing fact, where this page can take it."""
    if step.gives == "context":
        st.button(plain(step.action), f"step {key}", on_click=set_link, kwargs={"view": "well"})
    elif step.gives == "reason":
        st.button(step.action, f"step {key}", on_click=open_form, args=(f"reason {key}",))
    elif step.gives == "confirmation" and st.button(step.action, f"confirm {key}"):
        with plain_errors():
            workspace.confirm_calibration(diagnosis.case.name, author=signer())
            saved("Saved under your name. The amplitude is taken to be in true mV.")


def _answer_form(workspace: Workspace, diagnosis: Diagnosis, each: ZoneVerdict, key: str) -> None:
    with st.form(key):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            questions, choices = list(QUESTIONS), list(ANSWERS)[:2]
            start = questions.index(each.waits) if each.waits else 0
            question = st.selectbox("Question", questions, start, QUESTIONS.__getitem__, f"question {key}", width=240)
            answer = st.radio("Your answer", choices, None, ANSWERS.__getitem__, f"choice {key}", horizontal=True)
        reason = st.text_input("Reason", "", LONGEST_REASON, f"text {key}")
        st.caption("A yes settles what the log leaves open. To turn a no, label the cement or overrule the verdict.")

        def save() -> None:
            if answer is None:
                raise InputError("Choose yes or no.")
            zone = each.zone if diagnosis.is_zoned else None
            workspace.answer_question(diagnosis, question, answer, reason, zone, signer())

        form_buttons("Save the answer", key, [check.digest for check in each.checklist], save)


def _reason_form(workspace: Workspace, diagnosis: Diagnosis, key: str) -> None:
    with st.form(key):
        name, reason = (
            diagnosis.case.name,
            st.text_input("Reason for the typed value", "", LONGEST_REASON, f"text {key}"),
        )
        form_buttons(
            "Save the reason", key, diagnosis.unexplained, lambda: workspace.explain_references(name, reason, signer())
        )
