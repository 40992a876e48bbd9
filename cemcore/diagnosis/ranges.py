"""Each source's grades, tried across the plausible range of its references."""

from dataclasses import dataclass

import numpy as np

from cemcore.diagnosis.pieces import Pieces
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.learning.methods.amplitude_scale import amplitude_in, placed
from cemcore.learning.methods.fusion import fused_features
from cemcore.signals.depth import quantile

# Set on our simulator.
_LEAST_CONFIDENCE = 0.6
_SMOOTHED_CONFIDENCE = 0.45  # a metre that only smoothing has lifted gets no more than this
_NOISE = 0.01  # a grade with no confidence is uncertain this near to the cut-off
_STRAYS = 0.02  # the share of a model's grades that may lie on the wrong side of its own cut-off


@dataclass(frozen=True, eq=False)
class Tried:
    """What one source says of each piece."""

    holds: Mask  # it reads good even on the least favourable references
    certain: Mask  # the grade is not a close call
    could_be_good: Mask  # the most favourable references lift it to the cut-off


def tried(pieces: Pieces, source: Source) -> Tried:
    """Move each piece's index as far as its references could, and see on which side of the cut-off it falls."""
    scale, cutoff = pieces.evidence.scale, _cutoff(pieces, source)
    context, corrected, doubt = (pieces.feature(source, name) for name in ("context", "corrected", "doubt"))
    fall, rise = corrected - pieces.feature(source, "index_low"), pieces.feature(source, "index_high") - corrected
    if source == "sonic" and source in pieces.evidence.features and scale.amplitude_cutoffs:
        amplitude = amplitude_in(pieces.at(pieces.evidence.features[source]), scale.amplitude_unit)
        by_amplitude, (own_fall, own_rise) = np.isfinite(amplitude), _amplitude_range(pieces, amplitude)
        fall, rise = np.where(by_amplitude, own_fall, fall), np.where(by_amplitude, own_rise, rise)
        corrected = np.where(by_amplitude, context, corrected)
    margin, confidence = context - cutoff, pieces.grade(source, "confidence")
    certain = np.where(np.isnan(confidence), margin >= _NOISE, (margin >= 0) & (confidence >= _LEAST_CONFIDENCE))
    if source == "ultrasonic":  # its doubt is that of unseen pixels, which no reference removes
        certain &= ~((doubt > 0) & (margin < doubt))
    holds = (pieces.grade(source) >= scale.isolates_from) & ~((fall > 0) & (margin < fall))
    return Tried(holds, certain, (rise > 0) & (np.fmax(context, corrected) + rise >= cutoff))


def lenient(pieces: Pieces) -> Mask:
    """Find where a model gives a grade that isolates, although the physics reads under the scale's cut-off."""
    scale, features = pieces.evidence.scale, pieces.evidence.features
    meant = pieces.grade("combined", "confidence") > _SMOOTHED_CONFIDENCE
    passed = meant & (pieces.grade("combined") >= scale.isolates_from)
    if not passed.any():  # as with the rules, which have no confidence
        return passed
    if len(features) == len(MEASURED_BY):
        fused = fused_features(features, scale).select("top_m", "context", reason=None)
        short = pieces.at(fused)["context"].to_numpy() < scale.isolating_cutoff("combined")
    else:
        short = np.any([pieces.feature(each, "context") < scale.isolating_cutoff(each) for each in features], axis=0)
    return passed & short


def isolating_mv(pieces: Pieces) -> Floats:
    """The highest amplitude that still has the isolating class."""
    scale = pieces.evidence.scale
    free, full = (pieces.feature("sonic", name) for name in ("free_pipe_mv", "full_bond_mv"))
    if not scale.amplitude_cutoffs:
        return free * (full / free) ** _cutoff(pieces, "sonic")
    cutoff = scale.amplitude_cutoffs[scale.isolates_from - 2]
    return free * cutoff / 100 if scale.amplitude_unit == "%" else np.where(np.isnan(free), np.nan, cutoff)


def passes_from_mv(pieces: Pieces) -> Floats:
    """The full bond from which each piece is good beyond doubt, even on the lowest plausible free pipe."""
    free, full = (pieces.feature("sonic", name) for name in ("free_pipe_mv", "full_bond_mv"))
    amplitude = free * (full / free) ** np.fmin(*(pieces.feature("sonic", name) for name in ("context", "corrected")))
    lowest = free * pieces.plausible_shares("free_pipe_mv")[0]
    if pieces.evidence.scale.amplitude_cutoffs:  # those do not turn on full bond
        return np.full(len(free), np.nan)
    return lowest * (amplitude / lowest) ** (1 / (_cutoff(pieces, "sonic") + 2 * _NOISE))


def _amplitude_range(pieces: Pieces, amplitude: Floats) -> tuple[Floats, Floats]:
    """How far a piece could fall and rise on amplitude cut-offs. Those in mV turn on no reference."""
    scale = pieces.evidence.scale
    lowest, highest = pieces.plausible_shares("free_pipe_mv") if scale.amplitude_unit == "%" else (1.0, 1.0)
    now = placed(amplitude, scale)
    return now - placed(amplitude / lowest, scale), placed(amplitude / highest, scale) - now


def _cutoff(pieces: Pieces, source: Source) -> float:
    """The index from which the grades isolate: the scale's, unless a model has learned to be stricter."""
    scale, grade, index = pieces.evidence.scale, pieces.grade(source), pieces.feature(source, "context")
    cutoff = scale.isolating_cutoff(source)
    if np.isnan(pieces.grade(source, "confidence")).all():
        return cutoff
    best_poor = np.nan_to_num(quantile(index[grade < scale.isolates_from], 1 - _STRAYS), nan=0)
    worst_good = np.nan_to_num(quantile(index[grade >= scale.isolates_from], _STRAYS), nan=1)
    return max(cutoff, float(min(best_poor, worst_good)))
