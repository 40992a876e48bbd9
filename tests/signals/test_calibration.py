from dataclasses import replace

import numpy as np
import pytest

from cemcore.domain.settings import Setting
from cemcore.learning.physics import assess
from cemcore.signals.calibration import bond_index
from tests.synthetic import (
    CURVES,
    FREE,
    FULL,
    STAIRS,
    TOP_M,
    WAVEFORM,
    Well,
    by_bed,
    header,
    reference,
    rows_of,
    rules_grades,
    user,
)

NO_FREE_PIPE = (0.25, 0.5, 0.7, 1)


def test_the_bond_index_is_logarithmic():
    assert bond_index(np.array([81, 2.41, 1]), np.array(81), np.array(1)) == pytest.approx([0, 0.8, 1], abs=1e-3)


@pytest.mark.parametrize("free_mv", [62, 33, 6])
def test_free_pipe_is_measured_where_the_log_has_it_even_in_heavy_mud(free_mv):
    case = Well(roles=CURVES, free_mv=free_mv, settings=header(free_pipe_mv=62)).case()
    free = reference(case, FREE)
    assert (free.origin, free.value) == ("measured", pytest.approx(free_mv, rel=0.02))
    assert by_bed(rules_grades(case)) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("changes", "origin", "value"),
    [
        ({"settings": header(free_pipe_mv=60)}, "header", 60),
        ({"settings": header(casing_od_in=7)}, "assumed", 62),
        ({"unit": "%", "free_mv": 100, "settings": header(free_pipe_mv=62)}, "assumed", 100),
        ({}, "assumed", 62),
        ({"roles": ("amplitude",)}, "assumed", 51),
    ],
)
def test_the_loudest_cement_is_not_taken_for_free_pipe(changes, origin, value):
    case = replace(Well(NO_FREE_PIPE, CURVES), **changes).case()
    free = reference(case, FREE)
    assert (free.origin, free.value) == (origin, pytest.approx(value, rel=0.01))
    assert by_bed(rules_grades(case)) == [2, 3, 4, 5]


@pytest.mark.parametrize("beds", [(1, 0.15, 1), (0.2, 0.5, 1)])
def test_poor_cement_that_rings_evenly_is_not_free_pipe(beds):
    case = Well(beds, settings=header(casing_od_in=7)).case()
    assert reference(case, FREE).origin == "assumed"
    assert by_bed(rules_grades(case))[-1] == 5


@pytest.mark.parametrize(("collars_dip", "origin"), [(True, "measured"), (False, "assumed")])
def test_quieter_pipe_above_free_pipe_is_in_mud_only_if_its_collars_dip_in_full(collars_dip, origin):
    well = Well((0, 0, 0, 0.5, 0.7), CURVES, free_mv=42)
    amplitude, above = well.case().channel("amplitude").values, well.within((0, 60))
    quieter = 0.65 * (amplitude * (amplitude / 40).clip(0, 1) ** 0.2 if collars_dip else amplitude.clip(35))
    assert reference(well.case(amplitude=np.where(above, quieter, amplitude)), FREE).origin == origin


@pytest.mark.parametrize("roles", [CURVES, ("amplitude",), WAVEFORM])
@pytest.mark.parametrize(("coverage", "grade"), [(0, 1), (1, 5)])
def test_a_well_that_is_all_free_or_all_good_is_graded_so(roles, coverage, grade):
    assert by_bed(rules_grades(Well((coverage, coverage), roles).case())) == [grade, grade]


@pytest.mark.parametrize(("roles", "grade"), [(CURVES, 3), (("amplitude",), 3), (WAVEFORM, 2)])
def test_a_well_that_is_all_medium_is_not_flattered(roles, grade):
    """A waveform alone has neither reference here, so it errs low."""
    assert by_bed(rules_grades(Well((0.5, 0.5), roles).case())) == [grade, grade]


def test_the_best_cement_of_a_poor_well_is_not_taken_for_full_bond():
    case = Well((0, 0.25, 0.7), CURVES).case()
    assert reference(case, FULL).origin == "assumed"
    assert by_bed(rules_grades(case)) == [1, 2, 4]


def test_a_waveform_that_fades_faster_than_the_amplitude_does_not_flatter_the_cement():
    assert by_bed(rules_grades(Well(roles=WAVEFORM, far_decay=5 / 3).case())) == [1, 2, 3, 4, 5]
    _, bad, medium = by_bed(rules_grades(Well((0, 0.25, 0.5), WAVEFORM, far_decay=5 / 3).case()))
    assert bad == 2
    assert medium < 5


