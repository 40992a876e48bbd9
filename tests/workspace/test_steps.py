"""The one undo: a person takes back the last thing that they stored on a page, and nothing else."""

from dataclasses import replace

import pytest

from cemcore import InputError
from cemcore.domain.causes import Cause
from cemcore.domain.context import Item
from cemcore.domain.scales import FIVE
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule, Zone
from tests.cases import sonic, sonic_case, spans

SEAL, SHALE = Zone(1000, 1020, "Seal", rule=Rule(5)), Item("formation", "Shale", 1010)


@pytest.fixture
def anna(workspace):
    """The workspace as Anna's page has it."""
    workspace.add_case(sonic_case())
    return workspace.for_page("page", "Anna")


def press(workspace, key):
    """Press Ctrl+Z or Ctrl+Y as Anna, and return what the page would say, if there is anything to act on."""
    steps = [step for step in workspace.steps("page", "anna") if step.taken_back == (key == "y")]
    if not steps:
        return None
    step, turn = (steps[-1], workspace.undo_step) if key == "z" else (steps[0], workspace.redo_step)
    turn(step.id, "Anna")
    return step.title


def test_steps_are_undone_and_redone_in_order_and_a_new_one_ends_the_redoing(workspace, anna):
    for number in (1, 2, 3):
        anna.add_labels("A", [sonic(1000, 1010, number, "Anna")])
    workspace.add_labels("A", [sonic(1100, 1110, 5, "Bjørn")])
    seen = []
    for key in "zzyzzyy":
        press(anna, key)
        seen.append([each.label for each in workspace.layers("A") if each.author == "Anna"])
    assert seen == [[2], [1], [2], [1], [], [1], [2]]
    anna.add_labels("A", [sonic(1020, 1030, 4, "Anna")])
    assert [step.taken_back for step in workspace.steps("page", "Anna")] == [False] * 3


def test_every_kind_of_change_is_one_stack_across_cases(workspace, anna):
    def stored():
        inputs = [workspace.inputs(name) for name in "AB"]
        return [(each.layers.get("five", []), each.tags, each.zones, each.context, each.settings) for each in inputs]

    workspace.add_case(replace(sonic_case(), name="B", well="B"))
    states = [stored()]
    for change in (
        lambda: anna.add_tag("B", 1000, 1010, "collar", "An older note", "Anna"),
        lambda: anna.change_zones("A", [SEAL]),
        lambda: anna.add_labels("B", [sonic(1000, 1010, 2, "Anna")]),
        lambda: anna.change_context("A", [SHALE]),
        lambda: anna.set_settings("A", [Setting("full_bond_mv", 4, top_m=1050)]),
        lambda: anna.add_tag("A", 1000, 1010, "channel", author="Anna"),
    ):
        change()
        states.append(stored())
    for state in states[-2::-1]:
        press(anna, "z")
        assert stored() == state
    for state in states[1:]:
        press(anna, "y")
        assert stored() == state
    assert [step.summary for step in workspace.steps("page", "Anna")][3:5] == [
        "Changed the context of A",
        "Changed the settings of A",
    ]


def test_what_was_done_on_another_page_or_by_another_person_stays(workspace, anna):
    workspace.add_labels("A", [sonic(1000, 1010, 5, "Anna")])
    workspace.for_page("settings", "Anna").map_labels("five", "good_bad", {1: 1, 2: 1, 3: 1, 4: 1, 5: 2}, "Anna")
    anna.change_zones("A", [SEAL])
    workspace.for_page("page", "Bjørn").change_zones("A", [his := Zone(1030, 1040, "His")])
    assert [press(anna, "z") for _ in range(2)] == ["Undo: Changed the zones of A", None]
    assert (workspace.zones("A"), len(workspace.layers("A", "good_bad"))) == ([his], 1)
    with pytest.raises(InputError, match="was not stored"):
        workspace.undo_step(workspace.steps("page", "Bjørn")[0].id, "Anna")


def test_the_steps_in_a_deleted_case_go_with_it(workspace, anna):
    workspace.add_case(replace(sonic_case(), name="B"))
    for case in "AB":
        anna.remove_tag(anna.add_tag(case, 1000, 1010, "channel", author="Anna"), "Anna")
        anna.change_zones(case, [SEAL])
    before = workspace.steps("page", "Anna")
    workspace.delete_case("B")
    assert (len(before), workspace.steps("page", "Anna")) == (6, before[:3])


def test_a_save_that_cannot_be_undone_takes_a_press_of_its_own(workspace, anna):
    anna.change_zones("A", [SEAL])
    anna.update_case("A", well="North")
    anna.assessment("A")  # it only fills a cache
    assert ("nothing that can be undone" in press(anna, "z"), workspace.zones("A")) == (True, [SEAL])
    press(anna, "z")
    assert (workspace.zones("A"), workspace.summary("A").well) == ([], "North")


def test_a_rule_a_scale_and_an_overruling_are_undone_and_redone(workspace, anna):
    def held():
        return workspace.rule(), workspace.scales(), workspace.inputs("A").scale, workspace.inputs("A").statements

    workspace.overrule_top_of_cement("A", 1010, "The survey shows it", "Bjørn")
    states = [held()]
    for save in (
        lambda: anna.set_rule(Rule(7)),
        lambda: anna.save_scale(replace(FIVE, name="Ours", isolates_from=4)),
        lambda: anna.set_case_scale("A", "Ours"),
        lambda: anna.overrule_top_of_cement("A", 1020, "It is deeper", "Anna"),
        lambda: anna.withdraw_overruling("A", author="Anna"),
    ):
        save()
        states.append(held())
    assert workspace.steps("page", "Anna")[0].title == "Undo: Changed the rule"
    assert [press(anna, "z") and held() for _ in range(5)] == states[-2::-1]
    assert [press(anna, "y") and held() for _ in range(5)] == states[1:]


