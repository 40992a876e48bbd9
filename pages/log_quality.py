"""Which logs need attention, and which readings should not be trusted?"""

from cemcore.ui.log_quality import anomalies, checks, outliers
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.links import choose, choose_case

page = start_page("log_quality", signs=True)
workspace = page.workspace
cases = workspace.cases()
if not cases:
    empty_state("There is no log to check yet.", "import_data", "Import a log")
with page.controls:
    case = choose_case(workspace, cases)
    views = {name.lower(): name for name in ("Checks", "Outliers", "Anomalies")}
    view = choose("Analysis", "analysis", views, buttons=True, clears=["part"])

if view == "Checks":
    checks.show(workspace, case)
elif view == "Outliers":
    outliers.show(workspace, case, page.controls)
else:
    anomalies.show(workspace, case, page.controls)
