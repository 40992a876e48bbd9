import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore.signals.fractal import box_counts, box_dimension, lacunarity


def carpet(order):
    image = np.ones((1, 1), dtype=int)
    for _ in range(order):
        image = np.kron(image, [[1, 1, 1], [1, 0, 1], [1, 1, 1]])
    return image.astype(bool)


def whole(image):
    return image, np.array([0]), np.array([len(image)])


@st.composite
def maps(draw):
    shape = draw(st.integers(1, 45)), draw(st.integers(1, 24))
    return np.random.default_rng(draw(st.integers(0, 999))).random(shape) < draw(st.sampled_from([0, 0.03, 0.5, 1]))


def test_sierpinski_carpet_has_its_known_counts_and_dimension():
    sizes = (1, 3, 9, 27, 81)
    assert box_counts(*whole(carpet(5)), sizes).tolist() == [[32768, 4096, 512, 64, 8]]
    assert box_dimension(*whole(carpet(5)), sizes)[0] == pytest.approx(1.892789, abs=1e-6)


def test_known_lacunarities():
    of_carpet = lacunarity(*whole(carpet(3)), (1, 2, 3, 9, 27), wrap=False)[0]
    assert of_carpet == pytest.approx([1.423828, 1.220086, 1.172661, 1.074327, 1], abs=1e-6)
    checkerboard = np.indices((12, 12)).sum(axis=0) % 2 == 0
    assert lacunarity(*whole(checkerboard), (1, 2, 3), wrap=False)[0] == pytest.approx([2, 1, 1.012346], abs=1e-6)


@pytest.mark.parametrize(("filled", "dimension"), [(True, 2), (False, 0)])
def test_full_and_empty_windows_are_finite(filled, dimension):
    window = whole(np.full((32, 64), filled))
    assert box_dimension(*window, (1, 2, 4, 16))[0] == pytest.approx(dimension)
    assert lacunarity(*window, (2, 16, 40), wrap=True).tolist() == [[1, 1, 1]]


@given(maps(), st.integers(0, 24))
def test_wrapped_lacunarity_ignores_rotation(image, turn):
    turned = lacunarity(*whole(np.roll(image, turn, axis=1)), (2, 3, 16), wrap=True)
    assert turned == pytest.approx(lacunarity(*whole(image), (2, 3, 16), wrap=True))


@given(maps(), st.booleans(), st.sampled_from([(1, 2, 5), (3, 16)]))
def test_every_window_matches_the_definitions(image, wrap, sizes):
    height, width = image.shape
    starts = np.arange(0, height + 1, 6)
    stops = np.minimum(starts + 19, height)
    counts, gaps = box_counts(image, starts, stops, sizes), lacunarity(image, starts, stops, sizes, wrap=wrap)
    for row, (start, stop) in enumerate(zip(starts, stops, strict=True)):
        window = image[start:stop]
        for column, size in enumerate(sizes):
            assert counts[row, column] == len({(y // size, x // size) for y, x in np.argwhere(window)})
            masses = np.array(
                [
                    window[y : y + size].take(range(x, x + size), axis=1, mode="wrap").sum()
                    for y in range(len(window) - size + 1)
                    for x in range(width if wrap else width - size + 1)
                ]
            )
            expected = (masses**2).mean() / masses.mean() ** 2 if masses.any() else 1
            assert gaps[row, column] == pytest.approx(expected)
