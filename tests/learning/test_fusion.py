from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from cemcore.domain.scales import BUILT_IN_SCALES, FIVE
from cemcore.learning.method import GRADES
from cemcore.learning.methods.fusion import fuse
from cemcore.learning.methods.rules import draft
from cemcore.learning.physics import assess
from tests.synthetic import CURVES, Well, by_bed, default_grades, header, impedance, rows_of

BOTH = (*CURVES, "impedance")


def combined(case, top_m, bottom_m):
    """The one class and the one evidence of these metres."""
    rows = rows_of(draft(assess(case).features, FIVE)["combined"], top_m, bottom_m)
    return rows.select("predicted", pl.col("evidence").str.extract(r"^([^.]*)")).unique().rows()


@pytest.mark.parametrize("scale", BUILT_IN_SCALES, ids=lambda scale: scale.name)
def test_rules_grade_the_index_on_any_scale(scale):
    features = assess(Well(roles=BOTH).case()).features
    drafts = draft(features, scale)
    assert list(drafts) == ["sonic", "ultrasonic", "combined"]
    for source, table in features.items():
        assert drafts[source]["predicted"].to_list() == scale.grade(table["index"].to_numpy(), source).tolist()
    assert drafts["combined"].schema == GRADES


def test_one_source_is_the_combined_grade():
    drafts = draft(assess(Well(roles=CURVES).case()).features, FIVE)
    assert drafts["combined"].equals(drafts["sonic"])


def test_agreement_is_said():
    assert combined(Well(roles=BOTH).case(), 82, 118) == [(3, "Sources agree")]


@pytest.mark.parametrize(("sonic", "ultrasonic", "grade"), [(1, 0.25, 2), (0.5, 0.7, 3)])
def test_with_no_explanation_the_worse_grade_wins(sonic, ultrasonic, grade):
    case = Well((0, sonic), CURVES).case(impedance=impedance(Well((0, ultrasonic))))
    [(found, evidence)] = combined(case, 43, 78)
    assert found == grade
    assert evidence.startswith("Sources disagree")
    assert evidence.endswith("the worse grade wins")


@pytest.mark.parametrize(
    ("well", "why"),
    [
        (Well((0, 1, 1), BOTH, fast=(60, 90)), "fast formation"),
        (Well((0, 1, 1), BOTH, wet_gap=(60, 90)), "liquid micro-annulus"),
    ],
)
def test_the_map_decides_where_the_sonic_is_misled(well, why):
    [(grade, evidence)] = combined(well.case(), 63, 87)
    assert grade == 5
    assert evidence.startswith("Sources disagree (sonic 2, ultrasonic 5)")
    assert why in evidence


def test_light_cement_explains_a_fair_bond_index():
    as_if_neat = Well((0, 0.72), CURVES, settings=header(full_bond_mv=3.1))
    case = as_if_neat.case(impedance=impedance(Well((0, 1), cement=(3.4, 0.5))))
    [(grade, evidence)] = combined(case, 43, 78)
    assert (grade, "light cement" in evidence) == (5, True)


def test_free_pipe_against_a_weak_solid_is_not_excused():
    case = Well((0, 0), CURVES).case(impedance=impedance(Well((0, 1), cement=(3.4, 0.6))))
    assert [grade for grade, _ in combined(case, 43, 78)] == [1]


def test_the_sonic_decides_in_a_dry_microannulus():
    case = Well((0, 1), CURVES).case(impedance=impedance(Well((0, 0), fluid=(0.1, 0.15))))
    [(grade, evidence)] = combined(case, 43, 78)
    assert (grade, "dry micro-annulus" in evidence) == (5, True)


def test_each_source_covers_for_the_other_and_a_reason_survives():
    case = Well((0, 0, 0.5, 1), BOTH, dry_m=20).case()
    *curves, image = case.channels
    upper = [replace(each, depth_m=each.depth_m[:787], values=each.values[:787]) for each in curves]
    case = replace(case, channels=(*upper, replace(image, depth_m=image.depth_m[525:], values=image.values[525:])))
    assert combined(case, 45, 75) == [(1, "Sonic only")]
    assert combined(case, 125, 160) == [(5, "Ultrasonic only")]
    assert set(rows_of(draft(assess(case).features, FIVE)["combined"], 0, 20)["reason"]) == {"above the fluid level"}


def test_an_unexplained_disagreement_lowers_the_confidence():
    case = Well((0, 1, 1), CURVES).case(impedance=impedance(Well((0, 1, 0.25))))
    grades = fuse({source: default_grades(case, source) for source in case.sources}, assess(case).features, FIVE)
    assert by_bed(grades) == [1, 5, 2]
    assert np.max(rows_of(grades, 85, 115)["confidence"].to_numpy()) < 0.6 < rows_of(grades, 45, 75)["confidence"].min()


def test_the_metre_at_the_edge_of_a_fast_bed_is_excused_but_not_the_next():
    features = assess(Well((0, 1), roles=BOTH).case()).features
    bed_m = features["sonic"]["top_m"][60]
    features["sonic"] = features["sonic"].with_columns(fast_formation=(pl.col("top_m") == bed_m).cast(pl.Float32))
    grades = draft(features, FIVE)
    grades["sonic"] = grades["sonic"].with_columns(predicted=pl.lit(4, pl.Int8))
    assert fuse(grades, features, FIVE)["predicted"][58:63].to_list() == [4, 5, 5, 5, 4]
