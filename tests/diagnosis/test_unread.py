"""A cement measurement that the case holds but cannot read leaves a verdict open until it is read."""

import duckdb
import numpy as np
import polars as pl
import pytest

from cemcore import InputError
from cemcore.diagnosis.pieces import Unread
from cemcore.domain.labels import Label
from cemcore.domain.zones import Zone
from cemcore.readers import LogOptions
from tests.diagnosing import judged
from tests.store.test_formats import unpack
from tests.synthetic import TOP_M, Well, impedance

WELL = Well((0, 1, 0.5, 1), ("amplitude",), step_m=0.25, azimuths=36)
FREE, CHANNELLED, MEDIUM, UNMAPPED = (Zone(TOP_M + top, TOP_M + top + 40) for top in (0, 40, 80, 120))


@pytest.fixture
def log_file(tmp_path):
    """The map shows a channel that the amplitude misses, and ends above the last bed."""

    def write(name, unit, factor=1, amplitude=True):
        image = impedance(WELL)
        image[WELL.within((40, 80)), :4] = 1.5
        image[WELL.within((120, 160))] = np.nan
        columns = {f"{name}[{number}] ({unit})": values * factor for number, values in enumerate(image.T)}
        curves = {"CBL (mV)": WELL.case().channel("amplitude").values} if amplitude else {}
        pl.DataFrame({"Depth (m)": WELL.depth, **curves, **columns}).write_csv(tmp_path / "well.csv")
        return tmp_path / "well.csv"

    return write


def verdicts(workspace, *zones):
    return [each.verdict for each in workspace.diagnose("well", zones).verdicts]


def test_a_map_in_an_unknown_unit_leaves_open_what_it_could_turn(workspace, log_file):
    path = log_file("AIBK", "unitless", 1000)
    workspace.import_log(path)
    zones = (FREE, CHANNELLED, MEDIUM, UNMAPPED)
    assert verdicts(workspace, *zones) == ["fails_rule", "cannot_tell", "cannot_tell", "meets_rule"]
    assert all("--unit AIBK=UNIT" in each.step.text for each in workspace.diagnose("well", zones[1:3]).verdicts)
    workspace.import_log(path, LogOptions(units={"AIBK": "kRayl"}))
    assert verdicts(workspace, *zones) == ["fails_rule", "fails_rule", "fails_rule", "meets_rule"]


def test_a_map_under_an_unknown_name_waits_for_its_role(workspace, log_file):
    workspace.import_log(log_file("ACIMP", "MRayl"))
    (verdict,) = workspace.diagnose("well", [CHANNELLED]).verdicts
    assert (verdict.verdict, "give it that role" in verdict.step.text) == ("cannot_tell", True)
    workspace.set_roles("well", {"impedance": "ACIMP"})
    assert verdicts(workspace, CHANNELLED) == ["fails_rule"]


def test_a_map_that_the_user_set_aside_is_not_unread(workspace, log_file):
    workspace.import_log(log_file("AIBK", "MRayl"), LogOptions(roles={"impedance": None}))
    assert verdicts(workspace, CHANNELLED) == ["meets_rule"]


@pytest.mark.parametrize(("source", "verdict"), [("sonic", "cannot_tell"), ("combined", "meets_rule")])
def test_a_label_of_the_sonic_log_does_not_speak_for_the_unread_map(source, verdict):
    depths = (CHANNELLED.top_m, CHANNELLED.bottom_m)
    unread, labels = [Unread(*depths, "ultrasonic", "Give its unit.")], [Label(*depths, source, 5)]
    assert judged(WELL.case(), CHANNELLED, unread=unread, labels=labels).verdict == verdict


def test_a_case_with_nothing_but_such_a_map_says_what_to_enter(workspace, log_file):
    workspace.import_log(log_file("AIBK", "counts", amplitude=False))
    with pytest.raises(InputError, match="--unit AIBK=UNIT"):
        workspace.diagnose("well")


@pytest.mark.parametrize(
    ("unit", "now"), [("counts", (None, "counts")), ("Unitless", ("impedance", "MRayl"))], ids=["unknown", "none"]
)
def test_a_map_whose_unit_format_2_guessed_gets_its_own_unit_back(tmp_path, unit, now):
    old = unpack(2, tmp_path)
    with duckdb.connect(old.path) as db:
        db.execute(
            """INSERT INTO findings SELECT case_id, 'map.csv: ' || name, ?, 'Taken as MRayl, which its values fit'
               FROM channels WHERE role = 'impedance'""",
            [f"Has an unknown unit ({unit})"],
        )
    assert now in [(each.role, each.unit) for each in old.summary("South").channels if each.width == 36]
