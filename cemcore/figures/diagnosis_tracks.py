"""The tracks of a diagnosis, which the viewer and the report both draw."""

from dataclasses import replace

import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.interpretation import interpretation
from cemcore.diagnosis.isolation import VERDICT_TITLES, Verdict
from cemcore.diagnosis.ledger import State, merged
from cemcore.diagnosis.passes import MEASURES, REPEATS_WITHIN, PassDifference
from cemcore.domain.cases import Source
from cemcore.domain.causes import BUILT_IN_CAUSES
from cemcore.domain.units import format_length
from cemcore.figures.band_tracks import CANNOT_TELL, class_band, class_legend
from cemcore.figures.signal_tracks import BLUE, GREY, ORANGE, metre_curve
from cemcore.figures.tracks import BAND_WIDTH, Axis, Band, Swatch, Track, band_track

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
ONLY_A_PLACE = "An interval that qualifies is a place for a plug, and does not show that any given depth is isolated."
UNZONED = f"There are no zones yet, and so no verdict. {ONLY_A_PLACE}"


def top_title(diagnosis: Diagnosis) -> str:
    """Give the top of cement that stands, with the computed one if it was overruled."""
    own, unit = diagnosis.opinion.top, diagnosis.case.depth_unit
    computed = diagnosis.top_of_cement.title(unit)
    return f"{format_length(own.depth_m, unit)} (computed: {computed})" if own else computed


def state_track(diagnosis: Diagnosis, title: str = CEMENT) -> Track:
    """Draw the cement, coloured by what it counts as and numbered by its grade."""
    whose = {"label": "Labelled by {}", "draft": "A model's draft, accepted", "model": f"By {diagnosis.graded_by}"}
    stretches, bands = merged(diagnosis.standing_intervals, "state", "reason", "grade", "basis", "author"), []
    for top_m, bottom_m, state, reason, grade, basis, author in stretches.iter_rows():
        about = [STATES[state].title + (f": {reason}" if reason else "")]
        about += [diagnosis.scale.title(grade), whose[basis].format(author)] if grade else []
        bands.append(STATES[state].band(top_m, bottom_m, "\n".join(about), str(grade or "?")))
    return Track(title, 1.3 * BAND_WIDTH, bands=bands, legend=list(STATES.values()))


def class_track(diagnosis: Diagnosis) -> Track:
    bands = (class_band(diagnosis.scale, *each) for each in merged(diagnosis.intervals, "grade").iter_rows())
    return band_track(GRADE, bands, [*class_legend(diagnosis.scale), CANNOT_TELL])


def summary_tracks(diagnosis: Diagnosis) -> list[Track]:
    """Return the few intervals of the interpretation, coloured by their class, and the zones."""
    scale = diagnosis.scale
    bands = (class_band(scale, x.top_m, x.bottom_m, x.grade, f". {x.comment}") for x in interpretation(diagnosis))
    return [band_track(CEMENT, bands, [*class_legend(scale), CANNOT_TELL]), *zone_tracks(diagnosis)]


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
    bands = ((BETTER if better else WORSE).band(top_m, bottom_m) for top_m, bottom_m, better in changed.iter_rows())
    return [Track(measure, 0.9, both), Track("Difference", 0.9, [change]), band_track("Change", bands, (BETTER, WORSE))]


def zone_tracks(diagnosis: Diagnosis) -> list[Track]:
    """Draw the zones as numbered bands. Zones that overlap get separate tracks, so that none is hidden.

    A zone has the colour of the verdict that stands, and a star if that is the interpreter's.
    """
    lanes: list[list[Band]] = []
    for mark, each in diagnosis.marked.items():
        about = f"{each.zone.name}: {diagnosis.opinion.words(each).capitalize()}"
        text = f"{mark}*" if diagnosis.opinion.overruling(each) else mark
        band = VERDICTS[diagnosis.opinion.verdict(each)].band(each.zone.top_m, each.zone.bottom_m, about, text)
        if (lane := next((lane for lane in lanes if not any(map(band.overlap_m, lane))), None)) is None:
            lanes.append(lane := [])
        lane.append(band)
    return [band_track(f"{ZONES} {at + 1}" if at else ZONES, lane, VERDICTS.values()) for at, lane in enumerate(lanes)]
