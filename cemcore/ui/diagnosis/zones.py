"""Editing a case's zones and the workspace's rule."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.domain.zones import LONGEST_TEXT, PRESETS, Rule, Zone
from cemcore.ui.diagnosis.files import import_box
from cemcore.ui.page import plain_errors
from cemcore.ui.shared.text import counted

TEXTS = ("name", "purpose", "criticality")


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


def zone_editor(workspace: Workspace, case: CaseSummary) -> None:
    # A save applies to the zones that were on screen, so that a colleague's newer ones and the typing both survive.
    shown = f"zones-shown {case.name}"
    if not st.session_state.get("save-zones") or shown not in st.session_state:
        st.session_state[shown] = workspace.zones(case.name)
    stored, unit = st.session_state[shown], case.depth_unit
    schema = {"name": pl.String, "top": pl.Float64, "bottom": pl.Float64}
    schema |= dict.fromkeys(("purpose", "criticality", "reported"), pl.String)
    table = pl.DataFrame([_row(zone, unit) for zone in stored], schema)
    columns = {name: st.column_config.TextColumn(name.title(), max_chars=LONGEST_TEXT) for name in TEXTS}
    columns |= {edge: st.column_config.NumberColumn(f"{edge.title()} ({unit})") for edge in ("top", "bottom")}
    columns["reported"] = st.column_config.SelectboxColumn(
        "Reported", options=["good", "bad"], help="An earlier report's word on the zone, to compare with the verdict."
    )
    st.markdown(
        "Type a row for each interval that must be isolated, or paste rows from a spreadsheet. "
        "**Nothing is kept until you press Save zones.**"
    )
    with st.form("zones", border=False), plain_errors():
        key = f"zones {case.name} {unit} {hash(tuple(stored))}"
        edited = st.data_editor(
            table, key=key, num_rows="dynamic", column_config=columns, hide_index=True, placeholder=""
        )
        if st.form_submit_button("Save zones", key="save-zones", type="primary"):
            new = edited_zones(pl.DataFrame(edited).to_dicts(), stored, unit)
            workspace.change_zones(case.name, new, stored)
            del st.session_state[shown]
            st.toast(f"Saved {counted(len(new), 'zone')}.")
            st.rerun()

    def store(path: Path) -> tuple[str, Sequence[Finding]]:
        table = workspace.import_zones(path, case.name)
        return counted(len(table.zones[case.name]), "zone"), table.findings

    hint = f"Columns: Name, Top ({unit}), Bottom ({unit}), and any of Purpose, Criticality and Reported (good or bad)."
    import_box("zones", hint, store)


def edited_zones(rows: Sequence[Mapping[str, Any]], stored: Sequence[Zone], unit: DepthUnit) -> list[Zone]:
    """Return the zones in the editor's rows. A depth that was not edited keeps its unrounded value."""
    exact_m = {_shown(depth_m, unit): depth_m for zone in stored for depth_m in (zone.top_m, zone.bottom_m)}
    zones = []
    for number, row in enumerate(rows, 1):
        if all(cell in (None, "") for cell in row.values()):
            continue
        if row["top"] is None or row["bottom"] is None or not row["top"] < row["bottom"]:
            raise InputError(f"Row {number} needs a top, and a bottom that is deeper. Nothing was saved.")
        top_m, bottom_m = (exact_m.get(row[edge], row[edge] * METRES_PER[unit]) for edge in ("top", "bottom"))
        name, purpose, criticality = (row[text] or "" for text in TEXTS)
        zones.append(Zone(top_m, bottom_m, name, purpose, criticality, row["reported"] or None))
    return zones


def _shown(depth_m: float, unit: DepthUnit) -> float:
    return round(depth_m / METRES_PER[unit], 2)


def _row(zone: Zone, unit: DepthUnit) -> dict[str, object]:
    return {name: getattr(zone, name) for name in (*TEXTS, "reported")} | {
        "top": _shown(zone.top_m, unit),
        "bottom": _shown(zone.bottom_m, unit),
    }
