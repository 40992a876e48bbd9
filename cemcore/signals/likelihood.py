"""Light cement or fluid behind each pixel, by how likely each makes its reading and by what its neighbours are.

A threshold turns the low tail of a rough cement into pockets, and smoothing first wipes out the real ones.
"""

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.signals.depth import rows_in, running_mean
from cemcore.signals.populations import Population
from cemcore.signals.ultrasonic import smoothed

# Set on our simulator.
_NEIGHBOURS = (0.5, 15)  # metres by degrees
_LEVEL_M = 4  # the length over which each material's impedance is followed
_USUAL_SHARE = 0.1  # there, the well's own level of each counts as this share of a ring
_PULL = 4.0  # the log odds that unanimous neighbours add
_ROUNDS = 3
_BLUR = 0.1  # the share of the contrast that the beam mixes into a pixel near an edge
_LEAN = 0.2  # log odds in favour of cement, whose low tail would otherwise clump into pockets
_LEAN_SHARE = 1 / 3  # at most this share of what the mean pixel of fluid says, so that it cannot fill free pipe
_FLUID_TAIL = 1.5  # standard deviations; a lower reading fits rough cement better, but may be gas or a lighter fluid


def likely_cement(depth: Floats, values: Floats, read_at: Ints, fluid: Population, cement: Population) -> Mask:
    """Mark the pixels that are more likely cement than fluid. `read_at` is as in `ImpedanceMap`."""
    midway = (fluid.impedance + cement.impedance) / 2
    over = smoothed(values, depth, *_NEIGHBOURS) > midway
    levels = _level(depth, values, ~over, fluid), _level(depth, values, over, cement)
    return _vote(depth, read_at, _log_odds(values, fluid, cement, *levels))


def _level(depth_m: Floats, values: Floats, pixels: Mask, material: Population) -> Floats:
    """A column with a material's impedance around each ring, which mud solids, cure and a micro-annulus move."""
    total, share = (running_mean(each.mean(axis=1), rows_in(depth_m, _LEVEL_M)) for each in (values * pixels, pixels))
    return ((total + _USUAL_SHARE * material.impedance) / (share + _USUAL_SHARE)).astype(np.float32)[:, None]


def _vote(depth_m: Floats, read_at: Ints, log_odds: Floats) -> Mask:
    """The mean-field solution of a Markov random field, in which each pixel leans towards its neighbours."""
    # A clear reading outweighs its neighbours. The work is done in place, as a long map is large.
    own = log_odds.clip(-2 * _PULL, 2 * _PULL, out=log_odds)
    own /= 2  # half the log odds, whose tanh runs from -1 for fluid to 1 for cement
    own[read_at != np.arange(len(own))] = 0  # a copy of a ring is no further evidence
    belief = own.copy()
    for _ in range(_ROUNDS):
        belief = smoothed(np.tanh(belief, out=belief), depth_m, *_NEIGHBOURS)
        belief *= _PULL / 2
        belief += own
    return (belief > 0)[read_at]


def _log_odds(values: Floats, fluid: Population, cement: Population, fluid_level: Floats, level: Floats) -> Floats:
    contrast = level - fluid_level
    blur = _BLUR * np.abs(contrast) + np.finfo(np.float32).eps
    fluid_sd, cement_sd = np.hypot(blur, fluid.roughness), np.hypot(blur, cement.roughness)
    widening = np.log(cement_sd / fluid_sd)
    divergence = widening + ((fluid_sd**2 + contrast**2) / cement_sd**2 - 1) / 2
    lean = np.minimum(_LEAN, _LEAN_SHARE * divergence)
    values = np.maximum(values, fluid_level - _FLUID_TAIL * fluid.roughness)
    against_cement = ((values - level) / cement_sd) ** 2
    values -= fluid_level
    values /= fluid_sd
    return (np.square(values, out=values) - against_cement) / 2 + (lean - widening)
