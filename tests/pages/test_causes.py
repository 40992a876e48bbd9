from cemcore.domain.labels import Label
from tests.cases import sonic, sonic_case
from tests.screens import charts, metrics, words
from tests.synthetic import CURVES, Well


def tag_the_worst_error(demo, note=""):
    errors = demo.errors().filter(source="sonic")
    worst = errors.sort("weight").row(-1, named=True)
    demo.add_tag(worst["case"], worst["top_m"], worst["bottom_m"], "microannulus", note, "Tester")
    return worst["weight"] / errors["weight"].sum(), errors.height


def test_it_shows_the_share_that_a_cause_explains(demo, open_page):
    share, errors = tag_the_worst_error(demo)
    app = open_page("causes")
    assert list(metrics(app).values())[:3] == [f"{share:.0%}", r"Micro\-annulus", str(errors - 1)]
    assert [bar["name"] for bar in charts(app)[0]["data"]] == ["Micro-annulus", "Not tagged"]
    assert len(app.dataframe[1].value) == errors - 1


def test_the_gallery_shows_the_log_and_the_note_as_typed(demo, open_page):
    tag_the_worst_error(demo, "*see* [this](x)")
    app = open_page("causes", view="Tagged examples")
    assert r"\*see\* \[this\]\(x\)" in app.caption[0].value
    assert len(charts(app)[1]["layout"]["images"]) == 2


def test_detectors_and_retraining(demo, open_page):
    tag_the_worst_error(demo)
    table = open_page("causes", view="Detectors against tags").dataframe[1].value.set_index("Cause")
    assert table.loc["Micro-annulus", "Tags"] == 1
    demo.add_labels("Simulated D", [sonic(680, 720, 5)])
    demo.train()
    changes = open_page("causes", view="What retraining changed").dataframe[1].value.set_index(["Case", "Source"])
    assert changes.loc["Simulated D", "Sonic"]["Relabelled (m)"] == 40


def test_with_no_run_or_no_labels_it_says_so(workspace, open_page):
    workspace.add_case(sonic_case())
    assert "nothing has been trained yet" in words(open_page("causes"))
    workspace.train()
    assert "no labels to find its errors by" in words(open_page("causes"))


def test_the_pages_open_on_a_source_that_has_labels_and_unknown_explains_nothing(workspace, open_page):
    workspace.add_case(Well(roles=(*CURVES, "impedance"), beds=(0, 1)).case())
    workspace.add_labels("Test", [Label(1005, 1030, "ultrasonic", 5, "Tester")])
    workspace.train()
    workspace.add_tag("Test", 1000, 1040, "unknown")
    assert metrics(open_page("cross_case"))["Bad called good"] != "no labels"
    assert list(metrics(open_page("causes")).values())[:3] == ["0%", "none found", "0"]
