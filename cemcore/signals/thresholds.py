"""The impedances that part gas, liquid, weak solids and cement, and where each came from.

They are fixed numbers unless the map clearly shows a heavy mud or a light cement, so that cropping a log or losing an
azimuth does not move them.
"""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import GAS_MRAYL, SOLID_MRAYL, Origin, Reference, in_force
from cemcore.signals.depth import quantile
from cemcore.signals.populations import HEAVIEST_MUD_MRAYL, Population, Populations, find_populations
from cemcore.signals.sections import as_reference, stated
from cemcore.signals.ultrasonic import ImpedanceMap

# Midway between water and the weakest neat cement. On the Volve map, the solids that its interpreters call poor read
# 3.0 MRayl, and the weakest side of what they pass reads 3.5.
CEMENT_MRAYL = 3.4
USUAL_FLUID = Population(1.7, 0.35)  # a light mud, with the noise of Volve's free pipe
# What the shallow free pipe of the Volve map peaks at. Deeper it reads up to 2.1, so a map's peak moves with a crop.
_EDGE_FLUID_MRAYL = 1.3

# Set on our simulator.
_CEMENT_DOUBT_MRAYL = 0.1  # either way
_OVER_MUD_MRAYL = 0.35  # the solid threshold clears a heavy mud by this much, and the cement threshold by twice it
_HEAVIEST_UNSEEN_MRAYL, _FLUID_ROUGHNESS = 2.3, 0.75  # of a fluid that makes no peak; the latter over the cement's
_MUDLIKE_MRAYL = 3.0  # a lighter cement may be a second, noisier mud
_NOISY_FLUID_MRAYL = 0.5  # on such a map, texture hardly tells a light cement from weak solids


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Each threshold is a column with a value for each ring, in MRayl."""

    gas: Floats
    solid: Floats
    cement: Floats
    lowest_cement: Floats  # the plausible range of `cement`
    highest_cement: Floats
    by_user: Mask
    fluid: Population
    edge_fluid_mrayl: float  # what is taken to lie across the edge of a solid
    light_cement: Population | None
    bias_mrayl: Floats
    references: tuple[Reference, ...]


def find_thresholds(case: Case, image: ImpedanceMap) -> Thresholds:
    """Take the user's thresholds, else those that the map's materials call for, else the file's, else the usual."""
    depth = image.depth_m
    header, user = _stated(case, "solid_mrayl", depth)
    # Files carry the usual threshold unless the logging engineer chose another for the mud and the slurry.
    chosen = quantile(header[~np.isclose(header, SOLID_MRAYL)])
    mud = quantile(case.setting_at("mud_mrayl", depth))
    lowered = chosen < SOLID_MRAYL
    heaviest_mud = chosen if lowered else float(np.nanmax([HEAVIEST_MUD_MRAYL, chosen, mud + _OVER_MUD_MRAYL]))
    found = find_populations(image, heaviest_mud)
    light = _light_cement(found, float(np.fmax(chosen, mud)))
    fluid = found.fluid or (_unseen_fluid(found.lightest_mrayl, light) if light else USUAL_FLUID)

    neat_mrayl = max(CEMENT_MRAYL, float(np.fmax(fluid.impedance, mud)) + 2 * _OVER_MUD_MRAYL)
    own = _solid_above(fluid, light, mud if np.isnan(chosen) else np.nan)
    if light and _may_be_mud(light, found.fluid or USUAL_FLUID):
        own = own.widened(neat_mrayl + _CEMENT_DOUBT_MRAYL)
    if own.origin == "measured":
        header = np.where((header >= own.value) & (light is None), header, np.nan)
    solid, solid_references = _in_force(case, own, header, user)
    usual_gas = Reference("gas_mrayl", GAS_MRAYL, "MRayl", "assumed", "The usual limit for gas.")
    gas, gas_references = _in_force(case, usual_gas, *_stated(case, "gas_mrayl", depth))

    neat = np.maximum(solid, neat_mrayl)
    if light:
        limits = solid, solid, np.full_like(solid, own.high or own.value)
    elif found.has_neat_cement:
        limits = neat, np.maximum(solid, neat - _CEMENT_DOUBT_MRAYL), neat + _CEMENT_DOUBT_MRAYL
    else:
        # With no neat cement to compare them with, weak solids may be a light cement that the map is too noisy to show.
        limits = solid if lowered else neat, solid, neat + _CEMENT_DOUBT_MRAYL
    by_user = np.isfinite(user)[:, None]
    cement, lowest, highest = (np.where(by_user, solid, each) for each in limits)

    assumed = [] if light or by_user.all() else [_cement_above(*(each[~by_user] for each in limits))]
    references = (*solid_references, *assumed, *gas_references)
    edge = fluid.impedance if own.origin == "measured" else _EDGE_FLUID_MRAYL
    return Thresholds(gas, solid, cement, lowest, highest, by_user, fluid, edge, light, found.bias_mrayl, references)


