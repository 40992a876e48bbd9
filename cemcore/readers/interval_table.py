"""A table of depth intervals for each case, as people write them. Labels, zones and tags are all such tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, format_range
from cemcore.readers import limits, names, units
from cemcore.readers.numbers import Block, NumberParser, ragged
from cemcore.readers.tables import Table, main_table, unguarded

# Each field, and its headers in order of preference, as `names.key` gives them.
Fields = Mapping[str, Sequence[str]]
_BOTTOM_WORDS = ("bottom", "base", "to", "end", "bot", "btm", "stop")
INTERVAL_FIELDS: Fields = {
    "case": ("case", "casename", *names.WELL_NAMES, "wellid"),
    "top": names.TOP_NAMES,
    "bottom": [form.format(w) for form in ("{}", "{}depth", "depth{}", "{}md", "md{}") for w in _BOTTOM_WORDS],
    "depth": names.DEPTH_NAMES,
    "unit": ("unit", "units", "depthunit"),
}


@dataclass(frozen=True)
class IntervalRow(Interval):
    """`cells` has the text of each field that the table has a column for."""

    line: int
    case: str
    cells: Mapping[str, str]


@dataclass(frozen=True)
class IntervalTable:
    """`columns` maps each field that was found to its header. `per_depth` says that the rows were single depths."""

    rows: list[IntervalRow]
    columns: dict[str, str]
    per_depth: bool
    findings: list[Finding]


@dataclass(frozen=True)
class _Entry:
    """A row in the file's own numbers. `scale` takes them to metres, and is None if the file has no unit."""

    line: int
    case: CaseSummary
    top: float
    bottom: float
    scale: float | None
    cells: dict[str, str]


def read_intervals(
    path: Path,
    fields: Fields,
    cases: Sequence[CaseSummary],
    *,
    case: str | None = None,
    columns: Mapping[str, str] | None = None,
    series_by: Sequence[str] = (),
) -> IntervalTable:
    """The rows in metres, each with its case. Call it inside `files.reading`, which names the file in messages.

    `fields` are the table's other columns. `columns` overrules the headers that would be chosen; an empty header
    leaves a field out. Rows of a case that agree in the `series_by` fields follow each other down the well.
    """
    table = main_table(path)
    places = _places(table, {**INTERVAL_FIELDS, **fields}, columns or {})
    findings: list[Finding] = []
    rows = _rows(table, places, findings)
    edges = ("depth", "depth") if "depth" in places else ("top", "bottom")
    depths, scales = _depths(rows, edges, [_header_unit(table, places[edge]) for edge in edges])
    owners = _owners(rows, cases, case, findings)
    series: dict[tuple[str, ...], list[_Entry]] = defaultdict(list)
    for (line, cells), owner, (top, bottom), scale in zip(rows, owners, depths.tolist(), scales, strict=True):
        if owner:
            key = (owner.name, *(names.key(cells.get(field, "")) for field in series_by))
            series[key].append(_Entry(line, owner, top, bottom, scale, cells))
    ordered = [sorted(entries, key=lambda entry: (entry.top, entry.bottom)) for entries in series.values()]
    entries = _from_samples(ordered, findings) if "depth" in places else _from_intervals(ordered, findings)
    headers = {field: table.headers[place] for field, place in places.items()}
    return IntervalTable(_in_metres(entries, findings), headers, "depth" in places, findings)


def on_rows(lines: Iterable[int]) -> str:
    """For example `Row 4` or `Rows 4, 9`."""
    numbers = [str(line) for line in sorted(set(lines))]
    return f"Row{'s' * (len(numbers) > 1)} {names.listing(numbers, 8)}"


def _places(table: Table, fields: Fields, chosen: Mapping[str, str]) -> dict[str, int]:
    found = f"Its columns are {names.listing([header for header in table.headers if header])}."
    places: dict[str, int] = {}
    for field, header in chosen.items():
        if field not in fields:
            raise InputError(f"There is no field {field!r}. The fields are {', '.join(fields)}.")
        if header and header not in table.headers:
            raise InputError(f"It has no column {header!r}. {found}")
        if header:
            places[field] = table.headers.index(header)
    keys = [names.key(names.split_unit(header)[0]) for header in table.headers]
    for field, spellings in fields.items():
        free = [
            i for spelling in spellings for i, key in enumerate(keys) if key == spelling and i not in places.values()
        ]
        if field not in chosen and free:
            if table.headers.count(table.headers[free[0]]) > 1:
                raise InputError(f"It has two columns named {table.headers[free[0]]}. Rename or remove one.")
            places[field] = free[0]
    if "bottom" in places and "top" not in places and "depth" in places:
        places["top"] = places.pop("depth")
    if "top" in places and "bottom" in places:
        places.pop("depth", None)
    elif "depth" not in places:
        raise InputError(f"It needs the columns Top and Bottom, or one column Depth. {found}")
    return places


