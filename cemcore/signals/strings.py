"""A change of casing size, as at a liner top: the transit time steps to a new steady level and stays there.

Fast rock is early too, but it wanders and ends. A skipped cycle is steady too, but only a weak arrival skips.
"""

from dataclasses import replace

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Section
from cemcore.signals.amplitude import bond_curve
from cemcore.signals.casing import FREE_PIPE_MV_BY_OD_IN, US_PER_INCH, od_from_time_in
from cemcore.signals.depth import (
    LONGEST_JOINT_M,
    SHORTEST_JOINT_M,
    SPAN_M,
    loud_level,
    middle_m,
    quantile,
    resample,
    rows_in,
    running_median,
)
from cemcore.signals.sections import casing_sections, stated
from cemcore.signals.timing import BELIEVABLE_US, CYCLE_US, LONGEST_SKIP_US, STEADY_US, is_a_cycle

_STRING_M = 30.0  # a casing keeps its time for so long, or else for most of what the log has left of it
_KEPT_SHARE = 0.8  # of the metres that could have its time
_NEVER_SKIPS_MV = 30.0  # the field logs skip a cycle only under 25 mV


def with_liners(case: Case) -> tuple[Case, list[Section]]:
    """Find the changes of casing that no setting states. The case assumes them, except where a user gave the size."""
    liners = [liner for section in casing_sections(case) for liner in _find_liners(section)]
    given = stated(case, "casing_od_in", "user").setting_at("casing_od_in", np.array([each.top_m for each in liners]))
    assumed = (each.setting("assumed") for each, size in zip(liners, given, strict=True) if np.isnan(size))
    return replace(case, settings=(*case.settings, *assumed)), liners


def _find_liners(case: Case) -> list[Section]:
    """Suggest a section, with its casing size, below each step of the transit time in a case of one stated size."""
    transit, curve = case.channel("transit_time"), bond_curve(case)
    if transit is None or curve is None or transit.width > 1 or not len(transit.depth_m):
        return []
    depth, time = transit.depth_m, transit.values.ravel().astype(float)
    time[(time < BELIEVABLE_US[0]) | (time > BELIEVABLE_US[1])] = np.nan
    rows, metres = rows_in(depth, SHORTEST_JOINT_M / 2), np.arange(depth[0] // 1, depth[-1]) + 0.5
    level = running_median(time, rows)
    steady = resample(depth, np.where(running_median(np.abs(time - level), rows) < STEADY_US, level, np.nan), metres)
    amplitude = running_median(resample(curve.depth_m, curve.amplitude, metres), rows_in(metres, SHORTEST_JOINT_M))
    strong = (amplitude > max(_NEVER_SKIPS_MV, loud_level(amplitude) / 2)) & curve.gauge.is_absolute

    delay_us = scipy.ndimage.maximum_filter1d(np.nan_to_num(time - level), rows_in(depth, SPAN_M))
    collar = resample(depth, (delay_us > 2 * STEADY_US) & (delay_us < CYCLE_US / 3), metres) > 0

    size = case.holding("casing_od_in", middle_m(depth))
    bottom_m = float(max(each.depth_m[-1] for each in case.channels) // 1 + 1)
    od_in, start, found = size.value if size else np.nan, 0, list[Section]()
    known = np.flatnonzero(np.isfinite(steady))
    for metre in known[1:][np.abs(np.diff(steady[known])) > CYCLE_US / 3]:
        new_us = quantile(steady[metre : metre + round(SHORTEST_JOINT_M)])
        if np.count_nonzero(np.abs(steady[metre:][: round(LONGEST_JOINT_M)] - new_us) < STEADY_US) < SHORTEST_JOINT_M:
            continue
        above = slice(start, metre)
        old_us = quantile(steady[above][amplitude[above] >= quantile(amplitude[above][np.isfinite(steady[above])])])
        lasts = _lasts(steady[above], collar[above], old_us) and _lasts(steady[metre:], collar[metre:], new_us)
        if not (lasts and _is_step(steady[start:], amplitude[start:], strong[start:], metre - start, old_us, new_us)):
            continue
        od_in = (od_from_time_in(old_us) if np.isnan(od_in) else od_in) + (new_us - old_us) / US_PER_INCH
        od_in, start = min(FREE_PIPE_MV_BY_OD_IN, key=lambda each: abs(each - od_in)), metre
        evidence = (
            f"The transit time steps from {old_us:.0f} to {new_us:.0f} µs and stays there, as at a liner top. "
            "The size is judged from that step."
        )
        found.append(Section(float(metres[metre] // 1), bottom_m, "Change of casing", evidence, "casing_od_in", od_in))
    return found


def _is_step(time_us: Floats, amplitude: Floats, strong: Mask, at: int, old_us: float, new_us: float) -> bool:
    """The arrays have a value for each metre. `strong` marks those that are too loud to skip a cycle."""
    if not CYCLE_US / 3 < abs(new_us - old_us) < LONGEST_SKIP_US:
        return False
    above = np.arange(len(time_us)) < at
    is_smaller = new_us < old_us
    early_side, (early_us, late_us) = above ^ is_smaller, sorted((old_us, new_us))
    early, late = (np.abs(time_us - each) < 2 * STEADY_US for each in (early_us, late_us))
    own_early, own_late = early & early_side, late & ~early_side
    # Where the step is about a cycle, the smaller casing has the other's time wherever it skips.
    returns = (early & ~early_side) | (late & early_side & (strong | ~is_a_cycle(late_us - early_us)))
    unskipped_us = time_us[early_side & (time_us < (early_us + late_us) / 2)]
    outdoes = is_smaller and loud_level(amplitude[own_late]) > 2 * quantile(amplitude[own_early], 1 - _KEPT_SHARE)
    return bool(
        quantile(np.abs(unskipped_us - early_us), _KEPT_SHARE) < STEADY_US
        and returns.sum() <= (1 - _KEPT_SHARE) * min(own_early.sum(), own_late.sum())
        and (outdoes or (strong & own_late).sum() > SHORTEST_JOINT_M / 2)  # or the late time may be a skipped cycle
    )


def _lasts(time_us: Floats, collar: Mask, kept_us: float) -> bool:
    """Tell whether these metres keep a time for long enough to be a string, or else with a collar in it."""
    kept = np.abs(time_us - kept_us) < 2 * STEADY_US
    unskipped = np.count_nonzero(np.isfinite(time_us) & ~is_a_cycle(time_us - kept_us))
    has_collar = (collar & scipy.ndimage.minimum_filter1d(kept, 5, mode="constant")).any()
    unbroken = scipy.ndimage.minimum_filter1d(kept, round(_STRING_M), mode="constant").any()
    return bool(unbroken or (has_collar and kept.sum() >= min(_STRING_M, _KEPT_SHARE * unskipped)))
