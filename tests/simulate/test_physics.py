"""Each condition must leave the signature that an interpreter expects on the logs."""

from dataclasses import fields

import numpy as np
import pytest
from scipy import ndimage

from cemcore.domain.intervals import Interval
from cemcore.simulate import WellPlan, simulate_well

NO_SCENARIOS = {field.name: 0 for field in fields(WellPlan) if field.name.endswith("_share")}
FREE, PATCHY, GOOD = (1, 0, 0, 0, 0), (0, 0, 1, 1, 0), (0, 0, 0, 0, 1)


def well_of(class_shares, **changes):
    return simulate_well(WellPlan(**{"rows": 2000, "class_shares": class_shares, **NO_SCENARIOS, **changes}))


def log(well, role, within=None, margin_m=1.0):
    """The values of a channel away from collars."""
    channel = well.case.channel(role)
    rows = np.abs(channel.depth_m[:, None] - well.truth.collars_m).min(axis=1) > 1
    if within:
        rows &= (channel.depth_m > within.top_m + margin_m) & (channel.depth_m < within.bottom_m - margin_m)
    return channel.values[rows]


def fluid_map(well):
    mrayl = well.case.channel("impedance").values
    return (mrayl >= 0) & (mrayl < well.plan.solid_mrayl)


def longest_fluid_path_m(fluid, step_m):
    """Three turns side by side, so that a path may cross the seam."""
    pieces, _ = ndimage.label(np.tile(fluid, 3))
    return max(rows.stop - rows.start for rows, _ in ndimage.find_objects(pieces)) * step_m


@pytest.mark.parametrize(("casing_od_in", "free_pipe_mv"), [(5.5, 72), (9.625, 51)])
def test_free_pipe_rings_at_the_amplitude_and_time_of_its_casing(casing_od_in, free_pipe_mv):
    well = well_of(FREE, casing_od_in=casing_od_in)
    assert np.median(log(well, "amplitude")) == pytest.approx(free_pipe_mv, rel=0.03)
    assert np.median(log(well, "transit_time")) == pytest.approx(171 + 16.7 * 0.89 * casing_od_in, abs=3)
    assert log(well, "transit_time").std() < 1
    assert np.median(log(well, "impedance")) == pytest.approx(well.plan.fluid_mrayl, abs=0.1)
    assert well.truth.top_of_cement_m is None


@pytest.mark.parametrize(("sample_us", "delay_us"), [(2.0, 100.0), (5.0, 0.0)])
def test_the_waveform_starts_two_feet_of_steel_after_the_transit_time(sample_us, delay_us):
    well = well_of(FREE, sample_us=sample_us, delay_us=delay_us, gain=300, offset=0.25, clip=1.5)
    trace = np.median(log(well, "waveform"), axis=0) / 300 - 0.25
    onset_us = delay_us + sample_us * np.argmax(trace > 0.05)
    assert onset_us - np.median(log(well, "transit_time")) == pytest.approx(2 * 57 + 4, abs=5)
    assert (trace.min(), trace.max()) == pytest.approx((-1.5, 1.5), abs=1e-4)


def test_collars_show_on_the_amplitude_the_locator_and_the_map():
    well = well_of(FREE)
    rows = np.abs(well.case.channel("amplitude").depth_m[:, None] - well.truth.collars_m).argmin(axis=0)
    assert np.diff(well.truth.collars_m) == pytest.approx(12.2, abs=1)
    assert well.case.channel("amplitude").values[rows] == pytest.approx(51 / 2, rel=0.1)
    assert well.case.channel("collars").values[rows].min() > 2 * log(well, "collars").max()
    assert fluid_map(well)[rows].mean() < 0.6


def test_bond_index_and_solid_share_follow_the_planted_coverage():
    well = well_of((1, 1, 1, 1, 1))
    plan, segments = well.plan, well.truth.segments
    metre = np.floor(well.case.channel("amplitude").depth_m).astype(int) - segments["top_m"][0]
    amplitude_mv = well.case.channel("amplitude").values
    bond = np.log(plan.free_pipe_mv / amplitude_mv) / np.log(plan.free_pipe_mv / plan.full_bond_mv)
    for reading in (bond, 1 - fluid_map(well).mean(axis=1)):
        by_metre = np.bincount(metre, reading) / np.bincount(metre)
        assert np.median(np.abs(by_metre - segments["coverage"].to_numpy())) < 0.04
    free = segments.filter(segments["top_m"] < well.truth.top_of_cement_m - 1)
    assert len(free) > 50
    assert set(free["label"]) == {1}


def test_good_cement_shows_wandering_formation_bands_and_cycle_skips():
    good, free = well_of(GOOD, cure=1), well_of(FREE)
    assert log(good, "waveform")[:, 170:230].std(axis=0).mean() > 10
    assert np.abs(log(good, "waveform")[:, 105:120]).mean() < 0.05 * np.abs(log(free, "waveform")[:, 105:120]).mean()
    late_us = log(good, "transit_time") - np.median(log(free, "transit_time"))
    assert late_us.min() > 0
    assert 50 < late_us.max() < 115