def _light_cement(found: Populations, stated_fluid_mrayl: float) -> Population | None:
    """The light cement of the map, unless the file calls it fluid or it is the weak solids above a neat cement."""
    light, fluid = found.light_cement, found.fluid
    if light is None or (light.impedance <= stated_fluid_mrayl > SOLID_MRAYL):
        return None
    noisy = fluid is not None and fluid.roughness > _NOISY_FLUID_MRAYL and not light.rougher_than(fluid)
    return None if found.has_neat_cement and (noisy or light.impedance < SOLID_MRAYL) else light


def _unseen_fluid(lightest_mrayl: float, light: Population) -> Population:
    """A fluid with no peak of its own may hide close under a light cement, so it is as heavy as the map allows."""
    heaviest = min(_HEAVIEST_UNSEEN_MRAYL, light.impedance - _OVER_MUD_MRAYL)
    impedance = max(USUAL_FLUID.impedance, min(lightest_mrayl, heaviest))
    return Population(impedance, max(USUAL_FLUID.roughness, _FLUID_ROUGHNESS * light.roughness))


def _may_be_mud(light: Population, fluid: Population) -> bool:
    if light.impedance < _MUDLIKE_MRAYL:
        return True
    return light.impedance < CEMENT_MRAYL + _CEMENT_DOUBT_MRAYL and not light.rougher_than(fluid)


def _solid_above(fluid: Population, light: Population | None, mud_mrayl: float) -> Reference:
    def reference(value: float, origin: Origin, note: str) -> Reference:
        return Reference("solid_mrayl", round(value, 2), "MRayl", origin, note)

    if light:
        note = f"Between fluid of {fluid.impedance:.1f} and light cement of {light.impedance:.1f} MRayl."
        return reference((fluid.impedance + light.impedance) / 2, "measured", note)
    if fluid.impedance + _OVER_MUD_MRAYL > SOLID_MRAYL and not mud_mrayl > fluid.impedance:
        note = f"Raised above a smooth, heavy fluid of {fluid.impedance:.1f} MRayl."
        return reference(fluid.impedance + _OVER_MUD_MRAYL, "measured", note)
    if mud_mrayl + _OVER_MUD_MRAYL > SOLID_MRAYL:
        return reference(
            mud_mrayl + _OVER_MUD_MRAYL, "measured", f"Raised above the stated mud of {mud_mrayl:g} MRayl."
        )
    return reference(SOLID_MRAYL, "assumed", "The usual limit between liquid and solid.")


def _cement_above(*columns: Floats) -> Reference:
    value, low, high = (round(quantile(each), 2) for each in columns)
    note = (
        "Weaker solids are taken for mud solids or contaminated cement. A solid threshold that you enter replaces it."
    )
    return Reference("cement_mrayl", value, "MRayl", "assumed", note, low, high)


def _stated(case: Case, key: str, depth_m: Floats) -> tuple[Floats, Floats]:
    """The header's and the user's value at each depth, or NaN."""
    return stated(case, key, "header").setting_at(key, depth_m), stated(case, key, "user").setting_at(key, depth_m)


def _in_force(case: Case, own: Reference, header: Floats, user: Floats) -> tuple[Floats, tuple[Reference, ...]]:
    """A column of thresholds, with the references that it uses: the user's, else the header's, else `own`."""
    values, references = np.full(len(user), own.value), [own]
    given: dict[Origin, Floats] = {"header": header, "user": user}
    for origin, column in given.items():
        holds = np.isfinite(column)
        values[holds] = column[holds]
        settings = in_force(stated(case, own.key, origin).settings, own.key)
        used = [as_reference(each, "MRayl") for each in settings if each.value in column[holds]]
        references = used if holds.all() else used + references
    return values[:, None].astype(np.float32), tuple(references)
