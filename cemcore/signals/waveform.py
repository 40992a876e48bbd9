"""What a sonic waveform says, whatever its gain, offset, polarity and timing.

Steel carries sound at one speed, so the casing arrival is the one that keeps its time from depth to depth.
All windows are counted in periods of that arrival.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cemcore.domain.arrays import Floats, Ints
from cemcore.signals.depth import quantile, rows_in

CASING_PERIOD_US = 50.0
_BLOCK_M = 3.0
_MOST_BLOCKS = 400
_CHUNK_ROWS = 8192
_LAGS = np.arange(-100, 11) / 40  # periods from the first casing peak


@dataclass(frozen=True, eq=False)
class Gate:
    """Where the first casing peak lies, in samples, and what the casing arrival looks like."""

    peak: float
    period: float
    start: int  # the first sample after the transmitter's own pulse
    quiet: slice  # samples that hold only offset and noise
    noise: float
    casing: Floats  # the mean trace of the depths that ring most
    common: Floats  # the mean trace of the well, which holds the fluid arrival

    @property
    def height(self) -> float:
        """Signed, so it carries the polarity."""
        return float(self.casing[round(self.peak)])


@dataclass(frozen=True, eq=False)
class Arrivals:
    """One value for each trace, in the waveform's own unit unless named otherwise."""

    casing: Floats  # the first casing peak, or whatever came ahead of it
    lead_periods: Floats  # how much earlier than the gate it came; NaN where it is lost in noise
    formation: Floats  # the RMS of what wanders with depth
    loudness: Floats  # the RMS of the trace from the gate on, less the noise
    ringing: Floats  # the share of the amplitude that is casing arrival, from 0 to 1


def find_gate(depth_m: Floats, traces: Floats) -> Gate | None:
    """None where no arrival stands out of the noise."""
    blocks = _blocks(depth_m, traces)
    if not len(blocks) or traces.shape[1] < 32:
        return None
    stacks = blocks.mean(axis=1)
    start, quiet = _lead_in(blocks)
    stacks -= stacks[:, quiet].mean(axis=1, keepdims=True)
    noise = quantile(blocks[:, :, quiet].std(axis=2, ddof=1).ravel())
    stacks[:, :start] = 0
    floor = np.maximum(5.5 * noise / np.sqrt(blocks.shape[1]), 0.01 * np.abs(stacks).max(axis=1))
    heard = (np.abs(stacks) > floor[:, None]).any(axis=1)
    if not heard.any():
        return None
    stacks, floor = stacks[heard], floor[heard]
    times, heights = _first_peaks(stacks, floor)
    chosen = _steadiest(times, heights, _period(stacks.mean(axis=0), float(np.median(times))))
    loudest = chosen[heights[chosen] >= 0.7 * np.quantile(heights[chosen], 0.95)]
    casing, onset = stacks[loudest].mean(axis=0), float(np.median(times[loudest]))
    period = _period(casing, onset)
    train = np.abs(casing[: round(onset + 1.3 * period) + 1]).max()
    peak = _first_peaks(
        casing[None], np.array([max(0.12 * train, 0.9 * np.median(heights[loudest]))]).clip(0, 0.9 * train)
    )[0]
    return Gate(float(peak[0]), period, start, quiet, noise, casing, stacks.mean(axis=0))


