from dataclasses import replace

import numpy as np
import pytest

from cemcore import InputError
from cemcore.analysis.fitting import MODELS, FitSettings
from cemcore.domain.cases import Case, Channel
from cemcore.domain.settings import Setting
from tests.openhole import case_of, depth_of, rock

LINE = FitSettings("DTC", ["NPHI", "RHOB"], model="linear")
MADE = "DTC (synthesised)"


@pytest.fixture
def wells(workspace):
    """The other well spells its curves differently, in other units, and has no slowness."""
    other = rock(seed=1)
    workspace.add_case(case_of(rock()))
    values = {"CNC": 100 * other["NPHI"], "ZDEN": 1000 * other["RHOB"]}
    workspace.add_case(case_of(values, "Other", {"CNC": "%", "ZDEN": "kg/m3"}))
    return workspace


def test_a_curved_relation_is_synthesised_in_another_well(wells):
    fit = wells.fit_curve("Well", FitSettings("dtc", ["nphi", "rhob"]))
    errors = {each.model: each.rmse for each in fit.scores}
    assert errors.keys() == MODELS.keys()
    assert errors[fit.model] < errors["linear"] / 2
    made = wells.synthesise("Well", fit, "Other")
    (curve,) = wells.curves("Other", [MADE])
    assert np.sqrt(np.mean((curve.values - rock(seed=1)["DTC"]) ** 2)) < 1.5
    assert (made.inputs, made.warning, curve.unit, curve.role) == (["CNC", "ZDEN"], "", "us/ft", None)
    assert wells.synthesis("Other", MADE).table.equals(made.table)
    assert wells.curve_fit("Well").scores == fit.scores


def test_a_synthesised_curve_has_its_unit_and_is_null_where_its_inputs_are_bad(wells):
    wells.confirm_outlier("Other", 1050, 1060)
    made = wells.synthesise("Well", wells.fit_curve("Well", LINE), "Other")
    assert np.flatnonzero(np.isnan(wells.curves("Other", [MADE])[0].values)).tolist() == list(range(200, 240))
    assert set(made.table["unit"]) == {"us/ft"}
    wells.confirm_outlier("Other", 1100, 1105)
    assert wells.synthesis("Other", MADE).table[MADE].null_count() == 60


def test_a_measured_curve_is_never_touched(wells):
    fit = wells.fit_curve("Well", LINE)
    for _ in range(2):
        wells.synthesise("Well", fit)
    assert [each.name for each in wells.summary("Well").channels] == [*rock(), MADE]
    assert wells.curves("Well", ["DTC"])[0].values == pytest.approx(rock()["DTC"])
    assert wells.curve_fit("Well").line == fit.line
    with pytest.raises(InputError, match="not measured"):
        wells.set_roles("Well", {"amplitude": MADE})
    with pytest.raises(InputError, match="no synthesised curve"):
        wells.remove_synthesised("Well", "DTC")
    wells.remove_synthesised("Well", MADE)
    assert wells.synthesis("Well", MADE) is None


def test_a_result_that_read_a_synthesised_curve_goes_with_it(wells):
    wells.synthesise("Well", wells.fit_curve("Well", LINE))
    wells.fit_curve("Well", FitSettings("DTS", [MADE], model="linear"))
    wells.remove_synthesised("Well", MADE)
    assert wells.curve_fit("Well") is None


def test_inputs_unlike_the_training_rows_get_a_warning(wells):
    wells.add_case(case_of(rock(seed=2) | {"RHOB": rock()["RHOB"] + 0.5}, "Dense"))
    made = wells.synthesise("Well", wells.fit_curve("Well", LINE), "Dense")
    assert "most of all in RHOB" in made.warning
    assert set(made.table["reliability"]) == {"unlike"}


def test_a_held_out_well_is_scored_and_never_fitted(wells):
    wells.add_case(case_of(rock(seed=2) | {"DTC": rock(seed=2)["DTC"] + 50}, "Slow"))
    fit = wells.fit_curve("Well", replace(LINE, held_out="slow"))
    assert fit.scores[0].mae == pytest.approx(50, abs=1)
    assert fit.line == wells.fit_curve("Well", LINE).line


def test_held_out_blocks_give_no_credit_for_knowing_the_neighbours(workspace):
    walk = np.random.default_rng(0).normal(size=(2, 190)).cumsum(axis=1)
    workspace.add_case(case_of({"A": np.arange(190), "B": walk[0], "C": walk[1]}))
    fit = workspace.fit_curve("Well", FitSettings("C", ["A", "B"]))
    assert fit.scores[0].rmse > 1.5 * np.diff(walk[1]).std()


