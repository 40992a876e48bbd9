from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cemcore.domain.cases import CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.labels import Label, segment_labels
from cemcore.domain.scales import FIVE, GOOD_BAD, SIX
from cemcore.readers import read_labels, table_headers
from tests.readers.small_files import said

CASES = [
    CaseSummary("F-9", "15/9-F-9", 100, 900, well_id="15-999-20001-0000"),
    CaseSummary("Feet", "Texas 1", 1500, 1600, "ft"),
    CaseSummary("=Main", "Twice", 100, 900),
    CaseSummary("Repeat", "Twice", 100, 900),
]
HEADER = "Well,Top,Bottom,Label\n"


@pytest.fixture
def labels(write):
    return lambda text, scale=FIVE, **options: read_labels(write(text, "labels.csv"), scale, CASES, **options)


def spans(table, case="F-9"):
    return [(each.top_m, each.bottom_m, each.label) for each in table.labels[case]]


@pytest.mark.parametrize(
    "text",
    [
        "case,top_m,bottom_m,label\nF-9,150,160.5,2\n",
        "WELL , From , To , Class\nf-9 , 150 , 160.5 , bad\n",
        "Quality;Base (m);Top (m);Well name\n2 Bad;160,5;150;15/9-f-9\n",
        "Cement review\n\nWell,Top MD,Base MD,Grade,Comment\n,m,m,,\nF-9,150,160.5,2.0,thin\n,,,,\nChecked twice\n",
        "Well\tTop\tBottom\tLabel\nF–9\t150 m\t160.5m\tPoor\nTotal\t150\t160.5\t\n",
        "Well,Top depth [m MD],Bottom depth [m MD],Label\nF-9,150,160.5,Class 2\n",
    ],
)
def test_headers_and_layouts_as_people_write_them(labels, text):
    assert labels(text).labels == {"F-9": [Label(150, 160.5, "combined", 2)]}


def test_sources_authors_and_guarded_text(labels):
    table = labels(
        "Well,Source,Top,Bottom,Label,Author,Blind\n'=Main,VDL,150,160,1,'@kim,yes\n,usit,150,160,5,O'Neil,false\n"
    )
    assert table.labels == {
        "=Main": [Label(150, 160, "sonic", 1, "@kim", True), Label(150, 160, "ultrasonic", 5, "O'Neil")]
    }
    assert "Row 3: No case is named. Took the case of the row above" in said(table)


def test_a_column_for_each_source_as_our_export_has(labels):
    table = labels("top_m,bottom_m,sonic_label,ultrasonic_label\n150,151,2,\n151,152,,5\n152,153,,\n", case="F-9")
    assert table.labels["F-9"] == [Label(150, 151, "sonic", 2), Label(151, 152, "ultrasonic", 5)]


def test_the_options_stand_in_for_columns_or_pick_rows(labels):
    assert labels("Top,Base,Class\n150,160,1\n", case="repeat", source="CBL").labels == {
        "Repeat": [Label(150, 160, "sonic", 1)]
    }
    table = labels(HEADER + "F-9,150,160,1\nF-11,150,160,2\n", case="F-9")
    assert spans(table) == [(150, 160, 1)]
    assert "also has rows for F-11. Left out" in said(table)


def test_columns_can_be_mapped_by_hand(write):
    path = write("Brønn,Fra,Til,Klasse,Source\nF-9,150,160,5,a report\n", "labels.csv")
    assert table_headers(path) == ["Brønn", "Fra", "Til", "Klasse", "Source"]
    columns = {"case": "Brønn", "top": "Fra", "bottom": "Til", "label": "Klasse"}
    table = read_labels(path, FIVE, CASES, columns={**columns, "source": ""})
    assert (spans(table), table.columns) == ([(150, 160, 5)], columns)


