"""What was planted in a simulated well. It is for scoring, and nothing that predicts may read it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cemcore.domain.intervals import runs, segments
from cemcore.domain.scales import FIVE
from cemcore.simulate.annulus import Annulus
from cemcore.simulate.fields import inside, smooth
from cemcore.simulate.layout import Layout, Scenario


@dataclass(frozen=True, eq=False)
class Truth:
    """`segments` has a row per whole metre: `top_m`, solid `coverage`, its class as `label`, and `valid`."""

    segments: pl.DataFrame
    scenarios: tuple[Scenario, ...]
    collars_m: tuple[float, ...]
    top_of_cement_m: float | None


def read_truth(layout: Layout, annulus: Annulus) -> Truth:
    """Measure the truth on the annulus as it came out, which differs from what the layout aimed at."""
    tops_m = segments(annulus.depth_m)
    segment = np.floor(annulus.depth_m).astype(int) - tops_m[0]
    coverage = np.bincount(segment, annulus.coverage) / np.bincount(segment)
    table = pl.DataFrame(
        {
            "top_m": tops_m.astype(np.int32),
            "coverage": coverage,
            "label": FIVE.grade(coverage, "combined").astype(np.int8),
            "valid": np.bincount(segment, ~annulus.valid) == 0,
        }
    )
    scenarios = tuple(_measured(each, annulus) if each.cause == "channel" else each for each in layout.scenarios)
    return Truth(table, scenarios, tuple(layout.collars_m.tolist()), _top_of_cement_m(layout, annulus))


def _measured(channel: Scenario, annulus: Annulus) -> Scenario:
    rows = inside(channel, annulus.depth_m)
    return replace(
        channel,
        width_deg=360 * float(annulus.channel[rows].mean()),
        bearing_deg=float(annulus.narrow_side_deg[rows].mean() % 360),
    )


def _top_of_cement_m(layout: Layout, annulus: Annulus) -> float | None:
    """Where the free pipe ends. A log with no free pipe, or with nothing else, has none."""
    cemented, _ = runs(smooth(annulus.coverage, annulus.depth_m, 0.5) >= FIVE.coverage_cutoffs[0])
    return float(annulus.depth_m[cemented[0]]) if layout.beds[0].label == 1 and len(cemented) else None
