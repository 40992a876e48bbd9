"""The verdicts that a scale would change, shown before it is adopted."""

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.isolation import VERDICT_TITLES
from cemcore.domain.scales import Scale
from cemcore.learning.methods.amplitude_scale import lowers_the_bar
from cemcore.ui.shared.text import counted, warn


def verdict_changes(
    workspace: Workspace, scale: Scale, case: str | None = None, for_team: bool = False, old: Scale | None = None
) -> None:
    if old and lowers_the_bar(old, scale):
        warn("This may lower the bar for good cement. Zones that fail the rule may then meet it, in every case.")
    with st.spinner("Judging the zones on this scale"):
        changes = workspace.verdict_changes(scale, case, for_team)
    if changes.is_empty():
        st.caption("No verdict would change.")
        return
    passes = changes.filter(then="meets_rule").height
    st.markdown(f"**{counted(changes.height, 'verdict')} would change**, {passes:,} of them to a pass.")
    titles = changes.with_columns(pl.col("now", "then").replace(VERDICT_TITLES))
    st.dataframe(titles.rename(str.capitalize), hide_index=True, width="content")
