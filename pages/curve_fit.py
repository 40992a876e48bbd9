"""Can this curve be predicted from the others, and made where it is missing?"""

import streamlit as st

from cemcore.analysis.fitting import FitSettings
from cemcore.domain.cases import SYNTHESISED
from cemcore.ui.curve_fit import forms, results
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.curve_view import choose_part, notes_badge
from cemcore.ui.shared.links import choose_case

page = start_page("curve_fit")
workspace = page.workspace
cases = workspace.cases()
if not cases:
    empty_state("There is no curve to fit yet.", "import_data", "Import a log")
with page.controls:
    case = choose_case(workspace, cases, clears=["curve"])
fit = workspace.curve_fit(case.name)
last = workspace.last_settings(case.name, "fit", FitSettings)
asked = forms.fit_form(workspace, case, last, page.controls)
if fit and not (asked and asked.asks_the_same(fit.settings)):
    fit = None
    st.info("These are not the choices of the last fit. Press **Fit** to score them.")
elif last and not fit:
    st.info("The curves or their bad data have changed since the last fit. Press **Fit** again.")

parts = results.parts_of(fit) if fit else []
made = [each.name for each in case.channels if each.name.endswith(SYNTHESISED)]
if not parts and not made:
    if not last:
        st.markdown("Press **Fit** to predict the curve from the others, and then synthesise it where it is missing.")
    st.stop()

row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
with row:
    part = choose_part(*parts, *(["Synthesised"] if made else []))
if fit and part in parts:
    with row:
        st.markdown(results.headline(workspace, case, fit), width="stretch")
        notes_badge(fit.notes)
        forms.synthesis_menu(workspace, case, fit)
    results.PARTS[part](workspace, case, fit)
else:
    results.synthesised(workspace, case, made, row)
