"""Solid, liquid or gas behind each pixel of an impedance map.

Impedance alone cannot part light cement from heavy mud. Texture can: cement is rough from pixel to pixel, fluid smooth.
"""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import QUANTITIES, Reference
from cemcore.signals.depth import quantile, step_m
from cemcore.signals.sections import as_reference, stated
from cemcore.signals.ultrasonic import ImpedanceMap, smoothed

SOLID_MRAYL, GAS_MRAYL = 2.6, 0.3
_HEAVIEST_MUD_MRAYL = 3.1
_LIGHTEST_CEMENT_MRAYL = 1.8
_NOISIEST_FLUID_MRAYL = 0.65
_ROUGH = 1.35  # times the fluid's roughness


@dataclass(frozen=True, eq=False)
class Materials:
    """Rows by azimuths. What is neither solid nor gas is liquid."""

    solid: Mask
    gas: Mask
    by_texture: Mask  # solid although under the threshold
    references: tuple[Reference, ...]


@dataclass(frozen=True)
class _Fluid:
    impedance: float
    roughness: float


def classify(case: Case, image: ImpedanceMap) -> Materials:
    depth, values = image.depth_m, image.bridged
    roughness = _roughness(depth, values)
    fluid = _find_fluid(image, roughness)
    title = QUANTITIES["solid_mrayl"].title
    default = Reference(title, SOLID_MRAYL, "MRayl", "assumed", "The usual limit between liquid and solid.")
    if fluid and (above_mud := fluid.impedance + max(0.35, 1.2 * fluid.roughness)) > SOLID_MRAYL:
        note = f"Raised above a smooth, heavy fluid of {fluid.impedance:.1f} MRayl."
        default = Reference(title, round(above_mud, 2), "MRayl", "measured", note)
    threshold, solid_references = _threshold(case, "solid_mrayl", depth, default)
    gas_default = Reference(QUANTITIES["gas_mrayl"].title, GAS_MRAYL, "MRayl", "assumed", "The usual limit for gas.")
    gas_threshold, gas_references = _threshold(case, "gas_mrayl", depth, gas_default)

    # Averaging only along the pipe keeps a narrow channel. Clipping keeps strong cement from swamping a thin gap.
    margin = smoothed((values - threshold).clip(-1, 1), depth, 0.75)
    solid = margin > 0
    by_texture = np.zeros_like(solid)
    if fluid:
        lightest = max(_LIGHTEST_CEMENT_MRAYL, min(fluid.impedance + 0.5, 2.2))
        by_texture = ~solid & (roughness > _ROUGH * fluid.roughness + 0.05) & (smoothed(values, depth, 0.75) > lightest)
        by_texture &= smoothed(values > 5, depth, 1.5, 30) < 0.1
        by_texture &= np.isnan(stated(case, "solid_mrayl", "user").setting_at("solid_mrayl", depth))[:, None]
    gas = ~solid & ~by_texture & (smoothed(values, depth, 0.75) < gas_threshold)
    return Materials(solid | by_texture, gas, by_texture, solid_references + gas_references)


def _threshold(case: Case, key: str, depth_m: Floats, default: Reference) -> tuple[Floats, tuple[Reference, ...]]:
    """A column of thresholds. The user's always holds, and the header's unless the log shows it to be too low."""
    values, references = np.full(len(depth_m), default.value), [default]
    for origin in ("header", "user"):
        only = stated(case, key, origin)
        given = only.setting_at(key, depth_m)
        holds = given >= (default.value if (origin, default.origin) == ("header", "measured") else 0)
        values[holds] = given[holds]
        used = [each for each in only.settings if (given[holds] == each.value).any()]
        references = [as_reference(case, each, default.title, "MRayl") for each in used] + references * (
            not holds.all()
        )
    return values[:, None].astype(np.float32), tuple(references)


def _roughness(depth_m: Floats, values: Floats) -> Floats:
    """The local standard deviation, from steps along the pipe. Capping them keeps an edge from counting for much."""
    lag = max(1, round(0.15 / step_m(depth_m)))
    steps = np.abs(values - np.roll(values, lag, axis=0)).clip(0, 2)
    return smoothed(steps, depth_m, 1.5, 30) * np.float32(np.sqrt(np.pi) / 2)


def _find_fluid(image: ImpedanceMap, roughness: Floats) -> _Fluid | None:
    """The heaviest of the smooth populations that are light enough to be a liquid."""
    rows = np.flatnonzero(image.valid & ~image.in_collar)
    rows = rows[:: max(1, len(rows) // 1500)]
    level, rough = smoothed(image.bridged, image.depth_m, 1.5, 30)[rows].ravel(), roughness[rows].ravel()
    edges = np.arange(0.7, 9, 0.1)
    counts = np.convolve(np.histogram(level, edges)[0], [1, 2, 1], "same") / 4
    padded = np.pad(counts, 2)
    highest = np.lib.stride_tricks.sliding_window_view(padded, 5).max(axis=1)
    modes = edges[:-1][(counts == highest) & (counts > 0.002 * len(level))] + 0.05
    found = [_Fluid(quantile(level[near]), quantile(rough[near])) for near in np.abs(level - modes[:, None]) < 0.15]
    light = [each for each in found if each.impedance < _HEAVIEST_MUD_MRAYL]
    if not light:
        return None
    smoothest = min(each.roughness for each in found)
    fluids = [each for each in light if each.roughness <= min(1.2 * smoothest + 0.02, _NOISIEST_FLUID_MRAYL)]
    return fluids[-1] if fluids else None
