"""The free-pipe reference: the level at which unsupported pipe typically rings, which may drift with depth.

A reference that is too high makes bad cement look good, so the loudest stretch of a log sets nothing by being loud.
Poor cement that is taken for free pipe errs the other way: it lowers the grades, and gives a false top of cement.
"""

from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.signals.calibration import HEADER_SPREAD, Level, with_settings
from cemcore.signals.casing import CHART_SPREAD
from cemcore.signals.changes import weighted_quantile
from cemcore.signals.depth import LONGEST_JOINT_M, SHORTEST_JOINT_M, quantile
from cemcore.signals.expected import Expected
from cemcore.signals.rings import FULL_COVER
from cemcore.signals.sonic import SonicLog
from cemcore.signals.stretches import Stretches
from cemcore.signals.timing import EARLY_US

# From the field logs.
_BUMP = 1.4  # their free pipe has bumps of up to 1.35 times its typical level
_AS_USUAL = 0.85  # of the usual level for the casing, which their free pipe reaches and their poor cement does not
_WEAK = 0.6  # of the usual level: their poorest cement reads this much for tens of metres
_EVEN = 0.035  # the roughness of their free pipe is 0.015 to 0.035, and that of their poor cement 0.03 to 0.15
_LONG_M = 100.0  # their poor cement keeps one level for 75 m at most
_LEAST_DIP = 0.2  # their free pipe loses 0.3 to 0.4 of its amplitude at a collar
_SHOWN = 0.25  # of the collars. Tracing a print can lose half of their dips, but it makes none
_BOND_SHARE = 0.065  # their best cement reads up to this share of free pipe
_MOST_DRIFT_PER_M = 0.0002  # their free pipe drifts by up to 15% over a kilometre

# Set on our simulator.
_RINGS_PURELY = 0.95  # of the waveform is casing arrival in free pipe, and less in poor cement
_POOR_COVER = 0.6  # of the map's ring. Pipe that rings against more has a micro-annulus, and is as good as free


@dataclass(frozen=True, eq=False)
class Plateau:
    """The stretches in which a log keeps its typical loud level, and what they are taken for."""

    stretches: Mask
    level: float
    is_free: bool
    may_be_free: bool  # it is free, or nothing shows that it is not


def find_plateau(each: Stretches, measured: Mask, usual: Expected | None, in_scale: bool) -> Plateau:
    """Find the loud plateau among the measured stretches. `in_scale` says that `usual` does not rest on a gain."""
    casing = measured & ~(each.lead_us > EARLY_US) & np.isfinite(each.level)
    level = _typical(each, casing)
    if level > (usual.high if usual else 0):
        level = _under_wild_readings(each, casing, level, usual)
    stretches = casing & (np.abs(np.log(each.level / level)) < np.log(CHART_SPREAD))
    if each.total_m(stretches) < min(SHORTEST_JOINT_M, each.total_m(casing) / 2) or not stretches.any():
        return Plateau(np.zeros_like(casing), level, is_free=False, may_be_free=False)

    share = level / usual.value if usual and in_scale else np.nan
    ruled = _is_free_pipe(each, casing, stretches, level, share)
    in_doubt = ruled is None and share > _WEAK and _is_uppermost(each, casing, stretches, level)
    return Plateau(stretches, level, is_free=bool(ruled), may_be_free=bool(ruled or in_doubt))


