"""The known answers for the public sonic logs, and for the small files that each have one trait of real ones."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

from benchmarks import faults
from cemcore.domain.prints import Traced
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Zone
from cemcore.learning.physics import assess
from cemcore.readers import LogOptions, read_log
from cemcore.signals.scale import ScaleCheck
from tests.diagnosing import assessed, diagnosed

FT = 0.3048
FORGE = LogOptions(settings=(Setting("sample_us", 5), Setting("delay_us", 210)))


@cache
def read(path):
    return read_log(path, FORGE if "forge" in path.name else LogOptions())


@pytest.fixture
def diagnose(shared_cases):
    return lambda file, *depths: diagnosed(read(shared_cases / file), [depths] if depths else [])


def free_pipe(diagnosis):
    return next(each for each in diagnosis.references if each.key.startswith("free_pipe"))


def between(diagnosis, top_m, bottom_m):
    return diagnosis.intervals.filter(pl.col("bottom_m") > top_m, pl.col("top_m") < bottom_m)


def edited(case, role, change, top_m=-np.inf, bottom_m=np.inf):
    """The case with the values of one role changed between two depths."""
    channel = case.channel(role)
    values = np.where((channel.depth_m >= top_m) & (channel.depth_m < bottom_m), change(channel.values), channel.values)
    return replace(case, channels=tuple(replace(c, values=values) if c is channel else c for c in case.channels))


def amplitude_alone(case):
    return replace(case, channels=(case.channel("amplitude"),))


def reasons(case, top_m=-np.inf, bottom_m=np.inf):
    return set(assess(case).features["sonic"].filter(pl.col("top_m").is_between(top_m, bottom_m - 1))["reason"])


def below(case, top_m, bottom_m=np.inf):
    deep = [
        replace(each, depth_m=each.depth_m[kept], values=each.values[kept])
        for each in case.channels
        for kept in [(each.depth_m > top_m) & (each.depth_m < bottom_m)]
    ]
    return replace(case, channels=tuple(deep))


def causes(case):
    return {each.cause for each in assessed(case).detections} - {"collar"}


def test_a_bump_and_a_tool_on_the_bottom_set_nothing_on_a_field_log(logs):
    diagnosis = diagnosed(case := read(logs / "cement" / "33847-CBL.las"))
    assert (free_pipe(diagnosis).origin, free_pipe(diagnosis).value) == ("measured", pytest.approx(58, abs=2))
    assert set(between(diagnosis, 100 * FT, 1300 * FT)["grade"]) == {1}
    bottom_m = diagnosis.case.bottom_m
    assert set(between(diagnosis, bottom_m - 5 * FT, bottom_m)["state"]) == {"unknown"}
    assert "unknown" not in between(diagnosis, 2500 * FT, bottom_m - 10 * FT)["state"]  # the cycle skips
    assert (causes(case), diagnosis.sections) == ({"bad_data"}, ())


def test_the_other_field_log_has_one_casing_and_one_slurry(logs):
    diagnosis = diagnosed(read(logs / "cement" / "29757-CBL.las"))
    assert 54 < free_pipe(diagnosis).value < 64
    assert diagnosis.sections == ()


def test_the_shallow_geothermal_log_is_poorly_bonded_and_has_two_collars(logs):
    diagnosis = diagnosed(read(logs / "cement" / "forge-78b32-shallow.csv"))
    assert diagnosis.intervals["grade"].max() <= 2
    assert np.array(diagnosis.collars_m) / FT == pytest.approx([131, 178], abs=2)


def test_the_deep_geothermal_log_is_well_bonded_even_under_a_tenth_of_a_millivolt(logs):
    diagnosis = diagnosed(read(logs / "cement" / "forge-78b32-deep.csv"))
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


def test_two_slurries_are_suggested_and_the_lead_passes_once_they_are_accepted(workspace, shared_cases):
    diagnosis = workspace.diagnose(workspace.import_log(shared_cases / "lead-and-tail.csv").case, [Zone(230, 310)])
    found = [(each.title, each.top_m, each.bottom_m) for each in diagnosis.sections]
    assert found == [("Lead slurry", 220, 320), ("Tail slurry", 320, 420)]
    assert diagnosis.verdicts[0].verdict == "cannot_tell"


def test_a_liner_top_is_suggested_and_is_not_fast_formation(workspace, shared_cases):
    case = read(shared_cases / "liner-top.csv")
    diagnosis = workspace.diagnose(workspace.add_case(case).case)
    assert [(each.title, each.top_m) for each in diagnosis.sections] == [("Change of casing", 300)]
    assert causes(case) == set()
    times = [(each.top_m, round(each.value)) for each in diagnosis.references if each.key == "casing_time"]
    assert times == [(-np.inf, 289), (300, 249)]
    assert assess(replace(case, settings=(*case.settings, diagnosis.sections[0].setting()))).sections == ()


def test_an_attenuation_tool_is_graded_and_its_pads_show_a_channel(diagnose):
    diagnosis = diagnose("attenuation-pads.dlis")
    assert (free_pipe(diagnosis).unit, free_pipe(diagnosis).value) == ("dB/ft", pytest.approx(0.5, abs=0.05))
    assert set(between(diagnosis, 1501, 1544)["grade"]) == {1}
    assert set(between(diagnosis, 1598, 1624)["state"]) == {"channel"}
    assert set(between(diagnosis, 1690, 1800)["state"]) == {"good"}
    assert "dB/ft or more" in diagnosis.requirement


@pytest.mark.parametrize(("file", "top_m"), [("33847-CBL.las", 1400), ("29757-CBL.las", 2500)])
def test_with_no_free_pipe_to_time_the_loud_streaks_among_skipped_cycles_are_not_fast_formation(logs, file, top_m):
    case = below(read(logs / "cement" / file), top_m)
    assert "fast_formation" not in {each.cause for each in assess(case).detections}


@pytest.fixture(scope="module")
def radial(logs):
    return {file: read(logs / "cement" / f"{file}-CBL.las") for file in ("29757", "33847")}


@pytest.mark.parametrize("top_m", [965, 1295])
def test_a_field_log_that_starts_in_poor_cement_has_no_top_of_cement(radial, top_m):
    diagnosis = diagnosed(below(radial["29757"], top_m))
    assert (free_pipe(diagnosis).origin, diagnosis.top_of_cement.depth_m) == ("assumed", None)


@pytest.mark.parametrize(("file", "gain"), [("33847", 0.2), ("33847", 2), ("33847", 10), ("29757", 3)])
def test_a_field_log_at_another_gain_has_the_same_bond_index(radial, file, gain):
    case = radial[file]
    channels = tuple(replace(c, values=c.values * gain) if c.role == "amplitude" else c for c in case.channels)
    before, after = assess(case), assess(replace(case, channels=channels))
    change = (after.features["sonic"]["index"] - before.features["sonic"]["index"]).abs()
    assert (change.fill_null(1) > 0.01).mean() < 0.05
    assert after.sections == ()
    assert {each.cause for each in after.detections} == {"bad_data", "collar"}
    times = [next(r.value for r in each.references if r.key == "casing_time") for each in (before, after)]
    assert times[1] == pytest.approx(times[0], abs=1)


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
    assert reasons(edited(case, role, lambda _: junk, bottom_m=bottom_m), 0, 118) == {"above the fluid level"}


def test_a_short_noisy_stand_is_found_at_the_end_of_a_field_log(radial):
    case = radial["29757"]
    channel = case.channel("amplitude")
    depth_m, values = (each[channel.depth_m < 2140] for each in (channel.depth_m, channel.values))
    values = np.where(depth_m > 2132, np.random.default_rng(0).normal(3, 0.06, len(values)), values)
    table = assess(replace(case, channels=(replace(channel, depth_m=depth_m, values=values),))).features["sonic"]
    assert table.drop_nulls("reason").filter(pl.col("top_m") > 200)["top_m"].to_list() == list(range(2133, 2140))


@pytest.mark.parametrize("top_m", [823, 963, 1054, 1292, 1900, 2132, 2552])
def test_even_cement_at_the_end_of_a_field_log_is_no_stand(radial, top_m):
    assert "the tool is not moving" not in reasons(amplitude_alone(below(radial["33847"], top_m, top_m + 120)))


@pytest.mark.parametrize("span", [(1089, 1239), (1324, 1384), (1747, 1807), (2358, 2508)])
def test_one_loud_streak_among_skipped_cycles_is_not_fast_formation(radial, span):
    assert "fast_formation" not in {each.cause for each in assess(below(radial["33847"], *span)).detections}


COARSE = {
    "whole mV": np.round,
    "half mV": lambda mv: (2 * mv).round() / 2,
    "2 mV": lambda mv: 2 * (mv / 2).round(),
    "a floor": lambda mv: mv.clip(3),
}


@pytest.mark.parametrize(
    ("file", "stored", "timed"),
    [
        ("29757", "whole mV", False),
        ("29757", "2 mV", True),
        ("29757", "a floor", False),
        ("33847", "whole mV", True),
        ("33847", "half mV", False),
    ],
)
def test_a_coarsely_stored_field_log_reads_like_the_fine_one(radial, file, stored, timed):
    fine = radial[file] if timed else amplitude_alone(radial[file])
    coarse = edited(fine, "amplitude", COARSE[stored])
    if timed:
        coarse = edited(coarse, "transit_time", lambda us: 4 * (us / 4).round())
    before, after = diagnosed(fine), diagnosed(coarse)

    def metres(diagnosis, state):
        return diagnosis.intervals.filter(state=state).select((pl.col("bottom_m") - pl.col("top_m")).sum()).item()

    assert after.top_of_cement.depth_m == pytest.approx(before.top_of_cement.depth_m, abs=2)
    assert after.verdicts[0].verdict == before.verdicts[0].verdict
    for state in ("good", "unknown"):
        assert metres(after, state) == pytest.approx(metres(before, state), abs=12)


@pytest.mark.parametrize(
    ("unit", "stored"), [("%", lambda mv: mv / 0.59), ("mV", np.round), ("mV", lambda mv: mv.clip(0.5))]
)
def test_the_well_bonded_log_is_good_in_per_cent_in_whole_millivolts_and_on_a_floor(logs, unit, stored):
    case = edited(read(logs / "cement" / "forge-78b32-deep.csv"), "amplitude", stored)
    case = replace(case, channels=tuple(replace(c, unit=unit) if c.role == "amplitude" else c for c in case.channels))
    diagnosis = diagnosed(case)
    assert set(between(diagnosis, 8235 * FT, 8388 * FT)["state"]) == {"good"}
    assert causes(case) == set()


def noise(mean, scatter, rows=1):
    """Make a function that gives noise in place of a curve, smoothed over so many rows as a recorder may have it."""

    def make(values):
        return mean + np.convolve(
            np.random.default_rng(0).normal(0, scatter, len(values)), np.ones(rows) / rows, "same"
        )

    return make


@pytest.mark.parametrize("amplitude", [noise(2, 0.4), noise(1.7, 0.25, rows=4)], ids=["white", "smoothed"])
@pytest.mark.parametrize(
    "transit", [noise(np.nan, 0), noise(1000, 0), noise(300.1, 0), noise(330, 70)], ids=["null", "late", "held", "wild"]
)
@pytest.mark.parametrize("span", [(2020, 2060), (2140, 2180)], ids=["in poor cement", "in good cement"])
def test_a_tool_that_goes_dead_in_mid_log_is_not_cement(radial, amplitude, transit, span):
    case = edited(below(radial["29757"], 1900, 2400), "amplitude", amplitude, *span)
    assert reasons(edited(case, "transit_time", transit, *span), span[0] + 1, span[1] - 1) == {"no signal"}


def test_good_cement_that_loses_its_transit_time_keeps_its_grade(radial):
    case = edited(below(radial["29757"], 1900, 2400), "transit_time", noise(np.nan, 0), 2130, 2190)
    assert reasons(case, 2130, 2190) == {None}


def ungraded_share(case):
    """Of the metres that the tool logged in fluid."""
    table = assessed(case).features["sonic"]
    return (
        table.filter(~pl.col("reason").is_in(["no data", "above the fluid level"]).fill_null(False))["index"]
        .is_null()
        .mean()
    )


@pytest.mark.parametrize(
    ("file", "free_mv", "top_ft", "dry_ft"),
    [
        ("cement/29757-CBL.las", (54, 64), (2040, 2070), (385, 460)),
        ("cement/33847-CBL.las", (56, 60), (2150, 2470), (70, 100)),
        ("kansas/1044782882.las", (73, 79), (1960, 2030), None),
        ("kansas/1044195900.las", (100, 101), (52, 60), (3, 10)),
    ],
)
def test_a_field_log_has_its_free_pipe_and_its_top_and_is_graded_below_the_fluid(logs, file, free_mv, top_ft, dry_ft):
    diagnosis = diagnosed(case := read(logs / file))
    assert free_pipe(diagnosis).origin == "measured"
    assert free_mv[0] < free_pipe(diagnosis).value < free_mv[1]
    assert top_ft[0] < diagnosis.top_of_cement.depth_m / FT < top_ft[1]
    assert ungraded_share(case) < 0.02
    assert set(assessed(case).features["sonic"]["scale_check"].drop_nulls()) == {ScaleCheck.FREE_PIPE}
    dry_m = assessed(case).features["sonic"].filter(reason="above the fluid level")["top_m"]
    assert dry_ft[0] < (dry_m.max() + 1) / FT < dry_ft[1] if dry_ft else dry_m.is_empty()


def test_the_best_cement_of_a_field_log_meets_the_rule_while_its_transit_time_follows_the_rock(logs):
    (verdict,) = diagnosed(read(logs / "kansas" / "1044782882.las"), [(2640 * FT, 2800 * FT)]).verdicts
    assert (verdict.verdict, verdict.sure.longest_m) == ("meets_rule", pytest.approx(160 * FT, abs=0.1))


@pytest.mark.parametrize("seed", [0, 17])
def test_a_stand_is_found_where_the_amplitude_and_the_time_both_stop_following_the_rock(logs, seed):
    case, rng = read(logs / "kansas" / "1044782882.las"), np.random.default_rng(seed)
    for role, level, scatter in (("amplitude", 3.13, 0.03), ("transit_time", 400, 0.5)):
        case = edited(case, role, lambda values, at=level, by=scatter: rng.normal(at, by, len(values)), 854, 866)
    assert None not in reasons(case, 857, 865)


def test_nothing_is_good_on_a_field_log_with_a_false_zero(logs):
    assert reasons(read(logs / "kansas" / "1044816422.las")) == {"the amplitude has a false zero"}


def test_a_field_log_that_is_quiet_throughout_reads_as_cemented_on_an_unchecked_scale(logs):
    case = read(logs / "kansas" / "1044955889.las")
    (verdict,) = diagnosed(case, [(200, 500)]).verdicts
    assert (verdict.verdict, verdict.waits, verdict.good.cumulative_m > 290) == ("cannot_tell", "scale", True)
    assert diagnosed(case).verdicts[0].waits == "scale"  # and not the fluid, which is in doubt only near the top
    assert assessed(case).features["sonic"]["index"].is_null().mean() < 0.02


@pytest.mark.parametrize("share", [0, 0.02, 0.05])
@pytest.mark.parametrize("gain", [1, 0.75])
def test_free_pipe_that_bows_from_joint_to_joint_is_free_pipe_at_any_noise(radial, share, gain):
    case = below(radial["29757"], 540, 900)
    depth_m = case.channel("amplitude").depth_m
    uneven = np.exp(0.15 * np.sin(depth_m / 2.3)) * np.random.default_rng(0).normal(gain, share * gain, len(depth_m))
    diagnosis = diagnosed(edited(case, "amplitude", lambda mv: mv * uneven))
    assert (free_pipe(diagnosis).origin, free_pipe(diagnosis).value) == ("measured", pytest.approx(59 * gain, rel=0.08))


def test_weak_free_pipe_is_known_although_half_of_its_collars_have_lost_their_dips(radial):
    case = replace(below(radial["33847"], 275, 1065), settings=(Setting("casing_od_in", 5.5),))
    diagnosis = diagnosed(
        edited(case, "amplitude", lambda mv: mv.clip(np.convolve(mv, np.ones(41) / 42, "same")), 275, 480)
    )
    assert (free_pipe(diagnosis).origin, free_pipe(diagnosis).value) == ("measured", pytest.approx(48.6, rel=0.08))
    assert diagnosis.top_of_cement.depth_m == pytest.approx(742, abs=3)


@pytest.mark.parametrize("length_m", [14, 200])
def test_a_liner_at_the_bottom_of_a_field_log_is_a_liner_however_short(radial, length_m):
    case = edited(below(radial["29757"], 150, 400 + length_m), "transit_time", lambda us: us - 40, 400)
    assert [(each.title, each.top_m) for each in assessed(case).sections] == [("Change of casing", 400)]
    assert causes(case) == set()


def test_an_even_early_stretch_with_a_collar_in_it_is_not_fast_formation(radial):
    case = edited(below(radial["29757"], 150, 600), "transit_time", lambda us: us - 40, 400, 420)
    assert "fast_formation" not in causes(case)


@pytest.mark.parametrize("file", ["cement/29757-CBL.las", "kansas/1044782882.las"])
@pytest.mark.parametrize("fault", faults.FAULTS[:6], ids=lambda fault: fault.__name__)
def test_a_fault_of_measurement_passes_no_zone_of_a_field_log_that_was_clearly_short(logs, file, fault):
    case = read(logs / file)
    before = faults.sure_m(case, faults.zones_of(case))
    assert [zone for zone in faults.trial(case, before, fault, seed=0) if before[zone][0] < faults.NARROW_M] == []


@pytest.mark.parametrize("file", ["29757-CBL.las", "33847-CBL.las"])
def test_the_thin_beds_of_a_field_log_that_is_stored_by_the_foot_are_no_splices(logs, file):
    case = read(logs / "cement" / file)
    channels = tuple(replace(each, depth_m=each.depth_m[::2], values=each.values[::2]) for each in case.channels)
    checks = assess(replace(case, channels=channels)).features["sonic"]["scale_check"]
    assert ScaleCheck.OTHER_GAIN not in checks.to_list()


def test_a_printed_time_that_stays_at_the_edge_of_its_track_is_not_the_casings(logs):
    case = read(logs / "kansas" / "1044782882.las")
    time = case.channel("transit_time")
    pegged = np.where(time.depth_m > 2030 * FT, 400, time.values).astype("f4")
    printed = replace(time, values=pegged, traced=Traced(0.5, 200.5, 399.5))
    found = diagnosed(replace(case, channels=(case.channel("amplitude"), printed)), [])
    assert 1960 < found.top_of_cement.depth_m / FT < 2030
