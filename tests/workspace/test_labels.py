import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cemcore import InputError, Workspace
from cemcore.domain.causes import Cause
from cemcore.domain.labels import SETTLED, UNLABELLED, Label, segment_labels
from cemcore.domain.scales import FIVE
from cemcore.domain.settings import Setting
from cemcore.figures.review_tables import tag_table
from cemcore.learning.study.datasets import StudyCase
from tests.cases import sonic, sonic_case, spans

TOPS_M = np.arange(1000, 1030)
stroke = st.tuples(
    st.sampled_from(["one", "two"]), st.integers(0, 20), st.integers(1, 10), st.integers(0, 5), st.booleans()
)
step = st.one_of(
    st.tuples(st.just("paint"), stroke), st.tuples(st.sampled_from(["undo", "redo", "restore"]), st.integers(0, 99))
)


@pytest.fixture
def workspace(workspace):
    workspace.add_case(sonic_case())
    return workspace


def replayed(strokes):
    """The simple model: for each author and metre, the last stroke. Across authors, the latest that is sure."""
    layers = {}
    for order, (author, top, length, label, unsure) in enumerate(strokes):
        for metre in range(top, top + length):
            layers[author, metre] = (order, label, unsure)
    sure = sorted(
        (order, metre, label) for (_, metre), (order, label, unsure) in layers.items() if label and not unsure
    )
    latest = {metre: label for _, metre, label in sure}
    return [latest.get(metre, UNLABELLED) for metre in range(len(TOPS_M))]


@pytest.mark.slow
@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(step, min_size=3, max_size=12))
def test_painting_erasing_undo_and_replay_match_a_simple_model(workspace, tmp_path, steps):
    workspace.linger(False)
    copy = Workspace(shutil.copy(workspace.path, tmp_path / "copy.duckdb"))
    edits, undone, states = {}, set(), {}

    def stored():
        return segment_labels(copy.labels("A", "sonic", "five"), TOPS_M).tolist()

    with copy.held():
        for kind, detail in steps:
            if kind == "paint":
                author, top, length, label, unsure = detail
                painted = sonic(1000 + top, 1000 + top + length, label, author, unsure=unsure)
                edits[copy.add_labels("A", [painted])] = detail
            elif kind == "restore" and copy.layers("A"):
                then = list(states)[detail % len(states)]
                restoring = copy.restore("A", then)
                assert stored() == states[then]
                copy.undo(restoring)
            elif kind != "restore" and edits:
                edit = list(edits)[detail % len(edits)]
                getattr(copy, kind)(edit)
                undone = undone | {edit} if kind == "undo" else undone - {edit}
            states[copy.revision()] = expected = replayed(each for edit, each in edits.items() if edit not in undone)
            assert stored() == expected
    assert stored() == expected  # and after the file was closed and opened


def test_one_undo_restores_all_three_labels(workspace):
    workspace.add_labels("A", [sonic(1000, 1010, 1), sonic(1010, 1020, 2), sonic(1020, 1030, 3)])
    edit = workspace.add_labels("A", [sonic(1005, 1025, 5)])
    assert spans(workspace.labels("A", "sonic")) == [(1000, 1005, 1), (1005, 1025, 5), (1025, 1030, 3)]
    workspace.undo(edit, author="Other")
    assert spans(workspace.labels("A", "sonic")) == [(1000, 1010, 1), (1010, 1020, 2), (1020, 1030, 3)]
    assert [(each.author, each.summary, each.undone) for each in workspace.history("A")[:2]] == [
        ("Other", "Undid: Labelled sonic 1,005–1,025 m as 5 Good", False),
        ("Tester", "Labelled sonic 1,005–1,025 m as 5 Good", True),
    ]


def test_an_edit_that_arrives_twice_is_stored_once(workspace):
    for _ in range(2):
        workspace.add_labels("A", [sonic(1000, 1010, 1)], token="paint")
        workspace.undo("paint", token="undo")
        workspace.redo("paint", token="redo")
    workspace.undo("paint", token="undo")
    assert (workspace.revision(), len(workspace.layers("A"))) == (3, 1)


@pytest.mark.parametrize(
    ("label", "message"),
    [(sonic(1000, 1010, 6), "no class 6"), (Label(1000, 1010, "ultrasonic", 1), "no ultrasonic log")],
)
def test_one_bad_label_stores_none(workspace, label, message):
    with pytest.raises(InputError, match=message):
        workspace.add_labels("A", [sonic(1100, 1110, 5), label])
    assert workspace.revision() == 0


def test_the_classes_of_a_scale_are_fixed_once_it_has_labels(workspace):
    backwards = replace(FIVE, classes=FIVE.classes[::-1])
    workspace.add_labels("A", [sonic(1000, 1010, 1)])
    with pytest.raises(InputError, match="cannot change"):
        workspace.save_scale(backwards)
    workspace.save_scale(replace(FIVE, colours=FIVE.colours[::-1]))
    workspace.save_scale(replace(backwards, name="Ours"))
    assert (workspace.scale().classes, workspace.scale().colours) == (FIVE.classes, FIVE.colours[::-1])
    assert workspace.layers("A", "ours") == []


def test_mapping_copies_labels_beneath_those_already_there(workspace):
    workspace.add_labels("A", [sonic(1000, 1100, 2), sonic(1100, 1200, 5)])
    workspace.add_labels("A", [sonic(1150, 1160, 1)], "good_bad")
    assert workspace.map_labels("five", "good/bad", {1: 1, 2: 1, 3: 1, 4: 1, 5: 2}) == 2
    assert spans(workspace.labels("A", "sonic", "five")) == [(1000, 1100, 2), (1100, 1200, 5)]
    mapped = [(1000, 1100, 1), (1100, 1150, 2), (1150, 1160, 1), (1160, 1200, 2)]
    assert spans(workspace.labels("A", "sonic", "good_bad")) == mapped
    assert workspace.scale().name == "five"
    workspace.use_scale("good_bad")
    assert spans(workspace.labels("A", "sonic")) == mapped


