from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from cemcore.domain.cases import Case, Channel
from cemcore.domain.scales import FIVE
from cemcore.learning.method import GRADES
from cemcore.learning.methods.rules import draft
from cemcore.learning.physics import assess
from cemcore.readers import read_log
from tests.synthetic import (
    CURVES,
    TOP_M,
    WAVEFORM,
    Well,
    by_bed,
    default_grades,
    header,
    impedance,
    rows_of,
    rules_grades,
    user,
    with_galaxy,
)

ALL = (*CURVES, *WAVEFORM, "impedance")
STEPS_M = st.sampled_from([0.05, 0.1, 0.1524, 0.25, 0.3048])
FOOT_M = 0.3048


@pytest.mark.slow
@settings(max_examples=25)
@given(
    gain=st.floats(1e-3, 1e4),
    polarity=st.sampled_from([1, -1]),
    offset=st.floats(-3, 3),
    clip=st.floats(0.4, 3),
    sample_us=st.floats(2, 10),
    delay_us=st.floats(0, 200),
    step_m=STEPS_M,
    firing_pulse=st.booleans(),
    stated=st.booleans(),
)
def test_how_the_waveform_was_recorded_does_not_change_the_grade(gain, polarity, stated, **recording):
    timing = header(sample_us=recording["sample_us"], delay_us=recording["delay_us"]) if stated else ()
    case = Well(roles=WAVEFORM, gain=gain * polarity, settings=timing, fast=(175, 190), **recording).case()
    assert by_bed(default_grades(case)) == [1, 2, 3, 4, 5]


@settings(max_examples=20)
@given(st.floats(0.01, 1000), STEPS_M, st.sampled_from([CURVES, ("amplitude",)]), st.integers(0, 99))
def test_the_gain_and_step_of_the_amplitude_do_not_change_the_grade(free_mv, step_m, roles, seed):
    case = Well(roles=roles, free_mv=free_mv, unit="mV" if free_mv < 120 else "counts", step_m=step_m, seed=seed).case()
    assert by_bed(default_grades(case)) == [1, 2, 3, 4, 5]


@settings(max_examples=20)
@given(st.integers(36, 180), STEPS_M, st.integers(0, 99))
def test_the_azimuths_and_step_of_the_map_do_not_change_the_grade(azimuths, step_m, seed):
    case = Well(roles=("impedance",), azimuths=azimuths, step_m=step_m, seed=seed).case()
    assert by_bed(default_grades(case, "ultrasonic")) == [1, 2, 3, 4, 5]


@settings(max_examples=10)
@given(st.integers(1, 71))
def test_rotating_the_map_changes_no_feature(turn):
    well = Well(roles=())
    image = with_galaxy(well, impedance(well), 180, 10)
    straight, turned = (assess(well.case(impedance=np.roll(image, each, axis=1))) for each in (0, turn))
    assert_frame_equal(straight.features["ultrasonic"], turned.features["ultrasonic"], abs_tol=0.005)


@settings(max_examples=5)
@given(st.integers(-900, 5000))
def test_depth_and_its_unit_change_no_feature(shift_m):
    case = Well(roles=ALL).case()
    moved = tuple(replace(channel, depth_m=channel.depth_m + shift_m) for channel in case.channels)
    here, there = assess(case).features, assess(replace(case, channels=moved, depth_unit="ft")).features
    for source in here:
        assert_frame_equal(here[source].drop("top_m"), there[source].drop("top_m"), abs_tol=0.02)


@pytest.mark.parametrize(("source", "roles"), [("sonic", ALL[:-1]), ("ultrasonic", ALL[-1:])])
def test_given_the_sonic_references_each_source_is_assessed_without_the_other(source, roles):
    well = Well(roles=ALL, wet_gap=(170, 190), settings=user(free_pipe_mv=62, full_bond_mv=3.1))
    alone = replace(well, roles=roles)
    tables = (assess(each.case()).features[source].drop("slurry_mrayl", strict=False) for each in (well, alone))
    assert_frame_equal(*tables)


def test_the_sonic_log_is_told_the_slurry_but_not_where_the_map_shows_it():
    slurry = assess(Well(roles=ALL, cement=(5.5, 0.5)).case()).features["sonic"]["slurry_mrayl"]
    assert slurry.to_list() == pytest.approx([5.5] * 200, abs=0.1)
    assert assess(Well().case()).features["sonic"]["slurry_mrayl"].null_count() == 200


