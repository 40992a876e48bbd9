import re
from dataclasses import replace

import pytest

from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting
from cemcore.domain.zones import PRESETS, Zone
from tests.screens import metrics, press, viewer, words
from tests.synthetic import CURVES, Well

WELL = Well(beds=(0, 0.5, 1, 1), roles=CURVES)


@pytest.fixture
def zoned(workspace):
    workspace.add_case(WELL.case())
    workspace.change_zones("Test", [Zone(1000, 1070, "**Upper**", reported="good"), Zone(1100, 1125, "Seal")])
    return workspace


def test_a_first_well_lists_the_intervals_that_qualify_and_asks_for_zones(workspace, open_page):
    workspace.add_case(WELL.case())
    app = open_page("diagnosis")
    assert metrics(app) == {"Top of cement": "1,040 m", "Places for a plug": "1 interval"}
    assert any(each.label.replace("\\", "").startswith("1,08") for each in app.button)
    assert "no zones yet" in words(app)
    assert "narrow channels cannot be seen" in words(app)
    assert "Type a row" in words(open_page("diagnosis", view="zones"))


def test_the_rule_is_stored_and_changes_the_verdicts(zoned, open_page):
    app = open_page("diagnosis")
    assert metrics(app)["Fails the rule"] == "2 zones"
    assert "Agrees with the earlier report in 0 of 1 zone" in words(app)
    preset = "Between zones, casing of 10¾ in"
    next(box for box in app.selectbox if box.label == "Start from a preset").select(preset).run()
    press(app, "Use this rule")
    assert (metrics(app)["Meets the rule"], zoned.rule()) == ("1 zone", PRESETS[preset])


def test_a_verdict_leads_to_the_log_which_shows_whose_metres_they_are(zoned, open_page):
    zoned.add_labels("Test", [Label(1050, 1060, "sonic", 2, "Ada")])
    app = open_page("diagnosis")
    press(app, "Show on the log")
    sent = viewer(app)
    assert sent["start"]["top_m"] < 1000 < 1070 < sent["start"]["bottom_m"]
    assert [band["top_m"] for band in sent["scene"]["bands"]["Cement"] if "Labelled by Ada" in band["about"]] == [1050]


def test_a_trained_case_shows_its_reliability(demo, open_page):
    assert viewer(open_page("diagnosis", view="log", detail="1"))["scene"]["bands"]["Reliability"]


def test_passes_stand_side_by_side_with_their_difference(zoned, open_page):
    assert "only this pass" in words(open_page("diagnosis", view="passes"))
    zoned.add_case(replace(WELL, beds=(0, 1, 1, 1)).case())
    app = open_page("diagnosis", view="passes")
    assert "Against Test, **Test (pass 2)** reads **40 m** better" in words(app)
    sent = viewer(app)
    assert {"1: Amplitude", "2: Amplitude", "Bond index", "Difference"} <= {x["title"] for x in sent["log"]["tracks"]}
    (better,) = sent["scene"]["bands"]["Change"]
    assert (better["about"], better["top_m"], better["bottom_m"]) == ("Better", 1040, 1080)


def test_saving_the_editor_moves_no_depth_that_was_left_alone(zoned, open_page):
    zoned.update_case("Test", depth_unit="ft")
    app = open_page("diagnosis", view="zones")
    zoned.change_zones("Test", [Zone(1130, 1140, "A colleague's")])
    before = zoned.zones("Test")
    press(app, "Save zones")
    assert zoned.zones("Test") == before


def test_a_whole_log_that_meets_the_rule_is_not_painted_as_passed(workspace, open_page, cemcore):
    workspace.add_case(WELL.case())
    for text in (
        words(open_page("diagnosis")),
        workspace.report_bytes("Test", "html").decode(),
        cemcore("diagnose", "Test").stdout,
    ):
        assert "Intervals that qualify for 30 m continuous" in text
        assert not re.search("(?i)(?<!a zone )meets the rule", text)
    assert "does not show that any given depth is isolated" in open_page("diagnosis").warning[0].value
    assert b"any given depth is isolated" in workspace.report_bytes("Test", "html")
    assert not viewer(open_page("diagnosis", view="log"))["scene"]["bands"].get("Zones")

    workspace.change_zones("Test", [Zone(1100, 1125, "Seal")])
    assert not open_page("diagnosis").warning
    assert b"any given depth is isolated" not in workspace.report_bytes("Test", "html")
    assert viewer(open_page("diagnosis", view="log"))["scene"]["bands"]["Zones"]


