import os
import subprocess
import sys
import zlib
from collections import Counter
from dataclasses import replace
from functools import cache

import joblib
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from cemcore.domain.cases import SOURCES
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.scales import FIVE, GOOD_BAD, SIX
from cemcore.learning.method import GRADES, PREDICTIONS, Method
from cemcore.learning.methods import METHODS
from cemcore.learning.methods.paper_features import paper_features
from cemcore.learning.physics import assess
from cemcore.learning.study.cross_case import StudyCase, run_study
from cemcore.learning.study.ranking import rank_bases
from cemcore.simulate import WellPlan, simulate_well

SEEN, SAME_WELL, UNSEEN = 1, 2, 3


def code(name):
    return zlib.crc32(name.encode()) * 10_000


def remember(datasets, scale, seed):
    """A model that is only a list of the labelled metres, and the wells, that it was shown."""
    metres = [code(each.case) + top for each in datasets for top in each.features["top_m"].filter(each.labels > 0)]
    wells = [code(each.well) for each in datasets]
    return {"metres": np.array(metres, float), "wells": np.array(wells, float)}


def confess(model, dataset, scale):
    assert not dataset.labels.any()
    tops = dataset.features["top_m"]
    seen = np.isin(code(dataset.case) + tops.to_numpy().astype(int), model["metres"])
    predicted = np.where(seen, SEEN, SAME_WELL if code(dataset.well) in model["wells"] else UNSEEN)
    return pl.DataFrame(dict.fromkeys(GRADES) | {"top_m": tops, "predicted": predicted}, GRADES)


def classify(models, dataset, scale):
    return [confess(model, dataset, scale)["predicted"].to_numpy() for model in models]


POOLED = Method("spy", 1, remember, confess, classify, "blocks", pooled=True, fit_s=0, needs_labels=False)
SINGLE = replace(POOLED, folds="shuffled", pooled=False, needs_labels=True)


class Watched:
    """A study, with every model that it fitted and the case of every grading that it made."""

    def __init__(self, method, cases, scale=FIVE, **options):
        self.fitted, self.graded, self.pairs = [], [], []

        def fit(*training_set):
            self.fitted.append(model := method.fit(*training_set))
            return model

        def predict(model, dataset, scale):
            self.graded.append(dataset.case)
            return method.predict(model, dataset, scale)

        def classify(models, dataset, scale):
            self.pairs += [dataset.case] * len(models)
            return method.classify(models, dataset, scale)

        self.study = run_study(replace(method, fit=fit, predict=predict, classify=classify), cases, scale, **options)


@cache
def logged(seed, **plan):
    well = simulate_well(WellPlan(seed=seed, rows=600, bed_m=8, **plan))
    return well, assess(well.case).features


def case(name, *, well=None, seed=0, labels=None, method="default", **plan):
    """A case of about 90 m from 1,500 m. `labels` are (top, bottom, source, class), or else the simulated ones."""
    simulated, physics = logged(seed, **plan)
    labels = simulated.labels if labels is None else [Label(*label) for label in labels]
    by_source = {source: [label for label in labels if label.source == source] for source in SOURCES}
    features = paper_features(simulated.case) if method == "paper" else physics
    return StudyCase(name, well or name, features, physics, by_source)


def main_series(study, source="sonic"):
    main = study.predictions.filter("main", source=source)
    assert not main.select("case", "top_m").is_duplicated().any()
    return main.select("case", "kind", "train").unique().sort("case").rows()


def answers(study, **where):
    return set(study.predictions.filter(source="sonic", **where)["predicted"].drop_nulls())


def noted(study, words):
    return any(words in note for note in study.notes)


@pytest.mark.parametrize("method", [POOLED, SINGLE])
def test_no_metre_is_graded_by_a_model_that_saw_its_label(method):
    study = run_study(method, [case("A1", well="A"), case("A2", well="A"), case("B"), case("C", labels=[])], FIVE)
    assert study.predictions.schema == PREDICTIONS
    assert answers(study, kind="within") == {SAME_WELL}
    assert answers(study, kind="held_out") == ({UNSEEN} if method.pooled else set())
    cross = study.scores.filter(source="sonic", kind="cross")
    assert cross.height == 3 * 3
    for train, test, confusion in cross.filter(pl.col("n") > 0).select("train", "test", "confusion").rows():
        predicted = np.flatnonzero(np.reshape(confusion, (5, 5)).any(axis=0)) + 1
        assert predicted.tolist() == [SAME_WELL if train[0] == test[0] else UNSEEN]
    assert set(cross.filter(n=0)["test"]) == {"C"}
    assert noted(study, "A has several passes with sonic labels")
    assert noted(study, "C, sonic: it has no labels")


