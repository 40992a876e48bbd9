import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore.domain.errors import InputError
from cemcore.domain.units import format_range
from cemcore.readers import DepthUnitNeeded, LogOptions, case_from_arrays, list_passes, read_log
from tests.readers.small_files import ROWS, contents, las_text, said


def log_at(depths, unit="M"):
    """The amplitude is the number of the row, counted from 1."""
    return las_text([(depth, row) for row, depth in enumerate(depths, 1)], (f"DEPT.{unit}", "CBL.MV"))


@pytest.mark.parametrize("step", ["0", "0.5", "-7"])
def test_an_upward_log_is_the_same_case_whatever_step_says(read, clean, step):
    case = read(las_text(ROWS[::-1], well=f"STEP.M {step} :"))
    assert contents(case) == clean
    assert "Logged upward" in said(case)


def test_repeats_keep_their_first_row_and_a_stray_depth_is_sorted(read):
    case = read(log_at([10, 10.1, 10.1, 10.1, 10.7, 10.3, 10.9]))
    assert contents(case)["CBL"][1:] == ([10, 10.1, 10.3, 10.7, 10.9], [1, 2, 6, 5, 7])
    assert "repeat a depth: 2" in said(case)
    assert "out of order: 1" in said(case)


@pytest.mark.parametrize("repeat", [np.arange(119.5, 110, -0.5), np.arange(110.5, 120, 0.5)])
def test_a_long_reversal_or_restart_is_another_pass(write, repeat):
    path = write(log_at([*np.arange(100, 120.5, 0.5), *repeat]), "log.las")
    assert [(p.top_m, p.bottom_m, p.is_default) for p in list_passes(path)] == [(100, 120, True), (110.5, 119.5, False)]
    assert read_log(path).channels[0].values.tolist() == list(range(1, 42))
    assert sorted(read_log(path, LogOptions(pass_number=2)).channels[0].values) == list(range(42, 61))
    with pytest.raises(InputError, match="no pass 3"):
        read_log(path, LogOptions(pass_number=3))


@pytest.mark.parametrize(
    "order",
    [[*range(40, 80), *range(40)], [*range(20), *range(50, 80), *range(20, 50)], [*range(20), 79, *range(20, 79)]],
)
def test_rows_that_are_only_misplaced_stay_one_pass(read, order):
    assert read(log_at(100 + 0.25 * np.array(order))).channels[0].depth_m.tolist() == [100 + i / 4 for i in range(80)]


@given(st.permutations(range(30)))
def test_any_order_of_distinct_rows_keeps_each_value_at_its_depth(order):
    case = case_from_arrays("A", 100 + 2.0 * np.array(order), {"X": np.array(order)}, depth_unit="m")
    assert contents(case)["X"][1:] == (list(range(100, 160, 2)), list(range(30)))


@pytest.mark.parametrize(
    ("unit", "depth", "shown"),
    [(".1IN", 120000, "ft"), ("0.1 in", 120000, "ft"), ("F", 1000, "ft"), ("Feet", 1000, "ft"), ("metres", 304.8, "m")],
)
def test_depth_units_in_any_spelling(read, unit, depth, shown):
    case = read(log_at([depth], unit))
    assert (case.channels[0].depth_m.tolist(), case.depth_unit) == ([304.8], shown)


@pytest.mark.parametrize(
    "text", [log_at([1000], ""), log_at([1000], "XYZ"), log_at([1000]).replace("WELL.", "STRT.FT")]
)
def test_a_missing_unknown_or_contradicted_unit_is_asked_for(read, text):
    with pytest.raises(DepthUnitNeeded, match="Give the depth unit"):
        read(text)
    assert read(text, depth_unit="ft").channels[0].depth_m.tolist() == [304.8]


def test_a_given_unit_corrects_the_file_and_says_so(read):
    case = read(log_at([1000]), depth_unit="FT")
    assert case.channels[0].depth_m.tolist() == [304.8]
    assert "gives the depth unit as M. Read in FT" in said(case)


def test_feet_come_back_as_they_were_written(read):
    case = read(log_at([5000, 5010], "FT"))
    assert case.channels[0].depth_m.tolist() == [1524, 1527.048]
    assert format_range(*case.channels[0].depth_m, case.depth_unit) == "5,000–5,010 ft"


def test_a_gap_stays_a_gap_and_null_depths_are_left_out(read):
    case = read(log_at([10, 10.1, -999.25, 10.2, 10.3, 25, 25.1]))
    assert contents(case)["CBL"][1:] == ([10, 10.1, 10.2, 10.3, 25, 25.1], [1, 2, 4, 5, 6, 7])
    assert "the longest is 10.3–25 m" in said(case)
    assert "no depth: 1" in said(case)


def test_a_depth_that_no_well_has_is_refused(read):
    with pytest.raises(InputError, match=r"1e\+09 M in data row 2, outside the limits"):
        read(log_at([1000, 1e9, 1001]))


def test_time_is_never_taken_for_depth(read):
    with pytest.raises(DepthUnitNeeded, match="no depth"):
        read(las_text([(1, 5), (2, 6)], ("TIME.S", "CBL.MV")), depth_unit="m")


def test_a_table_with_no_depths_comes_in_only_as_rows_and_is_not_graded(read):
    with pytest.raises(DepthUnitNeeded, match="--depth-unit rows"):
        read("CBL,DT\n5,70\n6,80\n", "log.csv")
    case = read("CBL,DT\n5,70\n6,80\n", "log.csv", depth_unit="rows")
    assert contents(case) == {"CBL": (None, [0, 1], [5, 6]), "DT": (None, [0, 1], [70, 80])}
