"""From marked rows of a log to detections."""

from cemcore.domain.arrays import Floats
from cemcore.domain.causes import Detection
from cemcore.signals.depth import step_m


def detection(depth_m: Floats, rows: slice, cause: str, confidence: float, evidence: str) -> Detection:
    """Covers the rows and half a step on either side. No detector is ever certain, nor reports a long shot."""
    half = step_m(depth_m[max(0, rows.start - 5) : rows.stop + 5]) / 2
    top_m, bottom_m = float(depth_m[rows.start] - half), float(depth_m[rows.stop - 1] + half)
    top_m = max(top_m, min(0.0, float(depth_m[0])))  # a log that starts at the surface has nothing above it
    return Detection(round(top_m, 3), round(bottom_m, 3), cause, round(min(max(confidence, 0.5), 0.99), 2), evidence)
