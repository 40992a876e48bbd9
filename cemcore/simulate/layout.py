"""Where things are in a well: beds of one cement quality, the scenarios laid over them, and the collars."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import Interval, paint, runs
from cemcore.domain.scales import FIVE
from cemcore.simulate.fields import inside
from cemcore.simulate.plan import WellPlan

Fill = Literal["liquid", "gas"]
BED_COVERAGE = {1: (0.0, 0.0), 2: (0.14, 0.37), 3: (0.43, 0.57), 4: (0.63, 0.81), 5: (0.92, 1.02)}
FADE_STEP_M, FADE_COVERAGE = 4.0, 0.6
GRID_M = 0.25
CLEARANCE_M = 2.0


@dataclass(frozen=True)
class Bed(Interval):
    """A stretch whose solid coverage wanders about one value."""

    label: int
    coverage: float


@dataclass(frozen=True)
class Scenario(Interval):
    """A planted cause. A channel has a width, a bearing and a fill; a galaxy a bearing; a micro-annulus a fill."""

    cause: str
    width_deg: float | None = None
    bearing_deg: float | None = None
    fill: Fill | None = None


@dataclass(frozen=True, eq=False)
class Layout:
    beds: tuple[Bed, ...]
    scenarios: tuple[Scenario, ...]
    collars_m: Floats
    low_side_deg: float  # where the casing sags towards the wall

    def of(self, cause: str) -> list[Scenario]:
        return [scenario for scenario in self.scenarios if scenario.cause == cause]


def lay_out(plan: WellPlan, rng: Generator) -> Layout:
    beds = _faded(plan, _beds(plan, rng))
    joints_m = plan.joint_m + rng.normal(0, 0.25, int(plan.length_m / plan.joint_m * 1.2) + 2)
    collars_m = plan.top_m + joints_m.cumsum() - rng.uniform(0, 0.9) * joints_m[0]
    low_side_deg = rng.uniform(0, 360)
    scenarios = sorted(_scenarios(plan, beds, collars_m, low_side_deg, rng), key=lambda scenario: scenario.top_m)
    return Layout(tuple(beds), tuple(scenarios), collars_m[collars_m < plan.bottom_m], low_side_deg)


def _beds(plan: WellPlan, rng: Generator) -> list[Bed]:
    """Each class gets its share of the length. Free pipe comes first, and cement tends to improve with depth."""
    drawn = []
    for label in plan.classes:
        total_m = (plan.length_m - plan.dry_m) * plan.class_shares[label - 1] / sum(plan.class_shares)
        # Good cement comes in long beds, or hardly a zone would ever isolate.
        count = 1 if label == 1 else max(1, round(total_m / (plan.bed_m * (2.5 if label == 5 else 1))))
        for length_m in total_m * rng.dirichlet(np.full(count, 4.0)):
            drawn.append((-np.inf if label == 1 else rng.normal(label, 1.6), label, float(length_m)))
    beds, bottom_m = [], plan.top_m + plan.dry_m
    for _, label, length_m in sorted(drawn):
        beds.append(Bed(bottom_m, bottom_m := bottom_m + length_m, label, rng.uniform(*BED_COVERAGE[label])))
    return [replace(beds[0], top_m=plan.top_m), *beds[1:]]


def _faded(plan: WellPlan, beds: list[Bed]) -> list[Bed]:
    """Replace the top of the cement by thin beds whose coverage builds up from nothing."""
    free, steps = beds[0], round(plan.fade_m / FADE_STEP_M)
    if free.label > 1 or len(beds) == 1 or not steps:
        return beds
    edges_m = np.linspace(free.bottom_m, min(free.bottom_m + plan.fade_m, beds[-1].bottom_m - FADE_STEP_M), steps + 1)
    coverages = np.linspace(0, FADE_COVERAGE, steps + 1)[1:]
    labels = FIVE.grade(coverages, "combined")
    fade = zip(edges_m[:-1].tolist(), edges_m[1:].tolist(), labels.tolist(), coverages.tolist(), strict=True)
    return paint([*beds, *(Bed(*each) for each in fade if each[0] < each[1])])


def _scenarios(
    plan: WellPlan, beds: Sequence[Bed], collars_m: Floats, low_side_deg: float, rng: Generator
) -> list[Scenario]:
    grid_m = np.arange(plan.top_m + plan.dry_m, plan.bottom_m - GRID_M, GRID_M)
    labels = np.array([bed.label for bed in beds])[np.searchsorted([bed.bottom_m for bed in beds], grid_m)]
    placed = [Scenario(plan.top_m, plan.top_m + plan.dry_m, "bad_data")] if plan.dry_m else []

    def place(cause: str, share: float, host: Mask, lengths_m: tuple[float, float], over: str = "") -> list[Scenario]:
        """New scenarios, clear of all that are placed except those of the cause `over`."""
        free = host.copy()
        for other in placed:
            if other.cause != over:
                free &= ~_with_clearance(other, grid_m)
        return _scatter(cause, share * host.sum() * GRID_M, free, grid_m, lengths_m, rng)

    def fill(gas_share: float) -> Fill:
        return "gas" if rng.random() < gas_share else "liquid"

    anywhere = labels > 0
    placed += place("bad_data", plan.bad_data_share, anywhere, (2, 6))
    # A wide channel has no width of its own: it takes all the fluid of its bed.
    for each in place("channel", plan.wide_channel_share, np.isin(labels, (3, 4)), (7, 40)):
        placed.append(replace(each, bearing_deg=rng.uniform(0, 360), fill=fill(0.1)))
    for each in place("channel", plan.narrow_channel_share, labels == 5, (7, 45)):
        placed.append(replace(each, width_deg=rng.uniform(20, 48), bearing_deg=rng.uniform(0, 360), fill=fill(0.1)))
    for each in place("microannulus", plan.microannulus_share, labels == 5, (7, 25)):
        placed.append(replace(each, fill=fill(0.35)))
    # Collars hold the casing off the wall, so it comes nearest between them.
    mid_joint = np.abs(grid_m[:, None] - collars_m).min(axis=1) > GRID_M
    for each in place("galaxy", plan.galaxy_share, np.isin(labels, (1, 4, 5)) & mid_joint, (6, 12)):
        placed.append(replace(each, bearing_deg=rng.normal(low_side_deg, 8) % 360))
    placed += place("fast_formation", plan.fast_formation_share, labels >= 4, (5, 25), over="channel")
    placed += place("eccentering", plan.eccentering_share, anywhere, (6, 22), over="channel")
    return placed


def _scatter(
    cause: str, wanted_m: float, free: Mask, grid_m: Floats, lengths_m: tuple[float, float], rng: Generator
) -> list[Scenario]:
    """About `wanted_m` of scenarios at random in the free depths, or as much as fits."""
    found = []
    shortest, longest = (round(length_m / GRID_M) for length_m in lengths_m)
    while wanted_m > lengths_m[0] / 2:
        starts, stops = runs(free)
        room = np.where(stops - starts >= shortest, stops - starts, 0)
        if not room.any():
            break
        gap = rng.choice(len(room), p=room / room.sum())
        cells = min(rng.integers(shortest, longest + 1), room[gap], max(shortest, round(wanted_m / GRID_M)))
        top_m = float(grid_m[starts[gap] + rng.integers(room[gap] - cells + 1)])
        found.append(Scenario(top_m, top_m + int(cells) * GRID_M, cause))
        free = free & ~_with_clearance(found[-1], grid_m)
        wanted_m -= found[-1].length_m
    return found


def _with_clearance(interval: Interval, grid_m: Floats) -> Mask:
    return inside(Interval(interval.top_m - CLEARANCE_M, interval.bottom_m + CLEARANCE_M), grid_m)