def _rows(table: Table, places: Mapping[str, int], findings: list[Finding]) -> list[tuple[int, dict[str, str]]]:
    width = len(table.headers)
    edges = [field for field in ("top", "bottom", "depth") if field in places]
    rows, skipped = [], []
    for line, cells in islice(table.rows, limits.INTERVAL_ROWS + 1):
        texts = {field: unguarded(cells[i]) if i < len(cells) else "" for field, i in places.items()}
        is_header = all(texts[field] == table.headers[places[field]] for field in edges)
        is_note = sum(bool(cell.strip()) for cell in cells) == 1 and not any(texts[e][:1].isdigit() for e in edges)
        if is_header or is_note:
            skipped.append(line)
        elif any(map(str.strip, cells[width:])):
            raise ragged(line, width, len(cells))
        else:
            rows.append((line, texts))
    limits.check(len(rows) + len(skipped), limits.INTERVAL_ROWS, "rows")
    if not rows:
        raise InputError("It has a header but no rows.")
    if skipped:
        findings.append(Finding(on_rows(skipped), "A note or a header among the data", "Skipped"))
    return rows


def _header_unit(table: Table, place: int) -> str:
    return names.split_unit(table.headers[place])[1] or table.units[place]


def _depths(
    rows: list[tuple[int, dict[str, str]]], edges: tuple[str, str], header_units: list[str]
) -> tuple[Floats, list[float | None]]:
    """The two depths of each row, and the factor to metres that a cell, a unit column or a header states."""
    texts = [re.fullmatch(r"(?s)(.*?)\s*([a-zA-Z]*'?)", cells[edge]) for _, cells in rows for edge in edges]
    numbers, suffixes = ([match[group] for match in texts if match] for group in (1, 2))
    lines = [line for line, _ in rows for _ in edges]
    depths = NumberParser(1).parse(Block(lines, pl.Series(numbers, dtype=pl.String)))[0].reshape(-1, 2)
    if len(bad := np.argwhere(~np.isfinite(depths))):
        row, edge = bad[0]
        text = rows[row][1][edges[edge]]
        what = f"{text!r} is not a number" if text else "is empty"
        raise InputError(f"{on_rows(rows[i][0] for i, _ in bad)}: the {edges[edge]} {what}. Give each row its depths.")
    scales = []
    for row, (line, cells) in enumerate(rows):
        stated = {*header_units, cells.get("unit", ""), *suffixes[2 * row : 2 * row + 2]} - {"", "MD", "md"}
        factors = {units.factor(re.sub(r"(?i)[\s,]+(md|r?kb|brt)\b", "", unit), units.METRES) for unit in stated}
        if None in factors or len(factors) > 1:
            raise InputError(f"Row {line}: the depths are in {' and '.join(sorted(stated))}. Use either m or ft.")
        scales.append(next(iter(factors), None))
    return depths, scales


def _owners(
    rows: list[tuple[int, dict[str, str]]], cases: Sequence[CaseSummary], chosen: str | None, findings: list[Finding]
) -> list[CaseSummary | None]:
    """The case of each row; None for the rows of other cases than the chosen one."""
    written, above = [], ""
    for _, cells in rows:
        above = cells.get("case") or above  # merged cells name the case once
        written.append(above)
    if inherited := [line for (line, cells), name in zip(rows, written, strict=True) if name and not cells["case"]]:
        findings.append(Finding(on_rows(inherited), "No case is named", "Took the case of the row above"))
    lines: dict[str, list[int]] = defaultdict(list)
    for (line, _), name in zip(rows, written, strict=True):
        lines[name].append(line)
    if chosen is None:
        owner_of = {name: _case_named(name, cases, f"{on_rows(lines[name])}: ") for name in lines}
        return [owner_of[name] for name in written]
    owner = _case_named(chosen, cases, "")
    ours = {name for name in lines if not name or owner in _matches(name, cases) or _same(name, owner.well)}
    if not ours and len({name.casefold() for name in lines}) == 1:
        findings.append(Finding("Case", f"The file names {written[0]}", f"Imported to {owner.name}, as asked"))
        ours = set(lines)
    if not ours:
        raise InputError(f"None of its rows is for {owner.name}. It names {names.listing(list(lines))}.")
    if others := [name for name in lines if name not in ours]:
        findings.append(Finding("Case", f"It also has rows for {names.listing(others)}", "Left out"))
    return [owner if name in ours else None for name in written]


def _case_named(name: str, cases: Sequence[CaseSummary], place: str) -> CaseSummary:
    matches = _matches(name, cases) if name else list(cases)
    if len(matches) == 1:
        return matches[0]
    known = names.listing([each.name for each in matches or cases])
    if not cases:
        raise InputError("There are no cases yet. Import the logs first.")
    if not name:
        raise InputError(f"{place}no case is named. Add a column Case, or choose one (--case) of {known}.")
    if matches:
        raise InputError(f"{place}the well {name} has several cases: {known}. Name one of them.")
    raise InputError(f"{place}there is no case {name!r}. Import its log first, or name one of {known}.")


