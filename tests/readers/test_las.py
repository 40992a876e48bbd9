import hashlib

import numpy as np
import pytest

from cemcore.domain.errors import InputError
from tests.readers.small_files import CURVES, ROWS, contents, las_text, said

WRAPPED = "VERS. 2.0 :\nWRAP. YES :"


def test_a_clean_file_gives_its_values_roles_name_and_hash(read):
    case = read(las_text())
    assert (case.name, case.well, case.depth_unit, case.findings) == ("F-9", "F-9", "m", ())
    assert contents(case) == {
        "CBL": ("amplitude", [1500, 1500.5, 1501], [61.25, 12.5, 3.25]),
        "TT": ("transit_time", [1500, 1500.5, 1501], [287.5, 1368, 355.25]),
        "GR": ("gamma", [1500, 1500.5, 1501], [45.125, 47.5, 101]),
    }
    assert all(each.depth_m is case.channels[0].depth_m and each.values.dtype == np.float32 for each in case.channels)
    assert case.files[0].sha256 == hashlib.sha256(las_text().encode()).hexdigest()


@pytest.mark.parametrize(
    ("well", "version", "options", "expected"),
    [
        ("WELL. 007 : WELL", "2.0", {}, ("007", "007")),
        ("WELL. WELL : Old #1", "1.2", {}, ("Old #1", "Old #1")),
        ("WELL. Old #1 : WELL", "1.2", {}, ("Old #1", "Old #1")),
        ("WELL. : WELL", "2.0", {}, ("log", "log")),
        ("WELL. UNKNOWN : WELL", "2.0", {}, ("log", "log")),
        ("WELL. F-9 :", "2.0", {"case": "After squeeze"}, ("After squeeze", "F-9")),
    ],
)
def test_the_name_is_the_option_then_the_well_then_the_stem(read, well, version, options, expected):
    case = read(las_text(well=well, version=f"VERS. {version} :"), **options)
    assert (case.name, case.well) == expected


@pytest.mark.parametrize("layout", ["{} {}\n{} {}\n", "{}\n{} {} {}\n", "{} {} {} {}\n"])
def test_wrapped_rows_take_their_width_from_the_curve_section(read, clean, layout):
    assert contents(read(las_text("".join(layout.format(*row) for row in ROWS), version=WRAPPED))) == clean


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("1 2 3 4\n2 2 3\n3 2 3 4 5\n", "Line 15 has 3 values where 4 are expected"),
        ("1 2 3\n2 2 3\n3 2 3\n4 2 3\n", "Line 14 has 3 values where 4 are expected"),
        ("1 2 3 4 5\n", "Line 14 has 5 values where 4 are expected"),
        ("100.0 1.0 2.0 3.0\n100.5 12345.0 3.0\n", "Line 15 has 3 values where 4 are expected"),
    ],
)
def test_ragged_rows_are_refused_with_their_line_and_counts(read, data, message):
    with pytest.raises(InputError, match=f"^log.las: {message}"):
        read(las_text(data))


@pytest.mark.parametrize("data", ["1 2\n3\n2 2\n3 4 5\n", "1\n2 3\n2\n2 3 4 5\n", "1 2\n3 4\n2 2\n"])
def test_ragged_wrapped_rows_are_refused(read, data):
    with pytest.raises(InputError, match=r"Line \d+ has \d values where \d are expected"):
        read(las_text(data, version=WRAPPED))


def test_fixed_width_values_that_touch_or_are_blank_keep_their_columns(read):
    case = read(
        las_text("1500.0   61.25  287.50   45.00\n1500.5   12.50-9287.50   47.00\n1501.0    3.25           48.00\n")
    )
    np.testing.assert_array_equal(case.channel("transit_time").values, [287.5, -9287.5, np.nan])
    assert case.channel("gamma").values.tolist() == [45, 47, 48]
    assert "blank or run together: 2" in said(case)


def test_nulls_of_every_kind_are_counted_and_odd_values_survive(read):
    cells = ["-999.25", "-9999", "-9999.000", "1.#IND", "#N/A", "NaN", "1e30", "-0.0733", "32767", "999.25"]
    case = read(las_text([(999.25 + i, cell) for i, cell in enumerate(cells)], ("DEPT.M", "X.")))
    np.testing.assert_array_equal(case.channels[0].values, np.float32([np.nan] * 7 + [-0.0733, 32767, 999.25]))
    assert case.channels[0].depth_m[0] == 999.25
    for count in ("-999.25: 1", "-9999 (not the header's null): 2", "blank or not a number: 3", "infinite: 1"):
        assert count in said(case)


def test_two_curves_of_one_name_are_both_kept_and_the_choice_is_shown(read):
    text = las_text([(1, 50, 5), (2, 60, 6)], ("DEPT.M", "CBL.MV", "CBL.MV"))
    case = read(text)
    assert [(each.name, each.role) for each in case.channels] == [("CBL", "amplitude"), ("CBL:2", None)]
    assert "CBL:2 could also be the amplitude. Kept them all, and used CBL" in said(case)
    assert read(text, roles={"amplitude": "CBL:2"}).channel("amplitude").values.tolist() == [5, 6]


