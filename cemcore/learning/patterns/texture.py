"""What each metre of the map, the VDL and the curves looks like, as numbers that any tool would give alike.

Scales are in metres, turns, microseconds and kilohertz. No number depends on the bearing of a pattern, on which way the
azimuth is counted, or on a waveform's gain. Amplitudes are logarithms, with a floor under which all is noise.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
import scipy

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import SYNTHESISED, Case, Channel, ChannelSummary, Source
from cemcore.domain.intervals import segments
from cemcore.domain.roles import measurement
from cemcore.learning.method import Assessment, FeatureSet
from cemcore.signals.depth import middle_m, quantile, rows_in, running_median, step_m
from cemcore.signals.gate import WILDEST, find_gate
from cemcore.signals.spectra import (
    BANDS,
    CYCLES_PER_M,
    ROWS_PER_M,
    WINDOW_M,
    by_wavelength,
    on_grid,
    overlapping_bands,
    periodic,
    spectra,
)
from cemcore.signals.ultrasonic import failed_fits

LEVEL = ".level"  # ends the name of a curve's mean, from which the shape of a longer stretch is read

# The floors and the bands were chosen on patterns planted in simulated wells.
_MAP_FLOOR_MRAYL, _HELIX_FLOOR = 0.05, 0.017  # the second is of the logarithm of the impedance
_VDL_FLOOR, _CURVE_FLOOR = 0.02, 0.03  # as shares of the loud traces, and of a curve's range
_FAINTEST_MRAYL = 0.5  # added to the impedance before its logarithm is taken, or the noise of gas would swamp the rest
_LOBES = np.array([0, 1, 2, 4, 8, 14])  # the centres of the bands, in cycles around the pipe
_MOST_LOBES, _HELIX_LOBES = 17, 8  # the first is what a tool with 36 azimuths resolves
_PATCH_LENGTHS_M, _SIDES, _PATCH_FLOOR = (3, 8), 7, 0.03  # these were chosen on the galaxies of the Volve map
_RIDGES, _RIDGE_FLOOR_MRAYL = 12, 1.0  # a ridge is measured against the impedance a twelfth of a turn to either side
_TURNS_PER_M = np.array([1 / 16, 1 / 6, 1 / 2.5, 1, 2])
_TIMES_US, _KHZ = np.arange(100, 1300, 125), np.arange(0, 45, 5)  # of the wavelets that a trace is compared with
_WAVELET_US = 55  # their standard deviation, at which neighbours overlap both in time and in frequency
_TIME_BANDS_US, _KHZ_BANDS = np.array([100, 350, 700, 1100]), np.array([0, 10, 20, 28, 38])
_COLLAR_M, _COLLAR_TIMES, _COLLAR_MRAYL = 0.4, 3, 0.3  # a collar's length, and how far it stands out of usual rings
_LEAST_KNOWN = 0.6  # of a ring or a trace
_CASING_PERIOD_US, _CASING_TIME_US, _RECORD_US = 50, 350, 1200  # usual values, for a waveform with no stated timing
_MOST_CURVES = 16


def texture(case: Case) -> Assessment:
    """Describe every metre. The `combined` table has the curves that belong to neither tool, such as the gamma ray."""
    tops_m = segments(np.sort([each.depth_m[end] for each in case.channels for end in (0, -1)]))
    columns: dict[Source, dict[str, Floats]] = {}
    if (impedance := case.channel("impedance")) and impedance.width > 2 * _HELIX_LOBES:
        columns["ultrasonic"] = _map(impedance, tops_m)
    if (waveform := case.channel("waveform")) and waveform.width > 1:
        columns["sonic"] = _vdl(case, waveform, tops_m)
    curves = [each for each in case.channels if each.width == 1 and not each.name.endswith(SYNTHESISED)]
    for curve in sorted(curves, key=lambda each: each.role is None)[:_MOST_CURVES]:
        columns.setdefault(measurement(curve.role).tool or "combined", {}).update(_curve(curve, tops_m))
    return Assessment({source: _table(tops_m, own) for source, own in columns.items() if own})


TEXTURE = FeatureSet("texture", 1, texture)


def log_of(name: str) -> str:
    """Return the log that a number of the texture describes: `map`, `vdl` or `curve`."""
    return name.partition(".")[0]


def curve_key(curve: Channel | ChannelSummary) -> str:
    """Return how the names of a curve's numbers begin. One with a role is known by it, whatever a vendor calls it."""
    return f"curve.{curve.role or curve.name.upper()}"