def test_a_team_adds_a_cause_but_no_twin(workspace):
    workspace.save_causes([Cause("", "Double casing", "#123456", "")])
    workspace.add_tag("A", 1000, 1010, "double_casing")
    assert workspace.history("A")[0].summary == "Tagged 1,000–1,010 m as Double casing"
    with pytest.raises(InputError, match="already"):
        workspace.save_causes([Cause("", "micro annulus", "#123456", "")])


def test_agreement_has_known_answers_and_settling_leaves_it_alone(workspace):
    workspace.add_labels("A", [sonic(1000, 1100, 1, "one"), sonic(1100, 1200, 5, "one")])
    workspace.add_labels("A", [sonic(1000, 1100, 1, "two"), sonic(1100, 1180, 5, "two"), sonic(1180, 1200, 3, "two")])
    workspace.add_labels(
        "A", [sonic(1000, 1050, 4, "three", unsure=True), sonic(1050, 1099, 4, "three", assisted=True)]
    )
    table = workspace.agreement("A", "sonic")
    (experts,) = table.filter(kind="experts").to_dicts()
    assert [experts[key] for key in ("n", "err", "err_normalized", "kappa")] == pytest.approx([200, 0.1, 0.05, 0.9])
    assert table.filter(kind="model")["err"].to_list() == pytest.approx([0, 0.1], abs=0.011)
    assert workspace.disputes("A", "sonic").select("top_m", "bottom_m", "settled").rows() == [(1180, 1200, False)]

    workspace.add_labels("A", [sonic(1180, 1200, 4, SETTLED)], author="one")
    assert workspace.disputes("A", "sonic")["settled"].to_list() == [True]
    assert workspace.labels("A", "sonic")[-1].label == 4
    assert workspace.agreement("A", "sonic").equals(table)


def test_a_label_that_the_model_contradicts_is_queued_until_settled(demo):
    demo.add_labels("Simulated D", [sonic(680, 720, 5)])  # free pipe
    worst = demo.contradictions("Simulated D", "sonic").row(0, named=True)
    assert (worst["label"], worst["predicted"]) == (5, 1)
    assert 680 <= worst["top_m"] < worst["bottom_m"] <= 720
    demo.add_labels("Simulated D", [sonic(680, 720, 5, SETTLED)])
    assert demo.contradictions("Simulated D", "sonic").filter(label=5, predicted=1).is_empty()


def test_a_label_with_no_thickness_is_refused(workspace):
    with pytest.raises(InputError, match="deeper bottom"):
        workspace.add_labels("A", [sonic(1024, 1024 + 1e-12, 1)])


def test_an_accepted_draft_never_outranks_a_class_that_somebody_chose(workspace):
    workspace.add_labels("A", [sonic(1000, 1020, 2, "one", blind=True), sonic(1010, 1020, 3, SETTLED)])
    workspace.add_labels("A", [sonic(1000, 1030, 5, "two", assisted=True)])
    assert spans(workspace.labels("A", "sonic")) == [(1000, 1010, 2), (1010, 1020, 3), (1020, 1030, 5)]


def test_an_accepted_draft_of_one_source_does_not_set_the_combined_labels_aside(workspace):
    workspace.add_labels("A", [Label(1000, 1020, "combined", 2), sonic(1010, 1030, 5, assisted=True)])
    case = StudyCase.unlabelled(workspace.summary("A"), {}).labelled(workspace.layers("A"), [])
    assert spans(case.labels["sonic"]) == [(1000, 1020, 2), (1020, 1030, 5)]


def test_restoring_to_a_change_on_another_scale_empties_none(workspace):
    other = workspace.add_labels("A", [sonic(1000, 1010, 1)], "good_bad")
    workspace.add_labels("A", [sonic(1010, 1020, 2)], "good_bad")
    workspace.add_labels("A", [sonic(1000, 1030, 4)], "five")
    workspace.use_scale("five")
    with pytest.raises(InputError, match="is on the scale 'good_bad'"):
        workspace.restore("A", other, "five")
    workspace.restore("A", other)
    assert [spans(workspace.layers("A", each)) for each in ("five", "good_bad")] == [
        [(1000, 1030, 4)],
        [(1000, 1010, 1)],
    ]


def test_combined_labels_move_with_the_only_log(workspace):
    workspace.add_labels("A", [Label(1010, 1020, "combined", 2), sonic(1010, 1020, 2)])
    for shift_m in (3.5, -1, 0):
        workspace.set_settings("A", [Setting("sonic_shift_m", shift_m)])
        assert spans(workspace.layers("A")) == [(1010 + shift_m, 1020 + shift_m, 2)] * 2


def test_a_tag_keeps_the_names_and_notes_that_it_covers(workspace):
    for cause, note, author in (
        ("collar", "A typo", "Anna"),
        ("collar", "At the joint", "Anna"),
        ("channel", "", "Anna"),
        ("channel", "Low side", "Bjørn"),
        ("channel", "", "Cato"),
    ):
        workspace.add_tag("A", 1000, 1010, cause, note, author)
    (tag,) = workspace.tags()
    assert tag_table([tag], workspace.causes(), workspace.cases()).select("By", "Cause", "Note").rows() == [
        ("Anna", "Channel", ""),
        ("Bjørn", "Channel", "Low side"),
        ("Cato", "Channel", ""),
        ("Anna", "Collar", "At the joint (Since tagged with another cause.)"),
    ]
