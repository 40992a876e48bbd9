import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore import InputError
from cemcore.domain.intervals import Interval, covered_share, paint, runs
from cemcore.domain.labels import segment_labels
from cemcore.domain.scales import FIVE, GOOD_BAD, Scale
from cemcore.domain.units import format_range
from tests.cases import sonic, spans

strokes = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 10), st.integers(1, 5)), max_size=12)


def test_painting_over_three_labels_trims_the_outer_two():
    old = [sonic(0, 10, 1), sonic(10, 20, 2), sonic(20, 30, 3)]
    assert spans(paint([*old, sonic(5, 25, 5)])) == [(0, 5, 1), (5, 25, 5), (25, 30, 3)]


@given(strokes)
def test_painting_matches_an_array_of_metres(drawn):
    metres = np.zeros(40, dtype=int)
    for top, length, label in drawn:
        metres[top : top + length] = label
    labels = [sonic(top, top + length, label) for top, length, label in drawn]
    assert segment_labels(paint(labels), np.arange(40)).tolist() == metres.tolist()
    assert covered_share(labels, np.arange(40)).tolist() == (metres > 0).tolist()


def test_a_segment_takes_its_larger_part_and_the_worse_class_on_a_tie():
    labels = [sonic(0, 1.3, 5), sonic(1.3, 2.5, 4), sonic(2.5, 3.4, 2)]
    assert segment_labels(labels, np.arange(5)).tolist() == [5, 4, 2, 0, 0]


def test_runs():
    starts, stops = runs(np.array([True, True, False, True]))
    assert (starts.tolist(), stops.tolist()) == ([0, 3], [2, 4])


@pytest.mark.parametrize(("top", "bottom"), [(5, 5), (6, 5), (float("nan"), 5)])
def test_an_interval_must_run_downwards(top, bottom):
    with pytest.raises(InputError, match="shallower"):
        Interval(top, bottom)


def test_feet_come_back_as_typed():
    assert format_range(5000 * 0.3048, 5010 * 0.3048, "ft") == "5,000–5,010 ft"


def test_each_source_has_its_own_cut_offs():
    values = np.array([0.09, 0.1, 0.59, 0.82, 0.85])
    assert FIVE.grade(values, "sonic").tolist() == [1, 2, 3, 5, 5]
    assert FIVE.grade(values, "ultrasonic").tolist() == [1, 2, 3, 4, 5]
    assert (FIVE.last_bad, FIVE.first_good, GOOD_BAD.last_bad, GOOD_BAD.first_good) == (2, 4, 1, 2)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"classes": ("Bad", "bad ")}, "name of its own"),
        ({"colours": ("red", "#000000")}, "colour"),
        ({"bond_cutoffs": (1.2,)}, "rising cut-offs"),
        ({"isolates_from": 1}, "isolates"),
    ],
)
def test_a_faulty_scale_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Scale(**vars(GOOD_BAD) | changes)
