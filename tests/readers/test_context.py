import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cemcore import InputError
from cemcore.domain.cases import CaseSummary
from cemcore.domain.context import Item
from cemcore.readers.tables.context import read_context
from cemcore.readers.tables.typed_context import item_row, typed_items, typed_quantity

CASES = [
    CaseSummary("North", "North", 1000, 1300),
    CaseSummary("North repeat", "North", 1000, 1300),
    CaseSummary("South", "South", 1500, 1800, "ft"),
]


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="table.csv", case=None, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_context(tmp_path / name, CASES, case, **options)

    return from_text


def test_tops_of_many_wells_stay_as_typed_in_the_unit_of_each(read):
    table = read(
        "Well;Surface;MD;TVD\nnorth;Hordaland;1100,25;990\n;Draupne;1101;991\nSouth;Draupne;5000;4000\nWest;X;1;1\n"
    )
    assert table.items == {
        "North": [Item("formation", "Hordaland", 1100.25), Item("formation", "Draupne", 1101)],
        "South": [Item("formation", "Draupne", 1524)],
    }
    assert {"There is no log of West", "It also has TVD"} <= {each.what for each in table.findings}


def test_a_casing_table_brings_its_planned_tops(read):
    table = read(
        "Well,Casing,OD,Top (m),Shoe (m),Weight,Planned TOC (m)\n"
        "North,Production,9 5/8,Surface,1200,47#,900\nNorth,Liner,177.8 mm,1150,1300,-,\n"
    )
    assert table.items["North"] == [
        Item("casing", "Production", 0, 1200, od_in=9.625, weight_lb_ft=47),
        Item("planned_top", top_m=900, od_in=9.625),
        Item("casing", "Liner", 1150, 1300, od_in=7),
    ]


def test_the_fluid_and_the_pressure_go_to_the_passes_that_are_named(read):
    assert read("Well,Fluid\nNorth,Brine\n").items == {
        name: [Item("fluid", "Brine")] for name in ("North", "North repeat")
    }
    table = read("Case,Datum,Elevation (m),pressure_psi\nNorth repeat,RKB,25,1450.3774\n")
    assert table.items == {
        "North": [Item("datum", "RKB", elevation_m=25)],
        "North repeat": [Item("pressure", pressure_bar=100)],
    }


def test_one_table_may_hold_every_kind(read):
    rows = "Type,Name,Top (m),Bottom (m),Full bond (mV)\n"
    rows += "Slurry,Lead,1000,1100,4.5\nPerfs,,1200,1210,\nPlanned TOC,,950,,\n"
    assert read(rows, case=CASES[1]).items == {
        "North repeat": [
            Item("slurry", "Lead", 1000, 1100, full_bond_mv=4.5),
            Item("perforation", "", 1200, 1210),
            Item("planned_top", top_m=950),
        ]
    }


def test_a_workbook_has_a_sheet_for_each_kind(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "field.xlsx") as book:
        for title, top_m in (("Tops", 1100), ("Perforations", 1200)):
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, ["Well", "Formation", "Top (m)", "Base (m)"])
            sheet.write_row(1, 0, ["North", "Hugin", top_m, 1250])
    assert read_context(tmp_path / "field.xlsx", CASES).items == {
        "North": [Item("formation", "Hugin", 1100, 1250), Item("perforation", "Hugin", 1200, 1250)]
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Well,Top (m),Bottom (m)\nNorth,1100,1200\n", "Nothing says what its rows are"),
        ("Well,Formation,Top (TVD)\nNorth,Hugin,1100\n", "Use either m or ft"),
        ("Well,Formation,TVD\nNorth,Hugin,1100\n", "no column of context"),
        ("Well,Formation,Top\nNorth,Hugin,3600\n", "only if they are in ft"),
        ("Well,Formation,Top (m)\nNorth,Hugin,1100\nNorth,Skagerrak,\n", "Row 3: A formation needs a value for “Top”"),
        ("Well,OD,Top (m),Shoe (m)\nNorth,7,1300,1150\n", "Row 2: The shoe must be deeper"),
        ("Well,OD,Shoe (m)\nNorth,244.5,1150\n", "must be from 1 to 40 in"),
        ("Well;Pressure (psi)\nNorth;1.500\n", "could have decimals or be in the thousands"),
        ("Well,Pressure\nNorth,500\n", "has no unit"),
        ("Formation,Top (m)\nHugin,1100\n", "no well is named"),
        ("Well,Formation,Top (m)\nWest,Hugin,1100\n", "None of its rows has context for North, South"),
    ],
)
def test_what_is_unclear_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["9.625", "9,625", "9.625E+00", "9 5/8", '9-5/8"', "9⅝ in", "244.475 mm"])
def test_a_casing_size_may_be_written_in_any_usual_way(text):
    assert typed_quantity(text, "od_in", "in") == 9.625


@given(st.floats(0, 9000), st.floats(0.5, 2.9), st.sampled_from(["m", "ft"]))
def test_renaming_a_row_leaves_its_numbers_exactly_as_they_were(top_m, density_sg, unit):
    stored = Item("slurry", "Lead", top_m, top_m + 10, density_sg=density_sg)
    renamed = ("Tail", *item_row(stored, unit)[1:])
    assert typed_items("slurry", [renamed], [stored], unit) == [Item(**{**vars(stored), "name": "Tail"})]
