"""Undo and redo on a page. A log viewer takes the keys itself, and one that stores edits has its own buttons."""

from collections.abc import Mapping
from secrets import token_hex
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from cemcore import CemcoreError, Workspace
from cemcore.domain.intervals import Interval
from cemcore.domain.runs import Step
from cemcore.ui.shared import identity
from cemcore.ui.shared.forms import reopen_forms
from cemcore.ui.shared.links import window_link
from cemcore.ui.shared.text import plain


def person() -> str:
    """Return whose steps these are. A visitor with no name has their own until they leave."""
    return identity.author() or st.session_state.setdefault("visitor", f"Visitor {token_hex(4)}")


def place() -> dict[str, str]:
    return {"link": urlencode(st.query_params.to_dict())}


def go_to(where: Mapping[str, Any], message: str) -> None:
    """Open the view in which a step was made, so that nothing is undone out of sight, and say there what was done."""
    link = {name: value for name, value in parse_qsl(where.get("link", "")) if name != "present"}
    if "top_m" in where:
        link |= window_link(Interval(where["top_m"], where["bottom_m"])) | {"item": where["item"]}
    st.query_params.from_dict(link)
    st.session_state["saved"] = message


def undo_buttons(workspace: Workspace, page: str) -> None:
    """Draw a button for each of undo and redo that has something to act on. `page.js` presses them for the keys."""
    steps = workspace.steps(page, person())
    done, undone = ([step for step in steps if step.taken_back == back] for back in (False, True))
    for title, keys, side, step in (("Undo", "Ctrl+Z", done, done[-1:]), ("Redo", "Ctrl+Y", undone, undone[:1])):
        if any(each.summary for each in side):
            st.button(
                "",
                f"{title.lower()}-step-{step[0].id}",
                plain(f"{step[0].title} ({keys})"),
                _turn,
                (workspace, step[0]),
                icon=f":material/{title.lower()}:",
            )


def _turn(workspace: Workspace, step: Step) -> None:
    try:
        (workspace.redo_step if step.taken_back else workspace.undo_step)(step.id, person())
    except CemcoreError as error:
        st.session_state["refused"] = error
    else:
        go_to(step.place if step.summary else place(), step.title)
        reopen_forms()
