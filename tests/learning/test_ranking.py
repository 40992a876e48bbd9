import polars as pl
import pytest

from cemcore.domain.scales import FIVE
from cemcore.learning.review.published import published_scores
from cemcore.learning.study.ranking import rank_bases

PUBLISHED = published_scores().filter(experiment="five")


@pytest.mark.parametrize(
    ("source", "order", "worst"),
    [("sonic", ["12", "16", "14", "15", "11"], 0.30), ("ultrasonic", ["12", "14", "15", "11", "16"], 0.44)],
)
def test_the_published_tables_give_case_12(source, order, worst):
    ranking = rank_bases(PUBLISHED, source, FIVE)
    assert ranking["case"].to_list() == order
    why = f"12 has seen all 5 classes; its worst err_normalized on another case is {worst:.2f}, on 11."
    assert ranking.row(0) == ("12", 5, worst, "11", 1, why)


def test_a_lone_case_is_ranked_without_a_worst_error():
    best = rank_bases(PUBLISHED.filter(train="11", test="11"), "sonic", FIVE).row(0, named=True)
    assert best["worst_err_normalized"] is None
    assert best["why"] == "11 has seen 4 of the 5 classes; no other case has labels to test it on."


def test_a_source_without_scores_has_no_bases():
    assert rank_bases(PUBLISHED, "combined", FIVE).is_empty()


def test_published_means_show_that_the_models_do_not_transfer():
    means = PUBLISHED.group_by("source", "kind").agg(pl.col("err_normalized").mean().round(2)).sort("source", "kind")
    assert means["err_normalized"].to_list() == [0.33, 0.08, 0.33, 0.04]
    assert (
        published_scores().filter(experiment="good_bad", source="ultrasonic", train="15", test="14")["err"][0] == 0.66
    )
