import json

import polars as pl
import pytest

from tests.openhole import case_of, depth_of, rock


@pytest.fixture
def well(workspace):
    values = rock()
    values["GR"][50] = 400
    workspace.add_case(case_of(values))
    return workspace


def test_the_worked_example_from_a_file(cemcore, tmp_path):
    (tmp_path / "plugs.csv").write_text("x,y\n2,11\n3,14\n4,17\n")
    cemcore("import", tmp_path / "plugs.csv", "--depth-unit", "rows")
    fit = json.loads(cemcore("fit", "plugs", "--target", "y", "--inputs", "x", "--rate", 0.01, "--json").stdout)
    last = fit["descent"]["steps"][-1]["line"]
    assert (round(last["weights"][0], 4), round(last["intercept"], 4)) == (3.0498, 4.8405)
    assert (fit["coefficients"]["x"], fit["intercept"], fit["r2"]) == pytest.approx((3, 5, 1))


def test_the_volve_core_fit(cemcore, logs):
    cemcore("import", logs / "openhole" / "15_9-19A-CORE.csv", "--depth-unit", "m", "--case", "Core")
    command = ("fit", "Core", "--target", "CKHG", "--inputs", "CPOR", "--log", "CKHG", "--model", "linear")
    fit = json.loads(cemcore(*command, "--json").stdout)
    assert (round(fit["coefficients"]["CPOR"], 6), round(fit["intercept"], 6)) == (0.174287, -1.556078)
    assert (fit["rows"], round(fit["r2"], 4), fit["descent"]["agrees"]) == (557, 0.7071, True)
    assert 0.6 < fit["held_out"][0]["r2"] < fit["r2"]
    assert "log10(CKHG) = 0.174287 × CPOR − 1.556078" in cemcore(*command).stdout


def test_a_synthesised_curve_is_listed_as_such_and_written_out(cemcore, well, tmp_path):
    options = ("--model", "linear", "--apply-to", "well", "--out", tmp_path / "made.csv")
    cemcore("fit", "Well", "--target", "DTS", "--inputs", "DTC,NPHI", *options)
    assert json.loads(cemcore("cases", "--json").stdout)[0]["channels"][-1]["name"] == "DTS (synthesised)"
    assert pl.read_csv(tmp_path / "made.csv").columns == ["depth_m", "DTS (synthesised)", "reliability", "unit"]


def test_outliers_gives_a_score_for_every_depth(cemcore, well):
    rows = json.loads(cemcore("outliers", "Well", "--curves", "GR,RHOB,DTC", "--json").stdout)
    assert (len(rows), list(rows[0])) == (800, ["depth_m", "score", "flagged"])
    strangest = max(rows, key=lambda row: row["score"])
    assert (strangest["depth_m"], strangest["flagged"]) == (depth_of(50), True)
    assert "Out of range" in cemcore("outliers", "Well", "--limit", "GR=:300").stdout


def test_anomalies_reports_its_rate_and_its_test(cemcore, well):
    well.add_tag("Well", 1150, 1160, "unknown")
    command = ("anomalies", "Well", "--trusted", "1020:1120", "--false-rate", 0.2)
    found = json.loads(cemcore(*command, "--json").stdout)
    assert found["flagged_shares"]["distance"] == pytest.approx(0.2, abs=0.08)
    assert found["type_test"]["quantity"] == "Poisson's ratio"
    assert "auc_median" in cemcore(*command).stdout


def test_reliability_stands_beside_the_books_figure(cemcore, demo):
    found = json.loads(cemcore("reliability", "--json").stdout)
    assert (found["book_correlation"], len(found["methods"])) == (0.76, 12)
    metres = json.loads(cemcore("reliability", "Simulated A", "--json").stdout)["metres"]
    levels, names = demo.reliability_of("Simulated A").metres["level"], ("good", "intermediate", "bad", "unlike")
    assert [each["reliability"] for each in metres] == [names[level] for level in levels]
    assert levels.n_unique() > 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("outliers Well --limit GR", "Write --limit as CURVE=LOW:HIGH"),
        ("outliers Well --limit GR=9:1", "must be below its upper limit"),
        ("outliers Well --detector magic", "The detectors are"),
        ("anomalies Well --trusted 1100", "Write --trusted as TOP:BOTTOM"),
        ("anomalies Well --false-rate 20", "0.2 is 20%"),
        ("anomalies Well --cause nothing", "There is no cause"),
        ("fit Well --target DTC --inputs GR --rate 1", "diverges"),
        ("fit Well --target DTC --inputs GR --apply-to Nowhere", "There is no case"),
        ("fit Well --target DTC --inputs GR --out x.csv", "--out needs --apply-to"),
        ("reliability", "Nothing has been trained"),
    ],
)
def test_bad_input_gets_one_plain_message(cemcore, well, command, message):
    assert message in cemcore(*command.split(), code=1).stderr
