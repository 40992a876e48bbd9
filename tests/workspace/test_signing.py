"""The interpreter's opinion and the issued report, from Python and from the commands."""

import hashlib
import json
import math

import pytest

from cemcore import InputError, Workspace
from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule, Zone
from cemcore.exports.document import RENDERERS
from tests.synthetic import CURVES, Well

OPEN, SEAL = Zone(1000, 1035, "Open"), Zone(1100, 1150, "Seal")


@pytest.fixture
def well(workspace):
    workspace.add_case(Well(beds=(0, 0.5, 1, 1), roles=CURVES).case())
    workspace.change_zones("Test", [OPEN, SEAL])
    return workspace


def answers(workspace):
    """The computed verdict and the one that stands, for each zone."""
    diagnosis = workspace.diagnose("Test")
    return [(each.verdict, diagnosis.opinion.verdict(each)) for each in diagnosis.verdicts]


def test_an_overruled_verdict_stands_beside_the_computed_one_until_it_is_withdrawn(well):
    well.overrule_verdict("Test", "Seal", "fails_rule", "It failed the pressure test", "Ada")
    well.overrule_verdict("Test", "Z2", "cannot_tell", " The test\nwas faulty ", "Bo")
    assert answers(well) == [("fails_rule", "fails_rule"), ("meets_rule", "cannot_tell")]
    (overruling,) = well.diagnose("Test").opinion.overrulings
    assert (overruling.text, overruling.author, overruling.changed) == ("The test was faulty", "Bo", "")
    well.withdraw_overruling("Test", "Seal")
    assert answers(well)[1] == ("meets_rule", "meets_rule")


@pytest.mark.parametrize(
    ("top_m", "standing"), [(900, "meets_rule"), (1120, "meets_rule"), (1120.1, "fails_rule"), (1500, "fails_rule")]
)
def test_nothing_above_the_interpreters_top_counts_and_nothing_below_it_becomes_good(well, top_m, standing):
    well.overrule_top_of_cement("Test", top_m, "Temperature survey", "Ada")
    assert answers(well) == [("fails_rule", "fails_rule"), ("meets_rule", standing)]
    assert well.diagnose("Test").top_of_cement.depth_m == 1040


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda well: well.add_tag("Test", 1120, 1130, "channel"), "was “meets the rule” .* now “fails the rule”"),
        (lambda well: well.add_tag("Test", 1100, 1110, "channel"), "longest good cement was 50 m .* now 40 m"),
        (lambda well: well.set_rule(Rule(45)), "rule was 30 m continuous .* now 45 m"),
        (lambda well: well.add_labels("Test", [Label(1040, 1060, "sonic", 1)]), "was 1,040 m .* now 1,060 m"),
    ],
)
def test_an_overruling_says_what_changed_under_it_and_holds_the_report_back(well, change, said):
    def overrule():
        well.overrule_verdict("Test", SEAL, "cannot_tell", "Off centre", "Ada")
        well.overrule_top_of_cement("Test", 1045, "Temperature survey", "Ada")

    overrule()
    change(well)
    assert answers(well)[1][1] == "cannot_tell"
    with pytest.raises(InputError, match=said):
        well.issue_report("Test")
    overrule()
    assert well.diagnose("Test").opinion.outdated == []


def test_a_channel_found_later_questions_a_pass_though_the_computed_verdict_is_the_same(well):
    well.overrule_verdict("Test", "Open", "meets_rule", "Foamed cement", "Ada")
    well.add_tag("Test", 1005, 1030, "channel")
    assert well.diagnose("Test").opinion.outdated == [
        "Open: The length with a channel was 0 m when this zone was overruled, and is now 25 m. "
        "The overruling to a pass has lapsed."
    ]


def test_a_zone_that_the_interpreter_fails_offers_no_place_for_a_plug(well):
    assert b"Places for a plug: 1,100" in well.report_bytes("Test", "html")
    well.overrule_verdict("Test", "Seal", "fails_rule", "It failed the pressure test", "Ada")
    assert b"Places for a plug" not in well.report_bytes("Test", "html")
    assert well.field_table().filter(zone="Seal")["qualifying"].item() == ""


def test_a_pass_is_questioned_when_the_top_is_later_put_below_it(well):
    well.overrule_verdict("Test", "Open", "meets_rule", "Squeezed since", "Ada")
    well.overrule_top_of_cement("Test", 1060, "Temperature survey", "Bo")
    assert well.diagnose("Test").opinion.outdated == [
        "Open: The top of cement was put at 1,060 m after this zone was overruled. The overruling to a pass has lapsed."
    ]


def test_an_overruling_does_not_follow_its_zone_to_other_depths(well, cemcore):
    well.overrule_verdict("Test", "Open", "meets_rule", "Squeezed since", "Ada")
    well.change_zones("Test", [Zone(1000, 1070, "Open")], [OPEN])
    assert answers(well)[0] == ("fails_rule", "fails_rule")
    assert "Ada overruled Open (1,000–1,035 m) to “meets the rule”. That does not" in cemcore("diagnose", "Test").stdout
    with pytest.raises(InputError, match="Ada overruled Open"):
        well.issue_report("Test")
    well.withdraw_overruling("Test", "Open")
    assert well.diagnose("Test").opinion.lapsed == ()


