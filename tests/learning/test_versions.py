"""Answers change only with a version, and a new version makes stored runs stale."""

import json
from dataclasses import replace

import pytest

from cemcore import InputError
from cemcore.analysis.outliers import OutlierSettings
from cemcore.domain.settings import Setting
from cemcore.learning import physics
from cemcore.learning.method import FeatureSet
from cemcore.learning.methods import METHODS
from tests.answers import SUBJECTS, answers, differences, snapshot_path, stored_wells

CASE = "Simulated A"


@pytest.fixture
def wells(tmp_path):
    return stored_wells(tmp_path)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_answers_change_only_with_a_version(subject, wells):
    assert snapshot_path(subject).exists(), "This version has no snapshot yet. Run `python -m tests.answers`."
    changed = differences(json.loads(snapshot_path(subject).read_text(encoding="utf-8")), answers(wells, subject))
    assert not changed, (
        f"The answers of {subject} have changed. Raise the version of what changed, and run `python -m tests.answers`. "
        "If that version has been raised since the last release, run `python -m tests.answers --rewrite` instead."
    )


def test_the_comparison_forgives_noise_and_nothing_else():
    stored = {"index": [0.5, None], "grade": [3, 4]}
    assert differences(stored, {"index": [0.5001, None], "grade": [3, 4]}) == []
    assert differences(stored, {"index": [0.51, None], "grade": [3, 5]}) == ["index", "grade"]
    assert differences(stored, {"index": [0.5, 0.0], "new": [1]}) == ["index", "grade", "new"]
    assert differences(stored, {"index": [0.5], "grade": [3, 4]}) == ["index"]


@pytest.mark.slow
@pytest.mark.parametrize("raised", ["physics", "method", "features"])
def test_a_new_version_makes_a_run_stale_for_all_that_asks(raised, wells, monkeypatch):
    method = replace(METHODS["default"], features=FeatureSet("own", 1, physics.assess))
    monkeypatch.setitem(METHODS, "default", method)
    run = wells.train()
    assert (wells.changes_since(run), wells.diagnose(CASE).method) == ([], "default")
    assert wells.series(CASE, "sonic", model="on Simulated B").height

    if raised == "physics":
        monkeypatch.setattr(physics, "VERSION", physics.VERSION + 1)
    elif raised == "method":
        METHODS["default"] = replace(method, version=method.version + 1)
    else:
        METHODS["default"] = replace(method, features=replace(method.features, version=2))
    assert "a newer cemcore" in wells.changes_since(wells.run())[0]
    assert (wells.diagnose(CASE).method, wells.diagnose(CASE, run=run.id).method) == ("rules", "default")
    assert wells.reliability_of(CASE) is None
    with pytest.raises(InputError, match="Train again"):
        wells.series(CASE, "sonic", model="on Simulated B")
    assert wells.changes_since(wells.train()) == []


def test_new_physics_outdates_only_the_analyses_of_its_features(wells, monkeypatch):
    amplitude = wells.case(CASE).channel("amplitude").name
    wells.find_outliers(CASE, OutlierSettings(curves=[amplitude]))
    wells.find_outliers("Simulated B", OutlierSettings(curves=["ultrasonic.index"]))
    assert wells.outliers("Simulated B")
    assess = physics.assess
    monkeypatch.setattr(physics, "assess", lambda case: assess(replace(case, settings=(Setting("solid_mrayl", 5),))))
    assert wells.outliers(CASE)
    assert wells.outliers("Simulated B") is None


def test_a_method_in_the_table_is_known_to_the_command(wells, cemcore, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(METHODS, "mine", replace(METHODS["default"], name="mine"))
        assert json.loads(cemcore("train", "--method", "mine", "--json", "--db", wells.path).stdout)["method"] == "mine"
        assert ", mine" in cemcore("train", "--method", "nobody's", "--db", wells.path, code=1).stderr
    assert wells.changes_since(wells.run()) == ["this cemcore has no mine method"]
