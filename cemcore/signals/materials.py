"""Cement, weak solids, liquid or gas behind each pixel of an impedance map."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Reference
from cemcore.signals.likelihood import likely_cement
from cemcore.signals.thresholds import CEMENT_MRAYL, find_thresholds
from cemcore.signals.ultrasonic import ImpedanceMap, smoothed

# Set on our simulator and on the Volve map.
_NEIGHBOURS = (0.5, 11)  # metres by degrees
_SIDE = (1, 45)  # over which the solids are judged, so that a weak side counts and a weak speck does not
_SURROUNDED = 0.45  # the share of that side which must be strong for a weak pixel to be only a speck
_NOISE_MRAYL = 0.5  # the furthest that a pixel is moved towards its neighbours, so that an edge stays where it is


@dataclass(frozen=True, eq=False)
class Materials:
    """Rows by azimuths. What is neither solid nor gas is liquid, and a solid that is no cement is a weak one."""

    solid: Mask
    gas: Mask
    cement: Mask
    least_cement: Mask  # with the threshold at the top of its plausible range
    most_cement: Mask  # and at the bottom
    likely_cement: Mask  # with no allowance for noise at its edges, so that its share is right on average
    light: Mask  # cement that is lighter than the usual threshold
    references: tuple[Reference, ...]


def classify(case: Case, image: ImpedanceMap) -> Materials:
    """Decide what lies behind each pixel, by the thresholds that the user, the file and the map give."""
    limits = find_thresholds(case, image)
    by_likelihood = None
    if limits.light_cement:  # first, while little else takes up memory
        by_likelihood = likely_cement(image, limits.bias_mrayl, limits.fluid, limits.light_cement)
    level = _denoised(image)
    solid = level > limits.solid
    strength = _strength(image.depth_m, level, solid)
    # The beam blurs an edge, which lies where the impedance is midway between the two materials.
    solid &= limits.by_user | (level > (strength + limits.edge_fluid_mrayl) / 2)

    def over(threshold: Floats) -> Mask:
        """A weak speck in strong cement is part of it, but weak solids between islands of cement are not."""
        strong = level > threshold
        strong |= smoothed(strong, image.depth_m, *_SIDE) > _SURROUNDED
        return solid & (limits.by_user | (strong & (strength > threshold)))

    cement, least, most = over(limits.cement), over(limits.highest_cement), over(limits.lowest_cement)
    likely = cement & (limits.by_user | (image.bridged > (strength + limits.fluid.impedance) / 2))
    if by_likelihood is not None:
        solid = cement = most = likely = np.where(limits.by_user, cement, by_likelihood)
        least = cement & (least | (limits.highest_cement == limits.cement))
    light = cement & (strength < CEMENT_MRAYL) & ~limits.by_user
    return Materials(solid, ~solid & (level < limits.gas), cement, least, most, likely, light, limits.references)


def _strength(depth_m: Floats, level: Floats, solid: Mask) -> Floats:
    """The mean impedance of the solids around each pixel, or 0."""
    total, share = (smoothed(each, depth_m, *_SIDE) for each in (level * solid, solid))
    return np.divide(total, share, out=total, where=share > 0)


def _denoised(image: ImpedanceMap) -> Floats:
    level = smoothed(image.bridged, image.depth_m, *_NEIGHBOURS)
    level -= image.bridged
    np.clip(level, -_NOISE_MRAYL, _NOISE_MRAYL, out=level)
    level += image.bridged
    return level
