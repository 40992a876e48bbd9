from dataclasses import replace

import numpy as np
import pytest

from cemcore.analysis.checks import check_channel, check_curves
from cemcore.domain.prints import Traced
from tests.openhole import case_of, depth_of, rock


def problems(name, values, unit=""):
    found = check_channel(case_of({name: values}, units={name: unit}).channels[0])
    return {each.check: (each.length_m, each.longest.top_m) for each in found}


@pytest.mark.parametrize(
    ("value", "check"), [(np.nan, "Gaps"), (61.0, "Flat or stuck"), (np.linspace(400, 500, 40), "Out of range")]
)
def test_a_fault_is_found_with_its_length_and_place(value, check):
    gamma = rock()["GR"]
    gamma[100:140] = value
    assert problems("GR", gamma) == {check: (10, depth_of(99.5))}


def test_clipping_is_not_also_called_stuck():
    gamma = rock()["GR"]
    gamma[100:140] = 200
    assert problems("GR", gamma.clip(max=75)).keys() == {"Clipping"}


def test_sound_curves_pass():
    values = rock()
    assert problems("GR", np.r_[[np.nan] * 50, values["GR"].round()]) == {}
    assert problems("BS", np.repeat([12.25, 8.5], 400)) == {}
    assert problems("RHOB", 1000 * values["RHOB"], "kg/m3") == {}
    assert problems("NPHI", 100 * values["NPHI"]) == {}


def test_limits_follow_the_unit():
    density = 1000 * rock()["RHOB"]
    density[5] = 900
    assert problems("RHOB", density, "kg/m3").keys() == {"Out of range"}


def test_dead_and_empty_curves_are_named():
    assert problems("GR", np.zeros(100)).keys() == {"Flat or stuck"}
    assert problems("GR", np.full(100, np.nan)).keys() == {"Gaps"}


def test_the_gaps_and_the_level_stretches_of_a_traced_curve_never_fail():
    values = rock()["GR"]
    values[100:140], values[200:260] = np.nan, 61
    case = case_of({"CBL": values})
    logged = replace(case.channels[0], role="amplitude")
    found = [check_curves([each], case.summary().extent, "m") for each in (logged, replace(logged, traced=Traced(0.5)))]
    assert [[each.outcome for each in checks[:2]] for checks in found] == [["failed"] * 2, ["doubtful", "not_made"]]
