"""Patterns that no detector knows, planted in simulated wells whose tools all differ."""

from dataclasses import replace

import numpy as np

from cemcore.domain.intervals import Interval
from cemcore.simulate import random_plan, simulate_well


def _turn(values, bearing):
    """The angle of each azimuth from a bearing, from -pi to pi."""
    return (np.linspace(0, 2 * np.pi, values.shape[1], endpoint=False) - bearing + np.pi) % (2 * np.pi) - np.pi


def spiral(values, z, times_us, size, phase):
    return values * (1 - 0.6 * np.exp(-((_turn(values, phase + 2 * np.pi * z / (2.5 * size)) / 0.45) ** 2)))


def rings(values, z, times_us, size, phase):
    return values * (1 + 0.25 * np.sin(phase + 2 * np.pi * z / (0.9 * size)))


def centraliser(values, z, times_us, size, phase):
    return values + 1.2 * size * np.cos(6 * _turn(values, phase)).clip(0)


def late_ringing(values, z, times_us, size, phase):
    return values + 0.25 * np.sin(phase + 2e-3 * np.pi * 30 * size * times_us) * (times_us > 600)


def stripes(values, z, times_us, size, phase):
    return values + 0.2 * np.sin(phase + 2e-3 * np.pi * 10 * times_us + 2 * np.pi * z / (1.2 * size))


def sawtooth(values, z, times_us, size, phase):
    return values + 40 * ((z[:, 0] / (2 * size) + phase) % 1 - 0.5)


def ramp(values, z, times_us, size, phase):
    return values + 90 * size * z[:, 0] / z.max()


def crosshatch(values, z, times_us, size, phase):
    return values + 1.0 * np.sin(3 * _turn(values, phase)) * np.sin(2 * np.pi * z / (1.5 * size))


def double_helix(values, z, times_us, size, phase):
    return values + 0.9 * np.sin(2 * _turn(values, phase) - 2 * np.pi * z / (3 * size))


def key_seat(values, z, times_us, size, phase):
    return values + 2.5 * np.exp(-((_turn(values, phase + 0 * z) / (0.25 * size)) ** 2))


def hum(values, z, times_us, size, phase):
    return values + 0.2 * np.sin(2e-3 * np.pi * 4 * size * times_us + 97 * phase * z**2)


def beats(values, z, times_us, size, phase):
    burst = np.exp(-(((times_us - 850) / 150) ** 2)) * np.sin(2e-3 * np.pi * 14 * times_us)
    return values + 0.5 * burst * np.cos(phase + 2 * np.pi * z / (2 * size))


def yo_yo(values, z, times_us, size, phase):
    return values + 8 * np.sin(phase + 2 * np.pi * z[:, 0] / (1.5 * size))


def notch(values, z, times_us, size, phase):
    return values - 70 * size * (1 - np.abs(2 * z[:, 0] / z.max() - 1))


def spiral_weld(values, z, times_us, size, phase):
    return values + 2.5 * (np.abs(_turn(values, phase - 2 * np.pi * z / (5 * size))) < 0.35)


def perforations(values, z, times_us, size, phase):
    holes = (np.cos(4 * _turn(values, phase)) > 0.5) & (z / size % 1 < 0.4)
    return np.where(holes, 0.2, values)


def banding(values, z, times_us, size, phase):
    return values + 1.0 * np.sign(np.sin(phase + 2 * np.pi * z / (2.5 * size)))


def dropouts(values, z, times_us, size, phase):
    return values * ((z / size + phase) % 1 > 0.35)


def chevrons(values, z, times_us, size, phase):
    zigzag_us = 150 * np.abs((z / size + phase) % 2 - 1)
    return values + 0.25 * np.sin(2e-3 * np.pi * 12 * (times_us - zigzag_us)) * (times_us > 400)


def spikes(values, z, times_us, size, phase):
    return values + 20 * ((z[:, 0] / (1.3 * size) + phase) % 1 < 0.25)


def bow(values, z, times_us, size, phase):
    return values + 30 * size * np.sin(np.pi * z[:, 0] / z.max())


TUNED_ON = {
    spiral: "impedance",
    rings: "impedance",
    centraliser: "impedance",
    late_ringing: "waveform",
    stripes: "waveform",
    sawtooth: "gamma",
    ramp: "gamma",
    crosshatch: "impedance",
    double_helix: "impedance",
    key_seat: "impedance",
    hum: "waveform",
    beats: "waveform",
    yo_yo: "transit_time",
    notch: "gamma",
}
KEPT_ASIDE = {
    spiral_weld: "impedance",
    perforations: "impedance",
    banding: "impedance",
    dropouts: "waveform",
    chevrons: "waveform",
    spikes: "amplitude",
    bow: "transit_time",
}
ROLES = TUNED_ON | KEPT_ASIDE


def planted(well, pattern, interval, size=1.0, phase=0.0):
    """Return the well with a pattern over an interval. A waveform's pattern is in first peaks of free pipe."""
    plan, channels = well.plan, []
    for channel in well.case.channels:
        if channel.role == ROLES[pattern]:
            rows = (channel.depth_m >= interval.top_m) & (channel.depth_m < interval.bottom_m)
            gain = plan.gain if channel.role == "waveform" else 1
            values, z = channel.values.copy(), channel.depth_m[rows, None] - interval.top_m
            times_us = plan.delay_us + plan.sample_us * np.arange(channel.width)
            values[rows] = gain * pattern(values[rows] / gain, z, times_us, size, phase)
            channel = replace(channel, values=values)
        channels.append(channel)
    return replace(well, case=replace(well.case, channels=tuple(channels)))


def planted_well(seed, patterns, length_m=400):
    """Return a well with each pattern at one place, 6 to 12 m long and within 20% of its usual size, and the places."""
    random = np.random.default_rng(seed)
    step_m, sample_us = random.choice([0.0762, 0.1, 0.1524, 0.25]), random.choice([2.0, 4.0, 5.0, 8.0])
    plan = random_plan(
        seed,
        name=f"Well {seed}",
        rows=round(length_m / step_m),
        step_m=step_m,
        ultrasonic_step_m=random.choice([0.05, 0.1, 0.1524, 0.3]),
        azimuths=int(random.choice([36, 60, 72, 120])),
        sample_us=sample_us,
        samples=round(1300 / sample_us),
        dry_m=0,
        has_waveform=True,
        has_ultrasonic=True,
        has_transit_time=True,
    )
    well, places = simulate_well(plan), {}
    for pattern, slot in zip(patterns, random.permutation(length_m // 25 - 1), strict=False):
        top_m = plan.top_m + 10 + 25 * slot + random.uniform(0, 5)
        places[pattern] = Interval(top_m, top_m + random.uniform(6, 12))
        well = planted(well, pattern, places[pattern], random.uniform(0.8, 1.2), random.uniform(0, 2 * np.pi))
    return well, places
