"""Galaxy patterns: fringes in one sector of a solid map, echoed from the next interface.

Fluid can only lower the impedance. Fringes swing it both ways, so their crests give them away.
"""

import numpy as np
from scipy import ndimage

from cemcore.diagnosis.spans import detection
from cemcore.domain.arrays import Mask
from cemcore.domain.causes import Detection
from cemcore.domain.units import DepthUnit, format_length
from cemcore.signals.depth import rows_in, running_median, stretches
from cemcore.signals.ultrasonic import ImpedanceMap, bearing_deg, smoothed

_LEAST_SWING_MRAYL = 0.3


def detect_galaxies(image: ImpedanceMap, solid: Mask, unit: DepthUnit) -> tuple[list[Detection], Mask]:
    """The detections, and the pixels that they cover."""
    depth = image.depth_m
    cover = solid.mean(axis=1)
    cement = np.where(solid, image.bridged, 0).sum(axis=1) / solid.sum(axis=1).clip(1)
    swing = smoothed(image.bridged, depth, 0.3, 8) - cement[:, None].astype(np.float32)
    # Squaring lets narrow crests count, and the smaller of the two keeps a channel's edge from counting.
    crests, troughs = (smoothed(side.clip(0, 3) ** 2, depth, 2, 50) for side in (swing, -swing))
    fringes = np.sqrt(np.minimum(crests, troughs).clip(0))
    calm = running_median(
        np.sqrt(np.quantile(crests[:, :: max(1, solid.shape[1] // 36)], 0.3, axis=1).clip(0)), rows_in(depth, 5)
    )
    strength = fringes / np.maximum(2.2 * calm + 0.05, _LEAST_SWING_MRAYL)[:, None]
    strength[~image.valid | (cover < 0.55)] = 0

    found, covered = [], np.zeros_like(solid)
    for rows in stretches(depth, strength.max(axis=1) > 0.8, 1.5, gap_m=1):
        if (strength[rows].max(axis=1) > 1.1).sum() < rows_in(depth, 1):
            continue
        patch = strength[rows] > 0.8
        covered[rows] = ndimage.maximum_filter(
            patch, (rows_in(depth, 1), solid.shape[1] // 18 | 1), mode=("nearest", "wrap")
        )
        length = format_length(round(depth[rows.stop - 1] - depth[rows.start], 1), unit)
        evidence = (
            f"Fringes swing above and below the cement's impedance for {length} around {bearing_deg(patch)}°. "
            "Their troughs are not fluid."
        )
        found.append(detection(depth, rows, "galaxy", 0.3 + 0.3 * float(strength[rows].max()), evidence))
    return found, covered
