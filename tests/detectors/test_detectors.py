import re
from dataclasses import replace

import numpy as np
import pytest

from cemcore.learning.physics import assess
from tests.synthetic import (
    CURVES,
    TOP_M,
    WAVEFORM,
    Well,
    by_bed,
    classes,
    default_grades,
    detections,
    impedance,
    rows_of,
    rules_grades,
    spans,
    with_galaxy,
)

MAP, BOTH = ("impedance",), (*CURVES, "impedance")
TIMED = [CURVES, WAVEFORM, (*CURVES, *WAVEFORM)]


def near(*intervals):
    return [pytest.approx(each, abs=2) for each in intervals]


def stripe(well, span, bearing_deg, width_deg, drift_deg_m=0):
    centre = bearing_deg + drift_deg_m * (well.depth[:, None] - TOP_M)
    turn = (np.arange(well.azimuths) * 360 / well.azimuths - centre + 180) % 360 - 180
    return well.within(span)[:, None] & (np.abs(turn) < width_deg / 2)


def test_a_clean_well_has_only_collars():
    well = Well((0, 1, 1), (*CURVES, *WAVEFORM, *MAP))
    assert [each.cause for each in assess(well.case()).detections] == ["collar"] * len(well.collars)


def test_a_channel_across_the_seam_gives_its_length_width_and_bearing():
    well = Well((1, 1), MAP)
    case = replace(well.case(impedance=impedance(well, stripe(well, (20, 50), 355, 32))), depth_unit="ft")
    (channel,) = detections(case, "channel")
    length_ft, width, bearing = map(float, re.findall(r"[\d.]*\d", channel.evidence))
    assert (length_ft, width, bearing) == pytest.approx((98, 35, 355), abs=3)
    assert " ft" in channel.evidence
    assert by_bed(rules_grades(case, "ultrasonic")) == [5, 5]


@pytest.mark.parametrize(("width_deg", "drift_deg_m"), [(6, 0), (25, 20)])
def test_a_hairline_or_spiral_channel_is_followed_through_the_collars(width_deg, drift_deg_m):
    well = Well((1, 1), MAP)
    fluid = stripe(well, (10, 70), 90, width_deg, drift_deg_m)
    assert spans(well.case(impedance=impedance(well, fluid)), "channel") == near((10, 70))


def test_pockets_that_do_not_connect_are_no_channel():
    well = Well((1, 1), MAP)
    pockets = np.any([stripe(well, (top, top + 2), 120 * top, 50) for top in range(0, 80, 2)], axis=0)
    assert spans(well.case(impedance=impedance(well, pockets)), "channel") == []


@pytest.mark.parametrize("attenuation", [False, True])
def test_sector_curves_show_a_channel_as_amplitude_or_attenuation(attenuation):
    well = Well((0, 1, 1), CURVES)
    sectors = np.repeat(well.case().channel("amplitude").values[:, None], 8, axis=1)
    sectors[well.within((60, 90)), 2] = 30
    case = well.case(sectors=20 / 3 * np.log10(80 / sectors) if attenuation else sectors)
    assert spans(case, "channel") == near((60, 90))
    assert "bearing of 90°" in detections(case, "channel")[0].evidence


def test_a_faint_excess_that_stays_in_one_sector_is_a_channel_and_a_loud_pocket_is_not():
    well = Well((0, 1, 1), CURVES)
    sectors = np.repeat(well.case().channel("amplitude").values[:, None], 8, axis=1)
    sectors[well.within((60, 90)), 2] *= 1.7
    sectors[well.within((100, 101.5)), 5] *= 4
    assert spans(well.case(sectors=sectors), "channel") == near((60, 90))


@pytest.mark.parametrize("azimuths", [36, 120])
def test_galaxy_troughs_are_neither_bad_cement_nor_a_channel(azimuths):
    well = Well((1, 1), MAP, azimuths=azimuths, cement=(5, 0.5))
    case = well.case(impedance=with_galaxy(well, impedance(well), 25, 350))
    assert (spans(case, "galaxy"), spans(case, "channel")) == (near((20, 30)), [])
    features = assess(case).features["ultrasonic"]
    assert features["index"].min() < 0.93
    assert features["corrected"].min() > 0.98


