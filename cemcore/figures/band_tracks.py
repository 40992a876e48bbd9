"""Tracks of coloured intervals: labels, grades, errors, detections and tags. They never cover a measurement."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from cemcore.domain.causes import Cause, Detection, Tag, with_earlier
from cemcore.domain.labels import Label
from cemcore.domain.scales import Scale
from cemcore.figures.tracks import BAND_WIDTH, Band, Swatch, Track
from cemcore.learning.review.stretches import stretches

CANNOT_TELL = Swatch("Class", "Cannot tell", "#b4b9c0", hatched=True)
FALSE_GOOD = Swatch("Error", "Bad called good", "#e6007e")
TOO_GOOD = Swatch("Error", "Graded too high", "#f7a8cf")
TOO_BAD = Swatch("Error", "Graded too low", "#66707c")
DISAGREE = Swatch("Error", "Sources disagree", "#8e6bbf")


def class_legend(scale: Scale) -> list[Swatch]:
    return [Swatch("Class", scale.title(number), scale.colours[number - 1]) for number in scale.numbers]


def label_track(title: str, labels: Sequence[Label], scale: Scale) -> Track:
    def band(label: Label) -> Band:
        remarks = [
            label.author,
            *(["unsure"] if label.unsure else []),
            *(["accepted draft"] if label.assisted else []),
            *(["blind"] if label.blind else []),
        ]
        about = f"{scale.title(label.label)} ({', '.join(remarks)})"
        return Band(label.top_m, label.bottom_m, scale.colours[label.label - 1], str(label.label), about, label.unsure)

    return Track(title, BAND_WIDTH, bands=[band(label) for label in labels], legend=class_legend(scale))


def grade_track(title: str, grades: pl.DataFrame, scale: Scale) -> Track:
    """Draw the predictions of a table by the metre as classes. A null is "cannot tell"."""
    merged = stretches(grades, "predicted", "reason", confidence=pl.col("confidence").cast(pl.Float32).mean())
    bands = []
    for number, reason, top_m, bottom_m, confidence in merged.iter_rows():
        if number is None:
            bands.append(Band(top_m, bottom_m, CANNOT_TELL.colour, "?", f"Cannot tell: {reason}", hatched=True))
        else:
            about = scale.title(number) + (f", {confidence:.0%} sure" if confidence is not None else "")
            bands.append(Band(top_m, bottom_m, scale.colours[number - 1], str(number), about))
    return Track(title, BAND_WIDTH, bands=bands, legend=[*class_legend(scale), CANNOT_TELL])


def validity_track(features: pl.DataFrame) -> Track:
    """Mark the depths at which the measurement is invalid, however good the cement looks there."""
    merged = stretches(features.drop_nulls("reason"), "reason")
    bands = [
        Band(top_m, bottom_m, CANNOT_TELL.colour, "?", f"Invalid: {reason}", hatched=True)
        for reason, top_m, bottom_m in merged.iter_rows()
    ]
    return Track("Invalid", BAND_WIDTH, bands=bands, legend=[CANNOT_TELL])


def error_kind(false_good: bool, label: int, predicted: int) -> Swatch:
    if false_good:
        return FALSE_GOOD
    return TOO_GOOD if predicted > label else TOO_BAD


def error_track(errors: pl.DataFrame) -> Track:
    bands = []
    for error in errors.iter_rows(named=True):
        kind = error_kind(error["false_good"], error["label"], error["predicted"])
        bands.append(Band(error["top_m"], error["bottom_m"], kind.colour, about=kind.title))
    return Track("Error", BAND_WIDTH, bands=bands, legend=[FALSE_GOOD, TOO_GOOD, TOO_BAD])


def disagreement_track(sonic: pl.DataFrame, ultrasonic: pl.DataFrame, combined: pl.DataFrame) -> Track:
    """Mark the metres at which the two sources' grades differ, each with the evidence for the combined grade."""
    differing = sonic.join(ultrasonic, on="top_m").filter(pl.col("predicted") != pl.col("predicted_right"))
    marked = combined.join(differing, on="top_m", how="semi", maintain_order="left")
    merged = stretches(marked.with_columns(pl.col("evidence").fill_null(DISAGREE.title)), "evidence")
    bands = [Band(top_m, bottom_m, DISAGREE.colour, about=evidence) for evidence, top_m, bottom_m in merged.iter_rows()]
    return Track("Disagree", BAND_WIDTH, bands=bands, legend=[DISAGREE])


def detection_track(detections: Sequence[Detection], causes: Mapping[str, Cause]) -> Track:
    def band(found: Detection) -> Band:
        cause = causes[found.cause]
        about = f"{cause.title}? {found.evidence}"
        return Band(found.top_m, found.bottom_m, cause.colour, about=about, minor=found.cause == "collar")

    bands = [band(each) for each in sorted(detections, key=lambda each: -each.length_m)]  # short ones on top
    return Track("Detected", BAND_WIDTH, bands=bands, legend=_cause_legend(detections, causes))


def tag_track(tags: Sequence[Tag], causes: Mapping[str, Cause]) -> Track:
    def band(tag: Tag) -> Band:
        about = "\n".join(
            f"{causes[each.cause].title}, tagged by {each.author}" + (f": {each.note}" if each.note else "")
            for each in with_earlier([tag])
        )
        return Band(tag.top_m, tag.bottom_m, causes[tag.cause].colour, about=about, edit=tag.id)

    return Track("Tags", BAND_WIDTH, bands=[band(tag) for tag in tags], legend=_cause_legend(tags, causes))


def _cause_legend(found: Iterable[Tag | Detection], causes: Mapping[str, Cause]) -> list[Swatch]:
    present = {each.cause for each in found}
    return [Swatch("Cause", cause.title, cause.colour) for cause in causes.values() if cause.name in present]
