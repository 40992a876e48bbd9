"""Keeping what a person has typed safe from a colleague's change, and apart from what the page has put there."""

from typing import TypeVar

import streamlit as st

Stored = TypeVar("Stored")


def as_opened(button: str, stored: Stored) -> Stored:
    """Return what was stored when a form was opened, until the form is saved or left. `button` is its button's key.

    Fill the form from the answer, and save only what differs from it. A colleague's change then neither wipes the
    typing nor is overwritten by a box that was left alone.
    """
    opened: dict[str, Stored] = st.session_state.setdefault("opened-forms", {})
    if button not in st.session_state:  # Streamlit forgets a button once it is off the screen
        opened.pop(button, None)
    return opened.setdefault(button, stored)


def reopen_forms() -> None:
    """Fill every form from what is stored, the next time that it is drawn."""
    st.session_state.pop("opened-forms", None)


def box_for(name: str, value: object) -> str:
    """Return the key of a box that shows `value`. If the page replaces what the box held, it is a new box.

    A value that is still on its way from the old box can then be told from one that was typed.
    """
    rounds: dict[str, int] = st.session_state.setdefault("box-rounds", {})
    if st.session_state.get(f"{name}-{rounds.setdefault(name, 0)}", value) != value:
        rounds[name] += 1
    key = f"{name}-{rounds[name]}"
    st.session_state.setdefault(key, value)
    return key
