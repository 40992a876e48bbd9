import pytest

from cemcore.domain.zones import Zone
from tests.screens import metrics, press, viewer, words
from tests.synthetic import CURVES, Well

MARKUP = "**Off** :red[centre] <b>"


@pytest.fixture
def well(workspace):
    workspace.add_case(Well(beds=(0, 0.5, 1, 1), roles=CURVES).case())
    workspace.change_zones("Test", [Zone(1100, 1150, "Seal")])
    return workspace


def box(app, label):
    return next(each for each in (*app.text_input, *app.text_area, *app.number_input) if each.label.startswith(label))


def test_the_verdict_follows_a_corrected_top_with_the_computed_answers_beside_them(well, open_page):
    app = press(open_page("diagnosis"), "Correct the top")
    box(app, "Top of cement").set_value(1130)
    assert "needs a reason" in words(press(app, "Save the overruling"))
    box(app, "Reason").set_value("Survey")
    press(app, "Save the overruling")
    assert (metrics(app)["Top of cement"], metrics(app)["Fails the rule"]) == ("1,130 m", "1 zone")
    assert "Computed top: 1,040 m" in words(app)
    assert "Computed: meets the rule" in words(app)
    scene = viewer(open_page("diagnosis", view="log"))["scene"]
    assert [(line["title"], round(line["depth_m"])) for line in scene["lines"]] == [
        ("Top of cement", 1130),
        ("Computed top", 1040),
    ]
    assert scene["bands"]["Zones"][0]["about"] == "Seal: Fails the rule (overruled; computed: meets the rule)"
    press(press(app, "Change the top"), "Withdraw it")
    assert (metrics(app)["Top of cement"], metrics(app)["Meets the rule"]) == ("1,040 m", "1 zone")


def test_only_the_verdict_that_was_seen_is_overruled_and_the_typing_stays(well, open_page):
    app = press(open_page("diagnosis"), "Overrule")
    app.radio[0].set_value("cannot_tell")
    box(app, "Reason").set_value(MARKUP)
    well.add_tag("Test", 1120, 1130, "channel")
    press(app, "Save the overruling")
    assert well.diagnose("Test").opinion.overrulings == ()
    press(app, "Save the overruling")
    (stored,) = well.diagnose("Test").opinion.overrulings
    assert (stored.verdict, stored.text, stored.author) == ("cannot_tell", MARKUP, "Tester")
    assert not any(MARKUP in each.value for each in app.markdown)
    well.add_tag("Test", 1100, 1120, "channel")
    assert "when this zone was overruled" in words(app.run())


def test_conclusions_outlast_a_colleagues_and_are_issued_only_once_saved(well, open_page):
    app = open_page("diagnosis", view="report")
    box(app, "Conclusions").set_value("A barrier.")
    well.conclude("Test", recommendations="Test it.", author="Bo")
    for view in ("Verdicts", "Report"):
        app.button_group(key="choose-view").set_value(view.lower()).run()
    assert box(app, "Conclusions").value == "A barrier."
    assert "Save your conclusions" in words(press(app, "Issue the report"))
    press(app, "Save")
    opinion = well.diagnose("Test").opinion
    assert (opinion.conclusions.text, opinion.recommendations.author) == ("A barrier.", "Bo")

    box(app, "From").set_value(1090)
    assert "is up to date" in words(press(app, "Issue the report"))
    assert [(each.author, each.top_m) for each in well.report_revisions("Test")] == [("Tester", 1090)]
    well.add_tag("Test", 1010, 1020, "bad_data")
    assert "is out of date.** Since then, the tags changed" in words(open_page("diagnosis"))
