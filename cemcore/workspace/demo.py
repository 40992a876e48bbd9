"""The simulated demo."""

from typing import TYPE_CHECKING

from cemcore.domain.errors import InputError
from cemcore.domain.scales import FIVE
from cemcore.workspace.base import Progress, no_progress

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def build_demo(self: "Workspace", progress: Progress = no_progress) -> None:
    """Add the five simulated cases and train `default` on them. What is there already, tags included, stays.

    Args:
        progress: A function that is told the share of the work that is done, and what is being done.
    """
    from cemcore.simulate import demo_wells
    from cemcore.simulate.demo import demo_zones

    present = [*self.cases(), *self.cases(archived=True)]
    if not all(case.simulated for case in present):
        raise InputError(f"{self.path} holds real wells, and the demo is kept apart from those. Choose another file.")
    if not present:
        progress(0.05, "Simulating five wells")
        wells = demo_wells()
        progress(0.4, "Storing their logs and labels")
        with self._lease.write():
            for well in [] if self.cases() else wells:  # unless someone else was quicker
                self.add_case(well.case)
                self.add_labels(well.case.name, well.labels, FIVE.name)
                self.change_zones(well.case.name, demo_zones(well.plan))
    if not self.runs():
        self.train(progress=lambda done, doing: progress(0.6 + 0.4 * done, doing))
