"""How unevenly a radial or a pad tool reads round the pipe."""

import re

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case, Channel, ChannelSummary
from cemcore.signals.amplitude import FAINT_SHARE, NEPERS_PER_DB_FT, db_ft_per, known_mean
from cemcore.signals.depth import loud_level, quantile, resample

_FEWEST_SECTORS = 3
_QUIET_SECTORS = 0.3  # the quantile that stands for the cemented side, even beside a channel over half of the ring
_SUMMARIES = {"min": "minimum|min|mn", "mean": "average|avg|ave?|mean", "max": "maximum|max|mx"}
_OF = "(amplitude|ampl?|am?|cbl|sectors?|sect?|s|radial|rad)+(3ft|3)?"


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
    if excess.shape[1] == 1:
        summaries = {sector_summary(each): each for each in reversed(case.channels)}
        usual = summaries.get("mean") or summaries.get("min") or case.channel("amplitude")
        if usual and (loudest := summaries.get("max")):
            high, low = (_log_amplitude(resample(each.depth_m, each.values, depth_m)) for each in (loudest, usual))
            return high - low
        pads = {re.sub(r"[\W_]", "", each.name.upper()): each for each in case.channels if each.width == 1}
        if (usual := pads.get("ATAV") or pads.get("ATMX")) and (loudest := pads.get("ATMN")):
            low, high = (resample(x.depth_m, x.values, depth_m) * db_ft_per(x.unit) for x in (loudest, usual))
            return (high - low) * NEPERS_PER_DB_FT
    return excess.max(axis=1) - np.median(excess, axis=1)


def sector_summary(channel: Channel | ChannelSummary) -> str | None:
    """Tell whether a curve is the `min`, `mean` or `max` of the sectors' amplitudes, as `AMP_MAX` and `MinAmp` are."""
    is_amplitude = units.factor(channel.unit, {**units.MILLIVOLTS, **units.PER_CENT})
    if channel.width > 1 or (units.is_stated(channel.unit) and not is_amplitude):
        return None
    name = re.sub(r"[\W_]", "", channel.name.lower())
    named = (each for each, word in _SUMMARIES.items() if re.fullmatch(f"{_OF}({word})|({word}){_OF}", name))
    return next(named, None)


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
