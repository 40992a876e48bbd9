import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from cemcore.domain.cases import Case, Channel
from cemcore.figures import pictures
from cemcore.figures.charts import literal
from cemcore.figures.probe import probe_figures
from cemcore.figures.signal_tracks import Excerpt, standard_tracks
from cemcore.learning.method import Assessment
from cemcore.signals.alignment import best_shift
from cemcore.signals.reduce import envelope, raster

DEPTH_M = np.arange(10_000) * 0.1


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def test_a_reduced_curve_keeps_a_spike_of_one_sample():
    values = np.zeros(10_000)
    values[[1234, 4321]] = 9, -7
    depth_m, reduced = envelope(DEPTH_M, values, pixel_m=2)
    assert (len(depth_m), reduced.max(), reduced.min()) == (1000, 9, -7)


def test_a_gap_stays_a_gap_in_curves_and_pictures():
    depth_m = np.delete(DEPTH_M, slice(3000, 4000))
    assert np.isnan(envelope(depth_m, np.ones(9000), pixel_m=2)[1]).sum() == 1
    for pixel_m in (0.05, 2):
        top_m, bottom_m, image = raster(depth_m, np.ones((9000, 3), np.float32), pixel_m)
        blank_m = np.linspace(top_m, bottom_m, len(image))[np.isnan(image[:, 0])]
        assert np.allclose([blank_m.min(), blank_m.max()], [300, 400], atol=2.5)


def test_fine_stripes_fade_instead_of_making_moire():
    stripes = np.tile(np.array([[1], [-1]], np.float32), (5000, 4))
    assert np.abs(raster(DEPTH_M, stripes, pixel_m=2.1)[2]).max() < 0.1


def test_the_map_shows_gas_liquid_solid_and_nothing():
    png = pictures.impedance_png(np.array([[0.1, 1.5, 8, np.nan]], np.float32), np.array([2.6]), np.array([0.3]))
    gas, liquid, solid, null = pixels(png)[0].tolist()
    assert [tuple(each[:3]) for each in (gas, liquid, solid)] == [
        ImageColor.getrgb(colour) for colour in (pictures.GAS, pictures.LIQUID, pictures.BROWNS[-1])
    ]
    assert null[3] == 0


def test_a_positive_waveform_is_dark_at_any_gain_and_offset():
    trace = np.array([[-1, 0, 1]], np.float32)
    plain, loud = (
        pixels(pictures.waveform_png(trace, -1, 1)),
        pixels(pictures.waveform_png(trace * 500 + 2048, 1548, 2548)),
    )
    assert (plain == loud).all()
    assert (plain[0, 0, 0], plain[0, 2, 0]) == (255, 0)


def test_chart_labels_stay_text():
    assert literal("<b>%{x} & $a$") == "&lt;b&gt;&#37;{x} &amp; &#36;a&#36;"


def test_the_smallest_shift_that_meets_the_collars_is_suggested():
    collars_m = 1000 + 12.0 * np.arange(40)
    assert np.isclose(best_shift(collars_m[::2] - 1.7, collars_m), 1.7)
    assert best_shift(collars_m[:2], collars_m) is None
    assert best_shift(np.random.default_rng(0).uniform(1000, 1480, 40), collars_m) is None


@pytest.mark.parametrize("pixel_m", [0.05, 0.4])
@pytest.mark.parametrize("failure", [-0.35384, -2000, 16.69102])
def test_a_failed_fit_is_drawn_as_missing_and_tints_no_neighbour(failure, pixel_m):
    def drawn(value):
        mrayl = np.full((40, 8), 5, np.float32)
        mrayl[:, 0], mrayl[::2, 1] = value, value
        case = Case("A", "A", (Channel("AIBK", "MRayl", DEPTH_M[:40], mrayl, "impedance"),))
        excerpt = Excerpt(case, case.summary(), Assessment({}), pixel_m)
        return standard_tracks(excerpt)[0].picture, probe_figures(excerpt, 0)

    assert drawn(failure) == drawn(np.nan)
