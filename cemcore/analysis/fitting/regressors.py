"""The shallow regressors. They see standardised inputs and a standardised target."""

import warnings
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cemcore.analysis.fitting import TAILS
from cemcore.domain.arrays import Floats

BLENDED = ("forest", "boosting", "kernel", "network")

# Each is built for a number of rows and of columns.
_BUILDERS: dict[str, Callable[[int, int], Any]] = {
    "neighbours": lambda rows, _: KNeighborsRegressor(int(np.clip(rows // 10, 1, 25)), algorithm="brute"),
    "forest": lambda *_: ExtraTreesRegressor(20, min_samples_leaf=4, max_features=0.5, random_state=0),
    "boosting": lambda *_: HistGradientBoostingRegressor(
        max_iter=30, learning_rate=0.2, max_depth=4, max_bins=63, early_stopping=False
    ),
    "kernel": lambda rows, columns: make_pipeline(
        Nystroem(gamma=0.2 / columns, n_components=min(rows, 100), random_state=0), Ridge(0.3)
    ),
    "network": lambda *_: MLPRegressor(
        hidden_layer_sizes=(16,), activation="tanh", solver="lbfgs", alpha=3, max_iter=50, random_state=0
    ),
}


def regress(models: Collection[str], inputs: Floats, target: Floats, new: Floats) -> dict[str, Floats]:
    """Each model's predictions for `new`. They stay within the range of the target that it saw."""
    # Spikes are held at the edge of the usual range, and their rows are kept.
    low, high = np.percentile(inputs, TAILS, axis=0)
    scaler, centre, spread = StandardScaler().fit(inputs.clip(low, high)), target.mean(), target.std() or 1
    inputs, new = (scaler.transform(each.clip(low, high)) for each in (inputs, new))
    predicted = {}
    for name in (name for name in _BUILDERS if name in models or ("blend" in models and name in BLENDED)):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
            model = _BUILDERS[name](*inputs.shape).fit(inputs, (target - centre) / spread)
        predicted[name] = (centre + spread * model.predict(new)).clip(target.min(), target.max())
    if "blend" in models:
        predicted["blend"] = np.mean([predicted[name] for name in BLENDED], axis=0)
    return predicted
