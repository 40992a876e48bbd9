"""A report as data, and its two renderings. Text reaches both templates as values, so it is never read as markup."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path

from cemcore.domain.errors import InputError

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
    """One part of a report. Its fields are drawn in this order, and empty ones are left out."""

    heading: str = ""
    text: str = ""
    warnings: Sequence[str] = ()
    facts: Sequence[tuple[str, Cell]] = ()
    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[Cell]] = ()
    svgs: Sequence[str] = ()
    note: str = ""
    signatures: Sequence[str] = ()
    new_page: bool = False


@dataclass(frozen=True)
class Document:
    """A whole report, ready to be drawn as PDF or HTML. `stamp` is on every page."""

    title: str
    subject: str
    footer: str
    stamp: str
    blocks: Sequence[Block] = field(repr=False)


def as_pdf(document: Document) -> bytes:
    """Draw the report as PDF/A, the form for archives, which refuses to print an empty box for a letter."""
    import typst

    package = find_spec(_FONT_PACKAGE)
    folders = list(package.submodule_search_locations or ()) if package else []
    inputs = {"document": json.dumps(asdict(document), ensure_ascii=False), "fonts": json.dumps(FONTS)}
    template = str(Path(__file__).with_name("report.typ"))
    try:
        return typst.compile(template, font_paths=folders, sys_inputs=inputs, pdf_standards="a-2b", pdf_tags=False)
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
    return template.render(document=document).encode()


RENDERERS = {"pdf": as_pdf, "html": as_html}
