"""The parts of a curve fit's result, and a synthesised curve on its log."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.analysis.curves import Curves
from cemcore.analysis.fitting import BLOCKS, MODELS, Fit
from cemcore.analysis.reliability import LEVEL_TITLES, level_name
from cemcore.domain.cases import SYNTHESISED, CaseSummary, Channel
from cemcore.domain.digests import digest
from cemcore.domain.kinds import is_logarithmic
from cemcore.domain.reports import Basis
from cemcore.exports.tables import file_stem, in_unit, table_bytes
from cemcore.figures.analysis_charts import cost_chart, cross_plot
from cemcore.figures.analysis_tracks import curve_track, reliability_track
from cemcore.figures.tracks import Track
from cemcore.signals.depth import step_m
from cemcore.ui.page import save_button, show_chart
from cemcore.ui.shared.curve_view import curve_signals, titled
from cemcore.ui.shared.links import choose
from cemcore.ui.shared.reliability import comparison
from cemcore.ui.shared.seen import download, has_changed
from cemcore.ui.shared.text import plain, warn
from cemcore.ui.streamlit_internals import Container
from cemcore.ui.viewer import Scene, log_viewer


def parts_of(fit: Fit) -> list[str]:
    return [*(["Models"] if fit.scores else []), "Line", "Log", *(["Reliability"] if fit.reliability else [])]


def headline(workspace: Workspace, case: CaseSummary, fit: Fit) -> str:
    used = next((each for each in fit.scores if each.model == fit.model), None)
    if not used:
        return f"**The line explains {fit.r2:.0%} of the variation** in these {fit.count} rows."
    off = f"{used.rmse:.3g} {_error_unit(workspace, case, fit)}".strip()
    where = f"in {fit.settings.held_out}" if fit.settings.held_out else "on held-out depths"
    claim = f"{MODELS[fit.model]} predicts {fit.settings.target} with an error of {off}"
    verdict = f"**{plain(claim)}** (RMSE) {plain(where)}."
    return verdict + (" That is no better than its mean." if (used.r2 or 0) <= 0 else "")


def _target(workspace: Workspace, case: CaseSummary, fit: Fit) -> Channel:
    return workspace.curves(case.name, [fit.settings.target])[0]


def _error_unit(workspace: Workspace, case: CaseSummary, fit: Fit) -> str:
    return "decades" if fit.settings.target in fit.settings.logged else _target(workspace, case, fit).unit.strip("_")


def _models(workspace: Workspace, case: CaseSummary, fit: Fit) -> None:
    left, right = st.columns(2)
    rows = [
        (MODELS[each.model] + (" (used)" if each.model == fit.model else ""), each.rmse, each.mae, each.r2)
        for each in fit.scores
    ]
    table = pl.DataFrame(rows, ["Model", "RMSE", "Mean absolute error", "R²"], orient="row")
    formats = {
        name: st.column_config.NumberColumn(format="%.3f" if name == "R²" else "%.4g") for name in table.columns[1:]
    }
    left.dataframe(table, hide_index=True, column_config=formats, placeholder="–")
    scored = f"Each of {BLOCKS} blocks of depth is predicted by models that did not see it."
    if fit.settings.held_out:
        scored = f"Fitted on {plain(case.name)}, and scored on {plain(fit.settings.held_out)}."
    left.caption(scored + " The blend is used unless another model clearly beats it." * (fit.settings.model is None))
    logged = fit.settings.target in fit.settings.logged
    values = fit.rows.select("measured", "predicted").to_numpy().T
    measured, predicted = np.log10(values) if logged else values
    title = titled(_target(workspace, case, fit), logged)
    with right:
        show_chart(cross_plot(measured, predicted, (f"Measured {title}", f"Predicted {title}")), "predicted")


def _line(workspace: Workspace, case: CaseSummary, fit: Fit) -> None:
    settings = fit.settings
    st.markdown(
        f"**{plain(fit.equation(fit.line))}**  \n"
        f"R² is {fit.r2:.4f}, by least squares on {fit.count:,} rows. {plain(fit.descent.sentence)}"
    )
    target, *inputs = workspace.curves(case.name, [settings.target, *settings.inputs])
    values = Curves.of(case.name, [target, *inputs], target.depth_m).prepared(settings.logged)
    values, title = values[np.isfinite(values).all(axis=1)], titled(target, target.name in settings.logged)
    points, cost, steps = st.columns([1, 1, 1.15])
    with points:
        if len(inputs) == 1:
            titles = titled(inputs[0], inputs[0].name in settings.logged), title
            figure = cross_plot(values[:, 1], values[:, 0], titles, fit.line.weights[0], fit.line.intercept)
        else:
            figure = cross_plot(values[:, 0], fit.line(values[:, 1:]), (f"Measured {title}", "From the line"))
        show_chart(figure, "line")
    with cost:
        show_chart(cost_chart(fit.descent), "cost")
    rows = [(step.number, step.cost, *step.line.weights, step.line.intercept) for step in fit.descent.steps]
    table = pl.DataFrame(rows, ["Step", "Cost J", *(f"w of {fit.term(n)}" for n in settings.inputs), "b"], orient="row")
    steps.dataframe(table, hide_index=True, height=320)


def _levels(rows: pl.DataFrame) -> list[Track]:
    depth_m, levels = rows.drop_nulls("level").select("depth_m", "level").to_numpy().T
    return [reliability_track(depth_m, levels.astype(int), step_m(rows["depth_m"].to_numpy()))] if len(levels) else []


def _log(workspace: Workspace, case: CaseSummary, fit: Fit) -> None:
    """Show the measured and predicted curves on the held-out rows, which may belong to another well."""
    target, depth_m = _target(workspace, case, fit), fit.rows["depth_m"].to_numpy()
    pair = [
        replace(target, name=name, depth_m=depth_m, values=fit.rows[column].to_numpy())
        for name, column in ((target.name, "measured"), ("Predicted", "predicted"))
    ]
    track = curve_track(pair, target.name in fit.settings.logged)
    _viewer(workspace, workspace.summary(fit.settings.held_out or case.name), fit.settings.inputs, track, fit.rows)


def _reliability(workspace: Workspace, case: CaseSummary, fit: Fit) -> None:
    if fit.reliability:
        title = f"Error, {_error_unit(workspace, case, fit)}".strip(", ")
        comparison(fit.reliability, "fit", "blocks of depth, each left out of the fit that flags it", title)


PARTS = {"Models": _models, "Line": _line, "Log": _log, "Reliability": _reliability}


def synthesised(workspace: Workspace, case: CaseSummary, names: Sequence[str], row: Container) -> None:
    with row:
        name = choose("Curve", "curve", {name: name for name in names}, width=200)
        made, unit = workspace.synthesis(case.name, name), case.depth_unit
        origin = f" Made by {MODELS[made.model].lower()}, fitted on {made.fitted_on}." if made else ""
        st.markdown(f"**Not measured.** {plain(origin)}", width="stretch")
    stopped = has_changed(f"{case.id} {name}", Basis({}, {name: digest(made and made.rows)}))
    with row:
        if made:
            table = in_unit(made.table.with_columns(made.rows.select(reliability=level_name(LEVEL_TITLES))), unit)
            file = f"{file_stem(case.name)}_{file_stem(name)}.csv"
            download("Download", file, partial(table_bytes, table, "csv"), "curve", stopped)
        remove = partial(workspace.remove_synthesised, case.name, name)
        save_button("Remove", f"remove {case.id} {name}", remove, f"Removed {name}.")
    with st.container():  # the viewer keeps its place
        warn(made.warning if made else "")
    measured = [each.name for each in case.channels if each.name == name.removesuffix(SYNTHESISED) and each.width == 1]
    pair = workspace.curves(case.name, [*measured, name])
    if made:
        pair[-1] = replace(pair[-1], values=made.rows["value"].to_numpy())
    track = replace(curve_track(pair, is_logarithmic(pair[0])), width=2)
    _viewer(workspace, case, made.inputs if made else [], track, made.rows if made else None)


def _viewer(
    workspace: Workspace, case: CaseSummary, inputs: Sequence[str], curve: Track, rows: pl.DataFrame | None
) -> None:
    levels, offered = [] if rows is None else _levels(rows), workspace.curve_names(case.name)
    scene = Scene([curve, *levels], [each.title for each in levels])
    signals = curve_signals(workspace, case, [name for name in inputs if name in offered])
    log_viewer(workspace, case, lambda: scene, key="fit", signals=signals)
