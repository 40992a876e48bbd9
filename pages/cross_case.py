"""Which models carry over to which wells, and where can I trust them?"""

import streamlit as st

from cemcore.domain.cases import SOURCES
from cemcore.learning.study.metrics import labelled_sources
from cemcore.ui.cross_case import comparing, matrix
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared import reliability
from cemcore.ui.shared.links import choose_run, choose_source, switch, tabs
from cemcore.ui.shared.text import plain
from cemcore.ui.shared.training import stale_notice, train_menu, training_progress

page = start_page("cross_case")
workspace = page.workspace
with workspace.held():
    if not any(case.sources for case in workspace.cases()):
        empty_state("There is no cement log to train on yet.", "import_data", "Import a log")
    runs = workspace.runs()
    if not runs:
        with page.controls:
            train_menu(workspace)
        training_progress(workspace)
        if workspace.scales_in_use():
            empty_state("Nothing has been trained yet. Press **Train** above.")
        empty_state("Nothing has been trained yet. Press **Train** above. Scores need labels.", "label", "Label a case")

    with page.controls:
        run = choose_run(runs)
        everything = workspace.shown_scores(run.id)
        source = choose_source(
            labelled_sources(everything) or [each for each in SOURCES if each in everything["source"]]
        )
        untagged = switch("Leave out tags", "untagged", "Score only the depths that nobody has tagged with a cause.")
        train_menu(workspace)
    training_progress(workspace)
    stale_notice(workspace, run)
    scores = (workspace.shown_scores(run.id, untagged) if untagged else everything).filter(source=source)
    wells = {case.name: case.well for case in workspace.all_summaries()}

matrix.headline(scores, run, source, everything.filter(source=source) if untagged else None, wells)
shown = matrix.heatmaps(scores, run, source)
for note in run.notes[:3]:
    st.caption(f":material/info: {plain(note)}")

notes = "\n".join(f"- {plain(note)}" for note in run.notes) or "The run has nothing to remark."
views = {
    "All scores": lambda: comparing.score_list(scores, shown),
    "Reliability": lambda: reliability.run_reliability(workspace, run, source),
    "Base cases": lambda: comparing.base_ranking(scores, run, source),
    "Compare runs": lambda: comparing.side_by_side(workspace, run, runs, source, shown, untagged),
    "Published results": lambda: comparing.published(source, run),
    "Notes": lambda: st.markdown(notes),
}
tabs("details", views)
