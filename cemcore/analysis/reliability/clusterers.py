"""Five ways to group scaled points. Each returns prototypes and their clusters; a new point joins the nearest."""

from collections.abc import Callable

import numpy as np
from minisom import MiniSom
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.mixture import GaussianMixture

from cemcore.domain.arrays import Floats, Ints

CLUSTERS = 3
_SOM_SIDE, _SOM_STEPS = 6, 300
_DBSCAN_POINTS, _DBSCAN_CORE_SHARE = 10, 0.8

Clusterer = Callable[[Floats], tuple[Floats, Ints]]


def k_means(points: Floats) -> tuple[Floats, Ints]:
    centres = KMeans(_count(points), n_init=2, random_state=0).fit(points).cluster_centers_
    return centres, np.arange(len(centres))


def _mixture(points: Floats) -> tuple[Floats, Ints]:
    return points, GaussianMixture(_count(points), reg_covar=1e-2, tol=1e-2, random_state=0).fit_predict(points)


def _hierarchical(points: Floats) -> tuple[Floats, Ints]:
    return points, AgglomerativeClustering(_count(points)).fit_predict(points)


def _dbscan(points: Floats) -> tuple[Floats, Ints]:
    """DBSCAN chooses its own number of clusters, so the three are its largest, its others and its noise."""
    reach = KDTree(points).query(points, [min(_DBSCAN_POINTS, len(points))])[0]
    found = DBSCAN(max(np.quantile(reach, _DBSCAN_CORE_SHARE), 1e-3), min_samples=_DBSCAN_POINTS).fit_predict(points)
    largest = np.bincount(found[found >= 0], minlength=1).argmax()
    return points, np.select([found == largest, found >= 0], [0, 1], 2)


def _som_then_k_means(points: Floats) -> tuple[Floats, Ints]:
    som = MiniSom(_SOM_SIDE, _SOM_SIDE, points.shape[1], sigma=1.5, random_seed=0)
    som.random_weights_init(points)
    som.train(points, _SOM_STEPS, random_order=True)
    nodes = som.get_weights().reshape(-1, points.shape[1])
    return nodes, KDTree(k_means(nodes)[0]).query(nodes)[1]


def _count(points: Floats) -> int:
    return min(CLUSTERS, len(np.unique(points.round(6), axis=0)))


CLUSTERERS: dict[str, Clusterer] = {
    "K-means": k_means,
    "Gaussian mixture": _mixture,
    "Hierarchical": _hierarchical,
    "DBSCAN": _dbscan,
    "SOM with K-means": _som_then_k_means,
}
