"""What the cement job should read, and how the sonic log and the map are graded by it."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore.domain.cases import Case
from cemcore.domain.prints import Traced
from cemcore.domain.settings import Setting, reference_at
from cemcore.learning.physics import assess
from cemcore.signals.expected import full_bond_share, slurry_impedance
from cemcore.signals.populations import Survey
from tests.diagnosing import diagnosed, judged
from tests.synthetic import CURVES, FULL, TOP_M, Well, by_bed, impedance, reference, rows_of, rules_grades, user

CASING = user(casing_od_in=7, casing_weight_lb_ft=32)
LEAD, TAIL = user(slurry_density_sg=1.5), user(slurry_density_sg=1.9)
LEAD_DAMPING = 0.55  # of the decibels that leave 5% of free pipe, so that a full ring leaves 19%
MAP = ("impedance",)


def job(*settings):
    return Case("", "", (), settings=settings)


def test_a_lighter_slurry_a_thicker_wall_and_a_heavier_mud_all_read_louder():
    lead, tail = (full_bond_share(job(*CASING, *slurry), 0) for slurry in (LEAD, TAIL))
    assert (59 * lead.value, 59 * tail.value) == pytest.approx((11.5, 3.5), abs=0.1)
    assert tail.low < tail.value < tail.high < lead.low
    assert full_bond_share(job(*TAIL, *user(casing_od_in=7, casing_weight_lb_ft=23)), 0).value < tail.low
    in_mud = full_bond_share(job(*CASING, *TAIL, *user(fluid_density_sg=1.8)), 0)
    assert (in_mud.low, in_mud.value) == (tail.low, tail.value)
    assert in_mud.high > 1.3 * tail.high


def test_a_strength_serves_for_a_density_and_the_range_takes_in_both():
    weak = user(slurry_strength_mpa=7)
    assert slurry_impedance(job(*weak), 0).value == pytest.approx(slurry_impedance(job(*LEAD), 0).value, rel=0.05)
    both = slurry_impedance(job(*weak, *TAIL), 0)
    assert (both.low, both.high) == (slurry_impedance(job(*weak), 0).low, slurry_impedance(job(*TAIL), 0).high)


@pytest.mark.parametrize(
    ("settings", "origin", "wanted"),
    [
        (CASING, "assumed", "the slurry density"),
        (TAIL, "expected", "the casing size and weight"),
        ((*TAIL, CASING[0]), "expected", "the casing weight"),
        ((*TAIL, *CASING), "expected", ""),
    ],
)
def test_the_full_bond_names_the_fact_that_it_lacks(settings, origin, wanted):
    full = reference(Well((0, 0.5), CURVES, settings=settings).case(), FULL)
    assert (full.origin, full.wanted) == (origin, wanted)


def test_each_slurry_is_graded_against_its_own_full_bond():
    well = Well((0, LEAD_DAMPING, LEAD_DAMPING, 0.95), CURVES, settings=CASING)
    assert by_bed(rules_grades(well.case())) == [1, 4, 4, 5]
    slurries = (replace(LEAD[0], bottom_m=TOP_M + 80), replace(TAIL[0], top_m=TOP_M + 80))
    case = replace(well, settings=(*CASING, *slurries)).case()
    assert by_bed(rules_grades(case)) == [1, 5, 3, 5]
    assert [judged(case, (TOP_M + top, TOP_M + top + 40)).verdict for top in (40, 80)] == ["meets_rule", "fails_rule"]
    expected = [reference_at(assess(case).references, "slurry_mrayl", TOP_M + depth).value for depth in (60, 100)]
    assert expected == [3.6, 6.2]


def test_a_slurry_that_is_entered_too_light_does_not_pass_a_partial_ring_beside_a_full_one():
    case = Well((0, 0.5, 0.75), CURVES, settings=(*CASING, *LEAD)).case()
    assert judged(case, (TOP_M + 40, TOP_M + 80)).verdict != "meets_rule"


@pytest.mark.parametrize(("best", "verdict"), [(1.05, "meets_rule"), (1.6, "fails_rule")])
def test_a_thin_wall_is_held_to_less_only_if_the_tool_seems_to_have_a_floor(best, verdict):
    well = Well((0, 1.05, best, best), CURVES, settings=(*TAIL, *user(casing_od_in=7, casing_wall_in=0.25)))
    noise = np.random.default_rng(0).normal(0, 0.03, len(well.depth))
    case = well.case(amplitude=62 * 0.05**well.coverage * (1 + noise))
    assert judged(case, (TOP_M + 40, TOP_M + 80)).verdict == verdict


def test_a_typed_full_bond_keeps_the_range_that_the_job_gives():
    settings = (*CASING, *TAIL)
    unaided = reference(Well((0, 0.5), CURVES, settings=settings).case(), FULL)
    typed = reference(Well((0, 0.5), CURVES, settings=(*settings, *user(full_bond_mv=9))).case(), FULL)
    assert (typed.expected_low, typed.expected_high) == unaided.range


@pytest.fixture
def noisy_lead(monkeypatch):
    """A lead of about 3.2 MRayl. As on the real maps, no peak of it is found."""
    monkeypatch.setattr(Survey, "light_cement", lambda self, fluid: None)
    well = Well((0, 0, 0, 1), MAP, fluid=(1.9, 0.3), cement=(5.5, 0.8))
    patches = np.random.default_rng(0).normal(0, 0.2, (len(well.depth) // 4 + 1, 12)).repeat(4, 0).repeat(6, 1)
    lead = well.within((40, 120)) * np.interp(well.depth - TOP_M, [40, 120], [1.2, 1.4])
    return well, impedance(well) + patches[: len(well.depth)] + lead[:, None]


def test_solid_all_round_is_never_free_pipe_and_is_cement_where_the_slurry_is_that_light(noisy_lead):
    well, image = noisy_lead
    unknown = well.case(impedance=image)
    assert rows_of(rules_grades(unknown, "ultrasonic"), 42, 118)["predicted"].min() >= 3
    zone = (TOP_M + 42, TOP_M + 118)
    assert (judged(unknown, zone).verdict, judged(unknown, zone).step.action) == (
        "cannot_tell",
        "Enter the slurry density",
    )
    light, heavy = (replace(well, settings=user(slurry_density_sg=sg)).case(impedance=image) for sg in (1.45, 1.9))
    assert by_bed(rules_grades(light, "ultrasonic")) == [1, 5, 5, 5]
    assert [judged(case, zone).verdict for case in (light, heavy)] == ["meets_rule", "fails_rule"]


def test_a_smooth_light_cement_is_no_mud_once_its_slurry_is_known_and_a_stated_mud_is_no_cement():
    well = Well((1, 1), MAP, cement=(2.95, 0.35))
    assert by_bed(rules_grades(well.case(), "ultrasonic")) == [1, 1]
    light = replace(well, settings=user(slurry_density_sg=1.4))
    assert by_bed(rules_grades(light.case(), "ultrasonic")) == [5, 5]
    in_mud = replace(light, settings=(*light.settings, Setting("fluid_density_sg", 2.0)))
    assert by_bed(rules_grades(in_mud.case(), "ultrasonic")) == [1, 1]


def test_a_map_from_a_print_is_in_doubt_by_half_a_step_of_its_legend():
    case = Well((1, 1), MAP).case()
    printed = replace(case, channels=(replace(case.channels[0], traced=Traced(0.5, 0, 8)),))
    assert [reference(each, "cement_mrayl").range for each in (case, printed)] == [(3.3, 3.5), (3.15, 3.65)]


def test_the_weight_of_the_casing_above_is_not_that_of_a_liner():
    case = job(*TAIL, *user(casing_od_in=9.625, casing_weight_lb_ft=47), Setting("casing_od_in", 7, top_m=2000))
    assert [full_bond_share(case, depth_m).wanted for depth_m in (1000, 2500)] == ["", "the casing weight"]


def test_full_rings_set_the_full_bond_of_their_own_slurry_only():
    slurries = (replace(LEAD[0], bottom_m=TOP_M + 80), replace(TAIL[0], top_m=TOP_M + 80))
    well = Well((0, LEAD_DAMPING, 1, 1), CURVES, settings=(*CASING, *slurries))
    tail_only = np.where(well.within((80, 160))[:, None], impedance(well), np.nan)
    found = assess(well.case(impedance=tail_only)).references
    assert [reference_at(found, FULL, TOP_M + depth).origin for depth in (60, 120)] == ["expected", "measured"]


def test_a_full_bond_with_a_slipped_decimal_point_passes_nothing():
    verdict = judged(Well((0, 0.5), CURVES, settings=user(full_bond_mv=30)).case(), (TOP_M + 40, TOP_M + 80))
    assert (verdict.verdict, verdict.step.action) == ("cannot_tell", "Give the reason")


def test_the_learner_is_shown_a_light_cement_that_no_threshold_finds_and_what_its_job_expects(noisy_lead):
    well, image = noisy_lead
    unknown, known = (replace(well, settings=each).case(impedance=image) for each in ((), LEAD))
    features = assess(unknown).features["ultrasonic"]
    assert rows_of(features, 45, 110)["context"].max() < 0.7 < 0.95 < rows_of(features, 45, 110)["own_cover"].min()
    assert rows_of(features, 0, 30)["own_cover"].max() < 0.1
    assert features["expected_mrayl"].is_null().all()
    assert assess(known).features["ultrasonic"]["expected_mrayl"].unique().to_list() == [pytest.approx(3.6)]


@pytest.mark.parametrize(("scatter", "verdict"), [(0.01, "meets_rule"), (0.1, "cannot_tell")], ids=["floor", "partial"])
def test_thin_casing_passes_at_the_tools_floor_only_if_the_curve_flattens_there(scatter, verdict):
    well = Well((0, 0.5, 0.5, 1, 1), CURVES, settings=(*user(casing_od_in=4.5, casing_weight_lb_ft=11.6), *TAIL))
    beds = np.where(well.coverage == 1, scatter, 0.1 * (well.coverage > 0)) * np.sin(well.depth)
    amplitude = well.case().channel("amplitude").values * np.exp(beds) * np.where(well.coverage == 1, 0.8, 1)
    assert judged(well.case(amplitude=amplitude), (1130, 1190)).verdict == verdict


def test_mud_solids_do_not_raise_the_top_of_cement_where_a_slurry_was_only_meant_to_be():
    well = Well((0, 0.55, 0.55, 1), MAP, cement=(3.1, 0.2), settings=LEAD)
    image = impedance(well) + 3 * (well.coverage == 1)[:, None]
    assert diagnosed(well.case(impedance=image)).top_of_cement.depth_m == pytest.approx(TOP_M + 120, abs=1)
