"""How people head the columns of well context, and how to tell what a table lists."""

import re
from collections.abc import Mapping
from pathlib import Path

from cemcore.domain.context import NUMBERS, SHAPES, Kind
from cemcore.domain.errors import InputError
from cemcore.domain.units import BAR
from cemcore.readers import names
from cemcore.readers.tables.interval_table import INTERVAL_FIELDS, Fields
from cemcore.readers.tables.sheets import Table

_FORMATION = ("formation", "formationname", "fm", "horizon", "marker", "pick", "surface", "lithostratigraphicunit")
_SHOE = ("shoe", "shoedepth", "shoemd", "settingdepth", "casingdepth")
_PERFORATION = ("perf", "perfs", "perforation", "perforations")
FIELDS: Fields = {
    "well": (*names.WELL_NAMES, "wellid"),
    "case": ("case", "casename"),
    "kind": ("kind", "item"),
    "top": (*names.TOP_NAMES, "formationtop", "linertop", "perftop", "topperf", *names.DEPTH_NAMES),
    "bottom": (*_SHOE, *INTERVAL_FIELDS["bottom"], "perfbottom", "bottomperf", "perfbase", "baseperf"),
    "unit": INTERVAL_FIELDS["unit"],
    "od": ("od", "odin", "casingod", "casingodin", "casingsize", "size", "diameter", "outerdiameter", "casing"),
    "name": ("name", "slurry", "string", "casing", *_PERFORATION, *_FORMATION, "type"),
    "weight": ("weight", "casingweight", "weightlbft", "ppf"),
    "density": ("density", "slurrydensity", "densitysg"),
    "full_bond": ("fullbond", "fullbondamplitude"),
    "solid": ("solidabove", "solid", "solidthreshold"),
    "planned_top": ("plannedtop", "plannedtoc", "plannedtopofcement", "tocplanned", "designtoc"),
    "datum": ("datum", "depthdatum", "depthreference"),
    "elevation": ("datumelevation", "kbelevation", "rkbelevation", "elevation"),
    "fluid": ("fluid", "boreholefluid", "mud", "mudtype"),
    "fluid_density": ("fluiddensity", "mudweight", "muddensity"),
    "pressure": ("pressure", "loggingpressure", "appliedpressure", *(f"pressure{unit}" for unit in BAR)),
}
BESIDE: dict[Kind, dict[str, str]] = {
    "planned_top": {"top_m": "planned_top", "od_in": "od"},
    "datum": {"name": "datum", "elevation_m": "elevation"},
    "fluid": {"name": "fluid", "density_sg": "fluid_density"},
    "pressure": {"pressure_bar": "pressure"},
}
"""The kinds that any row may give in a column of their own name, with the column of each of their fields."""

_WORDS: dict[Kind, tuple[str, ...]] = {
    "formation": ("formation", "formations", "formationtop", "formationtops", "tops", "picks"),
    "casing": ("casing", "casings", "string", "strings", "liner"),
    "slurry": ("slurry", "slurries", "cement"),
    "perforation": _PERFORATION,
}
KINDS: dict[str, Kind] = {
    **{word: kind for kind, words in _WORDS.items() for word in words},
    **{word: kind for kind in BESIDE for word in (names.key(kind), *FIELDS[kind])},
}
"""The kind that a word names, by its key."""


def stored_field(column: str) -> str:
    """Give the field of an item that a column fills, such as `od_in` for `od`."""
    return next((name for name in NUMBERS if name.startswith(f"{column}_")), column)


def kind_of_table(table: Table, path: Path, places: Mapping[str, int]) -> Kind:
    """Tell what a table of depths lists: by a header that only one kind has, else by the name of its sheet or file.

    A column of formations comes last, since a list of perforations may have one too.
    """
    keys = {names.key(names.split_unit(table.headers[place])[0]) for place in places.values()}
    signs: list[set[Kind]] = [
        {"slurry"} if "slurry" in keys or places.keys() & {"full_bond", "solid"} else set(),
        {"perforation"} if any("perf" in key for key in keys) else set(),
        {"casing"} if keys.intersection(_SHOE) else set(),
        *(_kinds_named(name) for name in (table.sheet, path.stem)),
        {"formation"} if keys.intersection(_FORMATION) else set(),
    ]
    for kinds in signs:
        if len(kinds) == 1:
            return kinds.pop()
    titles = ", ".join(SHAPES[kind].title.lower() for kind in _WORDS)
    raise InputError(f"Nothing says what its rows are. Add a column Kind, or choose one (--kind) of {titles}.")


def _kinds_named(name: str) -> set[Kind]:
    return {kind for kind, words in _WORDS.items() if set(re.findall(r"[a-z]+", name.casefold())).intersection(words)}
