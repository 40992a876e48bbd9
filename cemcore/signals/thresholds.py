"""The impedances that part gas, liquid, weak solids and cement at one depth, and where each came from.

They are fixed numbers unless the job says otherwise or the map clearly shows a heavy mud or a light cement, so that
cropping a log or losing an azimuth does not move them.
"""

from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.cases import Case
from cemcore.domain.settings import GAS_MRAYL, SOLID_MRAYL, Origin, Reference, Setting
from cemcore.signals import expected
from cemcore.signals.expected import Expected
from cemcore.signals.populations import HEAVIEST_MUD_MRAYL, ROUGHER, Population, Survey
from cemcore.signals.rings import LIGHT_MRAYL
from cemcore.signals.sections import as_reference

KEYS = ("solid_mrayl", "gas_mrayl", *expected.FLUID_KEYS, *expected.SLURRY_KEYS)
"""The settings that the thresholds depend on."""

# Midway between water and the weakest neat cement. On the Volve map, the solids that its interpreters call poor read
# 3.0 MRayl, and the weakest side of what they pass reads 3.5.
CEMENT_MRAYL = 3.4
USUAL_FLUID = Population(1.7, 0.35)  # a light mud, with the noise of Volve's free pipe
# What the shallow free pipe of the Volve map peaks at. Deeper it reads up to 2.1, so a map's peak moves with a crop.
_EDGE_FLUID_MRAYL = 1.3

# Set on our simulator.
_CEMENT_DOUBT_MRAYL = 0.1  # either way
OVER_MUD_MRAYL = 0.35  # the solid threshold clears a heavy mud by this much, and the cement threshold by twice it
_HEAVIEST_UNSEEN_MRAYL = 2.3  # of a fluid that makes no peak


@dataclass(frozen=True)
class Thresholds:
    """The thresholds of one stretch of a map, in MRayl, with the materials that they part."""

    gas: Reference
    solid: Reference
    cement: Reference | None  # None where every solid is cement
    fluid: Population
    light_cement: Population | None

    @property
    def references(self) -> list[Reference]:
        return [each for each in (self.solid, self.cement, self.gas) if each]

    @property
    def edge_fluid_mrayl(self) -> float:
        """What is taken to lie across the edge of a solid."""
        return self.fluid.impedance if self.solid.origin == "measured" else _EDGE_FLUID_MRAYL


def find_thresholds(case: Case, survey: Survey, depth_m: float) -> Thresholds:
    """Take the user's thresholds, else those that the map and the job call for, else the file's, else the usual."""
    stated, stated_gas = case.holding("solid_mrayl", depth_m), case.holding("gas_mrayl", depth_m)
    usual_gas = Reference("gas_mrayl", GAS_MRAYL, "MRayl", "assumed", "The usual limit for gas.")
    gas = as_reference(stated_gas, "MRayl") if stated_gas else usual_gas
    if stated and stated.origin == "user":
        return Thresholds(gas, _typed(stated, case, survey, depth_m), None, USUAL_FLUID, None)

    # Files carry the usual threshold unless the logging engineer chose another for the mud and the slurry.
    chosen = stated.value if stated and not np.isclose(stated.value, SOLID_MRAYL) else np.nan
    mud, slurry = expected.mud_mrayl(case, depth_m), expected.slurry_impedance(case, depth_m)
    fluid, light = _materials(survey, chosen, mud, slurry)
    solid = _solid_above(fluid, light, mud if np.isnan(chosen) else np.nan, slurry)
    if stated and not light and (solid.origin == "assumed" or stated.value >= solid.value):
        solid = as_reference(stated, "MRayl")
    neat_mrayl = max(CEMENT_MRAYL, solid.value, float(np.fmax(fluid.impedance, mud)) + 2 * OVER_MUD_MRAYL)
    if light:
        if not slurry and _may_be_mud(light, fluid):
            solid = replace(solid.widened(neat_mrayl + _CEMENT_DOUBT_MRAYL), wanted=expected.WANTED_SLURRY)
        return Thresholds(gas, solid, None, fluid, light)
    cement = _cement_above(neat_mrayl, solid.value, stated, slurry, depth_m >= survey.neat_from_m)
    return Thresholds(gas, solid, _with_resolution(cement, case, solid.value), fluid, None)


def _typed(solid: Setting, case: Case, survey: Survey, depth_m: float) -> Reference:
    """Note on a typed threshold the range that is expected: from just over the map's fluid, up to sure cement."""
    others = tuple(each for each in case.settings if (each.key, each.origin) != (solid.key, "user"))
    unaided = find_thresholds(replace(case, settings=others), survey, depth_m)
    low = min(unaided.solid.value, unaided.fluid.impedance + _CEMENT_DOUBT_MRAYL)
    high = max(CEMENT_MRAYL, (unaided.cement or unaided.solid).range[1])
    return replace(as_reference(solid, "MRayl"), expected_low=round(low, 2), expected_high=high)


