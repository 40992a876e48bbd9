"""Reading for many cases at once what `diagnose` would ask for case by case. Queries cost more than the verdicts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.context import WellContext
from cemcore.domain.intervals import EVERYTHING
from cemcore.domain.labels import standing
from cemcore.learning import physics
from cemcore.workspace import assessing, catalogue, labelling, tagging, well_context, zoning
from cemcore.workspace.cache import remember

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def read_ahead(workspace: "Workspace", keys: Sequence[int]) -> None:
    """Have the answers for the cases with these ids ready, until the snapshot that this is called in ends."""
    with workspace._lease.read() as db:
        cases = store.cases.summaries(db, keys)
        assessments = store.features.read(db, keys, "physics", physics.VERSION, EVERYTHING)
        contexts, zones, tags = (
            store.context.contexts(db, keys),
            store.zones.zones(db, keys),
            store.edits.tags(db, keys),
        )
        names = [case.name for case in cases]
        labels = {scale: store.edits.label_events(db, scale, names=names) for scale in workspace.scales_in_use()}
    for case in cases:
        remember(workspace, catalogue.summary, (case.name,), case)
        remember(workspace, well_context.context, (case.name,), contexts.get(case.id, WellContext()))
        remember(workspace, zoning.zones, (case.name,), zones[case.id])
        remember(workspace, tagging.tags, (case.name,), [tag for tag in tags if tag.case == case.name])
        for scale, events in labels.items():
            remember(workspace, labelling.layers, (case.name, scale), standing(events.get(case.name, [])))
        if case.id in assessments:
            remember(workspace, assessing.assessment, (case.name,), assessments[case.id])
