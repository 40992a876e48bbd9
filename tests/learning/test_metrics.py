from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from cemcore.domain.scales import FIVE, GOOD_BAD
from cemcore.learning.method import PREDICTIONS
from cemcore.learning.review.errors import error_intervals
from cemcore.learning.study.metrics import (
    METRICS,
    SCORES,
    confusion_matrix,
    on_unseen_wells,
    overall,
    score_table,
    summarise,
    weighted_kappa,
)


def series(labels, predicted, case="A"):
    columns = {"case": case, "source": "sonic", "kind": "held_out", "main": True, "top_m": range(len(labels))}
    return pl.DataFrame(dict.fromkeys(PREDICTIONS) | columns | {"label": labels, "predicted": predicted}, PREDICTIONS)


def score(labels, predicted, scale=FIVE):
    return score_table(series(labels, predicted), scale).row(0, named=True)


def test_known_answers_leave_out_unlabelled_and_cannot_tell():
    row = score([1, 2, 2, 5, 5, None, 0, 3], [1, 4, 3, 5, 5, 2, 2, None])
    assert row["n"] == 5
    assert [row[name] for name in METRICS] == pytest.approx([2 / 5, 3 / 20, 3 / 5, 4 / 5, 2 / 3, 1 / 3])
    assert np.reshape(row["confusion"], (5, 5))[1].tolist() == [0, 0, 1, 1, 0]


def test_no_labels_differs_from_no_errors():
    unlabelled, perfect = score([None, None], [1, 5]), score([5, 5], [5, 5])
    assert unlabelled["n"] == 0
    assert {unlabelled[name + end] for name in METRICS for end in ("", "_low", "_high")} == {None}
    assert (perfect["n"], perfect["err"], perfect["err_high"], perfect["false_good"]) == (2, 0, 0, None)


def test_no_predictions_give_empty_tables():
    scores = score_table(PREDICTIONS.to_frame(), FIVE)
    assert (scores.schema, scores.height, overall(scores, FIVE).height) == (SCORES, 0, 0)


def test_two_classes():
    row = score([1, 1, 2, 2], [2, 1, 2, 2], GOOD_BAD)
    assert (row["err"], row["err_normalized"], row["false_good"]) == (0.25, 0.25, 0.5)


@pytest.mark.parametrize(
    ("isolates_from", "pairs"),
    [(5, {15, 25, 35, 45, 14, 24}), (4, {14, 15, 24, 25, 34, 35}), (2, {12, 13, 14, 15})],
)
def test_a_label_that_does_not_isolate_and_is_graded_as_isolating_is_bad_called_good(isolates_from, pairs):
    scale = replace(FIVE, isolates_from=isolates_from)
    for label, predicted in product(scale.numbers, repeat=2):
        expected = 10 * label + predicted in pairs
        assert score([label], [predicted], scale)["false_good"] == (expected if label < isolates_from else None)
        errors = error_intervals(series([label], [predicted]), scale, [])
        assert errors["false_good"].to_list() == ([expected] if label != predicted else [])


def test_one_labelled_well_has_no_score_on_unseen_wells():
    pairs = [
        series([1], [1], test).with_columns(kind=pl.lit("cross"), train=pl.lit(train)) for train, test in ("AB", "BA")
    ]
    scores = score_table(pl.concat([*pairs, series([None], [1], "C")]), FIVE)
    assert on_unseen_wells(scores, {"A": "North", "B": "North", "C": "South"}).is_empty()
    assert on_unseen_wells(scores, {"A": "North", "B": "East", "C": "South"})["test"].to_list() == ["B", "A"]


def test_errors_in_one_stretch_give_a_wider_interval_than_scattered_ones():
    metre = np.arange(1000)
    stretch, scattered = (score(np.full(1000, 5), np.where(wrong, 4, 5)) for wrong in (metre < 100, metre % 10 == 0))
    assert stretch["err"] == scattered["err"] == scattered["err_low"] == scattered["err_high"] == 0.1
    # Five bad blocks in fifty: the binomial 95% range is 1 to 9 or 10 blocks.
    assert (stretch["err_low"], stretch["err_high"]) == pytest.approx((0.02, 0.19), abs=0.021)


def test_a_series_scores_the_same_alone_and_among_others():
    labels, predicted = np.random.default_rng(0).integers(1, 6, (2, 300))
    both = pl.concat([series(predicted[:90], labels[:90], "B"), series(labels, predicted)])
    assert score_table(both, FIVE).row(1, named=True) == score(labels, predicted)


def test_overall_counts_every_metre_alike():
    parts = [series([1, 1, 1], [5, 1, 1], "A"), series([2], [4], "B"), series([5], [5], "C"), series([None], [5], "D")]
    pooled = overall(score_table(pl.concat(parts), FIVE), FIVE).row(0, named=True)
    together = score([1, 1, 1, 2, 5], [5, 1, 1, 4, 5])
    assert pooled == {name: together[name] for name in pooled}


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), max_size=50))
def test_agrees_with_scikit_learn(pairs):
    labels, predicted = np.array([(1, 2), *pairs]).T
    confusion = confusion_matrix(labels, predicted, FIVE)
    summary = summarise(confusion, FIVE)
    assert summary["balanced"] == pytest.approx(reference.balanced_accuracy_score(labels, predicted))
    assert summary["err_normalized"] == pytest.approx(reference.mean_absolute_error(labels, predicted) / 4)
    kappa = reference.cohen_kappa_score(labels, predicted, labels=list(FIVE.numbers), weights="linear")
    assert weighted_kappa(confusion.ravel().tolist()) == pytest.approx(kappa)


@pytest.mark.parametrize("confusion", [[0, 0, 0, 0], [0, 0, 0, 9]])
def test_kappa_is_undefined_without_variety(confusion):
    assert weighted_kappa(confusion) is None
