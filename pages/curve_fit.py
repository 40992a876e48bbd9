"""Can this curve be predicted from the others, and made where it is missing?"""

import streamlit as st

from cemcore.domain.cases import SYNTHESISED
from cemcore.ui import fit_forms, fit_results
from cemcore.ui.curve_view import choose_part, notes_badge
from cemcore.ui.links import choose_case
from cemcore.ui.page import empty_state, start_page

page = start_page("curve_fit")
workspace = page.workspace
cases = workspace.cases()
if not cases:
    empty_state("There is no curve to fit yet.", "import_data", "Import a log")
with page.controls:
    case = choose_case(cases, clears=["curve"])
fit = workspace.curve_fit(case.name)
fit_forms.fit_form(workspace, case, fit, page.controls)

parts = [*(fit_results.parts_of(fit) if fit else ())]
made = [each.name for each in case.channels if each.name.endswith(SYNTHESISED)]
if not parts and not made:
    st.markdown("Press **Fit** to predict the curve from the others. You can then synthesise it where it is missing.")
    st.stop()

row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
with row:
    part = choose_part(*parts, *["Synthesised"] * bool(made))
if fit and part in parts:
    with row:
        st.markdown(fit_results.headline(workspace, case, fit), width="stretch")
        notes_badge(fit.notes)
        wanted = fit_forms.synthesis_menu(workspace, case, fit)
    if wanted:
        fit_forms.synthesise(workspace, case, fit, wanted)
    fit_results.PARTS[part](workspace, case, fit)
else:
    fit_results.synthesised(workspace, case, made, row)
