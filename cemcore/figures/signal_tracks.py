"""The standard cement display, left to right. Its scales are the same for every well."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import NO_LOG, SOURCES, Case, CaseSummary, Channel, ChannelSummary, Role, Source
from cemcore.domain.layout import Placement, placement_of
from cemcore.domain.prints import Picture as Print
from cemcore.domain.roles import measurement
from cemcore.domain.scales import FIVE, Scale
from cemcore.domain.settings import GAS_MRAYL, SOLID_MRAYL, values_at
from cemcore.figures import pictures
from cemcore.figures.layout import ADDED_COLOURS, in_distinct_colours, usual_axis, with_curve
from cemcore.figures.tracks import Axis, Curve, Picture, Swatch, Track
from cemcore.learning.method import Assessment
from cemcore.signals.amplitude import attenuation_db_ft
from cemcore.signals.depth import middle_m, rows_in, running_median
from cemcore.signals.reduce import raster
from cemcore.signals.sectors import sector_summary
from cemcore.signals.ultrasonic import failed_fits

VDL_US = (200.0, 1200.0)
ATTENUATION_DB_FT = (20.0, 0.0)  # good bond lies to the left, as it does for an amplitude
GREEN, BLUE, PURPLE, ORANGE, GREY = "#2f9e44", "#2f7ed8", "#a259d9", "#e8730c", "#7d8590"
PALE_BLUE, GOLD, BROWN = "#22b8cf", "#d4a017", "#a1662f"
CUTOFF = Swatch("Amplified", "Cut-off", "#e03131")
UNDER_IT = Swatch("Amplified", "Under it", "#4263eb50")
SECTOR_ENDS = {"min": "#a9c46c", "max": "#e0a3c8"}  # the quietest and the loudest sector, with their colours
AMPLIFIED = 5  # the usual second scale of an amplitude is 0 to 20 mV
TIME_SHIFT_US = 16.0  # to either side of the casing's time, so that the usual limit of 4 µs is an eighth of the track
_SHIFT_WINDOW_M, _SHIFT_WINDOW_PX = 2.0, 6  # of a running median, without which the collars would fill the track
PLAIN_CURVES = 6
BOND = "Bond"
PRINT_WIDTH = 3.2  # a print has several tracks of its own
MATERIALS = (
    Swatch("Map", "Solid", pictures.SOLID),
    Swatch("Map", "Liquid", pictures.LIQUID),
    Swatch("Map", "Gas", pictures.GAS),
)
_SHADES = (Swatch("Grey maps", "Low", "#eeeeee"), Swatch("Grey maps", "High", "#000000"))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The part of a case that is on screen, at `pixel_m` metres a pixel, with the summary of the whole."""

    case: Case
    summary: CaseSummary
    assessment: Assessment
    pixel_m: float
    layout: Sequence[Placement] = ()
    prints: Sequence[Print] = ()
    scale: Scale = FIVE

    def about(self, channel: Channel) -> ChannelSummary:
        return next(each for each in self.summary.channels if each.name == channel.name)

    def thresholds(self, depth_m: Floats) -> tuple[Floats, Floats]:
        """Return the solid and gas impedance thresholds at each depth, as the grades use them."""
        used = self.assessment.references
        return values_at(used, "solid_mrayl", depth_m, SOLID_MRAYL), values_at(used, "gas_mrayl", depth_m, GAS_MRAYL)

    def picture(self, channel: Channel, draw: Callable[[Floats, Floats], bytes]) -> Picture | None:
        """Resample a channel to evenly spaced rows, and pass those and their depths to `draw` for a PNG."""
        if not len(channel.depth_m):
            return None
        top_m, bottom_m, rows = raster(channel.depth_m, channel.values, self.pixel_m)
        return Picture(top_m, bottom_m, draw(rows, np.linspace(top_m, bottom_m, len(rows))))


def metre_curve(axis: Axis, table: pl.DataFrame, value: str | pl.Expr, fill: bool = False) -> Curve:
    """Make a stepped curve from a table that has a row for each metre."""
    tops_m, values = table.select(pl.col("top_m").cast(pl.Float64), value).to_numpy().T
    return Curve(axis, np.column_stack([tops_m, tops_m + 1]).ravel(), np.repeat(values, 2), fill)


