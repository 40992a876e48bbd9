"""The Import page with files that are damaged, large or in another language."""

import pytest

from cemcore.readers import limits
from tests.cases import sonic_case, spans
from tests.screens import press, words


def choose(app, label, value):
    next(box for box in app.selectbox if box.label.startswith(label)).select(value).run()


def import_files(app):
    return press(app, next(button.label for button in app.button if button.label.startswith("Import ")))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["stray-cell.xlsx", "one-bad-byte.dlis", "bad-checksum.xlsx"])
def test_a_file_that_crashes_its_parser_leaves_the_page_standing(open_page, logs, name):
    app = open_page("import_data")
    app.file_uploader[0].upload(name, (logs.parent / "cases" / name).read_bytes()).run()
    assert not app.exception
    assert "damaged" in words(app)


def test_the_encoding_the_depth_column_and_the_large_arrays_are_chosen(workspace, open_page, monkeypatch):
    monkeypatch.setattr(limits, "ARRAYS_WITHOUT_ROLE_BYTES", 4)
    text = "Well: Северная-12\n" + "Глубина (м);CBL (mV);E[0];E[1];F[0];F[1]\n100;50;1;2;3;4\n101;40;1;2;3;4\n"
    app = open_page("import_data")
    app.file_uploader[0].upload("log.csv", text.encode("cp1251")).run()
    assert "Choose the depth column" in words(app)
    choose(app, "Text encoding", "cp1251")
    choose(app, "Depth column", "Глубина")
    choose(app, "Show depths in", "ft")
    assert app.multiselect[0].options == ["All of them", "E", "F"]
    app.multiselect[0].select("E").run()
    import_files(app)
    (case,) = workspace.cases()
    assert (case.well, case.top_m, case.depth_unit) == ("Северная-12", 100, "ft")
    assert [each.name for each in case.channels] == ["CBL", "E"]


def test_the_columns_and_classes_of_labels_are_chosen(workspace, open_page):
    workspace.add_case(sonic_case())
    app = open_page("import_data", kind="labels")
    app.file_uploader[0].upload("labels.csv", "起始,结束,结论\n1000,1100,差\n1100,1200,好\n".encode("gbk")).run()
    choose(app, "Text encoding", "gb18030")
    for box, column in (("Top", "起始"), ("Bottom", "结束"), ("Class", "结论")):
        choose(app, f"{box} column", column)
    choose(app, "“差”", "1 Free pipe")
    assert "is not a class" in words(app)
    choose(app, "“好”", "5 Good")
    import_files(app)
    assert spans(workspace.labels("A", "combined")) == [(1000, 1100, 1), (1100, 1200, 5)]
