"""The 5 ft waveform: a sum of wave trains, then the recorder's noise, clipping, offset and gain."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from cemcore.domain.arrays import Floats
from cemcore.domain.units import METRES_PER
from cemcore.simulate.arrivals import FAR_FT, STEEL_US_FT, Arrivals
from cemcore.simulate.fields import wander
from cemcore.simulate.plan import WellPlan

# Arrival times are rounded to this part of a sample.
OVERSAMPLING = 16
SHEAR_OVER_P = 1.75


def record_waveform(plan: WellPlan, far: Arrivals, rng: Generator) -> Floats:
    depth_m = plan.depths_m()
    khz = plan.casing_khz
    shear_us_ft = SHEAR_OVER_P * far.slowness_us_ft
    # Rock whose shear wave is slower than the fluid refracts none back.
    shear = 1.4 * far.formation * np.clip((plan.fluid_us_ft - shear_us_ft) / 40, 0, 1)
    shear_us = far.formation_us + FAR_FT * (shear_us_ft - far.slowness_us_ft)
    # A collar beyond either end of the tool echoes later the farther it is, which draws the chevrons.
    beyond_m = far.past_collar_m.clip(min=0)
    echo = 0.9 * far.casing ** (1 + beyond_m) * np.exp(-beyond_m / 4) * (beyond_m > 0)
    echo_us = far.casing_us + 2 * beyond_m / METRES_PER["ft"] * STEEL_US_FT
    # Unsupported pipe rings on long after the first cycles, unless a collar is in the way.
    ringing = 0.2 * far.casing**1.4 * np.where(beyond_m > 0, 1, 0.3)
    fluid = 0.35 * far.valid * (1 + 0.15 * wander(rng, depth_m, 3))
    fluid_us = FAR_FT * plan.fluid_us_ft + 60 + plan.lag_us + 2 * wander(rng, depth_m, 5)

    traces = rng.standard_normal((plan.rows, plan.samples), dtype=np.float32)
    traces *= 0.006 * plan.noise
    traces += _train(plan, far.casing, far.casing_us, khz, 4.0)
    traces += _train(plan, ringing, far.casing_us + 4000 / khz, khz, 12.0)
    traces += _train(plan, echo, echo_us, khz, 4.0)
    traces += _train(plan, far.formation, far.formation_us, 0.75 * khz, 3.0)
    traces += _train(plan, shear, shear_us, 0.6 * khz, 3.0)
    traces += _train(plan, fluid, fluid_us, 0.45 * khz, 1.8)
    if plan.clip is not None:
        traces.clip(-plan.clip, plan.clip, out=traces)
    traces += plan.offset
    traces *= plan.gain
    return traces


def _train(plan: WellPlan, first_peak: Floats, onset_us: Floats, khz: float, ringing_cycles: float) -> Floats:
    """One wave train per row, which swells over a few cycles and dies away. Each is cut from one tabulated train."""
    tick_us = plan.sample_us / OVERSAMPLING
    lateness = np.round((onset_us - plan.delay_us) / tick_us).astype(int)
    width = plan.samples * OVERSAMPLING
    cycles = (np.arange(-lateness.max(), width - lateness.min()) * tick_us * khz / 1000).clip(min=0)
    table = _wavelet(cycles, ringing_cycles) / _wavelet(np.linspace(0, 0.5, 50), ringing_cycles).max()
    trains = sliding_window_view(table.astype(np.float32), width)[:, ::OVERSAMPLING][lateness.max() - lateness]
    trains *= first_peak.astype(np.float32)[:, None]
    return trains


def _wavelet(cycles: Floats, ringing_cycles: float) -> Floats:
    return (1 - np.exp(-cycles / 1.2)) * np.exp(-cycles / ringing_cycles) * np.sin(2 * np.pi * cycles)
