"""Verdicts across the plausible range of the references. Beds are 40 m thick, from 1,000 m down."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cemcore.diagnosis.opinion import Explained, Statements
from cemcore.domain.scales import FIVE
from cemcore.learning.methods.rules import draft
from cemcore.learning.physics import assess
from tests.diagnosing import NOW, assessed, diagnosed, judged
from tests.synthetic import BED_M, CURVES, FULL, TOP_M, WAVEFORM, Well, header, user


def by_bed(case, beds):
    """With a zone in each of so many beds."""
    return diagnosed(case, [(TOP_M + BED_M * bed + 2, TOP_M + BED_M * (bed + 1) - 2) for bed in range(beds)])


def last_verdict(well):
    return by_bed(well.case(), len(well.beds)).verdicts[-1]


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


def test_light_cement_is_no_excuse_below_neat_cement():
    assert last_verdict(Well((0, 1, 0.7), CURVES)).verdict == "fails_rule"


def test_a_guessed_casing_size_does_not_fail_good_cement():
    assert last_verdict(Well((0.5, 0.9), ("amplitude",), free_mv=81)).verdict == "cannot_tell"


def test_a_headers_full_bond_passes_only_what_an_expected_one_could():
    found = by_bed(Well((0, 0.4, 1), CURVES, settings=header(full_bond_mv=20)).case(), 3)
    assert [each.verdict for each in found.verdicts] == ["fails_rule", "cannot_tell", "meets_rule"]


@pytest.mark.parametrize(("solid_mrayl", "verdicts"), [(0.8, ["cannot_tell"] * 2), (2.2, ["fails_rule", "meets_rule"])])
def test_a_solid_threshold_typed_under_the_maps_fluid_passes_nothing_without_a_reason(solid_mrayl, verdicts):
    found = by_bed(Well((0, 1), ("impedance",), settings=user(solid_mrayl=solid_mrayl)).case(), 2)
    assert [each.verdict for each in found.verdicts] == verdicts
    assert bool(found.unexplained) == (solid_mrayl < 1)


def test_a_reference_typed_beyond_its_range_passes_a_zone_only_with_a_reason():
    case, zone = Well((0, 0.6), CURVES, settings=user(full_bond_mv=9)).case(), (1042, 1078)
    bare = diagnosed(case, [zone])
    assert (bare.verdicts[0].step.action, [each.value for each in bare.unexplained]) == ("Give the reason", [9])

    def explained(value):
        return judged(case, zone, statements=Statements(reasons=(Explained("Foam", "Ada", NOW, FULL, value),)))

    assert "rests on a typed reference" in explained(9).reason
    assert "Ada, 02 Jan 2027: Foam" in explained(9).check("good").sentence
    assert explained(8).verdict == "cannot_tell"


@pytest.mark.parametrize(
    "changes",
    [
        {"beds": (0, 1)},
        {"roles": (*CURVES, "impedance")},
        {"roles": (*CURVES, *WAVEFORM)},
    ],
)
def test_free_pipe_a_map_or_a_waveform_checks_the_scale(changes):
    well = Well((0.5, 1), CURVES)
    assert last_verdict(well).verdict == "cannot_tell"
    assert last_verdict(replace(well, **changes)).verdict == "meets_rule"


@pytest.mark.parametrize(
    "changes",
    [{"settings": header(free_pipe_mv=62)}, {"settings": user(free_pipe_mv=62)}, {"unit": "%", "free_mv": 100}],
)
def test_a_value_that_is_only_expected_of_free_pipe_checks_nothing(changes):
    assert last_verdict(Well((0.5, 1), CURVES, **changes)).check("scale").answer == "not_known"


def test_the_amplitude_that_isolates_is_given_in_millivolts():
    diagnosis = by_bed(Well((0, 1), CURVES, settings=user(free_pipe_mv=81, full_bond_mv=1)).case(), 2)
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
    old, new = (draft(assessed(each).features, FIVE)["sonic"] for each in (case, changed))
    both = old.join(new, on="top_m").drop_nulls(["predicted", "predicted_right"])
    moved = (both["predicted"] - both["predicted_right"]).abs()
    first, second = (assess(each).features["sonic"].select("top_m", "index") for each in (case, changed))
    indices = both.select("top_m").join(first, on="top_m").join(second, on="top_m")
    moved *= (indices["index"] - indices["index_right"]).abs() > 0.02  # a bed on a cut-off crosses it at any change
    before, after = (by_bed(each, len(well.beds)) for each in (case, changed))
    # A plateau on the edge of being taken for free pipe can tip either way, and then moves many grades by one class.
    tipped = before.references[0].origin != after.references[0].origin
    assert (moved > (1 if tipped else 0)).mean() < 0.1
    pairs = {(one.verdict, other.verdict) for one, other in zip(before.verdicts, after.verdicts, strict=True)}
    assert ("fails_rule", "meets_rule") not in pairs
