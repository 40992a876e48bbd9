"""How far to trust the physics, the learned cut-offs and the forest at each cut, by validation."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from cemcore.domain.arrays import Floats, Ints
from cemcore.learning.methods.default.cutoffs import over
from cemcore.learning.methods.default.metres import Metres

_PHYSICS_ALONE = np.array([1.0, 0.0, 0.0])
_STEPS = 4
_BLENDS = np.array([each for each in product(range(_STEPS + 1), repeat=3) if sum(each) == _STEPS]) / _STEPS

# These were chosen on simulated wells and on the Volve map.
_SOFTNESS = 0.05  # of probability: a near miss costs a little, which makes the choice of a blend less noisy
_EVIDENCE_M = 4.0  # so many more wrong metres make a blend e times less likely
_ONE_WELL_HANDICAP = 0.01  # of the metres: within one well, a forest flatters itself with what will not carry over
_SEEN_SHARE = 0.03  # of the labelled metres: with more in a class by the physics, the team has had it before it
_LABELLED_M = (35, 60)  # up to the first, labels may be one odd stretch and teach nothing; from the second, they count

# The physics has no credit where it matches the first share of the labels, and full credit from the second. The other
# three pairs hold at those two ends.
_AGREEMENT = (0.5, 0.8)
_PHYSICS_PRIOR = (-2.0, 1.0)  # the log odds of physics alone against a blend without it, before validation
_CLASS_IS_REAL = (-1.0, 1.0)  # whether a class is to be kept that the physics finds where the team wrote others
_STANDARD_ERRORS = (0.4, 2.0)  # by which learning must beat the physics to count at all
_MORE_STANDARD_ERRORS = 0.4  # and by how many more to count in full
_WELLS = (2, 6)  # less is asked from the first number of wells on, and any gain counts from the second


def weigh(answers: Floats, metres: Metres) -> Floats:
    """Return cuts by learners: the mean of all blends, weighted by how well each validates.

    `answers` is validated metres by cuts by learners, the physics first. The result gives way to the physics, unless it
    gains in too many separate stretches for that to be an accident.
    """
    labels = metres.labels[metres.validated]
    agreement = _agreement(answers[..., 0], labels)
    blends = (_BLENDS @ answers.reshape(-1, 3).T).astype(np.float32).reshape(len(_BLENDS), len(labels), -1)
    shares = (np.ones(len(labels)) @ _costs(blends, labels)).T / len(labels)
    shares += _lost_class_costs(answers[..., 0], labels)[:, None] * (_BLENDS[:, 0] < 1)
    if not metres.across_wells:
        shares += _ONE_WELL_HANDICAP * _BLENDS[:, 2]
    prior = np.interp(agreement, _AGREEMENT, _PHYSICS_PRIOR) * _BLENDS[:, 0]
    scores = prior - shares * len(metres.labels) / _EVIDENCE_M
    likelihood = np.exp(scores - scores.max(axis=1, keepdims=True))
    weights = likelihood @ _BLENDS / likelihood.sum(axis=1, keepdims=True)

    gains = _costs(answers[..., 0], labels) - _costs(blended(answers, weights), labels)
    by_stretch = np.bincount(metres.stretch[metres.validated], gains.sum(axis=1))
    standard_errors = by_stretch.sum() / np.sqrt(1 + (by_stretch**2).sum())
    wells = metres.well.max() + 1 if metres.across_wells else 1
    needed = np.interp(agreement, _AGREEMENT, _STANDARD_ERRORS) * np.interp(wells, _WELLS, (1, 0))
    beyond_chance = standard_errors - needed
    trust = np.clip(beyond_chance / _MORE_STANDARD_ERRORS, 0, 1) * np.interp(len(metres.labels), _LABELLED_M, (0, 1))
    return trust * weights + (1 - trust) * _PHYSICS_ALONE


def blended(answers: Floats, weights: Floats) -> Floats:
    """Blend the learners at each cut. Where two cuts contradict each other, the worse grade wins."""
    return np.minimum.accumulate((answers * weights).sum(axis=2), axis=1)


def recalibrated(physics: Sequence[Floats], metres: Metres) -> Floats:
    """Choose for each well the physical answers that fit its labels best. Folds of whole wells get the first."""
    labels, well = metres.labels[metres.validated], metres.well[metres.validated]
    best = np.argmin([np.bincount(well, _costs(each, labels).sum(axis=1)) for each in physics], axis=0)[well]
    best[len(metres.labels) :] = 0
    return np.array(physics)[best, np.arange(len(labels))]


def median_class(probabilities: Floats) -> Ints:
    """Return the median class of each metre."""
    return 1 + (probabilities >= 0.5).sum(axis=1)


def _agreement(probabilities: Floats, labels: Ints) -> float:
    return float(np.mean(median_class(probabilities) == labels))


def _costs(probabilities: Floats, labels: Ints) -> Floats:
    """Return metres by cuts: about 1 where the answer is on the wrong side of the cut, and about 0 elsewhere."""
    says_over = over(probabilities, 0.5, _SOFTNESS)
    return np.where(labels[:, None] > np.arange(1, probabilities.shape[-1] + 1), 1 - says_over, says_over)


def _lost_class_costs(physics: Floats, labels: Ints) -> Floats:
    """Estimate for each cut what learning it would cost in a class beside it that nobody labelled.

    Validation cannot see that cost. Such a class is taken to be as common as any other, and to lie where the physics
    puts it with the odds that the physics gets two labelled metres right: one for each of its boundaries. But if the
    team has had such cement before it, and differs with the physics at large, the class is not part of its standard.
    """
    classes, agreement = physics.shape[1] + 1, _agreement(physics, labels)
    labelled, found = (np.bincount(each, minlength=classes + 1)[1:] for each in (labels, median_class(physics)))
    is_real = np.where(found > _SEEN_SHARE * len(labels), np.interp(agreement, _AGREEMENT, _CLASS_IS_REAL), 1)
    costs = (labelled == 0) * is_real * agreement**2 / classes
    return costs[:-1] + costs[1:]
