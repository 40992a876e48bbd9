"""Which wells have a barrier?"""

from functools import partial

import streamlit as st

from cemcore.diagnosis.field import usual_unit
from cemcore.exports.field import field_basis, field_bytes
from cemcore.ui.context.field_zones import warn_of_missing_tops
from cemcore.ui.diagnosis.rule import rule_menu
from cemcore.ui.field import facts, table
from cemcore.ui.field.strips import strips
from cemcore.ui.page import empty_state, start_page
from cemcore.ui.shared.links import choose
from cemcore.ui.shared.seen import download, has_changed
from cemcore.ui.shared.text import counted, plain
from cemcore.workspace import in_order

VIEWS = {"table": "Table", "strips": "Strips", "enter": "Enter"}
FIRST_CASES = 5  # so many are diagnosed before anything is drawn, and the rest afterwards

page = start_page("field")
workspace = page.workspace
known, waiting = workspace.stored_field()
if not (known or waiting):
    empty_state("There is no well to screen yet.", "import_data", "Import logs")
first = len(waiting) if st.session_state.pop("field-completed", False) else FIRST_CASES  # a case that fails still waits
field, waiting = in_order([*known, *workspace.diagnose_cases(waiting[:first])]), waiting[first:]
unit = usual_unit(field)
everything = workspace.field_table(field)
stopped = has_changed("field", None if waiting else field_basis(everything)) or bool(waiting)

with page.controls:
    view = choose("View", "view", VIEWS, buttons=True)
    rows = table.chosen_rows(everything)
    rule_menu(workspace, unit)
    make, about = partial(field_bytes, rows, unit, "xlsx"), "The rows that are listed, with every column."
    download("XLSX", "field.xlsx", make, "field.xlsx", stopped, about)
notice = st.empty()
with st.container():
    if view != VIEWS["enter"]:
        warn_of_missing_tops(workspace)

if rows.is_empty():
    table.counts(everything)
    st.info("No zone matches. Clear the search, or choose another verdict.", icon=":material/info:")
elif view == VIEWS["enter"]:
    facts.enter(workspace, rows, unit)
elif view == VIEWS["strips"]:
    by_name = {each.case.name: each.diagnosis for each in field if each.diagnosis}
    strips(workspace, [by_name[name] for name in dict.fromkeys(rows["case"]) if name in by_name], unit)
else:
    table.counts(everything)
    table.show(rows)

if waiting:

    def show_progress(done: float, doing: str) -> None:
        notice.progress(done, f"Not listed yet: {counted(len(waiting), 'case')}. {plain(doing)}")

    workspace.diagnose_cases(waiting, show_progress)
    st.session_state["field-completed"] = True
    st.rerun()
