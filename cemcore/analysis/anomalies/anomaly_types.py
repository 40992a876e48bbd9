"""The kinds of anomaly that can be sought: how each moves the curves, and the quantity that gives it away."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Channel
from cemcore.domain.kinds import factor
from cemcore.signals.depth import resample

POISSON = "Poisson's ratio"


@dataclass(frozen=True)
class AnomalyType:
    """`signs` and `quantities` name kinds of curve, or features. The first quantity that a case has is tested."""

    title: str
    signs: Mapping[str, int]
    quantities: tuple[str, ...]


TYPES = {
    "gas_sand": AnomalyType(
        "Gas sand", {POISSON: -1, "slowness": 1, "density": -1, "neutron": -1, "resistivity": 1}, (POISSON,)
    ),
    "fast_formation": AnomalyType(
        "Fast formation",
        {"transit_time": -1, "sonic.lead_us": 1, "amplitude": 1, "slowness": -1},
        ("transit_time", "sonic.lead_us"),
    ),
    "eccentering": AnomalyType(
        "Eccentering",
        {"eccentering": 1, "transit_time": -1, "sonic.lead_us": 1, "amplitude": -1},
        ("eccentering", "transit_time", "sonic.lead_us"),
    ),
    "channel": AnomalyType(
        "Channel", {"ultrasonic.widest_gap": 1, "ultrasonic.solid": -1, "amplitude": 1}, ("ultrasonic.widest_gap",)
    ),
}


def poissons_ratio(slowness: Channel, shear: Channel) -> Channel:
    """Compute Poisson's ratio. It is null where it would not be physical, and throughout if a unit is not known."""
    shear_factor = (factor("shear", shear.unit) or np.nan) / (factor("slowness", slowness.unit) or np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        vp_over_vs = shear_factor * resample(shear.depth_m, shear.values, slowness.depth_m) / slowness.values
        squared: Floats = vp_over_vs**2
        ratio = np.where(squared > 4 / 3, (squared - 2) / (2 * squared - 2), np.nan)
    return Channel(POISSON, "", slowness.depth_m, ratio)
