"""One track of a print, enlarged, with what was traced from it."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from cemcore.domain.cases import Channel
from cemcore.domain.prints import PrintTrack, Tile
from cemcore.figures.layout import usual_axis
from cemcore.figures.signal_tracks import Excerpt, array_track
from cemcore.figures.tracks import Axis, Curve, Track

ON_THE_PRINT = "On the print"
TRACED = "#e6007e"  # unlike the inks of prints


def over_the_print(excerpt: Excerpt, number: int, shown: PrintTrack) -> list[Track]:
    """Draw a curve over its own track of one of the prints, or a map beside it, and then the whole print."""
    picture, channel = excerpt.prints[number], next(c for c in excerpt.case.channels if c.name == shown.name)
    # The value at a column is that at the middle of its pixel.
    left, right = ((column + 0.5) / picture.width for column in (shown.left, shown.right))
    enlarged = Track(ON_THE_PRINT, 3, tiles=[_cropped(each, left, right) for each in picture.tiles])
    whole = Track("Print", 3, tiles=picture.tiles)
    if channel.width > 1:
        return [enlarged, replace(array_track(excerpt, channel, "As read"), width=3), whole]
    # The print's scale may be in another unit than the channel was stored in, as an attenuation in dB/ft is.
    ends = Channel(channel.name, shown.unit, np.zeros(2), np.array([shown.low, shown.high])).in_unit_of(channel.role)
    axis = Axis(channel.name, channel.unit, float(ends.values[0]), float(ends.values[1]), TRACED)
    if shown.low == shown.high:  # a collar locator may have no scale
        axis = usual_axis(excerpt.about(channel), TRACED)
    curve = Curve(axis, channel.depth_m, channel.values)
    return [replace(enlarged, curves=[curve]), whole]


def _cropped(tile: Tile, left: float, right: float) -> Tile:
    """Cut a tile down to the shares `left` to `right` of its width, which need not be whole pixels."""
    image, file = Image.open(io.BytesIO(tile.image)), io.BytesIO()
    box = (max(left, 0) * image.width, 0, min(right, 1) * image.width, image.height)
    size = round(4 * (box[2] - box[0])), image.height
    image.resize(size, Image.Resampling.NEAREST, box).save(file, "PNG", compress_level=1)
    return replace(tile, image=file.getvalue())
