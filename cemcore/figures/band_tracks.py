"""Tracks of coloured intervals: labels, grades, errors, detections and tags. They never cover a measurement."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from cemcore.domain.causes import Cause, Detection, Tag, with_earlier
from cemcore.domain.labels import Label
from cemcore.domain.scales import Scale
from cemcore.figures.tracks import Band, Swatch, Track, band_track
from cemcore.learning.review.stretches import stretches

CANNOT_TELL = Swatch("Class", "Cannot tell", "#b4b9c0", hatched=True)
FALSE_GOOD = Swatch("Error", "Bad called good", "#e6007e")
TOO_GOOD = Swatch("Error", "Graded too high", "#f7a8cf")
TOO_BAD = Swatch("Error", "Graded too low", "#66707c")
DISAGREE = Swatch("Error", "Sources disagree", "#8e6bbf")


def class_legend(scale: Scale) -> list[Swatch]:
    return [Swatch("Class", scale.title(number), scale.colours[number - 1]) for number in scale.numbers]


def class_band(scale: Scale, top_m: float, bottom_m: float, number: int | None, remark: str = "") -> Band:
    """Return the band of a class, or of "cannot tell" for None."""
    swatch = Swatch("Class", scale.title(number), scale.colours[number - 1]) if number else CANNOT_TELL
    return swatch.band(top_m, bottom_m, swatch.title + remark, str(number or "?"))


def label_track(title: str, labels: Sequence[Label], scale: Scale) -> Track:
    def band(label: Label) -> Band:
        flags = {"unsure": label.unsure, "accepted draft": label.assisted, "blind": label.blind}
        remarks = ", ".join([label.author, *filter(flags.get, flags)])
        made = class_band(scale, label.top_m, label.bottom_m, label.label, f" ({remarks})")
        return replace(made, hatched=label.unsure)

    return band_track(title, map(band, labels), class_legend(scale))


def grade_track(title: str, grades: pl.DataFrame, scale: Scale) -> Track:
    """Draw the predictions of a table by the metre as classes. A null is "cannot tell"."""
    merged = stretches(grades, "predicted", "reason", confidence=pl.col("confidence").cast(pl.Float32).mean())
    bands = (
        class_band(scale, top_m, bottom_m, number, (f", {sure:.0%} sure" if sure else "") if number else f": {reason}")
        for number, reason, top_m, bottom_m, sure in merged.iter_rows()
    )
    return band_track(title, bands, [*class_legend(scale), CANNOT_TELL])


def validity_track(features: pl.DataFrame) -> Track:
    """Mark the depths at which the measurement is invalid, however good the cement looks there."""
    merged = stretches(features.drop_nulls("reason"), "reason").iter_rows()
    bands = (CANNOT_TELL.band(top_m, bottom_m, f"Invalid: {reason}", "?") for reason, top_m, bottom_m in merged)
    return band_track("Invalid", bands, [CANNOT_TELL])


def error_kind(error: Mapping[str, Any]) -> Swatch:
    if error["false_good"]:
        return FALSE_GOOD
    return TOO_GOOD if error["predicted"] > error["label"] else TOO_BAD


def error_track(errors: pl.DataFrame) -> Track:
    bands = (error_kind(error).band(error["top_m"], error["bottom_m"]) for error in errors.iter_rows(named=True))
    return band_track("Error", bands, [FALSE_GOOD, TOO_GOOD, TOO_BAD])


def disagreement_track(sonic: pl.DataFrame, ultrasonic: pl.DataFrame, combined: pl.DataFrame) -> Track:
    """Mark the metres at which the two sources' grades differ, each with the evidence for the combined grade."""
    differing = sonic.join(ultrasonic, on="top_m").filter(pl.col("predicted") != pl.col("predicted_right"))
    merged = stretches(combined.join(differing, on="top_m", how="semi", maintain_order="left"), "evidence")
    bands = (DISAGREE.band(top_m, bottom_m, evidence) for evidence, top_m, bottom_m in merged.iter_rows())
    return band_track("Disagree", bands, [DISAGREE])


def detection_track(detections: Sequence[Detection], causes: Mapping[str, Cause]) -> Track:
    def band(found: Detection) -> Band:
        about = f"{causes[found.cause].title}? {found.evidence}"
        return Band(found.top_m, found.bottom_m, causes[found.cause].colour, about=about, minor=found.cause == "collar")

    short_on_top = sorted(detections, key=lambda each: -each.length_m)
    return band_track("Detected", map(band, short_on_top), _cause_legend(detections, causes))


def tag_track(tags: Sequence[Tag], causes: Mapping[str, Cause]) -> Track:
    def band(tag: Tag) -> Band:
        about = "\n".join(
            f"{causes[each.cause].title}, tagged by {each.author}" + (f": {each.note}" if each.note else "")
            for each in with_earlier([tag])
        )
        return Band(tag.top_m, tag.bottom_m, causes[tag.cause].colour, about=about, edit=tag.id)

    return band_track("Tags", map(band, tags), _cause_legend(tags, causes))


def _cause_legend(found: Iterable[Tag | Detection], causes: Mapping[str, Cause]) -> list[Swatch]:
    present = {each.cause for each in found}
    return [Swatch("Cause", cause.title, cause.colour) for cause in causes.values() if cause.name in present]
