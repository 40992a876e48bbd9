"""The viewer's half on the server. It answers each message from the browser with only what the browser lacks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from itertools import pairwise
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from cemcore import CemcoreError, InputError, Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.intervals import Interval
from cemcore.domain.runs import Step
from cemcore.domain.units import METRES_PER
from cemcore.figures.log import log_figure
from cemcore.figures.probe import probe_figures
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Track, edges
from cemcore.ui.server.assets import PLOTLY_URL
from cemcore.ui.shared import identity
from cemcore.ui.shared.links import linked_window
from cemcore.ui.viewer.edits import OnAction, store_edit
from cemcore.ui.viewer.modules import web_component
from cemcore.ui.viewer.scene import Scene
from cemcore.workspace.catalogue import summary_by_id
from cemcore.workspace.steps import own_steps
from cemcore.workspace.viewing import read_excerpt

USUAL_HEIGHT_PX, MOST_ROWS = 500, 1500
PROBE_REACH_M = 0.5
MOST_STEPS = 200  # sent at a time; earlier ones follow as these are undone

Signals = Callable[[Interval, float], Sequence[Track]]
"""The tracks of the measurements within a window, at so many metres a pixel."""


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

    `scene` is called again whenever anybody changes a label or a tag. The viewer opens on the depths in the address,
    else on `start`, else on its first item, and keeps its place for as long as `key` stays the same.
    """

    def standard(window: Interval, pixel_m: float) -> Sequence[Track]:
        return standard_tracks(read_excerpt(workspace, case.name, window, pixel_m, sources))

    linked = linked_window()
    start = linked if linked and linked.overlap_m(case.extent) else start
    key = "viewer-" + _digest(workspace.path, case.id, case.depth_unit, key)
    item = st.query_params.get("item", "")  # a message that crosses this run would bring the address before it
    _Viewer(workspace, case, start, item, scene, signals or standard, sources, on_action, key).answer()


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


