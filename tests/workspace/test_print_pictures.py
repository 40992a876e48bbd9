"""The picture of a print stays with its case, in depth with the curves."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from cemcore import InputError
from cemcore.domain.cases import SourceFile
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import Layout, PrintTrack, Traced
from cemcore.domain.settings import Setting
from cemcore.figures.print_tracks import over_the_print
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.readers.prints.tiles import tiled
from cemcore.ui.import_data.prints import slurry_settings
from cemcore.workspace.viewing import read_excerpt
from tests.cases import CALIBRATED, sonic_case
from tests.small_workspace import contents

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
    printed.redraw("A", "CBL", 1140, 1150)
    printed.remove_file("A", "scan.tif")
    assert printed.redrawn("A") == []
    assert not read_excerpt(printed, "A", Interval(1000, 1250), 0.5).prints


def test_a_deleted_case_leaves_no_picture(printed):
    printed.delete_case("A")
    printed.linger(False)
    assert not [table for table in contents(printed.path) if "print1_" in table]


def test_a_curve_lies_over_its_print_in_the_unit_that_it_is_stored_in(printed):
    excerpt = printed.read_excerpt("A", Interval(1120, 1140), 0.04)
    in_db_m = replace(excerpt.case.channels[0], unit="dB/m", role="attenuation")
    excerpt = replace(excerpt, case=replace(excerpt.case, channels=(in_db_m,)))
    (axis,) = over_the_print(excerpt, 0, PrintTrack("attenuation", 10, 110, 20, 0, name="CBL", unit="dB/ft"))[0].axes
    assert (axis.left, axis.right) == (pytest.approx(20 / 0.3048), 0)


def amplitude_at(workspace, depth_m):
    channel = workspace.case("A").channel("amplitude")
    return float(channel.values[np.searchsorted(channel.depth_m, depth_m)])


def test_a_redrawn_stretch_is_graded_named_and_moved_with_its_log_and_the_trace_stays_beneath(printed):
    traced = amplitude_at(printed, 1150)
    printed.redraw("A", "CBL", 1140, 1160, [(1160, 60), (1140, 40)], "Anna")
    printed.redraw("A", "CBL", 1170, 1175, author="Bjørn")
    assert (amplitude_at(printed, 1150), np.isnan(amplitude_at(printed, 1172))) == (50, True)
    assert printed.assessment("A").features["sonic"].filter(top_m=1150)["bond_index"][0] < 0.1
    assert "CBL at 1,140–1,160 m by Anna" in printed.report_bytes("A", "html").decode()

    printed.set_settings("A", [*CALIBRATED, Setting("sonic_shift_m", 3)])
    printed.set_roles("A", {"amplitude": "CBL"})  # which writes the signals anew
    assert (amplitude_at(printed, 1153), printed.redrawn("A")[0].top_m) == (50, 1143)
    printed.redraw("A", "CBL", 1150, 1151, None)
    assert (amplitude_at(printed, 1153), len(printed.redrawn("A"))) == (traced, 1)


def test_redrawing_on_a_page_is_undone_and_not_brought_back_by_a_repeated_request(printed):
    def draw():
        page = printed.for_page("cases", "Anna", token="first")
        page.redraw("A", "CBL", 1140, 1160, [(1140, 40), (1160, 60)], "Anna", "first")

    draw()
    printed.undo_step("first", "Anna")
    draw()
    assert printed.redrawn("A") == []
    printed.redo_step("first", "Anna")
    assert amplitude_at(printed, 1150) == 50


@pytest.mark.parametrize(
    ("channel", "top_m", "points"),
    [("GR", 1140, ()), ("CBL", 5000, ()), ("CBL", 1140, [(1145, 3)]), ("CBL", 1140, [(1140, 3), (1150, np.nan)])],
)
def test_what_cannot_be_redrawn_is_refused(printed, channel, top_m, points):
    with pytest.raises(InputError):
        printed.redraw("A", channel, top_m, top_m + 10, points)


def test_a_layout_is_known_by_its_ruled_lines_and_never_brings_its_scales():
    layout = Layout((10, 200, 260, 700), (PrintTrack("amplitude", 260, 700, 0, 100, "blue"),))
    (track,) = layout.placed_on((22, 212, 273, 500, 712))
    assert (track.left, track.right, track.ink, np.isnan([track.low, track.high]).all()) == (272, 712, "blue", True)
    assert layout.placed_on((10, 200, 300, 700)) == layout.placed_on((10, 200, 700)) == ()


def test_a_lead_slurry_counts_only_above_a_depth_that_is_given():
    def confirmed(*boxes):
        return [(round(each.value, 2), each.top_m, each.bottom_m) for each in slurry_settings(*boxes)]

    assert confirmed(12.7, 15.6, None) == [(1.87, -np.inf, np.inf)]
    assert confirmed(12.7, 15.6, 2000) == [(1.52, -np.inf, 2000), (1.87, 2000, np.inf)]
