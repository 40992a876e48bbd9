"""What a curve measures, told from its name, and the values that it can have."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from cemcore.domain import units
from cemcore.domain.cases import SYNTHESISED, Channel, ChannelSummary


@dataclass(frozen=True)
class Kind:
    """`names` are in order of preference. `limits` are in the usual unit, and `factors` turn other units into it."""

    title: str
    names: str
    limits: tuple[float, float] = (-math.inf, math.inf)
    factors: units.Factors = field(default_factory=dict)
    logarithmic: bool = False


# The upper limits of gamma ray, density correction and photoelectric factor are those of Misra, Li and He.
KINDS = {
    "amplitude": Kind("Amplitude", "cbl amp3ft", (0, 150), units.MILLIVOLTS),
    "transit_time": Kind("Transit time", "tt tt3ft", (150, 1200), units.MICROSECONDS),
    "gamma": Kind("Gamma ray", "gr ecgr sgr cgr", (0, 350), units.API),
    "eccentering": Kind("Eccentering", "ecce", factors=units.INCHES),
    "density": Kind("Bulk density", "rhob zden rhoz den", (1.2, 3.2), units.GRAMS_PER_CC),
    "neutron": Kind("Neutron porosity", "nphi cnc tnph npor neu", (-0.1, 1), units.FRACTION),
    "slowness": Kind("Compressional slowness", "dtc dtco dt ac dt4p dtp dt24", (40, 240), units.MICROSECONDS_PER_FOOT),
    "shear": Kind("Shear slowness", "dts dtsm acs dt4s dtsh", (60, 900), units.MICROSECONDS_PER_FOOT),
    "resistivity": Kind(
        "Resistivity",
        "rt rdep rd ild lld hrd at90 rmed ilm hrm lls rsha rs rxo msfl sfl",
        (0.02, 20_000),
        units.OHM_METRES,
        True,
    ),
    "caliper": Kind("Caliper", "cali cal hcal", (2, 40), units.INCHES),
    "correction": Kind("Density correction", "drho hdra zcor", (-0.12, 0.12), units.GRAMS_PER_CC),
    "photoelectric": Kind("Photoelectric factor", "pef pe pefz", (0.5, 8), units.BARNS_PER_ELECTRON),
    "porosity": Kind("Porosity", "phie phit cpor por poro porosity", factors=units.FRACTION),
    "permeability": Kind(
        "Permeability", "perm permeability ckhg ckhl ckvg ckvl klogh kh", (0, math.inf), units.MILLIDARCIES, True
    ),
}
_BY_NAME = {name: key for key, kind in KINDS.items() for name in kind.names.split()}


Named = TypeVar("Named", Channel, ChannelSummary)


def _mnemonic(name: str) -> str:
    """Reduce a name to its mnemonic, so that `DTC:2` and `DTC (synthesised)` are both `dtc`."""
    return re.sub(r":\d+$", "", name.removesuffix(SYNTHESISED)).casefold()


def kind_of(channel: Channel | ChannelSummary) -> str | None:
    """Find a curve's key in `KINDS` from its role or, if it has none, from its name."""
    if channel.width > 1:
        return None
    if channel.role:
        return channel.role if channel.role in KINDS else None
    return _BY_NAME.get(_mnemonic(channel.name)) or ("resistivity" if channel.unit[:3].lower() == "ohm" else None)


def is_logarithmic(channel: Channel | ChannelSummary) -> bool:
    """Tell whether the curve spans decades, as resistivity does."""
    return (kind := kind_of(channel)) is not None and KINDS[kind].logarithmic


def of_kind(channels: Iterable[Named], kind: str) -> list[Named]:
    """List the curves of one kind: the measured ones first, and then by the preference among names."""

    def rank(channel: Named) -> tuple[bool, bool, int]:
        name = _mnemonic(channel.name)
        return channel.name.endswith(SYNTHESISED), not channel.role, [*KINDS[kind].names.split(), name].index(name)

    return sorted((each for each in channels if kind_of(each) == kind), key=rank)


def factor(kind: str, unit: str) -> float | None:
    """Find what turns a value into the kind's usual unit, which a curve with no unit is taken to be in.

    It is None for a unit that is not known.
    """
    return units.factor(unit, KINDS[kind].factors) if units.is_stated(unit) else 1.0


def usual_limits(channel: Channel) -> tuple[float, float]:
    """Give a curve's limits in its own unit. One that lies mostly outside them is in another unit, and has none."""
    if (kind := kind_of(channel)) and (scale := factor(kind, channel.unit)) and np.isfinite(channel.values).any():
        low, high = (limit / scale for limit in KINDS[kind].limits)
        if low <= np.nanmedian(channel.values) <= high:
            return low, high
    return -math.inf, math.inf
