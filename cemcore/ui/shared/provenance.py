"""What a case's grades rest on, for the interpreter to check."""

from collections.abc import Sequence

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.settings import Reference
from cemcore.ui.page import link_to
from cemcore.ui.shared.text import plain, without_options

REMARK_LINES, REMARKS_PX = 8, 220  # more lines than this scroll in a box of this height


def grounds(workspace: Workspace, case: CaseSummary, references: Sequence[Reference]) -> None:
    list_references(references)
    show_remarks(workspace.header(case.name).remarks)
    link_to("cases", "Correct them", case=case.name, part="settings")


def list_references(references: Sequence[Reference]) -> None:
    for each in references:
        colour = "orange" if each.origin in ("assumed", "user") else "gray"
        value = plain(f"{each.title}: {each.value:.4g} {each.unit}")
        st.markdown(f"**{value}** :{colour}-badge[{each.origin}]  \n{plain(each.explained)}")


def show_remarks(remarks: Sequence[str]) -> None:
    """Show the logging crew's remarks as plain text, if there are any."""
    if remarks:
        st.markdown("**Remarks in the file**")
        st.container(height=REMARKS_PX if len(remarks) > REMARK_LINES else "content", border=True).text(
            "\n".join(remarks)
        )


def findings_table(findings: Sequence[Finding]) -> None:
    rows = [(x.where, x.what, without_options(f"{x.action}. {x.advice}".removesuffix(". "))) for x in findings]
    if rows:
        st.dataframe(pl.DataFrame(rows, ["Where", "What was found", "What was done"], orient="row"), hide_index=True)
    else:
        st.caption("Findings are what the import had to repair or leave out. There are none.")
