"""Log quality: outliers with the expert's verdicts on them, and anomalies."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import polars as pl

from cemcore import store
from cemcore.analysis import anomalies as anomaly_search
from cemcore.analysis import outliers as outlier_search
from cemcore.analysis.anomalies import Anomalies, AnomalySettings, Records
from cemcore.analysis.anomalies.planning import plan_search
from cemcore.analysis.curves import Curves, resolve, usual_curves, within
from cemcore.analysis.outliers import Outliers, OutlierSettings, reference_set
from cemcore.domain.cases import SYNTHESISED, CaseSummary, Channel
from cemcore.domain.causes import REJECTED
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_range
from cemcore.workspace.analysing import matching_curves, store_result, stored_result
from cemcore.workspace.base import author_name
from cemcore.workspace.tagging import tagged_intervals

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

Value = TypeVar("Value")
CONFIRMED_NOTE = "Confirmed outlier"


def _by_curve(given: Mapping[str, Value], curves: Curves) -> dict[str, Value]:
    return {resolve([name], curves.names, "This analysis")[0]: value for name, value in given.items()}


def find_outliers(self: "Workspace", case: str, settings: OutlierSettings | None = None) -> Outliers:
    """Score every depth as an outlier, and store the result. A flagged depth stays in use until it is confirmed.

    Args:
        case: The name of the case.
        settings: The curves, their limits and the detector. The default is the usual curves of the case.
    """
    summary, settings = self.summary(case), settings or OutlierSettings()
    curves = _chosen_curves(
        self, summary, list(settings.curves or dict.fromkeys([*usual_curves(summary), *settings.limits]))
    )
    found = outlier_search.find_outliers(curves, replace(settings, limits=_by_curve(settings.limits, curves)))
    return store_result(self, summary, "outliers", found)


def outliers(self: "Workspace", case: str) -> Outliers | None:
    """Return the latest result of `find_outliers`, or None if there is none that is up to date.

    Args:
        case: The name of the case.
    """
    return stored_result(self, case, "outliers", Outliers)


def outlier_candidates(self: "Workspace", case: str) -> list[reference_set.Candidate]:
    """Return the intervals that `find_outliers` flagged, the strangest first, with the experts' verdicts.

    Args:
        case: The name of the case.
    """
    return reference_set.candidates(*_reference_set(self, case))


def compare_detectors(self: "Workspace", case: str) -> pl.DataFrame:
    """Return the scores of the outlier detectors against the outliers that were confirmed and rejected.

    Args:
        case: The name of the case.
    """
    return reference_set.compare_detectors(*_reference_set(self, case))


def confirm_outlier(
    self: "Workspace",
    case: str,
    top_m: float,
    bottom_m: float,
    author: str | None = None,
    token: str | None = None,
    note: str = "",
) -> int:
    """Tag an interval as bad data, which leaves it out of training and of curve fits.

    The answer is the number of the edit, which `undo` takes. If a tag says all this already, nothing is stored, and the
    answer is that tag's.

    Args:
        case: The name of the case.
        top_m: The top of the interval, in metres.
        bottom_m: The bottom of the interval, in metres.
        author: Who makes the change. The default is the name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
        note: A remark for the tag.
    """
    interval = Interval(top_m, bottom_m)
    with self._lease.write():
        for tag in self.tags(case):
            covers = math.isclose(tag.overlap_m(interval), interval.length_m)
            if covers and tag.cause == "bad_data" and note.strip() in ("", tag.note):
                return tag.id
        return self.add_tag(case, top_m, bottom_m, "bad_data", note or CONFIRMED_NOTE, author, token)


def reject_outlier(
    self: "Workspace", case: str, top_m: float, bottom_m: float, author: str | None = None, token: str | None = None
) -> int:
    """Record that the values in an interval are unusual but true. Any bad-data tag is erased from those depths.

    The answer is the number of the edit, which `undo` takes.

    Args:
        case: The name of the case.
        top_m: The top of the interval, in metres.
        bottom_m: The bottom of the interval, in metres.
        author: Who makes the change. The default is the name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
    """
    interval = Interval(top_m, bottom_m)
    if not math.isfinite(interval.length_m):
        raise InputError("An outlier needs a top and a bottom.")
    with self._lease.write() as db:
        if token and (edit := store.edits.with_token(db, token)):
            return edit
        case_id, depths = store.cases.case_id(db, case), format_range(top_m, bottom_m, self.summary(case).depth_unit)
        edit = store.edits.start(db, author_name(author), f"Rejected the outlier at {depths}", token)
        store.edits.add_tag(db, edit, case_id, interval, REJECTED, "")
    return edit


def find_anomalies(self: "Workspace", case: str, settings: AnomalySettings | None = None) -> Anomalies:
    """Flag the departures from the trusted intervals and wells, test their type, and store the result.

    Args:
        case: The name of the case.
        settings: The curves, what is trusted and the type sought. The defaults suit the curves of the case.
    """
    summary, settings = self.summary(case), settings or AnomalySettings()
    if settings.cause and settings.cause not in (causes := self.causes()):
        raise InputError(f"There is no cause {settings.cause!r}. The causes are: {', '.join(causes)}.")
    plan = plan_search(summary, self.curve_names(case), settings)
    curves = _chosen_curves(self, summary, plan.curves)
    quantity = self.curves(case, [plan.quantity])[0] if plan.quantity else None
    tags = [tag for tag in self.tags(case) if tag.cause != "label_error" and settings.cause in (None, tag.cause)]
    others = [self.summary(name) for name in settings.wells]
    wells = [_trusted_well(self, other, summary, curves, quantity) for other in others]
    settings = replace(
        settings, sought=plan.sought, signs=_by_curve(settings.signs, curves), wells=[each.name for each in others]
    )
    found = anomaly_search.find_anomalies(curves, settings, tags, plan.signs, quantity, wells)
    return store_result(self, summary, "anomalies", found)


def anomalies(self: "Workspace", case: str) -> Anomalies | None:
    """Return the latest result of `find_anomalies`, or None if there is none that is up to date.

    Args:
        case: The name of the case.
    """
    return stored_result(self, case, "anomalies", Anomalies)


def _chosen_curves(workspace: "Workspace", case: CaseSummary, names: list[str]) -> Curves:
    names = names or [name for name in workspace.curve_names(case.name) if name.endswith((".index", ".impedance"))]
    if not names:
        raise InputError(f"{case.name} has no curve that varies, so there is nothing to analyse.")
    return Curves.of(case.name, workspace.curves(case.name, names))


def _trusted_well(
    workspace: "Workspace", other: CaseSummary, case: CaseSummary, curves: Curves, quantity: Channel | None
) -> Records:
    """Read another case's untagged rows as a reference. A curve that it did not measure is null throughout."""
    if other == case:
        raise InputError(f"{case.name} cannot be its own reference. Trust some ranges of it instead.")
    if other.simulated and not case.simulated:
        raise InputError(f"{other.name} is simulated, so it cannot be the reference for a real well.")

    def theirs(channel: Channel) -> Channel | None:
        with suppress(InputError):
            (name,), (found,) = matching_curves(workspace, other, [channel])
            return None if name.endswith(SYNTHESISED) else found
        return None

    found = {each.name: match for each in curves.channels if (match := theirs(each))}
    if not found:
        raise InputError(f"{other.name} has none of the curves {', '.join(curves.names)}, so it is no reference.")
    depth_m = max((each.depth_m for each in found.values()), key=len)
    nulls = np.full(len(depth_m), np.nan)
    channels = [found.get(each.name) or replace(each, depth_m=depth_m, values=nulls) for each in curves.channels]
    tags = [tag for tag in workspace.tags(other.name) if tag.cause != "label_error"]
    return Records.of(Curves.of(other.name, channels, depth_m), quantity and theirs(quantity))[~within(depth_m, tags)]


def _reference_set(workspace: "Workspace", case: str) -> tuple[Outliers, list[Interval], list[Interval]]:
    with workspace._lease.snapshot() as db:
        if (outliers := workspace.outliers(case)) is None:
            raise InputError(f"{case} has not been searched for outliers as it is now. Find them first.")
        return (
            outliers,
            tagged_intervals(workspace, case, "bad_data"),
            store.analyses.rejected(db, store.cases.case_id(db, case)),
        )
