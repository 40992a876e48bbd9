"""A zone's verdict. It meets the rule on sure cement alone, and fails only if nothing unknown could save it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cemcore.diagnosis.findings import NO_STEP, QUESTIONS, Check, Finding, Question, Step
from cemcore.diagnosis.ledger import TOOLS, Ledger
from cemcore.diagnosis.questions import UNMEASURED
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.units import METRES_PER, SHORT_M, DepthUnit, format_length, format_range
from cemcore.domain.zones import ROUNDING_M, Rule, Zone, length_as_set
from cemcore.signals.depth import quantile

Verdict = Literal["meets_rule", "fails_rule", "cannot_tell"]
VERDICT_TITLES: dict[Verdict, str] = {
    "meets_rule": "Meets the rule",
    "fails_rule": "Fails the rule",
    "cannot_tell": "Cannot tell",
}
MOST_WORDS = 30  # of a verdict's line


@dataclass(frozen=True)
class Lengths:
    """How much of a zone has some quality: the total length, and the unbroken stretches from the top down."""

    cumulative_m: float
    stretches: tuple[Interval, ...] = ()

    @classmethod
    def of(cls, edges_m: Floats, mask: Mask) -> "Lengths":
        """Measure the marked ones of the pieces between some edges."""
        starts, stops = runs(mask)
        pairs = zip(edges_m[starts].tolist(), edges_m[stops].tolist(), strict=True)
        found = tuple(Interval(top_m, bottom_m) for top_m, bottom_m in pairs if top_m < bottom_m)
        return cls(round(math.fsum(each.length_m for each in found), 6), found)

    @property
    def longest(self) -> Interval | None:
        return max(self.stretches, key=lambda each: each.length_m, default=None)

    @property
    def longest_m(self) -> float:
        return round(self.longest.length_m, 6) if self.longest else 0.0

    def meet(self, rule: Rule) -> bool:
        return rule.is_met(self.longest_m, self.cumulative_m)

    def qualifying(self, rule: Rule) -> tuple[Interval, ...]:
        """The stretches that are each long enough for the rule."""
        return tuple(each for each in self.stretches if rule.is_met(each.length_m, each.length_m))


@dataclass(frozen=True)
class ZoneVerdict:
    """`good` reads as good and free of channels, and `sure` is the part of that which is beyond doubt.

    `reason` is one line, and the `checklist` answers the five questions for the cement that decides, which the
    `evidence` saw. Where it cannot be told, `step` asks for the fact that would answer the question that `waits`.

    `labelled_m` is the length that experts graded, and `channel_m` that with a channel. `look_at` is the part of the
    log that the verdict turns on, and `isolating_mv` the amplitude that the isolating class needs, if the log is in mV.
    `rule` is the one that was applied. `digest` differs whenever anything in the zone does.
    """

    zone: Zone
    rule: Rule
    verdict: Verdict
    reason: str
    checklist: tuple[Check, ...]
    evidence: str
    waits: Question | None
    step: Step
    good: Lengths
    sure: Lengths
    labelled_m: float
    channel_m: float
    look_at: Interval
    isolating_mv: float | None
    digest: str

    def check(self, question: Question) -> Check:
        return next(each for each in self.checklist if each.question == question)

    @property
    def unchecked(self) -> bool:
        """Whether a check of the calibration is what the verdict waits for."""
        return self.step.gives == "confirmation"

    @property
    def title(self) -> str:
        return VERDICT_TITLES[self.verdict]

    def lengths(self, unit: DepthUnit) -> tuple[str, str]:
        """The longest and the cumulative length in words, as `45 m (22 m sure)`."""

        def words(good_m: float, sure_m: float) -> str:
            good, sure = length_rounded_down(good_m, unit), length_rounded_down(sure_m, unit)
            return f"{good} ({sure} sure)" if sure_m < good_m else good

        return words(self.good.longest_m, self.sure.longest_m), words(self.good.cumulative_m, self.sure.cumulative_m)

    @property
    def agrees(self) -> bool | None:
        """Whether the verdict agrees with the earlier report. It is None if either of them does not decide."""
        if self.zone.reported is None or self.verdict == "cannot_tell":
            return None
        return (self.verdict == "meets_rule") == (self.zone.reported == "good")

    @property
    def against_report(self) -> str:
        """For example `Reported good: differs.`"""
        outcome = {True: ": agrees", False: ": differs", None: ""}[self.agrees]
        return f"Reported {self.zone.reported}{outcome}." if self.zone.reported else ""


def length_rounded_down(length_m: float, unit: DepthUnit) -> str:
    """Write a length rounded down, so that 29.96 m does not read as the 30 m that it fails."""
    last_digit_m = METRES_PER[unit] / (1 if unit == "ft" and length_m >= SHORT_M else 10)
    return format_length(math.floor((length_m + ROUNDING_M) / last_digit_m) * last_digit_m, unit)


def judge(zone: Zone, ledger: Ledger, rule: Rule, unit: DepthUnit, is_printed: bool = False) -> ZoneVerdict:
    """Give a zone its verdict, by its own rule or else by this one. A log that `is_printed` was read from a print."""
    rule = zone.rule or rule
    part = _Part(ledger.within(zone).with_unsure_ends(rule), rule, unit)
    sure, good, possible = map(part.lengths, (part.sure, part.good, part.possible))

    verdict: Verdict
    if sure.meet(rule):
        verdict, focus, look_at = "meets_rule", part.sure, sure.longest
    elif possible.meet(rule) or (part.state == "unknown").all():
        verdict, (focus, look_at) = "cannot_tell", part.least_doubt()
    else:
        verdict, focus, look_at = "fails_rule", np.ones_like(part.sure), None
    main = part.main_finding(focus, failing=verdict == "fails_rule")
    waits, evidence = main if verdict == "cannot_tell" else None, part.evidence(focus, is_printed)
    if verdict == "meets_rule":
        line = f"Sure cement {part.amount(sure, located=True)}. {part.rests_on()}".strip()
    else:
        line = part.doubt(sure, waits) if waits else part.failure(zone, good, possible, main)
    endings = [f" Evidence: {evidence}."] * bool(evidence) + [" Read from a print."] * is_printed
    line += next((each for each in endings if len((line + each).split()) <= MOST_WORDS), "")
    needed_mv = quantile(part.ledger.rows["isolating_mv"].to_numpy())
    return ZoneVerdict(
        zone,
        rule,
        verdict,
        line,
        tuple(part.check(question, focus) for question in QUESTIONS),
        evidence,
        waits.question if waits else None,
        waits.step if waits else NO_STEP,
        good,
        sure,
        part.lengths(part.ledger.rows["basis"].to_numpy() == "label").cumulative_m,
        part.lengths(part.state == "channel").cumulative_m,
        look_at if look_at and rule.continuous_m else Interval(zone.top_m, zone.bottom_m),
        None if math.isnan(needed_mv) else round(needed_mv, 2),
        " ".join([part.ledger.digest(), *rule.demands]),
    )


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


class _Part:
    """The ledger of one zone, under its rule."""

    def __init__(self, ledger: Ledger, rule: Rule, unit: DepthUnit) -> None:
        self.ledger, self.rule, self.unit = ledger, rule, unit
        self.found = list(ledger.standing(rule))
        self.state, _ = ledger.states(rule)
        self.sure, self.good = self.state == "good", np.isin(self.state, ["good", "doubtful"])
        self.possible = ~ledger.failing()

    def lengths(self, mask: Mask) -> Lengths:
        return Lengths.of(self.ledger.edges_m, mask)

    def least_doubt(self) -> tuple[Mask, Interval | None]:
        """Find the pieces that would meet the rule with the least doubt settled, and the stretch that they lie in."""
        needed_m, edges_m = self.rule.continuous_m, self.ledger.edges_m
        sure = self.lengths(self.sure)
        stretches = [each for each in self.lengths(self.possible).stretches if each.length_m > needed_m - ROUNDING_M]
        if sure.longest_m > needed_m - ROUNDING_M or not stretches:
            return self.possible, sure.longest
        # Each open question counts once. What does not read good has more doubt than all five of them.
        against = [(mask, each.question) for mask, each in self.found if each.answer != "yes"]
        still_open = (self.ledger.anywhere(mask for mask, asked in against if asked == each) for each in QUESTIONS)
        doubt = np.where(self.good, sum(still_open), len(QUESTIONS) + 1)
        doubt_above = np.r_[0, (self.ledger.lengths_m * doubt).cumsum()]
        starts_m = np.r_[edges_m, edges_m - needed_m]
        tops_m = np.concatenate([starts_m.clip(each.top_m, each.bottom_m - needed_m) for each in stretches])
        doubts = np.interp(tops_m + needed_m, edges_m, doubt_above) - np.interp(tops_m, edges_m, doubt_above)
        top_m = float(tops_m[doubts.round(6).argmin()])
        window = self.possible & (np.diff(edges_m.clip(top_m, top_m + needed_m)).round(6) > 0)
        around = self.lengths(self.good | window).stretches
        return window, max(around, key=Interval(top_m, top_m + needed_m).overlap_m)

    def main_finding(self, focus: Mask, failing: bool, question: Question | None = None) -> Finding | None:
        """Find what speaks against most of the focus, among the findings that are `failing` or those that are not."""
        lengths_m: dict[Finding, float] = {}
        for mask, each in self.found:
            if each.answer != "yes" and each.fails == failing and question in (None, each.question):
                lengths_m[each] = lengths_m.get(each, 0) + round(self.ledger.lengths_m[mask & focus].sum(), 6)
        # That nothing was measured only follows from a fault, which says more.
        return max(filter(lengths_m.get, lengths_m), key=lambda x: (x != UNMEASURED, lengths_m[x]), default=None)

    def check(self, question: Question, focus: Mask) -> Check:
        """Answer a question for the pieces in focus. The depths that it names are all those of the zone."""
        digest = self.ledger.digest(question)
        if against := self.main_finding(focus, True, question) or self.main_finding(focus, False, question):
            return Check(question, against.answer, self._sentence([against]), digest)
        grounds = [x for mask, x in self.found if (x.question, x.answer) == (question, "yes") and (mask & focus).any()]
        if not grounds:
            return Check(question, "not_known", "Nothing was measured there.", digest)
        notable = list(dict.fromkeys(each for each in grounds if each.rests_on))
        return Check(question, "yes", self._sentence(notable or grounds[:1]), digest)

    def evidence(self, focus: Mask, is_printed: bool) -> str:
        """Name the tools that saw most of what was measured in the focus."""
        seen = self.ledger.rows.select(TOOLS).fill_null(False).to_numpy() & focus[:, None]
        measured_m = self.ledger.lengths_m[seen.any(axis=1)].sum()
        tools = [tool for tool, m in zip(TOOLS, self.ledger.lengths_m @ seen, strict=True) if m > measured_m / 2]
        named = _listed(tools) + " only" * (len(tools) == 1)
        if not is_printed:
            return named
        return f"{named}, read from a print" if named else "a print"

    def rests_on(self) -> str:
        """Name the labels, answers and the like, if the zone would not meet the rule without them."""
        grounds = [(mask, each.rests_on) for mask, each in self.found if each.rests_on and (mask & self.sure).any()]
        if self.lengths(self.sure & ~self.ledger.anywhere(mask for mask, _ in grounds)).meet(self.rule):
            return ""
        return f"The pass rests on {_listed(list(dict.fromkeys(name for _, name in grounds)))}."

    def doubt(self, sure: Lengths, main: Finding) -> str:
        if (self.state == "unknown").all() and not main.is_signed:
            faults = [main.why, *(x.why for _, x in self.found if x.is_fault)]
            return f"None of the zone can be graded: {'; '.join(list(dict.fromkeys(faults))[:2])}."
        if not sure.longest:
            return f"No cement is sure. Some may be good, but {_clause(main)}."
        return f"Sure cement {self.amount(sure)}. More may be good, but {_clause(main)}."

    def failure(self, zone: Zone, good: Lengths, possible: Lengths, main: Finding | None) -> str:
        if main is None or not self.rule.is_met(zone.length_m, zone.length_m):
            needed = length_as_set(max(self.rule.continuous_m, self.rule.cumulative_m), self.unit)
            return f"The zone is only {length_rounded_down(zone.length_m, self.unit)} long ({needed} needed)."
        found = f"Good cement {self.amount(good, deciding=possible)}" if good.longest else "No cement is good"
        if channel := self.lengths(self.state == "channel").longest:
            return f"{found}. A channel connects {format_range(channel.top_m, channel.bottom_m, self.unit)}."
        return f"{found}. Elsewhere {_clause(main)}." if good.longest else f"{found}: {_clause(main)}."

    def amount(self, lengths: Lengths, deciding: Lengths | None = None, located: bool = False) -> str:
        """Give whichever length has the smaller margin over the rule, in `deciding` if that is given."""
        rule, by = self.rule, deciding or lengths
        is_total = not rule.continuous_m or (
            rule.cumulative_m and by.cumulative_m - rule.cumulative_m < by.longest_m - rule.continuous_m
        )
        if is_total:
            found, needed_m = f"totals {length_rounded_down(lengths.cumulative_m, self.unit)}", rule.cumulative_m
        else:
            found, needed_m = f"runs for {length_rounded_down(lengths.longest_m, self.unit)}", rule.continuous_m
            if located and lengths.longest:
                found += f" at {format_range(lengths.longest.top_m, lengths.longest.bottom_m, self.unit)}"
        return f"{found} ({length_as_set(needed_m, self.unit)} needed)"

    def _sentence(self, findings: Sequence[Finding]) -> str:
        """Give each finding's ground, with its depths if it is more than a plain yes and holds in only a part."""
        clauses = []
        for finding in findings:
            mask = self.ledger.anywhere(mask for mask, each in self.found if each == finding)
            where, is_plain = self.lengths(mask), finding.answer == "yes" and not finding.rests_on
            depths = format_range(where.stretches[0].top_m, where.stretches[-1].bottom_m, self.unit)
            share = f"{format_length(where.cumulative_m, self.unit)} within " if len(where.stretches) > 1 else ""
            clauses.append(finding.why if is_plain or mask.all() else f"{finding.why} ({share}{depths})")
        sentence = "; ".join(clauses)
        return f"{sentence[0].upper()}{sentence[1:].rstrip('.')}."


def _clause(finding: Finding) -> str:
    """Make a whole clause of a finding that only names a place or a fault."""
    if finding.is_signed:
        return "an interpreter's answer is no"
    if finding.question == "place":
        return f"it lies {finding.why}"
    return f"it was not measured ({finding.why})" if finding.is_fault else finding.why
