"""How well and how fast prints are read: those in ../shared/logs/prints, and ones drawn from the real digital logs.

    python -m benchmarks.prints [real] [altered] [drawn] [speed]

The reader was developed on these files and layouts, so every score is a development figure. The known answers of the
real prints are model-labelled: they were read off the pictures.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import psutil
from PIL import Image, ImageDraw

from cemcore import Workspace
from cemcore.domain.errors import InputError
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Zone
from cemcore.readers import LogOptions, read_log, survey_print
from tests.drawn_prints import RAINBOW, Curve, Map, Style, as_jpeg, bond_tracks, draw, scanned

LOGS = Path(__file__).parents[2] / "shared" / "logs"
FOOT_M = 0.3048
# Rows and their depths in feet.
ANCHORS = {
    "usit-75dpi": [(3841, 200), (18822, 10200)],
    "usit-100dpi": [(4839, 200), (25039, 10300)],
    "flexural-72dpi": [(3845, 200), (19109, 10800)],
    "radial-70dpi": [(2463, 200), (2463 + 3.5 * 9800, 10000)],
    "radial-liner-100dpi": [(1624, 10500), (1624 + 5 * 5500, 16000)],
    "paper-scan-1975": [(2992, 2500), (55232, 7700)],
}
# The first column of the impedance map, and the column and the rows of its legend of 18 swatches.
MAPS = {
    "usit-75dpi": (267, 284, 3374, 3524),
    "usit-100dpi": (357, 379, 4229, 4428),
    "flexural-72dpi": (257, 272, 3390, 3533),
}
LEGEND_MRAYL = [np.nan, *np.arange(0.25, 8, 0.5), 8]
# From and to in feet, and the median in mV.
MEDIANS = {
    "radial-70dpi": [(100, 1000, 48), (2500, 3100, 9.5), (5300, 6700, 27), (6880, 7220, 3)],
    "radial-liner-100dpi": [(10600, 10900, 61), (11150, 11400, 5), (13600, 15500, 7.6)],
}
# The feet that are drawn of each bond log. They hold its top of cement.
BOND_LOGS = {
    "cement/29757-CBL.las": (1000, 3600),
    "cement/33847-CBL.las": (900, 3500),
    "kansas/1044782882.las": (1500, 2850),
}
INKS = {
    "boxed": ("black", "blue", "green", "red"),
    "stacked": ("blue", "blue", "black", "green"),
    "axes": ("#1f77b4", None, "#ff7f0e", "#2ca02c"),
    "film": ("black",) * 4,
}
# A name, the style, the end of the amplitude's scale, and what is then done to the picture.
TREATMENTS = (
    ("75 dpi, 1:600", {"dpi": 75}, 100, lambda image, seed: image),
    ("100 dpi, wrapped at 50 mV, JPEG", {}, 50, lambda image, seed: as_jpeg(image, 80)),
    (
        "150 dpi, 1:500 m, JPEG",
        {"dpi": 150, "scale": 500, "unit": "m", "smooth": True},
        100,
        lambda image, seed: as_jpeg(image, 65),
    ),
    ("120 dpi, skewed scan", {"dpi": 120, "smooth": True}, 120, lambda image, seed: scanned(image, seed, 0.7, 10)),
    ("200 dpi, scan as JPEG", {"dpi": 200}, 100, lambda image, seed: as_jpeg(scanned(image, seed))),
)
# What people do to a print: a file's name, and its pages.
ALTERATIONS = {
    "resaved.jpg": lambda image: [image],
    "grey.png": lambda image: [image.convert("L")],
    "grey.jpg": lambda image: [image.convert("L")],
    "smaller.png": lambda image: [image.resize([round(0.85 * size) for size in image.size], Image.LANCZOS)],
    "larger.png": lambda image: [image.resize([round(1.3 * size) for size in image.size], Image.BICUBIC)],
    "upside down.png": lambda image: [image.rotate(180)],
    "turned.png": lambda image: [image.rotate(90, expand=True)],
    "one page.pdf": lambda image: [image],
    "numbered pages.pdf": lambda image: list(numbered_pages(image)),
}
ALTERED_WIDTHS = 9  # of the main pass that are kept
ZONE_M = 30
WRONG = {"amplitude": 1, "impedance": 0.5}  # median errors, in mV and MRayl
WRONG_M = 3


def real():
    print("Real prints, with no options")
    for name, anchors in ANCHORS.items():
        path = LOGS / "prints" / f"{name}.tif"
        survey, case = survey_print(path), read_log(path)
        section, depth_m = survey.sections[survey.main], case.channels[0].depth_m
        rows = section.top + (np.arange(len(depth_m)) + 0.5) * (section.bottom - section.top) / len(depth_m) - 0.5
        off_m = max(abs(np.interp(row, rows, depth_m) - feet * FOOT_M) for row, feet in anchors)
        found = [f"depth within {off_m:.2f} m"]
        if name in MAPS:
            found.append(f"{legend_share(path, section, case.channel('impedance').values, *MAPS[name]):.2%} of the map")
        for top, bottom, known in MEDIANS.get(name, ()):
            inside = (depth_m >= top * FOOT_M) & (depth_m <= bottom * FOOT_M)
            found.append(f"{np.nanmedian(case.channel('amplitude').values[inside]):.1f} mV for {known}")
        print(f"  {name}: {', '.join(found)}; {' '.join(each.name for each in case.channels)}", flush=True)


def legend_share(path, section, values, left, legend_column, legend_top, legend_bottom):
    """The share of the map's pixels whose value is that of the swatch with exactly their colour."""
    Image.MAX_IMAGE_PIXELS = None
    colours = np.asarray(Image.open(path))
    swatches = colours[np.linspace(legend_top, legend_bottom, 37)[1::2].astype(int), legend_column]
    table = np.full(256, np.nan)
    table[swatches] = LEGEND_MRAYL
    known = table[colours[section.top : section.bottom, left : left + values.shape[1]]]
    return np.mean((known == values) | (np.isnan(known) & np.isnan(values)))


