"""Finds the casing arrival on a waveform, whatever its gain, offset, polarity and timing.

Steel carries sound at one speed, so the casing arrival is the first one that keeps its time from depth to depth.
"""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Ints
from cemcore.signals.amplitude import LOUDER
from cemcore.signals.depth import BED_M, SPAN_M, loud_level, quantile, rows_in

WILDEST = 1e15  # a sample beyond this is a null of some kind
_FEWEST_SAMPLES = 32  # an array with fewer is no waveform

# Set on our simulator, and checked on the two field waveforms.
_MOST_BLOCKS = 300
NOISE_SIGMAS = 5.0  # an arrival stands so far out of the noise of a stack
_LEAST_OF_TRACE = 0.01  # and is so much of its trace
_TRAIN_PERIODS = 2.5
_LEAST_OF_TRAIN = 0.18  # the first peak is this much of the highest within those periods
_CALM_SHARE = 1e-4  # of the loudest window, which a calm one may have on top of its noise
_CROSSINGS = 4  # of zero, over which the period is timed
_USUAL_PERIODS = 25  # in a trace whose period cannot be timed
_SHORTEST_PERIOD = 3.0  # samples
_STEADY_PERIODS = 0.025  # times that are this near vote for each other
_SAME_PERIODS = 0.1  # and those this near to the winner belong to it


@dataclass(frozen=True, eq=False)
class Gate:
    """Where the first casing peak lies, in samples, and what the casing arrival looks like."""

    peak: float
    period: float
    quiet: slice  # after the transmitter's own pulse and before any arrival: only offset and noise
    noise: float
    casing: Floats  # the mean trace of the depths that ring most
    common: Floats  # the mean trace of the well, which holds the fluid arrival

    @property
    def height(self) -> float:
        """The height of the first casing peak. Its sign is the waveform's polarity."""
        return float(self.casing[round(self.peak)])

    @property
    def opening(self) -> slice:
        """The first few periods of the casing arrival, which no formation but a fast one reaches."""
        return self.window(0.5, _TRAIN_PERIODS - 0.5)

    def window(self, before: float, after: float) -> slice:
        """The samples from so many periods before the peak to so many after it."""
        return slice(max(0, round(self.peak - before * self.period)), round(self.peak + after * self.period) + 1)


def find_gate(depth_m: Floats, traces: Floats) -> Gate | None:
    """Find the first casing peak of a waveform, or return None if no arrival stands out of the noise."""
    if traces.ndim == 1 or traces.shape[1] < _FEWEST_SAMPLES or not len(blocks := _blocks(depth_m, traces)):
        return None
    quiet = _lead_in(blocks)
    noise = quantile(blocks[:, :, quiet].std(axis=2, ddof=1))
    stacks = blocks.mean(axis=1)
    stacks -= stacks[:, quiet].mean(axis=1, keepdims=True)
    stacks[:, : quiet.stop] = 0  # stacking lifts the tail of the transmitter's pulse out of the noise
    floor = np.maximum(NOISE_SIGMAS * noise / np.sqrt(blocks.shape[1]), _LEAST_OF_TRACE * np.abs(stacks).max(axis=1))
    heard = np.abs(stacks).max(axis=1) > floor
    if not heard.any():
        return None
    stacks, floor = stacks[heard], floor[heard]

    times, heights = _first_peaks(stacks, floor)
    chosen = _steadiest(times, _period(stacks.mean(axis=0), quantile(times)))
    loudest = chosen[heights[chosen] >= loud_level(heights[chosen]) / LOUDER]
    casing, onset = stacks[loudest].mean(axis=0), quantile(times[loudest])
    period = _period(casing, onset)
    # A faint ripple ahead of the train is too small to measure cement by.
    train = np.abs(casing[: round(onset + _TRAIN_PERIODS * period) + 1]).max()
    peaks, _ = _first_peaks(casing[None], np.array([_LEAST_OF_TRAIN * train]))
    return Gate(float(peaks[0]), period, quiet, noise, casing, stacks.mean(axis=0))


def filled(traces: Floats) -> Floats:
    """A copy with the trace's own mean for each null sample."""
    if -WILDEST < traces.min(initial=0) <= traces.max(initial=0) < WILDEST:
        return traces.astype(np.float32)
    known = np.abs(traces) < WILDEST
    means = np.where(known, traces, 0).sum(axis=-1, keepdims=True) / known.sum(axis=-1, keepdims=True).clip(1)
    return np.where(known, traces, means).astype(np.float32)


def _blocks(depth_m: Floats, traces: Floats) -> Floats:
    """Groups of neighbouring traces, spread over the log: `(blocks, rows, samples)`."""
    sample = traces[:, :: traces.shape[1] // _FEWEST_SAMPLES]
    alive = np.flatnonzero(np.fmax.reduce(sample, axis=1) > np.fmin.reduce(sample, axis=1))
    rows = max(1, min(rows_in(depth_m, BED_M + SPAN_M), len(alive)))
    firsts = np.linspace(0, len(alive) - rows, min(len(alive) // rows, _MOST_BLOCKS)).astype(int)
    return filled(traces[alive[firsts[:, None] + np.arange(rows)]])


def _lead_in(blocks: Floats) -> slice:
    """Find the calmest samples in the first third of the traces."""
    samples = blocks.shape[2]
    width = max(4, samples // _FEWEST_SAMPLES)
    windows = np.lib.stride_tricks.sliding_window_view(blocks[:, 0, : samples // 3], width, axis=1)
    scatter = windows.std(axis=2).mean(axis=0)
    calm = scatter <= LOUDER * scatter.min() + _CALM_SHARE * scatter.max()
    start = int(calm.argmax())
    length = int(np.append(calm[start:], False).argmin())
    return slice(start, start + width + length // 2)


def _first_peaks(stacks: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """The time, to a fraction of a sample, and the height of the first lobe above the floor."""
    samples = np.arange(stacks.shape[1])
    first = (np.abs(stacks) > floor[:, None]).argmax(axis=1)[:, None]
    upright = stacks * np.sign(np.take_along_axis(stacks, first, axis=1))
    past = np.logical_or.accumulate((upright <= 0) & (samples > first), axis=1)
    before = np.logical_or.accumulate(((upright <= 0) & (samples < first))[:, ::-1], axis=1)[:, ::-1]
    lobe = np.where(before | past, 0, upright)
    # The centre of a lobe is as good for a clipped peak as for a round one.
    return lobe @ samples / lobe.sum(axis=1).clip(1e-30), lobe.max(axis=1)


def _period(trace: Floats, onset: float) -> float:
    """Twice the distance between the zero crossings that follow the onset."""
    tail = trace[int(onset) :]
    before = np.flatnonzero(np.signbit(tail[:-1]) != np.signbit(tail[1:]))[:_CROSSINGS]
    if len(before) < 2:
        return len(trace) / _USUAL_PERIODS
    crossings = before + tail[before] / (tail[before] - tail[before + 1] + 1e-30)
    return max(_SHORTEST_PERIOD, 2 * quantile(np.diff(crossings)))


def _steadiest(times: Floats, period: float) -> Ints:
    """The blocks that share the best-kept arrival time."""
    apart = np.abs(times[:, None] - times) / period
    jitter = np.abs(np.diff(times, prepend=times[0], append=times[-1])) / period
    steady = 1 / (1 + (np.maximum(jitter[1:], jitter[:-1]) / _STEADY_PERIODS) ** 2)
    votes = np.exp(-((apart / _STEADY_PERIODS) ** 2)) @ steady
    return np.flatnonzero(apart[votes.argmax()] < _SAME_PERIODS)
