"""The data section of a LAS file, cut into rows of cells a block at a time.

lasio would hold the whole text in memory, and lets values slide between curves when a row is short.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import polars as pl
import pyarrow.compute as pc

from cemcore.domain.cases import Finding
from cemcore.readers import names
from cemcore.readers.numbers import BLOCK_CELLS, Block, Row, blocks, ragged
from cemcore.readers.tables.sheets import is_number, split_lines

Line = tuple[int, str]
_CELL = re.compile(r""""[^"]*"|'[^']*'(?!\S)|\S+""")
_STARTS_WITH_A_WORD = re.compile(r"\s*[^\W\d]")
_DIGIT = re.compile(r"\d")


def data_blocks(
    lines: Iterator[Line], width: int, wrapped: bool, delimiter: str | None, findings: list[Finding]
) -> Iterator[Block]:
    """Cut the lines into rows of `width` cells."""
    lines = lines if wrapped else _without_notes(lines, findings)
    first = list(islice(lines, 1))
    lines = chain(first, lines)
    if first and not delimiter and len(first[0][1].split()) != width:
        # Some writers use commas, semicolons or tabs without saying so.
        delimiter = next((mark for mark in ";,\t" if first[0][1].count(mark) == width - 1 > 0), None)
    if not wrapped and not delimiter:
        return _spaced(lines, width, findings)
    rows = ((number, _cells(text, delimiter)) for number, text in lines)
    return blocks(_unwrapped(rows, width, findings) if wrapped else (_checked(row, width) for row in rows))


def _without_notes(lines: Iterator[Line], findings: list[Finding]) -> Iterator[Line]:
    """Skip rules, titles and closing words: lines with no digit, or that start with a word where depths do not."""
    notes, has_number_index = [], False
    for number, text in lines:
        if text.lstrip()[0].isdigit():
            has_number_index = True
        elif not _DIGIT.search(text) or _is_note(text, has_number_index):
            notes.append(str(number))
            continue
        yield number, text
    _report_notes(notes, findings)


def _is_note(text: str, has_number_index: bool) -> bool:
    """Above the data, a row of titles such as `DEPT AMP3FT` has no number among its words."""
    return bool(_STARTS_WITH_A_WORD.match(text)) and (
        has_number_index or not any(map(is_number, re.split(r"[\s,;]+", text)))
    )


def _report_notes(lines: list[str], findings: list[Finding]) -> None:
    if lines:
        findings.append(Finding(f"Line {names.listing(lines)}", "A note or a rule among the data", "Skipped"))


def _cells(text: str, delimiter: str | None) -> list[str]:
    if delimiter:
        return next(split_lines([text], delimiter))[1]
    return _CELL.findall(text) if '"' in text or "'" in text else text.split()


def _checked(row: Row, width: int) -> Row:
    line, cells = row
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise ragged(line, width, len(cells))
    return line, cells[:width]


def _unwrapped(rows: Iterable[Row], width: int, findings: list[Finding]) -> Iterator[Row]:
    """Join the lines of wrapped data into one row for each depth.

    A row must end with a line. If the first row has its depth alone on a line, they all must.
    """
    depth_alone = None
    start, step, notes = 0, list[str](), []
    for line, cells in rows:
        if not step and not any(map(_DIGIT.search, cells)):
            notes.append(str(line))
            continue
        if not step:
            start = line
            if depth_alone is None:
                depth_alone = len(cells) == 1
            if depth_alone and len(cells) != 1:
                raise ragged(line, 1, len(cells))
        step += cells
        if len(step) >= width:
            yield _checked((start, step), width)
            step = []
    if step:
        raise ragged(start, width, len(step))
    _report_notes(notes, findings)


def _spaced(lines: Iterator[Line], width: int, findings: list[Finding]) -> Iterator[Block]:
    """Cut the usual layout, which Arrow splits without making a Python string of each value."""
    by_position: list[int] = []
    while batch := list(islice(lines, BLOCK_CELLS // (width + 8) + 1)):
        # In and out through Polars: Arrow's own conversions import pandas, which takes longer than the split.
        texts = pl.Series([text.strip() for _, text in batch]).to_arrow(compat_level=pl.CompatLevel.oldest())
        rows = pc.ascii_split_whitespace(texts)
        is_whole = pl.Series(pc.list_value_length(rows)).to_numpy() == width
        if is_whole.all():
            yield Block([number for number, _ in batch], pl.Series(rows.flatten()))
            continue
        model = next((text for (_, text), whole in zip(batch, is_whole, strict=True) if whole and "*" not in text), "")
        mended = []
        for number, text in batch:
            cells = _cells(text.partition(" # ")[0], None)
            if len(cells) < width and (aligned := _aligned(text, model) or _around_stars(text, width)):
                cells = aligned
                by_position.append(number)
            mended.append(_checked((number, cells), width))
        yield from blocks(mended)
    if by_position:
        what = f"Rows with values that are blank or run together: {len(by_position):,}"
        findings.append(Finding(f"From line {by_position[0]}", what, "Read by the positions of the columns"))


def _aligned(text: str, model: str) -> list[str] | None:
    """Cut a fixed-width row, if each cell is blank, is stars, or has its decimal point where the model row has."""
    edges = [0, *(match.end() for match in re.finditer(r"\S+", model))]
    if len(text.rstrip()) != edges[-1]:
        return None
    cells = [text[start:stop] for start, stop in pairwise(edges)]
    points = [model[start:stop].find(".") for start, stop in pairwise(edges)]
    fits = all(
        not cell.strip(" *") or (re.fullmatch(r" *-?\d*\.\d+", cell) and cell.find(".") == point)
        for cell, point in zip(cells, points, strict=True)
    )
    return cells if fits else None


def _around_stars(text: str, width: int) -> list[str] | None:
    """Cut a row in which stars, as Fortran writes for too large a value, touch their neighbours."""
    cells = re.findall(r"\*+|[^\s*]+", text)
    return cells if len(cells) == width else None
