"""Pairs of cases keep only scores, and large answers are remembered. Neither may ever show."""

import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from cemcore import InputError, Workspace
from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting
from cemcore.learning.method import MODEL_NAME, PREDICTIONS
from cemcore.learning.study import cross_case
from cemcore.learning.study.metrics import score_table
from cemcore.simulate import WellPlan, simulate_well
from cemcore.workspace.review import _models
from tests.small_workspace import contents

PAPER = 2  # the run


def add_well(workspace, name, seed):
    well = simulate_well(WellPlan(name, seed, rows=500, bed_m=8, has_ultrasonic=False))
    workspace.add_case(well.case)
    workspace.add_labels(name, well.labels)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("pairs") / "trained.duckdb")
    for seed, name in enumerate("ABC"):
        add_well(workspace, name, seed)
    workspace.train()
    workspace.train("paper")
    return workspace.path


@pytest.fixture
def field(trained, tmp_path):
    return Workspace(shutil.copy(trained, tmp_path))


def all_series(workspace, run):
    names = workspace.scores(run).select("test", "source", MODEL_NAME).rows()
    return pl.concat(workspace.series(case, source, run, model) for case, source, model in names)


@pytest.mark.slow
@pytest.mark.parametrize("run", [1, PAPER])
def test_grades_made_on_demand_are_those_that_were_scored_whatever_was_labelled_since(field, run):
    assert field.predictions(run, main_only=False).filter(kind="cross", main=False).is_empty()
    field.add_labels("B", [Label(1500, 1560, "sonic", 3)])
    field.update_case("A", name="Renamed", depth_unit="ft")
    field.train(field.run(run).method)
    series = all_series(field, run)
    assert series.schema == PREDICTIONS
    assert_frame_equal(score_table(series, field.scale()), field.scores(run))


@pytest.mark.slow
@pytest.mark.parametrize("run", [1, PAPER])
def test_leaving_tags_out_rescores_the_pairs_too(field, run):
    assert_frame_equal(field.scores_without_tags(run), field.scores(run))
    series = all_series(field, run)
    for case, top_m in (("B", 1510), ("B", 1540), ("C", 1520)):
        field.add_tag(case, top_m, top_m + 10, "channel")
        tagged = (pl.col("case") == case) & pl.col("top_m").is_between(top_m, top_m + 9)
        series = series.with_columns(label=pl.when(~tagged).then("label"))
        assert_frame_equal(field.scores_without_tags(run), score_table(series, field.scale()))


def test_a_changed_case_gets_a_message_but_its_model_and_a_deleted_one_still_grade_others(field):
    by_a = field.series("C", "sonic", 1, "on A")
    field.set_settings("B", [Setting("free_pipe_mv", 90)])
    field.delete_case("A")
    assert field.series("C", "sonic", 1, "on A (deleted)").drop("train").equals(by_a.drop("train"))
    assert field.series("C", "sonic", 1, "on B").height == by_a.height
    assert field.series("C", "sonic", 1, "on Nowhere").is_empty()
    with pytest.raises(InputError, match=r"sonic log of B, .* has changed since run 1.* Train again"):
        field.series("B", "sonic", 1, "on C")
    field.add_tag("B", 1510, 1520, "channel")
    with pytest.raises(InputError, match="Train again"):
        field.scores_without_tags(1)


def test_training_again_builds_on_the_stored_run_and_stores_only_the_new_case_s_model(field, monkeypatch):
    pairs, score_pairs = [], cross_case.score_pairs

    def counted(method, models, test, *rest):
        pairs.extend(train + test.case for train in models)
        return score_pairs(method, models, test, *rest)

    monkeypatch.setattr(cross_case, "score_pairs", counted)
    before = contents(field.path)["models"]
    again = field.train()
    assert (pairs, contents(field.path)["models"]) == ([], before)
    assert_frame_equal(field.scores(again.id), field.scores(1))
    assert_frame_equal(field.predictions(again.id, main_only=False), field.predictions(1, main_only=False))

    add_well(field, "D", 3)
    field.train()
    assert sorted(pairs) == ["AD", "BD", "CD", "DA", "DB", "DC"]
    assert contents(field.path)["models"][0] == before[0] + len(_models(field, field.run(1))["sonic"]["A"])


def test_remembered_answers_follow_every_change(field):
    worst = field.errors().row(0, named=True)
    tag = field.add_tag(worst["case"], worst["top_m"], worst["bottom_m"], "channel")
    assert field.errors()["cause"][0] == "channel"
    field.undo(tag)
    assert field.errors()["cause"][0] is None
    assert "A" in field.scores()["test"]
    field.update_case("A", name="Z")
    assert set(field.scores()["test"]) == set(field.run().cases) == set(field.label_counts()["case"]) == set("BCZ")
    field.add_labels("Z", [Label(1400, 1700, "sonic", 2)])
    assert field.label_counts().filter(pl.col("metres") > 0, case="Z", source="sonic")["label"].to_list() == [2]
    top_m = field.summary("B").top_m
    field.set_settings("B", [Setting("sonic_shift_m", 5)])
    assert field.cases()[0].top_m == pytest.approx(top_m + 5)


def test_another_file_at_the_same_place_with_the_same_numbers_gets_its_own_answers(tmp_path):
    seen = []
    for seed in (0, 1):
        workspace = Workspace(tmp_path / "same.duckdb")
        add_well(workspace, "A", seed)
        workspace.train()
        seen.append([workspace.cases(), workspace.label_counts().rows(), workspace.scores(1).rows()])
        workspace.path.unlink()
    assert all(first != second for first, second in zip(*seen, strict=True))
