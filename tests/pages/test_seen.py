"""A save or a download stops if a colleague has changed what its user saw."""

import pytest

from cemcore import InputError
from cemcore.analysis.fitting import FitSettings
from cemcore.domain.labels import Label
from cemcore.domain.zones import Zone
from tests.openhole import case_of, rock
from tests.screens import press, words
from tests.synthetic import CURVES, Well

NOW_FAILS = "was “meets the rule” and is now “fails the rule”"


@pytest.fixture
def well(workspace):
    workspace.add_case(Well(beds=(0, 0.5, 1, 1), roles=CURVES).case())
    workspace.change_zones("Test", [Zone(1100, 1140, "Seal")])
    return workspace


def has_downloaded(app):
    return any("saveFile(..." in each.proto.body for each in app.get("html"))


def test_a_report_is_not_issued_over_a_change_that_its_author_has_not_seen(well, open_page):
    app, seen = open_page("diagnosis", view="report"), well.basis(well.diagnose("Test"))
    well.add_tag("Test", 1100, 1140, "channel", author="Bo")
    assert NOW_FAILS in words(press(app, "Issue the report"))
    with pytest.raises(InputError, match=NOW_FAILS):
        well.issue_report("Test", seen=seen)
    assert not well.report_revisions("Test")
    press(press(app, "I have seen this"), "Issue the report")
    assert len(well.report_revisions("Test")) == 1


def test_a_colleagues_conclusions_are_shown_before_they_can_be_replaced(well, open_page):
    app = open_page("diagnosis", view="report")
    app.text_area[0].set_value("A barrier.")
    well.conclude("Test", "No barrier.", author="Bo")
    assert "Bo has changed the conclusions to: No barrier." in words(press(app, "Save"))
    assert (well.diagnose("Test").opinion.conclusions.author, app.text_area[0].value) == ("Bo", "A barrier.")
    press(press(app, "I have seen this"), "Save")
    assert well.diagnose("Test").opinion.conclusions.text == "A barrier."


def test_the_fields_file_stops_for_a_verdict_that_has_changed(well, open_page):
    app = open_page("field")
    well.add_tag("Test", 1100, 1140, "channel", author="Bo")
    assert f"Seal in Test {NOW_FAILS}" in words(press(app, "XLSX"))
    assert not has_downloaded(app)
    assert has_downloaded(press(press(app, "I have seen this"), "XLSX"))


def test_the_minutes_stop_for_a_colleagues_tag(well, open_page):
    well.add_labels("Test", [Label(1000, 1030, "sonic", 4)])
    well.train()
    app = open_page("causes")
    well.add_tag("Test", 1000, 1030, "channel", author="Bo")
    assert ("the tags changed" in words(press(app, "Minutes")), has_downloaded(app)) == (True, False)
    assert has_downloaded(press(press(app, "I have seen this"), "Minutes"))


def test_a_synthesised_curve_stops_once_its_inputs_are_tagged_as_bad(workspace, open_page):
    workspace.add_case(case_of(rock()))
    workspace.synthesise("Well", workspace.fit_curve("Well", FitSettings("DTS", ["DTC"], model="linear")), "Well")
    app = open_page("curve_fit", part="synthesised")
    workspace.add_tag("Well", 1010, 1020, "bad_data", author="Bo")
    assert ("DTS (synthesised) changed" in words(press(app, "Download")), has_downloaded(app)) == (True, False)
    assert has_downloaded(press(press(app, "I have seen this"), "Download"))
