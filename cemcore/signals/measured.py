"""Each source of one casing section, read and calibrated, with the rows that are invalid and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Section
from cemcore.signals import faults, rulings
from cemcore.signals.calibration import Level, casing_level
from cemcore.signals.changes import means
from cemcore.signals.depth import SHORTEST_JOINT_M, loud_level, resample, rows_in, running_median
from cemcore.signals.free_pipe import Plateau, find_plateau, free_pipe
from cemcore.signals.full_bond import full_bond
from cemcore.signals.materials import Materials, classify
from cemcore.signals.rings import Rings
from cemcore.signals.scale import scale_checks
from cemcore.signals.sections import stated
from cemcore.signals.sonic import SonicLog
from cemcore.signals.stretches import divide
from cemcore.signals.timing import CYCLE_US
from cemcore.signals.ultrasonic import ImpedanceMap, read_map
from cemcore.signals.usual_free_pipe import usual_free_pipe

# A free-pipe value this many times the loudest traces is in mV, while the waveform has a gain of its own. It would
# make all pipe look bonded. Set on our simulator.
_MOST_FREE_PIPE_OVER_WAVEFORM = 30
_SETTLED_SHARE = 0.88  # of what it reads a joint further down: a tool that reads less is still entering the fluid
_MOST_OVER_FREE_PIPE = 1.6  # the bumps on the free pipe of the field logs reach 1.35 times its level


@dataclass(frozen=True, eq=False)
class MeasuredSonic:
    """A sonic log with its two references. `faults` marks the rows that are invalid for each reason."""

    log: SonicLog
    free: Level
    full: Level
    span: Floats  # the logarithm of free pipe over full bond
    heard: Mask  # rows in which the tool recorded a signal
    valid: Mask  # those of them that the references fit
    in_fluid: Mask  # rows at or below the first sign that the tool is in fluid
    scale_check: Ints  # a `ScaleCheck` for each row
    faults: Mapping[str, Mask]
    slurries: Sequence[Section]


@dataclass(frozen=True, eq=False)
class MeasuredMap:
    """An impedance map with the material behind each pixel."""

    image: ImpedanceMap
    materials: Materials


def measure_sonic(case: Case, log: SonicLog, rings: Rings) -> MeasuredSonic:
    """Divide a sonic log, rule on its stretches and calibrate it. `rings` is what the map shows at its depths."""
    each = divide(log, rings.cover)
    usual = usual_free_pipe(case, log, rings.free_pipe(casing_level(log, log.sound)))

    def calibrated(measured: Mask) -> tuple[Plateau, Level]:
        plateau = find_plateau(each, measured, usual, in_scale=not log.from_waveform)
        return plateau, free_pipe(case, log, each, plateau, usual)

    # What counts as quiet rests on a first estimate of free pipe, on which the unmeasured stretches may have borne.
    plateau, free = calibrated(each.length_m > 0)
    first_estimate = means(each.of_row, free.values)
    ruled = rulings.unmeasured(each, first_estimate)
    measured = ~np.logical_or.reduce(list(ruled.values()))
    if measured.any() and not measured.all():
        plateau, free = calibrated(measured)

    invalid = {reason: stretches[each.of_row] & np.isfinite(log.amplitude) for reason, stretches in ruled.items()}
    invalid[faults.ABOVE_FLUID] |= _wetting(log, invalid[faults.ABOVE_FLUID])
    entered = np.isfinite(stated(case, log.gauge.free_key, "user").setting_at(log.gauge.free_key, log.depth_m))
    invalid[faults.IMPOSSIBLE] = (log.amplitude > _MOST_OVER_FREE_PIPE * free.high) & ~entered
    unheard = np.logical_or.reduce(list(invalid.values()))
    for reason, rows in log.faults.items():
        invalid[reason] = invalid.get(reason, False) | (rows & ~unheard)
    heard = log.sound & ~unheard

    early_us = rulings.early_among_skips_us(each, first_estimate, measured)[each.of_row]
    log = replace(log, lead_us=np.fmax(log.lead_us, early_us))
    full, slurries = full_bond(case, log, rings, free, heard)
    too_loud = free.values > _MOST_FREE_PIPE_OVER_WAVEFORM * loud_level(log.loudness)
    misfit = (free.values <= full.values) | (log.from_waveform & too_loud)
    invalid |= {faults.UNCALIBRATED: heard & np.isnan(free.values), faults.MISFIT: heard & misfit}
    share = np.where(heard, log.bridged / free.values, np.nan)
    by_map = rings.show_cement() and any(one.origin == "measured" for one in full.references)
    return MeasuredSonic(
        log=log,
        free=free,
        full=full,
        span=np.log(free.values / np.where(misfit, np.nan, full.values)),
        heard=heard,
        valid=heard & np.isfinite(free.values) & ~misfit,
        in_fluid=rulings.in_fluid(each, first_estimate)[each.of_row] | _far_receiver_hears(case, log),
        scale_check=scale_checks(case, log, each, share, plateau.may_be_free, by_map),
        faults=invalid,
        slurries=slurries,
    )


def _far_receiver_hears(case: Case, log: SonicLog) -> Mask:
    """Mark the rows from which a 5 ft transit time is off the end of its window, as it is only in fluid."""
    far = next((each for each in case.channels if each.name.upper().startswith("TT5") and each.width == 1), None)
    time_us = resample(far.depth_m, far.values, log.depth_m) if far else log.depth_m * np.nan
    level_us = running_median(time_us, rows_in(log.depth_m, SHORTEST_JOINT_M))
    return np.logical_or.accumulate(level_us < loud_level(time_us) - CYCLE_US)


def _wetting(log: SonicLog, dry: Mask) -> Mask:
    """Mark the rows below a dry top in which the amplitude is still rising, as the tool enters the fluid."""
    if not dry.any():
        return dry
    depth, level = log.depth_m, running_median(log.bridged, rows_in(log.depth_m, SHORTEST_JOINT_M / 2))
    rising = level < _SETTLED_SHARE * np.interp(depth + SHORTEST_JOINT_M, depth, level)
    return np.logical_and.accumulate(rising | (depth <= depth[dry][-1])) & np.isfinite(log.amplitude)


def measure_map(case: Case) -> MeasuredMap:
    """Read the impedance map of a case, and classify its pixels."""
    image = read_map(case)
    return MeasuredMap(image, classify(case, image))
