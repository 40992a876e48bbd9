"""The report in order: the answer, the interpretation, the log, and then all that the answer rests on."""

from collections.abc import Iterator
from datetime import date
from importlib.metadata import version

import polars as pl

from cemcore.diagnosis.findings import ANSWERS, QUESTIONS, Answer
from cemcore.diagnosis.interpretation import interpretation
from cemcore.diagnosis.isolation import Verdict
from cemcore.diagnosis.ledger import State
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER, DepthUnit, format_length, format_range
from cemcore.exports import appendix, sheets
from cemcore.exports.document import RENDERERS, Block, Cell, Column, Document, Row, table
from cemcore.exports.dossier import Dossier
from cemcore.exports.front_page import front_page, heading
from cemcore.figures.diagnosis_tracks import STATES, VERDICTS

_SHOWS_ROCK = pl.col("rock") >= 0.5  # in most of a metre, as the fifth question asks
_COLOURED_AS: dict[Answer, Verdict] = {"yes": "meets_rule", "no": "fails_rule", "not_known": "cannot_tell"}


def report_file(dossier: Dossier, kind: str) -> bytes:
    """Make a report as `pdf`, `html` or `docx`."""
    case, state = dossier.diagnosis.case, f"revision {dossier.revisions[-1].number}" if dossier.revisions else "draft"
    title = "Cement log" if dossier.is_continuous else f"Cement evaluation, {state}"
    answer = (front_page, _checklist, sheets.schematic, _interpretation, _bond_to_the_rock)
    grounds = (sheets.log_sheets, _every_interval, appendix.appendix)
    parts = (heading, sheets.log_sheets) if dossier.is_continuous else (*answer, *grounds)
    footer = f"Made on {date.today():%d %b %Y} with cemcore {version('cemcore')}"
    stamp = "SIMULATED DATA" if case.simulated else "READ FROM A PRINT" * case.is_printed
    blocks = [block for part in parts for block in part(dossier)]
    return RENDERERS[kind](Document(title, case.name, footer, stamp, blocks, dossier.logo, dossier.is_continuous))


def _graded_columns(unit: DepthUnit) -> list[Column]:
    depths = [Column(f"{title} ({unit})", 1.9, True) for title in ("Top", "Bottom")]
    return [*depths, Column("Class", 3.3), Column("As a barrier", 2.6)]


def _graded(dossier: Dossier, span: Interval, grade: int | None, state: State) -> list[Cell | str]:
    """Give an interval's depths, to a tenth of a metre or to the foot, with its class and its worth as a barrier."""
    scale, unit = dossier.diagnosis.scale, dossier.log.depth_unit
    depths = (f"{depth_m / METRES_PER[unit]:,.{int(unit == 'm')}f}" for depth_m in (span.top_m, span.bottom_m))
    graded = Cell(scale.title(grade), colour=scale.colours[grade - 1]) if grade else "–"
    return [*depths, graded, Cell(STATES[state].title, colour=STATES[state].colour)]


def _interpretation(dossier: Dossier) -> list[Block]:
    rows = [
        [*_graded(dossier, each, each.grade, each.state), Cell(each.comment, each.author)]
        for each in interpretation(dossier.diagnosis)
        if each.overlap_m(dossier.scope.asked())
    ]
    return table("Interpretation", [*_graded_columns(dossier.diagnosis.case.depth_unit), Column("Comment", 9.6)], rows)


def _every_interval(dossier: Dossier) -> list[Block]:
    if not dossier.scope.full:
        return []
    diagnosis, asked, rows = dossier.diagnosis, dossier.scope.asked(), []
    whose = {"draft": "Computed, and accepted", "model": "Computed"}
    for top_m, bottom_m, state, reason, grade, basis, author, _ in diagnosis.standing_intervals.iter_rows():
        if (span := Interval(top_m, bottom_m)).overlap_m(asked):
            by = (author or whose[basis]) if grade else ""
            rows.append([*_graded(dossier, span.intersection(asked), grade, state), reason, by])
    columns = [*_graded_columns(diagnosis.case.depth_unit), Column("Why", 6.2), Column("Graded by", 3)]
    return table("Every interval", columns, rows)


def _checklist(dossier: Dossier) -> Iterator[Block]:
    """Yield a table of the five questions for each zone or, with no zones, for the best cement of the log."""
    diagnosis = dossier.diagnosis
    judged = {f"{mark} {each.zone.name}": each for mark, each in dossier.zones.items()}
    text = "Cement is a barrier only where each of these is answered yes."
    for number, (name, verdict) in enumerate((judged if diagnosis.is_zoned else {"": diagnosis.verdicts[0]}).items()):
        rows = [
            (QUESTIONS[x.question], Cell(ANSWERS[x.answer], colour=VERDICTS[_COLOURED_AS[x.answer]].colour), x.sentence)
            for x in diagnosis.opinion.standing(verdict).checklist
        ]
        columns = [Column(name or "Question", 4.2), Column("Answer", 2.5), Column("Grounds", 11.3)]
        yield from table("", columns, rows) if number else table("The five questions", columns, rows, text)
    if lines := diagnosis.answers_and_reasons:
        yield Block("The interpreter's answers and reasons", "\n".join(lines))


def _bond_to_the_rock(dossier: Dossier) -> list[Block]:
    """Say over what length the VDL shows the formation's arrivals, below the top of cement and in each zone."""
    diagnosis, title = dossier.diagnosis, "Bond to the rock"
    unit, sonic = diagnosis.case.depth_unit, dossier.assessment.features.get("sonic")
    if sonic is None or not sonic["rock"].is_finite().any():
        has_vdl = any(each.role == "waveform" for each in diagnosis.case.channels)
        why = "the VDL cannot be judged for formation arrivals" if has_vdl else "the log has no VDL"
        return [Block(title, f"Not assessed, as {why}. The classes describe the cement against the casing only.")]
    covered = dossier.scope.window(diagnosis.case)
    cemented = Interval.between(diagnosis.standing_top_m, None)
    parts = {"The cemented log" if diagnosis.standing_top_m else "The whole log": cemented}
    parts |= {f"{mark} {each.zone.name}": each.zone for mark, each in dossier.zones.items()}

    def row(name: str, part: Interval) -> Row:
        inside_m = ((pl.col("top_m") + 1).clip(None, part.bottom_m) - pl.col("top_m").clip(part.top_m)).clip(0)
        metres = sonic.cast({"top_m": pl.Float64}).select(rock=pl.col("rock").fill_nan(None), inside_m=inside_m)
        seen_m, unseen_m = (float(metres.filter(x)["inside_m"].sum()) for x in (_SHOWS_ROCK, ~_SHOWS_ROCK))
        lengths_m = seen_m, unseen_m, part.length_m - seen_m - unseen_m
        words = (format_length(each_m, unit) if each_m > 0.05 else "–" for each_m in lengths_m)
        return [name, format_range(part.top_m, part.bottom_m, unit), *words]

    lengths = [Column(each, 3, True) for each in ("Formation arrivals", "None seen", "Not assessed")]
    rows = [row(name, part.intersection(covered)) for name, part in parts.items() if part.overlap_m(covered)]
    text = "Formation arrivals on the VDL show that sound passes from the cement into the rock. "
    text += "That makes a barrier only where the cement is good."
    return table(title, [Column("Where", 5), Column("Depths", 4), *lengths], rows, text)
