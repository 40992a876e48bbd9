"""A well's schematic as one track, drawn as engineers draw it: the rock, the cement and the steel around the bore."""

import colorsys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cemcore.domain.context import Item, WellContext
from cemcore.domain.intervals import Interval
from cemcore.domain.strings import Cased, is_for_logged
from cemcore.domain.units import DepthUnit, format_length
from cemcore.figures.tracks import LINE_M, Band, Track

WELL = "Well"
STEEL, BORE_FLUID, PLANNED, PERFORATED = "#59636e", "#f1f5f9", "#d3d7db", "#d6336c"
CEMENTS = ("#c2c6ca", "#9aa0a6")  # by turns, so that a lead and a tail differ
_WIDTH = 1.0
_GOLDEN_TURN = 0.382  # of the colour wheel, which keeps each hue far from those before it

# The left half, as shares of the track's width. The right half is its mirror image.
_ROCK, _OUTER_WALL, _ANNULUS, _WALL, _BORE = (0, 0.17), (0.17, 0.2), (0.2, 0.37), (0.37, 0.4), (0.4, 0.6)
_WALL_STEP = 0.06  # from one outer casing to the next
_SHOE_WIDTH = 0.09
_PERFORATION = (0.06, 0.4)


def schematic_tracks(context: WellContext, cased: Sequence[Cased], window: Interval, unit: DepthUnit) -> list[Track]:
    """Draw what the context says of a window of depths. There is no track if it has nothing to draw."""
    if not any(context.all(kind) for kind in ("formation", "casing", "slurry", "perforation", "planned_top")):
        return []
    drawn = [*_rock(context, unit), *_cement(context, cased, window, unit), *_steel(cased, unit)]
    for each in context.all("perforation"):
        drawn += _both_sides(_band(each.span, PERFORATED, each.line(unit), wedge="left"), _PERFORATION)
    bands = [replace(band, **vars(band.intersection(window))) for band in drawn if band.overlap_m(window)]
    return [Track(WELL, _WIDTH, bands=bands)]


def _band(span: Interval, colour: str, about: str, text: str = "", hatched: bool = False, wedge: str = "") -> Band:
    return Band(span.top_m, span.bottom_m, colour, text, about, hatched, upright=True, wedge=wedge)


def _both_sides(band: Band, lane: tuple[float, float]) -> Iterator[Band]:
    """Yield a band in a lane of the left half, and its mirror image without the text."""
    left, right = lane
    yield replace(band, left=left, right=right)
    yield replace(band, left=1 - right, right=1 - left, text="", wedge=band.wedge and "right")


def _rock(context: WellContext, unit: DepthUnit) -> Iterator[Band]:
    names = list(dict.fromkeys(each.name for each in context.formations))
    for each in context.formations:
        about = f"{each.name}, from {format_length(each.top_m, unit)}"
        yield from _both_sides(_band(each, _rock_colour(names.index(each.name)), about, each.name), _ROCK)
        yield from _both_sides(_band(Interval(each.top_m, each.top_m + LINE_M), STEEL, about), _ROCK)


def _cement(context: WellContext, cased: Sequence[Cased], window: Interval, unit: DepthUnit) -> Iterator[Band]:
    for planned in context.all("planned_top"):
        if is_for_logged(planned, cased, window):
            shoes_m = [each.span.bottom_m for each in context.all("casing") if each.is_for(planned.od_in)]
            shoe_m = max((each for each in shoes_m if each > planned.span.top_m), default=planned.span.bottom_m)
            span = Interval(planned.span.top_m, shoe_m)
            yield from _both_sides(_band(span, PLANNED, planned.line(unit), "Planned", hatched=True), _ANNULUS)
    slurries = [each for each in context.all("slurry") if is_for_logged(each, cased, window)]
    for number, each in enumerate(slurries):
        yield from _both_sides(_band(each.span, CEMENTS[number % 2], each.line(unit), each.name or "Cement"), _ANNULUS)


def _steel(cased: Sequence[Cased], unit: DepthUnit) -> Iterator[Band]:
    """Yield the bore with the sizes of its strings, their walls, and over those their shoes."""
    shoes: list[Band] = []
    for stretch in cased:
        yield replace(_bore(stretch), left=_BORE[0], right=_BORE[1])
        walls = [(stretch.logged, _WALL)] if stretch.logged else []
        if not stretch.logged:
            yield from _both_sides(_band(stretch, STEEL, "The casing that was logged, which is not listed"), _WALL)
        for place, string in enumerate(stretch.outer[:2]):
            walls.append((string, (_OUTER_WALL[0] - place * _WALL_STEP, _OUTER_WALL[1] - place * _WALL_STEP)))
        for string, (left, right) in walls:
            yield from _both_sides(_band(stretch, STEEL, string.line(unit)), (left, right))
            if stretch.bottom_m == string.bottom_m:
                about = f"Shoe of the {string.od_in:g} in casing, at {format_length(stretch.bottom_m, unit)}"
                shoe = _band(Interval(stretch.bottom_m - LINE_M, stretch.bottom_m), STEEL, about, wedge="left")
                shoes += _both_sides(shoe, (left - _SHOE_WIDTH, left))
    yield from shoes


def _bore(stretch: Cased) -> Band:
    words = [f"{_size(stretch.logged)} in"] if stretch.logged else []
    words += [f"inside {_size(outer)} in" for outer in stretch.outer[:1]]
    warning = ": cement here is no barrier against the rock" if stretch.outer else ""
    return _band(stretch, BORE_FLUID, f"Casing {' '.join(words)}{warning}", " ".join(words))


def _rock_colour(number: int) -> str:
    """Give each formation a pale colour of its own. Neighbours differ in lightness too."""
    shares = colorsys.hls_to_rgb((0.12 + _GOLDEN_TURN * number) % 1, 0.74 if number % 2 else 0.84, 0.4)
    return "#" + "".join(f"{round(255 * share):02x}" for share in shares)


def _size(string: Item) -> str:
    """Write a diameter as drillers do, such as `9⅝`."""
    whole, eighths = divmod(8 * (string.od_in or 0.0), 8)
    return f"{whole:g}{' ⅛¼⅜½⅝¾⅞'[int(eighths)]}".strip() if eighths == int(eighths) else f"{string.od_in:.3g}"
