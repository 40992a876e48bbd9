"""The context of many wells from a table, or from a workbook with a sheet for each kind or for each well."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Unpack

from cemcore.domain import units
from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.context import (
    LENGTHS,
    MOST_ITEMS,
    NUMBERS,
    OF_THE_PASS,
    SHAPES,
    ContextChange,
    Item,
    Kind,
    stratigraphic_rank,
)
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER
from cemcore.readers import limits, names
from cemcore.readers.files import AnyPath, naming_errors
from cemcore.readers.numbers import typed_number
from cemcore.readers.tables.context_columns import (
    BESIDE,
    HEADER_SIGNS,
    context_sheet,
    kind_called,
    kind_meant,
    kinds_named,
    stored_field,
)
from cemcore.readers.tables.fields import Record, is_null_depth, metres_per, read_depths
from cemcore.readers.tables.interval_table import TableOptions
from cemcore.readers.tables.owners import WELL_FIELDS, Named, Owners
from cemcore.readers.tables.sheets import Table, read_tables
from cemcore.readers.tables.typed_context import item_of, typed_quantity

MOST_ROWS = 200_000  # a regulator's list of tops for a whole basin
_EMPTY = ("", "na", "none", "null")  # the keys of `-`, `N/A` and the like
_DEPTHS = ("top", "bottom", "planned_top", "elevation")
_DENSITIES = {"lb/gal": (6, 25), "kg/m3": (700, 3000)}  # from oil to the heaviest slurry
_Cases = Mapping[Named, list[CaseSummary]]


@dataclass(frozen=True)
class ContextTable:
    """The items for each case, by its name. Those of a well come with the first of its cases.

    `unknown_wells` are those in the file that no case is of. A workspace adds the `changes` that the items make to what
    it has stored.
    """

    items: dict[str, list[Item]]
    findings: tuple[Finding, ...]
    changes: dict[str, ContextChange] = field(default_factory=dict)
    unknown_wells: tuple[str, ...] = ()


def read_context(
    path: AnyPath, cases: Sequence[CaseSummary], kind: str | None = None, **options: Unpack[TableOptions]
) -> ContextTable:
    """Read every sheet. A row that cannot be used is skipped."""
    chosen_kind, columns = kind_called(kind) if kind else None, options.get("columns") or {}
    owners, findings = Owners(cases, options.get("case"), options.get("wells"), for_wells=True), list[Finding]()
    with naming_errors(path) as path:
        signs = [*HEADER_SIGNS, *map(names.header_key, columns.values())]
        tables = read_tables(path, MOST_ROWS, options.get("encoding"), signs)
        is_by_well = any(owners.is_a_well(table.sheet) for table in tables)
        sheets = [
            _Items(table, path, chosen_kind, _columns_of(table, tables, columns), owners, is_by_well)
            for table in tables
        ]
        named = [(each.named, each.line) for sheet in sheets for each in sheet.records]
        if not named:
            raise InputError("It has a header but no rows.")
        found = owners.of(named, findings)
        items = _by_case([each for sheet in sheets for each in sheet.items(found)], cases, owners.chosen)
        if not items:
            raise InputError(
                next((fault for sheet in sheets for fault in sheet.faults), "None of its rows has context.")
            )
        findings += [finding for sheet in sheets for finding in sheet.findings]
        items = {case.name: _checked(case, items[case.name], findings) for case in cases if case.name in items}
    return ContextTable(items, tuple(dict.fromkeys(findings)), unknown_wells=tuple(owners.unknown))


def _columns_of(table: Table, tables: Sequence[Table], columns: Mapping[str, str]) -> dict[str, str]:
    """Leave out the chosen columns that are those of a workbook's other sheets."""
    elsewhere = {header for other in tables for header in other.headers} - {"", *table.headers}
    return {name: header for name, header in columns.items() if header not in elsewhere}


def _by_case(
    found: Sequence[tuple[list[CaseSummary], Item]], cases: Sequence[CaseSummary], chosen: CaseSummary | None
) -> dict[str, list[Item]]:
    first_of = {each.well: each.name for each in reversed(cases)} | ({chosen.well: chosen.name} if chosen else {})
    items: dict[str, list[Item]] = defaultdict(list)
    for passes, item in found:
        for name in [each.name for each in passes] if item.kind in OF_THE_PASS else [first_of[passes[0].well]]:
            items[name].append(item)
    return items


