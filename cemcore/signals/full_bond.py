"""The full-bond reference: typed, measured at the map's full rings, expected of the cement job, or assumed."""

from dataclasses import replace

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Section, values_at
from cemcore.signals import expected
from cemcore.signals.calibration import Level, casing_level, held_level, with_settings
from cemcore.signals.casing import USUAL_WALL_IN
from cemcore.signals.depth import SUSTAINED_M, quantile, rows_in, stretches
from cemcore.signals.expected import FLUID_KEYS, SLURRY_KEYS, WALL_KEYS, Expected, steady_stretches
from cemcore.signals.rings import FULL_BOND_SHARE, LIGHT_MRAYL, LOUDEST_FULL_BOND_SHARE, Rings
from cemcore.signals.rulings import GOOD_SHARE
from cemcore.signals.slurries import find_slurries
from cemcore.signals.sonic import SonicLog
from cemcore.signals.waveform import RINGING_PIPE

# Rules of thumb. A share is one of the free-pipe amplitude.
_SPREAD = 1.25  # full rings of one slurry read within this factor of its typical one
TOOL_FLOOR_SHARE = 0.04  # the best cement of three real logs reads no quieter, though their walls are thin
_LEAST_SHARE = 0.02  # however quiet the best of a log is, no more than this is asked of the rest
_THICK_WALL_SHARE = 0.08  # the most that is assumed of neat cement, whatever the wall
_LIGHT_SOLID_MRAYL = 2.5  # a solid threshold is set lower than this only for light or foamed cement
_QUIETEST_BEDS = 3  # of those, whose median stands for the best cement of a log
_BEYOND_BEST = 1.1  # even that may be short of a full ring, which takes up to this many times its decibels

# A waveform with no amplitude curve. Set on our simulator.
_FAR_DECAY = 1.3  # the 5 ft receiver loses about this many times the decibels of the 3 ft one
_LEAST_FAR_SHARE = 0.004
_FAINT_CASING_PER_ROCK = 0.35  # the casing's peak at full bond, over the mean amplitude of the formation's arrivals
_FAINTNESS_POWER = 1.5


def full_bond(case: Case, log: SonicLog, rings: Rings, free: Level, valid: Mask) -> tuple[Level, list[Section]]:
    """Take the user's or the header's value; else what full rings read; else what the job or a usual one would.

    Where no slurry is known and the log steps from one quiet plateau to another, two slurries are suggested too.
    """
    gauge, casing = log.gauge, casing_level(log, valid)
    slurry_mrayl = values_at(expected.impedance_references(case, log.depth_m), "slurry_mrayl", log.depth_m)
    level = _at_full_rings(log, rings, slurry_mrayl, free, casing, _of_the_job(case, log, free, casing))
    if gauge.kind == "millivolts":
        level = with_settings(level, case, log, gauge.full_key, "header")
    level = with_settings(level, case, log, gauge.full_key, "user")

    guessed = level.assumed & np.isnan(slurry_mrayl)
    slurries = find_slurries(log, np.where(guessed, casing / free.values, np.nan), free.values, _LEAST_SHARE)
    for each in slurries:
        inside = guessed & (log.depth_m >= each.top_m) & (log.depth_m < each.bottom_m)
        high = np.where(inside, np.fmax(level.high, gauge.amplitude(np.array(each.value))), level.high)
        widened = (one.widened(each.value) if one.origin == "assumed" else one for one in level.references)
        level = replace(level, high=high, references=tuple(widened))
    return level, slurries


