"""The Import page, and the command that does the same."""

import pytest

from cemcore.domain.zones import Zone
from cemcore.readers import read_log
from cemcore.ui.import_data.plan import Batch
from tests.cases import sonic, sonic_case, spans
from tests.jobs import FEBRUARY, JUNE, files_by_case, job_file
from tests.screens import press, undo, words

INCLUSIVE = b"Top,Base,Class\n1000,1049,1\n1050,1099,5\n"


def test_the_inclusive_reading_of_labels_is_shown_and_can_be_declined(workspace, open_page):
    workspace.add_case(sonic_case())
    app = open_page("import_data", kind="labels")
    app.file_uploader[0].upload("labels.csv", INCLUSIVE).run()
    assert list(app.dataframe[0].value["Depths"]) == ["1,000–1,050 m", "1,050–1,100 m"]
    app.checkbox[0].uncheck().run()
    assert list(app.dataframe[0].value["Depths"]) == ["1,000–1,049 m", "1,050–1,099 m"]
    press(app, "Import 1 table")
    assert spans(workspace.labels("A", "combined")) == [(1000, 1049, 1), (1050, 1099, 5)]


def test_the_command_can_decline_the_inclusive_reading(workspace, cemcore, tmp_path):
    workspace.add_case(sonic_case())
    (tmp_path / "labels.csv").write_bytes(INCLUSIVE)
    cemcore("import-labels", tmp_path / "labels.csv", "--exact-bottoms")
    assert spans(workspace.labels("A", "combined")) == [(1000, 1049, 1), (1050, 1099, 5)]
    assert "--exact-bottoms" in cemcore("import-labels", tmp_path / "labels.csv").output


def dropped(open_page, *paths):
    app = open_page("import_data")
    for path in paths:
        app.file_uploader[0].upload(path.name, path.read_bytes())
    return app.run()


def box(widgets, label):
    return next(each for each in widgets if each.label.replace("\\", "") == label)


def june_job(workspace, folder):
    workspace.import_log(job_file(folder, "old.las", DATE=FEBRUARY))
    return job_file(folder, "map.las", "map", level=60, DATE=JUNE), job_file(folder, "cbl.las", level=3, DATE=JUNE)


def test_the_page_shows_the_plan_and_then_follows_it(workspace, open_page, tmp_path):
    app = dropped(open_page, *june_job(workspace, tmp_path))
    assert "map.las :green-badge[New case] **F-9 (pass 2)**" in words(app)
    assert "cbl.las :blue-badge[Added to] **F-9 (pass 2)**" in words(app)
    assert f"its log date is {JUNE}, not {FEBRUARY}" in words(app)
    assert files_by_case(workspace) == {"F-9": ["old.las"]}
    press(app, "Import 2 files")
    assert files_by_case(workspace) == {"F-9": ["old.las"], "F-9 (pass 2)": ["cbl.las", "map.las"]}


def test_a_dry_run_prints_the_plan_that_the_command_follows(workspace, cemcore, tmp_path):
    paths = june_job(workspace, tmp_path)
    plan = cemcore("import", *paths, "--dry-run").stdout.splitlines()
    assert files_by_case(workspace) == {"F-9": ["old.las"]}
    done = cemcore("import", *paths).stdout.splitlines()
    assert (len(done), [line for line in plan if line in done]) == (4, done)
    assert files_by_case(workspace) == {"F-9": ["old.las"], "F-9 (pass 2)": ["cbl.las", "map.las"]}
    assert "although its log date" in cemcore("import", paths[0], "--into", "F-9").stdout


def test_the_button_counts_only_the_files_that_will_be_stored(workspace, open_page, tmp_path):
    old, new, bad = job_file(tmp_path, "cbl.las"), job_file(tmp_path, "map.las", "map"), tmp_path / "bad.dlis"
    bad.write_bytes(b"nonsense")
    workspace.import_log(old)
    button = press(dropped(open_page, old, new, bad), "Import 1 of 3 files").button("import-start")
    assert files_by_case(workspace) == {"F-9": ["cbl.las", "map.las"]}
    assert (button.label, button.disabled) == ("Nothing to import", True)


def test_the_plan_can_be_changed(workspace, open_page, tmp_path):
    workspace.import_log(job_file(tmp_path, "upper.las"))
    app = dropped(open_page, job_file(tmp_path, "lower.las", top=150, bottom=250, level=3))
    assert "To splice it on, choose that case." in words(app)
    box(app.selectbox, "Case for lower.las").select("F-9").run()
    press(app, "Import 1 file")
    assert [(case.name, case.bottom_m) for case in workspace.cases()] == [("F-9", 250)]


