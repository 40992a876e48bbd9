"""Keeping what a person has typed safe from a colleague's change."""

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
