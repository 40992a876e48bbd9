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
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.flicker import settle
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


def test_a_stricter_standard_is_learned_from_several_wells_and_barely_from_one():
    strict = np.digitize(TRUTH, (0.1, 0.4, 0.6, 0.91)) + 1
    unfitted, one, several = (error(graded(wells(strict, count)), strict) for count in (0, 1, 10))
    assert several < 0.02 < one <= unfitted


def test_a_clue_that_the_labels_bear_out_is_learned_and_named():
    loud = np.arange(len(TRUTH)) // 20 % 2 == 1
    data = replace(SONIC, features=SONIC.features.with_columns(sector_spread=pl.Series(0.4 * loud, dtype=pl.Float32)))
    labels = FIVE.grade(TRUTH - 0.1 * loud, "sonic")
    grades = graded(wells(labels, 10, data), data)
    assert error(grades, labels) < 0.6 * error(graded([], data), labels)
    assert grades["evidence"].str.contains("lowered by").to_numpy().tolist() == loud.tolist()


@settings(max_examples=15)
@given(st.lists(st.integers(0, 5), min_size=len(LEVELS), max_size=len(LEVELS)), st.integers(1, 12))
def test_no_labels_can_teach_it_to_call_bad_cement_good(by_level, count):
    grades = graded(wells(np.repeat(by_level, BED_M), count))
    assert grades["predicted"].filter(TRUTH < 0.4).max() < FIVE.first_good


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
    assert settle(FIVE.grade(index, "sonic"), index[:, None] - FIVE.bond_cutoffs).tolist() == settled


def test_the_evidence_says_why_fast_formation_is_graded_good():
    (evidence,) = rows_of(default_grades(Well((0, 1, 1), CURVES, fast=(60, 90)).case()), 75, 76)["evidence"]
    assert evidence.startswith("Bond index 0.2")
    assert "fast formation raises the amplitude; the cement above and below suggests" in evidence


def test_grading_does_not_load_scikit_learn():
    script = "import sys, tests.synthetic as t; t.default_grades(t.Well().case()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "scipy.signal"} & set(loaded)
