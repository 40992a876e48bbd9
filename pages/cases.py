"""Correct a case after its import: its settings, roles, depths and name."""

import streamlit as st

from cemcore.ui.cases import forms
from cemcore.ui.cases.files import files
from cemcore.ui.cases.tracing import traces
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.links import choose, choose_case

PARTS = {
    "settings": ("Casing and thresholds", forms.settings),
    "roles": ("Channels", forms.channels),
    "shift": ("Depth shift", forms.shift),
    "traces": ("Traces", traces),
    "findings": ("Findings", forms.findings),
    "files": ("Files", files),
    "details": ("Rename or remove", forms.details),
}

page = start_page("cases", signs=st.query_params.get("part") == "traces")
workspace = page.workspace
cases = [*workspace.cases(), *workspace.cases(archived=True)]
if not cases:
    empty_state("There are no cases yet.", "import_data", "Import a log")
with page.controls:
    case = choose_case(workspace, cases)
    _, form = choose("Part", "part", PARTS, lambda part: part[0], buttons=True)
form(workspace, case)