@pytest.mark.parametrize(("method", "folds", "contiguous"), [(POOLED, 5, True), (SINGLE, 10, False)])
def test_folds_split_the_labelled_metres(method, folds, contiguous):
    models = Watched(method, [case("A", has_ultrasonic=False)]).fitted
    whole = max((model["metres"] for model in models), key=len)
    left_out = [np.flatnonzero(~np.isin(whole, model["metres"])) for model in models]
    left_out = [rows for rows in left_out if 0 < len(rows) < len(whole)]
    assert len(left_out) == folds
    assert sorted(np.concatenate(left_out)) == list(range(len(whole)))
    assert all(np.ptp(rows) + 1 == len(rows) for rows in left_out) == contiguous


def test_past_ten_wells_they_are_held_out_in_groups():
    watched = Watched(POOLED, [case(f"W{number}", has_ultrasonic=False) for number in range(12)])
    assert sorted(len(model["wells"]) for model in watched.fitted if len(model["wells"]) > 1) == [10] * 2 + [11] * 8
    assert answers(watched.study, kind="held_out") == {UNSEEN}


def test_a_pooled_method_answers_held_out_unless_only_one_well_has_labels():
    cases = [case("A1", well="A"), case("A2", well="A", labels=[]), case("B", labels=[])]
    alone = run_study(POOLED, cases, FIVE)
    expected = [("A1", "within", "A1"), ("A2", "held_out", None), ("B", "held_out", None)]
    assert main_series(alone) == main_series(alone, "combined") == expected
    assert answers(alone, case="A2", main=True) == {SAME_WELL}

    together = run_study(POOLED, [*cases, case("C")], FIVE)
    assert {kind for _, kind, _ in main_series(together)} == {"held_out"}
    assert answers(together, main=True) == {UNSEEN}


def test_labels_that_cannot_train_do_not_give_the_only_labelled_well_a_held_out_score():
    invalid = case("B", dry_m=25, has_ultrasonic=False, labels=[(1500, 1515, "sonic", 1)])
    bad_data = replace(case("A2", well="A"), excluded=[Interval(0, 9000)])
    study = run_study(POOLED, [case("A1", well="A"), bad_data, invalid], FIVE)
    assert study.scores.filter(kind="held_out")["n"].sum() == 0
    expected = [("A1", "within", "A1"), ("A2", "cross", "A1"), ("B", "held_out", None)]
    assert main_series(study) == main_series(study, "combined") == expected
    assert not study.scores.select("source", "kind", "train", "test").is_duplicated().any()


def test_a_single_case_method_answers_with_the_best_base():
    study = run_study(SINGLE, [case("A", labels=[(1500, 1590, "sonic", 5)]), case("B"), case("C", labels=[])], FIVE)
    assert rank_bases(study.scores, "sonic", FIVE).select("case", "classes_seen").rows() == [("B", 5), ("A", 1)]
    assert main_series(study) == [("A", "cross", "B"), ("B", "within", "B"), ("C", "cross", "B")]
    assert noted(study, "A, sonic: its labels hold one class (5 Good)")


def sonic_cases(names):
    return [case(name, seed=seed, has_ultrasonic=False) for seed, name in enumerate(names)]


def after(earlier, method, cases):
    """A study that builds on an earlier one. It must equal one made from nothing."""
    watched, afresh = Watched(method, cases, earlier=earlier), run_study(method, cases, FIVE)
    for table in ("predictions", "scores", "inputs"):
        assert_frame_equal(getattr(watched.study, table), getattr(afresh, table), check_exact=True)
    assert watched.study.models.keys() == afresh.models.keys()
    return watched


