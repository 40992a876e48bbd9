"""Verdicts across the plausible range of the references. Beds are 40 m thick, from 1,000 m down."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cemcore.diagnosis.diagnosis import diagnose
from cemcore.diagnosis.pieces import Evidence
from cemcore.domain.intervals import Interval
from cemcore.domain.scales import FIVE
from cemcore.domain.zones import DEFAULT_RULE, Zone
from cemcore.learning.methods.rules import draft
from cemcore.learning.physics import assess
from tests.synthetic import BED_M, CURVES, TOP_M, WAVEFORM, Well, header, rules_grades, user


def diagnosed(case, beds):
    """With a zone in each of so many beds."""
    assessment, summary = assess(case), case.summary()
    grades, logged = draft(assessment.features, FIVE), Interval(summary.top_m, summary.bottom_m)
    evidence = Evidence(logged, FIVE, grades, assessment.features, assessment.references, assessment.detections)
    zones = [Zone(TOP_M + BED_M * bed + 2, TOP_M + BED_M * (bed + 1) - 2) for bed in range(beds)]
    return diagnose(summary, None, evidence, zones, DEFAULT_RULE)


def last_verdict(well):
    return diagnosed(well.case(), len(well.beds)).verdicts[-1]


@pytest.mark.parametrize(
    ("cover", "verdict"), [(0.5, "fails_rule"), (0.7, "cannot_tell"), (0.83, "cannot_tell"), (0.95, "meets_rule")]
)
def test_only_cement_near_the_cut_off_turns_on_an_assumed_full_bond(cover, verdict):
    assert last_verdict(Well((0, cover), CURVES)).verdict == verdict


def test_known_references_leave_no_doubt_in_either_direction():
    known = user(free_pipe_mv=62, full_bond_mv=3.1)
    assert [last_verdict(Well((0, cover), CURVES, settings=known)).verdict for cover in (0.7, 0.85)] == [
        "fails_rule",
        "meets_rule",
    ]


@pytest.mark.parametrize("beds", [(0, 0.7), (0, 0.83), (0.4, 0.75)])
def test_the_full_bond_that_the_reason_names_does_pass_and_a_lower_one_does_not(beds):
    well = Well(beds, CURVES)
    named_mv = float(re.search(r"passes if full bond is ([\d.]+) mV or more", last_verdict(well).reason)[1])
    enough, lower = (replace(well, settings=user(full_bond_mv=share * named_mv)) for share in (1, 0.85))
    assert last_verdict(enough).verdict == "meets_rule"
    assert last_verdict(lower).verdict != "meets_rule"


def test_light_cement_is_no_excuse_below_neat_cement():
    assert last_verdict(Well((0, 1, 0.7), CURVES)).verdict == "fails_rule"


def test_a_guessed_casing_size_does_not_fail_good_cement():
    small = Well((0.5, 0.9), ("amplitude",), free_mv=81)
    assert last_verdict(small).verdict == "cannot_tell"
    assert "casing size" in last_verdict(small).reason
    assert last_verdict(replace(small, settings=user(free_pipe_mv=81))).verdict == "meets_rule"


def test_a_pass_on_an_unchecked_scale_waits_for_a_confirmation(workspace):
    workspace.add_case(Well((0.5, 0.5), CURVES, free_mv=62 / 5, settings=header(casing_od_in=7)).case())
    (doubted,) = workspace.diagnose("Test").verdicts
    assert (doubted.verdict, doubted.unchecked) == ("cannot_tell", True)
    assert "confirm the calibration" in doubted.reason
    workspace.confirm_calibration("Test")
    assert workspace.diagnose("Test").verdicts[0].verdict == "meets_rule"
    workspace.confirm_calibration("Test", confirmed=False)
    assert workspace.diagnose("Test").verdicts[0].verdict == "cannot_tell"


@pytest.mark.parametrize(
    "changes",
    [
        {"beds": (0, 1)},
        {"settings": header(free_pipe_mv=62)},
        {"roles": (*CURVES, "impedance")},
        {"roles": (*CURVES, *WAVEFORM)},
        {"unit": "%", "free_mv": 100},
    ],
)
def test_free_pipe_a_stated_reference_a_map_or_a_waveform_checks_the_scale(changes):
    well = Well((0.5, 1), CURVES)
    assert last_verdict(well).verdict == "cannot_tell"
    assert last_verdict(replace(well, **changes)).verdict == "meets_rule"


def test_the_amplitude_that_isolates_is_given_in_millivolts():
    diagnosis = diagnosed(Well((0, 1), CURVES, settings=user(free_pipe_mv=81, full_bond_mv=1)).case(), 2)
    assert diagnosis.requirement == "Class 5 Good needs an amplitude of 2.4 mV or less."
    assert diagnosis.verdicts[1].isolating_mv == 2.41


WELLS = st.builds(
    Well,
    beds=st.tuples(st.sampled_from([0, 0, 0.25]), *[st.sampled_from([0.25, 0.5, 0.7, 0.85, 1])] * 3),
    roles=st.sampled_from([CURVES, ("amplitude",)]),
    free_mv=st.sampled_from([45, 62, 81]),
    step_m=st.just(0.25),
    seed=st.integers(0, 99),
)


def cropped(case, rows):
    return replace(
        case, channels=tuple(replace(c, depth_m=c.depth_m[rows], values=c.values[rows]) for c in case.channels)
    )


def with_amplitude(case, change, unit="mV"):
    first, *others = case.channels
    return replace(case, channels=(replace(first, values=change(first.values.copy()), unit=unit), *others))


def wild(values, first, level):
    values[first : first + 24] = level * np.random.default_rng(0).normal(1, 0.02, 24)
    return values


CHANGES = {
    "crop the top": lambda case, place: cropped(case, slice(place // 10, None)),
    "crop the bottom": lambda case, place: cropped(case, slice(None, -1 - place // 10)),
    "more gain": lambda case, _: with_amplitude(case, lambda values: values * 1.03),
    "less gain": lambda case, _: with_amplitude(case, lambda values: values / 1.03),
    "6 m at 2,000 mV": lambda case, place: with_amplitude(case, lambda values: wild(values, place, 2000)),
    "6 m at 130 mV": lambda case, place: with_amplitude(case, lambda values: wild(values, place, 130)),
    "in volts": lambda case, _: with_amplitude(case, lambda values: values / 1000, "V"),
    "in feet": lambda case, _: replace(case, depth_unit="ft"),
}


@pytest.mark.parametrize("change", CHANGES)
@settings(max_examples=6)
@given(WELLS, st.integers(0, 600))
def test_a_small_change_of_the_log_changes_few_grades_and_never_turns_a_fail_into_a_pass(change, well, place):
    case = well.case()
    changed = CHANGES[change](case, place)
    both = rules_grades(case).join(rules_grades(changed), on="top_m").drop_nulls(["predicted", "predicted_right"])
    moved = (both["predicted"] - both["predicted_right"]).abs()
    before, after = (diagnosed(each, len(well.beds)) for each in (case, changed))
    # A plateau on the edge of being taken for free pipe can tip either way, and then moves many grades by one class.
    tipped = before.references[0].origin != after.references[0].origin
    assert (moved > (1 if tipped else 0)).mean() < 0.1
    pairs = {(old.verdict, new.verdict) for old, new in zip(before.verdicts, after.verdicts, strict=True)}
    assert ("fails_rule", "meets_rule") not in pairs
