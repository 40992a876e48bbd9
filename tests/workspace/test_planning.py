"""Which case each file of a drop joins, and taking a file back out."""

from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import pytest

from cemcore import InputError
from cemcore.domain.settings import Setting
from cemcore.readers import Incoming, LogOptions, jobs, merge_cases, read_log
from cemcore.readers.assembly import spill
from tests.cases import sonic, spans
from tests.jobs import FEBRUARY, JUNE, files_by_case, job_file
from tests.readers.small_files import contents, said


@pytest.fixture
def file(tmp_path):
    return partial(job_file, tmp_path)


def planned(workspace, *logs):
    return [step.case for step in workspace.plan_import(logs)]


@pytest.mark.parametrize(
    ("old", "cbl", "map_"),
    [
        ({"DATE": FEBRUARY}, {"DATE": JUNE}, {"DATE": "04/06/2024"}),
        ({"DATE": FEBRUARY}, {"DATE": JUNE}, {}),
        ({"DATE": FEBRUARY}, {}, {"DATE": JUNE}),
        ({"RUN": "ONE"}, {"RUN": "2"}, {"RUN": "TWO"}),
        ({}, {}, {}),
    ],
)
def test_the_files_of_a_later_job_form_one_new_pass_in_either_order(workspace, file, old, cbl, map_):
    workspace.import_log(file("old.las", **old))
    drop = [file("cbl.las", level=3, **cbl), file("map.las", "map", **map_)]
    assert planned(workspace, *drop) == planned(workspace, *reversed(drop)) == ["F-9 (pass 2)"] * 2


def test_two_jobs_in_one_drop_are_sorted_by_their_dates(workspace, file):
    logs = [
        read_log(file(f"{date}-{tool}.las", tool, level=level, DATE=date))
        for date, level in ((FEBRUARY, 50), (JUNE, 3))
        for tool in ("CBL", "map")
    ]
    for drop in permutations(logs):
        assert planned(workspace, *drop) == ["F-9" if log in logs[:2] else "F-9 (pass 2)" for log in drop]


def test_one_file_at_a_time_follows_the_same_rules(workspace, file):
    workspace.import_log(file("old.las", DATE=FEBRUARY))
    later = workspace.add_case(read_log(file("map.las", "map", DATE=JUNE)))
    assert later.reason == f"It is another job than F-9: its log date is {JUNE}, not {FEBRUARY}."
    workspace.import_log(file("cbl.las", level=3, DATE=JUNE), LogOptions(case="F-9"))
    assert files_by_case(workspace) == {"F-9": ["old.las"], "F-9 (pass 2)": ["cbl.las", "map.las"]}


def test_a_map_that_could_be_of_either_pass_joins_neither(workspace, file):
    workspace.import_logs([file("before.las"), file("after.las", level=3)])
    step = workspace.import_log(file("map.las", "map"))
    assert (step.case, "does not say which of F-9, F-9 (pass 2)" in step.reason) == ("F-9 (pass 3)", True)
    assert workspace.import_log(file("map.las", "map")).outcome == "unchanged"


def test_a_map_goes_with_the_pass_of_its_depths(workspace, file):
    drop = [file("repeat.las", top=120, bottom=140, level=3), file("map.las", "map"), file("main.las")]
    assert planned(workspace, *drop) == ["F-9 (pass 2)", "F-9", "F-9"]


def test_wells_of_one_name_are_told_apart_by_their_ids(workspace, shared_cases, cemcore):
    cemcore("import", shared_cases / "well-a.las", shared_cases / "well-b.las")
    assert [(case.well, case.top_m, workspace.header(case.name).identity["UWI"]) for case in workspace.cases()] == [
        ("1", 100, "15-001-00001"),
        ("1 (well 15-099-00002)", 500, "15-099-00002"),
    ]


