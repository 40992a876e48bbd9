"""The fluid and the light cement of a well, as its impedance map shows them.

A material counts only if it makes a narrow peak of its own in the histogram of the map. Mud solids and contaminated
cement spread over all impedances and make none, so they move no threshold. Impedance alone cannot part light cement
from heavy mud. Texture can: cement is rougher from pixel to pixel.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.settings import SOLID_MRAYL
from cemcore.signals.depth import SUSTAINED_M, quantile, rows_in, running_median, step_m
from cemcore.signals.rings import LIGHT_MRAYL
from cemcore.signals.ultrasonic import ImpedanceMap, columns_in

# Rules of thumb, in MRayl.
HEAVIEST_MUD_MRAYL = 3.1
_LIGHTEST_LIQUID_MRAYL = 1.0
_LIGHTEST_CEMENT_MRAYL = 2.25  # lighter foams exist, but the map cannot tell them from mud

# Set on our simulator.
_MOST_RINGS = 3000  # a longer map is sampled
_BIAS_WAVES = 2  # an off-centre tool gives one wave round the pipe, and oval casing two
_RAGGED_BIAS_MRAYL = 0.25  # the scatter beside those waves; the edges of a channel leave more
_CELL = (0.5, 12)  # metres by degrees: smaller than a pocket of fluid
_MIXED_MRAYL = 1.1  # a cell that scatters more holds two materials
_FLAT = 0.7  # so does one whose neighbours on opposite sides differ by more than this share of its scatter
_BLUR_MRAYL = 0.12  # of the histogram, whose bins are half as wide
_LEAST_SHARE = 0.03  # of the cells, for a peak to count
_FLANK = 1.6  # the flank of a peak is followed up to this many times its impedance
_WIDEST_PEAK = 0.15  # of its impedance: simulated cements vary by up to 0.12, and Volve's weak solids by 0.19 or more
_SMOOTHEST = 0.1  # the share of the cells in which a little fluid is looked for
_LEAST_OF_SMOOTHEST = 0.25  # of those, for a peak to count; less may be the troughs of galaxies, or the rim of gas
_LEAST_MUD_M = 25  # the least length of the smoothest rings, in which a heavy mud is looked for
_NOISIEST_MUD_MRAYL = 0.65
ROUGHER = 1.2  # materials whose roughness differs by less than this factor are equally rough


@dataclass(frozen=True)
class Population:
    """Pixels of one material. Both values are in MRayl; the roughness is a standard deviation."""

    impedance: float
    roughness: float

    def rougher_than(self, other: "Population") -> bool:
        """Say whether its texture sets it apart from the other material."""
        return self.roughness > ROUGHER * other.roughness


class Survey:
    """What the valid rings of a map show of its materials. A material is None where it makes no clear peak."""

    def __init__(self, image: ImpedanceMap) -> None:
        rows = np.flatnonzero(image.valid & ~image.in_collar)
        sample = rows[:: 1 + len(rows) // _MOST_RINGS]
        self._rings, self._length_m = image.bridged[sample], max(len(rows), 1) * step_m(image.depth_m)
        self.bias_mrayl = _bias(self._rings) if len(rows) else np.zeros(image.bridged.shape[1], np.float32)
        self._cells = _cells(image, sample, self.bias_mrayl)
        self._peaks = _peaks(self._cells)
        self.lightest_mrayl = quantile(self._cells.level, _LEAST_SHARE)  # whatever those cells are
        sustained = running_median(image.bridged.mean(axis=1)[rows], rows_in(image.depth_m, SUSTAINED_M))
        self.neat_from_m = float(image.depth_m[rows][sustained > LIGHT_MRAYL].min(initial=np.inf))

    def fluid(self, heaviest_mud_mrayl: float) -> Population | None:
        """The heaviest material that is too light for cement, or light enough for mud and as smooth as any."""
        fluids = [
            each
            for each in (*self._smooth_peaks, *self._peaks)
            if each.impedance < heaviest_mud_mrayl
            and (each.impedance < _LIGHTEST_CEMENT_MRAYL or each.roughness < _NOISIEST_MUD_MRAYL)
        ]
        smooth = [each for each in fluids if not any(each.rougher_than(other) for other in fluids)]
        return max(smooth, key=lambda each: each.impedance, default=None)

    def light_cement(self, fluid: Population | None) -> Population | None:
        """The lightest material that is no fluid, unless it is neat cement."""
        cells, found = self._cells, self._peaks
        if fluid:
            # A foam that hides beside the fluid's peak shows among the rough cells.
            rough = cells.texture > ROUGHER * fluid.roughness
            found = [each for each in found if _stands_out(each, fluid)]
            blended = not found or found[0].impedance < SOLID_MRAYL
            if blended and rough.mean() > _SMOOTHEST:
                found = [each for each in _peaks(cells.among(rough)) if _stands_out(each, fluid)] or found
        light = next((each for each in found if _LIGHTEST_CEMENT_MRAYL < each.impedance < LIGHT_MRAYL), None)
        return None if light is None or self._is_clipped(light) else light

    @cached_property
    def _smooth_peaks(self) -> list[Population]:
        """A little fluid hides in the shoulder of a light cement's peak, but not among the smoothest cells or rings."""
        cells, ring_share = self._cells, float(np.clip(_LEAST_MUD_M / self._length_m, _SMOOTHEST, 1))
        pockets, rings = (
            _peaks(cells.among(texture <= quantile(texture, share)), _LEAST_OF_SMOOTHEST)
            for texture, share in ((cells.texture, _SMOOTHEST), (cells.ring_texture, ring_share))
        )
        # Any map has smooth spots of any impedance, so heavy ones count only beside a clear, rougher material.
        return rings + [
            each
            for each in pockets
            if each.impedance < _LIGHTEST_CEMENT_MRAYL
            or any(x.impedance > max(each.impedance, SOLID_MRAYL) and x.rougher_than(each) for x in self._peaks)
        ]

    def _is_clipped(self, material: Population) -> bool:
        """Say whether the map saturates so close over the material that its peak may be stronger cement."""
        ceiling = float(self._rings.max())
        is_close = material.impedance + 2 * material.roughness > ceiling
        return is_close and bool(np.mean(self._rings == ceiling) > _LEAST_SHARE)


