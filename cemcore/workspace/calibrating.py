"""A person's word on what a verdict assumes: the amplitude's calibration, and the sections that the log suggests."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cemcore.domain.settings import CONFIRMED, Section, Setting
from cemcore.workspace.catalogue import change_settings

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def confirm_calibration(self: "Workspace", case: str, confirmed: bool = True) -> None:
    """Vouch that a case's amplitude curve is in true mV, so that a zone can pass on it with no free pipe to check it.

    Args:
        case: The name of the case.
        confirmed: False to take that back.
    """
    with self._lease.write():
        earlier = [each for each in self.header(case).settings if each.key == CONFIRMED]
        change_settings(self, case, [Setting(CONFIRMED, 1)] if confirmed else [], earlier)


def accept_sections(self: "Workspace", case: str, sections: Sequence[Section] | None = None) -> list[Section]:
    """Give suggested sections, such as a liner or two slurries, their own references as settings, and return them.

    Args:
        case: The name of the case.
        sections: Some of the `sections` of its assessment or diagnosis. The default is all of them.
    """
    accepted = list(self.assessment(case).sections if sections is None else sections)
    change_settings(self, case, [each.setting() for each in accepted])
    return accepted
