"""Logs that once passed bad or unmeasured cement.

The made-up well of ../shared/cases/verdicts has free pipe to 1,200 m, poor cement to 1,400 m and good cement below.
"""

import json
from dataclasses import replace

import numpy as np
import pytest

from cemcore import InputError
from cemcore.domain.zones import Zone
from cemcore.readers import read_log
from tests.diagnosing import answers, diagnosed, judged
from tests.synthetic import CURVES, Well, user

ZONES = {"Free": (1060, 1120), "Poor": (1270, 1330), "Good": (1450, 1510)}
FT = 0.3048


@pytest.fixture
def folder(shared_cases):
    return shared_cases / "verdicts"


@pytest.mark.parametrize(
    ("files", "zone", "question"),
    [
        ("gas-in-free-pipe.las", "Free", "measured"),
        ("base.las solid-map.csv", "Free", "agreed"),
        ("blind-arc-map.csv", "Free", "measured"),
        ("off-centre-while-skipping.las", "Poor", "measured"),
        ("dead-tool.las", "Poor", "measured"),
        ("dead-tool-no-time.las", "Poor", "measured"),
        ("five-foot-amplitude.las", "Poor", "scale"),
        ("low-gain.las", "Poor", "scale"),
        ("low-gain-with-cbra.las", "Poor", "scale"),
        ("sector-names.las", "Good", "agreed"),
    ],
)
def test_a_fault_leaves_its_own_question_open(folder, files, zone, question):
    cases = [read_log(folder / file) for file in files.split()]
    found = judged(replace(cases[0], channels=tuple(x for each in cases for x in each.channels)), ZONES[zone])
    assert (found.verdict, found.waits) == ("cannot_tell", question)


@pytest.mark.parametrize("file", ["base.las", "medium.las", "dead-tool.las", "dead-tool-no-time.las"])
def test_the_good_cement_of_those_logs_still_passes(folder, file):
    free, poor, good = diagnosed(read_log(folder / file), ZONES.values()).verdicts
    assert (free.verdict, poor.verdict != "meets_rule", good.verdict) == ("fails_rule", True, "meets_rule")


@pytest.mark.parametrize("typed", [{"full_bond_mv": 3.1}, {"free_pipe_mv": 62, "full_bond_mv": 3.1}])
def test_a_typed_reference_checks_no_scale(folder, typed):
    assert judged(replace(read_log(folder / "low-gain.las"), settings=user(**typed)), ZONES["Poor"]).unchecked


def test_a_second_run_at_a_lower_gain_passes_nothing_and_is_a_finding(workspace, folder):
    for file in ("run-1.las", "run-2-low-gain.las"):
        case = workspace.import_log(folder / file).case
    assert [each.name for each in workspace.cases()] == [case]
    assert workspace.diagnose(case, [Zone(*ZONES["Poor"])]).count("meets_rule") == 0
    assert any("3.7" in each.what for each in workspace.header(case).findings)


def test_a_pass_that_rests_on_labels_says_so_after_training_too(workspace, folder):
    for file in ("lenient-1.las", "lenient-2.las"):
        workspace.import_log(folder / file)
    workspace.import_labels(folder / "lenient-labels.csv")
    workspace.train()
    diagnosis = workspace.diagnose("L1", [Zone(*ZONES["Poor"])])
    assert (diagnosis.method, "The pass rests on labels" in diagnosis.verdicts[0].reason) == ("default", True)


def test_perforations_under_an_overruled_pass_hold_the_report_back(workspace, folder, cemcore):
    case = workspace.import_log(folder / "medium.las").case
    workspace.import_zones(folder / "zones.csv", case)
    workspace.overrule_verdict(case, "Poor", "meets_rule", "A light lead", "Ada")
    workspace.import_context(folder / "perforations.csv")
    poor = json.loads(cemcore("diagnose", case, "--json").stdout)["zones"][1]
    assert (poor["standing_verdict"], poor["overruled"]["lapsed"]) == ("cannot_tell", True)
    assert poor["checklist"][3] == {"question": "place", "answer": "not_known", "sentence": "Across perforations."}
    with pytest.raises(InputError, match="Overrule it anew"):
        workspace.issue_report(case, "Ada")
    workspace.overrule_verdict(case, "Poor", "meets_rule", "They were squeezed", "Ada")
    assert workspace.diagnose(case).opinion.unsettled("m") == []


@pytest.fixture(scope="module")
def radial(logs):
    """A field log with free pipe, whose best cement ends at 2,226 m."""
    return read_log(logs / "cement" / "29757-CBL.las")


FAULTS = {
    "a short stand": (12, lambda last, noise: last * (1 + 0.01 * noise), "held"),
    "a noisy stand": (20, lambda last, noise: last * (1 + 0.05 * noise), "held"),
    "a noisy stand with no transit time": (20, lambda last, noise: last * (1 + 0.05 * noise), None),
    "briefly dead": (7, lambda _, noise: abs(2 + 0.8 * noise), "held"),
    "dead while the transit time goes on": (20, lambda _, noise: abs(2 + 0.8 * noise), "logged"),
    "dead with no transit time": (20, lambda _, noise: abs(2 + 0.8 * noise), None),
    "stuck in whole mV": (12, lambda last, _: last, "rounded"),
    "stuck on the floor": (25, lambda *_: 1, "rounded"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_standing_dead_or_stuck_tool_completes_no_barrier(radial, fault):
    (length_m, reads, timing), amplitude, time = FAULTS[fault], *map(radial.channel, CURVES)
    rows = (amplitude.depth_m >= 2224) & (amplitude.depth_m < 2224 + length_m)
    last, noise = rows.argmax() - 1, np.random.default_rng(0).normal(size=len(rows))
    values = amplitude.values.round() if timing == "rounded" else amplitude.values
    channels = [replace(amplitude, values=np.where(rows, reads(values[last], noise), values).astype("f4"))]
    if timing:
        held = np.where(rows & (timing == "held"), time.values[last] + noise / 2, time.values)
        channels.append(replace(time, values=held.astype("f4")))
    zone = (2193 + length_m, 2229 + length_m)
    assert judged(radial, zone).verdict == "fails_rule"
    assert judged(replace(radial, channels=tuple(channels)), zone).verdict != "meets_rule"


def test_short_weak_free_pipe_that_is_taken_for_cement_flatters_no_verdict():
    assert judged(Well((0, 0.6), CURVES, free_mv=25).case(), (1042, 1078)).verdict != "meets_rule"


def test_the_field_log_has_each_verdict(radial):
    zones = [(top * FT, bottom * FT) for top, bottom in ((100, 350), (500, 2000), (6920, 7280))]
    diagnosis = diagnosed(radial, zones)
    dry, free, skipping = diagnosis.verdicts
    assert (dry.verdict, free.verdict, skipping.verdict) == ("cannot_tell", "fails_rule", "meets_rule")
    assert ("above the fluid level" in dry.reason, answers(free)) == (True, {"good": "no", "place": "no"})
    assert sum(500 < depth_m / FT < 2000 for depth_m in diagnosis.collars_m) == 32
    assert diagnosis.top_of_cement.depth_m / FT == pytest.approx(2055, abs=30)


@pytest.mark.parametrize(("file", "verdict"), [("map", "cannot_tell"), ("map-fine", "meets_rule")])
def test_the_coarse_volve_map_does_not_fail_the_barrier_that_the_fine_one_shows(logs, file, verdict):
    assert judged(read_log(logs / "cement" / f"volve-f11b-{file}.csv"), (2679, 2735)).verdict == verdict
