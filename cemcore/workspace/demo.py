"""The simulated demo."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cemcore.domain.errors import InputError
from cemcore.domain.labels import Label
from cemcore.domain.scales import FIVE
from cemcore.workspace.base import Progress, no_progress

if TYPE_CHECKING:
    from cemcore.simulate import SimulatedWell
    from cemcore.workspace import Workspace


def build_demo(self: "Workspace", progress: Progress = no_progress) -> None:
    """Add the five simulated cases, and train `default` on them before and after a simulated review of its errors.

    What is there already, tags included, stays.

    Args:
        progress: A function that is told the share of the work that is done, and what is being done.
    """
    from cemcore.simulate import demo_wells

    present = self.all_summaries()
    if not all(case.simulated for case in present):
        raise InputError(f"{self.path} holds real wells, and the demo is kept apart from those. Choose another file.")
    wells = []
    if not present:
        progress(0.05, "Simulating five wells")
        wells = demo_wells()
        progress(0.3, "Storing their logs and labels")
        with self._lease.write():
            wells = [] if self.cases() else wells  # someone else was quicker
            add_wells(self, wells)
    if wells or not self.runs():
        self.train(progress=lambda done, doing: progress(0.45 + 0.35 * done, doing))
    if wells:
        _review(self, wells)
        self.train(progress=lambda done, doing: progress(0.8 + 0.2 * done, doing))


def add_wells(workspace: "Workspace", wells: Sequence["SimulatedWell"]) -> None:
    """Store simulated wells with their labels and made-up zones and context."""
    from cemcore.simulate.demo import demo_context, demo_zones

    for well in wells:
        workspace.add_case(well.case)
        workspace.add_labels(well.case.name, well.labels, FIVE.name)
        workspace.change_zones(well.case.name, demo_zones(well.plan))
        workspace.change_context(well.case.name, demo_context(well))


def _review(workspace: "Workspace", wells: Sequence["SimulatedWell"]) -> None:
    """Tag the largest errors of some wells, and correct the labels that were at fault."""
    from cemcore.simulate.demo import REVIEWED_CASES, REVIEWED_ERRORS, demo_review
    from cemcore.simulate.labelling import AUTHOR

    errors = workspace.errors().sort("weight", descending=True, maintain_order=True)
    with workspace._lease.write():
        for well in (each for each in wells if each.case.name in REVIEWED_CASES):
            largest = errors.filter(case=well.case.name).head(REVIEWED_ERRORS)
            missed = [Label(*row) for row in largest.select("top_m", "bottom_m", "source", "label").rows()]
            for found in dict.fromkeys(demo_review(well, missed)):
                workspace.add_tag(well.case.name, found.top_m, found.bottom_m, found.cause, found.note, AUTHOR)
                if found.correction:
                    workspace.add_labels(well.case.name, [found.correction], FIVE.name)
