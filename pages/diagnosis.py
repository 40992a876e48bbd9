"""Does this zone have enough good cement?"""

from cemcore.ui.context.well import well_view
from cemcore.ui.diagnosis import files, interpretation, log, report, verdicts
from cemcore.ui.diagnosis.passes import compare_passes
from cemcore.ui.diagnosis.rule import rule_menu
from cemcore.ui.diagnosis.zone_table import zone_editor
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.links import choose, choose_case, choose_scale
from cemcore.ui.shared.provenance import references_menu

VIEWS = {
    "verdicts": "Verdicts",
    "log": "Log",
    "interpretation": "Intervals",
    "zones": "Zones",
    "well": "Well",
    "passes": "Passes",
    "report": "Report",
    "files": "Downloads",
}

page = start_page("diagnosis", signs=True)
workspace = page.workspace
with workspace.held():
    cases = [case for case in workspace.cases() if case.sources]
    if not cases:
        empty_state("There is no cement log to diagnose yet.", "import_data", "Import a log")
    with page.controls:
        case = choose_case(workspace, cases, clears=["pass", "section"], widest_px=180)
        view = choose("View", "view", VIEWS, buttons=True)
        rule_menu(workspace, case.depth_unit, case)
        inputs = workspace.inputs(case.name)
        labelled = (each for each in inputs.scales if inputs.layers.get(each.name))
        scale = choose_scale(list(dict.fromkeys([inputs.scale, *labelled])))

diagnosis = workspace.diagnose(case.name, scale=scale.name)
with page.controls:
    references_menu(workspace, case)

if view == VIEWS["verdicts"]:
    verdicts.summary(workspace, diagnosis)
elif view == VIEWS["log"]:
    log.show(workspace, diagnosis, page.controls)
elif view == VIEWS["interpretation"]:
    interpretation.show(workspace, diagnosis)
elif view == VIEWS["zones"]:
    zone_editor(workspace, case)
elif view == VIEWS["well"]:
    well_view(workspace, diagnosis)
elif view == VIEWS["passes"]:
    compare_passes(workspace, diagnosis)
elif view == VIEWS["report"]:
    report.report(workspace, diagnosis)
else:
    files.files(workspace, diagnosis)
