"""Labels from a table: the class names, sources and authors on top of `interval_table`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Unpack

from cemcore.domain.cases import SOURCES, CaseSummary, Finding, Source
from cemcore.domain.errors import InputError
from cemcore.domain.labels import Label
from cemcore.domain.scales import BUILT_IN_SCALES, Scale
from cemcore.readers import limits, names
from cemcore.readers.files import AnyPath, naming_errors
from cemcore.readers.names import LABEL_NAMES
from cemcore.readers.tables.fields import Fields
from cemcore.readers.tables.interval_depths import IntervalRow
from cemcore.readers.tables.interval_table import TableOptions, read_intervals
from cemcore.readers.tables.sheets import read_tables

SOURCE_NAMES: dict[Source, tuple[str, ...]] = {
    "sonic": ("sonic", "vdl", "cbl", "cblvdl", "vdlcbl"),
    "ultrasonic": ("ultrasonic", "us", "usit", "usi"),
    "combined": ("combined", "overall", "both"),
}
_FLAGS = ("blind", "unsure", "assisted")
_FIELDS: Fields = {
    "label": LABEL_NAMES,
    "source": ("source", "tool", "measurement", "log", "logtype"),
    "author": ("author", "interpreter", "labelledby", "labeledby"),
    **{flag: (flag,) for flag in _FLAGS},
    "scale": ("scale",),
    # A table may have a column of classes for each source instead, as our own export has.
    **{f"{source}_label": [f"{name}label" for name in known] + list(known) for source, known in SOURCE_NAMES.items()},
}
_SYNONYMS = {"moderate": "medium", "fair": "medium", "poor": "bad", "freepipe": "free", "pipe": "free"}
_FILLERS = {"to", "class", "cement", "bond"}
_YES, _NO = ("yes", "y", "true"), ("no", "n", "false")


class UnknownClasses(InputError):
    """The table has `words` that are no classes of the scale. The same import with `classes` can succeed."""

    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class LabelTable:
    """The labels of each case, by its name. `columns` maps each field that was read to its header."""

    labels: dict[str, list[Label]]
    findings: tuple[Finding, ...]
    columns: dict[str, str]


@dataclass(frozen=True)
class _Graded:
    """A row's class for one source, still as text."""

    row: IntervalRow
    source: Source
    text: str


def read_labels(
    path: AnyPath,
    scale: Scale,
    cases: Sequence[CaseSummary],
    source: str | None = None,
    classes: Mapping[str, str] | None = None,
    exact_bottoms: bool = False,
    **options: Unpack[TableOptions],
) -> LabelTable:
    """Read the labels in a CSV, workbook or Parquet file.

    `source` stands in where the table names none, and picks its own rows where it names several. `classes` translates
    the file's own words to classes of the scale, by number or name. With `exact_bottoms`, none is read as inclusive.
    """
    with naming_errors(path) as path:
        table = read_intervals(path, _FIELDS, cases, ("source", "author"), exact_bottoms=exact_bottoms, **options)
        used = {f: h for f, h in table.columns.items() if "label" not in table.columns or not f.endswith("_label")}
        if not any(field.endswith("label") for field in used):
            raise InputError(
                "It has no column of classes. Name that column Label or Class, or say which it is (--map label=COLUMN)."
            )
        findings = list(table.findings)
        _check_scale(table.rows, scale)
        graded = _graded(table.rows, _source(source, "") if source else None, findings)
        numbers = _class_numbers(graded, scale, classes or {})
        series: dict[tuple[str, Source, str], list[Label]] = defaultdict(list)
        for each in graded:
            row, author = each.row, each.row.cells.get("author", "")
            blind, unsure, assisted = (names.key(row.cells.get(flag, "")) in (*_YES, "1", "x") for flag in _FLAGS)
            label = Label(row.top_m, row.bottom_m, each.source, numbers[each.text], author, blind, unsure, assisted)
            series[row.case, each.source, author].append(replace(label, order=row.line))
        labels: dict[str, list[Label]] = defaultdict(list)
        for (name, _, _), own in series.items():
            labels[name] += _joined(own, scale, join_touching=table.per_depth)
    if len({author for _, _, author in series}) > 1:
        findings.append(Finding("Author", "It has several authors", "Kept each one's labels, also where they disagree"))
        for of_case in labels.values():
            of_case.sort(key=lambda label: label.order)  # where authors overlap, the later row is the one that holds
    return LabelTable(dict(labels), tuple(findings), used)


def stated_scale(path: AnyPath, encoding: str | None = None) -> str | None:
    """Return the scale that the table's first row names, as our own exports do."""
    with naming_errors(path) as path:
        table = read_tables(path, limits.INTERVAL_ROWS, encoding)[0]
        _, cells = next(iter(table.rows), (0, []))
    return table.text_of(dict(zip(map(names.key, table.headers), cells, strict=False)).get("scale", "")) or None


