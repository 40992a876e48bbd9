"""Departures from the ranges or the wells that the expert trusts, at a chosen false rate. After Katz et al."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from cemcore.analysis.anomalies.anomaly_types import TYPES
from cemcore.analysis.anomalies.bootstrap import Roc, TypeTest, block_rows, roc_bands, type_p_value
from cemcore.analysis.anomalies.one_class import CLASSIFIERS
from cemcore.analysis.anomalies.reference import LEAST_RECORDS, deviations, typical_ranges, unrepresented_curve
from cemcore.analysis.anomalies.scoring import FITTED_ROWS, score_rows
from cemcore.analysis.curves import Curves, complete_rows, flagged_stretches, marked_spans, within
from cemcore.analysis.sampling import FARTHEST_SCALED, Scaling
from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Channel
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.signals.depth import resample

SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class AnomalySettings:
    """The reference is the `trusted` intervals and the cases named in `wells` or, with neither, a typical fifth of
    the log. With no `examined` interval, all the rest is examined.

    `sought` is a key of `TYPES`, and `signs` overrule its own. The known anomalies, for the ROC curves, are the
    tags of the `cause` or, with none, all the case's tags but label errors.
    """

    trusted: Sequence[Interval] = ()
    curves: Sequence[str] = ()
    false_rate: float = 0.05
    classifier: str = "sparsity"  # a reference of several rocks has no one centre from which to take a distance
    sought: str | None = None
    signs: Mapping[str, int] = field(default_factory=dict)
    examined: Interval | None = None
    cause: str | None = None
    wells: Sequence[str] = ()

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
    """`rows` has `depth_m`, `trusted` (0 or 1) and each classifier's score, which flags a row above its cut-off.

    `unexamined` lists the depths that have too few curves to be scored. If the reference does not represent the log,
    `unrepresented` names the curve that differs most.
    """

    settings: AnomalySettings
    signs: dict[str, int]
    cutoffs: dict[str, float]
    departures: list[Departure]
    roc: list[Roc]
    type_test: TypeTest | None
    notes: list[str]
    rows: pl.DataFrame
    unexamined: list[Interval] = field(default_factory=list)
    unrepresented: str | None = None
    typical: list[Interval] = field(default_factory=list)  # the fifth of the log that stood in, if nothing was trusted

    @property
    def reference(self) -> str:
        """Name what the log was set against."""
        own = ["the ranges marked as trusted"] if self.settings.trusted else []
        return "a typical fifth of the log" if self.typical else " and ".join([*own, *self.settings.wells])

    @property
    def scores(self) -> pl.DataFrame:
        score, trusted = pl.col(self.settings.classifier), pl.col("trusted") == 1
        flagged = (score > self.cutoffs[self.settings.classifier]) & ~trusted
        return self.rows.select("depth_m", score=score, flagged=flagged, trusted=trusted)

    def flagged_share(self, classifier: str) -> float:
        """Return the share of the examined rows that a classifier flags."""
        return float(np.mean(self.rows.filter(trusted=0)[classifier].to_numpy() > self.cutoffs[classifier]))

    @property
    def headline(self) -> str:
        share, rate = self.flagged_share(self.settings.classifier), self.settings.false_rate
        if self.unrepresented:
            chance = (
                f"The false rate of {100 * rate:g}% cannot hold: the trusted rows do not represent this log, "
                f"least of all in {self.unrepresented}."
            )
        else:
            chance = f"Chance alone would give {100 * rate:g}%."
        skipped = " Some depths lack the curves to be examined." if self.unexamined else ""
        return f"{share:.1%} of the examined rows depart from {self.reference}. {chance}{skipped}"

    @property
    def type_sentence(self) -> str:
        if not self.settings.sought:
            return (
                "No type can be tested, since that needs two measured slownesses, a transit time or an impedance map."
            )
        title, test = TYPES[self.settings.sought].title, self.type_test
        if not test:
            return (
                f"{title} cannot be tested: nothing is flagged, or the quantity that shows it was not measured there."
            )
        fits = test.p_value < SIGNIFICANCE_LEVEL
        verdict = f"They fit {title.lower()}" if fits else f"There is no evidence of {title.lower()}"
        detected, trusted = (f"{value:.3g} {test.unit}".strip() for value in (test.detected, test.trusted))
        p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
        return f"{verdict} ({p_value}): {test.quantity} is {detected} in the departures, and {trusted} where trusted."


@dataclass(frozen=True, eq=False)
class Records:
    """The rows of a log: its curves as the search takes them, and the quantity on which a type is tested."""

    values: Floats
    quantity: Floats

    @classmethod
    def of(cls, curves: Curves, quantity: Channel | None) -> "Records":
        depth_m = curves.depth_m
        shown = resample(quantity.depth_m, quantity.values, depth_m) if quantity else np.full(len(depth_m), np.nan)
        return cls(curves.prepared(curves.logarithmic), shown)

    def __getitem__(self, rows: Mask) -> "Records":
        return Records(self.values[rows], self.quantity[rows])


def find_anomalies(
    curves: Curves,
    settings: AnomalySettings,
    known: Sequence[Interval] = (),
    moved: Mapping[str, int] | None = None,
    quantity: Channel | None = None,
    wells: Sequence[Records] = (),
) -> Anomalies:
    """Score the rows of a log against the trusted ones, which include all those of the other `wells`.

    `known` anomalies are never trusted. `moved` is the way that the type moves each curve, the `quantity` too.
    """
    logs, notes, moved = [Records.of(curves, quantity), *wells], [], moved or {}
    values, shown = np.vstack([each.values for each in logs]), np.concatenate([each.quantity for each in logs])
    depth_m = np.pad(curves.depth_m, (0, len(values) - len(curves.depth_m)), constant_values=np.nan)
    own, tagged = np.isfinite(depth_m), within(depth_m, known)
    for name, count in zip(curves.names, np.isfinite(values[own]).sum(axis=0), strict=True):
        _require(count, f"of {name}", curves.case)
    values = Scaling.of(values)(values).clip(-FARTHEST_SCALED, FARTHEST_SCALED)

    usable = np.isfinite(values).any(axis=1) & ~tagged
    typical: list[Interval] = []
    if not settings.trusted and not wells:
        _require(usable.sum(), "that are untagged", curves.case)
        typical = typical_ranges(depth_m[usable], values[usable])
        notes.append("Nothing was marked as trusted, so a typical fifth, from all over the log, stands in. Check it.")
    trusted = usable & (~own | within(depth_m, typical or settings.trusted))
    _require(trusted.sum(), "that are trusted and untagged", curves.case)
    shared = np.isfinite(values[trusted]).sum(axis=0) >= LEAST_RECORDS
    names = [name for name, kept in zip(curves.names, shared, strict=True) if kept]
    notes += [f"The trusted rows lack {name}, so it is left out." for name in curves.names if name not in names]
    values = values[:, shared]
    logged = np.isfinite(values).any(axis=1)
    trusted &= logged

    signs = np.array([{**moved, **settings.signs}.get(name, 0) for name in names], int)
    if not signs.any():
        signs -= 1
        notes.append("No type or direction applies to these curves, so divergence seeks low values of them all.")
    examined = own & ~trusted & (within(depth_m, [settings.examined]) if settings.examined else True)
    used = trusted | (examined & logged)
    with threadpool_limits(1):
        scores, cutoffs = score_rows(values[used], trusted[used], signs, settings.false_rate)
        roc = _roc(values[trusted], values[used & tagged], signs)
    scored = np.isfinite(scores[settings.classifier])
    scores = {name: each[scored] for name, each in scores.items()}
    used[used] = scored
    _require((used & examined).sum(), "to examine that have the curves of the trusted ones", curves.case)

    flagged = np.zeros(len(values), bool)
    flagged[used] = scores[settings.classifier] > cutoffs[settings.classifier]
    test = _type_test(quantity, moved[quantity.name], shown[used], flagged[used], trusted[used]) if quantity else None
    departures = _departures(names, curves.depth_m, deviations(values[own], values[trusted]), (flagged & examined)[own])
    rows = pl.DataFrame({"depth_m": depth_m[used], "trusted": trusted[used].astype(float), **scores}).filter(own[used])
    notes += _notes(int(trusted.sum()), int((used & examined & ~complete_rows(values)).sum()), settings)
    odd = unrepresented_curve(values[logged & ~trusted & ~tagged], values[trusted])
    return Anomalies(
        replace(settings, curves=curves.names),
        dict(zip(names, signs.tolist(), strict=True)),
        cutoffs,
        departures,
        roc,
        test,
        notes,
        rows,
        unexamined=marked_spans(curves.depth_m, (examined & ~used)[own]),
        unrepresented=None if odd is None else names[odd],
        typical=typical,
    )


def _require(count: int | np.integer, which: str, case: str) -> None:
    if count < LEAST_RECORDS:
        raise InputError(
            f"The search needs {LEAST_RECORDS} rows {which}, and {case} has {count}. "
            "Change the trusted ranges, or choose other curves."
        )


def _roc(regular: Floats, anomalous: Floats, signs: Ints) -> list[Roc]:
    """Make the ROC bands from the rows that have every curve, if there are enough of both kinds."""
    regular, anomalous = (each[complete_rows(each)] for each in (regular, anomalous))
    if min(len(regular), len(anomalous)) < LEAST_RECORDS:
        return []
    return roc_bands(regular, anomalous, signs, block_rows(regular))


def _type_test(channel: Channel, sign: int, values: Floats, flagged: Mask, trusted: Mask) -> TypeTest | None:
    known = np.isfinite(values)
    values, flagged, trusted = values[known], flagged[known], trusted[known]
    if min(trusted.sum(), (~trusted).sum()) < LEAST_RECORDS or not (flagged & ~trusted).any():
        return None
    block = block_rows(np.column_stack([values, flagged])[trusted])
    means = float(values[flagged & ~trusted].mean()), float(values[trusted].mean())
    return TypeTest(channel.name, channel.unit, *means, type_p_value(sign * values, flagged, trusted, block))


def _departures(names: list[str], depth_m: Floats, deviating: Floats, flagged: Mask) -> list[Departure]:
    """List the stretches of flagged rows, the greatest first by length times size."""
    found = []
    for span, own in flagged_stretches(depth_m, flagged):
        rows = deviating[own]
        totals = np.nansum(rows, axis=0)
        column = np.abs(totals).argmax()
        mean = totals[column] / max(np.isfinite(rows[:, column]).sum(), 1)
        found.append(Departure(span.top_m, span.bottom_m, names[column], float(mean)))
    return sorted(found, key=lambda each: -each.length_m * abs(each.deviations))


def _notes(trusted: int, incomplete: int, settings: AnomalySettings) -> list[str]:
    notes = []
    if incomplete:
        notes.append(f"{incomplete:,} rows lack some of the curves, and are examined on those that they have.")
    if trusted > FITTED_ROWS:
        notes.append(f"The classifiers were fitted on a sample of {FITTED_ROWS:,} of the {trusted:,} trusted rows.")
    if (trusted + 1) * settings.false_rate < 1:
        notes.append(f"{trusted} trusted rows allow no false rate under {1 / (trusted + 1):.1%}. Trust a longer range.")
    return notes
