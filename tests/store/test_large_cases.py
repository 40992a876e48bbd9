"""Large arrays with no role are loaded only when they are wanted, and a stopped import gives its disk back."""

import signal
import subprocess
import sys

import numpy as np
import pytest

from cemcore.readers import case_from_arrays
from cemcore.store import signals

DEPTH_M = np.arange(100, 400, 0.1)
ECHO = np.random.default_rng(0).normal(size=(len(DEPTH_M), 6)).astype(np.float32)
STOPPED_IMPORT = """
import os, sys
import numpy as np
from cemcore import Workspace
from cemcore.readers import case_from_arrays
from cemcore.store import cases

def add_case(db, case, add=cases.add_case):
    add(db, case)
    print(os.path.getsize(sys.argv[1]), flush=True)
    os.kill(os.getpid(), int(sys.argv[2]))

cases.add_case = add_case
waveform = np.random.default_rng(0).normal(size=(20_000, 300))
Workspace(sys.argv[1]).add_case(case_from_arrays("B", np.arange(20_000) / 10, {"VDL": waveform}, depth_unit="m"))
"""


@pytest.fixture
def widths_read(monkeypatch):
    widths, read_axis = set(), signals.read_axis

    def spy(*arguments):
        depth_m, values = read_axis(*arguments)
        widths.update(each.shape[1:] for each in values.values())
        return depth_m, values

    monkeypatch.setattr(signals, "read_axis", spy)
    return widths


def test_an_array_with_no_role_is_not_loaded_to_grade_a_case_or_change_a_role(workspace, widths_read):
    channels = {"CBL (mV)": 60 - DEPTH_M / 10, "ECHO": ECHO, "T (ms)": DEPTH_M / 1000, "WAVE": ECHO[:, :4]}
    workspace.add_case(case_from_arrays("A", DEPTH_M, channels, depth_unit="m"))
    workspace.assessment("A")
    workspace.suggested_shift("A", "sonic")
    workspace.set_roles("A", {"transit_time": "T"})
    assert widths_read == {()}
    workspace.set_roles("A", {"waveform": "wave"})
    assert widths_read == {(), (4,)}

    case = workspace.case("A")
    assert [(each.name, each.role) for each in case.channels] == [
        ("CBL", "amplitude"),
        ("ECHO", None),
        ("T", "transit_time"),
        ("WAVE", "waveform"),
    ]
    np.testing.assert_array_equal(case.channels[1].values, ECHO)
    np.testing.assert_array_equal(case.channels[3].values, ECHO[:, :4])
    np.testing.assert_allclose(case.channels[2].values, DEPTH_M, rtol=1e-6)


def test_a_case_of_nothing_but_such_an_array_has_no_features(workspace):
    workspace.add_case(case_from_arrays("A", DEPTH_M, {"ECHO": ECHO}, depth_unit="m"))
    workspace.set_roles("A", {"gamma": None})
    assert not workspace.assessment("A").features
    assert workspace.case("A").channels[0].width == 6


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_import_gives_its_disk_back(workspace, stop):
    workspace.add_case(case_from_arrays("A", DEPTH_M, {"CBL": DEPTH_M}, depth_unit="m"))
    run = subprocess.run([sys.executable, "-c", STOPPED_IMPORT, workspace.path, str(int(stop))], capture_output=True)
    assert int(run.stdout) > 15e6
    if stop == signal.SIGKILL:
        workspace.cases()  # a killed process can do nothing, so the next one to open the file does it
    assert workspace.path.stat().st_size < 8e6
    assert [case.name for case in workspace.cases()] == ["A"]
