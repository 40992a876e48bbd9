"""What each depth counts as towards isolation, why, and on whose word.

The log is cut at every metre and at every edge of a label, a tag or a channel, so that no thin break is rounded away.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from cemcore.detectors.microannulus import DRY_GAS_PER_LIQUID
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.causes import Detection, Tag
from cemcore.domain.intervals import Interval, paint, segments
from cemcore.domain.labels import SETTLED, Label, settled
from cemcore.domain.scales import Scale
from cemcore.domain.settings import SOLID_MRAYL, Reference

State = Literal["good", "doubtful", "channel", "poor", "unknown"]
Basis = Literal["label", "draft", "model"]

NOT_LOGGED = "not logged"
FAST = "fast formation with no ultrasonic or expert support"
CALIBRATION = "within the doubt of an assumed calibration"
UNCERTAIN = "an uncertain grade"
THIN_BREAK = "the map reads under the cut-off"
LOUD_SECTOR = "one loud sector, as over a channel"

_LEAST_CONFIDENCE = 0.6
_NOISE = 0.01  # a grade with no confidence is uncertain this near to the cut-off
_MUD_MRAYL = 0.4  # heavy mud can read this far above the solid threshold
# The bond index that rules out mud, by the threshold's origin. A stated or measured one clears the well's usual mud, so
# only a second one is left to fear, in pipe that rings freely.
_DAMPED = {"assumed": 0.5, "header": 0.25, "measured": 0.25}
_LOUD_SECTOR = 0.3  # how far its bond index is under the median sector's


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known of a case. `grades` and `features` have a row for each metre, and `labels` are all layers."""

    logged: Interval
    scale: Scale
    grades: Mapping[Source, pl.DataFrame]
    features: Mapping[Source, pl.DataFrame]
    references: Sequence[Reference] = ()
    detections: Sequence[Detection] = ()
    labels: Sequence[Label] = ()
    tags: Sequence[Tag] = ()
    poor_on_other_scales: Sequence[Interval] = ()

    @property
    def own_labels(self) -> list[Label]:
        """The experts' own word, which an accepted draft is not."""
        return [each for each in self.labels if not each.assisted]


def ledger(evidence: Evidence) -> pl.DataFrame:
    """Touching pieces from the top of the log to its bottom.

    Each has `top_m`, `bottom_m`, a `State` with its `reason`, the `grade`, its `Basis` and `author`, and the `index`
    that physics gives it. The flags say whether it is `mapped` by the ultrasonic tool, whether only the sonic log
    speaks for it (`sonic_alone`), and whether a label has `lifted` it to good against the model.
    """
    pieces, isolates = _Pieces(evidence), evidence.scale.isolates_from
    fast = (pieces.feature("sonic", "fast_formation") > 0) | pieces.tagged("fast_formation")
    grade, author, disputed = _expert_grades(pieces, fast)
    expert = author != ""
    drafts = [each for each in evidence.labels if each.assisted and not each.unsure]
    drafted = np.fmin.reduce([pieces.labelled(settled(drafts, source))[0] for source in evidence.grades])
    grade = np.where(~expert & (drafted < grade), drafted, grade)  # it was a model's word, so it can only lower one

    good, by_map = grade >= isolates, pieces.grade("ultrasonic") >= isolates
    tagged_bad = pieces.tagged("bad_data")
    invalid = ~(pieces.valid("sonic") | pieces.valid("ultrasonic")) | tagged_bad
    invalid |= pieces.detected("bad_data") >= len(evidence.features)
    explained = expert & pieces.tagged("galaxy", "microannulus")
    unsure = [each for each in evidence.labels if each.unsure and each.label < isolates]
    calibrated, certain = _sureness(pieces)
    unread = pieces.at(evidence.grades["combined"])["reason"].fill_null("invalid data").to_numpy()
    alone = ~by_map & ~(pieces.valid("ultrasonic") & expert)

    thin = _thin_break(pieces)

    # The first that applies decides.
    rulings: list[tuple[Mask, State, object]] = [
        (pieces.tagged("channel"), "channel", "tagged"),
        ((pieces.detected("channel") > 0) & ~explained & ~invalid, "channel", "detected"),
        (expert & ~good, "poor", ""),
        (tagged_bad, "unknown", "tagged as bad data"),
        (invalid | np.isnan(grade), "unknown", unread),
        (good & disputed, "doubtful", "the interpreters disagree"),
        (expert & thin & ~_map_is_labelled(pieces), "poor", THIN_BREAK),
        (expert, "good", ""),
        (fast & ~by_map & (good | ~pieces.valid("ultrasonic")), "unknown", FAST),
        (~good, "poor", ""),
        (thin, "poor", THIN_BREAK),
        (pieces.count(unsure) > 0, "doubtful", "labelled lower, though unsure"),
        (pieces.count(evidence.poor_on_other_scales) > 0, "doubtful", "labelled lower on another scale"),
        (alone & pieces.tagged("eccentering"), "doubtful", "tagged as eccentering"),
        (alone & (pieces.feature("sonic", "sector_spread") > _LOUD_SECTOR), "doubtful", LOUD_SECTOR),
        (~calibrated, "doubtful", CALIBRATION),
        (~certain, "doubtful", UNCERTAIN),
    ]
    applies, states, reasons = zip(*rulings, strict=True)
    state = np.select(applies, states, "good")
    told = state != "unknown"
    return pl.DataFrame(
        {
            "top_m": pieces.edges_m[:-1],
            "bottom_m": pieces.edges_m[1:],
            "state": state,
            "reason": np.select(applies, [np.asarray(each, object) for each in reasons], "").tolist(),
            "grade": pl.Series(np.where(told, grade, np.nan), nan_to_null=True).cast(pl.Int8),
            "basis": np.select([expert & told, (drafted == grade) & told], ["label", "draft"], "model"),
            "author": np.where(told, author, "").tolist(),
            "mapped": pieces.valid("ultrasonic"),
            "sonic_alone": alone,
            "lifted": expert & good & ((pieces.grade("combined") < isolates) | thin),
            "index": np.where(invalid, np.nan, _index(pieces)),
        }
    )


