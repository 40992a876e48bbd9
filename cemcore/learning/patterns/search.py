"""Finding the intervals that look like an example.

A range has its pattern in one log, and ordinary cement in the others. So a match must depart from the usual in the ways
that the example does most, and the rest is all but passed over.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Source
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval, covered_share
from cemcore.learning.patterns.tables import Texture, Whitening, running_means
from cemcore.learning.patterns.texture import LEVEL

# These were chosen on patterns planted in simulated wells.
_EMPHASIS = 4  # a departure counts by this power of its size
# The likeness at each ratio of a match's departure to the example's. More of it is nearly as good.
_RATIOS, _LIKENESS = (-0.5, 1, 4), (-0.5, 1, 0.8)
_OVERALL_SHARE = 0.15  # of the score, which goes to likeness in every respect
_SHAPES = 3  # the cosines that describe a curve over a range: its rise, its bow and its swing
_SAME_PATTERN = 0.92  # of a match's score: it goes on for as long as the score stays this high
_RESEMBLING = 0.2  # the score from which a depth may hold the pattern, and so does not show what is usual
_SAMPLED_CASES = 20  # enough to show what is usual


@dataclass(frozen=True)
class Match(Interval):
    """An interval like the example. The score is 1 for its very twin, and 0 for no more alike than ordinary depth."""

    case: str
    score: float


def most_alike(
    own: Texture,
    example: Interval,
    textures: Sequence[Texture],
    most: int = 20,
    source: Source = "combined",
    curve: str | None = None,
) -> list[Match]:
    """Return the best matches in all the textures. They overlap neither the example nor each other.

    With the `curve_key` of a curve, only that is compared.
    """
    names = [name for name, of in zip(own.names, own.sources, strict=True) if source in (of, "combined")]
    if curve:
        names = [name for name in own.names if name.rpartition(".")[0] == curve]
    covered = covered_share([example], own.tops_m)
    rows = np.flatnonzero((covered > 0) & (covered >= min(0.5, covered.max(initial=0))))
    length = len(rows)
    if not length or np.isnan((in_own_case := _windows(own, names, length))[rows[0]]).all():
        log = "" if source == "combined" else f"{source} "
        raise InputError(f"{own.case} has no {log}readings in that range to compare.")

    described = [*names, *(name for name in names if name.endswith(LEVEL) for _ in range(_SHAPES))]
    others = [each for each in textures if each.case != own.case]
    sampled = [_windows(each, names, length) for each in others[:: 1 + len(others) // _SAMPLED_CASES]]
    whitening, logged = _whitening([in_own_case, *sampled], described, rows[0]), np.isfinite(in_own_case[rows[0]])
    wanted = whitening.departures(in_own_case)[rows[0], logged]
    matches: list[Match] = []
    for each in textures:
        scores = _scores(whitening.departures(_windows(each, names, length))[:, logged], wanted)
        if each.case == own.case:
            touched = np.flatnonzero(covered > 0)
            scores[max(0, touched[0] - length + 1) : touched[-1] + 1] = 0
        matches += _peaks(each, scores, length, most)
    return sorted(matches, key=lambda match: -match.score)[:most]


def _whitening(cases: Sequence[Floats], names: Sequence[str], example: int) -> Whitening:
    """Measure what is usual apart from the example, a row of the first case. Or a common pattern would hide itself."""
    whitening = Whitening.of(cases, names)
    wanted = whitening.departures(cases[0])[example]
    rest = [each[_scores(whitening.departures(each), wanted) < _RESEMBLING] for each in cases]
    return Whitening.of(rest, names) if 2 * sum(map(len, rest)) > sum(map(len, cases)) else whitening


def _scores(found: Floats, wanted: Floats) -> Floats:
    weights = np.abs(wanted, dtype=float) ** _EMPHASIS
    counted = weights > 1e-3 * weights.max()
    likeness = np.interp(found[:, counted] / wanted[counted], _RATIOS, _LIKENESS) @ weights[counted]
    overall = 2 * found @ wanted / (np.einsum("ij,ij->i", found, found) + wanted @ wanted + 1e-9)
    return (1 - _OVERALL_SHARE) * likeness / (weights[counted].sum() + 1e-30) + _OVERALL_SHARE * overall


def _windows(texture: Texture, names: Sequence[str], length: int) -> Floats:
    """Describe each run of `length` metres by its mean texture, and then by the shape of each curve."""
    values = texture.columns(names)
    levels = values[:, np.array([name.endswith(LEVEL) for name in names], bool)]
    if len(values) < length:
        return np.zeros((0, len(names) + _SHAPES * levels.shape[1]))
    cosines = np.cos(np.pi * np.outer(np.arange(length) + 0.5, np.arange(1, _SHAPES + 1)) / length) * 2 / length
    cosines[:, length - 1 :] = 0  # too few metres to show them
    shapes = np.lib.stride_tricks.sliding_window_view(levels, length, axis=0) @ cosines.astype(np.float32)
    return np.hstack([running_means(values, length), shapes.reshape(len(shapes), -1)])


def _peaks(texture: Texture, scores: Floats, length: int, most: int) -> Iterator[Match]:
    """Yield the best windows, each stretched for as far as the pattern goes on, up to its own length either way."""
    for _ in range(most):
        if (best := round(float(scores.max(initial=0)), 3)) <= 0:
            return
        peak, ends = int(scores.argmax()), np.r_[-1, np.flatnonzero(scores < _SAME_PATTERN * scores.max()), len(scores)]
        after = np.searchsorted(ends, peak)
        first, last = max(ends[after - 1] + 1, peak - length), min(ends[after] - 1, peak + length)
        scores[max(0, first - length + 1) : last + length] = 0
        yield Match(float(texture.tops_m[first]), float(texture.tops_m[last] + length), texture.case, best)
