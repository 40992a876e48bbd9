from dataclasses import replace

from tests.cases import sonic, sonic_case, spans


def test_mapping_again_replaces_the_copies_in_every_case_and_is_undone_as_one(workspace):
    for case in ("A", "Old"):
        workspace.add_case(replace(sonic_case(), name=case))
        workspace.add_labels(case, [sonic(1000, 1100, 2), sonic(1100, 1200, 4)])
    workspace.update_case("Old", archived=True)
    strict, lenient = {1: 1, 2: 1, 3: 1, 4: 1, 5: 2}, {1: 1, 2: 1, 3: 1, 4: 2, 5: 2}
    assert workspace.map_labels("five", "good_bad", strict) == 4
    revision = workspace.revision()
    assert (workspace.map_labels("five", "good_bad", strict), workspace.revision()) == (0, revision)

    workspace.add_labels("A", [sonic(1150, 1200, 1, "Reviewer")], "good_bad")
    assert workspace.map_labels("five", "good_bad", lenient) == 2
    assert spans(workspace.labels("A", "sonic", "good_bad")) == [(1000, 1100, 1), (1100, 1150, 2), (1150, 1200, 1)]
    assert spans(workspace.labels("Old", "sonic", "good_bad")) == [(1000, 1100, 1), (1100, 1200, 2)]

    last = workspace.history("A")[0]
    assert last.scale == "good_bad"
    workspace.undo(last.id)
    assert {each.label for case in ("A", "Old") for each in workspace.labels(case, "sonic", "good_bad")} == {1}


def test_mapping_again_reaches_a_case_that_was_restored(workspace):
    workspace.add_case(sonic_case())
    workspace.add_labels("A", [sonic(1000, 1100, 4)])
    workspace.map_labels("five", "good_bad", {1: 1, 2: 1, 3: 1, 4: 2, 5: 2})
    mapped = workspace.revision()
    workspace.add_labels("A", [sonic(1000, 1050, 1, "Reviewer")], "good_bad")
    workspace.restore("A", mapped)
    assert workspace.map_labels("five", "good_bad", {1: 1, 2: 1, 3: 1, 4: 1, 5: 2}) == 1
    assert spans(workspace.labels("A", "sonic", "good_bad")) == [(1000, 1100, 1)]
