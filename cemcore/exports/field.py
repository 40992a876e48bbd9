"""The field as one table, with a row for each case and zone. A new column is one line of `COLUMNS`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

import polars as pl
import polars.selectors as cs

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.field import FieldCase, assumed, margin_m, next_step
from cemcore.diagnosis.findings import ANSWERS, QUESTIONS, Question, Step
from cemcore.diagnosis.isolation import VERDICT_TITLES, Lengths, ZoneVerdict
from cemcore.domain.digests import digest
from cemcore.domain.intervals import Interval
from cemcore.domain.reports import Basis
from cemcore.domain.units import DepthUnit, format_range, with_lengths_in
from cemcore.exports.tables import in_unit, table_bytes

OUTCOME_TITLES: dict[str, str] = dict(VERDICT_TITLES.items(), no_zones="No zones", not_diagnosed="Not diagnosed")
"""What the column `verdict` can hold. A case with no zones has intervals that qualify, but no verdict."""
PROSPECTS = {"meets_rule": "qualifies", "cannot_tell": "may_qualify", "fails_rule": "none_qualifies"}
"""What the column `prospect` holds for a case with no zones, by the verdict on its whole log."""
PROSPECT_TITLES = {
    "qualifies": "An interval qualifies",
    "may_qualify": "One may qualify",
    "none_qualifies": "No interval qualifies",
}

NO_LOG = "Import a cement log"
_AS_TYPED = ("case", "well", "zone", "overruled")  # people's own words, which are never converted


@dataclass(frozen=True, eq=False)
class Row:
    """One zone of a diagnosed case."""

    diagnosis: Diagnosis
    verdict: ZoneVerdict

    @cached_property
    def sure(self) -> Lengths:
        return self.standing.sure

    @cached_property
    def standing(self) -> ZoneVerdict:
        return self.diagnosis.opinion.standing(self.verdict)

    @cached_property
    def candidate(self) -> Interval | None:
        """The longest sure cement if that meets the rule, and otherwise the longest that reads as good."""
        return (self.sure if self.sure.meet(self.verdict.rule) else self.standing.good).longest

    def answer(self, question: Question) -> str:
        check = self.standing.check(question)
        return f"{ANSWERS[check.answer]}. {check.sentence}"

    @cached_property
    def step(self) -> Step:
        return next_step(self.diagnosis, self.verdict)

    def outcome(self, verdict: str) -> str:
        return verdict if self.diagnosis.is_zoned else "no_zones"

    def overruled(self) -> str | None:
        opinion = self.diagnosis.opinion
        statements = {"Top of cement": opinion.top, "Verdict": opinion.overruling(self.verdict)}
        return " ".join(f"{what}, by {said.signed}: {said.text}" for what, said in statements.items() if said) or None


@dataclass(frozen=True)
class Column:
    """A column of the table. The page shows those with a title. One whose name ends in `_m` is a depth or length."""

    name: str
    value: Callable[[Row], object]
    title: str = ""
    about: str = ""
    kind: type = str
    optional: bool = False  # the page leaves it out while it is empty


COLUMNS = (
    Column("case", lambda row: row.diagnosis.case.name, "Case", "One logging pass of a well."),
    Column("zone", lambda row: row.verdict.zone.name, "Zone", optional=True),
    Column("top_m", lambda row: row.verdict.zone.top_m, "Zone from", kind=float, optional=True),
    Column("bottom_m", lambda row: row.verdict.zone.bottom_m, "Zone to", kind=float, optional=True),
    Column(
        "verdict",
        lambda row: row.outcome(row.diagnosis.opinion.verdict(row.verdict)),
        "Verdict",
        "The interpreter's where there is one, else the computed one.",
    ),
    Column(
        "top_of_cement_m",
        lambda row: row.diagnosis.standing_top_m,
        "Top of cement",
        "Where free pipe ends. Empty if that is not on the log.",
        float,
    ),
    Column("best_top_m", lambda row: row.sure.longest and row.sure.longest.top_m, kind=float),
    Column("best_bottom_m", lambda row: row.sure.longest and row.sure.longest.bottom_m, kind=float),
    Column(
        "margin_m",
        lambda row: margin_m(row.sure, row.verdict.rule),
        "Margin",
        "The cement that is good beyond doubt, less what the rule asks.",
        float,
    ),
    Column("rule", lambda row: row.verdict.rule.title(row.diagnosis.case.depth_unit), "Rule"),
    Column(
        "qualifying",
        lambda row: "; ".join(row.diagnosis.qualifying_titles(row.verdict)),
        "Places for a plug",
        "Each of these intervals is long enough for the rule.",
    ),
    Column(
        "assumed",
        lambda row: assumed(row.diagnosis, row.verdict),
        "Assumed",
        "Neither stated in the file, nor measured on the log.",
    ),
    Column("action", lambda row: row.step.action, "What to do next", "Open the zone for the details."),
    Column("next_step", lambda row: row.step.text, "In full"),
    Column("reason", lambda row: row.standing.reason),
    Column("evidence", lambda row: row.standing.evidence),
    *(Column(f"check_{question}", partial(Row.answer, question=question)) for question in QUESTIONS),
    Column(
        "computed_verdict",
        lambda row: row.outcome(row.verdict.verdict),
        "Computed",
        "The computed verdict, where the interpreter's differs.",
        optional=True,
    ),
    Column(
        "computed_top_of_cement_m",
        lambda row: row.diagnosis.top_of_cement.depth_m,
        "Computed top",
        "The top of cement before it was overruled.",
        float,
        optional=True,
    ),
    Column("overruled", Row.overruled, "Overruled", optional=True),
    Column("longest_m", lambda row: row.standing.good.longest_m, kind=float),
    Column("cumulative_m", lambda row: row.standing.good.cumulative_m, kind=float),
    Column("prospect", lambda row: None if row.diagnosis.is_zoned else PROSPECTS[row.standing.verdict]),
    Column("candidate_top_m", lambda row: row.candidate and row.candidate.top_m, kind=float),
    Column("candidate_bottom_m", lambda row: row.candidate and row.candidate.bottom_m, kind=float),
    Column(
        "margin_as_graded_m",
        lambda row: margin_m(row.standing.good, row.verdict.rule),
        "As graded",
        "The margin of all the cement that reads as good, sure or not.",
        float,
    ),
    Column("logged_in", lambda row: row.diagnosis.case.depth_unit),
    Column("well", lambda row: row.diagnosis.case.well),
    Column("graded_by", lambda row: row.diagnosis.graded_by),
    Column("simulated", lambda row: row.diagnosis.case.simulated, kind=bool),
)


def field_table(field: Sequence[FieldCase]) -> pl.DataFrame:
    """Tabulate the field. Numbers are in metres, and sentences are in the unit of their case.

    The verdict and the top of cement are those that stand, with the computed ones beside them. The lengths, the reason
    and the checklist follow that top.
    """
    return pl.DataFrame([cells for each in field for cells in _zones(each)], {each.name: each.kind for each in COLUMNS})


def candidate_title(row: Mapping[str, Any], unit: DepthUnit) -> str | None:
    """Give the depths of the best candidate in a row of the table, and say so if it is not sure."""
    candidate, sure = ((row[f"{each}_top_m"], row[f"{each}_bottom_m"]) for each in ("candidate", "best"))
    if candidate[0] is None:
        return None
    return format_range(*candidate, unit) + ("" if candidate == sure else ", not sure")


def field_bytes(table: pl.DataFrame, unit: DepthUnit, kind: str) -> bytes:
    """Make a file of the table, all in one unit. Verdicts change as the team works, so it says when it was made."""
    sentences = cs.string() - cs.by_name(_AS_TYPED)
    worded = table.with_columns(sentences.map_elements(partial(with_lengths_in, unit=unit), pl.String))
    made = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    return table_bytes(in_unit(worded.drop("logged_in"), unit).with_columns(as_of=pl.lit(made)), kind)


def field_basis(table: pl.DataFrame) -> Basis:
    """Describe what the table says, so that a later one can be compared with it."""
    verdicts = table.drop_nulls("zone").select("case", "zone", "verdict").iter_rows()
    answers = {
        f"the verdict on {zone} in {case}": f"“{OUTCOME_TITLES[verdict].lower()}”" for case, zone, verdict in verdicts
    }
    rows = table.rows_by_key("case")
    return Basis(answers, {"the list of cases": digest(list(rows))} | {case: digest(own) for case, own in rows.items()})


def _zones(field_case: FieldCase) -> Iterator[dict[str, object]]:
    case, diagnosis = field_case.case, field_case.diagnosis
    if diagnosis:
        for row in (Row(diagnosis, verdict) for verdict in diagnosis.verdicts):
            yield {column.name: column.value(row) for column in COLUMNS}
        return
    yield {
        "case": case.name,
        "well": case.well,
        "logged_in": case.depth_unit,
        "simulated": case.simulated,
        "verdict": "not_diagnosed",
        "computed_verdict": "not_diagnosed",
        "action": "See what went wrong" if case.sources else NO_LOG,
        "next_step": field_case.problem,
    }
