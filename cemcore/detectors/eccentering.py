"""Eccentering: off centre, the sonic arrival is early and weak, which imitates good bond."""

from dataclasses import replace

import numpy as np

from cemcore.detectors.detector import USUAL_CONFIDENCE, Found, Logs, detection
from cemcore.detectors.early import EarlyStretch, early_stretches
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.causes import Detection
from cemcore.signals.casing import COMMON_OD_IN
from cemcore.signals.depth import BED_M, SHORTEST_JOINT_M, STEADY_M, quantile, rows_in, running_median, stretches
from cemcore.signals.offset import eccentering_in, offset_unit
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import STEADY_US, STRETCH_US

_TOLERATED_SHARE_OF_OD = 0.02  # a rule of thumb
_TOLERATED_IN = (0.12, 0.22)  # the least and the most that it may give


def detect_on_sonic(logs: Logs) -> Found:
    """Find where the sonic tool is off centre. Where its arrival is on time, a recorded offset is another tool's."""
    log = logs.sonic.log
    timed = _from_timing(log, early_stretches(log, logs.sonic.heard))
    own, other = list(timed), list[Detection]()
    for each in _recorded(logs.case, log.depth_m):
        if sum(each.overlap_m(known) for known in timed) < each.length_m / 2:
            first, last = np.searchsorted(log.depth_m, [each.top_m, each.bottom_m])
            (other if abs(quantile(log.lead_us[first:last])) < STEADY_US else own).append(each)
    return Found(own, unrelated=other)


def detect_on_map(logs: Logs) -> Found:
    """Report the recorded eccentering of a case that has no sonic log to check it against."""
    if "sonic" in logs.case.sources:
        return Found()
    return Found(_recorded(logs.case, logs.ultrasonic.image.depth_m))


def _from_timing(log: SonicLog, early: list[EarlyStretch]) -> list[Detection]:
    """Every early stretch that fast formation does not explain.

    A skipped cycle hides the lead, so the tool stays off centre from one such stretch to the next unless it is on time
    between them.
    """
    joined: list[EarlyStretch] = []
    for seen in early:
        each = seen if seen.is_fast else replace(seen, rows=_while_hidden(log, seen.rows))
        between = log.lead_us[joined[-1].rows.stop if joined else 0 : each.rows.start]
        unbroken = not len(between) or _skips(quantile(between, 0.75))
        if joined and unbroken and not (each.is_fast or joined[-1].is_fast):
            last = joined.pop().rows
            each = replace(each, rows=slice(min(last.start, each.rows.start), max(last.stop, each.rows.stop)))
        joined.append(each)
    return [
        detection(
            log.depth_m,
            each.rows,
            "eccentering",
            each.confidence,
            f"The casing arrival is {each.lead_us:.0f} µs early"
            + (f" and {1 - np.exp(each.rise):.0%} weaker than beside it." if each.amplitude_agrees else "."),
        )
        for each in joined
        if not each.is_fast
    ]


def _skips(lead_us: float | Floats) -> Mask:
    return np.less(lead_us, -STRETCH_US)


def _while_hidden(log: SonicLog, rows: slice) -> slice:
    """Widen an early stretch over the quieter pipe beside it, whose time cannot show the tool back on centre."""
    depth = log.depth_m
    if rows.stop - rows.start < rows_in(depth, SHORTEST_JOINT_M / 2):
        return rows
    near = (depth > depth[rows.start] - STEADY_M) & (depth < depth[rows.stop - 1] + STEADY_M)
    lost = np.isnan(log.transit_us) & np.isfinite(log.transit_us[rows]).any()
    hidden = near & (_skips(log.lead_us) | lost) & (log.bridged < quantile(log.bridged[rows]))
    hidden[rows] = True
    parts = [
        each for each in stretches(depth, hidden, gap_m=BED_M) if each.start < rows.stop and each.stop > rows.start
    ]
    return slice(parts[0].start, parts[-1].stop)


def _recorded(case: Case, depth_m: Floats) -> list[Detection]:
    """Where the tool's own eccentering curve is over the limit."""
    limit = (_TOLERATED_SHARE_OF_OD * case.setting_at("casing_od_in", depth_m, COMMON_OD_IN)).clip(*_TOLERATED_IN)
    offset = running_median(eccentering_in(case, depth_m), rows_in(depth_m, BED_M))
    channel, doubt = case.channel("eccentering"), ""
    if channel and channel.unit != "in":
        doubt = f", if {channel.name} is in {offset_unit(channel)}; its unit is not known"
    return [
        detection(
            depth_m,
            rows,
            "eccentering",
            USUAL_CONFIDENCE,
            f"The tool records {quantile(offset[rows]):.2f} in off centre{doubt}.",
        )
        for rows in stretches(depth_m, offset > limit, BED_M, gap_m=BED_M)
    ]
