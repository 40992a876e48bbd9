"""Four outlier detectors, with the settings of Misra, Li and He. Each scores every point; higher is stranger."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import OneClassSVM

from cemcore.domain.arrays import Floats, Ints


def scores(points: Floats, fitted: Ints, neighbours: int) -> dict[str, Floats]:
    """Fit each detector on the `fitted` points, and score them all."""
    machine = OneClassSVM(nu=0.1, gamma="auto").fit(points[fitted])
    trees = IsolationForest(n_estimators=100, max_samples=min(256, len(fitted)), random_state=0).fit(points[fitted])
    distinct = np.unique(points[fitted], axis=0)  # repeated points, as a stuck curve gives, would be infinitely dense
    factor = LocalOutlierFactor(min(20, len(distinct) - 1), novelty=True, algorithm="brute").fit(distinct)
    return {
        # The logarithm of the kernel sum, against that at the boundary, keeps the far points apart.
        "svm": np.log(machine.offset_[0]) - np.log(np.maximum(machine.score_samples(points), 1e-12)),
        "forest": -trees.score_samples(points),
        "lof": -factor.score_samples(points),
        "dbscan": dbscan(points, fitted, neighbours),
    }


def dbscan(points: Floats, fitted: Ints, neighbours: int) -> Floats:
    """The least `eps` at which DBSCAN on the fitted points would take each point into a cluster.

    A point is noise exactly where this exceeds `eps`, so one pass serves every `eps` and gives a score to rank by.
    """
    distances, nearest = KDTree(points[fitted]).query(points, np.arange(1, min(neighbours, len(fitted)) + 1))
    core = distances[:, -1]
    # A point that is not core itself has fewer than `neighbours` within reach, so any core point is among these.
    return np.minimum(core, np.maximum(distances, core[fitted][nearest]).min(axis=1))
