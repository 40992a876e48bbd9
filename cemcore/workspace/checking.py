"""Log quality: the quick checks of each curve, and the checks of a bond log."""

from typing import TYPE_CHECKING

from cemcore import store
from cemcore.analysis.bond_checks import BondLog, check_bond_log
from cemcore.analysis.checks import Check, Problem, check_channel, check_curves
from cemcore.analysis.curves import measured
from cemcore.domain.cases import Case, CaseSummary
from cemcore.domain.digests import answer_digest
from cemcore.learning.method import Assessment
from cemcore.workspace.assessing import store_assessments
from cemcore.workspace.viewing import one_state

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def check_log(self: "Workspace", case: str) -> list[Problem]:
    """Return the gaps, flat or stuck stretches, clipping and values out of range in every measured curve.

    Args:
        case: The name of the case.
    """
    return [problem for channel in with_curves(self, self.summary(case)).channels for problem in check_channel(channel)]


def checks(self: "Workspace", case: str) -> list[Check]:
    """Return the five checks of a bond log and the four of its curves, each with its `outcome` and `finding`.

    Args:
        case: The name of the case.

    Example:
        >>> workspace.checks("Simulated A")[3].finding
        'The file has no bond index of its own.'
    """
    with one_state(self, case):
        summary = self.summary(case)
        return checks_of(self, summary, with_curves(self, summary), self.assessment(case))


def checks_of(workspace: "Workspace", case: CaseSummary, curves: Case, assessment: Assessment) -> list[Check]:
    # It is the log's own free pipe that is checked, and not a value that somebody has typed in its place.
    is_aided = any(each.origin == "user" for each in assessment.references)
    own = workspace.unaided_assessment(case.name) if is_aided else assessment
    bond_log = BondLog(curves, case, assessment.features, own.references)
    return [*check_bond_log(bond_log), *check_curves(curves.channels, case.extent, case.depth_unit)]


def checks_by_case(self: "Workspace") -> dict[CaseSummary, list[Check]]:
    """Return `checks` of every case in use. A case is checked once, and again after it has changed."""
    with self._lease.snapshot() as db:
        listed = self.cases()
        digests = {case.id: answer_digest(case) for case in listed}
        stored = store.cache.read(db, "checks", digests, list[Check])
    if stale := [case for case in listed if case.id not in stored]:
        store_assessments(self, [case.name for case in stale])  # in batches, which share the cores
        fresh = {case.id: self.checks(case.name) for case in stale}
        with self._lease.write(incidental=True) as db:
            store.cache.write(db, "checks", digests, fresh)
        stored |= fresh
    return {case: list(stored[case.id]) for case in listed}


def with_curves(workspace: "Workspace", case: CaseSummary) -> Case:
    with workspace._lease.snapshot() as db:
        return store.cases.read_case(db, case.name, [each.name for each in measured(case)])
