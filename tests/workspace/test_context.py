"""What a well's context does to its verdicts, through Python and the commands."""

import json
import math

import pytest

from cemcore import InputError
from cemcore.domain.context import Item
from cemcore.domain.formation_zones import NO_BASE, FormationZone
from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule, Zone
from cemcore.workspace.references import reference_sections
from tests.workspace.test_strings import PRODUCTION, SURFACE, bonded


@pytest.fixture
def field(workspace):
    for name in ("North", "South"):
        workspace.add_case(bonded(name, name))
    return workspace


def verdicts(diagnosis):
    return [(each.zone.name, each.zone.top_m, each.zone.bottom_m, each.verdict) for each in diagnosis.verdicts]


def test_cement_inside_an_outer_casing_never_completes_a_pass_even_when_labelled(field):
    field.change_zones("North", [Zone(1020, 1080, "Inside"), Zone(1070, 1120, "Across"), Zone(1070, 1140, "Below")])
    field.add_labels("North", [Label(1020, 1140, "sonic", 5)], author="Tester")
    assert field.diagnose("North").count("meets_rule") == 3

    field.change_context("North", [SURFACE, Item("casing", "", None, 1300, od_in=9.625)])
    diagnosis = field.diagnose("North")
    assert [each.verdict for each in diagnosis.verdicts] == ["cannot_tell", "cannot_tell", "meets_rule"]
    assert diagnosis.verdicts[2].sure.longest_m == 40
    assert all("inside an outer casing" in each.reason for each in diagnosis.verdicts[:2])
    assert diagnosis.intervals.filter(reason="inside an outer casing")["bottom_m"].max() == 1100

    report = field.report_bytes("North", "html").decode()
    assert all(text in report for text in ("In an outer casing", "Surface to 1,100 m", "9⅝ in inside"))


def test_no_barrier_runs_through_perforations(field):
    field.change_zones("North", [Zone(1100, 1150, "Across")])
    assert field.diagnose("North").count("meets_rule") == 1
    field.change_context("North", [Item("perforation", "", 1120.5, 1125)])
    (verdict,) = field.diagnose("North").verdicts
    assert (verdict.verdict, verdict.sure.longest_m) == ("cannot_tell", 25)
    assert verdict.check("place").sentence == "Across perforations (1,120.5–1,125 m)."


def test_each_slurry_is_offered_as_a_section_to_calibrate(field):
    field.change_context("North", [Item("slurry", "Lead", 1000, 1100), Item("slurry", "Tail", 1100, 1300)])
    assert [each.bottom_m for each in reference_sections(field.diagnose("North"))] == [1100, math.inf]


def test_a_zone_is_named_by_formation_once_for_every_well(field):
    field.change_context("North", [Item("formation", "Shale", 1100), Item("formation", "Sand", 1120)])
    field.change_context("South", [Item("formation", "SHALE", 1150, 1200), Item("formation", "Sand", 1290)])
    field.change_formation_zones([FormationZone("Shale"), FormationZone("Sand")])
    assert verdicts(field.diagnose("North"))[0] == ("Shale", 1100, 1120, "fails_rule")
    south = field.diagnose("South")
    assert verdicts(south) == [("Shale", 1150, 1200, "meets_rule"), ("Sand", 1290, 1390, "cannot_tell")]
    assert NO_BASE in south.verdicts[1].zone.purpose

    field.change_formation_zones([FormationZone("shale", rule=Rule(15))], ["Sand"])
    assert verdicts(field.diagnose("North")) == [("shale", 1100, 1120, "meets_rule")]
    field.change_zones("North", [Zone(960, 995, "Shale")])
    assert verdicts(field.diagnose("North")) == [("Shale", 960, 995, "fails_rule")]


def test_a_preview_of_a_reference_is_what_saving_it_gives(field):
    tried = [Setting("full_bond_mv", 0.5)]
    for slurry in (Item("slurry", "", 1100, 1200, full_bond_mv=2), Item("slurry", "", 900, 1400, full_bond_mv=2)):
        field.set_settings("North", [])
        field.change_context("North", [slurry], field.context("North").items)
        preview = field.diagnose("North", settings=tried)
        field.set_settings("North", tried)
        assert preview.intervals.equals(field.diagnose("North").intervals)


