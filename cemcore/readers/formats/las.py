"""LAS 1.2, 2.0 and 3.0. lasio parses the lines of the header; `las_data` reads the values."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from lasio.reader import read_header_line

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers.files import check_lines, text_lines
from cemcore.readers.formats.las_data import Line, data_blocks
from cemcore.readers.numbers import read_columns
from cemcore.readers.raw import Parameter, RawChannel, RawFrame, RawLog, Timing
from cemcore.readers.remarks import REMARK, is_remark
from cemcore.readers.tables import is_number

DELIMITERS = {"COMMA": ",", "TAB": "\t"}
# What LAS 3.0 can hold beside logs, and the comments that some writers add.
NOT_LOGS = ("comment", "core", "drilling", "inclinometry", "test", "tops", "perforation")
# What LAS 1.2 has before the colon, where later versions have the value.
CAPTIONS = {
    "WELL": r"(well)?\W*(name)?",
    "COMP": r"(company)?\W*(name)?",
    "FLD": r"(field)?\W*(name)?",
    "UWI": r"(uwi|unique\W*well\W*id)?",
    "LOC": r"(location)?",
    "SRVC": r"(service\W*company)?",
    "DATE": r"(log)?\W*(date)?",
}


@dataclass(frozen=True)
class Item:
    name: str
    unit: str = ""
    value: str = ""
    descr: str = ""


def read(path: Path) -> list[RawLog]:
    header: dict[str, Item] = {}
    definitions: dict[str, list[Item]] = {}
    curves: list[Item] = []
    logs: list[RawLog] = []
    skipped: list[Finding] = []
    parameters: list[Parameter] = []
    for title, lines in _sections(path):
        name, _, definition = (part.strip().lower() for part in title.partition("|"))
        kind = _kind(name)
        if name.startswith(("o", "comment", "remark")) and "_" not in name:
            parameters += [Parameter(REMARK, text) for _, text in lines]
        elif name.startswith(NOT_LOGS):
            skipped += [Finding(f"~{title}", "This section is not a log", "Skipped")] if kind == "a" else []
        elif kind == "c":
            curves = definitions[name] = list(_items(lines, "Curves"))
        elif kind == "a":
            if not _is_wrapped(header):
                check_lines(path)
            log = _log(definitions.get(definition, curves), lines, header)
            logs.append(replace(log, description=header.get("SET", Item("")).value))
        elif kind in ("v", "w", "p"):
            for item in _items(lines, "Parameter" if kind == "p" else "Well"):
                header[item.name.upper()] = item
                parameters.append(Parameter(item.name, _stated(item, header), item.unit))
    if not header and not definitions:
        raise InputError("It is not a LAS well log: it has no ~Version, ~Well or ~Curve section.")
    if not logs:
        found = f", only {', '.join(each.where for each in skipped)}" if skipped else ""
        raise InputError(f"It has a header but no log data (no ~A section){found}. Export it again with its curves.")
    return [replace(log, parameters=parameters, findings=log.findings + skipped) for log in logs]


def _sections(path: Path) -> Iterator[tuple[str, Iterator[Line]]]:
    """Each section's title, and its lines other than blanks and comments."""
    section = (0, "")

    def section_of(line: Line) -> tuple[int, str]:
        nonlocal section
        if line[1].lstrip().startswith("~"):
            section = (line[0], line[1].strip()[1:])
        return section

    for (_, title), lines in groupby(enumerate(text_lines(path), 1), section_of):
        yield title, (line for line in lines if line[1].lstrip()[:1] not in ("", "#", "~"))


def _kind(name: str) -> str:
    """The letter that LAS 2.0 would give the section."""
    first_word = "".join(name.split()[:1])
    for word, letter in (("_definition", "c"), ("_data", "a"), ("_parameter", "p")):
        if word in first_word:
            return letter
    return name[:1]


