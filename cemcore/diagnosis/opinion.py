"""What the interpreter adds to a diagnosis. It stands beside the computed answers, and never replaces one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from cemcore.diagnosis.findings import ANSWERS, QUESTIONS, Answer, Finding, Question, Step
from cemcore.diagnosis.isolation import VERDICT_TITLES, Verdict, ZoneVerdict
from cemcore.diagnosis.ledger import Ledger
from cemcore.diagnosis.pieces import cover
from cemcore.diagnosis.top_of_cement import TopOfCement
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit, format_length, format_range
from cemcore.domain.zones import Zone

_SAME_WITHIN_M = 0.05  # lengths are shown to a tenth of a metre


@dataclass(frozen=True)
class Statement:
    """Words of the interpreter: conclusions, recommendations, or the reason for an overruling."""

    text: str
    author: str
    time: datetime

    @property
    def signed(self) -> str:
        """For example `Ada, 02 Jan 2027`."""
        return f"{self.author}, {self.time.astimezone():%d %b %Y}"


@dataclass(frozen=True)
class OverruledTop(Statement):
    """The interpreter's top of cement. `computed_m` is the one that it overruled, as that was then."""

    depth_m: float
    computed_m: float | None

    def change(self, now: TopOfCement, unit: DepthUnit) -> str:
        """Say how the computed top has moved since. The answer is empty if it has not."""
        if self.computed_m == now.depth_m:
            return ""
        then = TopOfCement(self.computed_m, "").title(unit)
        return f"The computed top of cement was {then} when it was overruled, and is now {now.title(unit)}."


@dataclass(frozen=True)
class OverruledVerdict(Statement):
    """The interpreter's verdict on the zone of this name and these depths.

    The fields from `computed` on are the verdict that it overruled, its lengths, its rule and its digest, as they were
    then. An overruling from before format 4 has no digest.
    """

    zone: str
    top_m: float
    bottom_m: float
    verdict: Verdict
    computed: Verdict
    longest_m: float
    cumulative_m: float
    channel_m: float
    rule_continuous_m: float
    rule_cumulative_m: float
    digest: str | None = None

    def is_on(self, zone: Zone) -> bool:
        return (self.zone, self.top_m, self.bottom_m) == (zone.name, zone.top_m, zone.bottom_m)

    def lapse(self, unit: DepthUnit) -> str:
        """Say that this overruling has lost its zone."""
        return (
            f"{self.author} overruled {self.zone} ({format_range(self.top_m, self.bottom_m, unit)}) to "
            f"{quoted(self.verdict)}. That does not count, as no zone here has that name and those depths."
        )

    def change(self, now: ZoneVerdict, standing: ZoneVerdict, unit: DepthUnit) -> str:
        """Say what has changed in the zone since, or nothing. It is `standing` under the interpreter's top."""
        rule_then = replace(now.rule, continuous_m=self.rule_continuous_m, cumulative_m=self.rule_cumulative_m)
        lengths = {
            "longest good cement": (self.longest_m, now.good.longest_m),
            "cumulative good cement": (self.cumulative_m, now.good.cumulative_m),
            "length with a channel": (self.channel_m, now.channel_m),
        }
        sentence = "The {} was {} when this zone was overruled, and is now {}."
        if self.computed != now.verdict:
            return sentence.format("computed verdict", quoted(self.computed), quoted(now.verdict))
        if rule_then != now.rule:
            return sentence.format("rule", rule_then.title(unit), now.rule.title(unit))
        for what, (then_m, now_m) in lengths.items():
            if abs(then_m - now_m) > _SAME_WITHIN_M:
                return sentence.format(what, format_length(then_m, unit), format_length(now_m, unit))
        if self.digest in (None, standing.digest):
            return ""
        return "The log, the labels, the context or the rule of this zone have changed since it was overruled."


