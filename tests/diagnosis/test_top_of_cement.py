"""The top of cement on made-up profiles of the bond index, and on the files whose answer is known."""

import json

import numpy as np
import polars as pl
import pytest

from cemcore.diagnosis.top_of_cement import top_of_cement
from cemcore.domain.context import Item
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.scales import BUILT_IN_SCALES, FIVE, GOOD_BAD
from cemcore.figures.diagnosis_tracks import state_track
from cemcore.readers import read_log
from tests.diagnosing import diagnosed
from tests.synthetic import CURVES, Well

FT = 0.3048


def ledger(index, scale=FIVE):
    """A row for each metre, from 0 m down, graded by the model."""
    grade = scale.grade(np.nan_to_num(index), "sonic")
    state = np.where(np.isnan(index), "unknown", np.where(grade >= scale.isolates_from, "good", "poor"))
    tops_m = np.arange(len(index), dtype=float)
    columns = {"top_m": tops_m, "bottom_m": tops_m + 1, "index": index, "grade": grade, "state": state}
    return pl.DataFrame(columns).with_columns(basis=pl.lit("model"))


def beds(*pairs):
    """Pairs of a length in metres and an index."""
    return np.concatenate([np.full(length, index, float) for length, index in pairs])


@pytest.mark.parametrize("scale", BUILT_IN_SCALES, ids=lambda scale: scale.name)
def test_patches_are_listed_and_the_top_is_below_them_on_any_scale(scale):
    index = beds((60, 0), (40, 0.3), (100, 0), (10, 0.9), (50, 0), (30, 0.5), (100, 1))
    top = top_of_cement(ledger(index, scale), scale)
    assert (top.depth_m, top.good_m, top.transition) == (260, 290, None)
    assert top.patches == (Interval(60, 100), Interval(200, 210))
    assert "60–100 m; 200–210 m" in top.details("m")


def test_a_long_sag_of_free_pipe_is_no_cement():
    assert top_of_cement(ledger(beds((100, 0), (500, 0.14), (50, 0), (100, 0.9))), FIVE).depth_m == 650


def test_a_void_below_longer_cement_is_no_top():
    assert top_of_cement(ledger(beds((100, 0), (200, 0.9), (40, 0), (100, 0.9))), FIVE).depth_m == 100


@pytest.mark.parametrize(("cement_m", "index"), [(80, 0.15), (300, 0)], ids=["poor", "free"])
def test_a_long_gap_below_the_cement_is_listed_and_moves_neither_the_top_nor_the_transition(cement_m, index):
    top = top_of_cement(ledger(beds((100, 0), (cement_m, 0.7), (2000, index), (100, 0.9))), FIVE)
    assert (top.depth_m, top.transition, top.gaps) == (100, None, (Interval(100 + cement_m, 2100 + cement_m),))
    assert "Gaps in the cement" in top.details("m")


@pytest.mark.parametrize("index", [beds((10, 0.05), (100, 0.5)), beds((80, 0.15), (100, 0.9)), beds((100, 0))])
def test_a_top_needs_long_free_pipe_above_and_cement_below(index):
    assert top_of_cement(ledger(index), FIVE).depth_m is None


def test_a_gradual_fall_is_given_as_a_range():
    top = top_of_cement(ledger(np.interp(np.arange(600), [100, 400], [0, 0.9])), FIVE)
    assert (top.transition.top_m, top.depth_m, top.transition.bottom_m) == pytest.approx((133, 173, 195), abs=5)
    assert top.good_m == pytest.approx(367, abs=1)


def test_a_top_in_invalid_depth_is_put_at_its_bottom():
    top = top_of_cement(ledger(beds((100, 0), (30, np.nan), (100, 0.9))), FIVE)
    assert (top.depth_m, top.transition) == (130, Interval(100, 130))


@pytest.mark.parametrize(("scale", "expected_m"), [(FIVE, 150), (GOOD_BAD, 100)])
def test_the_worst_label_moves_the_top_only_if_it_means_free_pipe(scale, expected_m):
    labelled = pl.col("top_m").is_between(100, 149)
    pieces = ledger(beds((100, 0), (200, 0.5)), scale).with_columns(
        basis=pl.when(labelled).then(pl.lit("label")).otherwise("basis"),
        grade=pl.when(labelled).then(1).otherwise("grade"),
    )
    assert top_of_cement(pieces, scale).depth_m == expected_m


def top_of(path):
    return diagnosed(read_log(path)).top_of_cement


def test_a_sag_in_the_free_pipe_is_a_patch(shared_cases):
    top = top_of(shared_cases / "sag-in-free-pipe.csv")
    assert top.depth_m == pytest.approx(400, abs=1)
    assert [(each.top_m, each.bottom_m) for each in top.patches] == [pytest.approx((160, 200), abs=2)]


def test_a_log_with_no_free_pipe_has_no_top(shared_cases):
    assert top_of(shared_cases / "no-free-pipe.csv").depth_m is None


def test_a_real_log_that_fades_for_a_thousand_feet_has_its_top_where_the_fall_is(logs):
    top = top_of(logs / "cement" / "33847-CBL.las")
    assert 2150 <= top.depth_m / FT <= 2470
    assert top.transition.top_m < top.depth_m < top.transition.bottom_m <= 2500 * FT


def test_the_command_and_the_report_give_the_patches_and_the_good_cement(workspace, shared_cases, cemcore, tmp_path):
    case = workspace.import_log(shared_cases / "sag-in-free-pipe.csv").case
    answer = json.loads(cemcore("diagnose", case, "--json").stdout)
    assert (answer["top_of_good_cement_m"], answer["transition"]) == (pytest.approx(400, abs=1), None)
    assert answer["patches"] == [pytest.approx({"top_m": 160, "bottom_m": 200}, abs=2)]
    cemcore("report", case, "--out", tmp_path / "report.html")
    for text in (cemcore("diagnose", case).stdout, (tmp_path / "report.html").read_text()):
        assert "Patches of bond in the free pipe" in text
        assert "Top of good cement" in text


def test_the_top_of_good_cement_comes_with_the_first_interval_that_qualifies(workspace):
    name = workspace.add_case(Well((0, 1, 1, 1), CURVES).case()).case  # good cement from 1,040 m to 1,160 m
    first = "Top of good cement: 1,040 m. The first interval that qualifies for 30 m continuous starts"
    assert workspace.diagnose(name).good_cement == f"{first} there."
    workspace.add_labels(name, [Label(1050, 1070, "sonic", 2)])
    assert workspace.diagnose(name).good_cement == f"{first} only at 1,070 m."
    workspace.change_context(name, [Item("planned_top", top_m=1000)])
    workspace.overrule_top_of_cement(name, 1140, "Returns were lost.")
    report = workspace.report_bytes(name, "html").decode()
    assert "No interval qualifies for 30 m continuous" in report
    assert "The top of cement is 140 m deeper" in report
    counted = state_track(workspace.diagnose(name)).bands
    assert [band.top_m for band in counted if band.about.startswith("Good")] == [1140]
