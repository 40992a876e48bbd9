"""How far to trust the physics, the learned cut-offs and the forest at each cut, by validation."""

from itertools import product

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.learning.methods.default.cutoffs import over
from cemcore.learning.methods.default.metres import Metres

PHYSICS_ALONE = np.array([1.0, 0.0, 0.0])
_STEPS = 4
_BLENDS = np.array([each for each in product(range(_STEPS + 1), repeat=3) if sum(each) == _STEPS]) / _STEPS

# These were chosen on simulated wells.
_SOFTNESS = 0.05  # of probability: a near miss costs a little, which makes the choice of a blend less noisy
_EVIDENCE_M = 4.0  # so many more wrong metres make a blend e times less likely
_PHYSICS_PRIOR = 1.0  # before any labels, physics alone is e to this power times as likely as a blend without it
_ONE_WELL_HANDICAP = 0.01  # of the metres: within one well, a forest flatters itself with what will not carry over
# Learning must beat the physics by the first number of standard errors to count at all, and by the second to count in
# full. They are the one-sided 2.3% and 1% points of the normal distribution.
_SIGNIFICANT = (2.0, 2.33)


def weigh(answers: Floats, metres: Metres) -> Floats:
    """Return cuts by learners. `answers` is metres by cuts by learners, the physics first.

    Each cut gets the mean of all blends, weighted by how well each validates. The result then gives way to the physics,
    unless it gains in enough separate stretches for that to be no accident.
    """
    labels = metres.labels[metres.validated]
    is_over = labels[:, None] > np.arange(1, answers.shape[1] + 1)
    shares = np.array([_costs(answers @ blend, is_over).mean(axis=0) for blend in _BLENDS]).T
    shares += _lost_class_costs(answers[..., 0], labels)[:, None] * (_BLENDS[:, 0] < 1)
    if not metres.across_wells:
        shares += _ONE_WELL_HANDICAP * _BLENDS[:, 2]
    costs = shares * len(metres.labels)
    scores = _PHYSICS_PRIOR * _BLENDS[:, 0] - costs / _EVIDENCE_M
    likelihood = np.exp(scores - scores.max(axis=1, keepdims=True))
    weights = likelihood @ _BLENDS / likelihood.sum(axis=1, keepdims=True)

    gains = _costs(answers[..., 0], is_over) - _costs((answers * weights).sum(axis=2), is_over)
    by_stretch = np.bincount(metres.stretch[metres.validated], gains.sum(axis=1))
    standard_errors = by_stretch.sum() / np.sqrt(1 + (by_stretch**2).sum())
    trust = np.interp(standard_errors, _SIGNIFICANT, (0, 1))
    return trust * weights + (1 - trust) * PHYSICS_ALONE


def _costs(probabilities: Floats, is_over: Mask) -> Floats:
    says_over = over(probabilities, np.array(0.5), _SOFTNESS)
    return np.where(is_over, 1 - says_over, says_over)


def _lost_class_costs(physics: Floats, labels: Ints) -> Floats:
    """Estimate for each cut what learning it would cost in a class beside it that nobody labelled.

    Validation cannot see that cost. Such a class is taken to be as common as any other, and to lie where the physics
    puts it with the odds that the physics gets two labelled metres right: one for each of its boundaries.
    """
    classes = physics.shape[1] + 1
    unlabelled = np.bincount(labels, minlength=classes + 1)[1:] == 0
    agreement = np.mean(1 + (physics >= 0.5).sum(axis=1) == labels)
    return (unlabelled[:-1] | unlabelled[1:]) * agreement**2 / classes
