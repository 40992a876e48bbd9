"""What the interpreter adds to a diagnosis. It stands beside the computed answers, and never replaces one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from cemcore.diagnosis.isolation import VERDICT_TITLES, Verdict, ZoneVerdict
from cemcore.diagnosis.top_of_cement import TopOfCement
from cemcore.domain.units import DepthUnit, format_length, format_range
from cemcore.domain.zones import Rule, Zone

ABOVE_THE_TOP = "above the interpreter's top of cement"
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

    The fields from `computed` on are the verdict that it overruled, its lengths and its rule, as they were then.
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

    def is_on(self, zone: Zone) -> bool:
        return (self.zone, self.top_m, self.bottom_m) == (zone.name, zone.top_m, zone.bottom_m)

    def lapse(self, unit: DepthUnit) -> str:
        """Say that this overruling has lost its zone."""
        return (
            f"{self.author} overruled {self.zone} ({format_range(self.top_m, self.bottom_m, unit)}) to "
            f"{quoted(self.verdict)}. That does not count, as no zone here has that name and those depths."
        )

    def change(self, now: ZoneVerdict, unit: DepthUnit) -> str:
        """Say how the computed verdict, or else what it rests on, has changed since. It is empty if nothing has."""
        rule_then = Rule(self.rule_continuous_m, self.rule_cumulative_m)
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
        return ""


@dataclass(frozen=True)
class Statements:
    """All that the interpreter has stored for a case, and has not withdrawn."""

    conclusions: Statement | None = None
    recommendations: Statement | None = None
    top: OverruledTop | None = None
    verdicts: tuple[OverruledVerdict, ...] = ()


@dataclass(frozen=True)
class Overruling(Statement):
    """A zone's verdict in place of the computed one. It `follows_top` if nobody overruled the zone itself.

    `changed` says how the computed answer has changed since, and is empty if it has not.
    """

    zone: Zone
    verdict: Verdict
    changed: str = ""
    follows_top: bool = False

    @property
    def title(self) -> str:
        return VERDICT_TITLES[self.verdict]


@dataclass(frozen=True)
class Opinion:
    """The interpreter's statements, laid beside a diagnosis as it is now.

    `top_changed` says how the computed top has moved since it was overruled. The `lapsed` overrulings are of zones that
    have since been removed, renamed or moved, and they count for nothing.
    """

    conclusions: Statement | None = None
    recommendations: Statement | None = None
    top: OverruledTop | None = None
    top_changed: str = ""
    overrulings: tuple[Overruling, ...] = ()
    lapsed: tuple[OverruledVerdict, ...] = ()

    def overruling(self, computed: ZoneVerdict) -> Overruling | None:
        """Return what stands in place of a computed verdict, if anything does."""
        return next((each for each in self.overrulings if each.zone == computed.zone), None)

    def verdict(self, computed: ZoneVerdict) -> Verdict:
        """Return the verdict that stands: the interpreter's if there is one, else the computed one."""
        return (self.overruling(computed) or computed).verdict

    def words(self, computed: ZoneVerdict) -> str:
        """Give the verdict that stands as it reads within a sentence, with the computed one if it was overruled."""
        own = self.overruling(computed)
        return (f"{own.title} (overruled; computed: {computed.title})" if own else computed.title).lower()

    def reason(self, computed: ZoneVerdict, unit: DepthUnit) -> str:
        """Give the computed reason. If the verdict outlasts a top of cement that takes some cement away, say so."""
        left = computed.good.below(self.top.depth_m) if self.top else computed.good
        if computed.good.cumulative_m - left.cumulative_m < _SAME_WITHIN_M or self.overruling(computed):
            return computed.reason
        longest, total = (format_length(each, unit) for each in (left.longest_m, left.cumulative_m))
        return f"{computed.reason} Below the interpreter's top, good cement runs for {longest} and totals {total}."

    @property
    def outdated(self) -> list[str]:
        """A sentence for each overruling whose computed answer has changed since."""
        zones = [f"{each.zone.name}: {each.changed}" for each in self.overrulings if each.changed]
        return [self.top_changed, *zones] if self.top_changed else zones

    def unsettled(self, unit: DepthUnit) -> list[str]:
        """Give a sentence for each overruling that is outdated or has lapsed, and so holds back a report."""
        return [*self.outdated, *(each.lapse(unit) for each in self.lapsed)]


def quoted(verdict: Verdict) -> str:
    """Give a verdict as it is quoted within a sentence."""
    return f"“{VERDICT_TITLES[verdict].lower()}”"


def below_top(ledger: pl.DataFrame, top_m: float) -> pl.DataFrame:
    """Return a ledger in which nothing above a top of cement is good, or could turn out to be.

    Depth below the top is left as it is, since a top of cement does not mean good cement.
    """
    above = (
        ledger.filter(pl.col("top_m") < top_m)
        .with_columns(pl.col("bottom_m").clip(upper_bound=top_m), state=pl.lit("poor"), reason=pl.lit(ABOVE_THE_TOP))
        .with_columns(turns_on=pl.lit(""), unchecked=False)
    )
    below = ledger.filter(pl.col("bottom_m") > top_m).with_columns(pl.col("top_m").clip(top_m))
    return pl.concat([above, below], how="diagonal_relaxed")


def opinion(
    statements: Statements,
    top: TopOfCement,
    verdicts: Iterable[tuple[ZoneVerdict, ZoneVerdict]],
    unit: DepthUnit,
) -> Opinion:
    """Lay the statements beside the computed answers.

    `verdicts` has for each zone the computed verdict, and the verdict under the interpreter's top of cement.
    """
    own_top, overrulings = statements.top, []
    for computed, under_top in verdicts:
        zone = computed.zone
        if stored := next((each for each in statements.verdicts if each.is_on(zone)), None):
            changed = stored.change(computed, unit) or _cut_since(stored, own_top, unit)
            overrulings.append(Overruling(stored.text, stored.author, stored.time, zone, stored.verdict, changed))
        elif own_top and under_top.verdict != computed.verdict:
            text = f"No cement counts above the top at {format_length(own_top.depth_m, unit)}. {under_top.reason}"
            overrulings.append(
                Overruling(text, own_top.author, own_top.time, zone, under_top.verdict, follows_top=True)
            )
    return Opinion(
        statements.conclusions,
        statements.recommendations,
        own_top,
        own_top.change(top, unit) if own_top else "",
        tuple(overrulings),
        tuple(each for each in statements.verdicts if not any(each.is_on(made.zone) for made in overrulings)),
    )


def _cut_since(stored: OverruledVerdict, top: OverruledTop | None, unit: DepthUnit) -> str:
    """Say so if a zone was passed by the interpreter, and the top of cement was later put below the zone's top."""
    if top and top.time > stored.time and stored.verdict == "meets_rule" and top.depth_m > stored.top_m:
        return f"The top of cement was put at {format_length(top.depth_m, unit)} after this zone was overruled."
    return ""
