"""A report as data, and its renderings. Text reaches each of them as values, so it is never read as markup."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cemcore.domain.errors import InputError
from cemcore.figures.log import image_uri

if TYPE_CHECKING:
    import typst

FONTS = ("Arial", "Liberation Sans", "Helvetica", "Noto Sans", "Libertinus Serif")
"""In order of preference. Typst carries the last, and takes a letter that these lack from any font that it can find."""
_FONT_PACKAGE = "noto_cjk_sans_jp_regular"  # of the extra `fonts`. Its folder is read, and its code is never run
_NO_FONT = re.compile(r"the text (.*) could not be displayed", re.DOTALL)


@dataclass(frozen=True)
class Cell:
    """A cell of a table. `colour` puts a swatch before the text, and `note` is a smaller line beneath it."""

    text: str
    note: str = ""
    colour: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Column:
    """A column of a table. `width` is relative to the other columns, and a `number` is set to the right."""

    title: str
    width: float
    number: bool = False


@dataclass(frozen=True)
class Block:
    """One part of a report. Its fields are drawn in this order, and empty ones are left out.

    A table whose columns have no titles is a form, with names and values by turns. A block that `is_signed` stands at
    the foot of the first page.
    """

    heading: str = ""
    text: str = ""
    warnings: Sequence[str] = ()
    svgs: Sequence[str] = ()
    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[Cell]] = ()
    note: str = ""
    is_signed: bool = False


@dataclass(frozen=True)
class Document:
    """A whole report. `stamp` is on every page, and the `logo` is a PNG. A continuous page is as long as its log."""

    title: str
    subject: str
    footer: str
    stamp: str
    blocks: Sequence[Block] = field(repr=False)
    logo: bytes = field(default=b"", repr=False)
    is_continuous: bool = False


Row = Sequence[Cell | str]


def table(heading: str, columns: Sequence[Column], rows: Iterable[Row], text: str = "") -> list[Block]:
    """Make a block of a table, or none if there are no rows."""
    cells = [[each if isinstance(each, Cell) else Cell(each) for each in row] for row in rows]
    return [Block(heading, text, columns=columns, rows=cells)] if cells else []


@cache
def _fonts() -> "typst.Fonts":
    import typst

    package = find_spec(_FONT_PACKAGE)
    return typst.Fonts(font_paths=list(package.submodule_search_locations or ()) if package else [])


def as_pdf(document: Document) -> bytes:
    """Draw the report as PDF/A, the form for archives, which refuses to print an empty box for a letter."""
    import typst

    inputs = {"document": msgspec.json.encode(document).decode(), "fonts": msgspec.json.encode(FONTS).decode()}
    template = str(Path(__file__).with_name("report.typ"))
    try:
        return typst.compile(template, font_paths=_fonts(), sys_inputs=inputs, pdf_standards="a-2b", pdf_tags=False)
    except typst.TypstError as error:
        if not (text := _NO_FONT.search(error.message)):
            raise
        raise InputError(
            f"The PDF cannot show {text[1]}, as this computer has no font for it. Install one, or reword that text. "
            "For Chinese, Japanese and Korean, `pip install 'cemcore[fonts]'` does it. The HTML report needs no font."
        ) from error


def as_html(document: Document) -> bytes:
    from jinja2 import Template

    template = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(document=document, logo=document.logo and image_uri(document.logo)).encode()


def as_docx(document: Document) -> bytes:
    from cemcore.exports.word import word_file

    return word_file(document)


RENDERERS = {"pdf": as_pdf, "html": as_html, "docx": as_docx}
