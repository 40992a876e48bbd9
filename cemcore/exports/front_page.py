"""The first page of a report: the well and the job, what was asked, what was found, and who answers for it."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from cemcore.analysis.bond_checks import ON_THE_SCALE
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import ZoneVerdict
from cemcore.domain.cases import ELEVATIONS, IDENTITY_TITLES, NO_LOG
from cemcore.domain.context import SHAPES
from cemcore.domain.roles import ROLES
from cemcore.domain.settings import CALIBRATIONS, QUANTITIES, references_over
from cemcore.domain.strings import is_for_logged
from cemcore.domain.units import METRES_PER, format_range
from cemcore.exports.document import Block, Cell, Column, Row, table
from cemcore.exports.dossier import Dossier
from cemcore.figures.diagnosis_tracks import ONLY_A_PLACE, VERDICTS, top_title
from cemcore.readers.jobs import possible_times

SIMULATED = "These logs are simulated. They describe no real well, and their scores are not field accuracy."
PRINTED = (
    "These logs were read from a print, and not from the recorded data. "
    "The verdicts allow for one pixel of the amplitude and for the steps of a map's legend."
)


def front_page(dossier: Dossier) -> Iterator[Block]:
    diagnosis, opinion = dossier.diagnosis, dossier.diagnosis.opinion
    yield from heading(dossier)
    yield Block("Objective", _objective(diagnosis))
    yield Block("Summary", "\n".join(_summary(dossier)))
    yield from _verdicts(dossier)
    for title, statement in (("Conclusions", opinion.conclusions), ("Recommendations", opinion.recommendations)):
        if statement:
            yield Block(title, statement.text, note=statement.signed)
    issued = next(((each.author, f"{each.time:%d %b %Y}") for each in dossier.revisions[-1:]), ("", ""))
    rows = [("Interpreted by", issued[0], "", issued[1]), ("Checked by", "", "", ""), ("Approved by", "", "", "")]
    columns = [Column("", 3), Column("Name", 5.5), Column("Signature", 6.5), Column("Date", 3)]
    yield Block(columns=columns, rows=[list(map(Cell, row)) for row in rows], is_signed=True)


def heading(dossier: Dossier) -> Iterator[Block]:
    """Yield the heading of a log, with the well on the left and the job on the right, and then the warnings."""
    case, sides = dossier.diagnosis.case, (_of_the_well(dossier), _of_the_job(dossier))
    stated = ([(name, value) for name, value in side.items() if value] for side in sides)
    rows = [(*left, *right) for left, right in zip_longest(*stated, fillvalue=("", ""))]
    yield from table("", [Column("", 2.7), Column("", 6.3)] * 2, rows)
    failed = (each for each in dossier.checks if each.outcome == "failed" and each.name in ON_THE_SCALE)
    warnings = [
        *[SIMULATED] * case.simulated,
        *[PRINTED] * case.is_printed,
        *dossier.diagnosis.opinion.unsettled(case.depth_unit),
        *dossier.warnings,
        *(each.finding for each in failed),
    ]
    yield Block(warnings=warnings)


def log_date(written: str) -> str:
    """Write a header's date as `11 Feb 2015`. One that is partial, or could be read two ways, stays as written."""
    days = {each.date() for each in possible_times(written)}
    is_whole = len(re.findall(r"\d+|[^\W\d]+", written)) > 2 or re.fullmatch(r"\d{8}", written)
    return f"{days.pop():%d %b %Y}" if len(days) == 1 and is_whole else written


def _of_the_well(dossier: Dossier) -> dict[str, str]:
    stated, unit = dossier.log.identity, dossier.diagnosis.case.depth_unit
    typed = [", ".join(filter(None, [x.name, x.details(unit)])) for x in dossier.diagnosis.context.all("datum")]
    return {
        "Well": dossier.log.well,
        **{IDENTITY_TITLES[key]: stated.get(key, "") for key in ("UWI", "COMP", "FLD")},
        "Location": ", ".join(stated[key].strip("- ") for key in ("LOC", "CNTY", "STAT", "CTRY") if key in stated),
        "Depth datum": "; ".join(typed) or stated.get("LMF", "Not stated"),
        IDENTITY_TITLES["PDAT"]: stated.get("PDAT", ""),
        "Elevations": ", ".join(f"{key[1:]} {stated[key]}" for key in ELEVATIONS if key in stated),
    }


def _of_the_job(dossier: Dossier) -> dict[str, str]:
    diagnosis, stated = dossier.diagnosis, dossier.log.identity
    case, unit, covered = diagnosis.case, diagnosis.case.depth_unit, dossier.scope.window(diagnosis.case)
    roles = {each.role for each in case.channels if each.name != NO_LOG}
    measured = ", ".join(each.title for role, each in ROLES.items() if each.tool and role in roles)
    tool = f"{' and '.join(case.sources).capitalize()}: {measured}" if measured else ""
    strings = [each.logged for each in diagnosis.cased if each.logged and each.overlap_m(case.extent)]
    casing = (
        each for key in ("casing_od_in", "casing_weight_lb_ft") for each in dossier.log.settings if each.key == key
    )
    sizes = [", ".join(dict.fromkeys(f"{each.value:.5g} {QUANTITIES[each.key].unit}" for each in casing))]
    return {
        "Tool": ". ".join(filter(None, [stated.get("TOOL"), tool])),
        **{IDENTITY_TITLES[key]: stated.get(key, "") for key in ("SRVC", "RUN")},
        "Log date": log_date(stated.get("DATE", "Not stated")),
        "Logged": f"{format_range(case.top_m, case.bottom_m, unit)}, measured depth",
        "Reported on": format_range(covered.top_m, covered.bottom_m, unit) * dossier.scope.is_ranged,
        "Casing": "; ".join(dict.fromkeys([each.details(unit) for each in strings] or sizes)) or "Not stated",
        **{
            SHAPES[each.kind].title: ", ".join(filter(None, [each.name, each.details(unit)]))
            for each in (*diagnosis.context.all("fluid"), *diagnosis.context.all("pressure"))
        },
        "Issued": "".join(f"{x.issued}, by {x.author}. {x.note}".strip() for x in dossier.revisions[-1:]),
    }


