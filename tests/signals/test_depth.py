import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore.signals.depth import Metres, bridge, quantile, resample, running_mean, running_median, stretches
from cemcore.signals.ultrasonic import bodies_of, smoothed

NAN = np.nan


def test_a_metre_is_the_mean_of_the_depths_in_it_whatever_the_step():
    for step in (0.05, 0.1524, 0.5):
        depth = np.arange(9 + step / 2, 14, step)
        assert Metres(depth, np.arange(10, 13)).mean(depth) == pytest.approx([10.5, 11.5, 12.5], abs=0.01)


def test_a_gap_in_the_depths_is_not_covered():
    depth = np.r_[np.arange(0.05, 2, 0.1), np.arange(4.05, 6, 0.1)]
    covered = Metres(depth, np.arange(6)).share(np.ones(len(depth), dtype=bool))
    assert covered == pytest.approx([1, 1, 0, 0, 1, 1], abs=0.03)
    assert np.isnan(resample(depth, depth, np.array([3.0, 9.0]))).all()
    assert len(stretches(depth, np.ones(len(depth), dtype=bool))) == 2


def test_stretches_join_over_short_gaps_and_drop_short_runs():
    mask = np.array([1, 1, 0, 1, 1, 0, 0, 0, 1, 0], dtype=bool)
    assert stretches(np.arange(10.0), mask, shortest_m=2, gap_m=1) == [slice(0, 5)]


def test_running_statistics_skip_nulls():
    values = np.array([1, 1, NAN, 3, 3, NAN, NAN, NAN, 5])
    np.testing.assert_allclose(running_mean(values, 3), [1, 1, 2, 3, 3, 3, NAN, 5, 5])
    assert np.isnan(running_median(values, 3)).tolist() == [False] * 6 + [True] + [False] * 2
    assert running_median(np.array([1.0, 1, 9, 1, 1, 5, 5, 5]), 3).tolist() == [1, 1, 1, 1, 1, 5, 5, 5]


def test_bridging_leaves_nulls_null():
    across = np.array([0, 1, 1, 0], dtype=bool)
    np.testing.assert_allclose(bridge(np.arange(4.0), np.array([0, 9, NAN, 3]), across), [0, 1, NAN, 3])


@given(st.lists(st.floats(-1e6, 1e6), min_size=1), st.floats(0, 1))
def test_quantile_is_numpys_over_the_finite_values(values, share):
    assert quantile(np.array([*values, NAN, np.inf]), share) == pytest.approx(np.quantile(values, share), abs=1e-6)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 5), (7, 3), (11, 9), (13, 15)])
def test_smoothing_is_a_box_that_wraps_around_the_pipe(rows, columns):
    image = np.zeros((41, 36))
    image[20, 0] = rows * columns
    expected = np.zeros_like(image)
    expected[20 - rows // 2 : 21 + rows // 2, np.arange(columns) - columns // 2] = 1
    np.testing.assert_allclose(smoothed(image, np.arange(41.0), rows, 10 * (columns - 1)), expected, atol=1e-6)


def test_a_body_that_spirals_across_the_seam_is_one_body():
    spiral = np.arange(8) == np.arange(30)[:, None] % 8
    assert len(np.unique(bodies_of(spiral)[spiral])) == 1
