"""The picture of a print stays with its case, in depth with the curves."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from cemcore.domain.cases import SourceFile
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import PrintTrack, Traced
from cemcore.domain.settings import Setting
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.readers.prints.tiles import tiled
from cemcore.workspace.viewing import read_excerpt
from tests.cases import CALIBRATED, sonic_case

MARK_M = 1130


@pytest.fixture
def printed(workspace):
    """A case from a print whose paper has stretched, with a black line across it at `MARK_M`."""
    depth_m = np.interp(np.arange(4000), [0, 1000, 3999], [1000, 1100, 1199.75])
    pixels = np.full((4000, 120), 255, np.uint8)
    pixels[np.abs(depth_m - MARK_M) < 0.2] = 0
    picture = tiled(Image.fromarray(pixels), depth_m, [PrintTrack("amplitude", 10, 110, 0, 100, name="CBL")])
    case = sonic_case(files=(SourceFile("scan.tif", "1", picture=picture),))
    workspace.add_case(replace(case, channels=(replace(case.channels[0], traced=Traced(1.0)),)))
    return workspace


def tiles(workspace, window, pixel_m):
    return standard_tracks(read_excerpt(workspace, "A", window, pixel_m))[-1].tiles


def marked_m(found):
    rows = [np.asarray(Image.open(io.BytesIO(each.image)))[:, 60] for each in found]
    depths = [each.top_m + (np.arange(len(ink)) + 0.5) * each.row_m for each, ink in zip(found, rows, strict=True)]
    return np.concatenate(depths)[np.concatenate(rows) < 160].mean()


@pytest.mark.parametrize(("window", "pixel_m"), [(Interval(1120, 1140), 0.04), (Interval(1000, 1200), 0.4)])
def test_the_print_is_in_depth_at_any_zoom_in_few_tiles_and_follows_a_shift(printed, window, pixel_m):
    found = tiles(printed, window, pixel_m)
    assert len(found) <= 2
    assert marked_m(found) == pytest.approx(MARK_M, abs=pixel_m)
    printed.set_settings("A", [*CALIBRATED, Setting("sonic_shift_m", 3)])
    assert marked_m(tiles(printed, window, pixel_m)) == pytest.approx(MARK_M + 3, abs=pixel_m)


def test_the_print_leaves_only_with_its_file(printed):
    printed.add_case(sonic_case(top_m=1200, bottom_m=1250, files=(SourceFile("deeper.las", "2"),)))
    assert [each.name for each in printed.header("A").files] == ["scan.tif", "deeper.las"]
    assert tiles(printed, Interval(1120, 1140), 0.04)
    printed.remove_file("A", "scan.tif")
    assert not read_excerpt(printed, "A", Interval(1000, 1250), 0.5).prints
