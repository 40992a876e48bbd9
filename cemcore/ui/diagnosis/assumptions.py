"""What the Diagnosis page asks of the interpreter: to accept suggested sections, and to confirm a calibration."""

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.settings import CONFIRMED
from cemcore.domain.units import format_range
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.text import plain


def suggested_sections(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """Offer each kind of suggested section. Sections that rest on the same evidence are accepted together."""
    case = diagnosis.case
    for number, evidence in enumerate(dict.fromkeys(each.evidence for each in diagnosis.sections)):
        sections = [each for each in diagnosis.sections if each.evidence == evidence]
        lines = [
            f"**{each.title}?** {plain(format_range(each.top_m, each.bottom_m, case.depth_unit))}: {plain(each.offer)}."
            for each in sections
        ]
        with plain_errors():
            help_text = "Stores these values for these depths. You can change them on the Cases page."
            if _offer("  \n".join([*lines, plain(evidence)]), "Accept", f"accept-{number}", help_text):
                workspace.accept_sections(case.name, sections)
                saved("Saved. The sections are graded on their own references.")


def calibration(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """Ask for a confirmation where a verdict waits on one, and let one that was given be taken back."""
    case = diagnosis.case.name
    confirmed = any(each.key == CONFIRMED and each.value for each in workspace.header(case).settings)
    question = "**Is the amplitude in true mV?** Nothing on this log checks it. Look at the tool's calibration record."
    with plain_errors():
        if confirmed and _offer("The amplitude is confirmed to be in true mV.", "Take it back", "unconfirm"):
            workspace.confirm_calibration(case, confirmed=False)
            saved("Saved. The calibration is no longer confirmed.")
        is_needed = any(each.unchecked for each in diagnosis.verdicts)
        if is_needed and _offer(question, "Confirm the calibration", "confirm"):
            workspace.confirm_calibration(case)
            saved("Saved. The amplitude is taken to be in true mV.")


def _offer(markdown: str, action: str, key: str, help_text: str | None = None) -> bool:
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(markdown, width="stretch")
        return st.button(action, key, help_text)
