"""The tracks of a diagnosis, which the viewer and the report both draw."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.interpretation import interpretation
from cemcore.diagnosis.isolation import VERDICT_TITLES, Verdict
from cemcore.diagnosis.ledger import State, merged
from cemcore.diagnosis.passes import MEASURES, REPEATS_WITHIN, PassDifference
from cemcore.domain.cases import Source
from cemcore.domain.causes import BUILT_IN_CAUSES
from cemcore.domain.intervals import Interval
from cemcore.figures.band_tracks import CANNOT_TELL, class_legend
from cemcore.figures.signal_tracks import BLUE, GREY, ORANGE, metre_curve
from cemcore.figures.tracks import BAND_WIDTH, Axis, Band, Swatch, Track

VERDICTS: dict[Verdict, Swatch] = {
    "meets_rule": Swatch("Zone", VERDICT_TITLES["meets_rule"], "#1d4f91"),
    "fails_rule": Swatch("Zone", VERDICT_TITLES["fails_rule"], "#c2361b"),
    "cannot_tell": Swatch("Zone", VERDICT_TITLES["cannot_tell"], "#6b7280", hatched=True),
}
STATES: dict[State, Swatch] = {
    "good": Swatch("Cement", "Good", "#2a5fa5"),
    "doubtful": Swatch("Cement", "Good, in doubt", "#6f9fd8", hatched=True),
    "channel": Swatch("Cement", "Channel", next(each.colour for each in BUILT_IN_CAUSES if each.name == "channel")),
    "poor": Swatch("Cement", "Not good", "#e3d5c3"),
    "unknown": replace(CANNOT_TELL, group="Cement"),
}
BETTER, WORSE = Swatch("Log 2", "Better", "#2a5fa5"), Swatch("Log 2", "Worse", "#ef6c42")
MARK = "#e6007e"
CEMENT, GRADE, ZONES = "Cement", "Grade", "Zones"
UNZONED = (
    "This case has no zones yet, so it has no verdict. An interval that qualifies is a place for a plug, "
    "and does not show that any given depth is isolated."
)


def interpretation_tracks(diagnosis: Diagnosis) -> list[Track]:
    """Return one track for the cement, coloured by what it counts as and numbered by its grade, and the zones."""
    whose = {"label": "Labelled by {}", "draft": "A model's draft, accepted", "model": f"By {diagnosis.graded_by}"}
    stretches, bands = merged(diagnosis.standing_intervals, "state", "reason", "grade", "basis", "author"), []
    for top_m, bottom_m, state, reason, grade, basis, author in stretches.iter_rows():
        about = [STATES[state].title + (f": {reason}" if reason else "")]
        about += [diagnosis.scale.title(grade), whose[basis].format(author)] if grade else []
        bands.append(_band(top_m, bottom_m, STATES[state], "\n".join(about), str(grade or "?")))
    return [Track(CEMENT, 1.3 * BAND_WIDTH, bands=bands, legend=list(STATES.values())), *zone_tracks(diagnosis)]


def summary_tracks(diagnosis: Diagnosis) -> list[Track]:
    """Return the few intervals of the interpretation, coloured by their class, and the zones."""
    classes = class_legend(diagnosis.scale)
    bands = [
        _band(each.top_m, each.bottom_m, classes[each.grade - 1] if each.grade else CANNOT_TELL, each.comment)
        for each in interpretation(diagnosis)
    ]
    return [Track(CEMENT, 1.3 * BAND_WIDTH, bands=bands, legend=[*classes, CANNOT_TELL]), *zone_tracks(diagnosis)]


def state_track(diagnosis: Diagnosis, title: str = CEMENT) -> Track:
    bands = [
        _band(top_m, bottom_m, STATES[state], STATES[state].title + (f": {reason}" if reason else ""))
        for top_m, bottom_m, state, reason in merged(diagnosis.standing_intervals, "state", "reason").iter_rows()
    ]
    return Track(title, BAND_WIDTH, bands=bands, legend=list(STATES.values()))


def difference_tracks(difference: PassDifference, source: Source) -> list[Track]:
    """Overlay the measurements of two passes, and draw the second minus the first."""
    metres, measure = difference.metres[source], MEASURES[source].capitalize()
    both = [
        metre_curve(Axis(name, "", 0, 1, colour), metres, column)
        for name, column, colour in (("Log 1", "first", BLUE), ("Log 2", "second", ORANGE))
    ]
    change = metre_curve(Axis("2 − 1", "", -1, 1, GREY), metres, "difference")
    is_better = pl.when(pl.col("difference").abs() > REPEATS_WITHIN).then(pl.col("difference") > 0)
    changed = merged(metres.with_columns(bottom_m=pl.col("top_m") + 1, better=is_better), "better").drop_nulls()
    bands = [_band(top_m, bottom_m, BETTER if better else WORSE) for top_m, bottom_m, better in changed.iter_rows()]
    return [
        Track(measure, 0.9, both),
        Track("Difference", 0.9, [change]),
        Track("Change", BAND_WIDTH, bands=bands, legend=(BETTER, WORSE)),
    ]


def _band(top_m: float, bottom_m: float, swatch: Swatch, about: str = "", text: str = "") -> Band:
    return Band(top_m, bottom_m, swatch.colour, text, about or swatch.title, swatch.hatched)


def class_track(diagnosis: Diagnosis) -> Track:
    classes = class_legend(diagnosis.scale)
    bands = [
        _band(top_m, bottom_m, classes[grade - 1] if grade else CANNOT_TELL, text=str(grade or "?"))
        for top_m, bottom_m, grade in merged(diagnosis.intervals, "grade").iter_rows()
    ]
    return Track(GRADE, BAND_WIDTH, bands=bands, legend=[*classes, CANNOT_TELL])


def zone_tracks(diagnosis: Diagnosis) -> list[Track]:
    """Draw the zones as numbered bands. Zones that overlap get separate tracks, so that none is hidden.

    A zone has the colour of the verdict that stands, and a star if that is the interpreter's.
    """
    if not diagnosis.is_zoned:  # one good stretch would paint the whole well as passed, free pipe and all
        return [Track(ZONES, BAND_WIDTH)]
    lanes: list[list[Band]] = []
    for mark, each in diagnosis.marked.items():
        about = f"{each.zone.name}: {diagnosis.opinion.words(each).capitalize()}"
        text = f"{mark}*" if diagnosis.opinion.overruling(each) else mark
        band = _band(each.zone.top_m, each.zone.bottom_m, VERDICTS[diagnosis.opinion.verdict(each)], about, text)
        if (lane := next((lane for lane in lanes if _is_free(lane, band)), None)) is None:
            lanes.append(lane := [])
        lane.append(band)
    return [
        Track(f"{ZONES} {number}" if number > 1 else ZONES, BAND_WIDTH, bands=lane, legend=list(VERDICTS.values()))
        for number, lane in enumerate(lanes, 1)
    ]


def _is_free(lane: Sequence[Interval], band: Interval) -> bool:
    return not any(band.overlap_m(other) for other in lane)
