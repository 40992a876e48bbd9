"""Detectors of the causes that mislead a grade. A new one is a file with `detect(logs)`, and a line in `DETECTORS`."""

from dataclasses import replace

from cemcore.detectors import bad_data, channel, collar, eccentering, fast_formation, galaxy, microannulus
from cemcore.detectors.detector import Detector, Found, Logs, Stage
from cemcore.domain.causes import BUILT_IN_CAUSES, Cause

DETECTORS = (
    Detector("ultrasonic", "galaxy", galaxy.detect),
    Detector("ultrasonic", "channel", channel.detect_on_map),
    Detector("ultrasonic", "eccentering", eccentering.detect_on_map),
    Detector("ultrasonic", "bad_data", bad_data.detect_on_map),
    Detector("sonic", "fast_formation", fast_formation.detect),
    Detector("sonic", "eccentering", eccentering.detect_on_sonic),
    Detector("sonic", "bad_data", bad_data.detect_on_sonic),
    Detector("sonic", "channel", channel.detect_on_sectors),
    Detector("case", "collar", collar.detect),
    Detector("case", "microannulus", microannulus.detect),
)
"""In the order in which they run. Each sees what those above it found in the same stage."""


def built_in_causes() -> dict[str, Cause]:
    """Return the causes that every workspace has: the usual ones, and any other that a detector finds."""
    causes = {cause.name: cause for cause in BUILT_IN_CAUSES}
    for each in DETECTORS:
        title = each.cause.replace("_", " ").capitalize()
        causes.setdefault(each.cause, Cause(each.cause, title, each.colour, each.meaning))
    return causes


def detect(stage: Stage, logs: Logs) -> dict[str, Found]:
    """Run the detectors of one stage, and return what each found, by its cause."""
    found: dict[str, Found] = {}
    for detector in DETECTORS:
        if detector.stage == stage:
            found[detector.cause] = detector.detect(replace(logs, found=dict(found)))
    return found
