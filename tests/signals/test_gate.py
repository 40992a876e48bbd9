import numpy as np
import pytest

from tests.synthetic import FREE, WAVEFORM, Well, by_bed, reference, rules_grades, spans


def packets(well, noise):
    """Arrivals that swell as slowly as they fade, with no sharp first break."""
    time = np.arange(0, 1300, well.sample_us)

    def packet(centre_us, khz, width_us):
        age = time - np.reshape(centre_us, (-1, 1))
        return np.exp(-0.5 * (age / width_us) ** 2) * np.sin(2e-3 * np.pi * khz * age)

    off_centre = well.within(well.off_centre)
    traces = (0.05**well.coverage * (1 - 0.5 * off_centre))[:, None] * packet(450 - 12 * off_centre, 20, 45)
    traces += 0.35 * well.coverage[:, None] * packet(680 + 60 * np.sin(well.depth / 5), 14, 55)
    return traces + 0.3 * packet(1100, 9, 70) + np.random.default_rng(0).normal(0, noise, traces.shape)


@pytest.mark.parametrize("noise", [0.003, 0.008])
def test_an_arrival_that_swells_slowly_is_gated_where_cement_can_be_heard(noise):
    well = Well(roles=(), off_centre=(175, 190))
    case = well.case(waveform=packets(well, noise))
    assert reference(case, FREE).origin == "measured"
    assert by_bed(rules_grades(case))[:4] == [1, 2, 3, 4]
    assert spans(case, "eccentering") == [pytest.approx((175, 190), abs=2)]


def test_steady_fast_formation_does_not_set_the_casing_time():
    well = Well((0.7, 1, 1), ("amplitude", *WAVEFORM), fast=(50, 110))
    noise = np.random.default_rng(0).normal(0, 0.5, len(well.depth))
    case = well.case(transit_time=np.where(well.within(well.fast), 248, 275) + noise)
    assert reference(case, "casing_time").value == pytest.approx(275, abs=1)


def test_poor_cement_that_is_early_only_against_stretched_times_is_not_fast_formation():
    well = Well((1, 1, 0.5, 1, 1), ("amplitude", *WAVEFORM), wet_gap=(10, 70))
    noise = np.random.default_rng(0).normal(0, 0.5, len(well.depth))
    case = well.case(transit_time=275 + 12 * well.coverage + noise)
    assert spans(case, "fast_formation") == []


def test_the_tail_of_the_firing_pulse_is_not_the_gate_on_a_finely_sampled_log():
    well = Well(roles=WAVEFORM, clip=1, sample_us=2, step_m=0.05, firing_pulse=True)
    assert by_bed(rules_grades(well.case())) == [1, 2, 3, 4, 5]
