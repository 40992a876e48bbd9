"""Fast formation: the rock's arrival beats the casing's, so the amplitude is high whatever the cement."""

from cemcore.detectors.detector import Found, Logs, detection
from cemcore.detectors.early import EarlyStretch, early_stretches
from cemcore.detectors.slowness import check_against_slowness, formation_slowness
from cemcore.signals.sonic import SonicLog

# Set on our simulator. A rise is of the logarithm of the amplitude.
_BEYOND_ECCENTERING_US = 22
_RINGING_PIPE = 0.75  # the share of a waveform that is casing arrival
_LONGEST_EVEN_BED_M, _EVEN_US = 60, 1.5
_CLEAR_RISE, _CLEAR_FALL = 0.3, -0.25
_CONFIDENCE, _SURE_US, _FOR_LEAD, _FOR_RISE = 0.55, 20, 0.25, 0.15  # the least; the lead that adds all that it can


def is_fast(log: SonicLog, stretch: EarlyStretch) -> bool:
    """Tell whether an early stretch is fast rock: louder too, or earlier than an off-centre tool can be.

    A long stretch at one speed is smaller casing instead.
    """
    length_m = log.depth_m[stretch.rows.stop - 1] - log.depth_m[stretch.rows.start]
    if stretch.ringing > _RINGING_PIPE or (length_m > _LONGEST_EVEN_BED_M and stretch.wander_us < _EVEN_US):
        return False
    if stretch.lead_us > _BEYOND_ECCENTERING_US:
        return not stretch.rise < -_CLEAR_RISE
    return stretch.rise > _CLEAR_RISE and stretch.least_rise > _CLEAR_FALL


def detect(logs: Logs) -> Found:
    """Find the early stretches that fast rock explains, and check them against a slowness curve if there is one."""
    log = logs.sonic.log
    found = [
        detection(
            log.depth_m,
            each.rows,
            "fast_formation",
            _CONFIDENCE + _FOR_LEAD * min(each.lead_us / _SURE_US, 1) + (_FOR_RISE if each.rise > _CLEAR_RISE else 0),
            f"The first arrival is {each.lead_us:.0f} µs ahead of the casing's"
            + (" and the amplitude rises with it" if each.rise > _CLEAR_RISE else "")
            + ", so the amplitude is the formation's.",
        )
        for each in early_stretches(log, logs.sonic.heard)
        if is_fast(log, each)
    ]
    return Found(check_against_slowness(found, formation_slowness(logs.case)))
