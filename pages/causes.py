"""What have we learned: how much of the error does each cause explain?"""

from functools import partial

import polars as pl
import streamlit as st

from cemcore.domain.cases import SOURCES
from cemcore.domain.digests import digest
from cemcore.domain.reports import Basis
from cemcore.learning.review.errors import HAS_CAUSE
from cemcore.learning.study.metrics import labelled_sources
from cemcore.ui.causes import parts
from cemcore.ui.causes.learned import show_detectors, show_learned
from cemcore.ui.page import empty_state, link_to, start_page
from cemcore.ui.shared.links import choose_run, choose_source, tabs
from cemcore.ui.shared.seen import download, has_changed
from cemcore.ui.shared.text import plain
from cemcore.ui.shared.training import stale_notice, training_progress

page = start_page("causes")
workspace = page.workspace
with workspace.held():
    runs, cases = workspace.runs(), workspace.cases()
    if not runs:
        step = ("cross_case", "Train a model") if cases else ("import_data", "Import a log")
        empty_state("Causes explain a model's errors, and nothing has been trained yet.", *step)
    with page.controls:
        run = choose_run(runs)
        labelled = labelled_sources(workspace.scores(run.id))
        source = choose_source(labelled or SOURCES)
    causes, tags, explained = workspace.causes(), workspace.tags(), workspace.explained(run.id)
    sources = {"the tags": tags, "the causes": causes, "the labels or the cases": workspace.changes_since(run)}
    stopped = has_changed(f"minutes {run.id}", Basis({}, {name: digest(each) for name, each in sources.items()}))
    with page.controls:
        download("Minutes", "review-minutes.html", lambda: workspace.minutes(run.id).encode(), "minutes", stopped)
    training_progress(workspace)
    stale_notice(workspace, run)
    if not labelled:
        empty_state("This run had no labels to find its errors by.", "label", "Label a case")

    untagged = workspace.errors(run=run.id).filter(
        pl.col("cause").is_null(), pl.col("case").is_in([case.name for case in cases]), source=source
    )
    by_cause = explained.filter(source=source).group_by("cause").agg(pl.col("steps").sum()).sort("cause")
    total, steps = by_cause["steps"].sum(), dict(by_cause.filter(HAS_CAUSE).iter_rows())

    figures = st.columns(4)
    figures[0].metric("Error explained", f"{sum(steps.values()) / total:.0%}" if total else "no errors")
    figures[1].metric("Main cause", plain(causes[max(steps, key=steps.__getitem__)].title) if steps else "none found")
    figures[2].metric("Errors still to tag", untagged.height)
    figures[3].metric("Of those, bad called good", int(untagged["false_good"].sum()))
    if not tags:
        link_to(
            "inspector", "Nothing is tagged yet. Step through the errors in the inspector, and press each one's cause."
        )
    parts.shares(explained, causes, source)

    views = {
        "Still unexplained": partial(parts.unexplained, workspace, untagged, run),
        "What the labels taught": partial(show_learned, workspace, run, source),
        "Tagged examples": partial(parts.gallery, workspace, tags, causes, source),
        "Detectors against tags": partial(parts.detectors, workspace, causes),
        "Learned detectors": partial(show_detectors, workspace, causes, run),
        "What retraining changed": partial(parts.changes, workspace, run),
    }
    tabs("view", views)
