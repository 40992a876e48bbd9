"""The ultrasonic tool: the impedance behind the casing, its failed fits, and the tool's eccentering.

The noise, the bias by azimuth, the streaks, the mud solids and the collars follow the map of Volve well 15/9-F-11 B.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Channel
from cemcore.domain.scales import FIVE
from cemcore.simulate.annulus import Annulus
from cemcore.simulate.fields import blotches, degrees_from, smooth, wander
from cemcore.simulate.plan import Slurry, WellPlan

GAS_MRAYL = 0.1
ROUGHNESS_MRAYL: dict[Slurry, float] = {"neat": 0.45, "light": 0.5, "foam": 0.6}
LAYERING: dict[Slurry, float] = {"neat": 0.09, "light": 0.04, "foam": 0.03}  # as a share of the impedance
FAILED_FITS = (-0.35384, 16.69102, -2000.0)
BEAM_DEG = 2.5
COLLAR_HALF_M = 0.16
STREAK_MRAYL = 0.14  # the casing's own wall reads high or low in thin lines, a joint or so long
MUD_SOLIDS_MRAYL = 2.9  # just above the cement, unless that is light


def log_ultrasonic(plan: WellPlan, annulus: Annulus, rng: Generator) -> list[Channel]:
    depth_m = plan.depths_m(plan.ultrasonic_step_m)
    rows = annulus.rows_at(depth_m)
    shape = (len(rows), plan.azimuths)
    mrayl = gaussian_filter1d(_behind_casing(plan, annulus, rows, rng), BEAM_DEG * plan.azimuths / 360, mode="wrap")

    mrayl += _tool_bias(plan, annulus, mrayl, rng)

    # Off centre, the beam meets the wall askew on two opposite sides, which read low and noisy.
    eccentering_in = annulus.eccentering_in[rows]
    sides = np.sin(np.radians(degrees_from(rng.uniform(0, 360) + 20 * wander(rng, depth_m, 10), plan.azimuths))) ** 2
    askew = eccentering_in[:, None] * sides
    on_collar = (annulus.collar_distance_m[rows] < COLLAR_HALF_M)[:, None]
    noise_mrayl = plan.noise * (0.22 + 0.04 * mrayl + 0.4 * askew) + 1.8 * on_collar
    mrayl = mrayl * (1 - 0.4 * askew) + 3 * on_collar + noise_mrayl * rng.standard_normal(shape, dtype=np.float32)
    mrayl += 0.05 * plan.noise * rng.standard_normal((len(rows), 1))

    failure_chance = 0.002 * plan.noise + 0.03 * askew + 0.25 * on_collar + 0.97 * ~annulus.valid[rows, None]
    failed = rng.random(shape, dtype=np.float32) < failure_chance
    mrayl = mrayl.clip(min=0).astype(np.float32)
    mrayl[failed] = rng.choice(rng.choice(FAILED_FITS, 2, replace=False), failed.sum(), p=(0.8, 0.2))
    held = np.flatnonzero(depth_m < plan.top_m + plan.held_m)
    if len(held):
        mrayl[held], failed[held] = mrayl[held[-1]], failed[held[-1]]

    measured_in = np.abs(eccentering_in + 0.008 * plan.noise * rng.standard_normal(len(rows)))
    channels = [
        Channel("AIBK", "MRayl", depth_m, mrayl, "impedance"),
        Channel("ECCE", "in", depth_m, measured_in.astype(np.float32), "eccentering"),
    ]
    if plan.has_flags:
        channels.append(Channel("UFLG", "", depth_m, failed.astype(np.float32), "flags"))
    return channels


def _tool_bias(plan: WellPlan, annulus: Annulus, mrayl: Floats, rng: Generator) -> Floats:
    """The low side of the pipe reads low and the other high, by more in cement, and thin streaks run along it."""
    depth_m = plan.depths_m(plan.ultrasonic_step_m)
    turn = np.radians(degrees_from(annulus.low_side_deg + 8 * wander(rng, depth_m, 40), plan.azimuths))
    bias_mrayl = plan.bias_mrayl * (1 + 0.15 * wander(rng, depth_m, 30))[:, None]
    sides = -bias_mrayl * (0.9 * np.cos(turn) + 0.25 * np.cos(2 * turn)) * np.sqrt(mrayl.clip(0) / plan.fluid_mrayl)
    return sides + STREAK_MRAYL * plan.noise * blotches(rng, depth_m, plan.azimuths, 3, 2)


def _mud_solids(plan: WellPlan, annulus: Annulus) -> Floats:
    """From 0 in clean fluid to 1 just above the first fair cement, for each row of the annulus."""
    depth_m = annulus.depth_m
    cemented = depth_m[smooth(annulus.coverage, depth_m, 1.0) >= FIVE.coverage_cutoffs[1]]
    if not (plan.mud_solids_m and len(cemented)):
        return np.zeros(len(depth_m))
    return np.interp(depth_m - cemented[0], [-plan.mud_solids_m, 0, 1], [0, 1, 0])


def _behind_casing(plan: WellPlan, annulus: Annulus, rows: Ints, rng: Generator) -> Floats:
    """What a perfect tool would read."""
    depth_m = plan.depths_m(plan.ultrasonic_step_m)

    def texture(sigma_m: float, sigma_deg: float) -> Floats:
        return blotches(rng, depth_m, plan.azimuths, sigma_m, sigma_deg)

    mottle = texture(0.4, 20)
    cement = plan.cement_mrayl_at(depth_m)[:, None] * (1 + 0.05 * wander(rng, depth_m, 8)[:, None] + 0.04 * mottle)
    cement *= 1 + LAYERING[plan.slurry] * texture(0.15, 25)
    cement += ROUGHNESS_MRAYL[plan.slurry] * texture(0.04, 2)

    # The wall's echo adds to or cancels the casing's resonance as the sheath thins, so fringes follow its thickness.
    toward_wall = np.cos(np.radians(degrees_from(annulus.narrow_side_deg[rows], plan.azimuths)))
    sheath = 1 - (1 - annulus.standoff[rows, None]) * toward_wall
    fringes = 1 + 0.72 * np.cos(2 * np.pi * np.sqrt(sheath / 0.03)) * np.exp(-((sheath / 0.36) ** 4))
    cement *= fringes

    # Liquid in a hairline gap passes most of the pulse. Gas passes none, wherever the gap is open.
    cement *= 1 - 0.15 * annulus.wet_gap[rows, None]
    debonded = 0.6 * mottle + 0.8 * texture(0.08, 5) < 5.0 * annulus.dry_gap[rows, None] ** 0.5 - 3.3
    cement[debonded & (annulus.dry_gap[rows, None] > 0)] = GAS_MRAYL

    heaviest_mrayl = min(MUD_SOLIDS_MRAYL, 0.65 * plan.fluid_mrayl + 0.35 * plan.cement_mrayl)
    solids = max(heaviest_mrayl - plan.fluid_mrayl, 0) * _mud_solids(plan, annulus)[rows, None]
    liquid = plan.fluid_mrayl + 0.05 * wander(rng, depth_m, 20)[:, None] + solids * (1 + 0.3 * texture(0.3, 30))
    fluid = np.where(annulus.gas[rows], GAS_MRAYL, liquid * fringes)
    return np.where(annulus.solid[rows], cement, fluid)
