"""Stretches in which a measurement says nothing about the cement."""

from collections.abc import Mapping

from cemcore.detectors.detector import MOST_CONFIDENCE, USUAL_CONFIDENCE, Found, Logs, detection
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.causes import Detection
from cemcore.signals import faults
from cemcore.signals.depth import SPAN_M, stretches

_EVIDENCE = {
    faults.ABOVE_FLUID: "The sonic tool is above the fluid level, so no sound reaches the casing.",
    faults.NO_SIGNAL: "The sonic tool recorded only noise, with no sign of the casing or the rock.",
    faults.GAS: "The pipe is quiet and late, but its collars ring or its time glides, as in gas-cut fluid.",
    faults.FALSE_ZERO: "Many amplitudes are negative, so the curve reads too low by an amount that is not known.",
    faults.REPEATED: "One reading is repeated, so the tool was not measuring these depths.",
    faults.STANDING: "The tool is not moving: the cable tension is off its trend, or the log varies only by noise.",
    faults.IMPOSSIBLE: "No casing can give these readings.",
    faults.FAILED_FITS: "Too much of the map is failed fits.",
}


def detect_on_sonic(logs: Logs) -> Found:
    """Find where the sonic log is invalid."""
    return Found(_invalid_stretches(logs.sonic.log.depth_m, logs.sonic.faults, "sonic"))


def detect_on_map(logs: Logs) -> Found:
    """Find where the impedance map is invalid."""
    return Found(_invalid_stretches(logs.ultrasonic.image.depth_m, logs.ultrasonic.image.faults, "ultrasonic"))


def _invalid_stretches(depth_m: Floats, invalid: Mapping[str, Mask], source: str) -> list[Detection]:
    """`invalid` marks the rows that are invalid for each reason. Nulls at either end of the log are not reported."""
    found = [
        detection(depth_m, rows, "bad_data", USUAL_CONFIDENCE, evidence)
        for reason, evidence in _EVIDENCE.items()
        if reason in invalid
        for rows in stretches(depth_m, invalid[reason], SPAN_M / 2, gap_m=SPAN_M / 2)
    ]
    return found + [
        detection(depth_m, rows, "bad_data", MOST_CONFIDENCE, f"The {source} log is null here.")
        for rows in stretches(depth_m, invalid[faults.NO_DATA], SPAN_M)
        if rows.start > 0 and rows.stop < len(depth_m)
    ]
