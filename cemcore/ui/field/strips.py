"""The Field page's grade strips: which cases to draw, what to hang them on, and where a click leads."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit
from cemcore.figures.field_strips import field_strips
from cemcore.readers.names import listing
from cemcore.ui.page import clickable_chart, page_path
from cemcore.ui.shared.links import choose, choose_some, window_link
from cemcore.ui.shared.text import plain

AT_ONCE = 30


def strips(workspace: Workspace, diagnoses: Sequence[Diagnosis], unit: DepthUnit) -> None:
    """Draw the cases in the order of the table."""
    contexts = workspace.contexts()
    formations = {each.name.casefold(): each.name for context in contexts.values() for each in context.formations}
    options = {"depth": "", **{f"top of {key}": name for key, name in sorted(formations.items())}}
    with st.container(horizontal=True, gap="xsmall"):
        datum = choose("Depth scale", "hang", options, _datum_title, clears=["strips"], width=175, strict=True)
        zeros_m = {name: context.top_of(datum) for name, context in contexts.items()} if datum else {}
        lacking = [each.case.name for each in diagnoses if datum and zeros_m.get(each.case.name) is None]
        shown = choose_some("Cases to draw", "strips", [x for x in diagnoses if x.case.name not in lacking], AT_ONCE)
    if link := st.session_state.pop("strips-clicked", None):
        st.switch_page(page_path("diagnosis"), query_params=link)
    hung_m = [zeros_m.get(each.case.name) or 0.0 for each in shown]

    def clicked(point: Mapping[str, Any]) -> None:
        number, top_m, bottom_m = point["customdata"]
        link = window_link(Interval(top_m + hung_m[number], bottom_m + hung_m[number]))
        st.session_state["strips-clicked"] = {"case": shown[number].case.name, "view": "log", **link}

    if shown:
        clickable_chart(field_strips(shown, unit, datum, hung_m), "strips", clicked)
    hint = "" if formations else " Enter formation tops on Diagnosis, under Well, to hang the strips on one."
    left_out = f" Left out, with no top of {datum}: {listing(lacking)}." if lacking else ""
    st.caption(
        plain(f"{'Click a strip to open its log there.' if shown else 'There is no log to draw.'}{hint}{left_out}")
    )


def _datum_title(formation: str) -> str:
    return f"Hung on {formation}" if formation else "By measured depth"
