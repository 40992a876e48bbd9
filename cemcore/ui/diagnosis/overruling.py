"""Overruling a verdict or the top of cement, in forms that open beside the verdicts."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import VERDICT_TITLES, ZoneVerdict
from cemcore.diagnosis.opinion import Statement
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER, format_length
from cemcore.domain.zones import Zone
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared import identity
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.text import plain
from cemcore.workspace import LONGEST_REASON

_OPEN = "open-overruling"
"""The key of the one form that is open."""


def signer() -> str:
    """Return the visitor's name. It is asked for only on saving, so that nothing typed has to be typed again."""
    if author := identity.author():
        return author
    raise InputError("Type your name at the top of the page first. It signs what you write.")


def top_title(diagnosis: Diagnosis) -> str:
    """Give the top of cement that stands, with the computed one if it was overruled."""
    own, unit = diagnosis.opinion.top, diagnosis.case.depth_unit
    computed = diagnosis.top_of_cement.title(unit)
    return f"{format_length(own.depth_m, unit)} (computed: {computed})" if own else computed


def top_button(diagnosis: Diagnosis) -> None:
    opener("Change the top" if diagnosis.opinion.top else "Correct the top", f"top {diagnosis.case.id}")


def top_of_cement(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """Show the interpreter's top of cement, if there is one, and the form if it has been opened."""
    case, own, computed_m = diagnosis.case, diagnosis.opinion.top, diagnosis.top_of_cement.depth_m
    key, unit = f"top {case.id}", case.depth_unit
    if own:
        _say("Top of cement overruled", own)
        _warn(diagnosis.opinion.top_changed)
    if not is_open(key):
        return
    start_m, reason = as_opened(f"cancel {key}", (own.depth_m, own.text) if own else (computed_m, ""))
    shown = None if start_m is None else round(start_m / METRES_PER[unit], 2)
    with st.form(key):
        with st.container(horizontal=True):
            typed = st.number_input(
                f"Top of cement ({unit})", value=shown, step=1.0, format="%g", key=f"depth {key}", width=170
            )
            reason = st.text_input("Reason", reason, LONGEST_REASON, f"reason {key}", width="stretch")
        st.caption("No cement above it counts, so a verdict may follow. Depth below it keeps its grade.")

        def overrule() -> None:
            if typed is None:
                raise InputError("Type the depth of the top of cement.")
            depth_m = start_m if start_m is not None and typed == shown else typed * METRES_PER[unit]
            workspace.overrule_top_of_cement(diagnosis, depth_m, reason, signer())

        form_buttons(
            "Save the overruling",
            key,
            computed_m,
            overrule,
            partial(_withdraw, workspace, diagnosis, None) if own else None,
        )


def verdict_button(diagnosis: Diagnosis, each: ZoneVerdict) -> None:
    own = diagnosis.opinion.stored(each)
    opener("Change" if own and not own.follows_top else "Overrule", _key(diagnosis, each))


def verdict(workspace: Workspace, diagnosis: Diagnosis, each: ZoneVerdict) -> None:
    """Show what overrules a zone's verdict, if anything does, and the form if it has been opened."""
    own, key = diagnosis.opinion.stored(each), _key(diagnosis, each)
    if own:
        _say("Follows the overruled top of cement" if own.follows_top else "Overruled", own)
        _warn(own.warning)
    if not is_open(key):
        return
    stored = own if own and not own.follows_top else None
    start, reason = as_opened(f"cancel {key}", (stored.verdict, stored.text) if stored else (None, ""))
    with st.form(key):
        verdicts = list(VERDICT_TITLES)
        index = verdicts.index(start) if start else None
        chosen = st.radio(
            "Your verdict", verdicts, index, VERDICT_TITLES.__getitem__, f"verdict {key}", horizontal=True
        )
        reason = st.text_input("Reason", reason, LONGEST_REASON, f"reason {key}")

        def overrule() -> None:
            if chosen is None:
                raise InputError("Choose your verdict.")
            workspace.overrule_verdict(diagnosis, each.zone, chosen, reason, signer())

        seen = (each.rule, diagnosis.opinion.standing(each).digest)
        form_buttons(
            "Save the overruling",
            key,
            seen,
            overrule,
            partial(_withdraw, workspace, diagnosis, each.zone) if stored else None,
        )


def lapsed(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """Say which overrulings have lost their zone, so that none is dropped unseen."""
    for each in diagnosis.opinion.lapsed:
        zone = Zone(each.top_m, each.bottom_m, each.zone)
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False), plain_errors():
            st.markdown(f":orange[:material/warning:] {plain(each.lapse(diagnosis.case.depth_unit))}", width="stretch")
            if st.button("Withdraw it", f"withdraw {diagnosis.case.id} {zone}"):
                _withdraw(workspace, diagnosis, zone)
                saved("The overruling is withdrawn.")


def _key(diagnosis: Diagnosis, each: ZoneVerdict) -> str:
    return f"verdict {diagnosis.case.id} {each.zone}"


def _say(what: str, statement: Statement) -> None:
    st.markdown(f"**{what}** :gray[by {plain(statement.signed)}.] {plain(statement.text)}")


def _warn(change: str) -> None:
    if change:
        st.warning(
            f"{plain(change)} Look again, then save the overruling anew or withdraw it.", icon=":material/warning:"
        )


def is_open(key: str) -> bool:
    return bool(st.session_state.get(_OPEN) == key)


def open_form(key: str | None) -> None:
    st.session_state[_OPEN] = key


def opener(label: str, key: str) -> None:
    st.button(label, f"open {key}", on_click=open_form, args=(key,), type="tertiary", icon=":material/edit:")


def _withdraw(workspace: Workspace, diagnosis: Diagnosis, zone: Zone | None) -> None:
    workspace.withdraw_overruling(diagnosis.case.name, zone, signer())


def form_buttons(
    label: str, key: str, seen: object, save: Callable[[], object], withdraw: Callable[[], None] | None = None
) -> None:
    """Draw a form's buttons. The first is keyed on the computed answer, so that only what was `seen` is signed."""
    with st.container(horizontal=True, gap="xsmall"):
        saves = st.form_submit_button(label, key=f"save {key} {seen}", type="primary")
        withdraws = withdraw and st.form_submit_button("Withdraw it", key=f"withdraw {key}")
        st.form_submit_button("Cancel", key=f"cancel {key}", on_click=open_form, args=(None,), type="tertiary")
    if action := (save if saves else withdraw if withdraws else None):
        with plain_errors():
            action()
            open_form(None)
            saved("Saved under your name." if saves else "The computed answer stands again.")