def test_a_waveform_with_no_free_pipe_is_calibrated_on_the_formation_with_doubt():
    case = Well(NO_FREE_PIPE, WAVEFORM, gain=700).case()
    assert "formation" in reference(case, FREE).note
    assert by_bed(rules_grades(case)) == [2, 3, 4, 5]
    assert assess(case).features["sonic"]["doubt"].min() > 0.2


def test_an_unknown_unit_with_no_free_pipe_cannot_be_graded():
    grades = rules_grades(Well(NO_FREE_PIPE, CURVES, unit="counts").case())
    assert set(grades["reason"]) == {"no free-pipe reference"}


def test_a_stated_light_cement_raises_full_bond():
    well = Well((0, 0.75, 0.75), CURVES)
    assert by_bed(rules_grades(well.case())) == [1, 4, 4]
    assert by_bed(rules_grades(replace(well, settings=header(solid_mrayl=2.0)).case())) == [1, 5, 5]


def test_the_users_values_win_over_the_log_and_a_later_header():
    case = Well(roles=CURVES, settings=user(free_pipe_mv=81.95, full_bond_mv=1) + header(free_pipe_mv=50)).case()
    assert [(reference(case, key).value, reference(case, key).origin) for key in (FREE, FULL)] == [
        (81.95, "user"),
        (1, "user"),
    ]
    index = rows_of(assess(case).features["sonic"], 160, 200)["index"].mean()
    assert index == pytest.approx(np.log(81.95 / 3.1) / np.log(81.95), abs=0.01)


def test_a_setting_holds_only_in_its_section():
    case = Well((0, 0.5, 0.5), CURVES, settings=(Setting("full_bond_mv", 13, "user", TOP_M + 80),)).case()
    assert by_bed(rules_grades(case)) == [1, 3, 5]
    assert [each.origin for each in assess(case).references if each.key == FULL] == ["assumed", "user"]


def test_each_casing_size_has_its_own_gate_and_free_pipe():
    upper, lower = Well((0, 1, 0, 1), CURVES, free_mv=42).case(), Well((0, 1, 0, 1), CURVES, free_mv=81).case()
    deep = upper.channels[0].depth_m >= TOP_M + 80
    case = Well((0, 1, 0, 1), ()).case(
        amplitude=np.where(deep, lower.channels[0].values, upper.channels[0].values),
        transit_time=upper.channels[1].values + np.where(deep, -35, 105),
    )
    sizes = (Setting("casing_od_in", 13.375), Setting("casing_od_in", 4.5, "user", TOP_M + 80))
    case = replace(case, settings=sizes)
    assert [each.value for each in assess(case).references if each.key == FREE] == pytest.approx([42, 81], rel=0.02)
    assert by_bed(rules_grades(case)) == [1, 5, 1, 5]


@pytest.mark.parametrize(
    "well", [Well(roles=CURVES, settings=user(full_bond_mv=70)), Well(roles=WAVEFORM, settings=user(free_pipe_mv=62))]
)
def test_references_that_cannot_be_right_give_no_grade(well):
    assert set(rules_grades(well.case())["reason"]) == {"the amplitude references do not fit the log"}


def test_a_curve_of_ratios_with_no_unit_is_not_taken_for_millivolts():
    case = Well(NO_FREE_PIPE, CURVES).case()
    ratios = replace(case.channel("amplitude"), unit="", values=case.channel("amplitude").values / 30)
    assert set(assess(replace(case, channels=(ratios,))).features["sonic"]["reason"]) == {"no free-pipe reference"}


def test_free_pipe_follows_its_drift_and_passes_over_a_bump_and_a_sag():
    well = Well((0,) * 25 + (1,), CURVES, step_m=0.3)
    drift = 0.85 ** ((well.depth - TOP_M).clip(max=1000) / 1000)
    uneven = np.select([well.within((100, 160)), well.within((400, 700))], [1.2, 0.67], 1)
    table = assess(well.case(amplitude=well.case().channel("amplitude").values * drift * uneven)).features["sonic"]
    assert table["free_pipe_mv"][[10, 500, 1020]].to_list() == pytest.approx([62, 57.2, 52.7], rel=0.02)


@pytest.mark.parametrize(("wild_mv", "span"), [(2000, (0, 30)), (2000, (130, 170)), (120, (130, 145))])
def test_a_wild_stretch_is_invalid_and_sets_nothing(wild_mv, span):
    well = Well((0, 0, 0.25, 0.5, 0.5), CURVES)
    wild = np.random.default_rng(0).normal(wild_mv, 1, len(well.depth))
    case = well.case(amplitude=np.where(well.within(span), wild, well.case().channel("amplitude").values))
    assert reference(case, FREE).value == pytest.approx(62, rel=0.02)
    assert set(rows_of(rules_grades(case), *span)["reason"]) == {"a reading that no casing can give"}


