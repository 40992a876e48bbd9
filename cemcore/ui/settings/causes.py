"""Editing the causes that a tag can have."""

from functools import partial
from typing import Any

import streamlit as st

from cemcore import Workspace
from cemcore.detectors import built_in_causes
from cemcore.domain.causes import Cause
from cemcore.ui.page import UNDOABLE, plain_errors, save_button, saved
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.text import plain


def causes(workspace: Workspace) -> None:
    known = as_opened("save-causes", workspace.causes())
    st.caption("Why a model was wrong. The first ten have the keys 1 to 9 and 0 in the inspector.")
    with st.form("causes", border=False), plain_errors():
        edited = []
        for index, cause in enumerate([*known.values(), Cause("", "", "#555555", "")]):
            key = f"{index} {cause}"
            looks: dict[str, Any] = {"label_visibility": "collapsed" if index else "visible"}
            with st.container(horizontal=True, vertical_alignment="bottom"):
                colour = st.color_picker("Colour", cause.colour, f"colour {key}", width=50, **looks)
                title = st.text_input("Cause", cause.title, key=f"title {key}", placeholder="New", width=220, **looks)
                meaning = st.text_input("Meaning", cause.meaning, key=f"meaning {key}", **looks)
            if (new := Cause(cause.name, title, colour, meaning)) != cause:
                edited.append(new)
        if st.form_submit_button("Save causes", key="save-causes", type="primary"):
            workspace.save_causes(edited)
            saved("Saved the causes.")
    built_in = built_in_causes()
    with st.container(horizontal=True):
        for cause in workspace.causes().values():
            if cause != built_in.get(cause.name):
                label = f"{'Reset' if cause.name in built_in else 'Remove'} {plain(cause.title)}"
                save_button(label, f"remove-{cause.name}", partial(workspace.remove_cause, cause.name), UNDOABLE)
