"""A well's context as narrow tracks beside its log: from the rock inwards to the casing that was logged."""

import colorsys
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cemcore.domain.context import Item, WellContext
from cemcore.domain.intervals import Interval
from cemcore.domain.strings import Cased, is_for_logged
from cemcore.domain.units import DepthUnit, format_length
from cemcore.figures.tracks import BAND_WIDTH, Band, Swatch, Track

OUTER = Swatch("Well", "Outer casing", "#8a5a2b", hatched=True)
STEEL = Swatch("Well", "Logged casing", "#4b5563")
SHOE = Swatch("Well", "Shoe", "#7c3aed")
PLANNED = Swatch("Well", "Planned cement", "#7fb3a4")
PERFORATED = Swatch("Well", "Perforations", "#d6336c")
_GOLDEN_TURN = 0.382  # of the colour wheel, which keeps each hue far from those before it
_LEGEND_LETTERS, _MOST_LISTED = 24, 8
_SHOE_M = 2.0  # how tall a shoe is drawn


def schematic_tracks(context: WellContext, cased: Sequence[Cased], window: Interval, unit: DepthUnit) -> list[Track]:
    """Draw what the context says of a window of depths. A track that would be empty is left out."""

    def band(span: Interval, swatch: Swatch, about: str, text: str = "") -> Iterable[tuple[Band, Swatch]]:
        if span.overlap_m(window):
            shown = span.intersection(window)
            yield Band(shown.top_m, shown.bottom_m, swatch.colour, text, about, swatch.hatched), swatch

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
    rocks = list(dict.fromkeys(each.name for each in context.formations))
    for each in context.formations:
        about = f"{each.name}, from {format_length(each.top_m, unit)}"
        swatch = _swatch("Formation", each.name, rocks.index(each.name), saturation=0.4)
        drawn["Formation"] += band(each, swatch, about, each.name[:3])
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
    for number, slurry in enumerate(slurries):
        swatch = _swatch("Slurry", slurry.name or f"Slurry {number + 1}", number, saturation=0.08)
        drawn["Slurry"] += band(slurry.span, swatch, slurry.line(unit), slurry.name[:1])
    for perforation in context.all("perforation"):
        drawn["Casing"] += band(perforation.span, PERFORATED, perforation.line(unit))
    return [
        Track(title, BAND_WIDTH, bands=[band for band, _ in pairs], legend=list(dict.fromkeys(s for _, s in pairs)))
        for title, pairs in drawn.items()
        if pairs
    ]


def beside_the_log(tracks: Iterable[Track]) -> list[Track]:
    """Leave out any legend that would crowd the log off its page. The bands keep their letters and tooltips."""
    return [track if len(track.legend) <= _MOST_LISTED else replace(track, legend=()) for track in tracks]


def _swatch(group: str, name: str, number: int, saturation: float) -> Swatch:
    """Give each formation or slurry a colour of its own. Neighbours differ in lightness too."""
    shares = colorsys.hls_to_rgb((0.12 + _GOLDEN_TURN * number) % 1, 0.68 if number % 2 else 0.82, saturation)
    title = name if len(name) <= _LEGEND_LETTERS else f"{name[: _LEGEND_LETTERS - 1]}…"
    return Swatch(group, title, "#" + bytes(round(255 * share) for share in shares).hex())


def _size(string: Item) -> str:
    """Write a diameter as drillers do, such as `9⅝`."""
    whole, eighths = divmod(8 * (string.od_in or 0.0), 8)
    return f"{whole:g}{' ⅛¼⅜½⅝¾⅞'[int(eighths)]}".strip() if eighths == int(eighths) else f"{string.od_in:.3g}"