def standard_tracks(excerpt: Excerpt) -> list[Track]:
    """Return a track for each measurement in the excerpt, as the team's layout has them."""
    builders = (_correlation, _transit_time, _amplitude, _bond_index, _waveform, _sectors, _map, _own, _plain)
    tracks = [track for build in builders for track in build(excerpt)]
    for placement, colour in zip(excerpt.layout, cycle(ADDED_COLOURS), strict=False):
        for channel in excerpt.case.channels:
            if placement_of(channel, excerpt.layout) is placement:
                tracks = with_curve(tracks, channel, usual_axis(excerpt.about(channel), colour), placement)
    tracks = [each for track in tracks for each in (track, *_amplified(excerpt, track))]
    return [*in_distinct_colours(tracks), *_prints(excerpt)]


def waveform_times(case: Case, waveform: Channel, depth_m: float) -> tuple[Floats, str]:
    """Return the time of each sample at a depth in µs, or its index if the file gives no timing."""
    samples = np.arange(waveform.width, dtype=float)
    times_us = case.sample_times_us(samples, depth_m)
    return (samples, "sample") if times_us is None else (times_us, "µs")


def without_failed_fits(impedance: Channel) -> Channel:
    """Blank out failed impedance fits, since a negative value would be drawn as gas."""
    return replace(impedance, values=np.where(failed_fits(impedance.values), np.nan, impedance.values))


def _curves(case: Case, *wanted: tuple[Role, str, float, float, str]) -> list[Curve]:
    return [
        Curve(Axis(channel.name, channel.unit or unit, left, right, colour), channel.depth_m, channel.values)
        for role, unit, left, right, colour in wanted
        if (channel := case.channel(role))
    ]


def _measured(excerpt: Excerpt, source: Source) -> pl.DataFrame | None:
    return excerpt.assessment.features.get(source) if source in excerpt.case.sources else None


def _correlation(excerpt: Excerpt) -> Iterator[Track]:
    if gamma := _curves(excerpt.case, ("gamma", "gAPI", 0, 150, GREEN)):
        yield Track("Correlation", 0.85, gamma)
    if collars := excerpt.case.channel("collars"):
        about = excerpt.about(collars)
        middle, reach = (about.low + about.high) / 2, about.high - about.low or 1
        decimals = -int(np.floor(np.log10(reach)))  # the track is too narrow for more digits
        axis = Axis(collars.name, collars.unit, round(middle - reach, decimals), round(middle + reach, decimals), GREY)
        yield Track("Collars", 0.3, [Curve(axis, collars.depth_m, collars.values)])


def _transit_time(excerpt: Excerpt) -> Iterator[Track]:
    if transit := _curves(excerpt.case, ("transit_time", "µs", 200, 500, PURPLE)):
        yield Track("Transit", 0.7, transit)
    if shift := _time_shift(excerpt):
        yield Track("Shift", 0.5, shift)


def _time_shift(excerpt: Excerpt) -> list[Curve]:
    """Draw the transit time again, magnified about the casing's own. A skipped cycle lies off this scale."""
    transit = excerpt.case.channel("transit_time")
    times = [each for each in excerpt.assessment.references if each.key == "casing_time"]
    if transit is None or transit.width > 1 or len(transit.depth_m) < 2 or not times:
        return []
    rows = rows_in(transit.depth_m, max(_SHIFT_WINDOW_M, _SHIFT_WINDOW_PX * excerpt.pixel_m))
    shift_us = running_median(transit.values - values_at(times, "casing_time", transit.depth_m), rows)
    axis = Axis("Shift", "µs", -TIME_SHIFT_US, TIME_SHIFT_US, GOLD)
    return [Curve(axis, transit.depth_m, np.where(shift_us <= TIME_SHIFT_US, shift_us, np.nan))]


