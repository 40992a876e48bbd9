import numpy as np
import pytest

from cemcore.domain.settings import Setting
from cemcore.learning.physics import assess
from cemcore.signals.ultrasonic import failed_fits, read_map
from tests.synthetic import TOP_M, Well, by_bed, header, impedance, reference, rows_of, rules_grades, spans, user

MAP = ("impedance",)


def grades(well, **values):
    return by_bed(rules_grades(well.case(**values), "ultrasonic"))


@pytest.mark.parametrize(
    ("fluid", "cement"),
    [
        pytest.param((1.5, 0.5), (6, 0.5), id="neat"),
        pytest.param((1.5, 0.35), (3.2, 0.8), id="light"),
        pytest.param((1.5, 0.3), (2.5, 0.75), id="foam"),
        pytest.param((2.8, 0.4), (6, 0.55), id="heavy mud"),
        pytest.param((0.1, 0.3), (6, 0.55), id="gas"),
    ],
)
def test_each_pair_of_materials_is_told_apart(fluid, cement):
    assert grades(Well(roles=MAP, fluid=fluid, cement=cement)) == [1, 2, 3, 4, 5]


def test_cement_no_heavier_than_the_mud_is_told_by_its_texture_and_never_overstated():
    well = Well(roles=MAP, fluid=(2.4, 0.25), cement=(2.6, 0.8))
    found = assess(well.case()).features["ultrasonic"]["index"].to_numpy().reshape(len(well.beds), -1).mean(axis=1)
    assert found == pytest.approx(np.array(well.beds) - 0.02, abs=0.03)


def test_a_well_of_only_heavy_mud_is_free_pipe_whatever_the_header_says():
    well = Well((0, 0), MAP, fluid=(2.8, 0.4), settings=header(solid_mrayl=2.6))
    assert grades(well) == [1, 1]
    assert reference(well.case(), "solid_mrayl").origin == "measured"


def test_a_second_mud_that_is_heavier_and_noisier_is_not_light_cement():
    water, mud = Well((0, 0, 0), MAP, fluid=(1.5, 0.25)), Well((0, 0, 0), MAP, fluid=(2.2, 0.37))
    assert (
        grades(water, impedance=np.where(water.within((0, 40))[:, None], impedance(water), impedance(mud))) == [1] * 3
    )


def test_noise_on_a_coarse_map_of_mud_is_not_texture():
    assert grades(Well((0, 0), MAP, fluid=(2.3, 0.5), azimuths=36, step_m=0.3)) == [1, 1]


