"""Choosing what to fit, and where to synthesise it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from cemcore import InputError, Workspace
from cemcore.analysis.curves import MOST_CURVES
from cemcore.analysis.fitting import MODELS, Fit, FitSettings, usual_fit
from cemcore.analysis.fitting.descent import MOST_STEPS
from cemcore.domain.cases import SYNTHESISED, CaseSummary
from cemcore.domain.kinds import is_logarithmic
from cemcore.ui.page import empty_state, saved
from cemcore.ui.shared.boxes import select
from cemcore.ui.shared.curve_view import attempt
from cemcore.ui.shared.links import WINDOW, set_link
from cemcore.ui.shared.text import plain
from cemcore.ui.streamlit_internals import Container


def fit_form(
    workspace: Workspace, case: CaseSummary, fitted: FitSettings | None, controls: Container
) -> FitSettings | None:
    """Draw the form for a curve fit, filled in from the last fit or else with the usual curves.

    Return what the form now asks for, or None while that is no fit.
    """
    names = workspace.curve_names(case.name)
    if len(names) < 2:
        empty_state(f"{plain(case.name)} has too few curves to predict one from another. Choose another case.")
    usual_target, usual_inputs = usual_fit(case)
    fitted = fitted if fitted and fitted.target in names else None
    last = fitted or FitSettings(usual_target or names[0], usual_inputs or names[1:2])
    key = f"{workspace.path} {case.name}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.markdown("Predict", width="content")
        targets = [name for name in names if not name.endswith(SYNTHESISED)]
        hidden: dict[str, Any] = {"label_visibility": "collapsed"}
        target = st.selectbox("Predict", targets, targets.index(last.target), key=f"target {key}", width=190, **hidden)
        st.markdown("from", width="content")
        others = [name for name in names if name not in (target, target + SYNTHESISED)]
        first = [name for name in last.inputs if name in others]
        inputs = st.multiselect("From", others, first, max_selections=MOST_CURVES, key=f"from {key} {target}", **hidden)
        pressed = st.button("Fit", type="primary")

    with controls, st.popover("Settings", icon=":material/settings:"):
        options = _options(workspace, case, [target, *inputs], _with_logarithms(last, case, bool(fitted)))

    def asked() -> FitSettings:
        return FitSettings(target, inputs, **options)

    if pressed and attempt("Fitting and comparing the models", lambda: workspace.fit_curve(case.name, asked())):
        if st.query_params.get("part") == "synthesised":
            set_link(part=None)
        st.rerun()
    try:
        return asked()
    except InputError:
        return None


def _with_logarithms(last: FitSettings, case: CaseSummary, was_fitted: bool) -> FitSettings:
    """Curves of the last fit keep their transform. A new one is taken as a logarithm if its kind spans decades."""
    seen = (last.target, *last.inputs) if was_fitted else ()
    usual = [each.name for each in case.channels if is_logarithmic(each) and each.name not in seen]
    return replace(last, logged=[*last.logged, *usual])


def _options(workspace: Workspace, case: CaseSummary, chosen: Sequence[str], last: FitSettings) -> dict[str, Any]:
    """Draw the boxes for all the settings but the curves, and return what they hold."""
    wells = {None: "Blocks of depth"} | {each.name: each.name for each in workspace.cases() if each.well != case.well}
    models = {None: "The best on held-out data"} | MODELS
    logged = st.multiselect("Take the logarithm of", chosen, [name for name in chosen if name in last.logged])
    model, held_out = select("Model", models, last.model), select("Compare the models on", wells, last.held_out)
    left, right = st.columns(2)
    about = "Of gradient descent, on the curves as they are. Left empty, the curves are scaled and the rate is safe."
    rate = left.number_input("Learning rate", 0.0, None, last.rate, 0.01, "%g", help=about, placeholder="Automatic")
    steps = right.number_input("Steps", 1, MOST_STEPS, last.steps, 1000)
    return {"logged": logged, "model": model, "held_out": held_out, "rate": rate, "steps": steps}


def synthesis_menu(workspace: Workspace, case: CaseSummary, fit: Fit) -> None:
    names, curve = {each.id: each.name for each in workspace.cases()}, fit.settings.target + SYNTHESISED
    with st.popover("Synthesise", icon=":material/add:", key=f"synthesise {case.name} {case.revision}"):
        chosen = select("In the case", names, case.id, key=f"into {case.id}")
        into = names[chosen]
        st.caption(f"It is added as {plain(curve)}, beside any measured curve.")
        if workspace.summary(into).sources:
            st.caption("That changes a case with a cement log, so train again afterwards.")
        adds = st.button("Add the curve", key=f"add-curve {chosen}", type="primary")
        if adds and attempt("Synthesising", lambda: workspace.synthesise(case.name, fit, into)):
            set_link(case=into, part="synthesised", curve=curve, **dict.fromkeys(WINDOW))
            saved(f"Added {curve} to {into}.")
