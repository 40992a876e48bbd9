"""The grade of each piece once the experts have had their say, and what each source shows of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cemcore.detectors.microannulus import DRY_GAS_PER_LIQUID
from cemcore.diagnosis import ranges
from cemcore.diagnosis.pieces import Pieces
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import MEASURED_BY, Source
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import SETTLED, settled

_WIDEST_BLIND_DEG = 20  # the narrowest channel that matters could hide in a wider arc


@dataclass(frozen=True, eq=False)
class Graded:
    """One value for each of the `pieces`."""

    pieces: Pieces
    grade: Floats  # NaN where there is none
    author: np.ndarray  # of the label that decides the grade, or empty
    disputed: Mask  # another interpreter has labelled it lower
    drafted: Floats  # the class of an accepted draft
    fast: Mask  # in fast formation
    invalid: Mask  # no source has a sound reading
    by_map: Mask  # the map reads good, and so can vouch for the sonic log
    patchy: Mask  # patchy gas takes the map under the cut-off, whatever a model makes of that
    whole_ring: Mask  # a map sees the whole ring

    @cached_property
    def expert(self) -> Mask:
        return np.asarray(self.author != "")

    @cached_property
    def good(self) -> Mask:
        return self.grade >= self.pieces.evidence.scale.isolates_from

    @cached_property
    def beside_a_gap(self) -> Mask:
        """In a micro-annulus or the metre at either end of it, which is misread in part."""
        gaps = (each for each in self.pieces.evidence.detections if each.cause == "microannulus")
        return self.pieces.count(Interval(each.top_m - 1, each.bottom_m + 1) for each in gaps) > 0

    @cached_property
    def thin(self) -> Mask:
        """The metre's own cover is short, which a model may smooth over. Gas at a dry gap does not count."""
        own_cover, gas, liquid = (self.pieces.feature("ultrasonic", name) for name in ("corrected", "gas", "liquid"))
        short = own_cover < self.pieces.evidence.scale.isolating_cutoff("ultrasonic")
        return short & ~(self.beside_a_gap & (gas > DRY_GAS_PER_LIQUID * liquid))

    @cached_property
    def lenient(self) -> Mask:
        return ranges.lenient(self.pieces)

    @cached_property
    def reads_good(self) -> Mask:
        """The grade is good, and the map shows no thin break but one that a label or a lenient model dismisses."""
        return self.good & (~self.thin | np.where(self.expert, self.map_is_labelled, self.lenient))

    @cached_property
    def sonic_alone(self) -> Mask:
        """No map of the whole ring speaks for the cement."""
        return ~(self.by_map & self.whole_ring)

    @cached_property
    def too_fast(self) -> Mask:
        """Fast formation hides the casing's arrival, and no map shows the cement in its place."""
        return self.fast & ~self.by_map & (self.good | ~self.pieces.valid("ultrasonic"))

    @cached_property
    def measured(self) -> Mask:
        return ~self.invalid & np.isfinite(self.grade)

    @cached_property
    def map_is_labelled(self) -> Mask:
        """A label of the sonic log alone says nothing of what the map shows."""
        own = self.pieces.evidence.own_labels
        return self.pieces.count([*settled(own, "ultrasonic"), *settled(own, "combined")]) > 0


def graded(pieces: Pieces) -> Graded:
    """Grade each piece by the labels, or else by the model. An accepted draft can only lower a grade."""
    evidence, scale = pieces.evidence, pieces.evidence.scale
    fast = (pieces.feature("sonic", "fast_formation") > 0) | pieces.tagged("fast_formation")
    grade, author, disputed = _expert_grades(pieces, fast)
    drafts = [each for each in evidence.labels if each.assisted and not each.unsure]
    drafted = np.fmin.reduce([pieces.labelled(settled(drafts, source))[0] for source in evidence.grades])

    invalid = ~(pieces.valid("sonic") | pieces.valid("ultrasonic"))
    invalid |= pieces.detected("bad_data") >= len(evidence.features)
    invalid = (author == "" if evidence.is_picture else invalid) | pieces.tagged("bad_data")
    short = pieces.feature("ultrasonic", "context") < scale.isolating_cutoff("ultrasonic")
    patchy = short & (pieces.feature("ultrasonic", "patchy_gas") > 0)
    blind_deg = np.fmax(pieces.feature("ultrasonic", "azimuth_step_deg"), 360 * pieces.feature("ultrasonic", "unseen"))
    return Graded(
        pieces,
        np.where((author == "") & (drafted < grade), drafted, grade),
        author,
        disputed,
        drafted,
        fast,
        invalid,
        by_map=(pieces.grade("ultrasonic") >= scale.isolates_from) & ~(patchy & pieces.valid("sonic")),
        patchy=patchy,
        whole_ring=blind_deg <= _WIDEST_BLIND_DEG,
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
        label[(label >= evidence.scale.isolates_from) & ~pieces.valid(source) & (not evidence.is_picture)] = np.nan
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
