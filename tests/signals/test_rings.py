"""The map bears on the two sonic references, and must never talk bad cement up."""

import numpy as np
import pytest

from cemcore.learning.physics import assess
from tests.synthetic import (
    CURVES,
    FREE,
    FULL,
    STAIRS,
    WAVEFORM,
    Well,
    by_bed,
    impedance,
    reference,
    rules_grades,
    spans,
    user,
)

LIGHT = (3.4, 0.6)
DAMPING = 0.68  # of the decibels that neat cement takes, so that full bond is 13% of free pipe


def light_sonic(beds, **changes):
    return Well(tuple(DAMPING * each for each in beds), CURVES, **changes)


def with_map(well, beds, **materials):
    return well.case(impedance=impedance(Well(beds, **materials)))


def test_light_cement_is_graded_against_what_its_full_rings_read():
    case = with_map(light_sonic(STAIRS), STAIRS, cement=LIGHT)
    full = reference(case, FULL)
    assert (full.origin, full.value) == ("measured", pytest.approx(62 * 0.05**DAMPING, rel=0.05))
    assert by_bed(rules_grades(case)) == [1, 2, 3, 4, 5]
    assert spans(case, "microannulus") == []


def test_a_micro_annulus_in_light_cement_is_found_and_does_not_set_the_level():
    case = with_map(light_sonic((0, 1, 0.66, 1)), (0, 1, 1, 1), cement=LIGHT)
    assert by_bed(rules_grades(case)) == [1, 5, 4, 5]
    assert spans(case, "microannulus") == [(80, 120)]


def test_the_level_of_a_light_lead_does_not_flatter_a_poor_neat_tail():
    beds = (0, 1, 0.35, 0.7)
    well = Well((0, DAMPING, 0.35, 0.7), CURVES)
    image = np.where(well.within((0, 80))[:, None], impedance(Well(beds, cement=LIGHT)), impedance(Well(beds)))
    case = well.case(impedance=image)
    assert by_bed(rules_grades(case)) == [1, 5, 2, 4]
    assert [each.origin for each in assess(case).references if each.key == FULL] == ["measured", "assumed"]


@pytest.mark.parametrize(("bond", "cement", "grade"), [(0.35, LIGHT, 2), (0.7, (6, 0.55), 4)])
def test_full_rings_that_are_too_loud_for_their_impedance_set_nothing(bond, cement, grade):
    case = with_map(Well((0, bond, bond), CURVES), (0, 1, 1), cement=cement)
    assert reference(case, FULL).origin == "assumed"
    assert by_bed(rules_grades(case)) == [1, grade, grade]


def test_the_users_full_bond_wins_over_the_map():
    case = with_map(light_sonic((0, 1), settings=user(full_bond_mv=3.1)), (0, 1), cement=LIGHT)
    assert by_bed(rules_grades(case)) == [1, 4]


def test_poor_cement_at_the_top_is_not_free_pipe_if_the_map_shows_it():
    well = Well((0.2, 0.5, 0.7, 1), ("amplitude",), free_mv=72)
    assert reference(well.case(), FREE).value < 55
    assert reference(with_map(well, well.beds), FREE).value == pytest.approx(72, rel=0.05)


def test_the_gain_of_a_waveform_with_no_free_pipe_is_judged_from_the_map():
    well = Well((0.3, 0.5, 0.7, 1), WAVEFORM)
    free = reference(with_map(well, well.beds), FREE)
    assert (free.origin, "map" in free.note) == ("assumed", True)
    assert free.value == pytest.approx(reference(Well(roles=WAVEFORM).case(), FREE).value, rel=0.1)
