"""What real sonic logs do beyond their cement: the free pipe wanders, good bond falls silent, and the tool stands."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval
from cemcore.domain.scales import FIVE
from cemcore.simulate.fields import plateau
from cemcore.simulate.layout import Layout
from cemcore.simulate.plan import WellPlan

BUMP_AT, SAG_AT = (0.1, 0.25), (0.45, 0.75)  # where they lie, in shares of the free pipe's length
EDGE_M = 3.0
SILENT_SHARE = 0.03  # of full bond: about 0.07 mV
CABLE_LBF, CABLE_LBF_PER_M, TOOL_LBF, TENSION_NOISE_LBF = 300.0, 0.6, 250.0, 10.0


def with_field_traits(plan: WellPlan) -> WellPlan:
    """Return the plan with traits of real sonic logs drawn from its seed. Each well gets some of them."""
    rng = np.random.default_rng([plan.seed, 2])

    def sometimes(chance: float, low: float, high: float) -> float:
        value = rng.uniform(low, high)
        return value if rng.random() < chance else 0.0

    return replace(
        plan,
        drift_per_km=rng.uniform(-0.15, 0.15),
        bump=sometimes(0.4, 0.1, 0.25),
        sag=sometimes(0.3, 0.15, 0.35),
        fade_m=sometimes(0.4, 0.1, 0.4) * plan.length_m,
        lead_share=sometimes(0.35, 0.3, 0.6) if plan.slurry == "neat" else 0.0,
        silent_m=sometimes(0.25, 15, 60),
        standing_m=sometimes(0.4, 2, 12),
        has_tension=bool(rng.random() < 0.5),
    )


def casing_gain(plan: WellPlan, layout: Layout) -> Floats:
    """The factor on the casing arrival at each sonic depth, from its drift, bump, sag and silent stretch."""
    depth_m, first = plan.depths_m(), layout.beds[0]
    gain = (1 + plan.drift_per_km) ** ((depth_m - plan.top_m) / 1000)
    if first.label == 1:
        top_m = plan.top_m + plan.dry_m
        for shares, change in ((BUMP_AT, plan.bump), (SAG_AT, -plan.sag)):
            stretch = Interval(*(top_m + share * (first.bottom_m - top_m) for share in shares))
            gain *= 1 + change * plateau(stretch, depth_m, EDGE_M)
    if plan.silent_m and (good := [bed for bed in layout.beds if bed.label == FIVE.size]):
        silent = plateau(
            Interval(max(good[-1].top_m, good[-1].bottom_m - plan.silent_m), good[-1].bottom_m), depth_m, EDGE_M
        )
        for each in layout.scenarios:  # a channel or a gap leaves the casing free to ring
            silent *= 1 - plateau(each, depth_m, EDGE_M / 3)
        gain *= SILENT_SHARE ** (2 * silent - 1).clip(0)
    return gain


def standing(plan: WellPlan, channel: Channel) -> Channel:
    """Repeat, down to the end of the log, the reading from where the tool met the bottom."""
    rows = np.arange(len(channel.depth_m))
    last = np.searchsorted(channel.depth_m, plan.bottom_m - plan.standing_m)
    return replace(channel, values=channel.values[rows.clip(max=last)]) if plan.standing_m else channel


def tension(plan: WellPlan, rng: Generator) -> Channel:
    """The weight of the tool and its cable, less what rests on the bottom."""
    depth_m = plan.depths_m()
    resting = np.clip(depth_m - (plan.bottom_m - plan.standing_m), 0, 1)
    lbf = CABLE_LBF + CABLE_LBF_PER_M * depth_m - TOOL_LBF * resting + rng.normal(0, TENSION_NOISE_LBF, plan.rows)
    return Channel("TENS", "lbf", depth_m, lbf.astype(np.float32), "tension")
