"""What `diagnose` says of its assumptions, and how `calibrate` settles them."""

import json

from cemcore.domain.zones import Zone
from tests.synthetic import CURVES, Well


def zone(cemcore):
    return json.loads(cemcore("diagnose", "Test", "--json").stdout)["zones"][0]


def test_an_unchecked_scale_is_confirmed_by_command(workspace, cemcore):
    workspace.add_case(Well((0.5, 1), CURVES).case())
    text = cemcore("diagnose", "Test").stdout
    assert "needs an amplitude of 5.6 mV or less" in text
    assert "--confirm" in text
    cemcore("calibrate", "Test", "--confirm")
    assert (zone(cemcore)["verdict"], zone(cemcore)["unchecked"]) == ("meets_rule", False)
    assert "Full-bond amplitude: 1 mV (user)" in cemcore("calibrate", "Test", "--set", "full_bond_mv=1").stdout
    assert zone(cemcore)["isolating_mv"] == 2.28


def test_slurries_are_suggested_in_text_and_json_and_accepted_by_command(workspace, cemcore):
    workspace.add_case(Well((0, 0.75, 0.75, 1, 1), CURVES).case())
    workspace.change_zones("Test", [Zone(1045, 1115)])
    assert "Suggested: Lead slurry at 1,040–1,120 m" in cemcore("diagnose", "Test").stdout
    answer = json.loads(cemcore("diagnose", "Test", "--json").stdout)
    assert [each["title"] for each in answer["suggested_sections"]] == ["Lead slurry", "Tail slurry"]
    full = next(each for each in answer["references"] if each["key"] == "full_bond_mv")
    assert (full["low"] < full["value"] < full["high"], full["top_m"]) == (True, None)
    cemcore("calibrate", "Test", "--accept-sections")
    assert zone(cemcore)["verdict"] == "meets_rule"
