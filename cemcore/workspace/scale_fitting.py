"""Fitting a scale to the team's labels."""

from typing import TYPE_CHECKING

from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.review import scale_fit
from cemcore.learning.review.scale_fit import ScaleFit, SonicMeasure
from cemcore.learning.study.selection import trainable
from cemcore.workspace.features import unlabelled_cases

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
