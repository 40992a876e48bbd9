"""The choices that decide how a log file is read, before any of its channels gets a role."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from cemcore import InputError
from cemcore.domain.units import DepthUnit, format_range
from cemcore.readers import DepthUnitNeeded, LogOptions, PassSummary, list_passes
from cemcore.ui.shared.boxes import encoding_box, select
from cemcore.ui.shared.text import counted, plain
from cemcore.ui.streamlit_internals import Container

DEPTH_UNITS = {
    "": "As the file says",
    "m": "Metres",
    "ft": "Feet",
    ".1in": "Tenths of an inch",
    "rows": "No depths: count rows",
}
DISPLAY_UNITS: dict[DepthUnit | None, str] = {None: "As the file suggests", "m": "Metres", "ft": "Feet"}
ALL_ARRAYS = "*"


def reading_boxes(row: Container, path: Path, before: LogOptions) -> LogOptions:
    """Show the boxes, starting from the choices made `before`. The result holds these choices and no others."""
    with row:
        unit = select("Depth unit", DEPTH_UNITS, before.depth_unit, key=f"unit-{path}", width=170)
    column_place = row.container(width=160)
    options = LogOptions(depth_unit=unit or None, encoding=encoding_box(row, str(path), before.encoding))
    stamp = path.stat().st_mtime_ns
    columns = {None: "Find it"} | {name: name for name in _contents(path, stamp, options)[0]}
    with column_place:
        column = select("Depth column", columns, before.depth_column, key=f"depth-{path}-{options.encoding}")
    options = replace(options, depth_column=column)
    left_out = _contents(path, stamp, options)[1]
    with row.container(width="content", height="stretch", vertical_alignment="bottom").popover("More"):
        display_unit = select("Show depths in", DISPLAY_UNITS, before.display_unit, key=f"shown-{path}")
        arrays = [ALL_ARRAYS, *left_out]
        keep = st.multiselect(
            "Large arrays with no role to keep",
            arrays,
            [name for name in before.keep if name in arrays],
            lambda name: "All of them" if name == ALL_ARRAYS else name,
            f"keep-{path}",
            help="Raw echoes and the like are left out, as they take much room and are not graded.",
        )
    return replace(options, display_unit=display_unit, keep=tuple(keep))


def pass_boxes(row: Container, path: Path, reading: LogOptions, before: int | None) -> int | None:
    """Let the user choose the pass to check, and others to import with it. Return None for the usual pass."""
    passes = passes_of(path, path.stat().st_mtime_ns, reading)
    if len(passes) == 1:
        st.session_state.pop(f"more-passes-{path}", None)
        return None
    key, usual = f"{path}-{reading}", next(each.number for each in passes if each.is_default)
    picked = row.selectbox("Pass", passes, min(before or usual, len(passes)) - 1, _pass_title, f"pass-{key}")
    boxes = row.container(width="content", height="stretch", vertical_alignment="bottom", gap=None)
    about = "It becomes another case of the well."
    st.session_state[f"more-passes-{path}"] = [
        each.number
        for each in passes
        if each.has_cement
        and each != picked
        and boxes.checkbox(
            plain(f"Also import {_pass_title(each)}"), each.number in more_passes(path), f"{each.number}-{key}", about
        )
    ]
    return None if picked.is_default else picked.number


def more_passes(path: Path) -> list[int]:
    return st.session_state.get(f"more-passes-{path}", [])


def _pass_title(each: PassSummary) -> str:
    depths = format_range(each.top_m, each.bottom_m, each.depth_unit)
    title = f"{each.number}: {each.description}, {depths}, {counted(len(each.channels), 'channel')}"
    return f"{title}, cement" if each.has_cement else title


def same_reading(one: LogOptions, other: LogOptions) -> bool:
    """Tell whether two sets of choices give the same channels, so that roles chosen for one hold for the other."""
    return all(
        getattr(one, name) == getattr(other, name)
        for name in ("pass_number", "depth_unit", "depth_column", "encoding", "keep")
    )


@st.cache_data(max_entries=50, ttl="1h", show_spinner="Reading the file", hash_funcs={LogOptions: repr})
def passes_of(path: Path, stamp: int, options: LogOptions) -> list[PassSummary]:
    """List a file's passes. `stamp` is its time of change, so that a rewritten file is read again."""
    return list_passes(path, options)


@st.cache_data(max_entries=50, ttl="1h", show_spinner=False, hash_funcs={LogOptions: repr})
def _contents(path: Path, stamp: int, options: LogOptions) -> tuple[list[str], list[str]]:
    """List the columns that could be the depth, and the arrays that are left out. The preview reports any fault."""
    try:
        passes = passes_of(path, stamp, options)
    except InputError as error:
        return list(error.columns if isinstance(error, DepthUnitNeeded) else ()), []
    columns = dict.fromkeys(name for each in passes for name in each.channels)
    return list(columns), list(dict.fromkeys(name for each in passes for name in each.left_out))
