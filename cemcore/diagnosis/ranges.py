"""Each source's grades, tried across the plausible range of its references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.diagnosis.pieces import Pieces
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.prints import Traced
from cemcore.domain.scales import Scale
from cemcore.domain.settings import Reference
from cemcore.learning.methods.amplitude_scale import QUIETEST, amplitude_in, placed
from cemcore.learning.methods.fusion import fused_features
from cemcore.signals.calibration import bond_index
from cemcore.signals.depth import quantile

# Set on our simulator.
_LEAST_CONFIDENCE = 0.6
_SMOOTHED_CONFIDENCE = 0.45  # a metre that only smoothing has lifted gets no more than this
_NOISE = 0.01  # a grade with no confidence is uncertain this near to the cut-off
_STRAYS = 0.02  # the share of a model's grades that may lie on the wrong side of its own cut-off

_REREAD = 1.1  # our rule of thumb: two people who read one level off a log differ by up to this factor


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
    if source == "sonic" and (traced := pieces.evidence.traced_amplitude):
        fall, rise = np.add((fall, rise), _pixel_range(pieces, traced))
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


def requirement(needed_mv: Floats, references: Sequence[Reference], scale: Scale) -> str:
    """Say what amplitude or attenuation the isolating class needs. It is empty for a log in neither mV nor dB."""
    title, needed_mv = f"Class {scale.title(scale.isolates_from)}", needed_mv[np.isfinite(needed_mv)]
    if len(needed_mv):
        low, high = f"{needed_mv.min():.1f}", f"{needed_mv.max():.1f}"
        if low == high:
            return f"{title} needs an amplitude of {low} mV or less."
        return f"{title} needs an amplitude of at most {low} to {high} mV, as the references change with depth."
    first = {each.key: each.value for each in reversed(references)}
    if not {"free_pipe_db_ft", "full_bond_db_ft"} <= first.keys():
        return ""
    free, full = first["free_pipe_db_ft"], first["full_bond_db_ft"]
    return (
        f"{title} needs an attenuation of {free + scale.isolating_cutoff('sonic') * (full - free):.1f} dB/ft or more."
    )


def flatters(reference: Reference) -> bool:
    """Tell whether a typed reference lies outside its expected range, on the side that makes cement look better."""
    low, high = reference.expected_low, reference.expected_high
    if low is None or high is None:
        return False
    if low == high:  # it was measured
        low, high = low / _REREAD, high * _REREAD
    return reference.value > high if reference.key.endswith("_mv") else reference.value < low


def expected(reference: Reference) -> str:
    """Write the range that was expected for a typed reference."""
    ends = dict.fromkeys(f"{each:.3g}" for each in (reference.expected_low, reference.expected_high))
    return f"{'–'.join(ends)} {reference.unit}".strip()


def _pixel_range(pieces: Pieces, traced: Traced) -> tuple[Floats, Floats]:
    """How far the index could fall and rise if the amplitude on a print were misread by one pixel."""
    scale = pieces.evidence.scale
    free, full = pieces.reference("free_pipe_mv"), pieces.reference("full_bond_mv")
    amplitude = free * pieces.feature("sonic", "free_pipe_share")  # in the print's own unit

    def index(pixels: int) -> Floats:
        moved = (amplitude + pixels * traced.doubt(amplitude)).clip(QUIETEST)
        if not scale.amplitude_cutoffs:
            return bond_index(moved, free, full).clip(0, 1)
        return placed(moved if scale.amplitude_unit == "mV" else 100 * moved / free, scale)

    return np.nan_to_num(index(0) - index(1)), np.nan_to_num(index(-1) - index(0))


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
