"""What free pipe should read, without having seen any. It grades a log, but checks nothing."""

from dataclasses import replace

import numpy as np

from cemcore.domain.cases import Case
from cemcore.signals.amplitude import ATTENUATION
from cemcore.signals.bands import ROCK_WANDER
from cemcore.signals.calibration import HEADER_SPREAD
from cemcore.signals.casing import (
    CHART_SPREAD,
    COMMON_OD_IN,
    FREE_DB_FT,
    FREE_PIPE_MV_BY_OD_IN,
    US_PER_INCH,
    od_from_time_in,
    usual_free_pipe_mv,
)
from cemcore.signals.depth import SHORTEST_JOINT_M, middle_m, quantile, rows_in, running_median
from cemcore.signals.expected import Expected
from cemcore.signals.sections import stated
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import CYCLE_US, EARLY_US

_SIZE = "the casing size"

# Set on our simulator, for a waveform with no amplitude curve.
_UNKNOWN_GAIN_SPREAD = 2.0
_FREE_PIPE_PER_FORMATION_RMS = 4.0
_STRONG_FORMATION = 0.8  # the quantile of the formation arrivals that this is taken of


def usual_free_pipe(case: Case, log: SonicLog, by_map: float) -> Expected | None:
    """`by_map` is the amplitude at no cover that the impedance map suggests, or NaN."""
    match log.gauge.kind:
        case "millivolts":
            return _in_millivolts(case, log, by_map)
        case "waveform":
            return _of_waveform(log, by_map)
        case "per cent":
            return _around(100, HEADER_SPREAD, "The amplitude is in per cent of free pipe.")
        case "attenuation":
            usual, low, high = ATTENUATION.amplitude(np.array(FREE_DB_FT))
            return Expected(usual, low, high, "The log shows no free pipe. This is usual for it.")
    return None


def _in_millivolts(case: Case, log: SonicLog, by_map: float) -> Expected:
    if header := stated(case, "free_pipe_mv", "header").holding("free_pipe_mv", middle_m(log.depth_m)):
        return replace(_around(header.value, HEADER_SPREAD, f"The file says {header.value:g}."), origin="header")

    note, size = "The log shows no free pipe. This is usual for", case.holding("casing_od_in", middle_m(log.depth_m))
    if size and size.origin != "assumed":
        return _around(usual_free_pipe_mv(size.value), CHART_SPREAD, f"{note} {size.value:g} in casing.")
    if size or np.isfinite(log.due_us).any():
        od_in = size.value if size else od_from_time_in(quantile(log.due_us))
        error_in = CYCLE_US / US_PER_INCH  # one field log peaks a cycle later than its size would have it
        usual, low, high = (usual_free_pipe_mv(od_in + sign * error_in) for sign in (0, 1, -1))
        return Expected(usual, low, high, f"{note} the casing size that the transit time suggests.", wanted=_SIZE)
    low, high = min(FREE_PIPE_MV_BY_OD_IN.values()), max(FREE_PIPE_MV_BY_OD_IN.values())
    if np.isfinite(by_map):
        basis = "the casing size that the amplitude suggests, beside the map"
        return Expected(float(np.clip(by_map, low, high)), low, high, f"{note} {basis}.", wanted=_SIZE)
    basis = f"{COMMON_OD_IN:g} in casing, as the size is not known"
    return Expected(usual_free_pipe_mv(COMMON_OD_IN), low, high, f"{note} {basis}.", wanted=_SIZE)


def _of_waveform(log: SonicLog, by_map: float) -> Expected | None:
    note = "The log shows no free pipe, so the gain is judged from"
    if np.isfinite(by_map):
        return _around(by_map, _UNKNOWN_GAIN_SPREAD, f"{note} how the amplitude falls as the map fills.")
    formation = running_median(log.formation, rows_in(log.depth_m, SHORTEST_JOINT_M / 2))
    strong = quantile(formation[log.sound & ~(log.lead_us > EARLY_US)], _STRONG_FORMATION)
    if not quantile(log.wander, _STRONG_FORMATION) > ROCK_WANDER or not strong > 0:
        return None
    return _around(_FREE_PIPE_PER_FORMATION_RMS * strong, _UNKNOWN_GAIN_SPREAD, f"{note} the formation arrivals.")


def _around(value: float, spread: float, note: str) -> Expected:
    return Expected(value, value / spread, value * spread, note)