def test_the_id_finds_the_well_whatever_it_is_called(workspace, file):
    workspace.import_logs([file("a.las", well="1", UWI="15-001-00001"), file("b.las", well="1", UWI="15-099-00002")])
    assert planned(workspace, file("m.las", "map", well="Bravo 1", API="15099000020000")) == ["1 (well 15-099-00002)"]
    assert planned(workspace, file("m.las", "map", well="1")) == ["1 (well 2)"]
    repeat = file("r.las", level=3, well="1", UWI="15-099-00002")
    assert planned(workspace, repeat) == ["1 (well 15-099-00002) (pass 2)"]
    assert workspace.import_log(file("c.las", "map", UWI="15-099-00003"), LogOptions(case="1")).outcome == "created"


def test_without_ids_another_operator_is_another_well(workspace, file):
    workspace.import_log(file("a.las", COMP="Alpha Oil"))
    assert planned(workspace, file("m.las", "map", COMP="ALPHA OIL INC.")) == ["F-9"]
    assert planned(workspace, file("m.las", "map", COMP="Bravo Oil")) == ["F-9 (well 2)"]


@pytest.mark.parametrize(
    ("one", "other", "is_one_job"),
    [
        ("12-FEB-24", "February 13, 2024", True),
        ("2024-02-06", "06/02/2024", True),
        ("2024-02-06", "2024-06-02", False),
        ("06/02/2024", "02/06/2024", False),
        ("01/02/2024", "01/03/2024", False),
        ("Wed Feb 11 13-14-57 2015", "Wed Feb 11 15-20-01 2015", True),
        ("Wed Feb 11 13-14-57 2015", "2015-02-12_01.10.00", True),
        ("Wed Feb 11 13-14-57 2015", "Wed Mar 11 13-14-57 2015", False),
        ("12-MAI-2024", "12-OKT-2024", False),
        ("12-MAI-2024", "12-mai-2024", True),
        ("DD-MMM-YYYY", "12-FEB-24", True),
    ],
)
def test_log_dates_as_crews_write_them(one, other, is_one_job):
    assert (not jobs.other_job({"DATE": one}, {"DATE": other})) == is_one_job


def test_open_hole_curves_join_whatever_their_date_and_do_not_date_the_case(workspace, file, tmp_path):
    (tmp_path / "open.csv").write_text("Well: F-9\nDate: 2019-01-05\nDepth (m),DT (us/ft)\n100,80\n101,90\n102,85\n")
    for path in (tmp_path / "open.csv", file("cbl.las", DATE=JUNE), file("map.las", "map", DATE=JUNE)):
        assert workspace.import_log(path).case == "F-9"
    assert workspace.header("F-9").identity["DATE"] == JUNE


def test_sections_that_overlap_a_little_are_spliced_and_keep_their_casing(workspace, file):
    workspace.import_log(file("upper.las", CSIZ=9.625))
    step = workspace.import_log(file("lower.las", top=195, bottom=300, level=3, CSIZ=7))
    assert "It overlaps CBL over 195–200 m. Spliced on" in said(step)
    case = workspace.case("F-9")
    amplitude = case.channel("amplitude")
    assert amplitude.depth_m.tolist() == np.arange(100, 300.5, 0.5).tolist()
    assert ((amplitude.values >= 50) == (amplitude.depth_m <= 200)).all()
    assert case.setting_at("casing_od_in", np.array([197, 201])).tolist() == [9.625, 7]


def test_a_long_overlap_is_another_pass_unless_it_is_sent_to_the_case(workspace, file):
    workspace.import_log(file("upper.las"))
    lower, again = (read_log(file("lower.las", top=top, bottom=top + 100, level=3)) for top in (150, 100))
    (step,) = workspace.plan_import([lower])
    assert (step.case, "over 150–200 m. To splice it on" in step.reason) == ("F-9 (pass 2)", True)
    steps = workspace.import_logs([Incoming(again, into="F-9"), Incoming(lower, into="f-9")])
    assert [step.outcome for step in steps] == ["refused", "extended"]
    assert [(case.name, case.bottom_m) for case in workspace.cases()] == [("F-9", 250)]


def test_a_repeat_section_is_not_added_to_another_repeat(workspace, file):
    for name, top, bottom in (("main", 100, 200), ("one", 110, 125), ("two", 170, 185), ("deeper", 200, 300)):
        workspace.import_log(file(f"{name}.las", top=top, bottom=bottom, level=len(name)))
    assert list(files_by_case(workspace).values()) == [["deeper.las", "main.las"], ["one.las"], ["two.las"]]


