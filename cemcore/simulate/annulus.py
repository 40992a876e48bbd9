"""The ring between casing and rock: what fills it at each depth and azimuth, and the rock behind it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage
from scipy.special import ndtri

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.scales import FIVE
from cemcore.signals.ultrasonic import bodies_of
from cemcore.simulate.fields import blotches, degrees_from, inside, plateau, smooth, wander
from cemcore.simulate.layout import Layout
from cemcore.simulate.plan import WellPlan

LONGEST_PATCH_M = 3.0
# Slowness in µs/ft and gamma ray in gAPI of shale, silt, sand and porous limestone.
ROCKS = np.array([(112, 110), (96, 75), (82, 38), (67, 22)])
ROCK_SHARES, ROCK_BED_M = (0.35, 0.25, 0.25, 0.15), 9


@dataclass(frozen=True, eq=False)
class Annulus:
    """Maps are `(rows, azimuths)` and curves `(rows,)`, on the finer of the two tools' depth axes."""

    depth_m: Floats
    solid: Mask
    channel: Mask
    gas: Mask
    wet_gap: Floats  # how open a liquid micro-annulus is, from 0 to 1
    dry_gap: Floats  # likewise for gas
    standoff: Floats  # 1 where the casing is centred in the hole, 0 where it touches the wall
    narrow_side_deg: Floats
    low_side_deg: float
    slowness_us_ft: Floats
    gamma_api: Floats
    eccentering_in: Floats  # of the tool string in the casing
    collar_distance_m: Floats
    valid: Mask

    @property
    def coverage(self) -> Floats:
        return self.solid.mean(axis=1)

    def rows_at(self, depth_m: Floats) -> Ints:
        """The nearest row to each depth."""
        return np.interp(depth_m, self.depth_m, np.arange(len(self.depth_m))).round().astype(int)


def build_annulus(plan: WellPlan, layout: Layout, rng: Generator) -> Annulus:
    depth_m = plan.depths_m(min(plan.step_m, plan.ultrasonic_step_m or plan.step_m))
    rock_rng, cement_rng, map_rng = rng.spawn(3)
    slowness_us_ft, gamma_api = _formation(layout, depth_m, rock_rng)
    coverage = _coverage(plan, layout, depth_m, cement_rng)
    width_deg, narrow_side_deg, standoff = _narrow_side(layout, depth_m, coverage, cement_rng)

    ragged = 1 + 0.14 * blotches(map_rng, depth_m, plan.azimuths, 0.25, 15).clip(-2, 2)
    # Never under one azimuth each way, so that the stripe stays connected on a coarse map.
    reach_deg = np.maximum(width_deg[:, None] / 2 * ragged, 0.75 * 360 / plan.azimuths) * (width_deg > 0)[:, None]
    channel = degrees_from(narrow_side_deg, plan.azimuths) < reach_deg
    patches = _patches(np.where(width_deg > 0, np.maximum(coverage, 0.99), coverage), depth_m, plan.azimuths, map_rng)

    gas, valid = np.zeros(len(depth_m), dtype=bool), np.ones(len(depth_m), dtype=bool)
    gaps = {"liquid": np.zeros(len(depth_m)), "gas": np.zeros(len(depth_m))}
    eccentering_in = 0.03 + 0.012 * wander(cement_rng, depth_m, 3).clip(-2, 2)
    unevenness = 1 + 0.1 * wander(cement_rng, depth_m, 1.5)
    for each in layout.scenarios:
        strength = cement_rng.uniform(0.5, 1) * unevenness * plateau(each, depth_m, 1.0)
        if each.cause == "microannulus" and each.fill:
            gaps[each.fill] += strength.clip(max=1)
        elif each.cause == "eccentering":
            eccentering_in += 0.42 * strength
        elif each.cause == "bad_data":
            valid &= ~inside(each, depth_m)
        elif each.fill == "gas":
            gas |= inside(each, depth_m)
    return Annulus(
        depth_m=depth_m,
        solid=~(patches | channel),
        channel=channel,
        gas=channel & gas[:, None],
        wet_gap=gaps["liquid"],
        dry_gap=gaps["gas"],
        standoff=standoff,
        narrow_side_deg=narrow_side_deg,
        low_side_deg=layout.low_side_deg,
        slowness_us_ft=slowness_us_ft,
        gamma_api=gamma_api,
        eccentering_in=eccentering_in,
        collar_distance_m=_distance_m(depth_m, layout.collars_m),
        valid=valid,
    )


def _distance_m(depth_m: Floats, marks_m: Floats) -> Floats:
    nearest = np.searchsorted((marks_m[1:] + marks_m[:-1]) / 2, depth_m)
    return np.abs(depth_m - marks_m[nearest])


