"""Correct a case after its import: its settings, roles, depths and name."""

from cemcore.ui import case_forms
from cemcore.ui.links import choose
from cemcore.ui.page import empty_state, start_page

PARTS = {
    "settings": ("Casing and thresholds", case_forms.settings),
    "roles": ("Channels", case_forms.channels),
    "shift": ("Depth shift", case_forms.shift),
    "findings": ("Findings", case_forms.findings),
    "details": ("Rename or remove", case_forms.details),
}

page = start_page("cases")
workspace = page.workspace
cases = {case.name: case for case in (*workspace.cases(), *workspace.cases(archived=True))}
if not cases:
    empty_state("There are no cases yet.", "import_data", "Import a log")
with page.controls:
    case = choose("Case", "case", cases, lambda each: each.name + " (archived)" * each.archived, width=260)
    _, form = choose("Part", "part", PARTS, lambda part: part[0], buttons=True)
form(workspace, case)
