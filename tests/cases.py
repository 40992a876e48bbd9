"""Small made-up cases, and the labels for them."""

from dataclasses import replace

import numpy as np

from cemcore.domain.cases import Case, Channel
from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting

CALIBRATED = (Setting("free_pipe_mv", 60), Setting("full_bond_mv", 3))


def sonic_case(name="A", top_m=1000, bottom_m=1200, **changes):
    """Free pipe in its upper half and good cement in its lower half."""
    depth_m = np.arange(top_m * 4, bottom_m * 4) / 4
    noise = np.random.default_rng(0).normal(1, 0.01, len(depth_m))
    amplitude = (np.where(depth_m < (top_m + bottom_m) / 2, 60, 3) * noise).astype(np.float32)
    return replace(
        Case(name, name, (Channel("CBL", "mV", depth_m, amplitude, "amplitude"),), settings=CALIBRATED), **changes
    )


def sonic(top_m, bottom_m, label, author="Tester", **flags):
    return Label(top_m, bottom_m, "sonic", label, author, **flags)


def spans(labels):
    return [(each.top_m, each.bottom_m, each.label) for each in labels]
