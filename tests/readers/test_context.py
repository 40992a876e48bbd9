from dataclasses import replace

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cemcore import InputError
from cemcore.domain.cases import CaseSummary
from cemcore.domain.context import Item, WellContext
from cemcore.readers.tables.context import read_context
from cemcore.readers.tables.typed_context import item_row, typed_items, typed_quantity

CASES = [
    CaseSummary("North", "North", 1000, 1300, well_id="05-123-45678-0000"),
    CaseSummary("North repeat", "North", 1000, 1300),
    CaseSummary("South", "South", 1500, 1800, "ft"),
]


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="table.csv", case=None, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_context(tmp_path / name, CASES, case=case and case.name, **options)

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
        ("Well,Formation,Top (m)\nNorth,Skagerrak,\n", "Row 2: A formation needs a value for “Top”"),
        ("Well,OD,Top (m),Shoe (m)\nNorth,7,1300,1150\n", "Row 2: The shoe must be deeper"),
        ("Well,OD,Shoe (m)\nNorth,244.5,1150\n", "must be from 1 to 40 in"),
        ("Well;Pressure (psi)\nNorth;1.500\n", "could have decimals or be in the thousands"),
        ("Well,Pressure\nNorth,500\n", "has no unit"),
        ("Well,Unit name,Pick MD\nNorth,Hugin,1100\nNorth,Ty,1200\n", "no column of context"),
        ("Formation,Top (m)\nHugin,1100\n", "no well is named"),
        ("Well,Formation,Top (m)\nWest,Hugin,1100\n", "None of its rows has context for North, South"),
    ],
)
def test_what_is_unclear_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text", ["9.625", "9,625", "9.625E+00", "9 5/8", '9-5/8"', "9⅝ in", "9 ⅝\u2018\u2019", "9 5/8\u201d", "244.475 mm"]
)
def test_a_casing_size_may_be_written_in_any_usual_way(text):
    assert typed_quantity(text, "od_in", "in") == 9.625


@given(st.floats(0, 9000), st.floats(0.5, 2.9), st.sampled_from(["m", "ft"]))
def test_renaming_a_row_leaves_its_numbers_exactly_as_they_were(top_m, density_sg, unit):
    stored = Item("slurry", "Lead", top_m, top_m + 10, density_sg=density_sg)
    renamed = ("Tail", *item_row(stored, unit)[1:])
    assert typed_items("slurry", [renamed], [stored], unit) == [Item(**{**vars(stored), "name": "Tail"})]


CAP, PAY = Item("formation", "Cap", 1100), Item("formation", "Pay", 1200)
PETREL = "# Unit in depth: m\nVERSION 2\nBEGIN HEADER\nZ\nMD\nFLOAT,Dip\nType\nSurface\nWell\nEND HEADER\n"


@pytest.mark.parametrize(
    "text",
    [
        "uwi,formation,depth\n05123456780000,Cap,1100\n05123456780100,Cap,1150\n",
        "API No.,Formation,Top\n512345678,Cap,1100\n512399999,Cap,1150\n",
        "API_NUMBER,WELL,FORMATION,TOP\n05-123-45678,Other name,Cap,1100\n05-123-99999,North,Cap,1150\n",
        "Well,Wellbore,Formation,Top\nNorth,,Cap,1100\nNorth,ST1,Cap,1150\n",
        "Well identifier (Well name)\tSurface\tZ\tMD\nNorth\tCap\t-1070\t1100\nWest\tCap\t-1070\t1150\n",
        "Brønn,Formation,Top\nNorth,Cap,1100\nWest,Cap,1150\n",
        "Well,Formation,Top\nNorth,Cap,1100\nWest.Flank,,\n,Cap,1150\n",
        "Well,Formation,Top\nWest,,\n,Cap,1150\nNorth,,\n,Cap,1100\n",
        "Well: North\nFormation,Top\nCap,1100\nWell: West\nCap,1150\n",
        "Well,Cap (m),Pay (m),KB (m)\nNorth,1100,,25\nWest,1150,1250,25\n",
        PETREL + '-1070 1100 -999 Horizon "Cap" "North"\n-1070 1150 -999 Horizon "Cap" "West 2"\n',
    ],
)
@pytest.mark.parametrize("case", [None, CASES[0]])
def test_the_rows_of_other_wells_are_listed_and_left_out(read, text, case):
    table = read(text, case=case)
    assert (table.items, len(table.unknown_wells)) == ({"North": [CAP]}, 1)
    assert [each.action for each in table.findings if table.unknown_wells[0] in each.what] == ["Left out"]


