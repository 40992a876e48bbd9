"""The references beside the log: dragged or typed, tried at once, and stored only on request."""

from dataclasses import dataclass, field

import streamlit as st

from cemcore import InputError, Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import CaseSummary
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.domain.settings import ORIGINS, QUANTITIES, Reference, Setting, reference_at
from cemcore.domain.units import format_length, format_range
from cemcore.figures.histogram import Readings, histogram
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.links import choose, set_link
from cemcore.ui.shared.text import plain, refusal
from cemcore.ui.viewer.histogram import Line, show_histogram
from cemcore.workspace import changed_settings, reference_sections

MEASURES = {"attenuation": "Attenuation", "waveform": "Casing arrival on the waveform"}


@dataclass
class Trial:
    """One visitor's work on the references of one case. `settings` are being tried."""

    settings: list[Setting] = field(default_factory=list)
    marked: list[Interval] = field(default_factory=list)  # sections that were dragged on the log
    refused: str = ""


def trial_of(workspace: Workspace, case: CaseSummary) -> Trial:
    trial: Trial = st.session_state.setdefault("trials", {}).setdefault((workspace.path, case.id), Trial())
    return trial


def mark_section(trial: Trial, section: Interval) -> None:
    """Offer some depths as a section of their own, and choose it."""
    trial.marked.append(section)
    set_link(section=_link(section), references="1")


def tried(workspace: Workspace, stored: Diagnosis, trial: Trial) -> Diagnosis:
    """Return the diagnosis on the references being tried. If they contradict a stored one, they are dropped."""
    if not trial.settings:
        return stored
    try:
        return workspace.diagnose(stored.case.name, scale=stored.scale.name, settings=trial.settings)
    except InputError as error:
        trial.settings, trial.refused = [], str(error)
        return stored


def panel(workspace: Workspace, stored: Diagnosis, shown: Diagnosis, trial: Trial) -> None:
    """Draw the histogram and the boxes of one section, and the buttons that store a trial or take it back."""
    with st.container():  # the histogram keeps its place when the choice of sections appears
        case, section = stored.case, _choose_section(stored, trial)
    readings = workspace.bond_readings(case).within(section)
    if len(readings.depth_m) < 2:
        st.info("The sonic log has no readings at these depths, so it has no references to set.")
        _buttons(workspace, stored, trial, [])
        return
    middle_m = float(readings.depth_m[len(readings.depth_m) // 2])
    _references(stored, shown, trial, section, readings, middle_m)
    own = [each for each in workspace.own_references(case.name) if each.top_m <= middle_m < each.bottom_m]
    _buttons(workspace, stored, trial, own)


def _link(section: Interval) -> str:
    return f"{section.top_m:.2f}_{section.bottom_m:.2f}"


def _choose_section(stored: Diagnosis, trial: Trial) -> Interval:
    case, sections = stored.case, {_link(each): each for each in (*reference_sections(stored), *trial.marked)}

    def title(section: Interval) -> str:
        if section == EVERYTHING:
            return "The whole log"
        return format_range(max(section.top_m, case.top_m), min(section.bottom_m, case.bottom_m), case.depth_unit)

    return choose("Section", "section", sections, title, width=230) if len(sections) > 1 else EVERYTHING


def _references(
    stored: Diagnosis, shown: Diagnosis, trial: Trial, section: Interval, readings: Readings, middle_m: float
) -> None:
    gauge, case = readings.gauge, stored.case
    titles = {gauge.full_key: "Full bond", gauge.free_key: "Free pipe"}
    now, before = ({key: reference_at(each.references, key, middle_m) for key in titles} for each in (shown, stored))

    def move(key: str, value: float | None) -> None:
        if value is None:
            return
        full, free = (value if each == key else found and found.value for each, found in now.items())
        try:
            setting = Setting(key, value, "user", section.top_m, section.bottom_m)
        except InputError as error:
            trial.refused = str(error)
            return
        if full and free and (full <= free if gauge.kind == "attenuation" else full >= free):
            trial.refused = "Full bond must be quieter than free pipe."
        else:
            trial.settings = changed_settings(trial.settings, [setting])

    def typed(key: str) -> None:
        move(key, st.session_state[f"reference-{key}"])

    lines = [_line(key, title, now[key]) for key, title in titles.items()]
    fixed = [each.value for each in before.values() if each] + [end for line in lines for end in line.range or ()]
    chart = histogram(readings, shown, fixed, [line.value for line in lines if line.value])
    tallest = format_length(max(map(sum, zip(*chart.lengths_m, strict=True))), case.depth_unit)
    in_unit = f" ({gauge.unit})" if gauge.unit else ""
    st.markdown(
        f"**{plain(MEASURES.get(gauge.kind, 'Amplitude') + in_unit)}**",
        help=f"The length of log at each reading, in the colour of its grade. The tallest bar is {tallest}. "
        "Drag a line to try another reference. Its plausible range is shaded.",
    )
    show_histogram(chart, lines, f"histogram-{case.id}-{gauge.kind}", move)

    for line, column in zip(lines, st.columns(2, gap="xsmall"), strict=True):
        box, reference = f"reference-{line.key}", now[line.key]
        st.session_state[box] = line.value
        column.number_input(line.title, value=None, step=0.1, format="%g", key=box, on_change=typed, args=(line.key,))
        is_tried = any(each.key == line.key and each.top_m <= middle_m < each.bottom_m for each in trial.settings)
        origin = "Being tried" if is_tried else ORIGINS[reference.origin] if reference else "The log gives none"
        column.caption(f"{origin}.  \n{_plausible(line)}")


def _line(key: str, title: str, now: Reference | None) -> Line:
    """A value that somebody sets is exact, so its line shows the range that the log gives without it."""
    low, high = (now.low or now.expected_low, now.high or now.expected_high) if now else (None, None)
    ends = (low, high) if low and high and low < high else None
    return Line(key, title, now.value if now else None, ends, (QUANTITIES[key].lowest, QUANTITIES[key].highest))


def _plausible(line: Line) -> str:
    if line.range is None or line.value is None:
        return ""
    low, high = (float(f"{each:.3g}") for each in line.range)
    if low <= float(f"{line.value:.3g}") <= high:
        return f"Plausible: {low:g}–{high:g}"
    return f":orange[**Outside the plausible {low:g}–{high:g}**]"


def _buttons(workspace: Workspace, stored: Diagnosis, trial: Trial, own: list[Setting]) -> None:
    case, notes = stored.case.name, st.container(gap="xsmall")  # the buttons keep their place as notes come and go
    if trial.refused:
        notes.error(refusal(trial.refused))
        trial.refused = ""
    if trial.settings:
        retrain = " The model then needs training again, so these are the rules' grades." if stored.run else ""
        notes.markdown(
            f":orange-badge[Preview] :small[Nothing is stored yet. An unusual value needs a reason.{retrain}]"
        )
    row = st.container(horizontal=True, gap="xsmall")
    with plain_errors():
        if trial.settings:
            if row.button("Store", type="primary", help="Grade this case on these references, for everyone"):
                workspace.change_settings(case, trial.settings)
                trial.settings = []
                saved("Saved. The case is graded on these references.")
            row.button("Discard", on_click=trial.settings.clear)
            return
        if own and row.button("Use the log's own", help="Remove the values that people have set for these depths"):
            workspace.change_settings(case, [], own)
            saved("Saved. The case is graded on what its log shows.")
