"""What a curve measures, told from its name, and the values that it can have."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from cemcore.domain.cases import SYNTHESISED, Channel, ChannelSummary


@dataclass(frozen=True)
class Kind:
    """`names` are in order of preference. `limits` are in the usual unit, and `factors` turn other units into it."""

    title: str
    names: str
    limits: tuple[float, float] = (-math.inf, math.inf)
    factors: Mapping[str, float] = field(default_factory=dict)
    logarithmic: bool = False


_PER_METRE = {"usm": 0.3048, "usecm": 0.3048}
_DENSITY = {"kgm3": 0.001, "km3": 0.001}
_PER_CENT = {"%": 0.01, "pu": 0.01, "percent": 0.01}

# The upper limits of gamma ray, density correction and photoelectric factor are those of Misra, Li and He.
KINDS = {
    "amplitude": Kind("Amplitude", "cbl amp3ft", (0, 150)),
    "transit_time": Kind("Transit time", "tt tt3ft", (150, 1200)),
    "gamma": Kind("Gamma ray", "gr ecgr sgr cgr", (0, 350)),
    "eccentering": Kind("Eccentering", "ecce"),
    "density": Kind("Bulk density", "rhob zden rhoz den", (1.2, 3.2), _DENSITY),
    "neutron": Kind("Neutron porosity", "nphi cnc tnph npor neu", (-0.1, 1), _PER_CENT),
    "slowness": Kind("Compressional slowness", "dtc dtco dt ac dt4p dtp dt24", (40, 240), _PER_METRE),
    "shear": Kind("Shear slowness", "dts dtsm acs dt4s dtsh", (60, 900), _PER_METRE),
    "resistivity": Kind(
        "Resistivity", "rt rdep rd ild lld hrd at90 rmed ilm hrm lls rsha rs rxo msfl sfl", (0.02, 20_000), {}, True
    ),
    "caliper": Kind("Caliper", "cali cal hcal", (2, 40), {"mm": 1 / 25.4, "cm": 1 / 2.54}),
    "correction": Kind("Density correction", "drho hdra zcor", (-0.12, 0.12), _DENSITY),
    "photoelectric": Kind("Photoelectric factor", "pef pe pefz", (0.5, 8)),
    "porosity": Kind("Porosity", "phie phit cpor por poro porosity", factors=_PER_CENT),
    "permeability": Kind("Permeability", "perm permeability ckhg ckhl ckvg ckvl klogh kh", (0, math.inf), {}, True),
}
_BY_NAME = {name: key for key, kind in KINDS.items() for name in kind.names.split()}


Named = TypeVar("Named", Channel, ChannelSummary)


def _mnemonic(name: str) -> str:
    """`DTC:2` and `DTC (synthesised)` are both `dtc`."""
    return re.sub(r":\d+$", "", name.removesuffix(SYNTHESISED)).casefold()


def kind_of(channel: Channel | ChannelSummary) -> str | None:
    """The key in `KINDS`. A role outranks the name."""
    if channel.width > 1:
        return None
    if channel.role:
        return channel.role if channel.role in KINDS else None
    return _BY_NAME.get(_mnemonic(channel.name)) or ("resistivity" if channel.unit[:3].lower() == "ohm" else None)


def is_logarithmic(channel: Channel | ChannelSummary) -> bool:
    """Whether the curve spans decades, as resistivity does."""
    return (kind := kind_of(channel)) is not None and KINDS[kind].logarithmic


def of_kind(channels: Iterable[Named], kind: str) -> list[Named]:
    """The measured ones first, and then by the preference among names."""

    def rank(channel: Named) -> tuple[bool, bool, int]:
        name = _mnemonic(channel.name)
        return channel.name.endswith(SYNTHESISED), not channel.role, [*KINDS[kind].names.split(), name].index(name)

    return sorted((each for each in channels if kind_of(each) == kind), key=rank)


def factor(kind: str, unit: str) -> float:
    """What turns a value into the kind's usual unit."""
    plain = unicodedata.normalize("NFKC", unit).casefold().replace("\u03bc", "u")
    return KINDS[kind].factors.get(re.sub(r"[^a-z0-9%]", "", plain), 1)


def usual_limits(channel: Channel) -> tuple[float, float]:
    """In the curve's own unit. A curve that lies mostly outside them is in some other unit, and has none."""
    if (kind := kind_of(channel)) and np.isfinite(channel.values).any():
        low, high = (limit / factor(kind, channel.unit) for limit in KINDS[kind].limits)
        if low <= np.nanmedian(channel.values) <= high:
            return low, high
    return -math.inf, math.inf
