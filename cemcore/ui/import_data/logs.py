"""Importing logs: look at each file, correct what was guessed, and import them all."""

from dataclasses import replace
from pathlib import Path

import polars as pl
import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.cases import Case, CaseSummary, Role
from cemcore.domain.units import format_range
from cemcore.figures.log import still_log
from cemcore.figures.signal_tracks import Excerpt, shown_channels, standard_tracks
from cemcore.learning.method import Assessment
from cemcore.readers import LOG_SUFFIXES, DepthUnitNeeded, Imported, LogOptions, read_log
from cemcore.readers.prints import is_print
from cemcore.ui.import_data.plan import Batch, show_plan
from cemcore.ui.import_data.prints import review_print
from cemcore.ui.import_data.reading import more_passes, pass_boxes, reading_boxes, same_reading
from cemcore.ui.page import leave_demo, link_to, plain_errors, show_chart
from cemcore.ui.shared.channels import channel_table, role_boxes, setting_boxes
from cemcore.ui.shared.files import choose_files, forget_files
from cemcore.ui.shared.provenance import findings_table
from cemcore.ui.shared.text import counted, plain, refusal
from cemcore.ui.streamlit_internals import Container
from cemcore.workspace import LONGEST_NAME, unread_channels

PREVIEW_PX = 520
WHAT_FOLLOWS = """
1. **Drop** one file or many. The files of one well and one job become one case.
2. **Check** each file's case, and which channel was taken for what. Nothing is stored until you press Import.
3. **See a draft grade** for every metre at once. It takes a CBL amplitude, a VDL or an impedance map, and no labels.

Logs go to your own wells, never to the demo. The button at the top right switches between the two.
"""


def import_logs(workspace: Workspace) -> None:
    paths = choose_files(
        "Drop the files of a job: DLIS, LIS, LAS, CSV, XLSX, Parquet, or a print as TIFF, PNG, JPEG or PDF",
        LOG_SUFFIXES,
        "logs",
    )
    if not paths:
        for name in ("import-batch", "print"):
            st.session_state.pop(name, None)
        if results := st.session_state.get("import-results"):
            _report(results)
        else:
            st.markdown(WHAT_FOLLOWS)
        return
    batch: Batch = st.session_state.setdefault("import-batch", Batch())
    outcome, plan = st.container(), st.container()
    bar = st.container(horizontal=True, vertical_alignment="center")
    button = bar.container(width="content")  # filled last, as its words follow the plan
    path = paths[0]
    if len(paths) > 1:
        path = bar.selectbox("File", paths, format_func=lambda each: f"Check {each.name}", label_visibility="collapsed")
    row = st.container(horizontal=True)
    for each in filter(is_print, paths):
        batch.options.setdefault(each, LogOptions(layouts=tuple(workspace.print_layouts())))
    try:
        if not is_print(path):
            _review(row, path, batch.options)
        elif review_print(row, path, batch.options):
            _show_traced(_case(path, path.stat().st_mtime_ns, batch.options[path]))
    except DepthUnitNeeded as error:
        wanted = "depth column" if error.columns else "depth unit"
        st.warning(f"{refusal(error)}  \n**Choose the {wanted} above.**", icon=":material/straighten:")
    except InputError as error:
        st.error(refusal(error), icon=":material/error:")
    batch.read(paths, _case)
    if path in batch.logs:
        _name_box(row, path, batch)
    if st.session_state.get("import-start"):
        with outcome, plain_errors():
            batch.plan(workspace, as_shown=True)
            _import_all(workspace, batch)
    with plan, plain_errors():
        batch.plan(workspace, as_shown=False)
        show_plan(workspace, batch)
    _import_button(button, batch)


def _import_button(place: Container, batch: Batch) -> None:
    """Draw the button, which counts only the files that the plan will store."""
    stored = sum(step.outcome in ("created", "extended") for step in batch.steps.values())
    dropped = len(batch.logs) + len(batch.faults)
    files = counted(dropped, "log" if any(map(more_passes, batch.logs)) else "file")
    files = files if stored == dropped else f"{stored} of {files}"
    label = f"Import {files}" if stored else "Nothing to import"
    place.button(label, "import-start", type="primary", icon=":material/upload:", disabled=not stored)


def _name_box(row: Container, path: Path, batch: Batch) -> None:
    own = batch.own_name(path)
    before = batch.name_of(path) or own
    about = "The name holds for every file of this well in the drop."
    typed = row.text_input("Case", before, LONGEST_NAME, key=f"name-{path}-{own}", help=about).strip()
    if typed != before:
        batch.rename(path, "" if typed == own else typed)


