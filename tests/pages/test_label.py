import json
from dataclasses import replace

import pytest

from tests.cases import sonic, sonic_case
from tests.screens import viewer, words

D = {"case": "Simulated D"}


def titles(sent):
    return [track["title"].strip("\u200b") for track in sent["log"]["tracks"]]


@pytest.mark.parametrize(
    ("source", "tracks", "hidden"),
    [
        ("sonic", ["Transit", "Shift", "Amplitude", "Amplified", "VDL"], "AIBK"),
        ("ultrasonic", ["Impedance, 0–8 MRayl"], "TT"),
    ],
)
def test_blind_sends_one_source_and_only_ones_own_labels(demo, open_page, source, tracks, hidden):
    demo.add_labels("Simulated D", [sonic(700, 720, 1), sonic(700, 750, 2, "Colleague")])
    sent = viewer(open_page("label", **D, source=source))
    assert titles(sent) == ["Correlation", "Collars", *tracks, "Invalid", "Your label"]
    assert sent["scene"]["bands"]["Invalid"][0]["top_m"] == 640
    assert hidden not in [axis["name"] for track in sent["log"]["tracks"] for axis in track["axes"]]
    assert [band["text"] for band in sent["scene"]["bands"]["Your label"]] == ["1"] * (source == "sonic")
    derived = ("Colleague", "simulated", "predicted", "ond index", "solid share", "0.4, 0.6")
    assert not any(words in json.dumps(sent) for words in derived)
    assert all(action["edit"]["blind"] for action in sent["scene"]["tool"]["actions"][:5])


def test_the_history_is_blind_too(demo, open_page):
    demo.add_labels("Simulated D", [sonic(700, 720, 1)])
    demo.add_labels("Simulated D", [replace(sonic(700, 720, 1), source="ultrasonic")])
    demo.add_tag("Simulated D", 700, 720, "channel", author="Tester")
    assert list(open_page("label", **D).button(key="history").click().run().dataframe[0].value["Who"]) == ["Tester"]


def test_an_earlier_state_is_restored_from_the_history(demo, open_page):
    before = demo.labels("Simulated D", "sonic")
    demo.add_labels("Simulated D", [sonic(700, 720, 5)])
    app = open_page("label", **D, mode="compare").button(key="history").click().run()
    app.selectbox[-1].select_index(1).run()
    next(button for button in app.button if button.label == "Restore").click().run()
    assert demo.labels("Simulated D", "sonic") == before


def test_an_accepted_draft_is_marked_and_a_correction_is_not(demo, open_page):
    tool = viewer(open_page("label", **D, mode="assisted"))["scene"]["tool"]
    accept, correct = tool["items"][0]["actions"][0]["edit"], tool["actions"][0]["edit"]
    assert (accept["assisted"], accept["blind"], correct.get("assisted"), correct["blind"]) == (
        True,
        False,
        None,
        False,
    )


def test_the_draft_leads_to_what_teaches_most_and_says_why_it_has_not_followed_yet(demo, open_page):
    demo.add_labels("Simulated D", [sonic(700, 706, 5)])
    sent = viewer(open_page("label", **D, mode="assisted"))
    assert sent["scene"]["tool"]["items"][0]["title"].endswith("★")
    assert "You differ from the draft in 1 place. It follows once about five agree" in sent["scene"]["tool"]["remark"]
    assert "Bond index" in [axis["name"] for track in sent["log"]["tracks"] for axis in track["axes"]]


def test_experts_are_compared(demo, open_page):
    demo.add_labels("Simulated D", [sonic(700, 720, 2)])
    app = open_page("label", **D, mode="compare")
    assert titles(viewer(app))[-3:] == ["Tester", "simulated", "Settled"]
    assert [item["lines"] for item in viewer(app)["scene"]["tool"]["items"]] == [
        ["Tester: 2 Bad", "simulated: 1 Free pipe"]
    ]
    next(button for button in app.button if button.label == "Agreement").click().run()
    assert app.dataframe[0].value.iloc[0].tolist()[:5] == ["Tester", "simulated", 20, 1.0, 0.25]


@pytest.mark.parametrize("mode", ["blind", "assisted", "compare", "check"])
def test_every_mode_works_on_another_scale_before_any_run(workspace, open_page, mode):
    workspace.add_case(sonic_case())
    tool = viewer(open_page("label", mode=mode, scale="six", source="combined"))["scene"]["tool"]
    assert [action["title"] for action in tool["actions"]][2:4] == ["Moderate to poor", "Moderate"]


def test_it_asks_for_a_name_and_for_a_log(workspace, open_page):
    app = open_page("label", author="", workspace="own")
    assert app.text_input(key="name-asked").placeholder == "Your name, to sign your work"
    assert "no cement log to label" in words(app)