def test_an_unchanged_study_computes_nothing():
    same = after(run_study(POOLED, sonic_cases("ABC"), FIVE), POOLED, sonic_cases("ABC")[::-1])
    assert same.fitted == same.graded == same.pairs == []


@pytest.mark.parametrize("change", ["added", "relabelled", "logged again"])
def test_one_changed_case_costs_its_row_its_column_and_the_pooled_models(change):
    *others, last = cases = sonic_cases("ABCD")
    before = {
        "added": others,
        "relabelled": [*others, replace(last, labels={"sonic": [Label(1500, 1560, "sonic", 2)]})],
        "logged again": [*others, replace(last, features=others[0].features)],
    }
    watched = after(run_study(POOLED, before[change], FIVE), POOLED, cases)
    assert len(watched.fitted) == 1 + 5 + 4  # its whole, its folds, and a pool for each well that is held out
    assert Counter(watched.pairs) == {"A": 1, "B": 1, "C": 1, "D": 3}
    assert Counter(watched.graded) == {"A": 1, "B": 1, "C": 1, "D": 1 + 1 + 5}


def test_a_new_case_without_labels_costs_one_pooled_model_and_its_column():
    cases = sonic_cases("ABC")
    watched = after(run_study(POOLED, cases, FIVE), POOLED, [*cases, case("D", labels=[], has_ultrasonic=False)])
    assert (len(watched.fitted), watched.pairs, watched.graded) == (1, ["D"] * 3, ["D"])


def test_a_single_case_method_fits_only_the_new_case():
    watched = after(run_study(SINGLE, sonic_cases("ABC"), FIVE), SINGLE, sonic_cases("ABCD"))
    assert (len(watched.fitted), len(watched.pairs)) == (1 + 10, 3 + 3)


@pytest.mark.parametrize("change", [{"method": replace(POOLED, version=2)}, {"scale": SIX}, {"seed": 1}])
def test_nothing_is_reused_from_another_recipe(change):
    first = Watched(POOLED, sonic_cases("AB"))
    second = Watched(**{"method": POOLED, "cases": sonic_cases("AB"), "earlier": first.study} | change)
    assert (len(second.fitted), second.pairs, second.graded) == (len(first.fitted), first.pairs, first.graded)


@pytest.mark.parametrize("method", [POOLED, SINGLE])
def test_a_study_keeps_one_model_a_case_and_no_grades_of_pairs_that_are_not_main(method):
    study = run_study(method, sonic_cases("ABC"), FIVE)
    assert set(study.inputs["model"]) == set(study.models)
    assert len(study.models) == 3
    assert study.predictions.filter(kind="cross", main=False).is_empty()
    assert study.scores.filter(source="sonic", kind="cross").height == 6


def test_bad_data_is_scored_but_not_trained_on():
    whole = run_study(SINGLE, [case("A")], FIVE)
    study = run_study(SINGLE, [replace(case("A"), excluded=[Interval(1520.9, 1530)])], FIVE)
    trained = set(np.concatenate([model["metres"] for model in study.models.values()]) - code("A"))
    assert trained & set(range(1519, 1531)) == {1519, 1530}
    assert study.scores["n"].equals(whole.scores["n"])


def test_what_the_rules_cannot_tell_is_not_graded_trained_on_or_scored():
    dry = case("A", dry_m=25, has_ultrasonic=False, labels=[(1500, 1600, "sonic", 1)])
    watched = Watched(POOLED, [dry, replace(dry, name="B", well="B")])
    study = watched.study
    above_fluid = study.predictions.filter(pl.col("top_m") < 1523)
    assert above_fluid["predicted"].is_null().all()
    assert above_fluid["reason"].is_not_null().all()
    assert min(metre % 10_000 for model in watched.fitted for metre in model["metres"]) >= 1523
    assert study.scores.filter(source="sonic")["n"].is_between(55, 69).all()


def test_the_constant_is_the_median_of_the_other_wells():
    thirds = [(1500, 1535, "sonic", 1), (1535, 1555, "sonic", 4), (1555, 1590, "sonic", 5)]
    study = run_study(POOLED, [case("A", labels=thirds), case("B", labels=[(1500, 1590, "sonic", 2)])], FIVE)
    assert (answers(study, kind="constant", case="A"), answers(study, kind="constant", case="B")) == ({2}, {4})
    assert study.scores.filter(kind="constant", test="B").select("train", "err_normalized").rows() == [(None, 0.5)]
    assert study.scores.filter(kind="rules").height == 2 * len(SOURCES)


