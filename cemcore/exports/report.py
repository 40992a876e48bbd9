"""The diagnosis report: the answer first, then the log, then all that the answer rests on."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.interpretation import interpretation
from cemcore.diagnosis.isolation import VERDICT_TITLES, ZoneVerdict
from cemcore.domain.cases import IDENTITY_TITLES, Case
from cemcore.domain.intervals import Interval
from cemcore.domain.reports import Revision, Scope
from cemcore.domain.settings import CALIBRATIONS, Reference
from cemcore.domain.units import METRES_PER, format_length, format_range
from cemcore.exports import signing
from cemcore.exports.document import Block, Cell, Column, Document
from cemcore.exports.well import casing_sizes, context_facts
from cemcore.figures.diagnosis_tracks import STATES, UNZONED

SIMULATED = "These logs are simulated. They describe no real well, and their scores are not field accuracy."
PRINTED = (
    "These logs were read from a print, and not from the recorded data. "
    "The verdicts allow for one pixel of the amplitude and for the steps of a map's legend."
)
LIMITS = (
    "As computed, a zone meets the rule only on cement for which all five questions are answered yes. Invalid, "
    "missing or unlogged depth never counts as good. Meeting the rule is a reading of the logs: only a pressure test "
    "shows a seal. The grading has not been validated in the field."
)


def report(
    diagnosis: Diagnosis,
    header: Case,
    references: Sequence[Reference],
    warnings: Sequence[str],
    sheets: Sequence[Block],
    appendix: Sequence[Block],
    scope: Scope,
    revisions: Sequence[Revision],
) -> Document:
    case = diagnosis.case
    opening = [
        Block(
            warnings=[
                *([SIMULATED] if case.simulated else []),
                *([PRINTED] if case.is_printed else []),
                *([UNZONED] if not diagnosis.is_zoned else []),
                *diagnosis.opinion.unsettled(case.depth_unit),
                *warnings,
            ]
        ),
        Block(facts=[*_facts(diagnosis, header, references, scope), *signing.issue_facts(revisions)]),
        *signing.overruled_top(diagnosis),
        _verdicts(diagnosis, scope.asked()),
        *signing.answers(diagnosis),
        *signing.conclusions(diagnosis),
    ]
    signed = replace(opening[-1], signatures=["Interpreted by", "Checked by"])  # so that nobody signs an empty page
    blocks = [
        *opening[:-1],
        signed,
        _interpretation(diagnosis, scope.asked()),
        *sheets,
        *appendix,
        *signing.revisions(revisions, case.depth_unit),
    ]
    footer = f"Made on {date.today():%d %b %Y} by cemcore {version('cemcore')}, with {diagnosis.graded_by}"
    title = f"Cement evaluation, {f'revision {revisions[-1].number}' if revisions else 'draft'}"
    return Document(title, case.name, footer, "SIMULATED DATA" if case.simulated else "", blocks)


def _facts(diagnosis: Diagnosis, header: Case, references: Sequence[Reference], scope: Scope) -> list[tuple[str, Cell]]:
    case, top, unit = diagnosis.case, diagnosis.top_of_cement, diagnosis.case.depth_unit
    covered = scope.window(case)
    ranged = Cell(format_range(covered.top_m, covered.bottom_m, unit), "Of the logged depths", strong=True)
    channels = ", ".join(each.name for each in case.channels if each.role)
    expert = diagnosis.intervals.filter(basis="label")
    labelled_m = float((expert["bottom_m"] - expert["top_m"]).sum())
    labelled = f"Labels decide {format_length(labelled_m, unit)}." if labelled_m else "No depth is decided by a label."
    calibrations = [each for each in references if each.key in CALIBRATIONS]
    typed = [f"{each.title} {each.value:g} {each.unit}" for each in calibrations if each.origin == "user"]
    assumed = [f"{each.title} {each.value:.3g} {each.unit}" for each in calibrations if each.origin == "assumed"]
    rule = Cell(diagnosis.rule.title(unit), "Of good, channel-free cement, unless a zone has its own", strong=True)
    good = Cell(f"From class {diagnosis.scale.title(diagnosis.scale.isolates_from)}", diagnosis.requirement)
    facts = [
        ("Well", Cell(case.well)),
        *((title, Cell(header.identity[key])) for key, title in IDENTITY_TITLES.items() if key in header.identity),
        ("Logged", Cell(format_range(case.top_m, case.bottom_m, unit), "Measured depth")),
        *([("Reported on", ranged)] if scope.is_ranged else []),
        ("Measurements", Cell(" and ".join(case.sources).capitalize(), channels)),
        ("Casing", Cell(casing_sizes(diagnosis, header), f"{len(diagnosis.collars_m)} collars found")),
        ("Top of cement", signing.top_cell(diagnosis)),
        ("Top of good cement", Cell(top.good_title(unit).capitalize(), diagnosis.good_cement_note)),
        *context_facts(diagnosis),
        ("Rule", rule),
        ("Graded by", Cell(diagnosis.graded_by.capitalize(), labelled)),
        ("Good cement", good),
    ]
    if typed:
        facts.append(("Set by the user", Cell(", ".join(typed), "In place of what the log shows", strong=True)))
    for section in diagnosis.sections:
        facts.append(("Suggested", Cell(section.title, section.line(unit).removeprefix(f"{section.title} "))))
    if assumed:
        values = ", ".join(dict.fromkeys(assumed))
        facts.append(("Assumed", Cell(values, "Not stated, and not measured on the log", strong=True)))
    return facts


def _verdicts(diagnosis: Diagnosis, asked: Interval) -> Block:
    """List the zones that reach into the depths `asked` for, each judged whole, and name the others."""
    if not diagnosis.is_zoned:
        whole = diagnosis.opinion.standing(diagnosis.verdicts[0])
        lines = [f"{diagnosis.places} {whole.reason}", *(check.line for check in whole.checklist)]
        return Block("Places for a plug", "\n".join(lines), note=LIMITS)
    unit = diagnosis.case.depth_unit
    shown = {mark: each for mark, each in diagnosis.marked.items() if each.zone.overlap_m(asked)}
    others = [
        f"{mark} {each.zone.name}, {diagnosis.opinion.words(each)}"
        for mark, each in diagnosis.marked.items()
        if mark not in shown
    ]
    outside = f"Outside the depths of this report: {'; '.join(others)}." if others else ""

    def row(mark: str, each: ZoneVerdict) -> list[Cell]:
        verdict, reason = signing.verdict_cells(diagnosis, each)
        return [
            Cell(f"{mark}*" if diagnosis.opinion.overruling(each) else mark),
            Cell(each.zone.name, "\n".join(each.zone.details(unit)), strong=True),
            verdict,
            *map(Cell, diagnosis.opinion.standing(each).lengths(unit)),
            reason,
        ]

    standing = [diagnosis.opinion.verdict(each) for each in shown.values()]
    counts = "; ".join(f"{title.lower()}: {standing.count(verdict)}" for verdict, title in VERDICT_TITLES.items())
    columns = [Column("", 1.0), Column("Zone", 2.7), Column("Verdict", 2.4)]
    columns += [Column("Longest", 1.7, True), Column("Cumulative", 2.1, True), Column("Reason and checklist", 8.2)]
    rows = [row(mark, each) for mark, each in shown.items()]
    text = " ".join(filter(None, [f"{counts.capitalize()}.", diagnosis.agreement, outside]))
    return Block("Verdicts", text, columns=columns, rows=rows, note=LIMITS)


def _interpretation(diagnosis: Diagnosis, asked: Interval) -> Block:
    """List the intervals of the interpretation that reach into the depths `asked` for."""
    unit, scale = diagnosis.case.depth_unit, diagnosis.scale
    rows = [
        [
            *(Cell(f"{depth_m / METRES_PER[unit]:,.1f}") for depth_m in (each.top_m, each.bottom_m)),
            Cell(scale.title(each.grade), colour=scale.colours[each.grade - 1]) if each.grade else Cell(""),
            Cell(STATES[each.state].title, colour=STATES[each.state].colour),
            Cell(each.comment, each.author),
        ]
        for each in interpretation(diagnosis)
        if each.overlap_m(asked)
    ]
    columns = [Column(f"{title} ({unit})", 1.9, True) for title in ("Top", "Bottom")]
    columns += [Column("Class", 3.3), Column("As a barrier", 3), Column("Comment", 8)]
    return Block("Interpretation", columns=columns, rows=rows)