def measure(depth_m: Floats, traces: Floats, gate: Gate) -> Arrivals:
    """Reads every trace at the gate."""
    rails = (np.fmin.reduce(traces, axis=None), np.fmax.reduce(traces, axis=None))
    chunks = [_read(traces[row : row + _CHUNK_ROWS], gate, rails) for row in range(0, len(traces), _CHUNK_ROWS)]
    front, clipped, formation, loudness, ringing = (np.concatenate(part) for part in zip(*chunks, strict=True))
    missing = np.isnan(loudness)
    rows = rows_in(depth_m, 0.75)
    stacked = ndimage.uniform_filter1d(front, rows, axis=0, mode="nearest")
    floor = 4.5 * gate.noise / np.sqrt(rows)

    near, far = _LAGS >= -0.7, _LAGS < -0.8
    picks = stacked[:, near].argmax(axis=1)
    each = np.arange(len(front))
    peak, lead = stacked[:, near][each, picks], -_LAGS[near][picks]
    lead[peak < floor] = np.nan
    # Reading each trace where its neighbours peak keeps noise from inflating a faint arrival.
    casing = front[:, near][each, np.where(peak < floor, np.argmin(np.abs(_LAGS[near])), picks)]

    ahead = np.abs(stacked[:, far])
    usual = np.abs(gate.casing @ _sampler(gate, traces.shape[1])[:, far]).max() / abs(gate.height)
    limit = np.maximum(floor, (0.2 + 2 * usual) * np.abs(stacked[:, near]).max(axis=1))
    beaten = ahead.max(axis=1) > limit
    lead[beaten] = -_LAGS[far][(ahead > limit[:, None]).argmax(axis=1)][beaten]
    casing = np.where(beaten, np.abs(front).max(axis=1), casing)
    casing = np.maximum(casing, max(floor / 9, 1e-3 * abs(gate.height))) * _unclipped(
        traces, gate, rails, clipped, casing
    )
    return Arrivals(*(np.where(missing, np.nan, each) for each in (casing, lead, formation, loudness, ringing)))


