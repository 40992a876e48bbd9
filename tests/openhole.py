"""Small simulated open-hole cases with known relations between their curves."""

import numpy as np
from scipy.signal import lfilter

from cemcore.analysis.curves import Curves
from cemcore.domain.cases import Case, Channel

TOP_M, STEP_M = 1000, 0.25
UNITS = {"GR": "gAPI", "RHOB": "g/cm3", "NPHI": "v/v", "DTC": "us/ft", "DTS": "us/ft"}


def rock(rows=800, seed=0):
    """An even bed. Its noise is related over some five rows, and DTC is a curved function of NPHI."""
    noise = lfilter([0.8], [1, -0.6], np.random.default_rng(seed).normal(size=(5, rows)))
    slowness = 90 + 4 * noise[2] + 2 * noise[2] ** 2 + 0.3 * noise[3]
    return {
        "GR": 60 + 8 * noise[0],
        "RHOB": 2.3 + 0.04 * noise[1],
        "NPHI": 0.25 + 0.03 * noise[2],
        "DTC": slowness,
        "DTS": slowness * (1.9 + 0.04 * noise[4]),
    }


def depth_of(row):
    return TOP_M + STEP_M * row


def case_of(values, name="Well", units=UNITS, **options):
    depth_m = depth_of(np.arange(len(next(iter(values.values())))))
    channels = (Channel(key, units.get(key, ""), depth_m, np.array(each, np.float32)) for key, each in values.items())
    return Case(name, name, tuple(channels), **options)


def curves_of(values):
    return Curves.of("Well", case_of(values).channels)
