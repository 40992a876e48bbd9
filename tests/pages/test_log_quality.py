import pytest

from cemcore.analysis.anomalies import AnomalySettings
from cemcore.domain.intervals import Interval
from tests.openhole import case_of, rock
from tests.screens import charts, press, viewer, words
from tests.synthetic import Well


@pytest.fixture
def wells(workspace):
    values = rock()
    values["GR"][50:66] = 400 + values["GR"][50:66]
    workspace.add_case(case_of(rock(seed=1), "Sound"))
    workspace.add_case(case_of(values))
    return workspace


def test_the_table_puts_the_log_that_needs_attention_first(wells, open_page):
    app = open_page("log_quality")
    table = app.dataframe[0].value
    assert "1 of 2 cases needs attention" in words(app)
    assert (table["Case"][0], *table["Result"][0], table["What matters most"][0]) == (
        "Well",
        "Fails",
        "Out of range: GR 2%",
    )
    assert "Free pipe" not in table["Not checked"][0]
    items = viewer(open_page("log_quality", case="Well", part="this_log"))["scene"]["tool"]["items"]
    assert [item["title"] for item in items] == ["GR: out of range"]


def test_a_bond_log_gets_no_tick_for_a_check_that_could_not_be_made(workspace, open_page):
    workspace.add_case(Well(beds=(1, 1), roles=("amplitude",)).case())
    app = open_page("log_quality")
    assert (
        app.dataframe[0].value["Not checked"][0] == "Free pipe, Transit time, First and last reading, File's bond index"
    )
    assert "4 checks could not be made" in words(app)
    assert "The log shows no free pipe." in words(open_page("log_quality", part="this_log"))


def test_one_click_finds_outliers_and_each_part_shows_them(wells, open_page):
    link = {"case": "Well", "analysis": "outliers"}
    app = open_page("log_quality", **link)
    assert wells.outliers("Well") is None
    press(app, "Find outliers")
    first = viewer(app)["scene"]["tool"]["items"][0]
    assert (first["title"], first["lines"][1]) == ("Odd GR", "Found by the limits.")

    limits = open_page("log_quality", **link, part="limits")
    assert [[trace["type"] for trace in each["data"]] for each in charts(limits)] == [["bar", "box"]] * 5
    assert "**16 rows** beyond" in words(limits)
    press(limits, "Apply these limits")
    assert wells.outliers("Well").settings.limits["GR"] == (0, 350)
    assert charts(open_page("log_quality", **link, part="triples"))[0]["data"][0]["type"] == "scatter3d"
    assert "Confirm some outliers" in words(open_page("log_quality", **link, part="detectors"))
    wells.confirm_outlier("Well", first["top_m"], first["bottom_m"])
    assert open_page("log_quality", **link, part="detectors").dataframe[0].value["ROC-AUC"].max() > 0.95


def test_anomalies_ask_for_a_trusted_range_and_then_show_their_roc(wells, open_page):
    link = {"case": "Well", "analysis": "anomalies"}
    app = open_page("log_quality", **link)
    assert "Drag a range that you trust" in words(app)
    press(app, "Or use a typical fifth")
    assert "Chance alone would give 5%" in words(app)
    assert viewer(app)["scene"]["tool"]["items"][0]["title"] == "GR is high"
    assert not wells.anomalies("Well").settings.trusted

    wells.add_tag("Well", 1012.5, 1016.5, "unknown")
    wells.find_anomalies("Well", AnomalySettings([Interval(1050, 1150)]))
    roc = open_page("log_quality", **link, part="roc")
    assert len(charts(roc)) == 2
    assert roc.dataframe[0].value["Median AUC"].max() == 1


def test_with_no_case_it_says_what_to_do(workspace, open_page):
    assert "no log to check" in words(open_page("log_quality", workspace="own"))