def test_combined_labels_stand_in_for_a_source_without_its_own():
    study = run_study(POOLED, [case("A", labels=[(1500, 1590, "combined", 4), (1500, 1590, "sonic", 2)])], FIVE)
    labels = study.predictions.select("source", "label").drop_nulls().unique()
    assert set(labels.rows()) == {("sonic", 2), ("ultrasonic", 4), ("combined", 4)}
    assert noted(study, "A, ultrasonic: it has no labels of its own, so it is trained on its combined labels")


@pytest.mark.slow
@pytest.mark.skipif(joblib.cpu_count() < 2, reason="one core has no workers")
def test_only_slow_fits_go_to_workers_and_they_give_the_same_study():
    def processes(study):
        return {model["process"] for model in study.models.values()}

    method = replace(
        METHODS["paper"], fit=lambda *training_set: {**METHODS["paper"].fit(*training_set), "process": os.getpid()}
    )
    cases = [case("A", method="paper", has_ultrasonic=False), case("B", method="paper", labels=[])]
    here, spread = (run_study(replace(method, fit_s=fit_s), cases, FIVE) for fit_s in (0, 100))
    assert processes(here) == {os.getpid()}
    assert os.getpid() not in processes(spread)
    assert_frame_equal(spread.predictions, here.predictions)


def test_progress_rises_to_one():
    shares = []
    run_study(POOLED, [case("A")], FIVE, progress=lambda share, doing: shares.append(share))
    assert (shares, shares[0], shares[-1]) == (sorted(shares), 0, 1)


@pytest.mark.parametrize("method", METHODS)
def test_good_bad_with_a_few_ranges_and_awkward_cases(method):
    cases = [
        case("Ranges", method=method, labels=[(1510, 1513, "sonic", 1), (1560, 1563, "sonic", 2)]),
        case("One metre", method=method, seed=1, labels=[(1540, 1541, "sonic", 2)]),
        case("CBL only", method=method, has_waveform=False, has_ultrasonic=False, labels=[(1500, 1550, "sonic", 1)]),
        case("Map only", method=method, has_waveform=False, has_amplitude=False, labels=[]),
    ]
    study = run_study(METHODS[method], cases, GOOD_BAD)
    assert [name for name, *_ in main_series(study)] == ["CBL only", "One metre", "Ranges"]
    assert [name for name, *_ in main_series(study, "ultrasonic")] == ["Map only", "One metre", "Ranges"]
    assert len(main_series(study, "combined")) == 4
    assert set(study.predictions["predicted"]) <= {None, 1, 2}
    assert study.predictions["predicted"].is_null().equals(study.predictions["reason"].is_not_null())
    assert study.scores.filter(source="sonic", kind="within", test="Ranges")["n"].item() == 6
    for words in (
        "few labels (6 m)",
        "reduced to 1",
        "CBL only has no ultrasonic log",
        "No case has ultrasonic labels",
    ):
        assert noted(study, words)
    assert noted(study, "CBL only, sonic: it has no waveform") == (method == "paper")
    assert bool(answers(study, case="CBL only", main=True)) == (method == "default")


def test_without_labels_paper_refuses_and_default_grades_from_physics():
    with pytest.raises(InputError, match="Label a case or import labels"):
        run_study(METHODS["paper"], [case("A", method="paper", labels=[])], FIVE)
    study = run_study(METHODS["default"], [case("A", labels=[])], FIVE)
    assert {1, 5} <= answers(study, main=True)
    assert study.scores["n"].sum() == 0


def test_a_case_with_no_cement_log_is_explained():
    study = run_study(METHODS["default"], [StudyCase("A", "A", {}, {}, {})], FIVE)
    assert study.predictions.is_empty()
    assert noted(study, "A has no sonic log")


@pytest.mark.slow
def test_importing_the_study_does_not_load_scikit_learn():
    script = "import sys, cemcore.learning.study.cross_case; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
