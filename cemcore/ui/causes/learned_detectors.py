"""The detectors that the team's tags have taught, and how well each does on tags that it has not seen."""

from collections.abc import Mapping

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.causes import Cause
from cemcore.domain.runs import Run
from cemcore.learning.extra_features import TAGGED
from cemcore.learning.patterns.detector import FEWEST_TAGS


def show_detectors(workspace: Workspace, causes: Mapping[str, Cause], run: Run) -> None:
    rows = [
        {
            "Cause": causes[each["cause"]].title,
            "Reads the": each["log"],
            "Unseen tags found": f"{each['found']} of {each['tags']}",
            "Tested on": "other wells" if each["on_unseen_wells"] else "other depths of a well",
            "Untagged depth marked": f"{each['marked']:.1%}",
            "Suggests it": "yes" if each["suggests"] else "not yet: tag more",
            "Feature of this run": "yes" if TAGGED + each["cause"] in run.features else "no: train again",
        }
        for each in workspace.learned_detectors().iter_rows(named=True)
    ]
    if rows:
        st.dataframe(pl.DataFrame(rows), hide_index=True)
    st.caption(
        f"A cause that is tagged in {FEWEST_TAGS} or more separate places gets a detector. To find more places, select "
        "a tag in the Inspector and press M. A marked depth with no tag may be a false alarm, or one that nobody has "
        "tagged yet."
    )
