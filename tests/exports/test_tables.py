import io
from dataclasses import replace

import lascheck
import lasio
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore import InputError, Workspace
from cemcore.domain.cases import Case
from cemcore.domain.causes import with_earlier
from cemcore.domain.labels import Label
from cemcore.domain.units import METRES_PER
from cemcore.domain.zones import Zone
from cemcore.exports.las import segments_las
from cemcore.exports.tables import file_stem, table_bytes
from cemcore.readers import read_log
from tests.synthetic import CURVES, Well

CASE = replace(Well(roles=CURVES).case(), name="Brønn 1", well="Brønn 1: Скважина")
LABELS = [
    Label(1010, 1020, "sonic", 2, "Åse", blind=True),
    Label(1021, 1030, "sonic", 6, "Åse"),  # a real gap of one metre
    Label(1031, 1040, "sonic", 6, "Åse", unsure=True),
    Label(1015, 1050.1234, "sonic", 4, "=李", assisted=True),
    Label(1045, 1066.8, "sonic", 1, "Åse"),  # over the other author's
    Label(1000.5, 1001, "combined", 3, "007"),
]
ZONES = [Zone(1000, 1010, "1.10", "-seal, “upper”", "NA", "bad"), Zone(1011, 1020, "=A1"), Zone(1021, 1097.28, "#3")]


def conforms(content):
    checked = lascheck.read(content.decode("utf-8-sig"))
    return checked.check_conformity() or checked.get_non_conformities()


@pytest.mark.parametrize("unit", ["m", "ft"])
@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_labels_zones_and_tags_come_back_unchanged(workspace, tmp_path, kind, unit):
    workspace.backup(tmp_path / "other.duckdb")
    other = Workspace(tmp_path / "other.duckdb")
    other.linger()
    for each in (workspace, other):
        each.add_case(CASE)
    workspace.add_labels(CASE.name, LABELS, "six")
    workspace.change_zones(CASE.name, ZONES)
    for top_m, note in ((1010, '@two\nlines; "quoted"'), (1021, ""), (1032, "بئر"), (1043, "'@x")):
        workspace.add_tag(CASE.name, top_m, top_m + 10, "channel", note, "Åse")
    workspace.add_tag(CASE.name, 1030, 1042.5, "collar", "It hides one of hers", "Bo")
    for table in ("labels", "zones", "tags"):
        workspace.export(CASE.name, tmp_path / f"{table}.{kind}", unit, table=table)
        getattr(other, f"import_{table}")(tmp_path / f"{table}.{kind}")
    assert other.layers(CASE.name, "six") == workspace.layers(CASE.name, "six")
    assert other.labels(CASE.name, "sonic") == workspace.labels(CASE.name, "sonic")
    assert other.zones(CASE.name) == ZONES
    theirs, ours = ([replace(x, id=0, earlier=()) for x in with_earlier(each.tags())] for each in (other, workspace))
    assert (theirs, len(ours)) == (ours, 5)


def test_intervals_tile_the_log_and_no_text_runs_as_a_formula(workspace):
    workspace.add_case(CASE)
    workspace.add_labels(CASE.name, [Label(1170, 1180, "combined", 2, "=cmd")])
    table = pl.read_csv(workspace.export_bytes(CASE.name, "csv", "ft", table="intervals"))
    assert table["top_ft"][1:].equals(table["bottom_ft"][:-1])
    assert table.filter(basis="label").select("top_ft", "class_name", "state", "author").rows() == [
        (pytest.approx(1170 / 0.3048), "Bad", "poor", "'=cmd")
    ]


@pytest.mark.parametrize("unit", ["m", "ft"])
@pytest.mark.parametrize(("table", "curve"), [("segments", "SONIC_PREDICTED"), ("intervals", "GRADE")])
def test_lasio_reads_the_las_and_lascheck_accepts_it(workspace, tmp_path, table, curve, unit):
    workspace.add_case(replace(CASE, simulated=True))
    workspace.export(CASE.name, tmp_path / "out.las", unit, table=table)
    las = lasio.read(tmp_path / "out.las")
    beds = np.searchsorted(las.index * METRES_PER[unit], [1020, 1060, 1100, 1140, 1180])
    assert las[curve][beds].tolist() == [1, 2, 3, 4, 5]
    assert (las.curves[0].unit, las.well["WELL"].value) == (unit.upper(), "Brønn 1  Скважина")
    assert "SIMULATED" in las.other
    assert conforms((tmp_path / "out.las").read_bytes()) is True


@pytest.fixture(scope="module")
def diagnosis(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("exports") / "one.duckdb")
    return workspace.diagnose(workspace.add_case(CASE).case)


