"""The top of the Cross-case errors page: the headline scores, the heatmaps, and the chosen cell."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
import streamlit as st

from cemcore.domain.arrays import Floats
from cemcore.domain.runs import Run
from cemcore.figures.heatmaps import (
    MOST_LETTERED,
    SIDE_BY_SIDE,
    SUMMARY_ROWS,
    confusion_heatmap,
    error_heatmap,
    field_heatmap,
    matrix_rows,
    row_title,
)
from cemcore.figures.learned import WHY_UNCHANGED
from cemcore.learning.method import MODEL_NAME
from cemcore.learning.review.arranging import FILTERS, ORDERS, arrange, error_matrix
from cemcore.learning.study.metrics import on_unseen_wells, overall
from cemcore.learning.study.ranking import rank_bases
from cemcore.ui.page import clickable_chart, link_to, show_chart
from cemcore.ui.shared.links import choose, search_box, set_link
from cemcore.ui.shared.text import plain

MEANINGS = {"err": "share of metres in the wrong class", "err_normalized": "how far off, from 0 to 1"}
BLOCK, FIELD_PX = 8, 400


def headline(
    scores: pl.DataFrame, run: Run, source: str, with_tags: pl.DataFrame | None, wells: Mapping[str, str]
) -> None:
    pooled = {row["kind"]: row for row in overall(scores, run.scale).iter_rows(named=True)}
    unseen = next(overall(on_unseen_wells(scores, wells), run.scale).iter_rows(named=True), {})
    is_alone = not unseen and bool(scores["n"].sum())

    def shown(row: Mapping[str, Any], metric: str = "err_normalized", form: str = ".3f") -> str:
        return ("–" if is_alone else "no labels") if row.get(metric) is None else format(row[metric], form)

    *figures, advice = st.columns([1, 0.8, 1, 1, 2.6], vertical_alignment="center")
    figures[0].metric("On unseen wells", shown(unseen), help="err_normalized on wells that the model did not train on.")
    if "untrained" in pooled:
        gain = "err_normalized of the default model with no labels. The difference is what the labels taught."
        figures[1].metric("Untrained", shown(pooled["untrained"]), help=gain)
    else:
        figures[1].metric("Rules", shown(pooled.get("rules", {})), help="err_normalized of the rules.")
    figures[2].metric(
        "Constant answer", shown(pooled.get("constant", {})), help="err_normalized of one class everywhere."
    )
    good_for_bad = "Of the metres whose label does not isolate, the share called good on unseen wells."
    figures[3].metric("Bad called good", shown(unseen, "false_good", ".1%"), help=good_for_bad)
    if is_alone:
        advice.markdown("**Only one well has labels.** Label a second well to see how the model does on unseen ones.")
    elif source != "combined" and (ranked := rank_bases(scores, source, run.scale)).height:
        pooling = " New wells get the model of all wells together." if "held_out" in pooled else ""
        advice.markdown(f"**Recommended base case: {plain(ranked['case'][0])}.** {plain(ranked['why'][0])}{pooling}")
    answer = unseen or pooled.get("within", {})
    as_untrained = answer.get("n") and answer["confusion"] == pooled.get("untrained", {}).get("confusion")
    if run.method == "default" and as_untrained:
        st.caption(f"The model scores exactly as the untrained one. {WHY_UNCHANGED}")
    if with_tags is not None:
        before, after = (int(table.filter(kind="rules")["n"].sum()) for table in (with_tags, scores))
        st.caption(f"Tagged intervals are left out: {before - after:,} of the {before:,} scored metres.")


def heatmaps(scores: pl.DataFrame, run: Run, source: str) -> list[str]:
    """Draw the heatmaps, and return the tested cases shown by name: if many, those around the chosen cell."""
    tested = set(scores["test"].unique())
    tests, metric = [case for case in run.cases if case in tested], "err_normalized"
    if len(tests) > SIDE_BY_SIDE:
        tests, metric = _arranged(scores, tests)
    if not tests:
        st.info("No case passes these filters. Clear the names, or choose All cases.", icon=":material/info:")
        return []
    rows = matrix_rows(scores, tests)
    matrix = error_matrix(scores, metric, rows, tests)
    y = next((rows.index(wanted) for wanted in (st.query_params.get("row"), "held_out") if wanted in rows), 0)
    x = tests.index(wanted) if (wanted := st.query_params.get("case", "")) in tests else _worst(matrix[y])
    cell = rows[y], tests[x]

    if len(tests) > MOST_LETTERED:
        whole, part, beside = st.columns([0.85, 1.2, 0.78])
        with whole:
            rows, tests = _field(matrix, metric, rows, tests, (x, y))
        with part:
            _lettered(scores, metric, rows, tests, cell)
    else:
        *places, beside = st.columns([1, 1, 0.78]) if len(tests) <= SIDE_BY_SIDE else st.columns([2, 0.78])
        for place, each in zip(places, MEANINGS if len(places) > 1 else [metric], strict=True):
            with place:
                _lettered(scores, each, rows, tests, cell)
    with beside:
        _cell(scores, run, source, *cell)
    st.caption(
        "Click a cell to see its errors. Dotted cells test a case on its own depths, by cross-validation, which says "
        "little about a new well. The rows under the line are not trained on any single case."
    )
    return tests


def _arranged(scores: pl.DataFrame, cases: list[str]) -> tuple[list[str], str]:
    """Draw the sort and filter controls, and return the chosen cases in order and the chosen metric."""
    cell = ("row", "case")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        order = choose("Order", "order", {name: name for name in ORDERS}, ORDERS.__getitem__, buttons=True, clears=cell)
        only = choose("Show", "only", {name: name for name in FILTERS}, lambda name: FILTERS[name][0], width=200)
        names = search_box("Names", "names", "Parts of names, with commas", 250)
        metric = choose("Metric", "metric", {name: name for name in MEANINGS}, default="err_normalized", buttons=True)
        chosen = arrange(scores, cases, order, only, names)
        st.caption(f"{len(chosen)} of {len(cases)} cases", width="content")
    return chosen, metric


def _field(
    matrix: Floats, metric: str, rows: list[str], tests: list[str], chosen: tuple[int, int]
) -> tuple[list[str], list[str]]:
    """Draw all pairs, and return the rows and the columns of the chosen cell's block."""
    trained, (x, y) = [row for row in rows if row not in SUMMARY_ROWS], chosen
    if y >= len(trained):  # a summary row is shown under the cases' own models
        y = trained.index(own) if (own := f"on {tests[x]}") in trained else 0

    def clicked(point: Mapping[str, Any]) -> None:
        left, top = (int(point[axis] - 1) // BLOCK * BLOCK for axis in "xy")
        block = matrix[: len(trained)][top : top + BLOCK, left : left + BLOCK]
        down, across = divmod(_worst(block), block.shape[1])
        set_link(row=trained[top + down], case=tests[left + across])

    st.markdown("**All pairs**: click to move the frame")
    if trained:
        clickable_chart(
            field_heatmap(matrix[: len(trained)], metric, BLOCK, (x, y), FIELD_PX), f"field-{x}-{y}", clicked
        )
    else:
        st.caption("None of these cases has labels to train on.")
    return trained[y // BLOCK * BLOCK :][:BLOCK] + rows[len(trained) :], tests[x // BLOCK * BLOCK :][:BLOCK]


def _lettered(scores: pl.DataFrame, metric: str, rows: list[str], tests: list[str], cell: tuple[str, str]) -> None:
    st.markdown(f"**{metric}**: {MEANINGS[metric]}")
    figure = error_heatmap(scores, metric, rows, tests, (tests.index(cell[1]), rows.index(cell[0])))
    clickable_chart(
        figure, f"heatmap-{metric}-{cell}", lambda point: set_link(row=rows[point["y"]], case=tests[point["x"]])
    )


def _worst(errors: Floats) -> int:
    return int(np.nan_to_num(errors, nan=-1).argmax())


def _cell(scores: pl.DataFrame, run: Run, source: str, row: str, test: str) -> None:
    st.markdown(f"**{plain(row_title(row))} → {plain(test)}**")
    found = scores.filter(test=test).filter(row == MODEL_NAME).to_dicts()
    if not found or not found[0]["n"]:
        st.info("There are no labels to score this against. That is not the same as no errors.")
        link_to("label", "Label this case", case=test, source=source)
        return
    score = found[0]
    show_chart(confusion_heatmap(score["confusion"], run.scale), "confusion")
    interval = f"{score['err_normalized_low']:.3f} to {score['err_normalized_high']:.3f}"
    st.caption(f"{score['n']:,} m scored; err_normalized {score['err_normalized']:.3f} (95%: {interval}).")
    link_to("inspector", "**Inspect these errors**", case=test, source=source, run=str(run.id), model=row)
