"""What the log beside a diagnosis shows, on values."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore.domain.cases import Channel
from cemcore.domain.context import Item, WellContext
from cemcore.domain.intervals import Interval
from cemcore.domain.layout import Placement
from cemcore.domain.scales import FIVE
from cemcore.domain.strings import cased_stretches
from cemcore.figures.schematic import schematic_tracks
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Axis, Track, edges
from cemcore.workspace.viewing import read_excerpt
from tests.cases import sonic_case

LOG = Interval(1000, 1200)


def test_one_schematic_holds_the_whole_well_and_needs_no_legend():
    items = (
        Item("casing", "Surface", None, 1050, 9.625),
        Item("casing", "Production", None, 1190, 7),
        Item("slurry", "Tail", 1100, 1190, 7),
        Item("perforation", "", 1150, 1160),
        Item("formation", "Draupne", 1080),
    )
    context = WellContext(items)
    (well,) = schematic_tracks(context, cased_stretches(context, LOG, ()), LOG, "m")
    assert {"7 in inside 9⅝ in", "7 in", "Tail", "Draupne"} <= {band.text for band in well.bands}
    assert sorted(band.bottom_m for band in well.bands if band.wedge == "left") == [1050, 1160, 1190]
    assert not well.legend
    assert not schematic_tracks(WellContext(), [], LOG, "m")


def test_bands_never_crowd_out_the_measurements():
    assert edges([Track("Amplitude", axis=Axis("CBL", "mV", 0, 100)), *[Track("Bands")] * 9])[1] > 0.6


@pytest.fixture
def excerpt(workspace):
    case = sonic_case()
    (amplitude,) = case.channels
    roles = {"GR": "gamma", "CCL": "collars", "TT": "transit_time", "AMPMIN": None, "AMPMAX": None, "TENS": "tension"}
    others = [Channel(name, "", amplitude.depth_m, amplitude.values + 250, role) for name, role in roles.items()]
    workspace.add_case(replace(case, channels=(amplitude, *others)))
    workspace.place_curve(Placement("amplitude", "Amplitude", 0, 50))
    workspace.place_curve(Placement("tension", "Tension"))
    return read_excerpt(workspace, "A", LOG, 0.4)


def test_no_curves_share_a_colour_and_only_amplitudes_share_a_track(excerpt):
    tracks = standard_tracks(excerpt)
    colours = [curve.axis.colour for track in tracks for curve in track.curves]
    assert len(set(colours)) == len(colours) > 9
    (shared,) = (track for track in tracks if len(track.axes) > 1)
    assert [axis.name for axis in shared.axes] == ["CBL", "AMPMIN", "AMPMAX"]


@pytest.mark.parametrize(
    ("standard", "cutoff_mv"),
    [
        ({}, 60 * (3 / 60) ** 0.8),
        ({"amplitude_cutoffs": (80, 50, 20, 10)}, 6),
        ({"amplitude_cutoffs": (40, 30, 20, 8), "amplitude_unit": "mV"}, 8),
    ],
)
def test_the_cutoff_is_the_teams_on_the_amplitudes_own_scale_and_what_is_under_it_is_shaded(
    excerpt, standard, cutoff_mv
):
    tracks = standard_tracks(replace(excerpt, scale=replace(FIVE, **standard)))
    *_, line, shade = next(track for track in tracks if track.title == "Amplified").curves
    assert (line.axis.right, line.values) == (10, pytest.approx(cutoff_mv))
    assert np.array_equal(np.isfinite(shade.values), shade.depth_m >= 1100)
