"""The free-pipe reference: the level at which unsupported pipe typically rings, which may drift with depth.

A reference that is too high makes bad cement look good, so a plateau has to earn its place, and the loudest stretch of
a log sets nothing by being loud.
"""

from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case
from cemcore.domain.settings import Origin
from cemcore.signals.amplitude import ATTENUATION
from cemcore.signals.calibration import HEADER_SPREAD, Level, casing_level, held_level, shows_collars, with_settings
from cemcore.signals.casing import (
    CHART_SPREAD,
    COMMON_OD_IN,
    FREE_DB_FT,
    FREE_PIPE_MV_BY_OD_IN,
    od_from_time_in,
    usual_free_pipe_mv,
)
from cemcore.signals.depth import middle_m, quantile, rows_in, running_median, step_m, stretches
from cemcore.signals.rings import Rings
from cemcore.signals.sections import stated
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US

# The shape of free pipe, from the field logs: it has bumps of 20 to 30%, and drifts by 15% over a kilometre.
_PLATEAU_M = 10.0
_SHORT_LOG_SHARE = 0.6  # of its length, which serves as a plateau on a log that is shorter still
_PLATEAU_GAP_M = 2.0
_HIGHEST = 0.995  # the quantile that stands for the highest level that a log holds
_UNDER_A_BUMP = 0.72  # the typical level is sought down to this share of the highest
_SAME_LEVEL, _SAME_PIPE = 1.08, 1.2  # factors: within one plateau; within free pipe, drift and all
_MOST_DRIFT_PER_M = 0.0002
_SHORTEST_DRIFT_M, _LEAST_DRIFT = 200.0, 0.03
_DRIFT_BLOCKS = 20
_WILD_M = 30.0  # a shorter stretch that is too loud for the casing is a fault of the tool
_OUTLASTS = 2.0  # a plateau at the usual level that is so many times as long makes a bump of a louder one

# What a plateau must show. Scatters are medians of its departure from its own 10 m level. Set on our simulator; the
# free pipe of the field logs scatters by 0.008 to 0.012.
_VERY_STEADY, _STEADY, _FAIRLY_STEADY = 0.006, 0.013, 0.04
_AS_EXPECTED, _WEAK = 0.85, 0.6  # shares of the expected level
_RINGS_PURELY, _RINGS, _MOSTLY_RINGS = 0.95, 0.85, 0.75  # shares of the waveform that are casing arrival
_CEMENT_SHARE, _CEMENT_ABOVE_M = 0.7, 15.0  # so much pipe that is so much quieter lies above no free pipe
_LOWEST = 0.02  # the quantile that stands for the log's best cement
_BOND_SHARES = (0.025, 0.065)  # what well-bonded pipe reads of free pipe
_BARE_COVER, _POOR_COVER = 0.1, 0.6  # solid shares of the map
_LONG_PLATEAU_M = 100.0  # the poor cement of the field logs keeps one level for 70 m at most
_NOISE_SCATTER = 0.4  # the most scatter that noise alone leaves, over its change from row to row
_SILENT_SHARE, _LIGHT_BOND_SHARE = 0.02, 0.1  # of free pipe: under any usual full bond, and that of light cement
_FAR_TOO_WEAK = 0.3  # of the expected level: the map cannot turn so weak a plateau into poor cement

# What is expected of free pipe that the log does not show. Rules of thumb.
_TIMED_SIZE_ERROR_IN = 3.0  # one field log peaks 50 µs later than its size would have it
_UNKNOWN_GAIN_SPREAD = 2.0
_FREE_PIPE_PER_FORMATION_RMS = 4.0  # set on our simulator, as are the next three
_STRONG_FORMATION, _FORMATION_WINDOW_M = 0.8, 5.0  # the quantile of the running median that is taken
_LEAST_FORMATION_SHARE = 0.15  # of the waveform's loudness
_FAINTEST_SHARE = 0.03  # a curve with no unit that stays under this share of the usual mV may be a ratio


@dataclass(frozen=True)
class _Expected:
    """What free pipe should read, without having seen any."""

    value: float
    low: float
    high: float
    note: str
    origin: Origin = "assumed"