def test_nothing_goes_into_an_archived_case(workspace, file):
    workspace.import_log(file("cbl.las"))
    workspace.update_case("F-9", archived=True)
    assert workspace.plan_import([Incoming(read_log(file("m.las", "map")), into="F-9")])[0].outcome == "refused"
    assert "F-9 is archived" in workspace.import_log(file("cbl.las")).reason
    assert files_by_case(workspace) == {"F-9 (pass 2)": ["cbl.las"]}


def test_a_plan_that_no_longer_holds_is_not_carried_out(workspace, file):
    drop = [file("map.las", "map")]
    plan = workspace.plan_import(drop)
    workspace.import_log(file("cbl.las"))
    with pytest.raises(InputError, match="changed since this plan"):
        workspace.import_logs(drop, plan)
    assert files_by_case(workspace) == {"F-9": ["cbl.las"]}


def test_a_log_that_waits_on_disk_is_stored_unchanged(workspace, file, monkeypatch):
    monkeypatch.setattr(spill, "SMALL_BYTES", 0)
    workspace.import_logs([path := file("map.las", "map")])
    assert contents(workspace.case("F-9")) == contents(read_log(path))


def essence(case):
    """Return what a case measured and what its headers said, whatever its channels are called."""
    casing = case.setting_at("casing_od_in", case.channels[0].depth_m)
    measured = sorted(contents(case).values(), key=str)
    return measured, dict(case.identity), np.nan_to_num(casing).tolist(), [file.name for file in case.files]


@pytest.mark.parametrize("wrong", [0, 1])
@pytest.mark.parametrize(
    "second",
    [
        {"tool": "map", "CSIZ": 7, "DATE": JUNE},
        {"top": 200.5, "bottom": 300, "level": 3, "CSIZ": 7},
        {"top": 150, "bottom": 300},
        {"top": 195, "bottom": 300, "level": 3, "CSIZ": 7},
    ],
    ids=["another tool", "a section", "the same readings and more", "a section that overlaps"],
)
def test_taking_a_file_out_leaves_what_the_other_alone_gives_and_the_labels(workspace, file, second, wrong):
    paths = [file("first.las", CSIZ=9.625, COMP="Alpha"), file("second.las", **second)]
    for path in paths:
        workspace.import_log(path)
    workspace.add_labels("F-9", [sonic(110, 120, 1)])
    workspace.remove_file("F-9", paths[wrong].name)
    assert essence(workspace.case("F-9")) == essence(read_log(paths[1 - wrong]))
    assert spans(workspace.labels("F-9", "sonic")) == [(110, 120, 1)]


def test_a_section_that_filled_a_gap_leaves_the_gap_again(workspace, file):
    workspace.import_logs([file("upper.las"), file("lower.las", top=300, bottom=400)])
    before = essence(workspace.case("F-9"))
    workspace.import_log(file("middle.las", top=195, bottom=305, level=3))
    workspace.remove_file("F-9", "middle.las")
    assert essence(workspace.case("F-9")) == before


def test_the_only_file_can_be_exchanged_under_the_labels(workspace, file):
    workspace.import_log(file("wrong.las", DATE=FEBRUARY, CSIZ=9.625))
    workspace.add_labels("F-9", [sonic(110, 120, 1)])
    workspace.set_settings("F-9", [Setting("free_pipe_mv", 60)])
    workspace.remove_file("F-9", "wrong.las")
    assert workspace.summary("F-9").sources == ()
    workspace.import_log(right := file("right.las", level=3, DATE=JUNE, CSIZ=7))
    assert essence(workspace.case("F-9")) == essence(read_log(right))
    assert workspace.header("F-9").holding("free_pipe_mv", 0).value == 60
    assert spans(workspace.labels("F-9", "sonic")) == [(110, 120, 1)]


