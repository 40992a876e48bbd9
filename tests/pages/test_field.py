import re
from dataclasses import replace

import polars as pl
import pytest

from cemcore import InputError
from cemcore.domain.context import Item
from cemcore.domain.formation_zones import FormationZone
from cemcore.domain.zones import Rule, Zone
from cemcore.learning import physics
from cemcore.ui.field import facts
from tests.screens import charts, press, words
from tests.synthetic import CURVES, Well


def add(workspace, name, beds):
    workspace.add_case(replace(Well(beds=beds, roles=CURVES).case(), name=name, well=name))


@pytest.fixture
def field(workspace):
    for name, beds in {"<b>A": (0, 1, 1), "B": (0, 0, 1), "C": (0, 1, 1)}.items():
        add(workspace, name, beds)
    for name in ("<b>A", "B"):
        workspace.change_zones(name, [Zone(1045, 1095, "Seal")])
    return workspace


def listed(app):
    return list(app.dataframe[0].value["case"])


def test_an_empty_field_says_what_to_do(workspace, open_page):
    assert "no well to screen" in words(open_page("field", workspace="own"))


def test_the_table_and_the_strips_are_filtered_and_sorted_together(field, open_page):
    app = open_page("field", order="margin")
    assert list(app.dataframe[0].value["verdict"]) == ["✖ Fails the rule", "✔ Meets the rule", "An interval qualifies"]
    (strips,) = charts(open_page("field", order="margin", view="strips"))
    assert strips["layout"]["xaxis"]["ticktext"][:3] == [
        "B",
        "&lt;b&gt;A",
        "C",
    ]
    assert listed(open_page("field", verdict="meets_rule")) == ["<b>A"]
    assert listed(open_page("field", find="SEAL")) == ["<b>A", "B"]
    assert "No zone matches" in words(open_page("field", find=".*"))


def test_each_row_is_in_one_unit_on_the_page_and_in_the_file(field, open_page, tmp_path):
    field.update_case("C", depth_unit="ft")
    field.change_context("B", [Item("formation", "Shale", 1070)])
    field.change_formation_zones([FormationZone("Shale")])
    app = open_page("overview")  # with no labels, it leads to Field
    assert "which have no top for it: <b>A, C" in words(app)
    shown = app.dataframe[0].value.set_index("case").loc["C"]
    assert (shown["candidate"][-3:], shown["top_of_cement_m"]) == (" ft", pytest.approx(1040 / 0.3048, abs=5))
    field.export_field(tmp_path / "field.csv")
    written = pl.read_csv(tmp_path / "field.csv").filter(case="C").row(0, named=True)
    assert written["rule"] == "30 m continuous"
    assert not re.search(r"\d ft\b", str(written))


def test_casing_and_slurry_are_typed_for_many_wells_all_or_nothing(field):
    opened = [(name, "Enter it", "", "", "") for name in "BC"]
    edited = [("B", "Enter it", '9 5/8"', "", ""), ("C", "Enter it", "7", "", "15.8")]
    changes = facts.typed_changes(opened, edited, "ft")
    with pytest.raises(InputError, match=r"C: .*Nothing was saved"):
        field.set_for_cases(changes | {"C": {"casing_od_in": 700}})
    assert not field.header("B").holding("casing_od_in", 1050)
    field.set_for_cases(changes)
    assert [field.header(name).holding("casing_od_in", 1050).value for name in "BC"] == [9.625, 7]
    assert field.header("C").holding("slurry_density_sg", 1050).value == pytest.approx(1.893, abs=0.001)
    field.set_for_cases({"C": {"slurry_density_sg": None}})
    assert not field.header("C").holding("slurry_density_sg", 1050)


def test_strips_hang_on_a_formation_top(field, open_page):
    for name, top_m in (("<b>A", 1040), ("B", 1070)):
        field.change_context(name, [Item("formation", "Shale", top_m)])
    app = open_page("field", view="strips", hang="top of shale")
    (tops,) = (trace["base"] for trace in charts(app)[0]["data"] if trace["name"] == "Top of cement")
    assert tops == [0, 10]
    assert "Left out, with no top of Shale: C" in words(app)


def test_the_page_completes_a_field_in_which_many_wells_fail(workspace, open_page, monkeypatch):
    for name in "ABCDEFG":
        add(workspace, name, (1,))
    assess = physics.assess
    monkeypatch.setattr(physics, "assess", lambda case: assess(case) if case.name == "G" else 1 / 0)
    assert list(open_page("field").dataframe[0].value["verdict"]) == ["Not diagnosed"] * 6 + ["One may qualify"]


def box(app, kind, label):
    return next(each for each in app.get(kind) if each.label.startswith(label))


def test_a_typed_rule_outlasts_a_colleagues_change(field, open_page):
    app = open_page("diagnosis")
    box(app, "number_input", "Longest").set_value(12.0)
    field.set_rule(Rule(50))
    press(app, "Use this rule")
    assert field.rule() == Rule(12)

    field.set_rule(Rule(60))
    press(app, "Use this rule")
    assert field.rule() == Rule(60)


def test_a_zone_is_given_a_rule_and_loses_it_again(field, open_page):
    app = open_page("diagnosis", case="B")
    box(app, "selectbox", "Rule for").select_index(1).run()
    box(app, "number_input", "Longest").set_value(10.0)
    press(app, "Use this rule")
    assert (field.zones("B")[0].rule, field.rule()) == (Rule(10), Rule(30))
    assert "Own rule: 10 m continuous" in words(app)
    press(app, "Use the default")
    assert field.zones("B")[0].rule is None


def test_a_rule_for_a_zone_that_a_colleague_removed_goes_nowhere(field, open_page):
    app = open_page("diagnosis", case="B")
    box(app, "selectbox", "Rule for").select_index(1).run()
    box(app, "number_input", "Longest").set_value(10.0)
    field.change_zones("B", [Zone(1000, 1010, "Other")], field.zones("B"))
    press(app, "Use this rule")
    assert (field.zones("B")[0].rule, field.rule()) == (None, Rule(30))


def test_a_preset_is_saved_from_the_page(field, open_page):
    app = open_page("field")
    box(app, "number_input", "Longest").set_value(8.0)
    box(app, "text_input", "Name for").set_value("Ours")
    press(app, "Save as a preset")
    assert (field.rule_presets()["Ours"], field.rule()) == (Rule(8), Rule(30))
