"""The checks of a log: known answers on made-up wells and on the public bond logs."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore.analysis.bond_checks import BOND_CHECKS, FILE_INDEX, FREE_PIPE, TRANSIT_TIME, VALID_READINGS
from cemcore.analysis.checks import CHECKS
from cemcore.domain.cases import Channel
from cemcore.domain.settings import Setting
from cemcore.readers import LogOptions
from cemcore.workspace.checking import checks_by_case
from tests.openhole import case_of, rock
from tests.synthetic import CURVES, WAVEFORM, Well, header, user

FT = 0.3048
WELL = Well(beds=(0, 0.5, 1), roles=CURVES)


@pytest.fixture
def checked(workspace):
    def of(case):
        return {each.name: each for each in workspace.checks(workspace.add_case(case).case)}

    return of


def by_name(workspace, case):
    return {each.name: each for each in workspace.checks(case)}


@pytest.mark.parametrize(
    ("changes", "outcome", "words"),
    [
        ({"settings": header(casing_od_in=7)}, "passed", "usual for 7 in casing (62 mV)"),
        ({"settings": header(casing_od_in=13.375)}, "failed", "usual for 13.375 in casing (42 mV)"),
        ({"settings": header(casing_od_in=7), "free_mv": 42}, "failed", "calibration or the casing size"),
        ({"settings": user(casing_od_in=7, free_pipe_mv=62), "free_mv": 42}, "failed", "Free pipe reads 4"),
        ({"settings": user(casing_od_in=7, free_pipe_mv=62), "beds": (1, 1)}, "not_made", "shows no free pipe"),
        ({"settings": header(free_pipe_mv=60)}, "passed", "the file's own 60 mV"),
        ({}, "not_made", "casing size is not stated"),
        ({"free_mv": 120}, "failed", "casing of any size"),
        ({"free_mv": 100, "unit": "%"}, "passed", "per cent"),
        ({"roles": WAVEFORM, "settings": header(casing_od_in=7)}, "not_made", "gain of its own"),
    ],
)
def test_free_pipe_is_set_against_what_is_usual(checked, changes, outcome, words):
    check = checked(replace(WELL, **changes).case())[FREE_PIPE]
    assert (check.outcome, words in check.finding) == (outcome, True), check


@pytest.mark.parametrize(("size_in", "brief"), [(7, "275 µs"), (9.625, "43 µs early"), (4.5, "42 µs late")])
def test_transit_time_is_set_against_the_casing_size(checked, size_in, brief):
    well = replace(WELL, settings=header(casing_od_in=size_in))
    time_us = np.random.default_rng(0).normal(275, 0.2, len(well.depth))
    check = checked(well.case(transit_time=time_us))[TRANSIT_TIME]
    assert (check.brief, check.outcome) == (brief, "passed" if size_in == 7 else "failed")


def test_each_casing_section_is_checked_and_one_failure_fails(checked):
    sizes = (Setting("casing_od_in", 7), Setting("casing_od_in", 13.375, top_m=1060))
    check = checked(replace(WELL, beds=(0, 0, 0), settings=sizes).case())[FREE_PIPE]
    assert (check.outcome, [(each.top_m, each.bottom_m) for each in check.places]) == ("failed", [(1060, 1120)])


def test_a_files_bond_index_agrees_if_it_is_logarithmic_on_the_same_references(checked):
    case = WELL.case()
    amplitude = case.channel("amplitude")

    def with_index(name, values):
        index = Channel("BI", "", amplitude.depth_m, values.clip(0, None).astype(np.float32))
        return checked(replace(case, name=name, well=name, channels=(*case.channels, index)))[FILE_INDEX]

    assert with_index("Same", 100 * np.log(62 / amplitude.values) / np.log(20)).outcome == "passed"
    linear = with_index("Linear", (62 - amplitude.values) / (62 - 3.1))
    assert (linear.outcome, "It is linear" in linear.finding, "free pipe of 62 " in linear.finding) == (
        "doubtful",
        True,
        True,
    )
    assert linear.places[0].top_m == pytest.approx(1040, abs=8)


def test_only_what_bears_on_the_cement_fails(checked):
    case = replace(WELL, roles=("amplitude",)).case()
    (amplitude,) = case.channels

    def with_gaps(rows, name, role=None):
        values = amplitude.values.copy()
        values[100 : 100 + rows] = np.nan
        return replace(amplitude, name=name, role=role, values=values)

    short, long = len(amplitude.values) // 150, len(amplitude.values) // 20
    curves = {"passed": (amplitude, with_gaps(short, "NEU")), "doubtful": (amplitude, with_gaps(long, "NEU"))}
    for outcome, channels in (curves | {"failed": (with_gaps(long, "CBL", "amplitude"),)}).items():
        assert checked(replace(case, name=outcome, well=outcome, channels=channels))["Gaps"].outcome == outcome


def test_a_threefold_step_in_a_field_log_is_worth_a_look(workspace, logs, checked):
    case = workspace.case(workspace.import_log(logs / "cement" / "29757-CBL.las").case)
    amplitude = case.channel("amplitude")
    stepped = replace(amplitude, values=np.where(amplitude.depth_m > 900, amplitude.values / 3, amplitude.values))
    found = checked(replace(case, name="Stepped", well="Stepped", files=(), channels=(stepped,)))["Amplitude steps"]
    assert found.outcome == "doubtful"
    assert abs(found.places[0].top_m - 900) < 1


def test_a_map_alone_gets_no_tick_but_for_its_ends(checked):
    found = checked(replace(WELL, roles=("impedance",)).case())
    assert found.pop(VALID_READINGS).brief == "1,000.1–1,119.9 m"
    assert {each.outcome for each in found.values()} == {"not_made"}


def test_a_curve_check_says_which_curves_it_could_not_be_made_on(checked):
    found = checked(case_of({"BS": np.repeat([12.25, 8.5], 400), "ODD": rock()["GR"]}))
    assert [(found[name].outcome, found[name].brief) for name in CHECKS] == [
        ("passed", ""),
        ("passed", "1 of 2 curves"),
        ("passed", "1 of 2 curves"),
        ("not_made", "no usual limits"),
    ]
    assert found["Clipping"].finding.endswith("Not checked, with too few values: BS.")


def test_a_log_is_checked_once_and_again_after_a_change_or_in_another_unit(workspace, monkeypatch):
    workspace.add_case(WELL.case())
    first = checks_by_case(workspace)
    with monkeypatch.context() as patch:
        patch.setattr("cemcore.workspace.checking.check_bond_log", lambda log: [])
        assert checks_by_case(workspace) == first
    workspace.set_settings("Test", [Setting("casing_od_in", 7)])
    assert [checks[0].outcome for checks in (*first.values(), *checks_by_case(workspace).values())] == [
        "not_made",
        "passed",
    ]
    workspace.update_case("Test", depth_unit="ft")
    assert next(iter(checks_by_case(workspace).values()))[2].brief.endswith(" ft")


def test_the_report_lists_the_checks_and_warns_of_a_wrong_free_pipe(workspace):
    workspace.add_case(replace(WELL, free_mv=42, settings=header(casing_od_in=7)).case())
    front, back = workspace.report_bytes("Test", "html").decode().split("Interpreted by")
    assert "Free pipe reads 4" in front
    assert "Not checked" in back
    assert "bond index (none in the file)" in back


def test_the_field_log_that_starts_dry_and_has_its_own_bond_index(workspace, logs):
    case = workspace.import_log(logs / "cement" / "29757-CBL.las").case
    found = by_name(workspace, case)
    assert [found[name].outcome for name in BOND_CHECKS[:4]] == ["not_made", "not_made", "doubtful", "doubtful"]
    assert found["Clipping"].outcome == "passed"  # its transit time skips cycles in good cement
    (dry,) = found[VALID_READINGS].places
    assert (dry.top_m, 385 <= dry.bottom_m / FT <= 460) == (0, True)
    assert "logarithmic between a free pipe of 81.95 and a full bond of 1 mV" in found[FILE_INDEX].finding
    assert found[FILE_INDEX].places[-1].overlap_m(dry) > 100

    workspace.set_settings(case, user(free_pipe_mv=81.95, full_bond_mv=1))
    assert "by over 0.1 on 0% of the log" in by_name(workspace, case)[FILE_INDEX].finding


def test_the_field_log_that_ends_on_the_bottom(workspace, logs):
    case = workspace.import_log(logs / "cement" / "33847-CBL.las").case
    bottom = by_name(workspace, case)[VALID_READINGS].places[-1]
    assert (workspace.summary(case).bottom_m - bottom.top_m) / FT == pytest.approx(6, abs=3.3)
    for size_in, outcome in ((7.625, "passed"), (4.5, "failed")):  # the file states none
        workspace.set_settings(case, [Setting("casing_od_in", size_in)])
        found = by_name(workspace, case)
        assert (found[FREE_PIPE].outcome, found[TRANSIT_TIME].outcome) == (outcome, outcome)


def test_the_well_bonded_field_log_has_no_free_pipe_to_check(workspace, logs):
    options = LogOptions(settings=user(sample_us=5, delay_us=210, casing_od_in=7))
    found = by_name(workspace, workspace.import_log(logs / "cement" / "forge-78b32-deep.csv", options).case)
    assert (found[FREE_PIPE].outcome, found[VALID_READINGS].outcome) == ("not_made", "passed")


def test_the_repeated_ring_of_the_field_map_is_no_valid_reading(workspace, logs):
    found = by_name(workspace, workspace.import_log(logs / "cement" / "volve-f11b-map.csv").case)
    assert found[VALID_READINGS].places[0].bottom_m == pytest.approx(2492, abs=2)
