"""Grade this source, metre by metre."""

from functools import partial

import streamlit as st

from cemcore.domain.intervals import Interval
from cemcore.ui.label import menus
from cemcore.ui.label.scenes import MODES, LabelTask
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared import identity
from cemcore.ui.shared.links import WINDOW, choose, choose_case, choose_scale, choose_source, offered_sources
from cemcore.ui.viewer import log_viewer

FIRST_VIEW_M = 120

page = start_page("label", signs=True)
workspace = page.workspace
with workspace.held():
    cases = [case for case in workspace.cases() if case.sources]
    if not cases:
        empty_state("There is no cement log to label yet.", "import_data", "Import a log")
    with page.controls:
        case = choose_case(workspace, cases)
        source = choose_source(offered_sources(workspace, case))
        modes = {name: name for name in MODES}
        mode = choose("Way of working", "mode", modes, lambda name: MODES[name][0], clears=WINDOW, width=165)
        first = workspace.inputs(case.name).scales[0]  # its own, or the team's
        scale = choose_scale(list(dict.fromkeys([first, *workspace.scales().values()])))
        task = LabelTask(workspace, case, source, scale, identity.author())
        shown = case.sources if source == "combined" else [source]
        signals = menus.signals_with_pin(task, shown, blind=mode == "blind")
        if mode == "compare" and st.button("Agreement"):
            menus.agreement_dialog(task)
        if st.button("", icon=":material/history:", help="History", key="history"):
            menus.history_dialog(task, blind=mode == "blind")

    first_view = Interval(case.extent.top_m, case.extent.top_m + FIRST_VIEW_M).intersection(case.extent)
    log_viewer(
        workspace,
        case,
        partial(MODES[mode][1], task),
        key=f"label {source} {scale.name} {mode}",
        sources=shown,
        signals=signals,
        start=first_view if mode == "blind" else None,
        on_action=lambda name, interval, note: menus.pin(task, interval),
    )
