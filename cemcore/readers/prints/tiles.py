"""Cutting a registered print into tiles at every zoom, so that showing it later costs no work on the picture."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from cemcore.domain.arrays import Floats
from cemcore.domain.prints import Picture, PrintTrack, Tile

TILE_ROWS = 512  # about the height of a log on screen
OVERVIEW_WIDTH_PX = 500  # about the width of the print's track
OVERVIEW_QUALITY = 75  # of a JPEG, at which thin curves stay clear


def tiled(image: Image.Image, depth_m: Floats, tracks: Sequence[PrintTrack] = ()) -> Picture:
    """Make the picture of a straightened section, given the depth of each of its rows.

    Its rows are spaced evenly in depth and keep their colours. Each overview has half the rows of the one before.
    """
    even_m, row_m = np.linspace(depth_m[0], depth_m[-1], image.height, retstep=True)
    rows = np.rint(np.interp(even_m, depth_m, np.arange(image.height))).astype(int)
    level = Image.fromarray(np.asarray(image)[rows])
    if palette := image.getpalette():
        level.putpalette(palette)
    top_m, length_m = float(depth_m[0] - row_m / 2), float(row_m * image.height)
    tiles = list(_cut(level, top_m, length_m, format="PNG", compress_level=3))
    while level.height > TILE_ROWS:
        level = _halved(level)
        tiles += _cut(level, top_m, length_m, format="JPEG", quality=OVERVIEW_QUALITY, subsampling=0)
    return Picture(tuple(tiles), image.width, tuple(tracks))


def _halved(level: Image.Image) -> Image.Image:
    size = min(level.width, OVERVIEW_WIDTH_PX), level.height // 2
    return level.convert("L" if level.mode == "L" else "RGB").resize(size, Image.Resampling.BOX)


def _cut(level: Image.Image, top_m: float, length_m: float, **encoding: Any) -> Iterator[Tile]:
    row_m = length_m / level.height
    for first in range(0, level.height, TILE_ROWS):
        last, file = min(first + TILE_ROWS + 1, level.height), io.BytesIO()  # a row of overlap leaves no seam
        level.crop((0, first, level.width, last)).save(file, **encoding)
        yield Tile(top_m + first * row_m, top_m + last * row_m, row_m, file.getvalue())