def _is_free_pipe(each: Stretches, casing: Mask, stretches: Mask, level: float, share: float) -> bool | None:
    """Rule on a plateau, whose level is this share of the usual one. It is None if nothing speaks either way."""
    cover, ringing, roughness = (each.usual(x, stretches) for x in (each.cover, each.ringing, each.roughness))
    uppermost = _is_uppermost(each, casing, stretches, level)
    likely = uppermost or roughness < _EVEN
    best = np.fmin.reduce(each.level, where=casing & (each.length_m > SHORTEST_JOINT_M), initial=level) / level
    leading_m = _leading_m(each, casing, stretches, level) * uppermost

    # The first that applies decides. A map that shows no full ring anywhere may be blind to a foamed cement.
    rulings = [
        (share > _AS_USUAL and likely, True),
        (1 - FULL_COVER < cover < _POOR_COVER and not ringing > _RINGS_PURELY, False),
        (cover <= 1 - FULL_COVER and (each.cover >= FULL_COVER).any(), True),
        (leading_m > 2 * LONGEST_JOINT_M and share > _WEAK, True),
        (leading_m > _LONG_M and best < 2 * _BOND_SHARE, True),
        (ringing < _RINGS_PURELY, False),
        (ringing >= _RINGS_PURELY and uppermost and np.isnan(share), True),
        (best < _BOND_SHARE and likely and not best * share > _BOND_SHARE * _WEAK, True),
    ]
    return next((is_free for applies, is_free in rulings if applies), None)


def _leading_m(each: Stretches, casing: Mask, stretches: Mask, level: float) -> float:
    """The unbroken length that a plateau starts with, if that is most of it and it shows collars, or else 0."""
    quieter = casing & (each.level < level / _BUMP) & (each.length_m > SHORTEST_JOINT_M)
    first_m = each.total_m(stretches & ~np.logical_or.accumulate(np.logical_or.accumulate(stretches) & quieter))
    return first_m if first_m > each.total_m(stretches) / 2 and each.dip(stretches, _SHOWN) > _LEAST_DIP else 0


def _is_uppermost(each: Stretches, casing: Mask, stretches: Mask, level: float) -> bool:
    """Poor cement can ring as evenly as free pipe for a while, but free pipe has no cement above it.

    Heavy mud can quieten the pipe above too. Unlike cement, it leaves the collars their full dips.
    """
    quieter = casing & ~np.logical_or.accumulate(stretches) & (each.level < level / _BUMP)
    in_mud = each.usual(each.level, quieter, 0.1) > _WEAK * level and each.dip(quieter) >= each.dip(stretches)
    return each.total_m(quieter) < LONGEST_JOINT_M or in_mud


def _typical(each: Stretches, among: Mask) -> float:
    """The level that the log keeps for longest, among those that its loudest pipe could be a bump on."""
    enough = min(SHORTEST_JOINT_M / max(each.total_m(among), SHORTEST_JOINT_M), 0.5)
    loud = among & (each.level >= each.usual(each.level, among, 1 - enough) / _BUMP)
    if not loud.any():
        return np.nan
    levels, lengths_m = each.level[loud], each.length_m[loud]
    alike = (1 - np.abs(np.log(levels[:, None] / levels)) / np.log(HEADER_SPREAD)).clip(0)
    return weighted_quantile(levels, lengths_m * alike[(alike @ lengths_m).argmax()])


def _under_wild_readings(each: Stretches, casing: Mask, level: float, usual: Expected | None) -> float:
    """A level that is too loud for the casing is a high gain, unless quieter pipe makes the better free pipe."""
    rest = casing & (each.level < level / CHART_SPREAD)
    lower = _typical(each, rest)
    loud, below = casing & ~rest, rest & (each.level > lower / CHART_SPREAD)
    # At the top of its range a tool cannot show the collars.
    saturated = np.isclose(each.usual(each.roughness, loud), 0) or (usual is not None and level < _BUMP * usual.high)
    is_wild = each.dip(below) > _LEAST_DIP and not each.dip(loud) > _LEAST_DIP / 2 and not saturated
    outlasted = each.total_m(below) > 2 * each.total_m(loud) and each.usual(each.roughness, below) < _EVEN
    if usual is None:
        return lower if is_wild else level
    is_burst = each.total_m(loud) < 2 * LONGEST_JOINT_M and not _is_uppermost(each, casing, loud, level)
    gives_way = is_wild or is_burst or (outlasted and lower > _AS_USUAL * usual.value)
    return lower if gives_way else level


