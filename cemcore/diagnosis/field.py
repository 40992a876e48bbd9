"""The diagnoses of all cases, and for each zone what an engineer who screens them wants to know."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.findings import Step
from cemcore.diagnosis.isolation import Lengths, ZoneVerdict
from cemcore.domain.cases import CaseSummary
from cemcore.domain.settings import CALIBRATIONS, references_over
from cemcore.domain.units import DepthUnit
from cemcore.domain.zones import Rule


@dataclass(frozen=True, eq=False)
class FieldCase:
    """One case of the field, with its `diagnosis`, or else the `problem` that keeps it from having one."""

    case: CaseSummary
    diagnosis: Diagnosis | None = None
    problem: str = ""


def usual_unit(field: Sequence[FieldCase]) -> DepthUnit:
    """Return the depth unit that most of the cases with a cement log have."""
    units = [each.case.depth_unit for each in field if each.case.sources]
    return mode(units) if units else "m"


def margin_m(sure: Lengths, rule: Rule) -> float:
    """Return by how much the sure cement exceeds the rule, on whichever of its lengths is the tighter."""
    lengths = ((sure.longest_m, rule.continuous_m), (sure.cumulative_m, rule.cumulative_m))
    return round(min(found_m - asked_m for found_m, asked_m in lengths if asked_m), 3)


def assumed(diagnosis: Diagnosis, verdict: ZoneVerdict) -> str:
    """List the references over a zone that were neither stated nor measured, and that can turn a verdict."""
    values = (
        f"{each.title} {each.value:.3g} {each.unit}".strip()
        for each in references_over(diagnosis.references, verdict.zone)
        if each.origin == "assumed" and each.key in CALIBRATIONS
    )
    return "; ".join(dict.fromkeys(values))


def next_step(diagnosis: Diagnosis, verdict: ZoneVerdict) -> Step:
    """Say what would settle a zone, or what follows from its verdict."""
    zone, standing = verdict.zone, diagnosis.opinion.verdict(verdict)
    overruling = diagnosis.opinion.stored(verdict)
    if changed := (overruling and overruling.warning) or diagnosis.opinion.top_changed:
        return Step("Review the overruling", f"Look at the overruling again. {changed}")
    if standing == "cannot_tell" and overruling and not overruling.follows_top:
        return Step("Settle the doubt", f"Settle the interpreter's doubt: {overruling.text}")
    if standing == "cannot_tell":
        return diagnosis.opinion.standing(verdict).step
    if not diagnosis.is_zoned:
        return Step("Add zones", "Add the zones that must be isolated.")
    if standing == "meets_rule" and (lapsed := diagnosis.opinion.lapsed):  # which would hold back the report
        return Step("Review the overruling", f"Withdraw an overruling. {lapsed[0].lapse(diagnosis.case.depth_unit)}")
    if standing == "meets_rule":
        return Step("Check, and report", "Check the log, and issue the report.")
    if not verdict.rule.is_met(zone.length_m, zone.length_m):
        text = "The zone is shorter than its rule: check its depths, or give it a rule of its own."
        return Step("Check the zone's rule", text)
    return Step("Seek another barrier", "Look for a barrier at another depth, or plan a repair.")
