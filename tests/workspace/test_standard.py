"""A team's own standard: the model follows it at once, and verdicts once the team has adopted it."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore import InputError
from cemcore.domain.labels import Label
from cemcore.domain.scales import FIVE, Scale
from cemcore.domain.zones import Zone
from tests.synthetic import BED_M, CURVES, TOP_M, Well, by_bed, impedance, user

BEDS = (0, 0, 0.2, 0.35, 0.5, 0.7, 0.72, 0.74, 1)
LENIENT = (1, 1, 2, 3, 4, 5, 5, 5, 5)
SEAL = [Zone(TOP_M + 5 * BED_M + 5, TOP_M + 8 * BED_M - 5)]
THREE = Scale("three", ("Poor", "Fair", "Good"), ("#000000",) * 3, (0.4, 0.8), (0.4, 0.85), 3)


def label_beds(workspace, classes, source="sonic", scale=None, **flags):
    tops_m = TOP_M + BED_M * np.arange(len(classes))
    labels = [Label(top, top + BED_M, source, label, **flags) for top, label in zip(tops_m, classes, strict=True)]
    workspace.add_labels("Test", labels, scale)


def add(workspace, name, well, **values):
    workspace.add_case(replace(well.case(**values), name=name, well=name))


@pytest.fixture
def lenient(workspace):
    """The team has labelled one well, and another like it has no labels."""
    for seed, name in enumerate(("Test", "New")):
        add(workspace, name, Well(BEDS, CURVES, seed=seed, settings=user(full_bond_mv=3.1)))
    label_beds(workspace, LENIENT)
    return workspace


@pytest.mark.parametrize("measure", ["bond_index", "%", "mV"])
def test_a_lenient_model_is_doubted_until_the_team_adopts_its_standard(lenient, measure):
    assert lenient.diagnose("New", SEAL).verdicts[0].verdict == "fails_rule"
    lenient.train()
    assert by_bed(lenient.reading("New").grades["sonic"]) == list(LENIENT)
    (doubted,) = lenient.diagnose("New", SEAL).verdicts
    assert (doubted.verdict, "more lenient than the scale" in doubted.reason) == ("cannot_tell", True)

    fit = lenient.fit_scale(measure=measure)
    assert lenient.scale() == FIVE
    assert fit.agreement["before"].item() < 0.5 < 0.95 < fit.agreement["after"].item()
    lenient.save_scale(fit.scale)
    assert lenient.scale() == fit.scale
    assert by_bed(lenient.draft("New")["sonic"]) == list(LENIENT)
    assert lenient.diagnose("New", SEAL).verdicts[0].verdict == "meets_rule"
    lenient.train()
    assert lenient.diagnose("New", SEAL).verdicts[0].verdict == "meets_rule"


def test_patchy_gas_that_a_model_grades_as_good_is_in_doubt_even_beside_a_good_sonic_log(workspace):
    for name, roles in (("Test", ()), ("Map", ()), ("Both", CURVES)):
        well = Well((0, 0.5, 1, 1, 1, 1, 1, 1), (*roles, "impedance"), settings=user(full_bond_mv=3.1))
        image = impedance(well)
        specks = np.random.default_rng(0).random((len(image), 12)).repeat(4, axis=0).repeat(6, axis=1) < 0.6
        image[well.within((4 * BED_M, 8 * BED_M))[:, None] & specks[: len(image)]] = 0.1
        add(workspace, name, well, impedance=image)
    label_beds(workspace, (1, 3, 5, 5, 5, 5, 5, 5), "ultrasonic")
    workspace.train()
    assert [by_bed(workspace.reading(name).grades["ultrasonic"])[-2] for name in ("Map", "Both")] == [5, 5]

    (doubted,) = workspace.diagnose("Map", SEAL).verdicts
    assert (doubted.verdict, "patchy gas" in doubted.reason) == ("cannot_tell", True)
    assert "the sonic log and the map disagree" in workspace.diagnose("Both", SEAL).verdicts[0].reason


def test_no_standard_makes_a_channel_count(workspace):
    well = Well((0, 0.3, 0.8, 0.8, 0.8, 0.8), ("impedance",))
    for name in ("Test", "New"):
        add(workspace, name, well, impedance=impedance(well))
    label_beds(workspace, (1, 2, 5, 5, 5, 5), "ultrasonic")
    workspace.save_scale(workspace.fit_scale().scale)
    workspace.train()
    assert by_bed(workspace.reading("New").grades["combined"])[-1] == 5
    assert workspace.diagnose("New").verdicts[0].verdict == "fails_rule"


@pytest.mark.parametrize(
    ("unit", "free_mv", "classes"),
    [("%", 62, [1, 1, 2, 3, 3]), ("%", 31, [1, 1, 2, 3, 3]), ("mV", 62, [1, 2, 3, 3, 3]), ("mV", 31, [2, 3, 3, 3, 3])],
)
def test_typed_amplitudes_grade_the_sonic_log(workspace, unit, free_mv, classes):
    """The beds read 100, 55, 30, 12 and 5% of free pipe."""
    add(workspace, "Test", Well((0, 0.2, 0.4, 0.7, 1), CURVES, free_mv=free_mv, settings=user(free_pipe_mv=free_mv)))
    workspace.save_scale(replace(THREE, amplitude_cutoffs=(40, 20), amplitude_unit=unit))
    assert by_bed(workspace.draft("Test", "three")["sonic"]) == classes
    needed_mv = 20 if unit == "mV" else free_mv / 5
    assert f"{needed_mv:.1f} mV or less" in workspace.diagnose("Test", scale="three").requirement


def test_a_cut_off_without_labels_on_both_sides_stays(workspace):
    add(workspace, "Test", Well(BEDS, CURVES))
    label_beds(workspace, (1, 1, 2, 3))
    fitted = workspace.fit_scale().scale
    assert fitted.bond_cutoffs[1] == pytest.approx(0.28, abs=0.04)
    assert (fitted.bond_cutoffs[2:], fitted.coverage_cutoffs) == (FIVE.bond_cutoffs[2:], FIVE.coverage_cutoffs)


def test_drafts_that_were_accepted_between_corrections_count_for_the_fit(lenient):
    fitted = lenient.fit_scale()
    draft = by_bed(lenient.draft("Test")["sonic"])
    agreed = [each for each, drafted in zip(lenient.layers("Test"), draft, strict=True) if each.label == drafted]
    lenient.add_labels("Test", [replace(each, assisted=True) for each in agreed])
    assert 0 < len(agreed) < len(draft)
    assert lenient.fit_scale().scale == fitted.scale
    assert lenient.fit_scale().agreement.equals(fitted.agreement)


def test_accepted_drafts_alone_set_no_standard(workspace):
    add(workspace, "Test", Well(BEDS, CURVES))
    label_beds(workspace, LENIENT, assisted=True)
    with pytest.raises(InputError, match="No cement log has labels"):
        workspace.fit_scale()


@pytest.mark.parametrize("amplitudes", [(20, 40), (40,), (40, 0), (40, np.nan)])
def test_amplitudes_must_fall_from_class_to_class(amplitudes):
    with pytest.raises(InputError, match="each lower than the last"):
        replace(THREE, amplitude_cutoffs=amplitudes)


def test_the_page_fits_and_adopts_the_cut_offs(lenient, open_page):
    app = open_page("settings", part="fitting", measure="mV")
    assert "lower the bar" in app.warning[0].value
    next(each for each in app.button if each.label == "Adopt these cut-offs").click().run()
    assert lenient.scale() == lenient.fit_scale(measure="mV").scale != FIVE

    app = open_page("settings", part="scales")
    [each for each in app.number_input if each.label == "Up to, in mV"][-1].set_value(4.0)
    next(each for each in app.button if each.label == "Save scale").click().run()
    assert (lenient.scale().amplitude_cutoffs[-1], lenient.scale().amplitude_unit) == (4, "mV")
