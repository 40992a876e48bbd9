from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from dlisio import dlis
from hypothesis import given
from hypothesis import strategies as st

from cemcore.domain.labels import segment_labels
from cemcore.simulate import WellPlan, demo_wells, random_plan, simulate_well
from cemcore.simulate.demo import DEMO_CUTOFFS
from tests.dlis_files import write_dlis, write_labels_csv


@pytest.fixture(scope="module")
def demo():
    return demo_wells()


def labels_by_metre(well, source):
    labels = [label for label in well.labels if label.source == source]
    return segment_labels(labels, well.truth.segments["top_m"].to_numpy())


@given(
    seed=st.integers(0, 10_000),
    rows=st.integers(250, 900),
    shares=st.tuples(*[st.sampled_from((0, 0.01, 1))] * 5).filter(any),
)
def test_any_well_is_well_formed(seed, rows, shares):
    well = simulate_well(random_plan(seed, rows=rows, class_shares=shares))
    plan = well.plan
    assert well.case.simulated
    for channel in well.case.channels:
        assert channel.values.dtype == np.float32
        assert np.isfinite(channel.values).all()
        assert (np.diff(channel.depth_m) > 0).all()
    assert well.truth.segments["coverage"].is_between(0, 1).all()
    assert all(plan.top_m <= each.top_m and each.bottom_m <= plan.bottom_m for each in well.truth.scenarios)
    assert {label.label for label in well.labels} <= set(plan.classes)
    for source in ("sonic", "ultrasonic", "combined"):
        labels = [label for label in well.labels if label.source == source]
        assert all(above.bottom_m <= below.top_m for above, below in pairwise(labels))
        assert labels_by_metre(well, source)[1:-1][well.truth.segments["valid"][1:-1]].all()


def test_a_seed_always_gives_the_same_well():
    first, again, other = (simulate_well(seed) for seed in (8, 8, 9))
    assert all(
        np.array_equal(a.values, b.values) for a, b in zip(first.case.channels, again.case.channels, strict=True)
    )
    assert first.labels == again.labels != other.labels


def test_other_tools_log_the_same_cement():
    plan = WellPlan(rows=800)
    well = simulate_well(plan)
    relogged = simulate_well(replace(plan, gain=3, sample_us=8, noise=2, has_amplitude=False))
    assert relogged.truth.segments.equals(well.truth.segments)
    assert relogged.labels == well.labels


def test_the_case_holds_what_the_tools_deliver_and_the_header_states():
    bare = simulate_well(WellPlan(rows=300, has_waveform=False, has_ultrasonic=False, states_casing=False))
    assert [channel.name for channel in bare.case.channels] == ["CBL", "TT", "GR", "CCL"]
    assert bare.case.settings == ()
    assert {label.source for label in bare.labels} == {"sonic", "combined"}

    full = simulate_well(WellPlan(rows=300, ultrasonic_step_m=0.0762, states_free_pipe=True)).case
    assert full.channel("impedance").values.shape == (599, 72)
    assert {each.key: each.value for each in full.settings if each.origin == "header"} == {
        "casing_od_in": 9.625,
        "free_pipe_mv": 51,
        "sample_us": 4,
        "delay_us": 0,
        "solid_mrayl": 2.6,
    }


@pytest.mark.parametrize(
    ("index", "rows", "azimuths", "counts"),
    [
        (0, 3200, 89, (0, 246, 186, 13, 12)),
        (1, 10613, 59, (57, 32, 243, 349, 752)),
        (2, 6536, 71, (70, 0, 150, 271, 443)),
        (3, 3458, 119, (114, 142, 167, 70, 0)),
        (4, 4926, 59, (66, 0, 131, 21, 483)),
    ],
)
def test_the_demo_has_the_shapes_and_classes_of_the_paper(demo, index, rows, azimuths, counts):
    well = demo[index]
    assert well.case.name == f"Simulated {'ABCDE'[index]}"
    assert well.case.channel("waveform").values.shape == (rows, 511)
    assert well.case.channel("impedance").values.shape == (rows, azimuths)
    found = np.bincount(labels_by_metre(well, "sonic"), minlength=6)[1:]
    assert found / found.sum() == pytest.approx(np.array(counts) / sum(counts), abs=0.06)
    assert (found == 0).tolist() == [count == 0 for count in counts]


def test_the_demo_shows_every_scenario(demo):
    assert {(each.cause, each.fill) for well in demo for each in well.truth.scenarios} == {
        *((cause, fill) for cause in ("channel", "microannulus") for fill in ("liquid", "gas")),
        *((cause, None) for cause in ("galaxy", "fast_formation", "eccentering", "bad_data")),
    }


def test_labels_are_mostly_true_and_each_source_errs_by_itself(demo):
    truth = np.digitize(pl.concat(well.truth.segments for well in demo)["coverage"], DEMO_CUTOFFS) + 1
    ultrasonic, combined = (np.concatenate([labels_by_metre(w, s) for w in demo]) for s in ("ultrasonic", "combined"))
    labelled = ultrasonic > 0
    wrong_by = np.abs(ultrasonic - truth)[labelled]
    assert 0.03 < (wrong_by > 0).mean() < 0.1
    assert (wrong_by > 1).mean() < 0.01
    assert 0.03 < (ultrasonic != combined).mean() < 0.12


def test_a_well_survives_dlis_and_csv(tmp_path):
    well = simulate_well(WellPlan(name="Simulated X", rows=200, ultrasonic_step_m=0.2, delay_us=40))
    with dlis.load(write_dlis(well.case, tmp_path / "x.dlis")) as (file,):
        assert file.origins[0].well_name == "Simulated X"
        stated = {each.name: each.values[0] for each in file.parameters}
        frames = {frame.name: frame.curves() for frame in file.frames}
    assert stated == {"CSIZ": 9.625, "DSIN": 4, "DDEL": 40, "DWCO": 350}
    for frame, role in (("SONIC", "waveform"), ("ULTRASONIC", "impedance")):
        channel = well.case.channel(role)
        assert np.array_equal(frames[frame]["TDEP"], channel.depth_m)
        assert np.array_equal(frames[frame][channel.name], channel.values)
    table = pl.read_csv(write_labels_csv(well, tmp_path / "x.csv"))
    assert table.columns == ["case", "source", "top_m", "bottom_m", "label"]
    assert table["bottom_m"].to_list() == [label.bottom_m for label in well.labels]