def test_a_typed_calibration_stands_beside_the_verdicts(zoned, open_page):
    zoned.set_settings("Test", [Setting("full_bond_mv", 30)])
    assert "**Full-bond amplitude: 30 mV** :orange-badge[user]" in words(open_page("diagnosis"))
    assert b"Full-bond amplitude 30 mV" in zoned.report_bytes("Test", "html").split(b"Interpreted by")[0]


def test_one_labelled_well_has_no_held_out_scores_and_a_changed_case_asks_for_training(zoned, open_page):
    zoned.add_labels("Test", [Label(1000, 1040, "sonic", 1, "Ada"), Label(1090, 1150, "sonic", 5, "Ada")])
    zoned.train()
    assert b"No other well has tested it" in zoned.report_bytes("Test", "html")
    assert "train again" not in words(open_page("diagnosis"))
    zoned.set_settings("Test", [Setting("full_bond_mv", 2)])
    assert "train again" in words(open_page("diagnosis"))


def test_a_calibration_is_confirmed_and_taken_back_on_the_page(workspace, open_page):
    workspace.add_case(replace(WELL, beds=(0.5, 1)).case())
    app = open_page("diagnosis")
    assert "No interval qualifies for 30 m continuous beyond doubt" in words(app)
    assert metrics(press(app, "Confirm the calibration"))["Places for a plug"] == "1 interval"
    assert metrics(press(app, "Take it back"))["Places for a plug"] == "0 intervals"


def test_suggested_slurries_are_accepted_on_the_page(workspace, open_page):
    workspace.add_case(replace(WELL, beds=(0, 0.75, 0.75, 1, 1)).case())
    workspace.change_zones("Test", [Zone(1045, 1115)])
    app = open_page("diagnosis")
    assert "Lead slurry?" in words(app)
    assert metrics(app)["Cannot tell"] == "1 zone"
    assert metrics(press(app, "Accept"))["Meets the rule"] == "1 zone"
    assert "Lead slurry?" not in words(app)


def test_a_reason_and_an_answer_are_given_on_the_page_and_reach_the_report(workspace, open_page):
    def reason_box():
        return next(each for each in app.text_input if each.label.startswith("Reason"))

    workspace.add_case(replace(WELL, beds=(0, 0.6), settings=(Setting("full_bond_mv", 9),)).case())
    workspace.change_zones("Test", [Zone(1042, 1078, "Seal")])
    app = press(open_page("diagnosis"), "Give the reason")
    reason_box().set_value("Foamed lead")
    assert metrics(press(app, "Save the reason"))["Meets the rule"] == "1 zone"

    press(app, "Answer").radio[0].set_value("no")
    reason_box().set_value("The well was not full")
    assert metrics(press(app, "Save the answer"))["Cannot tell"] == "1 zone"
    report = workspace.report_bytes("Test", "html").decode()
    assert all(text in report for text in ("Foamed lead", "Answered by Tester"))


def test_intervals_are_reworded_and_merged_on_the_page(zoned, open_page):
    def tick(*rows):
        app.session_state[app.dataframe[0].key] = {"selection": {"rows": list(rows)}}
        return app

    app = open_page("diagnosis", view="interpretation")
    next(each for each in tick(0).run().text_input if each.label == "Comment").set_value("As planned")
    press(tick(0), "Save")
    tick(0, 1).run()
    next(each for each in tick(0, 1).button if each.label.startswith("Merge")).click().run()
    assert zoned.interpretation("Test").select("bottom_m", "comment").row(0) == (1080, "As planned")
