"""Files that are damaged, in another language, or written a little oddly."""

import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import psutil
import pytest
import xlsxwriter

from cemcore.domain.errors import InputError
from cemcore.readers import LogOptions, case_from_arrays, limits, list_passes, read_log
from tests.readers.small_files import contents, las_text, said, write_dlis

DEPTH = ("TDEP", "m", np.arange(100.0, 110))
CBL = ("CBL", "mV", np.arange(10.0, 20))


@pytest.fixture
def cases(logs):
    return logs.parent / "cases"


def settings_of(case):
    return [(each.key, each.value, each.top_m, each.bottom_m) for each in case.settings]


@pytest.mark.parametrize("name", ["stray-cell.xlsx", "one-bad-byte.dlis", "bad-checksum.xlsx", "bad-zip-method.xlsx"])
def test_a_file_that_would_stop_the_process_gets_one_plain_message(cemcore, workspace, cases, name):
    output = cemcore("import", cases / name, cases / "unresolved-channel.dlis", code=1).stderr
    assert sum(line.startswith(f"Error: {name}: It is ") for line in output.splitlines()) == 1
    assert len(workspace.cases()) == 1


def test_a_parser_is_stopped_at_its_memory_limit(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "Depth (m)")
        sheet.write(1_000_000, 50, "stray")
    monkeypatch.setattr(limits, "parser_bytes", lambda _: 2 * 10**8)
    with pytest.raises(InputError, match=r"more than 0.2 GB .* stray cell"):
        read_log(tmp_path / "log.xlsx")
    assert all(
        "cemcore.readers" not in " ".join(each.cmdline())
        for each in psutil.Process().children()
        if each.status() != "zombie"
    )


def test_a_parser_is_stopped_at_its_time_limit(tmp_path, monkeypatch):
    pl.DataFrame({"Depth (m)": np.arange(20_000) / 10, "CBL": 5}).write_excel(tmp_path / "log.xlsx")
    monkeypatch.setattr(limits, "parser_seconds", lambda _: 0.001)
    with pytest.raises(InputError, match="reading it crashed, or took more"):
        read_log(tmp_path / "log.xlsx")


def test_a_changed_byte_in_a_workbook_is_never_a_changed_value(tmp_path):
    pl.DataFrame({"Depth (m)": [1, 2], "CBL": [61.25, 5]}).write_excel(tmp_path / "packed.xlsx")
    with zipfile.ZipFile(tmp_path / "packed.xlsx") as packed, zipfile.ZipFile(tmp_path / "log.xlsx", "w") as stored:
        for name in packed.namelist():
            stored.writestr(name, packed.read(name))
    assert read_log(tmp_path / "log.xlsx").channels[0].values[0] == 61.25
    (tmp_path / "log.xlsx").write_bytes((tmp_path / "log.xlsx").read_bytes().replace(b"61.25", b"01.25"))
    with pytest.raises(InputError, match="damaged"):
        read_log(tmp_path / "log.xlsx")


