"""Prints are drawn from known curves and read back. Most are read in this process, to be quick."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cemcore import InputError
from cemcore.domain.cases import NO_LOG
from cemcore.readers import Anchor, LogOptions, PrintTrack, PrintUnclear, list_passes, prints, read_log
from cemcore.readers.prints import ocr, reading
from cemcore.readers.prints.depths import Grid, register
from cemcore.readers.prints.heading import stated_unit
from cemcore.readers.prints.labels import Label
from cemcore.readers.prints.names import role_named
from cemcore.readers.prints.paths import bridged
from cemcore.readers.prints.wraps import turns
from tests.drawn_prints import RAINBOW, Curve, Map, Style, as_jpeg, bond_tracks, draw, scanned
from tests.readers.small_files import said

FOOT_M = 0.3048
FEET = np.arange(2080, 2430, 0.5)
# Free pipe with a collar every 40 ft, and then cement that gets better.
AMPLITUDE = np.interp(FEET, [2080, 2230, 2260, 2430], [62, 58, 14, 2]) * (1 + 0.04 * np.sin(FEET / 3))
AMPLITUDE *= 1 - 0.4 * np.exp(-(((FEET % 40 - 20) / 2) ** 2))
TRANSIT_TIME, GAMMA = 285 + 6 * np.sin(FEET / 9), 35 + 18 * np.sin(FEET / 5)
IMPEDANCE = np.interp(FEET, [2080, 2430], [0.2, 9])[:, None] + 0.15 * np.sin(np.arange(36) / 3)
SMALL = Style(dpi=80)


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Saves a picture, and reads it without the child process."""
    monkeypatch.setattr(prints, "_in_child", lambda function, *arguments: getattr(reading, function)(*arguments))

    def run(image, name="print.png", pages=(), **options):
        image.save(tmp_path / name, **({"save_all": True, "append_images": pages, "quality": 95} if pages else {}))
        prints._last_traced.cache_clear()
        return read_log(tmp_path / name, LogOptions(**options))

    return run


def bond_print(style=SMALL, amplitude=AMPLITUDE, **pens):
    return draw(FEET, bond_tracks(amplitude, TRANSIT_TIME, GAMMA, **pens), style)


def map_print(style, **legend):
    return draw(
        FEET,
        [[Curve("Gamma Ray", "GAPI", GAMMA, 0, 150, "green")], None, Map("Impedance", "MRayl", IMPEDANCE, **legend)],
        style,
    )


def errors(case, role="amplitude", known=AMPLITUDE):
    channel = case.channel(role)
    return channel.values - np.interp(channel.depth_m / FOOT_M, FEET, known)


def is_close(case, role="amplitude", known=AMPLITUDE, within=1.5):
    return np.mean(np.abs(errors(case, role, known)) < within) > 0.9


def test_a_print_gives_channels_that_know_their_resolution_and_the_heading_is_only_offered(read):
    heading = {"Well": "Aster 4-11H", "API": "33-025-01234", "Production Casing": "7 29", "Lead slurry": "12.5 ppg"}
    case = read(bond_print(replace(SMALL, heading=heading, dpi=100)).image)
    assert (case.well, case.identity["UWI"], case.depth_unit) == ("Aster 4-11H", "33-025-01234", "ft")
    assert np.abs(np.array(case.channels[0].ends_m) - FEET[[0, -1]] * FOOT_M).max() < 0.5
    assert is_close(case, "transit_time", TRANSIT_TIME)
    assert is_close(case, "gamma", GAMMA)
    amplitude = case.channel("amplitude")
    assert amplitude.traced.doubt(np.array([5, 50])) == pytest.approx([0.06, 0.3], abs=0.01)
    assert np.nanmedian(np.abs(errors(case)[amplitude.values < 15])) < 0.08  # finer than the main curve's pixel
    assert case.settings == ()
    offers = said(case)
    assert "--set casing_od_in=7 --set casing_weight_lb_ft=29" in offers
    assert "12.5 lb/gal" in offers
    assert case.files[0].picture.tracks