def test_a_rule_that_was_changed_since_and_a_scale_that_has_labels_stay(workspace, anna):
    anna.set_rule(Rule(7))
    workspace.set_rule(Rule(8))
    with pytest.raises(InputError, match="in the rule of the team since"):
        press(anna, "z")
    anna.save_scale(replace(FIVE, name="Ours"))
    workspace.add_labels("A", [sonic(1000, 1010, 1, "Bjørn")], "Ours")
    with pytest.raises(InputError, match="has been used"):
        press(anna, "z")
    assert (workspace.rule(), "Ours" in workspace.scales()) == (Rule(8), True)


def test_tags_follow_the_shift_of_a_cases_only_log_and_its_undo(workspace, anna):
    workspace.add_tag("A", 1010, 1020, "bad_data")
    anna.change_settings("A", [Setting("sonic_shift_m", 3)])
    assert [(tag.top_m, tag.bottom_m) for tag in workspace.tags()] == [(1013, 1023)]
    press(anna, "z")
    assert [(tag.top_m, tag.bottom_m) for tag in workspace.tags()] == [(1010, 1020)]


def test_an_undo_never_overrides_a_colleagues_later_change(workspace, anna):
    anna.set_settings("A", [Setting("full_bond_mv", 4)])
    workspace.set_settings("A", [Setting("full_bond_mv", 5)])
    with pytest.raises(InputError, match="Somebody has changed that in the settings of A since"):
        press(anna, "z")
    anna.set_settings("A", [])
    workspace.set_settings("A", his := [Setting("full_bond_mv", 6)])
    with pytest.raises(InputError, match="Somebody has changed"):
        press(anna, "z")
    assert list(workspace.header("A").settings) == his


def test_undo_takes_back_ones_own_restore_and_is_refused_after_a_colleagues(workspace, anna):
    first = anna.add_labels("A", [sonic(1000, 1010, 1, "Anna")])
    second = anna.add_labels("A", [sonic(1010, 1020, 2, "Anna")])
    anna.restore("A", first, author="Anna")
    press(anna, "z")
    assert spans(workspace.labels("A", "sonic")) == [(1000, 1010, 1), (1010, 1020, 2)]

    workspace.restore("A", second, author="Bjørn")
    before = workspace.history("A")
    with pytest.raises(InputError, match="Bjørn has changed those labels since"):
        press(anna, "z")
    assert workspace.history("A") == before


def test_a_label_error_is_removed_and_undone_with_its_label(workspace, anna):
    one_step = workspace.for_page("page", "Anna", token="label error")
    tag = one_step.add_tag("A", 1000, 1010, "label_error", author="Anna")
    one_step.add_labels("A", [sonic(1000, 1010, 2, "Anna")])
    for _ in range(2):
        workspace.for_page("page", "Anna", token="removal").remove_tag(tag, "Anna", "removal")
    assert "Undid: Labelled sonic 1,000–1,010 m" in workspace.steps("page", "Anna")[-1].summary
    seen = [(len(workspace.tags()), len(workspace.layers("A")))]
    for key in "zzyy":
        press(anna, key)
        seen.append((len(workspace.tags()), len(workspace.layers("A"))))
    assert seen == [(0, 0), (1, 1), (0, 0), (1, 1), (0, 0)]


def test_a_note_goes_on_the_tags_that_are_there(workspace, anna):
    with pytest.raises(InputError, match="belongs to a tag"):
        anna.add_note("A", 1000, 1020, "Low side", "Anna")
    anna.add_tag("A", 1000, 1010, "channel", author="Anna")
    anna.add_note("A", 1000, 1020, "Low side", "Anna")
    assert [(tag.bottom_m, tag.cause, tag.note, tag.earlier) for tag in workspace.tags()] == [
        (1010, "channel", "Low side", ())
    ]


def test_what_cannot_be_turned_is_refused_and_a_repeat_is_stored_once(workspace, anna):
    workspace.save_causes([Cause("", "Squeeze", "#000000", "")])
    anna.add_tag("A", 1000, 1010, "squeeze", author="Anna")
    (step,) = workspace.steps("page", "Anna")
    for _ in range(2):
        workspace.undo_step(step.id, "Anna", "one token")
    assert len(workspace.history("A")) == 2
    with pytest.raises(InputError, match="undone already"):
        workspace.undo_step(step.id, "Anna", "from another tab")
    workspace.remove_cause("squeeze")
    with pytest.raises(InputError, match="has been removed"):
        press(anna, "y")
    assert workspace.tags() == []


def test_a_name_is_one_person_in_any_letter_case(workspace, anna):
    workspace.add_labels("A", [sonic(1000, 1010, 1, "Åse"), sonic(1010, 1020, 1, "ÅSE")], author="Anna")
    workspace.add_labels("A", [sonic(1000, 1020, 2, "åse")])
    workspace.add_tag("A", 1000, 1010, "channel", author="anna")
    assert [(each.author, each.label) for each in workspace.layers("A")] == [("Åse", 2)]
    assert workspace.tags()[0].author == "Anna"
    assert workspace.drafts("A", "sonic", "åSE")["top_m"].min() == 1020