def test_a_thick_wall_raises_full_bond_whether_it_is_stated_or_follows_from_the_weight():
    stated = ({}, {"casing_wall_in": 0.472}, {"casing_weight_lb_ft": 47, "casing_od_in": 9.625})
    usual, by_wall, by_weight = (reference(Well(roles=CURVES, settings=header(**s)).case(), FULL).value for s in stated)
    assert by_weight == pytest.approx(by_wall, rel=0.03)
    assert by_wall > 1.3 * usual


@pytest.mark.parametrize(
    ("role", "unit"), [("attenuation", "dB/ft"), ("attenuation", "dB/m"), ("attenuation_sectors", "dB/ft")]
)
def test_the_bond_index_of_an_attenuation_is_linear(role, unit):
    well = Well(roles=(), settings=user(free_pipe_db_ft=1, full_bond_db_ft=11))
    pads = np.random.default_rng(0).normal(1 + 10 * well.coverage[:, None], 0.1, (len(well.depth), 6))
    case = well.case(**{role: (pads[:, 0] if role == "attenuation" else pads) / (0.3048 if unit == "dB/m" else 1)})
    table = assess(replace(case, channels=(replace(case.channels[0], unit=unit),))).features["sonic"]
    assert table["index"][20::40].to_list() == pytest.approx(well.beds, abs=0.02)
    assert table["amplitude"].is_null().all()


@pytest.mark.parametrize(("beds", "step_us", "liners"), [((0, 1, 0.25, 0.25), -30, 1), ((1, 1, 0.25, 0.25), 0, 0)])
def test_a_step_of_the_transit_time_is_a_liner_unless_it_is_the_end_of_a_cycle_skip(beds, step_us, liners):
    well = Well(beds, CURVES)
    transit_us = well.case().channel("transit_time").values + np.where(well.within((80, 160)), step_us, 0)
    found = [each.top_m for each in assess(well.case(transit_time=transit_us)).sections]
    assert found == pytest.approx([TOP_M + 80] * liners, abs=1)


def test_a_dead_stretch_does_not_make_poor_cement_look_like_free_pipe():
    well = Well((0.25, 0.5, 0.5), ("amplitude",), free_mv=45)
    dead = np.random.default_rng(0).normal(0.05, 0.005, len(well.depth))
    case = well.case(amplitude=np.where(well.within((70, 85)), dead, well.case().channel("amplitude").values))
    assert reference(case, FREE).origin == "assumed"


@pytest.mark.parametrize(("span", "gain"), [((0, 35), 2), ((0, 15), 1.5), ((90, 125), 1.45), ((165, 200), 2)])
def test_a_long_and_steady_loud_stretch_is_not_free_pipe_beside_a_longer_one_at_the_usual_level(span, gain):
    well = Well((0, 0, 0, 0, 0, 0.7), ("amplitude",))
    amplitude = well.case().channel("amplitude").values * np.where(well.within(span), gain, 1)
    case = well.case(amplitude=amplitude)
    assert reference(case, FREE).value == pytest.approx(62, rel=0.02)
    assert by_bed(rules_grades(case))[-1] == 4


@pytest.mark.parametrize(("unit", "wild_mv"), [("mV", 2000), ("mV", 140), ("", 2000), ("counts", 2000)])
def test_a_log_that_is_mostly_wild_is_graded_on_the_rest(unit, wild_mv):
    well = Well((0,) * 8 + STAIRS, ("amplitude",), unit=unit)
    wild = np.random.default_rng(0).normal(wild_mv, 1, len(well.depth))
    case = well.case(amplitude=np.where(well.within((0, 320)), wild, well.case().channel("amplitude").values))
    assert reference(case, FREE).value == pytest.approx(62, rel=0.02)
    assert by_bed(rules_grades(case)) == [None] * 8 + [1, 2, 3, 4, 5]


@pytest.mark.parametrize("beds", [(0.16, 0.16, 0.5, 0.9), (0.16, 0.16, 0.16, 0.16, 0.9)])
def test_steady_poor_cement_at_the_top_is_not_free_pipe_but_a_pass_must_hold_if_it_were(beds):
    well = Well(beds, CURVES)
    noise = np.random.default_rng(0).normal(0, 0.03, len(well.depth))
    case = well.case(amplitude=62 * 0.05**well.coverage * (1 + noise))
    free = reference(case, FREE)
    assert (free.origin, free.value, free.low) == ("assumed", pytest.approx(62, abs=1), pytest.approx(38, abs=1))
    assert by_bed(rules_grades(case))[0] == 2