@dataclass(frozen=True, eq=False)
class _Plateau:
    """The rows in which a log keeps its typical loud level."""

    rows: Mask
    level: float
    longest_m: float  # of its unbroken stretches
    scatter: float
    noise: float  # its relative change from row to row
    lowest: float  # what the log's best cement reads, as a share of the level
    has_collars: bool

    @property
    def is_long(self) -> bool:
        """Whether it rings from collar to collar for longer than poor cement does."""
        return self.has_collars and self.longest_m > _LONG_PLATEAU_M

    @property
    def is_unlike_cement(self) -> bool:
        """Whether it is too long or too even for poor cement, or as far above the best cement as free pipe is."""
        even = self.has_collars and self.scatter < max(_VERY_STEADY, _NOISE_SCATTER * self.noise)
        return self.is_long or even or _SILENT_SHARE < self.lowest < _BOND_SHARES[1]


def free_pipe(case: Case, log: SonicLog, rings: Rings, valid: Mask) -> Level:
    """Take the user's value; else free pipe that the log shows; else the header's; else an assumption."""
    casing = casing_level(log, valid)
    expected = _expected(case, log, rings.free_pipe(casing))
    if expected and not log.from_waveform:
        too_loud = casing > CHART_SPREAD * expected.high
        if too_loud.sum() * step_m(log.depth_m) < _WILD_M and not too_loud.mean() > 0.5:
            casing[too_loud] = np.nan
    level = _measured(case, log, rings, casing, expected) or _unseen(case, log, casing, expected)
    return with_settings(level, case, log, log.gauge.free_key, "user")


def _unseen(case: Case, log: SonicLog, casing: Floats, expected: _Expected | None) -> Level:
    """The level of a log that shows no free pipe."""
    ones, gauge = np.ones(len(casing)), log.gauge
    loudest = quantile(held_level(log.depth_m, casing, _PLATEAU_M), _HIGHEST)
    unnamed = gauge.kind == "millivolts" and not units.is_stated(gauge.unit)
    if expected is None or (unnamed and not loudest > _FAINTEST_SHARE * expected.value):
        return Level(ones * np.nan, ones * np.nan, ones * np.nan, ones > 0)
    if loudest > HEADER_SPREAD * expected.value:
        note = "The casing sustains a higher amplitude than was expected of free pipe."
        expected = _Expected(
            min(loudest, CHART_SPREAD * expected.high), expected.low, max(loudest, expected.high), note
        )
    level = Level(ones * expected.value, ones * expected.low, ones * expected.high, ones > 0)
    if expected.origin == "header":
        return with_settings(level, case, log, gauge.free_key, "header")
    return level.described(gauge, gauge.free_key, "assumed", expected.note)


def _expected(case: Case, log: SonicLog, by_map: float) -> _Expected | None:
    """`by_map` is the amplitude at no cover that the impedance map suggests, or NaN."""
    kind = log.gauge.kind
    if kind == "waveform":
        return _expected_of_waveform(log, by_map)
    if kind == "per cent":
        return _around(100, HEADER_SPREAD, "The amplitude is in per cent of free pipe.")
    if kind == "attenuation":
        usual, low, high = ATTENUATION.amplitude(np.array(FREE_DB_FT))
        return _Expected(usual, low, high, "The log shows no free pipe. This is usual for it.")
    if kind == "unknown":
        return None
    if header := stated(case, "free_pipe_mv", "header").holding("free_pipe_mv", middle_m(log.depth_m)):
        return replace(_around(header.value, HEADER_SPREAD, f"The file says {header.value:g}."), origin="header")

    note, size = "The log shows no free pipe. This is usual for", case.holding("casing_od_in", middle_m(log.depth_m))
    if size and size.origin != "assumed":
        return _around(usual_free_pipe_mv(size.value), CHART_SPREAD, f"{note} {size.value:g} in casing.")
    if size or np.isfinite(log.due_us).any():
        od_in = size.value if size else od_from_time_in(quantile(log.due_us))
        usual, low, high = (usual_free_pipe_mv(od_in + sign * _TIMED_SIZE_ERROR_IN) for sign in (0, 1, -1))
        return _Expected(usual, low, high, f"{note} the casing size that the transit time suggests.")
    low, high = min(FREE_PIPE_MV_BY_OD_IN.values()), max(FREE_PIPE_MV_BY_OD_IN.values())
    if np.isfinite(by_map):
        basis = "the casing size that the amplitude suggests, beside the map"
        return _Expected(float(np.clip(by_map, low, high)), low, high, f"{note} {basis}.")
    basis = f"{COMMON_OD_IN:g} in casing, as the size is not known"
    return _Expected(usual_free_pipe_mv(COMMON_OD_IN), low, high, f"{note} {basis}.")


