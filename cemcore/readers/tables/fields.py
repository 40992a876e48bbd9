"""The rows of a table that people typed, as the text of each field: which column is which, and whose each row is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, pairwise
from string import ascii_letters

import numpy as np
import polars as pl

from cemcore.domain import units
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers import limits, names
from cemcore.readers.numbers import Block, NumberParser, Row, ragged
from cemcore.readers.tables.owners import WELL_FIELDS, Named, Owners
from cemcore.readers.tables.sheets import Table

Fields = Mapping[str, Sequence[str]]
"""Each field, and its headers in order of preference, as `names.key` gives them."""

_VERTICAL = re.compile(r"(?i)tvd|sub.?sea|msl|(\b|_|m|ft)ss\b")
_ALONG_HOLE = re.compile(r"(?i)[\s,]*(md|ah|r?kb|b?rt|b?df)[\s,]*")
_NULL_DEPTH = re.compile(r"(?i)[-.?]*|n/?a|nan|none|null|#.*|(-9{2,}|9{5,})([.,](0*|250*|9+))?|-?1(\.0*)?e\+?3\d")
_WELL_HEADER = re.compile(r"well|bore|uwi|lease")
_ABOUT_A_WELL = re.compile(r"type|status|fluid|class|purpose|section|date|head")
_WELL_NAME = re.compile(r"(?=.*\d)(?=.*[^\W\d]).{2,30}")  # nearly every well's name has a number
_WELL_TITLE = re.compile(r"(?i)#?\s*(?:well(?:bore)?(?: name)?|uwi|api(?: no\.?| number)?)\s*[:=\t]\s*([^\t]+).*")
_WORDED = (*WELL_FIELDS, "name", "label", "fluid", "datum")  # fields that never have a unit


@dataclass(frozen=True)
class Record:
    """A row of data: its line in the file, the well that it names or inherits, and the text of its other fields."""

    line: int
    named: Named
    cells: dict[str, str]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table with all its `rows`, and in `places` the column of each field that was found."""

    table: Table
    rows: list[Row]
    places: dict[str, int]

    @classmethod
    def of(cls, table: Table, most_rows: int, fields: Fields, chosen: Mapping[str, str], owners: Owners) -> "Sheet":
        """Find the fields' columns. `chosen` overrules the usual headers; an empty header leaves a field out."""
        rows = list(islice(table.rows, most_rows + 1))
        limits.check(len(rows), most_rows, "rows")
        if chosen.get(owners.noun) == "":
            chosen = {**dict.fromkeys(WELL_FIELDS, ""), **chosen}
        places = _places(table, {**WELL_FIELDS, **fields}, chosen)
        has_words = any(table.units[places[name]] for name in _WORDED if name in places)
        if has_words and not any(units.factor(cell, units.METRES) for cell in table.units):
            rows.insert(0, (table.lines_before, table.units))  # a first row with no number was taken for units
            table = replace(table, units=[""] * len(table.units))
        sheet = cls(table, rows, places)
        if WELL_FIELDS.keys().isdisjoint({*places, *chosen}) and (place := sheet._column_of_wells(owners)) is not None:
            places["well"] = place
        return sheet

    def _column_of_wells(self, owners: Owners) -> int | None:
        """Find a column that could name wells under an unusual header. Its rows must not all go to one of them."""
        free = [place for place in range(len(self.table.headers)) if place not in self.places.values()]
        cells = {place: set(self.column(place)) - {""} for place in free}
        by_cells = (place for place in free if any(map(owners.is_a_well, cells[place])))
        by_header = (
            place
            for place in free
            if _WELL_HEADER.search(key := names.key(self.table.headers[place]))
            and not _ABOUT_A_WELL.search(key)
            and any(re.search(r"[^\W\d]|\d-\d", cell) for cell in cells[place])
        )
        by_rows = (place for place in free if all(map(_WELL_NAME.fullmatch, cells[place])) and self._repeats(place))
        return next(chain(by_cells, by_header, by_rows), None)

    def _repeats(self, place: int) -> bool:
        """Tell whether a column parts the rows into groups with the same names or depths, as several wells have."""
        rows = defaultdict[str, list[int]](list)
        for row, cell in enumerate(self.column(place)):
            rows[cell].append(row)
        groups = [own for cell, own in rows.items() if cell]
        called = self.column(self.places["name"]) if "name" in self.places else [""] * len(self.rows)
        own_names = [{called[row] for row in own} - {""} for own in groups]
        if len(set().union(*own_names)) < sum(map(len, own_names)):
            return True
        if "od" in self.places or len(groups) == len(self.rows):  # the strings of one well overlap, and so may zones
            return False
        depths = [self.column(self.places[field]) for field in ("top", "bottom", "depth") if field in self.places]
        found = ([d for column in depths for row in own if (d := rough_number(column[row])) >= 0] for own in groups)
        return any(below[0] < above[1] for above, below in pairwise(sorted((min(x), max(x)) for x in found if x)))

    def column(self, place: int) -> list[str]:
        return [self.table.text_of(row[place]) if place < len(row) else "" for _, row in self.rows]

    def header(self, field: str) -> str:
        return self.table.headers[self.places[field]]

    def unit(self, field: str) -> str:
        return names.split_unit(self.header(field))[1] or self.table.units[self.places[field]]

    def records(
        self, owners: Owners, findings: list[Finding], above: Named | None = None, needed: Collection[str] = ()
    ) -> list[Record]:
        """Read the rows of data. One that names no well is of the well `above`, or of that in a title or a heading.

        A row with nothing but one word is a note, unless that is in one of the `needed` fields.
        """
        titles = ("\t".join(filter(None, cells)) for cells in self.table.preamble)
        above = next(filter(None, (_well_in(title, owners) for title in titles)), above)
        headers = {field: self.header(field) for field in self.places}
        records, notes, inherited = [], [], []
        for line, row in self.rows:
            cells, filled = self._cells(line, row), [cell.strip() for cell in row if cell.strip()]
            is_header = cells == headers
            named = Named(*[" ".join(cells.pop(field, "").split()) for field in WELL_FIELDS])
            if not is_header and (heading := _heading(named, filled, owners)):
                above = heading
            elif is_header or (len(filled) == 1 and _is_note(cells, needed)):
                notes.append(line)
            else:
                if any(named):
                    above = named
                elif above:  # merged cells name the well once
                    inherited.append(line)
                records.append(Record(line, above or Named(), cells))
        if notes:
            findings.append(Finding(names.on_rows(notes), "A note or a header among the data", "Skipped"))
        if inherited and not WELL_FIELDS.keys().isdisjoint(self.places):
            action = f"Took the {owners.noun} of the row above"
            findings.append(Finding(names.on_rows(inherited), f"No {owners.noun} is named", action))
        return records

    def _cells(self, line: int, row: list[str]) -> dict[str, str]:
        if any(map(str.strip, row[len(self.table.headers) :])):
            raise ragged(line, len(self.table.headers), len(row))
        texts = {field: self.table.text_of(row[i]) if i < len(row) else "" for field, i in self.places.items()}
        # One author or zone must not become two by how its accents and spaces are encoded.
        return {field: unicodedata.normalize("NFC", text).replace("\xa0", " ") for field, text in texts.items()}


