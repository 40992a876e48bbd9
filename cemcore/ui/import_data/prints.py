"""Checking a print before it is imported: what was found on it, its passes, and what its heading says."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from cemcore import InputError
from cemcore.domain.cases import IDENTITY_TITLES
from cemcore.domain.prints import Heading, Survey
from cemcore.domain.settings import QUANTITIES, Setting
from cemcore.domain.units import METRES_PER, SPECIFIC_GRAVITY, DepthUnit, factor
from cemcore.readers import LogOptions
from cemcore.readers.prints import survey_print, whole_print
from cemcore.ui.import_data.reading import pass_boxes
from cemcore.ui.server.viewer_routes import Strips
from cemcore.ui.shared.text import refusal
from cemcore.ui.streamlit_internals import Container
from cemcore.ui.viewer.print_editor import print_editor
from cemcore.workspace import LONGEST_NAME

RECOGNISED = "This print is ruled like one that was corrected before, so it has those tracks. Its scales are its own."
_SG_PER_LB_GAL = factor("lb/gal", SPECIFIC_GRAVITY) or 0


def review_print(row: Container, path: Path, options: dict[Path, LogOptions]) -> bool:
    """Show a print to be checked and corrected, and return whether it can be read as it is."""
    stamp, chosen, notes = path.stat().st_mtime_ns, options[path], st.container()
    survey, trouble = None, ""
    try:
        survey = _survey(path, stamp, _reading(chosen))
        trouble = survey.sections[survey.main].doubts
    except InputError as error:
        trouble = str(error)
    if st.session_state.get("print", [None])[0] != (path, stamp):
        files, shrink = whole_print(path, survey.quarters if survey else 0)
        st.session_state["print"] = (path, stamp), Strips(files), shrink
    if trouble:
        notes.warning(f"{refusal(trouble)}  \n**Correct it on the print below.**", icon=":material/help:")
    elif not chosen.heading:
        notes.markdown("**Check what was found on the print, and confirm its heading below it.**")
    if survey and survey.is_recognised:
        notes.info(RECOGNISED, icon=":material/info:")
    _, strips, shrink = st.session_state["print"]
    print_editor(strips, shrink, survey, chosen, lambda fixed: options.update({path: fixed}))
    if survey is None or trouble:
        return False

    number = pass_boxes(row, path, _reading(chosen), chosen.pass_number)
    options[path] = replace(chosen, pass_number=number)
    _confirm_heading(path, survey.heading, survey.sections[survey.main].depth_unit or "m", options)
    return True


def _confirm_heading(path: Path, read: Heading, unit: DepthUnit, options: dict[Path, LogOptions]) -> None:
    """Offer what the heading seems to say. The casing and the slurries are used only once they are confirmed."""
    shown = options[path].heading or read
    with st.form(f"heading-{path}"):
        title, names, numbers = st.container(), st.container(horizontal=True), st.container(horizontal=True)
        well = names.text_input("Well", shown.well, LONGEST_NAME).strip()
        identity = {
            key: names.text_input(IDENTITY_TITLES[key], shown.identity.get(key, ""), LONGEST_NAME).strip()
            for key in dict.fromkeys(("UWI", "DATE", *read.identity))
        }
        casing = {
            key: _box(numbers, f"{QUANTITIES[key].title} ({QUANTITIES[key].unit})", shown.settings.get(key))
            for key in dict.fromkeys(("casing_od_in", "casing_weight_lb_ft", *read.settings))
        }
        slurries = sorted(shown.slurries_lb_gal)
        lead = _box(numbers, "Lead slurry (lb/gal)", slurries[0] if len(slurries) > 1 else None)
        tail = _box(numbers, "Tail or only slurry (lb/gal)", slurries[-1] if slurries else None)
        tail_top = _box(numbers, f"Top of the tail ({unit})", None, "Without it, the tail's standard holds throughout.")
        if st.form_submit_button("Confirm the heading"):
            casing_values = {key: value for key, value in casing.items() if value is not None}
            settings = [Setting(key, value) for key, value in casing_values.items()]
            settings += slurry_settings(lead, tail, None if tail_top is None else tail_top * METRES_PER[unit])
            facts = {key: value for key, value in identity.items() if value}
            heading = Heading(well, facts, casing_values, tuple(filter(None, (lead, tail))))
            options[path] = replace(options[path], heading=heading, settings=tuple(settings))
        title.markdown(
            ":green[:material/check: **The heading is confirmed.**]"
            if options[path].heading
            else "**The heading, as the machine reads it.** The casing and slurries are used once you confirm them."
        )


def _box(row: Container, label: str, value: float | None, about: str | None = None) -> float | None:
    """Draw a box for a number, which can be emptied even though it starts with one."""
    key = f"{label}-{st.session_state['print'][1].id}"
    st.session_state.setdefault(key, value)
    return row.number_input(label, value=None, format="%g", key=key, help=about)


def slurry_settings(lead_lb_gal: float | None, tail_lb_gal: float | None, tail_top_m: float | None) -> list[Setting]:
    """A lead is held to a laxer standard than a tail, so it counts only above a depth that the user gives."""
    if tail_lb_gal is None:
        if lead_lb_gal is not None:
            raise InputError("Give the tail slurry too or, if there was only one slurry, give it as the tail.")
        return []
    tail = Setting("slurry_density_sg", tail_lb_gal * _SG_PER_LB_GAL)
    if lead_lb_gal is None or tail_top_m is None:
        return [tail]
    return [Setting(tail.key, lead_lb_gal * _SG_PER_LB_GAL, bottom_m=tail_top_m), replace(tail, top_m=tail_top_m)]


def _reading(options: LogOptions) -> LogOptions:
    return replace(options, pass_number=None, heading=None, settings=())


@st.cache_data(max_entries=50, ttl="1h", show_spinner="Reading the print", hash_funcs={LogOptions: repr})
def _survey(path: Path, stamp: int, options: LogOptions) -> Survey:
    return survey_print(path, options)
