"""Four one-class classifiers, after Katz, Aminzadeh, Chilingar and Khilyuk. The formulas are ours.

Every array is `(draws, records, curves)`, so that a thousand bootstrap draws take one call.
"""

import numpy as np

from cemcore.analysis.anomalies.reference import LEAST_SPREAD
from cemcore.domain.arrays import Floats, Ints

CLASSIFIERS = {"aggregated": "Aggregated", "distance": "Distance", "sparsity": "Sparsity", "divergence": "Divergence"}
_NEIGHBOURS = 3
_FOUND_SHARE = 0.2  # of the unknown records: the part of the anomaly on which the aggregated weights are tuned
_SHRINKAGE = 0.5  # keeps the weights steady with few training records
_PAIRS_AT_ONCE = 2_000_000


def classify(training: Floats, unknown: Floats, records: Floats, signs: Ints) -> dict[str, Floats]:
    """Each classifier's scores of `records`; higher is stranger. `unknown` may hold the anomaly, and has no labels.

    `signs` is 1 for a curve that the anomaly raises, -1 for one that it lowers, and otherwise 0.
    """
    centre, spread = training.mean(axis=1, keepdims=True), training.std(axis=1, keepdims=True)
    spread = np.maximum(spread, LEAST_SPREAD)
    training, unknown, records = (
        ((each - centre) / spread).astype(np.float32) for each in (training, unknown, records)
    )
    return {
        "aggregated": (records @ _tuned_weights(training, unknown))[..., 0],
        "distance": np.linalg.norm(records, axis=2),
        "sparsity": _sparsity(training, records),
        "divergence": records @ signs,
    }


def _tuned_weights(training: Floats, unknown: Floats) -> Floats:
    """Fisher's direction from the training records to the farthest unknown ones, scaled to unit training spread."""
    distances = np.linalg.norm(unknown, axis=2, keepdims=True)
    found = distances >= np.quantile(distances, 1 - _FOUND_SHARE, axis=1, keepdims=True)
    # Each found record counts by its direction alone, or one wild reading would set the weights.
    direction = (found * unknown / (distances + 1e-6)).sum(axis=1)[..., None]
    covariance = training.mT @ training / training.shape[1] + _SHRINKAGE * np.eye(training.shape[2])
    weights = np.linalg.solve(covariance, direction)
    return weights / (np.sqrt(weights.mT @ covariance @ weights) + 1e-9)


def _sparsity(training: Floats, records: Floats) -> Floats:
    """The mean distance to the nearest training records."""
    nearest, lengths = min(_NEIGHBOURS, training.shape[1]), (training**2).sum(axis=2)[:, None]
    parts = []
    for part in np.array_split(records, 1 + records[..., 0].size * training.shape[1] // _PAIRS_AT_ONCE, axis=1):
        squares = np.partition(lengths - 2 * part @ training.mT, nearest - 1, axis=2)[..., :nearest]
        parts.append(np.sqrt(np.maximum(squares + (part**2).sum(axis=2, keepdims=True), 0)).mean(axis=2))
    return np.concatenate(parts, axis=1)
