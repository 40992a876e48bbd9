import shutil

import duckdb
import pytest

from cemcore import Workspace
from cemcore.domain.labels import UNLABELLED, Label
from tests.cases import sonic, sonic_case
from tests.screens import charts, metrics, words
from tests.workspace.test_pairs import add_well


def heatmap(chart):
    cells, points = chart["data"]
    rows = chart["layout"]["yaxis"]["ticktext"]
    return cells, dict(zip(rows, [points["text"][at : at + 5] for at in range(0, 5 * len(rows), 5)], strict=True))


def test_the_heatmaps_hold_the_scores_on_fixed_scales(demo, open_page):
    app = open_page("cross_case", source="ultrasonic")
    (err, _), (normalized, text) = (heatmap(chart) for chart in charts(app)[:2])
    assert (err["zmax"], normalized["zmax"]) == (1, 0.5)
    assert list(text)[5:] == ["All other wells", "Untrained", "Rules", "Constant answer"]
    score = demo.scores().filter(source="ultrasonic", train="Simulated B", test="Simulated D")["err_normalized"].item()
    assert (normalized["z"][1][3], text["Simulated B"][3]) == (pytest.approx(score), f"{score:.2f}")
    assert float(metrics(app)["On unseen wells"]) < float(metrics(app)["Constant answer"])
    assert "Recommended base case: Simulated B." in words(app)


def test_a_cell_shows_its_confusion_and_links_to_its_errors(demo, open_page):
    app = open_page("cross_case", row="on Simulated A", case="Simulated C")
    score = demo.scores().filter(source="sonic", train="Simulated A", test="Simulated C").row(0, named=True)
    shown = [int(cell.replace(",", "") or 0) for row in charts(app)[2]["data"][0]["text"] for cell in row]
    assert shown == score["confusion"]
    assert "model=on+Simulated+A" in app.page_link[0].proto.query_string


def test_no_labels_is_not_shown_as_no_errors(demo, open_page):
    demo.add_labels("Simulated A", [sonic(0, 9000, UNLABELLED, "simulated")])
    demo.add_labels("Simulated A", [Label(0, 9000, "combined", UNLABELLED, "simulated")])
    assert "Out of date" in words(open_page("cross_case"))
    demo.train()
    app = open_page("cross_case", case="Simulated A")
    assert heatmap(charts(app)[0])[1]["All other wells"][0] == "no<br>labels"
    assert "not the same as no errors" in words(app)
    assert "Out of date" not in words(app)


def test_it_says_how_much_the_tags_left_out(demo, open_page):
    demo.add_tag("Simulated D", 700, 730, "channel")
    assert "left out: 30 of the" in words(open_page("cross_case", untagged="1"))


@pytest.mark.parametrize(
    ("tab", "expected"),
    [
        ("Published results", "Published, not computed here"),
        ("Compare runs", "Run 1: default"),
        ("Base cases", "most classes"),
    ],
)
def test_the_tabs(demo, open_page, tab, expected):
    demo.train()
    app = open_page("cross_case")
    app.session_state["details"] = tab
    assert expected in words(app.run())


def test_runs_are_compared_without_the_tags_when_those_are_left_out(demo, open_page):
    demo.train(seed=1)
    demo.add_tag("Simulated D", 700, 800, "unknown")
    every, untagged = (
        [table.value["Metres"].max() for table in open_page("cross_case", details="Compare runs", **link).dataframe]
        for link in ({}, {"untagged": "1"})
    )
    assert len(every) == 2
    assert all(less < whole for less, whole in zip(untagged, every, strict=True))


def test_a_first_well_without_labels(workspace, open_page):
    workspace.add_case(sonic_case())
    assert "Nothing has been trained yet" in words(open_page("cross_case"))
    workspace.train()
    assert metrics(open_page("cross_case"))["On unseen wells"] == "no labels"


def test_one_labelled_well_claims_no_score_on_unseen_wells(workspace, open_page):
    add_well(workspace, "Only", 1)
    workspace.train()
    app = open_page("cross_case")
    assert metrics(app)["On unseen wells"] == "–"
    assert "Label a second well to see" in words(app)
    assert "Recommended base" not in words(app)


def test_an_old_runs_held_out_score_of_its_only_well_stays_stored_and_is_not_shown(workspace, open_page):
    add_well(workspace, "Only", 1)
    workspace.train()
    workspace.linger(False)
    with duckdb.connect(workspace.path) as db:
        db.execute("UPDATE scores SET kind = 'held_out' WHERE kind = 'untrained'")
    assert workspace.scores().filter(kind="held_out")["n"].sum() > 0
    rows = charts(open_page("cross_case"))[0]["layout"]["yaxis"]["ticktext"]
    assert "Only" in rows
    assert "All other wells" not in rows
    assert "All other wells" not in workspace.minutes()


def test_a_few_labels_of_one_well_get_no_held_out_row_and_it_says_why_nothing_is_learned(workspace, open_page):
    for name in ("Labelled", "New"):
        workspace.add_case(sonic_case(name))
    workspace.add_labels("Labelled", [sonic(1010, 1020, 3)])
    workspace.train()
    app = open_page("cross_case")
    assert charts(app)[0]["layout"]["yaxis"]["ticktext"] == ["Labelled", "Untrained", "Rules"]
    assert "scores exactly as the untrained one" in words(app)


@pytest.fixture(scope="module")
def built_field(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("field") / "workspace.duckdb")
    with workspace.held():
        for number in range(18):
            add_well(workspace, f"W{number:02}", number)
        workspace.train()
    return workspace.path


@pytest.fixture
def field(built_field, data_folder):
    return Workspace(shutil.copy(built_field, data_folder))


def named(chart):
    return [chart["layout"][axis]["ticktext"] for axis in ("yaxis", "xaxis")]


def test_a_large_field_shows_all_pairs_and_names_the_block_of_the_chosen_cell(field, open_page):
    app = open_page("cross_case", row="on W09", case="W17")
    whole, block, _ = charts(app)
    assert whole["data"][0]["z"]["shape"] == "18, 18"
    rows, tests = named(block)
    assert (rows[:8], rows[8], tests) == ([f"W{n:02}" for n in range(8, 16)], "All other wells", ["W16", "W17"])
    score = field.scores().filter(source="sonic", train="W09", test="W17")["err_normalized"].item()
    assert block["data"][0]["z"][1][1] == pytest.approx(score)
    assert "W09 → W17" in words(app)
    assert set(app.dataframe[0].value["Tested on"]) == {"W16", "W17"}


def test_order_filter_and_metric_come_from_the_link_and_go_to_it(field, open_page):
    held_out = field.scores().filter(source="sonic", kind="held_out")
    hardest = held_out.sort("err_normalized", descending=True, maintain_order=True)["test"].to_list()
    app = open_page("cross_case", order="error", metric="err")
    assert (named(charts(app)[1])[1], charts(app)[1]["data"][0]["zmax"]) == (hardest[:8], 1)

    app.text_input(key="names").set_value("w1, 03").run()
    assert named(charts(app)[0])[1] == [name for name in hardest if name >= "W10" or name == "W03"]
    assert "9 of 18 cases" in words(app)
    assert named(charts(open_page("cross_case", **app.query_params))[0]) == named(charts(app)[0])
    assert "No case passes these filters" in words(open_page("cross_case", names="nothing", order="likeness"))
