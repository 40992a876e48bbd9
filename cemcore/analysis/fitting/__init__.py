"""Predicting one curve from others: a line, and shallow regressors compared on depths that they did not see."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from cemcore.analysis.curves import Curves, complete_rows, rock_curves, within
from cemcore.analysis.fitting.descent import MOST_STEPS, Descent, Line, descend, least_squares
from cemcore.analysis.reliability import Errors, Reliability, study_reliability, window_numbers
from cemcore.analysis.sampling import sample
from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import CaseSummary, Channel
from cemcore.domain.digests import digest
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.kinds import kind_of
from cemcore.signals.depth import resample, running_mean

MODELS = {
    "linear": "Linear",
    "neighbours": "Nearest neighbours",
    "forest": "Extra trees",
    "boosting": "Gradient boosting",
    "kernel": "Kernel ridge",
    "network": "Neural network",
    "blend": "Blend of four",
}
COMPARED_ROWS, FITTED_ROWS = 2000, 8000
BLOCKS, FOLDS = 12, 4
LEAST_COMPARED, LEAST_FLAGGED = 24, 200
_AROUND_ROWS = (5, 41)  # the lengths of the running means
TAILS = (0.5, 99.5)  # the percentiles beyond which a reading is taken for a spike


@dataclass(frozen=True)
class FitSettings:
    """`logged` curves enter by their base-10 logarithm. With no `model`, all are compared and the best is used.

    `held_out` names another case to compare on, in place of blocks of depth. `rate` and `steps` are for the descent.
    """

    target: str
    inputs: Sequence[str]
    logged: Sequence[str] = ()
    model: str | None = None
    held_out: str | None = None
    rate: float | None = None
    steps: int = 5000

    def __post_init__(self) -> None:
        if not self.inputs:
            raise InputError(f"Choose at least one curve to predict {self.target} from.")
        if self.model not in (None, *MODELS):
            raise InputError(f"There is no model {self.model!r}. The models are: {', '.join(MODELS)}.")
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise InputError(f"The learning rate must be above 0, not {self.rate:g}.")
        if not 1 <= self.steps <= MOST_STEPS:
            raise InputError(f"The number of steps must be from 1 to {MOST_STEPS:,}, not {self.steps:,}.")

    def asks_the_same(self, other: "FitSettings") -> bool:
        """Compare two settings, whatever the order of their curves."""
        first, second = (
            replace(each, inputs=sorted(each.inputs), logged=sorted(each.logged)) for each in (self, other)
        )
        return first == second


@dataclass(frozen=True)
class Score:
    """A model on held-out rows, in the target's unit or, if it is logged, in decades."""

    model: str
    rmse: float
    mae: float
    r2: float | None