def _map(impedance: Channel, tops_m: Ints) -> dict[str, Floats]:
    rings = on_grid(impedance.depth_m, _without_collars(impedance), tops_m)
    waves = scipy.fft.rfft(rings, norm="forward")[:, : _MOST_LOBES + 1]
    power, bands = spectra(waves), overlapping_bands(np.arange(waves.shape[1]), _LOBES)
    smooth = scipy.fft.irfft(waves, 2 * _MOST_LOBES + 2, norm="forward")  # the same azimuths for every tool
    names = [f"map.{each}_lobes" for each in _LOBES]
    return {
        **_stripes(names, bands.T @ power, step_m(impedance.depth_m), _MAP_FLOOR_MRAYL),
        **_lines(power),
        **_helices(rings),
        **_relief(smooth),
        **_patches(smooth),
    }


def _without_collars(impedance: Channel) -> Floats:
    """Return the rings with their failed fits filled, and as NaN where one differs wildly from those around it."""
    rings, depth_m = _filled(impedance.values, failed_fits(impedance.values)), impedance.depth_m
    reach = max(1, round(_COLLAR_M / step_m(depth_m)))
    padded = np.pad(rings, ((reach, reach), (0, 0)), mode="edge")
    above, below = padded[: len(rings)], padded[2 * reach :]
    beyond = np.abs(rings - rings.clip(np.fmin(above, below), np.fmax(above, below))).mean(axis=1)
    rings[beyond > _COLLAR_TIMES * running_median(beyond, rows_in(depth_m, WINDOW_M)) + _COLLAR_MRAYL] = np.nan
    return rings


def _helices(rings: Floats) -> dict[str, Floats]:
    """Return how much the map winds round the pipe one way and not the other, by the length of a turn.

    A helix that turns v times a metre puts its part with m lobes at m times v cycles a metre.
    """
    waves = scipy.fft.rfft(np.log(rings.clip(0) + _FAINTEST_MRAYL), norm="forward")[:, 1 : _HELIX_LOBES + 1]
    order, turns = np.argsort(CYCLES_PER_M), np.geomspace(_TURNS_PER_M[0], _TURNS_PER_M[-1], 32)
    along_helix = np.zeros((_HELIX_LOBES, len(order), len(turns)), np.float32)
    for lobes in range(1, _HELIX_LOBES + 1):
        forward, backward = (overlapping_bands(sign * lobes * turns, CYCLES_PER_M[order]) for sign in (1, -1))
        along_helix[lobes - 1, order] = (forward - backward).T * (lobes * turns < CYCLES_PER_M.max())
    along_helix /= np.sqrt(np.abs(along_helix).sum(axis=(0, 1)))
    winding = np.abs(np.tensordot(_logarithm(_along(spectra(waves)), _HELIX_FLOOR), along_helix, 2))
    bands = zip(_TURNS_PER_M, overlapping_bands(np.log(turns), np.log(_TURNS_PER_M)).T, strict=True)
    by_turn = {f"map.helix.{1 / rate:g}m": (winding * band).max(axis=1) for rate, band in bands}
    return {"map.helix": winding.max(axis=1), **by_turn}


def _lines(power: Floats) -> dict[str, Floats]:
    """Return how far one number of lobes stands out from the next, and one slant from its mirror image.

    Evenly spaced stripes, as of a centraliser, do so. A channel or a pocket has some of every number.
    """
    level = _logarithm(_along(power[:, 1:]), _MAP_FLOOR_MRAYL)
    beside = np.pad(level, ((0, 0), (1, 1), (0, 0)), mode="reflect")
    excess = (level - np.maximum(beside[:, :-2], beside[:, 2:])).clip(0)
    slant = (level - level[..., -np.arange(len(CYCLES_PER_M))]).max(axis=2)
    kinds = {"symmetry": excess[..., 0], "lattice": excess[..., 2:-1].max(axis=2), "slant": slant}
    bands = overlapping_bands(np.arange(1, power.shape[1]), _LOBES)[:, 1:]
    return {
        f"map.{lobes}_lobes.{kind}": (values * np.sqrt(band)).max(axis=1)
        for kind, values in kinds.items()
        for lobes, band in zip(_LOBES[1:], bands.T, strict=True)
    }


