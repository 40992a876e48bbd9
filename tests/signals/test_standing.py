"""Readings that are no measurement, and faint ones that are. Beds are 40 m thick."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore.learning.physics import assess
from cemcore.readers import read_log
from tests.synthetic import CURVES, FREE, WAVEFORM, Well, by_bed, classes, reference, rows_of, rules_grades

WELL = Well((0, 1, 1), CURVES)
NOISE = np.random.default_rng(0).normal(size=len(WELL.depth))


def reasons(case, top_m, bottom_m):
    return set(rows_of(rules_grades(case), top_m, bottom_m)["reason"])


def amplitude_with(span, values):
    return np.where(WELL.within(span), values, WELL.case().channel("amplitude").values)


@pytest.mark.parametrize(
    ("roles", "role"), [(CURVES, "amplitude"), (WAVEFORM, "waveform"), (CURVES + WAVEFORM, "waveform")]
)
def test_a_held_reading_has_no_grade(roles, role):
    well = Well((0, 1, 1), roles)
    values, held = well.case().channel(role).values.copy(), well.within((60, 70))
    values[held] = values[held][0]
    case = well.case(**{role: values})
    assert reasons(case, 60, 70) == {"a repeated reading"}
    assert classes(rules_grades(case), 71, 119) == {5}


def test_a_loud_held_reading_is_not_free_pipe():
    assert reference(WELL.case(amplitude=amplitude_with((0, 25), 75)), FREE).value == pytest.approx(62, rel=0.02)


@pytest.mark.parametrize(("span", "level"), [((110, 120), 3), ((0, 10), 40)])
def test_a_log_that_goes_flat_at_either_end_is_standing_there(span, level):
    case = WELL.case(amplitude=amplitude_with(span, level * (1 + 0.002 * NOISE)))
    assert reasons(case, span[0] + 1, span[1] - 1) == {"the tool is not moving"}
    assert reasons(case, 11, 109) == {None}


@pytest.mark.parametrize(("span", "pull"), [((112, 120), -200), ((60, 68), 900)])
def test_the_tension_shows_a_tool_that_stands_though_its_readings_vary(span, pull):
    case = WELL.case(tension=WELL.depth + 8 * NOISE + np.where(WELL.within(span), pull, 0))
    assert reasons(case, *span) == {"the tool is not moving"}
    assert rules_grades(case)["predicted"].null_count() == 8


@pytest.mark.parametrize("faint", [0.03 + 0.06 * NOISE, (0.02 + 0.04 * NOISE).round(2), 0.08])
@pytest.mark.parametrize(("roles", "grade"), [(CURVES, 5), (("amplitude", "waveform"), 5), (("amplitude",), None)])
def test_next_to_no_amplitude_is_good_bond_only_if_the_tool_is_seen_to_be_alive(faint, roles, grade):
    case = Well(WELL.beds, roles).case(amplitude=amplitude_with((80, 120), faint))
    assert by_bed(rules_grades(case)) == [1, 5, grade]


def test_a_stuck_transit_time_is_no_sign_of_life():
    transit_us = np.where(WELL.within((75, 120)), 300, WELL.case().channel("transit_time").values)
    case = WELL.case(amplitude=amplitude_with((80, 120), 0.03 + 0.06 * NOISE), transit_time=transit_us)
    assert (classes(rules_grades(case), 41, 75), classes(rules_grades(case), 80, 120)) == ({5}, {None})


@pytest.mark.parametrize("dropout", [0, -20])
def test_a_dropout_in_free_pipe_is_not_good_bond_though_the_tool_is_alive(dropout):
    assert classes(rules_grades(WELL.case(amplitude=amplitude_with((20, 30), dropout))), 0, 39) == {1, None}


def test_a_curve_in_whole_millivolts_may_repeat_except_at_an_end_where_the_tool_may_stand():
    grades = rules_grades(WELL.case(amplitude=amplitude_with((0, 0), 0).round()))
    assert (classes(grades, 0, 39), classes(grades, 43, 115), classes(grades, 118, 120)) == ({1}, {5}, {None})


@pytest.mark.parametrize("top_m", [92, 60])
def test_a_stand_on_the_bottom_is_found_however_usual_its_tension_has_become(top_m):
    case = WELL.case(tension=WELL.depth + 8 * NOISE - 500 * WELL.within((top_m, 120)))
    assert reasons(case, top_m, 120) == {"the tool is not moving"}
    assert reasons(case, 0, top_m - 1) == {None}


@pytest.mark.parametrize(("span", "noise"), [((60, 68), 0.001), ((50, 95), 0.02), ((70, 120), 0.02)])
def test_cement_that_varies_only_by_noise_is_a_stand_however_long_and_wherever_it_lies(span, noise):
    case = WELL.case(amplitude=amplitude_with(span, 3 * (1 + noise * NOISE)))
    assert reasons(case, span[0] + 2, span[1] - 1) == {"the tool is not moving"}
    assert reasons(case, 0, span[0] - 8) == {None}


@pytest.mark.parametrize("noise", [0.002, 0.01, 0.05])
def test_a_log_that_shows_no_collars_or_beds_anywhere_is_not_standing(noise):
    amplitude = np.select([WELL.within((0, 40)), WELL.within((40, 80))], [62, 20], 3) * (1 + noise * NOISE)
    assert by_bed(rules_grades(WELL.case(amplitude=amplitude))) == [1, 2, 5]


@pytest.mark.parametrize(
    ("file", "role", "span"),
    [("29757-CBL.las", "amplitude", (2130, 2200)), ("volve-f11b-map-fine.csv", "impedance", (2690, 2735))],
)
def test_a_stand_in_the_good_cement_of_a_field_log_is_found_and_nothing_else(logs, file, role, span):
    case = read_log(logs / "cement" / file)
    channel = case.channel(role)
    values, within = channel.values.copy(), (channel.depth_m >= span[0]) & (channel.depth_m < span[1])
    values[within] = values[within][0] + np.random.default_rng(0).normal(0, 0.08, values[within].shape)
    (table,) = assess(replace(case, channels=(replace(channel, values=values),))).features.values()
    standing = table.filter(reason="the tool is not moving")["top_m"]
    assert (standing.min(), standing.max() + 1, len(standing)) == pytest.approx((*span, span[1] - span[0]), abs=2)


def test_a_line_drawn_across_a_gap_is_not_cement():
    case = WELL.case(amplitude=amplitude_with((60, 100), np.interp(WELL.depth, [1060, 1100], [2, 4])))
    assert classes(rules_grades(case), 61, 99) == {None}


@pytest.mark.parametrize("roles", [CURVES, ("amplitude",)])
@pytest.mark.parametrize("span", [(20, 30), (48, 74)], ids=["reached by a jump", "longer than a joint"])
def test_a_curve_in_whole_millivolts_can_still_be_stuck(roles, span):
    case = Well(WELL.beds, roles).case(amplitude=amplitude_with(span, 3).round())
    assert reasons(case, *span) == {"a repeated reading"}


def test_a_short_hold_of_a_rounded_curve_is_stuck_if_the_transit_time_freezes_with_it():
    transit_us = np.where(WELL.within((57, 64)), 325.37, WELL.case().channel("transit_time").values)
    case = WELL.case(amplitude=amplitude_with((57, 64), 3).round(), transit_time=transit_us)
    assert reasons(case, 57, 64) == {"a repeated reading"}
