"""Choices kept in the address, so that every view has a link which reopens it.

The address belongs to this module, and no widget is bound to it. A widget shows what the address says and changes it
through `set_link`, so any code may change any parameter at any time.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.intervals import Interval
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.ui.shared.text import SOURCE_TITLES, plain

Option = TypeVar("Option")
WINDOW = ("top_m", "bottom_m", "item")
"""The viewer's parameters: the depths on screen, and the chosen entry of its list."""
CARRIED = ("case", "source", "run")
"""The choices that follow the user from page to page. Any other is remembered only by the page where it was made."""
PRESENTER_ZOOM = 1.2  # how much presenter.css enlarges the text


def choose(
    label: str,
    name: str,
    options: Mapping[str, Option],
    titles: Callable[[Option], str] = str,
    *,
    default: str | None = None,
    clears: Sequence[str] = (),
    buttons: bool = False,
    width: int = 180,
    strict: bool = False,
) -> Option:
    """Draw a select box or a row of buttons, and keep the choice in the query parameter `name`.

    Changing it removes the parameters in `clears`. If the address names something that is not on offer, the usual
    choice is made instead, or with `strict` the box stays empty and the page ends with an error.
    """
    key, linked, remembered = f"choose-{name}", st.query_params.get(name), _remembered(name)
    candidates = (linked,) if strict and linked else (linked, remembered.get(name), default, *options)
    current = next((each for each in candidates if each in options), None)

    def chosen() -> None:
        set_link(**{name: st.session_state[key]}, **dict.fromkeys(clears))
        remembered[name] = st.session_state[key]

    def title(option: str) -> str:
        return titles(options[option])

    st.session_state[key] = current
    shared: dict[str, Any] = {"format_func": title, "key": key, "on_change": chosen, "label_visibility": "collapsed"}
    if buttons:
        st.segmented_control(label, list(options), required=True, **shared)
    else:
        larger = PRESENTER_ZOOM if st.session_state.get("present") == "1" else 1
        st.selectbox(label, list(options), 0 if current else None, width=round(width * larger), **shared)
    if current is None:
        st.error(f"This page has no {label.lower()} “{plain(linked)}” to show. Choose one.", icon=":material/error:")
        st.stop()
    if linked != current:
        st.query_params[name] = current
    if name in CARRIED:
        remembered[name] = current
    return options[current]


def _remembered(name: str) -> dict[str, str]:
    """Return the last choices of the page that remembers the parameter `name`."""
    page = "" if name in CARRIED else st.session_state.get("page")
    remembered: dict[str, str] = st.session_state.setdefault("choices", {}).setdefault(page, {})
    return remembered


def switch(label: str, name: str, help_text: str | None = None) -> bool:
    """Draw a toggle that is on while the address has `name=1`."""
    key = f"switch-{name}"

    def switched() -> None:
        set_link(**{name: "1" if st.session_state[key] else None})

    st.session_state[key] = st.query_params.get(name) == "1"
    return st.toggle(label, key=key, help=help_text, on_change=switched)


def search_box(label: str, name: str, placeholder: str, width: int, clears: Sequence[str] = ()) -> str:
    """Draw a box for a search text, which is kept in the parameter `name`."""

    def typed() -> None:
        set_link(**{name: st.session_state[name] or None}, **dict.fromkeys(clears))

    st.session_state[name] = st.query_params.get(name, "")
    looks: dict[str, Any] = {"icon": ":material/search:", "label_visibility": "collapsed", "width": width}
    return st.text_input(label, key=name, on_change=typed, placeholder=placeholder, **looks)


def choose_some(label: str, name: str, items: Sequence[Option], at_once: int) -> Sequence[Option]:
    """Return so many of the items `at_once`. If there are more, a box chooses which."""
    if len(items) <= at_once:
        return items
    starts = {str(start + 1): start for start in range(0, len(items), at_once)}
    start = choose(label, name, starts, lambda at: f"{at + 1}–{min(at + at_once, len(items))} of {len(items)}")
    return items[start : start + at_once]


def tabs(name: str, views: Mapping[str, Callable[[], object]]) -> None:
    """Draw a tab for each title in `views`, fill only the open one, and keep its title in the parameter `name`."""
    titles, drawn = list(views), f"drawn-tab-{name}"
    if (clicked := st.session_state.get(name)) in views and clicked != st.session_state.get(drawn):
        set_link(**{name: clicked})
    current = next(each for each in (st.query_params.get(name, ""), *titles) if each in views)
    st.session_state[name] = st.session_state[drawn] = current
    with st.tabs(titles, key=name, on_change="rerun")[titles.index(current)]:
        views[current]()


