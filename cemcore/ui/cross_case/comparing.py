"""The tables under the heatmaps: every score, the base cases, two runs side by side, and the published results."""

from collections.abc import Sequence

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.runs import Run
from cemcore.figures.heatmaps import SIDE_BY_SIDE, error_heatmap, matrix_rows
from cemcore.figures.review_tables import METRIC_TITLES, TRAINED_ON, pooled_scores
from cemcore.learning.review.published import CAVEATS, CITATION, published_scores
from cemcore.learning.study.ranking import rank_bases
from cemcore.ui.page import plain_errors, show_chart
from cemcore.ui.shared.links import choose
from cemcore.ui.shared.text import plain


def score_list(scores: pl.DataFrame, shown: Sequence[str]) -> None:
    def with_interval(metric: str) -> pl.Expr:
        ends = (pl.col(metric + end).cast(pl.Decimal(4, 3)) for end in ("", "_low", "_high"))
        return pl.format("{} ({}–{})", *ends)

    table = scores.filter(pl.col("test").is_in(shown), pl.col("n") > 0).sort(
        pl.col("kind") != "held_out", maintain_order=True
    )
    trained = pl.coalesce("train", pl.col("kind").replace(TRAINED_ON))
    metrics = (with_interval(metric).alias(title) for metric, title in METRIC_TITLES.items())
    columns = (trained.alias("Trained on"), pl.col("test").alias("Tested on"), pl.col("n").alias("Metres"), *metrics)
    st.dataframe(table.select(columns), hide_index=True, placeholder="–")
    st.caption("The scores on the cases named above. In brackets are 95% intervals, from resampling blocks of depth.")


def base_ranking(scores: pl.DataFrame, run: Run, source: str) -> None:
    st.caption("The best single case to train on has seen the most classes, and then has the lowest worst error.")
    titles = {"rank": "Rank", "case": "Case", "why": "Why"}
    st.dataframe(rank_bases(scores, source, run.scale).select(*titles).rename(titles), hide_index=True)


def side_by_side(
    workspace: Workspace, run: Run, runs: Sequence[Run], source: str, shown: Sequence[str], untagged: bool
) -> None:
    others = {str(each.id): each for each in runs if each.id != run.id and each.scale.size == run.scale.size}
    if not others:
        st.caption("There is no other run on this scale. Train again, or train the other method.")
        return
    other = choose("Compare with", "versus", others, lambda each: f"Against {each.title}", width=320)
    for place, each in zip(st.columns(2), (run, other), strict=True):
        with place, plain_errors():
            st.markdown(f"**{plain(each.title)}**: err_normalized" + (", tags left out" if untagged else ""))
            scores = workspace.shown_scores(each.id, untagged).filter(source=source)
            named = each.cases if len(each.cases) <= SIDE_BY_SIDE else shown
            tests = [case for case in named if case in scores["test"]]
            if tests:
                show_chart(error_heatmap(scores, "err_normalized", matrix_rows(scores, tests), tests), f"run-{each.id}")
                st.dataframe(pooled_scores(scores, each.scale).drop("Source"), hide_index=True, placeholder="–")


def published(source: str, run: Run) -> None:
    experiment = "good_bad" if run.scale.size == 2 else "five"
    scores = published_scores().filter(experiment=experiment, source=source)
    st.markdown(f":blue-badge[Published, not computed here] {plain(CITATION)}")
    if scores.is_empty():
        st.caption("The paper scored sonic and ultrasonic apart. Choose one of them above.")
        return
    scores = scores.with_columns(("Case " + pl.col(name)).alias(name) for name in ("train", "test"))
    tests = scores["test"].unique(maintain_order=True).to_list()
    for place, metric in zip(st.columns(2), ("err", "err_normalized"), strict=True):
        with place:
            st.markdown(f"**{metric}**, as published")
            show_chart(error_heatmap(scores, metric, matrix_rows(scores, tests), tests), f"published-{metric}")
    st.caption(" ".join(map(plain, CAVEATS)))
