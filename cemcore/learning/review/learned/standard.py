"""The team's standard in words: for each class, one or two thresholds that its labels follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset
from cemcore.learning.methods.default.thresholds import best_thresholds
from cemcore.learning.methods.inputs import directions, input_names
from cemcore.learning.review.learned.measures import INDEX, Measure, as_measured, family, graded_by, measure, pooled

# A rule leaves the scale's measure, or gains a second condition, only to mend so many wrong metres. Our choice
_MENDED_SHARE, _MENDED_M = 0.3, 15
_LOOSE = 0.05  # the share of a class's metres that may fail the first guess at a condition


@dataclass(frozen=True)
class Condition:
    """A feature is at least `value` or, if less of it means better cement, at most. It is in the measure's unit."""

    feature: str
    measure: Measure
    at_least: bool
    value: float

    def __str__(self) -> str:
        return f"{self.measure.title} {'≥' if self.at_least else '≤'} {self.measure.format(self.value)}"

    def holds(self, features: pl.DataFrame) -> Mask:
        values = features[self.feature].to_numpy() * self.measure.factor
        return values >= self.value if self.at_least else values <= self.value


@dataclass(frozen=True)
class Rule:
    """The team says `label` or better where all the conditions hold. Each fit is a share of the labelled metres."""

    label: int
    conditions: tuple[Condition, ...]
    fit: float
    by_scale: Condition
    scale_fit: float


@dataclass(frozen=True)
class Standard:
    """The rules, and the share of the `metres` that they and the scale's cut-offs put in the labelled class."""

    rules: tuple[Rule, ...]
    metres: int
    fit: float
    scale_fit: float


def describe_standard(datasets: Sequence[Dataset], scale: Scale) -> Standard:
    """Find a rule for each labelled class but the worst. They describe the labels, and grade nothing."""
    on_scale, source = pooled(datasets), datasets[0].source
    features, (stated, cutoffs) = as_measured(on_scale, source, scale), graded_by(on_scale, source, scale)
    by_cutoffs = scale.grade(np.nan_to_num(on_scale[INDEX].to_numpy()), source)
    labels = np.concatenate([each.targets[each.targets > 0] for each in datasets])
    worst, *better = np.unique(labels).tolist()
    rules, by_rules, still = [], np.full(len(labels), worst), np.ones(len(labels), bool)
    for label in better:
        conditions = _conditions(features, labels >= label, source, stated)
        by_scale = Condition(stated, measure(stated, source), stated == INDEX, cutoffs[label - 2])
        holds = _all(conditions, features)
        fit, scale_fit = (_share(each, labels >= label) for each in (holds, by_cutoffs >= label))
        rules.append(Rule(label, conditions, fit, by_scale, scale_fit))
        still &= holds
        by_rules[still] = label
    return Standard(tuple(rules), len(labels), _share(by_rules, labels), _share(by_cutoffs, labels))


def _conditions(features: pl.DataFrame, wanted: Mask, source: str, stated: str) -> tuple[Condition, ...]:
    """Return the simplest rule that no other beats clearly: on the `stated` feature, on another, or on two."""
    names = [name for name in input_names(features) if name == family(name) and features[name].count()]
    signs = {name: sign for name, sign in zip(names, directions(names).tolist(), strict=True) if sign}

    def fitted(name: str, given: Sequence[Condition] = ()) -> Condition:
        rows, named = _all(given, features), measure(name, source)
        threshold = _threshold(features[name].to_numpy()[rows] * signs[name], wanted[rows]) * signs[name]
        return Condition(name, named, signs[name] > 0, round(threshold * named.factor, named.digits))

    def wrong_m(rule: Sequence[Condition]) -> int:
        return int(np.count_nonzero(_all(rule, features) != wanted))

    def simpler(rule: tuple[Condition, ...], rivals: Sequence[tuple[Condition, ...]]) -> tuple[Condition, ...]:
        best = min(rivals, key=wrong_m, default=rule)
        return best if wrong_m(rule) - wrong_m(best) >= max(_MENDED_SHARE * wrong_m(rule), _MENDED_M) else rule

    def pair(first: Condition, name: str) -> tuple[Condition, ...]:
        """Fit the two in turn. Alone, the first is too strict, so it starts where nearly all wanted metres pass."""
        values = features[first.feature].filter(wanted) * first.measure.factor
        loose = replace(first, value=values.quantile(_LOOSE if first.at_least else 1 - _LOOSE) or 0.0)
        first = fitted(first.feature, [fitted(name, [loose])])
        return first, fitted(name, [first])

    usual = fitted(stated)
    single = simpler((usual,), [(fitted(name),) for name in signs])
    firsts = dict.fromkeys((usual, *single))
    return simpler(single, [pair(first, name) for first in firsts for name in signs if name != first.feature])


def _threshold(values: Floats, wanted: Mask) -> float:
    """Return the value from which metres are best taken as wanted. It stays within the values, so it can be written."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return 0.0
    rows = known[values[known].argsort()]
    threshold, _ = best_thresholds(values[rows], wanted[rows])
    return float(np.clip(threshold, values[rows[0]], values[rows[-1]]))


def _all(conditions: Sequence[Condition], features: pl.DataFrame) -> Mask:
    return np.all([np.ones(features.height, bool), *(each.holds(features) for each in conditions)], axis=0)


def _share(said: Mask | Ints, labelled: Mask | Ints) -> float:
    return float(np.mean(said == labelled))
