import subprocess
import sys
from datetime import date

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cemcore.domain.errors import InputError
from cemcore.readers import LogOptions, case_from_arrays, case_from_frame, limits, list_passes, read_log
from cemcore.readers.numbers import Block, NumberParser
from tests.readers.small_files import ROWS, contents, said

HEADERS = ["Depth (m)", "CBL (mV)", "TT [us]", "GR"]
HEADER = ",".join(HEADERS) + "\n"
DATA = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CSV = HEADER + DATA
SEMICOLONS = CSV.replace(",", ";").replace(".", ",")
FRAME = pl.DataFrame(ROWS, schema=HEADERS, orient="row")
SPELLINGS = {
    "plain": CSV,
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("150", "1.50").replace("1368,0", "1.368"),
    "thousands spaces": SEMICOLONS.replace("150", "1\u00a050"),
    "thousands commas": CSV.replace("1368.0", '"1,368"').replace("1500.5", '"1,500.5"'),
    "tabs": CSV.replace(",", "\t"),
    "spaces": "DEPTH CBL TT GR\nm mV us API\n" + DATA.replace(",", "   "),
    "spaces and decimal commas": "# DEPTH_M CBL TT GR\n" + DATA.replace(",", " ").replace(".", ","),
    "spaces and units": HEADER.replace(",", "  ") + DATA.replace(",", " "),
    "title": "sep=,\nBond log, main pass\n\nRun:,2\n" + CSV,
    "units row": "DEPTH ,CBL , TT, GR\n(m),mV  ,us,-\n" + DATA,
    "units in cells": "MD,CBL,TT,GR\n" + "".join(f"{a} m,{b} mV,{c}us,{d}\n" for a, b, c, d in ROWS),
    "empty rows": CSV.replace("\n", "\n,,,\n\n"),
    "trailing separators": HEADER + DATA.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CSV.splitlines()),
    "notes": CSV.replace("1500.5", f"# tool stuck, 2 min\n{HEADER}1500.5") + "End of log\nTotal,77,2010,193\n",
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "byte order mark": CSV.encode("utf-8-sig"),
    "text columns": "Date,Zone," + HEADER + "".join(f"2024-03-01,Shale,{line}\n" for line in DATA.splitlines()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_csv_as_people_save_it_equals_the_clean_log(read, clean, spelling):
    assert contents(read(SPELLINGS[spelling], "log.csv")) == clean


def test_a_number_that_could_be_read_two_ways_is_refused(read):
    with pytest.raises(InputError, match="Line 2: 1,500 could have decimals or be in the thousands"):
        read("Depth (m);CBL\n1,500;5\n1,501;6\n", "log.csv")


@given(
    st.lists(st.integers(-(10**9), 10**9), max_size=20),
    st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("'", ".")]),
)
def test_numbers_survive_any_convention(hundredths, marks):
    values = [value / 100 for value in (50, *hundredths)]
    cells = [f"{value:,.2f}".removesuffix(".00").translate(dict(zip(b",.", marks, strict=True))) for value in values]
    assert NumberParser(1).parse(Block(range(len(cells)), pl.Series(cells)))[0].ravel().tolist() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace("12.5,", ""), "Line 3 has 3 values where 4 are expected"),
        (CSV.replace("12.5,", "12,5,"), "Line 3 has 5 values where 4 are expected"),
        (HEADER, "no rows of numbers"),
        (DATA, "columns have no names"),
        ("Well,Depth (m),CBL\nA,1,5\nB,2,6\n", "several wells: A, then B from line 3"),
    ],
)
def test_a_faulty_table_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "log.csv")


def test_blanks_and_stray_text_are_null(read):
    case = read(CSV.replace("12.5", "").replace("47.5", "off scale"), "log.csv")
    np.testing.assert_array_equal(case.channel("amplitude").values, [61.25, np.nan, 3.25])
    assert "not numbers: 1, such as 'off scale' on line 3" in said(case)


def test_lines_above_the_header_can_give_the_well_and_the_casing(read):
    case = read("Well: F-9\nCSIZ,7,in\n" + CSV, "log.csv")
    assert (case.name, case.holding("casing_od_in", 0).value) == ("F-9", 7)


def test_each_sheet_of_a_workbook_with_depths_is_a_pass(tmp_path, clean):
    path = tmp_path / "log.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write_column(0, 0, [1, 2, 3])
        FRAME.head(2).write_excel(book, "Repeat")
        FRAME.with_columns(day=date(2024, 3, 1)).write_excel(book, "Main", position="B4")
    assert [each.description for each in list_passes(path)] == ["Sheet Repeat", "Sheet Main"]
    case = read_log(path)
    assert contents(case) == clean
    assert "on line 5" in said(case)