@dataclass
class _Viewer:
    """The viewer's state between two runs of the page. Messages from the browser rerun only `answer`."""

    workspace: Workspace
    case: CaseSummary
    start: Interval | None
    item: str
    build_scene: Callable[[], Scene]
    signals: Signals
    sources: Sequence[Source] | None
    on_action: OnAction | None
    key: str
    page_run: str = field(default_factory=lambda: uuid4().hex)
    scene: Scene = field(default_factory=Scene)
    revision: int | None = None

    @st.fragment
    def answer(self) -> None:
        message = st.session_state.get(self.key, {}).get("message") or {}
        handled = st.session_state.setdefault("handled-edits", {})
        outbox, parts, trouble = message.get("outbox", []), {}, ""
        try:
            with self.workspace.held():
                self._store([edit for edit in outbox if edit["token"] not in handled], handled)
                if (case := summary_by_id(self.workspace, self.case.id)).archived:
                    trouble = "Somebody has archived this case. Your work on it is kept, but is not trained on."
                elif case != self.case:
                    st.rerun()
                parts = self._parts(message)
        except CemcoreError as error:
            trouble = str(error)
        data = {
            "workspace": _digest(self.workspace.path),
            "key": self.key,
            "plotly_url": PLOTLY_URL,
            "case": self.case.name,
            "case_id": self.case.id,
            "author": identity.author(),
            "unit": self.case.depth_unit,
            "metres_per_unit": METRES_PER[self.case.depth_unit],
            "extent": asdict(self.case.extent),
            "start": self.start and asdict(self.start),
            "item": self.item,
            "paints_layer": bool(self.scene.tool and self.scene.tool.layer),
            "request": message.get("request"),
            "sent": message.get("sent"),
            "handled": {edit["token"]: handled[edit["token"]] for edit in outbox if edit["token"] in handled},
            "trouble": trouble,
        }
        web_component("log", "viewer", isolate_styles=False)(
            key=self.key, data=data | parts, on_message_change=lambda: None
        )

    def _store(self, edits: Sequence[Mapping[str, Any]], handled: dict[str, str]) -> None:
        """Store the edits. `handled` gets each one's token, with the reason for a refusal or "" for success."""
        for edit in edits:
            try:
                signed = {**edit, "author": identity.verified() or edit["author"]}
                store_edit(self.workspace, signed, self.case.id, self.on_action)
                handled[edit["token"]] = ""
            except InputError as error:
                handled[edit["token"]] = str(error)
        if any(edit["op"] == "page" for edit in edits):
            st.rerun()

    def _parts(self, message: Mapping[str, Any]) -> dict[str, Any]:
        if (revision := self.workspace.revision()) != self.revision:
            self.scene, self.revision = self.build_scene(), revision
        view = self.start or self.case.extent
        asked = message.get("log") or {**asdict(view), "pixel_m": view.length_m / USUAL_HEIGHT_PX}
        depth_m, layout = message.get("probe_m"), [(track.title, track.width) for track in self.scene.tracks]
        parts = {
            "scene": (_digest(self.page_run, revision), self._marks),
            "log": (_digest(self.page_run, asked, layout), lambda: self._log(**asked)),
            "probe": (_digest(depth_m), lambda: {"depth_m": depth_m, **self._probe(depth_m)}),
        }
        have = message.get("have", {})
        return {
            name: {"signature": signature, **build()}
            for name, (signature, build) in parts.items()
            if have.get(name) != signature
        }

    def _marks(self) -> dict[str, Any]:
        return {
            "bands": {track.title: [vars(band) for band in track.bands] for track in self.scene.tracks},
            "shifts_m": self.workspace.shifts(self.case.name),
            "steps": [vars(step) for step in self._steps()],
            "strip": list(self.scene.strip),
            "tool": self.scene.tool and asdict(self.scene.tool),
            "legend": _legend(self.scene.tracks),
        }

    def _steps(self) -> list[Step]:
        """Return the visitor's steps on what this scene edits: one layer of labels, or else the tags."""
        author, actions = identity.author(), self.scene.tool.actions if self.scene.tool else ()
        edits = [action.edit for action in actions if action.edit]
        layers = [(f"{e['scale']}", f"{e['source']}", f"{e['layer'] or author}") for e in edits if e["op"] == "label"]
        steps = own_steps(self.workspace, self.case.id, author, next(iter(layers), None)) if edits else []
        done, undone = ([step for step in steps if step.taken_back == back] for back in (False, True))
        return [*done[-MOST_STEPS:], *undone[-MOST_STEPS:]]

    def _log(self, top_m: float, bottom_m: float, pixel_m: float) -> dict[str, Any]:
        # A row beyond each end lets curves run to the edge.
        window = Interval(top_m - 1, bottom_m + 1)
        pixel_m = max(pixel_m, (bottom_m - top_m) / MOST_ROWS)
        signals = self.signals(window, pixel_m)
        tracks = [*signals, *self.scene.tracks]
        return {
            "figure": log_figure(tracks, window, pixel_m, self.case.depth_unit),
            "legend": _legend(signals),
            "tracks": [
                {"title": track.title, "left": left, "right": right, "axes": [asdict(axis) for axis in track.axes]}
                for track, (left, right) in zip(tracks, pairwise(edges(tracks)), strict=True)
            ],
        }

    def _probe(self, depth_m: float | None) -> dict[str, Any]:
        if depth_m is None:
            return {}
        near = Interval(depth_m - PROBE_REACH_M, depth_m + PROBE_REACH_M)
        excerpt = read_excerpt(self.workspace, self.case.name, near, sources=self.sources)
        readings = [
            f"{each.name} {value:.4g} {each.unit}".strip()
            for each in excerpt.case.channels
            if each.width == 1 and len(each.depth_m)
            if np.isfinite(value := each.values[np.abs(each.depth_m - depth_m).argmin()])
        ]
        figures = probe_figures(excerpt, depth_m)
        return {"text": " · ".join(readings) or ("" if figures else "Nothing was logged here."), "figures": figures}


def _legend(tracks: Sequence[Track]) -> list[dict[str, Any]]:
    return [asdict(swatch) for swatch in dict.fromkeys(swatch for track in tracks for swatch in track.legend)]
