"""Choices kept in the address, so that every view has a link which reopens it."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from cemcore.domain.cases import CaseSummary
from cemcore.domain.intervals import Interval
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.ui.shared.text import SOURCE_TITLES, plain

Option = TypeVar("Option")
WINDOW = ("top_m", "bottom_m")
PRESENTER_ZOOM = 1.2  # how much presenter.css enlarges the text


def choose(
    label: str,
    name: str,
    options: dict[str, Option],
    titles: Callable[[Option], str] = str,
    *,
    default: str | None = None,
    clears: Sequence[str] = (),
    buttons: bool = False,
    width: int = 180,
) -> Option:
    """Draw a select box or a row of buttons, and keep the choice in the query parameter `name`.

    The choice carries over to other pages. Changing it removes the parameters in `clears`.
    """
    last_choices = st.session_state.setdefault("choices", {})
    candidates = (st.query_params.get(name), last_choices.get(name), default, *options)
    current = next(each for each in candidates if each in options)
    key = f"choose-{name}"
    st.session_state[key] = last_choices[name] = current
    if st.query_params.get(name) != current:
        st.query_params[name] = current

    def chosen() -> None:
        set_link(**{name: st.session_state[key]}, **dict.fromkeys(clears))

    def title(option: str) -> str:
        return titles(options[option])

    shared: dict[str, Any] = {"format_func": title, "key": key, "on_change": chosen, "label_visibility": "collapsed"}
    if buttons:
        st.segmented_control(label, list(options), required=True, **shared)
    else:
        larger = PRESENTER_ZOOM if st.session_state.get("present") == "1" else 1
        st.selectbox(label, list(options), width=round(width * larger), **shared)
    return options[current]


def switch(label: str, name: str, help_text: str) -> bool:
    """Draw a toggle that is on while the address has `name=1`."""
    key = f"switch-{name}"
    st.session_state[key] = st.query_params.get(name) == "1"
    return st.toggle(
        label, key=key, help=help_text, on_change=lambda: set_link(**{name: "1" if st.session_state[key] else None})
    )


def set_link(**parameters: str | None) -> None:
    """Change several query parameters in one step. None removes a parameter."""
    for name in parameters:
        st.session_state.get("choices", {}).pop(name, None)
    merged = {**st.query_params.to_dict(), **parameters}
    st.query_params.from_dict({name: value for name, value in merged.items() if value is not None})


def choose_case(cases: Sequence[CaseSummary], default: str | None = None, clears: Sequence[str] = ()) -> CaseSummary:
    options = {case.name: case for case in cases}
    if (linked := st.query_params.get("case")) and linked not in options:
        st.toast(
            f"This page has no case named {plain(linked)} to show. Check which one is chosen.",
            icon=":material/warning:",
        )
    width = min(max(180, 60 + 8 * max(map(len, options))), 330)
    return choose(
        "Case", "case", options, lambda case: case.name, default=default, clears=(*WINDOW, *clears), width=width
    )


def choose_source(sources: Sequence[Option], clears: Sequence[str] = ()) -> Option:
    options = {str(source): source for source in sources}
    return choose("Source", "source", options, lambda each: SOURCE_TITLES[str(each)], buttons=True, clears=clears)


def choose_run(runs: Sequence[Run], clears: Sequence[str] = ()) -> Run:
    best = max(runs, key=lambda run: (run.method == "default", run.id))
    options = {str(run.id): run for run in runs}
    return choose("Run", "run", options, lambda run: run.title, default=str(best.id), clears=clears, width=225)


def choose_scale(scales: Sequence[Scale]) -> Scale:
    """Return the chosen scale, which is the first by default. No box is drawn if there is only one."""
    if len(scales) == 1:
        return scales[0]
    return choose("Scale", "scale", {each.name: each for each in scales}, lambda each: f"Scale: {each.name}", width=160)


def linked_window() -> Interval | None:
    try:
        top_m, bottom_m = (float(st.query_params[name]) for name in WINDOW)
    except (KeyError, ValueError):
        return None
    return Interval(top_m, bottom_m) if 0 < bottom_m - top_m < math.inf else None


def around(interval: Interval) -> Interval:
    """Return the interval with a margin above and below it."""
    margin_m = max(0.4 * interval.length_m, (40 - interval.length_m) / 2)
    return Interval(interval.top_m - margin_m, interval.bottom_m + margin_m)


def window_link(interval: Interval) -> dict[str, str]:
    """Return the query parameters that open the viewer on an interval."""
    return {name: f"{getattr(around(interval), name):.2f}" for name in WINDOW}
