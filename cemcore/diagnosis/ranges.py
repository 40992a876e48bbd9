"""Each source's grades, tried across the plausible range of its references."""

from dataclasses import dataclass

import numpy as np

from cemcore.diagnosis.pieces import Pieces
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Source
from cemcore.signals.depth import quantile

# Set on our simulator.
_LEAST_CONFIDENCE = 0.6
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
    margin, confidence = context - cutoff, pieces.grade(source, "confidence")
    certain = np.where(np.isnan(confidence), margin >= _NOISE, confidence >= _LEAST_CONFIDENCE)
    if source == "ultrasonic":  # its doubt is that of unseen pixels, which no reference removes
        certain &= ~((doubt > 0) & (margin < doubt))
    holds = (pieces.grade(source) >= scale.isolates_from) & ~((fall > 0) & (margin < fall))
    return Tried(holds, certain, (rise > 0) & (np.fmax(context, corrected) + rise >= cutoff))


def isolating_mv(pieces: Pieces) -> Floats:
    """The highest amplitude that still has the bond index of the isolating class."""
    free, full = (pieces.feature("sonic", name) for name in ("free_pipe_mv", "full_bond_mv"))
    return free * (full / free) ** _cutoff(pieces, "sonic")


def passes_from_mv(pieces: Pieces) -> Floats:
    """The full bond from which each piece is good beyond doubt, even on the lowest plausible free pipe."""
    free, full = (pieces.feature("sonic", name) for name in ("free_pipe_mv", "full_bond_mv"))
    amplitude = free * (full / free) ** np.fmin(*(pieces.feature("sonic", name) for name in ("context", "corrected")))
    lowest = free * pieces.lowest_share("free_pipe_mv")
    return lowest * (amplitude / lowest) ** (1 / (_cutoff(pieces, "sonic") + 2 * _NOISE))


def _cutoff(pieces: Pieces, source: Source) -> float:
    """The index from which the grades isolate: the scale's, unless a model has learned to draw the line elsewhere."""
    scale, grade, index = pieces.evidence.scale, pieces.grade(source), pieces.feature(source, "context")
    cutoff = scale.isolating_cutoff(source)
    if np.isnan(pieces.grade(source, "confidence")).all():
        return cutoff
    best_poor = np.nan_to_num(quantile(index[grade < scale.isolates_from], 1 - _STRAYS), nan=0)
    worst_good = np.nan_to_num(quantile(index[grade >= scale.isolates_from], _STRAYS), nan=1)
    return float(np.clip(cutoff, *sorted((best_poor, worst_good))))
