"""The parts of a report that the interpreter answers for: the conclusions, the overrulings and the revisions."""

from collections.abc import Iterator, Sequence

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import ZoneVerdict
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
    note = f"Set by {own.author}.\nComputed: {top.title(unit)}. {top.details(unit)}"
    return Cell(format_length(own.depth_m, unit), note, strong=True)


def verdict_cells(diagnosis: Diagnosis, each: ZoneVerdict) -> tuple[Cell, Cell]:
    """Give the verdict that stands and its reason, each with the computed one beneath it if it was overruled."""
    own, shown = diagnosis.opinion.overruling(each), diagnosis.opinion.standing(each)
    checklist = "\n".join(check.line for check in shown.checklist)
    if not own:
        verdict = Cell(shown.title, each.against_report, VERDICTS[shown.verdict].colour, strong=True)
        return verdict, Cell(f"{shown.reason} {diagnosis.places_in(each)}".strip(), checklist)
    note = f"Computed: {each.title.lower()}. {each.against_report}".strip()
    verdict = Cell(own.title, note, VERDICTS[own.verdict].colour, strong=True)
    if own.follows_top:
        text, note = f"Follows the top of cement set by {own.signed}. {shown.reason}", checklist
    else:
        text, note = f"Overruled by {own.signed}: {own.text}", f"Computed: {shown.reason}\n{checklist}"
    return verdict, Cell(f"{text} {diagnosis.places_in(each)}".strip(), note)


def answers(diagnosis: Diagnosis) -> Iterator[Block]:
    if lines := diagnosis.answers_and_reasons:
        yield Block("Answers and reasons", "\n".join(lines))


def overruled_top(diagnosis: Diagnosis) -> Iterator[Block]:
    if own := diagnosis.opinion.top:
        unit = diagnosis.case.depth_unit
        tops = f"{format_length(own.depth_m, unit)} (computed: {diagnosis.top_of_cement.title(unit)})"
        yield Block("Top of cement", f"Overruled to {tops}. {own.text}", note=own.signed)


def issue_facts(issued: Sequence[Revision]) -> list[tuple[str, Cell]]:
    """Say who issued this revision, which is the last one, when and what for. A draft has no such line."""
    return [("Issued", Cell(f"By {each.author}, {each.issued}", each.note)) for each in issued[-1:]]


def revisions(issued: Sequence[Revision], unit: DepthUnit) -> Iterator[Block]:
    """List this revision and those before it, the latest first, if there are any before it."""
    rows = [
        [Cell(text) for text in (str(each.number), each.issued, each.author, each.covers(unit), each.note)]
        for each in reversed(issued)
    ]
    if len(rows) > 1:
        columns = [Column("No.", 1), Column("Issued", 3.7), Column("By", 3.3), Column("Covers", 4), Column("Note", 6)]
        yield Block("Revisions", columns=columns, rows=rows)