@pytest.mark.slow
@pytest.mark.parametrize(
    ("style", "pens", "spoil"),
    [
        (Style("stacked"), {"inks": ("blue", "blue", "black", "green"), "high": 50, "wraps": True}, as_jpeg),
        (Style("axes"), {"inks": ("#1f77b4", None, "orange", "green"), "high": 80}, scanned),
        (Style("film", 200), {"inks": ("black",) * 4}, lambda image: scanned(image, skew=0.8, one_bit=True)),
        (SMALL, {"inks": ("black", None, "green", "red"), "shaded": True}, lambda image: image),
    ],
    ids=["wrapped", "plotted and scanned", "one ink", "shaded"],
)
def test_the_amplitude_comes_back_from_other_layouts(read, style, pens, spoil):
    assert is_close(read(spoil(bond_print(style, **pens).image)), within=2)


@pytest.mark.parametrize(
    ("layout", "legend"),
    [
        ("stacked", {"high": 8}),
        ("stacked", {"high": 4}),
        ("boxed", {"high": 8}),
        ("axes", {"high": 8, "colours": RAINBOW, "steps": 0}),
    ],
)
def test_a_map_is_read_through_its_own_legend_and_knows_where_that_ends(read, layout, legend):
    channel = read(map_print(Style(layout), **legend).image).channel("impedance")
    known = np.interp(channel.depth_m / FOOT_M, FEET, IMPEDANCE.mean(axis=1))
    inside = known < legend["high"] - 0.8
    assert np.nanmax(np.abs(channel.values.mean(axis=1) - known)[inside]) < 0.3
    assert channel.traced.saturated(channel.values[known > legend["high"] + 0.3][:-2]).all()
    assert not channel.traced.saturated(channel.values[inside & (known > 1)]).any()


def test_a_grey_copy_of_a_rainbow_map_is_not_read(read):
    with pytest.raises(PrintUnclear, match="one colour for different values"):
        read(map_print(Style("axes"), high=8, colours=RAINBOW, steps=0).image.convert("L"))


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_print_that_lies_turned_is_read(read, degrees):
    case = read(bond_print().image.rotate(degrees, expand=True))
    assert is_close(case)
    assert f"Turned anticlockwise by {360 - degrees}°" in said(case)


def test_lost_ink_and_a_second_curve_of_the_same_pen_give_nulls(read):
    lost, doubled = (FEET > 2280) & (FEET < 2320), (FEET > 2340) & (FEET < 2410)
    drawn = bond_print(Style("film"), np.where(lost, np.nan, AMPLITUDE), inks=("black", None, "green", "red"))
    left, right = drawn.columns[2]
    stray = np.column_stack([left + (right - left) * (0.65 + 0.03 * np.sin(FEET / 4)), drawn.row(FEET)])[doubled]
    ImageDraw.Draw(drawn.image).line(stray.ravel().tolist(), "black", 3)
    channel = read(drawn.image).channel("amplitude")
    feet = channel.depth_m / FOOT_M
    assert np.isnan(channel.values[(np.abs(feet - 2300) < 18) | (np.abs(feet - 2375) < 20)]).all()
    assert np.isfinite(channel.values[(feet > 2090) & (feet < 2270)]).all()


@pytest.mark.slow
def test_the_pages_of_a_pdf_are_one_pass_whether_or_not_each_has_a_header(read):
    parts = [(top <= FEET) & (bottom >= FEET) for top, bottom in ((2080, 2280), (2280, 2430))]
    style = Style(dpi=100, scale=240)
    first, second = (
        draw(FEET[each], bond_tracks(AMPLITUDE[each], TRANSIT_TIME[each], GAMMA[each]), style) for each in parts
    )
    width, height = first.image.size
    halves = [Image.new("RGB", (width, 900), "white") for _ in range(2)]
    halves[0].paste(first.image.crop((0, 0, width, 800)))
    halves[1].paste(first.image.crop((0, 800, width, height)), (0, 60))
    ImageDraw.Draw(halves[0]).text((width - 90, 870), "Page 1 of 3", "black")
    case = read(halves[0], "print.pdf", [halves[1], second.image])
    assert np.abs(np.array(case.channels[0].ends_m) - FEET[[0, -1]] * FOOT_M).max() < 0.5
    assert is_close(case)


