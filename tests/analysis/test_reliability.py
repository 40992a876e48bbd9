import numpy as np
import pytest

from cemcore.analysis.reliability import CONFIDENCE, Errors, study_reliability, window_numbers
from cemcore.analysis.reliability.likeness import Likeness

ROWS = 1200
WELLS = np.arange(ROWS) // 400
WINDOWS = window_numbers(np.arange(ROWS) % 400.0, WELLS)


def beds(seed):
    """Three kinds of bed, which the last three of five features tell apart."""
    rng = np.random.default_rng(seed)
    kinds = np.repeat(rng.integers(3, size=ROWS // 40), 40)
    return kinds, rng.normal(size=(ROWS, 5)) + 6 * kinds[:, None] * [0, 0, 1, -1, 1], rng


def test_it_finds_the_features_and_orders_the_clusters_by_error():
    kinds, features, rng = beds(0)
    errors = (2 - kinds) + rng.random(ROWS)
    study = study_reliability(Errors("abcde", features, errors, WELLS, WINDOWS, confidence=rng.random(ROWS)))
    assert sorted(study.features) == ["c", "d", "e"]
    assert len(study.candidates) == 6
    assert (study.best.correlation > 0.95, study.candidates[-1].method) == (True, CONFIDENCE)
    assert study.best.errors == pytest.approx([0.5, 1.5, 2.5], abs=0.05)
    assert (study.levels(features, errors) == 2 - kinds).mean() > 0.99


def test_a_good_confidence_wins_over_clusters():
    kinds, _, rng = beds(1)
    confidence = 1 - kinds / 4 + rng.normal(0, 0.01, ROWS)
    study = study_reliability(Errors("abc", rng.normal(size=(ROWS, 3)), 1.0 * kinds, WELLS, WINDOWS, confidence))
    assert study.best.method == CONFIDENCE


def test_a_relation_that_holds_in_no_other_well_earns_nothing():
    kinds, features, _ = beds(2)
    errors = 1.0 * (kinds == WELLS)
    assert study_reliability(Errors("abcde", features, errors, WELLS, WINDOWS)).best.correlation < 0.1


def test_a_model_without_errors_has_no_correlation():
    assert study_reliability(Errors("ab", np.ones((ROWS, 2)), np.zeros(ROWS), WELLS, WINDOWS)).best.correlation is None


def test_rows_far_from_all_training_rows_are_unlike_them():
    likeness, new = Likeness.of(beds(0)[1], WELLS), beds(1)[1]
    assert likeness.unlike(new)[0].mean() < 0.03
    unlike, feature = likeness.unlike(new + np.array([0, 10, 0, 0, 0]))
    assert (unlike.all(), feature) == (True, 1)
