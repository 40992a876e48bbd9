"""The free-pipe and full-bond amplitudes, between which the bond index runs.

A reference that is too high makes bad cement look good, so every doubt is settled downwards.
"""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Origin, Reference
from cemcore.domain.units import format_length, format_range
from cemcore.signals.depth import quantile, rows_in, running_median, step_m, stretches
from cemcore.signals.sections import as_reference, stated
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US

FREE, FULL = "Free-pipe amplitude", "Full-bond amplitude"
FULL_BOND_SHARE = 0.05
FREE_PIPE_MV_BY_OD_IN = {4.5: 81, 5.5: 72, 7: 62, 7.625: 59, 9.625: 51, 10.75: 48, 13.375: 42}
_UNKNOWN_OD_IN = 9.625
_FREE_PIPE_PER_FORMATION_RMS = 3.0
_DOUBT: dict[Origin, float] = {"user": 1.0, "measured": 1.0, "header": 1.1, "assumed": 1.3}


@dataclass(frozen=True, eq=False)
class Level:
    """A reference amplitude at each depth; NaN where none can be had."""

    values: Floats
    doubt: Floats  # the factor by which it may be too high
    references: tuple[Reference, ...]


def bond_index(amplitude: Floats, free: Floats, full: Floats) -> Floats:
    """0 in free pipe and 1 at full bond, not clipped."""
    return np.log(free / amplitude) / np.log(np.where(free > full, free / full, np.nan))


def free_pipe(case: Case, log: SonicLog) -> Level:
    """The user's value; else free pipe that the log shows; else the header's; else an assumption."""
    casing = _casing_level(log, np.ones(len(log.depth_m), dtype=bool))
    expected = _expected(case, log)
    found = _measured(case, log, casing, expected)
    loudest = quantile(running_median(casing, rows_in(log.depth_m, 10)), 0.995)
    if found is None and expected and loudest > 1.1 * expected.value:
        note = "The highest amplitude that the casing sustains, as it exceeds what was expected of free pipe."
        found = Reference(FREE, _tidy(loudest), log.unit, "assumed", note)
    reference = found or expected
    level = _level(log, reference, 2.0 if log.from_waveform else _DOUBT["assumed"])
    if reference and reference.origin == "header":
        level = _overlaid(case, log, Level(level.values, level.doubt, ()), "free_pipe_mv", "header")
    return _overlaid(case, log, level, "free_pipe_mv", "user")


def full_bond(case: Case, log: SonicLog, free: Level, valid: Mask) -> Level:
    """The user's or the header's value; else 5% of free pipe, or less if the log sustains less."""
    shares = _casing_level(log, valid) / free.values
    rows = rows_in(log.depth_m, 15)
    lowest = np.sort(running_median(shares, rows)[np.isfinite(shares)])[: 3 * rows]
    share, typical = FULL_BOND_SHARE, quantile(free.values)
    reference = Reference(FULL, _tidy(share * typical), log.unit, "assumed", "5% of free pipe, as for neat cement.")
    if len(lowest) > rows and np.median(lowest) < 0.8 * share:
        share = max(float(np.median(lowest)), 0.005)
        note = f"The quietest {format_length(round(len(lowest) * step_m(log.depth_m)), case.depth_unit)} read this low"
        reference = Reference(FULL, _tidy(share * typical), log.unit, "measured", f"{note}, so full bond is no higher.")
    level = Level(share * free.values, free.doubt if reference.origin == "assumed" else np.ones(len(shares)), ())
    if np.isfinite(typical):
        level = Level(level.values, level.doubt, (reference,))
    if _in_millivolts(log):
        level = _overlaid(case, log, level, "full_bond_mv", "header")
    return _overlaid(case, log, level, "full_bond_mv", "user")


def _casing_level(log: SonicLog, valid: Mask) -> Floats:
    """The smoothed amplitude wherever it is that of the casing, read by a centred tool."""
    usable = valid & np.isfinite(log.bridged) & ~(log.lead_us > EARLY_US)
    return np.where(usable, running_median(np.where(usable, log.bridged, np.nan), rows_in(log.depth_m, 2)), np.nan)


def _in_millivolts(log: SonicLog) -> bool:
    return not log.from_waveform and log.unit.lower() in ("mv", "", "millivolt", "millivolts")


