"""What ties the gain of a sonic log to something else. A curve at a fraction of its gain looks like good cement."""

import re
from enum import IntEnum

import numpy as np

from cemcore.domain.arrays import Ints, Mask
from cemcore.domain.cases import Case
from cemcore.signals.casing import usual_time_us
from cemcore.signals.depth import middle_m, quantile, rows_in, running_median
from cemcore.signals.joints import SHORTEST_JOINT_M
from cemcore.signals.repeats import last_digit
from cemcore.signals.rulings import CLEAR_BEDS
from cemcore.signals.sonic import SonicLog
from cemcore.signals.stretches import LOUDER, Stretches, faint_level

_BONDED_RINGING = 0.75  # set on our simulator: a waveform backs a quiet amplitude if less of it is casing arrival
_ABRUPT = 4.0  # a seam is so many times the changes beside it. No bed of the field logs comes near that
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


def scale_checks(case: Case, log: SonicLog, each: Stretches, ringing: Mask, by_map: bool) -> Ints:
    """Give the `ScaleCheck` of each row. `ringing` marks the stretches of the pipe that the reference rests on."""
    damped = running_median(log.ringing, rows_in(log.depth_m, SHORTEST_JOINT_M / 2)) < _BONDED_RINGING
    table: list[tuple[Mask | bool, ScaleCheck]] = [
        (_is_far_receiver(case, log), ScaleCheck.FAR_RECEIVER),
        (_below_seams(log, each, ringing), ScaleCheck.OTHER_GAIN),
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


def _below_seams(log: SonicLog, each: Stretches, ringing: Mask) -> Mask:
    """Mark the rows that seams leave at a lower gain than the ringing pipe has, and noise on a seam's quiet side.

    A tool averages over 3 ft, so no bed changes the amplitude from one row to the next. A log in which many beds do
    was blocked or coarsely sampled, and says nothing of seams.
    """
    rows = np.flatnonzero(log.sound)
    amplitude = log.amplitude[rows]
    level = np.log(amplitude + faint_level(log))
    jumps, lower = np.diff(level, prepend=level[:1]), np.zeros(len(log.depth_m), dtype=bool)
    beside = np.pad(np.abs(jumps), 1)
    seams = np.abs(jumps) > np.maximum(np.log(LOUDER), _ABRUPT * (beside[2:] + beside[:-2]) / 2)
    seams &= np.abs(np.diff(amplitude, prepend=amplitude[:1])) > _ABRUPT * last_digit(amplitude)
    seams &= ~log.in_collar[rows] | (np.abs(jumps) > np.log(2))  # a collar takes up to half
    seams &= np.diff(rows, prepend=rows[:1]) == 1
    reach = rows_in(log.depth_m, SHORTEST_JOINT_M / 2)
    for seam in np.flatnonzero(seams):  # the edge of a spike is undone within a metre or two
        lasting = np.median(level[seam : seam + reach]) - np.median(level[max(0, seam - reach) : seam])
        seams[seam] = lasting / jumps[seam] > 1 / 3
    steps = np.count_nonzero(np.abs(np.diff(np.log(each.level))) > np.log(LOUDER))
    if not seams.any() or steps < _ABRUPT * max(2, seams.sum()):
        return lower
    gain = np.cumsum(jumps * seams)
    usual = quantile(gain[ringing[each.of_row[rows]]]) if ringing.any() else gain.max()
    lower[rows] = gain < usual - np.log(LOUDER)
    quiet_sides = each.of_row[rows[np.flatnonzero(seams) - (jumps[seams] > 0)]]
    return lower | np.isin(each.of_row, quiet_sides[~(each.beds[quiet_sides] > CLEAR_BEDS)])