def _items(lines: Iterable[Line], section: str) -> Iterator[Item]:
    for number, text in lines:
        try:
            item = Item(**read_header_line(text.strip()[:500], section_name=section))
        except AttributeError:  # how lasio fails on a line with neither a dot nor a colon
            if section == "Curves":
                raise InputError(f"Line {number} should define a curve, like `CBL.MV : Amplitude`.") from None
            continue
        if section != "Curves" and is_remark(item.name):  # free text, in which a colon need not start a caption
            remark = re.sub(r"(?i):\s*((remarks?|comments?)( line)?[\s#\d]*)?$", "", text.strip()[len(item.name) :])
            item = Item(item.name, value=remark.lstrip(" \t.:"))
        # lasio cuts the units of `DEPT..1IN` and `DEPT.0.1 in` in the wrong place.
        if item.name.endswith(".") and item.unit[:1].isdigit():
            item = replace(item, name=item.name[:-1], unit=f".{item.unit}")
        elif is_number(item.unit) and (words := item.value.split()) and units.factor(words[0], units.METRES):
            item = replace(item, unit=item.unit + words[0], value=" ".join(words[1:]))
        yield item


def _log(curves: list[Item], lines: Iterator[Line], header: dict[str, Item]) -> RawLog:
    if not curves:
        raise InputError("It has data but no ~Curve section before them to name the columns. Export it again.")
    delimiter, null, start, stop = (header.get(key, Item(key)) for key in ("DLM", "NULL", "STRT", "STOP"))
    headers = [(curve.name or f"Column {column}", curve.unit) for column, curve in enumerate(curves, 1)]
    headers[0] = (headers[0][0], _index_unit(curves[0].unit, start.unit))
    last_lines: deque[str] = deque(maxlen=2)

    def remembered() -> Iterator[Line]:
        for line in lines:
            last_lines.append(line[1])
            yield line

    findings: list[Finding] = []
    table = data_blocks(
        remembered(), len(curves), _is_wrapped(header), DELIMITERS.get(delimiter.value.upper()), findings
    )
    channels = read_columns(headers, table, findings, thousands=False)
    if channels and (shortfall := _shortfall(channels[0], _number(stop.value))):
        if _ends_in_a_cut_value(*last_lines):
            raise InputError(f"It is cut short in the middle of a value. {shortfall}. Copy it again.")
        findings.append(Finding(channels[0].name, shortfall, "Read as far as it goes; check that the file is whole"))
    timings = _timings(curves)
    channels = [replace(channel, timing=timings.get(channel.name)) for channel in channels]
    indexed = bool(channels) and channels[0].name == headers[0][0]
    return RawLog(
        [RawFrame(channels, "", indexed, _number(null.value))],
        "",
        _stated(header.get("WELL", Item("")), header),
        [],
        findings,
    )


def _is_wrapped(header: dict[str, Item]) -> bool:
    return header.get("WRAP", Item("")).value.upper().startswith("Y")


def _index_unit(of_curve: str, of_start: str) -> str:
    """The header states it twice. If the two disagree, neither can be trusted."""
    factors = {units.factor(unit, units.METRES) for unit in (of_curve, of_start)} - {None}
    return f"{of_curve} for the curve but {of_start} for STRT" if len(factors) > 1 else of_curve or of_start


def _shortfall(index: RawChannel, stop: float | None) -> str:
    values = index.parts[0]
    if stop is None or len(values) < 2:
        return ""
    step = (values[-1] - values[0]) / (len(values) - 1)
    is_short = step and (stop - values[-1]) / step > 1.5
    return f"The data end at {values[-1]:g}, but the header's STOP is {stop:g}" if is_short else ""


def _ends_in_a_cut_value(line_before: str, last_line: str) -> bool:
    """Whether the file stops with no line end, in a value that has fewer decimals than the one above it."""
    above, last = (re.split(r"[\s,]+", line.strip())[-1].partition(".")[2] for line in (line_before, last_line))
    return not last_line[-1].isspace() and len(last) < len(above)


def _timings(curves: list[Item]) -> dict[str, Timing]:
    """LAS 3.0 gives each column of an array its time, as in `{AF;200us}`."""
    timed = [
        (curve.name, float(match[1]) * scale)
        for curve in curves
        if (match := re.search(r"\{A[^;}]*;\s*(\d+\.?\d*)\s*(\w+)", curve.descr))
        and (scale := units.factor(match[2], units.MICROSECONDS))
    ]
    return {name: Timing(after - time, time) for (name, time), (_, after) in pairwise(timed)}


def _stated(item: Item, header: dict[str, Item]) -> str:
    """LAS 1.2 has a caption before the colon and the value after it, though many such files do not keep to that."""
    is_old = header.get("VERS", Item("")).value.startswith("1")
    caption = CAPTIONS.get(item.name.upper())
    return item.descr if is_old and caption and re.fullmatch(caption, item.value.lower()) else item.value


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
