import numpy as np
import pytest

from cemcore import InputError
from cemcore.analysis.anomalies import AnomalySettings, Records, find_anomalies
from cemcore.analysis.anomalies.anomaly_types import POISSON, TYPES, poissons_ratio
from cemcore.analysis.anomalies.one_class import CLASSIFIERS, classify
from cemcore.domain.intervals import Interval
from tests.openhole import case_of, curves_of, depth_of, rock

TRUSTED, BED = [Interval(depth_of(0), depth_of(400))], Interval(depth_of(600), depth_of(700))
GAS = {"DTC": 1, "RHOB": -1, POISSON: -1}


def seek_gas(values, known=(), **settings):
    curves = curves_of(values)
    return find_anomalies(
        curves, AnomalySettings(TRUSTED, **settings), known, GAS, poissons_ratio(*curves.channels[3:])
    )


def test_the_scores_follow_their_formulas():
    training = np.array([[[1.0, 1], [1, -1], [-1, 1], [-1, -1]]])
    scores = classify(training, np.array([[[0.0, 9], [0, 0]]]), np.array([[[3.0, 4]]]), np.array([1, -1]))
    assert scores["distance"] == pytest.approx(5)
    assert scores["sparsity"] == pytest.approx((13**0.5 + 5 + 29**0.5) / 3)
    assert scores["divergence"] == pytest.approx(-1)
    assert scores["aggregated"] == pytest.approx(4 / 1.5**0.5)


def test_poissons_ratio_is_a_quarter_at_root_three_in_any_units():
    values = {"DTC": np.array([100, 100]), "DTS": np.array([100 * 3**0.5, 90]) / 0.3048}
    ratio = poissons_ratio(*case_of(values, units={"DTC": "us/ft", "DTS": "µs/m"}).channels).values
    assert ratio == pytest.approx([0.25, np.nan], nan_ok=True)


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_clean_rows_are_flagged_at_the_rate_asked_for(rate):
    found = [seek_gas(rock(seed=seed), false_rate=rate) for seed in range(8)]
    for name in CLASSIFIERS:
        assert np.mean([each.flagged_share(name) for each in found]) == pytest.approx(rate, abs=0.03)


def test_false_alarms_that_lean_towards_gas_are_not_called_gas():
    tests = [seek_gas(rock(seed=seed), false_rate=0.2, classifier="divergence").type_test for seed in range(60)]
    assert 0 < np.mean([each.p_value < 0.1 for each in tests]) <= 0.2


def test_a_gas_bed_is_found_scored_and_named():
    values = rock()
    values["DTC"][600:700] += 20
    values["RHOB"][600:700] -= 0.15
    found = seek_gas(values, [BED], sought="gas_sand")
    assert found.departures[0].overlap_m(BED) > 0.9 * BED.length_m
    assert found.type_test.p_value < 0.01
    assert found.type_sentence.startswith("They fit gas sand")
    assert {each.size for each in found.roc} == {10, 15, 20, 25, 50, 100}
    for roc in found.roc:
        assert 0.8 < roc.auc[0] <= roc.auc[1] <= roc.auc[2] <= 1
        assert roc.found[1] == sorted(roc.found[1])


def test_a_hot_bed_is_found_but_is_no_gas():
    values = rock()
    values["GR"][600:700] += 50
    found = seek_gas(values, sought="gas_sand")
    assert (found.departures[0].curve, round(found.departures[0].deviations)) == ("GR", 6)
    assert found.type_sentence.startswith("There is no evidence of gas sand")


def test_tags_on_ordinary_rows_score_like_chance():
    assert all(0.35 < each.auc[1] < 0.65 for each in seek_gas(rock(), [BED]).roc)


def test_with_nothing_trusted_every_formation_is_sampled_and_an_odd_bed_is_not():
    values = rock(2000)
    values["GR"][:900] += 60
    values["RHOB"][1400:1500] -= 0.4
    found = find_anomalies(curves_of(values), AnomalySettings())
    bed = Interval(depth_of(1400), depth_of(1500))
    assert found.departures[0].overlap_m(bed) > 0.95 * bed.length_m
    assert found.scores.filter(~found.scores["depth_m"].is_between(bed.top_m, bed.bottom_m))["flagged"].mean() < 0.08
    assert "Chance alone" in found.headline
    assert "typical fifth" in found.headline
    assert found.typical
    assert not found.settings.trusted


def test_a_bed_between_the_rocks_of_the_reference_wells_is_found_by_default():
    def two_rocks(seed):
        values = rock(seed=seed)
        values["GR"][:400] += 80
        values["RHOB"][:400] += 0.4
        return values

    values = two_rocks(0)
    values["GR"][600:700] += 40
    values["RHOB"][600:700] += 0.2
    wells = [Records.of(curves_of(two_rocks(seed)), None) for seed in (1, 2)]
    found = find_anomalies(curves_of(values), AnomalySettings(wells=["North", "South"]), wells=wells)
    assert sum(each.overlap_m(BED) for each in found.departures) > 0.6 * BED.length_m
    assert "depart from North and South" in found.headline


def test_a_reference_of_other_rock_is_said_not_to_represent_the_log():
    values = rock()
    assert seek_gas(values).unrepresented is None
    values["GR"][400:] += 30
    found = seek_gas(values)
    assert found.unrepresented == "GR"
    assert "5% cannot hold" in found.headline
    assert "Chance alone" not in found.headline


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_gas_bed_is_found_where_a_curve_is_missing(classifier):
    values = rock()
    values["DTC"][600:700] += 20
    values["RHOB"][600:700] -= 0.15
    values["GR"][550:] = np.nan
    found = seek_gas(values, sought="gas_sand", classifier=classifier)
    assert found.departures[0].overlap_m(BED) > 0.9 * BED.length_m
    assert (found.rows.height, found.unexamined) == (800, [])
    assert found.type_sentence.startswith("They fit gas sand")


def test_rows_with_fewer_curves_are_flagged_at_the_same_rate():
    shares = []
    for seed in range(8):
        values = rock(seed=seed)
        values["GR"][500:], values["NPHI"][500:] = np.nan, np.nan
        shares.append(seek_gas(values, false_rate=0.2).scores["flagged"][500:].mean())
    assert np.mean(shares) == pytest.approx(0.2, abs=0.04)


def test_a_formation_that_lacks_a_curve_is_set_against_its_own_trusted_rows():
    values = rock(2000)
    values["RHOB"][:300] -= 0.2
    values["GR"][:300] = np.nan
    found = find_anomalies(curves_of(values), AnomalySettings([Interval(depth_of(150), depth_of(1900))]))
    assert found.scores["flagged"][:150].mean() < 0.12


def test_depths_with_none_of_the_trusted_curves_are_listed():
    values = rock()
    values["GR"][:400] = np.nan
    for name in ("RHOB", "NPHI", "DTC", "DTS"):
        values[name][600:700] = np.nan
    found = seek_gas(values)
    assert found.unexamined == [Interval(depth_of(599.5), depth_of(699.5))]
    assert "Some depths lack" in found.headline
    assert "The trusted rows lack GR, so it is left out." in found.notes


def test_an_interval_off_the_log_is_refused():
    with pytest.raises(InputError, match="trusted and untagged, and Well has 0"):
        find_anomalies(curves_of(rock()), AnomalySettings([Interval(0, 10)]))


def test_every_type_says_which_way_its_quantities_move():
    assert all(set(each.quantities) <= set(each.signs) for each in TYPES.values())