def _is_note(cells: Mapping[str, str], needed: Collection[str]) -> bool:
    return not any(text[:1].isdigit() or (text and field in needed) for field, text in cells.items())


def _heading(named: Named, filled: list[str], owners: Owners) -> Named | None:
    """Return the well that a row with no data names for the rows beneath it."""
    if any(named):
        return named if len(filled) == sum(map(bool, named)) else None
    return _well_in("\t".join(filled), owners) if len(filled) <= 2 else None


def _well_in(title: str, owners: Owners) -> Named | None:
    if stated := _WELL_TITLE.fullmatch(title):
        return Named(well=stated[1].strip())
    return Named(well=title) if "\t" not in title and owners.is_a_well(title) else None


def rough_number(text: str) -> float:
    """Read the whole number that a cell starts with, or give -1."""
    digits = re.match(r"\s*(\d+)", re.sub(r"[,.\s](?=\d{3}\b)", "", text))
    return float(digits[1]) if digits else -1


def is_null_depth(text: str) -> bool:
    """Tell whether a cell is empty, or holds what programs write for a depth that they lack, such as -999."""
    return bool(_NULL_DEPTH.fullmatch(text))


def is_vertical(header: str) -> bool:
    return bool(_VERTICAL.search(header))


def read_depths(lines: Sequence[int], texts: Sequence[str]) -> tuple[Floats, list[str]]:
    """Read cells of depths, NaN where there is none, and the unit that each states. They share one decimal mark."""
    numbers = [text.removesuffix("'").rstrip(ascii_letters + " ") for text in texts]
    suffixes = [text[len(number) :].strip() for text, number in zip(texts, numbers, strict=True)]
    depths = NumberParser(1).parse(Block(lines, pl.Series(numbers, dtype=pl.String)))[0].ravel()
    no_units = {each for each in set(suffixes) if (unit := _bare(each)) and not units.factor(unit, units.METRES)}
    depths[[suffix in no_units for suffix in suffixes] | np.isinf(depths)] = np.nan
    return depths, suffixes


def metres_per(line: int, *stated: str) -> float | None:
    """Return the factor to metres of the unit that a row's cells and headers state, or None if they state none."""
    found = {unit for unit in stated if _bare(unit)}
    factors = {units.factor(_bare(unit), units.METRES) for unit in found}
    if None in factors or len(factors) > 1:
        advice = "Use either m or ft, measured along the hole."
        raise InputError(f"Row {line}: the depths are in {' and '.join(sorted(found))}. {advice}")
    return next(iter(factors), None)


@lru_cache(maxsize=256)
def _bare(unit: str) -> str:
    """Drop what says that a depth is measured from the rig floor, as in `mKB` or `ft MD`."""
    return _ALONG_HOLE.sub("", unit)


def _places(table: Table, fields: Fields, chosen: Mapping[str, str]) -> dict[str, int]:
    """Find the column of each field: the one `chosen`, else the first of its usual headers that is still free.

    A vertical depth comes last, and is then refused for its unit.
    """
    keys = [names.header_key(header) for header in table.headers]
    places = {field: _chosen_place(table, keys, header) for field, header in chosen.items() if header}
    if unknown := [field for field in chosen if field not in fields]:
        raise InputError(f"There is no field {unknown[0]!r}. The fields are {', '.join(fields)}.")
    for field, spellings in fields.items():
        free = [i for each in spellings for i, key in enumerate(keys) if key == each and i not in places.values()]
        if field not in chosen and free:
            place = min(free, key=lambda i: is_vertical(f"{table.headers[i]} {table.units[i]}"))
            if list(zip(table.headers, table.units, strict=True)).count((table.headers[place], table.units[place])) > 1:
                raise InputError(f"It has two columns named {table.headers[place]}. Rename or remove one.")
            places[field] = place
    return places


def _chosen_place(table: Table, keys: list[str], header: str) -> int:
    if header in table.headers:
        return table.headers.index(header)
    if keys.count(names.header_key(header)) != 1:
        raise InputError(f"It has no column {header!r}. {table.columns_found}")
    return keys.index(names.header_key(header))
