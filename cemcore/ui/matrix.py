"""The top of the Cross-case errors page: the headline scores, the two heatmaps, and the chosen cell."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import polars as pl
import streamlit as st

from cemcore.domain.runs import Run
from cemcore.figures.heatmaps import MOST_LETTERED, confusion_heatmap, error_heatmap, matrix_rows, row_title
from cemcore.learning.method import MODEL_NAME
from cemcore.learning.metrics import overall
from cemcore.learning.ranking import rank_bases
from cemcore.ui.links import set_link
from cemcore.ui.page import CHART_CONFIG, link_to, show_chart
from cemcore.ui.text import plain

MEANINGS = {"err": "share of metres in the wrong class", "err_normalized": "how far off, from 0 to 1"}


def headline(scores: pl.DataFrame, run: Run, source: str, with_tags: pl.DataFrame | None) -> None:
    pooled = {row["kind"]: row for row in overall(scores).iter_rows(named=True)}
    unseen = pooled.get("held_out") or pooled.get("cross") or {}

    def shown(row: Mapping[str, Any], metric: str = "err_normalized", form: str = ".3f") -> str:
        return "no labels" if row.get(metric) is None else format(row[metric], form)

    *figures, advice = st.columns([1, 0.8, 1, 1, 2.6], vertical_alignment="center")
    figures[0].metric("On unseen wells", shown(unseen), help="err_normalized on wells that the model did not train on.")
    figures[1].metric(
        "Rules", shown(pooled.get("rules", {})), help="err_normalized of the rules, which need no training."
    )
    figures[2].metric(
        "Constant answer", shown(pooled.get("constant", {})), help="err_normalized of one class everywhere."
    )
    good_for_bad = "Of the metres labelled bad or free pipe, the share called good on unseen wells."
    figures[3].metric("Bad called good", shown(unseen, "false_good", ".1%"), help=good_for_bad)
    if source != "combined" and (ranked := rank_bases(scores, source, run.scale)).height:
        pooling = " New wells get the model of all wells together." * ("held_out" in pooled)
        advice.markdown(f"**Recommended base case: {plain(ranked['case'][0])}.** {plain(ranked['why'][0])}{pooling}")
    if with_tags is not None:
        before, after = (int(table.filter(kind="rules")["n"].sum()) for table in (with_tags, scores))
        st.caption(f"Tagged intervals are left out: {before - after:,} of the {before:,} scored metres.")


def heatmaps(scores: pl.DataFrame, run: Run, source: str) -> None:
    tests = _ordered(scores, run)
    rows = matrix_rows(scores, tests)
    y = next((rows.index(wish) for wish in (st.query_params.get("row"), "held_out") if wish in rows), 0)
    x = tests.index(wish) if (wish := st.query_params.get("case", "")) in tests else _worst(scores, rows[y], tests)

    def clicked(key: str) -> None:
        for point in st.session_state[key]["selection"]["points"]:
            set_link(row=rows[point["y"]], case=tests[point["x"]])

    many = len(tests) > MOST_LETTERED / 2
    places = [st.container(), st.container(), st.container()] if many else st.columns([1, 1, 0.78])
    for place, (metric, meaning) in zip(places, MEANINGS.items(), strict=False):
        key = f"heatmap-{metric}-{x}-{y}"  # a new key clears Plotly's own selection, which would dim the other cells
        place.markdown(f"**{metric}**: {meaning}")
        figure = error_heatmap(scores, metric, rows, tests, (x, y))
        place.plotly_chart(
            figure, key=key, on_select=partial(clicked, key), selection_mode="points", config=CHART_CONFIG
        )
    with places[2]:
        _cell(scores, run, source, rows[y], tests[x])
    st.caption(
        "Click a cell to see its errors. Dotted cells test a case on its own depths, by cross-validation, which says "
        "little about a new well. The rows under the line are not trained on any single case."
    )


def _ordered(scores: pl.DataFrame, run: Run) -> list[str]:
    return [case for case in run.cases if case in scores["test"]]


def _worst(scores: pl.DataFrame, row: str, tests: list[str]) -> int:
    found = scores.filter(row == MODEL_NAME, pl.col("test").is_in(tests)).sort(
        "err_normalized", descending=True, nulls_last=True
    )
    return tests.index(found["test"][0]) if found.height else 0


def _cell(scores: pl.DataFrame, run: Run, source: str, row: str, test: str) -> None:
    st.markdown(f"**{plain(row_title(row))} → {plain(test)}**")
    found = scores.filter(row == MODEL_NAME, test=test).to_dicts()
    if not found or not found[0]["n"]:
        st.info("There are no labels to score this against. That is not the same as no errors.")
        link_to("label", "Label this case", case=test, source=source)
        return
    score = found[0]
    show_chart(confusion_heatmap(score["confusion"], run.scale), "confusion")
    interval = f"{score['err_normalized_low']:.3f} to {score['err_normalized_high']:.3f}"
    st.caption(f"{score['n']:,} m scored; err_normalized {score['err_normalized']:.3f} (95%: {interval}).")
    link_to("inspector", "**Inspect these errors**", case=test, source=source, run=str(run.id), model=row)
