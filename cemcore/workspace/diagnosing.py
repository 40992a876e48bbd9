"""From grades to a decision, and from one pass of a well to the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from cemcore.diagnosis import diagnosis, passes
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.other_scales import poor_labels
from cemcore.diagnosis.passes import PassDifference
from cemcore.diagnosis.pieces import Evidence
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Setting
from cemcore.domain.strings import cased_stretches
from cemcore.domain.zones import Rule, Zone, tidied
from cemcore.learning import physics
from cemcore.learning.method import Assessment, CaseGrades
from cemcore.learning.methods import rules
from cemcore.learning.methods.amplitude_scale import on_scale
from cemcore.workspace.cache import cached
from cemcore.workspace.inputs import CaseInputs
from cemcore.workspace.results import run_grades
from cemcore.workspace.unread import unread_channels, unread_stretches
from cemcore.workspace.viewing import one_state

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def diagnose(
    self: "Workspace",
    case: str,
    zones: Sequence[Zone] | None = None,
    rule: Rule | None = None,
    run: int | None = None,
    scale: str | None = None,
    settings: Sequence[Setting] = (),
) -> Diagnosis:
    """Return the top of cement and the verdict on each zone.

    Args:
        case: The name of the case.
        zones: Zones to judge instead of the stored ones and those named by formation. They are not stored.
        rule: A rule to apply instead of the workspace's. It is not stored.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
        scale: The name of a scale. The default is the case's.
        settings: Settings to try on top of the stored ones, such as another full bond. They are not stored. No run has
            seen the case with them, so the grades are those of `rules`.

    Example:
        >>> from cemcore.domain.zones import Zone
        >>> diagnosis = workspace.diagnose("Simulated A", [Zone(2500, 2560, "Seal")])
        >>> [each.zone.name for each in diagnosis.verdicts]
        ['Seal']
    """
    if run and settings:
        raise InputError(f"Run {run} did not see {case} with those settings. Leave out the run, or the settings.")
    with one_state(self, case):
        inputs = judged_by(self.inputs(case, run, scale), zones, rule)
        return diagnosis_of(
            self, replace(inputs, runs={}) if settings else inputs, self.trial_assessment(case, settings)
        )


def judged_by(inputs: CaseInputs, zones: Sequence[Zone] | None, rule: Rule | None) -> CaseInputs:
    """Put any zones and rule that are given in place of the stored ones."""
    return replace(inputs, zones=inputs.zones if zones is None else tidied(zones), rule=rule or inputs.rule)


def diagnosis_of(workspace: "Workspace", inputs: CaseInputs, assessment: Assessment) -> Diagnosis:
    """Diagnose a case. All that is read from the workspace here follows from its `inputs`."""
    case, scale, grades = inputs.case, inputs.scale, _grades(workspace, inputs, assessment)
    # A liner that the log suggests counts as stated.
    settings = [*inputs.settings, *(each.setting() for each in assessment.sections)]
    strings = cased_stretches(inputs.context, Interval(case.top_m, case.extent.bottom_m), settings)
    other_layers = {name: labels for name, labels in inputs.layers.items() if name != scale.name}
    evidence = Evidence(
        Interval(case.top_m, case.bottom_m),
        scale,
        grades.grades,
        {source: on_scale(table, source, scale) for source, table in assessment.features.items()},
        assessment.references,
        assessment.detections,
        inputs.layers.get(scale.name, []),
        inputs.tags,
        poor_labels(other_layers, {each.name: each for each in inputs.scales}),
        assessment.sections,
        inputs.context,
        strings,
        unread_stretches(workspace, case),
        [
            passes.other_pass(other.name, is_higher, workspace.assessment(other.name), scale)
            for other, is_higher in inputs.other_passes
        ],
        settings=settings,
    )
    return diagnosis.diagnose(case, grades.run, evidence, inputs.zones, inputs.rule, inputs.statements)


def _grades(workspace: "Workspace", inputs: CaseInputs, assessment: Assessment) -> CaseGrades:
    """Return the grades of the run that a case's inputs name, else those of `rules`."""
    case = inputs.case
    if not case.sources or case.top_m == case.bottom_m:
        remedies = " ".join(remedy for _, remedy in unread_channels(case).values())
        needs = remedies or "It needs a CBL amplitude, a VDL or an impedance map."
        raise InputError(f"{case.name} has no cement log to grade. {needs}")
    if run := inputs.runs.get(inputs.scale.name):
        return run_grades(workspace, case, workspace.run(run))
    return CaseGrades(None, inputs.scale, rules.draft(assessment.features, inputs.scale))


def decisive_grades(self: "Workspace", case: str, run: int | None = None, scale: str | None = None) -> CaseGrades:
    """Return the grades that diagnoses and exports use, on the scale of the case's own labels if it has any.

    Args:
        case: The name of the case.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
        scale: The name of a scale. The default is the case's.
    """
    return _grades(self, self.inputs(case, run, scale), self.assessment(case))


def other_passes(self: "Workspace", case: str) -> list[CaseSummary]:
    """Return the other cases of the same well that have a cement log.

    Args:
        case: The name of the case.
    """
    with self.held():
        this = self.summary(case)
        return [each for each in self.cases() if each.well == this.well and each != this and each.sources]


def compare_passes(self: "Workspace", first: str, second: str, own_references: bool = False) -> PassDifference:
    """Return how two passes of one well differ by the metre, both measured against the references of the first.

    Args:
        first: The name of the earlier case.
        second: The name of the later case.
        own_references: Whether to measure each against its own references instead, as its diagnosis does.
    """
    one, other = self.summary(first), self.summary(second)
    if other not in self.other_passes(first):
        raise InputError(f"{other.name} is not another pass of the well {one.well}. If it is, set its well.")
    before, after = self.assessment(first), self.assessment(second)
    if own_references:
        metres = passes.differences(before.features, after.features)
    else:
        metres = {source: rows.clone() for source, rows in _on_common_references(self, one, other).items()}
    return PassDifference(metres, passes.caveats(before, after, one, other))


@cached(most=4)
def _on_common_references(
    workspace: "Workspace", first: CaseSummary, second: CaseSummary
) -> dict[Source, pl.DataFrame]:
    """Assess both passes again with the same settings, so that the same reading gets the same index in each."""
    common = passes.common_references(workspace.assessment(first.name), workspace.assessment(second.name))
    cases = (
        replace(case, settings=(*case.settings, *settings))
        for case, settings in zip(map(workspace.case, (first.name, second.name)), common, strict=True)
    )
    return passes.differences(*(physics.assess(case).features for case in cases))