@pytest.mark.parametrize("cell", ["SHALE", '"SANDY SHALE"', "2024-03-01", "12:30:05", "01/02/2024"])
def test_a_text_column_is_skipped_and_nothing_shifts(read, clean, cell):
    case = read(las_text([(*row[:2], cell, *row[2:]) for row in ROWS], (*CURVES[:2], "NOTE.", *CURVES[2:])))
    assert contents(case) == clean
    assert "NOTE: Holds text or dates" in said(case)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("well", ["Bjørn Å-1", "Préfère 2", "O’Neil 3"])
def test_any_usual_encoding_gives_the_same_case(read, clean, encoding, well):
    case = read(las_text(curves=("DEPT.M", "CBL.MV", "TT.µs", "GR."), well=f"WELL. {well} :").encode(encoding))
    assert (case.well, contents(case)) == (well, clean)
    assert [each.where for each in case.findings] == (["Text"] if encoding == "cp1252" else [])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n") + "\x1a",
        lambda text: text + "\x1a" * 127,
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n1500.5", "\n# splice\n\n1500.5"),
        lambda text: text.replace("61.25", "61,250").replace("287.5", "2.875D+02"),
        lambda text: text.replace("~A", "~Other\nAny text. At all\n~a DEPT CBL"),
        lambda text: text.split("~A")[0] + "~A\n" + text.split("~A\n")[1].replace(" ", ","),
        lambda text: "# Made by a tool\n" + text.rstrip(),
    ],
)
def test_line_ends_comments_and_marks_do_not_matter(read, clean, change):
    assert contents(read(change(las_text()))) == clean


def test_las_3_gives_its_log_with_arrays_and_their_timing(read):
    case = read(
        "~Version\nVERS. 3.0 :\nWRAP. NO :\nDLM. COMMA :\n~Well\nWELL. F-9 :\n~Log_Definition\n"
        "DEPT.M : {F}\nNOTE. : {S}\n"
        "VDL[1]. : {AF;200us}\nVDL[2]. : {AF;204us}\n~Tops_Definition\nTOP.M :\n~Tops_Data | Tops_Definition\n5\n"
        '~Log_Data | Log_Definition\n10,"sand, fine",1,2\n11,shale,,4\n'
    )
    np.testing.assert_array_equal(case.channel("waveform").values, [[1, 2], [np.nan, 4]])
    assert [(each.key, each.value) for each in case.settings] == [("sample_us", 4), ("delay_us", 200)]


def test_las_3_with_no_log_is_refused_by_name(read):
    with pytest.raises(InputError, match=r"no log data .*only ~Core_Data"):
        read("~Version\nVERS. 3.0 :\n~Core_Definition\nTOP.M :\n~Core_Data | Core_Definition\n5\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (bytes(5000), "zero bytes"),
        (las_text().encode() + bytes(500), "zero bytes|damaged"),
        (b"A listing\nnot a log\n", "not a LAS well log"),
        (las_text().split("~A")[0], "header but no log data"),
        (las_text(""), "header but no curves with data"),
        (las_text()[:-12], "Line 16 has 3 values"),
        (las_text(well="STOP.M 1600 :")[:-3], "cut short"),
    ],
)
def test_a_broken_file_gets_one_plain_message(read, content, message):
    with pytest.raises(InputError, match=f"^log.las: .*({message})"):
        read(content)


def test_data_that_stop_before_the_header_says_are_pointed_out(read):
    assert "end at 1501, but the header's STOP is 1600" in said(read(las_text(well="STOP.M 1600 :")))


def test_a_misnamed_file_is_known_by_its_content(read, clean):
    assert contents(read(las_text(), "log.txt")) == contents(read(las_text(), "log.001")) == clean


def test_a_file_of_many_blocks_reads_back_whole(read):
    values = np.random.default_rng(0).integers(-900, 900, (4000, 100))
    curves = ("DEPT.M", *(f"VDL[{i}]." for i in range(100)))
    waveform = read(las_text([(2000.0001 + i, *row) for i, row in enumerate(values)], curves)).channel("waveform")
    np.testing.assert_array_equal(waveform.values, values)
    assert waveform.depth_m[-1] == 5999.0001


@pytest.mark.parametrize(
    "section",
    ["~Core_Definition\nDEPT.M :\nPOR. :\nPERM. :\nSW. :\n", "~Comments\nTool stuck at 1500 m\n"],
)
def test_another_section_never_names_the_curves(read, clean, section):
    assert contents(read(las_text(parameters=section))) == clean


def test_in_las_1_2_only_an_items_own_caption_gives_way_to_the_text_after_the_colon(read):
    header = "~V\nVERS. 1.2 :\n~W\nWELL. Field : WELL\nFLD. FIELD : Edam\n"
    case = read(header + "~C\nDEPT.M :\nGR. :\n~A\n1 50\n2 60\n")
    assert (case.well, case.identity) == ("Field", {"FLD": "Edam"})


def test_the_whole_text_decides_its_encoding(read):
    comments = f"#{' ' * 1000}\n" * 1100
    case = read(las_text(well=f"{comments}WELL. Bjørn 1 :").encode("cp1252"))
    assert (case.well, [each.where for each in case.findings]) == ("Bjørn 1", ["Text"])
