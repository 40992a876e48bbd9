"""What each trace of a sonic waveform says. Windows are counted in periods of the casing arrival."""

from dataclasses import dataclass

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import quantile, rows_in
from cemcore.signals.gate import Gate, filled

_CHUNK_ROWS = 2048
_LAGS = np.arange(-100, 11) / 40  # the front of a trace, in periods from the first casing peak
_NEAR, _AHEAD = slice(72, None), slice(0, 68)  # of the lags: from 0.7 periods early, and before 0.8
_AT_GATE = 100


@dataclass(frozen=True, eq=False)
class Arrivals:
    """One value for each trace, in the waveform's own unit unless named otherwise."""

    casing: Floats  # the first casing peak, or whatever came ahead of it
    lead_periods: Floats  # how much earlier than the gate it came; NaN where it is lost in noise
    formation: Floats  # the RMS of what wanders with depth
    loudness: Floats  # the RMS of the trace from the gate on, less the noise
    ringing: Floats  # the share of the amplitude that is casing arrival, from 0 to 1


def measure(depth_m: Floats, traces: Floats, gate: Gate) -> Arrivals:
    sampler = _sampler(gate)
    chunks = [_read(traces[row : row + _CHUNK_ROWS], gate, sampler) for row in range(0, len(traces), _CHUNK_ROWS)]
    front, formation, loudness, ringing = (np.concatenate(part) for part in zip(*chunks, strict=True))
    precursor = np.abs(gate.casing @ sampler[:, _AHEAD]).max() / abs(gate.height)
    casing, lead = _first_arrival(front, rows_in(depth_m, 0.75), gate, precursor)
    casing *= _lost_to_clipping(traces, gate, casing)
    missing = np.isnan(traces[:, gate.window(0.5, 0.25)]).any(axis=1)
    return Arrivals(*(np.where(missing, np.nan, each) for each in (casing, lead, formation, loudness, ringing)))


def _sampler(gate: Gate) -> Floats:
    """The matrix that reads a trace at `_LAGS`, upright and without the noise above the casing's band."""
    times = gate.peak + _LAGS * gate.period
    offsets = min(1.0, 5 / gate.period) * (np.arange(len(gate.casing))[:, None] - times)
    weights = np.sinc(offsets) * np.sinc(offsets / 2) * (np.abs(offsets) < 2)
    weights *= (times >= gate.quiet.start) / np.maximum(weights.sum(axis=0), 0.5)
    return (np.sign(gate.height) * weights).astype(np.float32)


def _read(raw: Floats, gate: Gate, sampler: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The front of each trace, then its formation, loudness and ringing."""
    traces = filled(raw)
    traces -= traces[:, gate.quiet].mean(axis=1, keepdims=True)
    body = gate.window(0.5, 10)
    casing = gate.casing[body]
    straight = np.linalg.qr(np.column_stack([casing, np.gradient(casing), gate.common[body], np.ones_like(casing)]))[0]
    power = _power(traces[:, body])
    wandering = power - ((traces[:, body] @ straight) ** 2).sum(axis=1) / len(casing)
    formation = np.sqrt((wandering - gate.noise**2).clip(0))
    loudness = np.sqrt((_power(traces[:, body.start :]) - gate.noise**2).clip(0))
    # A formation that keeps its speed is straight too, but unlike ringing pipe it is quiet at the gate.
    opening = np.sqrt(_power(traces[:, gate.window(0.5, 2)]))
    rms = np.sqrt(power) + 1e-30
    return traces @ sampler, formation, loudness, np.minimum(1 - formation / rms, 1.5 * opening / rms).clip(0, 1)


def _power(traces: Floats) -> Floats:
    return np.einsum("ij,ij->i", traces, traces) / traces.shape[1]


def _first_arrival(front: Floats, rows: int, gate: Gate, precursor: float) -> tuple[Floats, Floats]:
    """Its height and its lead. A trace is read where its neighbours peak, so that noise cannot inflate a faint one."""
    stacked = scipy.ndimage.uniform_filter1d(front, rows, axis=0, mode="nearest")
    floor = 4.5 * gate.noise / np.sqrt(rows)
    each, picks = np.arange(len(front)), _NEAR.start + stacked[:, _NEAR].argmax(axis=1)
    faint = stacked[each, picks] <= floor
    height = front[each, np.where(faint, _AT_GATE, picks)]
    # An off-centre tool in good cement is faintest of all, and can be timed only on more traces.
    deeper = scipy.ndimage.uniform_filter1d(stacked[:, _NEAR], 4 * rows + 1, axis=0, mode="nearest")
    lead = np.where(deeper.max(axis=1) > floor / 2, -_LAGS[_NEAR][deeper.argmax(axis=1)], np.nan)
    lead = np.where(faint, lead, -_LAGS[picks])

    limit = np.maximum(floor, (0.2 + 2 * precursor) * np.abs(stacked[:, _NEAR]).max(axis=1))
    ahead = np.abs(stacked[:, _AHEAD]) > limit[:, None]
    beaten = ahead.any(axis=1)
    lead[beaten] = -_LAGS[ahead[beaten].argmax(axis=1)]
    height[beaten] = np.abs(front[beaten]).max(axis=1)
    return np.maximum(height, max(floor / 9, 1e-3 * abs(gate.height))), lead


def _lost_to_clipping(traces: Floats, gate: Gate, casing: Floats) -> Floats:
    """By what factor each clipped peak is higher than it reads, judged from the samples on its flanks."""
    lobes = traces[:, gate.window(0.5, 0.25)]
    railed = (lobes <= np.fmin.reduce(traces, axis=None)) | (lobes >= np.fmax.reduce(traces, axis=None))
    cut, factor = railed.sum(axis=1) > 0, np.ones(len(traces))
    whole = ~cut & (casing > 0.3 * quantile(casing[cut]))
    if min(cut.sum(), whole.sum()) < 10:
        return factor

    def centred(rows: Mask) -> Floats:
        return filled(lobes[rows]) - filled(traces[rows, gate.quiet]).mean(axis=1, keepdims=True)

    shapes = np.median(centred(whole) / casing[whole, None], axis=0) * ~railed[cut]
    heights = (shapes * centred(cut)).sum(axis=1) / (shapes**2).sum(axis=1).clip(1e-6)
    factor[cut] = (heights / casing[cut]).clip(1, 6)
    return factor
