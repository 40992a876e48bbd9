"""A print is a log that exists only as a picture. These values say what was found on one, and how finely it was read.

Rows and columns are the pixels of the picture, counted from 0 at its top left. The pages of a file lie end to end.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit

LEAST_EDGES = 4  # a frame and a depth column. Fewer lines say too little of a layout
SAME_LAYOUT = 0.01  # how far a ruled line may be from its place, as a share of the width. Paper stretches this much


@dataclass(frozen=True)
class Traced:
    """How finely a channel was read from a print, in the channel's unit.

    `resolution` is one pixel of a curve, or one step of a map's legend. Under `amplified_below`, the values come from
    an amplified copy, of which one pixel is `amplified_resolution`. A value at or beyond `lowest` or `highest` lies at
    the end of its scale, so the true one may lie anywhere past it.
    """

    resolution: float
    lowest: float | None = None
    highest: float | None = None
    amplified_below: float = 0.0
    amplified_resolution: float = 0.0

    def doubt(self, values: Floats) -> Floats:
        """Give one pixel or step at each of these values."""
        return np.where(np.abs(values) < self.amplified_below, self.amplified_resolution, self.resolution)

    def saturated(self, values: Floats) -> Mask:
        """Tell which values lie at an end of the scale."""
        lowest = -math.inf if self.lowest is None else self.lowest
        highest = math.inf if self.highest is None else self.highest
        return (values <= np.float32(lowest)) | (values >= np.float32(highest))

    def scaled(self, factor: float) -> "Traced":
        """Put it into another unit."""
        return replace(self, **{name: value * factor for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True)
class Anchor:
    """A pixel row and its depth, in the print's own unit."""

    row: float
    depth: float


@dataclass(frozen=True)
class PrintTrack:
    """One curve, map or VDL of a print.

    `role` is a channel's role, or `amplified`, `sector_min`, `sector_max` or `sector_mean`. `low` is the value at the
    column `left` and `high` the value at `right`. For a map they are the ends of its legend, and for a VDL they are
    microseconds. `ink` is a curve's CSS colour. `name` and `unit` are as the print's header has them.
    """

    role: str
    left: float
    right: float
    low: float
    high: float
    ink: str | None = None
    name: str = ""
    unit: str = ""


@dataclass(frozen=True)
class Section:
    """The rows from `top` up to `bottom` that show one pass in one presentation.

    The tracks' columns are those at the row `top`. Paper drifts sideways: `drift` pairs rows with the pixels by which
    the tracks have moved to the right there. `edges` are the columns of the ruled lines between the tracks, which are
    known even where no header could be read. `doubts` says what stops its import, and what to give.
    """

    top: int
    bottom: int
    title: str = ""
    anchors: tuple[Anchor, ...] = ()
    depth_unit: DepthUnit | None = None
    tracks: tuple[PrintTrack, ...] = ()
    edges: tuple[float, ...] = ()
    drift: tuple[tuple[int, float], ...] = ()
    doubts: str = ""


@dataclass(frozen=True)
class Heading:
    """What a print's heading seems to say. It was read by machine, so it is for the user to confirm.

    `identity` has the keys of `IDENTITY_TITLES`, and `settings` those of `QUANTITIES`.
    """

    well: str = ""
    identity: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, float] = field(default_factory=dict)
    slurries_lb_gal: tuple[float, ...] = ()


@dataclass(frozen=True)
class Survey:
    """What was found on a print of `width` by `height` pixels. `main` is the place of the section to import.

    The rows and columns are those after it was turned upright, anticlockwise by `quarters`. A print that
    `is_recognised` has tracks from the layout of an earlier one.
    """

    width: int
    height: int
    sections: tuple[Section, ...]
    main: int = 0
    heading: Heading = Heading()
    quarters: int = 0
    is_recognised: bool = False


@dataclass(frozen=True)
class Tile(Interval):
    """Some rows of a print, `row_m` apart, as a PNG or a JPEG."""

    row_m: float
    image: bytes = field(repr=False)


@dataclass(frozen=True, eq=False)
class Picture:
    """The section of a print that was imported, straightened and in depth, as tiles at several zooms.

    The columns of `tracks` are those of a tile that is `width` wide, which is narrower than the print if that was a
    fine scan. The `name` of a track is that of the channel which it gave. `layout` has the tracks that a person gave,
    to be remembered when it is stored.
    """

    tiles: tuple[Tile, ...]
    width: int
    tracks: tuple[PrintTrack, ...] = ()
    layout: "Layout | None" = None


@dataclass(frozen=True)
class Layout:
    """The tracks that somebody gave for a print, and the ruled `edges` by which another like it is known."""

    edges: tuple[float, ...]
    tracks: tuple[PrintTrack, ...]

    def placed_on(self, edges: Sequence[float]) -> tuple[PrintTrack, ...]:
        """Give the tracks for a print with these edges, or none if it is ruled otherwise.

        They come without their scales, since prints that look the same can differ in those.
        """
        if min(len(edges), len(self.edges)) < LEAST_EDGES:
            return ()
        by = float(edges[0] - self.edges[0])
        near = np.abs(np.subtract.outer(edges, self.edges) - by) <= SAME_LAYOUT * np.ptp(edges)
        # The straight stripes of a VDL in free pipe are found as edges too, so one print may have more than the other.
        if not (near[-1, -1] and (near.any(axis=0).all() or near.any(axis=1).all())):
            return ()
        return tuple(PrintTrack(t.role, t.left + by, t.right + by, math.nan, math.nan, t.ink) for t in self.tracks)


@dataclass(frozen=True)
class Redrawn(Interval):
    """A stretch of a traced channel as a person drew it, through `points` of depth and value. With none it is null."""

    channel: str
    points: tuple[tuple[float, float], ...]
    author: str

    def moved(self, by_m: float) -> "Redrawn":
        points = tuple((round(depth_m + by_m, 9), value) for depth_m, value in self.points)
        return replace(self, top_m=round(self.top_m + by_m, 9), bottom_m=round(self.bottom_m + by_m, 9), points=points)

    def over(self, depth_m: Floats, values: Floats) -> Floats:
        """Return a channel's values with this stretch in place of what was traced."""
        inside, values = (depth_m >= self.top_m) & (depth_m <= self.bottom_m), values.copy()
        values[inside] = np.interp(depth_m[inside], *np.transpose(self.points)) if self.points else np.nan
        return values
