"""Five simulated wells with the sizes and sonic class counts that Bernardini et al. (2020) give for theirs.

Their simulated team grades more strictly than the scale, so that there is something to learn from its labels.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.context import Item
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.zones import Zone
from cemcore.simulate.labelling import AUTHOR, Standard
from cemcore.simulate.plan import WellPlan
from cemcore.simulate.well import SimulatedWell, simulate_well

DEMO_CUTOFFS = (0.1, 0.52, 0.72, 0.88)
REVIEWED_CASES = ("Simulated B", "Simulated C", "Simulated E")  # the others are left for the visitor
REVIEWED_ERRORS = 12  # of each
DEMO_PLANS = (
    WellPlan(
        name="Simulated A", seed=1, top_m=2410, rows=3200, azimuths=89, class_shares=(0, 246, 186, 13, 12),
        samples=511, sample_us=4, gain=420, fluid_mrayl=2.0, cure=0.3, lag_us=10, states_free_pipe=True,
        wide_channel_share=0.5, eccentering_share=0.05,
    ),
    WellPlan(
        name="Simulated B", seed=2, top_m=1850, rows=10613, azimuths=59, class_shares=(57, 32, 243, 349, 752),
        samples=511, sample_us=3, gain=100, cure=0.6, calibration=1.04, bed_m=28,
    ),
    WellPlan(
        name="Simulated C", seed=3, top_m=3120, rows=6536, azimuths=71, class_shares=(70, 0, 150, 271, 443),
        samples=511, sample_us=2.5, delay_us=100, gain=2000, clip=1.8, casing_od_in=7, fluid_us_ft=190, cure=0.8,
        casing_khz=22, far_decay=1.25, joint_m=11.6, fast_formation_share=0.15, microannulus_share=0.04,
    ),
    WellPlan(
        name="Simulated D", seed=4, top_m=640, rows=3458, azimuths=119, class_shares=(114, 142, 167, 70, 0),
        samples=511, sample_us=4, gain=12, offset=0.2, casing_od_in=13.375, slurry="light", cure=0.7, fluid_mrayl=1.5,
        casing_khz=18, lag_us=35, noise=1.2, dry_m=30, calibration=0.95,
    ),
    WellPlan(
        name="Simulated E", seed=5, top_m=2760, rows=4926, azimuths=59, class_shares=(66, 0, 131, 21, 483),
        samples=511, sample_us=3, gain=55, clip=2.5, casing_od_in=10.75, fluid_us_ft=215, fluid_mrayl=1.9,
        far_decay=1.45, joint_m=12.8, galaxy_share=0.14, microannulus_share=0.12,
    ),
)  # fmt: skip


def demo_wells() -> list[SimulatedWell]:
    """Simulated A to E. They are the same on every call."""
    return [simulate_well(replace(plan, class_cutoffs=DEMO_CUTOFFS), Standard(DEMO_CUTOFFS)) for plan in DEMO_PLANS]


def demo_zones(plan: WellPlan) -> list[Zone]:
    """Three made-up zones of 80 m, at the same shares of every well's depth."""
    zones = {
        0.15: ("Water sand", "Prevent crossflow", "Medium"),
        0.6: ("Cap rock", "Seal the reservoir", "High"),
        0.8: ("Reservoir", "Keep oil and water apart", "High"),
    }
    tops_m = (round(plan.top_m + share * (plan.bottom_m - plan.top_m), -1) for share in zones)
    return [Zone(top_m, top_m + 80, *words) for top_m, words in zip(tops_m, zones.values(), strict=True)]


def demo_context(well: SimulatedWell) -> list[Item]:
    """Made-up formations and hardware around what was simulated. None of it changes the calibration."""
    plan, (water, cap, reservoir) = well.plan, demo_zones(well.plan)
    tops_m = {"Overburden": plan.top_m - 50, "Water sand": water.top_m, "Shale": water.bottom_m}
    tops_m |= {"Cap rock": cap.top_m, "Reservoir": reservoir.top_m}
    shoe_m, cement_m = round(plan.bottom_m + 20, -1), round(well.truth.top_of_cement_m or plan.top_m, -1)
    outer_in = next(size for size in (9.625, 13.375, 20) if size > plan.casing_od_in + 2)
    return [
        *(Item("formation", f"{name} (simulated)", top_m) for name, top_m in tops_m.items()),
        Item("casing", "Outer (simulated)", None, round(plan.top_m + 40, -1), od_in=outer_in),
        Item("casing", "Production (simulated)", None, shoe_m, od_in=plan.casing_od_in),
        Item("slurry", f"{plan.slurry.capitalize()} cement (simulated)", cement_m, shoe_m, od_in=plan.casing_od_in),
        Item("perforation", "Simulated", reservoir.bottom_m + 2, reservoir.bottom_m + 12),
        Item("planned_top", top_m=cement_m - 30),
        Item("datum", "RKB (simulated)", elevation_m=35),
        Item("fluid", "Brine (simulated)"),
        Item("pressure", pressure_bar=0),
    ]


@dataclass(frozen=True)
class ReviewedError(Interval):
    """The cause that a simulated review gives an error, with the right label if the label was at fault."""

    cause: str
    note: str
    correction: Label | None = None


def demo_review(well: SimulatedWell, errors: Iterable[Label]) -> Iterator[ReviewedError]:
    """Explain errors, each given as the label that a model missed, by what was planted there. Some have no cause."""
    segments = well.truth.segments
    tops_m, classes = segments["top_m"].to_numpy(), np.digitize(segments["coverage"], DEMO_CUTOFFS) + 1
    for error in errors:
        planted = max(well.truth.scenarios, key=error.overlap_m)
        true_classes = set(classes[(error.top_m <= tops_m) & (tops_m < error.bottom_m)].tolist())
        if len(true_classes) == 1 and error.label not in true_classes:
            correction = replace(error, label=true_classes.pop(), author=AUTHOR)
            note = f"Simulated tag: the {error.source} label was {error.label}, and is now {correction.label}."
            yield ReviewedError(error.top_m, error.bottom_m, "label_error", note, correction)
        elif error.overlap_m(planted) >= error.length_m / 2:
            yield ReviewedError(planted.top_m, planted.bottom_m, planted.cause, "Simulated tag: it was planted here.")