def test_an_import_corrects_what_it_repeats_and_keeps_the_rest(field, cemcore, tmp_path):
    field.change_context("North", [Item("formation", "Shale", 1100), Item("formation", "Sand", 1200), PRODUCTION])
    (path := tmp_path / "tops.csv").write_text("Well,Formation,Top (m)\nNorth,shale,1105.5\nSouth,Shale,1150\n")
    assert "Replaced" in cemcore("import-context", path, "--dry-run").stdout
    assert not field.context("South")
    cemcore("import-context", path)
    assert [(each.top_m, each.name) for each in field.context("North").items] == [
        (1105.5, "shale"),
        (1200, "Sand"),
        (None, "Production"),
    ]
    assert "Nothing new" in cemcore("import-context", path).stdout


def test_an_import_with_a_fault_in_one_well_stores_nothing(field, tmp_path):
    field.set_settings("South", [Setting("free_pipe_mv", 51)])
    (path := tmp_path / "jobs.csv").write_text(
        "Well,Slurry,Top,Bottom,Full bond\nNorth,A,1000,1100,3\nSouth,A,1000,1100,60\n"
    )
    with pytest.raises(InputError, match="South"):
        field.import_context(path)
    assert not any(field.contexts().values())


def test_context_is_typed_on_the_command_line(field, cemcore):
    cemcore("context", "North", "--set", "casing=Liner,7,1150,1300", "--set", "formation=Shale;1100,5")
    assert "none of these forms" in cemcore("context", "North", "--set", "rock=1", code=1).stderr
    listed = json.loads(cemcore("context", "North", "--clear", "casing", "--json").stdout)
    assert listed == [{"kind": "formation", "name": "Shale", "top_m": 1100.5, "bottom_m": None}]
    (zone,) = json.loads(cemcore("formation-zones", "--add", "Shale", "--rule", "15 m", "--json").stdout)
    assert (zone["rule"]["continuous_m"], zone["wells_without_top"]) == (15, ["South"])
    assert [each["name"] for each in json.loads(cemcore("diagnose", "North", "--json").stdout)["zones"]] == ["Shale"]


def test_an_import_is_undone_in_every_well_at_once_or_in_one(field, cemcore, tmp_path):
    field.change_context("North", [Item("formation", "Shale", 1100)])
    before = field.contexts()
    (path := tmp_path / "tops.csv").write_text("Well,Formation,Top\nNorth,Shale,1111\nSouth,Shale,1122\n")
    field.import_context(path)
    field.import_context(path)  # it changes nothing, so it is no step
    assert [each.title for each in field.last_context_change().values()] == ["1 added, 1 removed", "1 added"]
    assert "Restored" in cemcore("undo-context").stdout
    assert field.contexts() == before

    field.import_context(path)
    field.undo_context("North")
    assert [each.top_of("Shale") for each in field.contexts().values()] == [1100, 1122]
    assert [list(field.undo_context()) for _ in range(2)] == [["South"], ["North"]]
    assert not any(field.contexts().values())
    with pytest.raises(InputError, match="no change to the context"):
        field.undo_context()


def test_undoing_a_slurry_grades_the_case_as_before(field):
    before = field.diagnose("North").references
    field.change_context("North", [Item("slurry", "Lead", 1000, 1300, full_bond_mv=9)])
    assert field.diagnose("North").references != before
    field.undo_context()
    assert field.diagnose("North").references == before


def test_an_undo_follows_a_renamed_well_but_not_a_case_that_joins_another(field):
    for name in ("North", "South"):
        field.change_context(name, [Item("formation", "Shale", 1100)])
    field.update_case("North", well="Renamed")
    field.update_case("South", well="Renamed")
    assert list(field.last_context_change()) == ["North"]
