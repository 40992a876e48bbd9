"""The parts of a report that the interpreter answers for: the conclusions, the overrulings and the revisions."""

from collections.abc import Iterator, Sequence

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.diagnosis.opinion import Statement
from cemcore.domain.intervals import Interval
from cemcore.domain.reports import Revision
from cemcore.domain.units import DepthUnit, format_length
from cemcore.exports.document import Block, Cell, Column
from cemcore.figures.diagnosis_tracks import VERDICTS


def conclusions(diagnosis: Diagnosis) -> Iterator[Block]:
    opinion = diagnosis.opinion
    for heading, statement in (("Conclusions", opinion.conclusions), ("Recommendations", opinion.recommendations)):
        if statement:
            yield Block(heading, statement.text, note=statement.signed)


def top_cell(diagnosis: Diagnosis) -> Cell:
    """Give the top of cement that stands, with the computed one beneath it if it was overruled."""
    top, own, unit = diagnosis.top_of_cement, diagnosis.opinion.top, diagnosis.case.depth_unit
    if not own:
        return Cell(top.title(unit).capitalize(), top.details(unit), strong=True)
    note = f"Overruled by {own.author}. Computed: {top.title(unit)}. {top.details(unit)}"
    return Cell(format_length(own.depth_m, unit), note, strong=True)


def verdict_cells(diagnosis: Diagnosis, each: ZoneVerdict) -> tuple[Cell, Cell]:
    """Give the verdict that stands and its reason, each with the computed one beneath it if it was overruled."""
    own = diagnosis.opinion.overruling(each)
    if not own:
        reason = diagnosis.opinion.reason(each, diagnosis.case.depth_unit)
        return Cell(each.title, each.against_report, VERDICTS[each.verdict].colour, strong=True), Cell(reason)
    note = f"Overruled by {own.author}.\nComputed: {each.title.lower()}. {each.against_report}".strip()
    return Cell(own.title, note, VERDICTS[own.verdict].colour, strong=True), Cell(own.text, f"Computed: {each.reason}")


def overrulings(diagnosis: Diagnosis, asked: Interval) -> Iterator[Block]:
    """List the overrulings of the top of cement and of the zones in the report, if there are any."""
    opinion, unit = diagnosis.opinion, diagnosis.case.depth_unit

    def row(what: str, own: str, computed: str, statement: Statement) -> list[Cell]:
        by = Cell(statement.author, f"{statement.time.astimezone():%d %b %Y}")
        return [Cell(what), Cell(own, strong=True), Cell(computed), Cell(statement.text), by]

    rows = []
    if top := opinion.top:
        computed = diagnosis.top_of_cement.title(unit).capitalize()
        rows.append(row("Top of cement", format_length(top.depth_m, unit), computed, top))
    for mark, each in diagnosis.marked.items():
        if (own := opinion.overruling(each)) and not own.follows_top and each.zone.overlap_m(asked):
            rows.append(row(f"{mark} {each.zone.name}", own.title, each.title, own))
    if rows:
        columns = [Column("Of", 3.3), Column("Interpreter", 2.6), Column("Computed", 2.6)]
        yield Block("Overrulings", columns=[*columns, Column("Reason", 6.8), Column("By", 2.7)], rows=rows)


def revisions(issued: Sequence[Revision], unit: DepthUnit) -> Iterator[Block]:
    """List this revision and those before it, the latest first. A draft has none."""
    rows = [
        [Cell(text) for text in (str(each.number), each.issued, each.author, each.covers(unit), each.note)]
        for each in reversed(issued)
    ]
    if rows:
        columns = [Column("No.", 1), Column("Issued", 3.7), Column("By", 3.3), Column("Covers", 4), Column("Note", 6)]
        yield Block("Revisions", columns=columns, rows=rows)
