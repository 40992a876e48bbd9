"""LAS 1.2, 2.0 and 3.0. lasio parses the lines of the header; `las_data` reads the values."""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, pairwise
from pathlib import Path

import numpy as np
from lasio.reader import read_header_line

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers.files import check_rows, text_lines
from cemcore.readers.logs.formats.las_data import Line, data_blocks
from cemcore.readers.logs.header import PARAMETER_NAMES
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import Parameter, RawChannel, RawFrame, RawLog, Timing
from cemcore.readers.logs.remarks import REMARK, is_remark
from cemcore.readers.numbers import read_columns
from cemcore.readers.tables.sheets import is_number

_ROUNDED_DEPTH = 0.01  # STRT is often rounded, and the nearest two units of depth differ by a factor of two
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
    """One line of a header section, under the names that lasio gives its parts."""

    name: str
    unit: str = ""
    value: str = ""
    descr: str = ""


_Sections = dict[tuple[str, str], list[Parameter]]
"""The parameters of a header, by the kind of their section and the run in a title such as `~Log_Parameter[2]`."""


def read(path: Path, options: LogOptions) -> list[RawLog]:
    """Read each data section with the header that stands before it."""
    header: dict[str, Item] = {}
    definitions: dict[str, list[Item]] = {}
    curves: list[Item] = []
    logs: list[tuple[str, RawLog]] = []
    findings: list[Finding] = []
    skipped: list[str] = []
    in_force: _Sections = {}
    unused: _Sections = {}
    for title, lines in _sections(text_lines(path, options.encoding, findings)):
        name, _, definition = (part.strip().lower() for part in title.partition("|"))
        kind, run = _kind(name), "".join(re.findall(r"\[(\d+)]", name))
        if name.startswith(("o", "comment", "remark")) and "_" not in name:
            unused.setdefault(("o", run), []).extend(Parameter(REMARK, text) for _, text in lines)
        elif name.startswith(NOT_LOGS):
            skipped += [f"~{title}"] if kind == "a" else []
        elif kind == "c":
            curves = definitions[name] = list(_curves(lines, findings))
        elif kind == "a":
            in_force, unused = in_force | unused, {}  # in a file of two runs, a section comes again
            log = _log(path, definitions.get(definition, curves), lines, header, options)
            logs.append((run, _with_parameters(log, run, in_force)))
        elif kind in ("v", "w", "p"):
            items = list(_items(lines, "Parameter" if kind == "p" else "Well"))
            header |= {item.name.upper(): item for item in items}
            unused.setdefault((kind, run), []).extend(Parameter(x.name, _stated(x, header), x.unit) for x in items)
    if not header and not definitions:
        raise InputError("It is not a LAS well log: it has no ~Version, ~Well or ~Curve section.")
    if not logs:
        raise _no_log_data(skipped)
    findings += [Finding(title, "This section is not a log", "Skipped") for title in skipped]
    joined = _joined([_with_parameters(log, run, unused) for run, log in logs])
    return [replace(log, findings=log.findings + findings) for log in joined]


def _no_log_data(skipped: list[str]) -> InputError:
    found = f", only {', '.join(skipped)}" if skipped else ""
    return InputError(f"It has a header but no log data (no ~A section){found}. Export it again with its curves.")


def _with_parameters(log: RawLog, run: str, sections: _Sections) -> RawLog:
    added = [each for (_, its_run), own in sections.items() if not run or its_run in ("", run) for each in own]
    return replace(log, parameters=log.parameters + added)


def _joined(logs: list[RawLog]) -> list[RawLog]:
    """Make one log of consecutive sections that hold different curves of a well, as a writer does for two steps."""
    joined = logs[:1]
    for log in logs[1:]:
        last = joined[-1]
        earlier, later = ({each.name for frame in one.frames for each in frame.channels[1:]} for one in (last, log))
        if log.well != last.well or earlier & later or _contradict(last.parameters, log.parameters):
            joined.append(log)
            continue
        parameters = list(dict.fromkeys(last.parameters + log.parameters))
        joined[-1] = replace(
            last, frames=last.frames + log.frames, parameters=parameters, findings=last.findings + log.findings
        )
    return joined


def _contradict(ones: list[Parameter], others: list[Parameter]) -> bool:
    """Tell whether two sections are of different jobs, by their well, date or casing."""
    one, other = ({each.name.upper(): each.value for each in parameters} for parameters in (ones, others))
    return any(
        one[name] != other[name] for name in one.keys() & other.keys() & {"UWI", "API", "DATE", *PARAMETER_NAMES}
    )


def _sections(lines: Iterable[str]) -> Iterator[tuple[str, Iterator[Line]]]:
    """Give each section's title, and its lines other than blanks and comments."""
    section = (0, "")

    def section_of(line: Line) -> tuple[int, str]:
        nonlocal section
        if line[1].lstrip().startswith("~"):
            section = (line[0], line[1].strip()[1:])
        return section

    for (_, title), own in groupby(enumerate(lines, 1), section_of):
        yield title, (line for line in own if line[1].lstrip()[:1] not in ("", "#", "~"))


