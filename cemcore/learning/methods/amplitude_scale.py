"""Grading the sonic log on a scale whose cut-offs are in mV or in per cent of free pipe.

Everything else grades a bond index against `bond_cutoffs`. So an amplitude is placed on that axis, in such a way that
the amplitude cut-offs fall on the bond cut-offs, and the difference from the metre's own index is added to it.
"""

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats
from cemcore.domain.scales import AmplitudeUnit, Scale
from cemcore.signals.rings import FULL_BOND_SHARE

USUAL_DAMPING = 1 / FULL_BOND_SHARE  # free pipe over full bond in neat cement
USUAL_FREE_PIPE: dict[AmplitudeUnit, float] = {"%": 100, "mV": 62}  # the latter in 7 in casing, a rule of thumb
QUIETEST = 1e-3  # an amplitude in any unit is raised to this, as well-bonded pipe can read zero or less


def amplitude_in(sonic: pl.DataFrame, unit: AmplitudeUnit) -> Floats:
    """Return each metre's amplitude. In mV it is NaN for a log that is not in mV."""
    values = sonic["amplitude"] if unit == "mV" else 100 * sonic["free_pipe_share"]
    return values.to_numpy().clip(QUIETEST)


def placed(amplitude: Floats, scale: Scale) -> Floats:
    """Put amplitudes on the axis of the scale's bond cut-offs. Beyond the outer ones, it runs as a bond index does."""
    quietness, cutoffs = -np.log(amplitude), -np.log(scale.amplitude_cutoffs)
    beyond = quietness - quietness.clip(cutoffs[0], cutoffs[-1])
    return (np.interp(quietness, cutoffs, scale.bond_cutoffs) + beyond / np.log(USUAL_DAMPING)).clip(0, 1)


def usual_amplitudes(bond_indices: tuple[float, ...], free_pipe: float) -> tuple[float, ...]:
    """Return the amplitudes at which neat cement has these bond indices, in the unit of `free_pipe`."""
    return tuple(round(free_pipe / USUAL_DAMPING**index, 1) for index in bond_indices)


def lowers_the_bar(old: Scale, new: Scale) -> bool:
    """Say whether cement of the usual kind could isolate on the new scale, and not on the old one."""

    def loudest_share(scale: Scale) -> float:
        if not scale.amplitude_cutoffs:
            return USUAL_DAMPING ** -scale.isolating_cutoff("sonic")
        return scale.amplitude_cutoffs[scale.isolates_from - 2] / USUAL_FREE_PIPE[scale.amplitude_unit]

    less_cover = new.isolating_cutoff("ultrasonic") < old.isolating_cutoff("ultrasonic")
    return less_cover or loudest_share(new) > loudest_share(old)


def on_scale(features: pl.DataFrame, source: str, scale: Scale) -> pl.DataFrame:
    """Return the features with `context`, which the untrained model grades, on the axis of the scale's cut-offs."""
    return features.with_columns(pl.col("context") + pl.Series(index_shift(features, source, scale)))


def index_shift(features: pl.DataFrame, source: str, scale: Scale) -> Floats:
    """Return what to add to each metre's index before it is graded. It is 0 wherever the bond index decides."""
    if source != "sonic" or not scale.amplitude_cutoffs:
        return np.zeros(features.height, np.float32)
    shift = placed(amplitude_in(features, scale.amplitude_unit), scale) - features["index"].to_numpy()
    return np.nan_to_num(shift).astype(np.float32)
