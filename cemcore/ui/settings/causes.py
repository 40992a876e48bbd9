"""Editing the causes that a tag can have."""

from functools import partial

import streamlit as st

from cemcore import Workspace
from cemcore.detectors import built_in_causes
from cemcore.domain.causes import Cause
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.settings.parts import confirm_removal, row_heading
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.text import plain


def causes(workspace: Workspace) -> None:
    known = as_opened("save-causes", workspace.causes())
    st.caption("Why a model was wrong. The first ten have the keys 1 to 9 and 0 in the inspector.")
    with st.form("causes", border=False, clear_on_submit=False), plain_errors():
        edited = []
        for index, cause in enumerate([*known.values(), Cause("", "", "#555555", "")]):
            heading = row_heading(index)
            with st.container(horizontal=True, vertical_alignment="bottom"):
                key = f"{index}-{cause}"
                colour = st.color_picker(
                    "Colour", cause.colour, key=f"colour-{key}", label_visibility=heading, width=50
                )
                title = st.text_input(
                    "Cause",
                    cause.title,
                    key=f"title-{key}",
                    label_visibility=heading,
                    placeholder="A new cause",
                    width=220,
                )
                meaning = st.text_input("Meaning", cause.meaning, key=f"meaning-{key}", label_visibility=heading)
            if (new := Cause(cause.name, title, colour, meaning)) != cause:
                edited.append(new)
        if st.form_submit_button("Save causes", key="save-causes", type="primary"):
            workspace.save_causes(edited)
            saved("Saved the causes.")
    built_in = built_in_causes()
    with st.container(horizontal=True):
        for cause in workspace.causes().values():
            verb = "Reset" if cause.name in built_in else "Remove"
            if cause != built_in.get(cause.name) and st.button(
                f"{verb} {plain(cause.title)}…", key=f"remove-{cause.name}"
            ):
                confirm_removal(verb, f"the cause {cause.title}", partial(workspace.remove_cause, cause.name))
