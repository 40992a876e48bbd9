"""What each depth counts as towards isolation, why, and on whose word.

The log is cut at every metre and at every edge of a label, a tag or a channel, so that no thin break is rounded away.
"""

from typing import Literal

import numpy as np
import polars as pl

from cemcore.detectors.microannulus import DRY_GAS_PER_LIQUID
from cemcore.diagnosis import ranges
from cemcore.diagnosis.pieces import Evidence, Pieces
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import SETTLED, settled

State = Literal["good", "doubtful", "channel", "poor", "unknown"]
Basis = Literal["label", "draft", "model"]

FAST = "fast formation with no ultrasonic or expert support"
CALIBRATION = "within the doubt of an assumed calibration"
UNCHECKED = "on an unchecked mV scale"
UNCERTAIN = "an uncertain grade"
LENIENT = "the model is more lenient than the scale; fit the scale to your labels in Settings to adopt that"
PATCHY_GAS = "patchy gas on the map, which only the model takes for a dry micro-annulus"
THIN_BREAK = "the map reads under the cut-off"
LOUD_SECTOR = "one loud sector, as over a channel"
OUTER_CASING = "inside an outer casing, so no barrier against the rock"
PERFORATED = "perforated"
FEW_AZIMUTHS = "the map has too few azimuths to show a channel"
UNREAD = "another measurement of it is not read"

_LOUD_SECTOR = 0.3  # how far its bond index is under the median sector's. Set on our simulator
_WIDEST_AZIMUTH_STEP_DEG = 20  # the narrowest channel that matters could lie between two such azimuths


def ledger(evidence: Evidence) -> pl.DataFrame:
    """Touching pieces from the top of the log to its bottom.

    Each has `top_m`, `bottom_m`, a `State` with its `reason`, the `grade`, its `Basis` and `author`, and the `index`
    that physics gives it. The flags say whether it is `mapped` by the ultrasonic tool, whether only the sonic log
    speaks for it (`sonic_alone`), and whether a label has `lifted` it to good against the model.

    `turns_on` names the source, if any, whose references could make the piece good or poor within their plausible
    range, and `unchecked` says that it reads good on nothing but the amplitude's own mV scale. `isolating_mv` is the
    amplitude that the isolating class needs, and `passes_from_mv` the full bond from which the piece is surely good.
    `unread` says what to enter where a measurement that is not read could make the piece good or poor.
    """
    pieces, isolates = Pieces(evidence), evidence.scale.isolates_from
    fast = (pieces.feature("sonic", "fast_formation") > 0) | pieces.tagged("fast_formation")
    grade, author, disputed = _expert_grades(pieces, fast)
    expert = author != ""
    drafts = [each for each in evidence.labels if each.assisted and not each.unsure]
    drafted = np.fmin.reduce([pieces.labelled(settled(drafts, source))[0] for source in evidence.grades])
    grade = np.where(~expert & (drafted < grade), drafted, grade)  # an accepted draft can only lower a grade

    good, by_map = grade >= isolates, pieces.grade("ultrasonic") >= isolates
    patchy = _short_by_patchy_gas(pieces)
    by_map &= ~(patchy & pieces.valid("sonic"))  # there the map cannot vouch for the sonic log
    tagged_bad = pieces.tagged("bad_data")
    invalid = ~(pieces.valid("sonic") | pieces.valid("ultrasonic")) | tagged_bad
    invalid |= pieces.detected("bad_data") >= len(evidence.features)
    explained = expert & pieces.tagged("galaxy", "microannulus")
    unsure = [each for each in evidence.labels if each.unsure and each.label < isolates]
    why_ungraded = pieces.at(evidence.grades["combined"])["reason"].fill_null("invalid data").to_numpy()
    coarse = pieces.feature("ultrasonic", "azimuth_step_deg") > _WIDEST_AZIMUTH_STEP_DEG
    mapped = pieces.valid("ultrasonic") & ~coarse
    alone = ~(by_map & mapped) & ~(mapped & expert)
    thin = _thin_break(pieces)

    sonic, ultrasonic = ranges.tried(pieces, "sonic"), ranges.tried(pieces, "ultrasonic")
    by_sonic = sonic.holds & ~(pieces.feature("sonic", "fast_formation") > 0)
    unchecked = (pieces.feature("sonic", "unchecked") > 0.5) & ~by_map
    certain = (by_sonic & sonic.certain) | (ultrasonic.holds & ultrasonic.certain)

    unread_map, unread_sonic = pieces.unread("ultrasonic"), pieces.unread("sonic")
    to_read = np.where(_map_is_labelled(pieces), "", np.where(unread_map != "", unread_map, unread_sonic))

    # The first that applies decides.
    rulings: list[tuple[Mask, State, object]] = [
        (pieces.tagged("channel"), "channel", "tagged"),
        ((pieces.detected("channel") > 0) & ~explained & ~invalid, "channel", "detected"),
        (expert & ~good, "poor", ""),
        (tagged_bad, "unknown", "tagged as bad data"),
        (invalid | np.isnan(grade), "unknown", why_ungraded),
        (good & disputed, "doubtful", "the interpreters disagree"),
        (expert & thin & ~_map_is_labelled(pieces), "poor", THIN_BREAK),
        (good & (expert | ~thin) & (to_read != ""), "doubtful", UNREAD),
        (expert, "good", ""),
        (fast & ~by_map & (good | ~pieces.valid("ultrasonic")), "unknown", FAST),
        (~good, "poor", ""),
        (ranges.lenient(pieces), "doubtful", np.where(patchy, PATCHY_GAS, LENIENT)),
        (thin, "poor", THIN_BREAK),
        (pieces.count(unsure) > 0, "doubtful", "labelled lower, though unsure"),
        (pieces.count(evidence.poor_on_other_scales) > 0, "doubtful", "labelled lower on another scale"),
        (alone & pieces.tagged("eccentering"), "doubtful", "tagged as eccentering"),
        (alone & (pieces.feature("sonic", "sector_spread") > _LOUD_SECTOR), "doubtful", LOUD_SECTOR),
        (~by_sonic & ~ultrasonic.holds, "doubtful", CALIBRATION),
        (unchecked, "doubtful", UNCHECKED),
        (coarse & ~by_sonic, "doubtful", FEW_AZIMUTHS),
        (~certain, "doubtful", UNCERTAIN),
    ]
    applies, states, reasons = zip(*rulings, strict=True)
    state = np.select(applies, states, "good")
    reason = np.select(applies, [np.asarray(each, object) for each in reasons], "")
    is_graded = state != "unknown"
    # No grade and no label shows what lies behind an outer casing, or closes a perforation, so these come last.
    in_outer, perforated = (pieces.count(each) > 0 for each in (evidence.inside_outer_casing, evidence.perforated))
    no_barrier = (in_outer | perforated) & np.isin(state, ["good", "doubtful"])
    reason = np.where(no_barrier, np.where(in_outer, OUTER_CASING, PERFORATED), reason)
    state = np.where(no_barrier, "doubtful", state)

    # Where a source reads too low, a more favourable reference must lift it, or the fusion must excuse it.
    low = {
        "sonic": (pieces.grade("sonic") < isolates) & (pieces.grade("sonic") >= pieces.grade("combined")),
        "ultrasonic": thin | (~by_map & (pieces.grade("ultrasonic") >= pieces.grade("combined"))),
    }
    savable = (state == "poor") & ~expert & ~(drafted < isolates)
    # A map can excuse a poor sonic reading, as in light cement or a micro-annulus, but not free pipe.
    awaits = (reason == UNREAD) | (savable & (unread_map != "") & (grade > 1))
    savable &= (~low["sonic"] | sonic.could_be_good) & (~low["ultrasonic"] | ultrasonic.could_be_good)
    doubted = (reason == CALIBRATION) | (reason == UNCHECKED)
    on_map = (savable & low["ultrasonic"]) | (doubted & by_map)
    on_sonic = (savable & low["sonic"]) | doubted
    return pl.DataFrame(
        {
            "top_m": pieces.edges_m[:-1],
            "bottom_m": pieces.edges_m[1:],
            "state": state,
            "reason": reason.tolist(),
            "grade": pl.Series(np.where(is_graded, grade, np.nan), nan_to_null=True).cast(pl.Int8),
            "basis": np.select([expert & is_graded, (drafted == grade) & is_graded], ["label", "draft"], "model"),
            "author": np.where(is_graded, author, "").tolist(),
            "mapped": mapped,
            "sonic_alone": alone,
            "lifted": expert & good & ((pieces.grade("combined") < isolates) | thin),
            "index": np.where(invalid, np.nan, _index(pieces)),
            "turns_on": np.select([awaits, on_map, on_sonic], ["unread", "ultrasonic", "sonic"], "").tolist(),
            "unchecked": unchecked & (savable | doubted) & ~awaits,
            "unread": np.where(awaits, to_read, "").tolist(),
            "isolating_mv": pl.Series(ranges.isolating_mv(pieces), nan_to_null=True),
            "passes_from_mv": pl.Series(
                np.where(in_outer | perforated, np.nan, ranges.passes_from_mv(pieces)), nan_to_null=True
            ),
        }
    )


