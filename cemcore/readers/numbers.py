"""Cells of text as numbers, whichever marks they use for decimals and thousands."""

import math
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers import limits, names
from cemcore.readers.logs.raw import RawChannel

Row = tuple[int, list[str]]
BLOCK_CELLS = 16_000  # larger blocks are no faster, and cost memory

_MISSING = r"(?i)^(|[-.?*]+|n\.?/?a\.?|null|none|nil|missing|\\N|<na>|#.*|[-+]?1\.#\w+|-?nan(\(\w*\))?)$"
# For each mark: a number in which it can only be the decimal mark, and one in which it may also group thousands.
_DECIMAL = {
    ",": r"^[-+]?((\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?|\d{1,3}(\.\d{3}){2,})$",
    ".": r"^[-+]?((\d*|\d{1,3}(,\d{2,3})*,\d{3})\.\d+([eE][-+]?\d+)?|\d{1,3}(,\d{3}){2,})$",
}
_EITHER = {",": r"^[-+]?[1-9]\d{0,2},\d{3}$", ".": r"^[-+]?[1-9]\d{0,2}\.\d{3}$"}
_INCH_MARK = re.compile("['`\u00b4\u2018\u2019\u2032]{2}|[\u201c\u201d\u2033]")  # as word processors and people type it
_FRACTION = re.compile(r"(\d+)(?:[ \"-]+(\d+)[/\u2044]([1-9]\d?)|[ -]?([¼-¾⅛-⅞]))")
_LEADING_NUMBER = re.compile(rf"{_FRACTION.pattern}|[-+−]?[\d.,][\d.,\s]*(?:[eE][-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class Block:
    """Whole rows of a table: the line of each, and their cells end to end."""

    lines: Sequence[int]
    cells: pl.Series


class NumberParser:
    """Parses the blocks of one table, and remembers which decimal mark each column has shown.

    With `thousands` off, as in LAS, a comma can only be a decimal mark.
    """

    def __init__(self, width: int, thousands: bool = True) -> None:
        self._width = width
        self._thousands = thousands
        self._shown = {mark: np.zeros(width, dtype=bool) for mark in _DECIMAL}

    def parse(self, block: Block) -> tuple[Floats, Mask]:
        """Return the values as `(rows, width)`, NaN where there is none, and a mask of the cells that hold text."""
        numbers = block.cells.cast(pl.Float64, strict=False)
        values = numbers.to_numpy(writable=True)
        is_text = np.zeros(len(values), dtype=bool)
        odd = numbers.is_null().arg_true().to_numpy()
        if self._thousands and (self._shown[","].any() or block.cells.gather(odd).str.contains(r"\d,\d").any()):
            odd = np.arange(len(values))  # beside decimal commas, even 1.234 needs a second look
        if len(odd):
            cells = block.cells.gather(odd).fill_null("").str.strip_chars()
            values[odd] = self._respelled(cells, odd, block).cast(pl.Float64, strict=False).to_numpy()
            is_text[odd] = np.isnan(values[odd]) & ~cells.str.contains(_MISSING).to_numpy()
        return values.reshape(-1, self._width), is_text.reshape(-1, self._width)

    def _respelled(self, cells: pl.Series, places: Ints, block: Block) -> pl.Series:
        cells = (
            cells.str.normalize("NFKC")
            .str.replace(r"^[−–]", "-")
            .str.replace(r"^(?:\(([\d., ]+)\)|([\d., ]+)-)$", "-${1}${2}")
            .str.replace(r"^'|^=\"(.*)\"$", "${1}")
            .str.replace_all(r"\b[\s'’](\d{3})\b", "${1}")
            .str.replace(r"(\d)[dD]([-+]\d)", "${1}e${2}")
        )
        if not self._thousands:
            return cells.str.replace(",", ".", literal=True)
        columns = places % self._width
        either = {mark: cells.str.contains(_EITHER[mark]).to_numpy() for mark in _EITHER}
        sure = {mark: cells.str.contains(_DECIMAL[mark]).to_numpy() & ~either[mark] for mark in _DECIMAL}
        for mark, shown in self._shown.items():
            shown[columns[sure[mark]]] = True
        comma, point = self._shown[","], self._shown["."]
        # A column that has shown neither mark follows the rest of the table.
        comma, point = (np.where(comma | point, shown, shown.any())[columns] for shown in (comma, point))
        unclear = (either[","] & (comma == point)) | (either["."] & comma & point)
        if unclear.any():
            first = int(unclear.argmax())
            raise InputError(
                f"Line {block.lines[places[first] // self._width]}: {cells[first]} could have decimals or be in the "
                "thousands. Save the numbers with one decimal mark and no thousands separator."
            )
        doubtful = either[","] | either["."]
        as_comma = cells.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        as_point = cells.str.replace_all(",", "", literal=True)
        return as_comma.zip_with(
            pl.Series(sure[","] | (doubtful & comma)), as_point.zip_with(pl.Series(sure["."] | doubtful), cells)
        )


def split_quantity(text: str) -> tuple[str, str]:
    """Split `9 5/8"` or `1,9 sg` into the text of its number, which may be empty, and its unit."""
    text = _INCH_MARK.sub('"', text.strip())
    number = found[0] if (found := _LEADING_NUMBER.match(text)) else ""
    return number.strip(), text[len(number) :].strip()


def typed_number(text: str, highest: float = math.inf) -> float:
    """Read one typed number with either decimal mark, or with a fraction. It is NaN if the text is no number.

    `2,100` has a thousands separator, as the pages print it, unless that would make it more than `highest`.
    """
    if parts := _FRACTION.fullmatch(text):
        return float(parts[1]) + (unicodedata.numeric(parts[4]) if parts[4] else float(parts[2]) / int(parts[3]))
    if re.fullmatch(_EITHER[","], text):
        if text[0] in "+-":  # no page prints one with a sign, so it could be either
            return math.nan
        in_thousands = float(text.replace(",", ""))
        return in_thousands if abs(in_thousands) <= highest else float(text.replace(",", "."))
    return float(NumberParser(1).parse(Block([1], pl.Series([text])))[0].item())


def blocks(rows: Iterable[Row]) -> Iterator[Block]:
    """Gather rows of equal length into blocks."""
    lines: list[int] = []
    cells: list[str] = []
    for line, row in rows:
        lines.append(line)
        cells += row
        if len(cells) >= BLOCK_CELLS:
            yield Block(lines, pl.Series(cells, dtype=pl.String))
            lines, cells = [], []
    if lines:
        yield Block(lines, pl.Series(cells, dtype=pl.String))


def ragged(line: int, expected: int, found: int) -> InputError:
    """Make the error for a row with too few or too many values."""
    return InputError(
        f"Line {line} has {found} values where {expected} are expected, so it is not known which column each belongs "
        "to. Correct that line, or copy the file again if it was cut short."
    )


def read_columns(
    headers: Sequence[tuple[str, str]],
    table: Iterable[Block],
    findings: list[Finding],
    depth_names: Container[str] = names.DEPTH_NAMES,
    thousands: bool = True,
) -> list[RawChannel]:
    """Read one curve for each name and unit, leaving out the columns that are mostly text."""
    width = len(headers)
    limits.check(width, limits.COLUMNS, "columns")
    parser = NumberParser(width, thousands)
    # Single precision halves the memory, but has too few digits for depths.
    precise = [i for i, (name, _) in enumerate(headers) if i == 0 or names.key(name) in depth_names]
    singles, doubles = bytearray(), bytearray()  # these grow in place, where joining arrays would need a second copy
    rows, blanks, texts = 0, np.zeros(width, dtype=int), np.zeros(width, dtype=int)
    examples: dict[int, str] = {}
    for block in table:
        values, is_text = parser.parse(block)
        rows += len(values)
        limits.check(rows, limits.ROWS, "rows")
        limits.check(rows * width, limits.CELLS, "values")
        blanks += np.isnan(values).sum(axis=0)
        texts += is_text.sum(axis=0)
        for column in set(np.flatnonzero(texts).tolist()) - set(examples):
            row = int(is_text[:, column].argmax())
            examples[column] = f"{block.cells[row * width + column].strip()[:40]!r} on line {block.lines[row]}"
        with np.errstate(over="ignore"):
            singles += values.astype(np.float32).tobytes()
        doubles += values[:, precise].tobytes()
    columns: list[Floats] = list(np.frombuffer(singles, np.float32).reshape(rows, width).T)
    for column, values in zip(precise, np.frombuffer(doubles).reshape(rows, len(precise)).T, strict=True):
        columns[column] = values
    channels = []
    for column, (name, unit) in enumerate(headers):
        if texts[column] > rows - blanks[column]:
            findings.append(Finding(name, f"Holds text or dates, such as {examples[column]}", "Skipped"))
            continue
        if texts[column]:
            what = f"Values that are not numbers: {texts[column]:,}, such as {examples[column]}"
            findings.append(Finding(name, what, "Read as null"))
        channels.append(RawChannel(name, unit, (columns[column],)))
    return channels