def test_what_is_not_printed_is_asked_for_and_can_be_given(read):
    drawn = bond_print(replace(SMALL, states_unit=False))
    pen, (left, right) = ImageDraw.Draw(drawn.image), drawn.columns[2]
    pen.rectangle((0, 0, drawn.image.width, drawn.top_row - 1), "white")
    pen.rectangle((drawn.columns[1][0] + 2, 0, left - 2, drawn.image.height), "white")
    with pytest.raises(PrintUnclear, match=r"--depth-at.*--depth-unit.*--track amplitude") as caught:
        read(drawn.image)
    survey = pickle.loads(pickle.dumps(caught.value)).survey
    assert survey.sections[survey.main].top == pytest.approx(drawn.top_row, abs=2)
    given = {"depth_at": tuple(Anchor(drawn.row(feet), feet) for feet in (2100, 2400)), "depth_unit": "ft"}
    with pytest.raises(PrintUnclear, match="several inks"):
        read(drawn.image, **given, tracks=(PrintTrack("amplitude", *drawn.columns[0], 0, 100),))
    assert is_close(read(drawn.image, **given, tracks=(PrintTrack("amplitude", left, right, 0, 100, "black"),)))
    assert [each.name for each in read(drawn.image, **given, tracks=(PrintTrack("none", 0, 0, 0, 0),)).channels] == [
        NO_LOG
    ]


def test_a_scale_that_its_amplified_copy_contradicts_is_not_trusted(read):
    tracks = bond_tracks(AMPLITUDE, TRANSIT_TIME, GAMMA)
    tracks[2][0] = replace(tracks[2][0], values=AMPLITUDE / 2)  # as if the scale of 0 to 200 had been read as 0 to 100
    with pytest.raises(PrintUnclear, match="amplified copy disagrees"):
        read(draw(FEET, tracks, SMALL).image)


def test_without_the_ocr_extra_the_message_names_it_and_options_still_do(read, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    drawn = map_print(Style("stacked"), high=8)
    with pytest.raises(PrintUnclear, match=r"\.\[ocr\]"):
        read(drawn.image)
    depth_at = tuple(Anchor(drawn.row(feet), feet) for feet in (2100, 2400))
    case = read(
        drawn.image, depth_at=depth_at, depth_unit="ft", tracks=(PrintTrack("impedance", *drawn.columns[2], 0, 8),)
    )
    assert np.nanmedian(case.channel("impedance").values) == pytest.approx(np.median(IMPEDANCE), abs=0.3)


def test_other_pictures_get_a_plain_answer(read):
    noise = np.random.default_rng(0).integers(0, 255, (30, 40, 3), np.uint8)
    for picture in (Image.fromarray(noise).resize((800, 600)), Image.new("L", (1, 1)), Image.new("I;16", (900, 900))):
        with pytest.raises(InputError, match="does not look like a log"):
            read(picture)
    open_hole = [
        [Curve("Gamma Ray", "GAPI", GAMMA, 0, 150)],
        None,
        [Curve("Bulk Density", "g/cc", GAMMA / 100 + 2, 2, 3)],
    ]
    with pytest.raises(InputError, match=r"no cement track.*Bulk Density"):
        read(draw(FEET, open_hole, SMALL).image)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth_at": (Anchor(300, 2100),)}, "One depth"),
        ({"depth_at": (Anchor(300, 2400), Anchor(600, 2100))}, "greater depth"),
        ({"depth_at": (Anchor(300, 2100), Anchor(9000, 2400))}, "Its rows run from 0 to"),
        ({"tracks": (PrintTrack("amplitude", 600, 400, 0, 100),)}, "from left to right"),
        ({"tracks": (PrintTrack("amplitude", 400, 600, 5, 5),)}, "different numbers"),
        ({"tracks": (PrintTrack("amplitude", 400, 600, 0, 100, "bleu"),)}, "no colour"),
        ({"tracks": (PrintTrack("porosity", 400, 600, 0, 100),)}, "The roles are"),
        ({"depth_unit": "rows"}, "in m or ft"),
    ],
)
def test_options_that_cannot_be_right_are_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(Image.new("1", (700, 800), 1), **options)


def labelled(depths, crossed=False):
    return [Label(100 + 200 * place, depth, 8, crossed) for place, depth in enumerate(depths)]


