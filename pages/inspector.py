"""What does the log look like where the model was wrong, and why was it wrong?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from cemcore.figures.heatmaps import model_title
from cemcore.learning.method import MODEL_NAME
from cemcore.ui.inspector import similar
from cemcore.ui.inspector.scene import curves_scene, inspector_scene
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.links import WINDOW, choose, choose_case, choose_run_of, choose_source, offered_sources
from cemcore.ui.shared.provenance import grounds
from cemcore.ui.viewer import Scene, log_viewer

page = start_page("inspector", signs=True)
workspace = page.workspace
cases = workspace.cases()
if not cases:
    empty_state("There is no log to inspect yet.", "import_data", "Import a log")
with page.controls:
    case = choose_case(workspace, cases, clears=["model", *similar.SEARCH])
search = similar.linked_search(workspace, cases)


def show(build: Callable[[], Scene], key: str) -> None:
    scene = partial(similar.with_search, workspace, case, build, search)
    log_viewer(workspace, case, scene, key=f"{key} {search}", on_action=partial(similar.on_action, workspace, case))


with workspace.held():
    if not case.sources:
        page.controls.caption("This case has curves only, with no cement log to grade.")
        show(partial(curves_scene, workspace, case), "curves")
        st.stop()

    with page.controls:
        source = choose_source(offered_sources(workspace, case), clears=["model", *WINDOW])
        run, model = choose_run_of(case, workspace.runs(), clears=["model"]), "main"
        if run:
            names = workspace.shown_scores(run.id).filter(source=source, test=case.name).select(MODEL_NAME)["model"]
            model = choose("Model", "model", {name: name for name in ("main", *names)}, model_title, strict=True)
            if workspace.changes_since(run):
                st.badge("Out of date", color="orange", help="Train again on the Cross-case errors page.")
        else:
            st.badge("Rules draft", help="No run has seen this case as it is now, so these grades are from the rules.")
        with st.popover("", icon=":material/straighten:", help="References: what the grades rest on"):
            grounds(workspace, case, workspace.assessment(case.name).references)

    show(partial(inspector_scene, workspace, case, source, run, model), f"inspect {source}")
