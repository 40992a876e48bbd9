"""DLIS and LIS."""

import numpy as np
import pytest
from dlisio import common

from cemcore.domain.errors import InputError
from cemcore.readers import LogOptions, list_passes, read_log
from cemcore.simulate import WellPlan, simulate_well
from tests import dlis_files
from tests.readers.small_files import contents, lis_bytes, said, write_dlis


def frame(top, bottom, *names, step=0.5):
    depth = np.arange(top, bottom + step, step)
    return [("TDEP", "m", depth), *((name, "", depth / 10) for name in names)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.dlis"


def test_each_channel_keeps_its_own_frames_depth(path):
    upward = [("TDEP", "0.1 in", np.float32([120060, 120000])), ("VDL", "", np.int16([[1, 32767], [3, 4]]))]
    mapped = [("TDEP", "m", np.float32([304.9, 305.1])), ("AIBK", "", np.float32([[2, 6], [3, 7]]))]
    case = read_log(write_dlis(path, [upward, mapped], parameters=[("CSIZ", 177.8, "mm"), ("DSIN", 10.0, "us")]))
    assert contents(case) == {
        "VDL": ("waveform", [304.8, 304.9524], [[3, 4], [1, 32767]]),
        "AIBK": ("impedance", [304.9, 305.1], [[2, 6], [3, 7]]),
    }
    assert [(each.key, each.value) for each in case.settings] == [("casing_od_in", 7), ("sample_us", 10)]


def test_the_default_is_the_longest_pass_with_cement_channels(path):
    write_dlis(path, [frame(0, 90, "GR")], [frame(10, 20, "CBL")], [frame(10, 50, "CBL"), frame(10, 50, "GR")])
    assert [(p.top_m, p.bottom_m, p.channels, p.has_cement, p.is_default) for p in list_passes(path)] == [
        (0, 90, ("GR",), False, False),
        (10, 20, ("CBL",), True, False),
        (10, 50, ("CBL", "GR"), True, True),
    ]
    case = read_log(path)
    assert "Read pass 3, the longest with cement channels" in said(case)
    assert case.channels[0].depth_m is case.channels[1].depth_m
    assert read_log(path, LogOptions(pass_number=2)).channel("amplitude").depth_m[-1] == 20


def test_a_repeat_frame_beside_the_main_one_is_another_pass(path):
    write_dlis(path, [frame(10, 20, "CBL"), frame(0, 50, "CBL"), frame(0, 50, "GR", step=0.25)])
    assert [(p.bottom_m, p.channels) for p in list_passes(path)] == [(50, ("CBL", "GR")), (20, ("CBL",))]


def test_a_frame_with_no_rows_is_passed_over(path):
    content = write_dlis(path, [frame(0, 5, "CBL"), frame(0, 5, "GR")]).read_bytes()
    path.write_bytes(content.replace(b"FRAME1", b"FRAME9", 1))  # the rows no longer belong to the frame
    assert [each.name for each in read_log(path).channels] == ["CBL"]


def test_a_channel_listed_twice_is_kept_twice(path):
    content = write_dlis(path, [[*frame(10, 11, "CBL"), ("CBX", "", [7.0, 8, 9])]]).read_bytes()
    path.write_bytes(b"CBL".join(content.rsplit(b"CBX", 1)))
    case = read_log(path)
    assert [(each.name, each.role) for each in case.channels] == [("CBL", "amplitude"), ("CBL:2", None)]
    assert case.channels[1].values.tolist() == [7, 8, 9]


def test_a_frame_indexed_by_time_uses_its_depth_channel(path):
    timed = [("TIME", "s", [0.0, 1, 2]), ("TDEP", "m", [12.0, 11, 10]), ("CBL", "mV", [1.0, 2, 3])]
    station = [("TIME", "s", [0.0, 1, 2]), ("TENS", "", [5.0, 5, 5])]
    case = read_log(write_dlis(path, [timed, station]))
    assert contents(case)["CBL"] == ("amplitude", [10, 11, 12], [3, 2, 1])
    assert "Frame FRAME1: Has no depth channel. Skipped" in said(case)


def test_a_faulty_frame_of_other_curves_does_not_keep_the_cement_log_out(path):
    case = read_log(write_dlis(path, [frame(0, 5, "CBL"), [("TDEP", "", [1.0, 2]), ("GR", "", [1.0, 2])]]))
    assert [each.name for each in case.channels] == ["CBL"]
    assert "has no unit" in said(case)


def test_a_given_unit_fills_a_blank_without_overruling_other_frames(path):
    write_dlis(path, [frame(10, 11, "GR"), [("TDEP", "", [10.0, 20]), ("CBL", "", [1.0, 2])]])
    assert [each.depth_m[0] for each in read_log(path, LogOptions(depth_unit="ft")).channels] == [10, 3.048]


def test_the_waveforms_own_axis_comes_before_the_header(path):
    axis = {"spacing": {"value": 0.004, "units": "ms"}, "coordinates": {"value": [0.2, 0.204], "units": "ms"}}
    write_dlis(path, [[*frame(0, 0.5), ("VDL", "", np.ones((2, 2)), axis)]], parameters=[("DSIN", 10.0, "us")])
    assert {each.key: each.value for each in read_log(path).settings} == {"sample_us": 4, "delay_us": 200}


def test_latin_1_is_read_and_dlisios_setting_is_put_back(path):
    content = write_dlis(path, [frame(0, 5, "CBL")], well="Bj?rn").read_bytes()
    path.write_bytes(content.replace(b"Bj?rn", "Bjørn".encode("latin-1")))
    before = common.get_encodings()
    assert read_log(path).well == "Bjørn"
    assert common.get_encodings() == before


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-7], lambda b: b[:80], lambda b: b[:-300] + bytes(300), lambda b: b"DEPT,CBL\n" * 50]
)
def test_a_damaged_dlis_gets_one_plain_message(path, damage):
    path.write_bytes(damage(write_dlis(path, [frame(0, 50, "CBL")]).read_bytes()))
    with pytest.raises(InputError, match=r"^log.dlis: [^\n]*(cut short|no curves)[^\n]*again[^\n]*$"):
        read_log(path)


