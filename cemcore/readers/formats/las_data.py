"""The data section of a LAS file, cut into rows of cells a block at a time.

lasio would hold the whole text in memory, and lets values slide between curves when a row is short.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np
import polars as pl
import pyarrow.compute as pc

from cemcore.domain.cases import Finding
from cemcore.readers.numbers import BLOCK_CELLS, Block, Row, blocks, ragged
from cemcore.readers.tables import split_lines

Line = tuple[int, str]
_CELL = re.compile(r'"[^"]*"|\S+')


def data_blocks(
    lines: Iterator[Line], width: int, wrapped: bool, delimiter: str | None, findings: list[Finding]
) -> Iterator[Block]:
    first = list(islice(lines, 1))
    lines = chain(first, lines)
    if first and not delimiter and len(first[0][1].split()) != width:
        # Some writers use commas, semicolons or tabs without saying so.
        delimiter = next((mark for mark in ";,\t" if first[0][1].count(mark) == width - 1 > 0), None)
    if not wrapped and not delimiter:
        return _spaced(lines, width, findings)
    rows = ((number, _cells(text, delimiter)) for number, text in lines)
    return blocks(_unwrapped(rows, width) if wrapped else (_checked(row, width) for row in rows))


def _cells(text: str, delimiter: str | None) -> list[str]:
    if delimiter:
        return next(split_lines([text], delimiter))[1]
    return _CELL.findall(text) if '"' in text else text.split()


def _checked(row: Row, width: int) -> Row:
    line, cells = row
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise ragged(line, width, len(cells))
    return line, cells[:width]


def _unwrapped(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """A depth step must end with a line. If the first has its depth alone on a line, they all must."""
    depth_alone = None
    start, step = 0, list[str]()
    for line, cells in rows:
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


def _spaced(lines: Iterator[Line], width: int, findings: list[Finding]) -> Iterator[Block]:
    """The usual layout, which Arrow splits without making a Python string of each value."""
    by_position: list[int] = []
    while batch := list(islice(lines, BLOCK_CELLS // (width + 8) + 1)):
        # In and out through Polars: Arrow's own conversions import pandas, which takes longer than the split.
        texts = pl.Series([text.strip() for _, text in batch]).to_arrow(compat_level=pl.CompatLevel.oldest())
        rows = pc.ascii_split_whitespace(texts)
        is_whole = pl.Series(pc.list_value_length(rows)).to_numpy() == width
        if is_whole.all():
            yield Block([number for number, _ in batch], pl.Series(rows.flatten()))
            continue
        model = batch[int(np.argmax(is_whole))][1]
        mended = []
        for number, text in batch:
            cells = _cells(text.partition(" # ")[0], None)
            if len(cells) < width and (aligned := _aligned(text, model)):
                cells = aligned
                by_position.append(number)
            mended.append(_checked((number, cells), width))
        yield from blocks(mended)
    if by_position:
        what = f"Rows with values that are blank or run together: {len(by_position):,}"
        findings.append(Finding(f"From line {by_position[0]}", what, "Read by the positions of the columns"))


def _aligned(text: str, model: str) -> list[str] | None:
    """The cells of a fixed-width row, if each is blank or has its decimal point exactly where the model row has."""
    edges = [0, *(match.end() for match in re.finditer(r"\S+", model))]
    if len(text.rstrip()) != edges[-1]:
        return None
    cells = [text[start:stop] for start, stop in pairwise(edges)]
    points = [model[start:stop].find(".") for start, stop in pairwise(edges)]
    fits = all(
        cell.isspace() or (re.fullmatch(r" *-?\d*\.\d+", cell) and cell.find(".") == point)
        for cell, point in zip(cells, points, strict=True)
    )
    return cells if fits else None
