import numpy as np
import pytest

from cemcore.domain.settings import Setting
from cemcore.readers import LogOptions, case_from_arrays, merge_cases
from tests.readers.small_files import contents, las_text


def log(top, bottom, *names, gain=1, step=0.5, settings=()):
    depth = np.arange(top, bottom + step / 2, step)
    curve = gain * depth / 10
    channels = {name: np.column_stack([curve, curve]) if name in ("AIBK", "VDL") else curve for name in names}
    return case_from_arrays("A", depth, channels, depth_unit="m", options=LogOptions(settings=settings))


def test_the_same_data_again_adds_nothing(read):
    existing = read(las_text())
    assert merge_cases(existing, read(las_text())) is existing
    assert merge_cases(existing, read("Depth (m),CBL\n1500.5,12.50001\n1501,3.25\n", "part.csv")) is existing


def test_another_source_is_added_and_its_own_gamma_ray_kept_without_a_role():
    ultrasonic = log(10, 20, "AIBK", "GR", gain=2, step=0.25)
    merged = merge_cases(log(10, 20, "CBL", "GR"), ultrasonic)
    assert [(each.name, each.role, len(each.depth_m)) for each in merged.channels] == [
        ("CBL", "amplitude", 21),
        ("GR", "gamma", 21),
        ("AIBK", "impedance", 41),
        ("GR:2", None, 41),
    ]
    assert merge_cases(merged, ultrasonic) is merged


@pytest.mark.parametrize("top", [15, 20, 20.5])
def test_more_depths_extend_the_channels(top):
    merged = merge_cases(log(10, 20, "CBL", "VDL"), log(top, 30, "CBL", "VDL"))
    assert contents(merged) == contents(log(10, 30, "CBL", "VDL"))
    assert merged.channels[0].depth_m is merged.channels[1].depth_m


def test_a_gap_can_be_filled_later():
    gapped = merge_cases(log(30, 40, "CBL"), log(10, 20, "CBL"))
    assert contents(merge_cases(gapped, log(20.5, 29.5, "CBL"))) == contents(log(10, 40, "CBL"))


@pytest.mark.parametrize(
    "new",
    [
        log(10, 20, "CBL", gain=2),
        log(15, 30, "CBLF", "AIBK", gain=2),
        log(12.25, 18.25, "CBL"),
        log(12, 12.5, "CBL", gain=2),
        log(10, 20, "GR", gain=2),
    ],
)
def test_a_role_filled_over_the_same_depths_by_other_data_is_another_log(new):
    assert merge_cases(log(10, 20, "CBL", "GR"), new) is None


def test_waveforms_with_other_timing_are_not_joined():
    upper, lower = (log(top, top + 5, "VDL", settings=(Setting("sample_us", top),)) for top in (10, 20))
    assert merge_cases(upper, lower) is None


def test_another_section_keeps_its_own_casing():
    upper = log(10, 20, "CBL", settings=(Setting("casing_od_in", 9.625, "header"),))
    lower = log(30, 40, "CBL", settings=(Setting("casing_od_in", 7, "header"),))
    for merged in (merge_cases(upper, lower), merge_cases(lower, upper)):
        assert merged.setting_at("casing_od_in", np.array([10, 20, 30, 40])).tolist() == [9.625, 9.625, 7, 7]


def test_a_new_header_never_overrules_the_user_but_the_user_can():
    existing = log(10, 20, "CBL", settings=(Setting("casing_od_in", 7),))
    header = log(30, 40, "CBL", settings=(Setting("casing_od_in", 5, "header"),))
    assert merge_cases(existing, header).setting_at("casing_od_in", np.array([35])).tolist() == [7]
    assert merge_cases(existing, existing) is existing
    corrected = merge_cases(existing, log(10, 20, "CBL", settings=(Setting("casing_od_in", 5),)))
    assert corrected.holding("casing_od_in", 0).value == 5


def test_a_third_section_can_return_to_the_casing_of_the_first():
    first, second, third = (
        log(top, top + 10, "CBL", settings=(Setting("casing_weight_lb_ft", weight, "header"),))
        for top, weight in ((10, 47), (30, 53.5), (50, 47))
    )
    merged = merge_cases(merge_cases(first, second), third)
    assert merged.setting_at("casing_weight_lb_ft", np.array([15, 35, 55])).tolist() == [47, 53.5, 47]
