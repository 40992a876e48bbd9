"""What a run has learned from its labels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.domain.cases import CaseSummary, Source, check_source
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.labels import UNLABELLED, Label
from cemcore.domain.runs import Run
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.review import learned as taught
from cemcore.learning.review.learned import Learned
from cemcore.learning.review.stretches import stretches
from cemcore.learning.study.datasets import datasets_of
from cemcore.learning.versions import upgrades_since
from cemcore.workspace.cache import cached
from cemcore.workspace.features import unlabelled_cases

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

MOST_CASES = 20  # that the plots and the rules come from, evenly spread by name, so that a field takes seconds too


def learned(self: "Workspace", source: Source, run: int | None = None) -> Learned:
    """Return what a `default` run has learned about one source, from the labels that it saw.

    That is the metres which the labels `regraded`, the `curve` of the error against the amount labelled, the `effects`
    of the main features, and the team's `standard` as rules.

    Args:
        source: `sonic`, `ultrasonic` or `combined`.
        run: The number of a run. The default is the latest `default` run, else the latest.

    Example:
        >>> best = workspace.learned("sonic").standard.rules[-1]
        >>> best.label, str(best.by_scale), best.fit > 0.9
        (5, 'Bond index ≥ 0.80', True)
    """
    used = self.run(run)
    check_source(source)
    if obstacle := why_not_learned(used):
        raise InputError(obstacle)
    return _learned(self, used, source, self.cases(), self.tags())


def why_not_learned(run: Run) -> str | None:
    """Say why `learned` cannot describe a run, if it cannot."""
    if run.method != DEFAULT.name:
        return f"Only the default method can say what it has learned, and run {run.id} is of {run.method}."
    if upgrades_since(run):
        return f"Run {run.id} is from an older cemcore, which graded differently. Train again to see what is learned."
    return None


@cached()
def _learned(
    workspace: "Workspace", run: Run, source: Source, cases: Sequence[CaseSummary], tags: Sequence[Tag]
) -> Learned:
    predictions = workspace.predictions(run.id, main_only=False).filter(source=source)
    with workspace._lease.read() as db:
        modelled = set(store.runs.inputs(db, run.id).filter(source=source)["case"])
    labels = predictions.filter(pl.col("label") != UNLABELLED, "main").partition_by("case", as_dict=True)
    cases = [
        case
        for case in cases
        if case.name in modelled and (case.name,) in labels and run.cases[case.name] == case.revision
    ]
    cases = cases[:: 1 + (len(cases) - 1) // MOST_CASES] if cases else []
    datasets = []
    for case in unlabelled_cases(workspace, cases, DEFAULT, run):
        merged = stretches(labels[(case.name,)], "label")
        seen = [Label(top_m, bottom_m, source, label) for label, top_m, bottom_m in merged.rows()]
        datasets += [each for each in datasets_of(case.labelled(seen, tags), run.scale)[0] if each.source == source]
    return taught.learned(source, taught.regraded(predictions), datasets, run.scale, run.seed)
