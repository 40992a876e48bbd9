"""How people head the columns of well context, and how to tell what a table lists."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from cemcore.domain import units
from cemcore.domain.context import NUMBERS, SHAPES, Kind
from cemcore.domain.errors import InputError
from cemcore.readers import names
from cemcore.readers.tables.fields import Fields, Sheet, is_vertical
from cemcore.readers.tables.interval_table import INTERVAL_FIELDS
from cemcore.readers.tables.owners import WELL_FIELDS, Owners
from cemcore.readers.tables.sheets import Table, is_number

_FORMATION = (
    *("formation", "formationname", "fm", "horizon", "horizonname", "marker", "markername", "pick", "pickname"),
    *("surface", "surfacename", "topname", "stratunit", "lithostratigraphicunit", "lsuname"),
)
_SHOE = ("shoe", "shoedepth", "shoemd", "casingshoe", "settingdepth", "setdepth", "depthset", "setat", "casingdepth")
_PERFORATION = ("perf", "perfs", "perforation", "perforations")
_SIZE = ("od", "odin", "casingod", "casingodin", "casingsize", "size", "diameter", "outerdiameter", "casingdiameter")
# In a table with a column for each formation, these columns are none.
_NOT_FORMATIONS = re.compile(
    r"(utm|surface)?[xyz]|r?kb|rt|gl|df|td|k?id|no|year|(lat|lon|east|north)(g|itude|ing)?|.*(elev|depth).*"
)
FIELDS: Fields = {
    "kind": ("kind", "item"),
    "top": (*names.TOP_NAMES, "formationtop", "linertop", "perftop", "topperf", "lsutopdepth", *names.DEPTH_NAMES),
    "bottom": (
        *(*_SHOE, *INTERVAL_FIELDS["bottom"]),
        *("perfbottom", "bottomperf", "perfbase", "baseperf", "boc", "wlbcasingdepth", "lsubottomdepth"),
    ),
    "cement_top": ("toc", "tocmd", "topofcement", "cementtop"),
    "unit": INTERVAL_FIELDS["unit"],
    "od": (*_SIZE, "wlbcasingdiameter", "casing"),
    "name": ("name", "slurry", "string", "casing", *_PERFORATION, *_FORMATION),
    "type": ("type", "casingtype", "stringtype", "wlbcasingtype", "event", "eventtype", "operation", "activity"),
    "weight": ("weight", "wt", "casingweight", "nominalweight", "weightlbft", "ppf"),
    "density": ("density", "slurrydensity", "densitysg"),
    "strength": ("strength", "compressivestrength", "ucs"),
    "full_bond": ("fullbond", "fullbondamplitude"),
    "solid": ("solidabove", "solid", "solidthreshold"),
    "planned_top": ("plannedtop", "plannedtoc", "plannedtopofcement", "tocplanned", "designtoc"),
    "datum": ("datum", "depthdatum", "depthreference"),
    "elevation": ("datumelevation", "kbelevation", "rkbelevation", "elevation"),
    "fluid": ("fluid", "boreholefluid", "mud", "mudtype"),
    "fluid_density": ("fluiddensity", "mudweight", "muddensity"),
    "pressure": ("pressure", "loggingpressure", "appliedpressure", *(f"pressure{unit}" for unit in units.BAR)),
}
HEADER_SIGNS = (*(header for headers in WELL_FIELDS.values() for header in headers), "shoe", "fluid", "datum")
"""Beside those of depths, the headers by which the row of headers is found."""
BESIDE: dict[str, dict[str, str]] = {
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
    **{word: kind for kind in SHAPES if kind in BESIDE for word in (names.key(kind), *FIELDS[kind])},
}
"""The kind that a word names, by its key."""


def stored_field(column: str) -> str:
    """Give the field of an item that a column fills, such as `od_in` for `od`."""
    return next((name for name in NUMBERS if name.startswith(f"{column}_")), column)


def kind_meant(word: str) -> Kind | None:
    """Find the kind that a cell names. Any word for perforating counts, as a missed perforation flatters the cement."""
    return "perforation" if "perf" in word.casefold() else KINDS.get(names.key(word))


def kind_called(word: str) -> Kind:
    if not (kind := kind_meant(word)):
        known = ", ".join(dict.fromkeys(KINDS.values()))
        raise InputError(f"{word[:60]!r} is no perforation, nor any other kind of context ({known}).")
    return kind


def kinds_named(name: str) -> set[Kind]:
    """Find the kinds that the name of a file or a sheet mentions."""
    return {kind for kind, words in _WORDS.items() if set(re.findall(r"[a-z]+", name.casefold())).intersection(words)}


def context_sheet(
    table: Table, most_rows: int, path: Path, kind: Kind | None, columns: Mapping[str, str], owners: Owners
) -> tuple[Sheet, Kind | None]:
    """Find a table's columns, and the kind of its rows unless a column says that or it has only those of `BESIDE`."""
    sheet = Sheet.of(table, most_rows, FIELDS, columns, owners)
    places = sheet.places
    _settle_words(sheet, columns)
    if places.keys().isdisjoint({"name", "kind", "od", "bottom"}) and (tops := _formation_columns(sheet, kind, path)):
        return _with_a_row_for_each_top(sheet, tops), "formation"
    if not kind and "kind" not in places and not places.keys().isdisjoint({"top", "bottom"}):
        kind = _kind_of_table(sheet, path)
    if not kind and places.keys().isdisjoint({"kind", *BESIDE}):
        raise InputError(
            f"It has no column of context, such as Top, Shoe or Fluid. {sheet.table.columns_found} "
            "Say which is which (--map top=COLUMN), or that each column is a formation (--kind formation)."
        )
    if kind == "slurry" and "top" not in places and "cement_top" in places:
        places["top"] = places.pop("cement_top")
    is_depth = "top" in places and names.header_key(sheet.header("top")) in names.DEPTH_NAMES
    if kind == "casing" and is_depth and "bottom" not in places:
        places["bottom"] = places.pop("top")
    return sheet, kind