def _amplitude(excerpt: Excerpt) -> Iterator[Track]:
    curves = []
    if amplitude := excerpt.case.channel("amplitude"):
        # Only an amplitude that is in neither mV nor per cent needs another decade.
        full = 100 * 10 ** max(0, np.ceil(np.log10(max(excerpt.about(amplitude).high, 1) / 150)))
        curves = _curves(excerpt.case, ("amplitude", "mV", 0, full, BLUE))
        curves += [
            Curve(Axis(each.name, each.unit, 0, full, colour), each.depth_m, each.values)
            for each in excerpt.case.channels
            if (colour := _sector_colour(each))
        ]
    if attenuation := attenuation_db_ft(excerpt.case):
        axis = Axis(attenuation.name, attenuation.unit, *ATTENUATION_DB_FT, BROWN)
        curves.append(Curve(axis, attenuation.depth_m, attenuation.values))
    if curves:
        yield Track("Attenuation" if attenuation and not amplitude else "Amplitude", 1.2, curves)


def _bond_index(excerpt: Excerpt) -> Iterator[Track]:
    if (sonic := _measured(excerpt, "sonic")) is not None:
        yield Track(BOND, 0.55, [metre_curve(Axis("Bond index", "", 0, 1, ORANGE), sonic, "bond_index")])


def _sector_colour(channel: Channel | ChannelSummary) -> str | None:
    return None if channel.role else SECTOR_ENDS.get(sector_summary(channel) or "")


def _amplified(excerpt: Excerpt, beside: Track) -> Iterator[Track]:
    """Draw the amplitude again beside its track, on a finer scale, shaded where it is valid and under the cut-off.

    It has a track of its own, or the amplitude on its usual scale would be read against this scale's cut-off.
    """
    amplitude = excerpt.case.channel("amplitude")
    usual = next((each for each in beside.curves if amplitude and each.axis.name == amplitude.name), None)
    if amplitude is None or usual is None:
        return
    axis = replace(usual.axis, left=usual.axis.left / AMPLIFIED, right=usual.axis.right / AMPLIFIED, colour=PALE_BLUE)
    track = Track("Amplified", 0.8, [replace(usual, axis=axis)], axis=axis)
    if (sonic := _measured(excerpt, "sonic")) is None:
        yield track
        return
    cutoff = _cutoff(excerpt, amplitude)
    line = Curve(replace(axis, colour=CUTOFF.colour), usual.depth_m, cutoff)
    is_valid = np.isin(np.floor(usual.depth_m), sonic.filter(pl.col("reason").is_null())["top_m"].to_numpy())
    under = np.where(is_valid & (usual.values <= cutoff), cutoff, np.nan)
    shade = Curve(replace(axis, colour=UNDER_IT.colour), usual.depth_m, under, fill=True)
    yield replace(track, curves=[*track.curves, line, shade], legend=(CUTOFF, UNDER_IT))


def _cutoff(excerpt: Excerpt, amplitude: Channel) -> Floats:
    """Return the amplitude under which the team's scale takes cement to isolate, at each depth."""
    depth_m, scale = amplitude.depth_m, excerpt.scale
    free, full = (values_at(excerpt.assessment.references, key, depth_m) for key in ("free_pipe_mv", "full_bond_mv"))
    if not scale.amplitude_cutoffs or (scale.amplitude_unit == "mV" and amplitude.unit != "mV"):
        return free * (full / free) ** scale.isolating_cutoff("sonic")
    stated = scale.amplitude_cutoffs[scale.isolates_from - 2]
    return stated * free / 100 if scale.amplitude_unit == "%" else np.full(len(depth_m), stated)


def _waveform(excerpt: Excerpt) -> Iterator[Track]:
    if not (waveform := excerpt.case.channel("waveform")):
        return
    times, unit = waveform_times(excerpt.case, waveform, middle_m(waveform.depth_m))
    shown = (times >= VDL_US[0]) & (times <= VDL_US[1])
    if unit != "µs" or shown.sum() < 2:
        shown[:] = True
    about = excerpt.about(waveform)
    picture = excerpt.picture(waveform, lambda rows, _: pictures.waveform_png(rows[:, shown], about.low, about.high))
    yield Track("VDL", 1.9, picture=picture, axis=Axis(waveform.name, unit, times[shown][0], times[shown][-1]))


def _sectors(excerpt: Excerpt) -> Iterator[Track]:
    sectors = excerpt.case.channel("sectors") or excerpt.case.channel("attenuation_sectors")
    if sectors and sectors.width > 1:
        yield array_track(excerpt, sectors, "Sectors")


