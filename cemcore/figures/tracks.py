"""A log display as data: tracks side by side on one depth axis, each holding curves, a picture or bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import Tile

BAND_WIDTH = 0.26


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
    """A coloured depth interval. `text` is written in it where it fits, and `about` is its tooltip."""

    colour: str
    text: str = ""
    about: str = ""
    hatched: bool = False
    edit: int | None = None  # what to undo to remove it
    minor: bool = False  # the viewer leaves it out while it is thinner than a pixel


@dataclass(frozen=True)
class Swatch:
    """One entry of the legend, under the heading `group`."""

    group: str
    title: str
    colour: str
    hatched: bool = False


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
    def axes(self) -> list[Axis]:
        return [self.axis] if self.axis else [curve.axis for curve in self.curves]


def edges(tracks: Sequence[Track]) -> list[float]:
    """Return the left edge of each track and the right edge of the last, as fractions of the total width."""
    widths = np.array([0, *(track.width for track in tracks)])
    return (widths.cumsum() / widths.sum()).tolist() if tracks else [0.0]
