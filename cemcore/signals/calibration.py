"""The free-pipe and full-bond amplitudes, between which the bond index runs.

A reference that is too high makes bad cement look good, so doubt is settled downwards.
"""

from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Origin, Reference
from cemcore.domain.units import format_range
from cemcore.signals.depth import quantile, rows_in, running_median, step_m, stretches
from cemcore.signals.rings import LIGHT_MRAYL, Rings
from cemcore.signals.sections import as_reference, stated
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US

FREE, FULL = "free_pipe_mv", "full_bond_mv"
FULL_BOND_SHARE = 0.05
FREE_PIPE_MV_BY_OD_IN = {4.5: 81, 5.5: 72, 7: 62, 7.625: 59, 9.625: 51, 10.75: 48, 13.375: 42}
_UNKNOWN_OD_IN = 9.625
_LIGHT_FULL_BOND_SHARE = 0.12
_LIGHT_SOLID_MRAYL = 2.5  # a solid threshold is set lower than this only for light or foamed cement
_FAR_FULL_BOND_SHARE = FULL_BOND_SHARE ** (4 / 3)  # the 5 ft receiver loses up to 5/3 of the decibels of the 3 ft one
_FREE_PIPE_PER_FORMATION_RMS = 4.0
_FAINT_CASING_PER_FORMATION_RMS = 0.35
_DOUBT: dict[Origin, float] = {"user": 1.0, "measured": 1.0, "header": 1.1, "assumed": 1.3}
_UNKNOWN_GAIN_DOUBT = 2.0
_BARE_COVER = 0.1
_FAINTEST_SHARE = 0.03
_LOUDEST_FULL_BOND_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Level:
    """A reference amplitude at each depth; NaN where none can be had."""

    values: Floats
    doubt: Floats  # the factor by which it may be too high
    references: tuple[Reference, ...]


def bond_index(amplitude: Floats, free: Floats, full: Floats) -> Floats:
    """0 in free pipe and 1 at full bond, not clipped."""
    return np.log(free / amplitude) / np.log(np.where(free > full, free / full, np.nan))


def free_pipe(case: Case, log: SonicLog, rings: Rings) -> Level:
    """The user's value; else free pipe that the log shows; else the header's; else an assumption."""
    ones = np.ones(len(log.depth_m))
    casing = _casing_level(log, ones > 0)
    expected = _expected(case, log, rings.free_pipe(casing))
    broad = np.where(np.isfinite(casing), running_median(casing, rows_in(log.depth_m, 10)), np.nan)
    reference = _measured(case, log, rings, casing, broad, expected) or expected
    if expected and reference is expected and not (log.unit or log.from_waveform):
        # A curve with no unit is taken for millivolts only if it reaches their range. A ratio would read as full bond.
        reference = expected if quantile(broad, 0.995) > _FAINTEST_SHARE * expected.value else None
    if reference is None:
        return _overlaid(case, log, Level(ones * np.nan, ones, ()), "free_pipe_mv", "user")
    if reference is expected and (loudest := quantile(broad, 0.995)) > 1.1 * reference.value:
        note = "The highest amplitude that the casing sustains, which is more than was expected of free pipe."
        reference = Reference(FREE, _tidy(loudest), log.unit, "assumed", note)
    doubt = _UNKNOWN_GAIN_DOUBT if log.from_waveform and reference.origin == "assumed" else _DOUBT[reference.origin]
    level = Level(ones * reference.value, ones * doubt, (reference,))
    if reference.origin == "header":
        level = _overlaid(case, log, replace(level, references=()), "free_pipe_mv", "header")
    return _overlaid(case, log, level, "free_pipe_mv", "user")


def full_bond(case: Case, log: SonicLog, rings: Rings, free: Level, valid: Mask) -> Level:
    """The user's or the header's value; else what full rings read; else 5% of free pipe, unless the log denies it."""
    shares = _casing_level(log, valid) / free.values
    share, origin, note = _full_bond_share(case, log, shares)
    typical = share * quantile(free.values)
    usual = _FAR_FULL_BOND_SHARE * 1.5 if log.from_waveform else FULL_BOND_SHARE
    level = Level(
        share * free.values,
        free.doubt * max(1, share / usual) if origin == "assumed" else np.ones(len(valid)),
        (Reference(FULL, _tidy(typical), log.unit, origin, note),) if np.isfinite(typical) else (),
    )
    level = _at_full_rings(log, rings, free, shares, level)
    if _in_millivolts(log):
        level = _overlaid(case, log, level, "full_bond_mv", "header")
    level = _overlaid(case, log, level, "full_bond_mv", "user")
    # A full bond this loud is more likely a slip of the decimal point, so it grades but cannot pass a zone alone.
    return replace(level, doubt=np.fmax(level.doubt, level.values / free.values / _LOUDEST_FULL_BOND_SHARE))