def _expected_of_waveform(log: SonicLog, by_map: float) -> _Expected | None:
    note = "The log shows no free pipe, so the gain is judged from"
    if np.isfinite(by_map):
        return _around(by_map, _UNKNOWN_GAIN_SPREAD, f"{note} how the amplitude falls as the map fills.")
    formation = running_median(log.formation, rows_in(log.depth_m, _FORMATION_WINDOW_M))
    strong = quantile(formation[log.sound & ~(log.lead_us > EARLY_US)], _STRONG_FORMATION)
    if not strong > _LEAST_FORMATION_SHARE * quantile(log.loudness):
        return None
    return _around(_FREE_PIPE_PER_FORMATION_RMS * strong, _UNKNOWN_GAIN_SPREAD, f"{note} the formation arrivals.")


def _around(value: float, spread: float, note: str) -> _Expected:
    return _Expected(value, value / spread, value * spread, note)


def _measured(case: Case, log: SonicLog, rings: Rings, casing: Floats, expected: _Expected | None) -> Level | None:
    """The typical level of the log's loud plateaus, if they behave like free pipe."""
    depth, broad = log.depth_m, held_level(log.depth_m, casing, _PLATEAU_M)
    typical = _typical(broad)
    alike = (casing > typical / _SAME_PIPE) & (casing < typical * _SAME_PIPE)
    if alike.any() and (expected or not log.from_waveform):
        # Poor cement may outlast free pipe, but it lies below it, and free pipe is no louder than its casing allows.
        first = np.flatnonzero(alike & (broad > typical / _SAME_PIPE))[:1].sum()
        too_loud = not log.from_waveform and (expected is None or typical > expected.high)
        rest = np.where(casing < typical / _SAME_PIPE if too_loud else np.arange(len(depth)) < first, casing, np.nan)
        lower = _typical(held_level(depth, rest, _PLATEAU_M))
        longer = np.count_nonzero(np.abs(np.log(rest / lower)) < np.log(_SAME_PIPE)) > _OUTLASTS * alike.sum()
        wild = too_loud and not shows_collars(log, alike)
        if wild and shows_collars(log, np.isfinite(rest)):  # no pipe, as it lacks the collars that the rest shows
            return _measured(case, log, rings, rest, expected) or _unseen(case, log, rest, expected)
        gives_way = (wild or longer) and lower > _AS_EXPECTED * expected.value if expected else wild
        if gives_way and (level := _measured(case, log, rings, rest, expected)):
            return level
    shortest_m = min(_PLATEAU_M, _SHORT_LOG_SHARE * (depth[-1] - depth[0]))
    plateaus = stretches(depth, alike, shortest_m, _PLATEAU_GAP_M)
    if not plateaus:
        return None
    rows = np.zeros(len(depth), dtype=bool)
    rows[np.r_[tuple(plateaus)]] = True
    longest = max(plateaus, key=lambda each: each.stop - each.start)
    plateau = _Plateau(
        rows,
        typical,
        longest_m=depth[longest.stop - 1] - depth[longest.start],
        scatter=quantile(np.abs(casing[rows] / broad[rows] - 1)),
        noise=quantile(np.abs(np.diff(np.log(log.amplitude[rows])))),
        lowest=quantile(broad, _LOWEST) / typical,
        has_collars=shows_collars(log, rows),
    )
    if not _is_free_pipe(log, rings, casing, plateau, expected):
        return None

    where = units.format_range(depth[longest.start], depth[longest.stop - 1], case.depth_unit)
    weak = expected is not None and not log.from_waveform and typical < _AS_EXPECTED * expected.value
    mapped = np.isfinite(rings.cover[rows]).any()
    if expected and weak and not mapped and not plateau.is_unlike_cement:
        return _in_doubt(log, expected, typical, where)
    note, values = f"The pipe typically rings at this, as at {where}.", typical * _drift(depth, broad, rows, typical)
    if values.max() > _SAME_LEVEL * values.min():
        note += f" It drifts from {log.gauge.shown(values[0]):.3g} to {log.gauge.shown(values[-1]):.3g}."
    if expected and expected.origin == "header":
        note += f" {expected.note}"
    # Even so, a weak plateau may be poor cement, unless the waveform, the map or a full span of amplitudes shows not.
    shown = mapped or np.isfinite(log.ringing[rows]).any() or plateau.lowest < _BOND_SHARES[1]
    high = expected.value if expected and weak and not shown else typical
    level = Level(values, np.minimum(values, typical), np.maximum(values, high), np.zeros(len(depth), dtype=bool))
    (reference,) = level.described(log.gauge, log.gauge.free_key, "measured", note).references
    return replace(level, references=(replace(reference, value=log.gauge.shown(typical)),))


