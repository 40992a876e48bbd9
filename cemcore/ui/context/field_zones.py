"""The table in which zones are named by formation, once for every well."""

import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.formation_zones import FormationZone
from cemcore.domain.units import DepthUnit
from cemcore.readers import names
from cemcore.readers.tables.rules import rule_from
from cemcore.ui.diagnosis.zone_table import HELPS
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.text import plain
from cemcore.ui.shared.text_table import text_table

TITLES = ("Formation", "Purpose", "Criticality", "Rule")


def field_zones(workspace: Workspace, unit: DepthUnit) -> None:
    st.markdown(
        "Name a formation once, and it is a zone in **every well** that has its top, down to the next top. "
        "A case's own zone of the same name takes its place."
    )
    button, stored = "save-formation-zones", workspace.formation_zones()
    opened, unit = as_opened(button, (stored, unit))
    shown = {_row(each, unit): each for each in opened}
    rows = text_table(list(shown), TITLES, f"formation-zones-{hash(tuple(shown))}", HELPS)
    with plain_errors():
        if st.button("Save zones", key=button, type="primary"):
            rows = [row for row in rows if any(row)]
            if len({row[0].casefold() for row in rows}) < len(rows):
                raise InputError("A formation is listed twice. Nothing was saved.")
            presets = workspace.rule_presets()
            typed = [row for row in rows if row not in shown]
            added = [
                FormationZone(name, purpose, level, rule_from(rule, presets)) for name, purpose, level, rule in typed
            ]
            workspace.change_formation_zones(added, [each.formation for row, each in shown.items() if row not in rows])
            saved("Saved, for every well.")
    _coverage(workspace)


def _row(zone: FormationZone, unit: DepthUnit) -> tuple[str, ...]:
    return zone.formation, zone.purpose, zone.criticality, zone.rule.text(unit, decimals=2) if zone.rule else ""


def _coverage(workspace: Workspace) -> None:
    contexts = workspace.contexts().values()
    known = sorted({each.name for context in contexts for each in context.all("formation")})
    st.caption(plain(f"Formations with tops: {names.listing(known, 40)}." if known else "No well has any tops yet."))
    warn_of_missing_tops(workspace)


def warn_of_missing_tops(workspace: Workspace) -> None:
    """Name the wells in which a formation that is a zone is not judged."""
    zones = workspace.formation_zones()
    for formation, wells in workspace.wells_without(zones).items() if zones else ():
        if wells:
            message = f"{formation} is not judged in these wells, which have no top for it: {names.listing(wells)}."
            st.warning(plain(message), icon=":material/warning:")
