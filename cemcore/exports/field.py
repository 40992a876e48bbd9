"""The field as one table, with a row for each case and zone."""

from collections.abc import Iterator, Sequence

import polars as pl

from cemcore.diagnosis.field import FieldCase, assumed, margin_m, next_step
from cemcore.diagnosis.isolation import VERDICT_TITLES

OUTCOME_TITLES: dict[str, str] = dict(VERDICT_TITLES.items(), no_zones="No zones", not_diagnosed="Not diagnosed")
"""What the column `verdict` can hold. A case with no zones has intervals that qualify, but no verdict."""

NO_LOG = "Import a cement log"

_TEXT, _NUMBER = pl.String(), pl.Float64()
COLUMNS = pl.Schema(
    {
        "case": _TEXT,
        "zone": _TEXT,
        "top_m": _NUMBER,
        "bottom_m": _NUMBER,
        "verdict": _TEXT,
        "top_of_cement_m": _NUMBER,
        "best_top_m": _NUMBER,
        "best_bottom_m": _NUMBER,
        "margin_m": _NUMBER,
        "rule": _TEXT,
        "qualifying": _TEXT,
        "assumed": _TEXT,
        "action": _TEXT,
        "next_step": _TEXT,
        "reason": _TEXT,
        "computed_verdict": _TEXT,
        "computed_top_of_cement_m": _NUMBER,
        "overruled": _TEXT,
        "longest_m": _NUMBER,
        "cumulative_m": _NUMBER,
        "well": _TEXT,
        "graded_by": _TEXT,
        "simulated": pl.Boolean(),
    }
)


def field_table(field: Sequence[FieldCase]) -> pl.DataFrame:
    """Tabulate the field. Numbers are in metres, and sentences are in the unit of their case.

    The verdict and the top of cement are those that stand, with the computed ones beside them.
    """
    rows = [
        {"case": each.case.name, "well": each.case.well, "simulated": each.case.simulated, **cells}
        for each in field
        for cells in _zones(each)
    ]
    return pl.DataFrame(rows, COLUMNS)


def _zones(field_case: FieldCase) -> Iterator[dict[str, object]]:
    if (diagnosis := field_case.diagnosis) is None:
        verdicts = dict.fromkeys(("verdict", "computed_verdict"), "not_diagnosed")
        action = "See what went wrong" if field_case.case.sources else NO_LOG
        yield {**verdicts, "action": action, "next_step": field_case.problem}
        return
    unit, opinion, is_zoned = diagnosis.case.depth_unit, diagnosis.opinion, diagnosis.is_zoned
    for each in diagnosis.verdicts:
        sure, step = diagnosis.sure(each), next_step(diagnosis, each)
        best, statements = sure.longest, {"Top of cement": opinion.top, "Verdict": opinion.overruling(each)}
        overruled = [f"{what}, by {said.signed}: {said.text}" for what, said in statements.items() if said]
        yield {
            "zone": each.zone.name,
            "top_m": each.zone.top_m,
            "bottom_m": each.zone.bottom_m,
            "verdict": opinion.verdict(each) if is_zoned else "no_zones",
            "top_of_cement_m": diagnosis.standing_top_m,
            "best_top_m": best and best.top_m,
            "best_bottom_m": best and best.bottom_m,
            "margin_m": margin_m(sure, each.rule),
            "rule": each.rule.title(unit),
            "qualifying": "; ".join(diagnosis.qualifying_titles(each)),
            "assumed": assumed(diagnosis, each),
            "action": step.action,
            "next_step": step.text,
            "reason": each.reason,
            "computed_verdict": each.verdict if is_zoned else "no_zones",
            "computed_top_of_cement_m": diagnosis.top_of_cement.depth_m,
            "overruled": " ".join(overruled) or None,
            "longest_m": each.good.longest_m,
            "cumulative_m": each.good.cumulative_m,
            "graded_by": diagnosis.graded_by,
        }