def _at_full_rings(log: SonicLog, rings: Rings, free: Level, shares: Floats, level: Level) -> Level:
    """A light lead and a neat tail each have their own level. That of the light one would flatter the other."""
    light = rings.cement_mrayl < LIGHT_MRAYL
    for slurry, among, holds in (("cement", ~light, np.ones_like(light)), ("light cement", light, light)):
        if np.isnan(share := rings.full_bond_share(shares, among)):
            continue
        note = f"What the casing reads where the map shows a full ring of {slurry}."
        own = Reference(FULL, _tidy(share * quantile(free.values)), log.unit, "measured", note)
        level = Level(
            np.where(holds, np.fmin(share, rings.loudest_full_bond()) * free.values, level.values),
            np.where(holds, 1, level.doubt),
            (own, *(() if holds[np.isfinite(shares)].all() else level.references)),
        )
    return level


def _full_bond_share(case: Case, log: SonicLog, shares: Floats) -> tuple[float, Origin, str]:
    rows = rows_in(log.depth_m, 15)
    broad = np.where(np.isfinite(shares), running_median(shares, rows), np.nan)
    quietest = np.argsort(broad)[: min(3 * rows, np.isfinite(shares).sum())]
    floor = quantile(broad[quietest]) if len(quietest) > rows else np.nan

    if log.from_waveform and quantile(log.ringing[quietest]) < 0.75:
        faint = _FAINT_CASING_PER_FORMATION_RMS * quantile(log.formation[quietest]) / quantile(log.bridged[quietest])
        share = max(min(floor, FULL_BOND_SHARE) * faint**1.5, _FAR_FULL_BOND_SHARE)
        if share < min(floor, 0.8 * FULL_BOND_SHARE):
            note = "Under the log's lowest amplitude, where the casing arrival is still too strong for full bond."
            return share, "assumed", note
    if floor < 0.8 * FULL_BOND_SHARE:
        return max(floor, 0.004), "measured", "The log sustains an amplitude this low, so full bond is no higher."
    solid = case.setting("solid_mrayl")
    if solid and solid.value < _LIGHT_SOLID_MRAYL and floor > FULL_BOND_SHARE:
        note = "The solid threshold says that the cement is light, and light cement damps the casing less."
        return min(floor, _LIGHT_FULL_BOND_SHARE), "assumed", note
    return FULL_BOND_SHARE, "assumed", "5% of free pipe, as for neat cement. Light cement reads higher."


def _casing_level(log: SonicLog, valid: Mask) -> Floats:
    """The smoothed amplitude wherever it is that of the casing, read by a centred tool."""
    usable = valid & np.isfinite(log.bridged) & ~(log.lead_us > EARLY_US)
    return np.where(usable, running_median(np.where(usable, log.bridged, np.nan), rows_in(log.depth_m, 2)), np.nan)


def _in_millivolts(log: SonicLog) -> bool:
    return not log.from_waveform and log.unit.lower() in ("mv", "", "millivolt", "millivolts")


