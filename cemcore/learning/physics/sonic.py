"""The sonic features of one casing section. The map gives only its two references and the slurry's impedance."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.detectors.detector import Found
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import covered_share, segments
from cemcore.learning.physics.feature_table import among_alike, feature_table
from cemcore.signals.bands import ROCK_WANDER
from cemcore.signals.calibration import bond_index
from cemcore.signals.depth import Metres, quantile, resample, rows_in, running_mean, running_median, stretches
from cemcore.signals.measured import MeasuredSonic
from cemcore.signals.rings import Rings
from cemcore.signals.scale import ScaleCheck

_GOOD = 0.8  # the bond index at which the doubt of the calibration is stated: the usual cut-off

# Set on our simulator.
_USUAL_IN_FAST = 0.7  # with no cement in sight at either end: the formation is heard, so something couples it
_BED_END_M = 4  # how much of the cement beside a fast bed speaks for it
_NOISE = 0.03  # a lone metre is moved this far towards its neighbours, so that noise does not cross a cut-off
_LOSS_PER_US = 0.06  # how fast the logarithm of the amplitude falls as an off-centre arrival gets earlier
_OFF_CENTRE_US = (4, 20)  # the least and the most lead that is put down to that
_FORMATION_M, _STRONG_FORMATION = 2.0, 0.9  # the length of a running mean, and the quantile that it is set against
_MOST_GAS = 0.1  # a ring with more may be a dry micro-annulus
_BED_M, _QUIETEST_M = 15, 45
_FULL_BOND_SHARES = (0.025, 0.13)  # of free pipe, from the best neat cement to foam
_CEMENT_M = 5  # the length over which a map's cement is judged light or neat
_MOSTLY_CEMENT, _SLURRY_M = 0.5, 61  # the rings that show the slurry, and the length over which it is followed


def sonic_features(measured: MeasuredSonic, rings: Rings, found: Mapping[str, Found]) -> pl.DataFrame:
    """Make a row of features for each metre of a sonic log, given what the detectors found on it."""
    log, free, full, span, valid = measured.log, measured.free, measured.full, measured.span, measured.valid
    depth, channels = log.depth_m, found["channel"].pixels
    assert channels is not None

    tops = segments(depth)
    metres = Metres(depth, tops)

    def mean(values: Floats | Mask) -> Floats:
        return metres.mean(np.where(valid, values, np.nan))

    def in_mv(values: Floats) -> Floats:
        return mean(values) if log.gauge.kind == "millivolts" else np.full(len(tops), np.nan)

    in_fast, eccentered = (covered_share(found[cause].detections, tops) for cause in ("fast_formation", "eccentering"))
    flattery = eccentered * _LOSS_PER_US * np.nan_to_num(mean(log.lead_us)).clip(*_OFF_CENTRE_US) / mean(span)

    def indices(free: Floats, full: Floats) -> tuple[Floats, Floats]:
        """The bond index of each metre on these references, before and after the corrections."""
        index = mean(bond_index(log.bridged, free, full).clip(0, 1))
        index += (running_median(index, 3) - index).clip(-_NOISE, _NOISE)
        return index, _through_fast_formation(tops + 0.5, (index - flattery).clip(0, 1), in_fast > 0)

    index, corrected = indices(free.values, full.values)
    as_logged = np.where(valid, bond_index(log.amplitude, free.values, full.values).clip(0, 1), np.nan)
    formation = running_mean(np.where(valid, log.formation, np.nan), rows_in(depth, _FORMATION_M))
    floor = _floor(mean(log.bridged / free.values))
    columns = {
        "bond_index": metres.mean_of_rows(as_logged),
        "index": index,
        "corrected": corrected,
        "index_low": np.minimum(corrected, np.nan_to_num(indices(free.low, full.low)[1])),
        "index_high": np.fmax(corrected, indices(free.high, full.high)[1]),
        "floor_index": among_alike(indices(free.values, free.values * floor)[1]),
        "floor_share": np.full(len(tops), floor),
        "slurry_mrayl": _slurry(mean(np.where(rings.cover > _MOSTLY_CEMENT, rings.cement_mrayl, np.nan))),
        "doubt": mean((np.log(free.values / free.low) * (1 - _GOOD) + np.log(full.values / full.low) * _GOOD) / span),
        "unchecked": mean(measured.scale_check <= ScaleCheck.NONE),
        "scale_check": resample(depth, measured.scale_check.astype(float), tops + 0.5),
        "in_fluid": mean(measured.in_fluid),
        "amplitude": in_mv(log.bridged),
        "free_pipe_share": mean(log.bridged / free.values),
        "free_pipe_mv": in_mv(free.values),
        "full_bond_mv": in_mv(full.values),
        "collar": metres.share(log.in_collar),
        "fast_formation": in_fast,
        "eccentering": eccentered,
        "lead_us": mean(log.lead_us),
        "formation": mean(formation / (quantile(formation, _STRONG_FORMATION) or np.nan)),
        "ringing": mean(log.ringing),
        "rock": mean(np.where(np.isnan(log.wander), np.nan, log.wander > ROCK_WANDER)),
        "sector_spread": mean(running_mean(log.loudest_excess / span, rows_in(depth, 1))),
        "channel": mean(np.where(np.isnan(log.sector_excess[:, 0]), np.nan, channels.mean(axis=1))),
    }
    return feature_table(tops, metres, valid, measured.faults, columns)


def _floor(shares: Floats) -> float:
    """Return the share of free pipe that the log's quietest beds read, as far as some slurry's full bond could.

    The physics does not grade by it, as a well may have no good cement. It is a feature, which labels may bear out.
    """
    quietest = np.sort(running_median(shares, _BED_M))[:_QUIETEST_M]
    return float(np.clip(quantile(quietest), *_FULL_BOND_SHARES))


def _slurry(cement_mrayl: Floats) -> Floats:
    """Follow the slurry's impedance along the well, too broadly to give away what the map shows at any one depth."""
    known = np.flatnonzero(np.isfinite(cement_mrayl))
    if not len(known):
        return cement_mrayl
    return np.interp(np.arange(len(cement_mrayl)), known, running_median(cement_mrayl[known], _SLURRY_M))


