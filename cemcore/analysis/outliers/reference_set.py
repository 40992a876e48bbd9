"""The expert's verdicts on outliers, and the detectors scored against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from cemcore.analysis.curves import flagged_stretches, within
from cemcore.analysis.outliers import BY_DETECTOR, BY_LIMIT, DETECTORS, Outliers, strangest
from cemcore.domain.intervals import Interval

Verdict = Literal["open", "confirmed", "rejected"]
COMPARISON = pl.Schema(
    {"detector": pl.String} | dict.fromkeys(("balanced_accuracy", "f1", "roc_auc", "pr_auc"), pl.Float64)
)


@dataclass(frozen=True)
class Candidate(Interval):
    """A stretch of flagged rows, with its highest score, the curve that is oddest at `depth_m`, and what found it."""

    score: float
    depth_m: float
    curve: str
    found_by: str
    verdict: Verdict


def candidates(outliers: Outliers, confirmed: Sequence[Interval], rejected: Sequence[Interval]) -> list[Candidate]:
    """List the stretches of flagged rows, the strangest first. Each has the verdict that most of its rows have."""
    rows, settings = outliers.rows, outliers.settings
    depth_m, scores, found_by, oddest = rows.select("depth_m", settings.detector, "found_by", "oddest").to_numpy().T
    verdicts: dict[Verdict, Sequence[Interval]] = {"confirmed": confirmed, "rejected": rejected}
    judged = {verdict: within(depth_m, intervals) for verdict, intervals in verdicts.items()}
    finders = {
        BY_LIMIT: "the limits",
        BY_DETECTOR: DETECTORS[settings.detector],
        **{number: f"DBSCAN on {', '.join(each.curves)}" for number, each in enumerate(outliers.triples, 1)},
    }
    found = []
    for span, own in flagged_stretches(depth_m, np.isfinite(found_by)):
        first = own[found_by[own] == found_by[own].min()]
        row = first[scores[first].argmax()]
        verdict: Verdict = next((verdict for verdict, mask in judged.items() if mask[own].mean() > 0.5), "open")
        about = float(depth_m[row]), settings.curves[int(oddest[row])], finders[int(found_by[row])], verdict
        found.append(Candidate(span.top_m, span.bottom_m, float(scores[own].max()), *about))
    return sorted(found, key=lambda each: -each.score)


def compare_detectors(outliers: Outliers, confirmed: Sequence[Interval], rejected: Sequence[Interval]) -> pl.DataFrame:
    """Score each detector against the experts' verdicts.

    Confirmed rows are outliers; rejected and unflagged rows are not; flagged rows with no verdict are left out.
    Each detector calls as many rows outliers as were confirmed, since the four have no threshold in common. The table
    is empty until the set has rows of both kinds.
    """
    from sklearn.metrics import average_precision_score, balanced_accuracy_score, f1_score, roc_auc_score

    depth_m = outliers.rows["depth_m"].to_numpy()
    truth = within(depth_m, confirmed)
    used = truth | within(depth_m, rejected) | outliers.rows["found_by"].is_null().to_numpy()
    truth, table = truth[used], []
    if truth.all() or not truth.any():
        return COMPARISON.to_frame()
    for key, title in DETECTORS.items():
        scores = outliers.rows[key].to_numpy()[used]
        called = strangest(scores, truth.mean())
        by_calls = balanced_accuracy_score(truth, called), f1_score(truth, called)
        table.append((title, *by_calls, roc_auc_score(truth, scores), average_precision_score(truth, scores)))
    return pl.DataFrame(table, COMPARISON, orient="row").sort("pr_auc", descending=True)