@pytest.mark.parametrize("well", ["F-9", ""])
def test_a_typed_name_holds_for_the_files_of_its_well_and_no_others(workspace, open_page, tmp_path, well):
    paths = [job_file(tmp_path, f"{tool}.las", tool, well=well) for tool in ("CBL", "map")]
    app = dropped(open_page, *paths, job_file(tmp_path, "other.las", well="F-11"))
    box(app.text_input, "Case").set_value("North").run()
    press(app, "Import 3 files")
    assert files_by_case(workspace) == {"F-11": ["other.las"], "North": ["CBL.las", "map.las"]}


def test_a_name_typed_for_a_nameless_map_does_not_move_the_log_of_a_named_well(tmp_path):
    paths = [job_file(tmp_path, "map.las", "map", well=""), job_file(tmp_path, "other.las", well="F-11")]
    batch = Batch(logs={path: read_log(path) for path in paths})
    batch.rename(paths[0], "North")
    assert [batch.name_of(path) for path in paths] == ["North", ""]
    batch.rename(paths[1], "South")
    assert [batch.name_of(path) for path in paths] == ["North", "South"]


def test_a_colleagues_import_stops_a_plan_that_it_outdates(workspace, open_page, tmp_path):
    app = dropped(open_page, job_file(tmp_path, "map.las", "map"))
    workspace.import_log(job_file(tmp_path, "cbl.las"))
    assert "changed since this plan was made" in words(press(app, "Import 1 file"))
    assert "added to F-9" in words(press(app, "Import 1 file"))


def test_a_file_is_taken_back_out_on_the_cases_page(workspace, open_page, tmp_path):
    workspace.import_logs([job_file(tmp_path, "cbl.las"), job_file(tmp_path, "map.las", "map")])
    workspace.add_labels("F-9", [sonic(110, 120, 1)])
    app = open_page("cases", part="files")
    assert list(app.dataframe[0].value["Channels"]) == ["CBL, GR, 100–200 m", "AIBK, GR, 100–200 m"]
    box(app.selectbox, "File").select_index(1).run()
    press(app, "Take out map\\.las")
    assert (workspace.summary("F-9").sources, len(workspace.layers("F-9"))) == (("sonic",), 1)
    box(app.selectbox, "File").select_index(0).run()
    press(app, "Take out cbl\\.las")
    assert (workspace.header("F-9").files, len(workspace.layers("F-9"))) == ((), 1)
    for page in ("cases", "label", "inspector", "diagnosis", "log_quality", "curve_fit"):
        open_page(page)


def test_zones_are_previewed_imported_and_undone(workspace, open_page):
    workspace.add_case(sonic_case())
    workspace.change_zones("A", stored := [Zone(1000, 1020, "Shale")])
    app = open_page("diagnosis", view="zones")
    app.file_uploader[0].upload("zones.csv", b"Name,Top,Base\nShale,1030,1059\nShale,1060,1080\n").run()
    (preview,) = (each.value for each in app.dataframe if "Change" in each.value)
    assert (list(preview["Bottom (m)"]), workspace.zones("A")) == (["1,059", "1,080"], stored)
    press(app, "Import 2 zones")
    assert [zone.bottom_m for zone in workspace.zones("A")] == [1020, 1059, 1080]
    undo(app)
    assert workspace.zones("A") == stored


def test_tags_are_imported_as_typed_in_the_chosen_encoding(workspace, open_page):
    workspace.add_case(sonic_case())
    app = open_page("diagnosis", view="files")
    rows = "Well,Top,Base,Cause,Note\nX,1000,1009,channel,канал\nX,1010,1020,channel,\nY,1030,1040,channel,\n"
    app.file_uploader[0].upload("tags.csv", rows.encode("cp1251")).run()
    box(app.selectbox, "Text encoding").select("cp1251").run()
    box(app.selectbox, "A is called").select("X").run()
    press(app, "Import 1 table")
    assert sorted((tag.bottom_m, tag.note) for tag in workspace.tags()) == [(1009, "канал"), (1020, "")]


def test_context_is_imported_once_its_columns_are_named_and_its_well_is_paired(workspace, open_page, tmp_path):
    workspace.import_log(job_file(tmp_path, "cbl.las"))
    app = open_page("import_data", kind="context")
    app.file_uploader[0].upload("tops.csv", b"Well,Formation,Techo (m)\nG-1,Cap,120\nFlank nine,Cap,150\n").run()
    box(app.selectbox, "Top column").select("Techo (m)").run()
    assert "It names G" in words(app)
    box(app.selectbox, "F-9 is called").select("Flank nine").run()
    press(app, "Import 1 item")
    assert [(each.name, each.top_m) for each in workspace.context("F-9").items] == [("Cap", 150)]
