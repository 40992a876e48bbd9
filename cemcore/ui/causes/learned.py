"""What the labels have taught the model, and what the tags have taught the detectors."""

from collections.abc import Mapping

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import Source
from cemcore.domain.causes import Cause
from cemcore.domain.runs import Run
from cemcore.figures.learned import explain
from cemcore.learning.extra_features import TAGGED
from cemcore.learning.patterns.detector import FEWEST_TAGS
from cemcore.learning.review.learned.effects import MAIN_FEATURES
from cemcore.ui.page import link_to
from cemcore.ui.shared.text import plain
from cemcore.workspace import why_not_learned


def show_learned(workspace: Workspace, run: Run, source: Source) -> None:
    if obstacle := why_not_learned(run):
        st.caption(plain(obstacle))
        return
    with st.spinner("Working out what the labels teach"):
        explanation = explain(workspace.learned(source, run.id), run.scale)
    st.markdown(f"**{explanation.headline}** {explanation.detail}")
    for place, plot in zip(st.columns(1 + MAIN_FEATURES), explanation.plots, strict=False):
        place.markdown(f"**{plain(plot.title)}**  \n:gray[{plot.subtitle}]")
        place.markdown(f"<div>{plot.svg()}</div>", unsafe_allow_html=True)
    if explanation.about_plots:
        st.caption(explanation.about_plots)
    if explanation.about_rules:
        st.markdown(f"**The team's standard.** {explanation.about_rules}")
    if explanation.rules.height:
        st.dataframe(explanation.rules, hide_index=True)
        link_to("settings", "Fit the scale to our labels", part="fitting")


def show_detectors(workspace: Workspace, causes: Mapping[str, Cause], run: Run) -> None:
    rows = [
        {
            "Cause": causes[each["cause"]].title,
            "Reads the": each["log"],
            "Unseen tags found": f"{each['found']} of {each['tags']}",
            "Tested on": "other wells" if each["on_unseen_wells"] else "other depths of a well",
            "Untagged depth marked": f"{each['marked']:.1%}",
            "Suggests it": "yes" if each["suggests"] else "not yet: tag more",
            "Feature of this run": "yes" if TAGGED + each["cause"] in run.features else "no: train again",
        }
        for each in workspace.learned_detectors().iter_rows(named=True)
    ]
    if rows:
        st.dataframe(pl.DataFrame(rows), hide_index=True)
    st.caption(
        f"A cause that is tagged in {FEWEST_TAGS} or more separate places gets a detector. To find more places, select "
        "a tag in the Inspector and press M. A marked depth with no tag may be a false alarm, or one that nobody has "
        "tagged yet."
    )
