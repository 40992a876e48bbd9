import pytest

from cemcore.domain.errors import InputError
from cemcore.simulate import WellPlan, random_plan


def test_an_override_leaves_unrelated_draws_alone():
    drawn, changed = random_plan(3), random_plan(3, gain=7.0, sample_us=10.0)
    assert (changed.gain, changed.sample_us) == (7.0, 10.0)
    assert (changed.casing_od_in, changed.class_shares) == (drawn.casing_od_in, drawn.class_shares)


def test_overrides_carry_into_what_depends_on_them():
    plan = random_plan(3, casing_od_in=7.0, calibration=1.0, slurry="foam")
    assert plan.free_pipe_mv == 62
    assert plan.fluid_mrayl < plan.solid_mrayl < plan.cement_mrayl < 3.5
    assert plan.full_bond_mv > random_plan(3, casing_od_in=7.0, calibration=1.0, slurry="neat").full_bond_mv


def test_only_a_well_with_free_pipe_is_drawn_with_a_dry_top():
    plans = [random_plan(seed) for seed in range(60)]
    assert {(plan.dry_m > 0, 1 in plan.classes) for plan in plans} == {(False, False), (False, True), (True, True)}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"rows": 50}, "needs 20 m"),
        ({"rows": 200, "dry_m": 25}, "needs 20 m"),
        ({"step_m": 2}, "step_m must be from 0.01 to 0.5, not 2"),
        ({"class_shares": (1, 1)}, "five weights"),
        ({"class_shares": (0, 0, 0, 0, 0)}, "five weights"),
        ({"slurry": "sand"}, "neat, light, foam"),
        ({"has_amplitude": False, "has_waveform": False, "has_ultrasonic": False}, "needs an amplitude"),
    ],
)
def test_an_impossible_plan_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        WellPlan(**fields)
