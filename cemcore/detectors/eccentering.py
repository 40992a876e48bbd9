"""Eccentering: off centre, the sonic arrival is early and weak, which imitates good bond."""

import numpy as np

from cemcore.detectors.detector import Found, Logs, detection
from cemcore.detectors.early import EarlyStretch, early_stretches
from cemcore.detectors.fast_formation import is_fast
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case
from cemcore.domain.causes import Detection
from cemcore.signals.casing import COMMON_OD_IN
from cemcore.signals.depth import quantile, rows_in, running_median, stretches
from cemcore.signals.offset import eccentering_in, offset_unit
from cemcore.signals.sonic import SonicLog

_TOLERATED_SHARE_OF_OD, _TOLERATED_IN = 0.02, (0.12, 0.22)  # a rule of thumb, and the least and most that it may give
_ON_TIME_US = 1.5  # about the scatter of a transit-time pick

# Set on our simulator.
_WINDOW_M, _SHORTEST_M = 1.5, 2.0  # of a running median; of a stretch, and of a break within one
_WEAKER = -0.1  # the fall in the logarithm of the amplitude that supports a detection
_CONFIDENCE, _SURE_US, _FOR_LEAD, _FOR_FALL = 0.5, 10, 0.25, 0.2  # the least; the lead that adds all that it can
_RECORDED_CONFIDENCE = 0.9


def detect_on_sonic(logs: Logs) -> Found:
    """Find where the sonic tool is off centre. Where its arrival is on time, a recorded offset is another tool's."""
    log = logs.sonic.log
    timed = _from_timing(log, early_stretches(log, logs.sonic.heard))
    own, other = list(timed), list[Detection]()
    for each in _recorded(logs.case, log.depth_m, log.eccentering_in):
        if sum(each.overlap_m(known) for known in timed) < each.length_m / 2:
            first, last = np.searchsorted(log.depth_m, [each.top_m, each.bottom_m])
            (other if abs(quantile(log.lead_us[first:last])) < _ON_TIME_US else own).append(each)
    return Found(own, unrelated=other)


def detect_on_map(logs: Logs) -> Found:
    """Report the recorded eccentering of a case that has no sonic log to check it against."""
    if "sonic" in logs.case.sources:
        return Found()
    depth_m = logs.ultrasonic.image.depth_m
    return Found(_recorded(logs.case, depth_m, eccentering_in(logs.case, depth_m)))


def _from_timing(log: SonicLog, early: list[EarlyStretch]) -> list[Detection]:
    """Every early stretch that fast formation does not explain."""
    return [
        detection(
            log.depth_m,
            each.rows,
            "eccentering",
            _CONFIDENCE + _FOR_LEAD * min(each.lead_us / _SURE_US, 1) + (_FOR_FALL if each.rise < _WEAKER else 0),
            f"The casing arrival is {each.lead_us:.0f} µs early"
            + (f" and {1 - np.exp(each.rise):.0%} weaker than beside it." if each.rise < _WEAKER else "."),
        )
        for each in early
        if not is_fast(log, each)
    ]


def _recorded(case: Case, depth_m: Floats, offset_in: Floats) -> list[Detection]:
    """Where the tool's own eccentering curve is over the limit."""
    limit = (_TOLERATED_SHARE_OF_OD * case.setting_at("casing_od_in", depth_m, COMMON_OD_IN)).clip(*_TOLERATED_IN)
    offset = running_median(offset_in, rows_in(depth_m, _WINDOW_M))
    channel, doubt = case.channel("eccentering"), ""
    if channel and channel.unit != "in":
        doubt = f", if {channel.name} is in {offset_unit(channel)}; its unit is not known"
    return [
        detection(
            depth_m,
            rows,
            "eccentering",
            _RECORDED_CONFIDENCE,
            f"The tool records {quantile(offset[rows]):.2f} in off centre{doubt}.",
        )
        for rows in stretches(depth_m, offset > limit, _SHORTEST_M, gap_m=_SHORTEST_M)
    ]
