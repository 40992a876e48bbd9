"""Departures from an interval that the expert trusts, at a chosen false rate. After Katz et al."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from cemcore.analysis.anomalies.anomaly_types import TYPES
from cemcore.analysis.anomalies.bootstrap import Roc, TypeTest, block_rows, roc_bands, type_p_value
from cemcore.analysis.anomalies.one_class import CLASSIFIERS, classify
from cemcore.analysis.curves import Curves, complete_rows, spans, within
from cemcore.analysis.sampling import Scaling, sample
from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Channel
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.signals.depth import resample, step_m, stretches

LEAST_RECORDS = 10
FITTED_ROWS = 1000  # sparsity is quadratic
LEVEL = 0.05
_FOLDS = 10


@dataclass(frozen=True)
class AnomalySettings:
    """With no `trusted` interval, the most typical fifth of the log; with no `examined` one, all the rest.

    `sought` is a key of `TYPES`, and `signs` overrule its own. The known anomalies, for the ROC curves, are the
    tags of the `cause` or, with none, all the case's tags but label errors.
    """

    trusted: Sequence[Interval] = ()
    curves: Sequence[str] = ()
    false_rate: float = 0.05
    classifier: str = "distance"
    sought: str | None = None
    signs: Mapping[str, int] = field(default_factory=dict)
    examined: Interval | None = None
    cause: str | None = None

    def __post_init__(self) -> None:
        if not 0.001 <= self.false_rate <= 0.5:
            raise InputError(f"The false rate must be from 0.001 to 0.5 (0.2 is 20%), not {self.false_rate:g}.")
        if self.classifier not in CLASSIFIERS:
            raise InputError(f"There is no classifier {self.classifier!r}. They are: {', '.join(CLASSIFIERS)}.")
        if self.sought not in (None, *TYPES):
            raise InputError(f"There is no anomaly type {self.sought!r}. The types are: {', '.join(TYPES)}.")


@dataclass(frozen=True)
class Departure(Interval):
    """A stretch of flagged rows, and the curve that departs most there, in standard deviations of the trusted rows."""

    curve: str
    deviations: float


@dataclass(frozen=True, eq=False)
class Anomalies:
    """`rows` has `depth_m`, `trusted` (0 or 1) and each classifier's score, which flags a row above its cut-off."""

    settings: AnomalySettings
    signs: dict[str, int]
    cutoffs: dict[str, float]
    departures: list[Departure]
    roc: list[Roc]
    type_test: TypeTest | None
    notes: list[str]
    rows: pl.DataFrame

    @property
    def scores(self) -> pl.DataFrame:
        score, trusted = pl.col(self.settings.classifier), pl.col("trusted") == 1
        flagged = (score > self.cutoffs[self.settings.classifier]) & ~trusted
        return self.rows.select("depth_m", score=score, flagged=flagged, trusted=trusted)

    def flagged_share(self, classifier: str) -> float:
        """Of the examined rows."""
        return float(np.mean(self.rows.filter(trusted=0)[classifier].to_numpy() > self.cutoffs[classifier]))

    @property
    def headline(self) -> str:
        share, rate = self.flagged_share(self.settings.classifier), self.settings.false_rate
        return (
            f"{share:.1%} of the examined rows depart from the trusted ones. Chance alone would give {100 * rate:g}%."
        )

    @property
    def type_sentence(self) -> str:
        if not self.settings.sought:
            return "No type can be tested, since that needs two slownesses, a transit time or an impedance map."
        title, test = TYPES[self.settings.sought].title, self.type_test
        if not test:
            return f"{title} cannot be tested: nothing is flagged, or the quantity that shows it was not logged there."
        verdict = f"They fit {title.lower()}" if test.p_value < LEVEL else f"There is no evidence of {title.lower()}"
        detected, trusted = (f"{value:.3g} {test.unit}".strip() for value in (test.detected, test.trusted))
        p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
        return f"{verdict} ({p_value}): {test.quantity} is {detected} in the departures, and {trusted} where trusted."


