"""Fast formation: the rock's arrival beats the casing's, so the amplitude is high whatever the cement."""

from cemcore.detectors.detector import Found, Logs, detection
from cemcore.detectors.early import early_stretches
from cemcore.detectors.slowness import check_against_slowness, formation_slowness


def detect(logs: Logs) -> Found:
    """Find the early stretches that fast rock explains, and check them against a slowness curve if there is one."""
    log = logs.sonic.log
    found = [
        detection(
            log.depth_m,
            each.rows,
            "fast_formation",
            each.confidence,
            f"The first arrival is {each.lead_us:.0f} µs ahead of the casing's"
            + (" and the amplitude rises with it" if each.amplitude_agrees else "")
            + ", so the amplitude is the formation's.",
        )
        for each in early_stretches(log, logs.sonic.heard)
        if each.is_fast
    ]
    return Found(check_against_slowness(found, formation_slowness(logs.case)))
