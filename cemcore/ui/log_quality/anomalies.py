"""The anomalies of a case: marking what is trusted, the departures on the log, and the ROC bands."""

from dataclasses import replace
from functools import partial

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.analysis.anomalies import Anomalies, AnomalySettings, Departure
from cemcore.analysis.anomalies.anomaly_types import TYPES
from cemcore.analysis.anomalies.bootstrap import DRAWS
from cemcore.analysis.anomalies.one_class import CLASSIFIERS
from cemcore.analysis.anomalies.reference import LEAST_RECORDS
from cemcore.analysis.curves import MOST_CURVES, usual_curves
from cemcore.domain.cases import CaseSummary
from cemcore.domain.intervals import Interval
from cemcore.figures.analysis_charts import auc_chart, roc_chart
from cemcore.figures.analysis_tracks import DEPARTS, TRUSTED, TYPICAL, UNEXAMINED, marks_track, score_track
from cemcore.figures.band_tracks import tag_track
from cemcore.ui.page import show_chart
from cemcore.ui.shared.boxes import select
from cemcore.ui.shared.curve_view import MOST_LISTED, attempt, choose_part, curve_signals, notes_badge
from cemcore.ui.shared.links import choose
from cemcore.ui.shared.text import plain, row
from cemcore.ui.streamlit_internals import Container
from cemcore.ui.viewer import Action, Item, Scene, Tool, log_viewer

WANTED = "anomalies-wanted"
TRUST = Action("1", "Trust this range", {"op": "page", "name": "trust"}, TRUSTED.colour, wide=True)
TRUST_TOO = Action("2", "Trust this as well", {"op": "page", "name": "trust too"}, TRUSTED.colour, wide=True)
EXAMINE = Action("3", "Examine only this", {"op": "page", "name": "examine"}, DEPARTS.colour, wide=True)


def show(workspace: Workspace, case: CaseSummary, controls: Container) -> None:
    # The viewer holds the workspace while it acts, so it only asks for a search, which is made here.
    if wanted := st.session_state.pop(WANTED, None):
        attempt("Searching", lambda: workspace.find_anomalies(case.name, wanted))
    found = workspace.anomalies(case.name)
    last = _last_settings(workspace, case)
    with controls:
        _settings(workspace, case, last)

    def act(name: str, interval: Interval, note: str) -> None:
        trusted = [*last.trusted, interval] if name == "trust too" else [interval]
        changed = replace(last, examined=interval) if name == "examine" else replace(last, trusted=trusted)
        st.session_state[WANTED] = changed

    with row():
        part = choose_part("Log", "ROC") if found else "Log"
        if found:
            headline = f"**{plain(found.headline)}**"
            headline = f":orange[:material/warning: {headline}]" if found.unrepresented else headline
            st.markdown(f"{headline}  \n{plain(found.type_sentence)}", width="stretch")
            notes_badge(found.notes)
        elif last.trusted or last.wells:
            st.markdown("**The case has changed since the last search.** What you trusted is kept.")
            st.button("Search again", type="primary", on_click=st.session_state.update, args=({WANTED: last},))
        else:
            st.markdown("**Drag a range that you trust, and press 1.** You get the depths that depart from it.")
            st.button("Or use a typical fifth", on_click=st.session_state.update, args=({WANTED: last},))
    if found and part == "ROC":
        _roc(found)
        return
    signals = curve_signals(workspace, case, last.curves or usual_curves(case))
    scene = partial(_scene, workspace, case, found, last)
    log_viewer(workspace, case, scene, key="anomalies", signals=signals, on_action=act)


def _last_settings(workspace: Workspace, case: CaseSummary) -> AnomalySettings:
    """Return the settings of the last search, without the curves and the wells that are no longer there."""
    last = workspace.last_settings(case.name, "anomalies", AnomalySettings) or AnomalySettings()
    names, cases = workspace.curve_names(case.name), [each.name for each in workspace.cases()]
    return replace(
        last,
        curves=[name for name in last.curves if name in names],
        signs={name: sign for name, sign in last.signs.items() if name in names},
        wells=[name for name in last.wells if name in cases],
    )


