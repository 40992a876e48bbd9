"""Faults of the kinds that open-hole logs have, planted in real logs at known depths."""

from dataclasses import replace

import numpy as np

from cemcore.analysis.curves import Curves
from cemcore.domain.kinds import kind_of

SHARE = 0.02  # of the rows


def washout(log, rng):
    """The pad loses the wall, and reads mud."""
    size = rng.uniform(0.5, 1)
    log["density"] -= 0.6 * size
    log["neutron"] += 0.2 * size
    log["caliper"] += 5 * size
    log["correction"] += 0.25 * size


def cycle_skip(log, rng):
    log["slowness"] += rng.uniform(40, 100)


def gamma_spike(log, rng):
    log["gamma"] += rng.uniform(100, 300)


def dropout(log, rng):
    log[rng.choice(["density", "slowness"])] *= 0


def resistivity_spike(log, rng):
    log["resistivity"] *= 10 ** rng.uniform(1.5, 3)


def noise(log, rng):
    """A burst of bad telemetry in three curves."""
    for kind, size in (("density", 0.3), ("neutron", 0.15), ("slowness", 30)):
        log[kind] += size * rng.choice([-1, 1], len(log[kind])) * rng.uniform(0.5, 1.5, len(log[kind]))


LONGEST_ROWS = {washout: 20, cycle_skip: 6, gamma_spike: 3, dropout: 10, resistivity_spike: 3, noise: 10}


def plant(curves: Curves, seed: int):
    """The channels with faults in them, and the name of the fault in each row, which is empty where there is none."""
    rng, values = np.random.default_rng(seed), curves.values.copy()
    faults = np.full(len(values), "", object)
    complete = np.isfinite(values).all(axis=1)
    while (faults != "").sum() < SHARE * complete.sum():
        fault = rng.choice(list(LONGEST_ROWS))
        top = rng.choice(np.flatnonzero(complete))
        rows = slice(top, top + rng.integers(1, LONGEST_ROWS[fault] + 1))
        if complete[rows].all() and (faults[rows] == "").all():
            absent = {kind: np.zeros_like(values[rows, 0]) for kind in ("caliper", "correction")}
            fault(absent | dict(zip(map(kind_of, curves.channels), values[rows].T, strict=True)), rng)
            faults[rows] = fault.__name__
    return [replace(each, values=column) for each, column in zip(curves.channels, values.T, strict=True)], faults
