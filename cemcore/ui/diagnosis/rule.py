"""Editing the workspace's rule, a zone's own rule, and the presets that they start from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER, DepthUnit, format_range
from cemcore.domain.zones import DEMANDS, Rule, Zone
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import set_link
from cemcore.ui.shared.verdict_changes import verdict_changes
from cemcore.workspace import CaseInputs

_DEMAND_HELP = {
    "all_round": "Cement counts only where a map or sector curves show the whole ring.",
    "to_rock": "Cement counts only where a VDL shows formation arrivals.",
}


def rule_menu(workspace: Workspace, unit: DepthUnit, inputs: CaseInputs | None = None) -> None:
    """Draw the menu of the rule. With the `inputs` of a case, it also sets that case's scale and its zones' rules."""
    case, default = inputs.case if inputs else None, workspace.rule()
    zones = workspace.zones(case.name) if case else []
    title = "Default rule" if any(zone.rule for zone in zones) or not case else "Rule"
    with st.popover(f"{title}: {default.title(unit)}", key="rule-menu"), plain_errors():
        place = _choose_zone(case, zones, unit) if case and zones else None
        zone = next((each for each in zones if _place(each) == place), None)
        _rule_form(workspace, case if zone else None, zone, default, unit)
        if inputs:
            _own_scale(workspace, inputs)


def _rule_form(
    workspace: Workspace, case: CaseSummary | None, zone: Zone | None, default: Rule, unit: DepthUnit
) -> None:
    """Draw the form for the rule of a case's zone or, with neither, for the default rule."""
    presets = workspace.rule_presets()
    target = f"{case.id} {_place(zone)}" if case and zone else "default"
    opened = as_opened(f"use-rule {target}", (zone and zone.rule) or default)
    preset = st.selectbox(
        "Start from a preset",
        list(presets),
        None,
        lambda name: f"{name}: {presets[name].title(unit)}",
        key=f"preset {target} {opened}",
    )
    with st.form("rule", border=False), plain_errors():
        typed = _typed(presets[preset] if preset else opened, unit, target)
        st.caption("0 asks for nothing. The presets are rules of thumb: check them against what binds your well.")
        with st.container(horizontal=True):
            uses = st.form_submit_button("Use this rule", type="primary", key=f"use-rule {target}")
            drops = zone and zone.rule and st.form_submit_button("Use the default", key=f"drop-rule {target}")
        with st.expander("Edit the presets"):
            _edit_presets(workspace, preset, typed)
        if case and zone and (uses or drops):
            changed = replace(zone, rule=typed() if uses else None)
            workspace.change_zones(case.name, [changed], [zone])
            saved(f"{zone.name} needs {(changed.rule or default).title(unit)}.")
        if uses and not preset and typed() == opened:  # a colleague's change must outlast this
            saved("There was nothing new to save.")
        if uses:
            workspace.set_rule(typed())
            saved(f"The default rule is {typed().title(unit)}.")


def _own_scale(workspace: Workspace, inputs: CaseInputs) -> None:
    """Choose the scale of one case, with the verdicts that it would change in view."""
    case, known = inputs.case, workspace.scales()
    own, names = inputs.scale.name if inputs.has_own_scale else "", ["", *known]
    about = "Give a case its own if its client has another standard. Scales are made under Settings."
    key = f"own-scale {case.id} {own}"
    name = st.selectbox("Scale of this case", names, names.index(own), lambda x: x or "The team's", key, about)
    if name != own:
        labelled = (each for each in workspace.scales_in_use() if inputs.layers.get(each))
        verdict_changes(workspace, workspace.scale(name or next(labelled, None)), case.name)
        if st.button("Use this scale", f"use {key} {name}", type="primary"):
            workspace.set_case_scale(case.name, name or None)
            set_link(scale=None)
            saved(f"{case.name} is graded on {workspace.inputs(case.name).scale.name}.")


def _place(zone: Zone) -> str:
    """Name a zone by all but its rule, so that it stays chosen when a colleague changes that."""
    return repr(replace(zone, rule=None))


def _choose_zone(case: CaseSummary, zones: Sequence[Zone], unit: DepthUnit) -> str:
    titles = {"": "Every zone with no rule of its own, in all cases"}
    titles |= {_place(zone): f"{zone.name}, {format_range(zone.top_m, zone.bottom_m, unit)}" for zone in zones}
    key = f"rule-for {case.id}"
    if st.session_state.get(key, "") not in titles:  # or a rule that was typed for it would go to every case
        st.session_state[key] = None
    place = st.selectbox("Rule for", list(titles), format_func=titles.__getitem__, key=key)
    if st.session_state[key] is None:
        raise InputError("That zone has been changed or removed. Choose what the rule is for.")
    return place


def _typed(start: Rule, unit: DepthUnit, target: str) -> Callable[[], Rule]:
    """Draw the boxes of a rule, and return what makes it. A length that is left alone keeps its unrounded value."""
    lengths_m, row = [], st.container(horizontal=True)
    for title, length_m in (("Longest continuous", start.continuous_m), ("Cumulative", start.cumulative_m)):
        shown, key = round(length_m / METRES_PER[unit], 2), f"{title} {target} {start} {unit}"
        typed = row.number_input(f"{title} ({unit})", 0.0, None, shown, 1.0, "%g", key=key)
        lengths_m.append(length_m if typed == shown else typed * METRES_PER[unit])
    row = st.container(horizontal=True)
    demands = (
        row.checkbox(f"Needs {words}", getattr(start, name), f"{name} {target} {start}", _DEMAND_HELP[name])
        for name, words in DEMANDS.items()
    )
    return partial(Rule, lengths_m[0], lengths_m[1], *demands)


def _edit_presets(workspace: Workspace, preset: str | None, typed: Callable[[], Rule]) -> None:
    name = st.text_input("Name for this rule", preset or "", key=f"preset-name {preset}")
    with st.container(horizontal=True):
        if st.form_submit_button("Save as a preset"):
            workspace.save_rule_preset(name, typed())
            saved("The preset is saved. No zone's rule has changed.")
        if preset and st.form_submit_button("Remove the preset", key=f"remove-preset {preset}"):
            workspace.remove_rule_preset(preset)
            saved("The preset is removed. No zone's rule has changed.")
