"""The comparison of reliability flags, for a run's grades and for a curve fit."""

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.analysis.reliability import BOOK_CORRELATION, CONFIDENCE, FITTED_ROWS, LEVEL_TITLES, LEVELS, Reliability
from cemcore.domain.cases import MEASURED_BY
from cemcore.domain.runs import Run
from cemcore.figures.analysis_charts import correlation_chart, windows_chart
from cemcore.ui.page import link_to, show_chart
from cemcore.ui.shared.curve_view import attempt
from cemcore.ui.shared.text import SOURCE_TITLES, counted, plain

WEAK = 0.3  # the usual rule of thumb for a weak correlation


def run_reliability(workspace: Workspace, run: Run, source: str) -> None:
    """Show a source's reliability. The combined grade is only as reliable as its weaker source, so it shows both."""
    studies, pressed = workspace.stored_reliability(run.id), f"measured {workspace.path} {run.id}"
    wanted = [
        each for each in MEASURED_BY if source in (each, "combined") and each in workspace.scores(run.id)["source"]
    ]
    # Diagnosing a well measures only the sources that it has, so a missing one may not have been tried yet.
    if (missing := [each for each in wanted if each not in studies]) and not st.session_state.get(pressed):
        st.markdown(
            f"Find out where this run's {' and '.join(missing)} grades can be trusted, from its errors on unseen wells."
        )
        measures = st.button("Measure reliability", type="primary")
        if measures and attempt("Clustering the depths", lambda: workspace.reliability(run.id)):
            st.session_state[pressed] = True
            st.rerun()
    elif missing:
        st.info(
            f"Fewer than two wells have {missing[0]} labels, so none can be held out. Label another, and train again."
        )
    shown = {name: studies[name] for name in wanted if name in studies}
    for name, study in shown.items():
        wells = f"{counted(len(study.wells), 'well')}, each left out of the fit that flags it"
        st.subheader(SOURCE_TITLES[name], anchor=False)
        comparison(study.reliability, name, wells, "err_normalized")
    if shown:
        link_to("diagnosis", "See the reliability of a well beside its log")


def comparison(reliability: Reliability, key: str, scored_on: str, error_title: str) -> None:
    best = reliability.best
    if best.correlation is None:
        verdict = "**No method tells the errors apart here.** There may be too few of them."
    else:
        verdict = (
            f"**{best.method} marks the errors best, and is used.** Its correlation with the error is "
            f"**{best.correlation:.2f}**, against the {BOOK_CORRELATION} that Misra, Li and He report on other data."
            + (" That is weak, so read the track as a hint." if best.correlation < WEAK else "")
        )
    st.markdown(verdict)
    bars, dots, levels = st.columns([1.25, 1, 0.95])
    with bars:
        show_chart(correlation_chart(reliability), f"correlation-{key}")
    with dots:
        show_chart(windows_chart(reliability, error_title), f"windows-{key}")
    table = pl.DataFrame(
        {
            "Reliability": list(LEVEL_TITLES[: len(LEVELS)]),
            "Depths": [100 * each for each in best.shares],
            "Error": best.errors,
        }
    )
    formats = {
        "Depths": st.column_config.NumberColumn(format="%.0f%%"),
        "Error": st.column_config.NumberColumn(format="%.3g", help=f"The mean {plain(error_title)}"),
    }
    levels.dataframe(table, hide_index=True, column_config=formats, placeholder="–")
    levels.caption(
        f"Scored on {scored_on}. The clusters{' (not the confidence)' if best.method == CONFIDENCE else ''} were "
        f"fitted on up to {FITTED_ROWS} rows of these features: {plain('; '.join(reliability.features))}."
    )
