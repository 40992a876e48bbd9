"""The context of many wells from a table, or from a workbook with a sheet for each kind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from cemcore.domain import units
from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.context import LENGTHS, OF_THE_PASS, SHAPES, ContextChange, Item, Kind
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER
from cemcore.readers import limits, names
from cemcore.readers.files import AnyPath, naming_errors
from cemcore.readers.numbers import ragged
from cemcore.readers.tables.context_columns import BESIDE, FIELDS, KINDS, kind_of_table, stored_field
from cemcore.readers.tables.interval_table import columns_found, field_places, header_unit, read_depths
from cemcore.readers.tables.sheets import Table, read_tables
from cemcore.readers.tables.typed_context import item_of, typed_quantity

MOST_ROWS = 50_000
_EMPTY = ("", "na", "none", "null")  # the keys of `-`, `N/A` and the like
_DEPTHS = ("top", "bottom", "planned_top", "elevation")
_HEADER_SIGNS = (*FIELDS["well"], *FIELDS["case"], "shoe", "fluid", "datum")  # beside depths, these mark the header
_Cells = dict[str, str]


@dataclass(frozen=True)
class ContextTable:
    """The items for each case, by its name. Those of a well come with the first of its cases.

    A workspace adds the `changes` that they make to what it has stored.
    """

    items: dict[str, list[Item]]
    findings: tuple[Finding, ...]
    changes: dict[str, ContextChange] = field(default_factory=dict)


def read_context(
    path: AnyPath,
    cases: Sequence[CaseSummary],
    case: CaseSummary | None = None,
    *,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> ContextTable:
    """Read every sheet. `case` stands in where a table names no well, and picks its rows where it names several."""
    if kind and names.key(kind) not in KINDS:
        raise InputError(f"There is no kind {kind!r}. The kinds are {', '.join(SHAPES)}.")
    items: dict[str, list[Item]] = defaultdict(list)
    findings: list[Finding] = []
    first_of = {each.well: each.name for each in reversed(cases)} | ({case.well: case.name} if case else {})
    headers = [*_HEADER_SIGNS, *map(names.header_key, (columns or {}).values())]
    with naming_errors(path) as path:
        for table in read_tables(path, MOST_ROWS, encoding, headers):
            try:
                sheet = _Sheet(table, path, KINDS[names.key(kind)] if kind else None, columns or {})
                for passes, item in sheet.items(cases, case):
                    owners = [each.name for each in passes] if item.kind in OF_THE_PASS else [first_of[passes[0].well]]
                    for owner in owners:
                        items[owner].append(item)
            except InputError as error:
                raise InputError(f"Sheet {table.sheet}: {error}" if table.sheet else str(error)) from error
            findings += [*table.findings, *sheet.findings]
        if not items:
            wells = names.listing(list(dict.fromkeys(each.well for each in ([case] if case else cases))))
            raise InputError(f"None of its rows has context for {wells}." if wells else "Import the logs first.")
    return ContextTable(dict(items), tuple(dict.fromkeys(findings)))


class _Sheet:
    """One table: its rows as the text of each field, and what was noticed in reading it."""

    def __init__(self, table: Table, path: Path, kind: Kind | None, columns: Mapping[str, str]) -> None:
        self.table, self.findings = table, list[Finding]()
        rows = list(islice(table.rows, MOST_ROWS + 1))
        limits.check(len(rows), MOST_ROWS, "rows")
        self.places = field_places(table, FIELDS, {**_kind_column(table, rows), **columns})
        self.units = {name: header_unit(table, place) for name, place in self.places.items()}
        if any(table.units[self.places[name]] for name in ("well", "case", "fluid", "datum") if name in self.places):
            rows.insert(0, (table.lines_before, table.units))  # a first row with no number was taken for units
            self.units = {name: names.split_unit(table.headers[place])[1] for name, place in self.places.items()}
        if "pressure" in self.places and not self.units["pressure"]:
            last_word = table.headers[self.places["pressure"]].replace("_", " ").split()[-1]
            self.units["pressure"] = last_word if units.factor(last_word, units.BAR) else ""
        self.rows = [(line, cells) for line, row in rows if (cells := self._cells(line, row))]
        self.kind = kind
        if not kind and "kind" not in self.places and self.places.keys() & {"top", "bottom"}:
            self.kind = kind_of_table(table, path, self.places)
        if not (self.kind or self.places.keys() & {"kind", *BESIDE}):
            raise InputError(
                f"It has no column of context, such as Top, Shoe or Fluid. {columns_found(table)} "
                "Say which is which (--map top=COLUMN)."
            )

    def _cells(self, line: int, row: list[str]) -> _Cells:
        width, headers = len(self.table.headers), self.table.headers
        if any(map(str.strip, row[width:])):
            raise ragged(line, width, len(row))
        texts = {name: " ".join(self.table.text_of(row[i]).split()) for name, i in self.places.items() if i < len(row)}
        is_header = all(text == headers[self.places[name]] for name, text in texts.items())
        filled = [place for place, cell in enumerate(row) if cell.strip()]
        is_note = width > 1 and filled == [0] and not row[0][0].isdigit()
        if is_header or is_note:
            self.findings.append(Finding(self._where(f"Row {line}"), "A note or a header among the data", "Skipped"))
            return {}
        return {name: text for name, text in texts.items() if names.key(text) not in _EMPTY}

    def _where(self, place: str) -> str:
        return f"Sheet {self.table.sheet}: {place}" if self.table.sheet else place

    def items(
        self, cases: Sequence[CaseSummary], chosen: CaseSummary | None
    ) -> Iterator[tuple[list[CaseSummary], Item]]:
        """Yield each item with the cases that its row names."""
        owners = self._owners(cases, chosen)
        self.rows = [(line, cells) for line, cells in self.rows if owners[line]]
        depths_m, used = self._depths_m(owners), {"well", "case", "kind", "unit"}

        def value(line: int, text: str, name: str, stored: str) -> str | float:
            if stored == "name":
                return text
            return depths_m[line, name] if stored in LENGTHS else typed_quantity(text, stored, self.units[name])

        for line, cells in self.rows:
            try:
                for kind, sources in self._kinds(cells):
                    used |= set(sources.values())
                    values = {stored: value(line, cells[name], name, stored) for stored, name in sources.items()}
                    yield owners[line], item_of(kind, values)
            except InputError as error:
                raise InputError(f"Row {line}: {error}") from error
        filled = {name for _, cells in self.rows for name in cells}
        read = {place for name, place in self.places.items() if name in used or name not in filled}
        if unread := [header for place, header in enumerate(self.table.headers) if header and place not in read]:
            self.findings.append(Finding(self._where("Columns"), f"It also has {names.listing(unread)}", "Not read"))

    def _kinds(self, cells: _Cells) -> Iterator[tuple[Kind, dict[str, str]]]:
        """Yield the kinds of item in a row, each with the column that every one of its fields is read from."""
        kind = self.kind
        if "kind" in self.places:
            kind = KINDS.get(names.key(cells.get("kind", "")))
            if not kind:
                raise InputError(f"There is no kind {cells.get('kind', '')[:60]!r}. The kinds are {', '.join(SHAPES)}.")
        if kind:
            own = {stored_field(name): name for name in cells if stored_field(name) in SHAPES[kind].fields}
            own |= {stored: name for stored, name in BESIDE.get(kind, {}).items() if name in cells}
            if own:
                yield kind, own
        for beside, sources in BESIDE.items():
            if beside in cells and beside != kind:
                yield beside, {stored: name for stored, name in sources.items() if name in cells}

    def _owners(self, cases: Sequence[CaseSummary], chosen: CaseSummary | None) -> dict[int, list[CaseSummary]]:
        """Find the cases of each row: the one that it names, or all those of its well. An unknown well has none."""
        by_well: dict[str, list[CaseSummary]] = defaultdict(list)
        for each in cases:
            by_well[names.folded(each.well)].append(each)
        by_name = {names.folded(each.name): [each] for each in cases}
        owners, left_out, inherited, above = {}, [], [], _Cells()
        for line, cells in self.rows:
            named: _Cells = {name: cells[name] for name in ("case", "well") if name in cells}
            if above and not named:
                inherited.append(line)
            above = named or above  # merged cells name the well once
            if above:
                name = above.get("case") or above["well"]
                first, second = (by_name, by_well) if "case" in above else (by_well, by_name)
                found = first.get(names.folded(name)) or second.get(names.folded(name), [])
                owners[line] = [each for each in found if not chosen or each.well == chosen.well]
                left_out += [] if owners[line] else [name]
            elif sheet_owners := [chosen] if chosen else by_well.get(names.folded(self.table.sheet)):
                owners[line] = sheet_owners
            elif len(cases) == 1:
                owners[line] = list(cases)
            else:
                raise InputError(f"Row {line}: no well is named. Add a column Well, or choose a case (--case).")
            if len({each.well for each in owners[line]}) > 1:
                raise InputError(f"Row {line}: two wells here have this name but for its letter case. Rename one.")
        if inherited:
            where = self._where(names.on_rows(inherited))
            self.findings.append(Finding(where, "No well is named", "Took the well of the row above"))
        if left_out:
            listed = names.listing(list(dict.fromkeys(left_out)))
            what = f"It also has rows for {listed}" if chosen else f"There is no log of {listed}"
            self.findings.append(Finding(self._where("Wells"), what, "Left out"))
        return owners

    def _depths_m(self, owners: Mapping[int, list[CaseSummary]]) -> dict[tuple[int, str], float]:
        """Read every depth, by its line and field. Columns of one unit are read together, to share a decimal mark."""
        by_unit: dict[str, list[tuple[int, str, _Cells]]] = defaultdict(list)
        for line, cells in self.rows:
            for name in _DEPTHS:
                if name in cells and (name, names.key(cells[name])) != ("top", "surface"):
                    by_unit[self.units[name]].append(
                        (line, name, {"depth": cells[name], "unit": cells.get("unit", "")})
                    )
        depths_m = {(line, "top"): 0.0 for line, _ in self.rows}
        unstated: dict[CaseSummary, list[float]] = defaultdict(list)
        for unit, found in by_unit.items():
            numbers, scales = read_depths([(line, cells) for line, _, cells in found], ("depth", "depth"), [unit])
            for (line, name, _), number, scale in zip(found, numbers[:, 0].tolist(), scales, strict=True):
                case = owners[line][0]
                if scale is None:
                    if any(each.depth_unit != case.depth_unit for each in owners[line]):
                        raise _no_unit(f"{case.well} is shown in both m and ft")
                    unstated[case].append(number)
                depths_m[line, name] = round(number * (scale or METRES_PER[case.depth_unit]), 6)
        for case, written in unstated.items():
            fits = {
                unit
                for unit, metres in METRES_PER.items()
                for d in written
                if case.top_m <= d * metres <= case.bottom_m
            }
            if fits and case.depth_unit not in fits:
                raise _no_unit(f"they lie in the log of {case.name} only if they are in {fits.pop()}")
            action = f"Read in {case.depth_unit}, for the wells that are shown so"
            self.findings.append(Finding(self._where("Depths"), "They have no unit", action))
        return depths_m


def _no_unit(doubt: str) -> InputError:
    return InputError(f"Its depths have no unit, and {doubt}. Put the unit in the headers, as in Top (m) or Top (ft).")


def _kind_column(table: Table, rows: Sequence[tuple[int, list[str]]]) -> dict[str, str]:
    """Take a column `Type` for the kinds only if it holds nothing else, since a slurry's type is its name."""
    for place, header in enumerate(table.headers):
        if names.key(header) == "type" and all(names.key("".join(row[place : place + 1])) in KINDS for _, row in rows):
            return {"kind": header}
    return {}
