"""The forms of the Settings page: scales, mapping one onto another, and causes."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
import streamlit as st

from cemcore import Workspace
from cemcore.domain.causes import BUILT_IN_CAUSES, Cause
from cemcore.domain.scales import BUILT_IN_SCALES, Scale
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared import identity
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import choose, set_link
from cemcore.ui.shared.text import counted, plain
from cemcore.workspace.vocabulary import remove_cause, remove_scale, scale_named

MOST_CLASSES = 10  # one for each digit key


def _heading(row: int) -> Literal["visible", "collapsed"]:
    """Return the visibility of a row's labels, which are shown only above the first row."""
    return "collapsed" if row else "visible"


def scales(workspace: Workspace) -> None:
    known = workspace.scales()
    with st.container(horizontal=True, vertical_alignment="center"):
        stored = choose("Scale", "scale", known, lambda each: each.name, default=workspace.scale().name, strict=True)
        old = as_opened(button := f"save-scale-{stored.name}", stored)
        if old.name == workspace.scale().name:
            st.badge("The team's scale", help="It is used wherever no other is chosen.")
        else:
            st.button("Make it the team's scale", on_click=workspace.use_scale, args=(old.name,))
        st.caption(
            "From the worst class to the best. Once a scale has labels, its classes are fixed: "
            "save a changed one under a new name, and map the labels onto it."
        )
    key = f"scale-{old}"
    size = st.number_input("Classes", 2, MOST_CLASSES, old.size, key=f"size-{key}", width=180)
    even = tuple(round(step / size, 2) for step in range(1, size))
    bond, coverage = (old.bond_cutoffs, old.coverage_cutoffs) if size == old.size else (even, even)
    rows = []
    for index in range(size):
        heading = _heading(index)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            at, place = index * (old.size - 1) // (size - 1), f"{index}-{size}-{key}"
            colour = st.color_picker(
                "Colour", old.colours[at], key=f"colour-{place}", label_visibility=heading, width=50
            )
            usual = old.classes[index] if index < old.size else ""
            name = st.text_input("Class", usual, key=f"name-{place}", label_visibility=heading, width=260)
            starts = [
                st.number_input(
                    title,
                    0.0,
                    1.0,
                    (0.0, *cutoffs)[index],
                    0.05,
                    key=f"{title}-{place}",
                    width=180,
                    label_visibility=heading,
                    disabled=not index,
                )
                for title, cutoffs in (("From bond index", bond), ("From solid coverage", coverage))
            ]
        rows.append((name.strip(), colour, *starts))
    names, colours, bond_starts, coverage_starts = zip(*rows, strict=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual_class = old.isolates_from if size == old.size else size
        isolates = st.selectbox(
            "Isolates from class",
            range(2, size + 1),
            usual_class - 2,
            key=f"iso-{size}-{key}",
            help="The lowest class that counts as good cement in a verdict.",
            width=180,
        )
        name = st.text_input("Save as", old.name, key=f"as-{key}", width=260)
        save = st.button("Save scale", key=button, type="primary")
        if stored not in BUILT_IN_SCALES:
            verb = "Reset" if stored.name in [each.name for each in BUILT_IN_SCALES] else "Remove"
            if st.button(f"{verb}…", key=f"remove-scale-{stored.name}"):
                _confirm_removal(verb, f"the scale {stored.name}", partial(_remove_scale, workspace, stored.name))
    if size == old.size and (
        isolates < old.isolates_from
        or bond_starts[isolates - 1] < old.isolating_cutoff("sonic")
        or coverage_starts[isolates - 1] < old.isolating_cutoff("ultrasonic")
    ):
        st.warning(
            "This lowers the bar for good cement. Zones that fail the rule may then meet it, in every case.",
            icon=":material/warning:",
        )
    with plain_errors():
        if save:
            new = Scale(name, names, colours, bond_starts[1:], coverage_starts[1:], isolates)
            if (replaced := scale_named(workspace, name)) and replaced != old:
                _confirm_replacing(workspace, replaced, new)
            else:
                _save_scale(workspace, new)


def _save_scale(workspace: Workspace, scale: Scale) -> None:
    workspace.save_scale(scale)
    set_link(scale=(name := workspace.scale(scale.name).name))
    saved(f"Saved the scale {name}.")


def _remove_scale(workspace: Workspace, name: str) -> None:
    remove_scale(workspace, name)
    if name not in workspace.scales():
        set_link(scale=None)


@st.dialog("Replace this scale?")
@plain_errors()
def _confirm_replacing(workspace: Workspace, replaced: Scale, new: Scale) -> None:
    """Ask before saving over any scale but the one that the form was filled from, as it was then."""
    st.markdown(f"There is a scale **{plain(replaced.name)}** already: {plain(', '.join(replaced.classes))}.")
    st.caption("To keep both, close this and save yours under another name.")
    if st.button("Replace it", type="primary"):
        _save_scale(workspace, new)


@st.dialog("Are you sure?")
@plain_errors()
def _confirm_removal(verb: str, what: str, remove: Callable[[], None]) -> None:
    st.markdown(f"{verb} {plain(what)}? What the team has entered for it is lost.")
    if st.button(f"{verb} it", type="primary"):
        remove()
        saved(f"{'Reset' if verb == 'Reset' else 'Removed'} {what}.")


def mapping(workspace: Workspace) -> None:
    known, used = workspace.scales(), workspace.scales_in_use()
    if not used:
        st.info("There are no labels to map yet.", icon=":material/info:")
        return
    st.caption("Copies every label onto another scale. The originals stay, and so do labels made on the other scale.")
    with st.container(horizontal=True):
        old = known[st.selectbox("From the scale", used, width=220)]
        new = known[st.selectbox("Onto the scale", [name for name in known if name != old.name], width=220)]
    # The default is the new class of the old class's worst cement, so that mapping never improves a label.
    worst = new.grade(np.array([0, *old.bond_cutoffs]), "sonic")
    classes = {
        number: st.selectbox(
            f"{plain(old.title(number))} becomes",
            new.numbers,
            int(first) - 1,
            new.title,
            f"{old}{new}{number}",
            width=456,
        )
        for number, first in zip(old.numbers, worst, strict=True)
    }
    with plain_errors():
        if st.button("Copy the labels", type="primary", disabled=not identity.author()):
            count = workspace.map_labels(old.name, new.name, classes, identity.author())
            saved(f"Copied {counted(count, 'label')} onto {new.name}.")


def causes(workspace: Workspace) -> None:
    known = as_opened("save-causes", workspace.causes())
    st.caption("Why a model was wrong. The first ten have the keys 1 to 9 and 0 in the inspector.")
    with st.form("causes", border=False, clear_on_submit=False), plain_errors():
        edited = []
        for index, cause in enumerate([*known.values(), Cause("", "", "#555555", "")]):
            heading = _heading(index)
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
    built_in = {cause.name for cause in BUILT_IN_CAUSES}
    with st.container(horizontal=True):
        for cause in workspace.causes().values():
            verb = "Reset" if cause.name in built_in else "Remove"
            if cause not in BUILT_IN_CAUSES and st.button(f"{verb} {plain(cause.title)}…", key=f"remove-{cause.name}"):
                _confirm_removal(verb, f"the cause {cause.title}", partial(remove_cause, workspace, cause.name))
