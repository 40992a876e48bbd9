"""Passes that span logical files, and the cement channels that the chosen pass leaves out."""

from collections.abc import Sequence
from dataclasses import replace

from cemcore.domain.cases import Finding
from cemcore.domain.units import format_range
from cemcore.readers import jobs, names
from cemcore.readers.logs.identity import header_identity
from cemcore.readers.logs.passes import Pass, share_depths


def joined_passes(passes: Sequence[Pass]) -> list[Pass]:
    """Join the passes of different logical files in which different tools of one job logged the same depths."""
    groups: list[list[Pass]] = []
    for each in sorted(passes, key=lambda each: -each.length_m):
        if group := next((group for group in groups if all(_complements(each, other) for other in group)), None):
            group.append(each)
        else:
            groups.append([each])
    in_order = sorted((sorted(group, key=passes.index) for group in groups), key=lambda group: passes.index(group[0]))
    return [_as_one(group) for group in in_order]


def left_out(chosen: Pass, passes: Sequence[Pass]) -> list[Finding]:
    """Name the cement channels of the passes that were not read."""
    findings = []
    for number, other in enumerate(passes, 1):
        if other is not chosen and other.has_cement:
            channels = names.listing(sorted({name for sweep in other.sweeps for name in sweep.cement_names}))
            what = f"It has {channels} over {format_range(other.top_m, other.bottom_m, other.depth_unit)}"
            if lacking := sorted(role.replace("_", " ") for role in other.cement_roles - chosen.cement_roles):
                what += f", and the pass that was read has no {' or '.join(lacking)}"
            findings.append(Finding(f"Pass {number}", what, "Left out", "Import that pass too if you need it"))
    return findings


def _complements(one: Pass, other: Pass) -> bool:
    if one.log is other.log or not (one.has_cement and other.has_cement) or one.cement_roles & other.cement_roles:
        return False
    ours, theirs = (header_identity(each.log.parameters) for each in (one, other))
    wells = {names.key(each.log.well) for each in (one, other)} - set(names.PLACEHOLDERS)
    is_one_well = jobs.same_well_id(ours, theirs) or (len(wells) < 2 and not jobs.other_well(ours, theirs))
    is_one_job = (jobs.days_apart(ours, theirs) or 0) <= jobs.SAME_JOB_DAYS
    return is_one_well and is_one_job and share_depths(one, other)


def _as_one(group: list[Pass]) -> Pass:
    if len(group) == 1:
        return group[0]
    logs = [each.log for each in group]
    log = replace(
        logs[0],
        well=next((each.well for each in logs if each.well), ""),
        parameters=[parameter for each in logs for parameter in each.parameters],
    )
    description = "; ".join(each.description for each in group)
    joined = Finding("File", f"Different tools logged the same depths in {description}", "Read as one pass")
    sweeps = [sweep for each in group for sweep in each.sweeps]
    return Pass(log, sweeps, description, [*(finding for each in group for finding in each.findings), joined])
