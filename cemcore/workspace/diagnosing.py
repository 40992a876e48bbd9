"""From grades to a decision, and from one pass of a well to the next."""

from collections.abc import Sequence

import numpy as np

from cemcore.diagnosis.diagnosis import Diagnosis, diagnose
from cemcore.diagnosis.ledger import Evidence
from cemcore.diagnosis.passes import PassDifference, differences
from cemcore.domain.cases import SOURCES, CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import settled
from cemcore.domain.settings import CALIBRATIONS
from cemcore.domain.units import format_length
from cemcore.domain.zones import Rule, Zone
from cemcore.learning.method import Assessment
from cemcore.workspace.review import Review
from cemcore.workspace.training import Reading
from cemcore.workspace.zoning import Zoning, tidied

OFF_DEPTH_M = 0.5


class Diagnosing(Zoning, Review):
    def diagnose(
        self,
        case: str,
        zones: Sequence[Zone] | None = None,
        rule: Rule | None = None,
        run: int | None = None,
        scale: str | None = None,
    ) -> Diagnosis:
        """The top of cement and each zone's verdict. Zones and a rule that are given here are not stored."""
        assessment, reading = self.assessment(case), self.decisive_reading(case, run, scale)
        with self.held():
            summary, scales = self.summary(case), self.scales()
            layers = {name: self.layers(case, name) for name in self.scales_in_use()}
            tags, rule = self.tags(case), rule or self.rule()
            zones = self.zones(case) if zones is None else tidied(zones)
        labels = layers.pop(reading.scale.name, [])
        poor = [
            label
            for name, others in layers.items()
            for source in SOURCES
            for label in settled(others, source)
            if label.label < scales[name].isolates_from
        ]
        evidence = Evidence(
            Interval(summary.top_m, summary.bottom_m),
            reading.scale,
            reading.grades,
            assessment.features,
            assessment.references,
            assessment.detections,
            labels,
            tags,
            poor,
        )
        return diagnose(summary, reading.run, evidence, zones, rule)

    def decisive_reading(self, case: str, run: int | None = None, scale: str | None = None) -> Reading:
        """The `reading` that diagnoses and exports use: on the scale of the case's own labels, if it has any."""
        summary = self.summary(case)
        if not summary.sources or summary.top_m == summary.bottom_m:
            raise InputError(
                f"{summary.name} has no cement log to grade. It needs a CBL amplitude, a VDL or an impedance map."
            )
        return self.reading(case, run, self._scale_of(case, scale))

    def other_passes(self, case: str) -> list[CaseSummary]:
        """The other cases of its well that have a cement log."""
        with self.held():
            this = self.summary(case)
            return [each for each in self.cases() if each.well == this.well and each != this and each.sources]

    def compare_passes(self, first: str, second: str) -> PassDifference:
        """How the second pass of a well differs from the first. Each is read against its own references."""
        one, other = self.summary(first), self.summary(second)
        if other not in self.other_passes(first):
            raise InputError(f"{other.name} is not another pass of the well {one.well}. If it is, set its well.")
        before, after = self.assessment(first), self.assessment(second)
        warnings = _recalibrated(before, after, one, other) + _off_depth(before, after, other)
        return PassDifference(differences(before.features, after.features), tuple(warnings))

    def _scale_of(self, case: str, scale: str | None) -> str:
        """The scale named, else the most used one on which this case has labels, so that they are never passed over."""
        with self.held():
            return self.scale(scale or next((s for s in self.scales_in_use() if self.layers(case, s)), None)).name


def _recalibrated(before: Assessment, after: Assessment, one: CaseSummary, other: CaseSummary) -> list[str]:
    old, new = ({each.key: each for each in side.references} for side in (before, after))
    return [
        f"{old[key].title}: {old[key].value:.3g} {old[key].unit} in {one.name} and {new[key].value:.3g} "
        f"{new[key].unit} in {other.name}, so some of the difference may be calibration."
        for key in CALIBRATIONS
        if key in old and key in new and not 0.9 < old[key].value / new[key].value < 1.1
    ]


def _off_depth(before: Assessment, after: Assessment, other: CaseSummary) -> list[str]:
    from cemcore.signals.alignment import best_shift

    fixed_m, moving_m = (
        np.sort([(each.top_m + each.bottom_m) / 2 for each in side.detections if each.cause == "collar"])
        for side in (before, after)
    )
    shift_m = best_shift(moving_m, fixed_m)
    if shift_m is None or abs(shift_m) < OFF_DEPTH_M:
        return []
    way = f"{format_length(abs(shift_m), other.depth_unit)} {'shallower' if shift_m > 0 else 'deeper'}"
    return [f"The collars of {other.name} lie {way}. Give it a depth shift before trusting a thin difference."]
