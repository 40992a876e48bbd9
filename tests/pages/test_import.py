"""The Import page, and the command that does the same."""

from tests.cases import sonic_case, spans
from tests.screens import press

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
