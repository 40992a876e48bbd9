import json
import re
import zipfile
from dataclasses import fields, replace

import polars as pl
import pytest

from cemcore import InputError, detectors, store
from cemcore.detectors import collar
from cemcore.domain import digests
from cemcore.domain.causes import Detection
from cemcore.domain.context import Item
from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule, Zone
from cemcore.learning import physics
from cemcore.workspace import assessing
from cemcore.workspace.field import stored_field
from tests.openhole import case_of, rock
from tests.synthetic import CURVES, Well

SEAL, FREE = Zone(1045, 1115, "Seal"), Zone(1000, 1038, "Free")


def add(workspace, name, beds=(0, 1, 1)):
    workspace.add_case(replace(Well(beds=beds, roles=CURVES).case(), name=name, well=name))


@pytest.fixture
def field(workspace):
    """Two wells with good cement from 1,040 m to the bottom at 1,120 m. Only A has zones."""
    workspace.linger()
    add(workspace, "A")
    add(workspace, "B")
    workspace.change_zones("A", [SEAL, FREE])
    yield workspace
    workspace.linger(False)


def contents(diagnosis):
    return {each.name: getattr(diagnosis, each.name) for each in fields(diagnosis)} | {
        "intervals": diagnosis.intervals.rows(),
        "standing_intervals": diagnosis.standing_intervals.rows(),
    }


def waiting(workspace):
    return "".join(case.name for case in stored_field(workspace)[1])


def test_the_table_has_a_row_for_each_case_and_zone(field):
    free, seal, whole = field.field_table().to_dicts()
    assert [(row["case"], row["verdict"]) for row in (free, seal, whole)] == [
        ("A", "fails_rule"),
        ("A", "meets_rule"),
        ("B", "no_zones"),
    ]
    assert (seal["best_top_m"], seal["best_bottom_m"], seal["margin_m"]) == (1045, 1115, 40)
    assert (free["best_top_m"], free["margin_m"], free["top_of_cement_m"]) == (None, -30, 1040)
    assert (seal["qualifying"], free["qualifying"]) == ("1,045–1,115 m (70 m)", "")
    assert whole["next_step"] == "Add the zones that must be isolated."
    assert "plan a repair" in free["next_step"]


def test_an_overruling_stands_beside_the_computed_answer_and_no_plug_lies_above_its_top(field):
    field.overrule_top_of_cement("A", 1100, "Returns were lost.", "Ada")
    _, seal, _ = field.field_table().to_dicts()
    assert (seal["verdict"], seal["computed_verdict"]) == ("fails_rule", "meets_rule")
    assert (seal["top_of_cement_m"], seal["computed_top_of_cement_m"]) == (1100, 1040)
    assert (seal["best_top_m"], seal["margin_m"], seal["qualifying"]) == (1100, -15, "")
    assert "Returns were lost." in seal["overruled"]


def test_an_overruling_that_has_lost_its_zone_comes_before_the_report(field):
    field.overrule_verdict("A", "Free", "cannot_tell", "A wet micro-annulus.", "Ada")
    assert field.field_table()["action"].to_list() == ["Settle the doubt", "Check, and report", "Add zones"]
    field.change_zones("A", remove=[FREE])
    assert field.field_table()["action"][0] == "Review the overruling"


def test_cement_inside_an_outer_casing_is_no_place_for_a_plug(field):
    field.change_context("A", [Item("casing", bottom_m=1200, od_in=7), Item("casing", bottom_m=1100, od_in=9.625)])
    field.diagnose_all()
    _, seal, _ = field.field_table().to_dicts()
    assert (seal["verdict"], seal["qualifying"], seal["best_top_m"]) == ("cannot_tell", "", 1100)
    assert "Inside an outer casing" in seal["check_place"]


@pytest.mark.slow
def test_a_stored_diagnosis_is_never_stale_and_only_what_changed_is_made_again(field):
    edits = []
    changes = [
        ("A", lambda: edits.append(field.add_labels("A", [Label(1060, 1100, "sonic", 1)], author="Ada"))),
        ("A", lambda: field.undo(edits[0], "Ada")),
        ("B", lambda: field.add_tag("B", 1070, 1090, "channel")),
        ("A", lambda: field.change_zones("A", [replace(SEAL, rule=Rule(90))], [SEAL])),
        ("B", lambda: field.set_settings("B", [Setting("full_bond_mv", 0.5)])),
        ("B", lambda: field.update_case("B", depth_unit="ft")),
        ("A", lambda: field.overrule_verdict("A", "Free", "cannot_tell", "A wet micro-annulus.")),
        ("B", lambda: field.change_context("B", [Item("formation", "Shale", 1050)])),
        ("AB", lambda: field.set_rule(Rule(5))),
        ("AB", lambda: field.use_scale("good_bad")),
        ("", lambda: field.save_rule_preset("Ours", Rule(7))),
    ]
    field.add_labels("B", [Label(1000, 1010, "sonic", 1)])
    field.diagnose_all()
    for step, (stale, change) in enumerate(changes):
        change()
        assert waiting(field) == stale, step
        field.diagnose_all()
    assert not waiting(field)
    for each in field.diagnose_all():
        assert contents(each.diagnosis) == contents(field.diagnose(each.case.name))


def test_other_code_makes_every_diagnosis_again(field, monkeypatch):
    field.diagnose_all()
    monkeypatch.setattr(digests, "_code", lambda: "an upgrade")
    assert waiting(field) == "AB"


def test_a_stored_diagnosis_keeps_its_run(demo):
    demo.diagnose_all()
    first, *_ = demo.diagnose_all()
    assert first.diagnosis.run == demo.run()
    assert contents(first.diagnosis) == contents(demo.diagnose(first.case.name))