def test_what_came_from_no_file_stays_though_a_file_holds_it_too(workspace, file):
    built = replace(read_log(file("upper.las", CSIZ=7)), files=())
    workspace.add_case(built)
    workspace.import_log(file("more.las", top=150, bottom=300, CSIZ=7))
    workspace.remove_file("F-9", "more.las")
    assert essence(workspace.case("F-9")) == essence(built)


def test_a_case_with_no_record_of_what_each_file_gave_needs_the_channels_named(workspace, file, cemcore):
    workspace.add_case(merge_cases(read_log(file("cbl.las")), read_log(file("map.las", "map"))))
    again = read_log(file("map.las", "map"))
    more = replace(again, channels=(*again.channels, replace(again.channels[1], name="TENS", role="tension")))
    assert workspace.add_case(more).outcome == "extended"
    assert "did not record what came from map.las" in cemcore("remove-file", "F-9", "map.las", code=1).stderr
    assert "Its files are cbl.las, map.las" in cemcore("remove-file", "F-9", "other.las", code=1).stderr
    result = cemcore("remove-file", "F-9", "map.las", *(f"--channel={name}" for name in ("aibk", "GR:2")))
    assert "which now has: CBL, GR." in result.stdout


@pytest.mark.parametrize("wrong", ["map.las", "cbl.las"])
def test_an_array_with_no_role_stays_with_its_file(workspace, file, wrong):
    options = LogOptions(roles={"impedance": None})
    logs = {"map.las": read_log(file("map.las", "map"), options), "cbl.las": read_log(file("cbl.las"))}
    for log in logs.values():
        workspace.add_case(log)
    workspace.remove_file("F-9", wrong)
    del logs[wrong]
    assert [essence(workspace.case("F-9"))] == [essence(log) for log in logs.values()]


@pytest.fixture
def mixed(workspace, file, tmp_path):
    """A log of F-9 that was sent to the case of another well's map, which is in feet."""
    wrong = file("wrong.las", "map", well="G-1", UWI="15-001-00001")
    workspace.import_log(wrong, LogOptions(display_unit="ft"))
    workspace.import_logs([Incoming(read_log(file("right.las")), into="G-1")])
    return workspace


def test_a_file_takes_its_well_name_id_and_unit_with_it(mixed, file, write_tops):
    assert mixed.remove_file("G-1", "wrong.las") == "F-9"
    (case,) = mixed.cases()
    assert (case.name, case.well, case.depth_unit, mixed.header("F-9").identity) == ("F-9", "F-9", "m", {})
    assert mixed.import_log(file("next.las", "map", well="G-1")).outcome == "created"
    mixed.import_context(write_tops("G-1"))
    assert (len(mixed.context("G-1").items), len(mixed.context("F-9").items)) == (1, 0)


@pytest.fixture
def write_tops(tmp_path):
    def write(well):
        (tmp_path / "tops.csv").write_text(f"Well,Formation,Top (m)\n{well},Cap,150\n")
        return tmp_path / "tops.csv"

    return write


def test_what_a_person_chose_outlasts_a_file(mixed, file):
    mixed.import_logs([Incoming(read_log(file("lower.las", top=195, bottom=300, level=3)), into="G-1")])
    mixed.update_case("G-1", name="Mine", well="Typed")
    mixed.set_roles("Mine", {"amplitude": "GR:2", "gamma": None})
    assert mixed.remove_file("Mine", "wrong.las") == "Mine"
    case = mixed.case("Mine")
    assert (case.well, [(each.name, each.role) for each in case.channels][:2]) == (
        "Typed",
        [("CBL", None), ("GR", "amplitude")],
    )


def test_an_emptied_case_gives_up_its_well_and_takes_that_of_its_next_file(workspace, file, write_tops):
    workspace.import_log(file("wrong.las", well="G-1"), LogOptions(case="Mine"))
    workspace.import_context(write_tops("G-1"))
    workspace.remove_file("Mine", "wrong.las")
    assert planned(workspace, file("wrong.las", well="G-1")) == ["G-1"]
    assert workspace.import_log(file("right.las"), LogOptions(case="Mine")).well == "F-9"
    assert (workspace.summary("Mine").well, workspace.context("Mine").items) == ("F-9", ())
