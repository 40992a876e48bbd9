"""The known answers for the public sonic logs, and for the small files that each have one trait of real ones."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from cemcore.domain.settings import Setting
from cemcore.domain.zones import Zone
from cemcore.learning.physics import assess
from cemcore.readers import LogOptions, read_log

FT = 0.3048
FORGE = LogOptions(settings=(Setting("sample_us", 5), Setting("delay_us", 210)))


@pytest.fixture
def diagnose(workspace, shared_cases):
    def of(file, *depths):
        case = workspace.import_log(shared_cases / file).case
        return workspace.diagnose(case, [Zone(*depths)] if depths else None)

    return of


def free_pipe(diagnosis):
    return next(each for each in diagnosis.references if each.key.startswith("free_pipe"))


def between(diagnosis, top_m, bottom_m):
    return diagnosis.intervals.filter(pl.col("bottom_m") > top_m, pl.col("top_m") < bottom_m)


def below(case, top_m):
    deep = [
        replace(each, depth_m=each.depth_m[kept], values=each.values[kept])
        for each in case.channels
        for kept in [each.depth_m > top_m]
    ]
    return replace(case, channels=tuple(deep))


def causes(workspace, diagnosis):
    return {each.cause for each in workspace.detections(diagnosis.case.name)} - {"collar"}


def test_a_bump_and_a_tool_on_the_bottom_set_nothing_on_a_field_log(workspace, logs):
    diagnosis = workspace.diagnose(workspace.import_log(logs / "cement" / "33847-CBL.las").case)
    assert (free_pipe(diagnosis).origin, free_pipe(diagnosis).value) == ("measured", pytest.approx(58, abs=2))
    assert set(between(diagnosis, 100 * FT, 1300 * FT)["grade"]) == {1}
    bottom_m = diagnosis.case.bottom_m
    assert set(between(diagnosis, bottom_m - 5 * FT, bottom_m)["state"]) == {"unknown"}
    assert "unknown" not in between(diagnosis, 2500 * FT, bottom_m - 10 * FT)["state"]  # the cycle skips
    assert (causes(workspace, diagnosis), diagnosis.sections) == ({"bad_data"}, ())


def test_the_other_field_log_has_one_casing_and_one_slurry(workspace, logs):
    diagnosis = workspace.diagnose(workspace.import_log(logs / "cement" / "29757-CBL.las").case)
    assert 54 < free_pipe(diagnosis).value < 64
    assert diagnosis.sections == ()


def test_the_shallow_geothermal_log_is_poorly_bonded_and_has_two_collars(workspace, logs):
    diagnosis = workspace.diagnose(workspace.import_log(logs / "cement" / "forge-78b32-shallow.csv", FORGE).case)
    assert diagnosis.intervals["grade"].max() <= 2
    assert np.array(diagnosis.collars_m) / FT == pytest.approx([131, 178], abs=2)


def test_the_deep_geothermal_log_is_well_bonded_even_under_a_tenth_of_a_millivolt(workspace, logs):
    diagnosis = workspace.diagnose(workspace.import_log(logs / "cement" / "forge-78b32-deep.csv", FORGE).case)
    assert set(between(diagnosis, 8235 * FT, 8388 * FT)["state"]) == {"good"}
    assert diagnosis.verdicts[0].verdict == "meets_rule"


def test_wild_readings_are_invalid_and_set_nothing(diagnose):
    diagnosis = diagnose("wild-amplitude.csv")
    assert set(between(diagnosis, 240, 246)["reason"]) == {"a reading that no casing can give"}
    assert (free_pipe(diagnosis).value, diagnosis.verdicts[0].verdict) == (pytest.approx(51, abs=0.5), "fails_rule")


def test_a_loud_bump_is_not_free_pipe(diagnose):
    diagnosis = diagnose("loud-bump.csv")
    assert free_pipe(diagnosis).value == pytest.approx(58, abs=0.5)
    assert (diagnosis.verdicts[0].verdict, diagnosis.verdicts[0].good.cumulative_m) == ("cannot_tell", 0)


def test_a_standing_tool_completes_no_length(diagnose):
    diagnosis = diagnose("tool-on-bottom.csv")
    assert set(between(diagnosis, 266, 280)["state"]) == {"unknown"}
    assert diagnosis.verdicts[0].verdict == "cannot_tell"
    assert diagnosis.verdicts[0].good.longest_m == pytest.approx(26, abs=0.5)


@pytest.mark.parametrize(("file", "why"), [("two-rows.csv", "2 m apart"), ("eccentering-in-feet.csv", "off centre")])
def test_what_was_not_measured_cannot_be_told(diagnose, file, why):
    (verdict,) = diagnose(file).verdicts
    assert (verdict.verdict, verdict.good.cumulative_m) == ("cannot_tell", 0)
    assert why in verdict.reason


def test_a_sag_or_a_short_loud_stretch_is_not_the_free_pipe_reference(diagnose):
    assert free_pipe(diagnose("sag-in-free-pipe.csv")).value == pytest.approx(70, abs=0.5)
    assert free_pipe(diagnose("no-free-pipe.csv")).origin == "assumed"


def test_two_slurries_are_suggested_and_the_lead_passes_once_they_are_accepted(workspace, diagnose):
    diagnosis = diagnose("lead-and-tail.csv", 230, 310)
    found = [(each.title, each.top_m, each.bottom_m) for each in diagnosis.sections]
    assert found == [("Lead slurry", 220, 320), ("Tail slurry", 320, 420)]
    assert diagnosis.verdicts[0].verdict == "cannot_tell"
    workspace.accept_sections(diagnosis.case.name)
    accepted = workspace.diagnose(diagnosis.case.name, [Zone(230, 310)])
    assert (accepted.verdicts[0].verdict, accepted.sections) == ("meets_rule", ())


def test_a_liner_top_is_suggested_and_is_not_fast_formation(workspace, diagnose):
    diagnosis = diagnose("liner-top.csv")
    assert [(each.title, each.top_m) for each in diagnosis.sections] == [("Change of casing", 300)]
    assert causes(workspace, diagnosis) == set()
    times = [(each.top_m, round(each.value)) for each in diagnosis.references if each.key == "casing_time"]
    assert times == [(100, 289), (300, 249)]
    workspace.accept_sections(diagnosis.case.name)
    assert workspace.diagnose(diagnosis.case.name).sections == ()


def test_an_attenuation_tool_is_graded_and_its_pads_show_a_channel(workspace, diagnose):
    diagnosis = diagnose("attenuation-pads.dlis")
    assert (free_pipe(diagnosis).unit, free_pipe(diagnosis).value) == ("dB/ft", pytest.approx(0.5, abs=0.05))
    assert set(between(diagnosis, 1501, 1544)["grade"]) == {1}
    assert set(between(diagnosis, 1598, 1624)["state"]) == {"channel"}
    assert set(between(diagnosis, 1690, 1800)["state"]) == {"good"}
    assert "dB/ft or more" in diagnosis.requirement


@pytest.mark.parametrize(("file", "top_m"), [("33847-CBL.las", 1400), ("29757-CBL.las", 2500)])
def test_with_no_free_pipe_to_time_the_loud_streaks_among_skipped_cycles_are_not_fast_formation(logs, file, top_m):
    case = below(read_log(logs / "cement" / file), top_m)
    assert "fast_formation" not in {each.cause for each in assess(case).detections}


@pytest.fixture(scope="module")
def radial(logs):
    return {file: read_log(logs / "cement" / f"{file}-CBL.las") for file in ("29757", "33847")}


@pytest.mark.parametrize("top_m", [965, 1295])
def test_a_field_log_that_starts_in_poor_cement_has_no_top_of_cement(workspace, radial, top_m):
    diagnosis = workspace.diagnose(workspace.add_case(below(radial["29757"], top_m)).case)
    assert (free_pipe(diagnosis).origin, diagnosis.top_of_cement.depth_m) == ("assumed", None)


@pytest.mark.parametrize(("file", "gain"), [("33847", 0.2), ("33847", 2), ("33847", 10), ("29757", 3)])
def test_a_field_log_at_another_gain_has_the_same_bond_index(radial, file, gain):
    case = radial[file]
    channels = tuple(replace(c, values=c.values * gain) if c.role == "amplitude" else c for c in case.channels)
    before, after = assess(case), assess(replace(case, channels=channels))
    change = (after.features["sonic"]["index"] - before.features["sonic"]["index"]).abs()
    assert (change.fill_null(1) > 0.01).mean() < 0.05
    assert after.sections == ()


@pytest.mark.parametrize(
    ("role", "bottom_m", "limits"),
    [
        ("amplitude", 5, (10, 60)),
        ("transit_time", 5, (289, 291)),
        ("transit_time", 110, (200, 500)),
        ("transit_time", 110, (290, 290)),
    ],
    ids=["handled", "on time at first", "picked on noise", "held on time"],
)
def test_the_dry_top_of_a_field_log_is_not_cement_whatever_its_first_readings_are(radial, role, bottom_m, limits):
    case = radial["29757"]
    junk = np.random.default_rng(0).uniform(*limits, len(case.channel(role).depth_m))
    channels = (
        replace(each, values=np.where(each.depth_m < bottom_m, junk, each.values)) if each.role == role else each
        for each in case.channels
    )
    sonic = assess(replace(case, channels=tuple(channels))).features["sonic"]
    assert set(sonic.filter(pl.col("top_m") < 385 * FT)["reason"]) == {"above the fluid level"}


def test_a_short_noisy_stand_is_found_at_the_end_of_a_field_log(radial):
    case = radial["29757"]
    channel = case.channel("amplitude")
    depth_m, values = (each[channel.depth_m < 2140] for each in (channel.depth_m, channel.values))
    values = np.where(depth_m > 2132, np.random.default_rng(0).normal(3, 0.06, len(values)), values)
    table = assess(replace(case, channels=(replace(channel, depth_m=depth_m, values=values),))).features["sonic"]
    assert table.filter(reason="the tool is not moving")["top_m"].to_list() == list(range(2132, 2140))
