"""The forms in which a person signs an overruling, an answer or a reason. One is open at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from cemcore import InputError, Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.findings import ANSWERS, QUESTIONS
from cemcore.diagnosis.isolation import VERDICT_TITLES, ZoneVerdict
from cemcore.diagnosis.opinion import Statement
from cemcore.domain.units import METRES_PER
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.identity import signer
from cemcore.workspace import LONGEST_REASON

_OPEN = "open-form"


def opener(label: str, key: str, is_next_step: bool = False) -> None:
    """Draw the button that opens the form `key`."""
    looks: dict[str, Any] = {} if is_next_step else {"type": "tertiary", "icon": ":material/edit:"}
    st.button(label, f"open {key}", on_click=_open, args=(key,), **looks)


def forms(workspace: Workspace, diagnosis: Diagnosis, key: str, each: ZoneVerdict | None = None) -> None:
    """Draw the form that is open for a verdict or, with none, for the top of cement."""
    form, _, of = st.session_state.get(_OPEN, "").partition(" ")
    if of == key:
        with st.form(key := f"{form} {key}"), plain_errors():
            if each:
                {"verdict": _verdict, "answer": _answer, "reason": _reason}[form](workspace, diagnosis, each, key)
            else:
                _top(workspace, diagnosis, key)


def _open(key: str) -> None:
    st.session_state[_OPEN] = key


def _top(workspace: Workspace, diagnosis: Diagnosis, key: str) -> None:
    own, computed_m, unit = diagnosis.opinion.top, diagnosis.top_of_cement.depth_m, diagnosis.case.depth_unit
    start_m = own.depth_m if own else computed_m
    shown = None if start_m is None else round(start_m / METRES_PER[unit], 2)
    st.caption("No cement above it counts, so a verdict may follow. Depth below it keeps its grade.")
    typed = st.number_input(f"Top of cement ({unit})", value=shown, step=1.0, format="%g", key=f"at {key}", width=170)
    depth_m = start_m if typed == shown else typed and typed * METRES_PER[unit]
    overrule = partial(workspace.overrule_top_of_cement, diagnosis)
    withdraw = partial(workspace.withdraw_overruling, diagnosis.case.name, None)
    _sign("overruling", key, computed_m, depth_m, overrule, own, withdraw)


def _verdict(workspace: Workspace, diagnosis: Diagnosis, each: ZoneVerdict, key: str) -> None:
    stored, verdicts = diagnosis.opinion.stored(each), list(VERDICT_TITLES)
    own = stored if stored and not stored.follows_top else None
    start = verdicts.index(own.verdict) if own else None
    chosen = st.radio("Your verdict", verdicts, start, VERDICT_TITLES.__getitem__, f"choice {key}", horizontal=True)
    overrule = partial(workspace.overrule_verdict, diagnosis, each.zone)
    withdraw = partial(workspace.withdraw_overruling, diagnosis.case.name, each.zone)
    _sign("overruling", key, (each.rule, diagnosis.opinion.standing(each).digest), chosen, overrule, own, withdraw)


def _answer(workspace: Workspace, diagnosis: Diagnosis, computed: ZoneVerdict, key: str) -> None:
    each, questions = diagnosis.opinion.standing(computed), list(QUESTIONS)
    st.caption("A yes settles what the log leaves open. To turn a no, label the cement or overrule the verdict.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = questions.index(each.waits) if each.waits else 0
        question = st.selectbox("Question", questions, start, QUESTIONS.__getitem__, f"question {key}", width=240)
        answer = st.radio("Your answer", list(ANSWERS)[:2], None, ANSWERS.__getitem__, f"choice {key}", horizontal=True)
    save = partial(workspace.answer_question, diagnosis, question, zone=each.zone if diagnosis.is_zoned else None)
    _sign("answer", key, [check.digest for check in each.checklist], answer, save)


def _reason(workspace: Workspace, diagnosis: Diagnosis, _: ZoneVerdict, key: str) -> None:
    _sign("reason", key, diagnosis.unexplained, diagnosis.case.name, workspace.explain_references)


def _sign(
    what: str,
    key: str,
    seen: object,
    given: object,
    save: Callable[..., object],
    own: Statement | None = None,
    withdraw: Callable[[str], None] | None = None,
) -> None:
    """End a form with its reason and its buttons. `save` gets what was `given`, the reason and the author.

    Its button is keyed on the computed answer, so that only what was `seen` is signed.
    """
    reason = st.text_input("Reason", own.text if own else "", LONGEST_REASON, f"reason {key}")
    with st.container(horizontal=True, gap="xsmall"):
        saves = st.form_submit_button(f"Save the {what}", key=f"save {key} {seen}", type="primary")
        withdraws = own and st.form_submit_button("Withdraw it", key=f"withdraw {key}")
        st.form_submit_button("Cancel", key=f"cancel {key}", on_click=_open, args=("",), type="tertiary")
    if saves and given is None:
        raise InputError(f"Give your {what} above its reason.")
    if saves:
        save(given, reason, author=signer())
    elif withdraws and withdraw:
        withdraw(signer())
    else:
        return
    _open("")
    saved("Saved under your name." if saves else "The computed answer stands again.")
