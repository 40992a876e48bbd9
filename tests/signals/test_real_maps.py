"""The Volve map against its interpreters, and the traits of real maps on small logs with a known answer."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy import unseen_plan
from cemcore import Workspace
from cemcore.domain.cases import Case, Channel
from cemcore.domain.intervals import Interval, covered_share
from cemcore.domain.labels import segment_labels
from cemcore.domain.zones import Zone
from cemcore.learning.physics import assess
from cemcore.readers import LogOptions
from cemcore.readers.logs.reading import case_from_arrays
from cemcore.signals import faults
from cemcore.simulate import random_plan, simulate_well, with_field_traits
from tests.synthetic import (
    TOP_M,
    Well,
    by_bed,
    header,
    impedance,
    rows_of,
    rules_grades,
    spans,
    user,
    with_galaxy,
)

MAP = ("impedance",)
VOLVE = ("volve-f11b-map.csv", "volve-f11b-map-fine.csv", "volve-f11b-map-fine-reprocessed.csv")
WELL = "F-11"
NOT_ISOLATING = [Zone(2500, 2678), Zone(2736, 2800)]


@pytest.fixture(scope="module", params=VOLVE)
def volve(request, logs, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("volve") / "volve.duckdb")
    workspace.import_log(logs / "cement" / request.param, LogOptions(case=WELL))
    return workspace


def interpreted(workspace, file, scale):
    labels = workspace.read_labels(file, WELL, "ultrasonic", scale).labels[WELL]
    return segment_labels(labels, workspace.summary(WELL).tops_m)


def test_what_the_interpreters_call_poor_is_seldom_graded_good(volve, logs):
    classes = interpreted(volve, logs / "cement" / "volve-bond-quality.csv", "six")
    grades = volve.reading(WELL).grades["combined"]["predicted"].to_numpy()
    assert (grades[np.isin(classes, (1, 2))] >= 4).mean() <= 0.08


def test_what_counts_as_good_is_what_the_interpreters_call_isolating(volve, logs):
    word = interpreted(volve, logs / "cement" / "volve-isolation.csv", "good_bad")
    good = volve.diagnose(WELL).intervals.filter(state="good").select("top_m", "bottom_m").iter_rows()
    counts = covered_share([Interval(*each) for each in good], volve.summary(WELL).tops_m) > 0.5
    assert (counts == (word == 2))[word > 0].mean() >= 0.92
    assert counts[word == 1].mean() <= 0.03


@pytest.mark.parametrize("ceiling_mrayl", [4, 5])
def test_a_map_that_saturates_shows_no_light_cement(volve, ceiling_mrayl):
    case = volve.case(WELL)
    clipped = tuple(replace(each, values=each.values.clip(max=ceiling_mrayl)) for each in case.channels)
    assert assess(replace(case, channels=clipped)).features["ultrasonic"]["light_cement"].max() == 0


def test_the_top_of_cement_and_the_wide_channel_are_where_the_interpreters_put_them(volve):
    top = volve.diagnose(WELL).top_of_cement
    assert 2630 <= top.depth_m <= 2685
    assert top.good_m == pytest.approx(2679, abs=3)
    channels = [each for each in volve.detections(WELL) if each.cause == "channel"]
    assert covered_share(channels, np.arange(2736, 2780)).mean() > 0.7


def test_the_clear_galaxies_are_found_unless_the_map_is_too_coarse(volve):
    galaxies = [each for each in volve.detections(WELL) if each.cause == "galaxy"]
    clear, faint = [2505, 2555, 2629, 2666], [2518, 2567, 2741]
    at = np.array([[each.top_m - 1 < depth < each.bottom_m + 1 for depth in clear + faint] for each in galaxies])
    if np.diff(volve.case(WELL).channel("impedance").depth_m).mean() > 0.5:
        assert not galaxies
    else:
        assert at[:, : len(clear)].any(axis=0).sum() >= 3
        assert (~at.any(axis=1)).sum() <= 1


def test_the_ring_that_the_tool_held_is_not_graded(volve):
    grades = volve.reading(WELL).grades["ultrasonic"]
    assert set(grades.filter(grades["top_m"] < 2492)["reason"]) <= {faults.REPEATED}


def changed(case, change):
    """The case with only its map, after a change of its depths and values."""
    channel = case.channel("impedance")
    depth_m, values = change(channel.depth_m, channel.values.copy())
    return replace(case, channels=(replace(channel, depth_m=depth_m, values=values),))


def wild(depth_m, values):
    values[np.abs(depth_m - np.quantile(depth_m, 0.2)) < 1.5] = 9.5
    return depth_m, values


CHANGES = {
    "top cropped": lambda depth, values: (depth[len(depth) // 8 :], values[len(depth) // 8 :]),
    "bottom cropped": lambda depth, values: (depth[: -len(depth) // 8], values[: -len(depth) // 8]),
    "one azimuth less": lambda depth, values: (depth, values[:, :-1]),
    "3% more gain": lambda depth, values: (depth, values * 1.03),
    "3% less gain": lambda depth, values: (depth, values * 0.97),
    "a wild stretch": wild,
}


def assert_graded_alike(case, change):
    before, after = (rules_grades(each, "ultrasonic") for each in (case, changed(case, change)))
    both = before.join(after, "top_m").drop_nulls(["predicted", "predicted_right"])
    moved = (both["predicted"] - both["predicted_right"]).abs()
    assert (moved > 0).mean() < 0.12
    assert (moved > 1).mean() < 0.02


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_small_change_of_the_real_map_moves_few_grades_and_passes_no_poor_zone(volve, workspace, change):
    case = volve.case(WELL)
    assert_graded_alike(case, change)
    workspace.add_case(changed(case, change))
    assert workspace.diagnose(WELL, NOT_ISOLATING).count("meets_rule") == 0


@pytest.mark.parametrize(("top_m", "bottom_m"), [(2493, 3000), (2500, 2678), (2637, 2678), (2660, 2735), (2736, 2783)])
def test_no_crop_of_the_real_map_makes_a_light_cement_of_its_weak_solids(volve, top_m, bottom_m):
    def crop(depth_m, values):
        kept = (depth_m >= top_m) & (depth_m < bottom_m)
        return depth_m[kept], values[kept]

    case = changed(volve.case(WELL), crop)
    assert {each.value for each in assess(case).references if each.key != "gas_mrayl"} == {2.6, 3.4}


@pytest.mark.parametrize("top_m", [2600, 2672])
def test_cropping_the_free_pipe_off_the_real_map_leaves_the_verdict_on_its_cement(volve, workspace, top_m):
    zones = [Zone(2679, 2736)]
    workspace.add_case(changed(volve.case(WELL), lambda depth, values: (depth[depth > top_m], values[depth > top_m])))
    (whole,), (cropped,) = (each.diagnose(WELL, zones).verdicts for each in (volve, workspace))
    assert cropped.verdict == whole.verdict
    assert cropped.good.cumulative_m == pytest.approx(whole.good.cumulative_m, abs=4)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "slurry"), [(2, "light"), (3, "foam")])
def test_a_small_change_of_a_simulated_map_moves_few_grades_and_passes_no_failed_zone(tmp_path, seed, slurry):
    plan = random_plan(seed, rows=2000, slurry=slurry, has_amplitude=False, has_waveform=False, has_flags=False)
    case, workspace = simulate_well(plan).case, Workspace(tmp_path / "changes.duckdb")
    zones = [Zone(top_m, top_m + 50) for top_m in np.arange(plan.top_m, plan.bottom_m - 50, 20)]
    workspace.add_case(case)
    failed = [each.zone for each in workspace.diagnose(case.name, zones).verdicts if each.verdict == "fails_rule"]
    assert failed
    for name, change in CHANGES.items():
        assert_graded_alike(case, change)
        workspace.add_case(replace(changed(case, change), name=name))
        assert workspace.diagnose(name, failed).count("meets_rule") == 0


@pytest.mark.parametrize(("unit", "factor"), [("kRayl", 1e3), ("kg/m2/s", 1e6)])
def test_a_map_in_another_unit_and_in_feet_is_graded_alike(unit, factor):
    well = Well((0, 0.5, 0.75, 1), MAP)
    case = case_from_arrays("Test", well.depth / 0.3048, {f"AIBK ({unit})": impedance(well) * factor}, depth_unit="ft")
    assert by_bed(rules_grades(case, "ultrasonic")) == by_bed(rules_grades(well.case(), "ultrasonic")) == [1, 3, 4, 5]


def biased(well, image, mrayl):
    return image + mrayl * np.cos(2 * np.pi * np.arange(well.azimuths) / well.azimuths)


def test_noisy_fluid_with_a_bias_by_azimuth_is_free_pipe():
    well = Well((0, 0, 1), MAP, fluid=(2.0, 0.7), cement=(5.2, 0.9))
    case = well.case(impedance=biased(well, impedance(well), 0.7))
    assert (by_bed(rules_grades(case, "ultrasonic")), spans(case, "channel")) == ([1, 1, 5], [])


def test_a_bias_does_not_hide_a_light_cement():
    well = Well((0, 1, 1), MAP, fluid=(1.6, 0.3), cement=(3.0, 0.65))
    assert by_bed(rules_grades(well.case(impedance=biased(well, impedance(well), 0.6)), "ultrasonic")) == [1, 5, 5]


def test_a_channel_through_the_whole_of_a_light_cement_is_no_bias():
    well = Well((0.75, 0.75), MAP, fluid=(1.6, 0.3), cement=(3.2, 0.65))
    assert (by_bed(rules_grades(well.case(), "ultrasonic")), spans(well.case(), "channel")) == ([4, 4], [(0, 80)])


def test_weak_solids_above_the_cement_are_solid_but_no_cement_unless_the_user_says_so():
    well = Well((0, 0, 0, 1, 1), MAP, fluid=(1.5, 0.6), cement=(5.5, 0.8))
    image = impedance(well) + (np.interp(well.depth - TOP_M, [40, 120], [0, 1.7]) * (well.coverage == 0))[:, None]
    weak = rows_of(assess(well.case(impedance=image)).features["ultrasonic"], 106, 113)
    assert weak["solid"].min() > 0.6
    assert weak["corrected"].max() < 0.6
    stated = replace(well, settings=user(solid_mrayl=2.2)).case(impedance=image)
    assert rows_of(assess(stated).features["ultrasonic"], 106, 113)["index_low"].min() > 0.85


def test_a_light_lead_slurry_above_a_neat_tail_is_cement_on_a_clean_map():
    lead, tail = Well((0, 1, 1, 1), MAP, cement=(3.3, 0.7)), Well((1,) * 4, MAP)
    image = np.where(lead.within((0, 80))[:, None], impedance(lead), impedance(tail))
    assert by_bed(rules_grades(lead.case(impedance=image), "ultrasonic")) == [1, 5, 5, 5]


@pytest.mark.parametrize("stated", [{"solid_mrayl": 4.0}, {"mud_mrayl": 3.3}])
def test_the_header_tells_a_very_heavy_mud_from_cement(stated):
    well = Well((0, 0, 1), MAP, fluid=(3.3, 0.4), settings=header(**stated))
    assert by_bed(rules_grades(well.case(), "ultrasonic")) == [1, 1, 5]


def test_free_pipe_in_heavy_mud_fails_by_the_files_own_threshold(workspace, shared_cases):
    case = workspace.import_log(shared_cases / "heavy-mud-ztcm.dlis").case
    solid = next(each for each in workspace.assessment(case).references if each.key == "solid_mrayl")
    assert (solid.value, solid.origin) == (4.0, "header")
    assert workspace.diagnose(case).verdicts[0].verdict == "fails_rule"


def test_a_little_of_a_lighter_fluid_makes_no_cement_of_the_mud():
    well, oil = Well((0, 0, 1), MAP, fluid=(2.4, 0.4)), Well((0, 0, 0), MAP, fluid=(1.1, 0.12))
    image = np.where(well.within((10, 16))[:, None], impedance(oil), impedance(well))
    assert by_bed(rules_grades(well.case(impedance=image), "ultrasonic")) == [1, 1, 5]


def test_a_heavy_mud_that_makes_no_peak_beside_a_light_cement_is_not_cement():
    plan = random_plan(
        4, rows=2000, slurry="light", cure=0.05, fluid_mrayl=2.25, noise=1.5, class_shares=(0, 0, 3, 1, 6), azimuths=112
    )
    well = simulate_well(replace(plan, has_amplitude=False, has_waveform=False, states_solid=False))
    metres = assess(well.case).features["ultrasonic"].join(well.truth.segments, "top_m").filter(label=3)
    assert (metres["index"] - metres["coverage"]).mean() < 0.12


def test_a_light_cement_that_is_hardly_heavier_than_its_mud_does_not_fill_a_partial_ring():
    well = simulate_well(with_field_traits(unseen_plan(320028, "no transit time")))
    metres = assess(well.case).features["ultrasonic"].join(well.truth.segments, "top_m")
    assert metres.filter(metres["coverage"] < 0.4)["likely_cover"].max() < 0.75


def test_a_galaxy_in_fluid_is_found_and_its_crests_are_no_cement():
    well = Well((0, 0), MAP)
    case = well.case(impedance=with_galaxy(well, impedance(well), 25, 180).clip(0.01))
    assert spans(case, "galaxy") == [pytest.approx((20, 30), abs=2)]
    assert assess(case).features["ultrasonic"]["corrected"].max() < 0.05


def test_the_ragged_edge_of_a_channel_is_no_galaxy():
    well = Well((1, 1), MAP)
    reach_deg = 60 + 15 * np.sin(2 * well.depth)[:, None]
    fluid = np.abs(np.arange(well.azimuths) * 5 - 180) < reach_deg
    assert spans(well.case(impedance=impedance(well, fluid)), "galaxy") == []


@pytest.mark.parametrize("step_m", [0.0381, 0.1524])
def test_a_repeated_ring_completes_no_pass(workspace, step_m):
    well = Well((0, 1, 0), MAP, step_m=step_m)
    image = impedance(well)
    image[well.within((63, 80))] = image[well.within((60, 62))][0]
    workspace.add_case(well.case(impedance=image))
    verdict = workspace.diagnose("Test").verdicts[0]
    assert verdict.verdict == "cannot_tell"
    assert faults.REPEATED in verdict.reason


def test_rings_far_apart_are_not_graded():
    depth_m = TOP_M + np.arange(0, 200, 5.0)
    image = np.random.default_rng(0).normal(6, 0.5, (len(depth_m), 72)).astype(np.float32)
    case = Case("Test", "Test", (Channel("AIBK", "MRayl", depth_m, image, "impedance"),))
    assert rules_grades(case, "ultrasonic")["predicted"].is_null().all()


def test_a_map_of_a_few_azimuths_does_not_prove_that_there_is_no_channel(workspace):
    workspace.add_case(Well((0, 1, 1), MAP, azimuths=6).case())
    verdict = workspace.diagnose("Test").verdicts[0]
    assert verdict.verdict == "cannot_tell"
    assert "arc unseen" in verdict.reason
