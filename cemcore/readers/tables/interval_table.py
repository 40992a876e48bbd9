"""A table of depth intervals for each case, as people write them. Labels, zones and tags are all such tables."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from string import ascii_letters

import numpy as np
import polars as pl

from cemcore.domain import units
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.readers import limits, names
from cemcore.readers.numbers import Block, NumberParser, ragged
from cemcore.readers.tables.interval_cases import row_cases
from cemcore.readers.tables.interval_depths import (
    Entry,
    IntervalRow,
    closing_gaps,
    from_depths,
    from_intervals,
    in_metres,
)
from cemcore.readers.tables.sheets import Table, read_tables

# Each field, and its headers in order of preference, as `names.key` gives them.
Fields = Mapping[str, Sequence[str]]
_BOTTOM_WORDS = ("bottom", "base", "to", "end", "bot", "btm", "stop")
INTERVAL_FIELDS: Fields = {
    "case": ("case", "casename", *names.WELL_NAMES, "wellid"),
    "top": names.TOP_NAMES,
    "bottom": [form.format(w) for form in ("{}", "{}depth", "depth{}", "{}md", "md{}") for w in _BOTTOM_WORDS],
    "depth": names.DEPTH_NAMES,
    "unit": ("unit", "units", "depthunit"),
    "bounds": ("bounds",),  # `exact` in our own exports, whose gaps of one metre are real
}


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
    *,
    case: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    series_by: Sequence[str] = (),
    anywhere: bool = False,
    exact_bottoms: bool = True,
) -> IntervalTable:
    """Read the rows in metres, each with its case. Call it inside `files.naming_errors`, which names the file.

    `fields` are the table's other columns. `columns` overrules the headers that would be chosen; an empty header
    leaves a field out. Rows of a case that agree in the `series_by` fields follow each other down the well.
    A table that misses the log altogether is refused, unless its intervals may lie `anywhere`. Without
    `exact_bottoms`, bottoms that look inclusive move down by one.
    """
    named_depths = [names.header_key(header) for field, header in (columns or {}).items() if field in ("top", "depth")]
    tables = read_tables(path, limits.INTERVAL_ROWS, encoding, named_depths)
    findings = list(tables[0].findings)
    table = next((each for each in tables if case and names.folded(each.sheet) == names.folded(case)), tables[0])
    if others := [each.sheet for each in tables if each is not table]:
        if case is None and all(any(names.folded(t.sheet) == names.folded(c.name) for c in cases) for t in tables):
            raise InputError("It has a sheet for each case. Import it once for each, choosing the case (--case).")
        findings.append(Finding(f"Sheet {table.sheet}", f"It also has {names.listing(others)}", "Read only this sheet"))
    first = list(islice(table.rows, 1))
    places = _places(replace(table, rows=iter(first)), {**INTERVAL_FIELDS, **fields}, columns or {})
    table = replace(table, rows=chain(first, table.rows))
    rows = _rows(table, places, findings)
    if len(rows) == 1 and "depth" in places and names.header_key(table.headers[places["depth"]]) in names.TOP_NAMES:
        raise InputError("A single interval needs the columns Top and Bottom.")
    edges = ("depth", "depth") if "depth" in places else ("top", "bottom")
    depths, scales = read_depths(rows, edges, [header_unit(table, places[edge]) for edge in edges])
    owners = row_cases(rows, cases, case, findings)
    series: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for (line, cells), owner, (top, bottom), scale in zip(rows, owners, depths.tolist(), scales, strict=True):
        if owner:
            key = (owner.name, *(names.key(cells.get(field, "")) for field in series_by))
            series[key].append(Entry(line, owner, top, bottom, scale, cells))
    ordered = [sorted(entries, key=lambda entry: (entry.top, entry.bottom)) for entries in series.values()]
    if "depth" in places:
        entries = from_depths(ordered, findings)
    else:
        entries = from_intervals(ordered if exact_bottoms else closing_gaps(ordered, findings))
    headers = {field: table.headers[place] for field, place in places.items()}
    return IntervalTable(in_metres(entries, findings, anywhere), headers, "depth" in places, findings)


def columns_found(table: Table) -> str:
    return f"Its columns are {names.listing([header for header in table.headers if header])}."


def field_places(table: Table, fields: Fields, chosen: Mapping[str, str]) -> dict[str, int]:
    """Find the column of each field: the one `chosen`, else the first of its usual headers that is still free."""
    keys = [names.header_key(header) for header in table.headers]
    places: dict[str, int] = {}
    for field, header in chosen.items():
        if field not in fields:
            raise InputError(f"There is no field {field!r}. The fields are {', '.join(fields)}.")
        if header and header in table.headers:
            places[field] = table.headers.index(header)
        elif header and keys.count(names.header_key(header)) == 1:
            places[field] = keys.index(names.header_key(header))
        elif header:
            raise InputError(f"It has no column {header!r}. {columns_found(table)}")
    for field, spellings in fields.items():
        free = [
            i for spelling in spellings for i, key in enumerate(keys) if key == spelling and i not in places.values()
        ]
        if field not in chosen and free:
            if table.headers.count(table.headers[free[0]]) > 1:
                raise InputError(f"It has two columns named {table.headers[free[0]]}. Rename or remove one.")
            places[field] = free[0]
    return places


def _places(table: Table, fields: Fields, chosen: Mapping[str, str]) -> dict[str, int]:
    places = field_places(table, fields, chosen)
    if "bottom" in places and "top" not in places and "depth" in places:
        places["top"] = places.pop("depth")
    if "top" in places and "bottom" in places:
        places.pop("depth", None)
    elif "top" in places and "depth" not in places and not _may_have_bottoms(table, places):
        places["depth"] = places.pop("top")
    elif "depth" not in places:
        raise InputError(
            f"It needs the columns Top and Bottom, or one column Depth. {columns_found(table)} "
            "Say which is which (--map top=COLUMN --map bottom=COLUMN)."
        )
    return places


def _may_have_bottoms(table: Table, places: Mapping[str, int]) -> bool:
    """Tell whether an unrecognised column starts with a number below the first top, so that it could be the bottom."""
    _, cells = next(iter(table.rows), (0, []))
    top = _rough_number(cells[places["top"]]) if places["top"] < len(cells) else 0
    return any(_rough_number(cell) >= top for place, cell in enumerate(cells) if place not in places.values())


def _rough_number(text: str) -> float:
    digits = re.match(r"\s*(\d+)", re.sub(r"[,.\s](?=\d{3}\b)", "", text))
    return float(digits[1]) if digits else -1


def _rows(table: Table, places: Mapping[str, int], findings: list[Finding]) -> list[tuple[int, dict[str, str]]]:
    width = len(table.headers)
    edges = [field for field in ("top", "bottom", "depth") if field in places]
    rows, skipped = [], []
    if "depth" in places and "label" in places:
        depth, label = table.units[places["depth"]], table.units[places["label"]]
        if label and not units.factor(depth, units.METRES):  # what was taken for a row of units is a row of data
            raise InputError(f"Its first row has the class {label[:60]!r} but no depth. Give each row its depth.")
    for line, cells in islice(table.rows, limits.INTERVAL_ROWS + 1):
        texts = {field: table.text_of(cells[i]) if i < len(cells) else "" for field, i in places.items()}
        is_header = all(texts[field] == table.headers[places[field]] for field in edges)
        is_note = sum(bool(cell.strip()) for cell in cells) == 1 and not any(texts[e][:1].isdigit() for e in edges)
        # The class of a row that has lost its depth must not be skipped, or the one above would hold over it.
        lacks_depth = "depth" in places and not texts["depth"] and any(texts[f] for f in texts if f.endswith("label"))
        if is_header or (is_note and not lacks_depth):
            skipped.append(line)
        elif any(map(str.strip, cells[width:])):
            raise ragged(line, width, len(cells))
        else:
            rows.append((line, texts))
    limits.check(len(rows) + len(skipped), limits.INTERVAL_ROWS, "rows")
    if not rows:
        raise InputError("It has a header but no rows.")
    if skipped:
        findings.append(Finding(names.on_rows(skipped), "A note or a header among the data", "Skipped"))
    return rows


def header_unit(table: Table, place: int) -> str:
    return names.split_unit(table.headers[place])[1] or table.units[place]


def read_depths(
    rows: list[tuple[int, dict[str, str]]], edges: tuple[str, str], header_units: list[str]
) -> tuple[Floats, list[float | None]]:
    """Read the two depths of each row, and the factor to metres that a cell, a unit column or a header states."""
    texts = [cells[edge] for _, cells in rows for edge in edges]
    numbers = [text.removesuffix("'").rstrip(ascii_letters).rstrip() for text in texts]
    suffixes = [text[len(number) :].strip() for text, number in zip(texts, numbers, strict=True)]
    lines = [line for line, _ in rows for _ in edges]
    depths = NumberParser(1).parse(Block(lines, pl.Series(numbers, dtype=pl.String)))[0].reshape(-1, 2)
    if len(bad := np.argwhere(~np.isfinite(depths))):
        row, edge = bad[0]
        text = rows[row][1][edges[edge]]
        what = f"{text!r} is not a number" if text else "is empty"
        raise InputError(
            f"{names.on_rows(rows[i][0] for i, _ in bad)}: the {edges[edge]} {what}. Give each row its depths."
        )
    scales = []
    for row, (line, cells) in enumerate(rows):
        stated = {*header_units, cells.get("unit", ""), *suffixes[2 * row : 2 * row + 2]} - {"", "MD", "md"}
        factors = {units.factor(re.sub(r"(?i)[\s,]+(md|r?kb|brt)\b", "", unit), units.METRES) for unit in stated}
        if None in factors or len(factors) > 1:
            raise InputError(f"Row {line}: the depths are in {' and '.join(sorted(stated))}. Use either m or ft.")
        scales.append(next(iter(factors), None))
    return depths, scales
