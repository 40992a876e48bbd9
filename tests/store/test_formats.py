import lzma
from types import SimpleNamespace

import duckdb
import pytest

from cemcore import Workspace, WorkspaceError, store
from cemcore.domain.intervals import Interval
from cemcore.domain.zones import Rule, Zone
from cemcore.store import schema
from tests.small_workspace import FORMATS, contents

VERSION = len(schema.MIGRATIONS)


def unpack(version, folder):
    path = folder / "old.duckdb"
    path.write_bytes(lzma.decompress((FORMATS / f"format{version}.duckdb.xz").read_bytes()))
    return Workspace(path)


def layout(workspace):
    workspace.cases()
    with duckdb.connect(workspace.path) as db:
        query = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE schema_name = 'main'"
        return set(db.execute(f"{query} AND NOT internal").fetchall())


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    def add(statements):
        (tmp_path / "next.sql").write_text(statements)
        monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS[:VERSION], tmp_path / "next.sql"])

    return add


@pytest.fixture
def current(tmp_path):
    """If the file is missing, run `python -m tests.small_workspace`."""
    return unpack(VERSION, tmp_path)


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("*.xz")), ids=lambda path: path.name)
def test_a_workspace_of_each_format_opens_whole(stored, tmp_path, workspace):
    old = unpack(stored.name.removeprefix("format").split(".")[0], tmp_path)
    assert layout(old) == layout(workspace), "a migration was edited, where a new one was needed"
    assert [case.name for case in old.cases()] == ["North", "South"]
    (impedance,) = (each for each in old.case("South").channels if each.role == "impedance")
    assert impedance.values.shape == (300, 36)
    labels = [(label.top_m, label.bottom_m, label.label) for label in old.labels("North", "sonic")]
    assert labels == [(1500, 1520, 1), (1520, 1540, 5)]
    assert [(tag.case, tag.bottom_m, tag.note) for tag in old.tags()] == [("South", 1516.5, "Høy side")]
    assert set(old.predictions()["case"]) == set(old.scores()["test"]) == {"North", "South"}

    if stored.name < "format3":  # its run is out of date, and decides only when it is named
        assert "reads the logs differently" in old.changes_since(old.run())[0]
        assert (old.diagnose("North").method, old.diagnose("North", run=1).method) == ("rules", "default")
    assert [each.verdict for each in old.diagnose("North").verdicts] == ["fails_rule"]

    (undone,) = (edit for edit in old.history("North") if edit.undone)
    old.redo(undone.id)
    assert [label.label for label in old.labels("North", "sonic")] == [1, 3, 1, 5]
    assert old.train().id == 2


def test_a_mapping_made_in_format_2_is_replaced_by_the_next(tmp_path):
    old = unpack(2, tmp_path)
    with duckdb.connect(old.path) as db:
        db.execute("INSERT INTO edits VALUES (100, '2026-01-01', 'Ada', 'Mapped five onto good_bad', NULL, NULL, NULL)")
        db.execute(
            """INSERT INTO label_events SELECT * REPLACE (100 AS edit, 'good_bad' AS scale, 2 AS label)
               FROM label_events WHERE label = 1"""
        )
    assert [each.label for each in old.labels("North", "sonic", "good_bad")] == [2]
    old.map_labels("five", "good_bad", {1: 1, 2: 1, 3: 1, 4: 1, 5: 2})
    assert [each.label for each in old.labels("North", "sonic", "good_bad")] == [1, 2]


def test_an_outlier_rejected_in_format_2_stays_rejected_and_erases_no_bad_data(tmp_path):
    old = unpack(2, tmp_path)
    with duckdb.connect(old.path) as db:
        db.execute("UPDATE tag_events SET cause = 'bad_data'")
        db.execute(
            "INSERT INTO rejected_outliers SELECT 2, top, top + 2, 'Ada', now() FROM unnest([1513, 1530]) t(top)"
        )
    assert [(tag.top_m, tag.bottom_m) for tag in old.tags()] == [(1512, 1516.5)]
    with old._lease.read() as db:
        assert store.analyses.rejected(db, 2) == [Interval(1530, 1532)]


def test_what_could_be_undone_in_format_3_still_can(tmp_path):
    old = unpack(3, tmp_path)
    with duckdb.connect(old.path) as db:
        db.execute(
            """INSERT INTO zone_changes VALUES (1, 1, false, 1500, 1510.1, 'Seal', '', '', NULL, (5, 0));
               INSERT INTO context_changes (case_id, step, added, kind, name, top_m)
                   VALUES (1, 1, false, 'formation', 'Shale', 1505), (2, 1, false, 'formation', 'Sand', 1506);
               INSERT INTO step_parts SELECT 3, edit, 'follows' FROM tags"""
        )
    old.undo_zones("North")
    assert old.zones("North") == [Zone(1500, 1510.1, "Seal", rule=Rule(5))]
    assert list(old.undo_context()) == ["North", "South"]
    assert old.context("South").top_of("Sand") == 1506
    old.remove_tag(old.tags()[0].id)
    assert (old.tags(), old.labels("South", "sonic")) == ([], [])