def _of_the_job(case: Case, log: SonicLog, free: Level, casing: Floats) -> Level:
    """Give each slurry and each wall a full bond of its own, as a share of free pipe."""
    depth, (value, low, high) = log.depth_m, np.empty((3, len(casing)))
    sustained, references = held_level(depth, casing, SUSTAINED_M), []
    ragged = np.abs(np.log(casing / sustained))
    slurries = list(steady_stretches(case, SLURRY_KEYS, depth))
    # The lighter slurry is pumped first, so none lies below cement that is as quiet as neat cement.
    quietest_above = np.fmin.accumulate(held_level(depth, casing, 2 * SUSTAINED_M))

    for where, rows in steady_stretches(case, (*SLURRY_KEYS, *FLUID_KEYS, *WALL_KEYS, "solid_mrayl"), depth):
        free_level = quantile(free.values[rows])
        if job := expected.full_bond_share(case, depth[rows.start]):
            of_slurry = next(own for slurry, own in slurries if slurry.overlap_m(where))
            share = _on_this_log(job, log, sustained[of_slurry] / free_level, ragged[of_slurry])
            # The low end goes with the lowest free pipe, of which the same readings are a larger share.
            of_lowest = _on_this_log(job, log, sustained[of_slurry] / quantile(free.low[rows]), ragged[of_slurry])
            share = replace(share, low=of_lowest.low)
            high[rows] = share.high
        else:
            share = _assumed(case, log, depth[rows.start], sustained / free_level)
            neat = _SPREAD * share.value
            high[rows] = np.where(quietest_above[rows] < neat * free.values[rows], neat, share.high)
        value[rows] = share.value * free.values[rows]
        low[rows], high[rows] = np.fmin(share.low * free.low[rows], value[rows]), high[rows] * free.high[rows]
        own = Level(value[rows], low[rows], high[rows], free.assumed[rows])
        own = own.described(log.gauge, log.gauge.full_key, share.origin, share.basis)
        references += [
            replace(each, top_m=where.top_m, bottom_m=where.bottom_m, wanted=share.wanted) for each in own.references
        ]
    return Level(value, low, high, np.ones(len(depth), dtype=bool), tuple(references))


def _quietest_rows(depth_m: Floats, sustained: Floats) -> Ints:
    """The rows of the best cement among these readings. There are none if they are shorter than a bed."""
    known, bed_rows = int(np.isfinite(sustained).sum()), rows_in(depth_m, SUSTAINED_M)
    return np.argsort(sustained)[: min(known, _QUIETEST_BEDS * bed_rows) if known > bed_rows else 0]


def _on_this_log(job: Expected, log: SonicLog, shares: Floats, ragged: Floats) -> Expected:
    """Fit what is expected of the job to the tool, and to the `shares` of free pipe that its slurry sustains.

    `ragged` is how far the beds stray from those shares.
    """
    decay = _FAR_DECAY if log.from_waveform else 1
    value, low, high = job.value**decay, job.low ** (decay**2), job.high
    # Where the casing is all but silent, it is no standard for the rest.
    audible = np.where(shares > min(low / 2, _LEAST_SHARE), shares, np.nan)
    best = quantile(audible[quietest := _quietest_rows(log.depth_m, audible)])
    # Some tools have a floor, but this one has none above what it is seen to read.
    floor = float(np.fmin(best, TOOL_FLOOR_SHARE**decay))
    # A partial ring on thin casing reads the same, so a pass counts on the floor only where it flattens the curve.
    is_flat = _SPREAD * quantile(ragged[quietest]) < quantile(ragged[shares > _SPREAD * best])
    sure_floor = floor if is_flat else min(floor, _LEAST_SHARE)
    # Full bond is no louder than the best cement, and may be quieter.
    loudest = float(np.fmin(best, LOUDEST_FULL_BOND_SHARE))
    value, high = min(max(value, floor), loudest), min(max(high, floor * _SPREAD), loudest)
    low = min(max(low, sure_floor**_BEYOND_BEST), loudest**_BEYOND_BEST)
    basis = f"A rule of thumb gives {job.value**decay:.1%} of free pipe for {job.basis}."
    if not np.isclose(value, job.value**decay):
        basis += " Its best cement reads quieter." if value < job.value**decay else " The tool may read no lower."
    return replace(job, value=value, low=low, high=high, basis=basis)