@pytest.mark.slow
def test_a_script_with_no_main_guard_runs_once_and_text_starts_no_process(tmp_path, write):
    write_dlis(tmp_path / "log.dlis", [[DEPTH, CBL]])
    write(las_text(), "log.las")
    script = """import psutil
from cemcore.readers import read_log
print(read_log("log.las").well, len(psutil.Process().children()), read_log("log.dlis").well)"""
    run = subprocess.run([sys.executable, write(script, "script.py")], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("F-9 0 F-9\n", "")


def test_threads_each_get_their_own_file(tmp_path):
    paths = [write_dlis(tmp_path / f"{well}.dlis", [[DEPTH, CBL]], well=well) for well in "AB"]
    with ThreadPoolExecutor(2) as threads:
        assert [case.well for case in threads.map(read_log, paths * 2)] == list("ABAB")


def test_an_unreadable_frame_is_skipped_and_its_channels_are_named(tmp_path):
    other = [DEPTH, ("AIBK", "MRayl", np.ones((10, 4))), ("AUX1", "", np.ones(10))]
    path = write_dlis(tmp_path / "log.dlis", [[DEPTH, CBL]], [other])
    path.write_bytes(b"AUX9".join(path.read_bytes().rsplit(b"AUX1", 1)))
    case = read_log(path)
    assert [each.name for each in case.channels] == ["CBL"]
    assert "Skipped, with its channels TDEP, AIBK" in said(case)


def test_a_frame_with_a_wild_depth_does_not_refuse_the_rest(tmp_path):
    wild = [("TDEP", "m", [1.0, 3e9]), ("AIBK", "MRayl", np.ones((2, 4)))]
    assert "Skipped, with its channels TDEP, AIBK" in said(
        read_log(write_dlis(tmp_path / "a.dlis", [[DEPTH, CBL], wild]))
    )


def test_zones_that_are_open_at_one_end(cases):
    assert settings_of(read_log(cases / "open-ended-zones.dlis")) == [
        ("casing_od_in", 9.625, -np.inf, 1600),
        ("casing_od_in", 7, 1600, np.inf),
    ]


def test_a_parameter_with_one_zone_holds_only_there(cases):
    assert settings_of(read_log(cases / "tables" / "one-zone.dlis")) == [("casing_od_in", 7, 1800, 2000)]


def test_a_vertical_index_is_not_silently_taken_for_measured_depth(cases):
    assert "TDEP (vertical depth): The index is a length" in said(read_log(cases / "tables" / "vertical-index.dlis"))


@pytest.mark.slow
def test_a_name_outside_the_code_page_of_the_console_is_no_error(tmp_path, write):
    command = ["-m", "cemcore", "import", write(las_text(well="WELL. Łąka 1 :"), "log.las"), "--db", tmp_path / "w"]
    run = subprocess.run(
        [sys.executable, *command], env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert (run.returncode, rb"imported as \u0141\u0105ka 1" in run.stdout) == (0, True)


@pytest.fixture
def echoes(tmp_path):
    """24 MB of raw echoes in two codes and of an odd length, between the channels that matter."""
    rng, rows = np.random.default_rng(0), 1000
    frame = [("TDEP", "m", np.arange(rows) / 10), ("AIBK", "MRayl", rng.uniform(1, 7, (rows, 8)).astype("f4"))]
    frame += [
        (f"U00{n}", "", rng.integers(-99, 99, (rows, 2001)).astype(code)) for n, code in enumerate(("i2", "f4", "i2"))
    ]
    frame += [("SMALL", "", rng.uniform(size=(rows, 3)).astype("f4")), ("GR", "gAPI", np.arange(rows, dtype="f4"))]
    return write_dlis(tmp_path / "usit.dlis", [frame]), {name: values for name, _, values in frame}


def test_large_arrays_with_no_role_are_left_out_until_asked_for(cemcore, workspace, echoes):
    path, written = echoes
    assert "U000, U001, U002: Large arrays with no role: 3" in cemcore("import", path).output
    assert [each.name for each in workspace.summary("F-9").channels] == ["AIBK", "SMALL", "GR"]
    assert list_passes(path)[0].left_out == ("U000", "U001", "U002")
    cemcore("import", path, "--keep", "u*")
    stored = workspace.case("F-9").channels
    assert len(stored) == 6
    for channel in stored:
        np.testing.assert_array_equal(channel.values, written[channel.name])
    assert read_log(path, LogOptions(roles={"waveform": "U001"})).channel("waveform").width == 2001


def test_large_arrays_are_left_out_of_any_file_but_not_of_a_users_own_arrays(read, monkeypatch):
    monkeypatch.setattr(limits, "ARRAYS_WITHOUT_ROLE_BYTES", 4)
    assert [each.name for each in read("Depth (m),GR,E[0],E[1]\n1,2,3,4\n", "log.csv").channels] == ["GR"]
    assert case_from_arrays("A", [1], {"E": [[3, 4]]}, depth_unit="m").channels[0].width == 2


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_one_row_too_many_is_refused_before_any_is_parsed(read, monkeypatch, end):
    monkeypatch.setattr(limits, "ROWS", 300)
    rows = ["A title", "Depth (m),CBL", *(f"{n},5" for n in range(300))]
    assert len(read(end.join(rows) + end, "log.csv").channels[0].values) == 300
    with pytest.raises(InputError, match="more than 300 rows"):
        read(end.join([*rows[:5], "1,2,ragged", *rows[5:]]), "log.csv")


@pytest.mark.parametrize("null", [9999.25, -32768, -32767, 99999])
def test_big_nulls(read, null):
    case = read(las_text([(1, 60), (2, null), (3, null)], ("DEPT.M", "CBL.MV")))
    assert np.isnan(case.channels[0].values).tolist() == [False, True, True]
    assert f"Values that are {null:g} (not the header's null): 2" in said(case)


def test_a_clipped_waveform_and_a_deep_row_are_not_nulls():
    waveform = np.array([[-32768, 32767, -32768, 20_000], [-32768] * 4])
    case = case_from_arrays("A", [100, 9999.25], {"VDL": waveform, "TENS": [9999, 9800]}, depth_unit="ft")
    np.testing.assert_array_equal(case.channels[0].values, [waveform[0], [np.nan] * 4])
    assert case.channels[1].values.tolist() == [9999, 9800]


@pytest.mark.parametrize(
    ("name", "amplitudes", "finding"),
    [
        ("rule-line.las", [50, 40], "A rule or a row of titles"),
        ("quoted.las", [50, 40], "NOTE: Holds text"),
        ("stars.las", [50, 40, 30], "Read by the positions"),
        ("closing-line.las", [50, 40, 30], "Line 15: A note"),
    ],
)
def test_las_with_a_flourish_is_read_with_a_finding(cases, name, amplitudes, finding):
    case = read_log(cases / name)
    assert case.channel("amplitude").values.tolist() == amplitudes
    assert finding in said(case)


@pytest.mark.parametrize("note", ["DEPT CBL TT3 GR", "------ -----", "End of run 1", "*** EOF ***"])
def test_notes_above_and_below_the_data(read, clean, note):
    text = las_text().replace("~A\n", "~A\n" + note.replace(" 1", "") + "\n") + note
    assert contents(read(text)) == clean


def test_sections_of_other_curves_are_one_pass(cases):
    case = read_log(cases / "two-data-sections.las")
    assert [(each.role, len(each.values)) for each in case.channels] == [
        ("amplitude", 3),
        ("collars", 5),
        ("transit_time", 5),
    ]


def test_each_run_of_a_las_has_its_own_parameters(cases, read):
    one, two = (read_log(cases / "two-parameter-sections.las", LogOptions(pass_number=n)) for n in (1, None))
    assert [[each.value for each in case.settings] for case in (one, two)] == [[9.625, 51], [7, 62]]
    glued = las_text(parameters="CSIZ.IN 7 :\n") + las_text(well="WELL. F-11 :", parameters="CSIZ.IN 5 :\n")
    cases = [read(glued, pass_number=number) for number in (1, 2)]
    assert [(case.well, case.settings[0].value) for case in cases] == [("F-9", 7), ("F-11", 5)]
    assert read(las_text() + "~Parameter\nCSIZ.IN 7 :\n").settings[0].value == 7


@pytest.mark.parametrize("unit", [None, ".1in"])
def test_an_index_in_tenths_of_an_inch_under_a_header_in_feet(cases, unit):
    case = read_log(cases / "tenth-inch.las", LogOptions(depth_unit=unit))
    assert (case.channels[0].depth_m[0], case.depth_unit, len(case.findings)) == (304.8, "ft", 2)


@pytest.mark.parametrize(
    ("parameters", "shown", "finding"),
    [
        ([("TDD", 3000.0, "m"), ("CSIZ", 7.0, "in")], "m", "going by the unit of TDD"),
        ([("EKB", 30.0, "ft"), ("CSIZ", 177.8, "mm")], "ft", "going by the unit of EKB"),
        ([("CWEI", 43.0, "kg/m")], "m", "going by the unit of CWEI"),
        ([], "ft", "--display-unit m"),
    ],
)
def test_a_well_indexed_in_tenths_of_an_inch_is_shown_in_its_own_unit(tmp_path, parameters, shown, finding):
    path = write_dlis(tmp_path / "log.dlis", [[("TDEP", "0.1 in", DEPTH[2] * 60), CBL]], parameters=parameters)
    assert read_log(path).depth_unit == shown
    assert finding in said(read_log(path))
    assert read_log(path, LogOptions(display_unit="m")).depth_unit == "m"


@pytest.mark.parametrize(("encoding", "well"), [("cp1251", "Северная-12"), ("gbk", "北1井")])
def test_the_command_names_the_encoding(cemcore, workspace, write, encoding, well):
    path = write(las_text(well=f"WELL. {well} :").encode(encoding), "log.las")
    assert "--encoding" in cemcore("import", path, "--dry-run").output
    assert "not in utf-8" in cemcore("import", path, "--encoding", "utf-8", code=1).stderr
    assert "no encoding 'rot13'" in cemcore("import", path, "--encoding", "rot13", code=1).stderr
    cemcore("import", path, "--encoding", encoding)
    assert [case.well for case in workspace.cases()] == [well]


def test_a_dlis_in_another_code_page(tmp_path):
    path = write_dlis(tmp_path / "log.dlis", [[DEPTH, CBL]], well="Sever")
    path.write_bytes(path.read_bytes().replace(b"Sever", "Север".encode("cp1251")))
    assert "--encoding" in said(read_log(path))
    assert read_log(path, LogOptions(encoding="cp1251")).well == "Север"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("well", ["Cañón Peña-2", "Ærø Øst", "Åsgård", "É-1"])
def test_norwegian_and_spanish_names_need_no_option(read, encoding, well):
    assert read(f"Well;Depth (m);TT (µs)\n{well};1;250\n".encode(encoding), "log.csv").well == well


def test_utf_8_is_known_however_little_it_resembles_prose(read):
    assert read("Well;Depth (m);TT\n" + "".join(f"Å-1;{n},5;2,5\n" for n in range(60)), "log.csv").well == "Å-1"
    assert read("Well;Depth (m);TT\nÅre 1;1;2\nÅre\xa01;2;3\n", "log.csv").well == "Åre 1"


def test_the_commands_name_columns_and_classes(cemcore, workspace, write):
    log = write(
        "Registro de cemento;2026;x\nN;Profundidad (m);Amplitud (mV)\n1;1234,5678;50\n2;1240,1;40\n", "pozo.csv"
    )
    assert "--map depth=COLUMN" in cemcore("import", log, code=1).stderr
    assert "no column 'hondo'" in cemcore("import", log, "--map", "depth=hondo", code=1).stderr
    cemcore("import", log, "--map", "depth=profundidad", "--map", "amplitude=Amplitud (mV)")
    assert workspace.case("pozo").channel("amplitude").depth_m.tolist() == [1234.5678, 1240.1]

    labels = write("序号,起始深度,结束深度,结论\n1,1235,1237,好\n2,1237,1239,差\n".encode("gbk"), "labels.csv")
    command = ["import-labels", labels, "--encoding", "gbk"]
    assert "--map top=COLUMN" in cemcore(*command, code=1).stderr
    command += ["--map", "top=起始深度", "--map", "bottom=结束深度", "--map", "label=结论", "--class", "好=Good"]
    assert "'差' is not a class" in cemcore(*command, code=1).stderr
    assert "'9' is not a class" in cemcore(*command, "--class", "差=9", code=1).stderr
    cemcore(*command, "--class", "差=2")
    assert [(each.top_m, each.label) for each in workspace.labels("pozo", "combined")] == [(1235, 5), (1237, 2)]


def test_very_long_cells_are_refused_or_passed_over(workspace, read, write):
    """Fuzzing found patterns that took minutes over such cells."""
    case = read(f"CSIZ,9 {'9' * 400}/1\nCBRA,{'9' * 100_000}x1\nDepth (m),CBL\n1,50\n2,40\n", "log.csv")
    assert case.settings == ()
    workspace.add_case(case)
    with pytest.raises(InputError, match="Row 2: the top"):
        workspace.read_labels(write(f"Top,Base,Class\n1{' ' * 100_000}.x1,2,Good\n", "labels.csv"))
