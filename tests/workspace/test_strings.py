"""Strings and slurries as the sections of each pass."""

import math
from dataclasses import replace

import numpy as np
import pytest

from cemcore import InputError
from cemcore.domain.cases import Case, Channel
from cemcore.domain.context import Item, WellContext
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Setting
from cemcore.domain.strings import cased_stretches, with_context

SURFACE = Item("casing", "Surface", None, 1100, od_in=13.375)
PRODUCTION = Item("casing", "Production", None, 1200, od_in=9.625, weight_lb_ft=47)
LINER = Item("casing", "Liner", 1150, 1300, od_in=7)
STRINGS = WellContext.of([SURFACE, PRODUCTION, LINER])


def bonded(name="North", well="North", unit="mV", depth_unit="m"):
    """Free pipe from 950 m, and a steady 2 mV from 1,000 to 1,300 m."""
    depth_m = np.arange(950, 1300, 0.25)
    noise = np.random.default_rng(0).normal(1, 0.02, len(depth_m))
    amplitude = Channel("CBL", unit, depth_m, (np.where(depth_m < 1000, 51, 2) * noise).astype("f4"), "amplitude")
    return Case(name, well, (amplitude,), depth_unit)


def sizes(context, log, *settings):
    stretches = cased_stretches(context, Interval(*log), settings)
    return [(s.bottom_m, s.logged and s.logged.od_in, [each.od_in for each in s.outer]) for s in stretches]


def test_the_innermost_string_is_the_one_that_was_logged():
    assert sizes(STRINGS, (950, 1300)) == [
        (1100, 9.625, [13.375]),
        (1150, 9.625, []),
        (1200, 7, [9.625]),
        (1300, 7, []),
    ]


def test_a_pass_may_be_older_than_the_smaller_strings():
    stated = Setting("casing_od_in", 13.375, "header")
    assert sizes(STRINGS, (500, 1105), stated) == [(1100, 13.375, [])]
    assert sizes(STRINGS, (500, 1190), stated) == [(1100, 9.625, [13.375]), (1200, 9.625, [])]


def test_a_log_in_a_string_that_is_not_listed_lies_inside_the_listed_one():
    only = WellContext.of([SURFACE])
    assert sizes(only, (950, 1300)) == [(1100, None, [13.375])]
    assert sizes(only, (950, 1050), Setting("casing_od_in", 9.625, "header")) == [(1100, None, [13.375])]
    assert with_context((), only, Interval(950, 1300), in_mv=True) == ()


def test_a_slurry_calibrates_only_its_own_casing_and_yields_to_the_sections_of_the_case():
    slurries = [
        Item("slurry", "Outer", 900, 1100, od_in=13.375, full_bond_mv=9),
        Item("slurry", "Tail", 1050, 1200, od_in=9.625, full_bond_mv=3),
    ]
    own = (Setting("full_bond_mv", 1.5), Setting("full_bond_mv", 2, "user", 1120, 1130))
    settings = with_context(own, WellContext.of([*STRINGS.items, *slurries]), Interval(950, 1300), in_mv=True)
    case, depth_m = Case("", "", (), settings=settings), np.array([1000, 1060, 1125, 1140, 1170])
    assert case.setting_at("full_bond_mv", depth_m).tolist() == [1.5, 3, 2, 3, 1.5]
    assert case.setting_at("casing_od_in", depth_m).tolist() == [9.625] * 4 + [7]


def test_strings_and_slurries_make_every_pass_stale_and_other_context_does_not(workspace):
    for case in (bonded(), bonded("Repeat"), bonded("South", "South")):
        workspace.add_case(case)
    workspace.assessment("Repeat")

    def revisions():
        return [each.revision for each in workspace.cases()]

    workspace.change_context("North", [Item("formation", "Shale", 1100), Item("fluid", "Brine")])
    assert revisions() == [1, 1, 1]
    assert [each.kind for each in workspace.context("Repeat").items] == ["formation"]

    lead = Item("slurry", "Lead", 1000, 1100, full_bond_mv=4.5)
    workspace.change_context("North", [lead])
    assert revisions() == [2, 2, 1]
    full = [each for each in workspace.assessment("Repeat").references if each.key == "full_bond_mv"]
    assert (full[1].value, full[1].top_m, full[1].bottom_m) == (4.5, 1000, 1100)
    assert workspace.header("North").settings == ()

    workspace.change_context("North", [replace(lead, name="Light lead")], [lead])
    assert revisions() == [2, 2, 1]
    workspace.update_case("Repeat", well="South")
    assert all(each.origin != "user" for each in workspace.assessment("Repeat").references)