def free_pipe(case: Case, log: SonicLog, each: Stretches, plateau: Plateau, usual: Expected | None) -> Level:
    """Take the user's value; else free pipe that the log shows; else the header's; else an assumption."""
    level = _measured(case, log, each, plateau, usual) if plateau.is_free else _unseen(case, log, plateau, usual)
    return with_settings(level, case, log, log.gauge.free_key, "user")


def _measured(case: Case, log: SonicLog, each: Stretches, plateau: Plateau, usual: Expected | None) -> Level:
    gauge, typical = log.gauge, plateau.level
    longest_m = log.depth_m[each.of_row == (each.length_m * plateau.stretches).argmax()]
    note = (
        f"The pipe typically rings at this, as at {units.format_range(longest_m[0], longest_m[-1], case.depth_unit)}."
    )
    values = typical * _drift(log, plateau.stretches[each.of_row] & log.sound, typical)
    if values.max() > HEADER_SPREAD * values.min():
        note += f" It drifts from {gauge.shown(values[0]):.3g} to {gauge.shown(values[-1]):.3g}."
    if usual and usual.origin == "header":
        note += f" {usual.basis}"
    level = Level(values, np.minimum(values, typical), np.maximum(values, typical), np.zeros(len(values), dtype=bool))
    (reference,) = level.described(gauge, gauge.free_key, "measured", note).references
    return replace(level, references=(replace(reference, value=gauge.shown(typical)),))


def _unseen(case: Case, log: SonicLog, plateau: Plateau, usual: Expected | None) -> Level:
    """The level of a log that shows no free pipe.

    A plateau that may be either poor cement or weak free pipe gives no top of cement, but it is the low end of the
    range. So a zone passes only if it would with that plateau as its free pipe.
    """
    ones, gauge = np.ones(len(log.depth_m)), log.gauge
    unnamed = gauge.kind == "millivolts" and not units.is_stated(gauge.unit)
    if usual is None or (unnamed and not plateau.level > _BOND_SHARE / 2 * usual.value):  # it may be a ratio
        return Level(ones * np.nan, ones * np.nan, ones * np.nan, ones > 0)
    if plateau.may_be_free:
        steady = f"{gauge.shown(plateau.level):.3g} {gauge.unit}".strip()
        note = f"{usual.basis} The steady {steady} at the top is taken for poor cement, but may be free pipe."
        usual = replace(usual, low=min(plateau.level, usual.low), basis=note, origin="assumed")
    elif plateau.level > HEADER_SPREAD * usual.value:
        note = "The casing sustains a higher amplitude than was expected of free pipe."
        usual = Expected(min(plateau.level, CHART_SPREAD * usual.high), usual.low, max(plateau.level, usual.high), note)
    level = Level(ones * usual.value, ones * usual.low, ones * usual.high, ones > plateau.may_be_free)
    if usual.origin == "header":
        return with_settings(level, case, log, gauge.free_key, "header")
    level = level.described(gauge, gauge.free_key, "assumed", usual.basis)
    return replace(level, references=tuple(replace(each, wanted=usual.wanted) for each in level.references))


def _drift(log: SonicLog, rows: Mask, typical: float) -> Floats:
    """The factor on the typical level at each depth: the median slope along the free pipe, and level beyond it."""
    depth, level = log.depth_m[rows], np.log(log.bridged[rows] / typical)
    blocks = min(len(depth), int((depth[-1] - depth[0]) // (_LONG_M / 2)))
    if blocks < 4:
        return np.ones(len(rows))
    at_m, held = (np.array([*map(quantile, np.array_split(each, blocks))]) for each in (depth, level))
    upper, lower = np.triu_indices(blocks, 1)
    slope = quantile((held[lower] - held[upper]) / (at_m[lower] - at_m[upper]))
    slope = np.clip(slope, -_MOST_DRIFT_PER_M, _MOST_DRIFT_PER_M)
    return np.exp(quantile(held - slope * at_m) + slope * log.depth_m.clip(depth[0], depth[-1]))
