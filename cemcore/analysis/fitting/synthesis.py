"""Making a missing curve with a fitted model, in the case that it was fitted on or in another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cemcore.analysis.curves import complete_rows, measured, within
from cemcore.analysis.fitting import FITTED_ROWS, Fit, Table, in_own_unit, predict
from cemcore.analysis.reliability import UNLIKE, level_name
from cemcore.analysis.reliability.likeness import WARNING_SHARE, Likeness
from cemcore.domain.cases import SYNTHESISED, CaseSummary, Channel
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.kinds import factor, kind_of, of_kind
from cemcore.domain.units import is_stated
from cemcore.readers.names import key


@dataclass(frozen=True, eq=False)
class Synthesis:
    """A synthesised `curve` and where it came from. `rows` has `depth_m`, `value` and the `level` of reliability."""

    curve: str
    fitted_on: str
    model: str
    inputs: list[str]
    warning: str
    rows: pl.DataFrame
    unit: str = ""

    @property
    def table(self) -> pl.DataFrame:
        return self.rows.select(
            "depth_m", pl.col("value").alias(self.curve), reliability=level_name(), unit=pl.lit(self.unit)
        )

    def without(self, bad: Sequence[Interval]) -> "Synthesis":
        """Blank the depths at which the inputs are bad data."""
        is_sound = pl.Series(~within(self.rows["depth_m"].to_numpy(), bad))
        return replace(self, rows=self.rows.with_columns(pl.when(is_sound).then(pl.col("value", "level"))))


def counterparts(inputs: Sequence[Channel], offered: Sequence[str], case: CaseSummary) -> list[str]:
    """The curve of another case that stands for each input: its namesake, else one of the same kind."""
    by_key = {key(name): name for name in reversed(offered)}
    namesakes = [each.name if each.name in offered else by_key.get(key(each.name)) for each in inputs]
    found: list[str] = []
    for channel, name in zip(inputs, namesakes, strict=True):
        if not name and (kind := kind_of(channel)):
            alike = (each.name for each in of_kind(case.channels, kind))
            name = next((each for each in alike if each not in (*namesakes, *found)), None)
        if not name:
            raise InputError(f"{case.name} has no curve like {channel.name}. Its curves are: {', '.join(offered)}.")
        found.append(name)
    return found


def converted(channel: Channel, like: Channel, case: str) -> Channel:
    """The channel under the name, and in the unit, of the one that the model was fitted on."""
    kind = kind_of(like)
    own, fitted = (factor(kind, each.unit) if kind else None for each in (channel, like))
    if not (own and fitted) and channel.unit and like.unit and key(channel.unit) != key(like.unit):
        raise InputError(
            f"{channel.name} is in {channel.unit} in {case}, but the model was fitted on {like.unit}. "
            "Leave it out, or import it in the same unit."
        )
    ratio = own / fitted if own and fitted else 1
    return replace(like, depth_m=channel.depth_m, values=channel.values * ratio)


def in_unit_of_case(curve: Channel, case: CaseSummary) -> Channel:
    """Convert a curve to the unit in which a case measured that kind of curve. Slownesses share one unit."""
    kind = kind_of(curve)
    kinds = [kind, "slowness", "shear"] if kind in ("slowness", "shear") else [kind]
    model = next((each for alike in kinds if alike for each in of_kind(measured(case), alike)), None)
    if not (kind and model and is_stated(model.unit)):
        return curve
    own, theirs = factor(kind, curve.unit), factor(kind, model.unit)
    if own and theirs and own != theirs:
        return replace(curve, unit=model.unit, values=curve.values * (own / theirs))
    return curve


def synthesise(fit: Fit, training: Table, new: Table, fitted_on: str, inputs: list[str]) -> Synthesis:
    """Predict the target for every row of `new`. It is null wherever an input is."""
    known = complete_rows(new.inputs)
    values, levels = np.full((2, len(known)), np.nan)
    values[known] = in_own_unit(predict([fit.model], training, new[known], FITTED_ROWS)[fit.model], fit.settings)
    unlike, feature = Likeness.of(training.readings, training.blocks()).unlike(new.readings[known])
    usual = fit.reliability.levels(new.readings[known]) if fit.reliability else np.nan
    levels[known] = np.where(unlike, UNLIKE, usual)
    warning = (
        f"{unlike.mean():.0%} of these rows are unlike all that the model saw in {fitted_on}, most of all in "
        f"{inputs[feature]}. Check that curve's unit, and treat the synthesised values there as guesses."
    )
    rows = pl.DataFrame({"depth_m": new.depth_m, "value": values, "level": levels}, nan_to_null=True)
    name = fit.settings.target + SYNTHESISED
    return Synthesis(name, fitted_on, fit.model, inputs, warning if unlike.mean() >= WARNING_SHARE else "", rows)
