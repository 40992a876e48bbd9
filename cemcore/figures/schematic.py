"""A well's context as narrow tracks beside its log: from the rock inwards to the casing that was logged."""

from collections.abc import Iterable, Sequence
from itertools import cycle

from cemcore.domain.context import Item, WellContext
from cemcore.domain.intervals import Interval
from cemcore.domain.strings import Cased, is_for_logged
from cemcore.domain.units import DepthUnit, format_length
from cemcore.figures.tracks import BAND_WIDTH, Band, Swatch, Track

ROCKS = ("#e8d9a8", "#b9c9a7", "#d9b99b", "#b8c4d6", "#d6c2d6", "#c9c2b0")
SLURRIES = ("#d4d7db", "#9aa1aa", "#b9ad9c")
OUTER = Swatch("Well", "Outer casing", "#8a5a2b", hatched=True)
STEEL = Swatch("Well", "Logged casing", "#4b5563")
SHOE = Swatch("Well", "Shoe", "#111111")
PLANNED = Swatch("Well", "Planned cement", "#7fb3a4")
PERFORATED = Swatch("Well", "Perforations", "#d6336c")
_SHOE_M = 2.0  # how tall a shoe is drawn


def schematic_tracks(context: WellContext, cased: Sequence[Cased], window: Interval, unit: DepthUnit) -> list[Track]:
    """Draw what the context says of a window of depths. A track that would be empty is left out."""

    def band(span: Interval, swatch: Swatch, about: str, text: str = "") -> Iterable[tuple[Band, Swatch]]:
        if span.overlap_m(window):
            top_m, bottom_m = max(span.top_m, window.top_m), min(span.bottom_m, window.bottom_m)
            yield Band(top_m, bottom_m, swatch.colour, text, about, swatch.hatched), swatch

    def shoe(string: Item) -> Iterable[tuple[Band, Swatch]]:
        bottom_m = string.span.bottom_m
        about = f"Shoe of the {string.od_in:g} in casing, at {format_length(bottom_m, unit)}"
        return band(Interval(bottom_m - _SHOE_M, bottom_m), SHOE, about)

    drawn: dict[str, list[tuple[Band, Swatch]]] = {
        "Formation": [],
        "Outer casing": [],
        "Planned": [],
        "Slurry": [],
        "Casing": [],
    }
    formations = [each for each in context.formations if each.overlap_m(window)]
    colours = dict(zip(dict.fromkeys(each.name for each in formations), cycle(ROCKS), strict=False))
    for each in formations:
        about = f"{each.name}, from {format_length(each.top_m, unit)}"
        drawn["Formation"] += band(each, Swatch("Formation", each.name, colours[each.name]), about, each.name[:3])
    for stretch in cased:
        if stretch.outer:
            about = f"Inside the {stretch.outer[0].od_in:g} in casing: cement here is no barrier against the rock"
            drawn["Outer casing"] += band(stretch, OUTER, about, _size(stretch.outer[0]))
    for string in dict.fromkeys(each.logged for each in cased if each.logged):
        logged = [each for each in cased if each.logged == string]
        drawn["Casing"] += band(Interval(logged[0].top_m, logged[-1].bottom_m), STEEL, string.line(unit), _size(string))
        drawn["Casing"] += shoe(string) if logged[-1].bottom_m == string.bottom_m else ()
    for string in dict.fromkeys(string for each in cased for string in each.outer):
        drawn["Outer casing"] += shoe(string)
    for planned in context.all("planned_top"):
        if is_for_logged(planned, cased, window):
            shoes_m = [each.span.bottom_m for each in context.all("casing") if each.is_for(planned.od_in)]
            shoe_m = max((each for each in shoes_m if each > planned.span.top_m), default=planned.span.bottom_m)
            drawn["Planned"] += band(Interval(planned.span.top_m, shoe_m), PLANNED, planned.line(unit))
    slurries = [each for each in context.all("slurry") if is_for_logged(each, cased, window)]
    for slurry, colour in zip(slurries, cycle(SLURRIES), strict=False):
        name = slurry.name or "Slurry"
        drawn["Slurry"] += band(slurry.span, Swatch("Slurry", name, colour), slurry.line(unit), slurry.name[:1])
    for perforation in context.all("perforation"):
        drawn["Casing"] += band(perforation.span, PERFORATED, perforation.line(unit))
    return [
        Track(title, BAND_WIDTH, bands=[band for band, _ in pairs], legend=list(dict.fromkeys(s for _, s in pairs)))
        for title, pairs in drawn.items()
        if pairs
    ]


def _size(string: Item) -> str:
    """Write a diameter as drillers do, such as `9⅝`."""
    whole, eighths = divmod(8 * (string.od_in or 0.0), 8)
    return f"{whole:g}{' ⅛¼⅜½⅝¾⅞'[int(eighths)]}".strip() if eighths == int(eighths) else f"{string.od_in:.3g}"