def _assumed(case: Case, log: SonicLog, depth_m: float, shares: Floats) -> Expected:
    """With no slurry stated, take neat cement. The log's best cement widens the range, as it may be no full ring."""
    wall, solid = expected.wall_in(case, depth_m), case.holding("solid_mrayl", depth_m)
    best = quantile(shares[quietest := _quietest_rows(log.depth_m, shares)])
    neat = float(
        np.clip(FULL_BOND_SHARE ** (USUAL_WALL_IN / (wall or USUAL_WALL_IN)), TOOL_FLOOR_SHARE, _THICK_WALL_SHARE)
    )
    low = max(float(np.fmin(best, min(neat, FULL_BOND_SHARE))) / _SPREAD, _LEAST_SHARE)
    value, basis = neat, f"{neat:.1%} of free pipe, as for neat cement"
    if log.gauge.kind == "attenuation":
        basis = "What neat cement usually adds to free pipe"
    basis += f"{f' behind a wall of {wall:.2f} in' if wall else ''}. Light cement damps the casing less."
    if log.from_waveform and (far := _far_share(log, quietest, best)) < neat / _SPREAD:
        value, basis = far, "No louder than the quietest that the far receiver sustains."
    elif solid and solid.value < _LIGHT_SOLID_MRAYL and best > neat:
        value = min(best, GOOD_SHARE)
        basis = "The solid threshold says that the cement is light, and light cement damps the casing less."
    if log.from_waveform:
        low = min(value, FULL_BOND_SHARE**_FAR_DECAY)
    return Expected(value, low, GOOD_SHARE, basis, expected.WANTED_SLURRY)


def _far_share(log: SonicLog, quietest: Ints, best: float) -> float:
    """No usual share holds for the 5 ft receiver. It is lower where the casing still shows beside the formation."""
    faint = _FAINT_CASING_PER_ROCK * quantile(log.formation[quietest]) / quantile(log.bridged[quietest])
    if quantile(log.ringing[quietest]) < RINGING_PIPE:
        best = min(best, max(min(best, FULL_BOND_SHARE) * faint**_FAINTNESS_POWER, FULL_BOND_SHARE**_FAR_DECAY))
    return max(best, _LEAST_FAR_SHARE)


def _at_full_rings(
    log: SonicLog, rings: Rings, slurry_mrayl: Floats, free: Level, casing: Floats, level: Level
) -> Level:
    """A light lead and a neat tail each have their own level. That of the light one would flatter the other."""
    light = np.where(np.isnan(slurry_mrayl), rings.cement_mrayl, slurry_mrayl) < LIGHT_MRAYL
    shares, not_of_light_job = casing / free.values, ~(slurry_mrayl < LIGHT_MRAYL)
    # Full rings that are all but silent are no standard for the rest of the well.
    audible = np.where((shares > _LEAST_SHARE / 2) | log.from_waveform, shares, np.nan)
    for slurry, among, holds in (("cement", ~light, not_of_light_job), ("light cement", light, light)):
        if np.isnan(share := rings.full_bond_share(audible, among)):
            continue
        note = f"What the casing reads where the map shows a full ring of {slurry}."
        typical = np.full(len(shares), share * quantile(free.values))
        own = Level(typical, typical, _SPREAD * typical, np.zeros_like(light))
        values = np.fmin(share, rings.loudest_full_bond()) * free.values
        own = own.described(log.gauge, log.gauge.full_key, "measured", note)
        own = replace(own, values=values, low=values, high=_SPREAD * values)
        if not holds.all():
            beds = [log.depth_m[rows][[0, -1]] for rows in stretches(log.depth_m, holds, SUSTAINED_M, SUSTAINED_M)]
            placed = (replace(x, top_m=top // 1, bottom_m=end // 1 + 1) for x in own.references for top, end in beds)
            own = replace(own, references=tuple(placed))
        level = level.under(own, holds)
    return level
