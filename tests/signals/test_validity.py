import numpy as np
import pytest

from cemcore.signals.collars import find_collars
from tests.synthetic import CURVES, TOP_M, WAVEFORM, Well, by_bed, classes, rows_of, rules_grades, spans

TOOLS = [CURVES, WAVEFORM, (*CURVES, *WAVEFORM)]


@pytest.mark.parametrize("roles", [*TOOLS, ("amplitude",)])
def test_above_the_fluid_and_the_ramp_below_it_are_not_cement(roles):
    case = Well((0, 0, 1), roles, dry_m=30).case()
    grades = rules_grades(case)
    assert set(rows_of(grades, 0, 36)["reason"]) == {"above the fluid level"}
    assert classes(grades, 0, 78) == {None, 1}
    assert [top for top, _ in spans(case, "bad_data")] == [0]


@pytest.mark.parametrize("roles", TOOLS)
def test_good_cement_is_graded_from_where_the_tool_is_wet(roles):
    grades = rules_grades(Well((1, 1, 0.5), roles, dry_m=30).case())
    assert [classes(grades, *span) for span in ((0, 38), (44, 78), (82, 118))] == [{None}, {5}, {3}]


@pytest.mark.parametrize("roles", TOOLS)
def test_a_log_that_is_dry_throughout_has_no_grade(roles):
    assert by_bed(rules_grades(Well((1, 1), roles, dry_m=500).case())) == [None, None]


@pytest.mark.parametrize("roles", TOOLS)
def test_a_log_may_start_in_good_cement_with_a_skipped_cycle(roles):
    assert by_bed(rules_grades(Well((1, 0.25, 1), roles).case())) == [5, 2, 5]


def test_good_cement_with_no_formation_arrivals_is_not_a_dead_tool():
    well = Well((0, 1))
    casing_only = Well((0, 0), WAVEFORM).case().channels[0].values * 0.05 ** well.coverage[:, None]
    assert by_bed(rules_grades(well.case(waveform=casing_only))) == [1, 5]


@pytest.mark.parametrize(
    ("role", "value"), [("amplitude", 0), ("amplitude", np.nan), ("amplitude", 0.05), ("waveform", 0)]
)
def test_a_dropout_has_no_grade(role, value):
    well = Well((0, 0.25), (role,))
    values = well.case().channel(role).values.copy()
    values[well.within((50, 60))] = value
    case = well.case(**{role: values})
    assert classes(rules_grades(case), 50, 60) == {None}
    assert classes(rules_grades(case), 42, 80) == {None, 2}
    assert spans(case, "bad_data") == [(50, 60)]


def test_the_waveform_stands_in_where_the_amplitude_is_null_or_dead():
    well = Well()
    amplitude = well.case().channel("amplitude").values
    for broken in (np.where(well.within((85, 115)), np.nan, amplitude), amplitude * 0):
        assert by_bed(rules_grades(well.case(amplitude=broken))) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(("roles", "source"), [(CURVES, "sonic"), (WAVEFORM, "sonic"), (("impedance",), "ultrasonic")])
def test_every_collar_is_found_to_a_fraction_of_a_metre(roles, source):
    well = Well(roles=roles)
    assert find_collars(well.case(), source) == pytest.approx(well.collars, abs=0.15)
    assert len(find_collars(well.case(), {"sonic": "ultrasonic", "ultrasonic": "sonic"}[source])) == 0


def test_the_locator_adds_hidden_collars_unless_it_is_off_depth():
    well = Well((0, 0, 1), CURVES)
    amplitude = np.where(well.within((80, 120)), 3, well.case().channel("amplitude").values)
    for shift_m, found in ((0, well.collars), (2, well.collars[well.collars < TOP_M + 80])):
        kicks = 5.0 * (np.abs(well.depth[:, None] - well.collars - shift_m) < 0.2).any(axis=1)
        assert find_collars(well.case(amplitude=amplitude, collars=kicks), "sonic") == pytest.approx(found, abs=0.15)


def test_noise_has_no_collars():
    well = Well(roles=())
    noise = 20 * np.exp(np.random.default_rng(0).normal(0, 0.1, len(well.depth)))
    assert len(find_collars(well.case(amplitude=noise), "sonic")) == 0
