"""Solid, liquid or gas behind each pixel of an impedance map."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import GAS_MRAYL, SOLID_MRAYL, Reference
from cemcore.signals.depth import quantile, rows_in, running_mean
from cemcore.signals.likelihood import refined
from cemcore.signals.populations import ROUGH, Population, find_populations, roughness
from cemcore.signals.sections import as_reference, stated
from cemcore.signals.ultrasonic import ImpedanceMap, smoothed, window_shape

_LIGHTEST_CEMENT_MRAYL = 1.8
_HEAVIEST_LIGHT_CEMENT_MRAYL = 4.5
_WATER = Population(1.5, 0.3)
_WINDOWS = ((0.5, 0), (0.5, 11), (0.8, 11), (0.8, 21))  # metres by degrees


@dataclass(frozen=True, eq=False)
class Materials:
    """Rows by azimuths. What is neither solid nor gas is liquid."""

    solid: Mask
    gas: Mask
    by_texture: Mask  # solid although under the threshold
    references: tuple[Reference, ...]


def classify(case: Case, image: ImpedanceMap) -> Materials:
    depth, values = image.depth_m, image.bridged
    rough = roughness(image)
    fluid, cement = find_populations(image, rough)
    threshold, solid_references = _threshold(case, "solid_mrayl", depth, _solid_above(fluid, cement))
    usual_gas = Reference("gas_mrayl", GAS_MRAYL, "MRayl", "assumed", "The usual limit for gas.")
    gas_threshold, gas_references = _threshold(case, "gas_mrayl", depth, usual_gas)

    # Clipped alike on both sides, strong cement cannot outvote the fluid beside it, so an edge stays where it is.
    reach = np.maximum(threshold - np.float32((fluid or _WATER).impedance), 0.3)
    window = _window(image, float(np.median(threshold)), [each for each in (fluid, cement) if each])
    solid = smoothed((values - threshold).clip(-reach, reach), depth, *window) > 0

    automatic = np.isnan(stated(case, "solid_mrayl", "user").setting_at("solid_mrayl", depth))[:, None]
    if fluid and cement and cement.impedance > np.median(threshold):
        solid = np.where(automatic, refined(image, solid, threshold, fluid, cement), solid)
    by_texture = np.zeros_like(solid)
    # Texture is read over a wide window and swallows small pockets, so it is the last resort.
    if fluid and _needs_texture(fluid, cement, float(np.median(threshold))):
        by_texture = _rough_like_cement(image, rough, fluid) & ~solid & automatic
    solid |= by_texture
    over_gas = np.where(values < threshold, (values - gas_threshold).clip(-1, 0.5), 0)
    gas = ~solid & (smoothed(over_gas, depth, 0.5, 11) < -1e-3)
    return Materials(solid, gas, by_texture, solid_references + gas_references)


def _solid_above(fluid: Population | None, cement: Population | None) -> Reference:
    key = "solid_mrayl"
    if fluid:
        above_fluid = fluid.impedance + max(0.35, 1.5 * fluid.roughness)
        midway = (fluid.impedance + cement.impedance) / 2 if cement else np.inf
        if (
            cement
            and midway < SOLID_MRAYL - 0.1
            and (cement.impedance > SOLID_MRAYL + 0.2 or cement.rougher_than(fluid))
        ):
            note = f"Between smooth fluid of {fluid.impedance:.1f} and rough cement of {cement.impedance:.1f} MRayl."
            # Rough cement strays further than smooth fluid, so where the two are close it is given more room.
            room = 0.08 * (cement.impedance - fluid.impedance < 1)
            return Reference(key, round(max(midway - room, _LIGHTEST_CEMENT_MRAYL), 2), "MRayl", "measured", note)
        if min(above_fluid, midway) > SOLID_MRAYL:
            note = f"Raised above a smooth, heavy fluid of {fluid.impedance:.1f} MRayl."
            return Reference(key, round(min(above_fluid, midway), 2), "MRayl", "measured", note)
    return Reference(key, SOLID_MRAYL, "MRayl", "assumed", "The usual limit between liquid and solid.")


def _threshold(case: Case, key: str, depth_m: Floats, own: Reference) -> tuple[Floats, tuple[Reference, ...]]:
    """A column of thresholds: the user's, else one measured on the map, else the header's, else the usual."""
    values, references = np.full(len(depth_m), own.value), [own]
    for origin in ("header", "user"):
        only = stated(case, key, origin)
        given = only.setting_at(key, depth_m)
        holds = np.isfinite(given) & ((origin, own.origin) != ("header", "measured"))
        values[holds] = given[holds]
        used = [as_reference(case, each, "MRayl") for each in only.settings if each.value in given[holds]]
        references = used if holds.all() else used + references
    return values[:, None].astype(np.float32), tuple(references)


def _window(image: ImpedanceMap, threshold: float, populations: list[Population]) -> tuple[float, float]:
    """The smallest window over which noise seldom crosses the threshold. A larger one would lose narrow channels."""
    pixels = max(
        ((2.2 * each.roughness / (abs(each.impedance - threshold) + 0.01)) ** 2 for each in populations), default=1
    )
    for length_m, width_deg in _WINDOWS:
        if np.prod(window_shape(image.bridged, image.depth_m, length_m, width_deg)) >= pixels:
            break
    return length_m, width_deg


def _needs_texture(fluid: Population, cement: Population | None, threshold: float) -> bool:
    """No light cement stands out by its impedance, or a rough one lies under the threshold."""
    if cement is None or cement.impedance >= _HEAVIEST_LIGHT_CEMENT_MRAYL:
        return True
    return cement.impedance <= threshold and cement.rougher_than(fluid)


def _rough_like_cement(image: ImpedanceMap, rough: Floats, fluid: Population) -> Mask:
    """Cement that is no heavier than the mud. The edges of heavier cement are rough too, and are left out."""
    level = smoothed(image.bridged, image.depth_m, 0.8, 21)
    light = level > _LIGHTEST_CEMENT_MRAYL
    light &= smoothed(image.bridged > fluid.impedance + 2.2, image.depth_m, 1.4, 25) < 0.06
    rough_enough = light & (rough > ROUGH * fluid.roughness)
    # Noise alone makes scattered pixels rough, but not much of a ring for metres on end.
    if np.mean(running_mean(rough_enough.mean(axis=1), rows_in(image.depth_m, 3)) > 0.4) < 0.04:
        return np.zeros_like(light)
    # Edges are rough too. Where the cement is somewhat heavier, its impedance keeps pockets of fluid from passing.
    heavier = quantile(level[rough_enough][::7], 0.7) - fluid.impedance
    if heavier > 0.45:
        light &= smoothed(image.bridged, image.depth_m, 0.5, 11) > fluid.impedance + 0.35 * heavier
    return light & (rough > 0.42 * fluid.roughness + 0.58 * quantile(rough[rough_enough][::7]))