def _expected(case: Case, log: SonicLog) -> Reference | None:
    """What free pipe should read, without having seen any."""
    if log.from_waveform:
        formation = quantile(running_median(log.formation, rows_in(log.depth_m, 5))[~(log.lead_us > EARLY_US)], 0.8)
        if not formation > 0.2 * quantile(log.loudness):
            return None
        note = "No pipe rings, so the gain is judged from the formation arrivals. Set it if you know it."
        return Reference(FREE, _tidy(_FREE_PIPE_PER_FORMATION_RMS * formation), log.unit, "assumed", note)
    if log.unit.lower() in ("%", "pct", "percent", "perc"):
        return Reference(FREE, 100, log.unit, "assumed", "The amplitude is in per cent of free pipe.")
    if not _in_millivolts(log):
        return None
    if header := stated(case, "free_pipe_mv", "header").setting("free_pipe_mv"):
        return as_reference(case, header, FREE, log.unit)
    if size := case.setting("casing_od_in"):
        od_in, basis = size.value, f"{size.value:g} in casing"
    elif np.isfinite(log.due_us).any():
        od_in = (quantile(log.due_us) - 171) / 16.7 + 0.8
        basis = "the casing size that the transit time suggests"
    else:
        od_in, basis = _UNKNOWN_OD_IN, f"{_UNKNOWN_OD_IN:g} in casing, as the size is not known"
    value = np.interp(od_in, list(FREE_PIPE_MV_BY_OD_IN), list(FREE_PIPE_MV_BY_OD_IN.values()))
    return Reference(FREE, _tidy(value), log.unit, "assumed", f"The log shows no free pipe. This is usual for {basis}.")


def _measured(case: Case, log: SonicLog, casing: Floats, expected: Reference | None) -> Reference | None:
    """The highest plateau of the log, if it behaves like free pipe."""
    depth = log.depth_m
    broad = np.where(np.isfinite(casing), running_median(casing, rows_in(depth, 10)), np.nan)
    highest = quantile(broad, 0.995)
    shortest_m = min(12.0, 0.6 * (depth[-1] - depth[0]))
    plateaus = stretches(depth, (casing > 0.82 * highest) & (casing < 1.2 * highest), shortest_m, gap_m=2)
    if not plateaus:
        return None
    rows = np.concatenate([np.arange(each.start, each.stop) for each in plateaus])
    level, ringing = quantile(casing[rows]), quantile(log.ringing[rows])
    if quantile(np.abs(casing[rows] / broad[rows] - 1)) > 0.04:
        return None
    share = level / expected.value if expected else np.nan
    spans_full_range = level > 15 * quantile(broad, 0.02)
    if log.from_waveform:
        believable = ringing > 0.75
    elif np.isfinite(ringing):
        believable = share > 0.85 or ringing > 0.85 or (share > 0.6 and ringing > 0.75)
    else:
        believable = share > 0.7 or (spans_full_range and not quantile(broad, 0.02) / level * share > 0.03)
    if not believable:
        return None
    longest = max(plateaus, key=lambda each: each.stop - each.start)
    where = format_range(round(depth[longest.start]), round(depth[longest.stop - 1]), case.depth_unit)
    note = f"The pipe rings steadily, as at {where}."
    if expected and expected.origin == "header":
        note += f" The file says {expected.value:g}."
    return Reference(FREE, _tidy(level), log.unit, "measured", note)


def _level(log: SonicLog, reference: Reference | None, assumed_doubt: float) -> Level:
    ones = np.ones(len(log.depth_m))
    if reference is None:
        return Level(ones * np.nan, ones, ())
    doubt = assumed_doubt if reference.origin == "assumed" else _DOUBT[reference.origin]
    return Level(ones * reference.value, ones * doubt, (reference,))


def _overlaid(case: Case, log: SonicLog, level: Level, key: str, origin: Origin) -> Level:
    """The level with the settings of one origin laid over it."""
    only = stated(case, key, origin)
    values = only.setting_at(key, log.depth_m)
    given = np.isfinite(values)
    if not given.any():
        return level
    title = FREE if key == "free_pipe_mv" else FULL
    holding = {each.value: each for each in only.settings if (values == each.value).any()}
    references = tuple(as_reference(case, each, title, log.unit) for each in holding.values())
    return Level(
        np.where(given, values, level.values),
        np.where(given, _DOUBT[origin], level.doubt),
        references + (() if given.all() else level.references),
    )


def _tidy(value: float) -> float:
    return float(f"{value:.4g}")
