"""How far to trust the physics, the learned cut-offs and the forest at each cut, by validation."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.learning.methods.default.metres import Metres
from cemcore.learning.methods.default.thresholds import FALSE_GOOD_COST, over, over_cuts

_PHYSICS_ALONE = np.array([1.0, 0.0, 0.0])
_STEPS = 4
_BLENDS = np.array([each for each in product(range(_STEPS + 1), repeat=3) if sum(each) == _STEPS]) / _STEPS

# These were chosen on simulated wells and on the Volve map.
_SOFTNESS = 0.05  # of probability: a near miss costs a little, which makes the choice of a blend less noisy
_EVIDENCE_M = 3.0  # so many more wrong metres make a blend e times less likely
_COMMON_CLASS = 0.05  # of the labelled metres: all classes with more count alike in the physics' agreement with them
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
    labels, by_physics, classes = metres.labels[metres.validated], median_class(answers[..., 0]), answers.shape[1] + 1
    is_over, agreement = over_cuts(labels, classes).T, _agreement(by_physics, labels)
    shares = _blend_costs(answers, is_over) / len(labels)
    shares += _lost_class_costs(by_physics, labels, agreement, classes)[:, None] * (_BLENDS[:, 0] < 1)
    prior = np.interp(agreement, _AGREEMENT, _PHYSICS_PRIOR) * _BLENDS[:, 0]
    scores = prior - shares * len(metres.labels) / _EVIDENCE_M
    likelihood = np.exp(scores - scores.max(axis=1, keepdims=True))
    weights = likelihood @ _BLENDS / likelihood.sum(axis=1, keepdims=True)

    gains = _costs(answers[..., 0], is_over) - _costs(blended(answers, weights), is_over)
    by_stretch = np.bincount(metres.stretch[metres.validated], gains.sum(axis=1))
    standard_errors = by_stretch.sum() / np.sqrt(1 + (by_stretch**2).sum())
    wells = metres.well.max() + 1 if metres.across_wells else 1
    needed = np.interp(agreement, _AGREEMENT, _STANDARD_ERRORS) * np.interp(wells, _WELLS, (1, 0))
    beyond_chance = standard_errors - needed
    trust = np.clip(beyond_chance / _MORE_STANDARD_ERRORS, 0, 1) * np.interp(len(metres.labels), _LABELLED_M, (0, 1))
    return trust * weights + (1 - trust) * _PHYSICS_ALONE


def blended(answers: Floats, weights: Floats) -> Floats:
    """Blend the learners at each cut. Where two cuts contradict each other, the worse grade wins."""
    return np.minimum.accumulate(np.einsum("mcl,cl->mc", answers, weights), axis=1)


def recalibrated(physics: Sequence[Floats], metres: Metres) -> Floats:
    """Choose for each well the physical answers that fit its labels best. Folds of whole wells get the first."""
    labels, well = metres.labels[metres.validated], metres.well[metres.validated]
    is_over = over_cuts(labels, physics[0].shape[1] + 1).T
    best = np.argmin([np.bincount(well, _costs(each, is_over).sum(axis=1)) for each in physics], axis=0)[well]
    best[len(metres.labels) :] = 0
    return np.array(physics)[best, np.arange(len(labels))]


def median_class(probabilities: Floats) -> Ints:
    """Return the median class of each metre."""
    return 1 + (probabilities >= 0.5).sum(axis=1)


def _agreement(grades: Ints, labels: Ints) -> float:
    """Return the balanced accuracy, so that a long free pipe, which anyone gets right, does not speak for the rest.

    It is balanced by the labels and by the grades, and the higher counts. Stray labels lower only the first, and a
    class that was left unlabelled only the second, but a standard of the team's own lowers both.
    """

    def balanced(classes: Ints) -> float:
        counts = np.bincount(classes)[classes]
        return float(np.average(grades == labels, weights=np.minimum(1, _COMMON_CLASS * len(labels) / counts)))

    return max(balanced(labels), balanced(grades))


def _costs(probabilities: Floats, is_over: Mask) -> Floats:
    """Return about 0 where an answer is on the right side of its cut. Too good and too poor a one cost 1 on average."""
    says_over = over(probabilities, 0.5, _SOFTNESS)
    return np.where(is_over, 1 - says_over, FALSE_GOOD_COST * says_over) * (2 / (1 + FALSE_GOOD_COST))


def _blend_costs(answers: Floats, is_over: Mask) -> Floats:
    """Return cuts by blends. Metres on which the learners agree cost every blend the same, and are left out."""
    physics, cutoffs, forest = np.moveaxis(answers, 2, 0)
    rows, cuts = np.nonzero(np.abs(cutoffs - physics) + np.abs(forest - physics) > _SOFTNESS)
    costs = _costs(answers[rows, cuts] @ _BLENDS.T, is_over[rows, cuts, None])
    return np.eye(answers.shape[1])[cuts].T @ costs


def _lost_class_costs(by_physics: Ints, labels: Ints, agreement: float, classes: int) -> Floats:
    """Estimate for each cut what learning it would cost in a class beside it that nobody labelled.

    Validation cannot see that cost. Such a class is taken to be as common as any other, and to lie where the physics
    puts it with the odds that the physics gets two labelled metres right: one for each of its boundaries. But if the
    team has had such cement before it, and differs with the physics at large, the class is not part of its standard.
    """
    labelled, found = (np.bincount(each, minlength=classes + 1)[1:] for each in (labels, by_physics))
    is_real = np.where(found > _SEEN_SHARE * len(labels), np.interp(agreement, _AGREEMENT, _CLASS_IS_REAL), 1)
    costs = (labelled == 0) * is_real * agreement**2 / classes
    return costs[:-1] + costs[1:]
