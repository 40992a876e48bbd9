"""The Import, Cases and Settings pages."""

import pytest

from cemcore.domain.settings import Setting
from tests.cases import sonic, sonic_case, spans
from tests.screens import charts, press, undo, words

LOG = ("Depth,X1 (mV),GR\n" + "".join(f"{1000 + n / 2},50,{n}\n" for n in range(200))).encode()


def by_label(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def test_a_log_is_corrected_previewed_and_imported(workspace, open_page):
    app = open_page("import_data")
    app.file_uploader[0].upload("*job*.csv", LOG).run()
    assert "Give the depth unit.  \n**Choose the depth unit" in words(app)
    by_label(app.selectbox, "Depth unit").select("ft").run()
    assert "Curves only" in words(app)
    by_label(app.selectbox, "CBL amplitude").select("X1").run()
    by_label(app.text_input, "Case").set_value("North 1").run()
    by_label(app.number_input, "Free-pipe").set_value(55).run()
    assert "**Sonic**, 1,000–1,099.5 ft" in words(app)
    assert len(charts(app)[0]["data"]) == 3

    assert "imported as North 1." in words(press(app, "Import 1 file"))
    case = workspace.case("North 1")
    assert (case.channel("amplitude").name, case.depth_unit, case.settings) == (
        "X1",
        "ft",
        (Setting("free_pipe_mv", 55),),
    )


def test_one_bad_file_does_not_stop_the_others(workspace, open_page):
    app = open_page("import_data")
    app.session_state["workspace"] = app.query_params["workspace"] = "demo"
    app.file_uploader[0].upload("bad.dlis", b"nonsense").upload("good.csv", LOG.replace(b"Depth", b"Depth (m)")).run()
    assert "Not imported. bad.dlis" in words(press(app, "Import 1 of 2 files"))
    assert [case.name for case in workspace.cases()] == ["good"]
    assert app.session_state["workspace"] == "own"  # or Field would go on showing the demo


def test_labels_that_are_dropped_as_a_log_are_sent_to_their_own_import(open_page):
    app = open_page("import_data")
    app.file_uploader[0].upload("bond.csv", b"Well,Top,Bottom,Label\nF-9,150,177,Good\nF-11,178,187,Poor\n").run()
    assert "It is a table of labels" in words(app)


def test_server_files_come_only_from_the_named_folder(open_page, tmp_path, monkeypatch):
    assert not open_page("import_data").multiselect
    (tmp_path / "in").mkdir()
    for name in ("in/log.csv", "secret.csv"):
        (tmp_path / name).write_bytes(LOG)
    (tmp_path / "in" / "link.csv").symlink_to(tmp_path / "secret.csv")
    monkeypatch.setenv("CEMCORE_IMPORT_DIR", str(tmp_path / "in"))
    assert open_page("import_data").multiselect[0].options == ["log.csv"]


def test_labels_are_mapped_previewed_and_imported(workspace, open_page):
    workspace.add_case(sonic_case())
    app = open_page("import_data", kind="labels")
    app.file_uploader[0].upload("labels.csv", b"Well,Top,Base,Verdict\nA,1000,1100,free pipe\nA,1100,1200,Good\n").run()
    assert "no column of classes" in words(app)
    by_label(app.selectbox, "Class column").select("Verdict").run()
    assert list(app.dataframe[0].value["Class"]) == ["1 Free pipe", "5 Good"]
    assert "Imported 2 labels" in words(press(app, "Import 1 table"))
    assert spans(workspace.labels("A", "combined")) == [(1000, 1100, 1), (1100, 1200, 5)]


def test_a_setting_changes_what_the_grades_rest_on(workspace, open_page):
    workspace.add_case(sonic_case())
    app = open_page("cases")
    by_label(app.number_input, "Full-bond").set_value(70)
    assert "must be lower than" in words(press(app, "Save values"))
    by_label(app.number_input, "Full-bond").set_value(1.5)
    assert "Full-bond amplitude: 1.5 mV" in words(press(app, "Save values"))
    box = by_label(app.number_input, "Full-bond")
    assert (box.value, box.proto.HasField("default")) == (1.5, False)  # the browser refills a box that has a default
    box.set_value(None)
    assert "1.5 mV" not in words(press(app, "Save values"))


def test_roles_can_be_changed(workspace, open_page):
    workspace.add_case(sonic_case())
    app = open_page("cases", part="roles")
    by_label(app.selectbox, "CBL amplitude").select_index(0).run()
    press(app, "Save roles")
    assert workspace.summary("A").sources == ()


def test_the_suggested_shift_is_applied(demo, open_page):
    demo.set_settings("Simulated D", [Setting("sonic_shift_m", 2.0)])
    app = open_page("cases", case="Simulated D", part="shift")
    press(app, by_label(app.button, "Shift to").label)
    assert demo.header("Simulated D").holding("sonic_shift_m", 0).value == pytest.approx(0, abs=0.2)
    assert "collars of the two sources meet" in words(app)


def test_rename_archive_and_delete_which_asks_first(workspace, open_page):
    workspace.add_case(sonic_case())
    workspace.add_labels("A", [sonic(1000, 1100, 1)])
    app = open_page("cases", part="details")
    by_label(app.text_input, "Name").set_value("B")
    press(press(app, "Save"), "Archive")
    assert [case.name for case in workspace.cases(archived=True)] == ["B"]
    assert "1 label over 100 m: sonic, by Tester" in words(press(app, "Delete…"))
    assert workspace.cases(archived=True)
    press(app, "Delete it")
    assert not workspace.cases(archived=True)


def test_a_team_defines_a_scale_and_maps_onto_it(workspace, open_page):
    workspace.add_case(sonic_case())
    workspace.add_labels("A", [sonic(1000, 1100, 1), sonic(1100, 1200, 4)])
    app = open_page("settings")
    by_label(app.number_input, "Classes").set_value(3).run()
    assert "classes cannot change" in words(press(app, "Save scale"))
    by_label(app.text_input, "Save as").set_value("Three")
    press(app, "Save scale")
    assert workspace.scale("Three").bond_cutoffs == (0.33, 0.67)

    app = open_page("settings", part="mapping")
    by_label(app.selectbox, "Onto").select("Three").run()
    press(app, "Copy the labels")
    assert spans(workspace.labels("A", "sonic", "Three")) == [(1000, 1100, 1), (1100, 1200, 2)]
    assert "Nothing was changed" in press(app, "Copy the labels").toast[0].value
    assert "nothing that can be undone" in undo(app).toast[0].value
    undo(app)
    assert workspace.labels("A", "sonic", "Three") == []


def test_a_team_adds_a_cause(workspace, open_page):
    app = open_page("settings", part="causes", workspace="own")
    [box for box in app.text_input if box.label == "Cause"][-1].set_value("Double casing")
    press(app, "Save causes")
    assert list(workspace.causes())[-1] == "double_casing"


@pytest.mark.parametrize("lowered", ["class", "bond", "coverage"])
def test_lowering_the_bar_for_good_cement_is_pointed_out(demo, open_page, lowered):
    app = open_page("settings")
    assert not app.warning
    if lowered == "class":
        by_label(app.selectbox, "Isolates").select(4).run()
    else:
        [box for box in app.number_input if lowered in box.label][-1].set_value(0.7).run()
    assert "lower the bar" in words(app)
