"""Galaxy patterns: fringes in one sector of a map, echoed from the next interface, in cement or in fluid.

Fringes swing up and down along the pipe, far more than the rest of the ring does. So do the ragged edge and the end
of a channel, but they have different materials on their two sides.
"""

import numpy as np
import scipy

from cemcore.detectors.detector import SHORTEST_M, Found, Logs, detection
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.units import format_length
from cemcore.signals.depth import rows_in, step_m, stretches
from cemcore.signals.ultrasonic import bearing_deg, bodies_of, columns_in, smoothed

# Set on the galaxies of the Volve map, which are 6 to 10 m long and about 70° wide, and on our simulator.
COARSEST_M = 0.6  # rings further apart cannot show fringes. Those closer than half of this add only time
_FINEST_DEG = 5  # as do closer azimuths
_BACKGROUND_M = 3.6  # longer than a fringe
_WINDOW = (6, 45)  # metres by degrees: a few fringes
_SIDES = (12, 15)  # the material on either side of a galaxy, over a joint
_WIDTH_DEG = 70  # between those two sides
_RAGGED = 0.22  # the swing that an edge explains, as a share of the step across it
_FAINTEST_MRAYL = 0.12
_RIM = 1.35  # the strength at the edge of a patch of fringes
_CLEAR = 1.8  # and at its peak
_POCKETED = (0.45, 0.85)  # a ring has pockets if its worst side has more cement, and its usual side less
_TAIL = 0.6  # of its peak strength; the window spreads a galaxy further than it reaches
_CREST = 0.9  # a crest is clearly over this quantile of its azimuth above and below


def detect(logs: Logs) -> Found:
    """Find the galaxies on a map, and the pixels that they cover."""
    image, unit = logs.ultrasonic.image, logs.case.depth_unit
    length, azimuths = image.bridged.shape
    if step_m(image.depth_m) > COARSEST_M:
        return Found(pixels=np.zeros((length, azimuths), bool))
    down, aside = max(1, round(COARSEST_M / 2 / step_m(image.depth_m))), int(azimuths * _FINEST_DEG / 360)
    depth, values = image.depth_m[::down], image.bridged[::down]
    if aside:
        values = _despeckled(values)[:, ::aside]
    cement = logs.ultrasonic.materials.cement[::down, :: max(aside, 1)]
    strength = np.maximum(_strength(depth, values), _crests(depth, values, cement)) * image.valid[::down, None]
    covered = _galaxies(depth, values, strength)

    found = []
    for rows in stretches(depth, covered.sum(axis=1) > 0, SHORTEST_M, gap_m=SHORTEST_M):
        extent = format_length(round(depth[rows.stop - 1] - depth[rows.start], 1), unit)
        evidence = (
            f"Fringes swing up and down for {extent} around {bearing_deg(covered[rows])}°. "
            "Their troughs are not fluid, and their crests are not cement."
        )
        found.append(detection(depth, rows, "galaxy", 1 - 1 / float(strength[rows].max()) ** 2, evidence))
    return Found(found, pixels=covered.repeat(down, axis=0).repeat(max(aside, 1), axis=1)[:length, :azimuths])


def _despeckled(values: Floats) -> Floats:
    """The median of each pixel and the two beside it."""
    left, right = np.roll(values, 1, axis=1), np.roll(values, -1, axis=1)
    return values.clip(np.minimum(left, right), np.maximum(left, right))


def _strength(depth_m: Floats, values: Floats) -> Floats:
    """Measure how far the impedance swings both ways around each pixel.

    The swing is given as a multiple of what the rest of its ring, and any edge nearby, would explain.
    """
    swing = values - smoothed(values, depth_m, _BACKGROUND_M)
    swing -= np.median(swing, axis=1, keepdims=True)  # a layer goes all round the pipe
    crests, troughs = (smoothed(each.clip(0) ** 2, depth_m, *_WINDOW) for each in (swing, -swing))
    usual = np.median(crests + troughs, axis=1, keepdims=True) / 2
    sides, reach = smoothed(values, depth_m, *_SIDES), columns_in(values, _WIDTH_DEG) // 2
    rows, lag = np.arange(len(values)), rows_in(depth_m, _BACKGROUND_M)
    along = sides[(rows + lag).clip(max=len(rows) - 1)] - sides[(rows - lag).clip(0)]
    along -= np.median(along, axis=1, keepdims=True)
    edge = _RAGGED * np.hypot(np.roll(sides, reach, axis=1) - np.roll(sides, -reach, axis=1), along)
    return np.sqrt(np.minimum(crests, troughs) / (usual + edge**2 + _FAINTEST_MRAYL**2))


def _crests(depth_m: Floats, values: Floats, cement: Mask) -> Floats:
    """Pockets of fluid drown the troughs, so among them measure only how far the cement rises over its own level."""
    share = smoothed(cement, depth_m, *_WINDOW)
    pocketed = (share.min(axis=1) > _POCKETED[0]) & (np.median(share, axis=1) < _POCKETED[1])
    level = smoothed(values * cement, depth_m, *_WINDOW) / share.clip(_POCKETED[0])
    crests = smoothed(cement * (values - level).clip(0) ** 2, depth_m, *_WINDOW) / share.clip(_POCKETED[0])
    return np.sqrt(crests / (np.median(crests, axis=1, keepdims=True) + _FAINTEST_MRAYL**2)) * pocketed[:, None]


def _galaxies(depth_m: Floats, values: Floats, strength: Floats) -> Mask:
    """Mark the clear patches of fringes."""
    bodies = bodies_of(strength > _RIM)
    boxes, covered = scipy.ndimage.find_objects(bodies), np.zeros(strength.shape, bool)
    for number in np.unique(bodies[strength > _CLEAR]):
        rows = boxes[number - 1][0]
        body = bodies[rows] == number
        along = (strength[rows] * body).max(axis=1, keepdims=True)
        body &= along > _TAIL * along.max()
        if _has_crests(depth_m, values, rows, body):
            covered[rows] |= body
    return covered


def _has_crests(depth_m: Floats, values: Floats, rows: slice, body: Mask) -> bool:
    """Fluid can only lower the impedance, so a pocket, or a channel that ends or turns, has none."""
    reach, sector = rows_in(depth_m, _SIDES[0]), body.sum(axis=0) > 0
    beyond = np.r_[max(0, rows.start - reach) : rows.start, rows.stop : min(len(depth_m), rows.stop + reach)]
    if not len(beyond):
        return False
    crest = np.quantile(values[beyond][:, sector], _CREST, axis=0) + 2 * _FAINTEST_MRAYL
    return bool(np.mean((values[rows][:, sector] > crest)[body[:, sector]]) > 1 - _CREST)
