"""Editing the workspace's rule."""

import streamlit as st

from cemcore import Workspace
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.domain.zones import PRESETS, Rule
from cemcore.ui.page import plain_errors


def rule_menu(workspace: Workspace, unit: DepthUnit) -> None:
    rule, metres = workspace.rule(), METRES_PER[unit]
    with st.popover(f"Rule: {rule.title(unit)}", key="rule-menu"):
        st.caption("The good, channel-free cement that a zone needs. It holds for every case in this workspace.")
        preset = st.selectbox("Start from a preset", list(PRESETS), None, key=f"preset {rule}")
        start = PRESETS[preset] if preset else rule
        with st.form("rule", border=False), plain_errors():
            lengths_m = []
            for title, length_m in (("Longest continuous", start.continuous_m), ("Cumulative", start.cumulative_m)):
                shown = round(length_m / metres, 2)
                typed = st.number_input(f"{title} ({unit})", 0.0, None, shown, 1.0, "%g", key=f"{title} {start} {unit}")
                lengths_m.append(length_m if typed == shown else typed * metres)
            st.caption("0 asks for nothing. The presets are rules of thumb: check them against what binds your well.")
            if st.form_submit_button("Use this rule", type="primary"):
                workspace.set_rule(Rule(*lengths_m))
                st.rerun()
