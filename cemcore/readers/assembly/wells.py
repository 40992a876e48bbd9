"""Which well a log is of, among the wells that a workspace has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from cemcore.domain.cases import Case, Finding
from cemcore.readers import jobs, names
from cemcore.readers.assembly import case_names
from cemcore.readers.assembly.merge import parts_of


@dataclass(frozen=True)
class KnownCase:
    """A stored or planned case, without its signals."""

    name: str
    well: str
    identity: jobs.Identity
    simulated: bool
    archived: bool = False


def of_its_well(case: Case, known: Collection[KnownCase]) -> tuple[list[KnownCase], list[str]]:
    """Return the cases of a log's well, by its ID or else by its name, and why its namesakes are not among them."""
    if wells := {each.well for each in known if jobs.same_well_id(case.identity, each.identity)}:
        return same_well(case, [each for each in known if each.well in wells], by_id_alone=True)
    well = names.folded(case.well)
    return same_well(
        case, [each for each in known if well in case_names.spellings(each.well) | case_names.spellings(each.name)]
    )


def same_well(
    case: Case, namesakes: Sequence[KnownCase], by_id_alone: bool = False
) -> tuple[list[KnownCase], list[str]]:
    """Return the namesakes that are of a log's well, and why the others are not.

    One pass with another ID rules out all the passes of its well, but for those that have the log's own ID.
    """
    other_wells: dict[str, str] = {}
    for each in namesakes:
        if each.simulated != case.simulated:
            other_wells.setdefault(each.well, f"It is another well than {each.name}: only one of them is simulated.")
        elif sign := jobs.other_well(case.identity, each.identity, by_id_alone):
            other_wells.setdefault(each.well, f"It is another well than {each.name}: {sign}.")
    related = [
        each
        for each in namesakes
        if each.well not in other_wells
        or (jobs.same_well_id(case.identity, each.identity) and each.simulated == case.simulated)
    ]
    return related, list(other_wells.values())


def well_for(case: Case, known: Collection[KnownCase]) -> str:
    """Return the well of a new case: that of the cases of the same well, or else a name that no other well has."""
    if len(wells := {each.well for each in of_its_well(case, known)[0]}) == 1:
        return wells.pop()
    return case_names.unused(case_names.for_namesakes(case.well, case), [each.well for each in known])


def in_well_of_its_files(before: Case, after: Case, others: Collection[KnownCase]) -> Case:
    """Return a changed case in the well that its files now name, or in one of its own name if they name none.

    A well that a person typed stays.
    """
    was, now = _as_its_files_name_it(before), _as_its_files_name_it(after)
    is_renamed = case_names.stem(was.well) != case_names.stem(now.well)
    is_other_well = not jobs.same_well_id(was.identity, now.identity) and (
        is_renamed or jobs.other_well(was.identity, now.identity)
    )
    is_typed = case_names.stem(before.well) != case_names.stem(was.well) and all(
        each.well != before.well for each in of_its_well(was, others)[0]
    )
    if is_typed or not is_other_well or (well := well_for(now, others)) == before.well:
        return after
    action = f"It now belongs to {well}. The tops, casing and other context of {before.well} stay with that well"
    finding = Finding("Well", f"The case belonged to {before.well}, which its files do not name", action)
    return replace(after, well=well, findings=(*after.findings, finding))


def _as_its_files_name_it(case: Case) -> Case:
    """Return the first of a case's logs that names a well, or else the case with its own name for the well's."""
    for part in parts_of(case):
        if well := next((file.well for file in part.log.files if file.well), ""):
            return replace(part.log, well=well)
    return replace(case, well=case.name)