@pytest.mark.slow
def test_exports_carry_the_overrulings_with_the_computed_answers_beside_them(workspace):
    name = workspace.add_case(Well((0, 1, 1), CURVES).case()).case  # good cement from 1,040 m to 1,120 m
    workspace.change_zones(name, [Zone(1085, 1118, "Seal")])
    assert workspace.segments(name)["overruled"].is_null().all()
    workspace.overrule_top_of_cement(name, 1060.5, "Returns were lost.", "Ada")
    workspace.overrule_verdict(name, "Seal", "fails_rule", "It leaked.\n~A 1", "Ada")
    top = "Top of cement: 1,060.5 m (overruled; computed: 1,040 m). Ada"
    zone = "m: fails the rule (overruled; computed: meets the rule). Ada"

    def exported(table):
        return pl.read_csv(workspace.export_bytes(name, "csv", table=table))

    segments, intervals = exported("segments"), exported("intervals")
    for text, tops_m in ((top, range(1000, 1061)), (zone, range(1085, 1118))):
        assert segments.filter(pl.col("overruled").str.contains(text, literal=True))["top_m"].to_list() == [*tops_m]
        assert intervals["overruled"].str.contains(text, literal=True).any()
    assert [intervals.filter(pl.col(each) == "good")["top_m"][0] for each in ("state", "computed_state")] == [
        1060.5,
        1040,
    ]
    answers = exported("verdicts").select("verdict", "computed_verdict", "top_of_cement_m", "computed_top_of_cement_m")
    assert answers.rows() == [("fails_rule", "meets_rule", 1060.5, 1040)]
    in_feet = pl.read_csv(workspace.export_bytes(name, "csv", "ft", table="verdicts"))
    assert (" ft" in in_feet["reason"][0], " m " in in_feet["reason"][0]) == (True, False)

    for table in ("segments", "intervals"):
        content = workspace.export_bytes(name, "las", table=table)
        las = lasio.read(io.StringIO(content.decode("ascii")))
        assert (las.params["TOC"].value, las.params["COMPUTED_TOC"].value, conforms(content)) == (1060.5, 1040, True)
        assert all(text in las.other for text in (top, zone, "It leaked. ~A 1"))
    assert [las.index[las[curve] == 1][0] for curve in ("STATE", "COMPUTED_STATE")] == [1060.5, 1040]


@given(st.integers(-50, 9000), st.integers(2, 40))
def test_a_las_in_feet_conforms_and_keeps_every_metre_wherever_the_log_lies(diagnosis, top_m, rows):
    tops_m = np.arange(top_m, top_m + rows, dtype=np.int32)
    table = pl.DataFrame({"top_m": tops_m, "bottom_m": tops_m + 1, "metre": tops_m + 0.5})
    content = segments_las(table, diagnosis, Case("A", "A", ()), "ft")
    las = lasio.read(io.StringIO(content.decode()))
    assert las.index[np.isfinite(las["METRE"])] * 0.3048 == pytest.approx(tops_m, abs=1e-3)
    assert conforms(content) is True


def test_the_las_of_the_log_keeps_its_step_its_curves_and_its_header(workspace, logs, cemcore, tmp_path):
    source = lasio.read(path := logs / "kansas" / "1044782882.las")
    cemcore("export", case := workspace.import_log(path).case, "--table", "log", "--out", tmp_path / "out.las")
    las = lasio.read(tmp_path / "out.las")
    assert (las.well["STEP"].value, las.well["EKB"].value, las.well["UWI"].value) == (0.25, 1317, "15 197 20294")
    assert las.index == pytest.approx(source.index)
    assert las["AMP3FT"] == pytest.approx(source["AMP3FT"], abs=1e-4, nan_ok=True)
    assert las["GRADE"][np.searchsorted(las.index, [1900, 2700])].tolist() == [1, 5]
    assert read_log(tmp_path / "out.las").identity == workspace.header(case).identity


def test_las_is_refused_for_text(workspace, tmp_path):
    workspace.add_case(CASE)
    with pytest.raises(InputError, match=r"\.csv, \.xlsx, \.parquet\.$"):
        workspace.export(CASE.name, tmp_path / "tags.las", table="tags")
    assert not (tmp_path / "tags.las").exists()


def test_text_that_looks_guarded_is_guarded_again():
    assert table_bytes(pl.DataFrame({"note": ["'@x", "'x"]}), "csv") == b"note\n''@x\n'x\n"


def test_a_curve_named_like_a_formula_is_text_in_a_header():
    assert table_bytes(pl.DataFrame({"depth_m": [1], "=DTC": [2]}), "csv") == b"depth_m,'=DTC\n1,2\n"


def test_the_preview_of_exported_labels_is_on_the_scale_that_they_name(workspace, tmp_path):
    workspace.add_case(CASE)
    workspace.add_labels(CASE.name, LABELS, "six")
    workspace.use_scale("five")
    workspace.export(CASE.name, path := tmp_path / "labels.csv", table="labels")
    assert workspace.read_labels(path) == workspace.import_labels(path)


@pytest.mark.parametrize(
    ("name", "stem"), [("CON", "CON_"), ("nul.2", "nul_.2"), ("COM1", "COM1_"), ("Conoco 1", "Conoco_1")]
)
def test_no_file_is_named_like_a_windows_device(name, stem):
    assert file_stem(name) == stem