def _blocks(depth_m: Floats, traces: Floats) -> Floats:
    """Groups of neighbouring traces, spread over the log: `(blocks, rows, samples)`."""
    whole = np.flatnonzero(np.isfinite(traces).mean(axis=1) > 0.5)
    rows = max(1, min(rows_in(depth_m, _BLOCK_M), 25, len(whole)))
    firsts = np.linspace(0, len(whole) - rows, min(len(whole) // rows, _MOST_BLOCKS)).astype(int)
    blocks = _filled(traces[whole[firsts[:, None] + np.arange(rows)]])
    return blocks[np.ptp(blocks, axis=2).min(axis=1, initial=np.inf) > 0]


def _filled(traces: Floats) -> Floats:
    """A copy with the trace's own mean for each null sample."""
    known = np.isfinite(traces)
    if known.all():
        return traces.astype(np.float32)
    means = np.where(known, traces, 0).sum(axis=-1, keepdims=True) / known.sum(axis=-1, keepdims=True).clip(1)
    return np.where(known, traces, means).astype(np.float32)


def _lead_in(blocks: Floats) -> tuple[int, slice]:
    """The quiet samples between the firing of the transmitter and the first arrival."""
    samples = blocks.shape[2]
    width = max(4, samples // 32)
    windows = np.lib.stride_tricks.sliding_window_view(blocks[:, 0, : samples // 3], width, axis=1)
    unrest = windows.std(axis=2).mean(axis=0)
    calm = unrest <= 1.3 * unrest.min() + 1e-4 * unrest.max()
    start = int(calm.argmax())
    length = int(np.append(calm[start:], False).argmin())
    return start, slice(start, start + width + length // 2)


def _first_peaks(stacks: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """The time, to a fraction of a sample, and the height of the first lobe above the floor."""
    size, each, samples = np.abs(stacks), np.arange(len(stacks)), np.arange(stacks.shape[1])
    first = (size > floor[:, None]).argmax(axis=1)
    upright = stacks * np.sign(stacks[each, first])[:, None]
    past = np.cumsum((upright <= 0) & (samples > first[:, None]), axis=1) > 0
    lobe = np.where((samples >= first[:, None] - 2) & ~past, upright, 0)
    heights = lobe.max(axis=1)
    # The centre of the lobe's upper half is as good for a clipped peak as for a round one.
    cap = (lobe - 0.3 * heights[:, None]).clip(0)
    return (cap * samples).sum(axis=1) / cap.sum(axis=1).clip(1e-30), heights


def _period(trace: Floats, onset: float) -> float:
    """Twice the distance between the zero crossings that follow the onset."""
    tail = trace[int(onset) :]
    before = np.flatnonzero(np.signbit(tail[:-1]) != np.signbit(tail[1:]))[:4]
    if len(before) < 2:
        return len(trace) / 25
    crossings = before + tail[before] / (tail[before] - tail[before + 1] + 1e-30)
    return max(3.0, 2 * float(np.median(np.diff(crossings))))


def _steadiest(times: Floats, heights: Floats, period: float) -> Ints:
    """The blocks that share the best-kept arrival time."""
    apart = np.abs(times[:, None] - times) / period
    jitter = np.abs(np.diff(times, prepend=times[0], append=times[-1])) / period
    steady = 1 / (1 + (np.maximum(jitter[1:], jitter[:-1]) / 0.02) ** 2)
    votes = np.exp(-((apart / 0.03) ** 2)) @ (steady * heights**0.25)
    return np.flatnonzero(apart[votes.argmax()] < 0.1)


def _sampler(gate: Gate, samples: int) -> Floats:
    """The matrix that reads a trace at `_LAGS`, upright and with the noise above the casing's band removed."""
    band = min(1.0, 5 / gate.period)
    times = gate.peak + _LAGS * gate.period
    offsets = band * (np.arange(samples)[:, None] - times)
    weights = np.sinc(offsets) * np.sinc(offsets / 2) * (np.abs(offsets) < 2)
    weights *= (times >= gate.start) / np.maximum(weights.sum(axis=0), 0.5)
    return (np.sign(gate.height) * weights).astype(np.float32)


def _read(raw: Floats, gate: Gate, rails: tuple[float, float]) -> tuple[Floats, ...]:
    traces = _filled(raw)
    first, last = max(0, round(gate.peak - gate.period / 2)), round(gate.peak + 10 * gate.period)
    lobe = raw[:, first : round(gate.peak + gate.period / 4) + 1]
    clipped = ((lobe <= rails[0]) | (lobe >= rails[1])).any(axis=1)
    traces -= traces[:, gate.quiet].mean(axis=1, keepdims=True)

    window = traces[:, first:last] - traces[:, first:last].mean(axis=1, keepdims=True)
    casing = gate.casing[first:last]
    straight = np.linalg.qr(np.column_stack([casing, np.gradient(casing), gate.common[first:last]]))[0]
    power = np.einsum("ij,ij->i", window, window) / window.shape[1]
    wandering = power - ((window @ straight) ** 2).sum(axis=1) / window.shape[1]
    formation = np.sqrt((wandering - gate.noise**2).clip(0))
    loudness = np.sqrt((traces[:, first:].var(axis=1) - gate.noise**2).clip(0))
    loudness[~np.isfinite(lobe).all(axis=1)] = np.nan

    # A formation that keeps its speed is straight too, but unlike ringing pipe it is quiet at the gate.
    opening = (window[:, : round(2.5 * gate.period)] ** 2).mean(axis=1)
    ringing = np.minimum(1 - formation / np.sqrt(power + 1e-30), 1.5 * np.sqrt(opening / (power + 1e-30)))
    return traces @ _sampler(gate, traces.shape[1]), clipped, formation, loudness, ringing.clip(0, 1)


def _unclipped(traces: Floats, gate: Gate, rails: tuple[float, float], clipped: Floats, casing: Floats) -> Floats:
    """By what factor each clipped peak is higher than it reads, judged from the flank that leads up to it."""
    factor = np.ones(len(traces))
    cut = clipped > 0
    if cut.sum() < 10:
        return factor
    whole = ~cut & (casing > 0.3 * np.median(casing[cut])) & np.isfinite(traces[:, round(gate.peak)])
    if whole.sum() < 10:
        return factor
    flank = slice(max(0, round(gate.peak - gate.period / 2)), round(gate.peak + gate.period / 4) + 1)

    def rising(rows: Floats) -> Floats:
        return _filled(traces[:, flank][rows]) - _filled(traces[:, gate.quiet][rows]).mean(axis=1, keepdims=True)

    shape = np.median(rising(whole) / casing[whole, None], axis=0)
    usable = shape * ((traces[:, flank][cut] > rails[0]) & (traces[:, flank][cut] < rails[1]))
    heights = (usable * rising(cut)).sum(axis=1) / (usable**2).sum(axis=1).clip(1e-6)
    factor[cut] = (heights / casing[cut].clip(1e-30)).clip(1, 6)
    return factor