def _checked(case: CaseSummary, items: list[Item], findings: list[Finding]) -> list[Item]:
    """Leave out the items that contradict each other, as the muds in a list of casings do.

    Of two strings the longer stays, since cement inside a missing string would count as a barrier.
    """
    items, doubted = list(dict.fromkeys(items)), set[Item]()
    limits.check(len(items), MOST_ITEMS, f"items of context for {case.well}")
    for pair in combinations(items, 2):
        if pair[0].clashes(pair[1]):
            shorter = min(pair, key=lambda each: each.span.bottom_m - (each.top_m or 0))
            dropped, action = ({shorter}, "Kept the longer") if shorter.kind == "casing" else ({*pair}, "Both left out")
            if not dropped <= doubted:
                one, other = (each.line(case.depth_unit) for each in pair)
                findings.append(Finding(case.name, f"“{one}” and “{other}” cannot both hold", action))
            doubted |= dropped
    items = [each for each in items if each not in doubted]
    if any(each.kind == "formation" and each.bottom_m is None and stratigraphic_rank(each.name) == 0 for each in items):
        action = "Each runs past the formations (Fm) and members (Mbr) beneath it, to the next other top"
        findings.append(Finding("Groups", "They have no base", action, "Check that"))
    return items


class _Items:
    """The items in one table, and what was noticed in reading it. `faults` says why rows were skipped."""

    def __init__(
        self, table: Table, path: Path, kind: Kind | None, columns: Mapping[str, str], owners: Owners, is_by_well: bool
    ) -> None:
        self._place = f"Sheet {table.sheet}: " if table.sheet else ""
        self._findings: list[Finding] = []
        self.faults: list[str] = []
        named = Named(well=table.sheet) if is_by_well and not kinds_named(table.sheet) else None
        try:
            self._sheet, self._kind = context_sheet(table, MOST_ROWS, path, kind, columns, owners)
            self.records = self._sheet.records(owners, self._findings, named)
        except InputError as error:
            raise InputError(f"{self._place}{error}") from error
        self._units = {name: self._sheet.unit(name) for name in self._sheet.places}
        if "pressure" in self._units and not self._units["pressure"]:
            last_word = self._sheet.header("pressure").replace("_", " ").split()[-1]
            self._units["pressure"] = last_word if units.factor(last_word, units.BAR) else ""

    @property
    def findings(self) -> list[Finding]:
        return [*self._sheet.table.findings, *(replace(f, where=self._place + f.where) for f in self._findings)]

    def items(self, cases: _Cases) -> Iterator[tuple[list[CaseSummary], Item]]:
        """Yield each item with the cases that its row names."""
        records = [replace(each, cells=_filled(each.cells)) for each in self.records if cases[each.named]]
        skipped: dict[str, list[int]] = defaultdict(list)
        used = {*WELL_FIELDS, "kind", "unit", "type"}
        for record, depths_m in zip(records, self._depths_m(records, cases), strict=True):
            for kind, sources in self._kinds(record.cells):
                used |= set(sources.values())
                try:
                    yield cases[record.named], self._usable_item(kind, sources, record, depths_m)
                except InputError as error:
                    skipped[str(error)].append(record.line)
        self.faults = [f"{self._place}{names.on_rows(lines)}: {why}" for why, lines in skipped.items()]
        self._findings += [Finding(names.on_rows(lines), why.rstrip("."), "Skipped") for why, lines in skipped.items()]
        self._note_unread(used | (self._units.keys() - {name for each in records for name in each.cells}))

    def _note_unread(self, read: set[str]) -> None:
        places = {place for name, place in self._sheet.places.items() if name in read}
        if unread := [each for place, each in enumerate(self._sheet.table.headers) if each and place not in places]:
            self._findings.append(Finding("Columns", f"It also has {names.listing(unread)}", "Not read"))

    def _kinds(self, cells: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
        """Yield the word for each kind of item in a row, with the column that each of its fields is read from."""
        word = cells.get("kind") or self._kind or ("" if "kind" in self._units else None)
        kind = kind_meant(word or "")
        own = {stored_field(name): name for name in cells if kind and stored_field(name) in SHAPES[kind].fields}
        own |= {stored: name for stored, name in BESIDE.get(kind or "", {}).items() if name in cells}
        if own or (word is not None and not kind):
            yield word or "", own
        for beside, sources in BESIDE.items():
            if beside in cells and beside != kind:
                yield beside, {stored: name for stored, name in sources.items() if name in cells}

    def _usable_item(self, word: str, sources: Mapping[str, str], record: Record, depths_m: dict[str, float]) -> Item:
        """Keep a string whose weight cannot be read, since cement inside a missing string would count as a barrier."""
        try:
            return self._item(word, sources, record.cells, depths_m)
        except InputError as error:
            weightless = {stored: name for stored, name in sources.items() if name != "weight"}
            item = self._item(word, weightless, record.cells, depths_m)
            self._findings.append(Finding(f"Row {record.line}", str(error).rstrip("."), "Read without its weight"))
            return item

    def _item(
        self, word: str, sources: Mapping[str, str], cells: Mapping[str, str], depths_m: dict[str, float]
    ) -> Item:
        values: dict[str, str | float] = {}
        for stored, name in sources.items():
            if stored == "name":
                values[stored] = cells[name]
            elif stored not in LENGTHS:
                values[stored] = typed_quantity(
                    cells[name], stored, self._units[name] or self._unit(stored, cells[name])
                )
            elif math.isnan(depths_m[name]):
                raise InputError(f"{cells[name][:40]!r} is not a depth.")
            else:
                values[stored] = depths_m[name]
        return item_of(kind_called(word), values, f"{word} {cells.get('type', '')}")

    def _unit(self, field: str, text: str) -> str:
        """Find the unit of a density that states none. No fluid or slurry could be in two of them."""
        number = typed_number(text, NUMBERS[field].highest) if field == "density_sg" else 0
        unit = next((unit for unit, (low, high) in _DENSITIES.items() if low < number < high), "")
        if unit:
            self._findings.append(Finding("Densities", "They have no unit", f"Read in {unit}, which they fit"))
        return unit

    def _depths_m(self, records: Sequence[Record], cases: _Cases) -> list[dict[str, float]]:
        """Read each row's depths, by field. Columns of one unit are read together, to share a decimal mark."""
        by_unit: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for row, record in enumerate(records):
            for name in record.cells.keys() & _DEPTHS:
                by_unit[self._units[name]].append((row, name))
        depths_m: list[dict[str, float]] = [{} for _ in records]
        unstated: dict[Named, list[float]] = defaultdict(list)
        for unit, found in by_unit.items():
            lines, texts = [records[row].line for row, _ in found], [records[row].cells[name] for row, name in found]
            for (row, name), number, suffix in zip(found, *read_depths(lines, texts), strict=True):
                record = records[row]
                scale = metres_per(
                    record.line, unit, record.cells.get("unit", ""), "" if math.isnan(number) else suffix
                )
                if not scale and number > 0:
                    unstated[record.named].append(number)
                depths_m[row][name] = round(float(number) * (scale or METRES_PER[cases[record.named][0].depth_unit]), 6)
        self._findings += [_check_unstated_unit(cases[named], written) for named, written in unstated.items()]
        return depths_m


def _filled(cells: Mapping[str, str]) -> dict[str, str]:
    """Keep the cells that hold something. A top at the `surface` is at 0, and one at 9999 was not picked."""
    return {
        name: re.sub(r"(?i)^surface$", "0", text) if name in _DEPTHS else " ".join(text.split())
        for name, text in cells.items()
        if not (is_null_depth(text) if name in _DEPTHS else names.key(text) in _EMPTY)
        and not (name == "top" and re.fullmatch(r"9999([.,](0+|250*|9+))?", text))
    }


def _check_unstated_unit(passes: Sequence[CaseSummary], written: Sequence[float]) -> Finding:
    case = passes[0]
    fits = {unit for unit, metres in METRES_PER.items() for d in written if case.top_m <= d * metres <= case.bottom_m}
    if any(each.depth_unit != case.depth_unit for each in passes):
        doubt = f"{case.well} is shown in both m and ft"
    elif fits and case.depth_unit not in fits:
        doubt = f"they lie in the log of {case.name} only if they are in {fits.pop()}"
    else:
        return Finding("Depths", "They have no unit", f"Read in {case.depth_unit}, for the wells that are shown so")
    raise InputError(f"Its depths have no unit, and {doubt}. Put the unit in the headers, as in Top (m) or Top (ft).")