def _in_doubt(log: SonicLog, expected: _Expected, plateau: float, where: str) -> Level:
    """The level of a log whose loudest plateau may be either poor cement or weak free pipe.

    The plateau gives no top of cement, but a zone passes only if it would with the plateau as its free pipe.
    """
    ones = np.ones(len(log.depth_m))
    level = Level(ones * expected.value, ones * min(plateau, expected.low), ones * expected.high, ones < 0)
    steady = f"{log.gauge.shown(plateau):.3g} {log.gauge.unit}".strip()
    note = f"{expected.note} The steady {steady} at {where} is taken for poor cement: enter it if that pipe is free."
    return level.described(log.gauge, log.gauge.free_key, "assumed", note)


def _typical(broad: Floats) -> float:
    """The level that the log keeps for longest, among those that its highest could be a bump on."""
    loud = np.sort(broad[broad > _UNDER_A_BUMP * quantile(broad, _HIGHEST)])
    if not len(loud):
        return np.nan
    firsts, lasts = np.searchsorted(loud, loud / _SAME_LEVEL), np.searchsorted(loud, loud * _SAME_LEVEL)
    best = (lasts - firsts).argmax()
    return quantile(loud[firsts[best] : lasts[best]])


def _is_free_pipe(log: SonicLog, rings: Rings, casing: Floats, plateau: _Plateau, expected: _Expected | None) -> bool:
    """Tell whether a plateau could be free pipe. The weaker it is against the expected level, the more it must show."""
    rows, level, scatter, lowest = plateau.rows, plateau.level, plateau.scatter, plateau.lowest
    share = level / expected.value if expected and not log.from_waveform else np.nan
    cover, ringing = quantile(rings.cover[rows]), quantile(log.ringing[rows])
    # Poor cement can ring as evenly as free pipe for a while, but free pipe has no cement above it.
    quieter_above = np.count_nonzero(casing[: rows.argmax()] < _CEMENT_SHARE * level)
    uppermost = quieter_above * step_m(log.depth_m) < _CEMENT_ABOVE_M

    if scatter < _FAIRLY_STEADY and share > _AS_EXPECTED:
        return True
    if uppermost and ringing > _RINGS_PURELY and np.isnan(share):
        return True
    bare = cover < _BARE_COVER and rings.show_cement()
    if bare and scatter < _FAIRLY_STEADY and (share > _WEAK or ringing > _MOSTLY_RINGS):
        return True
    poor = _BARE_COVER < cover < _POOR_COVER and expected and level > _FAR_TOO_WEAK * expected.value
    if poor and not ringing > _RINGS_PURELY:
        return False
    if uppermost and plateau.is_long and scatter < _STEADY and lowest < _LIGHT_BOND_SHARE and np.isnan(ringing):
        return True  # whatever the gain

    # The best cement may be full bond on the plateau's level, or on the expected one.
    bonded_on_expected = _BOND_SHARES[0] < lowest * share < _BOND_SHARES[1]
    spans_all = lowest < _BOND_SHARES[1] and not lowest * share > _FAINTEST_SHARE
    if np.isfinite(share) and not spans_all and (not uppermost or (share < _WEAK and bonded_on_expected)):
        return False
    steady = scatter < (_STEADY if uppermost or spans_all else _VERY_STEADY)
    return bool(steady and (ringing > _RINGS if np.isfinite(ringing) else share > _WEAK or spans_all))


def _drift(depth_m: Floats, broad: Floats, rows: Mask, typical: float) -> Floats:
    """The factor on the typical level at each depth: the median slope along the free pipe, and level beyond it."""
    depth, level = depth_m[rows], np.log(broad[rows] / typical)
    if len(depth) * step_m(depth_m) < _SHORTEST_DRIFT_M:
        return np.ones(len(depth_m))
    at_m, held = (np.array([*map(quantile, np.array_split(each, _DRIFT_BLOCKS))]) for each in (depth, level))
    upper, lower = np.triu_indices(_DRIFT_BLOCKS, 1)
    slope = quantile((held[lower] - held[upper]) / (at_m[lower] - at_m[upper]))
    slope = np.clip(slope, -_MOST_DRIFT_PER_M, _MOST_DRIFT_PER_M)
    if abs(slope) * (depth[-1] - depth[0]) < _LEAST_DRIFT:
        return np.ones(len(depth_m))
    return np.exp(quantile(held - slope * at_m) + slope * depth_m.clip(depth[0], depth[-1]))
