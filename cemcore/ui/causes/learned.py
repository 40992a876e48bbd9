"""What the labels have taught the model."""

import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import Source
from cemcore.domain.runs import Run
from cemcore.figures.learned import explain
from cemcore.learning.review.learned.effects import MAIN_FEATURES
from cemcore.ui.page import link_to, show_chart
from cemcore.ui.shared.text import plain
from cemcore.workspace import why_not_learned

PLOT_PX = 240


def show_learned(workspace: Workspace, run: Run, source: Source) -> None:
    if obstacle := why_not_learned(run):
        st.caption(plain(obstacle))
        return
    with st.spinner("Working out what the labels teach"):
        explanation = explain(workspace.learned(source, run.id), run.scale)
    st.markdown(f"**{explanation.headline}** {explanation.detail}")
    for number, (place, plot) in enumerate(zip(st.columns(1 + MAIN_FEATURES), explanation.plots, strict=False)):
        with place.container(gap=None):
            st.markdown(f"**{plain(plot.title)}**  \n:gray[{plot.subtitle}]")
            show_chart(plot.spec(PLOT_PX), f"learned-{number}")
    if explanation.about_plots:
        st.caption(explanation.about_plots)
    if explanation.about_rules:
        st.markdown(f"**The team's standard.** {explanation.about_rules}")
    if explanation.rules.height:
        st.dataframe(explanation.rules, hide_index=True)
        link_to("settings", "Fit the scale to our labels", part="fitting")
