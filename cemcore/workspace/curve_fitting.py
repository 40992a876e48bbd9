"""Predicting a curve from others, and synthesising it where it is missing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cemcore.analysis.curves import Curves, resolve
from cemcore.analysis.fitting import Fit, FitSettings, Table, fit_curve
from cemcore.analysis.fitting.synthesis import Synthesis, converted, counterparts, synthesise
from cemcore.domain.cases import SYNTHESISED, CaseSummary, Channel
from cemcore.domain.errors import InputError
from cemcore.store import analyses, cases
from cemcore.workspace.curves import CurveReading


class CurveFitting(CurveReading):
    def fit_curve(self, case: str, settings: FitSettings) -> Fit:
        """Fit the line, compare the regressors on held-out depths or a held-out well, and keep the result."""
        with self.held():
            summary = self.summary(case)
            training, settings, held_out = self._prepare(summary, settings)
        return self._keep(summary, "fit", fit_curve(training, settings, held_out))

    def curve_fit(self, case: str) -> Fit | None:
        """The latest result, unless the case has changed since."""
        return self._stored(case, "fit", Fit)

    def synthesise(self, case: str, fit: Fit, apply_to: str | None = None) -> Synthesis:
        """Add the curve that a fit of `case` predicts to that case or another, as `<target> (synthesised)`.

        It replaces an earlier synthesised curve of that name, and never a measured one.
        """
        source, into, settings = self.summary(case), self.summary(apply_to or case), fit.settings
        if source.simulated and not into.simulated:
            raise InputError(f"{source.name} is simulated, so its model may not make a curve for a real well.")
        target, *inputs = self.curves(case, [settings.target, *settings.inputs])
        names, theirs = self._counterparts(into, inputs)
        new = Table.of(Curves.of(into.name, theirs), settings.logged)
        made = synthesise(fit, self._table(source.name, [target, *inputs], settings.logged), new, source.name, names)
        axis = next(name for name, each in zip(names, theirs, strict=True) if each.depth_m is new.depth_m)
        with self._lease.write() as db:
            if self.summary(into.name) != into:
                raise InputError(f"{into.name} was changed meanwhile. Try again.")
            logged = cases.read_case(db, into.name, as_logged=True)
            # On its input's depths as logged, it follows that input's depth shift.
            depth_m = next((each.depth_m for each in logged.channels if each.name == axis), new.depth_m)
            channel = Channel(made.curve, target.unit, depth_m, made.rows["value"].to_numpy().astype(np.float32))
            others = tuple(each for each in logged.channels if each.name != made.curve)
            cases.replace_case(db, replace(logged, channels=(*others, channel)))
            revised = self.summary(into.name)
            analyses.carry_over(db, cases.case_id(db, into.name), into.revision, revised.revision, made.curve)
            return self._keep(revised, made.curve, made)

    def synthesis(self, case: str, curve: str) -> Synthesis | None:
        """Where a synthesised curve came from and how reliable it is, unless the case has changed since."""
        return self._stored(case, curve, Synthesis)

    def remove_synthesised(self, case: str, curve: str) -> None:
        """Measured curves cannot be removed."""
        with self._lease.write() as db:
            summary, logged = self.summary(case), cases.read_case(db, case, as_logged=True)
            made = [each.name for each in logged.channels if each.name.endswith(SYNTHESISED)]
            if curve not in made:
                raise InputError(f"{summary.name} has no synthesised curve {curve!r}.")
            cases.replace_case(db, replace(logged, channels=tuple(c for c in logged.channels if c.name != curve)))
            analyses.carry_over(db, cases.case_id(db, case), summary.revision, self.summary(case).revision, curve)

    def _prepare(self, summary: CaseSummary, settings: FitSettings) -> tuple[Table, FitSettings, Table | None]:
        """The rows to fit, the settings with the names as the case spells them, and the rows of a held-out well."""
        (target,), inputs = self.curves(summary.name, [settings.target]), self.curves(summary.name, settings.inputs)
        names = [each.name for each in inputs]
        if target.name.endswith(SYNTHESISED):
            raise InputError(f"{target.name} is a model's guess. Fit a measured curve.")
        if {target.name, target.name + SYNTHESISED} & set(names):
            raise InputError(f"{target.name} is the curve to predict, so it cannot be an input as well.")
        logged = resolve(settings.logged, [target.name, *names], "This fit")
        settings, held_out = replace(settings, target=target.name, inputs=names, logged=logged), None
        if settings.held_out:
            other = self.summary(settings.held_out)
            if other.well == summary.well:
                raise InputError(f"{other.name} is of the same well as {summary.name}. Hold out another well.")
            theirs = self._counterparts(other, [target, *inputs])[1]
            settings, held_out = replace(settings, held_out=other.name), self._table(other.name, theirs, logged)
            if not len(held_out.target):
                raise InputError(f"{other.name} has no depth with {target.name} and all of the inputs.")
        return self._table(summary.name, [target, *inputs], logged), settings, held_out

    def _counterparts(self, case: CaseSummary, channels: Sequence[Channel]) -> tuple[list[str], list[Channel]]:
        """The names of the case's curves that stand for these, and those curves under these names and units."""
        names = counterparts(channels, self.curve_names(case.name), case)
        return names, [
            converted(*pair, case.name) for pair in zip(self.curves(case.name, names), channels, strict=True)
        ]

    def _table(self, case: str, channels: Sequence[Channel], logged: Sequence[str]) -> Table:
        """The first channel is the target."""
        table = Table.of(Curves.of(case, channels[1:]), logged)
        return table.with_target(channels[0], logged, self._tagged(case, "bad_data"))
