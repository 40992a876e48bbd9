from dataclasses import replace

import numpy as np
import pytest

from cemcore.simulate import WellPlan, simulate_well

SCENARIOS = ("wide_channel", "narrow_channel", "galaxy", "fast_formation", "microannulus", "eccentering", "bad_data")
PLAN = WellPlan(
    top_m=1000,
    rows=2001,
    step_m=0.2,
    class_shares=(1, 0, 0, 0, 1),
    has_waveform=False,
    has_ultrasonic=False,
    **{f"{name}_share": 0 for name in SCENARIOS},
)


def amplitude(top_m, bottom_m, **traits):
    channel = simulate_well(replace(PLAN, **traits)).case.channel("amplitude")
    return channel.values[(channel.depth_m >= top_m) & (channel.depth_m < bottom_m)]


@pytest.mark.parametrize(
    ("trait", "depths", "factor"),
    [
        ({"drift_per_km": -0.15}, (1180, 1195), 0.97),
        ({"bump": 0.2}, (1025, 1045), 1.2),
        ({"sag": 0.3}, (1095, 1145), 0.7),
        ({"lead_share": 0.5}, (1210, 1290), 1.8),
    ],
)
def test_a_trait_changes_the_amplitude_where_it_lies(trait, depths, factor):
    assert np.median(amplitude(*depths, **trait) / amplitude(*depths)) == pytest.approx(factor, rel=0.03)


def test_a_fade_builds_up_and_a_silent_bed_has_negative_samples():
    fade = [np.median(amplitude(top_m, top_m + 10, fade_m=100)) for top_m in range(1200, 1300, 20)]
    assert fade == sorted(fade, reverse=True)
    assert fade[2] > 0.3 * PLAN.free_pipe_mv
    silent = amplitude(1385, 1395, silent_m=30)
    assert silent.min() < 0 < np.median(silent) < 0.1


def test_a_standing_tool_repeats_itself_on_a_slack_cable_and_is_invalid():
    well = simulate_well(replace(PLAN, standing_m=8, has_tension=True))
    tension = well.case.channel("tension").values
    assert len(set(well.case.channel("amplitude").values[-40:])) == 1
    assert tension[-30:].max() < tension[-200:-45].min()
    assert well.truth.segments.filter(valid=False)["top_m"].min() == 1392
