"""A setting holds over its own depths and nowhere else, and grades, pictures and words all read the same value."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from cemcore.domain.cases import Case
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Setting, in_force, references_over, values_at
from cemcore.figures.signal_tracks import Excerpt
from cemcore.learning.physics import assess
from tests.synthetic import CURVES, TOP_M, Well, header

VALUES = {
    "solid_mrayl": (1.9, 4.5),
    "gas_mrayl": (0.1, 1.2),
    "free_pipe_mv": (40.0, 90.0),
    "full_bond_mv": (1.0, 12.0),
    "casing_wall_in": (0.2, 0.8),
    "casing_weight_lb_ft": (20.0, 45.0),
    "mud_mrayl": (1.5, 3.5),
    "slurry_density_sg": (1.3, 2.0),
}
SMOOTHING_M = 8  # the features of a metre are averaged with its neighbours'
GRADED = ["corrected", "index_low", "index_high"]
SONIC = Well(beds=(0, 0.5, 0.7, 0.8), roles=CURVES, step_m=0.3, settings=header(casing_od_in=7)).case()
MAP = Well(beds=(0, 0.5, 1, 0.8), roles=("impedance",), step_m=0.3, azimuths=36, cement=(4.8, 0.5)).case()


def random_section(rng, key):
    top_m = TOP_M + int(rng.integers(0, 140))
    return Setting(key, round(rng.uniform(*VALUES[key]), 2), "user", top_m, top_m + int(rng.integers(5, 40)))


def assessed(case, *settings):
    return assess(replace(case, settings=(*case.settings, *settings)))


@pytest.mark.parametrize("case", [SONIC, MAP], ids=["sonic", "map"])
def test_the_setting_of_a_section_changes_nothing_outside_it(case):
    rng, (source,) = np.random.default_rng(0), case.sources
    before = assess(case).features[source]
    for key in VALUES:
        setting = random_section(rng, key)
        outside = ~pl.col("top_m").is_between(setting.top_m - SMOOTHING_M, setting.bottom_m + SMOOTHING_M)
        after = assessed(case, setting).features[source]
        assert after.filter(outside)[GRADED].to_numpy() == pytest.approx(
            before.filter(outside)[GRADED].to_numpy(), abs=1e-5, nan_ok=True
        ), setting


@pytest.mark.parametrize("case", [SONIC, MAP], ids=["sonic", "map"])
def test_the_order_of_entry_changes_nothing(case):
    rng, (source,) = np.random.default_rng(1), case.sources
    settings = [random_section(rng, key) for key in VALUES for _ in range(3)]
    settings += [Setting("casing_wall_in", 0.5), Setting("solid_mrayl", 3, "header")]
    first, second = assessed(case, *settings), assessed(case, *rng.permutation(settings))
    assert first.features[source].equals(second.features[source])
    assert first.references == second.references
    for one, other in combinations(first.references, 2):
        assert one.key != other.key or one.bottom_m <= other.top_m or other.bottom_m <= one.top_m


def test_a_user_holds_over_a_header_and_a_shorter_section_over_a_longer_one():
    settings = (
        Setting("casing_od_in", 5.5, "user", 20, 30),
        Setting("casing_od_in", 7, "user", 10, 50),
        Setting("casing_od_in", 9.625, "header", 45, 55),
        Setting("casing_od_in", 13.375, "header"),
    )
    case, depth_m = Case("", "", (), settings=settings), np.array([5, 15, 25, 47, 52, 60])
    assert case.setting_at("casing_od_in", depth_m).tolist() == [13.375, 7, 5.5, 7, 9.625, 13.375]
    assert [case.holding("casing_od_in", each).value for each in depth_m] == [13.375, 7, 5.5, 7, 9.625, 13.375]
    assert len(in_force(settings, "casing_od_in")) == 6


def test_no_assumed_full_bond_is_listed_where_a_typed_one_was_used():
    found = assessed(SONIC, Setting("full_bond_mv", 4, "user", TOP_M + 80, TOP_M + 130))
    over_zone = references_over(found.references, Interval(TOP_M + 90, TOP_M + 120))
    assert [(each.origin, each.value) for each in over_zone if each.key == "full_bond_mv"] == [("user", 4)]
    rows = found.features["sonic"]
    listed = values_at(found.references, "full_bond_mv", rows["top_m"].to_numpy() + 0.5)
    assert listed == pytest.approx(rows["full_bond_mv"].to_numpy(), rel=0.05)


def test_the_picture_has_the_threshold_of_each_casing_size():
    light, heavy = (Well(beds=(0, 1, 0, 1), roles=("impedance",), step_m=0.3, fluid=(z, 0.2)) for z in (1.5, 2.8))
    image = np.where(light.within((0, 80))[:, None], *(each.case().channels[0].values for each in (light, heavy)))
    case = replace(light, settings=(Setting("casing_od_in", 7, "user", TOP_M + 80),)).case(impedance=image)
    found = assess(case)
    solid, _ = Excerpt(case, case.summary(), found, 1).thresholds(TOP_M + np.array([20, 100]))
    assert found.features["ultrasonic"].filter(top_m=TOP_M + 100)["solid"].item() < 0.1
    assert solid[0] == 2.6
    assert solid[1] > 3
