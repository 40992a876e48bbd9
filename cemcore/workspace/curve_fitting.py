"""Predicting a curve from others, and synthesising it where it is missing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cemcore import store
from cemcore.analysis import fitting
from cemcore.analysis.curves import Curves, resolve, within
from cemcore.analysis.fitting import Fit, FitSettings, Table
from cemcore.analysis.fitting.synthesis import Synthesis, in_unit_of_case
from cemcore.domain.cases import SYNTHESISED, CaseSummary, Channel
from cemcore.domain.digests import digest
from cemcore.domain.errors import InputError
from cemcore.workspace.analysing import matching_curves, store_result
from cemcore.workspace.tagging import tagged_intervals

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def fit_curve(self: "Workspace", case: str, settings: FitSettings) -> Fit:
    """Predict a curve from others, compare the regressors on held-out depths or a well, and store the result.

    Args:
        case: The name of the case.
        settings: The target, the inputs and what to hold out.
    """
    with self.held():
        summary = self.summary(case)
        training, settings, held_out = _prepare(self, summary, settings)
    return store_result(self, summary, "fit", fitting.fit_curve(training, settings, held_out))


def curve_fit(self: "Workspace", case: str) -> Fit | None:
    """Return the latest result of `fit_curve`, or None if there is none that is up to date.

    A fit is out of date once its rows have changed, as they do when some are tagged as bad data.

    Args:
        case: The name of the case.
    """
    with self._lease.snapshot() as db:
        fit = store.analyses.read(db, store.cases.case_id(db, case), "fit", Fit)
    return fit if fit and _current_rows(self, case, fit) else None


def synthesise(self: "Workspace", case: str, fit: Fit, apply_to: str | None = None) -> Synthesis:
    """Add the curve that a fit predicts to a case, as `<target> (synthesised)`.

    It replaces an earlier synthesised curve of that name, and never a measured one. It is in the unit in which the
    case has such curves, and is null where the case is tagged as bad data. A fit that is out of date is refused.

    Args:
        case: The name of the case that was fitted.
        fit: The result of `fit_curve`.
        apply_to: The case that gets the curve. The default is the one that was fitted.
    """
    source, into, settings = self.summary(case), self.summary(apply_to or case), fit.settings
    if source.simulated and not into.simulated:
        raise InputError(f"{source.name} is simulated, so its model may not make a curve for a real well.")
    if (training := _current_rows(self, case, fit)) is None:
        raise InputError(f"The curves of {source.name} or its bad data have changed since this fit. Fit it again.")
    target, *inputs = self.curves(case, [settings.target, *settings.inputs])
    names, theirs = matching_curves(self, into, inputs)
    curves = Curves.of(into.name, theirs)
    is_bad = within(curves.depth_m, tagged_intervals(self, into.name, "bad_data"))
    new = Table.of(replace(curves, values=np.where(is_bad[:, None], np.nan, curves.values)), settings.logged)
    made = fitting.synthesis.synthesise(fit, training, new, source.name, names)
    curve = in_unit_of_case(Channel(made.curve, target.unit, new.depth_m, made.rows["value"].to_numpy()), into)
    made = replace(
        made, unit=curve.unit, rows=made.rows.with_columns(pl.Series("value", curve.values, nan_to_null=True))
    )
    axis = next(name for name, each in zip(names, theirs, strict=True) if each.depth_m is new.depth_m)
    with self._lease.write() as db:
        if self.summary(into.name) != into:
            raise InputError(f"{into.name} was changed meanwhile. Try again.")
        spare = store.cases.spare_arrays(db, into.name)
        logged = store.cases.read_case(db, into.name, as_logged=True, without=spare)
        # On its input's depths as logged, it follows that input's depth shift.
        depth_m = next((each.depth_m for each in logged.channels if each.name == axis), new.depth_m)
        channel = replace(curve, depth_m=depth_m, values=curve.values.astype(np.float32))
        others = tuple(each for each in logged.channels if each.name != made.curve)
        store.cases.replace_case(db, replace(logged, channels=(*others, channel)), spare)
        return store_result(self, into, made.curve, made)


def synthesis(self: "Workspace", case: str, curve: str) -> Synthesis | None:
    """Return where a synthesised curve came from and how reliable it is, or None if the case has no such curve.

    Args:
        case: The name of the case.
        curve: The name of the synthesised curve.
    """
    with self._lease.snapshot() as db:
        made = store.analyses.read(db, store.cases.case_id(db, case), curve, Synthesis)
        channels = store.cases.read_case(db, case, [curve]).channels
    if not made or [len(each.depth_m) for each in channels] != [made.rows.height]:
        return None
    # The curve may have been shifted since it was made, and more depths may have been tagged.
    made = replace(made, unit=channels[0].unit, rows=made.rows.with_columns(depth_m=channels[0].depth_m))
    return made.without(tagged_intervals(self, case, "bad_data"))


def remove_synthesised(self: "Workspace", case: str, curve: str) -> None:
    """Remove a synthesised curve. Measured curves cannot be removed.

    Args:
        case: The name of the case.
        curve: The name of the synthesised curve.
    """
    with self._lease.write() as db:
        spare = store.cases.spare_arrays(db, case)
        summary, logged = self.summary(case), store.cases.read_case(db, case, as_logged=True, without=spare)
        made = [each.name for each in logged.channels if each.name.endswith(SYNTHESISED)]
        if curve not in made:
            raise InputError(f"{summary.name} has no synthesised curve {curve!r}.")
        others = tuple(each for each in logged.channels if each.name != curve)
        store.cases.replace_case(db, replace(logged, channels=others), spare)


def _current_rows(workspace: "Workspace", case: str, fit: Fit) -> Table | None:
    """Return the rows that a fit was made on, or None if the same settings would now take others."""
    try:
        with workspace.held():
            training, _, held_out = _prepare(workspace, workspace.summary(case), fit.settings)
    except InputError:  # a curve or the held-out well is gone
        return None
    return training if fit.digest == digest(training, held_out) else None


def _prepare(
    workspace: "Workspace", summary: CaseSummary, settings: FitSettings
) -> tuple[Table, FitSettings, Table | None]:
    """Return the rows to fit, the settings with names as the case spells them, and the rows of a held-out well."""
    (target,) = workspace.curves(summary.name, [settings.target])
    inputs = workspace.curves(summary.name, settings.inputs)
    names = [each.name for each in inputs]
    if target.name.endswith(SYNTHESISED):
        raise InputError(f"{target.name} is a model's guess. Fit a measured curve.")
    if {target.name, target.name + SYNTHESISED} & set(names):
        raise InputError(f"{target.name} is the curve to predict, so it cannot be an input as well.")
    logged = resolve(settings.logged, [target.name, *names], "This fit")
    settings, held_out = replace(settings, target=target.name, inputs=names, logged=logged), None
    if settings.held_out:
        other = workspace.summary(settings.held_out)
        if other.well == summary.well:
            raise InputError(f"{other.name} is of the same well as {summary.name}. Hold out another well.")
        theirs = matching_curves(workspace, other, [target, *inputs])[1]
        settings, held_out = replace(settings, held_out=other.name), _table(workspace, other.name, theirs, logged)
        if not len(held_out.target):
            raise InputError(f"{other.name} has no depth with {target.name} and all of the inputs.")
    return _table(workspace, summary.name, [target, *inputs], logged), settings, held_out


def _table(workspace: "Workspace", case: str, channels: Sequence[Channel], logged: Sequence[str]) -> Table:
    """Tabulate the channels, of which the first is the target, without the depths tagged as bad data."""
    table = Table.of(Curves.of(case, channels[1:]), logged)
    return table.with_target(channels[0], logged, tagged_intervals(workspace, case, "bad_data"))
