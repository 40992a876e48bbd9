"""A data scientist's own classifiers and features."""

import json
import sys
from dataclasses import replace

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from cemcore import InputError
from cemcore.domain.cases import Channel
from cemcore.domain.labels import Label
from cemcore.simulate import random_plan, simulate_well
from cemcore.ui.shared import jobs

TREE = "sklearn.tree:DecisionTreeClassifier"
NAMES = ("A", "B", "C")


def secret(depth_m):
    """A class that no cement log shows."""
    return 1 + 4 * (depth_m // 10 % 2)


@pytest.fixture(scope="module")
def wells():
    plans = [random_plan(n, name=name, top_m=1000, rows=600, step_m=0.2, dry_m=0) for n, name in enumerate(NAMES)]
    return [simulate_well(replace(plan, has_ultrasonic=False, has_waveform=plan.name != "C")) for plan in plans]


@pytest.fixture
def field(workspace, wells):
    """Three sonic wells. C has no waveform, so some of its features are missing."""
    for well in wells:
        workspace.add_case(well.case)
        workspace.add_labels(well.case.name, [each for each in well.labels if each.source == "sonic"])
    return workspace


@pytest.fixture
def secretive(workspace, wells):
    """Wells whose labels follow the curve CLUE alone. C spells it in lower case."""
    for well in wells:
        depth_m = well.case.channels[0].depth_m
        clue = Channel("clue" if well.case.name == "C" else "CLUE", "", depth_m, secret(depth_m).astype(np.float32))
        workspace.add_case(replace(well.case, channels=(*well.case.channels, clue)))
        labels = [Label(top, top + 10, "sonic", secret(top)) for top in range(1000, 1120, 10)]
        workspace.add_labels(well.case.name, labels)
    return workspace


def held_out(workspace, run):
    return workspace.scores(run.id).filter(kind="held_out", source="sonic")["err_normalized"].mean()


def test_a_classifier_is_studied_like_default_and_its_pairs_can_be_inspected(field):
    usual, run = field.train(), field.train(RidgeClassifier())  # it takes no missing values, and has no probabilities
    series = ["source", "kind", "train", "test", "n"]
    assert field.scores(run.id).select(series).equals(field.scores(usual.id).select(series))
    assert (run.method, field.changes_since(run)) == ("sklearn.linear_model:RidgeClassifier", [])
    assert held_out(field, run) < field.scores(run.id).filter(kind="constant")["err_normalized"].mean()
    assert field.reading("A").run == usual

    pair = field.series("C", "sonic", run.id, "on A")
    (score,) = field.scores(run.id).filter(source="sonic", train="A", test="C")["err_normalized"]
    assert (pair["label"] - pair["predicted"]).abs().mean() == pytest.approx(4 * score)
    field.add_tag("C", 1000, 1050, "unknown")
    assert field.scores_without_tags(run.id).filter(source="sonic", train="A", test="C")["n"].item() <= 70


def test_a_classifier_sees_the_exported_table(field, cemcore, tmp_path):
    seen = []

    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, inputs, targets):
            seen.append((inputs, targets))
            return self

        def predict(self, inputs):
            return np.ones(len(inputs))

        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.input_tags.allow_nan = True
            return tags

    run = field.train(Spy(), curves=["gr"])
    cemcore("export", "A", "--table", "features", "--run", run.id, "--out", tmp_path / "a.parquet")
    table = pl.read_parquet(tmp_path / "a.parquet").filter("sonic_trains")
    exported = table.select(pl.col(r"^sonic\..*$").cast(float)).rename(lambda name: name.removeprefix("sonic."))
    # No well has a map or a job, so no metre has these.
    exported = exported.with_columns(pl.col("slurry_mrayl", "expected_mrayl").fill_null(0))
    assert "curve.GR" in exported.columns
    assert not {"top_m", "depth"} & set(exported.columns)
    assert any(inputs.equals(exported) and list(targets) == table["sonic_label"].to_list() for inputs, targets in seen)


def test_a_case_with_one_class_or_too_few_labels_does_not_end_the_study(field):
    field.add_labels("A", [Label(1000, 1120, "sonic", 5)])
    field.add_labels("B", [Label(1000, 1120, "sonic", 0), Label(1000, 1003, "sonic", 1), Label(1003, 1006, "sonic", 5)])
    field.add_labels("B", [Label(1006, 1120, "sonic", 0, author=field.layers("B")[0].author)])
    run = field.train(KNeighborsClassifier(20))
    assert set(field.series("C", "sonic", run.id, "on A")["predicted"].drop_nulls()) == {5}
    assert field.series("C", "sonic", run.id, "on B")["predicted"].is_null().all()
    assert any(note.startswith("B, sonic: the classifier failed") for note in run.notes)
    assert field.predictions(run.id, "B")["predicted"].is_not_null().any()


