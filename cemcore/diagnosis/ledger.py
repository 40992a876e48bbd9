"""What each depth counts as towards isolation, why, and on whose word.

The log is cut at every metre and at every edge of a label, a tag or a channel, so that no thin break is rounded away.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from cemcore.diagnosis import questions, ranges
from cemcore.diagnosis.findings import Finding, Question
from cemcore.diagnosis.grading import Graded, graded
from cemcore.diagnosis.pieces import Evidence, Pieces
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.zones import ROUNDING_M, Rule
from cemcore.signals.depth import SPAN_M

State = Literal["good", "doubtful", "channel", "poor", "unknown"]
Basis = Literal["label", "draft", "model"]
TOOLS = ("amplitude", "VDL", "sectors", "map")
"""The kinds of evidence, each a column of the ledger's rows."""


@dataclass(frozen=True, eq=False)
class Ledger:
    """Touching pieces between `edges_m`, with a row for each, and the findings with the pieces on which they hold.

    A row has the `grade`, its `Basis` and `author`, whether it `reads_good`, the `index` that physics gives it, the raw
    `reading`, the number of `tags` on it, the `isolating_mv` that the isolating class needs, and which `TOOLS` saw it.
    Where a person has answered a question with yes, what was not known of it is `waived`.
    """

    edges_m: Floats
    rows: pl.DataFrame
    found: Sequence[tuple[Mask, Finding]]
    waived: Sequence[tuple[Mask, Question]] = ()

    @property
    def middles_m(self) -> Floats:
        return (self.edges_m[:-1] + self.edges_m[1:]) / 2

    @property
    def lengths_m(self) -> Floats:
        return np.diff(self.edges_m)

    def plus(self, found: Iterable[tuple[Mask, Finding]]) -> "Ledger":
        """Add findings. Those that hold nowhere are dropped."""
        return replace(self, found=[*self.found, *(each for each in found if each[0].any())])

    def cut(self, depths_m: Iterable[float]) -> "Ledger":
        """Cut the pieces at more depths."""
        return self._on(np.union1d(self.edges_m, np.clip(list(depths_m), self.edges_m[0], self.edges_m[-1])))

    def within(self, part: Interval) -> "Ledger":
        """Keep one part, filled out where that runs past the log."""
        inner = self.edges_m[(self.edges_m > part.top_m) & (self.edges_m < part.bottom_m)]
        return self._on(np.r_[part.top_m, inner, part.bottom_m])

    def _on(self, edges_m: Floats) -> "Ledger":
        was = np.searchsorted(self.edges_m, (edges_m[:-1] + edges_m[1:]) / 2) - 1
        logged = (was >= 0) & (was < self.rows.height)
        was = was.clip(0, self.rows.height - 1)
        rows = self.rows[was] if logged.all() else self.rows[was].select(pl.when(pl.Series(logged)).then(pl.all()))
        found = [(mask[was] & logged, finding) for mask, finding in self.found]
        waived = [(mask[was] & logged, question) for mask, question in self.waived]
        return Ledger(edges_m, rows, [], waived).plus(
            [*found, (~logged, questions.UNLOGGED), (~logged, questions.UNMEASURED)]
        )

    def standing(self, rule: Rule | None = None) -> Iterator[tuple[Mask, Finding]]:
        """Yield the findings that hold under a rule, without what people's answers have waived."""
        for mask, finding in self.found:
            if finding.demand is None or (rule and getattr(rule, finding.demand)):
                waivers = [each for each, question in self.waived if question == finding.question]
                yield (mask & ~self.anywhere(waivers) if waivers and finding.is_open else mask), finding

    def anywhere(self, masks: Iterable[Mask]) -> Mask:
        """Mark the pieces that any of these masks has."""
        return np.logical_or.reduce([np.zeros(self.rows.height, dtype=bool), *masks])

    def failing(self) -> Mask:
        """Mark what is no barrier, even with every open question answered yes."""
        return self.anywhere(mask for mask, finding in self.found if finding.fails)

    def states(self, rule: Rule | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Give each piece its `State`, and the reason for it."""
        state, reason = np.full(self.rows.height, "good", "U8"), np.full(self.rows.height, "", object)
        reads_good = self.rows["reads_good"].fill_null(False).to_numpy()
        against = sorted((each for each in self.standing(rule) if each[1].answer != "yes"), key=lambda x: _rank(x[1]))
        for mask, finding in reversed(against):
            state[mask] = _state(finding) or np.where(reads_good[mask], "doubtful", "poor")
            reason[mask] = "" if finding == questions.UNDER_STANDARD else finding.why
        return state, reason

    def with_unsure_ends(self, rule: Rule) -> "Ledger":
        """Doubt the ends of each stretch that is long enough for the rule only by less than they could be off.

        A tool blurs the end of a bed over its span, and noise moves it as far. A person's depths are exact.
        """
        sure, by_log = self.states(rule)[0] == "good", self.rows["basis"].to_numpy() != "label"
        reads_short = (mask for mask, x in self.standing(rule) if x.question == "good" and x.answer != "yes")
        blurred = self.anywhere(reads_short) & by_log & self.rows["grade"].is_not_null().to_numpy()
        ends = np.zeros_like(sure)
        for first, stop in zip(*runs(sure), strict=True):
            beside = ((first, first - 1), (stop - 1, stop))
            own = [end for end, other in beside if 0 <= other < len(sure) and blurred[other] and by_log[end]]
            spare_m = self.edges_m[stop] - self.edges_m[first] - rule.continuous_m + ROUNDING_M
            if rule.continuous_m and 0 < spare_m < len(own) * SPAN_M:
                inward_m = np.abs(self.middles_m[first:stop, None] - self.middles_m[own]).min(axis=1)
                ends[first:stop] = inward_m < SPAN_M - ROUNDING_M
        waived = self.anywhere(mask for mask, question in self.waived if question == "good")
        signed = Finding("good", "yes", "its length is answered for", rests_on="a signed answer")
        return self.plus([(ends, questions.NARROW), (ends & waived, signed)])

    def table(self) -> pl.DataFrame:
        """Tabulate the pieces, with `top_m`, `bottom_m`, `state` and `reason` beside their rows."""
        state, reason = self.states()
        return self.rows.with_columns(
            top_m=self.edges_m[:-1], bottom_m=self.edges_m[1:], state=state, reason=pl.Series(reason.tolist())
        )

    def digest(self, question: Question | None = None) -> str:
        """Sum up the log's own answers to one question, or else all that is known.

        Only the level of the readings counts, since their last digits may differ when a case is assessed again.
        """
        found = [
            (mask, finding.why)
            for mask, finding in self.found
            if finding.answer != "yes" and finding != questions.NARROW  # which turns on the zone and its rule
            if not question or (finding.question == question and not finding.is_signed)
        ]
        reading, *rest = (np.nan_to_num(self.rows[name].to_numpy()) for name in ("reading", "grade", "tags"))
        values = np.column_stack([np.zeros_like(reading), *(() if question else rest), *(mask for mask, _ in found)])
        starts = np.r_[True, (values[1:] != values[:-1]).any(axis=1)]  # so that a mere cut changes nothing
        level = f"{np.average(reading, weights=self.lengths_m):.2g}"
        content = np.column_stack([self.edges_m[:-1].round(3), values])[starts].astype(float).tobytes()
        return hashlib.sha256(content + repr([level, *(why for _, why in found)]).encode()).hexdigest()[:16]


def _state(finding: Finding) -> State | None:
    """Say what a finding makes of a piece, unless that turns on how the piece reads."""
    if finding in (questions.CHANNEL, questions.TAGGED_CHANNEL):
        return "channel"
    if finding.fails:
        return "poor"
    return "unknown" if finding == questions.FAST or (finding.question, finding.answer) == ("measured", "no") else None


def _rank(finding: Finding) -> int:
    """Of several findings on one piece, that of the lowest rank decides its state."""
    return -1 if finding == questions.ABOVE_OWN_TOP else ("channel", "poor", "unknown", None).index(_state(finding))


def ledger(evidence: Evidence) -> Ledger:
    """Ask of every piece the four questions that do not need the top of cement."""
    log = graded(Pieces(evidence))
    asked = (
        questions.was_it_measured,
        questions.is_the_scale_checked,
        questions.is_it_good_enough,
        questions.does_nothing_disagree,
    )
    found = [each for question in asked for each in question(log) if each[0].any()]
    return Ledger(log.pieces.edges_m, _rows(log), []).plus(_with_labels(found, log.expert & log.good))


def placed(asked: Ledger, evidence: Evidence, top_m: float | None, is_overruled: bool = False) -> Ledger:
    """Ask the remaining question, with this top of cement."""
    return asked.plus(
        questions.is_it_in_the_right_place(asked.middles_m, asked.failing(), evidence, top_m, is_overruled)
    )


def _with_labels(found: Sequence[tuple[Mask, Finding]], labelled_good: Mask) -> Iterator[tuple[Mask, Finding]]:
    """Let labels settle the findings that yield to them, and keep note of each that they did."""
    for mask, finding in found:
        if finding.yields_to_labels:
            why = f"it is labelled good, although {finding.why}"
            yield mask & labelled_good, Finding(finding.question, "yes", why, rests_on="labels")
        yield (mask & ~labelled_good if finding.yields_to_labels else mask), finding


def _rows(log: Graded) -> pl.DataFrame:
    pieces = log.pieces
    is_graded = log.expert & ~log.good | log.measured & (log.expert | ~log.too_fast)
    # The map sees the first cement more sharply, and needs no free-pipe level.
    by_map, by_sonic = pieces.feature("ultrasonic", "unaided"), pieces.feature("sonic", "corrected")
    index = np.where(pieces.valid("ultrasonic"), by_map, by_sonic)
    seen = (pieces.feature("sonic", name) for name in ("index", "ringing", "sector_spread"))
    return pl.DataFrame(
        {
            "grade": pl.Series(np.where(is_graded, log.grade, np.nan), nan_to_null=True).cast(pl.Int8),
            "basis": np.select(
                [log.expert & is_graded, (log.drafted == log.grade) & is_graded], ["label", "draft"], "model"
            ),
            "author": np.where(is_graded, log.author, "").tolist(),
            "reads_good": log.reads_good,
            "index": np.where(log.invalid, np.nan, index),
            "reading": np.nansum([pieces.feature("sonic", "amplitude"), pieces.feature("ultrasonic", "impedance")], 0),
            "tags": pieces.count(pieces.evidence.tags),
            "isolating_mv": ranges.isolating_mv(pieces),
            **dict(zip(TOOLS, (*map(np.isfinite, seen), pieces.valid("ultrasonic")), strict=True)),
        }
    )


def merged(pieces: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Neighbouring pieces as one interval wherever these columns agree."""
    stretch = pl.struct(*columns).rle_id().alias("stretch")
    groups = pieces.group_by(stretch, maintain_order=True)
    return groups.agg(pl.first("top_m"), pl.last("bottom_m"), pl.first(*columns)).drop("stretch")
