"""Does this zone have enough good cement?"""

from cemcore.ui.context.well import well_view
from cemcore.ui.diagnosis import files, interpretation, log, report, verdicts
from cemcore.ui.diagnosis.passes import compare_passes
from cemcore.ui.diagnosis.rule import rule_menu
from cemcore.ui.diagnosis.zone_table import zone_editor
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.links import choose, choose_case, choose_scale

page = start_page("diagnosis", signs=True)
VIEWS = {
    "verdicts": ("Verdicts", verdicts.summary),
    "log": ("Log", lambda workspace, diagnosis: log.show(workspace, diagnosis, page.controls)),
    "interpretation": ("Intervals", interpretation.show),
    "zones": ("Zones", zone_editor),
    "well": ("Well", well_view),
    "passes": ("Passes", compare_passes),
    "report": ("Report", report.report),
    "files": ("Downloads", files.files),
}

workspace = page.workspace
with workspace.held():
    cases = [case for case in workspace.cases() if case.sources]
    if not cases:
        empty_state("There is no cement log to diagnose yet.", "import_data", "Import a log")
    with page.controls:
        case = choose_case(workspace, cases, clears=["pass", "section"], widest_px=180)
        title, show = choose("View", "view", VIEWS, lambda view: view[0], buttons=True)
        inputs = workspace.inputs(case.name)
        if title != "Log":  # which needs the room for its own menus
            rule_menu(workspace, case.depth_unit, inputs)
        labelled = (each for each in inputs.scales if inputs.layers.get(each.name))
        scale = choose_scale(list(dict.fromkeys([inputs.scale, *labelled])))

show(workspace, workspace.diagnose(case.name, scale=scale.name))
