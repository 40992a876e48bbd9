"""Finding more like an example, and learning from tags."""

import json
from dataclasses import replace

import numpy as np
import pytest

from cemcore import InputError
from cemcore.domain.cases import Case, Channel
from cemcore.domain.causes import Cause
from cemcore.domain.intervals import Interval, covered_share
from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting
from cemcore.learning.patterns.texture import texture
from tests import planted_patterns as patterns

TOOLS = {"A": (0.1524, 72, 4), "B": (0.05, 36, 8), "C": (0.25, 120, 5), "D": (0.1, 60, 2)}  # step, azimuths, sample_us
PLACES = {"A": (1020, 1110), "B": (1060, 1130), "C": (1030, 1090), "D": (1050, 1140)}
SPIRALS = {name: [Interval(top_m, top_m + 10) for top_m in tops] for name, tops in PLACES.items()}
WEAR = Cause("wear", "Spiral wear", "#117733", "A groove that winds down the casing")


def logged(name, pattern, role):
    """Noisy, well-bonded pipe, with a pattern at the well's places, at any bearing."""
    random, (step_m, azimuths, sample_us) = np.random.default_rng(ord(name)), TOOLS[name]
    depth_m, times_us = np.arange(1000, 1160, step_m), np.arange(0, 1200, sample_us)
    formation = np.sin(2 * np.pi * (times_us - 3 * np.sin(depth_m[:, None] / 7)) / 80) * (times_us > 500)
    values = {
        "impedance": random.normal(6, 0.4, (len(depth_m), azimuths)),
        "waveform": 0.3 * formation + random.normal(0, 0.03, formation.shape),
        "gamma": random.normal(60, 2, len(depth_m)) + 20 * np.sin(depth_m / 9),
    }
    for place in SPIRALS[name]:
        rows = (depth_m >= place.top_m) & (depth_m < place.bottom_m)
        z = depth_m[rows, None] - place.top_m
        values[role][rows] = pattern(values[role][rows], z, times_us, 1, random.uniform(0, 2 * np.pi))
    values["waveform"] *= 10.0 ** random.integers(4)
    channels = [Channel(f"{name} {each}", "", depth_m, own.astype(np.float32), each) for each, own in values.items()]
    return Case(name, name, tuple(channels), settings=(Setting("sample_us", sample_us),))


def add_wells(workspace, pattern=patterns.spiral):
    for name in TOOLS:
        workspace.add_case(logged(name, pattern, patterns.ROLES[pattern]))
    workspace.save_causes([*workspace.causes().values(), WEAR])


def tag(workspace, names, cause="wear"):
    return [workspace.add_tag(name, each.top_m, each.bottom_m, cause) for name in names for each in SPIRALS[name]]


def planted_at(name, interval):
    return [(name, each.top_m) for each in SPIRALS[name] if each.overlap_m(interval) >= 5 >= interval.length_m / 4]


@pytest.mark.parametrize("pattern", [patterns.spiral, patterns.late_ringing, patterns.stripes, patterns.notch])
def test_a_pattern_is_found_in_wells_logged_by_other_tools(workspace, pattern):
    add_wells(workspace, pattern)
    matches = workspace.similar("A", 1020, 1030)
    found = [place for each in matches[:7] for place in planted_at(each.case, each)]
    assert sorted(found) == [(name, top_m) for name, tops in PLACES.items() for top_m in tops][1:]
    assert [each.score for each in matches] == sorted((each.score for each in matches), reverse=True)
    assert not any(each.case == "A" and each.overlap_m(Interval(1020, 1030)) for each in matches)


def test_one_curve_or_one_tool_can_be_compared_alone(workspace, open_page):
    add_wells(workspace)
    by_map, by_curve = (
        workspace.similar("A", 1020, 1030, "ultrasonic"),
        workspace.similar("A", 1020, 1030, curve="a GAMMA"),
    )
    right = [sum(len(planted_at(each.case, each)) for each in matches[:7]) for matches in (by_map, by_curve)]
    assert right[0] == 7 > 2 * right[1]

    page = open_page("inspector", case="B", like=f"{workspace.summary('A').id}_1020_1030", compare="curve A gamma")
    assert page.session_state["search"][1] == by_curve
    for broken in ("99_1020_1030", "1_nan_4", "x"):
        assert open_page("inspector", like=broken).error


def test_the_texture_ignores_bearing_handedness_and_gain():
    case = logged("A", patterns.spiral, "impedance")
    impedance, waveform, gamma = case.channels
    turned = replace(impedance, values=np.roll(impedance.values, 25, axis=1)[:, ::-1])
    louder = replace(waveform, values=-50 * waveform.values + 128)
    ours, theirs = texture(case).features, texture(replace(case, channels=(turned, louder, gamma))).features
    for source in ours:
        np.testing.assert_allclose(*(each[source].drop("reason").mean() for each in (ours, theirs)), atol=0.02)


def test_the_command_puts_a_twin_first_and_follows_a_changed_case(workspace, cemcore):
    add_wells(workspace)
    workspace.add_case(replace(workspace.case("A"), name="Twin"))
    command = ("similar", "A", "--top-m", 1020, "--bottom-m", 1030, "--source", "ultrasonic", "--json")
    best = json.loads(cemcore(*command).stdout)[0]
    assert (list(best), best["case"], best["score"]) == (["case", "top_m", "bottom_m", "score"], "Twin", 1)
    workspace.set_settings("Twin", [Setting("ultrasonic_shift_m", 30)])
    moved = json.loads(cemcore(*command).stdout)[0]
    assert moved["top_m"] == pytest.approx(best["top_m"] + 30, abs=1)