@dataclass(frozen=True)
class Answered(Statement):
    """A person's answer to one question, over the depths of a zone or of the whole log.

    `digest` is that of the log's own answer there, as it was then. A yes has `lapsed` once that differs.
    """

    question: Question
    answer: Answer
    top_m: float
    bottom_m: float
    digest: str | None
    lapsed: bool = False

    @property
    def span(self) -> Interval:
        return Interval(self.top_m, self.bottom_m)

    def line(self, unit: DepthUnit) -> str:
        """The whole answer in words."""
        lapse = " It has lapsed, as the log's own answer there has changed." if self.lapsed else ""
        said = f"{ANSWERS[self.answer]}, for {format_range(self.top_m, self.bottom_m, unit)}"
        return f"{QUESTIONS[self.question]} {said} ({self.signed}): {self.text.rstrip('.')}.{lapse}"


@dataclass(frozen=True)
class Explained(Statement):
    """Why the reference of this key was typed as this value."""

    key: str
    value: float


@dataclass(frozen=True)
class OwnInterval(Interval):
    """An interval of the interpretation that a person has made. With no comment, it has the computed one."""

    comment: str = ""
    author: str = ""


@dataclass(frozen=True)
class Statements:
    """All that the interpreter has stored for a case, and has not withdrawn."""

    conclusions: Statement | None = None
    recommendations: Statement | None = None
    top: OverruledTop | None = None
    verdicts: tuple[OverruledVerdict, ...] = ()
    answers: tuple[Answered, ...] = ()
    reasons: tuple[Explained, ...] = ()
    intervals: tuple[OwnInterval, ...] = ()


@dataclass(frozen=True)
class Overruling(Statement):
    """A zone's verdict in place of the computed one. It `follows_top` if nobody overruled the zone itself.

    `changed` says what has changed in the zone since, and is empty if nothing has.
    """

    zone: Zone
    verdict: Verdict
    changed: str = ""
    follows_top: bool = False

    @property
    def title(self) -> str:
        return VERDICT_TITLES[self.verdict]

    @property
    def stands(self) -> bool:
        """A pass lapses with any change. An overruling that withholds one stands until somebody has looked again."""
        return not (self.changed and self.verdict == "meets_rule")

    @property
    def warning(self) -> str:
        return self.changed if self.stands else f"{self.changed} The overruling to a pass has lapsed."


@dataclass(frozen=True)
class Opinion(Statements):
    """The interpreter's statements, laid beside a diagnosis as it is now.

    `top_changed` says how the computed top has moved since it was overruled. The `lapsed` overrulings are of zones that
    have since been removed, renamed or moved, and they count for nothing. `under_top` has each zone's verdict with the
    interpreter's top of cement, if there is one.
    """

    top_changed: str = ""
    overrulings: tuple[Overruling, ...] = ()
    lapsed: tuple[OverruledVerdict, ...] = ()
    under_top: tuple[ZoneVerdict, ...] = ()

    def stored(self, computed: ZoneVerdict) -> Overruling | None:
        """Return the overruling of a zone, whether or not it still stands."""
        return next((each for each in self.overrulings if each.zone == computed.zone), None)

    def overruling(self, computed: ZoneVerdict) -> Overruling | None:
        """Return what stands in place of a computed verdict, if anything does."""
        own = self.stored(computed)
        return own if own and own.stands else None

    def standing(self, computed: ZoneVerdict) -> ZoneVerdict:
        """Return a verdict with the lengths, the reason and the checklist that the interpreter's top gives it."""
        return next((each for each in self.under_top if each.zone == computed.zone), computed)

    def verdict(self, computed: ZoneVerdict) -> Verdict:
        """Return the verdict that stands: the interpreter's if there is one, else the computed one."""
        return (self.overruling(computed) or self.standing(computed)).verdict

    def words(self, computed: ZoneVerdict) -> str:
        """Give the verdict that stands as it reads within a sentence, with the computed one if it was overruled."""
        title = VERDICT_TITLES[self.verdict(computed)]
        is_overruled = self.overruling(computed) or title != computed.title
        return (f"{title} (overruled; computed: {computed.title})" if is_overruled else title).lower()

    @property
    def outdated(self) -> list[str]:
        """A sentence for each overruling whose computed answer has changed since."""
        zones = [f"{each.zone.name}: {each.warning}" for each in self.overrulings if each.changed]
        return [self.top_changed, *zones] if self.top_changed else zones

    def unsettled(self, unit: DepthUnit) -> list[str]:
        """Give a sentence for each overruling that is outdated or has lapsed, and so holds back a report."""
        return [*self.outdated, *(each.lapse(unit) for each in self.lapsed)]


