from dataclasses import replace

import pytest

from cemcore import InputError
from cemcore.domain.zones import Zone
from cemcore.readers.tables.typed_zones import ZoneRow, typed_depth_m, typed_zones
from cemcore.store import edits
from tests.synthetic import CURVES, Well


@pytest.fixture
def table(workspace, tmp_path):
    """Writes a file for a case in feet, logged from 3,281 to 3,937 ft."""
    workspace.add_case(replace(Well(roles=CURVES).case(), depth_unit="ft"))

    def write(text):
        (tmp_path / "table.csv").write_text(text, encoding="cp1252")
        return tmp_path / "table.csv"

    return write


def test_zones_as_people_type_them(workspace, table):
    workspace.import_zones(
        table("Zone;From;Base;Purpose;Priority;Good/Bad\nÅre;3400,5;3500;Seal;High;YES\n;3600;3700;;;")
    )
    assert workspace.zones("Test") == [
        Zone(1036.4724, 1066.8, "Åre", "Seal", "High", "good"),
        Zone(1097.28, 1127.76, "Zone 1"),
    ]


def test_importing_again_corrects_a_zone_and_adds_no_copies(workspace, table):
    workspace.import_zones(table("name,top_m,bottom_m\nA,1000,1050\nB,1020,1100\n,1100,1150"))
    workspace.import_zones(table("name,top_m,bottom_m\nA,1000,1060\n,1100,1150"))
    assert [(zone.name, zone.bottom_m) for zone in workspace.zones("Test")] == [
        ("A", 1060),
        ("B", 1100),
        ("Zone 1", 1150),
    ]


def test_a_zone_may_lie_below_the_log(workspace, table):
    workspace.import_zones(table("name,top_m,bottom_m\nDeep,2000,2100"))
    assert workspace.diagnose("Test").verdicts[0].verdict == "cannot_tell"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,3400,3500,good\nB,3700,3600,bad", "Row 3: the top is deeper"),
        ("A,3400,3500,good\nB,3600,3700,so-so", "Row 3: 'so-so' is neither good nor bad"),
        ("A,1010,1100,good", "only if they are in m"),
        ("A,3400,3500,good\n" * 201, "zones for one case"),
    ],
)
def test_a_faulty_table_of_zones_stores_nothing(workspace, table, rows, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        workspace.import_zones(table(f"Name,Top,Bottom,Reported\n{rows}"))
    assert workspace.zones("Test") == []


def test_tags_by_their_titles_are_signed_and_not_added_twice(workspace, table):
    path = table("Top,Base,Cause,Comment\n3400,3410,Fast Formation,chalk\n3500,3510,micro-annulus,")
    assert [len(workspace.import_tags(path, author="Ada").tags) for _ in range(2)] == [2, 0]
    assert [(tag.cause, tag.note, tag.author) for tag in workspace.tags()] == [
        ("fast_formation", "chalk", "Ada"),
        ("microannulus", "", "Ada"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [("gremlin,,", "no cause 'gremlin'"), ("channel,,03/04/26", "time like"), (f"channel,{'x' * 2001},", "note")],
)
def test_a_faulty_table_of_tags_stores_nothing(workspace, table, row, message):
    with pytest.raises(InputError, match=message):
        workspace.import_tags(table(f"Top,Base,Cause,Note,Date\n3400,3410,channel,,\n3500,3510,{row}"))
    assert workspace.tags() == []


def test_a_name_may_recur_and_an_import_can_be_undone(workspace, table, cemcore):
    stored = [Zone(1000, 1020, "Shale"), Zone(1100, 1120, "Seal")]
    workspace.change_zones("Test", stored)
    path = table("name,top_m,bottom_m\nShale,1030,1050\nShale,1060,1080\nSeal,1100,1125")
    assert "Seal, 3,609–3,675 ft: removed" in cemcore("import-zones", path, "--dry-run").stdout
    assert workspace.zones("Test") == stored
    assert "3 zones added, 1 zone removed" in cemcore("import-zones", path).stdout
    assert "nothing new" in cemcore("import-zones", path).stdout
    assert [(zone.name, zone.bottom_m) for zone in workspace.zones("Test")] == [
        *(("Shale", 1020), ("Shale", 1050), ("Shale", 1080), ("Seal", 1125))
    ]
    cemcore("undo-zones", "Test")
    assert workspace.zones("Test") == stored
    cemcore("undo-zones", "Test")
    assert "no change" in cemcore("undo-zones", "Test", code=1).stderr


@pytest.mark.parametrize(
    ("text", "depth_m"),
    [
        *(("480,5", 480.5), ("2,100", 2100), ("2,100.5", 2100.5), ("2.100,5", 2100.5), ("2 100", 2100)),
        *(("480,125", 480.125), ("0", 0), ("-3,5", -3.5), ("480 m", 480), ("1,000 ft", 304.8)),
    ],
)
def test_a_typed_depth_is_read_as_it_was_meant(text, depth_m):
    assert typed_depth_m(text, "m") == pytest.approx(depth_m)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (ZoneRow("A", "5"), "It needs a top and a bottom"),
        (ZoneRow("A", "5", "4"), "must be deeper"),
        *((ZoneRow("A", "1", text), "is not a depth") for text in ("TD", "4,80,5", "480-509", "1e9", "5 kg", "nan")),
        (ZoneRow("A", "1", "2", reported="maybe"), "neither good nor bad"),
    ],
)
def test_a_typed_row_that_cannot_be_read_is_named(row, message):
    with pytest.raises(InputError, match=f"Row 2: .*{message}"):
        typed_zones([ZoneRow(), row], [], "m")


def test_zones_and_tags_are_never_read_as_inclusive(workspace, table):
    typed = [(290, 370), (480, 509), (510, 530), (690, 760)]
    path = table("Top (m),Bottom (m),Cause\n" + "".join(f"{top + 500},{base + 500},channel\n" for top, base in typed))
    for read in (workspace.import_zones(path).zones["Test"], workspace.import_tags(path).tags):
        assert [(each.top_m - 500, each.bottom_m - 500) for each in read] == typed


@pytest.mark.parametrize("time", ["31.03.2026 14:05", "3/31/2026 2:05 PM", "2026/03/31 14:05", "31 Mar 2026 14:05"])
def test_a_tags_time_may_be_written_in_any_way_that_leaves_no_doubt(workspace, table, time):
    (tag,) = workspace.import_tags(table(f"Top,Base,Cause,Time\n3400,3410,channel,{time}")).tags
    assert f"{tag.time.astimezone():%Y-%m-%d %H:%M}" == "2026-03-31 14:05"


def test_many_tags_are_stored_together_and_each_can_be_removed(workspace, table, monkeypatch):
    statements, insert = [], edits.insert
    monkeypatch.setattr(edits, "insert", lambda *given, **more: statements.append(insert(*given, **more)))
    rows = "".join(f"{1000 + n},{1001 + n},channel,{'ada' if n else 'Ada'}\n" for n in range(100))
    workspace.import_tags(table(f"Top (m),Base (m),Cause,By\n{rows}"))
    assert len(statements) == 2
    workspace.remove_tag(workspace.tags()[0].id)
    assert [(tag.top_m, tag.author) for tag in workspace.tags()] == [(1000 + n, "Ada") for n in range(1, 100)]