def test_a_galaxy_is_taken_to_hide_as_many_pockets_as_lie_beside_it():
    well = Well((1, 1), MAP)
    pockets = np.any([stripe(well, (top / 2, top / 2 + 0.5), 137 * top, 36) for top in range(160)], axis=0)
    case = well.case(impedance=with_galaxy(well, impedance(well, pockets), 25, 0))
    assert spans(case, "galaxy") == near((20, 30))
    cover = rows_of(assess(case).features["ultrasonic"], 21, 29)["corrected"]
    assert cover.mean() == pytest.approx(0.9, abs=0.025)


def test_a_galaxy_does_not_hide_the_channel_opposite():
    well = Well((1, 1), MAP)
    case = well.case(impedance=with_galaxy(well, impedance(well, stripe(well, (10, 60), 180, 70)), 25, 0))
    assert (spans(case, "galaxy"), spans(case, "channel")) == (near((20, 30)), near((10, 60)))
    assert classes(default_grades(case, "ultrasonic"), 12, 58) == {4}


@pytest.mark.parametrize("roles", TIMED)
@pytest.mark.parametrize(("beds", "fast"), [((0, 1, 1), (70, 90)), ((0, 1, 1, 1, 1), (50, 190)), ((1,) * 4, (20, 140))])
def test_fast_formation_is_found_and_not_graded_bad_however_much_of_the_well_it_is(roles, beds, fast):
    case = Well(beds, roles, fast=fast).case()
    assert spans(case, "fast_formation") == near(fast)
    assert classes(default_grades(case), *fast) == {5}
    assert classes(rules_grades(case), fast[0] + 2, fast[1] - 2) <= {1, 2}


@pytest.mark.parametrize("roles", TIMED)
def test_fast_formation_does_not_excuse_the_bad_cement_around_it(roles):
    assert max(classes(default_grades(Well((0, 0.25, 0.25), roles, fast=(70, 90)).case()), 42, 120)) < 4


@pytest.mark.parametrize("roles", TIMED)
def test_a_bad_streak_among_skipped_cycles_is_not_fast_formation(roles):
    case = Well((1,) * 6, roles, wet_gap=(100, 105)).case()
    assert {each.cause for each in assess(case).detections} == {"collar"}
    assert classes(default_grades(case), 101, 104) == {2}


@pytest.mark.parametrize("roles", TIMED)
def test_an_off_centre_tool_is_not_good_cement(roles):
    case = Well((0, 0.5, 1), roles, off_centre=(50, 70)).case()
    assert (spans(case, "eccentering"), spans(case, "fast_formation")) == (near((50, 70)), [])
    for grades in (rules_grades(case), default_grades(case)):
        assert classes(grades, 42, 78) == {3, None}
        assert set(grades["reason"]) == {None, "the tool is off centre"}


def test_off_centre_in_free_pipe_is_still_free_pipe():
    assert by_bed(default_grades(Well((0, 0, 1), CURVES, off_centre=(20, 60)).case())) == [1, 1, 5]


@pytest.mark.parametrize(("roles", "grade"), [(("amplitude",), None), (CURVES, 4)])
def test_an_eccentering_curve_counts_against_the_sonic_unless_that_is_on_time(roles, grade):
    well = Well((0, 0.7), roles)
    case = well.case(eccentering=0.05 + 0.4 * well.within((50, 70)))
    assert spans(case, "eccentering") == near((50, 70))
    assert classes(rules_grades(case), 51, 69) == {grade}


def test_a_wet_microannulus_rings_against_a_solid_map():
    case = Well((0, 1, 1), BOTH, wet_gap=(60, 80)).case()
    assert spans(case, "microannulus") == near((60, 80))
    assert "liquid" in detections(case, "microannulus")[0].evidence


def test_a_dry_microannulus_reads_gas_against_a_quiet_sonic():
    well = Well((0, 1, 1), BOTH)
    case = well.case(impedance=np.where(well.within((60, 80))[:, None], impedance(well) / 10 - 0.5, impedance(well)))
    assert spans(case, "microannulus") == near((60, 80))
    assert "dry" in detections(case, "microannulus")[0].evidence


def test_a_dry_microannulus_is_found_where_much_of_its_gas_is_blurred_into_liquid():
    well = Well((0, 1, 1), BOTH)
    image = impedance(well)
    image[well.within((60, 80)), :36] = np.repeat([1.2, 0.1, 1.2], 12)
    assert spans(well.case(impedance=image), "microannulus") == near((60, 80))
