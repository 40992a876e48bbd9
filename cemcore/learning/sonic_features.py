"""The sonic features of one casing section. The impedance map bears on its two references, and on nothing else."""

import numpy as np
import polars as pl

from cemcore.diagnosis import bad_data
from cemcore.diagnosis.channel import detect_channels
from cemcore.diagnosis.early import early_stretches
from cemcore.diagnosis.eccentering import detect_eccentering, detect_recorded_eccentering
from cemcore.diagnosis.fast_formation import detect_fast_formation
from cemcore.diagnosis.slowness import weighed
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case, Channel
from cemcore.domain.causes import Detection
from cemcore.domain.intervals import covered_share, segments
from cemcore.learning.feature_table import feature_table
from cemcore.learning.method import Assessment
from cemcore.signals.calibration import bond_index, free_pipe, full_bond
from cemcore.signals.depth import Metres, quantile, resample, rows_in, running_mean, running_median, stretches
from cemcore.signals.rings import Rings
from cemcore.signals.sonic import SonicLog
from cemcore.signals.timing import EARLY_US
from cemcore.signals.ultrasonic import smoothed
from cemcore.signals.validity import above_fluid, silent

_GOOD = 0.8  # the bond index at which the doubt of the calibration is stated
_USUAL_IN_FAST = 0.7  # with no cement in sight at either end: the formation is heard, so something couples it
_OPEN_SECTOR = 0.12  # a sector whose bond index stays this far under the others' faces fluid
_PAST_POCKETS_M = 4  # over this length a pocket fades from a sector, and a channel does not
_UNMAPPED_M = 2.5  # a map sees channels better, so the sectors speak only where so much of one is off it
_NOISE = 0.03  # a lone metre is moved this far towards its neighbours, so that noise does not cross a cut-off
_LOSS_PER_US = 0.06  # how fast the logarithm of the amplitude falls as an off-centre arrival gets earlier


def assess_sonic(case: Case, log: SonicLog, slowness: Channel | None, ultrasonic: pl.DataFrame | None) -> Assessment:
    depth, rings = log.depth_m, _rings(log.depth_m, ultrasonic)
    free = free_pipe(case, log, rings)
    logged, dry = np.isfinite(log.amplitude), above_fluid(log, free.values)
    quiet = silent(log, free.values) & ~dry
    heard = logged & ~dry & ~quiet
    full = full_bond(case, log, rings, free, heard)
    # On a waveform, a value in mV may be many times anything recorded, and would make all pipe look bonded.
    misfit = (free.values <= full.values) | (log.from_waveform & (free.values > 30 * quantile(log.loudness, 0.95)))
    valid = heard & np.isfinite(free.values) & ~misfit
    faults = {
        bad_data.ABOVE_FLUID: dry,
        bad_data.NO_SIGNAL: quiet,
        bad_data.UNCALIBRATED: heard & np.isnan(free.values),
        bad_data.MISFIT: heard & misfit,
        bad_data.NO_DATA: ~logged & ~dry & ~quiet,
    }
    early = early_stretches(log, heard)
    fast = weighed(detect_fast_formation(log, early), slowness)
    off_centre, elsewhere = _off_centre(case, log, detect_eccentering(log, early))

    tops = segments(depth)
    metres = Metres(depth, tops)

    def mean(values: Floats) -> Floats:
        return metres.mean(np.where(valid, values, np.nan))

    def index(amplitude: Floats) -> Floats:
        return np.where(valid, bond_index(amplitude, free.values, full.values).clip(0, 1), np.nan)

    span = np.log(free.values / np.where(misfit, np.nan, full.values))
    lead = np.nan_to_num(mean(log.lead_us))
    in_fast, eccentered = covered_share(fast, tops), covered_share(off_centre, tops)
    bridged = metres.mean(index(log.bridged))
    bridged += (running_median(bridged, 3) - bridged).clip(-_NOISE, _NOISE)
    centred = (bridged - eccentered * _LOSS_PER_US * lead.clip(4, 20) / mean(span)).clip(0, 1)
    formation = running_mean(np.where(valid, log.formation, np.nan), rows_in(depth, 2))
    uneven = smoothed(np.nan_to_num(log.sector_excess / span[:, None]), depth, 1)
    # Fast formation and an off-centre tool favour one side too.
    centred_rows = valid & ~(log.lead_us > EARLY_US)
    open_sectors = np.minimum(uneven, smoothed(uneven, depth, _PAST_POCKETS_M)) > _OPEN_SECTOR
    channels, channel_share = detect_channels(depth, centred_rows, open_sectors, case.depth_unit)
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
        "channel": mean(np.where(np.isnan(log.sector_excess[:, 0]), np.nan, channel_share)),
    }
    found = [*fast, *off_centre, *elsewhere, *bad_data.detect_bad_data(depth, faults, "sonic")]
    return Assessment(
        {"sonic": feature_table(tops, metres, valid, faults, columns)},
        (*free.references, *full.references, *log.references),
        (*found, *(each for each in channels if _unmapped_m(each, ultrasonic) >= _UNMAPPED_M)),
    )


def _unmapped_m(channel: Detection, ultrasonic: pl.DataFrame | None) -> float:
    tops = np.array([]) if ultrasonic is None else ultrasonic.drop_nulls("index")["top_m"].to_numpy()
    return channel.length_m - float(covered_share([channel], tops).sum())


def _rings(depth_m: Floats, ultrasonic: pl.DataFrame | None) -> Rings:
    if ultrasonic is None:
        return Rings(depth_m, *np.full((2, len(depth_m)), np.nan))
    tops, cover, gas, cement = (ultrasonic[n].to_numpy() for n in ("top_m", "corrected", "gas", "solid_impedance"))
    # Bare pipe has no solid of its own, and is judged like the cement beside it.
    if (known := np.isfinite(cement)).any():
        cement = running_median(np.where(np.isnan(cover), np.nan, np.interp(tops, tops[known], cement[known])), 5)
    return Rings(
        depth_m, *(resample(tops + 0.5, each, depth_m) for each in (np.where(gas < 0.1, cover, np.nan), cement))
    )


def _off_centre(case: Case, log: SonicLog, timed: list[Detection]) -> tuple[list[Detection], list[Detection]]:
    """Where the sonic tool is off centre, and where only another tool is, since the sonic arrival is on time."""
    own, other = list(timed), list[Detection]()
    for each in detect_recorded_eccentering(case, log.depth_m, log.eccentering_in):
        if sum(each.overlap_m(known) for known in timed) < each.length_m / 2:
            first, last = np.searchsorted(log.depth_m, [each.top_m, each.bottom_m])
            (other if abs(quantile(log.lead_us[first:last])) < 1.5 else own).append(each)
    return own, other


def _through_fast_formation(centres_m: Floats, index: Floats, fast: Mask) -> Floats:
    """In fast formation the amplitude is only a floor on the bond, so the cement is judged from its two ends."""
    corrected, outside = index.copy(), np.where(fast, np.nan, index)
    for rows in stretches(centres_m, fast):
        ends = np.array([quantile(outside[max(0, rows.start - 4) : rows.start]), quantile(outside[rows.stop :][:4])])
        ends = np.where(np.isnan(ends), np.nan_to_num(quantile(ends), nan=_USUAL_IN_FAST), ends)
        corrected[rows] = np.maximum(index[rows], np.interp(centres_m[rows], centres_m[rows][[0, -1]], ends))
    return corrected