@dataclass(frozen=True, eq=False)
class Fit:
    """The `line` and its `r2` are by least squares on all `count` rows. `scores` are held-out, the best first.

    `rows` has `depth_m`, `measured` and the `predicted` of the `model` in use, which are held-out wherever there are
    scores, and the `level` of reliability.
    """

    settings: FitSettings
    count: int
    line: Line
    r2: float
    descent: Descent
    scores: list[Score]
    model: str
    reliability: Reliability | None
    notes: list[str]
    rows: pl.DataFrame
    digest: str = ""  # of the rows that it was fitted and scored on

    def term(self, curve: str) -> str:
        return f"log10({curve})" if curve in self.settings.logged else curve

    def equation(self, line: Line) -> str:
        pairs = zip(line.weights, self.settings.inputs, strict=True)
        terms = [*(f"{weight:.6g} × {self.term(name)}" for weight, name in pairs), f"{line.intercept:.7g}"]
        return f"{self.term(self.settings.target)} = {' + '.join(terms).replace('+ -', '− ')}"


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that have every input. `inputs` are as asked for, for the line; `features` are for the regressors."""

    depth_m: Floats
    inputs: Floats
    features: Floats
    target: Floats

    @classmethod
    def of(cls, curves: Curves, logged: Collection[str]) -> "Table":
        """Tabulate the inputs, with running means of each curve, since tools differ in how sharply they see a bed."""
        inputs, wide = curves.prepared(logged), curves.prepared({*logged, *curves.logarithmic})
        complete = complete_rows(inputs)
        if not complete.any():
            raise InputError(f"{curves.case} has no depth with all of {', '.join(curves.names)}. Choose fewer inputs.")
        lowest = np.nan_to_num(np.fmin.reduce(wide))  # stands in for a resistivity of zero, which has no logarithm
        wide = np.where(np.isnan(wide) & np.isfinite(inputs), lowest, wide)
        despiked = wide.clip(*np.nanpercentile(wide, TAILS, axis=0))
        features = np.column_stack([wide, *(running_mean(each, rows) for rows in _AROUND_ROWS for each in despiked.T)])
        return cls(curves.depth_m, inputs, features, np.full(len(inputs), np.nan))

    @property
    def readings(self) -> Floats:
        """The features without their running means."""
        return self.features[:, : self.inputs.shape[1]]

    def __getitem__(self, rows: Ints | Mask) -> "Table":
        return Table(self.depth_m[rows], self.inputs[rows], self.features[rows], self.target[rows])

    def complete(self) -> "Table":
        return self[complete_rows(self.inputs)]

    def with_target(self, target: Channel, logged: Collection[str], bad: Sequence[Interval]) -> "Table":
        """Add the target, on its own depths so that a core plug counts once, and leave out the `bad` depths."""
        rows = resample(self.depth_m, np.arange(len(self.depth_m), dtype=float), target.depth_m)
        values = Curves.of("", [target]).prepared(logged)[:, 0]
        kept = np.isfinite(rows) & np.isfinite(values) & ~within(target.depth_m, bad)
        return replace(self[rows[kept].astype(int)], depth_m=target.depth_m[kept], target=values[kept]).complete()

    def blocks(self) -> Ints:
        return np.arange(len(self.depth_m)) * BLOCKS // len(self.depth_m)


def usual_fit(case: CaseSummary) -> tuple[str | None, list[str]]:
    """The curve that is most often wanted, and the curves that describe the rock rather than the hole."""
    kinds = {each.name: kind_of(each) for each in case.channels}
    usual = rock_curves(case)
    wanted = [name for kind in ("shear", "slowness", "permeability") for name in usual if kinds[name] == kind]
    target = next(iter([*wanted, *usual]), None)
    return target, [name for name in usual if name != target]


def fit_curve(training: Table, settings: FitSettings, held_out: Table | None = None) -> Fit:
    count = len(training.target)
    least = len(settings.inputs) + 1 if settings.model in (None, "linear") else LEAST_COMPARED
    if count < least:
        raise InputError(
            f"The fit needs {least} rows with {settings.target} and all of {', '.join(settings.inputs)}, "
            f"and finds {count}. Choose fewer inputs, or ones that were logged over the same depths."
        )
    if not np.ptp(training.target):
        raise InputError(f"{settings.target} has one value throughout, so there is nothing to predict.")
    descent = descend(training.inputs, training.target, settings.rate, settings.steps)
    line = least_squares(training.inputs, training.target)
    r2 = 1 - 2 * descent.least_cost / float(training.target.var())

    tested, notes, reliability = held_out or training, [], None
    if count < LEAST_COMPARED:
        model, scores, predicted = "linear", [], {"linear": line(tested.inputs)}
        notes.append(f"With fewer than {LEAST_COMPARED} rows none can be held out, so only the line is fitted.")
    else:
        predicted = _held_out(["linear"] if settings.model == "linear" else MODELS, training, held_out)
        scores = sorted((_score(name, each, tested.target) for name, each in predicted.items()), key=lambda s: s.rmse)
        model = settings.model or _choose(scores, predicted, tested)
        if count > COMPARED_ROWS and len(scores) > 1:
            notes.append(
                f"The regressors were compared after fitting on samples of {COMPARED_ROWS:,} of the {count:,} rows. "
                f"To synthesise, they fit on up to {FITTED_ROWS:,}. The line always uses all."
            )
    levels = np.full(len(tested.target), np.nan)
    if scores and len(tested.target) >= LEAST_FLAGGED:
        windows = window_numbers(tested.depth_m, np.zeros(len(tested.target), int))
        errors = np.abs(predicted[model] - tested.target)
        reliability = study_reliability(Errors(settings.inputs, tested.readings, errors, tested.blocks(), windows))
        levels = reliability.levels(tested.readings).astype(float)
    measured, made = (in_own_unit(each, settings) for each in (tested.target, predicted[model]))
    columns = {"depth_m": tested.depth_m, "measured": measured, "predicted": made, "level": levels}
    rows = pl.DataFrame(columns, nan_to_null=True)
    return Fit(settings, count, line, r2, descent, scores, model, reliability, notes, rows, digest(training, held_out))


def predict(models: Collection[str], training: Table, new: Table, most_rows: int) -> dict[str, Floats]:
    predicted = {"linear": least_squares(training.inputs, training.target)(new.inputs)}
    if set(models) != {"linear"}:
        from cemcore.analysis.fitting.regressors import regress

        some = training[sample(np.arange(len(training.target)), most_rows)]
        with threadpool_limits(1):
            predicted |= regress(models, some.features, some.target, new.features)
    return predicted


def in_own_unit(values: Floats, settings: FitSettings) -> Floats:
    """The target without its logarithm."""
    return 10 ** values.clip(-30, 30) if settings.target in settings.logged else values


def _held_out(models: Collection[str], training: Table, well: Table | None) -> dict[str, Floats]:
    """Neighbouring rows are near copies, so whole blocks are held out."""
    if well:
        return predict(models, training, well, COMPARED_ROWS)
    folds = training.blocks() % FOLDS
    predicted: dict[str, Floats] = {name: np.zeros(len(folds)) for name in models}
    for fold in range(FOLDS):
        for name, part in predict(models, training[folds != fold], training[folds == fold], COMPARED_ROWS).items():
            predicted[name][folds == fold] = part
    return predicted


def _score(model: str, predicted: Floats, target: Floats) -> Score:
    squared = float(np.mean((predicted - target) ** 2))
    r2 = 1 - squared / float(target.var()) if np.ptp(target) else None
    return Score(model, math.sqrt(squared), float(np.abs(predicted - target).mean()), r2)


def _choose(scores: Sequence[Score], predicted: dict[str, Floats], tested: Table) -> str:
    """Choose the best model if it beats the blend by more than the scatter between blocks, and else the blend."""
    blocks, best = tested.blocks(), scores[0].model
    gain = (predicted["blend"] - tested.target) ** 2 - (predicted[best] - tested.target) ** 2
    by_block = np.bincount(blocks, gain) / np.bincount(blocks).clip(1)
    return best if by_block.mean() > by_block.std() / math.sqrt(len(by_block)) else "blend"
