"""Finding outliers, and the experts' verdicts on them."""

import math
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.analysis import outliers as analysis
from cemcore.analysis.curves import usual_curves
from cemcore.analysis.outliers import Outliers, OutlierSettings, reference_set
from cemcore.domain.causes import REJECTED, Tag
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_range
from cemcore.workspace.analysing import by_curve, curves_to_search, store_result, stored_result
from cemcore.workspace.base import author_name
from cemcore.workspace.tagging import tagged_intervals

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

CONFIRMED_NOTE = "Confirmed outlier"


def find_outliers(self: "Workspace", case: str, settings: OutlierSettings | None = None) -> Outliers:
    """Score every depth as an outlier, and store the result. A flagged depth stays in use until it is confirmed.

    Args:
        case: The name of the case.
        settings: The curves, their limits and the detector. The default is the usual curves of the case.
    """
    summary, settings = self.summary(case), settings or OutlierSettings()
    curves = curves_to_search(
        self, summary, list(settings.curves or dict.fromkeys([*usual_curves(summary), *settings.limits]))
    )
    found = analysis.find_outliers(curves, replace(settings, limits=by_curve(settings.limits, curves)))
    return store_result(self, summary, "outliers", found, curves.channels)


def outliers(self: "Workspace", case: str) -> Outliers | None:
    """Return the latest result of `find_outliers`, or None if there is none that is up to date.

    Args:
        case: The name of the case.
    """
    return stored_result(self, case, "outliers", Outliers, lambda found: self.curves(case, found.settings.curves))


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
        tag = Tag(top_m, bottom_m, 0, case, REJECTED, "", author_name(author), datetime.now(UTC))
        return store.edits.add_tags(db, [(tag, case_id, f"Rejected the outlier at {depths}")], token)


def _reference_set(workspace: "Workspace", case: str) -> tuple[Outliers, list[Interval], list[Interval]]:
    with workspace._lease.snapshot() as db:
        if (outliers := workspace.outliers(case)) is None:
            raise InputError(f"{case} has not been searched for outliers as it is now. Find them first.")
        return (
            outliers,
            tagged_intervals(workspace, case, "bad_data"),
            store.analyses.rejected(db, store.cases.case_id(db, case)),
        )
