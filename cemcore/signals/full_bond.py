"""The full-bond reference. A log's own quietest stretch only widens its range, unless a map shows full rings there."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Origin, Section, in_force
from cemcore.signals.calibration import Level, casing_level, held_level, with_settings
from cemcore.signals.casing import WALL_KEYS, damped_share, wall_in
from cemcore.signals.depth import quantile, rows_in
from cemcore.signals.rings import FULL_BOND_SHARE, LIGHT_MRAYL, LOUDEST_FULL_BOND_SHARE, Rings
from cemcore.signals.slurries import find_slurries
from cemcore.signals.sonic import SonicLog

# Shares of free pipe, as rules of thumb. The simulator's slurries run from 3% for the best neat one to 12% for foam.
_NEAT_SPREAD = 1.25  # neat cement lies within this factor of the usual share
_LEAST_SHARE = 0.02  # however quiet the best of a log is, no more than this is asked of the rest
_SILENT_SHARE = 0.01  # full rings that are quieter still are no standard for the rest of the well
_RINGS_SPREAD = 1.25  # some full rings of one slurry read this much louder than its typical one
_LIGHT_SHARE, _FOAM_SHARE = 0.1, 0.12
_WALL_SHARES = (0.03, 0.08)  # as far as the casing's wall may move the usual share
_LIGHT_SOLID_MRAYL = 2.5  # a solid threshold is set lower than this only for light or foamed cement
_BED_M, _QUIETEST_M, _NEAT_BED_M = 15.0, 45.0, 30.0

# A waveform with no amplitude curve. Set on our simulator.
_FAR_DECAY = 4 / 3  # the 5 ft receiver loses from 1 to 5/3 times the decibels of the 3 ft one
_USUAL_FAR_SHARE, _LEAST_FAR_SHARE = 0.027, 0.004
_FORMATION_HEARD = 0.75  # the casing's share of the waveform is under this
_FAINT_CASING_PER_FORMATION_RMS, _FAINTNESS_POWER = 0.35, 1.5


def full_bond(case: Case, log: SonicLog, rings: Rings, free: Level, valid: Mask) -> tuple[Level, list[Section]]:
    """Take the user's or the header's value; else what full rings read; else a share of free pipe.

    Where it is only assumed and the log steps from one quiet plateau to another, the two slurries are suggested too.
    """
    gauge, shares = log.gauge, casing_level(log, valid) / free.values
    level = _at_full_rings(log, rings, free, shares, _assumed(case, log, free, shares))
    if gauge.kind == "millivolts":
        level = with_settings(level, case, log, gauge.full_key, "header")
    level = with_settings(level, case, log, gauge.full_key, "user")
    # A full bond this loud is more likely a slip of the decimal point, so it grades but cannot pass a zone alone.
    slipped = level.values > LOUDEST_FULL_BOND_SHARE * free.values
    level = replace(level, low=np.where(slipped, FULL_BOND_SHARE * free.low, level.low))

    slurries = find_slurries(log, np.where(level.assumed, shares, np.nan), free.values, _LEAST_SHARE)
    for each in slurries:
        inside = level.assumed & (log.depth_m >= each.top_m) & (log.depth_m < each.bottom_m)
        high = np.where(inside, np.fmax(level.high, gauge.amplitude(np.array(each.value))), level.high)
        widened = (one.widened(each.value) if one.origin == "assumed" else one for one in level.references)
        level = replace(level, high=high, references=tuple(widened))
    return level, slurries


def _assumed(case: Case, log: SonicLog, free: Level, shares: Floats) -> Level:
    """Each wall, and each solid threshold, has a share of its own."""
    depth, level = log.depth_m, None
    pieces = [each for key in (*WALL_KEYS, "solid_mrayl") for each in in_force(case.settings, key)]
    edges_m = sorted({-np.inf, np.inf, *(edge for each in pieces for edge in (each.top_m, each.bottom_m))})
    for top_m, bottom_m in pairwise(edges_m):
        if (inside := (depth >= top_m) & (depth < bottom_m)).any():
            own = _assumed_at(case, log, free, shares, depth[inside][0])
            own = replace(own, references=tuple(replace(x, top_m=top_m, bottom_m=bottom_m) for x in own.references))
            level = level.under(own, inside) if level else own
    assert level
    return level


def _assumed_at(case: Case, log: SonicLog, free: Level, shares: Floats, depth_m: float) -> Level:
    depth = log.depth_m
    broad = held_level(depth, shares, _BED_M)
    quietest = np.argsort(broad)[: min(rows_in(depth, _QUIETEST_M), np.isfinite(shares).sum())]
    floor = quantile(broad[quietest]) if len(quietest) > rows_in(depth, _BED_M) else np.nan

    origin: Origin = "assumed"
    neat, note = FULL_BOND_SHARE, f"{FULL_BOND_SHARE:.0%} of free pipe, as for neat cement"
    if wall := wall_in(case, depth_m):
        neat = float(np.clip(damped_share(FULL_BOND_SHARE, wall), *_WALL_SHARES))
        note = f"{neat:.1%} of free pipe, as for neat cement behind a wall of {wall:.2f} in"
    if log.gauge.kind == "attenuation":
        note = "What neat cement usually adds to free pipe"
    share, note = neat, f"{note}. Light cement damps the casing less."
    # Even the quietest cement of a log may be short of a full ring.
    low = max(float(np.fmin(floor, min(neat, FULL_BOND_SHARE))) / _NEAT_SPREAD, _LEAST_SHARE)
    # The lighter slurry is pumped first, so none lies below cement that is as quiet as neat cement.
    is_neat = np.logical_or.accumulate(held_level(depth, shares, _NEAT_BED_M) < neat * _NEAT_SPREAD)
    high = np.where(is_neat, neat * _NEAT_SPREAD, max(_LIGHT_SHARE, neat * _NEAT_SPREAD))

    solid = case.holding("solid_mrayl", depth_m)
    if log.from_waveform and (far := _far_share(log, quietest, floor)):
        share, origin, note = far
    elif solid and solid.value < _LIGHT_SOLID_MRAYL and floor > neat:
        share, high = min(floor, _FOAM_SHARE), np.full(len(depth), _FOAM_SHARE)
        note = "The solid threshold says that the cement is light, and light cement damps the casing less."
    if log.from_waveform:
        low = min(share, _USUAL_FAR_SHARE)
    level = Level(share * free.values, low * free.low, high * free.high, np.ones(len(depth), dtype=bool))
    return level.described(log.gauge, log.gauge.full_key, origin, note)


def _far_share(log: SonicLog, quietest: Ints, floor: float) -> tuple[float, Origin, str] | None:
    """No usual share holds for the 5 ft receiver, so there the log's quietest rows have a say."""
    least_neat = FULL_BOND_SHARE / _NEAT_SPREAD
    if quantile(log.ringing[quietest]) < _FORMATION_HEARD:
        faint = _FAINT_CASING_PER_FORMATION_RMS * quantile(log.formation[quietest]) / quantile(log.bridged[quietest])
        share = max(min(floor, FULL_BOND_SHARE) * faint**_FAINTNESS_POWER, FULL_BOND_SHARE**_FAR_DECAY)
        if share < min(floor, least_neat):
            note = "Under the log's lowest amplitude, where the casing arrival is still too strong for full bond."
            return share, "assumed", note
    if floor < least_neat:
        note = "The waveform sustains an amplitude this low, so full bond is no higher."
        return max(floor, _LEAST_FAR_SHARE), "measured", note
    return None


def _at_full_rings(log: SonicLog, rings: Rings, free: Level, shares: Floats, level: Level) -> Level:
    """A light lead and a neat tail each have their own level. That of the light one would flatter the other."""
    light = rings.cement_mrayl < LIGHT_MRAYL
    audible = np.where((shares > _SILENT_SHARE) | log.from_waveform, shares, np.nan)
    for slurry, among, holds in (("cement", ~light, np.ones_like(light)), ("light cement", light, light)):
        if np.isnan(share := rings.full_bond_share(audible, among)):
            continue
        note = f"What the casing reads where the map shows a full ring of {slurry}."
        typical = np.full(len(shares), share * quantile(free.values))
        own = Level(typical, typical, _RINGS_SPREAD * typical, np.zeros_like(light))
        values = np.fmin(share, rings.loudest_full_bond()) * free.values
        own = own.described(log.gauge, log.gauge.full_key, "measured", note)
        own = replace(own, values=values, low=values, high=_RINGS_SPREAD * values)
        # Where nothing was heard the assumed level is not needed, and so is not listed.
        level = level.under(own, holds | np.isnan(shares))
    return level