def test_a_full_bond_in_millivolts_is_not_applied_to_a_log_in_per_cent(workspace):
    workspace.add_case(bonded(unit="%"))
    workspace.change_context("North", [Item("slurry", "", 1000, 1400, full_bond_mv=4.5, solid_mrayl=2.2)])
    assert workspace.case("North").settings == (Setting("solid_mrayl", 2.2, "user", 1000, math.inf),)


def test_context_follows_a_well_through_a_rename(workspace):
    workspace.add_case(bonded())
    workspace.change_context("North", [LINER, Item("pressure", pressure_bar=0)])
    workspace.update_case("North", name="N-1", well="N-1")
    assert workspace.contexts()["N-1"].items == (LINER, Item("pressure", pressure_bar=0))


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([Item("slurry", "", 1000, 1100), Item("slurry", "", 1090, 1200)], "cannot both hold"),
        ([PRODUCTION, replace(PRODUCTION, bottom_m=1250)], "cannot both hold"),
        ([Item("slurry", "", 1000, 1100, full_bond_mv=60)], "must be lower than"),
    ],
)
def test_contradictions_are_refused_and_nothing_is_stored(workspace, items, message):
    workspace.add_case(replace(bonded(), settings=(Setting("free_pipe_mv", 51),)))
    with pytest.raises(InputError, match=message):
        workspace.change_context("North", items)
    assert not workspace.context("North")


JOB = [Item("job", "Lead", od_in=7, weight_lb_ft=32, density_sg=1.5), Item("job", "Tail", od_in=7, density_sg=1.9)]


@pytest.mark.parametrize(
    ("own", "items", "densities", "weight"),
    [
        ((), JOB, [1.9, 1.9], 32),
        ((), [replace(JOB[0], bottom_m=1100), JOB[1]], [1.5, 1.9], 32),
        (
            (),
            [*JOB, Item("slurry", "lead", 1000, 1100), Item("slurry", "Tail", 1100, 1300, density_sg=2)],
            [1.5, 2],
            32,
        ),
        ((), [*JOB, Item("planned_top", top_m=1100)], [np.nan, 1.9], 32),
        ((Setting("slurry_density_sg", 1.7), Setting("casing_weight_lb_ft", 29, "header")), JOB, [1.7, 1.7], 29),
        ((Setting("casing_od_in", 9.625, "header"),), JOB, [np.nan, np.nan], np.nan),
        ((), [*JOB, Item("job", "Tail", od_in=9.625, density_sg=1.8)], [np.nan, np.nan], np.nan),
    ],
    ids=[
        "the heavier holds",
        "by depth",
        "by name",
        "planned top",
        "the case's own",
        "another casing",
        "an unknown casing",
    ],
)
def test_the_fields_job_fills_in_what_a_well_leaves_out(own, items, densities, weight):
    case = Case("", "", (), settings=with_context(own, WellContext.of(items), Interval(950, 1300), in_mv=True))
    np.testing.assert_equal(case.setting_at("slurry_density_sg", np.array([1050, 1200])), densities)
    np.testing.assert_equal(case.setting_at("casing_weight_lb_ft", np.array([1050])), weight)


def test_a_job_is_entered_once_for_every_well_and_can_be_undone(workspace):
    def origins(case):
        return {each.origin for each in workspace.assessment(case).references if each.key == "full_bond_mv"}

    for case in (bonded(), bonded("South", "South")):
        workspace.add_case(case)
    assert origins("South") == {"assumed"}
    workspace.change_context("North", [Item("job", density_sg=1.9)])
    workspace.change_context("North", [Item("formation", "Shale", 1100)])
    workspace.add_case(bonded("Later", "Later"))
    assert origins("South") == origins("Later") == {"expected"}
    with pytest.raises(InputError, match="cannot both hold"):
        workspace.change_context("South", [Item("job", density_sg=1.5)])
    workspace.undo_context()
    workspace.undo_context()
    assert origins("South") == {"assumed"}
