import numpy as np
import pytest

from cemcore.signals.depth import Metres
from cemcore.signals.repeats import isolated, repeated

DEPTH_M = np.arange(200) * 0.15


@pytest.mark.parametrize("shape", [(200,), (200, 72)])
def test_a_held_reading_is_marked_and_nulls_and_resampling_are_not(shape):
    values = np.repeat(np.random.default_rng(0).normal(size=shape), 3, axis=0)[:200]
    values[60:90], values[120:150] = values[60], np.nan
    assert np.flatnonzero(repeated(DEPTH_M, values)).tolist() == list(range(60, 90))


def test_rings_that_differ_at_one_azimuth_are_not_repeats():
    image = np.ones((200, 72))
    image[:, 5] = np.arange(200)
    assert not repeated(DEPTH_M, image).any()


@pytest.mark.parametrize(("step_m", "measured"), [(2, True), (2.5, False), (100, False)])
def test_the_depth_between_distant_rows_is_not_measured(step_m, measured):
    depth_m = np.arange(3.0) * step_m
    shares = Metres(depth_m, np.arange(int(depth_m[-1]))).share(np.ones(3))
    assert set(shares >= 0.5) == set(~isolated(depth_m)) == {measured}
