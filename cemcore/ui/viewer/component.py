"""Putting the viewer on a page. From then on it talks to its own routes, and runs the page only for its actions."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict

import streamlit as st

from cemcore import CemcoreError, InputError, Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.digests import digest
from cemcore.domain.intervals import Interval
from cemcore.domain.units import METRES_PER
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Track
from cemcore.ui.server.assets import PLOTLY_URL
from cemcore.ui.server.viewer_routes import viewer_url
from cemcore.ui.shared import identity, undo
from cemcore.ui.shared.links import linked_window
from cemcore.ui.viewer.modules import web_component
from cemcore.ui.viewer.scene import Scene
from cemcore.ui.viewer.view import Signals, View

KEPT_VIEWS = 3  # the browser reads a view until the next run's has reached it

OnAction = Callable[[str, Interval, str], None]
"""A page's own handler, for edits of op `page`. It gets the edit's `name`, the range and the note."""


def log_viewer(
    workspace: Workspace,
    case: CaseSummary,
    scene: Callable[[], Scene],
    *,
    key: str,
    sources: Sequence[Source] | None = None,
    signals: Signals | None = None,
    start: Interval | None = None,
    on_action: OnAction | None = None,
) -> None:
    """Draw a case's standard display, for some `sources` or all, or else the `signals` given, and a scene beside it.

    `scene` is called again whenever anybody changes a label or a tag. It and `signals` are called outside the page's
    run, so they cannot use Streamlit. The viewer opens on the depths in the address, else on `start`, else on its
    first item, and keeps its place for as long as `key` stays the same.
    """

    def standard(window: Interval, pixel_m: float) -> Sequence[Track]:
        return standard_tracks(workspace.read_excerpt(case.name, window, pixel_m, sources))

    def act() -> None:
        _act(key, on_action)

    key = "viewer-" + digest(str(workspace.path), case.id, case.depth_unit, key)
    if _act(key, on_action):  # the first run after a restart has no callback
        st.rerun()
    view = View(workspace, case, st.session_state["page"], undo.person(), scene, signals or standard, sources)
    st.session_state.setdefault("views", deque(maxlen=KEPT_VIEWS)).append(view)
    linked = linked_window()
    start = linked if linked and linked.overlap_m(case.extent) else start
    data = {
        "url": viewer_url(workspace.path),
        "view": view.id,
        "key": key,
        "plotly_url": PLOTLY_URL,
        "case": case.name,
        "case_id": case.id,
        "author": identity.author(),
        "person": view.person,
        "on_page": view.page,
        **undo.place(),
        "unit": case.depth_unit,
        "metres_per_unit": METRES_PER[case.depth_unit],
        "extent": asdict(case.extent),
        "start": start and asdict(start),
        "item": st.query_params.get("item", ""),
        "handled": st.session_state["handled-actions"],
    }
    web_component("log", "viewer", isolate_styles=False)(key=key, data=data, on_asked_change=act)


def _act(key: str, on_action: OnAction | None) -> bool:
    """Do each of the page's actions that the browser asks for, once. Return whether there was any."""
    handled: dict[str, str] = st.session_state.setdefault("handled-actions", {})
    asked = st.session_state.get(key, {}).get("asked") or {"actions": []}
    actions = [each for each in asked["actions"] if each["token"] not in handled]
    for action in actions:
        try:
            if action["name"] == "go to the step":
                undo.go_to(action["place"], action["note"])
            elif on_action and action["viewer"] == key:
                on_action(action["name"], Interval(action["top_m"], action["bottom_m"]), action["note"])
            else:
                raise InputError("That action belongs to another page.")
            handled[action["token"]] = ""
        except CemcoreError as error:
            handled[action["token"]] = str(error)
    return bool(actions)
