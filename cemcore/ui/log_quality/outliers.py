"""The outliers of a case: the review on the log, the limits, the triples and the comparison of detectors."""

from dataclasses import replace

import numpy as np
import polars as pl
import streamlit as st

from cemcore import InputError, Workspace
from cemcore.analysis.curves import MOST_CURVES, Curves, usual_curves
from cemcore.analysis.outliers import BY_DETECTOR, BY_LIMIT, DETECTORS, Outliers, OutlierSettings
from cemcore.analysis.outliers.reference_set import Candidate
from cemcore.domain.cases import CaseSummary
from cemcore.figures.analysis_charts import spread_chart, triple_chart
from cemcore.figures.analysis_tracks import VERDICTS, marks_track, score_track
from cemcore.figures.band_tracks import tag_track
from cemcore.readers.numbers import typed_number
from cemcore.ui.page import plain_errors, show_chart
from cemcore.ui.shared.boxes import select
from cemcore.ui.shared.curve_view import MOST_LISTED, attempt, choose_part, curve_signals, notes_badge, titled
from cemcore.ui.shared.links import choose
from cemcore.ui.shared.text import counted, plain
from cemcore.ui.shared.text_table import text_table
from cemcore.ui.streamlit_internals import Container
from cemcore.ui.viewer import Action, Item, Scene, Tool, log_viewer

METRIC_TITLES = {"balanced_accuracy": "Balanced accuracy", "f1": "F1", "roc_auc": "ROC-AUC", "pr_auc": "PR-AUC"}
CONFIRM = Action("c", "Confirm: bad data", {"op": "confirm"}, VERDICTS["confirmed"].colour, "Tags", wide=True)
REJECT = Action("r", "Reject: it is real", {"op": "reject"}, VERDICTS["rejected"].colour, "Outliers", wide=True)


def show(workspace: Workspace, case: CaseSummary, controls: Container) -> None:
    found = workspace.outliers(case.name)
    with controls:
        _settings(workspace, case, found.settings if found else OutlierSettings(usual_curves(case)))
    if not found:
        st.markdown(
            f"Find the readings of {plain(case.name)} that look wrong: spikes, washouts, dropouts. "
            "You then confirm or reject each. Nothing is dropped until you confirm it."
        )
        if st.button("Find outliers", type="primary"):
            _search(workspace, case, OutlierSettings())
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        part = choose_part("Review", "Limits", "Triples", "Detectors")
        st.markdown(plain(found.headline))
        notes_badge(found.notes)
    {"Review": _review, "Limits": _limits, "Triples": _triples, "Detectors": _detectors}[part](workspace, case, found)


def _search(workspace: Workspace, case: CaseSummary, settings: OutlierSettings) -> None:
    if attempt("Searching", lambda: workspace.find_outliers(case.name, settings)):
        st.rerun()


def _settings(workspace: Workspace, case: CaseSummary, last: OutlierSettings) -> None:
    with st.popover("Settings", icon=":material/settings:"), st.form(f"outliers {case.name}", border=False):
        curves = st.multiselect("Curves", workspace.curve_names(case.name), last.curves, max_selections=MOST_CURVES)
        detector = select("Detector", DETECTORS, last.detector)
        share = st.number_input("Share of the rows that it flags, %", 0.0, 50.0, 100 * last.share, 0.5) / 100
        eps = st.number_input("DBSCAN's radius", min(last.eps, 0.01), None, float(last.eps), 0.1)
        neighbours = st.number_input("DBSCAN's least cluster, in rows", 2, 50, last.neighbours)
        if st.form_submit_button("Search with these", type="primary"):
            limits = {name: each for name, each in last.limits.items() if name in curves}
            _search(workspace, case, OutlierSettings(curves, limits, detector, share, eps, neighbours))


def _review(workspace: Workspace, case: CaseSummary, found: Outliers) -> None:
    curves = _curves(workspace, case, found)
    medians = np.nanmedian(curves.values, axis=0)

    def item(each: Candidate) -> Item:
        verdict, column = VERDICTS[each.verdict], curves.names.index(each.curve)
        value = curves.values[np.searchsorted(curves.depth_m, each.depth_m), column]
        reading = f"It reads {value:.4g}, and its median is {medians[column]:.4g}."
        lines = [reading, f"Found by {each.found_by}.", *([f"{verdict.title}."] if each.verdict != "open" else [])]
        return Item(each.top_m, each.bottom_m, f"Odd {each.curve}", verdict.colour, lines, each.verdict != "open")

    def scene() -> Scene:
        candidates, scores = workspace.outlier_candidates(case.name), found.scores
        tracks = [
            score_track(DETECTORS[found.settings.detector], scores["depth_m"].to_numpy(), scores["score"].to_numpy()),
            marks_track("Outliers", ((each, VERDICTS[each.verdict]) for each in candidates), VERDICTS.values()),
            tag_track(workspace.tags(case.name), workspace.causes()),
        ]
        # Reviewed outliers give way to open ones in the list, so that all are shown eventually.
        listed = candidates[: MOST_LISTED + sum(each.verdict != "open" for each in candidates)]
        hint = "Step through the outliers with →, or drag a range that was missed."
        tool = Tool(hint, [CONFIRM, REJECT], [item(each) for each in listed], "Outliers", note="Note for the tag (T)")
        return Scene(tracks, ["Outliers"], tool)

    signals = curve_signals(workspace, case, found.settings.curves)
    log_viewer(workspace, case, scene, key=f"outliers {found.settings}", signals=signals)


