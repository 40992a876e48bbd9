"""The ultrasonic tool: the impedance behind the casing, its failed fits, and the tool's eccentering."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Channel
from cemcore.simulate.annulus import Annulus
from cemcore.simulate.fields import blotches, degrees_from, wander
from cemcore.simulate.plan import Slurry, WellPlan

GAS_MRAYL = 0.1
ROUGHNESS_MRAYL: dict[Slurry, float] = {"neat": 0.45, "light": 0.5, "foam": 0.6}
FAILED_FITS = (-0.35384, 16.69102, -2000.0)
BEAM_DEG = 2.5
COLLAR_HALF_M = 0.16


def log_ultrasonic(plan: WellPlan, annulus: Annulus, rng: Generator) -> list[Channel]:
    depth_m = plan.depths_m(plan.ultrasonic_step_m)
    rows = annulus.rows_at(depth_m)
    shape = (len(rows), plan.azimuths)
    mrayl = gaussian_filter1d(_behind_casing(plan, annulus, rows, rng), BEAM_DEG * plan.azimuths / 360, mode="wrap")

    # Off centre, the beam meets the wall askew on two opposite sides, which read low and noisy.
    eccentering_in = annulus.eccentering_in[rows]
    sides = np.sin(np.radians(degrees_from(rng.uniform(0, 360) + 20 * wander(rng, depth_m, 10), plan.azimuths))) ** 2
    askew = eccentering_in[:, None] * sides
    on_collar = (annulus.collar_distance_m[rows] < COLLAR_HALF_M)[:, None]
    noise_mrayl = plan.noise * (0.17 + 0.03 * mrayl + 0.4 * askew) + 1.8 * on_collar
    mrayl = mrayl * (1 - 0.4 * askew) + 1.2 * on_collar + noise_mrayl * rng.standard_normal(shape, dtype=np.float32)
    mrayl += 0.05 * plan.noise * rng.standard_normal((len(rows), 1))

    failure_chance = 0.002 * plan.noise + 0.03 * askew + 0.25 * on_collar + 0.97 * ~annulus.valid[rows, None]
    failed = rng.random(shape, dtype=np.float32) < failure_chance
    mrayl = mrayl.clip(min=0).astype(np.float32)
    mrayl[failed] = rng.choice(rng.choice(FAILED_FITS, 2, replace=False), failed.sum(), p=(0.8, 0.2))

    measured_in = np.abs(eccentering_in + 0.008 * plan.noise * rng.standard_normal(len(rows)))
    channels = [
        Channel("AIBK", "MRayl", depth_m, mrayl, "impedance"),
        Channel("ECCE", "in", depth_m, measured_in.astype(np.float32), "eccentering"),
    ]
    if plan.has_flags:
        channels.append(Channel("UFLG", "", depth_m, failed.astype(np.float32), "flags"))
    return channels


def _behind_casing(plan: WellPlan, annulus: Annulus, rows: Ints, rng: Generator) -> Floats:
    """What a perfect tool would read."""
    depth_m = plan.depths_m(plan.ultrasonic_step_m)

    def texture(sigma_m: float, sigma_deg: float) -> Floats:
        return blotches(rng, depth_m, plan.azimuths, sigma_m, sigma_deg)

    mottle = texture(0.4, 20)
    cement = plan.cement_mrayl * (1 + 0.05 * wander(rng, depth_m, 8)[:, None] + 0.04 * mottle)
    cement += ROUGHNESS_MRAYL[plan.slurry] * texture(0.04, 2)

    # The wall's echo adds to or cancels the casing's resonance as the sheath thins, so fringes follow its thickness.
    toward_wall = np.cos(np.radians(degrees_from(annulus.narrow_side_deg[rows], plan.azimuths)))
    sheath = 1 - (1 - annulus.standoff[rows, None]) * toward_wall
    cement *= 1 + 0.72 * np.cos(2 * np.pi * np.sqrt(sheath / 0.03)) * np.exp(-((sheath / 0.36) ** 4))

    # Liquid in a hairline gap passes most of the pulse. Gas passes none, wherever the gap is open.
    cement *= 1 - 0.15 * annulus.wet_gap[rows, None]
    debonded = 0.6 * mottle + 0.8 * texture(0.08, 5) < 5.0 * annulus.dry_gap[rows, None] ** 0.5 - 3.3
    cement[debonded & (annulus.dry_gap[rows, None] > 0)] = GAS_MRAYL

    fluid = np.where(annulus.gas[rows], GAS_MRAYL, plan.fluid_mrayl + 0.05 * wander(rng, depth_m, 20)[:, None])
    return np.where(annulus.solid[rows], cement, fluid)