def test_a_well_is_named_by_its_lease_and_number(tmp_path):
    (tmp_path / "tops.csv").write_text("Lease,Well,Formation,Top\nHawk,2,Cap,1100\nOwl,2,Cap,1150\n")
    cases = [CaseSummary(name, name, 1000, 1300) for name in ("HAWK #2", "2")]
    assert read_context(tmp_path / "tops.csv", cases).items == {"HAWK #2": [CAP]}


def test_a_column_that_could_name_wells_is_not_passed_over(read):
    for rows in ("X-1,Cap,1100\nX-2,Cap,1150\n", "X-1,Cap,1100\nX-1,Pay,1200\nX-2,Coal,1150\n"):
        with pytest.raises(InputError, match="It names X-1, X-2"):
            read(f"Site,Formation,Top\n{rows}", case=CASES[0])
    assert read("Age,Formation,Top\nJ70,Cap,1100\nJ60,Pay,1200\n", case=CASES[0]).items == {"North": [CAP, PAY]}
    text = "Offset well,Formation,Top\nEast,Cap,1100\nWest,Pay,1200\n"
    with pytest.raises(InputError, match="It names East, West"):
        read(text, case=CASES[0])
    assert read(text, case=CASES[0], columns={"well": ""}).items == {"North": [CAP, PAY]}


def test_the_wells_of_a_file_can_be_paired_with_cases(tmp_path):
    (path := tmp_path / "picks.csv").write_text("WELL,SURFACE,MD\nNO 9/1-A-1,Cap,1100\nNO 9/1-A-2,Pay,1200\n")
    case = CaseSummary("A-1", "9/1-A-1", 1000, 1300)
    with pytest.raises(InputError, match="It names NO 9/1-A-1, NO 9/1-A-2") as refusal:
        read_context(path, [case])
    assert read_context(path, [case], wells={refusal.value.wells[1]: case.name}).items == {"A-1": [PAY]}
    assert read_context(path, [case], case=case.name).items == {"A-1": [CAP]}


def test_a_chosen_case_does_not_take_the_rows_of_a_well_that_is_known_to_be_another(read):
    for text in ("Well,Formation,Top\nSouth,Cap,1100\n", "API,Formation,Top\n05-123-99999,Cap,1100\n"):
        with pytest.raises(InputError, match="None of its rows has context for North"):
            read(text, case=CASES[0])


def test_each_sheet_goes_to_the_well_that_it_is_named_for(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "field.xlsx") as book:
        for title, top_m in (("West", 1150), ("North", 1100)):
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, ["Formation", "Top (m)"])
            sheet.write_row(1, 0, ["Cap", top_m])
    for case in (None, "North"):
        assert read_context(tmp_path / "field.xlsx", CASES[:1], case=case).items == {"North": [CAP]}


CASING = Item("casing", "Production", bottom_m=1200, od_in=9.625)


@pytest.mark.parametrize(
    ("text", "item"),
    [
        *(
            (f"Formation,Top (m)\nCap,1100\nCoal,{top}\n", CAP)
            for top in ("", "-999", "-999.25", "9999", "99999", "absent")
        ),
        ("Formation,Top (m)\nCap,1100\nCoal,-1070\n", CAP),
        ("Surface,Type,MD\nCap,Horizon,1100\nF1,Fault,1120\n", CAP),
        ("Name,OD,Shoe\nProduction,9 5/8,1200\nTubing,4 1/2,1100\n", CASING),
        ("Name,Type,OD,Shoe\nProduction,Casing,9 5/8,1200\nLower,Liner,7,1300\n", CASING),
        ("wlbCasingType,wlbCasingDiameter,wlbCasingDepth\nProduction,9 5/8,1200\nOPEN HOLE,,1300\n", CASING),
        ("Type,Top,Bottom\nRe-perforated,1100,1110\nwelltest,1000,1200\n", Item("perforation", "", 1100, 1110)),
    ],
)
def test_a_row_that_cannot_be_used_is_skipped_with_a_finding(read, text, item):
    table = read(text, case=CASES[0])
    assert table.items == {"North": [item]}
    assert [each.where for each in table.findings if each.action == "Skipped"] == ["Row 3"]