def test_a_migration_backs_up_first(current, next_format):
    before = contents(current.path)
    next_format("UPDATE cases SET name = upper(name)")
    assert [case.name for case in current.cases()] == ["NORTH", "SOUTH"]
    assert contents(current.path.with_name(f"old.format{VERSION}.duckdb")) == before


def test_a_migration_does_not_start_without_its_backup(current, next_format):
    before = contents(current.path)
    next_format("DELETE FROM cases")
    current.path.with_name(f"old.format{VERSION}.duckdb").mkdir()
    with pytest.raises(WorkspaceError):
        current.cases()
    assert contents(current.path) == before


def test_a_migration_that_fails_changes_nothing(current, next_format):
    before = contents(current.path)
    next_format("DELETE FROM cases; DROP TABLE tag_events; FROM nowhere")
    with pytest.raises(duckdb.CatalogException):
        current.cases()
    assert contents(current.path) == before


def test_ctrl_c_in_a_migration_changes_nothing(current, next_format, monkeypatch):
    before, migrate = contents(current.path), schema.migrate

    def interrupted(db, version):
        def commit():
            db.execute("FROM cases")
            assert db.fetchall() == []  # the migration is done, and not yet committed
            raise KeyboardInterrupt

        migrate(SimpleNamespace(begin=db.begin, execute=db.execute, commit=commit), version)

    monkeypatch.setattr(schema, "migrate", interrupted)
    next_format("DELETE FROM cases")
    with pytest.raises(KeyboardInterrupt):
        current.cases()
    assert contents(current.path) == before


def test_a_workspace_from_a_newer_version_is_left_alone(current, cemcore):
    with duckdb.connect(current.path) as db:
        db.execute("INSERT INTO cemcore_format VALUES (?)", [VERSION + 1])
    before = current.path.read_bytes()
    assert "newer cemcore" in cemcore("cases", "--db", current.path, code=1).stderr
    assert current.path.read_bytes() == before


def test_files_that_were_merged_in_format_3_can_be_taken_out(tmp_path):
    """The workspace was made by cemcore 0.3 from the files of `tests.jobs`. "Old" is as cemcore 0.2 left it."""
    old = Workspace(tmp_path / "old.duckdb")
    old.path.write_bytes(lzma.decompress((FORMATS.parent / "merged_in_format3.duckdb.xz").read_bytes()))

    def without(name, file, *channels):
        case = old.case(old.remove_file(name, file, channels))
        channels = [(each.role, *each.ends_m) for each in case.channels]
        return channels, [each.value for each in case.settings], dict(case.identity), [each.name for each in case.files]

    def whole(role, top_m=100, bottom_m=200):
        return [(role, top_m, bottom_m), ("gamma", top_m, bottom_m)]

    assert [(each.channels, each.bottom_m) for each in old.header("Single").files] == [(("CBL", "GR"), 200)]
    assert without("Tools", "cbl.las") == (whole("impedance"), [7], {"DATE": "2024-06-03"}, ["map.las"])
    assert without("Sections", "upper.las") == (whole("amplitude", 200.5, 300), [7], {}, ["lower.las"])
    assert without("Built", "more.las") == (whole("amplitude"), [7], {"COMP": "Alpha"}, [])
    assert without("Old", "b.las", "AIBK", "GR:2") == (whole("amplitude"), [], {}, ["a.las"])


def test_a_calibration_that_was_confirmed_as_a_setting_becomes_an_answer(tmp_path):
    old = unpack(3, tmp_path)
    with duckdb.connect(old.path) as db:
        db.execute(
            """INSERT INTO settings BY NAME SELECT id AS case_id, 99 AS position, 'calibration_confirmed' AS key,
               1 AS value,
               'user' AS origin, '-inf'::DOUBLE AS top_m, 'inf'::DOUBLE AS bottom_m FROM cases WHERE name = 'North'"""
        )
    diagnosis = old.diagnose("North")
    (answer,) = diagnosis.opinion.answers
    assert (answer.question, answer.answer, answer.lapsed) == ("scale", "yes", False)
    assert answer.span.length_m == pytest.approx(diagnosis.case.bottom_m - diagnosis.case.top_m, abs=1)
