from cemcore.domain.labels import Label
from tests.cases import sonic_case
from tests.screens import viewer, words


def test_it_shows_the_standard_display_and_the_ranked_errors(demo, open_page):
    sent = viewer(open_page("inspector", case="Simulated B", source="ultrasonic"))
    assert [track["title"] for track in sent["log"]["tracks"]] == [
        *("Correlation", "Collars", "Transit", "Shift", "Amplitude", "Amplified", "Bond", "VDL"),
        *("Impedance, 0–8 MRayl", "Shares"),
        *("Label", "Predicted", "Error", "Detected", "Tags"),
    ]
    expected = demo.errors("Simulated B").filter(source="ultrasonic")
    assert [item["top_m"] for item in sent["scene"]["tool"]["items"]] == expected["top_m"].to_list()
    assert expected.height


def test_a_tagged_error_is_done_and_its_note_is_shown(demo, open_page):
    first = demo.errors("Simulated B").filter(source="sonic").row(0, named=True)
    demo.add_tag("Simulated B", first["top_m"], first["bottom_m"], "channel", "<b>wide</b>", author="Tester")
    scene = viewer(open_page("inspector", case="Simulated B"))["scene"]
    assert [item["done"] for item in scene["tool"]["items"][:2]] == [True, False]
    assert scene["bands"]["Tags"][0]["about"] == "Channel, tagged by Tester: <b>wide</b>"


def test_a_real_log_shows_in_feet_with_a_rules_draft(workspace, logs, open_page):
    workspace.import_log(logs / "cement" / "29757-CBL.las")
    app = open_page("inspector")
    sent = viewer(app)
    assert sent["unit"] == "ft"
    assert sent["scene"]["bands"]["Rules draft"][0]["about"].startswith("Cannot tell")
    assert "Free-pipe amplitude" in words(app)
    assert "Simulated" not in words(app)


def test_a_link_to_what_is_missing_opens_nothing_else(demo, open_page):
    for name, value in {"case": "gone", "run": "99", "model": "on gone"}.items():
        app = open_page("inspector", **{name: value})
        assert f"no {name} “{value}”" in words(app)
        assert not app.get("bidi_component")
        app.selectbox(f"choose-{name}").select_index(0).run()
        assert viewer(app)["case"] == "Simulated A"
    assert viewer(open_page("inspector", top_m="nan", bottom_m="x"))["start"] is None


def test_a_relabel_goes_to_the_combined_labels_that_a_source_learns_from(workspace, open_page):
    workspace.add_case(sonic_case())
    workspace.add_labels("A", [Label(1000, 1200, "combined", 1)])
    actions = viewer(open_page("inspector", source="sonic"))["scene"]["tool"]["actions"]
    assert next(action for action in actions if action["then"])["then"][0]["edit"]["source"] == "combined"
