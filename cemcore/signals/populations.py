"""The fluid and the lightest cement of a well, as its impedance map shows them.

Impedance alone cannot part light cement from heavy mud. Texture can: cement is rough from pixel to pixel, fluid smooth.
"""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.signals.depth import quantile, step_m
from cemcore.signals.ultrasonic import ImpedanceMap, smoothed, window_shape

ROUGH = 1.35  # times the fluid's roughness
_HEAVIEST_MUD_MRAYL = 3.1
_NOISIEST_FLUID_MRAYL = 0.65
_ROUGHEST_MRAYL = 1.1
_WINDOW = (0.5, 12)  # metres by degrees: smaller than a pocket
_MOST_ROWS = 1000


@dataclass(frozen=True)
class Population:
    """Pixels of one material. Both values are in MRayl; the roughness is a standard deviation."""

    impedance: float
    roughness: float

    def rougher_than(self, fluid: "Population") -> bool:
        """Noise may grow with impedance, so a second, heavier mud is rougher too, but only in proportion."""
        return self.roughness > fluid.roughness * max(ROUGH, 1.08 * self.impedance / fluid.impedance)


def roughness(image: ImpedanceMap) -> Floats:
    """The standard deviation around each pixel, from steps along the pipe. A cap keeps an edge from ruling."""
    lag = max(1, round(0.15 / step_m(image.depth_m)))
    steps = np.abs(image.bridged - np.roll(image.bridged, lag, axis=0)).clip(0, 2.5)
    # Bridged rows are copies of their neighbours, and say nothing about texture.
    fresh = smoothed(steps.max(axis=1, keepdims=True) > 0, image.depth_m, 1.4).clip(0.2)
    return smoothed(steps, image.depth_m, 1.4, 25) * (np.float32(np.sqrt(np.pi) / 2) / fresh)


def find_populations(image: ImpedanceMap, rough: Floats) -> tuple[Population | None, Population | None]:
    """The heaviest fluid, and the lightest cement that is common; None where the map shows none."""
    rows = np.flatnonzero(image.valid & ~image.in_collar)
    rows = rows[:: max(1, len(rows) // _MOST_ROWS)]
    level, square = (
        smoothed(each, image.depth_m, *_WINDOW)[rows].ravel() for each in (image.bridged, image.bridged**2)
    )
    pixels = np.prod(window_shape(image.bridged, image.depth_m, *_WINDOW))
    # The median scatter of a few pixels falls short of their standard deviation by this factor.
    scatter = np.sqrt((square - level**2).clip(0) * pixels / max(pixels - 5 / 3, 1))
    # A window across an edge has the impedance of neither side.
    pure = scatter < _ROUGHEST_MRAYL
    ring_level, ring_rough = image.bridged[rows].mean(axis=1), rough[rows].mean(axis=1)
    level, scatter, rough = level[pure], scatter[pure], rough[rows].ravel()[pure]

    found = {}
    # A little fluid hides in the shoulder of a light cement's peak, but not among the smoothest pixels.
    for mode in np.union1d(_modes(level), _modes(level[rough <= quantile(rough, 0.08)])):
        near = np.abs(level - mode) < 0.16
        # The other two figures find smooth fluid that shares its impedance with rough cement.
        rings = ring_rough[np.abs(ring_level - mode) < 0.3]
        smoothest_rings = 1.1 * quantile(rings, 0.03) if len(rings) > 50 else np.inf
        texture = min(quantile(scatter[near]), 1.5 * quantile(rough[near], 0.1), smoothest_rings)
        found[Population(quantile(level[near]), texture)] = level[np.abs(level - mode) < 0.5]

    limit = min(1.25 * min((each.roughness for each in found), default=0) + 0.02, _NOISIEST_FLUID_MRAYL)
    fluids = [each for each in found if each.impedance < _HEAVIEST_MUD_MRAYL and each.roughness <= limit]
    fluid = fluids[-1] if fluids else None
    # The blurred edges of the fluid make a small peak beside it, which must not be credited with the fluid's pixels.
    lightest = fluid.impedance + 0.45 if fluid else 2.2
    solids = {each: np.sum(levels > lightest) for each, levels in found.items() if each.impedance > lightest}
    return fluid, next((each for each, share in solids.items() if share >= 0.5 * max(solids.values())), None)


def _modes(level: Floats) -> Floats:
    edges = np.arange(0.7, 10, 0.1)
    counts = np.convolve(np.histogram(level, edges)[0], [1, 2, 1], "same") / 4
    highest = np.lib.stride_tricks.sliding_window_view(np.pad(counts, 3), 7).max(axis=1)
    return edges[:-1][(counts == highest) & (counts > max(5, 0.002 * len(level)))] + 0.05
