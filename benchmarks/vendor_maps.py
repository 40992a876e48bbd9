"""Grades the three impedance prints in ../shared/logs/prints, and compares them with the vendor's own bonded share.

    python benchmarks/vendor_maps.py

The prints were seen in development, so these are development figures. Their headings give the slurries' densities but
not where one ends, so the contacts here are model-labelled guesses.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from cemcore.domain.scales import FIVE
from cemcore.domain.settings import Setting
from cemcore.domain.units import METRES_PER, SPECIFIC_GRAVITY
from cemcore.learning.methods.rules import draft
from cemcore.learning.physics import assess
from cemcore.readers import read_log
from cemcore.signals.depth import Metres

PRINTS = Path(__file__).parents[2] / "shared" / "logs" / "prints"
BONDED, DEBONDED, GRID = (255, 255, 127), (0, 191, 0), (0, 0, 0)
FT = METRES_PER["ft"]


@dataclass(frozen=True)
class Sheet:
    """The vendor's track as a box of pixels, two rows with their depths in feet, and the slurries by their bottoms."""

    box: tuple[int, int, int, int]
    rows: tuple[int, int]
    depths_ft: tuple[int, int]
    slurries_ppg: dict[float, float]


SHEETS = {
    "usit-75dpi.tif": Sheet((338, 3573, 476, 19222), (3841, 18822), (200, 10200), {}),
    "usit-100dpi.tif": Sheet((450, 4530, 636, 25200), (4839, 25039), (200, 10300), {8000: 12.7, np.inf: 15.6}),
    "flexural-72dpi.tif": Sheet((393, 3610, 458, 19150), (3845, 19109), (200, 10800), {8645: 12, np.inf: 14.5}),
}


def vendor_shares(path, sheet, tops_m):
    """The share of each metre's ring that the vendor calls bonded, and that share with its micro-debonding."""
    Image.MAX_IMAGE_PIXELS = None
    pixels = np.asarray(Image.open(path).crop(sheet.box).convert("RGB"))
    depth_ft = np.polyval(np.polyfit(sheet.rows, sheet.depths_ft, 1), np.arange(sheet.box[1], sheet.box[3]))
    bonded, debonded, grid = ((pixels == colour).all(axis=2).mean(axis=1) for colour in (BONDED, DEBONDED, GRID))
    drawn, metres = np.where(grid < 0.5, 1 - grid, np.nan), Metres(depth_ft * FT, tops_m)
    return metres.mean(bonded / drawn), metres.mean((bonded + debonded) / drawn)


def graded(name, sheet):
    case = read_log(PRINTS / name)
    slurries = tuple(
        Setting("slurry_density_sg", ppg * SPECIFIC_GRAVITY["ppg"], bottom_m=bottom_ft * FT)
        for bottom_ft, ppg in sheet.slurries_ppg.items()
    )
    for job, settings in (("none", ()), ("the heading's", slurries)):
        grades = draft(assess(replace(case, settings=settings)).features, FIVE)["ultrasonic"]
        bonded, solid = vendor_shares(PRINTS / name, sheet, grades["top_m"].to_numpy())
        yield grades.select("predicted", print=pl.lit(name), slurries=pl.lit(job), bonded=bonded, solid=solid)


def summary(metres, *by):
    bad, good, bonded = pl.col("predicted") <= 2, pl.col("predicted") >= 4, pl.col("bonded").fill_nan(None)
    shares = {
        "90% bonded, graded 1 or 2": bad.filter(bonded >= 0.9),
        "90% with micro-debonding, graded 1 or 2": bad.filter(pl.col("solid").fill_nan(None) >= 0.9),
        "under 50% bonded, graded 4 or 5": good.filter(bonded < 0.5),
    }
    return metres.group_by(by, maintain_order=True).agg(
        (100 * each.mean()).round(1).alias(title) for title, each in shares.items()
    )


if __name__ == "__main__":
    rows = pl.concat(part for name, sheet in SHEETS.items() for part in graded(name, sheet))
    with pl.Config(tbl_width_chars=160):
        print(summary(rows, "print", "slurries"))
        print(summary(rows, "slurries"))