@pytest.mark.parametrize(
    ("scale", "name", "number"),
    [
        (SIX, "Good to Moderate", 5),
        (SIX, "moderate to good", 5),
        (SIX, "POOR/MODERATE", 3),
        (SIX, "Moderate", 4),
        (FIVE, "Good to moderate", 4),
        (FIVE, "free_pipe", 1),
        (GOOD_BAD, "yes", 2),
        (GOOD_BAD, "No", 1),
    ],
)
def test_class_names_in_any_case_or_word_order(labels, scale, name, number):
    assert spans(labels(f"{HEADER}F-9,150,160,{name}\n", scale)) == [(150, 160, number)]


@pytest.mark.parametrize(
    "name", ["Superb", "not good", "Good?", "0", "6", "-5", "2.5", "4-5", "2 Good", "<5", "Medium"]
)
def test_an_unknown_class_is_refused_with_its_row_and_the_known_ones(labels, name):
    with pytest.raises(InputError, match=r"Row 3: '.+' is not a class .* 1 Free pipe, 2 Bad, 3 Medium to bad"):
        labels(f"{HEADER}F-9,140,150,Good\nF-9,150,160,{name}\n")


def test_inclusive_bottoms_leave_no_false_gaps_and_real_gaps_stay(labels):
    table = labels(
        HEADER + "F-9,150,177,1\nF-9,178,187,2\nF-9,188,188,3\nF-9,189,195,4\nF-9,195,199,5\nF-9,220,230,5\n"
    )
    assert spans(table) == [(150, 178, 1), (178, 188, 2), (188, 189, 3), (189, 195, 4), (195, 200, 5), (220, 231, 5)]
    assert "inclusive" in said(table)


def test_a_real_one_metre_gap_among_shared_boundaries_stays(labels):
    table = labels(HEADER + "F-9,150,160,5\nF-9,160,170,4\nF-9,171,180,5\n")
    assert spans(table) == [(150, 160, 5), (160, 170, 4), (171, 180, 5)]


def test_depths_with_no_unit_are_in_the_cases_display_unit(labels):
    assert spans(labels(HEADER + "Feet,5000,5010,5\n"), "Feet") == [(1524, 1527.048, 5)]
    assert spans(labels("Well,Top (ft),Base,Class\nF-9,1000,2000,5\n")) == [(304.8, 609.6, 5)]


def test_one_row_per_depth_is_merged_into_intervals(labels):
    table = labels("Depth (m),Class\n150,1\n150.5,1\n151,2\n151.5,\n152,2\n160,2\n160.5,2\n", case="F-9")
    assert spans(table) == [(150, 151, 1), (151, 151.5, 2), (152, 152.5, 2), (160, 161, 2)]


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30).filter(any))
def test_samples_to_intervals_and_back_is_the_identity(tmp_path_factory, classes):
    path = tmp_path_factory.getbasetemp() / "samples.csv"
    path.write_text("Depth,Label\n" + "".join(f"{200 + i},{number or ''}\n" for i, number in enumerate(classes)))
    read = read_labels(path, FIVE, CASES, case="F-9").labels["F-9"]
    assert segment_labels(read, 200 + np.arange(len(classes))).tolist() == classes


