"""What one run of a page shows in the viewer. The routes read it later, outside any run of the page."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import cycle, pairwise
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.digests import digest
from cemcore.domain.intervals import Interval
from cemcore.figures.band_chart import MARK_COLOURS
from cemcore.figures.log import log_figure
from cemcore.figures.probe import probe_figures
from cemcore.figures.tracks import Track, edges
from cemcore.ui.viewer.scene import Scene

MOST_ROWS = 1500
PROBE_REACH_M = 0.5

Signals = Callable[[Interval, float], Sequence[Track]]
"""The tracks of the measurements within a window, at so many metres a pixel."""

VIEWS: "WeakValueDictionary[str, View]" = WeakValueDictionary()
"""The views by their IDs. Each lives for as long as its visitor's session holds it."""


@dataclass(frozen=True)
class Window(Interval):
    pixel_m: float


@dataclass(eq=False)
class View:
    """A case with a page's tracks and scene. The ID is secret, since a blind view is for its own visitor only."""

    workspace: Workspace
    case: CaseSummary
    page: str
    person: str  # whose steps can be undone
    build_scene: Callable[[], Scene]
    signals: Signals
    sources: Sequence[Source] | None
    id: str = field(default_factory=secrets.token_urlsafe)
    scene: Scene = field(default_factory=Scene)
    revision: int | None = None

    def __post_init__(self) -> None:
        VIEWS[self.id] = self

    def parts(self, window: Window | None, probe_m: float | None, have: Mapping[str, str]) -> dict[str, Any]:
        """Return the scene, the log in a window and the readings at a depth, less those whose signature is had."""
        if (revision := self.workspace.revision()) != self.revision:
            self.scene, self.revision = self.build_scene(), revision
        layout = [(track.title, track.width) for track in self.scene.tracks]
        parts: dict[str, tuple[str, Callable[[], dict[str, Any]]]] = {
            "scene": (digest(self.id, revision), self._marks),
            "probe": (digest(probe_m), lambda: {"depth_m": probe_m, **self._probe(probe_m)}),
        }
        if window:
            parts["log"] = digest(self.id, window, layout), lambda: self._log(window)
        return {
            name: {"signature": signature, **build()}
            for name, (signature, build) in parts.items()
            if have.get(name) != signature
        }

    def _marks(self) -> dict[str, Any]:
        return {
            "bands": {track.title: [vars(band) for band in track.bands] for track in self.scene.tracks},
            "shifts_m": self.workspace.shifts(self.case.name),
            "steps": [vars(step) for step in self.workspace.steps(self.page, self.person)],
            "lines": [
                {"title": title, "depth_m": depth_m, "colour": colour}
                for (title, depth_m), colour in zip(self.scene.marks_m.items(), cycle(MARK_COLOURS))
            ],
            "strip": list(self.scene.strip),
            "tool": self.scene.tool and asdict(self.scene.tool),
            "legend": _legend(self.scene.tracks),
        }

    def _log(self, asked: Window) -> dict[str, Any]:
        # A row beyond each end lets curves run to the edge.
        window = Interval(asked.top_m - 1, asked.bottom_m + 1)
        pixel_m = max(asked.pixel_m, asked.length_m / MOST_ROWS)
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
        excerpt = self.workspace.read_excerpt(self.case.name, near, sources=self.sources)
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
