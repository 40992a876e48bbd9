"""Cement, weak solids, liquid or gas behind each pixel of an impedance map."""

from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Reference
from cemcore.signals import thresholds
from cemcore.signals.depth import SUSTAINED_M, rows_in, running_mean
from cemcore.signals.expected import steady_stretches
from cemcore.signals.likelihood import likely_cement
from cemcore.signals.populations import Survey
from cemcore.signals.thresholds import CEMENT_MRAYL, OVER_MUD_MRAYL, Thresholds, find_thresholds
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
    own_cover: Floats  # for each ring, the share that is nearer to the solids hereabouts than to fluid, however weak
    by_job: Mask  # for each ring, whether only the job says that its light solids are cement
    references: tuple[Reference, ...]


def classify(case: Case, image: ImpedanceMap) -> Materials:
    """Decide what lies behind each pixel, by the thresholds that the user, the job, the file and the map give."""
    survey, parts, references = Survey(image), [], []
    for where, rows in steady_stretches(case, thresholds.KEYS, image.depth_m, survey.neat_from_m):
        limits = find_thresholds(case, survey, image.depth_m[rows.start])
        references += [replace(each, top_m=where.top_m, bottom_m=where.bottom_m) for each in limits.references]
        parts.append(_classified(image, rows, limits, survey.bias_mrayl))
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return Materials(**arrays, references=tuple(references))


def _classified(image: ImpedanceMap, rows: slice, limits: Thresholds, bias_mrayl: Floats) -> dict[str, np.ndarray]:
    """The arrays of `Materials`, for a stretch that has one set of thresholds."""
    depth, values = image.depth_m[rows], image.bridged[rows]
    by_likelihood = None
    if limits.light_cement:  # first, while little else takes up memory
        read_at = (image.read_at[rows] - rows.start).clip(0, len(depth) - 1)
        by_likelihood = likely_cement(depth, values - bias_mrayl, read_at, limits.fluid, limits.light_cement)
    level = _denoised(depth, values)
    solid = level > limits.solid.value
    strength = _strength(depth, level, solid)

    def over(threshold: float) -> Mask:
        """A weak speck in strong cement is part of it, but weak solids between islands of cement are not."""
        strong = level > threshold
        strong |= smoothed(strong, depth, *_SIDE) > _SURROUNDED
        return solid & strong & (strength > threshold)

    # The beam blurs an edge, which lies where the impedance is midway between the two materials.
    by_user = limits.solid.origin == "user"
    solid &= by_user or level > (strength + limits.edge_fluid_mrayl) / 2
    if by_likelihood is not None:
        least = by_likelihood & over(limits.solid.high) if limits.solid.high else by_likelihood
        solid = cement = most = likely = by_likelihood
    elif limits.cement:
        cement, most, least = map(over, (limits.cement.value, *limits.cement.range))
        likely = cement & (values > (strength + limits.fluid.impedance) / 2)
    else:
        cement = least = most = likely = solid
    by_job = bool(limits.cement and limits.cement.origin == "expected")
    return {
        "solid": solid,
        "gas": ~solid & (level < limits.gas.value),
        "cement": cement,
        "least_cement": least,
        "most_cement": most,
        "likely_cement": likely,
        "light": cement & (~over(CEMENT_MRAYL) if by_job else strength < CEMENT_MRAYL) & (not by_user),
        "own_cover": solid.mean(axis=1) if limits.light_cement else _own_cover(depth, level - bias_mrayl, limits),
        "by_job": np.full(len(depth), by_job),
    }


def _own_cover(depth_m: Floats, level: Floats, limits: Thresholds) -> Floats:
    """The share of each ring over the midpoint between the fluid and the solids within a bed of it."""
    fluid_mrayl = limits.fluid.impedance
    solid = level > fluid_mrayl + OVER_MUD_MRAYL
    total, share = (running_mean(each.mean(axis=1), rows_in(depth_m, SUSTAINED_M)) for each in (level * solid, solid))
    solid_mrayl = np.divide(total, share, out=np.full_like(total, np.inf), where=total > share)
    midway = np.maximum((fluid_mrayl + solid_mrayl) / 2, fluid_mrayl + OVER_MUD_MRAYL)
    return (level > midway[:, None]).mean(axis=1)


def _strength(depth_m: Floats, level: Floats, solid: Mask) -> Floats:
    """The mean impedance of the solids around each pixel, or 0."""
    total, share = (smoothed(each, depth_m, *_SIDE) for each in (level * solid, solid))
    return np.divide(total, share, out=total, where=share > 0)


def _denoised(depth_m: Floats, values: Floats) -> Floats:
    level = smoothed(values, depth_m, *_NEIGHBOURS)
    level -= values
    np.clip(level, -_NOISE_MRAYL, _NOISE_MRAYL, out=level)
    level += values
    return level
