"""Fitting a scale to the team's labels, and seeing what a scale would do to the verdicts."""

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from cemcore.domain.errors import InputError
from cemcore.domain.scales import Scale
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.review import scale_fit
from cemcore.learning.review.scale_fit import ScaleFit, SonicMeasure
from cemcore.learning.study.selection import trainable
from cemcore.workspace.diagnosing import diagnosis_of
from cemcore.workspace.features import unlabelled_cases
from cemcore.workspace.inputs import CaseInputs, inputs_of

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def fit_scale(self: "Workspace", scale: str | None = None, measure: SonicMeasure = "bond_index") -> ScaleFit:
    """Find the cut-offs that best match the team's own labels. Nothing is stored until `save_scale` adopts them.

    Bad data takes no part, and nor does a case whose labels are all accepted drafts.

    Args:
        scale: The name of a scale. The default is the team's.
        measure: What the sonic cut-offs are in: `bond_index`, `%` of free pipe, or `mV`.

    Example:
        >>> fit = workspace.fit_scale(measure="%")
        >>> fit.scale.amplitude_unit, fit.agreement["source"].to_list()
        ('%', ['sonic', 'ultrasonic'])
        >>> workspace.save_scale(fit.scale)
    """
    with self.held():
        used, summaries, tags = self.scale(scale), trainable(self.cases()), self.tags()
        layers = {each.name: self.layers(each.name, used.name) for each in summaries}
    # Who corrects a draft has chosen the rest of it too. The corrections alone would pull each cut-off their way.
    chosen = [each for each in summaries if any(not label.assisted for label in layers[each.name])]
    cases = [case.labelled(layers[case.name], tags) for case in unlabelled_cases(self, chosen, DEFAULT)]
    return scale_fit.fit_scale(cases, used, measure)


def verdict_changes(self: "Workspace", scale: Scale, case: str | None = None, for_team: bool = False) -> pl.DataFrame:
    """List the verdicts that would change if a scale were saved, with the one `now` and the one `then`.

    Nothing is stored. A model must be trained again after a scale has changed, so `then` is by the `rules` method.

    Args:
        scale: The scale, as it would be saved.
        case: The name of a case, to see it with this as its own scale instead.
        for_team: Whether to see the cases that would follow if it became the team's scale instead.

    Example:
        >>> workspace.verdict_changes(workspace.scale("six"), "Simulated A").columns
        ['case', 'zone', 'now', 'then']
    """

    def is_affected(inputs: CaseInputs) -> bool:
        if case or not for_team:
            return inputs.case.name == self.summary(case).name if case else inputs.scale.name == scale.name
        return not inputs.has_own_scale and (scale.name in inputs.layers or not any(inputs.layers.values()))

    stored = self.scales().get(scale.name)
    if stored and stored.classes != scale.classes and scale.name in self.scales_in_use():
        raise InputError(f"Labels have been made on {scale.name!r}, so its classes cannot change.")
    rows = []
    gradable = (each for each in inputs_of(self, None) if each.case.sources and not each.case.archived)
    for inputs in (each for each in gradable if is_affected(each) and each.scale != scale):
        name, assessment = inputs.case.name, self.assessment(inputs.case.name)
        runs = self.inputs(name, scale=scale.name).runs if scale == stored else {}
        changed = replace(inputs, scales=[scale, *inputs.scales], has_own_scale=True, runs=runs)
        now, then = (diagnosis_of(self, each, assessment) for each in (inputs, changed))
        for old, new in zip(now.verdicts, then.verdicts, strict=True):
            rows.append((name, old.zone.name, now.opinion.verdict(old), then.opinion.verdict(new)))
    table = pl.DataFrame(rows, dict.fromkeys(("case", "zone", "now", "then"), pl.String), orient="row")
    return table.filter(pl.col("now") != pl.col("then"))
