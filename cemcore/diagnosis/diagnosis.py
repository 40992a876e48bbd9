"""A case's diagnosis: the top of cement, and a verdict for each zone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from cemcore.diagnosis.isolation import Lengths, Verdict, ZoneVerdict, judge, length_rounded_down
from cemcore.diagnosis.ledger import Ledger, ledger, merged, placed
from cemcore.diagnosis.opinion import Opinion, Statements, answered, opinion, with_lapses
from cemcore.diagnosis.pieces import Evidence
from cemcore.diagnosis.ranges import expected, flatters, requirement
from cemcore.diagnosis.top_of_cement import TopOfCement, top_of_cement, whole_depth
from cemcore.domain.cases import CaseSummary
from cemcore.domain.context import WellContext
from cemcore.domain.intervals import Interval
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.domain.settings import Reference, Section
from cemcore.domain.strings import Cased
from cemcore.domain.units import format_range
from cemcore.domain.zones import Rule, Zone, tidied

WHOLE_LOG = "Whole log"
NO_STATEMENTS = Statements()
_COLUMNS = ("state", "reason", "grade", "basis", "author")


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`run` is None when the grades are the `rules` draft. `intervals` says what every logged depth counts as.

    `sections` are the suggested liners and slurries, and `requirement` says what the isolating class needs of the log.
    `cased` gives the strings of the well's `context` as they were when the case was logged.
    The `verdicts` and the `top_of_cement` are always the computed ones, and `opinion` is the interpreter's.
    In `standing_intervals` nothing counts above the interpreter's top of cement, and `computed_state` is beside that.
    `first_barrier_m` is the top of the first of them that qualifies for the rule.
    """

    case: CaseSummary
    run: Run | None
    scale: Scale
    rule: Rule
    top_of_cement: TopOfCement
    collars_m: tuple[float, ...]
    verdicts: tuple[ZoneVerdict, ...]
    intervals: pl.DataFrame
    references: tuple[Reference, ...]
    sections: tuple[Section, ...]
    requirement: str
    context: WellContext
    cased: tuple[Cased, ...]
    opinion: Opinion
    standing_intervals: pl.DataFrame
    first_barrier_m: float | None

    @property
    def method(self) -> str:
        return self.run.method if self.run else "rules"

    @property
    def graded_by(self) -> str:
        return f"the {self.method} method" + (f", run {self.run.id}" if self.run else "")

    @property
    def is_zoned(self) -> bool:
        """False if the whole log stands in for the zones. Its verdict then says nothing of any given depth."""
        whole = Zone(self.case.top_m, self.case.bottom_m, WHOLE_LOG)
        return len(self.verdicts) != 1 or tidied([self.verdicts[0].zone]) != tidied([whole])

    @property
    def standing_top_m(self) -> float | None:
        """The interpreter's top of cement if there is one, else the computed one."""
        return (self.opinion.top or self.top_of_cement).depth_m

    @property
    def unexplained(self) -> list[Reference]:
        """The typed references that flatter the cement beyond their expected range, and have no reason yet."""
        explained = {(each.key, each.value) for each in self.opinion.reasons}
        return [each for each in self.references if flatters(each) and (each.key, each.value) not in explained]

    @property
    def answers_and_reasons(self) -> list[str]:
        """A sentence for each answer that a person gave, and for each reference typed outside its expected range."""
        reasons = {(each.key, each.value): f"{each.signed}: {each.text}" for each in self.opinion.reasons}
        typed = (
            f"{each.title} is typed as {each.value:g} {each.unit}, outside the expected {expected(each)}. "
            + reasons.get((each.key, each.value), "No reason is given, so no zone passes on it.")
            for each in filter(flatters, self.references)
        )
        return [*(each.line(self.case.depth_unit) for each in self.opinion.answers), *dict.fromkeys(typed)]

    def qualifying(self, verdict: ZoneVerdict) -> tuple[Interval, ...]:
        """The places for a plug in a zone: stretches of sure cement that are each long enough for its rule.

        There are none where the interpreter does not pass the zone.
        """
        passes = self.opinion.verdict(verdict) == "meets_rule"
        return self.opinion.standing(verdict).sure.qualifying(verdict.rule) if passes else ()

    def qualifying_titles(self, verdict: ZoneVerdict) -> list[str]:
        """Write each of the `qualifying` intervals for people, as `2,400–2,445 m (45 m)`."""
        unit = self.case.depth_unit
        return [
            f"{format_range(each.top_m, each.bottom_m, unit)} ({length_rounded_down(each.length_m, unit)})"
            for each in self.qualifying(verdict)
        ]

    def places_in(self, verdict: ZoneVerdict) -> str:
        """The places for a plug in a zone, as a sentence. It is empty if there are none."""
        places = self.qualifying_titles(verdict)
        return f"Places for a plug: {'; '.join(places)}." if places else ""

    @property
    def places(self) -> str:
        """What a case with no zones has in place of a verdict: the intervals that qualify, in a sentence."""
        unit, whole = self.case.depth_unit, self.verdicts[0]
        if places := self.qualifying_titles(whole):
            return f"Intervals that qualify for {self.rule.title(unit)}, as places for a plug: {'; '.join(places)}."
        doubt = " beyond doubt" if whole.verdict == "cannot_tell" else ""
        return f"No interval qualifies for {self.rule.title(unit)}{doubt}."

    @property
    def good_cement_note(self) -> str:
        """Say where the first barrier starts, since the top of good cement may be that of a few metres only."""
        if self.top_of_cement.good_m is None:
            return ""
        unit = self.case.depth_unit
        if (first_m := self.first_barrier_m) is None:
            return f"No interval qualifies for {self.rule.title(unit)} beyond doubt."
        first = f"The first interval that qualifies for {self.rule.title(unit)}"
        if first_m == self.top_of_cement.good_m:
            return f"{first} starts there."
        only = "only " if first_m > self.top_of_cement.good_m else ""
        return f"{first} starts {only}at {whole_depth(first_m, unit)}."

    @property
    def good_cement(self) -> str:
        """The top of good cement with its note, in sentences."""
        top = self.top_of_cement.good_title(self.case.depth_unit)
        return f"Top of good cement: {top}. {self.good_cement_note}".strip()

    @property
    def agreement(self) -> str:
        """How the verdicts compare with an earlier report. Empty if no zone has its good or bad."""
        reported = [each for each in self.verdicts if each.zone.reported]
        if not reported:
            return ""
        agreed, untold = (sum(each.agrees is outcome for each in reported) for outcome in (True, None))
        differing = [each for each in reported if each.agrees is False]
        passed = sum(each.verdict == "meets_rule" for each in differing)
        parts = {
            "meets the rule where the report says bad": passed,
            "fails the rule where the report says good": len(differing) - passed,
            "cannot tell": untold,
        }
        rest = "".join(f"; {what}: {count}" for what, count in parts.items() if count)
        as_computed = " (before the overrulings)" if any(map(self.opinion.overruling, reported)) else ""
        zones = "zones" if len(reported) > 1 else "zone"
        return f"Agrees with the earlier report in {agreed} of {len(reported)} {zones}{rest}{as_computed}."

    @property
    def marks_m(self) -> dict[str, float]:
        """The depths to rule across a picture of the log, by name."""
        computed_m, own = self.top_of_cement.depth_m, self.opinion.top
        marks_m = {"Top of cement": own.depth_m, "Computed top": computed_m} if own else {"Top of cement": computed_m}
        return {name: depth_m for name, depth_m in marks_m.items() if depth_m is not None}

    @property
    def marked(self) -> dict[str, ZoneVerdict]:
        """The verdicts by the mark that their zones bear in lists and on logs, or none if the case has no zones.

        A mark is like `Z2`, since a bare number would read as a grade.
        """
        return {f"Z{number}": each for number, each in enumerate(self.verdicts, 1)} if self.is_zoned else {}

    def count(self, verdict: Verdict) -> int:
        """Count the zones on which this verdict stands, be it computed or the interpreter's."""
        return sum(self.opinion.verdict(each) == verdict for each in self.verdicts)