def test_confirmed_bad_data_is_left_out_and_other_spikes_stay(workspace):
    x = np.arange(100.0)
    workspace.add_case(case_of({"X": x, "Y": np.where(x == 90, 5000, 2 * x)}))
    settings = FitSettings("Y", ["X"], model="linear")
    assert workspace.fit_curve("Well", settings).line.weights[0] > 4
    workspace.confirm_outlier("Well", depth_of(89.5), depth_of(90.5))
    fit = workspace.fit_curve("Well", settings)
    assert (fit.count, *fit.line.weights) == pytest.approx((99, 2))


def test_a_fit_is_neither_shown_nor_applied_once_its_rows_are_tagged_as_bad_data(wells):
    fit = wells.fit_curve("Well", LINE)
    wells.add_tag("Well", 1010, 1020, "channel")
    assert wells.curve_fit("Well").line == fit.line
    edit = wells.confirm_outlier("Well", 1050, 1060)
    assert wells.curve_fit("Well") is None
    with pytest.raises(InputError, match="Fit it again"):
        wells.synthesise("Well", fit)
    wells.undo(edit)
    assert wells.curve_fit("Well").line == fit.line


def test_a_fit_follows_the_name_and_the_bad_data_of_its_held_out_well(wells):
    wells.add_case(case_of(rock(seed=2), "Second"))
    wells.fit_curve("Well", replace(LINE, held_out="Second"))
    wells.update_case("Second", name="Renamed")
    assert wells.curve_fit("Well").settings.held_out == "Renamed"
    wells.confirm_outlier("Renamed", 1050, 1060)
    assert wells.curve_fit("Well") is None


def test_a_synthesised_curve_is_in_the_unit_of_its_case_and_outlives_a_change(wells):
    values = rock(seed=2)
    metric = {"NPHI": values["NPHI"], "RHOB": values["RHOB"], "DTS": values["DTS"] / 0.3048}
    wells.add_case(case_of(metric, "Metric", {"DTS": "us/m"}))
    made = wells.synthesise("Well", wells.fit_curve("Well", LINE), "Metric")
    (curve,) = wells.curves("Metric", [MADE])
    assert (curve.unit, curve.values.mean()) == ("us/m", pytest.approx(values["DTC"].mean() / 0.3048, rel=0.02))
    assert made.table[MADE].to_numpy() == pytest.approx(curve.values)
    wells.set_settings("Metric", [Setting("casing_od_in", 7)])
    assert wells.synthesis("Metric", MADE).table.equals(made.table)


def test_plugs_count_once_and_the_curve_follows_its_inputs_shift(workspace):
    depth_m, amplitude = depth_of(np.arange(400)), rock(400)["GR"].astype(np.float32)
    log = Channel("CBL", "mV", depth_m, amplitude, "amplitude")
    plugs = Channel("K", "", depth_m[::10] + 2, 3 * amplitude[::10])
    workspace.add_case(Case("Well", "Well", (log, plugs), settings=(Setting("sonic_shift_m", 2),)))
    fit = workspace.fit_curve("Well", FitSettings("K", ["CBL"], model="linear"))
    assert (fit.count, fit.r2) == pytest.approx((40, 1))
    workspace.synthesise("Well", fit)
    log, made = workspace.curves("Well", ["CBL", "K (synthesised)"])
    assert (made.depth_m == log.depth_m).all()
    assert made.values == pytest.approx(3 * log.values)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"inputs": ["dtc"]}, "cannot be an input"),
        ({"logged": ["GR"]}, "This fit has no curve 'GR'"),
        ({"held_out": "Well"}, "same well"),
        ({"held_out": "Other"}, "Other has no curve like DTC"),
        ({"rate": 5}, "diverges"),
    ],
)
def test_a_refused_fit_stores_nothing(wells, changes, message):
    with pytest.raises(InputError, match=message):
        wells.fit_curve("Well", replace(LINE, **changes))
    assert wells.curve_fit("Well") is None


def test_a_simulated_model_makes_no_curve_for_a_real_well(wells):
    wells.add_case(case_of(rock(), "Made up", simulated=True))
    with pytest.raises(InputError, match="is simulated"):
        wells.synthesise("Made up", wells.fit_curve("Made up", LINE), "Other")


@pytest.mark.parametrize(
    ("fitted", "unit", "applied", "other_unit", "ratio"),
    [("RHOB", "g/cm³", "RHOB", "kg/m³", 1000), ("CPOR", "%", "PHIE", "v/v", 0.01)],
)
def test_an_input_is_converted_to_the_unit_of_the_fit(workspace, fitted, unit, applied, other_unit, ratio):
    values = rock(100)["RHOB"]
    workspace.add_case(case_of({fitted: values, "Y": 2 * values}, units={fitted: unit}))
    workspace.add_case(case_of({applied: ratio * values}, "Other", {applied: other_unit}))
    made = workspace.synthesise(
        "Well", workspace.fit_curve("Well", FitSettings("Y", [fitted], model="linear")), "Other"
    )
    assert made.rows["value"].to_numpy() == pytest.approx(2 * values, rel=1e-4)
