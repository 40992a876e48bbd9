import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cemcore.domain.scales import FIVE, Scale
from cemcore.learning.method import GRADES
from cemcore.learning.methods.default import DEFAULT, forest, probabilities
from cemcore.learning.methods.default.flicker import settle
from cemcore.learning.methods.default.metres import labelled_metres
from cemcore.learning.methods.default.thresholds import over
from cemcore.learning.methods.inputs import directions, input_names
from tests.synthetic import BED_M, CURVES, Well, classes, dataset, default_grades, relabelled, rows_of

LEVELS = (0, 0.05, 0.2, 0.35, 0.44, 0.5, 0.56, 0.64, 0.7, 0.75, 0.83, 0.87, 0.95, 1)
CASE = Well(LEVELS, (*CURVES, "impedance")).case()
SONIC = dataset(CASE, "sonic")
TRUTH = np.repeat(LEVELS, BED_M)
LABELS = FIVE.grade(TRUTH, "sonic")


def wells(labels, count, data=SONIC):
    return [relabelled(data, labels, f"Well {number}") for number in range(count)]


def graded(training, data=SONIC, scale=FIVE):
    return DEFAULT.predict(DEFAULT.fit(training, scale, 0), data, scale)


def error(grades, labels):
    return np.abs(grades["predicted"].to_numpy() - labels).mean()


@pytest.mark.parametrize("taught", [(), (5,), (1,), (1, 5), (2, 3), (1, 2, 3, 4, 5)])
def test_with_any_classes_missing_it_does_no_worse_than_rules(taught):
    labels = np.where(np.isin(LABELS, taught), LABELS, 0)
    assert error(graded(wells(labels, 1)), LABELS) <= error(SONIC.draft, LABELS)


def test_the_class_shares_of_the_training_wells_are_not_learned():
    mostly_good = np.where((LABELS == 5) | (np.arange(len(LABELS)) % 15 == 7), LABELS, 0)
    assert graded(wells(mostly_good, 8))["predicted"].equals(graded([])["predicted"])


STRICT = np.digitize(TRUTH, (0.1, 0.47, 0.72, 0.91)) + 1
LENIENT = np.digitize(TRUTH, (0.1, 0.27, 0.47, 0.67)) + 1


@pytest.mark.parametrize("labels", [STRICT, LENIENT])
def test_one_well_teaches_a_standard_that_carries_over_to_another(labels):
    other = dataset(Well(LEVELS, (*CURVES, "impedance"), seed=9, free_mv=48).case(), "sonic")
    grades = graded(wells(labels, 1), other)
    assert error(grades, labels) < 0.1 < 0.3 < error(graded([], other), labels)
    moved = grades["predicted"] != graded([], other)["predicted"]
    assert grades["evidence"].str.contains("the team's labels say otherwise").to_list() == moved.to_list()


def test_a_feature_that_the_physics_ignores_is_learned():
    loud = np.arange(len(TRUTH)) // 20 % 2 == 1
    data = replace(SONIC, features=SONIC.features.with_columns(sector_spread=pl.Series(0.4 * loud, dtype=pl.Float32)))
    labels = np.where(loud, LABELS.clip(max=3), LABELS)
    assert error(graded(wells(labels, 3, data), data), labels) < 0.25 * error(graded([], data), labels)


def test_a_standard_with_two_conditions_is_learned_from_few_wells_that_meet_the_second():
    def well(mrayl, seed):
        data = dataset(Well(LEVELS, (*CURVES, "impedance"), seed=seed, cement=(mrayl, 0.5)).case(), "sonic")
        return relabelled(data, LABELS if mrayl > 5 else LABELS.clip(max=3), f"Well {seed}")

    training = [well(mrayl, seed) for seed, mrayl in enumerate((3.6, 3.8, 4.0, 4.2, 6.0, 6.5))]
    for unseen in (well(3.9, 10), well(5.8, 11)):
        assert error(graded(training, unseen), unseen.targets) < 0.1


