"""Arrays from columns, roles, units and header settings."""

import numpy as np
import pytest

from cemcore.domain.errors import InputError
from cemcore.domain.settings import Setting
from cemcore.readers import LogOptions, case_from_arrays, with_roles
from tests.readers.small_files import las_text, said


def case_of(channels, **options):
    rows = len(next(iter(channels.values())))
    return case_from_arrays("A", np.arange(rows), channels, depth_unit="m", options=LogOptions(**options))


def settings_of(case):
    return {setting.key: setting.value for setting in case.settings}


@pytest.mark.parametrize(
    ("pattern", "numbers", "name", "role"),
    [
        ("VDL[{}]", range(512), "VDL", "waveform"),
        ("AMPS{}", range(1, 17), "AMPS", "sectors"),
        ("ATC{}", range(1, 7), "ATC", "sectors"),
        ("ABDC{}M", range(1, 17), "ABDCM", None),
        ("AIBK_{:03}", range(0, 360, 5), "AIBK", "impedance"),
        ("{}", range(0, 360, 10), "ARRAY", None),
    ],
)
def test_numbered_columns_are_one_array_in_numeric_order(read, pattern, numbers, name, role):
    columns = sorted((pattern.format(number), str(place / 64)) for place, number in enumerate(numbers))
    headers, cells = zip(*columns, strict=True)
    (channel,) = read(f"Depth (m),{','.join(headers)}\n5,{','.join(cells)}\n", "log.csv").channels
    assert (channel.name, channel.role) == (name, role)
    assert channel.values.tolist() == [[place / 64 for place in range(len(numbers))]]


@pytest.mark.parametrize("names", [["TT1", "TT2"], [f"TT{i}" for i in range(1, 9)], [f"R{2**i}" for i in range(9)]])
def test_curves_that_only_have_numbers_stay_curves(names):
    assert [each.name for each in case_of({name: [300] for name in names}).channels] == names


def test_a_missing_column_keeps_its_place_in_the_array():
    case = case_of({f"AMPS{i}": [i] for i in (1, 2, 4, 5, 6)})
    np.testing.assert_array_equal(case.channel("sectors").values, [[1, 2, np.nan, 4, 5, 6]])


@pytest.mark.parametrize("pattern", ["{}", "VDL_{}", "{} us", "VDL {}us"])
def test_numeric_headers_give_the_timing(read, pattern):
    headers = ",".join(pattern.format(time) for time in np.arange(200, 1200, 2.5))
    case = read(f"Depth (m),{headers}\n5{',1' * 400}\n", "log.csv")
    assert case.channel("waveform").width == 400
    assert settings_of(case) == {"sample_us": 2.5, "delay_us": 200}


def test_a_waveform_in_counts_keeps_values_that_look_like_nulls():
    waveform = np.tile(np.arange(-10_000, 10_000, dtype=np.int16).reshape(40, 500), (30, 1))
    waveform[7] = -999
    case = case_of({"VDL": waveform})
    assert np.isnan(case.channel("waveform").values).sum(axis=1).tolist() == [500 * (row == 7) for row in range(1200)]
    assert "sample interval is not stated" in said(case)


def test_roles_go_by_name_and_shape_and_not_by_unit():
    curve, array = [1.0, 5.0], np.ones((2, 180))
    case = case_of({"CCL (mV)": curve, "HRTT": array, "WF2": array, "WF1": array, "AIBK": curve, "cblf": curve})
    assert {each.name: each.role for each in case.channels if each.role} == {
        "CCL": "collars",
        "WF1": "waveform",
        "cblf": "amplitude",
    }


@pytest.mark.parametrize(
    "channel", [{"CBL": [0, 0]}, {"CBL": [0.002, 0.05]}, {"CBL": [-999.25] * 2}, {"CBL (dB/ft)": [2, 9]}]
)
def test_a_cbl_that_is_no_amplitude_is_not_graded(channel):
    case = case_of(channel)
    assert case.sources == ()
    assert "Not used as the amplitude" in said(case)
    assert "Imported as curves only" in said(case)


def test_a_dead_channel_gives_way_to_a_live_one():
    assert case_of({"CBL": [0, 0], "AMP3FT": [5, 6]}).channel("amplitude").name == "AMP3FT"


