"""What ties the gain of a sonic log to something else. A curve at a fraction of its gain looks like good cement."""

import re
from enum import IntEnum

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case
from cemcore.signals.amplitude import FAINT_SHARE, LOUDER
from cemcore.signals.bands import FAINT_CASING
from cemcore.signals.casing import usual_time_us
from cemcore.signals.depth import (
    BED_M,
    LONGEST_JOINT_M,
    SHORTEST_JOINT_M,
    SPAN_M,
    STEADY_M,
    distance_m,
    leading,
    middle_m,
    quantile,
    rows_in,
    running_median,
    step_m,
    sustained,
)
from cemcore.signals.faults import REPEATED
from cemcore.signals.full_bond import TOOL_FLOOR_SHARE
from cemcore.signals.holds import JUMP
from cemcore.signals.rulings import GOOD_SHARE, QUIET_SHARE, mistimed
from cemcore.signals.sonic import SonicLog
from cemcore.signals.stretches import Stretches, faint_level
from cemcore.signals.timing import EARLY_US

_READING_M = 0.08  # the field logs take a reading about this often at most, and finer rows repeat it
_FAR_LATE_US = 75.0  # the 5 ft receiver is 114 µs behind the 3 ft one, and one field log peaks 50 µs late
_WIDEST_UNSTATED_IN = 11.0  # a time for wider casing is more often the 5 ft receiver's, unless the size is stated


class ScaleCheck(IntEnum):
    """What checks the scale at a depth. A negative one speaks against it. The feature `scale_check` holds these."""

    TOO_QUIET = -3
    FAR_RECEIVER = -2
    OTHER_GAIN = -1
    NONE = 0
    FREE_PIPE = 1
    MAP = 2
    WAVEFORM = 3
    ATTENUATION = 4


def scale_checks(case: Case, log: SonicLog, each: Stretches, share: Floats, rings: bool, by_map: bool) -> Ints:
    """Give the `ScaleCheck` of each row, given whether the log has pipe that `rings` and full rings on a map.

    `share` is the amplitude over free pipe, and NaN where it is no measurement.
    """
    # A faint arrival bears out a usual gain, but is too rough a check on a run whose gain is known to be its own.
    damped = (log.opening < FAINT_CASING) & np.isnan(case.setting_at("run_number", log.depth_m))
    table: list[tuple[Mask | bool, ScaleCheck]] = [
        (_is_far_receiver(case, log, rings), ScaleCheck.FAR_RECEIVER),
        (_beside_seams(log, each, share), ScaleCheck.OTHER_GAIN),
        (log.gauge.kind == "attenuation", ScaleCheck.ATTENUATION),
        (rings and _too_quiet(log, each, share), ScaleCheck.TOO_QUIET),
        (rings, ScaleCheck.FREE_PIPE),
        (by_map, ScaleCheck.MAP),
        (damped, ScaleCheck.WAVEFORM),
    ]
    applies = [np.broadcast_to(rows, damped.shape) for rows, _ in table]
    return np.select(applies, [check.value for _, check in table], ScaleCheck.NONE.value)


def _is_far_receiver(case: Case, log: SonicLog, rings: bool) -> bool:
    """Cement takes 5/3 of the decibels over 5 ft that it takes over 3 ft, so poor cement would read as good."""
    curve, size = case.channel("amplitude"), case.holding("casing_od_in", middle_m(log.depth_m))
    if curve is None or log.from_waveform:
        return False
    stated = size and size.origin != "assumed"
    latest_us = usual_time_us(size.value) + _FAR_LATE_US if size and stated else usual_time_us(_WIDEST_UNSTATED_IN)
    is_late = rings and quantile(log.due_us) > latest_us  # quieter pipe may skip a cycle throughout
    return bool(re.search(r"(?<!\d)5_?F|^(AMP|CBL)_?5$", curve.name.upper())) or is_late