@pytest.mark.parametrize(
    ("labels", "first_and_last"),
    [
        (labelled([5700, 5800, 3900, 6000, 6100]), [(5650, 6150)]),
        (labelled([5500, 5600, 5700, 5800, 5900, 8000, 8100, 8200]), [(5450, 6250)]),
        (labelled([1000, 1100, 1200, 1300, 1100, 1200, 1300]), [(950, 1300), (1100, 1350)]),
        (labelled([3100, 3200, 3300, 3400], crossed=True), []),
        (labelled([100, 900, 400, 2000]), []),
    ],
    ids=["a misread label", "a misread thousand", "a repeat", "a line through them", "no scale"],
)
def test_the_labels_vote(labels, first_and_last):
    found = register(Grid(np.zeros(200 * len(labels) + 1)), labels)
    assert [tuple(each.depths[[0, -1]].round()) for each in found] == first_and_last


def test_the_grid_carries_the_depth_over_stretched_paper():
    feet = np.interp(np.arange(4000), [0, 2000, 3999], [0, 410, 800])
    grid = Grid(255.0 * (np.diff(feet // 2, prepend=-1) > 0))
    assert np.abs(grid.registered([Anchor(0, 0), Anchor(3999, 800)], 0, 4000).depths - feet).max() < 0.5


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0.9, 0.95), (0.95, 1), (0, 0.05), (0.03, 0.05), (0.96, 1), (0.5, 0.96)], [0, 0, 1, 1, 0, 0]),
        ([(0.1, 0.1), (0, 0.1), (0.9, 1), (0.1, 0.9), (0.05, 0.1)], [1, 1, 0, 0, 0]),
        ([(0.8, 0.8), (0.05, 0.8), (0.05, 0.05)], [0, 0, 0]),
    ],
    ids=["out and back", "free pipe beyond the scale from the start", "a sharp top of cement"],
)
def test_a_wrap_is_told_from_good_cement(spans, expected):
    assert turns(*np.array(spans).T, np.tile([0, 0, 1], (len(spans), 1))).tolist() == expected


def test_a_curve_is_carried_under_a_line_only_a_short_way_and_not_between_specks():
    hidden, columns = np.tile(np.arange(40) == 20, (900, 1)), np.full(900, np.nan)
    columns[[*range(50), *range(100, 150), *range(500, 550), 700, 800]] = 21
    carried = bridged(columns, hidden)
    assert (carried[50:100] == 20).all()
    assert np.isnan(carried[[300, 600, 750]]).all()


def test_names_and_units_are_understood_through_small_misreadings():
    roles = {
        "3' Amplitude (mV)": "amplitude",
        "CBL": "amplitude",
        "Ampllfed .Amp (mv)": "amplified",
        "Mimimum Amplitude": "sector_min",
        "5' Amplitude": "",
        "AMPS3": "",
        "Bond Index": "",
        "Amplitude of Unflagged Wave (DB)": "",
        "3' Travel Time (usec)": "transit_time",
        "Sonic Transit Time (us/ft)": "",
    }
    assert {name: role_named(name, ("curve",)) for name in roles} == roles
    assert role_named("Cement Map with Impedance Classification (MRAY)", ("map",)) == ""
    stated = [["Depth in Feet scaled 1:240"], ["MD (m)"], ["Depth Driller 20 953'"], ["10470.0 FT", "3191.3 M"], ["M"]]
    assert [stated_unit(each) for each in stated] == ["ft", "m", "ft", None, None]


@pytest.mark.slow
def test_the_command_reads_a_folder_and_stores_nothing_of_a_print_that_is_unclear(cemcore, workspace, tmp_path):
    (folder := tmp_path / "prints").mkdir()
    bond_print().image.save(folder / "clear.tif")
    (unclear := bond_print(replace(SMALL, states_unit=False))).image.save(folder / "unclear.jpg", quality=90)
    (folder / "cut.tif").write_bytes((folder / "clear.tif").read_bytes()[:5000])
    (folder / "locked.pdf").write_bytes(b"%PDF-1.7 and no more")
    Image.new("1", (2000, 260_000)).save(folder / "huge.tif", compression="group4")
    said = cemcore("import", folder, code=1).output
    for answer in ("cut.tif: It is damaged", "PDF is damaged", "500,000,000 pixels", "unclear.jpg: It does not say"):
        assert answer in said
    assert [each.name for each in workspace.cases()] == ["clear"]
    assert workspace.case("clear").channel("amplitude").traced.resolution == pytest.approx(0.37, abs=0.01)

    left, right = unclear.columns[2]
    given = [f"--depth-at={unclear.row(feet)}={feet + 1000}" for feet in (2100, 2400)]
    cemcore("import", folder / "unclear.jpg", *given, "--depth-unit=ft", f"--track=amplitude={left}:{right},0:200,#000")
    amplitude = workspace.case("unclear").channel("amplitude")
    assert amplitude.depth_m[0] == pytest.approx(3080 * FOOT_M, abs=0.5)
    assert np.nanmedian(amplitude.values) == pytest.approx(2 * np.median(AMPLITUDE), rel=0.1)
    assert "ROW=DEPTH" in cemcore("import", folder, "--depth-at", "5", code=1).output