def test_the_edges_of_scattered_foam_do_not_pass_for_its_texture():
    well = Well((0, 0.3, 0.3, 0.3), MAP, fluid=(2.0, 0.42), cement=(2.9, 0.65))
    islands = np.random.default_rng(0).random((len(well.depth) // 3 + 1, well.azimuths // 6))
    fluid = islands.repeat(3, axis=0).repeat(6, axis=1)[: len(well.depth)] > well.coverage[:, None]
    solid = rows_of(assess(well.case(impedance=impedance(well, fluid))).features["ultrasonic"], 40, 160)["solid"]
    assert solid.mean() < 0.35


def test_a_well_of_only_light_cement_is_good():
    assert grades(Well((1, 1), MAP, cement=(3.2, 0.8))) == [5, 5]


def test_the_shares_are_those_of_the_ring():
    well = Well((0.5,), MAP)
    image = impedance(well)
    image[:, -18:] -= 1.6
    shares = assess(well.case(impedance=image)).features["ultrasonic"].select("solid", "liquid", "gas", "widest_gap")
    assert shares.median().row(0) == pytest.approx((0.5, 0.25, 0.25, 0.5), abs=0.02)


def test_the_users_threshold_wins_in_its_section():
    assert grades(Well((0, 1), MAP, cement=(3.2, 0.3), settings=user(solid_mrayl=4.5))) == [1, 1]
    lower = (Setting("solid_mrayl", 4.5, "user", TOP_M + 40),)
    assert grades(Well((1, 1), MAP, cement=(3.6, 0.3), settings=lower)) == [5, 1]


@pytest.mark.parametrize("failure", [-0.35384, 16.69102, -2000, np.nan, 11.5])
def test_scattered_failed_fits_are_neither_cement_nor_fluid(failure):
    well = Well(roles=MAP)
    image = impedance(well)
    image[np.random.default_rng(0).random(image.shape) < 0.2] = failure
    assert grades(well, impedance=image) == [1, 2, 3, 4, 5]


def test_noisy_gas_is_no_failed_fit_even_when_rounded():
    gas = np.random.default_rng(0).normal(0.1, 0.4, (2000, 72))
    assert failed_fits(gas).mean() < 1e-4
    assert failed_fits(gas.round(1)).mean() < 1e-4


def test_a_stretch_of_flagged_fits_has_no_grade():
    well = Well((1, 1), MAP)
    case = well.case(flags=np.repeat(well.within((20, 28))[:, None], well.azimuths, axis=1))
    assert set(rows_of(rules_grades(case, "ultrasonic"), 20, 28)["reason"]) == {"failed impedance fits"}
    assert spans(case, "bad_data") == [(20, 28)]


def test_a_dead_sector_is_no_channel_but_leaves_doubt():
    well = Well((1,), MAP)
    image = impedance(well)
    image[:, :18] = -2000
    case = well.case(impedance=image)
    assert (grades(well, impedance=image), spans(case, "channel")) == ([5], [])
    assert assess(case).features["ultrasonic"]["doubt"].min() == pytest.approx(0.25, abs=0.01)


def test_rough_foam_that_straddles_the_threshold_is_solid():
    assert grades(Well((0, 1), MAP, fluid=(1.85, 0.39), cement=(2.45, 0.59))) == [1, 5]


def test_a_small_peak_beside_the_fluids_is_not_taken_for_the_cement():
    well = Well((0, 0, 0, 1, 1), MAP, fluid=(2.22, 0.16), cement=(4, 0.45))
    blurred = impedance(Well((1,) * 5, cement=(2.72, 0.4)))
    case = well.case(impedance=np.where(well.within((95, 120))[:, None], blurred, impedance(well)))
    assert reference(case, "solid_mrayl").value == pytest.approx((2.22 + 4) / 2, abs=0.05)


def pockets(well, share):
    """Fluid in blocks of 3 rows by 15°, below a first bed of free pipe."""
    blocks = np.random.default_rng(0).random((len(well.depth) // 3 + 1, well.azimuths // 3)) < share
    return blocks.repeat(3, axis=0).repeat(3, axis=1)[: len(well.depth)] | (well.coverage == 0)[:, None]


def cover(well, image, top_m, bottom_m):
    return rows_of(assess(well.case(impedance=image)).features["ultrasonic"], top_m, bottom_m)["solid"].to_numpy()


@pytest.mark.parametrize(("cement", "error"), [((6, 0.55), 0.003), ((3.6, 0.55), 0.01), ((2.9, 0.6), 0.025)])
def test_small_pockets_keep_their_area(cement, error):
    well = Well((0, 1, 1), MAP, fluid=(1.6, 0.25), cement=cement)
    fluid = pockets(well, 0.17)
    found = cover(well, impedance(well, fluid), 42, 118).mean()
    assert found == pytest.approx(1 - fluid[well.within((42, 118))].mean(), abs=error)


def test_the_low_tail_of_foam_is_no_fluid_even_where_the_foam_is_weaker():
    well = Well((0, 1, 1), MAP, fluid=(1.6, 0.25), cement=(2.8, 0.65))
    image = impedance(well) * np.where(well.within((70, 90)), 0.85, 1)[:, None]
    assert cover(well, image, 42, 118).min() > 0.93


def test_free_pipe_stays_free_beside_foam_that_is_hardly_heavier():
    well = Well((0, 0, 1, 1), MAP, fluid=(1.85, 0.39), cement=(2.4, 0.65))
    assert cover(well, impedance(well), 2, 78).max() < 0.3


def test_a_channel_of_a_second_mud_is_not_taken_for_light_cement():
    well, mud = Well((0, 0, 1, 1, 1, 1), MAP, fluid=(1.5, 0.25), cement=(3.4, 0.6)), Well((0,) * 6, fluid=(2.2, 0.4))
    image = np.where(well.within((130, 160))[:, None] & (np.arange(well.azimuths) < 8), impedance(mud), impedance(well))
    assert spans(well.case(impedance=image), "channel") == [(130, 160)]


def test_only_the_rings_that_a_collar_disturbs_are_bridged():
    well = Well((1,), MAP)
    image = read_map(well.case())
    disturbed = np.abs(well.depth[:, None] - well.collars).min(axis=1) < 0.2
    assert np.array_equal(image.read_at != np.arange(len(well.depth)), disturbed)
    assert image.in_collar.sum() > disturbed.sum()
