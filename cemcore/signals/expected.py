"""What the cement job should read: the impedance of its slurry, and the amplitude at full bond behind its casing.

The vendors' charts are not public, so these relations are rules of thumb. An expected value checks no scale.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import QUANTITIES, Origin, Reference, in_force
from cemcore.signals.casing import STEEL_LB_FT_PER_IN2, USUAL_WALL_IN

# Usual laboratory values of set cement, in MRayl.
_MRAYL_BY_SLURRY = {
    "slurry_density_sg": {1.0: 2.0, 1.2: 2.4, 1.5: 3.6, 1.9: 6.2, 2.3: 7.5},
    "slurry_strength_mpa": {1: 2.0, 3.5: 2.9, 7: 3.7, 21: 5.6, 35: 6.8, 50: 7.5},
}
_WEAKEST_SHARE = 0.8  # of the laboratory value. Every real map that we have reads under that value
_STRONGEST_SHARE = 1.05  # so cement is seldom much over it
_MUD_KM_S = 1.45  # the speed of sound in a mud or a brine, which times its density is its impedance

# Over 3 ft, cement takes this many dB for each MRayl, divided by the wall in inches. On a real log of 7 in casing it
# gives the 14 dB of the lead and the 24 dB of the tail.
_DB_IN_PER_MRAYL = 1.8
_WALL_BY_OD_IN = {4.5: 0.27, 7: 0.39, 9.625: 0.46, 13.375: 0.48}  # by outer diameter, for the common weights
_WALL_DOUBT = 1.2  # the factor by which a wall that is not stated may differ from the usual one
_WATER_MRAYL = 1.5

SLURRY_KEYS = tuple(_MRAYL_BY_SLURRY)
FLUID_KEYS = ("mud_mrayl", "fluid_density_sg")
WALL_KEYS = ("casing_wall_in", "casing_weight_lb_ft", "casing_od_in")
WANTED_SLURRY = "the slurry density"


@dataclass(frozen=True)
class Expected:
    """A value with its plausible range, what it rests on, and the missing fact that would narrow it."""

    value: float
    low: float
    high: float
    basis: str
    wanted: str = ""
    origin: Origin = "assumed"


def steady_stretches(
    case: Case, keys: Sequence[str], depth_m: Floats, *cuts_m: float
) -> Iterator[tuple[Interval, slice]]:
    """Cut a log wherever one of these settings changes, and at `cuts_m`. Yield each stretch with its rows."""
    edges_m = {edge for key in keys for each in in_force(case.settings, key) for edge in (each.top_m, each.bottom_m)}
    for top_m, bottom_m in pairwise(sorted({-np.inf, *edges_m, *cuts_m, np.inf})):
        first, last = np.searchsorted(depth_m, [top_m, bottom_m])
        if last > first:
            yield Interval(top_m, bottom_m), slice(first, last)


def slurry_impedance(case: Case, depth_m: float) -> Expected | None:
    """What the slurry at a depth should read, in MRayl. Given a density and a strength, the range takes in both."""
    stated = [setting for key in SLURRY_KEYS if (setting := case.holding(key, depth_m))]
    if not stated:
        return None
    values = [_looked_up(_MRAYL_BY_SLURRY[each.key], each.value) for each in stated]
    slurry = " and ".join(f"{each.value:.3g} {QUANTITIES[each.key].unit}" for each in stated)
    low, high = _WEAKEST_SHARE * min(values), _STRONGEST_SHARE * max(values)
    return Expected(float(np.mean(values)), low, high, f"a slurry of {slurry}")


def impedance_references(case: Case, depth_m: Floats) -> list[Reference]:
    """List the impedance that is expected of each slurry at these depths."""
    return [
        Reference(
            "slurry_mrayl",
            round(slurry.value, 2),
            "MRayl",
            "expected",
            f"A rule of thumb for {slurry.basis}.",
            round(slurry.low, 2),
            round(slurry.high, 2),
            where.top_m,
            where.bottom_m,
        )
        for where, rows in steady_stretches(case, SLURRY_KEYS, depth_m)
        if (slurry := slurry_impedance(case, depth_m[rows.start]))
    ]


def mud_mrayl(case: Case, depth_m: float) -> float:
    """The impedance of the fluid at a depth, as stated or as its density gives it; NaN if neither is known."""
    impedance, density = (case.holding(key, depth_m) for key in FLUID_KEYS)
    return impedance.value if impedance else density.value * _MUD_KM_S if density else np.nan


def wall_in(case: Case, depth_m: float) -> float | None:
    """The wall at a depth, as stated or as the weight and the outer diameter give it, whichever takes precedence."""
    *stated, size = (case.holding(key, depth_m) for key in WALL_KEYS)
    # What is stated beyond the depths of this size belongs to another casing.
    top_m, bottom_m = (size.top_m, size.bottom_m) if size else (-np.inf, np.inf)
    wall, weight = (each if each and top_m <= each.top_m and each.bottom_m <= bottom_m else None for each in stated)
    if wall and not (weight and size and weight.precedence > wall.precedence):
        return wall.value
    if not (weight and size) or (bore_squared := size.value**2 - 4 * weight.value / STEEL_LB_FT_PER_IN2) <= 0:
        return None
    return float(size.value - np.sqrt(bore_squared)) / 2


def full_bond_share(case: Case, depth_m: float) -> Expected | None:
    """What a full ring of the slurry at a depth leaves of the free-pipe amplitude."""
    if not (slurry := slurry_impedance(case, depth_m)):
        return None
    if wall := wall_in(case, depth_m):
        doubt, wanted, casing = 1.0, "", f"a wall of {wall:.2f} in"
    elif size := case.holding("casing_od_in", depth_m):
        wall, doubt, wanted = _looked_up(_WALL_BY_OD_IN, size.value), _WALL_DOUBT, "the casing weight"
        casing = f"the usual wall of {size.value:g} in casing"
    else:
        wall, doubt, wanted, casing = USUAL_WALL_IN, _WALL_DOUBT**2, "the casing size and weight", "a usual wall"
    # A heavy mud behind the pipe damps the free pipe too, which leaves less between the two references.
    weakest_mrayl = slurry.low - max(np.nan_to_num(mud_mrayl(case, depth_m)) - _WATER_MRAYL, 0)
    low, high = share_left(slurry.high, wall / doubt), share_left(weakest_mrayl, wall * doubt)
    return Expected(share_left(slurry.value, wall), low, high, f"{slurry.basis} behind {casing}", wanted, "expected")


def share_left(cement_mrayl: float, wall: float) -> float:
    """What a full ring of this impedance leaves of the free-pipe amplitude, behind a wall of so many inches."""
    return float(10 ** (-_DB_IN_PER_MRAYL * cement_mrayl / wall / 20))


def _looked_up(table: dict[float, float], key: float) -> float:
    return float(np.interp(key, list(table), list(table.values())))
