"""Divides a sonic log, once, into stretches that each keep one character, and measures that character.

A stretch ends where the level, the roughness, the transit time or the waveform changes. What it is, is ruled elsewhere.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.intervals import runs
from cemcore.signals.amplitude import FAINT_SHARE, LOUDER, NOISE_MV
from cemcore.signals.changes import change_points, means, medians, weighted_quantile
from cemcore.signals.depth import (
    BED_M,
    LONGEST_JOINT_M,
    WIDEST_STEP_M,
    loud_level,
    rows_in,
    running_mean,
    running_median,
    step_m,
)
from cemcore.signals.slow_fluid import in_slow_fluid
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import CYCLE_US, STEADY_US

# Set on the six field logs.
_PENALTY = 0.4  # of the logarithm of the amplitude, squared, times metres: a change of 20% that lasts 20 m is a stretch
_TEXTURE_WEIGHT = 0.15  # against the level: roughness or noise must change about threefold to count as much as 20%
_NEAR_M = 0.15  # over this length only noise changes a reading, as the tool averages over 3 ft
CALM = 0.4  # a standing tool varies by under this share of what a moving one does on the same log
_STILL = 1e-4  # a relative change that stands for none at all


@dataclass(frozen=True, eq=False)
class Stretches:
    """One value for each stretch, from the top down; NaN where the log has nothing to give it."""

    of_row: Ints  # the stretch that each row of the log lies in
    resolves_noise: bool  # the rows are near enough for noise to be told from thin beds
    length_m: Floats  # of its sound rows
    level: Floats  # the amplitude between collars
    roughness: Floats  # how far its metres stray from that level, as a share of it
    noise: Floats  # how far a row strays from its two neighbours, likewise
    relief: Floats  # the largest change from metre to metre that every joint's length of it shows, likewise
    beds: Floats  # how many times more the amplitude changes over a few metres than from row to row; 1 for noise
    collar_at: Ints  # for each collar, the stretch that it lies in
    collar_loss: Floats  # and the share of the amplitude that is lost at it
    late_us: Floats  # how long after the casing's time its first arrival comes
    lead_us: Floats  # as in `SonicLog`
    time_spread_us: Floats  # how far its metres stray from that time
    time_trend: Floats  # from -1 for a time that only falls with depth to 1 for one that only rises
    time_beds: Floats  # as `beds`, of the transit time or of the waveform's loudness, whichever shows more
    slowed: Floats  # the share in which the transit time has come through a slower fluid
    untimed: Floats  # the share in which the transit time is null, held or picked on noise; NaN if none was logged
    loudness: Floats  # of the waveform, against that of the log's loud traces
    ringing: Floats  # as in `SonicLog`
    cover: Floats  # the share of the ring that the map shows cemented

    def usual(self, values: Floats, among: Mask, share: float = 0.5) -> float:
        """The median of some stretches' values by their lengths, or another quantile."""
        return weighted_quantile(values, self.length_m * among, share)

    def louder(self, values: Floats, among: Mask) -> Floats:
        """For each stretch, the mean of these values over the clearly louder ones; NaN unless they make up a joint."""
        known = among & np.isfinite(values) & np.isfinite(self.level)
        order = np.flatnonzero(known)[np.argsort(-self.level[known])]
        counts = np.searchsorted(-self.level[order], -LOUDER * np.nan_to_num(self.level, nan=np.inf))
        lengths_m, totals = (np.r_[0, (self.length_m * each)[order].cumsum()][counts] for each in (1, values))
        return totals / np.where(lengths_m > LONGEST_JOINT_M, lengths_m, np.nan)

    def dip(self, among: Mask, share: float = 0.75) -> float:
        """What this share of the collars in these stretches take of the amplitude. It takes two collars to say."""
        losses = np.sort(self.collar_loss[among[self.collar_at]])
        return float(losses[int((len(losses) - 1) * (1 - share))]) if len(losses) > 1 else np.nan

    def shows_collars(self, among: Mask) -> Mask:
        """Mark those of these stretches in which collars dip clearly out of the noise."""
        return self.dips(among) > self.noise / CALM**2

    def dips(self, among: Mask) -> Floats:
        """Give each of these stretches the `dip` of the unbroken run of them that it lies in."""
        found = np.full(len(among), np.nan)
        for first, stop in zip(*runs(among), strict=True):
            found[first:stop] = self.dip(np.pad(among[first:stop], (first, len(among) - stop)))
        return found

    def total_m(self, among: Mask) -> float:
        return float(self.length_m[among].sum())


