"""The shape that all detectors share: `detect(logs: Logs) -> Found`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case, Source
from cemcore.domain.causes import Detection
from cemcore.signals.depth import step_m
from cemcore.signals.measured import MeasuredMap, MeasuredSonic

Stage = Literal["ultrasonic", "sonic", "case"]
"""When a detector runs: on the map of each casing section, then on its sonic log, and last on the whole case."""

SHORTEST_M = 3.0  # of a channel, a galaxy or a micro-annulus. Set on our simulator
LEAST_CONFIDENCE = 0.5  # no detector reports a long shot
USUAL_CONFIDENCE = 0.9  # of plain evidence from one source
MOST_CONFIDENCE = 0.99  # and none is certain


@dataclass(frozen=True, eq=False)
class Found:
    """A detector's answer. Its detections are suggestions for the user."""

    detections: Sequence[Detection] = ()
    unrelated: Sequence[Detection] = ()  # shown too, but they do not disturb the source that was examined
    pixels: Mask | None = None  # rows by azimuths or sectors, for a cause that covers only part of the ring


@dataclass(frozen=True, eq=False)
class Logs:
    """All that is known when a detector runs."""

    case: Case  # one casing section, or the whole case in the last stage
    measured: MeasuredSonic | MeasuredMap | None = None  # the source of this stage
    features: Mapping[Source, pl.DataFrame] = field(default_factory=dict)  # of the earlier stages, by the metre
    collars_m: Mapping[Source, Floats] = field(default_factory=dict)  # of the earlier stages
    found: Mapping[str, Found] = field(default_factory=dict)  # by the earlier detectors of this stage, by cause

    @property
    def sonic(self) -> MeasuredSonic:
        assert isinstance(self.measured, MeasuredSonic), "Only the sonic stage has a sonic log."
        return self.measured

    @property
    def ultrasonic(self) -> MeasuredMap:
        assert isinstance(self.measured, MeasuredMap), "Only the ultrasonic stage has a map."
        return self.measured


@dataclass(frozen=True)
class Detector:
    """One line of the table of detectors. If it is the first to find its cause, the line describes that too."""

    stage: Stage
    cause: str
    detect: Callable[[Logs], Found]
    meaning: str = ""
    colour: str = "#555555"


def detection(depth_m: Floats, rows: slice, cause: str, confidence: float, evidence: str) -> Detection:
    """Make a detection that covers these rows of a log, and half a step on either side."""
    half = step_m(depth_m[max(0, rows.start - 5) : rows.stop + 5]) / 2
    top_m, bottom_m = float(depth_m[rows.start] - half), float(depth_m[rows.stop - 1] + half)
    top_m = max(top_m, min(0.0, float(depth_m[0])))  # a log that starts at the surface has nothing above it
    confidence = min(max(confidence, LEAST_CONFIDENCE), MOST_CONFIDENCE)
    return Detection(round(top_m, 3), round(bottom_m, 3), cause, round(confidence, 2), evidence)
