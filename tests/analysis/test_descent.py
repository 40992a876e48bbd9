import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore import InputError
from cemcore.analysis.fitting.descent import descend, least_squares

X, Y = np.array([[2.0], [3.0], [4.0]]), np.array([11.0, 14.0, 17.0])


def test_the_tutorials_worked_example():
    descent = descend(X, Y, rate=0.01, steps=5000)
    start, first, second, *_, last = descent.steps
    assert start.cost == 101
    assert (*first.line.weights, first.line.intercept, round(first.cost, 2)) == pytest.approx((0.44, 0.14, 80.81))
    assert np.round([*second.line.weights, second.line.intercept], 4).tolist() == [0.8333, 0.2654]
    assert np.round([last.number, *last.line.weights, last.line.intercept], 4).tolist() == [5000, 3.0498, 4.8405]
    assert "has not yet reached least squares" in descent.sentence


def test_too_large_a_rate_is_refused_with_the_largest_that_works():
    with pytest.raises(InputError, match=r"diverges at a learning rate of 0\.2: .* under 0\.189"):
        descend(X, Y, rate=0.2, steps=10)
    assert descend(X, Y, rate=0.188, steps=5000).agrees


@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([1e-3, 1, 1e4]))
def test_by_default_the_cost_falls_to_that_of_least_squares(seed, columns, size):
    rng = np.random.default_rng(seed)
    inputs = size * rng.normal(5, 1, (50, columns))
    target = inputs @ rng.normal(size=columns) / size + rng.normal(size=50)
    descent = descend(inputs, target, rate=None, steps=5000)
    exact = np.linalg.lstsq(np.column_stack([inputs, np.ones(50)]), target)[0]
    assert descent.agrees
    assert (np.diff([step.cost for step in descent.steps]) < 1e-12).all()
    assert descent.steps[-1].line.weights == pytest.approx(exact[:-1], rel=1e-4)


def test_a_constant_input_gets_no_weight():
    line = least_squares(np.column_stack([X, np.full(3, 7.0)]), Y)
    assert (*line.weights, line.intercept) == pytest.approx((3, 0, 5))