def test_fast_formation_is_loud_and_early_over_good_cement():
    well = well_of(GOOD, fast_formation_share=0.2)
    casing_us = np.median(log(well_of(FREE), "transit_time"))
    assert well.truth.scenarios
    for fast in well.truth.scenarios:
        assert np.median(log(well, "amplitude", fast)) > 4 * well.plan.full_bond_mv
        assert np.median(log(well, "transit_time", fast)) < casing_us - 8
    assert {label.label for label in well.labels} == {5}


def test_an_eccentered_tool_reads_low_and_early():
    well = well_of(FREE, eccentering_share=0.1)
    assert well.truth.scenarios
    for off_centre in well.truth.scenarios:
        assert np.median(log(well, "amplitude", off_centre)) < 0.75 * 51
        assert np.median(log(well, "transit_time", off_centre)) < np.median(log(well, "transit_time")) - 5
        assert np.median(log(well, "eccentering", off_centre)) > 0.2


def test_each_microannulus_fools_one_tool():
    well = well_of(GOOD, microannulus_share=0.4, rows=5000)
    assert {gap.fill for gap in well.truth.scenarios} == {"liquid", "gas"}
    for gap in well.truth.scenarios:
        sonic_poor = np.median(log(well, "amplitude", gap)) > 3 * well.plan.full_bond_mv
        map_poor = (log(well, "impedance", gap) < well.plan.solid_mrayl).mean() > 0.3
        assert (sonic_poor, map_poor) == (gap.fill == "liquid", gap.fill == "gas")


def test_galaxy_troughs_look_like_fluid_in_one_sector():
    well, plain = well_of(GOOD, galaxy_share=0.15), well_of(GOOD)
    assert well.truth.segments.equals(plain.truth.segments)
    assert well.truth.scenarios
    for galaxy in well.truth.scenarios:
        troughs = (log(well, "impedance", galaxy) < 2.6) & (log(plain, "impedance", galaxy) > 4)
        off_deg = np.abs((np.nonzero(troughs)[1] * 5 - galaxy.bearing_deg + 180) % 360 - 180)
        assert len(off_deg) > 20
        assert np.quantile(off_deg, 0.9) < 70


@pytest.mark.parametrize("shares", [PATCHY, GOOD])
def test_a_channel_is_connected_and_has_the_stated_width_and_bearing(shares):
    well = well_of(shares, wide_channel_share=0.4, narrow_channel_share=0.3, joint_m=18)
    depth_m = well.case.channel("impedance").depth_m
    clear = np.abs(depth_m[:, None] - well.truth.collars_m).min(axis=1) > 0.2
    assert well.truth.scenarios
    for channel in well.truth.scenarios:
        fluid = fluid_map(well)[clear & (depth_m >= channel.top_m) & (depth_m < channel.bottom_m)]
        assert longest_fluid_path_m(fluid, 1) == len(fluid)
        assert fluid[:, round(channel.bearing_deg / 5) % 72].mean() > 0.5
        assert 360 * fluid.mean() == pytest.approx(channel.width_deg, abs=30)


@pytest.mark.parametrize("seed", range(3))
def test_patchy_cement_holds_no_unlisted_channel(seed):
    well = well_of(PATCHY, seed=seed)
    assert fluid_map(well).mean() > 0.25
    assert longest_fluid_path_m(fluid_map(well), well.plan.step_m) < 5


def test_foam_cement_overlaps_the_fluid_but_is_rough():
    foam, free = (log(well_of(shares, slurry="foam", cure=0), "impedance") for shares in (GOOD, FREE))
    assert 0.3 < (foam < 2.6).mean() < 0.8
    assert np.median(np.abs(np.diff(foam, axis=0))) > 1.8 * np.median(np.abs(np.diff(free, axis=0)))


def test_above_the_fluid_level_looks_bonded_and_is_invalid():
    well = well_of((1, 0, 0, 0, 1), dry_m=30)
    dry = Interval(1500, 1530)
    assert log(well, "amplitude", dry).max() < well.plan.full_bond_mv
    assert log(well, "transit_time", dry).min() > 350
    assert well.truth.segments.filter(~well.truth.segments["valid"])["top_m"].to_list() == list(range(1500, 1530))
    assert [(each.cause, each.length_m) for each in well.truth.scenarios] == [("bad_data", 30)]
    assert min(label.top_m for label in well.labels) == pytest.approx(1530, abs=0.2)


def test_sectors_see_the_side_that_a_channel_is_on():
    well = well_of(PATCHY, wide_channel_share=0.3, sectors=8)
    assert well.truth.scenarios
    for channel in well.truth.scenarios:
        sectors_mv = np.median(log(well, "sectors", channel), axis=0)
        facing = int(channel.bearing_deg // 45)
        assert sectors_mv[facing] > 4 * sectors_mv[facing - 4]