def _curves(workspace: Workspace, case: CaseSummary, found: Outliers) -> Curves:
    return Curves.of(case.name, workspace.curves(case.name, found.settings.curves), found.rows["depth_m"].to_numpy())


def _limits(workspace: Workspace, case: CaseSummary, found: Outliers) -> None:
    curves, limits = _curves(workspace, case, found), found.settings.limits
    charts, editor = st.columns([3, 1.15])
    places = charts.columns(3)
    prepared = curves.prepared(curves.logarithmic)
    for number, channel in enumerate(curves.channels):
        values, (low, high) = prepared[:, number], limits[channel.name]
        if logarithmic := channel.name in curves.logarithmic:
            low, high = (np.log10(each) if each and each > 0 else None for each in (low, high))
        with places[number % 3]:
            show_chart(spread_chart(titled(channel, logarithmic), values, (low, high)), f"spread-{number}")
    with editor.form(f"limits {case.name}", border=False):
        st.markdown(f"**{counted(found.rows.filter(found_by=BY_LIMIT).height, 'row')}** beyond the orange limits.")
        rows = [(name, *("" if x is None else f"{x:.10g}" for x in ends)) for name, ends in limits.items()]
        edited = text_table(rows, ("Curve", "Lowest", "Highest"), f"limits {case.id} {rows}", fixed=1)
        if st.form_submit_button("Apply these limits"):
            with plain_errors():
                typed = {name: (_limit(low), _limit(high)) for name, low, high in edited}
                _search(workspace, case, replace(found.settings, limits=typed))


def _limit(text: str) -> float | None:
    if text and not np.isfinite(typed_number(text)):
        raise InputError(f"{text[:40]!r} is not a number. Write it like 2.95, or leave it empty for no limit.")
    return typed_number(text) if text else None


def _triples(workspace: Workspace, case: CaseSummary, found: Outliers) -> None:
    curves, found_by = _curves(workspace, case, found), found.rows["found_by"].to_numpy()
    left, right = st.columns([1, 1.4])
    passes = [
        ("Limits on single curves", None, int((found_by == BY_LIMIT).sum())),
        *((", ".join(each.curves), each.found, each.added) for each in found.triples),
        (DETECTORS[found.settings.detector], None, int((found_by == BY_DETECTOR).sum())),
    ]
    with left:
        table = pl.DataFrame(passes, ["Pass", "Noise, rows", "Adds, rows"], orient="row")
        st.dataframe(table, hide_index=True, placeholder="–")
        st.caption(
            "DBSCAN calls a row noise when too few others lie near it in three curves. When a further triple adds "
            "little, the search is complete. Change its radius under Settings."
        )
        options = {str(number): number for number in range(1, len(found.triples) + 1)}
        number = choose("Triple", "triple", options, lambda each: f"Show {passes[each][0]}", width=320)
    columns = [curves.names.index(name) for name in found.triples[number - 1].curves]
    titles = [titled(curves.channels[each], curves.names[each] in curves.logarithmic) for each in columns]
    values = curves.prepared(curves.logarithmic)[:, columns]
    with right:
        show_chart(triple_chart(titles, values, found_by == number, found_by < number), "triple")


def _detectors(workspace: Workspace, case: CaseSummary, found: Outliers) -> None:
    table = workspace.compare_detectors(case.name)
    if table.is_empty():
        st.info("Confirm some outliers under **Review**. The four detectors are then scored against your verdicts.")
        return
    verdicts: list[str] = [each.verdict for each in workspace.outlier_candidates(case.name)]
    counts = ", ".join(f"{verdicts.count(key):,} {kind.title.lower()}" for key, kind in VERDICTS.items())
    st.markdown(f"**{table['detector'][0]} agrees best with your verdicts**, by PR-AUC. Stretches: {counts}.")
    formats = {title: st.column_config.NumberColumn(format="%.3f") for title in METRIC_TITLES.values()}
    st.dataframe(table.rename({"detector": "Detector", **METRIC_TITLES}), hide_index=True, column_config=formats)
    st.caption(
        "Rows tagged as bad data are the outliers. Rejected and unflagged rows are not, and those still to review are "
        "left out, which flatters the detector that flagged them until the review is done. For balanced accuracy and "
        "F1, each detector flags as many rows as are tagged."
    )
