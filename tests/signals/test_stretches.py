"""The division of a log, what checks its scale, and what its VDL shows."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore.learning.physics import assess
from cemcore.readers import read_log
from cemcore.readers.assembly.merge import merge_cases
from cemcore.signals.changes import change_points, medians
from cemcore.signals.scale import ScaleCheck
from tests.synthetic import CURVES, TOP_M, WAVEFORM, Well, header, rows_of, spans


def column(case, name, top_m=0, bottom_m=9999):
    """The values of a feature between two depths from the top of the log."""
    return set(rows_of(assess(case).features["sonic"], top_m, bottom_m)[name])


def test_a_series_is_cut_where_any_column_steps_and_nowhere_in_noise():
    steps = np.column_stack([np.repeat([0, 1, 1, 0], [30, 5, 40, 25]), np.repeat([0, 1], [50, 50])])
    noise = np.random.default_rng(0).normal(0, 0.05, steps.shape)
    assert change_points(steps + noise, 0.4).tolist() == [0, 30, 50, 75]
    assert change_points(noise, 0.4).tolist() == [0]


def test_the_median_of_a_group_leaves_out_its_nulls():
    values = np.array([3, np.nan, 1, np.nan, 5, 9, 6])
    assert medians(np.array([0, 0, 0, 1, 2, 2, 2]), values) == pytest.approx([2, np.nan, 6], nan_ok=True)


@pytest.mark.parametrize(
    ("file", "span", "reason"),
    [
        ("gas-in-free-pipe.las", (52, 129), "gas in the casing's fluid"),
        ("dead-tool.las", (260, 340), "no signal"),
        ("dead-tool-no-time.las", (260, 340), "no signal"),
    ],
)
def test_a_quiet_stretch_that_is_no_measurement_has_its_reason_and_the_rest_a_grade(shared_cases, file, span, reason):
    case = read_log(shared_cases / "verdicts" / file)
    assert column(case, "reason", *span) == {reason}
    assert column(case, "reason", 0, span[0] - 2) == column(case, "reason", span[1] + 1) == {None}


def test_a_skipped_time_that_is_earlier_than_that_of_louder_pipe_is_a_tool_off_centre(shared_cases):
    assert spans(read_log(shared_cases / "verdicts" / "off-centre-while-skipping.las"), "eccentering") == [(260, 340)]


@pytest.mark.parametrize(
    ("fade_m", "late_us", "reason"),
    [(6, 50, "gas in the casing's fluid"), (6, 30, "gas in the casing's fluid"), (1, 50, None), (6, 12, None)],
    ids=["a glide of a cycle", "a shorter glide", "a skip", "a stretch"],
)
@pytest.mark.parametrize("span", [(60, 110), (60, 999), (-99, 110)], ids=["both ends", "the top", "the bottom"])
def test_quiet_pipe_is_in_gas_if_the_casing_time_glides_further_than_cement_can_delay_it(span, fade_m, late_us, reason):
    well = Well((0.4,) * 5, CURVES)
    inside_m = np.minimum(well.depth - TOP_M - span[0], span[1] - well.depth + TOP_M)
    amplitude, time = (each.values for each in well.case().channels)
    damped, delayed = amplitude * 0.2 ** (inside_m / 6).clip(0, 1), time + late_us * (inside_m / fade_m).clip(0, 1)
    assert column(well.case(amplitude=damped, transit_time=delayed), "reason", 68, 102) == {reason}


@pytest.mark.parametrize(("off_centre", "found"), [((60, 80), (60, 120)), ((50, 70), (50, 70))])
def test_a_tool_is_off_centre_through_the_skips_beside_it_unless_it_is_seen_to_come_back(off_centre, found):
    (span,) = spans(Well((0, 0.5, 1, 0.5), CURVES, off_centre=off_centre).case(), "eccentering")
    assert span == pytest.approx(found, abs=1)


@pytest.mark.parametrize("seed", range(4))
def test_a_few_metres_of_noise_beside_good_cement_are_no_signal(seed):
    well = Well((0, 0.5, 1, 0.5), CURVES)
    hiss = np.abs(np.random.default_rng(seed).normal(2, 0.8, len(well.depth)))
    case = well.case(amplitude=np.where(well.within((118, 125)), hiss, well.case().channels[0].values))
    assert (column(case, "reason", 82, 116), column(case, "reason", 119, 124)) == ({None}, {"no signal"})


def test_the_summaries_of_the_sectors_are_read_however_their_names_are_punctuated(shared_cases):
    assert max(column(read_log(shared_cases / "verdicts" / "sector-names.las"), "sector_spread")) > 0.3


@pytest.mark.parametrize(
    ("gain", "overlap_m", "check", "finding"),
    [
        (1.03, 10, ScaleCheck.FREE_PIPE, None),
        (0.27, 10, ScaleCheck.NONE, "The runs differ 3.7-fold where they overlap"),
        (1, 0, ScaleCheck.NONE, "No overlap ties the runs' gains"),
    ],
)
def test_a_second_run_shares_the_free_pipe_of_the_first_only_if_their_overlap_agrees(gain, overlap_m, check, finding):
    def run(well, span):
        rows, case = well.within(span), well.case()
        return replace(
            case, channels=tuple(replace(x, depth_m=x.depth_m[rows], values=x.values[rows]) for x in case.channels)
        )

    well = Well((0, 0.5, 0.5, 1), CURVES)
    case = merge_cases(run(well, (0, 80)), run(replace(well, free_mv=62 * gain, seed=5), (80 - overlap_m, 160)))
    assert (column(case, "scale_check", 0, 80), column(case, "scale_check", 80)) == ({ScaleCheck.FREE_PIPE}, {check})
    assert [each.what for each in case.findings if "runs" in each.what] == [finding] * bool(finding)


@pytest.mark.parametrize(
    ("name", "late_us", "od_in", "check"),
    [
        ("AMP", 114, 7, ScaleCheck.FAR_RECEIVER),
        ("AMP", 114, None, ScaleCheck.FAR_RECEIVER),
        ("AMP5FT", 0, 7, ScaleCheck.FAR_RECEIVER),
        ("AMP", 114, 13.375, ScaleCheck.FREE_PIPE),
    ],
)
def test_the_far_receiver_is_known_by_its_name_or_its_time(name, late_us, od_in, check):
    case = Well((0, 1), CURVES, settings=header(casing_od_in=od_in) if od_in else ()).case()
    amplitude, time = case.channels
    channels = replace(amplitude, name=name), replace(time, values=time.values + late_us)
    assert column(replace(case, channels=channels), "scale_check") == {check}


def test_with_the_amplitude_alone_a_log_that_starts_quiet_is_not_known_to_be_in_fluid():
    case = Well((1, 0.5, 1), ("amplitude",)).case()
    assert (column(case, "in_fluid", 0, 38), column(case, "in_fluid", 42)) == ({0}, {1})


def test_the_vdl_shows_the_rock_only_where_its_bands_wander():
    well = Well((0, 1))
    casing = Well((0, 0), WAVEFORM).case().channels[0].values * 0.05 ** well.coverage[:, None]
    assert (column(well.case(), "rock", 0, 30), column(well.case(), "rock", 45)) == ({0}, {1})
    assert column(well.case(waveform=casing + np.random.default_rng(0).normal(0, 0.02, casing.shape)), "rock") == {0}
