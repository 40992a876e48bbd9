"""A table of depth intervals for each case, as people write them. Labels, zones and tags are all such tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.readers import limits, names
from cemcore.readers.tables.fields import Fields, Record, Sheet, is_null_depth, metres_per, read_depths, rough_number
from cemcore.readers.tables.interval_depths import Entry, IntervalRow, closing_gaps, from_depths, in_metres
from cemcore.readers.tables.owners import Named, Owners
from cemcore.readers.tables.sheets import Table, read_tables

_BOTTOM_WORDS = ("bottom", "base", "to", "end", "bot", "btm", "stop")
INTERVAL_FIELDS: Fields = {
    "top": names.TOP_NAMES,
    "bottom": [form.format(w) for form in ("{}", "{}depth", "depth{}", "{}md", "md{}") for w in _BOTTOM_WORDS],
    "depth": names.DEPTH_NAMES,
    "unit": ("unit", "units", "depthunit"),
    "bounds": ("bounds",),  # `exact` in our own exports, whose gaps of one metre are real
}


class TableOptions(TypedDict, total=False):
    """What a user can say about such a table."""

    case: str | None  # it stands in where the table names none, and picks its own rows where it names several
    columns: Mapping[str, str] | None  # the header of a field, in place of its usual ones. An empty one leaves it out
    encoding: str | None  # the code page of a text file
    wells: Mapping[str, str] | None  # the case for each well that the file calls otherwise


@dataclass(frozen=True)
class IntervalTable:
    """`columns` maps each field that was found to its header. `per_depth` says that the rows were single depths."""

    rows: list[IntervalRow]
    columns: dict[str, str]
    per_depth: bool
    findings: list[Finding]


def read_intervals(
    path: Path,
    fields: Fields,
    cases: Sequence[CaseSummary],
    series_by: Sequence[str] = (),
    anywhere: bool = False,
    exact_bottoms: bool = True,
    **options: Unpack[TableOptions],
) -> IntervalTable:
    """Read the rows in metres, each with its case. Call it inside `files.naming_errors`, which names the file.

    `fields` are the table's other columns. Rows of a case that agree in the `series_by` fields follow each other down
    the well. A table that misses the log altogether is refused, unless its intervals may lie `anywhere`. Without
    `exact_bottoms`, bottoms that look inclusive move down by one.
    """
    owners, columns = Owners(cases, options.get("case"), options.get("wells")), options.get("columns") or {}
    named_depths = [names.header_key(header) for field, header in columns.items() if field in ("top", "depth")]
    tables = read_tables(path, limits.INTERVAL_ROWS, options.get("encoding"), named_depths)
    findings = list(tables[0].findings)
    table, named = _table_for(tables, owners, findings)
    sheet = Sheet.of(table, limits.INTERVAL_ROWS, {**INTERVAL_FIELDS, **fields}, columns, owners)
    per_depth = _settle_depth_columns(sheet)
    series: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in _entries(sheet, _records(sheet, owners, named, findings), owners, findings):
        series[entry.case.name, *(names.key(entry.cells.get(field, "")) for field in series_by)].append(entry)
    ordered = [sorted(entries, key=lambda entry: (entry.top, entry.bottom)) for entries in series.values()]
    if per_depth:
        entries = from_depths(ordered, findings)
    else:
        entries = list(chain.from_iterable(ordered)) if exact_bottoms else closing_gaps(ordered, findings)
    headers = {field: sheet.header(field) for field in sheet.places}
    return IntervalTable(in_metres(entries, findings, anywhere), headers, per_depth, findings)


def _table_for(tables: list[Table], owners: Owners, findings: list[Finding]) -> tuple[Table, Named | None]:
    """Return the sheet that is named for the case, or else the first, and the case that its name gives."""
    chosen = owners.chosen
    cases = {table: owners.find(Named(case=table.sheet)) if table.sheet else [] for table in tables}
    named = [table for table in tables if (chosen in cases[table] if chosen else cases[table])]
    if len(named) > 1 and not chosen:
        raise InputError("It has a sheet for each case. Import it once for each, choosing the case (--case).")
    table = (named or tables)[0]
    if others := [each.sheet for each in tables if each is not table]:
        findings.append(Finding(f"Sheet {table.sheet}", f"It also has {names.listing(others)}", "Read only this sheet"))
    return table, Named(case=table.sheet) if named else None


def _settle_depth_columns(sheet: Sheet) -> bool:
    """Leave the sheet with a top and a bottom, or with one depth. Tell whether it is the one depth."""
    places = sheet.places
    if "bottom" in places and "top" not in places and "depth" in places:
        places["top"] = places.pop("depth")
    if "top" in places and "bottom" in places:
        places.pop("depth", None)
    elif "top" in places and "depth" not in places and not _may_have_bottoms(sheet):
        places["depth"] = places.pop("top")
    elif "depth" not in places:
        raise InputError(
            f"It needs the columns Top and Bottom, or one column Depth. {sheet.table.columns_found} "
            "Say which is which (--map top=COLUMN --map bottom=COLUMN)."
        )
    return "depth" in places


def _may_have_bottoms(sheet: Sheet) -> bool:
    """Tell whether an unrecognised column starts with a number below the first top, so that it could be the bottom."""
    _, cells = next(iter(sheet.rows), (0, []))
    places = sheet.places
    top = rough_number(cells[places["top"]]) if places["top"] < len(cells) else 0
    return any(rough_number(cell) >= max(top, 0) for place, cell in enumerate(cells) if place not in places.values())


def _records(sheet: Sheet, owners: Owners, named: Named | None, findings: list[Finding]) -> list[Record]:
    per_depth = "depth" in sheet.places
    # The class of a row that has lost its depth must not be skipped, or the one above would hold over it.
    needed = [field for field in sheet.places if per_depth and field.endswith("label")]
    records = sheet.records(owners, findings, named, needed)
    if not records:
        raise InputError("It has a header but no rows.")
    if per_depth and len(records) == 1 and names.header_key(sheet.header("depth")) in names.TOP_NAMES:
        raise InputError("A single interval needs the columns Top and Bottom.")
    return records


def _with_both_depths(records: list[Record], edges: tuple[str, str], findings: list[Finding]) -> list[Record]:
    """Skip an interval that lacks an edge. A single depth is never skipped, as the row above would then hold there."""
    lacking = {each.line for each in records if any(is_null_depth(each.cells[edge]) for edge in edges)}
    if lacking and ("depth" in edges or len(lacking) == len(records)):
        raise InputError(f"{names.on_rows(lacking)}: a depth is missing. Give each row its depths.")
    if lacking:
        findings.append(Finding(names.on_rows(lacking), "A top or a bottom is missing", "Skipped"))
    return [each for each in records if each.line not in lacking]


def _entries(sheet: Sheet, records: list[Record], owners: Owners, findings: list[Finding]) -> Iterator[Entry]:
    """Yield each row that is for one of the cases, with its depths as numbers."""
    cases = owners.of([(each.named, each.line) for each in records], findings)
    edges = ("depth", "depth") if "depth" in sheet.places else ("top", "bottom")
    records = _with_both_depths([each for each in records if cases[each.named]], edges, findings)
    lines, texts = [each.line for each in records for _ in edges], [each.cells[e] for each in records for e in edges]
    depths, suffixes = read_depths(lines, texts)
    if bad := np.flatnonzero(np.isnan(depths)).tolist():
        what = f"the {edges[bad[0] % 2]} {texts[bad[0]]!r} is not a number"
        raise InputError(f"{names.on_rows(lines[each] for each in bad)}: {what}. Give each row its depths.")
    pairs, headed = depths.reshape(-1, 2).tolist(), [sheet.unit(edge) for edge in edges]
    if upside_down := [each.line for each, (top, bottom) in zip(records, pairs, strict=True) if top > bottom]:
        raise InputError(f"{names.on_rows(upside_down)}: the top is deeper than the bottom. Correct or swap them.")
    for row, (each, (top, bottom)) in enumerate(zip(records, pairs, strict=True)):
        scale = metres_per(each.line, *headed, each.cells.get("unit", ""), *suffixes[2 * row : 2 * row + 2])
        yield Entry(each.line, cases[each.named][0], top, bottom, scale, each.cells)