def test_overlaps_that_agree_are_one_label(labels):
    assert spans(labels(HEADER + "F-9,150,170,5\nF-9,155,160,5\nF-9,165,180,5\n")) == [(150, 180, 5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "F-9,150,190,5\nF-9,155,160,5\nF-9,170,180,2\n", "Rows 2, 4 overlap, and one says 5 Good"),
        (HEADER + "F-9,150,160,5\nF-9,180,170,2\n", "Row 3: the top is deeper than the bottom"),
        (HEADER + "F-9,150,150,5\n", "Row 2: the top and the bottom are the same"),
        (HEADER + "F-9,150,160,5\nF-99,1,2,5\nF-99,2,3,5\n", "Rows 3, 4: there is no case 'F-99'"),
        (HEADER + "Twice,150,160,5\n", "the well Twice has several cases: =Main, Repeat"),
        (HEADER + "Feet,1520,1550,5\n", "only if they are in m"),
        (HEADER + "F-9,1000,2500,5\n", "only if they are in ft"),
        (HEADER + "F-9,9000,9500,5\n", "None of its intervals lies in the log"),
        (HEADER + "F-9,150,1e12,5\n", "outside any well"),
        (HEADER + "F-9,about 150,160,5\n", "Row 2: the top 'about 150' is not a number"),
        (HEADER + "F-9,150,5,160,5\n", "Line 2 has 5 values where 4 are expected"),
        (HEADER + "F-9,150,160,Moderate\n", "fit the scale six"),
        (HEADER, "header but no rows"),
        ("Top,Bottom,Label\n150,160,5\n", "no case is named"),
        ("Well,Top,Label\nF-9,150,5\n", "needs the columns Top and Bottom"),
        ("Well,Top,Bottom\nF-9,150,160\n", "no column of classes"),
        ("Well,Top (m),Base (ft),Label\nF-9,150,600,5\n", "Use either m or ft"),
        ("Well,Top,Base,Label,Source\nF-9,150,160,5,radar\n", "Row 2: 'radar' is not a source"),
        ("Well,Top,Base,Label,Scale\nF-9,150,160,5,six\n", "on the scale six, not five"),
    ],
)
def test_a_faulty_table_is_refused_with_its_rows(labels, text, message):
    with pytest.raises(InputError, match=f"^labels.csv: .*{message}"):
        labels(text)


def test_workbooks_and_parquet_read_as_csv_does(tmp_path):
    frame = pl.DataFrame({"Well": ["F-9"], "Top": [150], "Base": [160.5], "Class": [2]})
    frame.write_parquet(tmp_path / "labels.parquet")
    with xlsxwriter.Workbook(tmp_path / "labels.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Grades")
        frame.write_excel(book, position="B3")
    for name in ("labels.parquet", "labels.xlsx"):
        assert spans(read_labels(tmp_path / name, FIVE, CASES)) == [(150, 160.5, 2)]


def test_a_workbook_with_a_sheet_for_each_case_is_never_read_in_part(tmp_path):
    path = tmp_path / "labels.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for number, sheet in enumerate(("F-9", "Repeat"), 1):
            pl.DataFrame({"Top": [150], "Base": [160], "Class": [number]}).write_excel(book, sheet)
    with pytest.raises(InputError, match="a sheet for each case"):
        read_labels(path, FIVE, CASES)
    assert spans(read_labels(path, FIVE, CASES, case="Repeat"), "Repeat") == [(150, 160, 2)]


def test_the_last_row_is_no_total_where_the_rows_above_start_alike(labels):
    table = labels("Operator," + HEADER + "Total,F-9,150,160,1\nTotal,F-9,160,170,5\n")
    assert spans(table) == [(150, 160, 1), (160, 170, 5)]


def test_a_first_row_that_holds_a_unit_is_kept_under_headers_mapped_by_hand(labels):
    columns = {"top": "Fra", "bottom": "Til", "label": "Klasse", "unit": "Enhet"}
    table = labels("Fra,Til,Klasse,Enhet\n150,160,1,m\n160,170,5,m\n", case="F-9", columns=columns)
    assert spans(table) == [(150, 160, 1), (160, 170, 5)]


def test_a_parquet_column_that_has_no_text_is_passed_over(tmp_path):
    frame = pl.DataFrame({"top_m": [150], "bottom_m": [160], "label": [2], "took": [timedelta(seconds=5)]})
    frame.write_parquet(path := tmp_path / "labels.parquet")
    assert spans(read_labels(path, FIVE, CASES, case="F-9")) == [(150, 160, 2)]


@pytest.mark.parametrize("header", ["Depth", "Top (m)"])
@pytest.mark.parametrize("tops", [(150, 260, 300, 480, 550, 700, 729), (200, 250, 300, 350, 600), (150, 151, 400)])
def test_tops_hold_down_to_the_next_and_the_last_to_the_bottom_of_the_log(labels, header, tops):
    rows = "".join(f"{top},{1 + row % 5}\n" for row, top in enumerate(tops))
    read = spans(labels(f"{header},Class\n{rows}", case="F-9"))
    assert [each[:2] for each in read] == list(zip(tops, (*tops[1:], CASES[0].bottom_m), strict=True))