def _settle_words(sheet: Sheet, chosen: Mapping[str, str]) -> None:
    """Tell by their cells what the columns Casing, Kind and Type hold, as each of those headers has several uses."""
    places = sheet.places
    cells = {name: set(sheet.column(place)) - {""} for name, place in places.items() if name not in chosen}
    if cells.get("od") and not any(cell[0].isdigit() for cell in cells["od"]):
        places.setdefault("name", places.pop("od"))
    kinds = {name: set(map(kind_meant, cells.get(name, ()))) for name in ("kind", "type")}
    if "kind" in cells and not any(kinds["kind"]):
        places.setdefault("type", places.pop("kind"))
    # A list of events has perforations among other things. A slurry's or a casing's type is its name.
    if "perforation" in kinds["type"] or (kinds["type"] and None not in kinds["type"]):
        places.setdefault("kind", places["type"])
    elif "type" in places:
        places.setdefault("name", places["type"])


def _formation_columns(sheet: Sheet, kind: Kind | None, path: Path) -> list[int]:
    """Find the columns that each hold the tops of one formation, where a table has a row for each well."""
    headers, places = sheet.table.headers, sheet.places
    if "top" in places:  # a person may have named one such column
        is_usual = names.header_key(sheet.header("top")) in FIELDS["top"]
        return [places["top"]] if not is_usual and kind in (None, "formation") else []
    wells = list(zip(*(sheet.column(places[name]) for name in WELL_FIELDS if name in places), strict=True))
    if len(set(wells)) < len(sheet.rows):
        return []
    found = [
        place
        for place, header in enumerate(headers)
        if header
        and place not in places.values()
        and not (_NOT_FORMATIONS.fullmatch(names.header_key(header)) or is_vertical(header))
        and any(map(is_number, sheet.column(place)))
    ]
    if kind:
        return found if kind == "formation" else []
    if kinds_named(f"{sheet.table.sheet} {path.stem}") != {"formation"}:
        found = [place for place in found if units.factor(names.split_unit(headers[place])[1], units.METRES)]
    return found if len(found) > 1 else []


def _with_a_row_for_each_top(sheet: Sheet, tops: list[int]) -> Sheet:
    table, rows = sheet.table, []
    kept = {name: place for name, place in sheet.places.items() if place not in tops and name != "unit"}
    for line, row in sheet.rows:
        cells = row + [""] * (len(table.headers) - len(row))
        for place in (each for each in tops if cells[each].strip()):
            name, unit = names.split_unit(table.headers[place])
            unit = unit or table.units[place] or (cells[sheet.places["unit"]] if "unit" in sheet.places else "")
            rows.append((line, [name, cells[place], unit, *cells]))
    added = {"name": 0, "top": 1, "unit": 2}
    headers = ["Formation", "Top", "Unit", *("" if place in tops else each for place, each in enumerate(table.headers))]
    table = replace(table, headers=headers, units=[""] * len(added) + table.units)
    return Sheet(table, rows, added | {name: place + len(added) for name, place in kept.items()})


def _kind_of_table(sheet: Sheet, path: Path) -> Kind:
    """Tell what a table of depths lists: by a header that only one kind has, else by the name of its sheet or file.

    Sizes and formations come last, since a list of slurries or perforations may have those too.
    """
    places = sheet.places
    keys = {names.header_key(sheet.header(name)) for name in places}
    signs: list[set[Kind]] = [
        {"slurry"} if "slurry" in keys or places.keys() & {"full_bond", "solid"} else set(),
        {"perforation"} if any("perf" in key for key in keys) else set(),
        {"casing"} if keys.intersection(_SHOE) else set(),
        *(kinds_named(name) for name in (sheet.table.sheet, path.stem)),
        {"casing"} if "od" in places and places.keys().isdisjoint({"density", "cement_top"}) else set(),
        {"formation"} if keys.intersection(_FORMATION) else set(),
    ]
    for kinds in signs:
        if len(kinds) == 1:
            return kinds.pop()
    titles = ", ".join(SHAPES[kind].title.lower() for kind in _WORDS)
    raise InputError(f"Nothing says what its rows are. Add a column Kind, or choose one (--kind) of {titles}.")
