"""The checks: a table of all the cases, and one case's findings on its log."""

from collections.abc import Iterable
from itertools import chain, repeat

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.analysis.bond_checks import FILE_INDEX, NO_SIZE, ON_THE_SCALE, STEPS, VALID_READINGS
from cemcore.analysis.checks import CHECKS, OUTCOME_TITLES, Check, Outcome
from cemcore.analysis.curves import measured, usual_curves
from cemcore.analysis.file_bond_index import is_bond_index
from cemcore.domain.cases import CaseSummary
from cemcore.figures.analysis_tracks import PROBLEMS
from cemcore.figures.tracks import Band, band_track
from cemcore.ui.page import link_to
from cemcore.ui.shared.curve_view import choose_part, curve_signals
from cemcore.ui.shared.links import WINDOW, set_link
from cemcore.ui.shared.text import counted, names_px, plain
from cemcore.ui.streamlit_internals import Container
from cemcore.ui.viewer import Item, Scene, Tool, log_viewer

COLOURS: dict[Outcome, str] = {"failed": "red", "doubtful": "orange", "not_made": "gray", "passed": "blue"}
NOTHING_FOUND = "Nothing found"
ROWS_UNFOLDED = 20  # a longer table scrolls in a box of its own


def show(workspace: Workspace, case: CaseSummary, controls: Container) -> None:
    with controls:
        part = choose_part("All cases", "This log")
    if part == "All cases":
        _all_cases(workspace)
    else:
        _this_log(workspace, case, controls)


def _ranked(case: CaseSummary, checks: list[Check]) -> list[Check]:
    """List the checks that apply to a case, the gravest first. Of two alike, the one that can turn a grade is first."""
    of_grades = (*ON_THE_SCALE, STEPS) if "sonic" in case.sources else ()
    of_ends = (VALID_READINGS, FILE_INDEX) if of_grades else (VALID_READINGS,) if case.sources else ()
    by_name = {each.name: each for each in checks}
    return sorted((by_name[name] for name in (*of_grades, *CHECKS, *of_ends)), key=lambda each: each.rank)


def _unmade(checks: Iterable[Check]) -> str:
    count = sum(each.outcome == "not_made" for each in checks)
    return f"{counted(count, 'check')} could not be made." if count else ""


def _row(case: CaseSummary, checks: list[Check]) -> dict[str, object]:
    found = [f"{each.name}: {each.brief}" for each in checks if each.needs_attention]
    return {
        "Case": case.name,
        "Result": [checks[0].title if found else NOTHING_FOUND],
        "What matters most": found[0] if found else "",
        "Also": "; ".join(found[1:]),
        "Not checked": ", ".join(each.name for each in checks if each.outcome == "not_made"),
    }


def _all_cases(workspace: Workspace) -> None:
    with st.spinner("Checking the logs"):
        found = {case: _ranked(case, checks) for case, checks in workspace.checks_by_case().items()}
    failing, doubtful = (sum(checks[0].outcome == each for checks in found.values()) for each in ("failed", "doubtful"))
    headline = f"{failing} of {counted(len(found), 'case')} {'needs' if failing == 1 else 'need'} attention."
    others = f"{doubtful} {'is' if doubtful == 1 else 'are'} worth a look." if doubtful else ""
    unmade = _unmade(chain.from_iterable(found.values()))
    st.markdown(f"**{headline if failing else 'No check fails.'}** {others} {unmade} Click a row to see that log.")

    def gravity(case: CaseSummary) -> tuple[object, ...]:
        return not found[case][0].needs_attention, not case.sources, [each.rank for each in found[case]]

    ordered = sorted(found, key=gravity)

    def open_log() -> None:
        for number, _ in st.session_state["checks"]["selection"]["cells"]:
            set_link(case=ordered[number].name, part="this_log", **dict.fromkeys(WINDOW))

    results = {OUTCOME_TITLES["failed"]: "red", OUTCOME_TITLES["doubtful"]: "orange", NOTHING_FOUND: "gray"}
    st.dataframe(
        pl.DataFrame([_row(case, found[case]) for case in ordered]),
        hide_index=True,
        height="content" if len(ordered) <= ROWS_UNFOLDED else "auto",
        key="checks",
        on_select=open_log,
        selection_mode="single-cell",
        column_config={
            "Case": st.column_config.TextColumn(width=names_px(case.name for case in ordered)),
            "Result": st.column_config.MultiselectColumn(options=results, color=list(results.values()), width=120),
        },
    )


def _this_log(workspace: Workspace, case: CaseSummary, controls: Container) -> None:
    checks = _ranked(case, workspace.checks(case.name))
    failed = sum(each.needs_attention for each in checks)
    headline = f"{failed} of {len(checks)} checks {'needs' if failed == 1 else 'need'} attention in {plain(case.name)}."
    st.markdown(f"**{headline}** {_unmade(checks)}")
    with controls, st.popover("All checks"):
        for each in checks:
            badge = f":{COLOURS[each.outcome]}-badge[{each.title}]"
            st.markdown(f"**{plain(each.name)}** {badge}  \n:small[{plain(each.finding)}]")
        if any(each.brief == NO_SIZE for each in checks):
            link_to("cases", "Enter the casing size", case=case.name, part="settings")
    bond = [each.name for each in measured(case) if each.role in ("amplitude", "transit_time") or is_bond_index(each)]
    faulty = [each.curve for check in checks for each in check.problems]
    names = list(dict.fromkeys([*bond, *faulty, *usual_curves(case)]))
    signals = curve_signals(workspace, case, names)
    log_viewer(workspace, case, lambda: _scene(case, checks), key="checks", signals=signals)


def _scene(case: CaseSummary, checks: list[Check]) -> Scene:
    """List each place that needs attention. Of a curve's fault, that is its longest stretch."""
    found, items = [each for each in checks if each.needs_attention], []
    for check in found:
        titles = [f"{each.curve}: {check.name.lower()}" for each in check.problems] or repeat(check.name)
        for at, title in zip(check.places or [case.extent], titles, strict=False):
            lines = [f"{check.title}. {check.finding}"]
            items.append(Item(at.top_m, at.bottom_m, title, PROBLEMS[check.name].colour, lines))
    bands = (Band(x.top_m, x.bottom_m, x.colour, about=x.title) for x in sorted(items, key=lambda x: -x.length_m))
    track = band_track("Worst", bands, (PROBLEMS[each.name] for each in found))
    hint = f"{found[0].finding} Step through the problems with →." if found else "No check has found a problem."
    return Scene([track], ["Worst"], Tool(hint, items=items, items_title="Problems", counts_done=False))