class _Pieces:
    """Looks the evidence up for each piece. A number that does not exist is NaN, which fails every comparison."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, logged = evidence, evidence.logged
        breaks = [each for each in evidence.detections if each.cause in ("channel", "bad_data")]
        marked = [logged, *breaks, *evidence.labels, *evidence.tags, *evidence.poor_on_other_scales]
        edges = [edge for each in marked for edge in (each.top_m, each.bottom_m)]
        metres = segments(np.array([logged.top_m, logged.bottom_m]))
        self.edges_m = np.unique(np.r_[edges, metres].clip(logged.top_m, logged.bottom_m).round(6))
        self._middles_m = (self.edges_m[:-1] + self.edges_m[1:]) / 2
        self._metres = pl.DataFrame({"top_m": np.floor(self._middles_m).astype(np.int32)})
        self._nothing = np.full(len(self._middles_m), np.nan)

    def at(self, table: pl.DataFrame) -> pl.DataFrame:
        joined = self._metres.join(table.with_columns(logged=True), on="top_m", how="left", maintain_order="left")
        return joined.with_columns(reason=pl.when("logged").then("reason").otherwise(pl.lit(NOT_LOGGED)))

    def feature(self, source: Source, name: str) -> Floats:
        return self._column(self.evidence.features.get(source), name)

    def grade(self, source: Source, name: str = "predicted") -> Floats:
        return self._column(self.evidence.grades.get(source), name)

    def valid(self, source: Source) -> Mask:
        return np.isfinite(self.feature(source, "index"))

    def count(self, intervals: Iterable[Interval]) -> Floats:
        """How many of the intervals cover each piece."""
        edges = np.sort(np.array([(each.top_m, each.bottom_m) for each in intervals]).reshape(-1, 2), axis=0)
        return np.subtract(*(np.searchsorted(column, self._middles_m) for column in edges.T))

    def tagged(self, *causes: str) -> Mask:
        return self.count(each for each in self.evidence.tags if each.cause in causes) > 0

    def detected(self, cause: str) -> Floats:
        return self.count(each for each in self.evidence.detections if each.cause == cause)

    def labelled(self, labels: Sequence[Label]) -> tuple[Floats, np.ndarray]:
        """The class and the author of the last label on each piece."""
        flat = paint(labels)
        which = np.searchsorted([each.bottom_m for each in flat], self._middles_m)
        which[self.count(flat) == 0] = len(flat)
        classes, authors = [each.label for each in flat], [each.author or "unnamed" for each in flat]
        return np.array([*classes, np.nan])[which], np.array([*authors, ""], dtype=object)[which]

    def _column(self, table: pl.DataFrame | None, name: str) -> Floats:
        if table is None:
            return self._nothing
        return self.at(table.select("top_m", "reason", name))[name].cast(pl.Float64).to_numpy()


def _expert_grades(pieces: _Pieces, fast: Mask) -> tuple[Floats, np.ndarray, Mask]:
    """The grade once the experts have had their say, the author wherever it is theirs, and where one of them objects.

    A combined label decides. A label of one source stands in for the model on that source, and the worse source wins.
    """
    evidence, model = pieces.evidence, pieces.grade("combined")
    own = evidence.own_labels
    lower = [each for each in own if not each.unsure and each.label < evidence.scale.isolates_from]

    def objection(source: Source, author: np.ndarray) -> Mask:
        return (pieces.count(each for each in lower if each.source == source) > 0) & (author != SETTLED)

    votes, labels, objections = [], [], []
    for source in MEASURED_BY:
        label, author = pieces.labelled(settled(own, source))
        label[(label >= evidence.scale.isolates_from) & ~pieces.valid(source)] = np.nan
        overruled = (pieces.grade(source) < model) | (fast & (source == "sonic"))
        votes.append(np.where(np.isnan(label) & ~overruled, pieces.grade(source), label))
        labels.append((label, author))
        objections.append(objection(source, author))
    combined, combined_author = pieces.labelled(settled(own, "combined"))
    by_source = np.isfinite([label for label, _ in labels]).any(axis=0)
    grade = np.select([np.isfinite(combined), by_source], [combined, np.fmin(*votes)], model)
    deciding, authors = zip((combined, combined_author), *labels, strict=True)
    disputed = np.where(np.isfinite(combined), objection("combined", combined_author), np.logical_or(*objections))
    return grade, np.select([label == grade for label in deciding], authors, ""), disputed


def _thin_break(pieces: _Pieces) -> Mask:
    """Metres whose own cover is short, which a model may smooth over. Gas at a dry micro-annulus does not count."""
    evidence = pieces.evidence
    gaps = (each for each in evidence.detections if each.cause == "microannulus")
    at_gap = pieces.count(Interval(each.top_m - 1, each.bottom_m + 1) for each in gaps) > 0
    short = pieces.feature("ultrasonic", "corrected") < evidence.scale.isolating_cutoff("ultrasonic")
    gas, liquid = (pieces.feature("ultrasonic", name) for name in ("gas", "liquid"))
    return short & ~(at_gap & (gas > DRY_GAS_PER_LIQUID * liquid))


def _map_is_labelled(pieces: _Pieces) -> Mask:
    """A label of the sonic log alone says nothing of what the map shows."""
    own = pieces.evidence.own_labels
    return pieces.count([*settled(own, "ultrasonic"), *settled(own, "combined")]) > 0


def _sureness(pieces: _Pieces) -> tuple[Mask, Mask]:
    """Where some source reads good whatever its assumed references are, and where that source is also sure of it."""
    scale = pieces.evidence.scale
    calibrated, certain = [], []
    for source in MEASURED_BY:
        margin = pieces.feature(source, "context") - scale.isolating_cutoff(source)
        doubt, confidence = pieces.feature(source, "doubt"), pieces.grade(source, "confidence")
        within_doubt = (doubt > 0) & (margin < doubt)
        sure = np.where(np.isnan(confidence), margin >= _NOISE, confidence >= _LEAST_CONFIDENCE)
        if source == "sonic":
            holds = ~within_doubt & ~(pieces.feature(source, "fast_formation") > 0)
        else:
            holds = ~_maybe_mud(pieces)
            sure &= ~within_doubt
        calibrated.append(holds & (pieces.grade(source) >= scale.isolates_from))
        certain.append(calibrated[-1] & sure)
    return np.logical_or(*calibrated), np.logical_or(*certain)


def _maybe_mud(pieces: _Pieces) -> Mask:
    """Solid that is light enough to be a heavy mud, unless the casing is damped or the user set the threshold."""
    impedance, bond = pieces.feature("ultrasonic", "impedance"), pieces.feature("sonic", "index")
    bond = np.where(pieces.feature("sonic", "eccentering") > 0, np.nan, bond)  # an off-centre tool imitates damping
    suspect = np.zeros(len(bond), bool)
    for each in pieces.evidence.references:
        if each.key == "solid_mrayl" and each.origin != "user":
            suspect |= (impedance < max(each.value, SOLID_MRAYL) + _MUD_MRAYL) & ~(bond >= _DAMPED[each.origin])
    return suspect


def _index(pieces: _Pieces) -> Floats:
    """Solid coverage, else the bond index. The map sees the first cement more sharply, and needs no free-pipe level."""
    return np.where(
        pieces.valid("ultrasonic"), *(pieces.feature(each, "corrected") for each in ("ultrasonic", "sonic"))
    )


def merged(pieces: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Neighbouring pieces as one interval wherever these columns agree."""
    stretch = pl.struct(*columns).rle_id().alias("stretch")
    groups = pieces.group_by(stretch, maintain_order=True)
    return groups.agg(pl.first("top_m"), pl.last("bottom_m"), pl.first(*columns)).drop("stretch")