def set_link(**parameters: str | None) -> None:
    """Change several query parameters in one step. None removes a parameter."""
    for name in parameters:
        _remembered(name).pop(name, None)
    merged = {**st.query_params.to_dict(), **parameters}
    st.query_params.from_dict({name: value for name, value in merged.items() if value is not None})


def choose_case(
    workspace: Workspace, cases: Sequence[CaseSummary], clears: Sequence[str] = (), widest_px: int = 330
) -> CaseSummary:
    """Return the chosen case. An open page and an old link both follow a case that somebody renames."""
    options, linked = {case.name: case for case in cases}, st.query_params.get("case", "")
    listed_id = st.session_state.get("listed-cases", {}).get(linked)
    if listed_id is None and linked and linked not in options:
        listed_id = workspace.formerly_named(linked)
    if renamed := next((case.name for case in cases if case.id == listed_id and case.name != linked), None):
        st.toast(f"{plain(linked)} is now named {plain(renamed)}.", icon=":material/info:")
        set_link(case=renamed)
    st.session_state["listed-cases"] = {case.name: case.id for case in cases}

    def title(case: CaseSummary) -> str:
        return f"{case.name} (archived)" if case.archived else case.name

    width = min(max(180, 60 + 8 * max(len(title(case)) for case in cases)), widest_px)  # to fit the longest name
    return choose("Case", "case", options, title, clears=(*WINDOW, *clears), width=width, strict=True)


def choose_source(sources: Sequence[Option], clears: Sequence[str] = ()) -> Option:
    if len(sources) == 1:
        return sources[0]
    options, cleared = {str(source): source for source in sources}, ("item", *clears)
    return choose("Source", "source", options, lambda each: SOURCE_TITLES[str(each)], buttons=True, clears=cleared)


def offered_sources(workspace: Workspace, case: CaseSummary) -> list[Source]:
    """List a case's sources. With one tool, `combined` would repeat it, and is offered only if it has labels."""
    labelled = (label.source for scale in workspace.scales_in_use() for label in workspace.layers(case.name, scale))
    return [*case.sources, "combined"] if len(case.sources) > 1 or "combined" in labelled else list(case.sources)


def choose_run(runs: Sequence[Run], clears: Sequence[str] = ()) -> Run:
    best = str(max(runs, key=lambda run: (run.method == "default", run.id)).id)
    options = {str(run.id): run for run in runs}
    return choose("Run", "run", options, lambda run: run.title, default=best, clears=clears, width=225, strict=True)


def choose_run_of(case: CaseSummary, runs: Sequence[Run], clears: Sequence[str] = ()) -> Run | None:
    """Return the chosen one of the runs that saw a case as it is now, if any did. A link to another run is told so."""
    usable = [run for run in runs if run.cases.get(case.name) == case.revision]
    linked = st.query_params.get("run")
    unusable = linked in [str(run.id) for run in runs if run not in usable]
    if unusable or (linked and not usable):
        st.toast(f"There is no run {plain(linked)} of {plain(case.name)} as it is now.", icon=":material/warning:")
        set_link(run=None, item=None, **dict.fromkeys(clears))
    return choose_run(usable, clears) if usable else None


def choose_scale(scales: Sequence[Scale]) -> Scale:
    """Return the chosen scale, which is the first by default. No box is drawn if there is only one."""
    if len(scales) == 1:
        return scales[0]
    return choose("Scale", "scale", {each.name: each for each in scales}, lambda each: f"Scale: {each.name}", width=160)


def linked_window() -> Interval | None:
    try:
        top_m, bottom_m = float(st.query_params["top_m"]), float(st.query_params["bottom_m"])
    except (KeyError, ValueError):
        return None
    return Interval(top_m, bottom_m) if 0 < bottom_m - top_m < math.inf else None


def around(interval: Interval) -> Interval:
    """Return the interval with a margin above and below it."""
    margin_m = max(0.4 * interval.length_m, (40 - interval.length_m) / 2)
    return Interval(interval.top_m - margin_m, interval.bottom_m + margin_m)


def window_link(interval: Interval) -> dict[str, str]:
    """Return the query parameters that open the viewer on an interval."""
    window = around(interval)
    return {"top_m": f"{window.top_m:.2f}", "bottom_m": f"{window.bottom_m:.2f}"}


def item_link(interval: Interval) -> dict[str, str]:
    """Return the query parameters that open the viewer with one entry of its list chosen, such as an error."""
    return {**window_link(interval), "item": f"{interval.top_m:.3f}_{interval.bottom_m:.3f}"}
