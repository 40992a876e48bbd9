"""Is a depth like anything that a model was trained on? An error measured elsewhere says nothing if it is not."""

from dataclasses import dataclass

import numpy as np
import scipy

from cemcore.analysis.sampling import sample
from cemcore.domain.arrays import Floats, Ints, Mask

KEPT_ROWS = 2000
WARNING_SHARE = 1 / 3
_USUAL_SHARE = 0.9  # of the training rows are within reach of another part's
_LEAST_REACH, _MOST_REACH = 0.25, 0.5  # of a feature's range


@dataclass(frozen=True)
class Likeness:
    """A sample of the training rows, with the part of each. Distance is the largest difference in any one feature."""

    ranges: list[float]
    points: list[list[float]]
    parts: list[int]
    reach: float

    @classmethod
    def of(cls, features: Floats, parts: Ints, least_range: float = 1e-9) -> "Likeness":
        """Sample the training rows. The reach is the distance within which most of them have a row of another part."""
        rows = sample(np.arange(len(features)), KEPT_ROWS)
        ranges = np.maximum(np.ptp(np.percentile(features[rows], [1, 99], axis=0), axis=0), least_range)
        points, parts = features[rows] / ranges, parts[rows]
        apart = [
            scipy.spatial.KDTree(points[parts != part]).query(points[parts == part], p=np.inf)[0]
            for part in np.unique(parts)
            if (parts != part).any()
        ]
        reach = np.clip(np.quantile(np.concatenate(apart or [[0]]), _USUAL_SHARE), _LEAST_REACH, _MOST_REACH)
        return cls(ranges.tolist(), points.round(3).tolist(), parts.tolist(), float(reach))

    def unlike(self, features: Floats, without: int | None = None) -> tuple[Mask, int]:
        """The rows that are out of reach of every part but `without`, and the feature that most often puts them so."""
        known, points = np.array(self.points)[np.array(self.parts) != without], features / self.ranges
        tree = scipy.spatial.KDTree(known)
        far = tree.query(points, p=np.inf, distance_upper_bound=self.reach)[0] > self.reach
        some = points[sample(np.flatnonzero(far), KEPT_ROWS)]
        return far, int(np.abs(some - known[tree.query(some, p=1)[1]]).sum(axis=0).argmax())