def diagnose(
    case: CaseSummary,
    run: Run | None,
    evidence: Evidence,
    zones: Sequence[Zone],
    rule: Rule,
    statements: Statements = NO_STATEMENTS,
) -> Diagnosis:
    """Find the top of cement, and judge each zone. With no zones, the whole log is judged as one."""
    zones, own_top = zones or [Zone(case.top_m, case.bottom_m, WHOLE_LOG)], statements.top
    reasons = {(each.key, each.value): f"{each.signed}: {each.text}" for each in statements.reasons}
    evidence = replace(evidence, reasons=reasons, channels=case.channels)
    asked = ledger(evidence)
    top = top_of_cement(asked.table(), evidence.scale)

    spans = [*evidence.inside_outer_casing, *evidence.perforated, *(each.span for each in statements.answers)]
    depths_m = [depth_m for each in spans for depth_m in (each.top_m, each.bottom_m)]
    asked = asked.cut([*depths_m, *([own_top.depth_m] if own_top else [])])
    computed = placed(asked, evidence, top.depth_m)
    standing = placed(asked, evidence, own_top.depth_m, is_overruled=True) if own_top else computed
    answers = with_lapses(statements.answers, standing)
    computed, standing = answered(computed, answers), answered(standing, answers)

    def judged(counted: Ledger) -> tuple[ZoneVerdict, ...]:
        return tuple(judge(zone, counted, rule, case.depth_unit, case.is_printed) for zone in zones)

    verdicts, table = judged(computed), computed.table()
    standing_table = (standing.table() if own_top else table).with_columns(computed_state=table["state"])
    barriers = Lengths.of(standing.edges_m, standing.with_unsure_ends(rule).states(rule)[0] == "good").qualifying(rule)
    collars = (each for each in evidence.detections if each.cause == "collar")
    under_top = judged(standing) if own_top else ()
    return Diagnosis(
        case,
        run,
        evidence.scale,
        rule,
        top,
        tuple(sorted(round((each.top_m + each.bottom_m) / 2, 2) for each in collars)),
        verdicts,
        merged(table, *_COLUMNS),
        tuple(evidence.references),
        tuple(evidence.sections),
        requirement(table["isolating_mv"].to_numpy(), evidence.references, evidence.scale),
        evidence.well,
        tuple(evidence.cased),
        opinion(replace(statements, answers=answers), top, verdicts, under_top, case.depth_unit),
        merged(standing_table, *_COLUMNS, "computed_state"),
        barriers[0].top_m if barriers else None,
    )
