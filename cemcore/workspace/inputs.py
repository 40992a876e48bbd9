"""All that a case's diagnosis rests on, loaded as one value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from cemcore import detectors, store
from cemcore.diagnosis.opinion import Statements
from cemcore.diagnosis.passes import at_other_pressures
from cemcore.domain.cases import CaseSummary
from cemcore.domain.causes import Tag, standing_tags
from cemcore.domain.context import WellContext
from cemcore.domain.digests import answer_digest
from cemcore.domain.formation_zones import with_formation_zones
from cemcore.domain.labels import Label
from cemcore.domain.scales import Scale
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule, Zone
from cemcore.workspace.results import grading_runs

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


@dataclass(frozen=True, eq=False)
class CaseInputs:
    """All that is stored and can change a case's diagnosis. `case` stands for the signals, by its stamp.

    Whatever a diagnosis reads must be a field here, or the Field page would keep an answer that is out of date.
    """

    case: CaseSummary
    settings: Sequence[Setting]  # as stored, without those that the context makes
    context: WellContext
    zones: Sequence[Zone]  # its own and those of its formations
    rule: Rule
    scales: Sequence[Scale]  # its own or the team's, and then the others on which the case has been labelled
    has_own_scale: bool
    label_events: Mapping[str, pl.DataFrame]  # by scale
    tags: Sequence[Tag]
    statements: Statements
    runs: Mapping[str, int]  # by scale, the run that grades the case, where one is valid for it
    other_passes: Sequence[tuple[CaseSummary, bool]]  # those at another pressure, and whether that is higher

    @cached_property
    def digest(self) -> str:
        """A text that differs whenever the case's diagnosis might, be it from these inputs or from a newer cemcore."""
        return answer_digest(self, detectors.DETECTORS)

    @cached_property
    def layers(self) -> dict[str, list[Label]]:
        """Everybody's labels as they stand, by scale."""
        return {name: store.edits.layers(rows) for name, rows in self.label_events.items()}

    @property
    def scale(self) -> Scale:
        """The case's own scale, else the first on which it has labels, so that they count, else the team's."""
        return next((each for each in self.scales if self.has_own_scale or self.layers.get(each.name)), self.scales[0])


def inputs(self: "Workspace", case: str, run: int | None = None, scale: str | None = None) -> CaseInputs:
    """Return all that is stored and can change a case's diagnosis. Its `digest` tells whether any of it has changed.

    Args:
        case: The name of the case.
        run: The number of a run to grade it. The default is the latest `default` run if it is valid for the case.
        scale: The name of a scale to take as its own.

    Example:
        >>> seen = workspace.inputs("Simulated A").digest
        >>> edit = workspace.add_tag("Simulated A", 2500, 2504, "channel")
        >>> workspace.inputs("Simulated A").digest == seen
        False
    """
    with self._lease.snapshot() as db:
        return inputs_of(self, [store.cases.case_id(db, case)], run, scale)[0]


def inputs_of(
    workspace: "Workspace", keys: Sequence[int] | None, run: int | None = None, scale: str | None = None
) -> list[CaseInputs]:
    """Load the inputs of the cases with these ids, or of all, sorted by name. Many take no more queries than one."""
    with workspace._lease.snapshot() as db:
        cases = workspace.all_summaries() if keys is None else store.cases.summaries(db, keys)
        keys = [case.id for case in cases]
        settings = store.cases.settings(db, keys)
        contexts, zones = store.context.contexts(db, keys), store.zones.zones(db, keys)
        labels, tags = store.edits.label_events(db, keys), store.edits.tag_events(db, keys)
        statements = store.opinions.statements_by_case(db, keys)
        named, rule, runs = workspace.formation_zones(), workspace.rule(), workspace.runs()
        known, team, in_use = workspace.scales(), workspace.scale(), workspace.scales_in_use()
        pressures_bar, own_scales = store.context.pressures_bar(db), store.vocabulary.case_scales(db)
        asked = workspace.run(run).scale if run else workspace.scale(scale) if scale else None
        in_field = workspace.cases() if pressures_bar else []

    def of_case(case: CaseSummary) -> CaseInputs:
        context, own = contexts.get(case.id, WellContext()), zones[case.id]
        events = {name: labels[case.id, name] for name in in_use if (case.id, name) in labels}
        first = asked or (known[own_scales[case.id]] if case.id in own_scales else team)
        scales = [first, *(known[name] for name in events if name != first.name)]
        return CaseInputs(
            case,
            settings[case.id],
            context,
            with_formation_zones(own, named, context, case.bottom_m) if named else own,
            rule,
            scales,
            bool(asked) or case.id in own_scales,
            events,
            standing_tags(tag for tag in tags if tag.case == case.name),
            statements[case.id],
            {first.name: run} if run else {each.scale.name: each.id for each in grading_runs(runs, case, scales)},
            at_other_pressures(case, in_field, pressures_bar),
        )

    return [of_case(case) for case in cases]
