"""A role, a detector and a column of Field are one row each, as the manual says."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore import detectors
from cemcore.detectors.detector import Detector, Found
from cemcore.domain import units
from cemcore.domain.cases import Channel
from cemcore.domain.causes import Detection
from cemcore.domain.roles import ROLES, Measurement
from cemcore.exports import field
from cemcore.figures.signal_tracks import shown_channels, standard_tracks
from cemcore.learning.extra_features import curve_feature, map_features
from cemcore.workspace.viewing import read_excerpt
from tests.cases import sonic_case

RADIUS = Measurement("Inner radius", "ultrasonic", array_names="irbk", in_units={"in": units.INCHES}, offered=True)
WASHOUT = Detection(1150, 1160, "wash_out", 0.9, "The hole is wide.")


@pytest.fixture
def extended(workspace, monkeypatch, tmp_path):
    monkeypatch.setitem(ROLES, "radius", RADIUS)
    washout = Detector("case", "wash_out", lambda logs: Found([WASHOUT]), "An enlarged hole", "#117733")
    monkeypatch.setattr(detectors, "DETECTORS", (*detectors.DETECTORS, washout))
    column = field.Column("logged_m", lambda row: row.diagnosis.case.extent.length_m, "Logged", kind=float)
    monkeypatch.setattr(field, "COLUMNS", (*field.COLUMNS, column))
    case = sonic_case()
    depth_m = case.channels[0].depth_m
    radius = Channel("IRBK", "mm", depth_m, np.tile(np.float32([101.6, 127] * 4), (len(depth_m), 1)))
    workspace.add_case(replace(case, channels=(*case.channels, radius)))
    workspace.set_roles("A", {"radius": "IRBK"})
    return workspace


def test_one_row_of_each_reaches_the_pages_and_the_report(extended, open_page, tmp_path):
    summary = extended.summary("A")
    assert "IRBK" in shown_channels(summary)
    assert "IRBK" not in shown_channels(summary, ["sonic"])
    assert "Inner radius, 4 to 5 in" in [
        each.title for each in standard_tracks(read_excerpt(extended, "A", summary.extent))
    ]
    assert "radius_median" in map_features(summary)

    for page in ("overview", "cases", "inspector", "diagnosis", "settings"):
        assert not open_page(page, case="A").error
    assert list(open_page("field").dataframe[0].value["logged_m"]) == [200]
    extended.report(extended.diagnose("A"), tmp_path / "report.html", full=True)
    assert "Wash out" in (tmp_path / "report.html").read_text()


def test_flexural_attenuation_and_thickness_are_read_and_offered_to_the_learner(workspace, tmp_path):
    names = [f"{name}[{column}] ({unit})" for name, unit in (("UFAK", "dB/cm"), ("THBK", "mm")) for column in range(10)]
    readings = ",".join(map(str, [0.5, 0.5, *[1] * 8, *[12.7] * 10]))
    lines = [",".join(["Depth (m)", *names]), *(f"{1000 + row / 4},{readings}" for row in range(20))]
    (tmp_path / "maps.csv").write_text("\n".join(lines))
    workspace.import_logs([tmp_path / "maps.csv"])
    case = workspace.case(workspace.cases()[0].name)
    features = {name: curve_feature(case, name, np.array([1001]))[0] for name in map_features(case)}
    assert features == pytest.approx(
        {"flexural_low": 50, "flexural_median": 100, "flexural_high": 100}
        | dict.fromkeys(["thickness_low", "thickness_median", "thickness_high"], 0.5)
    )
