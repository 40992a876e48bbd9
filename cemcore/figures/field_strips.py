"""The grades of several cases side by side, by measured depth or hung on one formation top."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.ledger import merged
from cemcore.domain.intervals import Interval
from cemcore.domain.units import DepthUnit
from cemcore.figures.band_chart import band_chart
from cemcore.figures.charts import literal
from cemcore.figures.diagnosis_tracks import MARK, STATES, VERDICTS, class_track, zone_tracks
from cemcore.figures.log import Spec
from cemcore.figures.tracks import LINE_M, Swatch, Track

HEIGHT_PX = 515
_TOP = Swatch("", "Top of cement", MARK)
_FEWEST_COLUMNS = 4  # so that a single case is still a strip


def field_strips(diagnoses: Sequence[Diagnosis], unit: DepthUnit, datum: str, zeros_m: Sequence[float]) -> Spec:
    """Draw each case's grades, with its zones' verdicts to their right.

    `zeros_m` gives for each case the measured depth that is drawn as 0, which is the top of the formation `datum`.
    """
    tracks = list(map(_strip, diagnoses, zeros_m))
    tracks += [Track("")] * (_FEWEST_COLUMNS - len(tracks))
    ends_m = [m - zero_m for x, zero_m in zip(diagnoses, zeros_m, strict=True) for m in (x.case.top_m, x.case.bottom_m)]
    ends_m += [0] if datum else []
    margin_m = 0.02 * (max(ends_m) - min(ends_m))
    figure = band_chart(tracks, Interval(min(ends_m) - margin_m, max(ends_m) + margin_m), unit, {})
    figure["layout"]["height"] = HEIGHT_PX
    if datum:
        title = {"text": f"Below the top of {literal(datum)} ({unit})"}
        figure["layout"]["yaxis"] |= {"title": title, "zeroline": True, "zerolinewidth": 2, "zerolinecolor": "grey"}
    return figure


def _strip(diagnosis: Diagnosis, zero_m: float) -> Track:
    grades, name, top_m = class_track(diagnosis), diagnosis.case.name, diagnosis.standing_top_m
    channels = merged(diagnosis.intervals, "state").filter(state="channel").drop("state").iter_rows()
    bands = [replace(x, right=0.65, text="") for x in (*grades.bands, *starmap(STATES["channel"].band, channels))]
    bands += [replace(band, left=0.7, right=0.92, text="") for lane in zone_tracks(diagnosis) for band in lane.bands]
    bands += [] if top_m is None else [_TOP.band(top_m, top_m + LINE_M)]
    hung = [replace(x, top_m=x.top_m - zero_m, bottom_m=x.bottom_m - zero_m, about=f"{x.about}\n{name}") for x in bands]
    # Where zones overlap, the one that is drawn last shows. That must not be a pass.
    verdicts = (VERDICTS[each] for each in ("meets_rule", "cannot_tell", "fails_rule"))
    legend = [*grades.legend, STATES["channel"], *verdicts, _TOP]
    # The wells of a field differ in their last characters, so a long name keeps both its ends.
    return Track(name if len(name) <= 20 else f"{name[:8]}…{name[-11:]}", bands=hung, legend=legend)
