"""Setting references and arranging tracks on the Diagnosis page's log."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from cemcore import InputError
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.domain.layout import Placement
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Zone
from cemcore.exports.log_sheet import log_sheet
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Axis, Curve, Track
from cemcore.workspace.viewing import read_excerpt
from tests.screens import press, undo, viewer, words
from tests.synthetic import CURVES, WAVEFORM, Well

WELL = Well(beds=(0, 0.4, 0.4, 1), roles=CURVES)
REFERENCES = {"view": "log", "references": "1"}
WANDERING = 400 * np.exp(np.sin(WELL.depth / 3) / 3)


def zoned(workspace, case):
    workspace.add_case(case)
    workspace.change_zones("Test", [Zone(1050, 1110, "Seal")])


def chart(app):
    (sent,) = (each.proto for each in app.get("bidi_component") if each.proto.component_name == "histogram")
    return json.loads(sent.json or sent.mixed.json)


def verdict(app):
    return viewer(app)["scene"]["tool"]["items"][0]["title"].removeprefix("Z1 Seal, ")


def enter(app, label, value):
    next(each for each in app.number_input if each.label.startswith(label)).set_value(value)
    return app


def axes(workspace, case="Test", **options):
    tracks = standard_tracks(read_excerpt(workspace, case, EVERYTHING, **options))
    return {track.title: [(each.name, each.left, each.right) for each in track.axes] for track in tracks}


def attenuation_case():
    coverage = WELL.coverage + np.random.default_rng(0).normal(0, 0.003, len(WELL.depth))
    return replace(WELL, roles=()).case(attenuation=1 + 8.7 * coverage)


@pytest.mark.parametrize(
    ("case", "key", "value"),
    [
        (WELL.case, "full_bond_mv", 15),
        (attenuation_case, "full_bond_db_ft", 5.1),
        (replace(WELL, roles=WAVEFORM).case, "full_bond_mv", None),
    ],
)
def test_a_typed_reference_is_previewed_then_stored_then_undone(workspace, open_page, case, key, value):
    zoned(workspace, case())
    app = open_page("diagnosis", **REFERENCES)
    full, free = chart(app)["lines"]
    assert (verdict(app), full["key"]) == ("fails the rule", key)
    assert full["range"][0] <= full["value"] <= full["range"][1]
    assert np.sum(chart(app)["lengths_m"]) == pytest.approx(160, abs=1)

    value = value or round(0.24 * free["value"], 3)
    enter(app, "Full bond", value).run()
    assert verdict(app) == "cannot tell (stored: fails the rule)"  # until a reason is given
    assert (workspace.header("Test").settings, "Outside the plausible" in words(app)) == ((), True)
    previewed = viewer(app)["scene"]["bands"]["Cement"]

    press(app, "Store")
    assert (workspace.header("Test").settings, verdict(app)) == ((Setting(key, value),), "cannot tell")
    assert (viewer(app)["scene"]["bands"]["Cement"], chart(app)["lines"][0]["range"]) == (previewed, full["range"])
    undo(app)
    assert (workspace.header("Test").settings, verdict(app)) == ((), "fails the rule")


def test_a_reference_is_set_for_one_section_and_can_be_removed_later(workspace, open_page):
    sizes = (Setting("casing_od_in", 9.625), Setting("casing_od_in", 7, top_m=1080))
    zoned(workspace, replace(WELL, beds=(0, 0, 0.4, 0.4), settings=sizes).case())
    app = open_page("diagnosis", section="1080.00_inf", **REFERENCES)
    assert np.sum(chart(app)["lengths_m"]) == pytest.approx(80, abs=1)
    press(enter(app, "Full bond", 15).run(), "Store")
    assert workspace.header("Test").settings == (*sizes, Setting("full_bond_mv", 15, top_m=1080))
    assert chart(open_page("diagnosis", **REFERENCES))["lines"][0]["value"] < 4
    press(open_page("diagnosis", section="1080.00_inf", **REFERENCES), "Use the log's own")
    assert workspace.header("Test").settings == sizes


def test_a_log_that_gives_no_reference_is_graded_once_one_is_typed(workspace, open_page):
    zoned(workspace, replace(WELL, beds=(1, 1, 1, 1), roles=("amplitude",), unit="counts").case(amplitude=WANDERING))
    app = open_page("diagnosis", **REFERENCES)
    assert ([line["value"] for line in chart(app)["lines"]], verdict(app)) == ([None, None], "cannot tell")
    assert verdict(enter(app, "Free pipe", 1000).run()) == "fails the rule (stored: cannot tell)"


def test_impossible_references_are_refused_and_a_trial_can_be_discarded(workspace, open_page):
    zoned(workspace, WELL.case())
    app = open_page("diagnosis", **REFERENCES)
    assert "quieter than free pipe" in words(enter(app, "Full bond", 70).run())
    assert "must be from" in words(enter(app, "Free pipe", -1).run())
    assert verdict(press(enter(app, "Full bond", 15).run(), "Discard")) == "fails the rule"


def test_the_histogram_is_shown_on_request_and_only_for_a_sonic_log(workspace, open_page):
    workspace.add_case(WELL.case())
    workspace.add_case(replace(replace(WELL, roles=("impedance",)).case(), name="Map"))
    links = ({"case": "Test", "view": "log"}, {"case": "Test", **REFERENCES}, {"case": "Map", **REFERENCES})
    assert [len(open_page("diagnosis", **link).get("bidi_component")) for link in links] == [1, 2, 1]


def test_the_amplified_track_shades_no_invalid_reading(workspace):
    workspace.add_case(WELL.case())
    excerpt = read_excerpt(workspace, "Test", EVERYTHING)
    sonic = excerpt.assessment.features["sonic"]
    invalid = sonic.with_columns(reason=pl.when(pl.col("top_m") < 1140).then(pl.lit("Dry")))
    excerpt = replace(excerpt, assessment=replace(excerpt.assessment, features={"sonic": invalid}))
    shade = next(each for each in standard_tracks(excerpt) if each.title == "Amplified").curves[-1]
    assert shade.depth_m[np.isfinite(shade.values)].min() == pytest.approx(1140, abs=0.2)


def test_a_curve_is_added_on_the_page_and_the_whole_team_and_the_report_get_it(workspace, open_page, logs):
    case = workspace.import_log(logs / "cement" / "33847-CBL.las").case
    app = open_page("diagnosis", view="log")
    next(each for each in app.selectbox if each.label == "Curve").set_value("LTEN").run()
    press(enter(enter(app, "Left", 0), "Right", 3000), "Add it")
    workspace.place_curve(Placement("ampavg", "Amplitude", 0, 100))
    sent = {
        each["title"]: each["axes"] for each in viewer(open_page("diagnosis", "Other", view="log"))["log"]["tracks"]
    }
    assert [(each["left"], each["right"]) for each in sent["LTEN"]] == [(0, 3000)]
    assert {"AMPMIN", "AMPMAX", "AMPAVG"} < {each["name"] for each in sent["Amplitude"]}
    assert b"AMPAVG" in workspace.report_bytes(case, "html", depth_scale=20_000)
    assert "AMPAVG" not in str(axes(workspace, case, sources=["sonic"]))  # as for a blind label

    press(app, "Back to the standard")
    assert "LTEN" not in axes(workspace, case)


def test_a_scale_holds_for_a_role_in_its_own_unit_and_moves_a_magnified_copy(workspace):
    case = WELL.case()
    tension = Channel("TENS", "N", WELL.depth, np.linspace(100, 200, len(WELL.depth), dtype=np.float32), "tension")
    workspace.add_case(replace(case, channels=(*case.channels, tension)))
    workspace.place_curve(Placement("tension", "Correlation", 0, 3000, "lb"))
    workspace.place_curve(Placement("amplitude", "Amplitude", 0, 50))
    drawn = axes(workspace)
    assert (drawn["Amplitude"][0], drawn["Amplified"]) == (("AMPLITUDE", 0, 50), [("AMPLITUDE", 0, 10)])
    assert drawn["Correlation"][-1] == ("TENS", pytest.approx(90, abs=2), pytest.approx(210, abs=2))
    for edges in ((1, 1), (0, None), (0, np.nan)):
        with pytest.raises(InputError, match="two different numbers"):
            Placement("tension", "Correlation", *edges)


@pytest.mark.parametrize("curves", [1, 4, 8])
def test_the_heading_of_a_crowded_track_stays_on_the_sheet(curves):
    curve = Curve(Axis("GR", "", 0, 1), np.array([0.0, 1.0]), np.zeros(2))
    sheet = ElementTree.fromstring(log_sheet([Track("Title", curves=[curve] * curves)], Interval(0, 1), "m", {}))
    title = next(each for each in sheet.iter() if each.text == "Title")
    assert float(title.get("y")) - float(sheet.get("viewBox").split()[1]) >= 2  # the height of its letters


def test_a_shift_of_4_us_takes_an_eighth_of_the_track(workspace):
    time_us = np.random.default_rng(0).normal(280, 0.1, len(WELL.depth)) - 4 * WELL.within((10, 20))
    workspace.add_case(WELL.case(transit_time=time_us))
    tracks = standard_tracks(read_excerpt(workspace, "Test", EVERYTHING, 1))
    (shift,) = next(each for each in tracks if each.title == "Shift").curves
    shares = shift.shares(shift.values)
    assert np.median(shares) - np.median(shares[WELL.within((10, 20))]) == pytest.approx(1 / 8, abs=0.01)