def altered(folder):
    print("The header and the top of each real print, altered: the median error against the unaltered print")
    Image.MAX_IMAGE_PIXELS, results = None, []
    for name in ANCHORS:
        path = LOGS / "prints" / f"{name}.tif"
        survey, whole = survey_print(path), read_log(path)
        true, top = whole.channel("impedance") or whole.channel("amplitude"), survey.sections[survey.main].top
        box = (0, max(0, top - survey.width), survey.width, top + ALTERED_WIDTHS * survey.width)
        image, found = Image.open(path).crop(box).convert("RGB"), []
        for file, alter in ALTERATIONS.items():
            first, *rest = alter(image)
            first.save(folder / file, quality=60, **({"save_all": True, "append_images": rest} if rest else {}))
            try:
                error = median_error(read_log(folder / file, LogOptions(depth_unit="ft")).channel(true.role), true)
            except InputError:
                error = None
            results.append("asked" if error is None else "right" if error < WRONG[true.role] else "WRONG")
            found.append(f"{file} {'asks' if error is None else f'{error:.2f}'}")
        print(f"  {name}, in {true.unit}: {', '.join(found)}", flush=True)
    print_counts(results)


def numbered_pages(image):
    rows = round(1.2 * image.width)
    for number, top in enumerate(range(0, image.height, rows), 1):
        page = Image.new("RGB", (image.width + 40, rows + 100), "white")
        page.paste(image.crop((0, top, image.width, min(top + rows, image.height))), (20, 50))
        ImageDraw.Draw(page).text((image.width // 2, rows + 70), f"Page {number}", "black")
        yield page


def median_error(traced, true):
    known = true.values[np.rint(np.interp(traced.depth_m, true.depth_m, np.arange(len(true.depth_m)))).astype(int)]
    if known.ndim > 1:
        known = known[:, ((np.arange(traced.width) + 0.5) * true.width / traced.width).astype(int)]
    return np.nanmedian(np.abs(traced.values - known))


def print_counts(results):
    print(f"  Of {len(results)}: " + ", ".join(f"{results.count(each)} {each}" for each in ("right", "asked", "WRONG")))


def drawn(folder):
    print("Drawn prints: median error, nulls, shift of the top of cement, zones that became a pass")
    results = []
    for seed, (layout, (title, style, high, treat)) in enumerate(product(INKS, TREATMENTS)):
        file, (top, bottom) = list(BOND_LOGS.items())[seed % len(BOND_LOGS)]
        case = cut(read_log(LOGS / file), ("amplitude", "transit_time", "gamma"), top * FOOT_M, bottom * FOOT_M)
        curves = [case.channel(role).values for role in ("amplitude", "transit_time", "gamma")]
        tracks = bond_tracks(*curves, INKS[layout], high, wraps=high < 100)
        picture = treat(draw(in_unit(case, style), tracks, Style(layout, **style)).image, seed)
        results.append(read_back(f"{Path(file).stem}, {layout}, {title}", case, "amplitude", picture, style, folder))
    case = cut(read_log(LOGS / "cement" / "volve-f11b-map-fine.csv"), ("impedance",), 0, np.inf)
    legends = {"boxed": {"high": 8}, "stacked": {"high": 10}, "axes": {"high": 8, "colours": RAINBOW, "steps": 0}}
    for seed, (layout, (title, style, _, treat)) in enumerate(product(legends, TREATMENTS[::2])):
        depth = in_unit(case, style)
        impedance = Map("Acoustic Impedance", "MRayl", case.channels[0].values, **legends[layout])
        tracks = [[Curve("Tension", "lbf", 3000 + depth / 10, 0, 5000, "green")], None, impedance]
        picture = treat(draw(depth, tracks, Style(layout, **style)).image, seed)
        results.append(read_back(f"Volve map, {layout}, {title}", case, "impedance", picture, style, folder))
    print_counts(results)


def cut(case, roles, top_m, bottom_m):
    """Keep what will be drawn, and of the header only the casing's size, which the print is given too."""
    channels = [case.channel(role) for role in roles]
    rows = (channels[0].depth_m >= top_m) & (channels[0].depth_m <= bottom_m)
    channels = tuple(replace(each, depth_m=each.depth_m[rows], values=each.values[rows]) for each in channels)
    casing = Setting("casing_od_in", 9.625 if "impedance" in roles else 5.5)
    return replace(case, name="Digital", well="Digital", channels=channels, settings=(casing,), files=())


def in_unit(case, style):
    return case.channels[0].depth_m / (1 if style.get("unit") == "m" else FOOT_M)


def read_back(title, digital, role, picture, style, folder):
    path = Path(tempfile.mkdtemp(dir=folder), "print.png")
    picture.save(path, dpi=(style.get("dpi", 100),) * 2, compress_level=1)
    try:
        case = read_log(path, LogOptions(case="Print", settings=digital.settings))
    except InputError as error:
        print(f"  {title}: asks. {error}", flush=True)
        return "asked"
    true, traced = digital.channel(role), case.channel(role)
    error = median_error(traced, true)
    workspace = Workspace(path.with_name("workspace.duckdb"))
    workspace.import_logs([digital, case])
    zones = [Zone(top, top + ZONE_M) for top in np.arange(np.ceil(true.depth_m[0]), true.depth_m[-1] - ZONE_M, ZONE_M)]
    before, after = (workspace.diagnose(name, zones) for name in ("Digital", "Print"))
    tops_m = [each.top_of_cement.depth_m for each in (before, after)]
    moved_m = 0 if tops_m == [None, None] else np.inf if None in tops_m else tops_m[1] - tops_m[0]
    passes = [[each.verdict == "meets_rule" for each in found.verdicts] for found in (before, after)]
    gained = int(np.sum(np.greater(passes[1], passes[0])))
    is_right = error < WRONG[role] and abs(moved_m) <= WRONG_M and not gained
    print(
        f"  {title}: {error:.2f} {true.unit}, {np.isnan(traced.values).mean():.1%} null, {moved_m:+.0f} m, "
        f"{gained} of {len(zones)} (passes: {sum(passes[0])} digital, {sum(passes[1])} print)",
        flush=True,
    )
    return "right" if is_right else "WRONG"


def speed(folder):
    print(f"Speed on {psutil.cpu_count()} cores")
    path = LOGS / "prints" / "usit-75dpi.tif"
    shutil.copytree(LOGS / "prints", folder / "all")
    commands = {
        "cemcore import, 65,253 rows": ["cemcore", "import", path, "--db", folder / "one.duckdb"],
        "the plain script": ["benchmarks.plain_print", path],
        "cemcore import, a folder of all six": ["cemcore", "import", folder / "all", "--db", folder / "all.duckdb"],
    }
    for title, command in commands.items():
        started, cpu_s, most = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
        process = psutil.Popen([sys.executable, "-m", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                most = max(most, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.05)
        assert process.returncode == 0, title
        cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_s
        print(
            f"  {title}: {time.perf_counter() - started:.1f} s, {cpu_s:.1f} s of CPU, {most / 1e6:.0f} MB", flush=True
        )


if __name__ == "__main__":
    parts = sys.argv[1:] or ["real", "altered", "drawn", "speed"]
    with tempfile.TemporaryDirectory() as scratch:
        if "real" in parts:
            real()
        if "altered" in parts:
            altered(Path(scratch))
        if "drawn" in parts:
            drawn(Path(scratch))
        if "speed" in parts:
            speed(Path(scratch))
