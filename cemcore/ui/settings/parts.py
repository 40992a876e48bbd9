"""What the forms of the Settings page share."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from cemcore.domain.scales import Scale
from cemcore.learning.methods.amplitude_scale import lowers_the_bar
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.text import plain


def row_heading(row: int) -> Literal["visible", "collapsed"]:
    """Return the visibility of a row's labels, which are shown only above the first row."""
    return "collapsed" if row else "visible"


@st.dialog("Are you sure?")
@plain_errors()
def confirm_removal(verb: str, what: str, remove: Callable[[], None]) -> None:
    st.markdown(f"{verb} {plain(what)}? What the team has entered for it is lost.")
    if st.button(f"{verb} it", type="primary"):
        remove()
        saved(f"{'Reset' if verb == 'Reset' else 'Removed'} {what}.")


def warn_if_lowered(old: Scale, new: Scale) -> None:
    if lowers_the_bar(old, new):
        st.warning(
            "This may lower the bar for good cement. Zones that fail the rule may then meet it, in every case.",
            icon=":material/warning:",
        )
