"""The diagnoses of all cases, and for each zone what an engineer who screens them wants to know."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode
from typing import NamedTuple

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import Lengths, ZoneVerdict
from cemcore.diagnosis.ledger import OUTER_CASING
from cemcore.domain.cases import CaseSummary
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import CALIBRATIONS
from cemcore.domain.units import DepthUnit, format_range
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
    zone = verdict.zone
    values = (
        f"{each.title} {each.value:.3g} {each.unit}".strip()
        for each in diagnosis.references
        if each.origin == "assumed" and each.key in CALIBRATIONS
        if each.top_m < zone.bottom_m and each.bottom_m > zone.top_m
    )
    return "; ".join(dict.fromkeys(values))


def _is_inside_outer_casing(diagnosis: Diagnosis, verdict: ZoneVerdict) -> bool:
    """Say whether the stretch that a verdict turns on is in doubt for lying within another string."""
    if not diagnosis.cased:
        return False
    cased = diagnosis.intervals.filter(reason=OUTER_CASING).select("top_m", "bottom_m")
    return any(verdict.look_at.overlap_m(Interval(*depths_m)) for depths_m in cased.iter_rows())


class Step(NamedTuple):
    """What to do next: in a few words that fit a column, and in full."""

    action: str
    text: str


def next_step(diagnosis: Diagnosis, verdict: ZoneVerdict) -> Step:
    """Say what would settle a zone, or what follows from its verdict."""
    zone, standing = verdict.zone, diagnosis.opinion.verdict(verdict)
    overruling = diagnosis.opinion.overruling(verdict)
    if changed := (overruling and overruling.changed) or diagnosis.opinion.top_changed:
        return Step("Review the overruling", f"Look at the overruling again. {changed}")
    if standing == "cannot_tell" and overruling:
        return Step("Settle the doubt", f"Settle the interpreter's doubt: {overruling.text}")
    if standing == "cannot_tell":
        return _to_settle(diagnosis, verdict)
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


def _to_settle(diagnosis: Diagnosis, verdict: ZoneVerdict) -> Step:
    place = format_range(verdict.look_at.top_m, verdict.look_at.bottom_m, diagnosis.case.depth_unit)
    if _is_inside_outer_casing(diagnosis, verdict):
        text = f"The cement in {place} is inside an outer casing. Find a log of the cement behind that one."
        return Step("Find the outer log", text)
    if verdict.remedy:
        return Step("Confirm the calibration" if verdict.unchecked else "Enter what is missing", verdict.remedy)
    if verdict.good.meet(verdict.rule):
        return Step("Label what is in doubt", f"Look at the doubtful cement in {place}, and label it.")
    if not verdict.zone.overlap_m(diagnosis.case.extent):
        return Step("Import a log of it", "Import a log that covers the zone, or correct its depths.")
    return Step("See what is ungraded", f"Look at what cannot be graded in {place}. It may need another log.")