def _review(row: Container, path: Path, options: dict[Path, LogOptions]) -> None:
    """Preview one file. Its choices are stored in `options` at once, so they are kept while another is shown."""
    key, before = str(path), options.get(path, LogOptions())
    stamp = path.stat().st_mtime_ns
    reading = reading_boxes(row, path, before)
    options[path] = before if same_reading(replace(before, pass_number=None), reading) else reading
    number = pass_boxes(row, path, reading, before.pass_number)
    key = f"{key}-{reading.depth_unit}-{reading.depth_column}-{reading.encoding}-{reading.keep}"
    options[path] = base = replace(reading, pass_number=number)
    guessed, key = _summary(path, stamp, base), f"{key}-{number}"
    kept = before if same_reading(before, base) else base

    left, right = st.columns([1, 1.15])
    with left:
        shown = [replace(c, role=_role(c.name, guessed, kept)) for c in guessed.channels]
        roles = {**kept.roles, **role_boxes(shown, f"role-{key}")}
        table = channel_table(guessed.channels).drop("Role")
        needs_unit = not guessed.sources or bool(unread_channels(guessed))
        with st.expander(f"{counted(table.height, 'channel')}; you can correct their units", expanded=needs_unit):
            stated = table.with_columns(
                pl.col("Channel").replace_strict(dict(kept.units), default=pl.col("Unit")).alias("Unit")
            )
            edited = st.data_editor(stated, key=f"units-{key}", hide_index=True, disabled=table.drop("Unit").columns)
        units = {
            c: new or ""
            for c, old, new in zip(table["Channel"], table["Unit"], edited["Unit"], strict=True)
            if new != old
        }
        with st.expander("Casing, amplitudes and thresholds, if you know them"):
            settings = setting_boxes(kept.settings, key)
    options[path] = replace(base, roles=roles, units=units, settings=settings)
    case = _case(path, stamp, options[path])
    with left.expander(f"Findings: {len(case.findings)}", expanded=bool(case.findings)):
        findings_table(case.findings)
    with right:
        _preview(case)


def _show_traced(case: Case) -> None:
    _preview(case)
    with st.expander(f"Findings: {len(case.findings)}"):
        findings_table(case.findings)


def _role(channel: str, guessed: CaseSummary, options: LogOptions) -> Role | None:
    by_role = {each.role: each.name for each in guessed.channels if each.role} | dict(options.roles)
    return next((role for role, name in reversed(by_role.items()) if name == channel), None)


@st.cache_data(max_entries=50, ttl="1h", show_spinner=False, hash_funcs={LogOptions: repr})
def _summary(path: Path, stamp: int, options: LogOptions) -> CaseSummary:
    return _case(path, stamp, options).summary()


@st.cache_resource(max_entries=2, ttl="10m", show_spinner="Reading the file", hash_funcs={LogOptions: repr})
def _case(path: Path, stamp: int, options: LogOptions) -> Case:
    """Read a log through the cache. `stamp` is its modification time, so a rewritten file is read again."""
    return read_log(path, replace(options, case=path.name))


def _preview(case: Case) -> None:
    summary = case.summary()
    names, window = shown_channels(summary), summary.extent
    shown = replace(case, channels=tuple(each for each in case.channels if each.name in names))
    tracks = standard_tracks(Excerpt(shown, summary, Assessment({}), window.length_m / PREVIEW_PX))
    sources = " and ".join(summary.sources).capitalize() or "Curves only, with no cement log"
    st.markdown(f"**{sources}**, {format_range(summary.top_m, summary.bottom_m, case.depth_unit)}")
    if tracks:
        show_chart(still_log(tracks, window, case.depth_unit, PREVIEW_PX), "preview")


def _import_all(workspace: Workspace, batch: Batch) -> None:
    """Import by the plan, going on past a bad file. All stay listed until each is in, so it can be corrected."""
    with st.spinner("Importing"):
        steps = workspace.import_logs(batch.incoming(), list(batch.steps.values()))
    refusals = [*batch.faults.values(), *(f"{s.file}: {s.reason}" for s in steps if s.outcome == "refused")]
    results = [step for step in steps if step.outcome != "refused"]
    if results:
        leave_demo()
    if refusals:
        for each in refusals:
            st.error(f"Not imported. {refusal(each)}", icon=":material/error:")
        _report(results)
        if results:
            st.caption("To correct a file, choose it in the list beside the Import button, and import again.")
        return
    st.session_state["import-results"] = results
    _case.clear()
    forget_files("logs")
    st.rerun()


def _report(results: list[Imported]) -> None:
    if results:
        link_to("field", "See all wells on Field", workspace="own")
    for result in results:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(plain(f"{result.file}: {result.sentence}"), icon=":material/check:")
            link_to("inspector", "See the log", case=result.case, workspace="own")
            if result.findings:
                label = counted(len(result.findings), "finding")
                link_to("cases", label, case=result.case, part="findings", workspace="own")
