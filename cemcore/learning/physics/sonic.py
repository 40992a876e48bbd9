"""The sonic features of one casing section. The impedance map bears on its two references, and on nothing else."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.detectors.detector import Found
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import covered_share, segments
from cemcore.learning.physics.feature_table import feature_table
from cemcore.signals.calibration import bond_index
from cemcore.signals.depth import Metres, quantile, resample, rows_in, running_mean, running_median, stretches
from cemcore.signals.measured import MeasuredSonic
from cemcore.signals.rings import Rings

_GOOD = 0.8  # the bond index at which the doubt of the calibration is stated
_USUAL_IN_FAST = 0.7  # with no cement in sight at either end: the formation is heard, so something couples it
_NOISE = 0.03  # a lone metre is moved this far towards its neighbours, so that noise does not cross a cut-off
_LOSS_PER_US = 0.06  # how fast the logarithm of the amplitude falls as an off-centre arrival gets earlier


def sonic_features(measured: MeasuredSonic, found: Mapping[str, Found]) -> pl.DataFrame:
    """Make a row of features for each metre of a sonic log, given what the detectors found on it."""
    log, free, full, span, valid = measured.log, measured.free, measured.full, measured.span, measured.valid
    depth, channels = log.depth_m, found["channel"].pixels
    assert channels is not None

    tops = segments(depth)
    metres = Metres(depth, tops)

    def mean(values: Floats) -> Floats:
        return metres.mean(np.where(valid, values, np.nan))

    def index(amplitude: Floats) -> Floats:
        return np.where(valid, bond_index(amplitude, free.values, full.values).clip(0, 1), np.nan)

    lead = np.nan_to_num(mean(log.lead_us))
    in_fast, eccentered = (covered_share(found[cause].detections, tops) for cause in ("fast_formation", "eccentering"))
    bridged = metres.mean(index(log.bridged))
    bridged += (running_median(bridged, 3) - bridged).clip(-_NOISE, _NOISE)
    centred = (bridged - eccentered * _LOSS_PER_US * lead.clip(4, 20) / mean(span)).clip(0, 1)
    formation = running_mean(np.where(valid, log.formation, np.nan), rows_in(depth, 2))
    columns = {
        "bond_index": metres.mean_of_rows(index(log.amplitude)),
        "index": bridged,
        "corrected": _through_fast_formation(tops + 0.5, centred, in_fast > 0),
        "doubt": mean((np.log(free.doubt) * (1 - _GOOD) + np.log(full.doubt) * _GOOD) / span),
        "collar": metres.share(log.in_collar),
        "fast_formation": in_fast,
        "eccentering": eccentered,
        "lead_us": mean(log.lead_us),
        "formation": mean(formation / (quantile(formation, 0.9) or np.nan)),
        "ringing": mean(log.ringing),
        "sector_spread": mean(running_mean(log.loudest_excess / span, rows_in(depth, 1))),
        "channel": mean(np.where(np.isnan(log.sector_excess[:, 0]), np.nan, channels.mean(axis=1))),
    }
    return feature_table(tops, metres, valid, measured.faults, columns)


def rings_at(depth_m: Floats, ultrasonic: pl.DataFrame | None) -> Rings:
    """Say what the features of the map show at each depth of the sonic log."""
    if ultrasonic is None:
        return Rings(depth_m, *np.full((2, len(depth_m)), np.nan))
    tops, cover, gas, cement = (ultrasonic[n].to_numpy() for n in ("top_m", "corrected", "gas", "solid_impedance"))
    # Bare pipe has no solid of its own, and is judged like the cement beside it.
    if (known := np.isfinite(cement)).any():
        cement = running_median(np.where(np.isnan(cover), np.nan, np.interp(tops, tops[known], cement[known])), 5)
    return Rings(
        depth_m, *(resample(tops + 0.5, each, depth_m) for each in (np.where(gas < 0.1, cover, np.nan), cement))
    )


def _through_fast_formation(centres_m: Floats, index: Floats, fast: Mask) -> Floats:
    """In fast formation the amplitude is only a floor on the bond, so the cement is judged from its two ends."""
    corrected, outside = index.copy(), np.where(fast, np.nan, index)
    for rows in stretches(centres_m, fast):
        ends = np.array([quantile(outside[max(0, rows.start - 4) : rows.start]), quantile(outside[rows.stop :][:4])])
        ends = np.where(np.isnan(ends), np.nan_to_num(quantile(ends), nan=_USUAL_IN_FAST), ends)
        corrected[rows] = np.maximum(index[rows], np.interp(centres_m[rows], centres_m[rows][[0, -1]], ends))
    return corrected
