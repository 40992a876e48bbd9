"""Copying labels from one scale onto another."""

import numpy as np
import streamlit as st

from cemcore import Workspace
from cemcore.ui.page import empty_state, saved
from cemcore.ui.shared.boxes import select
from cemcore.ui.shared.identity import signer
from cemcore.ui.shared.text import counted, plain


def mapping(workspace: Workspace) -> None:
    known, used = workspace.scales(), workspace.scales_in_use()
    if not used:
        empty_state("There are no labels to map yet.", "label", "Label a case")
    st.caption(
        "Copies every label onto another scale, in place of any earlier copies. "
        "The originals stay, and so do labels made on the other scale."
    )
    with st.container(horizontal=True):
        old = known[st.selectbox("From the scale", used, key="map-from", width=220)]
        others = [name for name in known if name != old.name]
        new = known[st.selectbox("Onto the scale", others, key="map-onto", width=220)]
    # The default is the new class of the old class's worst cement, so that mapping never improves a label.
    worst = new.grade(np.array([0, *old.bond_cutoffs]), "sonic")
    titles = {number: new.title(number) for number in new.numbers}
    classes = {
        number: select(f"{plain(old.title(number))} becomes", titles, first, key=f"{old}{new}{number}", width=456)
        for number, first in zip(old.numbers, worst, strict=True)
    }
    if st.button("Copy the labels", key=f"map {old.name} {new.name}", type="primary"):
        before = workspace.revision()
        count = workspace.map_labels(old.name, new.name, classes, signer())
        if workspace.revision() == before:
            saved(f"Nothing was changed: {new.name} has these labels already.")
        saved(f"Copied {counted(count, 'label')} onto {new.name}." if count else "Brought the copies up to date.")