def test_a_long_free_pipe_does_not_hide_that_the_team_is_stricter():
    beds = (0, 0, 0, 0, 0, 0, 0.25, 0.7, 0.92)
    data = dataset(Well(beds, (*CURVES, "impedance")).case(), "ultrasonic")
    labels = np.repeat((1, 1, 1, 1, 1, 1, 2, 3, 4), BED_M)
    grades = graded(wells(labels * (np.arange(len(labels)) % 20 < 8), 1, data), data)
    assert error(grades, labels) < 0.02 < 0.2 < error(graded([], data), labels)


def test_a_class_that_the_team_never_uses_is_dropped():
    labels = np.digitize(TRUTH, (0.27, 0.6, 0.6, 0.91)) + 1
    assert set(graded(wells(labels, 1))["predicted"]) == {1, 2, 4, 5}


@pytest.mark.parametrize("label", FIVE.numbers)
@pytest.mark.parametrize("top", [85, 225, 485])
def test_thirty_metres_with_any_label_change_nothing(top, label):
    labels = np.zeros_like(LABELS)
    labels[top : top + 30] = label
    assert graded(wells(labels, 1))["predicted"].equals(graded([])["predicted"])


def test_labels_do_not_reach_cement_that_reads_far_worse_than_any_labelled():
    grades = graded(wells(np.where(TRUTH >= 0.64, 5, 0), 1))["predicted"]
    assert set(grades.filter(TRUTH == 0.7)) == {5}
    assert error(graded([]).filter(TRUTH < 0.5), grades.filter(TRUTH < 0.5).to_numpy()) < 0.02


def test_a_class_does_not_spread_into_the_unlabelled_gap_below_it():
    labels = np.select([TRUTH <= 0.2, TRUTH <= 0.5, TRUTH >= 0.95], [1, 2, 5])
    grades = graded(wells(labels, 1))["predicted"]
    assert set(grades.filter(TRUTH == 0.5)) == {2}
    assert grades.filter(TRUTH == 0.83).max() < 5 == grades.filter(TRUTH == 1).min()


@settings(max_examples=8)
@given(st.lists(st.integers(1, 5), min_size=len(LEVELS), max_size=len(LEVELS)), st.data())
def test_whatever_the_labels_more_cement_is_never_graded_worse(by_level, data):
    model = DEFAULT.fit(wells(np.repeat(by_level, BED_M), 3), FIVE, 0)
    names = input_names(SONIC.features)
    name, sign = data.draw(st.sampled_from([each for each in zip(names, directions(names), strict=True) if each[1]]))
    better = replace(SONIC, features=SONIC.features.with_columns(pl.col(name) + 0.2 * int(sign)))
    before, after = (probabilities(model, each, FIVE) for each in (SONIC, better))
    assert (after >= before - 1e-6).all()  # the trees answer in single precision
    assert (np.diff(after, axis=1) <= 0).all()


def test_the_forest_alone_learns_a_standard():
    metres = labelled_metres(wells(STRICT, 1))
    trees, validated = forest.grow(metres, FIVE.size, 0)
    assert validated.shape == (len(STRICT), FIVE.size - 1)
    for answers in (validated, forest.apply(trees, metres.inputs)[metres.validated]):
        assert np.mean(1 + (answers > 0.5).sum(axis=1) == STRICT[metres.validated]) > 0.9


def test_depth_is_no_input():
    model = DEFAULT.fit(wells(STRICT, 1), FIVE, 0)
    deeper = replace(SONIC, features=SONIC.features.with_columns(pl.col("top_m") + 777))
    assert (probabilities(model, deeper, FIVE) == probabilities(model, SONIC, FIVE)).all()


@pytest.mark.parametrize("size", [2, 3, 10])
@pytest.mark.parametrize("source", ["sonic", "ultrasonic"])
def test_it_fits_any_scale(size, source):
    cutoffs = tuple(np.arange(1, size) / size - 0.025)
    scale = Scale("any", tuple(map(str, range(size))), ("#000000",) * size, cutoffs, cutoffs, size)
    data, labels = dataset(CASE, source, scale=scale), scale.grade(TRUTH, source)
    grades = graded(wells(labels, 2, data), data, scale)
    assert grades.schema == GRADES
    assert error(grades, labels) < 0.15
    assert grades["confidence"].is_between(0, 1, closed="none").all()


