"""Stretches in which a measurement says nothing about the cement."""

from collections.abc import Mapping

from cemcore.diagnosis.spans import detection
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.causes import Detection
from cemcore.signals.depth import stretches

NO_DATA = "no data"
ABOVE_FLUID = "above the fluid level"
NO_SIGNAL = "no signal"
FAILED_FITS = "failed impedance fits"
UNCALIBRATED = "no free-pipe reference"
MISFIT = "the amplitude references do not fit the log"

_EVIDENCE = {
    ABOVE_FLUID: "The sonic tool is above the fluid level. The log is quiet because no sound reaches the casing.",
    NO_SIGNAL: "The sonic tool recorded next to nothing, not even formation or fluid arrivals.",
    FAILED_FITS: "Too much of the map is failed fits.",
}


def detect_bad_data(depth_m: Floats, faults: Mapping[str, Mask], source: str) -> list[Detection]:
    """`faults` marks the rows that are invalid for each reason. Nulls count only between readings."""
    found = [
        detection(depth_m, rows, "bad_data", 0.9, evidence)
        for reason, evidence in _EVIDENCE.items()
        if reason in faults
        for rows in stretches(depth_m, faults[reason], 0.5, gap_m=0.5)
    ]
    return found + [
        detection(depth_m, rows, "bad_data", 0.99, f"The {source} log is null here.")
        for rows in stretches(depth_m, faults[NO_DATA], 1)
        if rows.start > 0 and rows.stop < len(depth_m)
    ]
