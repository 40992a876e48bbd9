"""A zone's verdict. It meets the rule on sure cement alone, and fails only if nothing unknown could save it."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from cemcore.diagnosis.ledger import OUTER_CASING, State
from cemcore.diagnosis.pieces import NOT_LOGGED
from cemcore.diagnosis.remedies import remedy
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.settings import Reference
from cemcore.domain.units import METRES_PER, DepthUnit, format_length, format_range
from cemcore.domain.zones import DEFAULT_RULE, ROUNDING_M, Rule, Zone

Verdict = Literal["meets_rule", "fails_rule", "cannot_tell"]
VERDICT_TITLES: dict[Verdict, str] = {
    "meets_rule": "Meets the rule",
    "fails_rule": "Fails the rule",
    "cannot_tell": "Cannot tell",
}
SONIC_ALONE = "narrow channels cannot be seen"

_LENGTH = pl.col("bottom_m") - pl.col("top_m")
_SURE, _GOOD = pl.col("state") == "good", pl.col("state").is_in(["good", "doubtful"])
_IN_RANGE = _GOOD | (pl.col("turns_on") != "")  # good on some plausible references
_BEYOND_THE_LOG = {"state": "unknown", "reason": NOT_LOGGED, "turns_on": "", "unchecked": False}


@dataclass(frozen=True)
class Lengths:
    """How much of a zone has some quality: the total length, and the unbroken stretches from the top down."""

    cumulative_m: float
    stretches: tuple[Interval, ...] = ()

    @classmethod
    def of(cls, stretches: Iterable[Interval]) -> "Lengths":
        found = tuple(stretches)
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

    def below(self, depth_m: float) -> "Lengths":
        """The part that lies below a depth."""
        return Lengths.of(Interval(max(s.top_m, depth_m), s.bottom_m) for s in self.stretches if s.bottom_m > depth_m)


@dataclass(frozen=True)
class ZoneVerdict:
    """`good` reads as good and free of channels, and `sure` is the part of that which is beyond doubt.

    `labelled_m` is the length that experts graded, and `look_at` is the part of the log that the verdict turns on.
    `isolating_mv` is the amplitude that the isolating class needs there, if the log is in mV. `unchecked` says that
    confirming the calibration could settle the verdict, and `remedy` is the part of the `reason` that says what to
    enter. `rule` is the one that was applied, and `channel_m` the length that has a channel.
    """

    zone: Zone
    verdict: Verdict
    good: Lengths
    sure: Lengths
    labelled_m: float
    reason: str
    look_at: Interval
    isolating_mv: float | None = None
    unchecked: bool = False
    rule: Rule = DEFAULT_RULE
    remedy: str = ""
    channel_m: float = 0.0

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
    tenth_m = METRES_PER[unit] / 10
    return format_length(math.floor((length_m + ROUNDING_M) / tenth_m) * tenth_m, unit)


def judge(
    zone: Zone,
    ledger: pl.DataFrame,
    rule: Rule,
    unit: DepthUnit,
    references: Sequence[Reference] = (),
    sized: Sequence[Interval] = (),
) -> ZoneVerdict:
    """Give a zone its verdict, by its own rule or else by this one.

    The `references`, and the depths over which the casing is `sized`, serve only to word the remedy.
    """
    pieces, rule = _within(zone, ledger), zone.rule or rule
    sure, good, in_range = (_lengths(pieces, counts) for counts in (_SURE, _GOOD, _IN_RANGE))
    possible = _lengths(pieces, _IN_RANGE | (pl.col("state") == "unknown"))
    words, graded = _Words(pieces, rule, unit), pieces.filter(pl.col("state") != "unknown")

    verdict: Verdict
    if sure.meet(rule):
        verdict, reason, deciding = "meets_rule", words.met(sure), sure
    elif good.meet(rule):
        verdict, reason, deciding = "cannot_tell", words.in_doubt(good, sure), good
    elif in_range.meet(rule):
        verdict, reason, deciding = "cannot_tell", words.good_at_best(good, in_range), in_range
    elif possible.meet(rule) or graded.is_empty():
        verdict, reason, deciding = "cannot_tell", words.ungraded(good, possible), possible
    else:
        verdict, reason, deciding = "fails_rule", words.failed(zone, good), Lengths(0)
    open_pieces = words.within(deciding).filter(pl.col("turns_on") != "", verdict == "cannot_tell")
    to_enter = remedy(open_pieces, references, sized, _passes_from_mv(pieces, open_pieces, rule))
    sentences = [reason, *to_enter, *words.caveats()]
    needed_mv = pieces.select(pl.col("isolating_mv").median()).item()
    return ZoneVerdict(
        zone,
        verdict,
        good,
        sure,
        _total_m(pieces.filter(basis="label")),
        " ".join(sentences),
        deciding.longest if deciding.longest and rule.continuous_m else Interval(zone.top_m, zone.bottom_m),
        None if needed_mv is None else round(needed_mv, 2),
        open_pieces["unchecked"].any(),
        rule,
        " ".join(to_enter),
        _total_m(pieces.filter(state="channel")),
    )


def _passes_from_mv(pieces: pl.DataFrame, open_pieces: pl.DataFrame, rule: Rule) -> float | None:
    """The lowest full bond with which the zone would meet the rule, if that alone could make it."""
    by_sonic = pl.col("turns_on") == "sonic"
    tried = open_pieces.filter(by_sonic)["passes_from_mv"].drop_nulls().unique().sort().to_list()

    def meets(full_mv: float) -> bool:
        return _lengths(pieces, _SURE | (by_sonic & (pl.col("passes_from_mv") <= full_mv))).meet(rule)

    first = bisect_left(tried, True, key=meets)
    return float(tried[first]) if first < len(tried) else None


def _within(zone: Zone, ledger: pl.DataFrame) -> pl.DataFrame:
    """The ledger cut to the zone, and filled out where the zone runs past the log."""
    above, below = (
        pl.DataFrame({"top_m": float(top_m), "bottom_m": float(bottom_m), **_BEYOND_THE_LOG}).with_columns(
            pl.lit(None, pl.Float64).alias(name) for name in ("isolating_mv", "passes_from_mv")
        )
        for top_m, bottom_m in ((zone.top_m, ledger["top_m"][0]), (ledger["bottom_m"][-1], zone.bottom_m))
    )
    return (
        pl.concat([above, ledger, below], how="diagonal")
        .with_columns(pl.col("top_m", "bottom_m").clip(zone.top_m, zone.bottom_m))
        .filter(_LENGTH > 0)
    )


def _total_m(pieces: pl.DataFrame) -> float:
    return round(pieces.select(_LENGTH.sum()).item(), 6)


def _lengths(pieces: pl.DataFrame, counts: pl.Expr) -> Lengths:
    starts, stops = runs(pieces.select(counts.fill_null(False)).to_series().to_numpy())
    edges_m = zip(pieces["top_m"].gather(starts), pieces["bottom_m"].gather(stops - 1), strict=True)
    return Lengths.of(Interval(*each) for each in edges_m)


@dataclass(frozen=True, eq=False)
class _Words:
    """The reason for a verdict, from the pieces of its zone."""

    pieces: pl.DataFrame
    rule: Rule
    unit: DepthUnit

    def met(self, sure: Lengths) -> str:
        found = f"Good, channel-free cement {self._amount(sure, located=True)}, {self._against()}."
        lifted = pl.col("lifted").fill_null(False) & (pl.col("state") == "good")
        if _lengths(self.pieces, _SURE & ~lifted).meet(self.rule):
            return found
        lifted_m = _total_m(self.pieces.filter(lifted))
        return f"{found} The pass rests on labels: the model reads {self._length(lifted_m)} of it as less than good."

    def in_doubt(self, good: Lengths, sure: Lengths) -> str:
        doubts = self._reasons("doubtful", good)
        left = f"what is left {self._amount(sure)}" if sure.longest else "none is left"
        return f"Cement that reads good {self._amount(good)}, but without the doubtful part ({doubts}) {left}."

    def good_at_best(self, good: Lengths, in_range: Lengths) -> str:
        found = f"Good cement {self._amount(good)}" if good.longest else "No cement reads good"
        best = self._amount(in_range, located=True)
        unread = "unread" in self.within(in_range)["turns_on"]
        doubt = "another measurement is not read" if unread else "that rests on an assumed calibration"
        return f"{found}, but {doubt}. At best, good cement {best}."

    def ungraded(self, good: Lengths, possible: Lengths) -> str:
        unknown = self._reasons("unknown", possible)
        if (self.pieces["state"] == "unknown").all():
            return f"None of the zone can be graded ({unknown})."
        found = f"Good cement {self._amount(good)}" if good.longest else "No cement reads good"
        return f"{found}, but depth that cannot be graded ({unknown}) could make up {self.rule.title(self.unit)}."

    def failed(self, zone: Zone, good: Lengths) -> str:
        if not self.rule.is_met(zone.length_m, zone.length_m):
            return f"The zone is only {self._length(zone.length_m)} long, {self._against()}."
        found = (
            f"There is too little good, channel-free cement. It {self._amount(good)}"
            if good.longest
            else "No cement is good and channel-free"
        )
        channel = _lengths(self.pieces, pl.col("state") == "channel").longest
        return f"{found}, {self._against()}." + (f" A channel connects {self._range(channel)}." if channel else "")

    def caveats(self) -> list[str]:
        graded = self.pieces.filter(pl.col("state") != "unknown")
        counted = graded.filter(_GOOD)
        caveats = []
        if graded.height and not graded["mapped"].any():
            caveats.append(f"This is from sonic alone, so {SONIC_ALONE}.")
        elif alone_m := _total_m(counted.filter("sonic_alone")):
            caveats.append(f"{self._length(alone_m)} of the good cement is from sonic alone, where {SONIC_ALONE}.")
        if double_m := _total_m(counted.filter(reason=OUTER_CASING)):
            caveats.append(
                f"The {self._length(double_m)} inside an outer casing is not counted: "
                "only a log of that casing's own cement shows what seals the rock."
            )
        return caveats

    def within(self, lengths: Lengths) -> pl.DataFrame:
        """The pieces of the stretch that decides, where the rule has one."""
        if not lengths.longest or self.rule.cumulative_m:
            return self.pieces
        return self.pieces.filter(pl.col("top_m").is_between(lengths.longest.top_m, lengths.longest.bottom_m, "left"))

    def _amount(self, lengths: Lengths, located: bool = False) -> str:
        place = f" at {self._range(lengths.longest)}" if located and lengths.longest else ""
        runs = f"runs unbroken for {self._length(lengths.longest_m)}{place}"
        totals = f"totals {self._length(lengths.cumulative_m)}"
        return " and ".join(([runs] if self.rule.continuous_m else []) + ([totals] if self.rule.cumulative_m else []))

    def _against(self) -> str:
        return f"where the rule asks for {self.rule.title(self.unit)}"

    def _reasons(self, state: State, lengths: Lengths) -> str:
        """The main reasons for this state, within the stretch that decides where the rule has one."""
        pieces = self.within(lengths).filter(state=state)
        totals = pieces.group_by("reason").agg(length_m=_LENGTH.sum()).sort("length_m", "reason", descending=True)
        return "; ".join(f"{self._length(length_m)}: {reason}" for reason, length_m in totals.head(3).iter_rows())

    def _length(self, length_m: float) -> str:
        return length_rounded_down(length_m, self.unit)

    def _range(self, interval: Interval) -> str:
        return format_range(interval.top_m, interval.bottom_m, self.unit)
