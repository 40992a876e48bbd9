"""The quick checks: a table of all the cases, and one case's problems on its log."""

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.analysis.checks import CHECKS, Problem
from cemcore.analysis.curves import usual_curves
from cemcore.domain.cases import CaseSummary
from cemcore.domain.units import format_length
from cemcore.figures.analysis_tracks import PROBLEMS, marks_track
from cemcore.readers.names import listing
from cemcore.ui.shared.curve_view import MOST_DRAWN, choose_part, curve_signals
from cemcore.ui.shared.links import WINDOW, set_link
from cemcore.ui.shared.text import counted, plain
from cemcore.ui.viewer import Item, Scene, Tool, log_viewer
from cemcore.workspace.screening import check_logs


def show(workspace: Workspace, case: CaseSummary) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        part = choose_part("All cases", "This log")
    if part == "All cases":
        found = check_logs(workspace)
        failing = sum(map(bool, found.values()))
        row.markdown(
            f"**{failing} of {counted(len(found), 'case')} {'needs' if failing == 1 else 'need'} attention.** "
            "Click a cell to see that log."
            if failing
            else "**Every curve passes the four checks.** Look for subtler faults under Outliers."
        )
        _table(found)
        return
    problems = sorted(workspace.check_log(case.name), key=lambda each: -each.length_m)
    row.markdown(f"**{counted(len(problems), 'problem')} in {plain(case.name)}.** The checks change nothing.")
    names = list(dict.fromkeys([*(each.curve for each in problems), *usual_curves(case)]))[:MOST_DRAWN]
    signals = curve_signals(workspace, case, names)
    log_viewer(workspace, case, lambda: _scene(case, problems), key="checks", signals=signals)


def _table(found: dict[CaseSummary, list[Problem]]) -> None:
    def cell(case: CaseSummary, check: str) -> str | None:
        failed = sorted((each for each in found[case] if each.check == check), key=lambda each: -each.length_m)
        shares = {each.curve: each.length_m / case.extent.length_m for each in failed}
        return (
            listing([f"{name} {f'{share:.0%}' if share >= 0.01 else '<1%'}" for name, share in shares.items()], 2)
            or None
        )

    ordered = sorted(found, key=lambda case: -sum(each.length_m for each in found[case]) / case.extent.length_m)
    columns = {check: [cell(case, check) for case in ordered] for check in CHECKS}

    def open_log() -> None:
        for row, _ in st.session_state["checks"]["selection"]["cells"]:
            set_link(case=ordered[row].name, part="this_log", **dict.fromkeys(WINDOW))

    table = pl.DataFrame({"Case": [case.name for case in ordered], **columns}).cast(pl.String)
    st.dataframe(
        table, hide_index=True, placeholder="✓", key="checks", on_select=open_log, selection_mode="single-cell"
    )
    st.caption(
        "The worst case is first. A cell names the curves that fail, and over how much of the log. "
        "**Gaps**: missing readings inside the logged depths. **Flat or stuck**: "
        "one value for 20 rows or more. **Clipping**: readings piled up at the highest or lowest value. "
        "**Out of range**: beyond what that kind of curve should read."
    )


def _scene(case: CaseSummary, problems: list[Problem]) -> Scene:
    items = [
        Item(
            each.longest.top_m,
            each.longest.bottom_m,
            f"{each.curve}: {each.check.lower()}",
            PROBLEMS[each.check].colour,
            [f"{format_length(each.length_m, case.depth_unit)} in all. This is the longest stretch."],
        )
        for each in problems
    ]
    track = marks_track("Worst", ((each.longest, PROBLEMS[each.check]) for each in problems), PROBLEMS.values())
    hint = "Step through the problems with →." if items else "Every curve passes the four checks."
    return Scene([track], ["Worst"], Tool(hint, items=items, items_title="Problems", counts_done=False))