def test_odd_logs_and_ranges_are_searched_or_refused_plainly(workspace):
    add_wells(workspace)
    depth_m = np.arange(1000, 1100.0)
    gappy = np.where(depth_m < 1050, np.sin(depth_m), np.nan).astype(np.float32)
    workspace.add_case(Case("Curves", "Curves", (Channel("RHOB", "", depth_m, gappy),)))
    workspace.add_case(Case("Flat", "Flat", (Channel("GR", "", depth_m[:2], np.ones(2, np.float32), "gamma"),)))
    assert {each.case for each in workspace.similar("Curves", 1010, 1020)} == {"Curves"}
    assert workspace.similar("A", 1024.2, 1024.4)[0].score > 0.5
    assert {each.case for each in workspace.similar("A", 0, 5000)} <= {"B", "C", "D"}
    for case, top_m, source, message in [
        ("Curves", 1070, "combined", "no readings"),
        ("Curves", 1010, "sonic", "no sonic readings"),
        ("Flat", 1000, "combined", "no readings"),
        ("A", 5000, "combined", "runs from 1000 to 1160 m"),
        ("A", np.nan, "combined", "must be shallower"),
        ("A", 1010, "seismic", "no source"),
    ]:
        with pytest.raises(InputError, match=message):
            workspace.similar(case, top_m, top_m + 10, source)


def test_enough_tags_teach_a_detector_that_suggests_the_cause_in_other_wells(workspace, cemcore):
    add_wells(workspace)
    tag(workspace, "A")
    assert workspace.learned_detectors().is_empty()
    edits = tag(workspace, "B")
    (row,) = workspace.learned_detectors().to_dicts()
    assert (row["cause"], row["log"], row["found"], row["tags"], row["on_unseen_wells"]) == ("wear", "map", 4, 4, True)
    assert row["marked"] < 0.05
    found = [each for each in workspace.suggestions("C") if each.cause == "wear"]
    assert [planted_at("C", each) for each in found] == [[("C", 1030)], [("C", 1090)]]
    assert "wear" in cemcore("causes", "D").stdout
    for edit in edits:
        workspace.undo(edit)
    assert workspace.suggestions("C") == workspace.detections("C")


def test_tags_of_nothing_alike_score_badly_and_suggest_nothing(workspace):
    add_wells(workspace)
    for name in TOOLS:
        workspace.add_tag(name, 1004, 1012, "wear")
    for name, top_m in (("A", 1020), ("B", 1060), ("C", 1030)):
        workspace.add_tag(name, top_m, top_m + 10, "label_error")
    workspace.add_tag("A", 1075, 1085, "wear")
    workspace.add_tag("B", 1090, 1100, "wear")
    workspace.add_tag("C", 1130, 1140, "wear")
    assert workspace.learned_detectors().select("cause", "suggests").rows() == [("wear", False)]


@pytest.mark.slow
def test_a_wells_feature_does_not_depend_on_its_own_tags(workspace):
    add_wells(workspace)
    tag(workspace, "ABC")

    def feature():
        return workspace.features("A", workspace.train().id)["ultrasonic.tagged.wear"].to_list()

    before = feature()
    workspace.add_tag("A", 1060, 1080, "wear")
    assert feature() == before
    workspace.add_tag("B", 1090, 1110, "wear")
    assert feature() != before


def test_tagging_and_training_again_changes_the_grades(workspace):
    """The team passes cement behind a worn casing, but not beside a channel of the same width."""

    def groove(values, z, times_us, size, phase, pitch_m=2.5):
        turn = (np.linspace(0, 1, values.shape[1], endpoint=False) - phase - z / pitch_m) % 1
        return np.where(turn < 0.3, values - 4.5, values)

    def wavering(values, z):
        return groove(values, np.abs((z + 0.25) % 1 - 0.5), None, 1, 0.4)

    for name in TOOLS:
        (impedance, *_), labels = logged(name, groove, "impedance").channels, [Label(1000, 1160, "ultrasonic", 5)]
        for each in SPIRALS[name]:
            rows = (impedance.depth_m >= each.top_m - 18) & (impedance.depth_m < each.top_m - 8)
            impedance.values[rows] = wavering(impedance.values[rows], impedance.depth_m[rows, None])
            labels.append(Label(each.top_m - 18, each.top_m - 8, "ultrasonic", 4))
        workspace.add_case(Case(name, name, (impedance,)))
        workspace.add_labels(name, labels)
    workspace.save_causes([*workspace.causes().values(), WEAR])

    def wrong_m(run):
        grades = workspace.predictions(run.id, "D").filter(source="ultrasonic")
        worn = covered_share(SPIRALS["D"], grades["top_m"].to_numpy()) > 0
        return (grades["label"] != grades["predicted"]).sum(), (grades.filter(worn)["predicted"] < 5).sum()

    before = workspace.train()
    tag(workspace, "ABC")
    assert workspace.changes_since(before) == ["the tags that teach detectors have changed"]
    after = workspace.train()
    assert (after.features, workspace.changes_since(after)) == (("tagged.wear",), [])
    assert wrong_m(after)[0] <= wrong_m(before)[0] / 2
    assert wrong_m(after)[1] <= 4 < wrong_m(before)[1]

    pair = workspace.series("D", "ultrasonic", after.id, "on A")
    tag(workspace, "B", "unknown")
    assert workspace.series("D", "ultrasonic", after.id, "on A").equals(pair)
