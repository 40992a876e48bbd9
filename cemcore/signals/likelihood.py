"""Cement or fluid behind each pixel, by how likely each makes its reading and by what its neighbours are.

A threshold turns the low tail of a rough cement into pockets, and smoothing first wipes out the real ones.
"""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import rows_in, running_mean
from cemcore.signals.populations import Population
from cemcore.signals.ultrasonic import ImpedanceMap, smoothed

_NEIGHBOURS = (0.5, 15)  # metres by degrees
_STRIPE = (3, 6)
_SAME_CEMENT = 0.7  # of its usual impedance; a lighter solid is another material
_PULL = 4.0  # the log odds that unanimous neighbours add
_ROUNDS = 3
_SUREST = 8.0  # log odds; over the pull, so that a clear reading stands alone
_BLUR = 0.1  # the share of the contrast that the beam mixes into a pixel near an edge
_MOTTLE = 1.15  # cement also varies over more than the window in which its roughness is measured
_LEAN = 0.3  # log odds in favour of cement, whose low tail would otherwise clump into pockets
_USUAL_WEIGHT = 0.05  # the well's cement counts as this share of a ring


def refined(image: ImpedanceMap, solid: Mask, threshold: Floats, fluid: Population, cement: Population) -> Mask:
    """`solid`, which the threshold gave, decided again wherever the two populations account for the map."""
    level = _cement_level(image, solid, cement)
    likely = _likely_solid(image, fluid, cement, level)
    # In rings that seem mostly solid, what stays under the threshold for metres may be a thin channel or a second mud.
    cemented = running_mean(likely.mean(axis=1), rows_in(image.depth_m, _STRIPE[0])) > 0.5
    suspect = cemented[:, None] & (smoothed(image.bridged, image.depth_m, *_STRIPE) < threshold)
    suspect |= (level < _SAME_CEMENT * cement.impedance)[:, None]
    return (suspect & solid) | (~suspect & likely)


def _cement_level(image: ImpedanceMap, solid: Mask, cement: Population) -> Floats:
    """The impedance of the solid around each row, which cure and a micro-annulus move. With none, it is the well's."""
    rows = rows_in(image.depth_m, 4)
    total, share = (running_mean(each.mean(axis=1), rows) for each in (image.bridged * solid, solid))
    return ((total + _USUAL_WEIGHT * cement.impedance) / (share + _USUAL_WEIGHT)).astype(np.float32)


def _likely_solid(image: ImpedanceMap, fluid: Population, cement: Population, level: Floats) -> Mask:
    """The mean-field solution of a Markov random field of two normal populations. `level` is the cement's by row."""
    own = _log_odds(image.bridged, fluid, cement, level[:, None]).clip(-_SUREST, _SUREST) / 2
    own[image.read_at != np.arange(len(level))] = 0  # a copy of a ring is no further evidence
    belief = own  # half the log odds, whose tanh runs from -1 for fluid to 1 for cement
    for _ in range(_ROUNDS):
        belief = own + _PULL / 2 * smoothed(np.tanh(belief), image.depth_m, *_NEIGHBOURS)
    return (belief > 0)[image.read_at]


def _log_odds(values: Floats, fluid: Population, cement: Population, level: Floats) -> Floats:
    contrast = level - fluid.impedance
    blur = (_BLUR * np.abs(contrast)).clip(0.01)
    fluid_sd, cement_sd = np.hypot(blur, fluid.roughness), np.maximum(blur, _MOTTLE * cement.roughness)
    widening = np.log(cement_sd / fluid_sd)
    # The lean stays well under what the mean pixel of fluid says against cement, so that it cannot fill free pipe.
    divergence = widening + ((fluid_sd**2 + contrast**2) / cement_sd**2 - 1) / 2
    lean = np.minimum(_LEAN, divergence / 3)
    # A reading far under the fluid's fits rough cement better, but may be gas or a lighter fluid.
    values = np.maximum(values, fluid.impedance - 1.5 * fluid.roughness)
    return (((values - fluid.impedance) / fluid_sd) ** 2 - ((values - level) / cement_sd) ** 2) / 2 + (lean - widening)
