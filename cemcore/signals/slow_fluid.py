"""Where the fluid in the casing turns slow, as gas makes it. That damps the arrival too, which imitates good bond.

Cement can delay the pick on the casing arrival by a quarter of a cycle, and then only by a jump to the next cycle. So a
time that glides further, and then keeps as steady as only the casing's does, has come through a slower fluid.
"""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.amplitude import LOUDER
from cemcore.signals.depth import (
    BED_M,
    LONGEST_JOINT_M,
    SHORTEST_JOINT_M,
    SPAN_M,
    leading,
    quantile,
    rows_in,
    running_median,
    stretches,
)
from cemcore.signals.repeats import last_digit
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US, STRETCH_US

_KEPT_US = 2.0  # set on the field logs: over a bed, the time of the rock usually changes by more


def in_slow_fluid(log: SonicLog) -> Mask:
    """Mark the rows beyond each glide, up or down the well, until the time or the amplitude is back where it was."""
    depth_m, curves = log.depth_m, (log.transit_us - log.due_us, np.where(log.sound, log.amplitude, np.nan))
    if last_digit(log.transit_us) > _KEPT_US:  # so coarse a time looks steady in any case
        return np.zeros(len(depth_m), dtype=bool)
    late_us, amplitude = (running_median(each, rows_in(depth_m, BED_M)) for each in curves)
    above_glides = _below_glides(-depth_m[::-1], late_us[::-1], amplitude[::-1])[::-1]
    return above_glides | _below_glides(depth_m, late_us, amplitude)


def _below_glides(depth_m: Floats, late_us: Floats, amplitude: Floats) -> Mask:
    """From each row, follow the time down for a short joint or to its next jump, and see how far it has moved."""
    rows, slow = np.arange(len(depth_m)), np.zeros(len(depth_m), dtype=bool)
    near, bed, reach, joint = (rows_in(depth_m, m) for m in (SPAN_M / 2, BED_M, SHORTEST_JOINT_M, LONGEST_JOINT_M))
    jumps = ~(np.abs(late_us[(rows + near).clip(max=rows[-1])] - late_us) < STRETCH_US)
    ends = np.minimum(rows + reach, np.minimum.accumulate(np.where(jumps, rows, rows[-1])[::-1])[::-1])
    glides = (late_us[ends] - late_us > 2 * STRETCH_US) & (amplitude[ends] * LOUDER < amplitude) & (late_us > -EARLY_US)
    for glide in stretches(depth_m, glides):
        first, last = glide.start, ends[glide.stop - 1]
        beyond = late_us[last : last + joint + bed]
        if len(beyond) == joint + bed and quantile(np.abs(beyond[bed:] - beyond[:-bed])) < _KEPT_US:
            back = (late_us[last:] < late_us[first] + STRETCH_US) | (amplitude[last:] * LOUDER > amplitude[first])
            if (length := leading(~back)) > joint:
                slow[first : last + length] = True
    return slow
