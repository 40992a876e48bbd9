"""Which logs need attention, and which readings should not be trusted?"""

from cemcore.ui.log_quality import anomalies, checks, outliers
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.links import choose, choose_case

VIEWS = {"checks": checks.show, "outliers": outliers.show, "anomalies": anomalies.show}

page = start_page("log_quality", signs=True)
workspace = page.workspace
cases = workspace.cases()
if not cases:
    empty_state("There is no log to check yet.", "import_data", "Import a log")
with page.controls:
    case = choose_case(workspace, cases)
    view = choose("Analysis", "analysis", {name: name for name in VIEWS}, str.title, buttons=True, clears=["part"])

VIEWS[view](workspace, case, page.controls)