def _too_quiet(log: SonicLog, each: Stretches, share: Floats) -> Mask:
    """Mark the pipe within a joint of any that is quiet with nothing to bear that out.

    Gas, an off-centre tool and a loss of gain all quieten the pipe, and can come on too gradually to be seen. They may
    be at work where it reads under the best cement, or its time is neither the casing's nor the rock's. Cement shows
    on the waveform, or keeps the casing's time, or is a tail slurry and so fills most of the log below.
    """
    depth_m = log.depth_m
    level = running_median(share, rows_in(depth_m, SHORTEST_JOINT_M))
    quiet = level * LOUDER < TOOL_FLOOR_SHARE
    as_quiet, heard = (rows[::-1].cumsum()[::-1] for rows in (level < TOOL_FLOOR_SHARE, np.isfinite(level)))
    is_tail = np.logical_or.accumulate(quiet & (4 * as_quiet > 3 * heard) & (heard > rows_in(depth_m, STEADY_M)))
    # Without a time that makes sense it must be unbroken, and without any it must not read like the 5 ft receiver.
    loud = sustained(depth_m, level > QUIET_SHARE, 2 * LONGEST_JOINT_M)
    is_unbroken = is_tail & ~np.logical_or.accumulate(loud[::-1])[::-1]
    if np.isnan(log.due_us).all():
        is_tail = is_unbroken & (quantile(level[is_unbroken]) > FAINT_SHARE)
    suspect = quiet & ~is_tail & ~(np.abs(log.lead_us) < EARLY_US)
    suspect |= (level < GOOD_SHARE) & ~is_unbroken & mistimed(each)[each.of_row]
    unexplained = sustained(depth_m, suspect & ~(log.opening < FAINT_CASING), SHORTEST_JOINT_M)
    return distance_m(depth_m, depth_m[unexplained]) < LONGEST_JOINT_M


def _beside_seams(log: SonicLog, each: Stretches, share: Floats) -> Mask:
    """Mark the rows on the quiet side of each seam, as far as they may be at a lower gain.

    Below a drop that is down to a rise, or to pipe that is too loud for that gain. Above a rise it is the quiet pipe.
    A log in which many changes of level are seams was blocked or coarsely sampled, and says nothing by them,
    unless it goes on to read far under any cement.
    """
    held = log.faults[REPEATED]  # a brief hold that ends at a seam is taken for a stuck reading
    heard = np.isfinite(share) | (held & ~sustained(log.depth_m, held, BED_M))
    jumps, marked = _seams(log, heard), np.zeros(len(share), dtype=bool)
    seams = np.flatnonzero(jumps)
    is_blocked = np.count_nonzero(np.abs(np.diff(np.log(each.level))) > np.log(LOUDER)) < JUMP * max(2, len(seams))
    faint = (share < FAINT_SHARE / 2) & ~(log.opening < FAINT_CASING)
    if is_blocked and not sustained(log.depth_m, faint, LONGEST_JOINT_M, BED_M).any():
        return marked
    reach, repeats = rows_in(log.depth_m, BED_M), int(_READING_M / step_m(log.depth_m))
    share = running_median(np.where(log.lead_us > EARLY_US, np.nan, share), reach)
    for seam in seams.tolist():
        if jumps[seam] < 0:
            ends = (jumps > 0) | (share > LOUDER * log.amplitude[seam] / log.amplitude[seam - 1 - repeats])
            marked[seam : seam + reach + leading(~ends[seam + reach :])] = True
        else:
            last = max(0, seam - reach)
            louder = share[last::-1] > np.fmin(QUIET_SHARE, JUMP * share[last])
            marked[last + 1 - leading(~louder) : seam] = True
    return marked


def _seams(log: SonicLog, heard: Mask) -> Floats:
    """Give the change in the amplitude's logarithm at each seam, and 0 in the other rows.

    A tool averages over 3 ft, so no bed changes the amplitude for good from one reading to the next.
    """
    rows = np.flatnonzero(heard)[:: max(1, round(_READING_M / step_m(log.depth_m)))]
    depth, amplitude, found = log.depth_m[rows], log.amplitude[rows], np.zeros(len(log.depth_m))
    # A bed can begin between two rows of a coarse log, and the pick on a waveform can jump to another arrival.
    if len(rows) < 2 or step_m(depth) > SPAN_M / 3 or log.from_waveform:
        return found
    level = np.log(amplitude + faint_level(log))
    jumps = np.diff(level, prepend=level[0])
    beside = np.convolve(np.pad(np.abs(jumps), 2), [1, 1, 0, 1, 1], "valid")  # the change over the rows around
    seams = np.abs(jumps) > np.log(LOUDER) + np.maximum(beside, JUMP * quantile(np.abs(jumps)))
    seams &= np.abs(np.diff(amplitude, prepend=np.nan)) > JUMP * log.digit.max()
    seams &= heard[rows - 1] & (np.minimum(depth - depth[0], depth[-1] - depth) > SHORTEST_JOINT_M)
    for seam in np.flatnonzero(seams):
        first, above, below, last = np.searchsorted(depth, depth[seam] + BED_M * np.array([-2, -1, 1, 2]))
        # Over one bed and over two, or a collar just above the top of cement would be taken for a seam.
        steps = [quantile(level[seam:end]) - quantile(level[top:seam]) for top, end in ((above, below), (first, last))]
        lasts = all(step / jumps[seam] > 0.5 for step in steps)
        loud_side = rows[seam:last] if jumps[seam] > 0 else rows[first:seam]
        if lasts and not (log.lead_us[loud_side] > EARLY_US).any():  # fast rock overtakes the casing within a row
            found[rows[seam]] = jumps[seam]
    return found
