"""The one table of units, the roles that use it, and what else a header gives."""

import numpy as np
import pytest

from cemcore import InputError
from cemcore.detectors.slowness import formation_slowness
from cemcore.domain import units
from cemcore.domain.cases import Case, Channel
from cemcore.domain.zones import Zone
from cemcore.readers import LogOptions, case_from_arrays, list_passes, read_log
from tests.readers.small_files import las_text, said, write_dlis

DEPTH_M = np.arange(100, 300, 0.5)
OFF_CENTRE = DEPTH_M >= 200


def case_of(channels):
    return case_from_arrays("Well", DEPTH_M, channels, depth_unit="m")


def flattered(header, inches_per_unit):
    """Free pipe, and then what looks like good bond only because the tool is 0.4 in off centre."""
    noise = np.random.default_rng(0).normal(1, 0.03, (2, len(DEPTH_M)))
    offset_in = np.where(OFF_CENTRE, 0.4, 0.03) * noise[0]
    return case_of({"CBL (mV)": np.where(OFF_CENTRE, 2, 60) * noise[1], header: offset_in / inches_per_unit})


def verdict(workspace):
    workspace.change_zones("Well", [Zone(210, 290, "Seal")], workspace.zones("Well"))
    return workspace.diagnose("Well").verdicts[0].verdict


@pytest.mark.parametrize(
    ("unit", "inches"), [("ft", 12), ("FEET", 12), ("mm", 1 / 25.4), ("0.1 in", 0.1), ("metres", 39.37)]
)
def test_eccentering_is_stored_in_inches(unit, inches):
    case = flattered(f"ECCE ({unit})", inches)
    assert case.channels[1].unit == "in"
    assert np.median(case.channels[1].values[OFF_CENTRE]) == pytest.approx(0.4, abs=0.01)
    assert "Converted to in" in said(case)


@pytest.mark.parametrize(("header", "inches"), [("ECCE (pies)", 12), ("ECCE (pulg)", 1), ("ECCE", 12), ("ECCE", 1)])
def test_eccentering_in_an_unknown_unit_is_a_finding_and_no_pass(workspace, header, inches):
    assert "ECCE: Has " in said(workspace.add_case(flattered(header, inches)))
    assert verdict(workspace) == "cannot_tell"


def test_a_case_stored_in_feet_and_a_role_given_later_come_out_right(workspace):
    amplitude, offset = flattered("OFFSET (ft)", 12).channels
    workspace.add_case(
        Case("Well", "Well", (amplitude, Channel("OFFSET", "ft", DEPTH_M, offset.values, "eccentering")))
    )
    assert verdict(workspace) == "cannot_tell"
    workspace.set_roles("Well", {"eccentering": None})
    assert not [each for each in workspace.detections("Well") if each.cause == "eccentering"]
    workspace.set_roles("Well", {"eccentering": "OFFSET"})
    assert verdict(workspace) == "cannot_tell"


def test_the_made_up_file_in_feet_is_not_passed(workspace, logs):
    name = workspace.import_log(logs.parent / "cases" / "eccentering-in-feet.csv").case
    assert [each.verdict for each in workspace.diagnose(name).verdicts] == ["cannot_tell"]


@pytest.mark.parametrize("unit", ["us/meter", "µs/m", "USEC/M", "us per metre", "uspm"])
def test_slowness_by_the_metre_is_converted(unit):
    slowness = formation_slowness(case_of({f"DTC ({unit})": np.full(len(DEPTH_M), 180)}))
    assert slowness.values[0] == pytest.approx(54.864)


def test_slowness_in_an_unknown_unit_is_a_finding_and_is_not_used():
    case = case_of({"DTC (us/vara)": np.full(len(DEPTH_M), 180)})
    assert formation_slowness(case) is None
    assert "DTC: Has an unknown unit (us/vara)" in said(case)


