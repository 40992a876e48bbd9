"""How unevenly a radial or a pad tool reads round the pipe."""

import re

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case, Channel
from cemcore.signals.amplitude import FAINT_SHARE, NEPERS_PER_DB_FT, db_ft_per, known_mean
from cemcore.signals.depth import loud_level, quantile, resample

_FEWEST_SECTORS = 3
_QUIET_SECTORS = 0.3  # the quantile that stands for the cemented side, even beside a channel over half of the ring


def sector_excess(case: Case, depth_m: Floats, amplitude: Floats) -> Floats:
    """Give, for each row and sector, the logarithm of its amplitude over that of the row's quiet sectors."""
    channel = case.channel("sectors") or case.channel("attenuation_sectors")
    if channel is None or channel.width < _FEWEST_SECTORS:
        return np.full((len(depth_m), 1), np.nan)
    sectors = np.column_stack([resample(channel.depth_m, sector, depth_m) for sector in channel.values.T])
    sectors[~np.isfinite(sectors)] = np.nan
    if _is_attenuation(channel, sectors, amplitude):
        levels = -sectors * db_ft_per(channel.unit) * NEPERS_PER_DB_FT
    else:
        levels = _log_amplitude(sectors)
    # A dead pad says nothing of its own arc, and must not silence the others.
    whole = np.where(np.isnan(levels), known_mean(levels)[:, None], levels)
    quiet = np.quantile(whole, _QUIET_SECTORS, axis=1, keepdims=True)
    return np.where(np.isnan(levels), quiet, levels) - quiet


def loudest_excess(case: Case, depth_m: Floats, excess: Floats) -> Floats:
    """Give the same for the loudest sector over the usual one. Many files hold only the summaries of their sectors."""
    curves = {re.sub(r"[\W_]", "", each.name.upper()): each for each in case.channels if each.width == 1}

    def pair(loudest: str, *usual: str) -> list[Channel]:
        found = [curves[name] for name in usual if name in curves]
        return [curves[loudest], found[0]] if loudest in curves and found and excess.shape[1] == 1 else []

    if amplitudes := pair("AMPMAX", "AMPAVG", "AMPMIN"):
        high, low = (_log_amplitude(resample(each.depth_m, each.values, depth_m)) for each in amplitudes)
        return high - low
    if attenuations := pair("ATMN", "ATAV", "ATMX"):
        low, high = (resample(each.depth_m, each.values, depth_m) * db_ft_per(each.unit) for each in attenuations)
        return (high - low) * NEPERS_PER_DB_FT
    return excess.max(axis=1) - np.median(excess, axis=1)


def _log_amplitude(values: Floats) -> Floats:
    """Sectors that are far fainter than the loud ones differ by noise alone."""
    return np.log(np.where(values > 0, np.fmax(values, FAINT_SHARE / 4 * loud_level(values)), np.nan))


def _is_attenuation(channel: Channel, sectors: Floats, amplitude: Floats) -> bool:
    """Attenuation is known by its role, its unit or its name, or by falling where the amplitude rises."""
    if channel.role == "attenuation_sectors" or "db" in channel.unit.lower() or channel.name.upper().startswith("AT"):
        return True
    middle = known_mean(sectors)
    together = np.nansum((middle - quantile(middle)) * (amplitude - quantile(amplitude)))
    return bool(together < 0 and loud_level(amplitude) > 2 * -loud_level(-amplitude))
