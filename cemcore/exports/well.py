"""What the report says of the well's context."""

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import Case
from cemcore.domain.intervals import Interval
from cemcore.domain.strings import is_for_logged
from cemcore.domain.units import format_length, format_range
from cemcore.exports.document import Block, Cell, Column


def casing_sizes(diagnosis: Diagnosis, header: Case) -> str:
    """Name the sizes that the log was run in: by the well's strings, else by the case's settings."""
    logged = [each.logged.od_in for each in diagnosis.cased if each.logged and each.overlap_m(diagnosis.case.extent)]
    sizes = logged or [each.value for each in header.settings if each.key == "casing_od_in"]
    return ", ".join(dict.fromkeys(f"{size:g} in" for size in sizes)) or "Size not stated"


def context_facts(diagnosis: Diagnosis) -> list[tuple[str, Cell]]:
    """Give the facts that a reader needs beside the verdicts: the planned top, and where there is an outer casing."""
    case, unit, found_m = diagnosis.case, diagnosis.case.depth_unit, diagnosis.standing_top_m
    facts = []
    for planned in diagnosis.context.all("planned_top"):
        if is_for_logged(planned, diagnosis.cased, case.extent):
            short_m = 0 if found_m is None else found_m - planned.span.top_m
            against = (
                f"The top of cement is {format_length(abs(short_m), unit)} {'deeper' if short_m > 0 else 'shallower'}"
            )
            facts.append(("Planned top", Cell(planned.depths(unit), against if short_m else "")))
    log = Interval(case.top_m, case.bottom_m)
    if inside := [each.intersection(log) for each in diagnosis.cased if each.outer and each.overlap_m(log)]:
        depths = ", ".join(format_range(each.top_m, each.bottom_m, unit) for each in inside)
        facts.append(("In an outer casing", Cell(depths, "No barrier against the rock", strong=True)))
    return facts


def context_table(diagnosis: Diagnosis) -> list[Block]:
    """List the well's context, if it has any."""
    rows = [list(map(Cell, each.cells(diagnosis.case.depth_unit).values())) for each in diagnosis.context.items]
    columns = [Column("What", 3.6), Column("Name", 4.6), Column("Depths", 3.6), Column("Details", 6.2)]
    note = "As typed or imported. Depths are measured depths, and are not converted between datums."
    return [Block("The well", columns=columns, rows=rows, note=note)] if rows else []
