"""Each source of one casing section, read and calibrated, with the rows that are invalid and why."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.signals import faults
from cemcore.signals.calibration import Level, free_pipe, full_bond
from cemcore.signals.depth import quantile
from cemcore.signals.materials import Materials, classify
from cemcore.signals.rings import Rings
from cemcore.signals.sonic import SonicLog
from cemcore.signals.ultrasonic import ImpedanceMap, read_map
from cemcore.signals.validity import above_fluid, silent

# A free-pipe value this many times the loudest traces is in mV, while the waveform has a gain of its own. It would
# make all pipe look bonded. Set on our simulator.
_MOST_FREE_PIPE_OVER_WAVEFORM = 30


@dataclass(frozen=True, eq=False)
class MeasuredSonic:
    """A sonic log with its two references. `faults` marks the rows that are invalid for each reason."""

    log: SonicLog
    free: Level
    full: Level
    span: Floats  # the logarithm of free pipe over full bond
    heard: Mask  # rows in which the tool recorded a signal
    valid: Mask  # those of them that the references fit
    faults: Mapping[str, Mask]


@dataclass(frozen=True, eq=False)
class MeasuredMap:
    """An impedance map with the material behind each pixel."""

    image: ImpedanceMap
    materials: Materials
    faults: Mapping[str, Mask]


def measure_sonic(case: Case, log: SonicLog, rings: Rings) -> MeasuredSonic:
    """Calibrate a sonic log. `rings` is what the impedance map shows at its depths."""
    free = free_pipe(case, log, rings)
    logged, dry = np.isfinite(log.amplitude), above_fluid(log, free.values)
    quiet = silent(log, free.values) & ~dry
    heard = logged & ~dry & ~quiet
    full = full_bond(case, log, rings, free, heard)
    too_loud = free.values > _MOST_FREE_PIPE_OVER_WAVEFORM * quantile(log.loudness, 0.95)
    misfit = (free.values <= full.values) | (log.from_waveform & too_loud)
    invalid = {
        faults.ABOVE_FLUID: dry,
        faults.NO_SIGNAL: quiet,
        faults.UNCALIBRATED: heard & np.isnan(free.values),
        faults.MISFIT: heard & misfit,
        faults.NO_DATA: ~logged & ~dry & ~quiet,
    }
    span = np.log(free.values / np.where(misfit, np.nan, full.values))
    return MeasuredSonic(log, free, full, span, heard, heard & np.isfinite(free.values) & ~misfit, invalid)


def measure_map(case: Case) -> MeasuredMap:
    """Read the impedance map of a case, and classify its pixels."""
    image = read_map(case)
    invalid = {faults.FAILED_FITS: image.logged & ~image.valid, faults.NO_DATA: ~image.logged & ~image.valid}
    return MeasuredMap(image, classify(case, image), invalid)
