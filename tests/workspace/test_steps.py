"""The viewer's undo and redo, as the stored history gives them."""

from itertools import count

import pytest

from cemcore import InputError
from cemcore.domain.causes import Cause
from cemcore.workspace.steps import follow_up, own_steps, undo_or_redo_step
from tests.cases import sonic, sonic_case, spans

LAYER = ("five", "sonic", "Anna")


@pytest.fixture
def press(workspace):
    """Presses Ctrl+Z or Ctrl+Y as Anna, on her labels or on the tags."""
    workspace.add_case(sonic_case())
    tokens = map(str, count())

    def turn(key, layer=None):
        steps = [step for step in own_steps(workspace, 1, "Anna", layer) if step.taken_back == (key == "y")]
        undo_or_redo_step(workspace, steps[-1].id, key == "z", "Anna", next(tokens))

    return turn


def test_steps_are_undone_and_redone_in_order_and_a_new_one_ends_the_redoing(workspace, press):
    for number in (1, 2, 3):
        workspace.add_labels("A", [sonic(1000, 1010, number, "Anna")])
    workspace.add_labels("A", [sonic(1100, 1110, 5, "Bjørn")])
    seen = []
    for key in "zzyzzyy":
        press(key, LAYER)
        seen.append([each.label for each in workspace.layers("A") if each.author == "Anna"])
    assert seen == [[2], [1], [2], [1], [], [1], [2]]
    workspace.add_labels("A", [sonic(1020, 1030, 4, "Anna")])
    assert [(step.top_m, step.taken_back) for step in own_steps(workspace, 1, "Anna", LAYER)] == [
        (1000, False),
        (1000, False),
        (1020, False),
    ]


def test_undo_takes_back_ones_own_restore_and_is_refused_after_a_colleagues(workspace, press):
    first = workspace.add_labels("A", [sonic(1000, 1010, 1, "Anna")])
    second = workspace.add_labels("A", [sonic(1010, 1020, 2, "Anna")])
    workspace.restore("A", first, author="Anna")
    press("z", LAYER)
    assert spans(workspace.labels("A", "sonic")) == [(1000, 1010, 1), (1010, 1020, 2)]

    workspace.restore("A", second, author="Bjørn")
    before = workspace.history("A")
    with pytest.raises(InputError, match="Bjørn has changed those labels since"):
        press("z", LAYER)
    assert workspace.history("A") == before


def test_a_label_error_goes_and_comes_with_its_label_and_a_removal_is_a_step(workspace, press):
    tag = workspace.add_tag("A", 1000, 1010, "label_error", author="Anna")
    with follow_up(workspace, tag):
        workspace.add_labels("A", [sonic(1000, 1010, 2, "Anna")])
    workspace.undo(tag, "Anna")
    seen = []
    for key in "zzyy":
        press(key)
        seen.append((len(workspace.tags()), len(workspace.layers("A"))))
    assert seen == [(1, 1), (0, 0), (1, 1), (0, 1)]


def test_what_cannot_be_turned_is_refused_and_a_repeat_is_stored_once(workspace, press):
    workspace.save_causes([Cause("", "Squeeze", "#000000", "")])
    tag = workspace.add_tag("A", 1000, 1010, "squeeze", author="Anna")
    for _ in range(2):
        undo_or_redo_step(workspace, tag, True, "Anna", "one token")
    assert len(workspace.history("A")) == 2
    with pytest.raises(InputError, match="undone already"):
        undo_or_redo_step(workspace, tag, True, "Anna", "from another tab")
    workspace.remove_cause("squeeze")
    with pytest.raises(InputError, match="has been removed"):
        press("y")
    assert workspace.tags() == []


def test_a_name_is_one_person_in_any_letter_case(workspace, press):
    workspace.add_labels("A", [sonic(1000, 1010, 1, "Åse"), sonic(1010, 1020, 1, "ÅSE")], author="Anna")
    workspace.add_labels("A", [sonic(1000, 1020, 2, "åse")])
    workspace.add_tag("A", 1000, 1010, "channel", author="anna")
    assert [(each.author, each.label) for each in workspace.layers("A")] == [("Åse", 2)]
    assert workspace.tags()[0].author == "Anna"
    assert workspace.drafts("A", "sonic", "åSE")["top_m"].min() == 1020
