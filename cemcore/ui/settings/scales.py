"""Editing a scale: its classes, colours and cut-offs."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from cemcore import Workspace
from cemcore.domain.errors import InputError
from cemcore.domain.scales import BUILT_IN_SCALES, Scale
from cemcore.learning.methods.amplitude_scale import USUAL_FREE_PIPE, usual_amplitudes
from cemcore.learning.review.scale_fit import SONIC_MEASURES, SonicMeasure
from cemcore.ui.page import UNDOABLE, plain_errors, save_button, saved
from cemcore.ui.shared.boxes import select
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import choose, set_link
from cemcore.ui.shared.text import plain
from cemcore.ui.shared.verdict_changes import verdict_changes

MOST_CLASSES = 10  # one for each digit key
_LOUDEST = 1000.0  # in mV or per cent
_Columns = dict[str, tuple[tuple[float, ...], float, float]]
"""By the title of each column: its cut-offs, its highest value and its step."""


def scales(workspace: Workspace) -> None:
    known = workspace.scales()
    with st.container(horizontal=True, vertical_alignment="center"):
        stored = choose("Scale", "scale", known, lambda each: each.name, default=workspace.scale().name, strict=True)
        old = as_opened(button := f"save-scale-{stored.name}", stored)
        if old.name == workspace.scale().name:
            st.badge("The team's scale", help="It is used wherever no other is chosen.")
        elif st.button("Make it the team's scale…"):
            _confirm_for_team(workspace, stored)
        st.caption(
            "From the worst class to the best. Once a scale has labels, its classes are fixed: "
            "save a changed one under a new name, and map the labels onto it."
        )
    key = f"scale-{old}"
    with st.container(horizontal=True):
        size = st.number_input("Classes", 2, MOST_CLASSES, old.size, key=f"size-{key}", width=180)
        measure = select("Sonic cut-offs in", SONIC_MEASURES, _measure(old), key=f"in-{key}", width=220)
    columns = _cutoff_columns(old, size, measure)
    rows = [_class_row(old, size, index, columns, key) for index in range(size)]
    names, colours, *starts_by_column = zip(*rows, strict=True)
    typed = {title: starts[1:] for title, starts in zip(columns, starts_by_column, strict=True)}
    if measure == "mV":
        st.caption("The bond index grades the sonic logs that are not in mV.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = old.isolates_from if size == old.size else size
        classes, about = {each: str(each) for each in range(2, size + 1)}, "The lowest class that is good cement."
        isolates = select("Isolates from class", classes, first, key=f"iso-{size}-{key}", help=about, width=180)
        name = st.text_input("Save as", old.name, key=f"as-{key}", width=260)
        save = st.button("Save scale", key=button, type="primary")
        if stored not in BUILT_IN_SCALES:
            verb = "Reset" if stored.name in [each.name for each in BUILT_IN_SCALES] else "Remove"
            save_button(verb, f"remove {stored}", partial(_remove_scale, workspace, stored.name), UNDOABLE)

    def edited() -> Scale:
        cutoffs = typed.get("From bond index", _usual_cutoffs(old, size)[0]), typed["From solid coverage"]
        in_amplitude = () if measure == "bond_index" else (next(iter(typed.values())), measure)
        return Scale(name, names, colours, *cutoffs, isolates, *in_amplitude)

    with suppress(InputError):  # a half-edited scale is refused only when it is saved
        if edited() != old:
            verdict_changes(workspace, edited(), old=old)
    with plain_errors():
        if save:
            new = edited()
            if (replaced := workspace.scale_named(name)) and replaced != old:
                _confirm_replacing(workspace, replaced, new)
            else:
                _save_scale(workspace, new)


def _save_scale(workspace: Workspace, scale: Scale) -> None:
    workspace.save_scale(scale)
    set_link(scale=(name := workspace.scale(scale.name).name))
    saved(f"Saved the scale {name}.")


def _measure(scale: Scale) -> SonicMeasure:
    return scale.amplitude_unit if scale.amplitude_cutoffs else "bond_index"


def _usual_cutoffs(old: Scale, size: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return the cut-offs of bond index and of coverage to start from. For another number of classes they are even."""
    even = tuple(round(step / size, 2) for step in range(1, size))
    return (old.bond_cutoffs, old.coverage_cutoffs) if size == old.size else (even, even)


def _cutoff_columns(old: Scale, size: int, measure: SonicMeasure) -> _Columns:
    bond, coverage = _usual_cutoffs(old, size)
    columns = {"From bond index": (bond, 1.0, 0.05), "From solid coverage": (coverage, 1.0, 0.05)}
    if measure != "bond_index":
        is_stored = (size, measure) == (old.size, _measure(old))
        amplitudes = old.amplitude_cutoffs if is_stored else usual_amplitudes(bond, USUAL_FREE_PIPE[measure])
        columns = {f"Up to, in {'mV' if measure == 'mV' else '% of free pipe'}": (amplitudes, _LOUDEST, 0.5)} | columns
    if measure == "%":  # every log has a share of free pipe, so the bond index is never needed
        del columns["From bond index"]
    return columns


def _class_row(old: Scale, size: int, index: int, columns: _Columns, key: str) -> tuple[Any, ...]:
    """Draw the boxes of one class, and return its name, its colour and its cut-offs."""
    at, place = index * (old.size - 1) // (size - 1), f"{index}-{size}-{key}"
    looks: dict[str, Any] = {"label_visibility": "collapsed" if index else "visible"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        colour = st.color_picker("Colour", old.colours[at], key=f"colour-{place}", width=50, **looks)
        usual = old.classes[index] if index < old.size else ""
        name = st.text_input("Class", usual, key=f"name-{place}", width=260, **looks)
        looks |= {"width": 180, "disabled": not index, "placeholder": "All the rest"}
        starts = [
            st.number_input(title, 0.0, most, (None, *map(float, cutoffs))[index], step, key=title + place, **looks)
            for title, (cutoffs, most, step) in columns.items()
        ]
    return name.strip(), colour, *starts


def _remove_scale(workspace: Workspace, name: str) -> None:
    workspace.remove_scale(name)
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


@st.dialog("Make it the team's scale?")
@plain_errors()
def _confirm_for_team(workspace: Workspace, scale: Scale) -> None:
    verdict_changes(workspace, scale, for_team=True)
    if st.button("Make it the team's scale", type="primary"):
        workspace.use_scale(scale.name)
        saved(f"The team's scale is {scale.name}.")
