from dataclasses import replace

import numpy as np
import pytest

from cemcore import InputError, store
from cemcore.analysis.anomalies import AnomalySettings
from cemcore.analysis.fitting import FitSettings
from cemcore.analysis.outliers import OutlierSettings
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Setting
from cemcore.workspace.analysing import last_settings
from tests.openhole import case_of, depth_of, rock


@pytest.fixture
def faulty(workspace):
    values = rock()
    values["GR"][50:53], values["RHOB"][300:304] = 400, 1.7
    workspace.add_case(case_of(values))
    return workspace


def same(first, second):
    return first.rows.equals(second.rows.cast(first.rows.schema)) and first.notes == second.notes


def test_results_are_kept_until_their_curves_change(faulty):
    assert faulty.outliers("Well") is None
    outliers, anomalies = faulty.find_outliers("well"), faulty.find_anomalies("well")
    assert same(outliers, faulty.outliers("Well"))
    assert same(anomalies, faulty.anomalies("Well"))
    assert faulty.anomalies("Well").type_test == anomalies.type_test
    faulty.set_settings("Well", [Setting("casing_od_in", 7)])
    assert same(outliers, faulty.outliers("Well"))
    with faulty._lease.write() as db:
        store.cases.replace_case(db, case_of(rock(seed=1)))
    assert (faulty.outliers("Well"), faulty.anomalies("Well")) == (None, None)


def test_only_a_confirmed_outlier_becomes_bad_data(faulty):
    faulty.find_outliers("Well")
    assert not faulty.tags()
    assert faulty.compare_detectors("Well").is_empty()
    first, second, third, *_ = faulty.outlier_candidates("Well")
    assert {first.curve, second.curve} == {"GR", "RHOB"}
    for each in (first, second, third):
        faulty.confirm_outlier("Well", each.top_m, each.bottom_m)
    faulty.reject_outlier("Well", third.top_m, third.bottom_m)
    assert [(tag.cause, tag.top_m) for tag in faulty.tags()] == [("bad_data", first.top_m), ("bad_data", second.top_m)]
    verdicts = [each.verdict for each in faulty.outlier_candidates("Well")]
    assert verdicts[:4] == ["confirmed", "confirmed", "rejected", "open"]
    table = faulty.compare_detectors("Well")
    assert table.shape == (4, 5)
    assert min(table.row(0)[1:]) > 0.8


def test_a_verdict_is_stored_once_overrules_the_last_and_is_undone_alone(faulty):
    faulty.find_outliers("Well")
    first = faulty.outlier_candidates("Well")[0]
    depths = first.top_m, first.bottom_m
    wide = faulty.confirm_outlier("Well", first.top_m - 2, first.bottom_m + 2)
    assert faulty.confirm_outlier("Well", *depths) == wide
    rejected = faulty.reject_outlier("Well", *depths)
    assert faulty.outlier_candidates("Well")[0].verdict == "rejected"
    assert [tag.length_m for tag in faulty.tags()] == [2, 2]
    faulty.undo(rejected)
    assert faulty.outlier_candidates("Well")[0].verdict == "confirmed"
    faulty.undo(wide)
    assert faulty.outlier_candidates("Well")[0].verdict == "open"


def test_rejecting_an_outlier_uncovers_the_channel_beneath_it(faulty):
    faulty.add_tag("Well", 1000, 1030, "channel")
    faulty.confirm_outlier("Well", 1010, 1012)
    faulty.reject_outlier("Well", 1010, 1012)
    assert [(tag.cause, tag.length_m) for tag in faulty.tags()] == [("channel", 30)]


def test_an_outlier_is_blamed_on_the_spike_and_not_on_the_curve_of_its_bed(workspace):
    values = rock(2000)
    values["GR"][1000:1300] += 150
    values["RHOB"][1100] = 2.55
    workspace.add_case(case_of(values))
    workspace.find_outliers("Well")
    (spike,) = (each for each in workspace.outlier_candidates("Well") if each.top_m < depth_of(1100) < each.bottom_m)
    assert spike.curve == "RHOB"