def test_a_top_with_no_class_ends_the_one_above(labels):
    assert spans(labels("Top,Class\n150,1\n260,5\n300,\n", case="F-9")) == [(150, 260, 1), (260, 300, 5)]


def test_widely_spaced_samples_keep_their_gap(labels):
    table = labels("Depth,Class\n150,5\n160,5\n170,5\n300,5\n310,1\n", case="F-9")
    assert spans(table) == [(150, 180, 5), (300, 310, 5), (310, 320, 1)]


def test_a_top_beside_an_unknown_column_is_not_taken_for_a_list_of_tops(labels):
    with pytest.raises(InputError, match="needs the columns Top and Bottom"):
        labels("Top,Bunn,Class\n150,160,5\n300,310,1\n", case="F-9")


def test_a_list_of_tops_may_have_other_columns(labels):
    table = labels("No,Top,Class,Comment,\n1,150,1,free,\n2,260,5,,\n3,300,,end,\n", case="F-9")
    assert spans(table) == [(150, 260, 1), (260, 300, 5)]


@pytest.mark.parametrize("rows", ["150,Good\n,Bad\n300,Good\n", "n/a,Bad\n200,Good\n300,Bad\n"])
def test_a_class_that_has_lost_its_top_is_refused(labels, rows):
    with pytest.raises(InputError, match="Give each row its depth"):
        labels(f"Top,Class\n{rows}", case="F-9")


@pytest.mark.parametrize("case", [None, "F-9"])
@pytest.mark.parametrize("header", ["API", "UWI", "Well", "Key"])
def test_rows_are_matched_by_the_wells_id_and_the_rest_left_out(labels, header, case):
    table = labels(f"{header},Top,Bottom,Label\n15-999-20001,150,160,5\n15-999-20777,200,300,5\n", case=case)
    assert (spans(table), "15-999-20777. Left out" in said(table)) == ([(150, 160, 5)], True)
    with pytest.raises(InputError, match="None of its rows is for F-9"):
        labels(f"{header},Top,Bottom,Label\n15-999-20777,200,300,5\n", case=case)


def test_a_row_that_names_only_a_case_heads_the_rows_beneath_it(labels):
    table = labels(HEADER + "F-9,150,160,1\nRepeat,,,\n,200,300,5\n")
    assert (spans(table), spans(table, "Repeat")) == ([(150, 160, 1)], [(200, 300, 5)])


@pytest.mark.parametrize("top", ["", "-999", "n/a"])
def test_an_interval_that_lacks_a_depth_is_skipped(labels, top):
    table = labels(f"{HEADER}F-9,{top},140,5\nF-9,150,160,1\n")
    assert (spans(table), "Row 2: A top or a bottom is missing. Skipped" in said(table)) == ([(150, 160, 1)], True)


def test_an_author_is_one_person_however_the_name_is_encoded(labels):
    table = labels("Well,Top,Bottom,Label,Author\nF-9,150,160,1,A\u030ase\xa0Lie\nF-9,160,170,5,Åse Lie\n")
    assert {each.author for each in table.labels["F-9"]} == {"Åse Lie"}


def test_a_well_that_the_file_calls_otherwise_is_paired_with_one_case_and_the_other_wells_are_left_out(labels):
    text = HEADER + "Flank,150,160,5\nCrest,150,160,1\n"
    with pytest.raises(InputError, match="--well NAME=CASE") as refusal:
        labels(text)
    assert refusal.value.wells == ("Flank", "Crest")
    table = labels(text, wells={"flank": "Repeat"})
    assert (list(table.labels), spans(table, "Repeat")) == (["Repeat"], [(150, 160, 5)])
    assert "There is no log of Crest" in said(table)
