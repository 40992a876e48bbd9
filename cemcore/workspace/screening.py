"""Log quality: the quick checks, outliers with the expert's verdicts on them, and anomalies."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import polars as pl

from cemcore.analysis.anomalies import Anomalies, AnomalySettings, find_anomalies
from cemcore.analysis.anomalies.anomaly_types import TYPES
from cemcore.analysis.checks import Problem, check_channel
from cemcore.analysis.curves import Curves, resolve, usual_curves
from cemcore.analysis.outliers import Outliers, OutlierSettings, find_outliers, reference_set
from cemcore.domain.cases import SYNTHESISED, CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.kinds import KINDS, of_kind
from cemcore.store import analyses, cases
from cemcore.workspace.base import signed
from cemcore.workspace.curves import CurveReading

Value = TypeVar("Value")
CONFIRMED_NOTE = "Confirmed outlier"
CHECKED = "checks 1"  # raise the number when a check would answer differently


def _by_curve(given: Mapping[str, Value], curves: Curves) -> dict[str, Value]:
    return {resolve([name], curves.names, "This analysis")[0]: value for name, value in given.items()}


class Screening(CurveReading):
    def check_log(self, case: str) -> list[Problem]:
        """Gaps, flat or stuck stretches, clipping and values out of range, in every measured curve."""
        names = [c.name for c in self.summary(case).channels if c.width == 1 and not c.name.endswith(SYNTHESISED)]
        with self._lease.snapshot() as db:
            channels = cases.read_case(db, case, names).channels
        return [problem for channel in channels for problem in check_channel(channel)]

    def check_logs(self) -> dict[CaseSummary, list[Problem]]:
        """`check_log` of every case in use. A case is checked once, and again after it has changed."""
        with self._lease.snapshot() as db:
            listed, found = self.cases(), analyses.facts_by_case(db, CHECKED, list[Problem])
            fresh = {case: self.check_log(case.name) for case in listed if case.name not in found}
        if fresh:
            with self._lease.write() as db:
                for case in fresh.keys() & self.cases():
                    analyses.write_facts(db, cases.case_id(db, case.name), CHECKED, case.revision, fresh[case])
        return {case: fresh[case] if case in fresh else found[case.name] for case in listed}

    def find_outliers(self, case: str, settings: OutlierSettings | None = None) -> Outliers:
        """Score every depth, and keep the result. A flagged depth stays in use until somebody confirms it."""
        summary, settings = self.summary(case), settings or OutlierSettings()
        curves = self._chosen(
            summary, list(settings.curves or dict.fromkeys([*usual_curves(summary), *settings.limits]))
        )
        found = find_outliers(curves, replace(settings, limits=_by_curve(settings.limits, curves)))
        return self._keep(summary, "outliers", found)

    def outliers(self, case: str) -> Outliers | None:
        """The latest result, unless the case has changed since."""
        return self._stored(case, "outliers", Outliers)

    def outlier_candidates(self, case: str) -> list[reference_set.Candidate]:
        """The flagged stretches of the latest result, the strangest first, with their verdicts."""
        return reference_set.candidates(*self._reference_set(case))

    def compare_detectors(self, case: str) -> pl.DataFrame:
        """The four detectors, scored against the outliers that were confirmed and rejected."""
        return reference_set.compare_detectors(*self._reference_set(case))

    def confirm_outlier(self, case: str, top_m: float, bottom_m: float, author: str | None = None) -> int:
        """Tag it as bad data, which leaves it out of training and of curve fits. `undo` takes the tag's id."""
        return self.add_tag(case, top_m, bottom_m, "bad_data", CONFIRMED_NOTE, author)

    def reject_outlier(self, case: str, top_m: float, bottom_m: float, author: str | None = None) -> None:
        """Say that the readings are unusual but true. A bad-data tag on just that stretch is undone."""
        interval = Interval(top_m, bottom_m)
        if not math.isfinite(interval.length_m):
            raise InputError("An outlier needs a top and a bottom.")
        with self._lease.write() as db:
            for tag in self.tags(case):
                if tag.cause == "bad_data" and tag.overlap_m(interval) > 0.99 * max(tag.length_m, interval.length_m):
                    self.undo(tag.id, author)
            analyses.reject(db, cases.case_id(db, case), interval, signed(author))

    def find_anomalies(self, case: str, settings: AnomalySettings | None = None) -> Anomalies:
        """Flag the departures from the trusted intervals, test their type, and keep the result."""
        summary, settings = self.summary(case), settings or AnomalySettings()
        if settings.cause and settings.cause not in (causes := self.causes()):
            raise InputError(f"There is no cause {settings.cause!r}. The causes are: {', '.join(causes)}.")
        offered = {name: name for name in self.curve_names(case)}
        offered |= {kind: each.name for kind in KINDS for each in of_kind(summary.channels, kind)[:1]}
        testable = [key for key, each in TYPES.items() if offered.keys() & set(each.quantities)]
        sought = settings.sought or next(iter(testable), None)
        moved = {offered[key]: sign for key, sign in TYPES[sought].signs.items() if key in offered} if sought else {}

        usual = [*(moved if settings.sought and moved else usual_curves(summary)), *settings.signs]
        curves = self._chosen(summary, list(settings.curves or usual))
        shown_by = [offered[key] for key in TYPES[sought].quantities if key in offered] if sought else []
        quantity = self.curves(case, shown_by[:1])[0] if shown_by else None
        tags = [tag for tag in self.tags(case) if tag.cause != "label_error" and settings.cause in (None, tag.cause)]
        settings = replace(settings, sought=sought, signs=_by_curve(settings.signs, curves))
        found = find_anomalies(curves, settings, tags, moved, quantity)
        return self._keep(summary, "anomalies", found)

    def anomalies(self, case: str) -> Anomalies | None:
        """The latest result, unless the case has changed since."""
        return self._stored(case, "anomalies", Anomalies)

    def _chosen(self, case: CaseSummary, names: list[str]) -> Curves:
        names = names or [name for name in self.curve_names(case.name) if name.endswith((".index", ".impedance"))]
        if not names:
            raise InputError(f"{case.name} has no curve that varies, so there is nothing to analyse.")
        return Curves.of(case.name, self.curves(case.name, names))

    def _reference_set(self, case: str) -> tuple[Outliers, list[Interval], list[Interval]]:
        with self._lease.snapshot() as db:
            if (outliers := self.outliers(case)) is None:
                raise InputError(f"{case} has not been searched for outliers as it is now. Find them first.")
            return outliers, self._tagged(case, "bad_data"), analyses.rejected(db, cases.case_id(db, case))