def rings_at(depth_m: Floats, ultrasonic: pl.DataFrame | None) -> Rings:
    """Say what the features of the map show at each depth of the sonic log."""
    if ultrasonic is None:
        return Rings(depth_m, *np.full((2, len(depth_m)), np.nan))
    tops, cover, gas, cement = (ultrasonic[n].to_numpy() for n in ("top_m", "corrected", "gas", "solid_impedance"))
    # Bare pipe has no solid of its own, and is judged like the cement beside it.
    if (known := np.isfinite(cement)).any():
        cement = running_median(
            np.where(np.isnan(cover), np.nan, np.interp(tops, tops[known], cement[known])), _CEMENT_M
        )
    return Rings(
        depth_m, *(resample(tops + 0.5, each, depth_m) for each in (np.where(gas < _MOST_GAS, cover, np.nan), cement))
    )


def _through_fast_formation(centres_m: Floats, index: Floats, fast: Mask) -> Floats:
    """Interpolate the bond index through each fast bed from the cement at its two ends.

    The bed's own amplitude gives only a lower limit, which the result never falls under.
    """
    corrected, outside = index.copy(), np.where(fast, np.nan, index)
    for rows in stretches(centres_m, fast):
        ends = np.array(
            [
                quantile(outside[max(0, rows.start - _BED_END_M) : rows.start]),
                quantile(outside[rows.stop :][:_BED_END_M]),
            ]
        )
        ends = np.where(np.isnan(ends), np.nan_to_num(quantile(ends), nan=_USUAL_IN_FAST), ends)
        corrected[rows] = np.maximum(index[rows], np.interp(centres_m[rows], centres_m[rows][[0, -1]], ends))
    return corrected