def _matches(name: str, cases: Sequence[CaseSummary]) -> list[CaseSummary]:
    return (
        [case for case in cases if case.name == name]
        or [case for case in cases if _same(case.name, name)]
        or [case for case in cases if _same(case.well, name)]
    )


def _same(one: str, other: str) -> bool:
    return names.folded(one) == names.folded(other)


def _from_samples(series: list[list[_Entry]], findings: list[Finding]) -> list[_Entry]:
    """Each depth holds down to the next one, or for one step before a gap and at the end."""
    entries = []
    for samples in series:
        tops = np.unique([sample.top for sample in samples])
        steps = np.diff(tops)
        step = float(np.quantile(steps, 0.5, method="lower")) if len(steps) else 1.0
        bottoms = np.append(np.where(steps <= 1.5 * step, tops[1:], tops[:-1] + step), tops[-1] + step)
        bottom_of = dict(zip(tops.tolist(), bottoms.tolist(), strict=True))
        entries += [replace(sample, bottom=bottom_of[sample.top]) for sample in samples]
    findings.append(Finding("Depths", "One row for each depth", "Each holds down to the next; gaps stay"))
    return entries


def _from_intervals(series: list[list[_Entry]], findings: list[Finding]) -> list[_Entry]:
    """Where most intervals end one whole unit above the next, as in 150-177, 178-187, bottoms are inclusive."""
    if upside_down := [entry.line for entries in series for entry in entries if entry.top > entry.bottom]:
        raise InputError(f"{on_rows(upside_down)}: the top is deeper than the bottom. Correct or swap them.")
    votes = [
        sum((b.top - a.bottom == 1 and a.bottom.is_integer()) - (b.top == a.bottom) for a, b in pairwise(entries))
        for entries in series
    ]
    result = []
    for entries, vote in zip(series, votes, strict=True):
        inclusive = sum(votes) > 0 and vote >= 0
        tops = np.array([*(entry.top for entry in entries), np.inf])
        for entry in entries:
            if inclusive and entry.bottom.is_integer():
                next_top = tops[np.searchsorted(tops, entry.bottom, "right" if entry.top == entry.bottom else "left")]
                entry = replace(entry, bottom=min(entry.bottom + 1, float(next_top)))
            result.append(entry)
    if sum(votes) > 0:
        what = "Each ends one short of the next top, so they are inclusive"
        findings.append(Finding("Bottoms", what, "Moved down by one, to close the false gaps"))
    return result


def _in_metres(entries: list[_Entry], findings: list[Finding]) -> list[IntervalRow]:
    by_case: dict[str, list[_Entry]] = defaultdict(list)
    for entry in entries:
        by_case[entry.case.name].append(entry)
    rows, outside = [], []
    for of_case in by_case.values():
        case = of_case[0].case
        _check_unstated_unit(case, [entry for entry in of_case if entry.scale is None], findings)
        for entry in of_case:
            top_m, bottom_m = (
                round(d * (entry.scale or METRES_PER[case.depth_unit]), 6) for d in (entry.top, entry.bottom)
            )
            if top_m == bottom_m:
                raise InputError(f"Row {entry.line}: the top and the bottom are the same. Give it a thickness.")
            if top_m < limits.SHALLOWEST_M or bottom_m > max(limits.DEEPEST_M, case.bottom_m + 1):
                raise InputError(
                    f"Row {entry.line}: {entry.top:g} to {entry.bottom:g} is outside any well. Correct it."
                )
            rows.append(IntervalRow(top_m, bottom_m, entry.line, case.name, entry.cells))
            if bottom_m <= case.top_m or top_m > case.bottom_m:
                outside.append(entry.line)
    if len(outside) == len(rows):
        logged = format_range(case.top_m, case.bottom_m, case.depth_unit)
        raise InputError(
            f"None of its intervals lies in the log: {case.name} covers {logged}. Check the case and unit."
        )
    if outside:
        findings.append(Finding(on_rows(outside), "Outside the logged depths", "Kept"))
    return sorted(rows, key=lambda row: row.line)


def _check_unstated_unit(case: CaseSummary, entries: list[_Entry], findings: list[Finding]) -> None:
    if not entries:
        return
    edges = np.array([(entry.top, entry.bottom) for entry in entries])
    beyond = {
        unit: np.ptp(edges * scale, axis=1).sum()
        - np.ptp((edges * scale).clip(case.top_m - 1, case.bottom_m + 1), axis=1).sum()
        for unit, scale in METRES_PER.items()
    }
    shown, other = ("m", "ft") if case.depth_unit == "m" else ("ft", "m")
    length = np.ptp(edges, axis=1).sum()
    if beyond[shown] > 0.1 * length * METRES_PER[shown] and beyond[other] < 0.1 * length * METRES_PER[other]:
        raise InputError(
            f"Its depths have no unit. They fit {case.name} ({format_range(case.top_m, case.bottom_m, shown)}) only if "
            f"they are in {other}. Put the unit in the headers, as in Top ({other})."
        )
    findings.append(Finding(case.name, "The depths have no unit", f"Read in {shown}, as the case is shown"))
