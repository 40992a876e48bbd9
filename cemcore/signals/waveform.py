"""What each trace of a sonic waveform says. Windows are counted in periods of the casing arrival."""

from dataclasses import dataclass

import numpy as np
import scipy

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals.depth import SPAN_M, quantile, rows_in
from cemcore.signals.gate import NOISE_SIGMAS, Gate, filled

_CHUNK_ROWS = 2048  # traces are read so many at a time, so that memory does not grow with the well
_LAGS = np.arange(-100, 11) / 40  # the front of a trace, in periods from the first casing peak
_NEAR = slice(72, None)  # of the lags: from 0.7 periods early
_AHEAD = slice(0, 68)  # and before 0.8
_AT_GATE = int(np.abs(_LAGS).argmin())

# Set on our simulator. Windows are in periods before and after the first casing peak.
RINGING_PIPE = 0.75  # where the rock is heard, the casing's share of the waveform is under this
_FIRST_LOBE = (0.5, 0.25)
_BODY = (0.5, 10)
_SAMPLES_PER_PERIOD = 5  # a trace is filtered down to about this many
_BODY_OVER_OPENING = 1.5  # the RMS of ringing pipe is at most this many times that of its opening
_DEEP_STACKS = 4  # traces are averaged over the tool's span, and a faint one is timed on so many times that
_AHEAD_SHARE = 0.2  # of the peak at the gate: what comes ahead of it beats it from this height
_LEAST_OF_GATE = 1e-3  # a peak that is lost in noise is taken as this much of the loudest, or as half the noise
_FEWEST_TRACES = 10  # clipped and whole, to restore the first from the shape of the second
_WHOLE_SHARE = 0.3  # whole peaks this high, against the clipped ones, lend their shape
_MOST_CLIPPED = 6  # a peak is restored by at most this factor


@dataclass(frozen=True, eq=False)
class Arrivals:
    """One value for each trace, in the waveform's own unit unless named otherwise."""

    casing: Floats  # the first casing peak, or whatever came ahead of it
    lead_periods: Floats  # how much earlier than the gate it came; NaN where it is lost in noise
    formation: Floats  # the RMS of what wanders with depth
    loudness: Floats  # the RMS of the trace from the gate on, less the noise
    ringing: Floats  # the share of the amplitude that is casing arrival, from 0 to 1


def measure(depth_m: Floats, traces: Floats, gate: Gate) -> Arrivals:
    """Read every trace of a waveform at its gate."""
    sampler, rows = _sampler(gate), rows_in(depth_m, SPAN_M)
    precursor = np.abs(gate.casing @ sampler[:, _AHEAD]).max() / abs(gate.height)
    margin, read = (_DEEP_STACKS + 1) * rows // 2 + 1, np.empty((5, len(traces)))
    for top in range(0, len(traces), _CHUNK_ROWS):
        first = max(0, top - margin)  # the stacks at a chunk's ends reach into its neighbours
        front, *rest = _read(traces[first : top + _CHUNK_ROWS + margin], gate, sampler)
        chunk = np.array([*_first_arrival(front, rows, gate, precursor), *rest])
        read[:, top : top + _CHUNK_ROWS] = chunk[:, top - first :][:, :_CHUNK_ROWS]
    casing, lead, formation, loudness, ringing = read
    casing *= _lost_to_clipping(traces, gate, casing)
    missing = np.isnan(traces[:, gate.window(*_FIRST_LOBE)]).any(axis=1)
    return Arrivals(*(np.where(missing, np.nan, each) for each in (casing, lead, formation, loudness, ringing)))


def _sampler(gate: Gate) -> Floats:
    """The matrix that reads a trace at `_LAGS`, upright and without the noise above the casing's band."""
    times = gate.peak + _LAGS * gate.period
    offsets = min(1.0, _SAMPLES_PER_PERIOD / gate.period) * (np.arange(len(gate.casing))[:, None] - times)
    weights = np.sinc(offsets) * np.sinc(offsets / 2) * (np.abs(offsets) < 2)
    weights *= (times >= gate.quiet.start) / np.maximum(weights.sum(axis=0), 0.5)
    return (np.sign(gate.height) * weights).astype(np.float32)