def find_anomalies(
    curves: Curves,
    settings: AnomalySettings,
    known: Sequence[Interval] = (),
    moved: Mapping[str, int] | None = None,
    quantity: Channel | None = None,
) -> Anomalies:
    """`known` anomalies are never trusted. `moved` is the way that the type moves each curve, the `quantity` too."""
    from threadpoolctl import threadpool_limits

    values = curves.prepared(curves.logarithmic)
    tagged = within(curves.depth_m, known)
    complete, notes = complete_rows(values), []
    if not settings.trusted and (complete & ~tagged).sum() >= LEAST_RECORDS:
        settings = replace(settings, trusted=_typical(curves.depth_m[complete & ~tagged], values[complete & ~tagged]))
        notes.append("No interval was marked as trusted, so the most typical fifth of the log stands in. Check it.")
    trusted = within(curves.depth_m, settings.trusted) & ~tagged
    examined = within(curves.depth_m, [settings.examined]) if settings.examined else True
    used = complete & (trusted | examined)
    depth_m, values, trusted, tagged = curves.depth_m[used], values[used], trusted[used], tagged[used]
    for count, where in ((trusted.sum(), "that are trusted and untagged"), ((~trusted).sum(), "to examine")):
        if count < LEAST_RECORDS:
            raise InputError(
                f"The search needs {LEAST_RECORDS} rows with all of {', '.join(curves.names)} {where}, "
                f"and {curves.case} has {count}. Change the trusted interval, or choose fewer curves."
            )
    values, block = Scaling.of(values)(values).clip(-1e3, 1e3), block_rows(values[trusted])
    moved = moved or {}
    signs = np.array([{**moved, **settings.signs}.get(name, 0) for name in curves.names])
    if not signs.any():
        signs -= 1
        notes.append("No type or direction applies to these curves, so divergence seeks low values of them all.")
    with threadpool_limits(1):
        scores = _cross_fitted(values, trusted, signs, block)
        roc = roc_bands(values[trusted], values[tagged], signs, block) if tagged.sum() >= LEAST_RECORDS else []
    # A new regular record is as likely to rank anywhere among the trusted ones, hence the quantile at (n + 1).
    rank = 1 - settings.false_rate
    cutoffs = {name: float(np.quantile(each[trusted], rank, method="weibull")) for name, each in scores.items()}
    flagged = scores[settings.classifier] > cutoffs[settings.classifier]

    test = _type_test(quantity, moved[quantity.name], depth_m, flagged, trusted) if quantity else None
    departures = _departures(curves.names, depth_m, values, trusted, flagged & ~trusted)
    rows = pl.DataFrame({"depth_m": depth_m, "trusted": trusted.astype(float), **scores})
    notes += _notes(trusted, settings)
    used_signs = dict(zip(curves.names, signs.tolist(), strict=True))
    return Anomalies(replace(settings, curves=curves.names), used_signs, cutoffs, departures, roc, test, notes, rows)


def _typical(depth_m: Floats, values: Floats) -> list[Interval]:
    length = max(len(values) // 5, LEAST_RECORDS)
    total = np.r_[0, np.linalg.norm(Scaling.of(values)(values), axis=1).cumsum()]
    start = int((total[length:] - total[:-length]).argmin())
    return spans(depth_m, [slice(start, start + length)])


def _cross_fitted(values: Floats, trusted: Mask, signs: Ints, block: int) -> dict[str, Floats]:
    """Each block is scored by classifiers that never saw it. A record alone is too like its neighbours."""
    folds = np.where(trusted, trusted.cumsum() - 1, (~trusted).cumsum() - 1) // block % _FOLDS
    scores: dict[str, Floats] = {name: np.zeros(len(values)) for name in CLASSIFIERS}
    for fold in np.unique(folds):
        unknown = ~trusted & (folds != fold)
        if not unknown.any():  # all that is examined is shorter than a block
            unknown = ~trusted
        sets = (sample(np.flatnonzero(rows), FITTED_ROWS) for rows in (trusted & (folds != fold), unknown))
        training, others = (values[None, rows] for rows in sets)
        for name, part in classify(training, others, values[None, folds == fold], signs).items():
            scores[name][folds == fold] = part[0]
    return scores


def _type_test(channel: Channel, sign: int, depth_m: Floats, flagged: Mask, trusted: Mask) -> TypeTest | None:
    values = resample(channel.depth_m, channel.values, depth_m)
    known = np.isfinite(values)
    values, flagged, trusted = values[known], flagged[known], trusted[known]
    if min(trusted.sum(), (~trusted).sum()) < LEAST_RECORDS or not (flagged & ~trusted).any():
        return None
    block = block_rows(np.column_stack([values, flagged])[trusted])
    means = float(values[flagged & ~trusted].mean()), float(values[trusted].mean())
    return TypeTest(channel.name, channel.unit, *means, type_p_value(sign * values, flagged, trusted, block))


def _departures(names: list[str], depth_m: Floats, values: Floats, trusted: Mask, flagged: Mask) -> list[Departure]:
    """The greatest first, by length times size."""
    deviations = (values - values[trusted].mean(axis=0)) / np.maximum(values[trusted].std(axis=0), 0.01)
    parts, found = stretches(depth_m, flagged, gap_m=3 * step_m(depth_m)), []
    for part, span in zip(parts, spans(depth_m, parts), strict=True):
        means = deviations[part][flagged[part]].mean(axis=0)
        column = np.abs(means).argmax()
        found.append(Departure(span.top_m, span.bottom_m, names[column], float(means[column])))
    return sorted(found, key=lambda each: -each.length_m * abs(each.deviations))


def _notes(trusted: Mask, settings: AnomalySettings) -> list[str]:
    count, notes = int(trusted.sum()), []
    if count > FITTED_ROWS:
        notes.append(f"The classifiers were fitted on a sample of {FITTED_ROWS:,} of the {count:,} trusted rows.")
    if (count + 1) * settings.false_rate < 1:
        notes.append(f"{count} trusted rows allow no false rate under {1 / (count + 1):.1%}. Trust a longer interval.")
    return notes