def test_the_command_finds_a_module_in_the_current_folder_and_never_reuses_its_fits(field, cemcore, monkeypatch):
    monkeypatch.chdir(field.path.parent)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for label in (2, 4):
        source = "from sklearn.dummy import DummyClassifier as D\nclass Mine(D):\n    def predict(self, X):\n"
        (field.path.parent / "my_models.py").write_text(source + f"        return [{label}] * len(X)\n")
        printed = json.loads(cemcore("train", "--method", "my_models:Mine", "--json").stdout)
        del sys.modules["my_models"]
        assert printed["method"] == "my_models:Mine"
        assert set(field.series("B", "sonic", printed["run"], "on A")["predicted"].drop_nulls()) == {label}
        assert "my_models" not in sys.modules


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "no_such_module:Model"}, "cannot be loaded"),
        ({"method": "sklearn.tree:Nothing"}, "cannot be loaded"),
        ({"method": "math:pi"}, "not a scikit-learn classifier"),
        ({"method": LinearRegression()}, "not a scikit-learn classifier"),
        ({"method": DecisionTreeClassifier}, "Give an instance"),
        ({"method": DecisionTreeClassifier(max_depth=-1)}, "could not be fitted.*max_depth"),
        ({"curves": ["NOPE"]}, "No case has a curve 'NOPE'"),
        ({"method": "paper", "curves": ["GR"]}, "its own features"),
        ({"features": [len]}, "functions by name"),
        ({"features": {"odd": lambda case: 1 / 0}}, "odd failed on A: ZeroDivisionError"),
        ({"features": {"odd": lambda case: 3}}, "must return"),
        ({"features": {"odd": lambda case: ([1, 2], [1])}}, "must return"),
    ],
)
def test_bad_choices_get_a_clear_error_and_store_no_run(field, options, message):
    with pytest.raises(InputError, match=message):
        field.train(**options)
    assert field.runs() == []


def test_a_classifier_needs_labels(workspace, wells):
    workspace.add_case(wells[0].case)
    with pytest.raises(InputError, match="learns only from labels"):
        workspace.train(TREE)


def test_curves_and_functions_teach_what_the_cement_logs_cannot(secretive):
    def clue(case):
        depth_m = np.arange(1120, 1000, -0.5) - 0.25
        return depth_m, secret(depth_m)

    plain, by_curve = secretive.train(), secretive.train(curves=["Clue"])
    by_function = secretive.train(features={"clue": clue, "absent": lambda case: None})
    assert held_out(secretive, plain) > 0.3
    assert max(held_out(secretive, by_curve), held_out(secretive, by_function)) < 0.15
    assert (by_curve.features, secretive.run().features) == (("curve.CLUE",), ("own.clue", "own.absent"))
    assert secretive.series("C", "sonic", by_function.id, "on A")["predicted"].is_not_null().any()
    table = secretive.features("A").head(120)
    assert table["sonic.own.clue"].to_list() == secret(table["top_m"]).to_list()


def test_nothing_that_a_workspace_names_is_imported(field, open_page, monkeypatch):
    field.train(TREE)
    (field.path.parent / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(field.path.parent)
    field.linger(False)
    with duckdb.connect(field.path) as db:
        db.execute("UPDATE runs SET method = 'planted:Model'")
    field.add_labels("A", [Label(1000, 1010, "sonic", 3)])
    for page in ("cross_case", "causes", "inspector"):
        assert "Train again" not in [button.label for button in open_page(page).button]
    with pytest.raises(InputError, match="A page can train only"):
        jobs.start_training(field.path, field.run().method)
    assert "planted" not in sys.modules


def test_the_page_trains_with_the_chosen_curves_and_again_with_the_same(field, open_page, monkeypatch):
    started = []
    monkeypatch.setattr(jobs, "TrainingJob", lambda path, method, options: started.append(options))
    monkeypatch.setattr(jobs, "_JOBS", {})
    field.train(curves=["CCL"])
    field.add_labels("A", [Label(1000, 1010, "sonic", 3)])
    page = open_page("cross_case")
    next(each for each in page.button if each.label == "Train again").click().run()
    page.multiselect(key="train-curves").select("GR")
    next(each for each in page.button if each.label == "Start training").click().run()
    assert [options[1:] for options in started] == [["--curve=CCL"], ["--curve=CCL", "--curve=GR"]]