def divide(log: SonicLog, cover: Floats) -> Stretches:
    """Divide a log into stretches. `cover` is what the map shows at its depths."""
    depth, step = log.depth_m, min(step_m(log.depth_m), WIDEST_STEP_M)
    cell_m = np.ceil(step - _STILL)  # whole metres, so that no cell lies between two rows
    cells = np.r_[0, (np.diff(depth // cell_m) > 0).cumsum()]

    def by_cell(values: Floats | Mask) -> Floats:
        return means(cells, np.where(log.sound, values, np.nan))

    amplitude = np.where(log.sound, log.amplitude, np.nan)
    faint = faint_level(log)
    raw, bridged = np.log(amplitude + faint), by_cell(np.log(log.bridged + faint))
    near, far = (max(1, round(length_m / step)) for length_m in (_NEAR_M, BED_M))
    noise = by_cell(np.abs(raw - (_shifted(raw, near) + _shifted(raw, -near)) / 2))
    relief = _relief(by_cell(raw), round(LONGEST_JOINT_M / cell_m))
    late_us = by_cell(running_median(log.transit_us - log.due_us, rows_in(depth, BED_M)))
    untimed = by_cell(_untimed(log, near))
    loudness = by_cell(log.loudness / (loud_level(log.loudness) or np.nan))

    def texture(changes: Floats, cells: int) -> Floats:
        return _TEXTURE_WEIGHT * np.log(running_median(changes, cells) + _STILL)

    traits = (
        bridged,
        texture(noise, 3),
        texture(relief, 1),
        texture(by_cell(np.abs(raw - _shifted(raw, -far))), 7),
        texture(by_cell(np.abs(log.transit_us - _shifted(log.transit_us, -far))) + STEADY_US, 7),
        late_us.clip(-CYCLE_US, CYCLE_US) / CYCLE_US,
        untimed / 2,
        np.log(loudness + FAINT_SHARE) / 2,
    )
    starts = change_points(np.column_stack([_filled(each) for each in traits]), _PENALTY / cell_m)
    groups = np.searchsorted(starts, np.arange(len(bridged)), "right") - 1
    of_row = groups[cells]

    def median(values: Floats) -> Floats:
        return medians(groups, values)

    def spread(values: Floats) -> Floats:
        return median(np.abs(values - median(values)[groups]))

    def beds(values: Floats, least: Floats | float = 0.0) -> Floats:
        close, apart = (median(by_cell(np.abs(values - _shifted(values, lag)))) for lag in (near, max(far, 3 * near)))
        return apart / np.where(close > least, close, np.nan)

    level = median(by_cell(log.bridged))
    to_share = 1 + faint / level  # from a change of the logarithm, which `faint` has damped
    digit = median(by_cell(log.digit)) / level  # a rounded curve can hide this much
    (firsts, lasts), loss = runs(log.in_collar & log.sound), 1 - log.amplitude / log.bridged
    return Stretches(
        of_row=of_row,
        resolves_noise=step < 2 * _NEAR_M,
        length_m=np.bincount(of_row, log.sound) * step,
        level=level,
        roughness=spread(bridged) * to_share,
        noise=np.fmax(median(noise) * to_share, digit / 2) + _STILL / 100,
        relief=np.fmax(median(relief) * to_share, digit),
        beds=beds(raw, digit / to_share),
        collar_at=of_row[firsts],
        collar_loss=np.array([loss[first:last].max() for first, last in zip(firsts, lasts, strict=True)]),
        late_us=median(late_us),
        lead_us=median(by_cell(log.lead_us)),
        time_spread_us=spread(late_us),
        time_trend=means(groups, np.sign(np.diff(late_us, prepend=np.nan))),
        time_beds=np.fmax(beds(log.transit_us), beds(log.loudness)),
        slowed=means(of_row, in_slow_fluid(log).astype(float)),
        untimed=means(groups, untimed),
        loudness=median(loudness),
        ringing=median(by_cell(log.ringing)),
        cover=median(by_cell(cover)),
    )


def faint_level(log: SonicLog) -> float:
    """The amplitude under which differences are noise. It is added before a logarithm is taken."""
    faint = FAINT_SHARE * loud_level(log.amplitude[log.sound])
    return min(faint, NOISE_MV) if log.gauge.is_absolute else faint / 10  # another unit has no limit on wild readings


def _untimed(log: SonicLog, near: int) -> Floats:
    """Give 1 where the transit time is null, held, or jumps by half a cycle from row to row, and 0 elsewhere.

    Between rows that are further apart, the rock moves it more.
    """
    time = log.transit_us
    if np.isnan(time).all():
        return time
    jumps = np.abs(time - _shifted(time, near)) > CYCLE_US / 2 * max(1, step_m(log.depth_m) / _NEAR_M) ** 0.5
    wild = running_mean(jumps, rows_in(log.depth_m, 2 * BED_M)) > 0.5
    return (np.isnan(time) | log.time_held | wild).astype(float)


def _relief(level: Floats, joint: int) -> Floats:
    """Collars and beds lift the change from cell to cell for a joint's length around them."""
    changes = np.abs(np.diff(_filled(level), prepend=np.nan, append=np.nan))
    closed: Floats = scipy.ndimage.grey_closing(np.nan_to_num(np.fmax(changes[1:], changes[:-1])), joint | 1)
    return closed


def _shifted(values: Floats, rows: int) -> Floats:
    """The value so many rows further down, and NaN past the ends."""
    return np.pad(values, abs(rows), constant_values=np.nan)[abs(rows) + rows :][: len(values)]


def _filled(values: Floats) -> Floats:
    """Draw a line across the values that are missing, so that a gap starts no stretch."""
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known]) if len(known) else np.zeros(len(values))