@pytest.mark.slow
def test_a_real_radial_print_with_touching_digits_and_a_repeat(logs):
    path = logs / "prints" / "radial-70dpi.tif"
    assert [round(each.top_m / FOOT_M, -1) for each in list_passes(path)] == [0, 9820]
    case = read_log(path)
    assert {each.role for each in case.channels} >= {"transit_time", "waveform", "sectors", "gamma", "collars"}
    amplitude = case.channel("amplitude")
    feet = amplitude.depth_m / FOOT_M
    for top, bottom, known in ((100, 1000, 48), (2500, 3100, 9.5), (5300, 6700, 27), (6880, 7220, 3)):
        assert np.nanmedian(amplitude.values[(feet > top) & (feet < bottom)]) == pytest.approx(known, abs=1.5)
    assert case.well == "Azure USA 31-15H"


@pytest.mark.slow
def test_a_real_liner_print_whose_sector_map_has_no_legend(logs, read, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    with Image.open(logs / "prints" / "radial-liner-100dpi.tif") as whole:
        case = read(whole.crop((0, 1000, whole.width, 6200)))
    amplitude, sectors = case.channel("amplitude"), case.channel("sectors").values
    feet, by_name = amplitude.depth_m / FOOT_M, {each.name: each.values for each in case.channels}
    for top, bottom, known in ((10600, 10900, 61), (11150, 11400, 5)):
        assert np.nanmedian(amplitude.values[(feet > top) & (feet < bottom)]) == pytest.approx(known, abs=1.5)
    assert np.nanmedian(np.abs(sectors.max(axis=1) - by_name["AMPMAX"])) < 3  # which its scale was not fitted to


def test_a_sector_map_without_a_legend_is_read_once_its_ends_are_given(read):
    sectors = Map("Sector Map", "mV", AMPLITUDE[:, None].repeat(8, axis=1), 100, ("black", "white"), steps=0)
    drawn = draw(FEET, [*bond_tracks(AMPLITUDE, TRANSIT_TIME, GAMMA)[1:], sectors], SMALL)
    left, right = drawn.columns[2]
    ImageDraw.Draw(drawn.image).rectangle((left + 2, drawn.top_row - 60, right - 2, drawn.top_row - 2), "white")
    assert read(drawn.image).channel("sectors") is None
    case = read(drawn.image, tracks=(PrintTrack("sectors", left, right, 0, 100),))
    channel = case.channel("sectors")
    assert np.nanmedian(np.abs(channel.values[:, 3] - np.interp(channel.depth_m / FOOT_M, FEET, AMPLITUDE))) < 1


def test_a_workspace_gives_the_next_print_of_a_layout_its_tracks_but_not_their_scales(read, workspace, tmp_path):
    def drawn_with(high, has_header):
        tracks = bond_tracks(AMPLITUDE, TRANSIT_TIME, GAMMA, ("blue", None, "green", "red"), high)
        drawn = draw(FEET, tracks, SMALL)
        left, right = drawn.columns[2]
        if not has_header:
            ImageDraw.Draw(drawn.image).rectangle((left + 2, 0, right - 2, drawn.top_row - 2), "white")
        return drawn

    first = drawn_with(100, False)
    workspace.add_case(read(first.image, tracks=(PrintTrack("amplitude", *first.columns[2], 0, 100, "blue"),)))
    drawn_with(80, False).image.save(tmp_path / "next.png")
    with pytest.raises(PrintUnclear, match=r"--track amplitude=[\d.]+:[\d.]+,LOW:HIGH,#0000ff"):
        workspace.import_log(tmp_path / "next.png")
    drawn_with(80, True).image.save(tmp_path / "named.png")
    assert is_close(workspace.read_logs([tmp_path / "named.png"])[0])  # its own header holds
