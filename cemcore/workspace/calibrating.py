"""A person's word on what a verdict assumes: the references, the calibration, and suggested sections."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.diagnosis.opinion import Explained
from cemcore.domain.cases import CaseSummary
from cemcore.domain.checks import check_settings
from cemcore.domain.errors import InputError
from cemcore.domain.settings import Section, Setting
from cemcore.learning import physics
from cemcore.learning.method import Assessment
from cemcore.workspace.base import author_name
from cemcore.workspace.cache import cached
from cemcore.workspace.catalogue import changed_settings

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

BOND_REFERENCES = ("free_pipe_mv", "full_bond_mv", "free_pipe_db_ft", "full_bond_db_ft")


def confirm_calibration(
    self: "Workspace", case: str, confirmed: bool = True, reason: str = "", author: str | None = None
) -> None:
    """Vouch that a case's amplitude curve is in true mV. It is your yes to "Is the scale checked?", for the whole log.

    Args:
        case: The name of the case.
        confirmed: False to take that back.
        reason: What you checked. The default is the tool's calibration record.
        author: Who vouches for it. The default is your account's name.
    """
    if confirmed:
        self.answer_question(case, "scale", "yes", reason or "The calibration record was checked", author=author)
    elif any(each.question == "scale" for each in self.inputs(case).statements.answers):
        self.withdraw_answer(case, "scale", author=author)


def accept_sections(
    self: "Workspace", case: str, sections: Sequence[Section] | None = None, author: str | None = None
) -> list[Section]:
    """Give suggested sections, such as a liner or two slurries, their own references as settings, and return them.

    Args:
        case: The name of the case.
        sections: Some of the `sections` of its assessment or diagnosis. The default is all of them.
        author: Who accepts them. Their evidence stands as that person's reason. The default is your account's name.
    """
    accepted = list(self.assessment(case).sections if sections is None else sections)
    with self._lease.write() as db:
        self.change_settings(case, [each.setting() for each in accepted])
        for each in accepted:
            reason = Explained(each.evidence, author_name(author), datetime.now(UTC), each.key, each.value)
            store.opinions.add(db, store.cases.case_id(db, case), "reference", reason)
    return accepted


def trial_assessment(self: "Workspace", case: str, settings: Sequence[Setting]) -> Assessment:
    """Return the assessment that a case would have with these settings added. Nothing is stored.

    Args:
        case: The name of the case.
        settings: The settings to try.
    """
    if shift := next((each for each in settings if each.key.endswith("_shift_m")), None):
        raise InputError(f"A depth shift moves the labels too, so {shift.key} cannot be tried without storing it.")
    return _assessed_after(self, case, settings, ()) if settings else self.assessment(case)


def unaided_assessment(self: "Workspace", case: str) -> Assessment:
    """Return what the log and its header say, without the free-pipe and full-bond values that people have set.

    Args:
        case: The name of the case.
    """
    own = self.own_references(case)
    return _assessed_after(self, case, (), own) if own else self.assessment(case)


def own_references(self: "Workspace", case: str) -> list[Setting]:
    """Return the free-pipe and full-bond values that people have set for a case.

    Args:
        case: The name of the case.
    """
    return [each for each in self.header(case).settings if each.origin == "user" and each.key in BOND_REFERENCES]


def _assessed_after(
    workspace: "Workspace", case: str, added: Sequence[Setting], removed: Sequence[Setting]
) -> Assessment:
    with workspace._lease.snapshot() as db:
        summary, stored = workspace.summary(case), store.cases.read_case(db, case, channel_names=()).settings
    headers = (each for each in stored if each.origin != "user")
    return _assessed_with(workspace, summary, (*headers, *changed_settings(stored, added, removed)))


@cached()
def _assessed_with(workspace: "Workspace", case: CaseSummary, settings: tuple[Setting, ...]) -> Assessment:
    """Assess a case with these settings in place of its own."""
    with workspace._lease.snapshot() as db:
        changed = replace(store.cases.read_without_spare_arrays(db, case.name), settings=settings)
    check_settings(changed)
    return physics.assess(changed)