def _check_scale(rows: Sequence[IntervalRow], scale: Scale) -> None:
    for row in rows:
        if (named := row.cells.get("scale")) and names.key(named) != names.key(scale.name):
            raise InputError(f"Row {row.line} is on the scale {named}, not {scale.name}. Choose that scale (--scale).")


def _graded(rows: Sequence[IntervalRow], chosen: Source | None, findings: list[Finding]) -> list[_Graded]:
    graded = [each for row in rows for each in _classes_in(row, chosen or "combined")]
    if blank := {row.line for row in rows} - {each.row.line for each in graded}:
        findings.append(Finding(names.on_rows(blank), "No class is given", "Left unlabelled"))
    if chosen and (others := sorted({each.source for each in graded} - {chosen})):
        findings.append(Finding("Source", f"It also has labels for {' and '.join(others)}", "Left out"))
        graded = [each for each in graded if each.source == chosen]
    if not graded:
        raise InputError(f"None of its rows has a class{f' for {chosen}' if chosen else ''}.")
    return graded


def _classes_in(row: IntervalRow, default: Source) -> Iterator[_Graded]:
    if "label" not in row.cells:
        yield from (_Graded(row, source, text) for source in SOURCES if (text := row.cells.get(f"{source}_label")))
    elif row.cells["label"]:
        named = row.cells.get("source")
        yield _Graded(row, _source(named, f"Row {row.line}: ") if named else default, row.cells["label"])


def _source(name: str, place: str) -> Source:
    key = names.key(name)
    for source, spellings in SOURCE_NAMES.items():
        if key in spellings:
            return source
    raise InputError(f"{place}{name!r} is not a source. Use sonic (CBL, VDL), ultrasonic (US, USIT) or combined.")


def _class_numbers(graded: Sequence[_Graded], scale: Scale, classes: Mapping[str, str]) -> dict[str, int]:
    known = ", ".join(map(scale.title, scale.numbers))
    translated = {names.folded(word): _class_number(str(meaning), scale) for word, meaning in classes.items()}
    if wrong := [meaning for meaning in classes.values() if not _class_number(str(meaning), scale)]:
        raise InputError(f"{wrong[0]!r} is not a class of the scale {scale.name}, which has {known}.")
    texts = dict.fromkeys(each.text for each in graded)
    numbers = {text: translated.get(names.folded(text)) or _class_number(text, scale) for text in texts}
    if unknown := [text for text, number in numbers.items() if not number]:
        fitting = [other.name for other in BUILT_IN_SCALES if all(_class_number(text, other) for text in numbers)]
        advice = "Use one of them, or say which it means (--class WORD=CLASS)."
        if fitting:
            advice = f"Its classes fit the scale {fitting[0]} (--scale {fitting[0]})."
        rows = names.on_rows(each.row.line for each in graded if each.text == unknown[0])
        error = UnknownClasses(
            f"{rows}: {unknown[0][:60]!r} is not a class of the scale {scale.name}, which has {known}. {advice}"
        )
        error.words = tuple(unknown)
        raise error
    return numbers


def _class_number(text: str, scale: Scale) -> int:
    """Find a class by its name in any word order, its number, or both if they agree. Return 0 if there is none."""
    for number, name in zip(scale.numbers, scale.classes, strict=True):
        if names.folded(name) == names.folded(text):
            return number
    if scale.size == 2 and names.key(text) in _YES + _NO:
        return 2 if names.key(text) in _YES else 1
    if re.search(r"[?<>~≤≥]|^\s*[-−]\d", text):  # a doubt or a bound is not the class itself
        return 0
    words = _words(re.sub(r"(?<=\d)[.,]0+\b", "", text))
    matches = [
        number
        for number, name in zip(scale.numbers, scale.classes, strict=True)
        if words and words in (_words(name), {str(number)}, _words(scale.title(number)))
    ]
    return matches[0] if len(matches) == 1 else 0


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(word, word) for word in re.findall(r"[^\W_]+", names.folded(name))) - _FILLERS


def _joined(own: list[Label], scale: Scale, join_touching: bool) -> list[Label]:
    """Sort one author's labels of one source from the top down, and join those that overlap and agree."""
    first, *rest = sorted(own, key=lambda label: label.top_m)
    labels, deepest = [first], first
    for label in rest:
        last = labels[-1]
        overlaps = label.top_m < last.bottom_m
        if overlaps and label.label != last.label:
            raise InputError(
                f"{names.on_rows([deepest.order, label.order])} overlap, and one says {scale.title(last.label)} where "
                f"the other says {scale.title(label.label)}. Correct their depths or classes."
            )
        touches = join_touching and label.top_m == last.bottom_m
        if overlaps or (touches and replace(label, top_m=last.top_m, bottom_m=last.bottom_m) == last):
            labels[-1] = replace(last, bottom_m=max(last.bottom_m, label.bottom_m))
        else:
            labels.append(label)
        deepest = max(deepest, label, key=lambda each: each.bottom_m)
    return labels
