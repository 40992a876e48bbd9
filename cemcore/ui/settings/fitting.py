"""Fitting a scale's cut-offs to the team's labels, and adopting them."""

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import Source
from cemcore.domain.scales import Scale
from cemcore.learning.review.scale_fit import FEWEST_M, SONIC_MEASURES
from cemcore.ui.page import empty_state, plain_errors, saved
from cemcore.ui.shared.links import choose
from cemcore.ui.shared.text import SOURCE_TITLES, plain
from cemcore.ui.shared.verdict_changes import verdict_changes


def fitting(workspace: Workspace) -> None:
    used = {name: workspace.scale(name) for name in workspace.scales_in_use()}
    if not used:
        empty_state("There are no labels to fit a scale to yet.", "label", "Label a case")
    st.markdown(
        "Verdicts follow the scale's cut-offs. Where your labels have taught the model to be more lenient, that cement "
        "is doubtful until you adopt the standard here."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        old = choose("Scale", "scale", used, lambda each: each.name, strict=True)
        st.markdown("with sonic cut-offs in", width="content")
        measures = {title: measure for measure, title in SONIC_MEASURES.items()}
        measure = choose("Sonic cut-offs in", "measure", measures, SONIC_MEASURES.__getitem__, buttons=True)
    with plain_errors(), st.spinner("Fitting the cut-offs"):
        fit = workspace.fit_scale(old.name, measure)
        for place, row in zip(st.columns(2), fit.agreement.iter_rows(named=True), strict=False):
            place.markdown(
                f"**{SOURCE_TITLES[row['source']]}:** of {row['metres']:,} labelled metres, the fitted cut-offs grade "
                f"**{row['after']:.0%}** as you did, and today's {row['before']:.0%}."
            )
            place.dataframe(_side_by_side(old, fit.scale, row["source"]), hide_index=True)
        st.caption(
            f"A cut-off stays unless {FEWEST_M} m are labelled on each side of it. Cement is good from class "
            f"{plain(old.title(old.isolates_from))}. You can also type cut-offs, under Scales."
        )
        verdict_changes(workspace, fit.scale, old=old)
        # The key holds the cut-offs, so a click cannot adopt others than those shown if the labels change meanwhile.
        if st.button("Adopt these cut-offs", key=f"adopt-{fit.scale}", type="primary", disabled=fit.scale == old):
            workspace.save_scale(fit.scale)
            saved(f"Saved the scale {old.name}. Train again to use it in the model.")


def _side_by_side(old: Scale, new: Scale, source: Source) -> pl.DataFrame:
    columns = {"Class starts": [old.title(number) for number in old.numbers[1:]]}
    for title, scale in (("Today", old), ("Fitted", new)):
        measure, cutoffs = scale.stated_cutoffs(source)
        columns[f"{title}: {measure[0].lower()}{measure[1:]}"] = [f"{each:g}" for each in cutoffs]
    return pl.DataFrame(columns)