def _kind(name: str) -> str:
    """Find the letter that LAS 2.0 would give the section."""
    first_word = "".join(name.split()[:1])
    for word, letter in (("_definition", "c"), ("_data", "a"), ("_parameter", "p")):
        if word in first_word:
            return letter
    return name[:1]


def _curves(lines: Iterable[Line], findings: list[Finding]) -> Iterator[Item]:
    """Read the definitions of the curves, and skip the rules and column titles that writers put among them."""
    known = {"mnem", "unit"}
    for number, text in lines:
        words = {word.casefold() for word in re.findall(r"[^\W_]+", text)}
        is_title = not re.search(r"[.:]", text) and words <= known
        if not words or is_title or re.match(r"(?i)\s*mnem\w*\s*\.\s*unit", text):
            findings.append(Finding(f"Line {number}", "A rule or a row of titles among the curves", "Skipped"))
            continue
        known |= words
        yield from _items([(number, text)], "Curves")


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
            item = replace(item, name=item.name[:-1].strip(), unit=f".{item.unit}")
        elif is_number(item.unit) and (words := item.value.split()) and units.factor(words[0], units.METRES):
            item = replace(item, unit=item.unit + words[0], value=" ".join(words[1:]))
        yield item


def _log(path: Path, curves: list[Item], lines: Iterator[Line], header: dict[str, Item], options: LogOptions) -> RawLog:
    if not curves:
        raise InputError("It has data but no ~Curve section before them to name the columns. Export it again.")
    delimiter, null, start, stop = (header.get(key, Item(key)) for key in ("DLM", "NULL", "STRT", "STOP"))
    headers = [(curve.name or f"Column {column}", curve.unit) for column, curve in enumerate(curves, 1)]
    first = list(islice(lines, 1))
    is_wrapped = header.get("WRAP", Item("")).value.upper().startswith("Y")
    if first and not is_wrapped:
        check_rows(path, first[0][0] - 1, options.most_rows)
    last_lines: deque[str] = deque(maxlen=2)

    def noting_the_last() -> Iterator[Line]:
        for line in chain(first, lines):
            last_lines.append(line[1])
            yield line

    findings: list[Finding] = []
    table = data_blocks(noting_the_last(), len(curves), is_wrapped, DELIMITERS.get(delimiter.value.upper()), findings)
    channels = read_columns(headers, table, findings, options.depth_names, thousands=False)
    indexed = bool(channels) and channels[0].name == headers[0][0]
    if indexed:
        channels[0] = replace(channels[0], unit=_index_unit(channels[0], start))
    if indexed and (shortfall := _shortfall(channels[0], stop)):
        if len(last_lines) == 2 and _ends_in_a_cut_value(*last_lines):
            raise InputError(f"It is cut short in the middle of a value. {shortfall}. Copy it again.")
        findings.append(Finding(channels[0].name, shortfall, "Read as far as it goes", "Check that the file is whole"))
    timings = _timings(curves)
    channels = [replace(channel, timing=timings.get(channel.name)) for channel in channels]
    return RawLog(
        [RawFrame(channels, "", indexed, _number(null.value))],
        header.get("SET", Item("")).value,
        _stated(header.get("WELL", Item("")), header),
        [],
        findings,
    )


def _index_unit(index: RawChannel, start: Item) -> str:
    """Return the unit of the depths, which the header states twice: for the curve and for STRT.

    Where the two differ, the first depth must equal STRT. Otherwise the text names both, and is no known unit.
    """
    own, of_start = (units.factor(unit, units.METRES) for unit in (index.unit, start.unit))
    if not own or not of_start or own == of_start:
        return index.unit or start.unit
    first = _number(start.value)
    agree = first and index.rows and math.isclose(index.parts[0][0] * own, first * of_start, rel_tol=_ROUNDED_DEPTH)
    return index.unit if agree else f"{index.unit} for the curve but {start.unit} for STRT"


def _shortfall(index: RawChannel, stop: Item) -> str:
    """Say where the data end, if that is more than a row before the header's STOP."""
    values, last = index.parts[0], _number(stop.value)
    if last is None or len(values) < 2 or not np.isfinite(values[[0, -1]]).all():
        return ""
    own, of_stop = (units.factor(unit, units.METRES) for unit in (index.unit, stop.unit))
    last *= of_stop / own if own and of_stop else 1
    step = (float(values[-1]) - float(values[0])) / (len(values) - 1)
    is_short = step and (last - float(values[-1])) / step > 1.5
    return f"The data end at {values[-1]:g}, but the header's STOP is {last:g}" if is_short else ""


def _ends_in_a_cut_value(line_before: str, last_line: str) -> bool:
    """Tell whether the file stops with no line end, in a value that has fewer decimals than the one above it."""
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