@pytest.mark.parametrize(
    ("text", "item"),
    [
        *((f"Formation,{header}\nCap,1100\n", CAP) for header in ("Top (mKB)", "Top mRKB", "Depth [m MD RKB]")),
        ("Formation,Top (m TVDSS),Top (m MD)\nCap,1070,1100\n", CAP),
        ("Formation,Top,Top\n,m TVD,m MD\nCap,1070,1100\n", CAP),
        ("Formation,Top,Base\nCap,1100,-999\n", CAP),
        ("Surface name; Kind; MD; TVD;\nCap; ;1100;1090;\n", CAP),
        ("String,OD (in),Depth (m)\nProduction,9 5/8,1200\n", CASING),
        ("Casing,Slurry,TOC (m),Bottom (m)\nProduction,Lead,1000,1100\n", Item("slurry", "Lead", 1000, 1100)),
        ("Name,OD,Shoe,Wt (ppf),Grade\nProduction,9 5/8,1200,47,L-80\n", replace(CASING, weight_lb_ft=47)),
        ("Slurry,Top,Bottom,Density\nLead,1000,1100,1900\n", Item("slurry", "Lead", 1000, 1100, density_sg=1.9)),
        ("Slurry,Top,Bottom,Density\nLead,1000,1100,12.5\n", Item("slurry", "Lead", 1000, 1100, density_sg=1.497825)),
        ("Name,OD,TOC,Shoe\nProduction,9 5/8,900,1200\n", CASING),
    ],
)
def test_columns_as_programs_and_regulators_head_them(read, text, item):
    assert read(text, case=CASES[0]).items == {"North": [item]}


def test_the_muds_in_a_list_of_casings_are_not_the_borehole_fluid(read):
    table = read("Well,OD,Shoe,Fluid\nNorth,13 3/8,900,WBM\nNorth,9 5/8,1200,OBM\n")
    assert [each.kind for items in table.items.values() for each in items] == ["casing", "casing"]


def test_rows_that_contradict_each_other_are_left_out_but_for_the_longer_string(read):
    rows = "Kind,Name,OD,Top (m),Bottom (m)\nCasing,Production,9 5/8,,1100\nCasing,Production,9 5/8,,1200\n"
    table = read(rows + "Slurry,Lead,,1000,1100\nSlurry,Tail,,1050,1200\nFormation,Cap,,1100,\n", case=CASES[0])
    assert table.items == {"North": [CASING, CAP]}
    assert [each.action for each in table.findings] == ["Kept the longer", "Both left out"]


def test_a_group_runs_past_its_own_formations(read):
    tops = {"UPPER GP": 1000, "CAP FM": 1005, "Thin Mbr": 1010, "PAY FM": 1100, "Lower Group": 1200, "Granite": 1250}
    table = read("Formation,Top\n" + "".join(f"{name},{top}\n" for name, top in tops.items()), case=CASES[0])
    assert [each.bottom_m for each in WellContext.of(table.items["North"]).formations[:5]] == [
        1200,
        1100,
        1100,
        1200,
        1250,
    ]
    assert "Groups" in [each.where for each in table.findings]


def test_a_string_is_kept_without_a_weight_that_cannot_be_read(read):
    table = read("Well,Name,OD,Shoe (m),Weight\nNorth,Production,9 5/8,1200,47/53.5\n")
    assert (table.items, table.findings[0].action) == ({"North": [CASING]}, "Read without its weight")