def test_a_rule_for_one_call_is_not_stored(field):
    assert field.diagnose_all(rule=Rule(75))[0].diagnosis.count("meets_rule") == 0
    assert field.diagnose_all()[0].diagnosis.count("meets_rule") == 1
    with pytest.raises(InputError, match="no run 9"):
        field.diagnose_all(run=9)


def test_the_command_gives_each_case_as_the_single_command_does(field, cemcore, tmp_path):
    field.add_case(case_of(rock(100), "Open hole"))
    *logged, bare = json.loads(cemcore("diagnose", "--all", "--json", "--out", tmp_path / "field.csv").stdout)
    assert logged == [json.loads(cemcore("diagnose", name, "--json").stdout) for name in "AB"]
    assert (bare["top_of_cement_m"], bare["zones"], "no cement log" in bare["error"]) == (None, [], True)
    assert pl.read_csv(tmp_path / "field.csv")["case"].to_list() == ["A", "A", "B", "Open hole"]
    assert "B: Intervals that qualify" in cemcore("diagnose", "--all").stdout
    assert "one case, or give --all" in cemcore("diagnose", "A", "--all", code=2).stderr


def test_features_are_read_from_the_top_down_in_whatever_order_the_database_gives_them(field):
    before = field.assessment("A").features["sonic"]
    with field._lease.write() as db:
        db.execute("CREATE OR REPLACE TABLE feature_rows AS FROM feature_rows ORDER BY top_m DESC")
    assert field.assessment("A").features["sonic"].equals(before)


def test_one_bad_well_does_not_stop_the_rest(field, cemcore, tmp_path, monkeypatch):
    assess = physics.assess
    with monkeypatch.context() as patch:
        patch.setattr(physics, "assess", lambda case: 1 / 0 if case.name == "A" else assess(case))
        bad, good = json.loads(cemcore("diagnose", "--all", "--json", code=1).stdout)
        assert ("ZeroDivisionError" in bad["error"], good["top_of_cement_m"]) == (True, 1040)
        result = cemcore("report", "--all", "--out", tmp_path / "reports", code=1)
    assert "1 of 2 cases failed" in result.stderr
    assert (tmp_path / "reports" / "B.pdf").read_bytes().startswith(b"%PDF")
    assert all(each.diagnosis for each in field.diagnose_all())


def test_names_stay_text_in_the_spreadsheet_and_in_the_folder(workspace, tmp_path, monkeypatch):
    names = ["../up", "15/9 F-1", "15 9 f-1", "=1+1", "井" * 120]
    for name in names:
        add(workspace, name, beds=(1,))
    workspace.export_field(tmp_path / "field.xlsx")
    with zipfile.ZipFile(tmp_path / "field.xlsx") as book:
        assert not re.search(rb"<f[ >]", book.read("xl/worksheets/sheet1.xml"))
        assert b"=1+1" in book.read("xl/sharedStrings.xml")

    monkeypatch.setattr("cemcore.exports.report.report_file", lambda dossier, _: dossier.log.name.encode())
    written, problems = workspace.report_all(tmp_path / "reports", "html")
    assert not problems
    assert {path.read_text(encoding="utf-8") for path in (tmp_path / "reports").iterdir()} == set(names)
    assert [written[name].name for name in names[:3]] == ["up.html", "15_9_F-1.html", "15_9_f-1 (2).html"]


def test_a_detector_that_is_added_to_the_table_makes_stored_assessments_stale(field, monkeypatch):
    field.diagnose_all()
    before = field.detections("A")
    collars = next(each for each in detectors.DETECTORS if each.detect is collar.detect)
    marked = Detection(1050, 1051, "collar", 1.0, "Marked by the new detector")
    added = replace(collars, detect=lambda logs: replace(collar.detect(logs), detections=[marked]))
    monkeypatch.setattr(detectors, "DETECTORS", (*detectors.DETECTORS, added))
    assert (marked in before, waiting(field)) == (False, "AB")
    assert marked in field.detections("A")


def test_a_batch_gives_each_case_its_own_evidence_with_no_query_by_name(field, monkeypatch):
    field.add_labels("A", [Label(1060, 1070, "sonic", 1)], "good_bad")
    field.add_labels("B", [Label(1050, 1055, "sonic", 2)])
    field.add_tag("B", 1070, 1090, "channel")
    field.change_context("B", [Item("perforation", top_m=1100, bottom_m=1105)])
    singly = [contents(field.diagnose(name)) for name in "AB"]
    monkeypatch.setattr(store.cases, "case_id", None)
    assert [contents(each.diagnosis) for each in field.diagnose_all()] == singly


def test_cases_that_do_not_fit_in_memory_together_are_assessed_in_turn(field, monkeypatch):
    add(field, "C", beds=(1,))
    field.assessment("B")
    monkeypatch.setattr(assessing, "BATCH_BYTES", 1)
    for _ in ("computed", "stored"):
        for name, found in zip("CBA", assessing.assessments(field, ["c", "B", "A"]), strict=True):
            assert found.features["sonic"].equals(physics.assess(field.case(name)).features["sonic"])


def test_a_restored_backup_that_reaches_the_same_revision_gets_its_own_answers(workspace, tmp_path):
    add(workspace, "A")
    workspace.backup(backup := tmp_path / "backup.duckdb")
    tops_m = []
    for shift_m in (1, 2):
        workspace.set_settings("A", [Setting("sonic_shift_m", shift_m)])
        tops_m.append(workspace.cases()[0].top_m)
        workspace.linger(False)
        workspace.path.write_bytes(backup.read_bytes())
    assert tops_m[1] - tops_m[0] == pytest.approx(1)
