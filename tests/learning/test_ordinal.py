import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from cemcore.learning.ordinal import _logistic


@pytest.mark.parametrize("noise", [0, 1, 5])
def test_the_regression_is_scikit_learn_s(noise):
    rng = np.random.default_rng(noise)
    design, weight = rng.normal(size=(300, 6)) * [5, 1, 1, 1, 0.1, 0], rng.uniform(0.1, 2, 300)
    upper = 1.0 * (design @ rng.normal(size=6) + noise * rng.normal(size=300) > 0)
    expected = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-3).fit(design, upper, weight)
    np.testing.assert_allclose(_logistic(design, upper, weight), expected.coef_[0], atol=1e-8)
