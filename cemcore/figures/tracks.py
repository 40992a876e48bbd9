"""A log display as data: tracks side by side on one depth axis, each holding curves, a picture or bands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import Tile

BAND_WIDTH = 0.26
LINE_M = 0.01  # a band this thin is drawn as a line
LEAST_MEASURED = 0.68  # of the tracks' width, which is 60% of a narrow log with its depth axis


@dataclass(frozen=True)
class Axis:
    """One line of a track's header: what is drawn, and its values at the left and right edges."""

    name: str
    unit: str
    left: float
    right: float
    colour: str = ""


@dataclass(frozen=True, eq=False)
class Curve:
    """A curve in a track. With `fill`, the track is shaded from its left edge to the curve."""

    axis: Axis
    depth_m: Floats
    values: Floats
    fill: bool = False

    def shares(self, values: Floats) -> Floats:
        """Return each value's position across the track, from 0 to 1."""
        return np.clip((values - self.axis.left) / (self.axis.right - self.axis.left), 0, 1)


@dataclass(frozen=True)
class Picture(Interval):
    png: bytes


@dataclass(frozen=True)
class Band(Interval):
    """A coloured depth interval. `text` is written in it where it fits, and `about` is its tooltip.

    It lies from the share `left` of its track's width to `right`. With `wedge`, it is filled with triangles of a fixed
    height that point to the `left` or the `right`, from its bottom up, and has at least one.
    """

    colour: str
    text: str = ""
    about: str = ""
    hatched: bool = False
    edit: int | None = None  # what to undo to remove it
    minor: bool = False  # the viewer leaves it out while it is thinner than a pixel
    left: float = 0.0
    right: float = 1.0
    upright: bool = False  # its text runs up the log
    wedge: str = ""


@dataclass(frozen=True)
class Swatch:
    """One entry of the legend, under the heading `group`."""

    group: str
    title: str
    colour: str
    hatched: bool = False

    def band(self, top_m: float, bottom_m: float, about: str = "", text: str = "") -> Band:
        return Band(top_m, bottom_m, self.colour, text, about or self.title, self.hatched)


@dataclass(frozen=True, eq=False)
class Track:
    """One column of the log. `width` is relative to the other tracks, and `axis` replaces the curves' axes."""

    title: str
    width: float = 1.0
    curves: Sequence[Curve] = ()
    picture: Picture | None = None
    axis: Axis | None = None
    bands: Sequence[Band] = ()
    legend: Sequence[Swatch] = ()
    tiles: Sequence[Tile] = ()  # of a print

    @property
    def images(self) -> list[tuple[Interval, bytes]]:
        """The depths and the file of each picture or tile."""
        return [(self.picture, self.picture.png)] if self.picture else [(each, each.image) for each in self.tiles]

    @property
    def back_to_front(self) -> list[Curve]:
        """The curves in the order of drawing: the filled ones, and then the lines, of which the first is on top."""
        return [*(each for each in self.curves if each.fill), *(each for each in self.curves[::-1] if not each.fill)]

    @property
    def axes(self) -> list[Axis]:
        return [self.axis] if self.axis else [curve.axis for curve in self.curves]


def edges(tracks: Sequence[Track]) -> list[float]:
    """Return the left edge of each track and the right edge of the last, as fractions of the total width.

    Tracks of curves and pictures are widened where bands would crowd them out.
    """
    widths = np.array([0.0, *(track.width for track in tracks)])
    measured = np.array([False, *(bool(track.axes or track.tiles) for track in tracks)])
    if measured.any():
        widths[measured] *= max(
            1, LEAST_MEASURED / (1 - LEAST_MEASURED) * widths[~measured].sum() / widths[measured].sum()
        )
    return (widths.cumsum() / widths.sum()).tolist() if tracks else [0.0]


def band_track(title: str, bands: Iterable[Band], legend: Iterable[Swatch]) -> Track:
    return Track(title, BAND_WIDTH, bands=list(bands), legend=list(legend))