def test_channels_with_a_role_are_put_into_our_units():
    case = case_of({"TT (ms)": [0.25], "AIBK (kg/m2/s)": [[2e6, 6e6]], "CBL (V)": [0.05], "X (ms)": [0.25]})
    assert [each.unit for each in case.channels] == ["µs", "MRayl", "mV", "ms"]
    np.testing.assert_allclose(np.hstack([each.values.ravel() for each in case.channels]), [250, 2, 6, 50, 0.25], 1e-6)


def test_an_impedance_in_an_unstated_unit_needs_believable_values_or_a_correction():
    assert case_of({"AIBK": [[2, 6]]}).channel("impedance").unit == "MRayl"
    assert case_of({"AIBK": [[2e3, 6e3]]}).channel("impedance") is None
    corrected = case_of({"AIBK": [[2e3, 6e3]]}, units={"aibk": "kRayl"})
    np.testing.assert_allclose(corrected.channel("impedance").values, [[2, 6]], 1e-6)


def test_roles_can_be_changed_afterwards():
    case = case_of({"CBL": [5], "GR": [50], "T (ms)": [0.25], "MAP": [[1, 2]]})
    changed = with_roles(case, {"amplitude": "GR", "transit_time": "T"})
    assert [each.role for each in changed.channels] == [None, "amplitude", "transit_time", None]
    assert with_roles(changed, {"transit_time": "T"}).channel("transit_time").values.tolist() == [250]
    assert with_roles(case, {"amplitude": None}).sources == ()
    assert case_of({"CBL": [5]}, roles={"amplitude": None}).sources == ()


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"amplitude": "NONE"}, "no channel 'NONE'. The channels are CBL, MAP, DEAD"),
        ({"bond": "CBL"}, "no role 'bond'"),
        ({"amplitude": "MAP"}, "must be a single curve"),
        ({"waveform": "CBL"}, "must be an array"),
        ({"amplitude": "DEAD"}, "measured nothing"),
        ({"amplitude": "CBL", "gamma": "CBL"}, "cannot be both"),
    ],
)
def test_a_role_that_cannot_be_is_refused(roles, message):
    with pytest.raises(InputError, match=message):
        with_roles(case_of({"CBL": [5], "MAP": [[1, 2]], "DEAD": [0]}), roles)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("CSIZ.MM 177.8 :\nCWEI.KG/M 43.157 :", {"casing_od_in": 7, "casing_weight_lb_ft": 29}),
        (
            "CSIZ.IN 9 5/8 :\nCBRA.MV 51 :\nMSA.MV 2,5 :",
            {"casing_od_in": 9.625, "free_pipe_mv": 51, "full_bond_mv": 2.5},
        ),
        ("CSIZ.IN 0 :\nCWEI. -999.25 :\nTHNO.IN n/a :\nCBL.M 1200 :\nDSIN.US 10 :", {}),
        ("CBRA.MV 5 :\nMSA.MV 50 :", {}),
        ("CSIZ.IN 7 :\nCSIZ.IN 9.625 :", {}),
    ],
)
def test_only_believable_header_values_become_settings(read, parameters, expected):
    case = read(las_text(parameters=parameters + "\n"))
    assert settings_of(case) == pytest.approx(expected, abs=0.001)
    assert all(setting.origin == "header" for setting in case.settings)


def test_the_users_setting_comes_after_the_headers(read):
    case = read(las_text(parameters="CSIZ.IN 7 :\n"), settings=(Setting("casing_od_in", 5.5),))
    assert [(each.value, each.origin) for each in case.settings] == [(7, "header"), (5.5, "user")]


@pytest.mark.parametrize(("width", "expected"), [(50, {"sample_us": 10}), (100, {"sample_us": 5}), (70, {})])
def test_dsin_is_compared_with_dwco(read, width, expected):
    curves = ("DEPT.M", *(f"VDL[{i}]." for i in range(width)))
    assert settings_of(read(las_text([range(width + 1)], curves, parameters="DSIN.US 10 :\nDWCO. 50 :\n"))) == expected


def test_the_headers_timing_does_not_pass_to_another_waveform():
    timing = (Setting("sample_us", 5, "header"),)
    case = case_of({"VDL": np.ones((1, 500)), "WF1": np.ones((1, 250))}, settings=timing)
    assert with_roles(case, {"waveform": "WF1"}).settings == ()