def _expert_grades(pieces: Pieces, fast: Mask) -> tuple[Floats, np.ndarray, Mask]:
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


def _thin_break(pieces: Pieces) -> Mask:
    """Metres whose own cover is short, which a model may smooth over. Gas at a dry micro-annulus does not count."""
    evidence = pieces.evidence
    gaps = (each for each in evidence.detections if each.cause == "microannulus")
    at_gap = pieces.count(Interval(each.top_m - 1, each.bottom_m + 1) for each in gaps) > 0
    short = pieces.feature("ultrasonic", "corrected") < evidence.scale.isolating_cutoff("ultrasonic")
    gas, liquid = (pieces.feature("ultrasonic", name) for name in ("gas", "liquid"))
    return short & ~(at_gap & (gas > DRY_GAS_PER_LIQUID * liquid))


def _short_by_patchy_gas(pieces: Pieces) -> Mask:
    """Metres of patchy gas under the cut-off. A model may learn to grade them as good, but the map does not show it."""
    short = pieces.feature("ultrasonic", "context") < pieces.evidence.scale.isolating_cutoff("ultrasonic")
    return short & (pieces.feature("ultrasonic", "patchy_gas") > 0)


def _map_is_labelled(pieces: Pieces) -> Mask:
    """A label of the sonic log alone says nothing of what the map shows."""
    own = pieces.evidence.own_labels
    return pieces.count([*settled(own, "ultrasonic"), *settled(own, "combined")]) > 0


def _index(pieces: Pieces) -> Floats:
    """Solid coverage, else the bond index. The map sees the first cement more sharply, and needs no free-pipe level."""
    return np.where(
        pieces.valid("ultrasonic"), *(pieces.feature(each, "corrected") for each in ("ultrasonic", "sonic"))
    )


def merged(pieces: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Neighbouring pieces as one interval wherever these columns agree."""
    stretch = pl.struct(*columns).rle_id().alias("stretch")
    groups = pieces.group_by(stretch, maintain_order=True)
    return groups.agg(pl.first("top_m"), pl.last("bottom_m"), pl.first(*columns)).drop("stretch")