def test_another_well_can_be_the_reference_in_its_own_names_and_units(workspace):
    other, values = rock(seed=1), rock()
    other["RHOB"][:100] -= 0.5
    values["RHOB"][600:700] -= 0.3
    workspace.add_case(case_of(values))
    workspace.add_case(case_of({"GR": other["GR"], "ZDEN": 1000 * other["RHOB"]}, "Other", {"ZDEN": "kg/m3"}))
    workspace.add_tag("Other", depth_of(0), depth_of(100), "bad_data")
    found = workspace.find_anomalies("Well", AnomalySettings(wells=["other"]))
    assert (found.rows.height, found.rows["trusted"].sum(), found.unrepresented) == (800, 0, None)
    assert (found.departures[0].curve, found.departures[0].length_m) == ("RHOB", pytest.approx(25, abs=1))
    assert np.mean(found.scores["flagged"][:600].to_numpy()) < 0.1
    workspace.update_case("Other", name="Offset")
    assert workspace.anomalies("Well").settings.wells == ["Offset"]
    tag = workspace.add_tag("Offset", 1110, 1120, "bad_data")
    assert workspace.anomalies("Well") is None
    workspace.undo(tag)
    assert workspace.anomalies("Well")
    workspace.delete_case("Offset")
    assert workspace.anomalies("Well") is None

    workspace.add_case(case_of(other, "Made up", simulated=True))
    for well, message in (("Well", "its own reference"), ("Made up", "is simulated")):
        with pytest.raises(InputError, match=message):
            workspace.find_anomalies("Well", AnomalySettings(wells=[well]))


def test_a_synthesised_curve_tests_no_type_and_wipes_no_search(faulty):
    settings = AnomalySettings([Interval(1000, 1100)], sought="gas_sand")
    found, fit = (
        faulty.find_anomalies("Well", settings),
        faulty.fit_curve("Well", FitSettings("DTS", ["DTC"], model="linear")),
    )
    faulty.synthesise("Well", fit)
    assert same(found, faulty.anomalies("Well"))
    faulty.set_settings("Well", [Setting("casing_od_in", 7)])
    assert last_settings(faulty, "Well", "anomalies", AnomalySettings).trusted == settings.trusted

    faulty.add_case(case_of({name: each for name, each in rock(seed=1).items() if name != "DTS"}, "No shear"))
    faulty.synthesise("Well", fit, "No shear")
    assert faulty.find_anomalies("No shear", settings).type_test is None
    assert "Poisson's ratio" not in faulty.curve_names("No shear")


def test_names_match_in_any_case_and_a_wrong_one_lists_the_curves(faulty):
    found = faulty.find_outliers("Well", OutlierSettings(["gr", " rhob", "poisson's ratio"], {"gr": (0, 90)}))
    assert found.settings.limits == {"GR": (0, 90), "RHOB": (1.2, 3.2), "Poisson's ratio": (None, None)}
    with pytest.raises(InputError, match=r"no curve 'XX'\. Its curves are: GR, RHOB"):
        faulty.find_outliers("Well", OutlierSettings(["XX"]))


def test_fast_formation_is_tested_by_its_early_arrival(demo):
    fast = max((d for d in demo.detections("Simulated B") if d.cause == "fast_formation"), key=lambda d: d.length_m)
    above = Interval(fast.top_m - 150, fast.top_m - 5)
    for each in demo.detections("Simulated B"):
        if each.cause == "fast_formation":
            demo.add_tag("Simulated B", each.top_m, each.bottom_m, each.cause)
    settings = AnomalySettings([above], sought="fast_formation", examined=Interval(fast.top_m, fast.bottom_m))
    found = demo.find_anomalies("Simulated B", settings)
    assert found.signs == {"TT": -1, "sonic.lead_us": 1, "CBL": 1}
    assert (found.type_test.quantity, found.type_test.p_value < 0.05) == ("TT", True)
    assert min(each.auc[1] for each in found.roc if each.classifier == "divergence") > 0.9
    on_features = demo.find_anomalies("Simulated B", replace(settings, curves=["sonic.lead_us"]))
    assert (on_features.rows["depth_m"] % 1 == 0.5).all()


def test_known_anomalies_are_never_trusted(faulty):
    faulty.add_tag("Well", depth_of(100), depth_of(200), "unknown")
    found = faulty.find_anomalies("Well", AnomalySettings([Interval(depth_of(0), depth_of(400))]))
    assert found.scores["trusted"].sum() == 300


def test_against_other_wells_the_curves_of_the_hole_are_left_out(workspace):
    for seed, name in enumerate(("Well", "Other")):
        values = rock(seed=seed)
        workspace.add_case(case_of(values | {"CALI": 8.5 + 4 * seed + values["GR"][::-1] / 100}, name))
    curves = [workspace.find_anomalies("Well", AnomalySettings(wells=x)).settings.curves for x in ([], ["Other"])]
    assert set(curves[0]) - set(curves[1]) == {"CALI"}