def _expected(case: Case, log: SonicLog, by_map: float) -> Reference | None:
    """What free pipe should read, without having seen any."""
    if log.from_waveform and np.isfinite(by_map):
        note = "The log shows no free pipe, so the gain is judged from how the amplitude falls as the map fills."
        return Reference(FREE, _tidy(by_map), log.unit, "assumed", note)
    if log.from_waveform:
        formation = quantile(running_median(log.formation, rows_in(log.depth_m, 5))[~(log.lead_us > EARLY_US)], 0.8)
        if not formation > 0.15 * quantile(log.loudness):
            return None
        note = "The log shows no free pipe, so the gain is judged from the formation arrivals."
        return Reference(FREE, _tidy(_FREE_PIPE_PER_FORMATION_RMS * formation), log.unit, "assumed", note)
    if log.unit.lower() in ("%", "pct", "percent", "perc"):
        return Reference(FREE, 100, log.unit, "assumed", "The amplitude is in per cent of free pipe.")
    if not _in_millivolts(log):
        return None
    if header := stated(case, "free_pipe_mv", "header").setting("free_pipe_mv"):
        return as_reference(case, header, log.unit)
    if size := case.setting("casing_od_in"):
        od_in, basis = size.value, f"{size.value:g} in casing"
    elif np.isfinite(log.due_us).any():
        od_in, basis = (quantile(log.due_us) - 171) / 16.7 + 0.8, "the casing size that the transit time suggests"
    elif np.isfinite(by_map):
        od_in = np.interp(-by_map, [-mv for mv in FREE_PIPE_MV_BY_OD_IN.values()], list(FREE_PIPE_MV_BY_OD_IN))
        basis = "the casing size that the amplitude suggests, beside the map"
    else:
        od_in, basis = _UNKNOWN_OD_IN, f"{_UNKNOWN_OD_IN:g} in casing, as the size is not known"
    value = np.interp(od_in, list(FREE_PIPE_MV_BY_OD_IN), list(FREE_PIPE_MV_BY_OD_IN.values()))
    return Reference(FREE, _tidy(value), log.unit, "assumed", f"The log shows no free pipe. This is usual for {basis}.")


def _measured(
    case: Case, log: SonicLog, rings: Rings, casing: Floats, broad: Floats, expected: Reference | None
) -> Reference | None:
    """The highest plateau of the log, if it behaves like free pipe. The weaker it is, the more it has to show."""
    depth, highest = log.depth_m, quantile(broad, 0.995)
    shortest_m = min(10.0, 0.6 * (depth[-1] - depth[0]))
    plateaus = stretches(depth, (casing > 0.82 * highest) & (casing < 1.2 * highest), shortest_m, gap_m=2)
    if not plateaus:
        return None
    rows = np.concatenate([np.arange(each.start, each.stop) for each in plateaus])
    level, ringing = quantile(broad[broad > 0.88 * highest]), quantile(log.ringing[rows])
    share = level / expected.value if expected and not log.from_waveform else np.nan
    scatter = quantile(np.abs(casing[rows] / broad[rows] - 1))
    lowest = quantile(broad, 0.02) / level

    # Poor cement can ring as evenly as free pipe for a while, but free pipe has no cement above it.
    uppermost = int(np.count_nonzero(casing[: plateaus[0].start] < 0.7 * level)) * step_m(depth) < 15
    spans_all = lowest < 1 / 15 and not lowest * share > 0.03
    steady = scatter < (0.013 if uppermost or spans_all else 0.006)
    believable = steady and (ringing > 0.85 if np.isfinite(ringing) else share > 0.6 or spans_all)
    if np.isfinite(share) and not spans_all:
        # The quietest cement may reach full bond on the expected level, and fall short of it on the plateau's.
        fits_expected = share < 0.6 and lowest > 0.08 and 0.025 < lowest * share < 0.065
        believable = believable and uppermost and not fits_expected
    cover = quantile(rings.cover[rows])
    if cover < _BARE_COVER and scatter < 0.04 and (share > 0.6 or ringing > 0.75) and rings.show_cement():
        believable = True
    elif _BARE_COVER < cover < 0.6 and expected and level > 0.3 * expected.value and not ringing > 0.95:
        believable = False
    if not (believable or (share > 0.85 and scatter < 0.04) or (uppermost and ringing > 0.95 and np.isnan(share))):
        return None

    longest = max(plateaus, key=lambda each: each.stop - each.start)
    where = format_range(depth[longest.start], depth[longest.stop - 1], case.depth_unit)
    note = f"The pipe rings steadily, as at {where}."
    if expected and expected.origin == "header":
        note += f" The file says {expected.value:g}."
    return Reference(FREE, _tidy(level), log.unit, "measured", note)


def _overlaid(case: Case, log: SonicLog, level: Level, key: str, origin: Origin) -> Level:
    """The level with the settings of one origin laid over it."""
    only = stated(case, key, origin)
    values = only.setting_at(key, log.depth_m)
    given = np.isfinite(values)
    holding = {each.value: each for each in only.settings if each.value in values}
    references = tuple(as_reference(case, each, log.unit) for each in holding.values())
    return Level(
        np.where(given, values, level.values),
        np.where(given, _DOUBT[origin], level.doubt),
        references + (() if given.all() else level.references),
    )


def _tidy(value: float) -> float:
    return float(f"{value:.4g}")
