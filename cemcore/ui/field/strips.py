"""The Field page's grade strips: which cases to draw, what to hang them on, and where a click leads."""

from collections.abc import Sequence

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit
from cemcore.figures.field_strips import field_strips
from cemcore.figures.log import Spec
from cemcore.readers.names import listing
from cemcore.ui.page import clickable_chart, page_path
from cemcore.ui.shared.links import choose, choose_some, window_link
from cemcore.ui.shared.text import plain

BY_DEPTH = "depth"


def strips(workspace: Workspace, diagnoses: Sequence[Diagnosis], unit: DepthUnit, at_once: int) -> None:
    """Draw so many of the cases `at_once`, in the order of the table."""
    contexts = workspace.contexts()
    formations = {each.name.casefold(): each.name for context in contexts.values() for each in context.formations}
    options = {BY_DEPTH: "", **{f"top of {key}": name for key, name in sorted(formations.items())}}
    with st.container(horizontal=True, gap="xsmall"):
        datum = choose("Depth scale", "hang", options, _datum_title, clears=["strips"], width=175, strict=True)
        tops_m = {name: context.top_of(datum) for name, context in contexts.items()} if datum else {}
        datums_m = {name: top_m for name, top_m in tops_m.items() if top_m is not None}
        lacking = [each.case.name for each in diagnoses if datum and each.case.name not in datums_m]
        shown = choose_some(
            "Cases to draw", "strips", [each for each in diagnoses if each.case.name not in lacking], at_once
        )
    if shown:
        _chart(workspace, field_strips(shown, unit, datum, datums_m))
    hint = "" if formations else " Enter formation tops on Diagnosis, under Well, to hang the strips on one."
    left_out = f" Left out, with no top of {datum}: {listing(lacking)}." if lacking else ""
    st.caption(
        plain(f"{'Click a strip to open its log there.' if shown else 'There is no log to draw.'}{hint}{left_out}")
    )


def _datum_title(formation: str) -> str:
    return f"Hung on {formation}" if formation else "By measured depth"


def _chart(workspace: Workspace, figure: Spec) -> None:
    if point := st.session_state.pop("strips-clicked", None):
        case_id, top_m, bottom_m = point
        link = {"case": workspace.summary_by_id(case_id).name, "view": "log", **window_link(Interval(top_m, bottom_m))}
        st.switch_page(page_path("diagnosis"), query_params=link)
    clickable_chart(figure, "strips", lambda point: st.session_state.update({"strips-clicked": point["customdata"]}))
