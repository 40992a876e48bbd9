"""One job whose tools lie in different frames or logical files."""

import numpy as np
import pytest

from cemcore.readers import list_passes, read_log
from tests.readers.small_files import said, write_dlis


def frame(top, bottom, *names, level=1):
    depth = np.arange(top, bottom, 0.5)
    readings = {"CBL": ("mV", level + depth % 5), "AIBK": ("MRayl", np.tile(level + depth[:, None] % 3, 4))}
    return [("TDEP", "m", depth), *((name, *readings[name]) for name in names)]


@pytest.mark.parametrize(
    "logical_files",
    [
        [[frame(100, 200, "CBL")], [frame(102, 199, "AIBK")]],
        [[frame(102, 199, "AIBK")], [frame(120, 140, "CBL", level=9)], [frame(100, 200, "CBL")]],
        [[frame(110, 199, "CBL", "AIBK", level=2), frame(100, 200, "CBL")]],
        [[frame(99, 200, "CBL", level=9)], [frame(100, 200, "CBL", "AIBK")]],
    ],
    ids=["two logical files", "with a repeat", "CBL in two frames", "a complete pass as long"],
)
def test_the_map_is_read_with_its_cbl(tmp_path, logical_files):
    case = read_log(write_dlis(tmp_path / "job.dlis", *logical_files))
    amplitude = case.channel("amplitude")
    assert (case.sources, amplitude.depth_m[0], amplitude.values.min()) == (("sonic", "ultrasonic"), 100, 1)


def test_a_cement_channel_that_is_left_out_is_named(tmp_path):
    path = write_dlis(tmp_path / "job.dlis", [frame(100, 200, "CBL")], [frame(300, 350, "AIBK")])
    assert len(list_passes(path)) == 2
    assert "Pass 2: It has AIBK over 300–349.5 m, and the pass that was read has no impedance" in said(read_log(path))
