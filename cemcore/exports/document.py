"""A report as data, and its two renderings. Text reaches both templates as values, so it is never read as markup."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path

FONT_PACKAGES = ("fontpkg_noto_sans", "fontpkg_noto_sans_arabic", "noto_cjk_sans_jp_regular")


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
    import typst

    template, fonts = str(Path(__file__).with_name("report.typ")), [str(files(each)) for each in FONT_PACKAGES]
    inputs = {"document": json.dumps(asdict(document), ensure_ascii=False)}
    return typst.compile(template, font_paths=fonts, sys_inputs=inputs, pdf_tags=False)


def as_html(document: Document) -> bytes:
    from jinja2 import Template

    template = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(document=document).encode()


RENDERERS = {"pdf": as_pdf, "html": as_html}
