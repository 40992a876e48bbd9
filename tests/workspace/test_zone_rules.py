from dataclasses import astuple, replace

import pytest

from cemcore import InputError
from cemcore.domain.zones import PRESETS, Rule, Zone
from cemcore.readers.tables.rules import rule_from
from cemcore.readers.tables.typed_zones import typed_zones, zone_row
from tests.diagnosing import diagnosed
from tests.synthetic import CURVES, Well

GAP = Zone(1125, 1145, "Between perforations")


LOG = Well(beds=(0, 1, 0, 1, 1), roles=CURVES, step_m=0.25).case()
"""Good cement from 1,040 to 1,080 m, and from 1,120 m to the bottom at 1,200 m."""


@pytest.fixture
def logged(workspace):
    workspace.add_case(LOG)
    return workspace


def test_a_zone_is_judged_by_its_own_rule_and_the_others_by_the_default():
    own, other = diagnosed(LOG, [replace(GAP, rule=Rule(3)), GAP]).verdicts
    assert (own.verdict, own.rule, other.verdict, other.rule) == ("meets_rule", Rule(3), "fails_rule", Rule(30))


def test_a_change_of_rule_is_undone(logged):
    logged.change_zones("Test", [before := replace(GAP, rule=Rule(3, 5))])
    logged.change_zones("Test", [GAP], [before])
    logged.undo_zones("Test")
    assert logged.zones("Test") == [before]


def test_the_intervals_that_qualify_are_each_long_enough():
    def qualifying(rule, *zones):
        diagnosis = diagnosed(Well(beds=(0, 1, 0.5, 1, 1), roles=CURVES).case(), zones, rule)
        return [depth_m for each in diagnosis.qualifying(diagnosis.verdicts[0]) for depth_m in astuple(each)]

    assert qualifying(Rule(30)) == pytest.approx([1040, 1080, 1120, 1200], abs=1.1)
    assert qualifying(Rule(60)) == pytest.approx([1120, 1200], abs=1.1)
    assert qualifying(Rule(cumulative_m=100)) == []
    assert qualifying(Rule(30), (1150, 1190)) == [1150, 1190]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("", None),
        ("15 m", Rule(15)),
        ("2,5m", Rule(2.5)),
        ("100 FT cumulative", Rule(0, 30.48)),
        ("5 m continuous and 30 m cumulative", Rule(5, 30)),
        ("30 m and Bond to the rock", Rule(30, to_rock=True)),
        ("two barriers in one,  metric", Rule(60)),
    ],
)
def test_a_rule_is_read_from_a_cell(text, rule):
    assert rule_from(text, PRESETS) == rule


@pytest.mark.parametrize(
    "text", ["15", "15 kg", "-5 m", "0 m", "1,000 m", "5 m and 6 m", "strict", "coverage all round"]
)
def test_a_rule_that_is_unclear_is_refused(text):
    with pytest.raises(InputError, match="rule"):
        rule_from(text, PRESETS)


def test_editing_a_zone_in_feet_does_not_round_its_rule():
    zone = replace(GAP, rule=Rule(5))
    (renamed,) = typed_zones([zone_row(zone, "ft")._replace(name="Gap")], [zone], "ft")
    assert renamed == replace(zone, name="Gap")


def test_rules_come_back_from_an_export_and_outlast_an_import_without_them(logged, tmp_path):
    logged.change_zones(
        "Test", [replace(GAP, rule=Rule(5 * 0.3048, 10, all_round=True, to_rock=True)), Zone(1040, 1080, "Cap")]
    )
    stored = logged.zones("Test")
    logged.export("Test", tmp_path / "zones.xlsx", "ft", table="zones")
    logged.change_zones("Test", remove=stored)
    logged.import_zones(tmp_path / "zones.xlsx")
    assert logged.zones("Test") == stored

    (tmp_path / "moved.csv").write_text(f"Name,Top (m),Bottom (m)\n{GAP.name},1126,1145\n")
    logged.import_zones(tmp_path / "moved.csv", "Test")
    assert logged.zones("Test")[1] == replace(stored[1], top_m=1126)


def test_an_edited_preset_serves_imports_and_changes_no_stored_zone(logged, tmp_path):
    logged.save_rule_preset("Ours", Rule(8))
    (tmp_path / "zones.csv").write_text("Name,Top (m),Bottom (m),Rule\nGap,1125,1145,ours\n")
    logged.import_zones(tmp_path / "zones.csv", "Test")
    logged.save_rule_preset("OURS", Rule(12, all_round=True))
    assert logged.rule_presets() == {**PRESETS, "Ours": Rule(12, all_round=True)}
    assert logged.zones("Test")[0].rule == Rule(8)
    for name in PRESETS:
        logged.remove_rule_preset(name)
    with pytest.raises(InputError, match="last preset"):
        logged.remove_rule_preset("Ours")
