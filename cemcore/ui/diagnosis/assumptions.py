"""The sections that the Diagnosis page suggests, for the interpreter to accept."""

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.units import format_range
from cemcore.ui.diagnosis.overruling import signer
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
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False), plain_errors():
            st.markdown("  \n".join([*lines, plain(evidence)]), width="stretch")
            help_text = "Stores these values for these depths. You can change them on the Cases page."
            if st.button("Accept", f"accept-{number}", help_text):
                workspace.accept_sections(case.name, sections, signer())
                saved("Saved. The sections are graded on their own references.")
