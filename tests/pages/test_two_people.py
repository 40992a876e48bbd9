"""An action goes to the thing on screen, whatever a colleague has done since the page was drawn."""

from dataclasses import replace

import pytest

from cemcore import InputError
from cemcore.domain.cases import Channel
from cemcore.domain.causes import BUILT_IN_CAUSES, Cause
from cemcore.domain.context import Item
from cemcore.domain.scales import FIVE, SIX
from cemcore.domain.settings import Setting
from tests.cases import CALIBRATED, sonic, sonic_case
from tests.screens import press, undo, viewer, words


def box(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


@pytest.fixture
def two_cases(workspace):
    for name in "AB":
        workspace.add_case(sonic_case(name))
    return workspace


def test_a_renamed_case_is_still_the_one_that_is_saved_and_archived(two_cases, open_page):
    app = open_page("cases", case="B", part="details")
    box(app.text_input, "Well").set_value("North")
    two_cases.update_case("B", name="C", depth_unit="ft")
    press(app, "Save")
    two_cases.update_case("C", name="D")
    two_cases.update_case("A", name="C")
    press(app, "Archive")
    assert [(case.name, case.well, case.depth_unit) for case in two_cases.cases(archived=True)] == [
        ("D", "North", "ft")
    ]


def test_an_old_link_follows_a_renamed_case_until_another_takes_its_name(two_cases, open_page):
    two_cases.update_case("B", name="C")
    two_cases.update_case("C", name="D")
    assert box(open_page("cases", case="B", part="details").text_input, "Name").value == "D"
    two_cases.update_case("A", name="B")
    assert box(open_page("cases", case="B", part="details").text_input, "Name").value == "B"
    two_cases.delete_case("D")
    assert "no case “C”" in words(open_page("cases", case="C"))


def test_context_is_undone_on_the_page_and_never_a_colleagues_later_change(two_cases, open_page):
    shale, his = Item("formation", "Shale", 1010), Item("formation", "Shale", 1050)
    two_cases.for_page("diagnosis", "Tester", lambda: {"link": "case=A&view=well"}).change_context("A", [shale])
    app = open_page("diagnosis", case="B", view="zones")
    two_cases.change_context("A", [his], [shale])
    assert "Somebody has changed that in the context of A since" in undo(app).toast[0].value
    two_cases.change_context("A", [shale, sand := Item("formation", "Sand", 1080)], [his])
    assert (undo(app).query_params["case"], list(two_cases.context("A").items)) == ("A", [sand])


def test_an_action_on_a_deleted_case_is_refused(two_cases, open_page):
    app = open_page("cases", case="B", part="details")
    two_cases.delete_case("B")
    assert "no case “B”" in words(press(app, "Archive"))
    assert not two_cases.cases(archived=True)


def test_a_typed_value_and_a_colleagues_changes_both_last(two_cases, open_page):
    app = open_page("cases", case="B")
    box(app.number_input, "Free-pipe").set_value(55).run()
    theirs = [Setting("full_bond_mv", 2), Setting("sonic_shift_m", 1.5)]
    two_cases.set_settings("B", [CALIBRATED[0], *theirs])
    press(app.run(), "Save values")
    assert set(two_cases.header("B").settings) == {Setting("free_pipe_mv", 55), *theirs}
    assert box(app.number_input, "Full-bond").value == 2


def test_a_second_role_for_a_channel_is_refused(workspace, open_page):
    (bond,) = sonic_case().channels
    workspace.add_case(sonic_case(channels=(bond, Channel("X", "", bond.depth_m, bond.values))))
    app = open_page("cases", part="roles")
    box(app.selectbox, "Gamma").select("CBL").run()
    assert "CBL cannot be both" in words(press(app, "Save roles"))
    assert workspace.summary("A").sources == ("sonic",)
    workspace.set_roles("A", {"gamma": "CBL", "amplitude": "X"})
    assert workspace.case("A").channel("amplitude").name == "X"


def test_saving_over_another_scale_asks_first_and_can_be_reset(workspace, open_page):
    app = open_page("settings", workspace="own")
    for name in ("Field 1.2", "Field 12", "SIX"):
        box(app.text_input, "Save as").set_value(name)
        press(app, "Save scale")
    assert {"Field 1.2", "Field 12"} < workspace.scales().keys()
    assert workspace.scale("six") == SIX
    press(app, "Replace it")
    assert workspace.scale("six").classes == FIVE.classes
    press(app, "Reset")
    assert workspace.scale("six") == SIX
    app = press(open_page("settings", workspace="own", scale="Field 12"), "Remove")
    assert "Field 12" not in workspace.scales()
    undo(app)
    assert "Field 12" in workspace.scales()


def test_a_scale_that_a_colleague_changed_is_not_overwritten_unasked(workspace, open_page):
    app = open_page("settings", workspace="own")
    workspace.save_scale(theirs := replace(FIVE, isolates_from=4))
    assert "There is a scale **five** already" in words(press(app.run(), "Save scale"))
    assert workspace.scale() == theirs


def test_a_scale_or_a_cause_in_use_cannot_be_removed(two_cases, open_page):
    two_cases.save_scale(replace(FIVE, name="Ours"))
    two_cases.add_labels("A", [sonic(1000, 1010, 1)], "Ours")
    with pytest.raises(InputError, match="must stay"):
        two_cases.remove_scale("Ours")
    assert "Ours" in two_cases.scales()

    two_cases.save_causes([Cause("", "Squeeze", "#000000", ""), replace(BUILT_IN_CAUSES[0], title="Rings")])
    tag = two_cases.add_tag("A", 1000, 1010, "squeeze")
    app = open_page("settings", part="causes")
    assert "has tags in A" in words(press(app, "Remove Squeeze"))
    two_cases.undo(tag)
    press(app.run(), "Remove Squeeze")
    press(app, "Reset Rings")
    assert tuple(two_cases.causes().values()) == BUILT_IN_CAUSES


def test_looking_at_a_scale_does_not_change_the_one_to_label_on(two_cases, open_page):
    app = open_page("settings")
    box(app.selectbox, "Scale").select("six").run()
    app.query_params.clear()
    app.switch_page("pages/label.py").run()
    assert viewer(app)["scene"]["tool"]["actions"][0]["edit"]["scale"] == "five"


def test_the_demo_is_left_by_importing_and_not_by_opening_import(demo, open_page):
    def visit(name):
        app.query_params.clear()
        return app.switch_page(f"pages/{name}.py").run()

    app = open_page("overview")
    visit("import_data")
    assert "Simulated A" in list(visit("overview").dataframe[0].value["Case"])
    log = "Depth (m),CBL (mV)\n" + "".join(f"{1000 + n / 2},{50 - n / 5}\n" for n in range(200))
    visit("import_data").file_uploader[0].upload("ours.csv", log.encode()).run()
    press(app, "Import 1 file")
    assert list(visit("overview").dataframe[0].value["Case"]) == ["ours"]
