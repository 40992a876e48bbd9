"""What ties the gain of a sonic log to something else. A curve at a fraction of its gain looks like good cement."""

import re
from enum import IntEnum

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case
from cemcore.signals.bands import FAINT_CASING
from cemcore.signals.casing import usual_time_us
from cemcore.signals.depth import loud_level, middle_m, quantile, rows_in
from cemcore.signals.joints import SHORTEST_JOINT_M
from cemcore.signals.sonic import SonicLog
from cemcore.signals.stretches import BED_M, LOUDER, Stretches, faint_level

_ABRUPT = 2.5  # a seam is a clear step on top of so many times the changes beside it, which no field log has
_FAR_LATE_US = 75.0  # the 5 ft receiver is 114 µs behind the 3 ft one, and one field log peaks 50 µs late
_WIDEST_UNSTATED_IN = 11.0  # a time for wider casing is more often the 5 ft receiver's, unless the size is stated


class ScaleCheck(IntEnum):
    """What checks the scale at a depth. A negative one speaks against it. The feature `scale_check` holds these."""

    FAR_RECEIVER = -2
    OTHER_GAIN = -1
    NONE = 0
    FREE_PIPE = 1
    MAP = 2
    WAVEFORM = 3
    ATTENUATION = 4


def scale_checks(case: Case, log: SonicLog, each: Stretches, ringing: Mask, quiet: Mask, by_map: bool) -> Ints:
    """Give the `ScaleCheck` of each row. `ringing` marks the stretches of the pipe that the reference rests on,
    and `quiet` those that could pass for good cement.
    """
    damped = log.opening < FAINT_CASING
    table: list[tuple[Mask | bool, ScaleCheck]] = [
        (_is_far_receiver(case, log), ScaleCheck.FAR_RECEIVER),
        (_below_seams(log, each, ringing, quiet), ScaleCheck.OTHER_GAIN),
        (bool(ringing.any()), ScaleCheck.FREE_PIPE),
        (log.gauge.kind == "attenuation", ScaleCheck.ATTENUATION),
        (by_map, ScaleCheck.MAP),
        (damped, ScaleCheck.WAVEFORM),
    ]
    applies = [np.broadcast_to(rows, damped.shape) for rows, _ in table]
    return np.select(applies, [check.value for _, check in table], ScaleCheck.NONE.value)


def _is_far_receiver(case: Case, log: SonicLog) -> bool:
    """Cement takes 5/3 of the decibels over 5 ft that it takes over 3 ft, so poor cement would read as good."""
    curve, size = case.channel("amplitude"), case.holding("casing_od_in", middle_m(log.depth_m))
    if curve is None or log.from_waveform:
        return False
    stated = size and size.origin != "assumed"
    latest_us = usual_time_us(size.value) + _FAR_LATE_US if size and stated else usual_time_us(_WIDEST_UNSTATED_IN)
    return bool(re.search(r"(?<!\d)5_?F|^(AMP|CBL)_?5$", curve.name.upper())) or quantile(log.due_us) > latest_us


def _below_seams(log: SonicLog, each: Stretches, ringing: Mask, quiet: Mask) -> Mask:
    """Mark the rows that seams leave at a lower gain than the ringing pipe has, and quiet pipe that ends in a seam.

    A log in which many changes of level are seams was blocked or coarsely sampled, and says nothing by them.
    """
    jumps = _seams(log)
    seams = np.flatnonzero(jumps)
    steps = np.count_nonzero(np.abs(np.diff(np.log(each.level))) > np.log(LOUDER))
    if not len(seams) or steps < _ABRUPT * max(2, len(seams)):
        return np.zeros(len(jumps), dtype=bool)
    gain = jumps.cumsum()
    usual = quantile(gain[ringing[each.of_row]]) if ringing.any() else loud_level(gain)
    beds = (np.diff(quiet, prepend=False).cumsum() * quiet)[each.of_row]  # numbers each run of quiet stretches
    quiet_sides = (seams - np.sign(jumps[seams]).astype(int) * rows_in(log.depth_m, BED_M)).clip(0, len(jumps) - 1)
    return (gain < usual - np.log(LOUDER)) | (np.isin(beds, beds[quiet_sides]) & (beds > 0))


def _seams(log: SonicLog) -> Floats:
    """Give the change in the amplitude's logarithm at each seam, and 0 in the other rows.

    A tool averages over 3 ft, so no bed changes the amplitude for good from one reading to the next.
    """
    rows = np.flatnonzero(log.sound & (np.diff(log.amplitude, prepend=np.nan) != 0))  # a fine step repeats readings
    depth, amplitude, found = log.depth_m[rows], log.amplitude[rows], np.zeros(len(log.depth_m))
    if len(rows) < 2:
        return found
    level = np.log(amplitude + faint_level(log))
    jumps = np.diff(level, prepend=level[0])
    beside = np.pad(np.abs(jumps), 1)
    seams = np.abs(jumps) > np.log(LOUDER) + _ABRUPT * (beside[2:] + beside[:-2]) / 2
    seams &= np.abs(np.diff(amplitude, prepend=np.nan)) > _ABRUPT * log.digit.max()
    seams &= log.sound[rows - 1] & (np.minimum(depth - depth[0], depth[-1] - depth) > SHORTEST_JOINT_M)
    for seam in np.flatnonzero(seams):
        first, last = np.searchsorted(depth, depth[seam] + np.array([-BED_M, BED_M]) * 2)
        if (quantile(level[seam:last]) - quantile(level[first:seam])) / jumps[seam] > 1 / _ABRUPT:  # or it is a spike
            found[rows[seam]] = jumps[seam]
    return found