def array_track(excerpt: Excerpt, channel: Channel, title: str, scale: tuple[float, float] | None = None) -> Track:
    about = excerpt.about(channel)
    low, high = scale or (about.low, about.high)
    picture = excerpt.picture(channel, lambda rows, _: pictures.shaded((rows - low) / (high - low or 1)))
    return Track(title, 0.9, picture=picture, axis=Axis(channel.name, "column", 1, channel.width), legend=_SHADES)


def _map(excerpt: Excerpt) -> Iterator[Track]:
    case = excerpt.case
    if not (impedance := case.channel("impedance")):
        return

    def draw(rows: Floats, depth_m: Floats) -> bytes:
        return pictures.impedance_png(rows, *excerpt.thresholds(depth_m))

    picture, axis = excerpt.picture(without_failed_fits(impedance), draw), Axis(impedance.name, "°", 0, 360)
    yield Track("Impedance, 0–8 MRayl", 1.5, picture=picture, axis=axis, legend=MATERIALS)
    if (shares := _measured(excerpt, "ultrasonic")) is not None:
        solid, liquid, gas = (100 * pl.col(name) for name in ("solid", "liquid", "gas"))
        stacked = zip(reversed(MATERIALS), (solid + liquid + gas, solid + liquid, solid), strict=True)
        curves = [metre_curve(Axis(each.title, "%", 0, 100, each.colour), shares, top, True) for each, top in stacked]
        yield Track("Shares", 0.7, curves, axis=Axis("Ring", "%", 0, 100))


def _own(excerpt: Excerpt) -> Iterator[Track]:
    """Yield a track for each channel whose role is drawn by itself. A map goes round the pipe, from white to black."""
    for channel in (each for each in excerpt.case.channels if measurement(each.role).track == "own"):
        role, about = measurement(channel.role), excerpt.about(channel)
        low, high = role.scale or (about.low, about.high)
        if channel.width > 1:
            title = f"{role.brief or role.title}, {low:.3g} to {high:.3g} {channel.unit}"
            track = array_track(excerpt, channel, title, (low, high))
            yield replace(track, axis=Axis(channel.name, "°", 0, 360))
        else:
            axis = Axis(channel.name, channel.unit, low, high, BLUE) if role.scale else usual_axis(about, BLUE)
            yield Track(role.title, 0.9, [Curve(axis, channel.depth_m, channel.values)])


def _plain(excerpt: Excerpt) -> Iterator[Track]:
    """Yield a track for each channel that has no role, scaled to the channel's usual range."""
    has_amplitude = excerpt.case.channel("amplitude") is not None  # in whose track the sectors' ends are drawn
    for channel in (x for x in excerpt.case.channels if x.role is None and not (has_amplitude and _sector_colour(x))):
        if channel.width > 1:
            yield array_track(excerpt, channel, "")
        elif not placement_of(channel, excerpt.layout):
            yield Track("", 0.9, [Curve(usual_axis(excerpt.about(channel), BLUE), channel.depth_m, channel.values)])


def _prints(excerpt: Excerpt) -> Iterator[Track]:
    for number, each in enumerate(excerpt.prints, 1):
        yield Track("Print" if number == 1 else f"Print {number}", PRINT_WIDTH, tiles=each.tiles)


def shown_channels(
    summary: CaseSummary, sources: Sequence[Source] | None = None, layout: Sequence[Placement] = ()
) -> list[str]:
    """Return the names of the channels to draw.

    With `sources`, the other tool's channels are left out. So are added curves with no role, which may be that tool's
    or somebody's interpretation, and would spoil a blind label.
    """
    drawn = [each for each in summary.channels if measurement(each.role).track != "on request" and each.name != NO_LOG]
    if not summary.sources:
        drawn += [each for each in summary.channels if each.role is None and each.high > each.low][:PLAIN_CURVES]
    if "sonic" in (sources or summary.sources):
        drawn += [each for each in summary.channels if _sector_colour(each)]
    drawn += [each for each in summary.channels if placement_of(each, layout) and (each.role or sources is None)]
    return list(
        dict.fromkeys(each.name for each in drawn if measurement(each.role).tool in (None, *(sources or SOURCES)))
    )