def _relief(rings: Floats) -> dict[str, Floats]:
    """Return the height of the highest ridge along the pipe, and the depth of the deepest groove."""
    steady = _along(rings.reshape(-1, ROWS_PER_M, rings.shape[1]).mean(axis=1))
    left, right = (np.roll(steady, sign * rings.shape[1] // _RIDGES, axis=1) for sign in (1, -1))
    beyond = steady - steady.clip(np.minimum(left, right), np.maximum(left, right))
    heights = {"map.ridge": beyond.max(axis=1), "map.groove": -beyond.min(axis=1)}
    return {name: np.log(each.clip(0) + _RIDGE_FLOOR_MRAYL) for name, each in heights.items()}


def _patches(rings: Floats) -> dict[str, Floats]:
    """Return how far the most restless side of the pipe stands out from the rest, as it does at a galaxy.

    What goes all round the pipe or all along it is taken out first. Then crests and troughs are measured apart.
    """
    logged, sector = np.isfinite(rings[:, :1]), rings.shape[1] // _SIDES
    relative = np.nan_to_num(np.log(rings.clip(0) + _FAINTEST_MRAYL))
    relative -= np.median(relative, axis=1, keepdims=True)
    columns: dict[str, Floats] = {}
    for length_m in _PATCH_LENGTHS_M:
        along = scipy.ndimage.uniform_filter1d(relative, length_m * ROWS_PER_M + 1, axis=0)
        swing = np.where(logged, relative - along, np.nan).reshape(-1, ROWS_PER_M, rings.shape[1])
        crests, troughs = (
            _along(scipy.ndimage.uniform_filter1d((each.clip(0) ** 2).mean(axis=1), sector, mode="wrap").clip(0))
            for each in (swing, -swing)
        )
        usual = _logarithm(np.median(crests + troughs, axis=1) / 2, _PATCH_FLOOR)
        for kind, power in {"crests": crests, "troughs": troughs, "fringes": np.minimum(crests, troughs)}.items():
            columns[f"map.patch.{length_m}m.{kind}"] = _logarithm(power.max(axis=1), _PATCH_FLOOR) - usual
    return columns


def _vdl(case: Case, waveform: Channel, tops_m: Ints) -> dict[str, Floats]:
    traces = _filled(waveform.values, ~(np.abs(waveform.values) < WILDEST))
    traces -= traces.mean(axis=1, keepdims=True)
    if not (loud := quantile(np.sqrt(np.einsum("ij,ij->i", traces, traces) / waveform.width), 0.9)) > 0:
        return {}
    times_us = _times_us(case, waveform)
    at_us, khz = (each.ravel() for each in np.meshgrid(_TIMES_US, _KHZ))
    offsets_us, sample_us = times_us[:, None] - at_us, times_us[1] - times_us[0]
    wavelets = np.exp(-0.5 * (offsets_us / _WAVELET_US) ** 2 - 2j * np.pi * khz / 1000 * offsets_us)
    resolved = khz / 1000 * sample_us < 0.5
    wavelets *= resolved * sample_us / (_WAVELET_US * np.sqrt(2 * np.pi) * loud)
    parts = traces @ wavelets.round(9).astype(np.complex64).view(np.float32)  # real and imaginary, in turn
    power = spectra(on_grid(waveform.depth_m, parts, tops_m).view(np.complex64))

    by_time, by_pitch = overlapping_bands(at_us, _TIME_BANDS_US), overlapping_bands(khz, _KHZ_BANDS)
    pitches = [f"vdl.{each}khz" for each in _KHZ_BANDS]
    columns = _stripes(pitches, by_pitch.T @ power, step_m(waveform.depth_m), _VDL_FLOOR)
    by_both = (by_pitch[:, :, None] * by_time[:, None, :]).reshape(len(khz), -1)
    names = [f"{pitch}.{time}us" for pitch in pitches for time in _TIME_BANDS_US]
    for kind, part in {"steady": power[..., 0], "wandering": power[..., 1:].sum(axis=2)}.items():
        amplitudes = _logarithm(part @ by_both, _VDL_FLOOR)
        columns |= {f"{name}.{kind}": each for name, each in zip(names, amplitudes.T, strict=True)}
    regular = _regular(by_time.T @ power, _VDL_FLOOR)
    return columns | {f"vdl.{time}us.regular": each for time, each in zip(_TIME_BANDS_US, regular.T, strict=True)}


def _times_us(case: Case, waveform: Channel) -> Floats:
    samples = np.arange(waveform.width, dtype=float)
    if (times_us := case.sample_times_us(samples, middle_m(waveform.depth_m))) is not None:
        return times_us
    if gate := find_gate(waveform.depth_m, waveform.values):
        return _CASING_TIME_US + (samples - gate.peak) * _CASING_PERIOD_US / gate.period
    return samples * _RECORD_US / waveform.width


def _curve(curve: Channel, tops_m: Ints) -> dict[str, Floats]:
    values, name = curve.values.ravel().astype(float), curve_key(curve)
    spread = (quantile(values, 0.98) - quantile(values, 0.02)) or (quantile(values, 1) - quantile(values, 0))
    if not spread > 0:
        return {}
    grid = on_grid(curve.depth_m, (values[:, None] - quantile(values)) / spread, tops_m)
    columns = _stripes([name], spectra(grid), step_m(curve.depth_m), _CURVE_FLOOR)
    del columns[f"{name}.{BANDS[0]}"]  # the level says the same, with its sign
    steps = np.diff(grid[:, 0], append=grid[-1, 0]).reshape(len(tops_m), -1)
    rises_faster = _along((steps * np.abs(steps)).mean(axis=1)) / (_along((steps**2).mean(axis=1)) + _CURVE_FLOOR**2)
    return columns | {name + LEVEL: grid.reshape(len(tops_m), -1).mean(axis=1), f"{name}.sawtooth": rises_faster}


def _stripes(names: Sequence[str], power: Floats, step: float, floor: float) -> dict[str, Floats]:
    """From the spectrum of each band across a picture, return its amplitude by wavelength, and how regular it is."""
    columns: dict[str, Floats] = {}
    amplitudes = _logarithm(by_wavelength(power, step), floor)
    regular = _regular(power, floor)
    for across, name in enumerate(names):
        columns |= {f"{name}.{band}": amplitudes[:, across, along] for along, band in enumerate(BANDS)}
        columns[f"{name}.regular"] = regular[:, across]
    return columns


def _regular(power: Floats, floor: float) -> Floats:
    """Return the share of what varies with depth that has one wavelength."""
    return periodic(power) / (power[..., 1:].sum(axis=2) + floor**2)


def _filled(values: Floats, missing: Mask) -> Floats:
    """Replace what is missing by the mean of its row. A row that is mostly missing becomes NaN."""
    filled, count = np.where(missing, 0, values), (~missing).sum(axis=1, keepdims=True)
    mean = filled.sum(axis=1, keepdims=True) / np.where(count >= _LEAST_KNOWN * values.shape[1], count, np.nan)
    return filled + missing * mean.astype(np.float32)


def _along(values: Floats) -> Floats:
    """Average each metre with the two beside it. Beside a gap it stays as it is."""
    padded = np.concatenate([values[:1], values, values[-1:]])
    smooth = (padded[:-2] + values + padded[2:]) / 3
    return np.where(np.isnan(smooth), values, smooth)


def _logarithm(power: Floats, floor: float) -> Floats:
    return np.log(np.sqrt(power) + floor)


def _table(tops_m: Ints, columns: Mapping[str, Floats]) -> pl.DataFrame:
    values = pl.DataFrame({name: each.astype(np.float32) for name, each in columns.items()}, nan_to_null=True)
    return values.select(pl.Series("top_m", tops_m, pl.Int32), pl.lit(None, pl.String).alias("reason"), pl.all())
