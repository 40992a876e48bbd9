"""Waveforms and maps as small palette PNGs. As heatmaps they would be fifty times the size."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor

from cemcore.domain.arrays import Floats

LEVELS = 32
GAS, LIQUID, SOLID = "#d7301f", "#4aa3df", "#a9742f"
BROWNS = ("#fff3b8", "#eab54e", "#a9642a", "#3d1f0c")
GREYS = ("#ffffff", "#000000")
PALEST_MRAYL, HIGHEST_MRAYL = 2.0, 8.0
WIDEST_PX = 340
_WAVEFORM_GAIN = 6  # chosen by eye


def shaded(shares: Floats) -> bytes:
    """Shade values from white at 0 to black at 1. Nulls are transparent."""
    return _png(_levels(shares), _palette(GREYS))


def waveform_png(traces: Floats, low: float, high: float) -> bytes:
    """Draw waveforms with positive values dark. Soft clipping keeps faint formation arrivals visible."""
    if traces.shape[1] > WIDEST_PX:
        traces = np.asarray(Image.fromarray(traces).resize((WIDEST_PX, len(traces)), Image.Resampling.BOX))
    return shaded(0.5 + 0.5 * np.tanh(_WAVEFORM_GAIN * (traces - (low + high) / 2) / (high - low or 1)))


def impedance_png(mrayl: Floats, solid_mrayl: Floats, gas_mrayl: Floats) -> bytes:
    """Draw solid from pale yellow to dark brown, liquid blue and gas red. Each row has its own thresholds."""
    solid, gas = solid_mrayl[:, None], gas_mrayl[:, None]
    levels = _levels(np.clip((mrayl - PALEST_MRAYL) / (HIGHEST_MRAYL - PALEST_MRAYL), 0, 1))
    levels[mrayl < solid] = LEVELS + 1
    levels[mrayl < gas] = LEVELS + 2
    return _png(levels, [*_palette(BROWNS), *ImageColor.getrgb(LIQUID), *ImageColor.getrgb(GAS)])


def _levels(shares: Floats) -> np.ndarray:
    """Round values from 0 to 1 to the palette's entries 1 to `LEVELS`. Entry 0 is for nulls."""
    return np.nan_to_num(np.clip(shares, 0, 1) * (LEVELS - 1) + 1.5).astype(np.uint8)


def _palette(ramp: Sequence[str]) -> list[int]:
    stops = np.array([ImageColor.getrgb(colour) for colour in ramp])
    places = np.linspace(0, len(ramp) - 1, LEVELS)
    colours = np.column_stack([np.interp(places, range(len(ramp)), band) for band in stops.T])
    return [0, 0, 0, *colours.round().astype(int).ravel().tolist()]


def _png(levels: np.ndarray, palette: list[int]) -> bytes:
    image, file = Image.fromarray(levels), io.BytesIO()
    image.putpalette(palette)
    image.save(file, "PNG", transparency=0, compress_level=1)
    return file.getvalue()
