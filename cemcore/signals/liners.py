"""A change of casing size, as at a liner top: the transit time steps to a new steady level and stays there."""

from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case
from cemcore.domain.settings import Section
from cemcore.signals.amplitude import bond_curve
from cemcore.signals.casing import FREE_PIPE_MV_BY_OD_IN, US_PER_INCH, od_from_time_in
from cemcore.signals.depth import middle_m, quantile, resample, rows_in, running_median
from cemcore.signals.sections import casing_sections, stated
from cemcore.signals.timing import BELIEVABLE_US

_BLOCK_M = 5.0
_FEWEST_BLOCKS = 6  # each casing must keep its time for 30 m
_STEADY_US = 1.5  # the median scatter within a block. Casing scatters by under 1 µs on the field logs, and rock by more
_SAME_US, _KEPT_SHARE = 3.0, 0.8  # so many of the early blocks keep one time, where fast formation wanders
_STEP_US = (18.0, 120.0)  # from more than an off-centre tool keeps up, to 7 in of diameter
_MOST_RETURNS = 0.2  # the share of one casing's blocks that may read the other's time, as a skipped cycle can
# A late time may be a skipped cycle, unless the amplitude is too high for that. The field logs skip under 25 mV.
_NEVER_SKIPS_MV, _NEVER_SKIPS_SHARE = 30.0, 0.4  # the share is of the other casing's, for a log at a high gain
_LOUDER = 1.5  # or it is this much louder than blocks that are not late
_LOUD, _QUIET = 0.9, 0.1  # quantiles of the blocks' amplitudes


@dataclass(frozen=True, eq=False)
class _Blocks:
    """The median time and amplitude of each block of a log. The time is NaN where it is not steady."""

    time_us: Floats
    amplitude: Floats

    def __getitem__(self, blocks: slice) -> "_Blocks":
        return _Blocks(self.time_us[blocks], self.amplitude[blocks])

    def at(self, time_us: float) -> Floats:
        """The amplitudes of the blocks that keep this time."""
        return self.amplitude[np.abs(self.time_us - time_us) < _SAME_US]

    def casing_time_us(self) -> float:
        """The time of the louder half of the steady blocks, which skip no cycle."""
        steady = np.isfinite(self.time_us)
        return quantile(self.time_us[steady & (self.amplitude >= quantile(self.amplitude[steady]))])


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
    rows = rows_in(depth, _BLOCK_M)
    level = running_median(time, rows)
    steady = np.where(running_median(np.abs(time - level), rows) < _STEADY_US, level, np.nan)
    blocks = _Blocks(steady[::rows], running_median(resample(curve.depth_m, curve.amplitude, depth), rows)[::rows])

    size, bottom_m = (
        case.holding("casing_od_in", middle_m(depth)),
        max(each.depth_m[-1] for each in case.channels) // 1 + 1,
    )
    od_in, start, found = size.value if size else np.nan, 0, list[Section]()
    known = np.flatnonzero(np.isfinite(blocks.time_us))
    for block in known[1:][np.abs(np.diff(blocks.time_us[known])) > _STEP_US[0]]:
        old_us, new_us = blocks[start:block].casing_time_us(), float(blocks.time_us[block])
        if not _is_step(blocks[start:block], blocks[block:], old_us, new_us, curve.gauge.kind == "millivolts"):
            continue
        near = slice((block - 2) * rows, block * rows + 1)
        later = np.nan_to_num(np.abs(time[near] - new_us) - np.abs(time[near] - old_us))
        top_m = float(depth[near][np.r_[0, np.sign(later).cumsum()[:-1]].argmax()].round())
        od_in = (od_from_time_in(old_us) if np.isnan(od_in) else od_in) + (new_us - old_us) / US_PER_INCH
        od_in, start = min(FREE_PIPE_MV_BY_OD_IN, key=lambda each: abs(each - od_in)), block
        evidence = (
            f"The transit time steps from {old_us:.0f} to {new_us:.0f} µs and stays there, as at a liner top. "
            "The size is judged from that step."
        )
        found.append(Section(top_m, float(bottom_m), "Change of casing", evidence, "casing_od_in", od_in))
    return found


def _is_step(above: _Blocks, below: _Blocks, old_us: float, new_us: float, in_mv: bool) -> bool:
    old, new = above.at(old_us), below.at(new_us)
    if not _STEP_US[0] < abs(new_us - old_us) < _STEP_US[1] or min(len(old), len(new)) < _FEWEST_BLOCKS:
        return False
    if len(below[:_FEWEST_BLOCKS].at(new_us)) < _FEWEST_BLOCKS - 1:
        return False
    early, early_us, late_us = (below, new_us, old_us) if new_us < old_us else (above, old_us, new_us)
    if len(early.at(early_us)) < _KEPT_SHARE * np.count_nonzero(early.time_us < (early_us + late_us) / 2):
        return False
    if len(above.at(new_us)) > _MOST_RETURNS * len(old) or len(below.at(old_us)) > _MOST_RETURNS * len(new):
        return False
    late_mv, early_mv = (quantile(each, _LOUD) for each in ((old, new) if new_us < old_us else (new, old)))
    if in_mv and late_mv > max(_NEVER_SKIPS_MV, _NEVER_SKIPS_SHARE * early_mv):
        return True
    return new_us < old_us and quantile(old, _LOUD) > _LOUDER * quantile(new, _QUIET)
