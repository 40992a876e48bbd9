"""The curve that a sonic log is graded on: an amplitude, or an attenuation turned into one.

An attenuation becomes the amplitude that is left after 3 ft. The logarithmic bond index of that amplitude equals the
linear bond index of the attenuation, so the two kinds of tool share all that follows.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case, Channel
from cemcore.domain.intervals import runs
from cemcore.signals.depth import BED_M, loud_level, quantile, rows_in, running_median
from cemcore.signals.repeats import last_digit

Kind = Literal["millivolts", "per cent", "attenuation", "waveform", "unknown"]

NEPERS_PER_DB_FT = 3 * np.log(10) / 20  # over the 3 ft from the transmitter to the near receiver
_UNDAMPED = 100.0  # the amplitude that stands for no attenuation at all
_POSSIBLE_DB_FT = (-2.0, 30.0)  # noise takes free pipe a little under 0; full bond on thin pipe is about half the top
LOUDEST_MV = 150.0  # the smallest casing rings at 81 mV, and a tool lying on the bottom of one field log read 172
UNRESOLVED_MV = 0.2  # under this the well-bonded field log holds its readings, and has no casing arrival to time
NOISE_MV = 1.0  # well-bonded pipe scatters about zero by less than this
FAINT_SHARE = 0.02  # the same as a share of the log's loud readings, for a curve with a gain of its own
LOUDER = 1.3  # a factor of amplitude that is more than the scatter of one cement, and moves a bond index by 0.09
_FLOOR_OVER_NOISE = 0.01  # what a reading of zero or less is taken as, so that it has a logarithm

# What tells a curve with a gain of its own from one that goes wild. Our rules of thumb.
_OFTEN_SHARE = 0.05  # of the rows, which is more than spikes or dropouts take
_FEWEST_CROSSINGS = 6  # of the limit, to say that a curve crosses it smoothly


@dataclass(frozen=True)
class Gauge:
    """What a sonic log is measured in, and so what its references are called and how they are shown."""

    kind: Kind
    unit: str

    @property
    def free_key(self) -> str:
        return "free_pipe_db_ft" if self.kind == "attenuation" else "free_pipe_mv"

    @property
    def full_key(self) -> str:
        return "full_bond_db_ft" if self.kind == "attenuation" else "full_bond_mv"

    @property
    def is_absolute(self) -> bool:
        """Whether a value means about the same on every log, as mV and per cent differ by under a factor of 2.5."""
        return self.kind in ("millivolts", "per cent")

    def amplitude(self, shown: Floats) -> Floats:
        """Turn values in `unit` into amplitudes."""
        return _UNDAMPED * np.exp(-NEPERS_PER_DB_FT * shown) if self.kind == "attenuation" else shown

    def shown(self, amplitude: float) -> float:
        """Turn an amplitude into a value in `unit`, to four digits."""
        value = np.log(_UNDAMPED / amplitude) / NEPERS_PER_DB_FT if self.kind == "attenuation" else amplitude
        return float(f"{value:.4g}")


ATTENUATION = Gauge("attenuation", "dB/ft")


@dataclass(frozen=True, eq=False)
class BondCurve:
    """A curve on its own depths. `amplitude` is positive, or NaN where `logged` is null or `impossible`."""

    gauge: Gauge
    depth_m: Floats
    logged: Floats
    amplitude: Floats
    impossible: Mask
    digit: Floats  # the step in which `logged` was stored or drawn, at each depth
    is_traced: bool = False

    @property
    def has_false_zero(self) -> bool:
        """Whether so many readings are negative beyond noise that the whole curve must be too low."""
        return self.gauge.is_absolute and bool(quantile(self.logged, 0.25) < -UNRESOLVED_MV)


def bond_curve(case: Case) -> BondCurve | None:
    """Read the amplitude curve of a case or, if that is missing or empty, its attenuation."""
    amplitude, attenuation = case.channel("amplitude"), attenuation_db_ft(case)
    if amplitude and amplitude.width == 1 and (attenuation is None or (amplitude.values > 0).any()):
        return _from_amplitude(case, amplitude)
    if attenuation is None:
        return None
    values = attenuation.values.astype(float)
    impossible = (values < _POSSIBLE_DB_FT[0]) | (values > _POSSIBLE_DB_FT[1])
    converted = ATTENUATION.amplitude(np.where(impossible, np.nan, values))
    return BondCurve(
        ATTENUATION, attenuation.depth_m, values, converted, impossible, np.full(len(values), last_digit(values))
    )


def attenuation_db_ft(case: Case) -> Channel | None:
    """Give the attenuation curve in dB/ft or, if there is none, the mean of the pads."""
    channel = case.channel("attenuation") or case.channel("attenuation_sectors")
    if channel is None:
        return None
    values = known_mean(channel.values.reshape(len(channel.values), channel.width))
    return replace(channel, unit=ATTENUATION.unit, values=values * db_ft_per(channel.unit), role=None)


def db_ft_per(unit: str) -> float:
    """The factor that takes an attenuation to dB/ft, which is also what one with no known unit is taken to be in."""
    per_foot = units.DECIBELS_PER_METRE["db/ft"]
    return (units.factor(unit, units.DECIBELS_PER_METRE) or per_foot) / per_foot


def known_mean(sectors: Floats) -> Floats:
    """The mean of each row over the sectors that are not null."""
    known = np.isfinite(sectors).sum(axis=1)
    return np.nansum(sectors, axis=1) / np.where(known, known, np.nan)


def _from_amplitude(case: Case, channel: Channel) -> BondCurve:
    unit, values = channel.unit.strip(), channel.values.ravel().astype(float)
    values[~np.isfinite(values)] = np.nan
    stated = [2 * each.value for each in case.settings if each.key == "free_pipe_mv"]
    loudest = max([LOUDEST_MV, *stated])
    kind: Kind = "per cent" if unit == "%" else "millivolts" if unit == "mV" or not units.is_stated(unit) else "unknown"
    if kind == "unknown" or _has_own_gain(values, loudest, units.is_stated(unit)):
        kind, loudest, noise = "unknown", np.inf, FAINT_SHARE * loud_level(values)
    else:
        noise = NOISE_MV
    impossible = (values > loudest) | (values < -noise)
    sound = np.where(impossible, np.nan, values)

    # Zero or less is noise where the readings around it are as faint. Anywhere else it is a dropout.
    around = running_median(np.where(sound == 0, np.nan, np.abs(sound)), rows_in(channel.depth_m, BED_M))
    digit = channel.traced.doubt(values) if channel.traced else np.full(len(values), last_digit(sound))
    faint = (around < noise) | (_beside_zeros(sound) <= np.fmax(noise, digit))
    floor = np.where(faint, _FLOOR_OVER_NOISE * noise, np.nan)
    return BondCurve(
        Gauge(kind, unit),
        channel.depth_m,
        values,
        np.where(sound <= 0, floor, sound),
        impossible,
        digit,
        bool(channel.traced),
    )


def _beside_zeros(values: Floats) -> Floats:
    """Give each run of zeros, as rounding or clipping leaves them, the louder of the two readings beside it."""
    beside, padded = np.full(len(values), np.nan), np.pad(values, 1, constant_values=np.nan)
    for start, stop in zip(*runs(values == 0), strict=True):
        beside[start:stop] = np.fmax(padded[start], padded[stop + 1])
    return beside


def _has_own_gain(values: Floats, loudest: float, has_unit: bool) -> bool:
    """Tell whether a curve that is often too loud for any casing is on another scale throughout.

    A tool that goes wild jumps there and back, and its other readings would look like good cement beside the wild ones.
    A curve on another scale passes smoothly through the limit, or hardly ever falls under it.
    """
    readings = values[values > 0]
    loud = readings > loudest
    if not loud.sum() > _OFTEN_SHARE * len(readings):
        return False
    jumps = np.abs(np.diff(np.log(readings)))[np.diff(loud)]
    if loud.mean() > 1 - _OFTEN_SHARE / 5 or (len(jumps) >= _FEWEST_CROSSINGS and quantile(jumps) < np.log(LOUDER)):
        return True
    # With no unit to contradict, it is enough that the other readings could be cement on that scale.
    could_be_cement = quantile(readings[~loud], 0.25) > FAINT_SHARE * quantile(readings)
    return bool(not has_unit and loud.mean() > 0.5 and could_be_cement)
