"""The sonic tool: amplitude and transit time at the 3 ft receiver, the waveform at 5 ft, and sector amplitudes."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Channel
from cemcore.simulate.annulus import Annulus
from cemcore.simulate.arrivals import FAR_FT, NEAR_FT, Arrivals, arrivals_at
from cemcore.simulate.fields import smooth, wander
from cemcore.simulate.plan import WellPlan
from cemcore.simulate.waveform import record_waveform

STUCK_LATE_US = 420.0
SETTLING_M = 8.0


def log_sonic(plan: WellPlan, annulus: Annulus, gain: Floats, rng: Generator) -> list[Channel]:
    """`gain` is a factor on the casing arrival at each depth."""
    depth_m = plan.depths_m()
    bond_rng, amplitude_rng, time_rng, waveform_rng, sector_rng = rng.spawn(5)
    # Sheath thickness, cure and the rock behind all move the amplitude a little at the same coverage.
    grip = 1 + 0.035 * wander(bond_rng, depth_m, 6) + 0.02 * wander(bond_rng, depth_m, 0.6)
    contrast = np.exp(0.22 * wander(bond_rng, depth_m, 2) + 0.12 * wander(bond_rng, depth_m, 0.3))

    def arrivals(spacing_ft: float, coverage: Floats = annulus.coverage) -> Arrivals:
        heard = arrivals_at(plan, annulus, coverage, spacing_ft, grip, contrast)
        return replace(heard, casing=gain * heard.casing)

    near = arrivals(NEAR_FT)
    channels = []
    if plan.has_amplitude:
        channels.append(Channel("CBL", "mV", depth_m, _amplitude_mv(plan, near, amplitude_rng), "amplitude"))
    if plan.has_transit_time:
        channels.append(Channel("TT", "us", depth_m, _transit_time_us(plan, near, time_rng), "transit_time"))
    if plan.has_waveform:
        channels.append(Channel("VDL", "", depth_m, record_waveform(plan, arrivals(FAR_FT), waveform_rng), "waveform"))
    if plan.sectors:
        faced = np.array([part.mean(axis=1) for part in np.array_split(annulus.solid, plan.sectors, axis=1)])
        # A sector also hears its neighbours, and no two are calibrated quite alike.
        heard = 0.6 * faced + 0.2 * (np.roll(faced, 1, axis=0) + np.roll(faced, -1, axis=0))
        sectors = [
            _amplitude_mv(plan, arrivals(NEAR_FT, each), sector_rng) * sector_rng.normal(1, 0.04) for each in heard
        ]
        channels.append(Channel("AMPS", "mV", depth_m, np.column_stack(sectors).astype(np.float32), "sectors"))
    return channels


def _in_gate(near: Arrivals) -> Floats:
    """The formation's part of the amplitude: none until it arrives within a few µs of the casing."""
    return near.formation * np.clip((near.casing_us - near.formation_us + 6) / 12, 0, 1)


def _amplitude_mv(plan: WellPlan, near: Arrivals, rng: Generator) -> Floats:
    jitter, floor = plan.noise * rng.standard_normal((2, len(near.casing)))
    peak = np.hypot(near.casing, _in_gate(near)) * (1 + 0.015 * jitter) + 0.002 * floor
    return (plan.free_pipe_mv * (peak if plan.silent_m else np.abs(peak))).astype(np.float32)


def _transit_time_us(plan: WellPlan, near: Arrivals, rng: Generator) -> Floats:
    """When the signal first crosses a fixed level. A weak first peak crosses late, and a weaker one is skipped."""
    depth_m = plan.depths_m()
    period_us = 1000 / plan.casing_khz
    level = rng.uniform(0.03, 0.06) * (1 + 0.05 * smooth(rng.standard_normal(plan.rows), depth_m, 0.2))
    skips = (near.casing < level).astype(int) + (2.5 * near.casing < level)
    stretch = np.arcsin(level / np.maximum(near.casing * 2.5**skips, level)) / (2 * np.pi)
    casing_us = near.casing_us + period_us * (skips + stretch)
    time_us = np.where(near.formation > level, np.minimum(casing_us, near.formation_us + 2), casing_us)
    time_us += 0.5 * plan.noise * rng.standard_normal(plan.rows)

    # With no signal the detector runs to the end of its window. It drifts back as the fluid level comes near.
    to_fluid_m = plan.top_m + plan.dry_m - depth_m
    late_us = STUCK_LATE_US * np.where(to_fluid_m > 0, np.clip(to_fluid_m / SETTLING_M, 0.1, 1), 1)
    return np.where(near.valid, time_us, np.median(near.casing_us) + late_us).astype(np.float32)