def _read(raw: Floats, gate: Gate, sampler: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The front of each trace, then its formation, loudness and ringing."""
    traces = filled(raw)
    traces -= traces[:, gate.quiet].mean(axis=1, keepdims=True)
    body = gate.window(*_BODY)
    casing = gate.casing[body]
    straight = np.linalg.qr(np.column_stack([casing, np.gradient(casing), gate.common[body], np.ones_like(casing)]))[0]
    power = _power(traces[:, body])
    wandering = power - (_product(traces[:, body], straight) ** 2).sum(axis=1) / len(casing)
    formation = np.sqrt((wandering - gate.noise**2).clip(0))
    loudness = np.sqrt((_power(traces[:, body.start :]) - gate.noise**2).clip(0))
    # A formation that keeps its speed is straight too, but unlike ringing pipe it is quiet at the gate.
    opening = np.sqrt(_power(traces[:, gate.opening]))
    rms = np.sqrt(power) + 1e-30
    return (
        _product(traces, sampler),
        formation,
        loudness,
        np.minimum(1 - formation / rms, _BODY_OVER_OPENING * opening / rms).clip(0, 1),
    )


def _product(traces: Floats, weights: Floats) -> Floats:
    """Multiply in double precision. In single, the last digit depends on how many threads share the work."""
    used = np.flatnonzero(weights.any(axis=1))
    return (traces[:, used].astype(float) @ weights[used]).astype(np.float32)


def _power(traces: Floats) -> Floats:
    return np.einsum("ij,ij->i", traces, traces) / traces.shape[1]


def _first_arrival(front: Floats, rows: int, gate: Gate, precursor: float) -> tuple[Floats, Floats]:
    """Measure the height and the lead of each trace's first arrival.

    A trace is read where its neighbours peak, so that noise cannot inflate a faint one.
    """
    stacked = scipy.ndimage.uniform_filter1d(front, rows, axis=0, mode="nearest")
    floor = NOISE_SIGMAS * gate.noise / np.sqrt(rows)
    each, picks = np.arange(len(front)), _NEAR.start + stacked[:, _NEAR].argmax(axis=1)
    faint = stacked[each, picks] <= floor
    height = front[each, np.where(faint, _AT_GATE, picks)]
    # An off-centre tool in good cement is faintest of all, and can be timed only on more traces.
    deeper = scipy.ndimage.uniform_filter1d(stacked[:, _NEAR], _DEEP_STACKS * rows + 1, axis=0, mode="nearest")
    lead = np.where(deeper.max(axis=1) > floor / 2, -_LAGS[_NEAR][deeper.argmax(axis=1)], np.nan)
    lead = np.where(faint, lead, -_LAGS[picks])

    limit = np.maximum(floor, (_AHEAD_SHARE + 2 * precursor) * np.abs(stacked[:, _NEAR]).max(axis=1))
    ahead = np.abs(stacked[:, _AHEAD]) > limit[:, None]
    beaten = ahead.any(axis=1)
    lead[beaten] = -_LAGS[ahead[beaten].argmax(axis=1)]
    height[beaten] = np.abs(front[beaten]).max(axis=1)
    return np.maximum(height, max(floor / NOISE_SIGMAS / 2, _LEAST_OF_GATE * abs(gate.height))), lead


def _lost_to_clipping(traces: Floats, gate: Gate, casing: Floats) -> Floats:
    """By what factor each clipped peak is higher than it reads, judged from the samples on its flanks."""
    lobes = traces[:, gate.window(*_FIRST_LOBE)]
    railed = (lobes <= np.fmin.reduce(traces, axis=None)) | (lobes >= np.fmax.reduce(traces, axis=None))
    cut, factor = railed.sum(axis=1) > 0, np.ones(len(traces))
    whole = ~cut & (casing > _WHOLE_SHARE * quantile(casing[cut]))
    if min(cut.sum(), whole.sum()) < _FEWEST_TRACES:
        return factor

    def centred(rows: Mask) -> Floats:
        return filled(lobes[rows]) - filled(traces[rows, gate.quiet]).mean(axis=1, keepdims=True)

    shapes = np.median(centred(whole) / casing[whole, None], axis=0) * ~railed[cut]
    heights = (shapes * centred(cut)).sum(axis=1) / (shapes**2).sum(axis=1).clip(1e-6)
    factor[cut] = (heights / casing[cut]).clip(1, _MOST_CLIPPED)
    return factor