def test_a_dlis_cut_between_two_rows_is_pointed_out(path):
    content = write_dlis(path, [frame(0, 50, "CBL")]).read_bytes()
    path.write_bytes(content[: content.rindex(b"\xff\x01", 0, len(content) * 3 // 4) - 2])
    assert "the header says 0 to 50" in said(read_log(path))


def test_lis_is_read_around_a_channel_in_a_vendors_own_code(read):
    channels = [("DEPT", ".1IN", 73), ("RAW", "", 234), ("CBL", "MV", 73)]
    case = read(lis_bytes(channels, [(120060, 9, 50), (120000, 9, 5)]), "log.lis")
    assert contents(case) == {"CBL": ("amplitude", [304.8, 304.9524], [5, 50])}
    assert "RAW: Stored in representation code 234" in said(case)


def test_a_file_that_is_not_lis_is_refused(read):
    with pytest.raises(InputError, match=r"^log.lis: "):
        read("A listing, not a log\n" * 20, "log.lis")


def test_a_simulated_well_reads_back_from_dlis(path):
    written = simulate_well(WellPlan(rows=200, ultrasonic_step_m=0.2)).case
    case = read_log(dlis_files.write_dlis(written, path))
    assert case.sources == ("sonic", "ultrasonic")
    for expected in written.channels:
        channel = case.channel(expected.role)
        np.testing.assert_array_equal(channel.values, expected.values)
        np.testing.assert_allclose(channel.depth_m, expected.depth_m, rtol=0, atol=1e-6)
    assert all(case.holding(key, 0).value == written.holding(key, 0).value for key in ("casing_od_in", "sample_us"))