def _bias(rings: Floats) -> Floats:
    """The smooth waves round the pipe that most rings share. There are none if what they share has sharp edges."""
    shared = np.median(rings - rings.mean(axis=1, keepdims=True), axis=0)
    shared -= shared.mean()
    spectrum = np.fft.rfft(shared)
    waves = np.fft.irfft(spectrum[: _BIAS_WAVES + 1], len(shared)).astype(np.float32)
    resolved = len(spectrum) > 2 * (_BIAS_WAVES + 1)  # on fewer azimuths any channel is such a wave
    return waves if resolved and np.std(shared - waves) < _RAGGED_BIAS_MRAYL else np.zeros_like(waves)


@dataclass(frozen=True, eq=False)
class _Cells:
    """Small patches of one material each, with their mean and scatter, the scatter beside them, and their ring's."""

    level: Floats
    scatter: Floats
    texture: Floats
    ring_texture: Floats
    pixels: int

    def among(self, chosen: Mask) -> "_Cells":
        level, scatter, texture, ring_texture = self.level, self.scatter, self.texture, self.ring_texture
        return _Cells(level[chosen], scatter[chosen], texture[chosen], ring_texture[chosen], self.pixels)


def _cells(image: ImpedanceMap, rows: Ints, bias: Floats) -> _Cells:
    # A cell needs a pixel on either side of its centre.
    length, width = max(rows_in(image.depth_m, _CELL[0]), 3), max(columns_in(image.bridged, _CELL[1]), 3)

    def mean(shift: int, power: int = 1) -> Floats:
        window = (rows[:, None] + shift + np.arange(length) - length // 2).clip(0, len(image.depth_m) - 1)
        along = ((image.bridged[window] - bias) ** power).mean(axis=1)
        return scipy.ndimage.uniform_filter1d(along, width, axis=1, mode="wrap")

    level, pixels = mean(0), length * width
    scatter = np.sqrt((mean(0, power=2) - level**2).clip(0) * pixels / (pixels - 1))
    down, aside = (length + 1) // 2, (width + 1) // 2
    across = np.hypot(mean(down) - mean(-down), np.roll(level, aside, axis=1) - np.roll(level, -aside, axis=1))
    # A cell that was chosen for its own scatter would seem smoother, or rougher, than its material.
    texture = (np.roll(scatter, width, axis=1) + np.roll(scatter, -width, axis=1)) / 2
    cells = _Cells(level, scatter, texture, np.broadcast_to(scatter.mean(axis=1, keepdims=True), level.shape), pixels)
    return cells.among((scatter < _MIXED_MRAYL) & (across <= _FLAT * scatter))


def _peaks(cells: _Cells, least_share: float = _LEAST_SHARE) -> list[Population]:
    """The materials that make a peak in the histogram of the cells, from the lightest, without gas.

    A peak falls to half its height on both sides. One that is heavy enough for cement must be narrow too.
    """
    edges = np.arange(0, 2 * LIGHT_MRAYL, _BLUR_MRAYL / 2)
    counts = np.histogram(cells.level, edges)[0].astype(float)
    density, found = scipy.ndimage.gaussian_filter1d(counts, 2), []
    for top in np.flatnonzero((density > np.roll(density, 1)) & (density >= np.roll(density, -1))):
        low = np.flatnonzero(density < density[top] / 2)
        first, last = low[low < top].max(initial=0), low[low > top].min(initial=len(density) - 1)
        near = (cells.level > edges[first]) & (cells.level < edges[last + 1])
        if density[first : last + 1].max() == density[top] and near.mean() >= least_share:
            found.append(Population(quantile(cells.level[near]), quantile(cells.scatter[near])))
    following = [*(each.impedance for each in found), np.inf][1:]
    return [
        peak
        for peak, next_mrayl in zip(found, following, strict=True)
        if peak.impedance > _LIGHTEST_LIQUID_MRAYL
        and (peak.impedance < _LIGHTEST_CEMENT_MRAYL or _is_narrow(cells, peak, next_mrayl))
    ]


def _is_narrow(cells: _Cells, peak: Population, next_mrayl: float) -> bool:
    """Judged on the upper flank, as mixtures with fluid blur the lower one, and without what noise explains."""
    end = min(_FLANK * peak.impedance, (peak.impedance + next_mrayl) / 2)
    flank = cells.level[(cells.level >= peak.impedance) & (cells.level < end)] - peak.impedance
    return bool(np.mean(flank**2) - peak.roughness**2 / cells.pixels < (_WIDEST_PEAK * peak.impedance) ** 2)


def _stands_out(material: Population, fluid: Population) -> bool:
    """Noise may grow with impedance, so a second, heavier mud is rougher than the first too, but only in proportion."""
    if material.impedance > max(HEAVIEST_MUD_MRAYL, fluid.impedance + fluid.roughness):
        return True
    in_proportion = material.roughness / fluid.roughness <= material.impedance / fluid.impedance
    return material.rougher_than(fluid) and (material.impedance > SOLID_MRAYL or not in_proportion)