def _settings(workspace: Workspace, case: CaseSummary, last: AnomalySettings) -> None:
    names, causes = workspace.curve_names(case.name), workspace.causes()
    types = {None: "Any that the curves can show"} | {key: each.title for key, each in TYPES.items()}
    against = {None: "All tags"} | {key: each.title for key, each in causes.items() if key != "label_error"}
    with st.popover("Settings", icon=":material/settings:"), st.form(f"anomalies {case.name}", border=False, width=520):
        curves = st.multiselect("Curves", names, last.curves, max_selections=MOST_CURVES, placeholder="The usual ones")
        others = [each.name for each in workspace.cases() if each != case]
        wells = st.multiselect("Trust these wells", others, last.wells, placeholder="None")
        left, right = st.columns(2)
        given = {sign: [name for name in last.signs if last.signs[name] == sign] for sign in (1, -1)}
        with left:
            rate = st.number_input("False rate, %", 0.1, 50.0, 100 * last.false_rate, 1.0) / 100
            sought = select("Type sought", types, last.sought)
            higher = st.multiselect("It raises", names, given[1], placeholder="As the type does")
        with right:
            classifier = select("Classifier", CLASSIFIERS, last.classifier)
            cause = select("Known anomalies, for ROC", against, last.cause)
            lower = st.multiselect("It lowers", names, given[-1], placeholder="As the type does")
        trust = last.trusted and st.checkbox("Trust the ranges that are marked in this log", True)
        keep = last.examined and st.checkbox("Examine only the range that I marked", True)
        if st.form_submit_button("Search with these", type="primary"):
            signs = dict.fromkeys(higher, 1) | dict.fromkeys(lower, -1)
            signs = {name: sign for name, sign in signs.items() if name in curves or not curves}
            trusted, examined = last.trusted if trust else (), last.examined if keep else None
            wanted = AnomalySettings(trusted, curves, rate, classifier, sought, signs, examined, cause, wells)
            st.session_state[WANTED] = wanted
            st.rerun()


def _scene(workspace: Workspace, case: CaseSummary, found: Anomalies | None, last: AnomalySettings) -> Scene:
    causes = workspace.causes()
    tags = tag_track(workspace.tags(case.name), causes)
    marks = [(each, TRUSTED) for each in last.trusted]
    if not found:
        kept = [marks_track("Anomalies", marks, [TRUSTED])] if marks else []
        hint = "Drag a range where you trust the log, and the rock is ordinary. Other wells are under Settings."
        return Scene([*kept, tags], tool=Tool(hint, [TRUST]))

    def item(each: Departure) -> Item:
        way = "high" if each.deviations > 0 else "low"
        line = f"{each.curve} is {abs(each.deviations):.1f} standard deviations from its trusted mean."
        return Item(each.top_m, each.bottom_m, f"{each.curve} is {way}", DEPARTS.colour, [line])

    settings, scores = found.settings, found.scores
    cause = causes.get(settings.cause or "") or causes["unknown"]
    known = Action("4", "Tag as a known anomaly", {"op": "tag", "cause": cause.name}, cause.colour, "Tags", wide=True)
    marks += [(each, TYPICAL) for each in found.typical]
    marks += [*((each, UNEXAMINED) for each in found.unexamined), *((each, DEPARTS) for each in found.departures)]
    depth_m, score = scores["depth_m"].to_numpy(), scores["score"].to_numpy()
    tracks = [
        score_track(CLASSIFIERS[settings.classifier], depth_m, score, found.cutoffs[settings.classifier]),
        marks_track("Anomalies", marks, list(dict.fromkeys([*(swatch for _, swatch in marks), DEPARTS]))),
        tags,
    ]
    items = [item(each) for each in found.departures[:MOST_LISTED]]
    hint = "Step through the departures with →, or drag another range."
    return Scene(
        tracks, ["Anomalies"], Tool(hint, [TRUST, TRUST_TOO, EXAMINE, known], items, "Departures", counts_done=False)
    )


def _roc(found: Anomalies) -> None:
    table = pl.DataFrame(
        {"Classifier": CLASSIFIERS.values(), "Flags": [100 * found.flagged_share(key) for key in CLASSIFIERS]}
    )
    formats = {"Flags": st.column_config.NumberColumn(format="%.1f%%", help="Of the examined rows")}
    if not found.roc:
        st.info(f"ROC curves need known anomalies. Tag {LEAST_RECORDS} rows or more on the log, and then score again.")
    else:
        sizes = {str(each.size): each.size for each in found.roc}
        curves, areas, side = st.columns([1, 1, 0.85])
        with side:
            size = choose("Training rows", "size", sizes, lambda each: f"{each} training rows", default=list(sizes)[-1])
        bands = [each for each in found.roc if each.size == size]
        with curves:
            show_chart(roc_chart(bands), "roc")
        with areas:
            show_chart(auc_chart(found.roc), "auc")
        table = table.with_columns(pl.Series("Median AUC", [round(each.auc[1], 3) for each in bands]))
    with side if found.roc else st.container(width=400):
        st.dataframe(table, hide_index=True, column_config=formats)
        st.button("Score again", on_click=st.session_state.update, args=({WANTED: found.settings},))
    if found.roc:
        st.caption(
            f"Against the tags as they were at the search. Lines are medians of {DRAWS:,} draws of depth blocks, "
            "and bands hold the middle 80%. After Katz et al."
        )
