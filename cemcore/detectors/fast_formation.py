"""Fast formation: the rock's arrival beats the casing's, so the amplitude is high whatever the cement."""

from cemcore.detectors.detector import Found, Logs, detection
from cemcore.detectors.early import EarlyStretch, early_stretches
from cemcore.detectors.slowness import check_against_slowness, formation_slowness
from cemcore.signals.sonic import SonicLog

_BEYOND_ECCENTERING_US = 22


def is_fast(log: SonicLog, stretch: EarlyStretch) -> bool:
    """Early and louder, or earlier than an off-centre tool can be. A long stretch at one speed is smaller casing."""
    length_m = log.depth_m[stretch.rows.stop - 1] - log.depth_m[stretch.rows.start]
    if stretch.ringing > 0.75 or (length_m > 60 and stretch.wander_us < 1.5):
        return False
    if stretch.lead_us > _BEYOND_ECCENTERING_US:
        return not stretch.rise < -0.3
    return stretch.rise > 0.3 and stretch.least_rise > -0.25


def detect(logs: Logs) -> Found:
    """Find the early stretches that fast rock explains, and check them against a slowness curve if there is one."""
    log = logs.sonic.log
    found = [
        detection(
            log.depth_m,
            each.rows,
            "fast_formation",
            0.55 + min(each.lead_us / 80, 0.25) + 0.15 * (each.rise > 0.3),
            f"The first arrival is {each.lead_us:.0f} µs ahead of the casing's"
            + (" and the amplitude rises with it" if each.rise > 0.3 else "")
            + ", so the amplitude is the formation's.",
        )
        for each in early_stretches(log, logs.sonic.heard)
        if is_fast(log, each)
    ]
    return Found(check_against_slowness(found, formation_slowness(logs.case)))