def _materials(
    survey: Survey, chosen_mrayl: float, mud_mrayl: float, slurry: Expected | None
) -> tuple[Population, Population | None]:
    """The fluid, and the light cement unless the file or the job says that it is something else."""
    heaviest_mud = float(np.nanmax([HEAVIEST_MUD_MRAYL, chosen_mrayl, mud_mrayl + OVER_MUD_MRAYL]))
    if chosen_mrayl < SOLID_MRAYL:
        heaviest_mud = chosen_mrayl
    elif slurry and not np.fmax(chosen_mrayl, mud_mrayl) > slurry.low:  # mud is lighter than the slurry that moves it
        heaviest_mud = min(heaviest_mud, slurry.low)
    fluid = survey.fluid(heaviest_mud)
    light = survey.light_cement(fluid)
    if light is None or light.impedance <= np.fmax(chosen_mrayl, mud_mrayl) > SOLID_MRAYL:
        return fluid or USUAL_FLUID, None
    if slurry:
        is_weak_solids = light.impedance < min(slurry.low - OVER_MUD_MRAYL, CEMENT_MRAYL) or slurry.low > LIGHT_MRAYL
    else:
        is_weak_solids = survey.neat_from_m < np.inf and light.impedance < SOLID_MRAYL
    if is_weak_solids:
        return fluid or USUAL_FLUID, None
    return fluid or _unseen_fluid(survey.lightest_mrayl, light), light


def _unseen_fluid(lightest_mrayl: float, light: Population) -> Population:
    """A fluid with no peak of its own may hide close under a light cement, so it is as heavy as the map allows."""
    heaviest = min(_HEAVIEST_UNSEEN_MRAYL, light.impedance - OVER_MUD_MRAYL)
    impedance = max(USUAL_FLUID.impedance, min(lightest_mrayl, heaviest))
    return Population(impedance, max(USUAL_FLUID.roughness, light.roughness / ROUGHER))


def _may_be_mud(light: Population, fluid: Population) -> bool:
    if light.impedance < HEAVIEST_MUD_MRAYL - _CEMENT_DOUBT_MRAYL:
        return True
    return light.impedance < CEMENT_MRAYL + _CEMENT_DOUBT_MRAYL and not light.rougher_than(fluid)


def _solid_above(fluid: Population, light: Population | None, mud_mrayl: float, slurry: Expected | None) -> Reference:
    def reference(value: float, origin: Origin, note: str) -> Reference:
        return Reference("solid_mrayl", round(value, 2), "MRayl", origin, note)

    if light:
        note = f"Between fluid of {fluid.impedance:.1f} and light cement of {light.impedance:.1f} MRayl."
        return reference((fluid.impedance + light.impedance) / 2, "measured", note)
    over_fluid = float(np.fmax(fluid.impedance, mud_mrayl)) + OVER_MUD_MRAYL
    if over_fluid > SOLID_MRAYL:
        seen = f"a smooth, heavy fluid of {fluid.impedance:.1f}"
        heavy = f"the stated mud of {mud_mrayl:.2g}" if mud_mrayl > fluid.impedance else seen
        return reference(over_fluid, "measured", f"Raised above {heavy} MRayl.")
    if slurry and (lowered := max(slurry.low, over_fluid + OVER_MUD_MRAYL)) < SOLID_MRAYL:
        return reference(lowered, "expected", f"Lowered for {slurry.basis}.")
    return reference(SOLID_MRAYL, "assumed", "The usual limit between liquid and solid.")


def _cement_above(
    neat_mrayl: float, solid_mrayl: float, stated: Setting | None, slurry: Expected | None, below_neat: bool
) -> Reference:
    """Solids are cement from the least that their slurry should read, and surely so from the threshold for neat."""
    note = "Weaker solids are taken for mud solids or contaminated cement."
    if slurry:
        value = round(float(np.clip(slurry.low, solid_mrayl, neat_mrayl)), 2)
        note = f"As little as {slurry.basis} should read. {note}" if value < neat_mrayl else note
        return Reference("cement_mrayl", value, "MRayl", "expected", note)
    # The lighter slurry is pumped first. Above any neat cement, weak solids may be one that the map does not show.
    lowest = neat_mrayl if below_neat else solid_mrayl
    value = solid_mrayl if stated and stated.value < SOLID_MRAYL and not below_neat else neat_mrayl
    reference = Reference("cement_mrayl", round(value, 2), "MRayl", "assumed", note, lowest, neat_mrayl)
    return reference if below_neat else replace(reference, wanted=expected.WANTED_SLURRY)


def _with_resolution(cement: Reference, case: Case, solid_mrayl: float) -> Reference:
    """Widen the range by the threshold's own doubt or, on a map that was read from a print, by half a legend step."""
    channel = case.channel("impedance")
    doubt = max(_CEMENT_DOUBT_MRAYL, channel.traced.resolution / 2 if channel and channel.traced else 0)
    low, high = cement.range
    return replace(cement, low=round(max(low - doubt, solid_mrayl), 2), high=round(high + doubt, 2))
