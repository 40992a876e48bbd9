"""The text and the tables of a report as a Word file, in Word's own styles, so that it can be edited."""

import io
import re

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm, Pt, RGBColor
from docx.table import Table
from docx.text.paragraph import Paragraph

from cemcore.exports.document import FONTS, Block, Cell, Column, Document

_A4_MM, _MARGIN_MM, _LOGO_MM = (210, 297), 15, 14
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")  # old headers hold control characters


def word_file(document: Document) -> bytes:
    word, file = docx.Document(), io.BytesIO()
    word.core_properties.title = _plain(f"{document.title}: {document.subject}")
    word.core_properties.author = word.core_properties.comments = ""
    word.styles["Normal"].font.name, word.styles["Normal"].font.size = FONTS[0], Pt(9)
    page = word.sections[0]
    page.page_width, page.page_height = map(Mm, _A4_MM)
    page.left_margin = page.right_margin = Mm(_MARGIN_MM)
    page.header.paragraphs[0].text, page.footer.paragraphs[0].text = document.stamp, document.footer
    if document.logo:
        word.add_picture(io.BytesIO(document.logo), height=Mm(_LOGO_MM))
    word.add_paragraph(document.title, "Subtitle")
    word.add_paragraph(_plain(document.subject), "Title")
    for block in (each for each in document.blocks if each.rows or not each.svgs):
        if block.heading:
            word.add_heading(_plain(block.heading))
        for line in block.text.splitlines():
            word.add_paragraph(_plain(line))
        for warning in block.warnings:
            word.add_paragraph().add_run(_plain(warning), "Strong")
        if block.rows:
            _fill(word.add_table(0, len(block.columns), "Table Grid"), block)
        if block.rows or block.note:
            word.add_paragraph().add_run(_plain(block.note), "Subtle Emphasis")
    word.save(file)
    return file.getvalue()


def _fill(table: Table, block: Block) -> None:
    per_width = (_A4_MM[0] - 2 * _MARGIN_MM) / sum(each.width for each in block.columns)
    titles = [Cell(each.title, strong=True) for each in block.columns]
    table.autofit = False
    for made, column in zip(table.columns, block.columns, strict=True):
        made.width = Mm(per_width * column.width)
    for row in [titles, *block.rows] if any(each.text for each in titles) else block.rows:
        for made_cell, cell, column in zip(table.add_row().cells, row, block.columns, strict=True):
            _write(made_cell.paragraphs[0], cell, column)


def _write(paragraph: Paragraph, cell: Cell, column: Column) -> None:
    if column.number:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    if cell.colour:
        paragraph.add_run("■ ").font.color.rgb = RGBColor.from_string(cell.colour[1:])
    paragraph.add_run(_plain(cell.text)).bold = cell.strong
    if cell.note:
        paragraph.add_run(f"\n{_plain(cell.note)}").font.size = Pt(8)


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
