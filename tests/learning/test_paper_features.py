from dataclasses import replace

import numpy as np
import pytest

from cemcore.domain.cases import Case, Channel
from cemcore.domain.settings import Setting
from cemcore.learning.methods.paper_features import paper_features


def case_of(role, depth_m, values):
    return Case("A", "A", (Channel("X", "", np.array(depth_m, float), np.array(values, np.float32), role),))


FREE = [0, 4, 6, 0, -8, 8, -6, -4]  # "high" is 2, so the gate is samples 1 and 2
BONDED = [3, 1, 0, -5, -1, -1, 0, 3]
NULL = [np.nan] * 8


@pytest.mark.parametrize("baseline", [0, 128])
def test_vdl_features_worked_by_hand(baseline):
    traces = np.add([FREE, BONDED, BONDED, BONDED, NULL, BONDED], baseline)
    sonic = paper_features(case_of("waveform", [10, 10.5, 11, 11.5, 12, 14.2], traces))["sonic"]
    assert sonic.columns[2:] == ["depth", "first_peak", "hist1", "hist2", "hist3", "hist4", "peaks_intensity"]
    assert sonic.row(0) == (10, None, 10.5, 6, 3 / 16, 3 / 16, 7 / 16, 3 / 16, (14 + 6) / 2)
    assert sonic.row(1) == (11, None, 11.5, 1, 1 / 8, 2 / 8, 5 / 8, 0, 6)  # a run never spans two traces
    assert sonic["reason"].to_list() == [None, None, "no data", "no data", None]


def test_a_flat_waveform_gives_finite_features():
    sonic = paper_features(case_of("waveform", [0, 1], np.zeros((2, 8))))["sonic"]
    assert np.isfinite(sonic.drop("reason").to_numpy()).all()


@pytest.mark.parametrize(("role", "values"), [("amplitude", [50, 60]), ("waveform", [NULL, NULL])])
def test_no_waveform_no_sonic_features(role, values):
    assert paper_features(case_of(role, [0, 1], values)) == {}


def test_ultrasonic_features_of_free_pipe_a_channel_and_good_cement():
    impedance = np.full((192, 64), 6.0)
    impedance[:64], impedance[64:128, -1] = 1.5, 1.5
    case = case_of("impedance", np.arange(192) * 5 / 32, impedance)
    features = paper_features(case)["ultrasonic"].drop("top_m", "reason")
    assert features.row(5) == pytest.approx((5.5, 2, *[1] * 7))
    assert features.row(15) == pytest.approx((15.5, 1, *(64 / size for size in (2, 3, 4, 6, 8, 12, 16))))
    assert features.row(25) == (25.5, 0, *[1] * 7)
    assert np.flatnonzero(features["dimension"]).max() == 21  # the window reaches 2 m above its metre

    light_cement = replace(case, settings=(Setting("solid_mrayl", 1.2),))
    assert not paper_features(light_cement)["ultrasonic"]["dimension"].sum()


def test_a_window_does_not_reach_across_a_gap():
    depth_m = np.r_[0:6:0.125, 20:26:0.125]
    features = paper_features(case_of("impedance", depth_m, np.outer(depth_m < 10, np.full(36, 6))))["ultrasonic"]
    assert features["dimension"][:6].sum() == 0
    assert features.filter(reason="no data")["top_m"].to_list() == list(range(6, 20))