@pytest.mark.parametrize(("in_specks", "likely_cover"), [(True, 1), (False, 0.5)])
def test_gas_in_specks_may_lie_on_cement_but_a_gas_channel_does_not(in_specks, likely_cover):
    well = Well((0, 1, 1), ("impedance",))
    image = impedance(well)
    specks = np.random.default_rng(0).random((len(image) // 4 + 1, 12)).repeat(4, axis=0).repeat(6, axis=1) < 0.6
    gas = specks[: len(image)] if in_specks else np.arange(well.azimuths) < well.azimuths / 2
    image[well.within((70, 90))[:, None] & gas] = 0.1
    metres = rows_of(assess(well.case(impedance=image)).features["ultrasonic"], 73, 87)
    assert metres["likely_cover"].to_list() == pytest.approx([likely_cover] * 14, abs=0.03)
    assert metres["context"].max() < FIVE.coverage_cutoffs[2]


def test_the_table_has_every_metre_and_a_gap_has_no_data():
    case = Well(roles=ALL).case()
    kept = ~Well().within((90, 110))
    holed = tuple(replace(each, depth_m=each.depth_m[kept], values=each.values[kept]) for each in case.channels)
    for table in assess(replace(case, channels=holed)).features.values():
        assert table["top_m"].to_list() == list(range(TOP_M, TOP_M + 200))
        assert set(table.drop("top_m", "reason").dtypes) == {pl.Float32}
        assert table.filter(reason="no data").equals(rows_of(table, 90, 110))
        assert table["index"].null_count() == 20


def test_a_case_with_no_cement_log_has_nothing():
    assessment = assess(Case("Open hole", "Open hole", (Channel("GR", "gAPI", np.arange(9.0), np.ones(9), "gamma"),)))
    assert (assessment.features, assessment.references, assessment.detections) == ({}, (), ())
    assert draft(assessment.features, FIVE) == {}


SHORT = Well((0.25,), ALL).case()
DAMAGE = {
    "none": lambda values, rng: values,
    "null": lambda values, rng: values * np.nan,
    "zero": lambda values, rng: values * 0,
    "holes": lambda values, rng: np.where(rng.random(values.shape) < 0.3, np.nan, values),
    "noise": lambda values, rng: rng.normal(0, 100, values.shape),
    "narrow": lambda values, rng: values[:, :2] if values.ndim == 2 else values,
}


@settings(max_examples=60)
@given(st.sampled_from([1, 2, 5, 30, 250]), st.dictionaries(st.sampled_from(ALL), st.sampled_from(list(DAMAGE))))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_short_or_damaged_log_gets_a_grade_or_a_reason_for_every_metre(rows, damage):
    rng = np.random.default_rng(0)
    channels = tuple(
        replace(each, depth_m=each.depth_m[:rows], values=DAMAGE[damage[each.role]](each.values[:rows], rng))
        for each in SHORT.channels
        if each.role in damage
    )
    case = replace(SHORT, channels=channels)
    features = assess(case).features
    assert tuple(features) == case.sources
    for grades in draft(features, FIVE).values():
        assert grades.schema == GRADES
        assert (grades["predicted"].is_null() == grades["reason"].is_not_null()).all()


@pytest.fixture(scope="module")
def field(logs):
    return read_log(logs / "cement" / "29757-CBL.las")


def between_ft(grades, top_ft, bottom_ft):
    return set(grades.filter(pl.col("top_m").is_between(top_ft * FOOT_M, bottom_ft * FOOT_M - 1))["predicted"])


@pytest.mark.parametrize("grader", [rules_grades, default_grades])
@pytest.mark.parametrize("dropped", [(), ("transit_time", "collars")])
def test_the_field_log_is_read_as_its_curves_show(field, grader, dropped):
    grades = grader(replace(field, channels=tuple(each for each in field.channels if each.role not in dropped)))
    assert between_ft(grades, 0, 390) == {None}
    assert between_ft(grades, 385, 470) == {None, 1}
    assert between_ft(grades, 460, 2050) == {1}
    assert between_ft(grades, 2070, 2200) == {2}
    assert between_ft(grades, 6920, 7280) == {5}


def test_the_field_log_has_32_collars_in_its_free_pipe_and_no_scenario(field):
    found = assess(field).detections
    assert sum(each.cause == "collar" and 500 < each.top_m / FOOT_M < 2000 for each in found) == 32
    assert [each.cause for each in found if each.cause != "collar"] == ["bad_data"]


def test_the_bond_index_matches_the_logging_companys(field):
    table = assess(replace(field, settings=user(free_pipe_mv=81.95, full_bond_mv=1))).features["sonic"]
    theirs = next(each for each in field.channels if each.name == "BONDIX")
    by_metre = pl.DataFrame({"top_m": np.floor(theirs.depth_m).astype(np.int32), "theirs": theirs.values})
    both = table.join(by_metre.group_by("top_m").mean(), on="top_m").drop_nulls("bond_index")
    assert both.height > 2900
    assert (both["bond_index"] - both["theirs"]).abs().max() < 0.002
