"""Each source of one casing section, read and calibrated, with the rows that are invalid and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import CONFIRMED, Section
from cemcore.signals import faults
from cemcore.signals.calibration import Level
from cemcore.signals.depth import quantile, rows_in, running_median
from cemcore.signals.flatness import flat_cement
from cemcore.signals.free_pipe import free_pipe
from cemcore.signals.full_bond import full_bond
from cemcore.signals.materials import Materials, classify
from cemcore.signals.rings import Rings
from cemcore.signals.sonic import SonicLog
from cemcore.signals.ultrasonic import ImpedanceMap, read_map
from cemcore.signals.validity import above_fluid, silent

# A free-pipe value this many times the loudest traces is in mV, while the waveform has a gain of its own. It would
# make all pipe look bonded. Set on our simulator.
_MOST_FREE_PIPE_OVER_WAVEFORM = 30
_MOST_OVER_FREE_PIPE = 1.6  # the bumps on the free pipe of the field logs reach 1.35 times its level
_LOUD = 0.95  # the quantile that stands for the loudest traces
_BONDED_RINGING, _RINGING_WINDOW_M = 0.75, 3.0  # a waveform backs a quiet amplitude if less of it is casing arrival


@dataclass(frozen=True, eq=False)
class MeasuredSonic:
    """A sonic log with its two references. `faults` marks the rows that are invalid for each reason."""

    log: SonicLog
    free: Level
    full: Level
    span: Floats  # the logarithm of free pipe over full bond
    heard: Mask  # rows in which the tool recorded a signal
    valid: Mask  # those of them that the references fit
    unchecked: Mask  # rows in which nothing but the curve's own mV scale speaks for the references
    faults: Mapping[str, Mask]
    slurries: Sequence[Section]


@dataclass(frozen=True, eq=False)
class MeasuredMap:
    """An impedance map with the material behind each pixel."""

    image: ImpedanceMap
    materials: Materials
    faults: Mapping[str, Mask]


def measure_sonic(case: Case, log: SonicLog, rings: Rings) -> MeasuredSonic:
    """Calibrate a sonic log. `rings` is what the impedance map shows at its depths."""
    free = free_pipe(case, log, rings, log.sound)
    dry = above_fluid(log, free.values)
    quiet = silent(log, free.values) & ~dry
    if (dry | quiet).any() and (log.sound & ~dry & ~quiet).any():  # found by a first estimate, on which they bore
        free = free_pipe(case, log, rings, log.sound & ~dry & ~quiet)
    entered = any(each.origin == "user" for each in free.references)
    wild = (log.amplitude > _MOST_OVER_FREE_PIPE * free.high) & (not entered)
    heard = log.sound & ~dry & ~quiet & ~wild
    flat = flat_cement(case, log, np.where(heard, log.amplitude / free.values, np.nan))
    heard &= ~flat
    full, slurries = full_bond(case, log, rings, free, heard)
    too_loud = free.values > _MOST_FREE_PIPE_OVER_WAVEFORM * quantile(log.loudness, _LOUD)
    misfit = (free.values <= full.values) | (log.from_waveform & too_loud)
    invalid = {
        faults.ABOVE_FLUID: dry,
        faults.NO_SIGNAL: quiet,
        **{reason: rows & ~dry & ~quiet for reason, rows in log.faults.items()},
        faults.UNCALIBRATED: heard & np.isnan(free.values),
        faults.MISFIT: heard & misfit,
    }
    invalid[faults.IMPOSSIBLE] |= wild
    invalid[faults.STANDING] |= flat
    span = np.log(free.values / np.where(misfit, np.nan, full.values))
    valid = heard & np.isfinite(free.values) & ~misfit
    return MeasuredSonic(log, free, full, span, heard, valid, _unchecked(case, log, free, full), invalid, slurries)


def _unchecked(case: Case, log: SonicLog, free: Level, full: Level) -> Mask:
    """A curve that was recorded at a fraction of its gain looks like good cement, and only other evidence can tell."""
    ringing = running_median(log.ringing, rows_in(log.depth_m, _RINGING_WINDOW_M))
    backed = (ringing < _BONDED_RINGING) | (case.setting_at(CONFIRMED, log.depth_m) > 0)
    return free.assumed & full.assumed & ~backed & (log.gauge.kind == "millivolts")


def measure_map(case: Case) -> MeasuredMap:
    """Read the impedance map of a case, and classify its pixels."""
    image = read_map(case)
    return MeasuredMap(image, classify(case, image), image.faults)