def test_parquet_frames_and_arrays_take_the_same_path_as_files(tmp_path, clean):
    upward = FRAME.reverse().with_columns(pl.col("GR").cast(pl.String), day=date(2024, 3, 1))
    upward.write_parquet(tmp_path / "log [1].parquet")
    arrays = {name: upward[name].to_numpy() for name in HEADERS[1:]}
    assert contents(read_log(tmp_path / "log [1].parquet")) == clean
    assert contents(case_from_frame("A", upward)) == clean
    assert contents(case_from_arrays("A", upward["Depth (m)"], arrays, depth_unit="m")) == clean


def test_a_column_of_lists_is_an_array():
    case = case_from_frame("A", pl.DataFrame({"depth_ft": [1, 2, 3], "VDL": [[1, 2], None, [3, None]]}))
    np.testing.assert_array_equal(case.channel("waveform").values, [[1, 2], [np.nan, np.nan], [3, np.nan]])
    with pytest.raises(InputError, match="from 1 to 2 values"):
        case_from_frame("A", pl.DataFrame({"depth_ft": [1, 2], "VDL": [[1, 2], [3]]}))


def test_arrays_are_checked_and_never_changed():
    depth, amplitude = np.array([1.0, -999.25, 3]), np.float32([-999.25, 5, 6])
    case = case_from_arrays("A", depth, {"X": amplitude}, depth_unit="m", options=LogOptions(roles={"amplitude": "x"}))
    np.testing.assert_array_equal(case.channel("amplitude").values, [np.nan, 6])
    assert depth[1] == amplitude[0] == -999.25
    with pytest.raises(InputError, match="X has 2 rows for 3 depths"):
        case_from_arrays("A", depth, {"X": [1, 2]}, depth_unit="m")


@pytest.mark.parametrize("name", ["log.xlsx", "log.parquet", "log.docx"])
def test_the_wrong_kind_of_file_is_refused(read, name):
    for content in (b"PK\x03\x04 cut short", b"PAR1 cut short", b"\x89PNG\r\n\x1a\n\0\0\0"):
        with pytest.raises(InputError, match=f"^{name}: "):
            read(content, name)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        read_log(tmp_path / "absent.las")
    with pytest.raises(InputError, match="folder"):
        read_log(tmp_path)


@pytest.mark.parametrize(("limit", "what"), [("FILE_BYTES", "bytes"), ("ROWS", "rows"), ("COLUMNS", "columns")])
def test_input_past_a_limit_is_refused(read, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"more than 2 {what}, which is the limit"):
        read(CSV, "log.csv")


def test_an_array_past_the_width_limit_is_refused():
    with pytest.raises(InputError, match="more than 8,192 values in each row of VDL"):
        case_from_arrays("A", [1], {"VDL": np.ones((1, 8193))}, depth_unit="m")


@pytest.mark.slow
def test_importing_the_package_loads_no_format_library():
    code = "import sys, cemcore.readers; print({'dlisio', 'lasio', 'fastexcel', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_very_small_numbers_in_a_workbook_survive(tmp_path):
    pl.DataFrame({"Depth (m)": [1500.123456], "K": [1.5e-12]}).write_excel(tmp_path / "log.xlsx")
    assert contents(read_log(tmp_path / "log.xlsx")) == {"K": (None, [1500.123456], [np.float32(1.5e-12)])}


def test_too_many_rows_are_refused_before_any_is_parsed(read):
    with pytest.raises(InputError, match="more than 5,000,000 rows"):
        read("Depth (m),CBL\nragged,1,2\n" + "1,2\n" * 5_100_000, "log.csv")


def test_signs_and_digits_as_spreadsheets_show_them(read):
    case = read("Depth (m),CCL\n\uff11,(1.5)\n2,2.5-\n3,−3.5\n", "log.csv")
    assert contents(case)["CCL"][1:] == ([1, 2, 3], [-1.5, -2.5, -3.5])


def test_a_well_named_like_a_quantity_is_one_well_and_no_curve(read, clean):
    case = read("Well," + HEADER + "".join(f"12A,{line}\n" for line in DATA.splitlines()), "log.csv")
    assert (case.well, contents(case)) == ("12A", clean)


@pytest.mark.parametrize("well", [pl.Series([b"\xff"] * 3), pl.Series([1, 1, 1]).cast(pl.Duration)])
def test_unusual_parquet_types_are_read_or_left_out(tmp_path, well):
    columns = {"Depth (m)": [1.0, 2.0, 3.0], "GR": pl.Series([40, 50, 60], dtype=pl.Int128), "Well": well}
    pl.DataFrame(columns).write_parquet(tmp_path / "odd.parquet")
    assert read_log(tmp_path / "odd.parquet").channels[0].values.tolist() == [40, 50, 60]


def test_a_log_whose_rows_have_several_well_ids_is_refused(read):
    with pytest.raises(InputError, match="several wells: 15-999-20001, then 15-999-20777"):
        read("UWI,Depth (m),CBL\n15-999-20001,100,50\n15-999-20777,101,3\n", "log.csv")
