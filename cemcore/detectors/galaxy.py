"""Galaxy patterns: fringes in one sector of a solid map, echoed from the next interface.

Fluid can only lower the impedance. Fringes swing it both ways, so their crests give them away.
"""

import numpy as np
import scipy

from cemcore.detectors.detector import Found, Logs, detection
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.units import format_length
from cemcore.signals.depth import rows_in, running_median, step_m, stretches
from cemcore.signals.ultrasonic import ImpedanceMap, bearing_deg, bodies_of, smoothed

_WINDOW = (1.7, 40)  # metres by degrees: a fringe or two
_FINEST_M = 0.22  # rows closer than this add only time
_LEAST_COVER = 0.5
_FAINTEST_MRAYL = 0.35
_OVER_TEXTURE = 1.85
_EDGE, _CORE = 0.95, 1.35  # strengths
_SHORTEST_M = 2.5


def detect(logs: Logs) -> Found:
    """Find the galaxies on a map, and the pixels that they cover."""
    image, solid, unit = logs.ultrasonic.image, logs.ultrasonic.materials.solid, logs.case.depth_unit
    every = max(1, round(_FINEST_M / step_m(image.depth_m)))
    depth, strength = image.depth_m[::every], _strength(image, solid, slice(None, None, every))
    bodies = bodies_of(strength > _EDGE)
    boxes, covered = scipy.ndimage.find_objects(bodies), np.zeros(strength.shape, bool)
    for number in np.unique(bodies[strength > _CORE]):
        rows = boxes[number - 1][0]
        body = bodies[rows] == number
        core_rows = (body & (strength[rows] > _CORE)).any(axis=1).sum()
        if depth[rows.stop - 1] - depth[rows.start] >= _SHORTEST_M and core_rows >= rows_in(depth, 1.8):
            covered[rows] |= body

    found = []
    for rows in stretches(depth, covered.sum(axis=1) > 0, gap_m=1.5):
        length = format_length(round(depth[rows.stop - 1] - depth[rows.start], 1), unit)
        evidence = (
            f"Fringes swing above and below the cement's impedance for {length} around {bearing_deg(covered[rows])}°. "
            "Their troughs are not fluid."
        )
        found.append(detection(depth, rows, "galaxy", 0.2 + 0.3 * float(strength[rows].max()), evidence))
    return Found(found, pixels=covered.repeat(every, axis=0)[: len(solid)])


def _strength(image: ImpedanceMap, solid: Mask, rows: slice) -> Floats:
    """How far the impedance swings both ways around each pixel of these rows, against the cement's own texture."""
    depth, solid, azimuths = image.depth_m[rows], solid[rows], solid.shape[1]
    values = smoothed(image.bridged, image.depth_m, 0.3, 6)[rows]
    cover = solid.mean(axis=1)
    cement = running_median(_among_solid(values, solid, 0.5), rows_in(depth, 3))
    swing = values - np.nan_to_num(cement).astype(np.float32)[:, None]

    # Squares let narrow crests count. Fluid has no crests, so it is left out of their mean.
    crests = np.sqrt(
        (smoothed(swing.clip(0, 3) ** 2, depth, *_WINDOW) / smoothed(solid, depth, *_WINDOW).clip(0.6)).clip(0)
    )
    troughs = np.sqrt(smoothed(swing.clip(-3, 0) ** 2, depth, *_WINDOW).clip(0))
    every = slice(None, None, max(1, azimuths // 36))
    texture = running_median(_among_solid(crests[:, every], solid[:, every], 0.4), rows_in(depth, 8))
    clear = np.fmax(_OVER_TEXTURE * texture + 0.05, _FAINTEST_MRAYL).astype(np.float32)
    hosted = image.valid[rows] & (running_median(cover, rows_in(depth, 3)) >= _LEAST_COVER) & np.isfinite(cement)
    return np.minimum(crests, troughs) * (hosted / clear)[:, None].astype(np.float32)


def _among_solid(values: Floats, solid: Mask, share: float) -> Floats:
    """A quantile of each ring's solid pixels; NaN if it has none."""
    ordered = np.sort(np.where(solid, values, np.float32(np.nan)), axis=1)
    return ordered[np.arange(len(values)), (share * solid.sum(axis=1)).astype(int)]
