"""Keeping what a person has typed safe from a colleague's change, and apart from what the page has put there."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from cemcore.ui.streamlit_internals import is_fragment_run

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


def showing(key: str, value: object, on_change: Callable[[], None]) -> Callable[[], None]:
    """Have a widget outside any fragment show `value`, and return its callback, which calls `on_change`.

    Every message from the browser carries all widgets' values. So a fragment's poll that crosses the page's run brings
    back the value before this one, which Streamlit takes for a change. The callback undoes that.
    """
    st.session_state[key] = value

    def changed() -> None:
        if is_fragment_run():
            st.session_state[key] = value
        else:
            on_change()

    return changed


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
