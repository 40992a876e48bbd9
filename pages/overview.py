"""Which cases do we have, how are they labelled, and what should I do next?"""

from functools import partial

import polars as pl
import streamlit as st

from cemcore.domain.cases import SOURCES
from cemcore.domain.units import METRES_PER
from cemcore.ui.overview import parts
from cemcore.ui.page import link_to, page_path, start_page
from cemcore.ui.shared.links import choose_scale, tabs
from cemcore.ui.shared.text import SOURCE_TITLES

has_just_come = "page" not in st.session_state
page = start_page("overview")
workspace = page.workspace
with workspace.held():
    cases = workspace.cases()
    if not cases:
        message = "This workspace has no wells yet. Import a log, or look around the simulated demo."
        st.info(message, icon=":material/info:")
        link_to("import_data", "Import a log")
        link_to("overview", "Open the demo", workspace="demo")
        st.stop()
    if has_just_come and any(case.sources for case in cases) and not workspace.scales_in_use():
        st.switch_page(page_path("field"))  # with no labels, this page has little to say
    with page.controls:
        scale = choose_scale([workspace.scale(name) for name in workspace.scales_in_use()] or [workspace.scale()])
    counts, tags = workspace.label_counts(scale.name), workspace.tags()
    step, step_page, step_label, step_link = parts.next_step(workspace)

labelled = counts.filter(pl.col("label") > 0, pl.col("metres") > 0)
unit = cases[0].depth_unit if len({case.depth_unit for case in cases}) == 1 else "m"
advice, *figures = st.columns([3.2, 0.7, 1.1, 1.1, 0.7], vertical_alignment="center")
with advice.container(border=True, gap="xsmall"):
    st.markdown(f"**Next:** {step}")
    link_to(step_page, step_label, **step_link)
figures[0].metric("Cases", len(cases), help="A case is one logging pass of a well.")
figures[1].metric("Logged", f"{sum(case.bottom_m - case.top_m for case in cases) / METRES_PER[unit]:,.0f} {unit}")
figures[2].metric("Cases with labels", labelled["case"].n_unique())
figures[3].metric("Tags", len(tags))

parts.cases_table(cases, counts)

st.header("Labels by class", anchor=False)
sources = [source for source in SOURCES if source in labelled["source"]]
if not sources:
    st.caption("Nothing is labelled yet.")
    st.stop()
views = {
    SOURCE_TITLES[each]: partial(parts.distribution, counts.filter(pl.col("label") > 0, source=each), scale, each, unit)
    for each in sources
}
tabs("labels", views)
