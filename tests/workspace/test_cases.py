import math
from dataclasses import replace

import duckdb
import numpy as np
import pytest

from cemcore import InputError, Workspace
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Setting
from cemcore.simulate import simulate_well
from cemcore.workspace.viewing import read_excerpt
from tests.cases import CALIBRATED, sonic, sonic_case, spans

AWKWARD = "O'Hara\"; DROP TABLE cases; -- <b>Ø</b>"


@pytest.fixture(scope="module")
def well():
    return simulate_well(3)


def test_a_case_comes_back_exactly(workspace, well):
    workspace.add_case(replace(well.case, name=AWKWARD))
    stored = Workspace(workspace.path).case(AWKWARD)
    assert (stored.name, stored.settings, stored.simulated) == (AWKWARD, well.case.settings, True)
    for read, written in zip(stored.channels, well.case.channels, strict=True):
        assert read.summary() == written.summary()
        np.testing.assert_array_equal(read.values, written.values)
        np.testing.assert_array_equal(read.depth_m, written.depth_m)


def test_stored_features_equal_fresh_ones(workspace, well):
    name = workspace.add_case(well.case).case
    fresh, stored = workspace.assessment(name), workspace.assessment(name)
    assert fresh is not stored
    assert (stored.references, stored.detections) == (fresh.references, fresh.detections)
    assert all(stored.features[source].equals(fresh.features[source]) for source in ("sonic", "ultrasonic"))


def test_a_zoomed_out_excerpt_reads_an_overview(demo):
    case = demo.summary("Simulated B")
    coarse = read_excerpt(demo, case.name, case.extent, pixel_m=3).case
    assert len(coarse.channel("waveform").depth_m) == math.ceil(10_613 / 8)
    assert len(coarse.channel("amplitude").depth_m) == 10_613
    assert 60 < len(read_excerpt(demo, case.name, Interval(2000, 2010), 0.02).case.channel("waveform").depth_m) < 70


def test_the_same_log_adds_nothing_a_new_channel_extends_and_a_repeat_is_a_new_pass(workspace):
    first = sonic_case()
    (cbl,) = first.channels
    workspace.add_case(first)
    workspace.add_labels("A", [sonic(1000, 1100, 1)])
    gamma = replace(first, channels=(Channel("GR", "gAPI", cbl.depth_m, cbl.values + 1, "gamma"),))
    repeat = replace(first, channels=(replace(cbl, values=cbl.values * 0.9),))
    outcomes = [workspace.add_case(each) for each in (first, gamma, repeat, repeat)]
    assert [(each.case, each.outcome) for each in outcomes] == [
        ("A", "unchanged"),
        ("A", "extended"),
        ("A (pass 2)", "created"),
        ("A (pass 2)", "unchanged"),
    ]
    assert [(case.well, len(case.channels)) for case in workspace.cases()] == [("A", 2), ("A", 1)]
    assert (len(workspace.layers("A")), len(workspace.layers("A (pass 2)"))) == (1, 0)


def test_a_shift_moves_a_source_with_its_labels_and_back(workspace):
    workspace.add_case(sonic_case())
    workspace.add_labels("A", [sonic(1000, 1100, 1)])
    workspace.set_settings("A", [*CALIBRATED, Setting("sonic_shift_m", 2.5)])
    workspace.add_labels("A", [sonic(1150, 1160, 5)])
    assert spans(workspace.labels("A", "sonic")) == [(1002.5, 1102.5, 1), (1150, 1160, 5)]
    assert workspace.case("A").channels[0].depth_m[0] == workspace.summary("A").top_m == 1002.5
    workspace.set_settings("A", CALIBRATED)
    assert spans(workspace.labels("A", "sonic")) == [(1000, 1100, 1), (1147.5, 1157.5, 5)]


def test_the_collars_suggest_the_shift_that_undoes_a_wrong_one(demo):
    demo.set_settings("Simulated D", [Setting("ultrasonic_shift_m", 2.0)])
    assert demo.suggested_shift("Simulated D", "ultrasonic") == pytest.approx(-2.0, abs=0.2)


def test_a_setting_for_a_section_regrades_only_that_section(workspace):
    workspace.add_case(sonic_case())
    assert workspace.draft("A")["sonic"].filter(top_m=1180)["predicted"].item() == 5
    workspace.set_settings("A", [*CALIBRATED, Setting("full_bond_mv", 0.1, top_m=1150)])
    grades = workspace.draft("A")["sonic"]
    assert [grades.filter(top_m=depth)["predicted"].item() for depth in (1120, 1180)] == [5, 3]


def test_contradictory_settings_are_refused(workspace):
    workspace.add_case(sonic_case())
    with pytest.raises(InputError, match="“Full-bond amplitude” must be lower than “Free-pipe amplitude”"):
        workspace.set_settings("A", [*CALIBRATED, Setting("full_bond_mv", 70, top_m=1100, bottom_m=1110)])
    assert workspace.header("A").settings == CALIBRATED


def test_renaming_keeps_labels_tags_and_scores(demo):
    demo.add_tag("Simulated A", 2500, 2510, "channel")
    labels = demo.layers("Simulated A")
    demo.update_case("simulated a", name="North")
    assert (demo.layers("North"), demo.tags()[0].case) == (labels, "North")
    assert "North" in demo.scores()["test"]
    assert demo.changes_since(demo.run()) == []
    with pytest.raises(InputError, match="already"):
        demo.update_case("North", name="simulated b")


def test_an_archived_case_is_left_out_until_restored(demo):
    demo.update_case("Simulated A", archived=True)
    assert demo.changes_since(demo.run()) == ["Simulated A is no longer in use"]
    assert "Simulated A" not in demo.train().cases
    demo.update_case("Simulated A", archived=False)
    assert len(demo.cases()) == 5


def test_deleting_leaves_nothing_of_a_case_but_its_old_scores(demo):
    demo.add_tag("Simulated A", 2500, 2510, "channel")
    demo.delete_case("Simulated A")
    assert demo.tags() == []
    assert "Simulated A (deleted)" in demo.scores()["test"]
    demo.linger(False)
    with duckdb.connect(demo.path, read_only=True) as db:
        assert db.sql("SELECT count(*) FROM label_events WHERE case_id = 1").fetchall() == [(0,)]
        assert db.sql("FROM duckdb_tables() WHERE table_name LIKE 'case1_%'").fetchall() == []
