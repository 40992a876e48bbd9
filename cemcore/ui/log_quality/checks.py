"""The checks: a table of all the cases, and one case's findings on its log."""

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.analysis.bond_checks import BOND_CHECKS
from cemcore.analysis.checks import CHECKS, STUCK_ROWS, Check, Outcome, Problem
from cemcore.analysis.curves import measured, usual_curves
from cemcore.analysis.file_bond_index import is_bond_index
from cemcore.domain.cases import CaseSummary
from cemcore.domain.units import format_length
from cemcore.figures.analysis_tracks import PROBLEMS, marks_track
from cemcore.ui.shared.curve_view import MOST_DRAWN, choose_part, curve_signals
from cemcore.ui.shared.links import WINDOW, set_link
from cemcore.ui.shared.text import counted, plain
from cemcore.ui.streamlit_internals import Container
from cemcore.ui.viewer import Item, Scene, Tool, log_viewer
from cemcore.workspace.checking import checks_by_case

SIGNS: dict[Outcome, str] = {"passed": "✓", "failed": "Fails:", "not_made": "Not checked:"}
COLOURS: dict[Outcome, str] = {"passed": "blue", "failed": "red", "not_made": "gray"}
ROWS_UNFOLDED = 20  # a longer table scrolls in a box of its own
WRAPPING_ROW_PX = 66  # Streamlit wraps the text of a row that is higher than 4 rem


def show(workspace: Workspace, case: CaseSummary) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        part = choose_part("All cases", "This log")
    if part == "All cases":
        _all_cases(workspace, row)
    else:
        _this_log(workspace, case, row)


def _count(checks: list[Check], outcome: Outcome) -> int:
    return sum(each.outcome == outcome for each in checks)


def _relevant(checks: list[Check], bond_logs: bool) -> list[Check]:
    return [each for each in checks if bond_logs or each.name in CHECKS]


def _unmade(count: int) -> str:
    return f"{counted(count, 'check')} could not be made." if count else ""


def _all_cases(workspace: Workspace, row: Container) -> None:
    with st.spinner("Checking the logs"):
        found = checks_by_case(workspace)
    bond_logs = any(case.sources for case in found)
    failing = sum(_count(checks, "failed") > 0 for checks in found.values())
    unmade = sum(_count(_relevant(checks, bool(case.sources)), "not_made") for case, checks in found.items())
    headline = f"{failing} of {counted(len(found), 'case')} {'needs' if failing == 1 else 'need'} attention."
    row.markdown(f"**{headline if failing else 'No check fails.'}** {_unmade(unmade)} Click a cell to see that log.")

    ordered = sorted(found, key=lambda case: (-_count(found[case], "failed"), -_count(found[case], "not_made")))
    rows = [
        {"Case": case.name}
        | {each.name: f"{SIGNS[each.outcome]} {each.brief}".strip() for each in _relevant(found[case], bond_logs)}
        for case in ordered
    ]

    def open_log() -> None:
        for number, _ in st.session_state["checks"]["selection"]["cells"]:
            set_link(case=ordered[number].name, part="this_log", **dict.fromkeys(WINDOW))

    columns = {name: st.column_config.TextColumn(width=128) for name in (*BOND_CHECKS, *CHECKS)} if bond_logs else {}
    st.dataframe(
        pl.DataFrame(rows),
        hide_index=True,
        height="content" if len(rows) <= ROWS_UNFOLDED else "auto",
        key="checks",
        on_select=open_log,
        selection_mode="single-cell",
        column_config=columns,
        row_height=WRAPPING_ROW_PX if bond_logs else None,
    )
    if bond_logs:
        st.caption(
            "**Free pipe** and **Transit time** are set against what is usual for the casing size. "
            "**First and last reading** fails where a log starts or ends with readings that are no measurement. "
            "**File's bond index** is the logging company's, set against cemcore's."
        )
    st.caption(
        "The worst case is first. A cell names the curves that fail, and over how much of the log. "
        "**Gaps**: missing readings inside the logged depths. **Flat or stuck**: "
        f"one value for {STUCK_ROWS} rows or more. **Clipping**: readings piled up at the highest or lowest value. "
        "**Out of range**: beyond what that kind of curve should read."
    )


def _this_log(workspace: Workspace, case: CaseSummary, row: Container) -> None:
    checks = _relevant(workspace.checks(case.name), bool(case.sources))
    problems = sorted(workspace.check_log(case.name), key=lambda each: -each.length_m)
    failed = _count(checks, "failed")
    row.markdown(
        f"**{failed} of {len(checks)} checks {'fails' if failed == 1 else 'fail'} in {plain(case.name)}.** "
        f"{_unmade(_count(checks, 'not_made'))} The checks change nothing."
    )
    findings, log = st.columns([1, 3.2])
    with findings.container(height=540, border=False, gap="xsmall"):
        for each in checks:
            badge = f":{COLOURS[each.outcome]}-badge[{each.title}]"
            st.markdown(f"**{plain(each.name)}** {badge}  \n:small[{plain(each.finding)}]")
    bond = [each.name for each in measured(case) if each.role in ("amplitude", "transit_time") or is_bond_index(each)]
    names = list(dict.fromkeys([*bond, *(each.curve for each in problems), *usual_curves(case)]))[:MOST_DRAWN]
    with log:
        signals = curve_signals(workspace, case, names)
        log_viewer(workspace, case, lambda: _scene(case, checks, problems), key="checks", signals=signals)


def _scene(case: CaseSummary, checks: list[Check], problems: list[Problem]) -> Scene:
    marks = [
        (place, each.name, each.name, each.finding)
        for each in checks
        if each.name in BOND_CHECKS
        for place in each.places
    ]
    for each in problems:
        length = f"{format_length(each.length_m, case.depth_unit)} in all. This is the longest stretch."
        marks.append((each.longest, each.check, f"{each.curve}: {each.check.lower()}", length))
    items = [Item(at.top_m, at.bottom_m, title, PROBLEMS[check].colour, [line]) for at, check, title, line in marks]
    legend = [PROBLEMS[each.name] for each in checks if each.outcome == "failed"]
    track = marks_track("Worst", ((at, PROBLEMS[check]) for at, check, _, _ in marks), legend)
    tool = Tool("Step through the problems with →.", items=items, items_title="Problems", counts_done=False)
    return Scene([track], ["Worst"], tool if items else None)