def test_bad_input_is_refused_and_stores_nothing(well):
    well.change_zones("Test", [Zone(1150, 1160, "Seal")])
    before = well.diagnose("Test").opinion
    for refused, message in [
        (lambda: well.overrule_verdict("Test", "Open", "meets_rule", " \n"), "needs a reason"),
        (lambda: well.overrule_verdict("Test", "Open", "good", "Why"), "one of meets_rule"),
        (lambda: well.overrule_verdict("Test", "Open", "fails_rule", "Why"), "already"),
        (lambda: well.overrule_verdict("Test", "Seal", "cannot_tell", "Why"), "Several .* Z2 Seal, 1,100"),
        (lambda: well.overrule_verdict("Test", "Cap", "cannot_tell", "Why"), "No zone is named Cap"),
        (lambda: well.overrule_top_of_cement("Test", math.nan, "Why"), "between 0 m and"),
        (lambda: well.withdraw_overruling("Test"), "has not been overruled"),
        (lambda: well.conclude("Test", "Fine", "x" * 10_001), "10,000 characters"),
        (lambda: well.issue_report("Test", top_m=2000), "covers 1,000"),
        (lambda: well.issue_report("Test", top_m=1100, bottom_m=1050), "shallower"),
        (lambda: well.fetch_report_bytes("Test", "pdf"), "No report"),
    ]:
        with pytest.raises(InputError, match=message):
            refused()
    assert (well.diagnose("Test").opinion, well.report_revisions("Test")) == (before, [])


def test_the_commands_keep_the_computed_keys_and_add_the_interpreters(well, cemcore):
    before = json.loads(cemcore("diagnose", "Test", "--json").stdout)
    cemcore("overrule-verdict", "Test", "Open", "cannot_tell", "--reason", "Foamed cement", "--author", "Ada")
    cemcore("overrule-top", "Test", 1130, "--reason", "Survey", "--author", "Bo")
    cemcore("conclude", "Test", "--conclusions", "No barrier.", "--author", "Ada")
    after = json.loads(cemcore("diagnose", "Test", "--json").stdout)
    assert (after["top_of_cement_m"], after["standing_top_of_cement_m"]) == (1040, 1130)
    for old, new in zip(before["zones"], after["zones"], strict=True):
        changed = {key for key in old if old[key] != new[key] and not key.startswith("standing_")}
        assert changed - {"qualifying", "action", "next_step"} == {"overruled"}
    assert [each["standing_verdict"] for each in after["zones"]] == ["cannot_tell", "fails_rule"]
    text = cemcore("diagnose", "Test").stdout
    for expected in (
        "1,130 m, overruled by Bo. Computed: 1,040 m",
        "(overruled; computed: meets the rule)",
        "No barrier",
    ):
        assert expected in text
    assert "Z2 Seal: meets the rule." in cemcore("overrule-top", "Test", "--withdraw").stdout


def test_a_revision_comes_back_byte_for_byte_whatever_has_changed(well, cemcore, tmp_path):
    cemcore("issue-report", "Test", "--author", "Ada", "--note", "First look", "--out", tmp_path / "first.pdf")
    first, html = (tmp_path / "first.pdf").read_bytes(), well.fetch_report_bytes("Test", "html")
    assert b"revision 1" in html
    assert "nothing has changed" in cemcore("revisions", "Test").stdout

    well.add_tag("Test", 1120, 1130, "channel")
    assert well.issue_report("Test", "Bo").number == 2
    assert b"First look" in well.fetch_report_bytes("Test", "html")
    said = cemcore("fetch-report", "Test", "--revision", 1, "--out", tmp_path / "again.pdf").stdout
    assert "Seal (1,100–1,150 m) was “meets the rule” and is now “fails the rule”; the tags changed" in said
    assert (tmp_path / "again.pdf").read_bytes() == first
    listed = json.loads(cemcore("revisions", "Test", "--json").stdout)
    assert (listed[0]["sha256"], listed[1]["changes_since"]) == (hashlib.sha256(first).hexdigest(), [])

    well.update_case("Test", name="Renamed")
    well.backup(tmp_path / "copy.duckdb")
    assert Workspace(tmp_path / "copy.duckdb").fetch_report_bytes("Renamed", "html", 1) == html


@pytest.mark.slow
def test_every_kind_of_change_since_the_issue_is_named_and_another_wells_is_not(well):
    well.issue_report("Test")
    well.add_case(Well(roles=CURVES, seed=1).case())
    well.add_labels("Test (pass 2)", [Label(1040, 1060, "sonic", 1)])
    assert well.changes_since_issue("Test") == []
    for change, said in [
        (lambda: well.conclude("Test", recommendations="Log again"), "the recommendations"),
        (lambda: well.overrule_top_of_cement("Test", 1041, "Survey"), "the overrulings"),
        (lambda: well.add_labels("Test", [Label(1000, 1010, "sonic", 1)]), "the labels"),
        (lambda: well.set_rule(Rule(20)), "the rule"),
        (lambda: well.change_zones("Test", remove=[OPEN]), "the zones"),
        (lambda: well.set_settings("Test", [Setting("full_bond_mv", 3, "user")]), "the logs or their settings"),
    ]:
        assert f"{said} changed" not in well.changes_since_issue("Test")
        change()
        assert f"{said} changed" in well.changes_since_issue("Test")


def test_two_people_cannot_issue_the_same_number(well, monkeypatch):
    def overtaken(document):
        monkeypatch.setitem(RENDERERS, "pdf", lambda _: b"Bo's")
        well.issue_report("Test", "Bo")
        return b"Ada's"

    monkeypatch.setitem(RENDERERS, "pdf", overtaken)
    with pytest.raises(InputError, match="Somebody else issued revision 1"):
        well.issue_report("Test", "Ada")
    assert (len(well.report_revisions("Test")), well.fetch_report_bytes("Test", "pdf")) == (1, b"Bo's")
