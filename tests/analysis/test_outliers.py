import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN
from sklearn.metrics import roc_auc_score

from cemcore import InputError
from cemcore.analysis.outliers import BY_LIMIT, DETECTORS, OutlierSettings, detectors, find_outliers
from tests.openhole import curves_of, rock


@given(st.integers(0, 1000), st.floats(0.2, 1.5), st.integers(2, 8))
def test_the_dbscan_score_gives_scikit_learns_noise_at_any_radius(seed, eps, neighbours):
    points = np.random.default_rng(seed).normal(size=(120, 3))
    noise = DBSCAN(eps, min_samples=neighbours).fit_predict(points) == -1
    assert ((detectors.dbscan(points, np.arange(120), neighbours) > eps) == noise).all()


def test_every_detector_ranks_planted_faults_first_and_the_passes_add_up():
    values, planted = rock(), np.isin(np.arange(800), [50, 300, 301, 600])
    values["GR"][50], values["RHOB"][300:302], values["DTC"][600] = 400, 1.8, 160
    found = find_outliers(curves_of(values), OutlierSettings(eps=1.5, share=0))
    assert all(roc_auc_score(planted, found.rows[name]) > 0.98 for name in DETECTORS)
    assert found.scores["flagged"].to_numpy()[planted].all()
    assert found.rows["oddest"].to_numpy()[planted].tolist() == [0, 1, 1, 3]
    assert found.rows["found_by"].eq(BY_LIMIT).arg_true().to_list() == [50]
    assert 1 + sum(each.added for each in found.triples) == found.scores["flagged"].sum() < 20
    assert {name for each in found.triples for name in each.curves} == set(values)


def test_a_row_that_lacks_a_curve_is_judged_on_the_others():
    values = rock()
    values["RHOB"][:200], values["DTC"][100] = np.nan, 200
    scores = find_outliers(curves_of(values), OutlierSettings()).scores
    assert scores["score"].arg_max() == 100
    assert scores["flagged"][:200].mean() <= scores["flagged"][200:].mean() + 0.02


def test_a_long_log_is_fitted_on_a_sample_and_says_so():
    found = find_outliers(curves_of({"GR": rock(2500)["GR"]}), OutlierSettings(limits={"GR": (None, 80)}))
    assert found.rows.height == 2500
    assert "sample of 2,000 of the 2,500 rows" in found.notes[0]
    assert found.rows["found_by"].eq(BY_LIMIT).sum() == (rock(2500)["GR"] > 80).sum()


@pytest.mark.parametrize(
    ("values", "message"), [(rock(20), "needs 30 rows .* has 20"), ({"A": np.ones(99)}, "never change")]
)
def test_curves_that_cannot_be_searched_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        find_outliers(curves_of(values), OutlierSettings())