def quoted(verdict: Verdict) -> str:
    """Give a verdict as it is quoted within a sentence."""
    return f"“{VERDICT_TITLES[verdict].lower()}”"


def with_lapses(answers: Iterable[Answered], ledger: Ledger) -> tuple[Answered, ...]:
    """Mark each yes that was given on another state of the log."""

    def has_lapsed(each: Answered) -> bool:
        return each.answer == "yes" and each.digest not in (None, ledger.within(each.span).digest(each.question))

    return tuple(replace(each, lapsed=has_lapsed(each)) for each in answers)


def answered(ledger: Ledger, answers: Iterable[Answered]) -> Ledger:
    """Enter people's answers in a ledger that is cut at their depths. A yes settles only what was open."""
    for each in (each for each in answers if not each.lapsed):
        here = cover([each.span], ledger.middles_m) > 0
        if each.answer == "yes":
            ledger = replace(ledger, waived=[*ledger.waived, (here, each.question)])
            here = here & ledger.anywhere(mask for mask, x in ledger.found if x.question == each.question and x.is_open)
        step = Step("Settle the doubt", f"Settle the interpreter's doubt: {each.text}")
        why, rests_on = f"answered by {each.signed}: {each.text}", "a signed answer" * (each.answer == "yes")
        ledger = ledger.plus([(here, Finding(each.question, each.answer, why, step, rests_on, is_signed=True))])
    return ledger


def opinion(
    statements: Statements,
    top: TopOfCement,
    verdicts: Sequence[ZoneVerdict],
    under_top: Sequence[ZoneVerdict],
    unit: DepthUnit,
) -> Opinion:
    """Lay the statements beside the computed answers, and beside the verdicts `under_top` of the interpreter."""
    own_top, overrulings = statements.top, []
    for computed, standing in zip(verdicts, under_top or verdicts, strict=True):
        zone = computed.zone
        if stored := next((each for each in statements.verdicts if each.is_on(zone)), None):
            changed = _cut_since(stored, own_top, unit) or stored.change(computed, standing, unit)
            overrulings.append(Overruling(stored.text, stored.author, stored.time, zone, stored.verdict, changed))
        elif own_top and standing.verdict != computed.verdict:
            text = f"The top is put at {format_length(own_top.depth_m, unit)}, and no cement above it counts."
            overrulings.append(Overruling(text, own_top.author, own_top.time, zone, standing.verdict, follows_top=True))
    return Opinion(
        **vars(statements),
        top_changed=own_top.change(top, unit) if own_top else "",
        overrulings=tuple(overrulings),
        lapsed=tuple(each for each in statements.verdicts if not any(each.is_on(made.zone) for made in overrulings)),
        under_top=tuple(under_top),
    )


def _cut_since(stored: OverruledVerdict, top: OverruledTop | None, unit: DepthUnit) -> str:
    """Say so if a zone was passed by the interpreter, and the top of cement was later put below the zone's top."""
    if top and top.time > stored.time and stored.verdict == "meets_rule" and top.depth_m > stored.top_m:
        return f"The top of cement was put at {format_length(top.depth_m, unit)} after this zone was overruled."
    return ""