@pytest.mark.parametrize(
    ("name", "role", "values", "unit"),
    [("TT", "transit_time", 280 + 0 * DEPTH_M, "us"), ("AIBK", "impedance", np.full((len(DEPTH_M), 36), 3.0), "MRayl")],
)
def test_values_that_fit_stand_in_for_a_missing_unit_but_not_for_an_unknown_one(name, role, values, unit):
    assert case_of({name: values}).channel(role) is not None
    unknown = {f"{name} (counts)": values}
    assert case_of(unknown).channel(role) is None
    assert f"--unit {name}=UNIT" in said(case_of(unknown))
    with pytest.raises(InputError, match="unknown unit"):
        case_from_arrays("Well", DEPTH_M, unknown, depth_unit="m", options=LogOptions(roles={role: name}))
    corrected = case_from_arrays("Well", DEPTH_M, unknown, depth_unit="m", options=LogOptions(units={name: unit}))
    assert corrected.channel(role) is not None


def test_an_unknown_unit_has_no_factor():
    assert units.factor("furlong", units.METRES) is None
    assert units.factor("K/M3", units.GRAMS_PER_CC) == pytest.approx(0.001)


def test_attenuation_and_its_pads_are_stored_by_the_metre():
    ten = np.full(len(DEPTH_M), 10)
    case = case_of({"ATAV (dB/ft)": ten, "TENS (lbf)": ten} | {f"ATC{pad} (DB/F)": ten for pad in range(1, 7)})
    assert [(each.role, each.unit, each.width) for each in case.channels] == [
        ("attenuation", "dB/m", 1),
        ("tension", "lbf", 1),
        ("attenuation_sectors", "dB/m", 6),
    ]
    assert case.channel("attenuation_sectors").values == pytest.approx(32.8084)


def test_attenuation_with_no_unit_is_not_graded():
    case = case_of({"ATAV": np.full(len(DEPTH_M), 10)})
    assert case.channel("attenuation") is None
    assert "cannot show that it is in dB/m" in said(case)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("ZTCM.MRAY 4 :\nZTGS.MRAY 0.4 :\nZMUD. 3.3 :", {"solid_mrayl": 4, "gas_mrayl": 0.4, "mud_mrayl": 3.3}),
        ("ZTCM. 1 :\nZTGS. 1.2 :", {}),
        ("ZTCM. 0 :\nZTGS. 0 :\nZMUD. 0 :", {}),
        ("CSIZ.IN 9.625 :\nCDIA.IN 9.63 :", {"casing_od_in": 9.625}),
        ("CSIZ.IN 0 :\nCDIA.MM 177.8 :\nCSID.IN 6.184 :", {"casing_od_in": 7, "casing_wall_in": 0.408}),
        ("CSID.IN 6.184 :\nTHNO.IN 0.408 :", {"casing_od_in": 7, "casing_wall_in": 0.408}),
        ("CSID.IN 6.184 :\nCWEI.LB/F 29 :", {"casing_od_in": 7, "casing_wall_in": 0.408, "casing_weight_lb_ft": 29}),
        ("CSID.IN 8.5 :\nCSIZ.IN 7 :", {"casing_od_in": 7}),
    ],
)
def test_the_header_gives_thresholds_and_the_casing(read, parameters, expected):
    case = read(las_text(parameters=parameters + "\n"))
    assert {each.key: each.value for each in case.settings} == pytest.approx(expected, abs=0.01)


def test_remarks_are_kept_in_their_order_and_shown_as_text(workspace, write, open_page):
    header = "R2 . Free pipe: 62 mV :Remark 2\nR1 . **Logged** at 14:05 :\nR3. :Remark 3\n~Other\n<b>No</b> pressure\n"
    workspace.import_log(write(las_text(parameters=header), "log.las"))
    remarks = ("**Logged** at 14:05", "Free pipe: 62 mV", "<b>No</b> pressure")
    assert workspace.header("F-9").remarks == remarks
    assert [each.value for each in open_page("cases").text] == ["\n".join(remarks)]


def test_a_dlis_has_remarks_and_can_be_named_by_a_string(tmp_path):
    frame = [("TDEP", "m", DEPTH_M), ("CBL", "mV", DEPTH_M)]
    path = str(write_dlis(tmp_path / "log.dlis", [frame], parameters=[("R10", "Last  ", ""), ("R9", "First", "")]))
    assert read_log(path).remarks == ("First", "Last")
    assert len(list_passes(path)) == 1