def _objective(diagnosis: Diagnosis) -> str:
    scale, rule = diagnosis.scale, diagnosis.rule.title(diagnosis.case.depth_unit)
    aim = "whether each zone below is isolated" if diagnosis.is_zoned else "where the cement could serve as a barrier"
    return (
        f"To find the top of cement, and {aim}. The rule for a barrier is {rule}, of cement that has no channel "
        f"and reads as class {scale.title(scale.isolates_from)} or better."
    )


def _summary(dossier: Dossier) -> Iterator[str]:
    diagnosis, covered = dossier.diagnosis, dossier.scope.window(dossier.diagnosis.case)
    top, own, unit = diagnosis.top_of_cement, diagnosis.opinion.top, diagnosis.case.depth_unit
    grounds = f"{own.text} ({own.signed})" if own else top.details(unit)
    yield f"Top of cement: {top_title(diagnosis)}. {grounds}"
    for planned in diagnosis.context.all("planned_top"):
        if is_for_logged(planned, diagnosis.cased, diagnosis.case.extent) and diagnosis.standing_top_m is not None:
            short = round((diagnosis.standing_top_m - planned.span.top_m) / METRES_PER[unit])
            way = "deeper" if short > 0 else "shallower"
            yield f"Planned top: {planned.depths(unit)}. The top of cement is {abs(short):,} {unit} {way}."
    yield diagnosis.good_cement if diagnosis.is_zoned else f"Top of good cement: {top.good_title(unit)}."
    if inside := [each.intersection(covered) for each in diagnosis.cased if each.outer and each.overlap_m(covered)]:
        depths = ", ".join(format_range(each.top_m, each.bottom_m, unit) for each in inside)
        yield f"In an outer casing, where cement is no barrier against the rock: {depths}."
    over_zones = (x for each in diagnosis.verdicts for x in references_over(diagnosis.references, each.zone))
    deciding = [each for each in over_zones if each.key in CALIBRATIONS]
    for origin, words in (("user", "Set by the interpreter"), ("assumed", "Assumed, as neither stated nor measured")):
        if values := [f"{each.title} {each.value:.3g} {each.unit}" for each in deciding if each.origin == origin]:
            yield f"{words}: {', '.join(dict.fromkeys(values))}."


def _verdicts(dossier: Dossier) -> list[Block]:
    """List the zones that reach into the depths that were asked for, each judged whole, and name the others."""
    diagnosis, unit = dossier.diagnosis, dossier.diagnosis.case.depth_unit
    if not diagnosis.is_zoned:
        reason = diagnosis.opinion.standing(diagnosis.verdicts[0]).reason
        return [Block("Barriers", f"{diagnosis.places}\n{reason}", note=f"No zone was named. {ONLY_A_PLACE}")]
    shown = dossier.zones
    others = [
        f"{mark} {each.zone.name}, {diagnosis.opinion.words(each)}"
        for mark, each in diagnosis.marked.items()
        if mark not in shown
    ]
    outside = f"Outside the depths of this report: {'; '.join(others)}." if others else ""
    text = " ".join(filter(None, [diagnosis.agreement, outside]))

    def row(mark: str, each: ZoneVerdict) -> Row:
        star = "*" * bool(diagnosis.opinion.overruling(each))
        verdict, reason = _verdict_cells(diagnosis, each)
        zone = Cell(f"{mark}{star} {each.zone.name}", "\n".join(each.zone.details(unit)), strong=True)
        lengths = (words.partition(" (") for words in diagnosis.opinion.standing(each).lengths(unit))
        return [zone, verdict, *(Cell(good, sure.removesuffix(")")) for good, _, sure in lengths), reason]

    columns = [Column("Zone", 3.5), Column("Verdict", 3), Column("Longest", 1.9, True), Column("In all", 1.9, True)]
    rows = [row(mark, each) for mark, each in shown.items()]
    return table("Verdicts", [*columns, Column("Finding", 7.9)], rows, text) or [Block("Verdicts", text)]


def _verdict_cells(diagnosis: Diagnosis, each: ZoneVerdict) -> tuple[Cell, Cell]:
    """Give the verdict that stands and its reason, each with the computed one beneath it if it was overruled."""
    own, shown, places = diagnosis.opinion.overruling(each), diagnosis.opinion.standing(each), diagnosis.places_in(each)
    if not own:
        return Cell(shown.title, each.against_report, VERDICTS[shown.verdict].colour, True), Cell(shown.reason, places)
    note = f"Computed: {each.title.lower()}. {each.against_report}".strip()
    verdict = Cell(own.title, note, VERDICTS[own.verdict].colour, strong=True)
    if own.follows_top:
        return verdict, Cell(f"Follows the top of cement set by {own.signed}. {shown.reason}", places)
    return verdict, Cell(f"Overruled by {own.signed}: {own.text}", f"Computed: {shown.reason} {places}".strip())