@pytest.mark.parametrize("slips", [0.0, 0.3])
def test_the_confidence_is_how_often_the_labels_agree(slips):
    rng = np.random.default_rng(0)

    def noisy():
        return np.where(rng.random(len(LABELS)) < slips, np.where(LABELS > 1, LABELS - 1, 2), LABELS)

    grades = graded([relabelled(SONIC, noisy(), f"Well {number}") for number in range(8)])
    assert grades["confidence"].mean() == pytest.approx((grades["predicted"] == noisy()).mean(), abs=0.05)


def test_a_metre_near_a_cut_off_is_less_sure():
    confidence = graded([])["confidence"]
    assert confidence.filter(TRUTH == 0.83).mean() < 0.75 < 0.85 < confidence.filter(TRUTH == 1).mean()


def test_noise_around_a_cut_off_does_not_flicker():
    well = Well((0, 0.6, 0.6), CURVES)
    noise = np.repeat(np.random.default_rng(0).normal(0, 0.2, len(well.depth)), 6)[: len(well.depth)]
    amplitude = well.case().channel("amplitude").values * np.exp(noise * (well.coverage > 0))
    data = dataset(well.case(amplitude=amplitude), "sonic")
    by_rules, by_default = (
        rows_of(each, 42, 120)["predicted"].rle().struct["len"] for each in (data.draft, graded([], data))
    )
    assert len(by_default) < len(by_rules) / 2
    assert by_default[1:-1].min() >= 3


def test_labels_from_fixed_amplitudes_are_followed_by_the_metre():
    well = Well((0, 0.3, 0.3, 0.55, 0.55, 0.55, 1), CURVES)
    noise = np.repeat(np.random.default_rng(0).normal(0, 0.25, len(well.depth)), 9)[: len(well.depth)]
    data = dataset(
        well.case(amplitude=well.case().channel("amplitude").values * np.exp(noise * (well.coverage > 0))), "sonic"
    )
    labels = np.digitize(data.features["amplitude"].to_numpy(), (45, 25, 12, 6)) + 1
    blocks = np.arange(len(labels)) // 25 % 2
    grades = graded(wells(labels * blocks, 1, data), data)["predicted"].to_numpy()
    assert np.mean((grades == labels)[blocks == 0]) > 0.93


def test_a_thin_bad_streak_is_not_smoothed_away():
    assert classes(default_grades(Well((0, 1), CURVES, wet_gap=(60, 61)).case()), 60, 61) == {2}


@pytest.mark.parametrize(
    ("index", "settled"),
    [
        ([0.9, 0.9, 0.9, 0.78, 0.9, 0.9, 0.9], [5, 5, 5, 5, 5, 5, 5]),
        ([0.9, 0.9, 0.9, 0.65, 0.9, 0.9, 0.9], [5, 5, 5, 4, 5, 5, 5]),
        ([0.7, 0.7, 0.7, 0.99, 0.7, 0.7, 0.7], [4, 4, 4, 4, 4, 4, 4]),
        ([0.0, 0.0, 0.0, 0.5, 0.9, 0.9, 0.9], [1, 1, 1, 1, 5, 5, 5]),
    ],
)
def test_a_short_run_goes_down_readily_and_up_only_by_a_hair(index, settled):
    index = np.array(index)
    assert (
        settle(FIVE.grade(index, "sonic"), over(index[:, None], np.array(FIVE.bond_cutoffs), 0.03)).tolist() == settled
    )


def test_the_evidence_says_why_fast_formation_is_graded_good():
    (evidence,) = rows_of(default_grades(Well((0, 1, 1), CURVES, fast=(60, 90)).case()), 75, 76)["evidence"]
    assert evidence.startswith("Bond index 0.2")
    assert "fast formation raises the amplitude; the cement above and below suggests" in evidence


@pytest.mark.slow
def test_grading_does_not_load_scikit_learn():
    script = "import sys, tests.synthetic as t; t.default_grades(t.Well().case()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "scipy.signal"} & set(loaded)
