"""The files that a case was read from, and taking one back out."""

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary, SourceFile
from cemcore.domain.units import format_range
from cemcore.readers import names
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.links import set_link
from cemcore.ui.shared.text import plain


def files(workspace: Workspace, case: CaseSummary) -> None:
    listed = workspace.header(case.name).files
    if not listed:
        st.info("This case was not read from a file.", icon=":material/info:")
        return
    rows = [
        {"Read from": file.name, "Well in its header": file.well, "Channels": _gave(file, case), "SHA-256": file.sha256}
        for file in listed
    ]
    st.dataframe(pl.DataFrame(rows), hide_index=True)
    st.subheader("Take a file back out", anchor=False)
    st.caption("The case is built again from its other files. Labels, tags, zones and your own values stay.")
    titles = {file.sha256: f"{file.name} ({file.sha256[:8]})" for file in listed}
    chosen = st.selectbox("File", list(titles), None, titles.__getitem__, f"take-out-{case.id}", width=420)
    if chosen is None:
        return
    file, channels = next(each for each in listed if each.sha256 == chosen), []
    is_unrecorded = not file.channels and len(listed) > 1
    if is_unrecorded:
        st.warning(
            "An earlier cemcore put this case together, and did not record what came from which file. Choose the "
            "channels to take out. Each goes whole, and the settings from the headers stay.",
            icon=":material/warning:",
        )
        channels = st.multiselect(
            "Channels", [each.name for each in case.channels], key=f"{chosen}-{case.id}", width=420
        )
    if st.button(f"Take out {plain(file.name)}", type="primary", disabled=is_unrecorded and not channels):
        with plain_errors():
            set_link(case=workspace.remove_file(case.name, file.sha256, channels))
            saved(f"Took {file.name} out. To put it back, import it again.")


def _gave(file: SourceFile, case: CaseSummary) -> str:
    if not file.channels:
        return "Not recorded"
    return f"{names.listing(file.channels)}, {format_range(file.top_m, file.bottom_m, case.depth_unit)}"