def _formation(layout: Layout, depth_m: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """Slowness and gamma ray. The rock's beds owe nothing to the cement's."""
    count = int((depth_m[-1] - depth_m[0]) / ROCK_BED_M) + 1
    beds = ROCKS[rng.choice(len(ROCKS), count + 1, p=ROCK_SHARES)] * rng.uniform(0.94, 1.06, (count + 1, 2))
    rock = beds[np.searchsorted(np.sort(rng.uniform(depth_m[0], depth_m[-1], count)), depth_m)]
    rock = smooth(rock, depth_m, 0.6)
    for each in layout.of("fast_formation"):
        tight = (rng.uniform(44, 50), rng.uniform(12, 26))
        rock[inside(each, depth_m)] = tight
    laminae = 0.8 * wander(rng, depth_m, 1.6) + 0.5 * wander(rng, depth_m, 0.4)
    slowness_us_ft = rock[:, 0] + 0.07 * (rock[:, 0] - 36) * laminae
    return slowness_us_ft, rock[:, 1] * (1 + 0.1 * laminae)


def _coverage(plan: WellPlan, layout: Layout, depth_m: Floats, rng: Generator) -> Floats:
    """The solid share that the map aims at. It drifts within a bed and can cross a cut-off."""
    bed = np.searchsorted([each.bottom_m for each in layout.beds[:-1]], depth_m)
    level = np.array([each.coverage for each in layout.beds])[bed]
    # Some contacts are sharp and others take several metres.
    gradual = (0.5 + 0.5 * wander(rng, depth_m, 15)).clip(0, 1)
    level = gradual * smooth(level, depth_m, 1.6) + (1 - gradual) * smooth(level, depth_m, 0.3)
    drift = 0.03 * wander(rng, depth_m, 4) + 0.012 * wander(rng, depth_m, 1)
    edges = (0, *FIVE.coverage_cutoffs, 1)
    coverage = (level + drift * np.minimum(1, 6 * level)).clip(edges[plan.classes[0] - 1], edges[plan.classes[-1]])
    return np.interp(coverage, edges, (0, *plan.class_cutoffs, 1)) if plan.class_cutoffs else coverage


def _narrow_side(layout: Layout, depth_m: Floats, coverage: Floats, rng: Generator) -> tuple[Floats, Floats, Floats]:
    """Channel width, bearing and stand-off. Mud stays behind, and the wall echoes, where the annulus is narrowest."""
    width_deg, bearing_deg = np.zeros(len(depth_m)), np.zeros(len(depth_m))
    standoff = 0.85 + 0.05 * wander(rng, depth_m, 6).clip(-2, 2)
    swell = 1 + 0.12 * wander(rng, depth_m, 2).clip(-2, 2)
    for each in layout.of("channel"):
        rows = inside(each, depth_m)
        width_deg[rows] = each.width_deg * swell[rows] if each.width_deg else 360 * (1 - coverage[rows]).clip(0.1, 0.6)
        bearing_deg[rows] = each.bearing_deg
    for each in layout.of("galaxy"):
        rows = inside(each, depth_m)
        along = (depth_m[rows] - each.top_m) / each.length_m
        standoff[rows] = rng.uniform(0, 0.04) + 0.28 * (2 * along - 1) ** 2
        bearing_deg[rows] = each.bearing_deg
    return width_deg, bearing_deg + 12 * wander(rng, depth_m, 5) + 2.5 * wander(rng, depth_m, 0.8), standoff


def _patches(coverage: Floats, depth_m: Floats, azimuths: int, rng: Generator) -> Mask:
    """Pockets of fluid that leave about `coverage` solid and keep to no bearing."""
    field = blotches(rng, depth_m, azimuths, 0.22, 13)
    field -= smooth(field, depth_m, 0.8)
    field -= field.mean(axis=1, keepdims=True)
    spread = np.sqrt(smooth(field.var(axis=1), depth_m, 0.3))
    fluid = field > (ndtri(coverage) * spread)[:, None]
    cemented = (coverage >= FIVE.coverage_cutoffs[1])[:, None]
    return fluid & ~_bridges(fluid & cemented, round(LONGEST_PATCH_M / (depth_m[1] - depth_m[0])))


def _bridges(fluid: Mask, longest_rows: int) -> Mask:
    """Cement across the necks of pockets that have joined up, as they would otherwise be channels nobody listed."""
    pockets = bodies_of(fluid)
    bridges = np.zeros_like(fluid)
    for number, box in enumerate(ndimage.find_objects(pockets), start=1):
        top, stop = (box[0].start, box[0].stop) if box else (0, 0)
        while stop - top > longest_rows:
            top += longest_rows // 2
            pocket = pockets[top : top + longest_rows // 2] == number
            neck = pocket.sum(axis=1).argmin()
            top += neck
            bridges[top] |= pocket[neck]
    return bridges
